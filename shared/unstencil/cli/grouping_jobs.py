"""What `merge` and `split` do."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from unstencil.api.regrouping import regroup
from unstencil.cli import summaries
from unstencil.cli.output import write_json
from unstencil.pipeline import rulings
from unstencil.pipeline.rulings import Ruling
from unstencil.report import open_output, write_output
from unstencil.store.collections import DEFAULT
from unstencil.store.database import Store


def merge(ids: Sequence[str], *, store: str, output: str | None, workers: int | None) -> None:
    _run("Merged into", partial(rulings.merge, collection=DEFAULT, ids=ids), store, output, workers)


def split(id: str, patterns: Sequence[str], *, store: str, output: str | None, workers: int | None) -> None:
    _run("Split off", partial(rulings.split, collection=DEFAULT, id=id, patterns=patterns), store, output, workers)


def _run(deed: str, rule: Callable[[Store], Ruling], store: str, output: str | None, workers: int | None) -> None:
    folder = None if output is None else open_output(Path(output))
    template, result = regroup(rule, store, workers)
    with result:
        if folder:
            write_output(folder, result.all_lines(), result.templates, result.summary.skipped)
        write_json({"template": template.id, "name": template.name, "pages": template.pages})
        summaries.regrouped(deed, template, len(result.templates), folder)
