"""Which part of a new layout stands for which of the old one, judged by the order of their texts.

Many a redesign renames classes, rewords labels or adds boxes, and leaves the texts in their order. The texts that have
lasted are matched first, and those between them by what they are like. An element then follows the texts within it.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import cache
from itertools import pairwise
from math import exp
from typing import NamedTuple

from unstencil.maintenance.repair.merged_tree import TEXT, MergedTree, Node

_MIN_LIKENESS = 0.5
_MAX_GAP = 40_000
"""Between two lasting texts, no more pairs than this are compared."""
_MOST = 0.75
_NEAR = 4


class _Leaf(NamedTuple):
    node: Node
    lasting: str
    """Its words, if both layouts have them."""
    tags: tuple[str, ...]
    own_names: frozenset[str]
    """The lasting names of its element."""
    near_names: frozenset[str]
    fill: float
    label: str = ""
    """The lasting words with which its row opens."""


class Alignment:
    def __init__(self, old: MergedTree, new: MergedTree, lasting: set[str]) -> None:
        self.old, self.new = old, new
        self.leaves = dict(_aligned(*(_leaves(tree, lasting) for tree in (old, new))))
        self._within: dict[Node, list[Node]] = defaultdict(list)
        """For each old node, the new leaves that stand for its own."""
        for was, now in self.leaves.items():
            for node in was.line:
                self._within[node].append(now)
        self._sizes = Counter(node for now in self.leaves.values() for node in now.line)
        self.counterparts = cache(self._counterparts)

    def _counterparts(self, old: Node) -> list[Node]:
        """The new elements that hold what this one held and little else, the outermost first."""
        leaves = self._within.get(old, [])
        held = Counter(node for leaf in leaves for node in leaf.line if node.elements)
        found = (node for node, count in held.items() if count >= _MOST * max(len(leaves), self._sizes[node]))
        return sorted(found, key=lambda node: len(node.line))


def _leaves(tree: MergedTree, lasting: set[str]) -> list[_Leaf]:
    leaves = [_leaf(each, tree, lasting) for each in tree.leaves]
    for at, (before, leaf) in enumerate(pairwise(leaves.copy()), 1):
        is_in_its_row = before.node.pages == leaf.node.pages and before.node.line[-3:-2] == leaf.node.line[-3:-2]
        leaves[at] = leaf._replace(label=before.lasting) if is_in_its_row and not leaf.node.words else leaf
    return leaves


def _leaf(node: Node, tree: MergedTree, lasting: set[str]) -> _Leaf:
    above = [each for each in reversed(node.line) if each.tag != TEXT]
    tags = tuple(each.tag for each in above[: 2 * _NEAR] if each.tag != "div")[:2]
    own, near = (frozenset(name for each in above[:n] for name in each.names if name in lasting) for n in (1, _NEAR))
    words = node.words.casefold()
    return _Leaf(node, words if words in lasting else "", tags, own, near, len(node.pages) / tree.pages)


def _aligned(old: Sequence[_Leaf], new: Sequence[_Leaf]) -> Iterator[tuple[Node, Node]]:
    """Only a text that most pages have is an anchor, for a value that merely recurs may stand anywhere."""
    ours, theirs = ([n for n, one in enumerate(side) if one.lasting and one.fill > 0.5] for side in (old, new))
    matcher = SequenceMatcher(None, [old[n].lasting for n in ours], [new[n].lasting for n in theirs], autojunk=False)
    anchors = [(ours[a + n], theirs[b + n]) for a, b, size in matcher.get_matching_blocks() for n in range(size)]
    yield from ((old[a].node, new[b].node) for a, b in anchors)
    for (a, b), (c, d) in pairwise([(-1, -1), *anchors, (len(old), len(new))]):
        if 0 < (c - a - 1) * (d - b - 1) <= _MAX_GAP:
            yield from _in_order(old[a + 1 : c], new[b + 1 : d])


def _in_order(old: Sequence[_Leaf], new: Sequence[_Leaf]) -> Iterator[tuple[Node, Node]]:
    """The pairs, crossing nowhere, with the greatest sum of likeness."""
    best = [[0.0] * (len(new) + 1)]
    for one in old:
        above, row = best[-1], [0.0]
        for at, other in enumerate(new):
            row.append(max(row[at], above[at + 1], above[at] + _worth(one, other)))
        best.append(row)
    a, b = len(old), len(new)
    while a and b:
        if best[a][b] == best[a - 1][b]:
            a -= 1
        elif best[a][b] == best[a][b - 1]:
            b -= 1
        else:
            a, b = a - 1, b - 1
            yield old[a].node, new[b].node


def _worth(old: _Leaf, new: _Leaf) -> float:
    """Nothing if a text or a name that has lasted tells them apart. What most pages have counts for more."""
    one, other = old.node, new.node
    if (one.tag == TEXT) != (other.tag == TEXT) or (old.lasting != new.lasting and one.words and other.words):
        return 0.0
    if not (old.own_names <= new.near_names and new.own_names <= old.near_names):
        return 0.0
    same_tags = (old.tags[:1] == new.tags[:1]) + (old.tags == new.tags)
    likeness = 0.15 * same_tags + 0.25 * (1 - abs(old.fill - new.fill)) + 0.25 * exp(-abs(one.length - other.length))
    likeness += 0.2 * (bool(one.words) == bool(other.words)) - 0.3 * (old.label != new.label)
    if bool(old.lasting) != bool(new.lasting) and max(old.fill * bool(old.lasting), new.fill * bool(new.lasting)) > 0.5:
        return 0.0
    weight = 0.3 + min(old.fill, new.fill) + bool(old.lasting and old.lasting == new.lasting) / 2
    return max(0.0, likeness - _MIN_LIKENESS) * weight
