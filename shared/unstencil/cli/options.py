"""The arguments and help that several commands share."""

import click

DEFAULT_COLLECTION = "default"

_SOURCES_HELP = """SOURCE is any mix of HTML or XML files, folders, WARC files and JSON Lines files of pages,
or - for JSON Lines on standard input."""

sources_argument = click.argument(
    "sources", metavar="SOURCE...", nargs=-1, required=True, type=click.Path(readable=False)
)
workers_option = click.option(
    "--workers", metavar="N", type=click.IntRange(min=1), help="Processes to use; one a core by default."
)
threshold_option = click.option(
    "--threshold",
    metavar="T",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    help="The similarity at which two templates are one: 0.88 for HTML by default. Higher gives more templates.",
)
all_fields_option = click.option("--all-fields", is_flag=True, help="Keep the fields and lists judged to be noise.")


def not_empty(ctx: click.Context, option: click.Parameter, value: str | None) -> str | None:
    # An unset shell variable would otherwise stand for the current folder.
    if value == "":
        raise click.BadParameter("it is empty.")
    return value


filled_store_option = click.option(
    "--store", metavar="PATH_OR_URL", required=True, callback=not_empty, help="The store that extract filled."
)
collection_option = click.option(
    "--collection", metavar="NAME", default="default", help="The store's collection; default by default."
)
store_output_option = click.option(
    "-o", "--output", metavar="DIR", type=click.Path(), callback=not_empty, help="Then write the whole store out here."
)


def examples(*lines: str, sources: bool = True) -> str:
    # Click leaves a paragraph that starts with \b unwrapped.
    listed = "\b\nExamples:\n" + "\n".join(f"  {line}" for line in lines)
    return f"{_SOURCES_HELP}\n\n{listed}" if sources else listed
