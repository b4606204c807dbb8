"""A column as some pages show it: its values, what they are like, and their context."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import islice
from math import fsum, hypot, log
from statistics import fmean
from typing import NamedTuple

from unstencil.dom import Document, Element
from unstencil.maintenance.repair.element_context import Clue, PageContext, common_clues
from unstencil.model import Value
from unstencil.wrappers.columns import Field, RecordList, list_readings, reader_of
from unstencil.wrappers.field_profile import label_in
from unstencil.wrappers.rules.base import (
    Reading,
)
from unstencil.wrappers.subject.field_reader import FieldReader

_MAX_ROWS = 8
_MAX_TEXT = 200
_WORD = re.compile(r"\w+")
_PATTERNS = ((re.compile(r"[^\W\d]+(?: [^\W\d]+)*"), "a"), (re.compile(r"\d"), "9"), (re.compile("9{6,}"), "999999"))


class Cell(NamedTuple):
    page: int
    row: int
    value: Value
    element: Element | None
    """None for a value from JSON or between delimiters."""

    @property
    def text(self) -> str:
        return self.value if isinstance(self.value, str) else ", ".join(self.value)


class ColumnProfile:
    def __init__(self, field: Field, cells: Sequence[Cell], pages: Sequence[Document], units: int) -> None:
        self.field, self.cells, self.pages = field, cells, pages
        self.units = units
        self.fill = len(cells) / (units or 1)
        self.values = {(cell.page, cell.row): cell.value for cell in cells}
        self.elements = {cell.element for cell in cells if cell.element is not None}

    @cached_property
    def clues(self) -> dict[Clue, float]:
        placed = [
            (PageContext.of(self.pages[page]), element) for page, _, _, element in self.cells if element is not None
        ]
        return common_clues([context.clues(element) for context, element in placed])

    @cached_property
    def variety(self) -> float:
        """The share of the values, after one, that differ from the commonest. A lone value is taken to vary."""
        commonest = max(Counter(cell.text for cell in self.cells).values(), default=0)
        return (len(self.cells) - commonest) / (len(self.cells) - 1) if len(self.cells) > 1 else 1.0

    @cached_property
    def length(self) -> float:
        return fmean(log(1 + len(cell.text)) for cell in self.cells)

    @cached_property
    def words(self) -> dict[str, float]:
        return _unit(word for cell in self.cells for word in set(_WORD.findall(cell.text[:_MAX_TEXT].casefold())))

    @cached_property
    def patterns(self) -> dict[str, float]:
        """Runs of three signs in the values, with all words alike and all digits alike."""
        patterns = [f"^{_pattern(cell.text[:_MAX_TEXT])}$" for cell in self.cells]
        return _unit(run for each in patterns for run in {each[at : at + 3] for at in range(len(each) - 2)})

    @cached_property
    def holds_label(self) -> bool:
        """Whether the values open with a label that ought to have been cut off."""
        labels = Counter(filter(None, (label_in(cell.text) for cell in self.cells)))
        return max(labels.values(), default=0) >= max(2, 0.8 * len(self.cells))

    @cached_property
    def in_title(self) -> float:
        """How often the page's title repeats the value. That outlasts any change of the body."""
        titles = [page.title.casefold() for page in self.pages]
        return fmean(cell.text.casefold() in titles[cell.page] for cell in self.cells)


def of_fields(fields: Sequence[Field], pages: Sequence[Document]) -> list[ColumnProfile]:
    reader = FieldReader(fields)
    return _profiles(fields, pages, [[reader.read(page).readings] for page in pages])


def of_columns(records: RecordList, fields: Sequence[Field], pages: Sequence[Document]) -> list[ColumnProfile]:
    """From the first rows of each page."""
    reader = reader_of(fields)
    rows = [list(islice(list_readings(records.rule, reader, page), _MAX_ROWS)) for page in pages]
    return _profiles(fields, pages, rows)


def _profiles(
    fields: Sequence[Field], pages: Sequence[Document], rows: Sequence[Sequence[Sequence[Reading | None]]]
) -> list[ColumnProfile]:
    """`rows` has, for each row of each page, what each field read."""
    cells: list[list[Cell]] = [[] for _ in fields]
    for number, page in enumerate(pages):
        for row, readings in enumerate(rows[number]):
            for own, reading in zip(cells, readings, strict=True):
                if reading:
                    element = next((node for node in reading.nodes if node is not page.root), None)
                    own.append(Cell(number, row, reading.value, element))
    return [ColumnProfile(field, own, pages, sum(map(len, rows))) for field, own in zip(fields, cells, strict=True)]


def cosine(one: Mapping[str, float], other: Mapping[str, float]) -> float:
    return fsum(one[key] * other[key] for key in one.keys() & other.keys())


def _unit(items: Iterable[str]) -> dict[str, float]:
    counts = Counter(items)
    size = hypot(*sorted(counts.values()))
    return {item: count / size for item, count in counts.items()}


def _pattern(text: str) -> str:
    for pattern, stand_in in _PATTERNS:
        text = pattern.sub(stand_in, text)
    return text
