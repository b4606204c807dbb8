"""The commands' arguments and help. Each imports its work only when it runs, which keeps `--help` quick."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from unstencil.cli.options import (
    all_fields_option,
    examples,
    not_empty,
    sources_argument,
    threshold_option,
    workers_option,
)
from unstencil.cli.root import RootCommand

if TYPE_CHECKING:
    from unstencil.model import WrapperKind


@click.group(
    "unstencil",
    cls=RootCommand,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog=examples("unstencil extract crawl/ -o results", "unstencil extract --help", sources=False),
)
@click.version_option(package_name="unstencil", message="unstencil %(version)s")
def main() -> None:
    """Crawled pages in, clean records out, with no selectors to write."""


@main.command(
    epilog=examples(
        "unstencil extract crawl/ -o results",
        "unstencil extract monday.warc.gz --store shop.db > monday.jsonl",
        "cat pages.jsonl | unstencil extract - | jq .fields",
    )
)
@sources_argument
@click.option(
    "-o",
    "--output",
    metavar="DIR",
    type=click.Path(),
    callback=not_empty,
    help="Write pages.jsonl, CSV tables, wrappers and report.html here, and nothing to standard output.",
)
@click.option(
    "--store",
    metavar="PATH_OR_URL",
    callback=not_empty,
    help="Add to this store, and reuse its templates and wrappers. With -o, the whole store is written out.",
)
@threshold_option
@workers_option
@all_fields_option
def extract(
    sources: tuple[str, ...],
    output: str | None,
    store: str | None,
    threshold: float | None,
    workers: int | None,
    all_fields: bool,
) -> None:
    """Turn a crawl into records, with a table for each template.

    Groups the pages by template, learns a wrapper for each template with no labels, and prints one JSON line
    for each page, in input order.
    """
    from unstencil.cli import jobs

    jobs.extract(sources, output=output, store=store, threshold=threshold, workers=workers, all_fields=all_fields)


@main.command(epilog=examples("unstencil group crawl/", "unstencil group crawl/ | jq -r .template | sort | uniq -c"))
@sources_argument
@threshold_option
@workers_option
def group(sources: tuple[str, ...], threshold: float | None, workers: int | None) -> None:
    """Say which template each page belongs to.

    Prints {"page": ..., "template": ...} for each page, in input order.
    """
    from unstencil.cli import jobs

    jobs.group(sources, threshold=threshold, workers=workers)


@main.command(
    epilog=examples("unstencil learn books/ -o book.json", "unstencil learn a.html b.html c.html -o book.json")
)
@sources_argument
@click.option(
    "-o",
    "--output",
    metavar="WRAPPER.json",
    type=click.Path(),
    callback=not_empty,
    required=True,
    help="The file to write.",
)
@click.option(
    "--kind",
    type=click.Choice(["auto", "lr", "tree", "regional"]),
    default="auto",
    help="Delimiters (lr), nodes (tree), or nodes and regions (regional). auto, the default, chooses for each field.",
)
def learn(sources: tuple[str, ...], output: str, kind: WrapperKind) -> None:
    """Learn one wrapper from pages that share a template.

    Fields take three pages or more. From fewer, only lists are learnt.
    """
    from unstencil.cli import jobs

    jobs.learn(sources, output=output, kind=kind)


@main.command(
    epilog=examples(
        "unstencil apply book.json new-books/ > books.jsonl",
        "unstencil apply book.json page.html --all-fields | jq .fields",
    )
)
@click.argument("wrapper", metavar="WRAPPER.json", type=click.Path(readable=False))
@sources_argument
@workers_option
@all_fields_option
def apply(wrapper: str, sources: tuple[str, ...], workers: int | None, all_fields: bool) -> None:
    """Extract records from pages with a saved wrapper.

    Prints one JSON line for each page, in input order. A page that does not fit the wrapper is reported as
    unmatched.
    """
    from unstencil.cli import jobs

    jobs.apply(wrapper, sources, workers=workers, all_fields=all_fields)


@main.command(
    epilog=examples(
        "unstencil submit crawl/ --wait > pages.jsonl",
        "unstencil submit today.warc.gz --url https://unstencil.example --collection shops",
    )
)
@sources_argument
@click.option(
    "--url",
    metavar="URL",
    envvar="UNSTENCIL_URL",
    default="http://127.0.0.1:8000",
    help="The gateway; by default UNSTENCIL_URL, else http://127.0.0.1:8000.",
)
@click.option(
    "--collection",
    metavar="NAME",
    envvar="UNSTENCIL_COLLECTION",
    default="default",
    callback=not_empty,
    help="The collection to add to; by default UNSTENCIL_COLLECTION, else default.",
)
@click.option(
    "--api-key",
    metavar="KEY",
    envvar="UNSTENCIL_API_KEY",
    help="The gateway's key. Prefer UNSTENCIL_API_KEY, which the list of processes does not show.",
)
@click.option("--wait", is_flag=True, help="Wait for the jobs, and print a line for each page, in input order.")
def submit(sources: tuple[str, ...], url: str, collection: str, api_key: str | None, wait: bool) -> None:
    """Send pages to a running gateway.

    Sends them in batches, and prints each batch's job as a JSON line. With --wait, it prints the page lines
    instead, as extract does.
    """
    from unstencil.cli import submitting

    submitting.submit(sources, url=url, collection=collection, api_key=api_key, wait=wait)
