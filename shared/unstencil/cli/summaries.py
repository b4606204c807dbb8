"""What each command says on standard error when it is done. A summary is short however large the crawl."""

from __future__ import annotations

import shlex
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from rich.console import RenderableType
from rich.table import Column, Table
from rich.text import Text

from unstencil.cli import advice
from unstencil.cli.options import StoreAddress
from unstencil.cli.output import console, is_watched
from unstencil.cli.wording import printable
from unstencil.model import MIN_PAGES_TO_LEARN, Summary
from unstencil.report import FORMATS, OutputFolder, Problem, Problems, counted, profile, shown

if TYPE_CHECKING:
    from unstencil.api.grouping import Groups
    from unstencil.api.results import Result
    from unstencil.api.stored.events import Event
    from unstencil.api.tables import Template
    from unstencil.wrappers import Wrapper

_TEMPLATES = 6
_FIELDS = 4
_NAMES = 12
_PROBLEMS = 5
_SAMPLED_ROWS = 20
_COLOURS = {"waiting": "yellow", "unmatched": "yellow", "failed": "red"}


def extracted(result: Result, problems: Problems, folder: OutputFolder | None, address: StoreAddress | None) -> None:
    from unstencil.api.results import earlier_pages_revised, events_of

    templates = result.templates
    found = "The store holds" if address else "Found"
    earlier = _earlier_notes(earlier_pages_revised(result), folder, address) if address else []
    changes = _change_notes(events_of(result), address) if address else []
    tip = _tip(f"Look into the store: {printable(address.command('templates'))}") if address and folder else []
    _say(
        _headline(f"{_extracted_pages(result.summary)} {found} {counted(len(templates), 'template')}."),
        *map(_template, templates[:_TEMPLATES]),
        _other_templates([template.pages for template in templates[_TEMPLATES:]]),
        _notes(
            [
                *_problem_notes(problems, result.summary.skipped),
                *_item_notes(templates),
                *changes,
                *earlier,
                *_output_notes(folder),
                *tip,
            ]
        ),
    )


def _item_notes(templates: Sequence[Template]) -> list[tuple[Text, Text]]:
    """The kinds that were asked for and found, or else those that the pages declare."""
    mapped, seen = Counter[str](), Counter[str]()
    for one in templates:
        if one.wrapper and one.wrapper.mapping:
            mapped[one.wrapper.mapping.schema] += one.pages
        elif one.wrapper and one.wrapper.kind_seen:
            seen[one.wrapper.kind_seen] += one.pages

    def listed(kinds: Counter[str]) -> str:
        return printable(", ".join(f"{name} ({counted(pages, 'page')})" for name, pages in kinds.most_common()))

    if mapped:
        return [(Text("Items", "bold"), Text(listed(mapped)))]
    flags = " ".join(f"--schema {name}" for name, _ in seen.most_common(2))
    return [(Text("Kinds", "bold"), Text(f"{listed(seen)}. For one table across sites, add {flags}"))] if seen else []


def grouped(summary: Summary, groups: Groups, problems: Problems) -> None:
    table = _grid(Column(style="cyan", no_wrap=True), Column(justify="right", no_wrap=True), _rest("dim"))
    largest = groups.sizes.most_common()
    for template, size in largest[: 2 * _TEMPLATES]:
        table.add_row(template, counted(size, "page"), printable(groups.name(template)))
    _say(
        _headline(f"Grouped {counted(groups.sizes.total(), 'page')} into {counted(len(largest), 'template')}."),
        table if largest else None,
        _other_templates([size for _, size in largest[2 * _TEMPLATES :]]),
        _notes(_problem_notes(problems, summary.skipped)),
    )


def regrouped(deed: str, template: Template) -> None:
    _say(_headline(f"{deed} {template.id}."), _template(template))


