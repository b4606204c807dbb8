"""The shape of some trees as arrays, with elements numbered in document order, one tree after another."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Indices: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]


@dataclass(frozen=True, slots=True)
class Outline:
    pages: Indices
    """The tree that each element is in."""
    roots: Indices
    """The first element of each tree."""
    parents: Indices
    """A root is its own parent."""
    ends: Indices
    """The subtree of element `i` is `i:ends[i]`."""

    @classmethod
    def of(cls, trees: Sequence[Indices]) -> Outline:
        """Each tree is given as the number of children that each of its elements has."""
        sizes = np.array([len(tree) for tree in trees])
        roots = np.cumsum(sizes) - sizes
        # Each element takes up one place and opens one for each child. Its subtree ends when all are taken.
        open_places = np.concatenate(([0], np.cumsum(np.concatenate(trees) - 1)))
        ends = _nearest_one_lower(open_places, offset=0)[:-1]
        depths = np.arange(len(ends)) - np.cumsum(np.bincount(ends))[:-1]
        parents = _nearest_one_lower(depths, offset=-1)
        parents[roots] = roots
        return cls(np.repeat(np.arange(len(trees)), sizes), roots, parents, ends)

    @property
    def shares(self) -> NDArray[np.float64]:
        """How much of its tree each subtree is."""
        sizes = self.ends - np.arange(len(self.ends))
        return sizes / sizes[self.roots][self.pages]

    def within(self, tops: Mask) -> Mask:
        """The elements that are one of `tops`, or inside one."""
        closing = np.bincount(self.ends[tops], minlength=len(tops) + 1)[:-1]
        return np.cumsum(tops - closing) > 0


def _nearest_one_lower(levels: Indices, offset: int) -> Indices:
    """For each place, the next one whose level is one lower, or with an offset of -1 the last before it."""
    width = len(levels).bit_length()
    by_level = np.sort(levels << width | np.arange(len(levels)))
    places = by_level & ((1 << width) - 1)
    nearest = np.empty_like(levels)
    nearest[places] = places[np.searchsorted(by_level, by_level - (1 << width)) + offset]
    return nearest


def follow(pointers: Indices) -> Indices:
    """Where each chain of pointers ends. The stride doubles, so a chain of 2,000 takes 11 rounds."""
    while not np.array_equal(further := pointers[pointers], pointers):
        pointers = further
    return pointers
