"""Candidates by recurring text: a short text that several units have may be the label of what stands beside it.

The markup only decides how the rule is written, so cells, bold words, headings, icons and `Word:` are all found alike.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice

from unstencil.dom.document import Element
from unstencil.dom.text import BLOCK_TAGS, INLINE_TAGS
from unstencil.induction.candidates.candidate import (
    Candidate,
    Label,
    LabelForm,
    Reading,
    claims_of,
    claims_up_to,
    from_claims,
)
from unstencil.induction.candidates.inline_labels import inline_labels
from unstencil.induction.candidates.slot import Slot
from unstencil.induction.candidates.slots import Slots
from unstencil.induction.lexicon import HEADINGS, LABEL_WORDS, words_in
from unstencil.induction.sample_text import TextNode
from unstencil.induction.units import SENTENCE, Member, Units
from unstencil.wrappers.rules.elements import MAX_LABEL_LENGTH, as_label, label_of
from unstencil.wrappers.rules.matching import passes
from unstencil.wrappers.rules.paths import Marker, Step
from unstencil.wrappers.rules.regions import tidy
from unstencil.wrappers.rules.tree import Rule

_CAPTIONS = frozenset({"th", "dt", "label", "legend", "summary", "caption", *HEADINGS})
_STRESS = _CAPTIONS | {"b", "strong"}
_ICON_TEXTS = ("title", "aria-label", "alt")
_LETTER = re.compile(r"[^\W\d_]")
_ORDINAL = re.compile(r"(?<= )\d\d?$")
"""`Step 1`, `Step 2` and so on are the numbers of a list's items, and no labels."""
_MAX_STOPS = 12
_MAX_BESIDE_ICON = 150
_MAX_TIMES = 4
"""Words that a unit has more often than this label the records of a list, and are found when that is read."""


def by_label(slots: Slots) -> list[Candidate]:
    units, found = slots.units, list[Candidate]()
    holders = _holders(units)
    labelled = {member.element for members in holders.values() for member in members}
    for (text, _), members in holders.items():
        for slot in _slots_of(members, slots):
            found += _values(Label(text, LabelForm.NEXT, slot.first, times=_times(members)), slot, slots, labelled)
    for slot in list(slots.all.values()):  # Headings that vary, such as "Ingredients for 4", and icons.
        if not slot.many and not slot.by_place and slot.first not in labelled and (text := _caption_of(slot, units)):
            found += _values(Label(text, LabelForm.NEXT, slot.first), slot, slots, labelled)
    found = [each for each in (*found, *inline_labels(slots)) if each.texts]
    _introduce_peers(found, units)
    return found


def lend_labels(labelled: Sequence[Candidate], others: Sequence[Candidate]) -> None:
    """Whatever begins where a labelled value does has that label too, however it was found."""
    at = {claim.start: each.label for each in sorted(labelled, key=_is_marked) for claim in each.claims}
    for each in others:
        if each.is_text and each.claims and not each.label:
            firsts = {claim.unit: claim.start for claim in reversed(each.claims)}
            label, count = Counter(at.get(start) for start in firsts.values()).most_common(1)[0]
            each.label = label if count > 0.8 * len(firsts) else None


def _is_marked(candidate: Candidate) -> bool:
    return bool(candidate.label and candidate.label.is_marked)


@lru_cache(maxsize=16384)
def _as_whole_label(text: str) -> str:
    """The text without its colon, if it could be nothing but a label."""
    label = as_label(text) if len(text) <= MAX_LABEL_LENGTH else ""
    return label if _LETTER.search(label) and label.count(" ") < 10 and len(text) - len(label) <= 3 else ""


def _holders(units: Units) -> dict[tuple[str, object], list[Member]]:
    """The elements that hold a label and nothing else, by label and tag."""
    openings: dict[str, list[tuple[int, TextNode]]] = defaultdict(list)
    for unit, nodes in enumerate(units.nodes):
        for node in nodes:
            if not node.is_tail and (label := _as_whole_label(node.text)):
                openings[label].append((unit, node))
    found: dict[tuple[str, object], list[Member]] = defaultdict(list)
    for own in openings.values():
        count = len({unit for unit, _ in own})
        recurs = units.can_compare and count >= max(2, 0.1 * len(units))
        first, is_in_records = own[0][1], len(own) > _MAX_TIMES * count
        is_plain = first.text.endswith((":", "：")) or first.element.tag in ("th", "dt")
        may_be_marked = count > 1 or not units.can_compare
        if is_in_records or not (recurs or is_plain or (may_be_marked and _looks_marked(first.element, units))):
            continue
        for unit, node in own:
            if (holder := _holder(node, units, unit)) is not None:
                found[as_label(units.text.of(holder).replace("\n", " ")), holder.tag].append(Member(unit, holder))
    numbered = Counter((_ORDINAL.sub("", text), tag) for text, tag in found if _ORDINAL.search(text))
    return {
        (text, tag): members
        for (text, tag), members in found.items()
        if text and numbered[_ORDINAL.sub("", text), tag] < 3 and _is_promising(members, units)
    }


