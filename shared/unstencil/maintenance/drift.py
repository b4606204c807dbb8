"""Drift: whether some pages still give what the wrapper's sample gave."""

from __future__ import annotations

import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from math import log
from typing import Literal, NamedTuple, TypeAlias

import msgspec

from unstencil.model import MIN_PAGES_TO_LEARN
from unstencil.wrappers.columns import Field, RecordList
from unstencil.wrappers.reading import USUAL_FILL, Extraction, has_unusual_type
from unstencil.wrappers.wrapper import Wrapper

DriftKind: TypeAlias = Literal["emptied", "changed_kind", "constant", "moved", "crowded", "misfit"]

MIN_PAGES = 5
"""Fewer odd pages than this are never a drift."""
_MIN_SURPRISE = 14.0
"""The G statistic that a change of share must reach. Chance gives it about once in 5,000 tries."""
_MIN_SHARE = 0.35
"""Of the pages, so many must show the change: less than the half that an A/B test changes."""
_MIN_CONSTANT = 12
_MIN_VARIETY = 0.8
_FAMILY_WORDS = {"text": "text", "figure": "figures", "money": "money", "date": "dates", "address": "addresses"}


class Drift(NamedTuple):
    kind: DriftKind
    name: str | None
    """A field, a list or `LIST.COLUMN`. None stands for the whole page."""
    message: str
    layout: int = 0


@dataclass(frozen=True)
class Tally:
    """Counts over some pages. They go by id, so they outlast a renaming, but not a new layout."""

    counts: Counter[str] = field(default_factory=Counter)
    only: dict[str, int] = field(default_factory=dict)
    """For each field, the checksum of the one value that it had throughout, or 0 if it had several."""

    @property
    def pages(self) -> int:
        return self.counts["pages"]

    @classmethod
    def of(cls, wrapper: Wrapper, extractions: Iterable[Extraction]) -> Tally:
        return cls.total(examine(wrapper, found)[0] for found in extractions)

    @classmethod
    def total(cls, tallies: Iterable[Tally]) -> Tally:
        total = cls()
        for one in tallies:
            total.counts.update(one.counts)
            for key, checksum in one.only.items():
                total.only[key] = checksum if total.only.get(key, checksum) == checksum else 0
        return total

    def to_json(self) -> str:
        return msgspec.json.encode([self.counts, self.only], order="sorted").decode()

    @classmethod
    def from_json(cls, text: str | bytes) -> Tally:
        counts, only = msgspec.json.decode(text)
        return cls(Counter(counts), only)


def examine(wrapper: Wrapper, found: Extraction) -> tuple[Tally, bool]:
    """One page's tally, and whether the page is odd: if many were like it, that would be a drift."""
    if found.misfit:
        return Tally(Counter(("pages", "misfit"))), True
    keys, only, is_odd = ["pages"], {}, False
    for each in _watched(wrapper, found.layout):
        for state in _states(each, found):
            keys.append(f"{each.key} {state}")
            is_odd = is_odd or (state != "filled" and (state != "emptied" or each.part.fill >= USUAL_FILL))
        if not each.within and each.name in found.fields:
            only[each.key] = zlib.crc32(msgspec.json.encode(found.fields[each.name]))
    return Tally(Counter(keys), only), is_odd


class _Watched(NamedTuple):
    key: str
    name: str
    part: Field | RecordList
    within: RecordList | None = None


def drifts(wrapper: Wrapper, tally: Tally) -> list[Drift]:
    """The changes that are too large for chance. The tally should be of recent pages, or older ones will hide them."""
    found = []
    if _is_many(misfits := tally.counts["misfit"], tally.pages):
        found.append(Drift("misfit", None, f"{misfits} of {tally.pages} pages do not fit the wrapper"))
    for number, layout in enumerate(wrapper.layouts):
        for each in _watched(wrapper, number) if layout.pages >= MIN_PAGES_TO_LEARN else ():
            if change := _change(each, tally, layout.pages):
                found.append(Drift(change[0], each.name, f"{each.name} {change[1]}", number))
    return found


def shows_drift(wrapper: Wrapper, extraction: Extraction, drifts: Sequence[Drift]) -> bool:
    """Whether the page is one of those that have changed."""
    if extraction.misfit:
        return bool(drifts)
    own = {each.name: each.kind for each in drifts if each.layout == extraction.layout}
    watched = [each for each in _watched(wrapper, extraction.layout) if each.name in own]
    # Many unchanged pages lack an optional field, so it speaks only if nothing else does.
    usual = [each for each in watched if each.part.fill >= USUAL_FILL or own[each.name] != "emptied"]
    return any(own[each.name] in _states(each, extraction) or own[each.name] == "constant" for each in usual or watched)


