"""An old rule, step by step in the terms of the layout that is aligned with its own. It then means what it meant."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from unstencil.dom import Document, Element
from unstencil.maintenance.repair.alignment import Alignment
from unstencil.maintenance.repair.column_profiles import ColumnProfile
from unstencil.maintenance.repair.merged_tree import MergedTree, Node
from unstencil.wrappers.columns import Field, RecordList
from unstencil.wrappers.rules.base import SimpleRule
from unstencil.wrappers.rules.elements import bears, label_of, name_of
from unstencil.wrappers.rules.matching import Matcher, passes
from unstencil.wrappers.rules.paths import Marker, Path, Step
from unstencil.wrappers.rules.tree import RecordRule, Rule

_TRIED = 4
"""So many of a rule's elements are tried, as one may be of a sort that the new pages lack."""

_Steps = list[Path]
"""For each old step, the new ones: any boxes that have come before it, and its own."""


class Translator:
    def __init__(self, old: Sequence[Document], new: Sequence[Document], lasting: set[str]) -> None:
        self._pages, self._lasting = old, lasting
        self._alignment = Alignment(MergedTree(old), MergedTree(new), lasting)
        pairs = self._alignment.leaves.items()
        self._words = {was.words: now.words for was, now in pairs if was.words and now.words not in ("", was.words)}

    def field(self, old: ColumnProfile, start: Path = ()) -> tuple[Path, Field] | None:
        """For a column, `start` is its list's path, and the first result is the list's new one."""
        starts, leaves = [], list[SimpleRule]()
        for rule in old.field.rule.leaves:
            if isinstance(rule, Rule) and rule.path and (found := self._rule(rule, start, old)):
                starts.append(found[0])
                rule = found[1]
            leaves.append(rule)
        return (starts[0], replace(old.field, rule=old.field.rule.with_leaves(leaves))) if starts else None

    def records(self, old: RecordList, columns: Sequence[ColumnProfile]) -> RecordList | None:
        if not isinstance(old.rule, RecordRule) or old.rule.layout != "elements":
            return None
        found = {each.field.id: self.field(each, old.rule.path) for each in columns}
        if not (paths := Counter(each[0] for each in found.values() if each)):
            return None
        path = paths.most_common(1)[0][0]
        fields = (new[1] if (new := found[one.field.id]) and new[0] == path else one.field for one in columns)
        return replace(old, rule=old.rule._replace(path=path), fields=tuple(fields))

    def earlier_holders(self, new: ColumnProfile) -> set[Node]:
        """The old elements around the texts that these values stand for. None if the old pages had no such texts."""
        nodes = {self._alignment.new.node_of.get(each) for each in new.elements}
        pairs = ((was, now) for was, now in self._alignment.leaves.items() if not nodes.isdisjoint(now.line))
        return {node for was, _ in pairs for node in was.line}

    def holders(self, old: ColumnProfile) -> set[Node]:
        return {node for each in old.elements if (node := self._alignment.old.node_of.get(each))}

    def _rule(self, rule: Rule, start: Path, old: ColumnProfile) -> tuple[Path, Rule] | None:
        """What most of the tried elements lead to."""
        path, found = start + rule.path, Counter[tuple[Path, Rule]]()
        matcher = Matcher(path[: n + 1] for n in range(len(path)))
        cells = list({cell.page: cell for cell in reversed(old.cells)}.values())
        elements = [cell.element for cell in cells if cell.element is not None]
        for cell in cells:
            line = _line(path, matcher.match(self._pages[cell.page].root), cell.element)
            if line and (translated := self._steps(path, line)):
                steps, last = translated
                new = self._read_at(rule, _joined(steps[len(start) :]), line[-1], last, elements)
                found[_joined(steps[: len(start)]), new] += 1
            if found.total() == _TRIED:
                break
        return next((each for each, _ in found.most_common(1)), None)

    def _steps(self, path: Path, line: Sequence[Element]) -> tuple[_Steps, Node] | None:
        steps: _Steps = []
        above: Node | None = None
        for step, element in zip(path, line, strict=True):
            if step.axis == "next" and above:  # Any of the siblings that were merged may be the next.
                options = [each for each in self._counterparts(element) if each.parent is above.parent]
            else:
                options = [each for each in self._counterparts(element) if not above or above in each.line[:-1]]
            if (node := _best(options, step, element)) is None:
                return None
            if self._is_anothers(step, new := self._step(step, element, node)):
                return None
            boxes = node.line[len(above.line) : -1] if above and step.axis == "child" else []
            steps.append((*(Step("child", box.tag) for box in boxes), new))
            above = node
        return (steps, above) if above else None

    def _is_anothers(self, old: Step, new: Step) -> bool:
        """A label that the old pages had too has not been reworded, and so belongs to another field."""
        return new.label != old.label and (new.label or "").casefold() in self._lasting

    def _read_at(self, rule: Rule, path: Path, element: Element, node: Node, elements: Sequence[Element]) -> Rule:
        """A rule that goes by the element's children follows them into the boxes that now hold them all."""
        if rule.read == "own-text" or (rule.read == "text" and (rule.until or rule.skip)):
            while len(node.children) == 1 and node.children[0].tag == "div" and not _is_in_a_box(element):
                node, path = node.children[0], (*path, Step("child", "div"))
        is_after = rule.read == "following-text"
        near = [each for one in elements for each in (one.itersiblings() if is_after else one)]
        until, skip = (tuple(self._bound(step, near) for step in steps) for steps in (rule.until, rule.skip))
        cuts = tuple(cut if cut.operation == "take" else cut._replace(mark=self._text(cut.mark)) for cut in rule.cuts)
        return rule._replace(path=path, until=until, skip=skip, cuts=cuts)

    def _bound(self, step: Step, near: Sequence[Element]) -> Step:
        """A step at which reading stops, or that it leaves out."""
        if step == Step(step.axis, step.tag):
            return step
        nodes = {self._alignment.old.node_of.get(each): each for each in near if passes(step, each)}
        pairs = ((each, _best(self._counterparts(each), step, each)) for each in nodes.values())
        found = Counter(self._step(step, each, node) for each, node in pairs if node)
        return next((each for each, _ in found.most_common(1)), step)

    def _step(self, step: Step, element: Element, node: Node) -> Step:
        labels = Counter(map(label_of, node.elements)) if step.label is not None else Counter[str]()
        siblings = [each for each in element.getparent() or () if each is not element] if step.without else []
        without = tuple(self._marker_among(marker, siblings) for marker in step.without)
        return step._replace(
            tag=step.tag if step.tag == "*" else node.tag,
            marker=step.marker and self._marker(step.marker, element, node),
            without=without,
            has=step.has and self._marker_among(step.has, element.iter()),
            label=step.label if not labels or step.label in labels else labels.most_common(1)[0][0],
            contains=step.contains and self._text(step.contains),
            column=step.column and self._text(step.column),
        )

    def _marker(self, marker: Marker, element: Element, node: Node) -> Marker | None:
        """The name in the same place among the element's names, if all the new elements have it; or another such."""
        if any(bears(each, marker) for each in node.elements[:3]):
            return marker
        was, now = (each.get(marker.attribute, "").split() for each in (element, node.elements[0]))
        at = was.index(marker.value) if marker.value in was and len(was) == len(now) else 0
        options = (Marker(marker.attribute, name) for name in (*now[at:], *now[:at]))
        return next((each for each in options if all(bears(one, each) for one in node.elements)), None)

    def _marker_among(self, marker: Marker, elements: Iterable[Element]) -> Marker:
        bearers = (each for each in elements if marker.value and bears(each, marker))
        pairs = ((each, _best(self._counterparts(each), Step("child", marker=marker), each)) for each in bearers)
        return next(filter(None, (self._marker(marker, each, node) for each, node in pairs if node)), marker)

    def _text(self, text: str) -> str:
        """With the longest label in it that has been reworded."""
        labels = [each for each in self._words if each in text and each.casefold() not in self._lasting]
        label = max(labels, key=len, default="")
        return text.replace(label, self._words[label], 1) if 2 * len(label) > len(text) else text

    def _counterparts(self, element: Element) -> list[Node]:
        node = self._alignment.old.node_of.get(element)
        return self._alignment.counterparts(node) if node else []


