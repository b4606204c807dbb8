"""The shape of a tree as arrays, with elements numbered in document order."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import TypeAlias

import numpy as np
from lxml import etree
from numpy.typing import NDArray

from unstencil.documents import Element

Indices: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]


@dataclass(frozen=True, slots=True)
class Outline:
    parents: Indices
    """The root is its own parent."""
    ends: Indices
    """The subtree of element `i` is `i:ends[i]`."""

    @classmethod
    def of(cls, elements: Sequence[Element]) -> Outline:
        """The outline of all the elements of a tree, in document order."""
        numbers: dict[Element | None, int] = dict(zip(elements, count()))
        numbers[elements[0].getparent()] = 0
        found = map(numbers.__getitem__, map(etree._Element.getparent, elements))
        parents = np.fromiter(found, np.intp, len(elements))
        return cls(parents, _last_descendants(parents) + 1)

    @property
    def shares(self) -> NDArray[np.float64]:
        """How much of the tree each subtree is."""
        return (self.ends - np.arange(len(self.ends))) / len(self.ends)

    def within(self, roots: Mask) -> Mask:
        """The elements that are one of `roots`, or inside one."""
        closing = np.bincount(self.ends[roots], minlength=len(roots) + 1)[:-1]
        return np.cumsum(roots - closing) > 0


def _last_descendants(parents: Indices) -> Indices:
    last = np.arange(len(parents))
    np.maximum.at(last, parents, last.copy())
    return follow(last)


def follow(pointers: Indices) -> Indices:
    """Where each chain of pointers ends. The stride doubles, so a chain of 2,000 takes 11 rounds."""
    while not np.array_equal(further := pointers[pointers], pointers):
        pointers = further
    return pointers