def _holder(node: TextNode, units: Units, unit: int) -> Element | None:
    """The outermost element with only these words. A caption may go on with a superscript or a hint."""
    holder, spans = None, units.text.spans
    element: Element | None = node.element
    while element is not None and element is not units.scopes[unit] and (span := spans.get(element)):
        is_caption = (element.tag in _CAPTIONS or element.tag == "td") and span.start >= node.start - 2
        around = units.text.text[span.start : node.start] + units.text.text[node.end : min(span.end, node.end + 3)]
        has_more = span.end - span.start > len(node.text) + 2 or any(map(str.isalnum, around))
        if has_more and not (is_caption and _is_all_caption(*span, units)):
            break
        if not span.start <= node.start < span.end:
            break
        holder, element = element, element.getparent()
    return holder


def _is_all_caption(start: int, end: int, units: Units) -> bool:
    text = units.text.text[start:end] if end - start <= MAX_LABEL_LENGTH else ":" * 2
    return ":" not in text[:-1] and "：" not in text[:-1] and not units.varying(start, end)


def _looks_marked(holder: Element, units: Units) -> bool:
    if units.text.of(holder).endswith((":", "：", "】")) or (holder.tail or "").lstrip().startswith((":", "：")):
        return True
    for each in (holder, *holder[:1], holder.getparent()):
        if each is not None and units.text.spans.get(each) == units.text.spans[holder]:
            words = (word for marker in units.builds[each].markers for word in words_in(marker.value or ""))
            if each.tag in _STRESS or not LABEL_WORDS.isdisjoint(words):
                return True
    return False


def _is_promising(members: Sequence[Member], units: Units) -> bool:
    """Most recurring texts are the items of menus, which have nothing but others like them around."""
    first = members[0].element
    row = first.getparent() if first.tag == "td" else None
    if row is not None and len(row) > 4 and not units.text.of(first).endswith((":", "：")):
        return False  # A cell in a table of data.
    if first.tag in ("title", "head", "body") or units.is_code(first) or _is_a_value(members, units):
        return False
    if first.tag == "h1" and not units.can_compare:
        return False  # It is the page's title.
    if _looks_marked(first, units) or first.tag == "td":
        return True
    start, end = units.text.spans[first]
    previous = first.getprevious()
    if (
        first.tag in INLINE_TAGS
        and (previous is None or (previous.tail or "").strip())
        and units.varying(max(0, start - 20), start) > 15
        and "\n" not in units.text.text[start - 20 : start]
    ):
        return False  # A word in a sentence.
    for _, element in members[:8]:
        start, end = units.text.spans[element]
        if units.varying(max(0, start - 3), start) or units.varying(end, end + 4):
            return True
    parent = first.getparent()
    return parent is not None and len(parent) <= 3 and first.tag != "a" and first.find(".//a") is None


def _is_a_value(members: Sequence[Member], units: Units) -> bool:
    """A stressed word in a sentence, or a link or an item that some units happen to share."""
    first = members[0].element
    start, end = units.text.spans[first]
    text = units.text.text
    if ":" in text[start : end + 2]:
        return False
    if first.tag in ("b", "strong", "em", "i", "mark") and text[start].islower():
        starts = [units.text.spans[each].start for _, each in members[:10]]
        return 2 * sum(text[at - 1] != "\n" for at in starts) > len(starts)
    share = len({each.unit for each in members}) / len(units)
    if share < 1 and not _looks_marked(first, units) and not len(first) > 1 and _is_out_of_turn(members, units):
        return True
    return first.tag == "a" and share < 0.6


def _is_out_of_turn(members: Sequence[Member], units: Units) -> bool:
    """Where labels and values are like siblings, they take turns, and a label has an even number before it."""
    builds = units.builds
    before = (islice(each.itersiblings(preceding=True), 200) for _, each in members[:12])
    counts = [sum(builds[each] == builds[members[0].element] for each in own) for own in before]
    return 4 * sum(count % 2 for count in counts) > len(counts)


def _times(members: Sequence[Member]) -> float:
    return len(members) / len({member.unit for member in members})