def _best(options: Sequence[Node], step: Step, element: Element) -> Node | None:
    """The outermost that still has the marker, or else the tag and such an attribute. A place is the outermost's."""

    def lacks(node: Node) -> tuple[bool, bool, bool]:
        marker, first = None if step.nth else step.marker, node.elements[0]
        is_bare = not marker or first.get(marker.attribute) is None
        return not (marker and bears(first, marker)), node.tag != name_of(element), is_bare

    return min(options, key=lacks, default=None)


def _line(path: Path, reached: Sequence[Sequence[Element]], last: Element | None) -> list[Element]:
    """The element at which each step ended on the way to the last."""
    if last is None or last not in reached[-1] or any(step.axis in ("parent", "previous") for step in path):
        return []
    line = [last]
    for step, earlier in zip(reversed(path), reversed(reached[:-1]), strict=False):
        before = [line[-1].getprevious()] if step.axis == "next" else line[-1].iterancestors()
        line += [each for each in before if each is not None and each in earlier][:1]
    return line[::-1] if len(line) == len(path) else []


def _is_in_a_box(element: Element) -> bool:
    return len(element) == 1 and element[0].tag == "div" and not (element.text or "").strip()


def _joined(steps: _Steps) -> Path:
    return tuple(step for own in steps for step in own)