def learnt(wrapper: Wrapper, path: str, problems: Problems, warning: str | None) -> None:
    fields = [field.name for field in wrapper.fields if not field.noise]
    lists = [one.name for one in wrapper.lists if not one.noise]
    notes = [(Text(label, "bold"), _names(names)) for label, names in [("Fields", fields), ("Lists", lists)] if names]
    if wrapper.pages < MIN_PAGES_TO_LEARN:
        notes.append((Text("Note", "yellow"), Text(f"Most fields take {MIN_PAGES_TO_LEARN} pages or more to learn.")))
    elif not fields and not lists:
        notes.append((Text("Note", "yellow"), Text("Nothing that looks like data differs between these pages.")))
    elif wrapper.is_provisional:
        notes.append((Text("Note", "yellow"), Text(advice.provisional(wrapper.pages, is_stored=False))))
    if warning:
        notes.append((Text("Warning", "yellow"), Text(warning)))
    usage = Text(printable(f"unstencil apply {shlex.quote(path)} SOURCE..."))
    what = f"{counted(len(fields), 'field')} and {counted(len(lists), 'list')}"
    _say(
        _headline(f"Learnt {what} from {counted(wrapper.pages, 'page')}."),
        _notes([*notes, *_problem_notes(problems, {}), (Text("Use it", "green"), usage)]),
    )


def applied(summary: Summary, problems: Problems) -> None:
    _say(_headline(_extracted_pages(summary)), _notes(_problem_notes(problems, summary.skipped)))


def submitted(summary: Summary, problems: Problems, *, accepted: int, collection: str, waited: bool) -> None:
    sent = f"Sent {counted(accepted, 'page')} to the collection {printable(collection)}."
    tip = [] if waited else _tip("Add --wait for the page lines.")
    _say(
        _headline(f"{sent} {_extracted_pages(summary)}" if waited else sent),
        _notes([*_problem_notes(problems, summary.skipped), *tip]),
    )


def _say(*blocks: RenderableType | None) -> None:
    out = console()
    with out.capture() as capture:
        for block in filter(None, blocks):
            out.print(block)
            out.print()
    # Grids pad their last column, which is litter in a log.
    print("\n".join(map(str.rstrip, capture.get().rstrip().split("\n"))), file=out.file)


def _headline(text: str) -> Text:
    return Text(text, "bold")


def _extracted_pages(summary: Summary) -> str:
    done = summary.statuses["extracted"]
    return f"Extracted {'' if done == summary.pages else f'{done:,} of '}{counted(summary.pages, 'page')}."


def _template(template: Template) -> RenderableType:
    block = _grid(_rest())
    title = [(template.id, "bold cyan"), (counted(template.pages, "page"), "bold"), (template.name, "")]
    title += [("provisional", "yellow")] if template.is_provisional else []
    block.add_row(Text("  ").join(Text(printable(text), style) for text, style in title))
    rows = _grid(Column(width=0), Column(style="green", width=20, no_wrap=True), _rest())
    # A template that waits has no rows in its table yet, but its lines have what was plain to read.
    read = (line.fields for line in template.lines() if line.status == "extracted" or line.fields)
    columns = profile(template.table.columns, list(islice(read, _SAMPLED_ROWS)))
    for column in columns[:_FIELDS]:
        rows.add_row("", printable(column.name), printable(shown(column.samples[0]) if column.samples else ""))
    if more := [column.name for column in columns[_FIELDS:]]:
        rows.add_row("", Text(f"and {len(more):,} more", "dim"), _names(more), style="dim")
    if lists := template.lists:
        described = "; ".join(f"{one.name} ({', '.join(one.columns[:_FIELDS])})" for one in lists[:_FIELDS])
        rows.add_row("", Text(counted(len(lists), "list"), "magenta"), printable(described))
    if rows.row_count:
        block.add_row(rows)
    return block


def _other_templates(sizes: Sequence[int]) -> Text | None:
    if not sizes:
        return None
    return Text(f"… and {counted(len(sizes), 'more template')}, with {counted(sum(sizes), 'page')}.", "dim")


def _problem_notes(problems: Problems, skipped: Mapping[str, int]) -> list[tuple[Text, Text]]:
    ranked = problems.ranked()
    notes = [_problem_note(problem) for problem in ranked[:_PROBLEMS]]
    if rest := sum(problem.pages for problem in ranked[_PROBLEMS:]):
        notes.append((Text(), Text(f"… and {counted(rest, 'page')} for other reasons, given in their lines.")))
    if skipped:
        kinds = [f"{kind} ({count:,})" for kind, count in Counter(skipped).most_common()]
        inputs = counted(sum(skipped.values()), "input that is no page", "inputs that are no pages")
        notes.append((Text("Skipped", "dim"), Text(f"{inputs}: ") + _names(kinds)))
    return notes


