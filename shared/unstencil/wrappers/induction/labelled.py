"""Values that are known by their label, whether it opens their row or stands beside them."""

from __future__ import annotations

from collections import Counter, defaultdict
from statistics import fmean

from unstencil.documents import Element
from unstencil.documents.text import BLOCK_TAGS, text_of
from unstencil.wrappers.elements import name_of
from unstencil.wrappers.induction.labels import Emphasis, Label, Opening, Openings, recurring_labels
from unstencil.wrappers.induction.likeness import kind_of, likeness, spread, text_count
from unstencil.wrappers.induction.slots import Branch, Child, Siblings
from unstencil.wrappers.paths import Step
from unstencil.wrappers.regions import tidy
from unstencil.wrappers.shapes import shape_of

_MAX_TEXTS_IN_ROW = 4
"""A label has a value or two. Like rows that hold more are records, even if their first texts recur."""
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")


def labelled_rows(group: Siblings, openings: Openings, parents: int) -> dict[Element, Label]:
    """The siblings that hold both a label and its value, each with the label."""
    rows = [(child, opening) for child in group if (opening := openings[child.element]).text]
    labels = recurring_labels([(child.parent, _as_row(opening)) for child, opening in rows], parents)
    found = Siblings(child for child, opening in rows if opening.text in labels)
    pairs = {(child.parent, openings[child.element].text) for child in found}
    if len(pairs) < 0.7 * len(found):
        return {}  # A label that keeps coming back opens each record of a list.
    explicit = sum(openings[element].emphasis == Emphasis.EXPLICIT for element in found.elements)
    if found.repeating > 0.5 and explicit < 0.5 * len(found) and _are_records(found.elements, openings):
        return {}
    return {element: labels[openings[element].text] for element in found.elements}


def label_segments(children: Siblings, openings: Openings, parents: int) -> tuple[list[Branch], list[Child]]:
    """Branches for labels that are followed by their values, and the children that those account for."""
    labels = _standing_labels(children, openings, parents)
    segments: dict[tuple[str, Label], list[list[Child]]] = defaultdict(list)
    for family in children.by_parent() if labels else ():
        seen = set()
        for segment in _segments(family, labels):
            key = name_of(segment[0].element), labels[segment[0].element]
            if key not in seen:
                seen.add(key)
                segments[key].append(segment)
    if len(segments) == 1 and all(_opens_parent(segment[0].element) for segment in [*segments.values()][0]):
        return [], []  # The label is the parent's.
    branches: list[Branch] = []
    covered: list[Child] = []
    stops = sorted({tag for tag, _ in segments})
    for (tag, label), found in segments.items():
        branches += _branches_after(Step("child", tag, label=label.text), label, found, stops, covered)
    return branches, covered


def _as_row(opening: Opening) -> Opening:
    return opening._replace(emphasis=Emphasis.NONE) if opening.alone else opening


def _are_records(rows: list[Element], openings: Openings) -> bool:
    if likeness(rows) < 0.85:
        return False
    sample = spread(rows, 20)
    values = [tidy(text_of(row).removeprefix(openings[row].text)) for row in sample]
    # Things that all have a price are goods, not attributes.
    return fmean(map(text_count, sample)) > _MAX_TEXTS_IN_ROW or all(
        shape_of(each) == "money" for each in values
    )


def _standing_labels(children: Siblings, openings: Openings, parents: int) -> dict[Element, Label]:
    kinds: dict[object, list[Child]] = defaultdict(list)
    if len(children) > len(children.counts) or any(map(_has_tail, children.elements)):
        for child in children:
            kinds[kind_of(child.element)].append(child)
    found: dict[Element, Label] = {}
    for same in kinds.values():
        texts = [(child, opening) for child in same if (opening := openings[child.element]).text]
        alone = [
            (child, each) for child, each in texts if each.alone and _may_stand(child.element, each, openings)
        ]
        labels = recurring_labels([(child.parent, opening) for child, opening in alone], parents)
        plain = all(label.emphasis == Emphasis.PLAIN for label in labels.values())
        if not plain or (len(labels) > 1 and len(alone) > 1.5 * parents):
            found |= {child.element: labels[each.text] for child, each in alone if each.text in labels}
    return found


def _may_stand(element: Element, opening: Opening, openings: Openings) -> bool:
    """Unless the markup says so, a label is not followed by more of its own kind and does not follow a label."""
    if opening.emphasis != Emphasis.PLAIN:
        return opening.emphasis == Emphasis.EXPLICIT or _has_tail(element) or element.getnext() is not None
    previous, following = element.getprevious(), element.getnext()
    if previous is not None and openings[previous].alone and openings[previous].emphasis > Emphasis.PLAIN:
        return False
    return _has_tail(element) or (following is not None and kind_of(following) != kind_of(element))


def _segments(family: list[Child], labels: dict[Element, Label]) -> list[list[Child]]:
    """Each label, with the siblings between it and the next."""
    segments: list[list[Child]] = []
    for child in family:
        if child.element in labels:
            segments.append([])
        if segments:
            segments[-1].append(child)
    return segments


def _branches_after(
    step: Step, label: Label, segments: list[list[Child]], stops: list[str], covered: list[Child]
) -> list[Branch]:
    starts = Siblings(segment[0] for segment in segments)
    covered += starts
    values = [_value_part(segment) for segment in segments]
    bare = sum(
        _has_tail(segment[0].element) or any(map(_has_tail, (c.element for c in value)))
        for segment, value in zip(segments, values, strict=True)
    )
    several = sum(
        len(value) > 1 and kind_of(value[0].element) == kind_of(value[1].element) for value in values
    )
    branches = []
    if bare or several > 0.1 * len(segments):
        inline = step.tag not in BLOCK_TAGS and not any(_breaks_first(segment) for segment in segments)
        until = {*stops, *(_HEADINGS[: _HEADINGS.index(step.tag)] if step.tag in _HEADINGS else ())}
        until |= {"br", "p", "div", "hr"} if inline else set()
        branches.append(Branch((step,), starts, label, until=tuple(sorted(until))))
    if bare < 0.5 * len(segments):
        firsts = [
            segment[1] for segment in segments if len(segment) > 1 and not _has_tail(segment[0].element)
        ]
        for tag, _ in Counter(name_of(child.element) for child in firsts).most_common(1):
            if tag != "br" and not (several > 0.5 * len(segments) and text_count(firsts[0].element) > 1):
                chosen = Siblings(child for child in firsts if name_of(child.element) == tag)
                branches += (
                    []
                    if several > 0.1 * len(segments)
                    else [Branch((step, Step("next", tag)), chosen, label)]
                )
                covered += chosen
    return branches


def _value_part(segment: list[Child]) -> list[Child]:
    """What follows the label on its own line."""
    ends = (number for number, child in enumerate(segment) if number > 1 and child.element.tag == "br")
    return segment[1 : next(ends, None)]


def _breaks_first(segment: list[Child]) -> bool:
    return len(segment) > 1 and segment[1].element.tag in BLOCK_TAGS and not _has_tail(segment[0].element)


def _opens_parent(element: Element) -> bool:
    parent = element.getparent()
    earlier = any(text_count(each, 1) or _has_tail(each) for each in element.itersiblings(preceding=True))
    return parent is not None and not earlier and not (parent.text or "").strip()


def _has_tail(element: Element) -> bool:
    return bool(element.tail and tidy(element.tail))
