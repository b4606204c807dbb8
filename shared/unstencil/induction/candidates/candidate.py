"""A candidate: a rule that might become a column or a list, with what it reads from the sample and where."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto
from functools import cached_property
from itertools import groupby, islice, takewhile
from statistics import median
from typing import NamedTuple

from unstencil.dom.document import Element
from unstencil.induction.candidates.slot import Slot
from unstencil.induction.lexicon import essence
from unstencil.induction.units import TEMPLATE, Member, Units, spread
from unstencil.values import Shape, usual_shape
from unstencil.wrappers.rules.elements import Scope
from unstencil.wrappers.rules.regions import Cut, cut_out, tidy
from unstencil.wrappers.rules.tree import RecordRule, Rule

_PICTURE = re.compile(r"([^/?#]{6,}?)(?:[-_]\d+x\d*|_[a-z]+)?\.(?:jpe?g|png|webp|gif|avif)(?:$|\?)")
_SCHEME = re.compile(r"^(?:tel:|mailto:|https?://(?:www\.)?)")


class Reading(StrEnum):
    """What a candidate takes its texts for."""

    ELEMENT = auto()
    REGION = auto()
    """Some of an element's content: its own text, what follows a child, or a labelled line."""
    PROSE = auto()
    """Paragraphs, without what else stands among them."""
    PART = auto()
    """One of several values in a text."""
    SEVERAL = auto()
    LIST = auto()
    LINK = auto()
    IMAGE = auto()
    METADATA = auto()
    ATTRIBUTE = auto()


class LabelForm(StrEnum):
    """Where a value stands, as seen from its label."""

    NEXT = auto()
    """In the next element."""
    RUN = auto()
    """In the text and the siblings that follow."""
    INLINE = auto()
    """In the same text."""
    BEFORE = auto()
    BELOW = auto()
    """Under a table's header."""
    AFFIX = auto()
    """Beside words that all the values share."""


class Claim(NamedTuple):
    """A span of the sample's text."""

    unit: int
    start: int
    end: int


@dataclass(eq=False)
class Label:
    text: str
    form: LabelForm
    element: Element
    is_marked: bool = False
    """Whether a colon, a tag or a class shows it to be a label."""
    claims: Sequence[Claim] = ()
    times: float = 1
    """How often a unit has these words."""
    value_length: float = 0
    peers: list[Candidate] = field(default_factory=list)
    """The values of the labels that are written like this one and stand in the same part, its own among them."""