def _problem_note(problem: Problem) -> tuple[Text, Text]:
    page, reason = problem.examples[0]
    pages = counted(problem.pages, "page") + (", such as " if problem.pages > 1 else ": ")
    note = Text(f"{pages}{printable(shown(page))}\n").append(printable(shown(reason)), "dim")
    if problem.pages_with_values:
        note.append(f"\nWhat is plain to read was extracted from {counted(problem.pages_with_values, 'page')}.")
    return Text(problem.status.capitalize(), _COLOURS[problem.status]), note


def _change_notes(events: Sequence[Event], address: StoreAddress) -> list[tuple[Text, Text]]:
    grouped = sorted(advice.by_template(events).items(), key=lambda one: not any(each.is_open for each in one[1]))
    notes = []
    for template, its in grouped[:_PROBLEMS]:
        lines = [f"{template}: {printable(one.message)}" for one in its[-_FIELDS:]]
        lines += [f"… and {len(its) - _FIELDS:,} more."] if len(its) > _FIELDS else []
        note = Text("\n".join(lines))
        for step in advice.next_steps(address, its):
            note.append(f"\n{printable(step)}", "bold")
        is_repaired = all(one.kind in ("repaired", "gone") for one in its)
        notes.append((Text("Repaired", "green") if is_repaired else Text("Drift", "red"), note))
    if rest := len(grouped[_PROBLEMS:]):
        notes.append((Text(), Text(f"… and {counted(rest, 'more template')}. `unstencil check` lists all open drift.")))
    return notes


def _earlier_notes(pages: int, folder: OutputFolder | None, address: StoreAddress) -> list[tuple[Text, Text]]:
    note = f"New records for {counted(pages, 'page')} of earlier runs, which had been waiting or had an older wrapper."
    step = "" if folder else f"\n{printable(advice.write_out(address))}"
    return [(Text("Earlier", "green"), Text(note + step))] if pages else []


def _output_notes(folder: OutputFolder | None) -> list[tuple[Text, Text]]:
    if folder is None:
        return _tip("Add -o DIR for CSV tables, the wrappers and a report.")
    written = Counter(file.relative_to(folder.path).parts[0] for file in folder.own_files())
    exports = {one.label: f"records.{name}" for name, one in FORMATS.items()}
    paths = {
        "Report": f"{folder.path / 'report.html'}",
        "Tables": written["tables"] and f"{folder.path / 'tables'} ({counted(written['tables'], 'file')})",
        **{label: f"{folder.path / file}" for label, file in exports.items() if written[file]},
        "Records": f"{folder.path / 'pages.jsonl'}",
        "Wrappers": written["wrappers"] and f"{folder.path / 'wrappers'}",
    }
    notes = [(Text(label, "green"), Text(printable(path))) for label, path in paths.items() if path]
    if kept := [str(path) for path in folder.set_aside]:
        notes.append((Text("Kept", "yellow"), Text("what you had edited, as ") + _names(kept)))
    return notes


def _tip(text: str) -> list[tuple[Text, Text]]:
    return [(Text("Tip", "dim"), Text(text, "dim"))] if is_watched() else []


def _notes(notes: Sequence[tuple[Text, Text]]) -> Table | None:
    table = _grid(Column(no_wrap=True), Column(ratio=1, overflow="fold"))
    for label, note in notes:
        table.add_row(label, note)
    return table if notes else None


def _names(names: Sequence[str]) -> Text:
    return Text(printable(", ".join(names[:_NAMES]) + (", …" if len(names) > _NAMES else "")))


def _grid(*columns: Column) -> Table:
    return Table.grid(*columns, padding=(0, 2, 0, 0), expand=True)


def _rest(style: str = "") -> Column:
    """A column that takes the rest of the line, and is cut where the line ends."""
    return Column(ratio=1, no_wrap=True, overflow="ellipsis", style=style)
