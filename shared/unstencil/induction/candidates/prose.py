"""Running text, without the bylines, figures and boxes that share its container."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from unstencil.dom.document import Element
from unstencil.dom.text import INLINE_TAGS
from unstencil.induction.candidates.candidate import Candidate, Claim, Reading, claims_up_to, from_claims
from unstencil.induction.candidates.slot import Slot
from unstencil.induction.lexicon import HEADINGS
from unstencil.induction.markers import Build
from unstencil.induction.units import SENTENCE, Member, Units
from unstencil.wrappers.rules.paths import Marker, Step
from unstencil.wrappers.rules.tree import Rule

_TEXT_TAGS = frozenset({"p", "ul", "ol", "dl", "pre", "blockquote", "table", "li", "br", *HEADINGS[1:]}) | INLINE_TAGS
_NEVER_TEXT = frozenset({"h1", "figure", "figcaption", "header", "footer", "nav", "form", "button"})


def prose(whole: Candidate, units: Units) -> Iterator[Candidate]:
    """Other readings of a long text: its paragraphs alone, and those before the first heading or box."""
    slot = whole.slot
    if whole.reading is Reading.SEVERAL:
        if slot.first.tag not in ("li", "a", "td", "tr", "dd") and whole.length >= SENTENCE:
            texts = {unit: ["\n".join(each)] for unit, each in whole.texts.items()}
            yield replace(
                whole, reading=Reading.PROSE, rule=whole.rule._replace(take="first", joined=True), texts=texts
            )
        return
    if (
        whole.reading is not Reading.ELEMENT
        or slot.many
        or not slot.path
        or not any("\n" in each for each in whole.examples)
    ):
        return
    children: dict[Build, list[Member]] = defaultdict(list)
    for unit, element in slot.members:
        for child in element:
            if (place := units.text.place_of(child)).start < place.end:
                children[units.builds[child]].append(Member(unit, child))
    kept = [build for build, members in children.items() if _is_text(build, members, units)]
    steps = {build: step for build in children.keys() - kept if (step := _step_for(build, kept, children))}
    skipped = {member.element for build in steps for member in children[build]}
    skip = tuple(sorted(set(steps.values()), key=str))
    if skipped and whole.length >= SENTENCE:
        yield from_claims(Reading.PROSE, Rule(slot.path, skip=skip), slot, _around(slot, skipped, units), units)
    headings = {build.tag for build in kept if build.tag in HEADINGS}
    if stops := skipped | {each.element for build in kept if build.tag in headings for each in children[build]}:
        rule = Rule(slot.path, until=skip + tuple(Step("child", tag) for tag in sorted(headings)))
        yield from_claims(Reading.REGION, rule, slot, claims_up_to(slot.members, stops, units, inside=True), units)


def _is_text(build: Build, members: Sequence[Member], units: Units) -> bool:
    if build.tag in _NEVER_TEXT:
        return False
    if build.tag in _TEXT_TAGS and not build.markers:
        return True
    spans = [units.text.spans[member.element] for member in members[:20]]
    size = sum(end - start for start, end in spans)
    if 2 * sum(units.varying(*span) - units.text.linked.count(1, *span) for span in spans) < size:
        return False
    lines = (line for start, end in spans for line in units.text.text[start:end].split("\n"))
    if 2 * sum(len(line) for line in lines if len(line) >= SENTENCE) > size:
        return build.tag in _TEXT_TAGS or members[0].element.find(".//figcaption") is None
    is_once_a_unit = len({member.unit for member in members}) == len(members) > len(units) / 2
    return build.tag in _TEXT_TAGS and not is_once_a_unit


def _step_for(build: Build, kept: Sequence[Build], children: dict[Build, list[Member]]) -> Step | None:
    """A step that these children pass and the text does not. Markers that one unit has alone are of no use."""
    rivals = [each for each in kept if each.tag == build.tag]
    if not rivals and build.tag in _NEVER_TEXT:
        return Step("child", build.tag)
    markers = [marker for marker in build.markers if not any(marker in each.markers for each in rivals)]
    if markers:
        counts = {one: sum(len(own) for each, own in children.items() if one in each.markers) for one in markers}
        return Step("child", build.tag, max(markers, key=counts.__getitem__))
    is_bare = not build.markers and all(children[each][0].element.get("class") is not None for each in rivals)
    return Step("child", build.tag, without=(Marker("class"),)) if is_bare else None


def _around(slot: Slot, skipped: set[Element], units: Units) -> Iterator[Claim]:
    for unit, element in slot.members:
        start, end = units.text.spans[element]
        for child in element:
            if child in skipped:
                yield Claim(unit, start, units.text.spans[child].start)
                start = units.text.spans[child].end
        yield Claim(unit, start, end)