class Fill(msgspec.Struct, frozen=True):
    field: str
    """A field, a list or `LIST.COLUMN`."""
    usual: float
    """The share of the sample that had it."""
    recent: float | None
    """That of the recent pages which fit, in any layout. Null if there are none."""


def fills(wrapper: Wrapper, tally: Tally) -> list[Fill]:
    usual: dict[str, float] = {}
    counts: Counter[tuple[str, str]] = Counter()
    for layout in range(len(wrapper.layouts)):
        for each in _watched(wrapper, layout):
            usual.setdefault(each.name, each.part.fill)
            counts.update({(each.name, state): tally.counts[f"{each.key} {state}"] for state in ("filled", "emptied")})
    pages = {name: counts[name, "filled"] + counts[name, "emptied"] for name in usual}
    return [Fill(name, usual[name], round(counts[name, "filled"] / n, 3) if n else None) for name, n in pages.items()]


def _watched(wrapper: Wrapper, layout: int) -> Iterator[_Watched]:
    for part in wrapper.layouts[layout].parts:
        if not part.noise and not part.gone:
            yield _Watched(f"{layout} {part.id}", part.name, part)
            for column in part.fields if isinstance(part, RecordList) else ():
                if not column.noise and not column.gone and column.fill >= USUAL_FILL and isinstance(part, RecordList):
                    yield _Watched(f"{layout} {part.id}.{column.id}", f"{part.name}.{column.name}", column, part)


def _states(watched: _Watched, found: Extraction) -> list[str]:
    """A column is judged once a page, since the rows of one page are no independent evidence."""
    part = watched.part
    if isinstance(part, RecordList):
        return ["filled" if part.name in found.lists else "emptied", *["crowded"] * (part.name in found.crowded)]
    if watched.within:
        rows = found.lists.get(watched.within.name, ())
        values = [row[part.name] for row in rows[:10] if part.name in row]
        if not values:
            return ["emptied"] if rows else []
        return ["filled", "changed_kind"] if all(has_unusual_type(part, value) for value in values) else ["filled"]
    states = ["crowded"] if part.name in found.crowded else []
    if (value := found.fields.get(part.name) or dict(found.withheld).get(part.name)) is None:
        return [*states, "emptied"]
    states += ["filled", "changed_kind"] if has_unusual_type(part, value) else ["filled"]
    return [*states, "moved"] if part.name in found.doubts else states


def _change(watched: _Watched, tally: Tally, sample: int) -> tuple[DriftKind, str] | None:
    part = watched.part
    filled, empty, strange, moved, crowded = (
        tally.counts[f"{watched.key} {state}"] for state in ("filled", "emptied", "changed_kind", "moved", "crowded")
    )
    sample = max(1, round(sample * watched.within.fill)) if watched.within else sample
    # A crawl goes section by section, so an optional field comes and goes. It must be all but absent.
    limit = part.fill * (1 - _MIN_SHARE if part.fill >= USUAL_FILL else 0.05)
    is_rarer = empty >= MIN_PAGES and filled <= limit * (filled + empty)
    if is_rarer and _surprise(part.fill * sample, sample, filled, filled + empty) >= _MIN_SURPRISE:
        return "emptied", f"is empty on {empty} of {filled + empty} pages; {part.fill:.0%} of the sample had it"
    had = part.fill * sample
    if _is_many(crowded, filled + empty) and _surprise(0, had, crowded, filled + empty) >= _MIN_SURPRISE:
        return "crowded", f"has look-alikes that the sample lacked, on {crowded} of {filled + empty} pages"
    if isinstance(part, RecordList):
        return None
    if _is_many(strange, filled) and _surprise(0.03 * had, had, strange, filled) >= _MIN_SURPRISE:
        usual = _FAMILY_WORDS.get(part.sort or "", "email addresses")
        return "changed_kind", f"used to hold {usual}, and holds something else on {strange} of {filled} pages"
    if _is_many(moved, filled) and _surprise(0, had, moved, filled) >= _MIN_SURPRISE:
        return "moved", f"has other siblings or another label than it had, on {moved} of {filled} pages"
    if filled >= _MIN_CONSTANT and part.variety >= _MIN_VARIETY and tally.only.get(watched.key):
        return "constant", f"used to vary, and has one value on all of {filled} pages"
    return None


def _is_many(count: int, total: int) -> bool:
    return count >= max(MIN_PAGES, _MIN_SHARE * total)


def _surprise(before: float, of_before: float, now: float, of_now: float) -> float:
    """The G test of whether two shares differ. It allows for a small sample, which shows its own share poorly."""

    def likelihood(count: float, total: float) -> float:
        return sum(each * log(each / total) for each in (count, total - count) if each > 0)

    return 2 * (likelihood(before, of_before) + likelihood(now, of_now) - likelihood(before + now, of_before + of_now))