def _slots_of(members: list[Member], slots: Slots) -> Iterator[Slot]:
    """One slot for a label that a unit has once. Otherwise one for each part of the unit in which it stands."""
    step = Step("child", slots.units.builds[members[0].element].tag, label=label_of(members[0].element))
    counts = Counter(member.unit for member in members)
    if not step.label or _times(members) > _MAX_TIMES:
        return
    if len(members) == len(counts):
        yield _reached(slots.path_to(members, step), step)
        return
    parts: dict[Slot | None, list[Member]] = defaultdict(list)
    holding = Counter(each for member in members for each in member.element.iterancestors())
    for member in members:
        alone = [each for each in member.element.iterancestors() if holding[each] == 1 and each in slots.slot_of]
        parts[slots.slot_of[alone[-1]][0] if alone else None].append(member)
    if None in parts or _times(members) < 1.5:
        firsts = list({member.unit: member for member in reversed(members)}.values())[::-1]
        yield _reached(slots.path_to(firsts, step), step)
    for part, own in parts.items():
        if part and len(own) > 1:
            yield _reached(slots.path_to(own, step, within=part), step)


def _reached(slot: Slot, step: Step) -> Slot:
    """An element's ancestors begin with its label too, so a path that looks at any depth tells them by its marker."""
    if slot.path[-1].axis == "descendant" and (classes := slot.first.get("class", "").split()):
        marked = slot.path[-1]._replace(marker=Marker("class", classes[0]))
        if all(passes(marked, element) for element in slot.elements):
            slot.path = (*slot.path[:-1], marked)
    return slot


def _caption_of(slot: Slot, units: Units) -> str:
    """The words that a slot's headings all have, or what its icons are called."""
    first = slot.first
    if text := units.text.of(first):
        if first.tag not in HEADINGS[1:] or len(slot.members) < 2:
            return ""
        others = [set(units.text.of(each).split()) for each in slot.elements]
        shared = [word for word in text.split() if all(word in each for each in others)]
        is_subject = text[:20] in units.pages[slot.members[0].unit].title
        return " ".join(shared[:5]) if 4 * len(shared) >= len(text.split()) and not is_subject else ""
    if first.tag in ("meta", "link", "input") or first.get("href") or len(first) > 1:
        return ""
    if _is_in_heading(first) and slot.path and (marker := slot.path[-1].marker):
        return " ".join(words_in(marker.value or ""))
    names = (each.get(name, "") for each in (first, *first) for name in _ICON_TEXTS)
    name = next(filter(None, names), "")
    is_shared = all(name in (*each.values(), *(each[0].values() if len(each) else ())) for each in slot.elements)
    return _as_whole_label(name) if is_shared else ""


def _is_in_heading(empty: Element) -> bool:
    """Whether an element with no text marks a section whose heading is a picture."""
    previous = empty.getprevious()
    return any(
        each is not None and each.tag in HEADINGS and not "".join(each.itertext()).strip() for each in (empty, previous)
    )


def _values(label: Label, holders: Slot, slots: Slots, labelled: set[Element]) -> Iterator[Candidate]:
    """Each way in which a value may belong to the label."""
    units = slots.units
    label.is_marked = _looks_marked(holders.first, units) or not units.text.of(holders.first)
    label.claims = claims_of(holders.members, units)
    offers = [(LabelForm.RUN, each) for each in _runs(holders, units, labelled)]
    if slot := _beside(holders, units, "next"):
        is_a_paragraph = slot.first.tag == "li" or (slot.first.tag == "p" and holders.first.tag in HEADINGS)
        is_a_paragraph |= slot.first.tag == holders.first.tag == "p" and len(units.text.of(slot.first)) > SENTENCE
        if not (offers and (is_a_paragraph or _goes_on(_text_of(slot, units), offers[0][1]))):
            slots.add(slot)
            offers.append((LabelForm.NEXT, _text_of(slot, units)))
    if not any(each.texts for _, each in offers) and (slot := _beside(holders, units, "previous")):
        before = _text_of(slot, units)
        if holders.first.tag not in HEADINGS[:3] and all(
            len(each) < 50 and "\n" not in each for each in before.examples
        ):
            offers.append((LabelForm.BEFORE, before))
    is_icon = not units.text.of(holders.first) and not _is_in_heading(holders.first)
    for form, each in offers:
        if each.texts and not (is_icon and each.length > _MAX_BESIDE_ICON):
            each.label = Label(label.text, form, label.element, label.is_marked, label.claims, label.times, each.length)
            yield each


