"""`unstencil serve` and `unstencil service`. Each imports its work only when it runs, which keeps `--help` quick."""

from __future__ import annotations

import click
from click.core import ParameterSource

from unstencil.cli.options import PATH, examples, not_empty

DEFAULT_STORE = "unstencil.db"

_port = click.option(
    "--port", metavar="N", type=click.IntRange(0, 65535), default=8000, help="The gateway's port; 8000 by default."
)


@click.command(
    epilog=examples(
        "unstencil serve",
        "unstencil serve --port 8080 --store shop.db",
        "unstencil serve --broker redis://localhost:6379/0 --store postgresql://user@localhost/crawls",
        sources=False,
    )
)
@_port
@click.option(
    "--store",
    metavar="PATH_OR_URL",
    envvar="UNSTENCIL_STORE",
    type=PATH,
    default=DEFAULT_STORE,
    callback=not_empty,
    help=f"Where pages and records are kept; by default UNSTENCIL_STORE, else {DEFAULT_STORE}.",
)
@click.option(
    "--broker",
    metavar="URL",
    callback=not_empty,
    help="A Redis, on which to run the four Celery workers; by default UNSTENCIL_BROKER, else none.",
)
@click.option(
    "--workers",
    metavar="N",
    type=click.IntRange(min=1),
    help="Processes to use, with a broker for each queue; one a core by default.",
)
def serve(port: int, store: str, broker: str | None, workers: int | None) -> None:
    """Run the gateway on loopback, and its work on this machine.

    It needs no other server, and runs until Ctrl-C. Send it pages with `unstencil submit`.
    """
    from unstencil_services import launch
    from unstencil_services.runtime.settings import Settings

    launch.everything(Settings.load(store=store, broker=broker, concurrency=workers), port)


@click.command(
    epilog=examples("unstencil service encoder", "unstencil service gateway --host 0.0.0.0 --port 8000", sources=False)
)
@click.argument("name", metavar="NAME", type=click.Choice(["gateway", "ingestion", "encoder", "indexer", "induction"]))
@click.option("--host", metavar="ADDRESS", default="127.0.0.1", help="The gateway's address; loopback by default.")
@_port
@click.option("--allow-unauthenticated", is_flag=True, help="Let the gateway listen beyond loopback with no API key.")
@click.pass_context
def service(ctx: click.Context, /, name: str, host: str, port: int, allow_unauthenticated: bool) -> None:
    """Run one service, as a container does.

    NAME is gateway, ingestion, encoder, indexer or induction. Each needs UNSTENCIL_STORE and UNSTENCIL_BROKER,
    and may run as any number of copies.
    """
    given = [one for one in ctx.params if one != "name" and ctx.get_parameter_source(one) != ParameterSource.DEFAULT]
    if given and name != "gateway":
        flag = given[0].replace("_", "-")
        raise click.UsageError(f"Only the gateway takes --{flag}. A worker answers probes on UNSTENCIL_METRICS_PORT.")

    from unstencil_services import launch
    from unstencil_services.runtime.settings import Settings

    if name == "gateway":
        launch.gateway(Settings.load(), host, port, allow_unauthenticated=allow_unauthenticated)
    else:
        launch.worker(name, Settings.load())
