"""What each command does: call the Python function, write its data, and say how it went."""

import json
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from unstencil import api
from unstencil.api import stores
from unstencil.api.learning import learn_and_check
from unstencil.cli import summaries
from unstencil.cli.root import abandon_standard_output
from unstencil.cli.terminal import progress_bar
from unstencil.cli.wording import printable
from unstencil.errors import OutputError
from unstencil.model import WrapperKind
from unstencil.report import Line, OutputFolder, Problems, json_line, open_output, write_output


def extract(
    sources: Sequence[str],
    *,
    output: str | None,
    store: str | None,
    threshold: float | None,
    workers: int | None,
    all_fields: bool,
) -> None:
    folder = None if output is None else open_output(Path(output))
    with progress_bar() as show:
        result = api.extract(
            sources, store=store, threshold=threshold, workers=workers, all_fields=all_fields, on_progress=show
        )
    with result:
        problems = _save(result, folder) if folder else print_lines(result)
        summaries.extracted(result, problems, folder, store=store)


def group(sources: Sequence[str], *, threshold: float | None, workers: int | None) -> None:
    with progress_bar() as show:
        lines = api.group(sources, threshold=threshold, workers=workers, on_progress=show)
    with lines:
        groups = summaries.Groups()
        problems = print_lines(groups.watch(lines))
        summaries.grouped(lines.summary, groups, problems)


def learn(sources: Sequence[str], *, output: str, kind: WrapperKind) -> None:
    problems = Problems()
    with progress_bar() as show:
        wrapper, warning = learn_and_check(sources, kind, problems.add_unreadable, show)
    wrapper.save(output)
    summaries.learnt(wrapper, output, problems, warning)


def apply(wrapper: str, sources: Sequence[str], *, workers: int | None, all_fields: bool) -> None:
    # Lines are printed as they come, and on a terminal they would tear through the bar.
    with (
        progress_bar(hidden=sys.stdout.isatty()) as show,
        api.apply(wrapper, sources, workers=workers, all_fields=all_fields, on_progress=show) as lines,
    ):
        problems = print_lines(lines)
    summaries.applied(lines.summary, problems)


def _save(result: api.Result, folder: OutputFolder) -> Problems:
    """The folder gets the whole store, while the summary speaks of this run."""
    write_output(folder, result.all_lines(), result.templates, result.summary.skipped)
    problems = Problems()
    if result.summary.statuses["extracted"] < result.summary.pages:
        for line in result:
            problems.add(line)
    return problems


def write_store(folder: OutputFolder, store: stores.PathLike, collection: str) -> str:
    """Write out all that a collection holds, and give a sentence that says so."""
    with stores.whole(store, collection) as result:
        write_output(folder, result.all_lines(), result.templates, Counter())
    return f"The results are in {folder.path}."


def print_lines(lines: Iterable[Line]) -> Problems:
    problems = Problems()
    for line in lines:
        problems.add(line)
        write(json_line(line))
    return problems


def write_json(*values: object) -> None:
    write("".join(f"{json.dumps(value)}\n" for value in values).encode())


def write_text(*lines: str) -> None:
    write("".join(f"{printable(line)}\n" for line in lines).encode())


def write(data: bytes) -> None:
    try:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        abandon_standard_output()
        raise OutputError(f"Cannot write to standard output: {error.strerror or error}.") from error
