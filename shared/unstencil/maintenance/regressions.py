"""Whether a wrapper's next version still gives what the last one gave. Finding more is no regression."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from unstencil.dom import Document
from unstencil.wrappers.columns import Field, Part, noise_last
from unstencil.wrappers.reading import USUAL_FILL
from unstencil.wrappers.subject.field_reader import FieldReader
from unstencil.wrappers.subject.look_alikes import Subject
from unstencil.wrappers.wrapper import Extraction, Wrapper

_Column = tuple[str, ...]
"""A field as `(name,)`, or a list's column as `(list, name)`."""
_MOSTLY = 0.8
_TOKEN = re.compile(r"\d+|[^\W\d]+")


def altered(old: Wrapper, new: Wrapper, pages: Iterable[Document], *, may_refine: bool = False) -> list[str]:
    """The fields and lists that lose or change a value on one of the pages, the most affected first.

    With `may_refine`, a value may be read more or less fully, as `$1.2M` for `$1.2`, and be typed in another way.
    """
    counts: Counter[str] = Counter()
    for page in pages:
        if (before := old.extract(page)).misfit:
            continue
        if (after := new.extract(page)).is_missing:  # What the old one gave was a notice.
            continue
        was, now = _columns(before.fields, before.lists), {} if after.misfit else _columns(after.fields, after.lists)
        holds = _is_refined if may_refine else _is_kept
        changed = [column for column, values in was.items() if not holds(values, now.get(column, []))]
        if not may_refine:
            was, now = _typed(before), _typed(after)
            changed += [column for column, values in was.items() if not _is_kept(values, now.get(column, []))]
        counts.update(list(dict.fromkeys(column[0] for column in changed)))
    return [name for name, _ in counts.most_common()]


def gives_more(old: Wrapper, new: Wrapper, pages: Iterable[Document]) -> bool:
    """Whether the new version has a value, or a row, that the old one lacks on one of the pages."""
    for page in pages:
        before, after = old.extract(page), new.extract(page)
        was, now = ({} if one.misfit else _columns(one.fields, one.lists) for one in (before, after))
        if any(len(values) > len(was.get(column, ())) for column, values in now.items()):
            return True
    return False


def with_old_rules(old: Wrapper, new: Wrapper, names: Collection[str]) -> Wrapper:
    """The new version, in which the fields and lists of these names are read as they were."""

    def restored(before: Sequence[Part], after: Sequence[Part]) -> tuple[Part, ...]:
        kept = {part.id: part for part in before if part.name in names}
        return tuple(kept.get(part.id, part) for part in after)

    return replace(new, fields=restored(old.fields, new.fields), lists=restored(old.lists, new.lists))


def without_cards(old: Wrapper, new: Wrapper, pages: Sequence[Document]) -> Wrapper:
    """The new version, in which no field finds its further values in the cards of other items."""
    shown = [[each for each in one.fields if not each.noise and not each.gone] for one in (old, new)]
    before, after = map(FieldReader, shown)
    in_cards: set[str] = set()
    for page in pages:
        known = {node for each in before.read(page).readings if each for node in each.nodes}
        subject = Subject(page, known.copy)
        for field, reading in zip(shown[1], after.read(page).readings, strict=True):
            further = [each for each in (reading.nodes[:1] if reading and known else ()) if each not in known]
            in_cards.update(field.name for each in further if subject.is_in_card(each, page.root))
    published = {each.name for each in shown[0]}
    fields = (
        replace(each, noise=True, reason="other_pages") if each.name in in_cards - published else each
        for each in new.fields
    )
    return with_old_rules(old, replace(new, fields=noise_last(fields)), in_cards & published)


def without_copies(old: Wrapper, new: Wrapper, pages: Sequence[Document]) -> Wrapper:
    """The new version, in which a further field is noise if it only repeats the text of one that was shown before.

    Published columns stay, so learning that cuts a text in another way would show it twice.
    """
    published = {field.name for field in old.fields if not field.noise}
    rows = [{name: " ".join(_tokens([value])) for name, value in new.extract(page).fields.items()} for page in pages]

    def is_copy(field: Field) -> bool:
        own = [row for row in rows if row.get(field.name)]
        within = (sum(_repeats(row[field.name], row.get(name, "")) for row in own) for name in published)
        return field.name not in published and max(within, default=0) >= USUAL_FILL * len(own) > 0

    fields = (replace(field, noise=True, reason="copy") if is_copy(field) else field for field in new.fields)
    return replace(new, fields=noise_last(fields))


def _repeats(new: str, old: str) -> bool:
    """Whether a text is a part of the old one, or all of it with little more."""
    return f" {new} " in f" {old} " or (len(old) > _MOSTLY * len(new) and f" {old} " in f" {new} ")


def _columns(fields: dict[str, Any], lists: dict[str, list[dict[str, Any]]]) -> dict[_Column, list[Any]]:
    columns: dict[_Column, list[Any]] = {(name,): [value] for name, value in fields.items()}
    for name, rows in lists.items():
        for column, value in (cell for row in rows for cell in row.items()):
            columns.setdefault((name, column), []).append(value)
    return columns


def _typed(found: Extraction) -> dict[_Column, list[Any]]:
    fields = {name: value for name, value in found.typed.items() if name not in found.lists}
    return _columns(fields, {name: rows for name, rows in found.typed.items() if name in found.lists})


def _is_kept(was: Sequence[Any], now: Sequence[Any]) -> bool:
    """In the same order, though further rows may have come between."""
    rest = iter(now)
    return all(value in rest for value in was)


def _is_refined(was: Sequence[Any], now: Sequence[Any]) -> bool:
    before, after = Counter(_tokens(was)), Counter(_tokens(now))
    return len(now) >= len(was) and (before <= after or (after <= before and 2 * after.total() >= before.total()))


def _tokens(values: Sequence[Any]) -> Iterator[str]:
    texts = (text for value in values for text in ([value] if isinstance(value, str) else value))
    return (token for text in texts for token in _TOKEN.findall(text.casefold()))