def _goes_on(first: Candidate, run: Candidate) -> bool:
    """Whether the element after a label is all of the value in some units, and only its beginning in others."""
    pairs = [(texts[0], run.texts[unit][0]) for unit, texts in first.texts.items() if unit in run.texts]
    return (
        any(one == other for one, other in pairs)
        and len({other[len(one) :] for one, other in pairs if any(map(str.isalnum, other[len(one) :]))}) > 0
    )


def _text_of(slot: Slot, units: Units) -> Candidate:
    return from_claims(Reading.ELEMENT, Rule(slot.path), slot, claims_of(slot.members, units), units)


def _beside(holders: Slot, units: Units, side: str) -> Slot | None:
    """The neighbouring element, past a colon or a line break that has an element of its own."""
    members, path = holders.members, holders.as_anchor
    for _ in range(3):
        near = []
        for unit, element in members:
            other = element.getnext() if side == "next" else element.getprevious()
            between = (element if side == "next" or other is None else other).tail
            if other is not None and other in units.text.spans and not tidy(between or ""):
                near.append(Member(unit, other))
        if 2 * len(near) <= len(members):
            return None
        tags = {units.builds[each].tag for _, each in near}
        members, path = (
            near,
            (*path, Step("next" if side == "next" else "previous", tags.pop() if len(tags) == 1 else "*")),
        )
        if any(tidy(units.text.of(each)) or (len(each) and each.tag in ("td", "dd")) for _, each in near):
            return Slot(path, members, False, holders, holders.by_place, holders.shifts)
    return None


def _runs(holders: Slot, units: Units, labelled: set[Element]) -> Iterator[Candidate]:
    """What follows the label up to the next one and, after a label within a line, also up to that line's end."""
    siblings = {each for holder in holders.elements for each in _following(holder, labelled)}
    tag = units.builds[holders.first].tag
    if tag in ("td", "th") or not (siblings or any(each.tail for each in holders.elements)):
        return
    steps = _stops(tag, holders, siblings, units, labelled)
    line_ends = [Step("child", each) for each in sorted({"br", *(str(one.tag) for one in siblings)} & BLOCK_TAGS)]
    for until in (steps + line_ends, steps) if tag in INLINE_TAGS else (steps,):
        tags = {step.tag for step in until if step == Step("child", step.tag)}
        tests = [step for step in until if step.tag not in tags]
        stops = {each for each in siblings if each.tag in tags or any(passes(step, each) for step in tests)}
        rule = Rule(holders.path, "following-text", tuple(dict.fromkeys(until)))
        yield from_claims(Reading.REGION, rule, holders, claims_up_to(holders.members, stops, units), units)


def _following(holder: Element, labelled: set[Element]) -> Iterator[Element]:
    """Only up to the next few labels of its tag, so that many labels in one parent cost no more than their sum."""
    passed = 0
    for each in holder.itersiblings():
        yield each
        if each.tag == holder.tag and each in labelled and ((passed := passed + 1) > 3 or holder.tag in _STRESS):
            return


def _stops(tag: str, holders: Slot, siblings: set[Element], units: Units, labelled: set[Element]) -> list[Step]:
    """The steps that the next label passes. A heading's section ends at a heading of its rank or a higher one."""
    if _is_in_heading(holders.first):
        return [Step("child", each) for each in HEADINGS]
    if tag in HEADINGS:
        return [Step("child", each) for each in HEADINGS[: HEADINGS.index(tag) + 1]]
    alike = [each for each in siblings if each.tag == tag]
    plain = [each for each in alike if each not in labelled]
    if tag in _STRESS or not plain:
        return [Step("child", tag)]
    for marker in units.builds[holders.first].markers:
        if not any(marker in units.builds[each].markers for each in plain):
            return [Step("child", tag, marker)]
    texts = sorted({label_of(each) for each in alike if each in labelled})
    return [Step("child", tag, label=text) for text in texts] if len(texts) <= _MAX_STOPS else [Step("child", tag)]


def _introduce_peers(found: Sequence[Candidate], units: Units) -> None:
    groups: dict[object, dict[str, Candidate]] = defaultdict(dict)
    keys = {}
    for each in sorted(found, key=lambda each: -each.length):
        if label := each.label:
            path = each.slot.parent.path if label.form is LabelForm.NEXT and each.slot.parent else each.slot.path
            keys[label] = (label.form, label.element.tag, *(step._replace(label=None, contains=None) for step in path))
            groups[keys[label]][label.text] = each
    peers = {key: list(group.values()) for key, group in groups.items()}
    for label, key in keys.items():
        label.peers = peers[key]
