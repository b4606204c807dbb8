"""The arguments and help of the commands that merge and split a store's templates."""

from __future__ import annotations

import click

from unstencil.cli.commands import main
from unstencil.cli.options import examples, filled_store_option, store_output_option, workers_option


@main.command(epilog=examples("unstencil merge t-4be1 t-90c2 --store shop.db -o results", sources=False))
@click.argument("template", metavar="TEMPLATE")
@click.argument("others", metavar="OTHER...", nargs=-1, required=True)
@filled_store_option
@store_output_option
@workers_option
def merge(template: str, others: tuple[str, ...], store: str, output: str | None, workers: int | None) -> None:
    """Make several templates of a store one.

    The first keeps its id. Its wrapper is learnt again, and later pages of any of them join it.
    """
    from unstencil.cli import grouping_jobs

    grouping_jobs.merge([template, *others], store=store, output=output, workers=workers)


@main.command(epilog=examples("unstencil split t-4be1 'shop.example/films/*' --store shop.db", sources=False))
@click.argument("template", metavar="TEMPLATE")
@click.argument("patterns", metavar="PATTERN...", nargs=-1, required=True)
@filled_store_option
@store_output_option
@workers_option
def split(template: str, patterns: tuple[str, ...], store: str, output: str | None, workers: int | None) -> None:
    """Move some of a template's pages to a new template.

    A PATTERN is a page's URL or path, in which * stands for anything. Later pages that match go there too.
    """
    from unstencil.cli import grouping_jobs

    grouping_jobs.split(template, patterns, store=store, output=output, workers=workers)