@dataclass(eq=False)
class Candidate:
    reading: Reading
    rule: Rule
    slot: Slot
    texts: dict[int, list[str]]
    """For each unit that has any, what the rule reads there, still in lines."""
    claims: Sequence[Claim]
    label: Label | None = None
    records: RecordRule | None = None
    scopes: Sequence[tuple[int, Scope]] = ()
    """For a list, each record with its unit."""
    whole: Candidate | None = None
    """The text that this is a part of."""
    fellows: Sequence[Candidate] = ()
    """What must be kept with this part so that the cut loses nothing: the other parts, or else the whole."""
    parts: list[Candidate] = field(default_factory=list)
    aspect: str | None = None
    """Which part of its whole it is, in a word."""
    echoes: list[Candidate] = field(default_factory=list)
    """Other rules that read the same values."""
    may_be_in_prose: bool = False
    """A heading, or a labelled value that most units have, is a column though a long text holds it."""
    is_struck: bool = False
    """An old price is no part of the text around it, and so is in no other reading's way."""
    rank: float = 0.0
    """Of the readings of one text, a person would most likely choose that with the highest."""
    relevance: float = 0.0
    """From 0 to 1, how much a person is likely to want it as a column."""

    @cached_property
    def values(self) -> list[str]:
        return [text.replace("\n", " ") for texts in self.texts.values() for text in texts]

    @cached_property
    def examples(self) -> Sequence[str]:
        """Some different texts, still in lines."""
        return spread(list(dict.fromkeys(text for texts in self.texts.values() for text in texts)), 12)

    @cached_property
    def keys(self) -> tuple[tuple[int, str], ...]:
        """Its values in each unit, in a form that is the same for another place that shows them."""
        is_address = not self.is_text and (self.reading in (Reading.LINK, Reading.IMAGE) or "/" in self.examples[0])
        firsts = ((unit, texts[:12]) for unit, texts in self.texts.items())
        return tuple(
            (unit, essence(list(map(_file_or_address, texts)) if is_address else texts)) for unit, texts in firsts
        )

    @cached_property
    def distinct(self) -> int:
        return len(set(map(tuple, self.texts.values())))

    @cached_property
    def length(self) -> float:
        return median(map(len, self.examples))

    @cached_property
    def shapes(self) -> tuple[Shape, float]:
        """The commonest shape, and the share of the values that have it."""
        return usual_shape([text.replace("\n", " ") for text in self.examples[:6]])

    @property
    def shape(self) -> Shape:
        return self.shapes[0]

    @cached_property
    def extents(self) -> list[Claim]:
        """In a few units, the span from its first value to its last."""
        found = [[*own] for _, own in islice(groupby(self.claims, key=lambda claim: claim.unit), 5)]
        return [Claim(own[0].unit, min(each.start for each in own), max(each.end for each in own)) for own in found]

    def contiguity(self, units: Units) -> float:
        """How much of the text between its first value and its last is its own."""
        if len(self.claims) == len(self.texts):
            return 1
        last = self.extents[-1].unit
        own = sum([end - start + 2 for _, start, end in takewhile(lambda claim: claim.unit <= last, self.claims)])
        return min(
            1,
            own
            / sum([end - start - units.recurrence.count(TEMPLATE, start, end) + 1 for _, start, end in self.extents]),
        )

    @property
    def is_text(self) -> bool:
        return self.rule.read.endswith("text") or bool(self.claims)

    @property
    def places(self) -> tuple[Candidate, ...]:
        return (self, *self.echoes)

    def overtake(self, others: Iterable[Candidate]) -> None:
        """Come before some worse readings of its text, and be wanted as much as they are."""
        for each in others:
            self.rank, self.relevance = max(self.rank, each.rank + 0.1), max(self.relevance, each.relevance)

    def narrowed(self, cuts: Iterable[Cut]) -> Candidate:
        """A candidate for a region of this one's texts. It claims as much as this one does."""
        cuts = tuple(cuts)
        regions = ((unit, [cut_out(text, cuts) for text in texts]) for unit, texts in self.texts.items())
        texts = {unit: kept for unit, found in regions if (kept := list(filter(None, found)))}
        return replace(self, rule=self.rule._replace(cuts=self.rule.cuts + cuts), texts=texts, echoes=[], parts=[])

    def part(self, cuts: Iterable[Cut], units: Units, aspect: str | None = None) -> Candidate:
        return replace(self.region(cuts, units), reading=Reading.PART, whole=self, aspect=aspect, label=None)

    def region(self, cuts: Iterable[Cut], units: Units) -> Candidate:
        """The same, but it claims only its own characters."""
        part, claims = self.narrowed(cuts), []
        for unit, start, end in self.claims:
            for text in part.texts.get(unit, ()):
                at = units.text.text.find(text, start, end)
                claims.append(Claim(unit, at, at + len(text)) if at >= 0 else Claim(unit, start, end))
        part.claims = claims
        return part


def _file_or_address(address: str) -> str:
    """One picture is often addressed in several ways and sizes, so a telling file name stands for it."""
    name = _PICTURE.match(address, address.partition("?")[0].rfind("/") + 1)
    return f"picture {name[1]}" if name else "address " * ("/" in address) + _SCHEME.sub("", address)


def from_claims(reading: Reading, rule: Rule, slot: Slot, claims: Iterable[Claim], units: Units) -> Candidate:
    """A candidate whose values are spans of the text: one for each span, or one for each unit if it takes one."""
    texts: dict[int, list[str]] = {}
    kept, read, is_region = [], units.text.read, reading is Reading.REGION
    for claim in claims:
        if claim.start < claim.end and (text := read(claim.start, claim.end)):
            if (is_region or rule.take != "first") and not (tidied := tidy(text)):
                continue
            kept.append(claim)
            texts.setdefault(claim.unit, []).append(tidied if is_region else text)
    if rule.take != "all":
        texts = {unit: each if len(each) == 1 else ["\n".join(each)] for unit, each in texts.items()}
    return Candidate(reading, rule, slot, texts, kept)


def claims_of(members: Iterable[Member], units: Units) -> list[Claim]:
    spans = units.text.spans
    return [Claim(unit, *spans[element]) for unit, element in members]


def claims_up_to(
    members: Iterable[Member], stops: frozenset[Element] | set[Element], units: Units, *, inside: bool = False
) -> list[Claim]:
    """What follows each member, or what it holds if `inside`, up to the first of the `stops` or the parent's end."""
    text, claims = units.text, []
    for unit, element in members:
        parent = element if inside else element.getparent()
        if parent is None or parent not in text.spans:
            continue
        stop = next((each for each in (element if inside else element.itersiblings()) if each in stops), None)
        start = text.spans[element].start if inside else text.place_of(element).end
        end = text.spans[parent].end if stop is None else text.place_of(stop).start
        while start < end and text.text[start] in " \n:：":
            start += 1
        claims.append(Claim(unit, start, min(end, units.spans[unit].end)))
    return claims
