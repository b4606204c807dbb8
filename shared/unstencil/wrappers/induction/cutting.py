"""Finding regions within texts, from the substrings that a column's values have in common."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from unstencil.wrappers.elements import as_label
from unstencil.wrappers.induction.candidates import Candidate, Trait
from unstencil.wrappers.induction.labels import Emphasis, Label
from unstencil.wrappers.induction.slots import Zone
from unstencil.wrappers.regions import Cut, cut_out
from unstencil.wrappers.shapes import CURRENCY, PIECES, shape_of, usual_shape

_COMMON = 0.9
_MAX_SPLIT_LENGTH = 200
_MAX_PARTS = 5
_SEPARATORS = (
    "\n",
    " | ",
    "｜",
    " · ",
    " • ",
    " » ",
    " › ",
    " > ",
    " - ",
    " – ",
    " — ",
    " / ",
    "; ",
    " @ ",
    ", ",
    "、",
)
_UNIT_SHAPES = ("money", "date", "time", "number", "phone", "address", "email", "code")

# Text is cut only between these tokens: by characters, the "978" that starts every ISBN would be template.
_TOKEN = re.compile(r"\s+|[()\[\]（）【】「」“”#：|]|:(?=\s|$)|(?:[^\s()\[\]（）【】「」“”#：|:]|:(?!\s|$))+")
_TEMPLATE_EDGE = re.compile(r"[:：|()\[\]（）【】「」“”#·•»›\n]|(?:^|\s)[-–—/](?:\s|$)")
_BRACKETS = {"(": ")", "[": "]", "（": "）", "【": "】", "「": "」", "“": "”"}


def regions_of(candidate: Candidate) -> Iterator[Candidate]:
    """The candidate, cleaned of template text, and then each value that can be cut out of it."""
    if not _is_cuttable(candidate):
        yield candidate
        return
    lines = list(_labelled_lines(candidate))
    for line in lines:
        yield from regions_of(line)
    if len(lines) > 1 and not candidate.traits & Trait.PROSE:
        yield replace(candidate, traits=candidate.traits | Trait.UNCUT)
        return
    trimmed, keep_whole = _trimmed(candidate)
    if keep_whole:
        yield (
            replace(candidate, traits=candidate.traits | Trait.UNCUT)
            if trimmed.shape != "number" or candidate.shape != "measure"
            else candidate
        )
    yield trimmed
    if trimmed.length <= _MAX_SPLIT_LENGTH and not trimmed.traits & (Trait.PROSE | Trait.COMPOSITE):
        yield from _parts(trimmed, depth=2)


def _is_cuttable(candidate: Candidate) -> bool:
    read = candidate.rule.read
    visible = candidate.is_text or read in ("@content", "@title", "@alt", "@aria-label")
    return visible and candidate.distinct > 1 and candidate.shape not in ("address", "email")


def _distinct(candidate: Candidate) -> list[str]:
    return list(dict.fromkeys(text for texts in candidate.texts for text in texts))[:100]


def _labelled_lines(candidate: Candidate) -> Iterator[Candidate]:
    """Lines that begin with the same "Word:" on many pages."""
    if candidate.rule.take != "first" or any(cut.operation == "line" for cut in candidate.rule.cuts):
        return
    texts = [texts[0] for texts in candidate.texts if texts]
    if sum("\n" in text for text in texts) < 0.5 * len(texts):
        return
    starts = Counter(start for text in texts for start in dict.fromkeys(map(_line_label, text.split("\n"))))
    for start, count in starts.items():
        if start and count >= max(2, (0.5 if candidate.traits & Trait.PROSE else 0.2) * len(texts)):
            line = candidate.narrowed([Cut("line", start)])
            slot = replace(line.slot, label=Label(as_label(start), Emphasis.EXPLICIT))
            if line.values:
                yield replace(line, slot=slot, traits=Trait.NONE)


def _line_label(line: str) -> str:
    label = as_label(line)
    end = re.match(r"\s*[:：]", line.partition(label)[2]) if 1 < len(label) <= 40 else None
    return line[: line.index(label) + len(label) + end.end()] if end else ""


def _trimmed(candidate: Candidate) -> tuple[Candidate, bool]:
    """The candidate less what all its values begin and end with, and whether those words may be data."""
    if candidate.shape in _UNIT_SHAPES and not any(
        value[0] in _BRACKETS or value[0] == "#" for value in candidate.values
    ):
        return candidate, False
    values = _distinct(candidate)
    prefix = _common_edge(values, 1)
    suffix = _common_edge([value.removeprefix(prefix) for value in values], -1)
    prefix, suffix = _balanced(prefix, suffix, values)
    cuts = [Cut("strip", edge.strip(), nth) for edge, nth in ((prefix, 1), (suffix, -1)) if edge.strip()]
    trimmed = candidate.narrowed(cuts) if cuts else candidate
    if not cuts or trimmed.fill < _COMMON * candidate.fill:
        return candidate, False
    is_template = all(
        not edge.strip() or _TEMPLATE_EDGE.search(near)
        for edge, near in ((prefix, prefix[-3:]), (suffix, suffix[:3]))
    )
    words = as_label(prefix.strip("([#"))
    if not trimmed.slot.label and 1 < len(words) <= 30 and candidate.slot.zone is not Zone.METADATA:
        trimmed.slot = replace(
            trimmed.slot, label=Label(words, Emphasis.EXPLICIT if is_template else Emphasis.PLAIN)
        )
    if candidate.shape == "measure" and trimmed.shape == "number" and not prefix:
        trimmed.traits |= Trait.UNITLESS
        trimmed.name = suffix.strip()
    return trimmed, not is_template


def _common_edge(values: Sequence[str], direction: int) -> str:
    """The longest run of whole tokens with which nearly all the values begin (1) or end (-1)."""
    tokens = [_TOKEN.findall(value[:300] if direction > 0 else value[-300:])[::direction] for value in values]
    edge: list[str] = []
    while True:
        counts = Counter(each[len(edge)] for each in tokens if len(each) > len(edge) + 1)
        token, count = counts.most_common(1)[0] if counts else ("", 0)
        if count < max(2, _COMMON * len(values)) or re.fullmatch(CURRENCY, token):
            return "".join(edge[::direction])
        tokens = [each for each in tokens if each[len(edge) : len(edge) + 1] == [token]]
        edge.append(token)


def _balanced(prefix: str, suffix: str, values: Sequence[str]) -> tuple[str, str]:
    """A bracket is cut away only together with its partner."""
    middle = values[0].removeprefix(prefix).removesuffix(suffix)
    for opening, closing in _BRACKETS.items():
        if middle.count(opening) > middle.count(closing) and closing in suffix:
            suffix = suffix.partition(closing)[2]
        if middle.count(closing) > middle.count(opening) and opening in prefix:
            prefix = prefix.rpartition(opening)[0]
    return prefix, suffix


def _parts(candidate: Candidate, depth: int) -> Iterator[Candidate]:
    if candidate.rule.take != "first":
        return
    for part in _split(candidate):
        if part.distinct > 1 and part.fill >= 0.3 * candidate.fill:
            trimmed, keep_whole = _trimmed(part)
            yield from [part] * keep_whole
            yield trimmed
            if depth > 1:
                yield from _parts(trimmed, depth - 1)


def _split(candidate: Candidate) -> list[Candidate]:
    values = _distinct(candidate)
    if (
        candidate.shape == "money"
        or _share(values, lambda value: bool(PIECES["money"].match(value))) >= _COMMON
    ):
        return _amounts(candidate, values)
    if candidate.shape in (*_UNIT_SHAPES, "measure") or len(values) < 3:
        return []
    for separator in _SEPARATORS:
        if _share(values, lambda value: separator in value) >= _COMMON:  # noqa: B023 - used at once
            if regions := _between(values, separator):
                return [candidate.narrowed(cuts, Trait.PART) for cuts in regions]
    for opening, closing in _BRACKETS.items():
        if _share(values, lambda value: opening in value[1:] and value.endswith(closing)) >= _COMMON:  # noqa: B023
            inside = [Cut("after", opening, -1), Cut("strip", closing, -1)]
            return [candidate.narrowed(cuts, Trait.PART) for cuts in ([Cut("before", opening, -1)], inside)]
    return _pieces(candidate, values)


def _between(values: Sequence[str], separator: str) -> list[list[Cut]]:
    """The cuts for each part between separators. If their number varies, the spare ones join the loosest part."""
    rows = [value.split(separator) for value in values if separator in value]
    count, times = Counter(map(len, rows)).most_common(1)[0]
    if times < _COMMON * len(rows):
        count = sorted(map(len, rows))[len(rows) // 10]
    rows = [row for row in rows if len(row) >= count]
    forward = [usual_shape(row[place] for row in rows) for place in range(count)]
    backward = [usual_shape(row[place - count] for row in rows) for place in range(count)]
    alike = len({shape for shape, _ in backward}) == 1
    if count > _MAX_PARTS or (alike and separator in (", ", "; ", "、") and times < _COMMON * len(rows)):
        return []  # A plain enumeration.
    if _steadiness(rows, range(1 - count, 0), backward[1:]) > _steadiness(
        rows, range(count - 1), forward[:-1]
    ):
        regions = [[Cut("after", separator, -n), Cut("before", separator)] for n in range(count - 1, 1, -1)]
        return [[Cut("before", separator, 1 - count)], *regions, [Cut("after", separator, -1)]]
    regions = [[Cut("before", separator, n + 1), Cut("after", separator, n)] for n in range(1, count - 1)]
    return [[Cut("before", separator)], *regions, [Cut("after", separator, count - 1)]]


def _steadiness(rows: list[list[str]], places: range, shapes: Sequence[tuple[str, float]]) -> float:
    """How well some places keep to one shape, and to few values."""
    return (
        sum(share for _, share in shapes)
        - sum(len({row[place] for row in rows}) for place in places) / len(rows) / 2
    )


def _amounts(candidate: Candidate, values: Sequence[str]) -> list[Candidate]:
    """The amounts of a range, or of a price in two currencies."""
    several = _share(values, lambda value: len(PIECES["money"].findall(value)) > 1)
    if not several and candidate.shape == "money":
        return []
    return [
        candidate.narrowed([Cut("take", "money", nth)], Trait.PART) for nth in (1, 2)[: 1 + (several > 0.3)]
    ]


def _pieces(candidate: Candidate, values: Sequence[str]) -> list[Candidate]:
    """Values that only their shapes tell apart, as in "Elsby ON 40213", or a date among words."""
    if _share(values, lambda value: len(PIECES["date"].findall(value)) == 1) >= _COMMON:
        return [candidate.narrowed([Cut("take", "date")], Trait.PART)]
    if _share(values, lambda value: len(PIECES["money"].findall(value)) == 1) >= _COMMON:
        return [candidate.narrowed([Cut("take", "money")], Trait.PART)]
    numbers = Counter(
        len(cut_out(value, [Cut("take", "number", nth)]))
        for value in values
        for nth in (1,)
        if len(PIECES["number"].findall(value)) == 1
    )
    if (
        candidate.length > 40
        or not numbers
        or numbers.most_common(1)[0][1] < 0.8 * len(values)
        or numbers.most_common(1)[0][0] < 4
    ):
        return []
    kinds = ["words", "capitals", "number"]
    found = [candidate.narrowed([Cut("take", kind)], Trait.PART) for kind in kinds]
    return [part for part in found if part.fill >= 0.5 * candidate.fill]


def _share(values: Sequence[str], test) -> float:
    return sum(map(test, values)) / len(values)
