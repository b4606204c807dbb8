"""Which elements are the same part of a page, and so share a channel of its signal."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from unstencil.signatures.hashing import Codes, Floats, scramble
from unstencil.signatures.outline import Indices, Mask, Outline, follow
from unstencil.signatures.tokens import Tokens

MOST_CHANNELS = 8192
"""Real pages have hundreds. Beyond this they share, to bound memory, so a page that may have more must come alone."""

_PAGE_BITS = 6
MOST_PAGES = 1 << _PAGE_BITS


@dataclass(frozen=True, slots=True)
class Channels:
    codes: Codes
    """What each channel is, in terms that mean the same on every page."""
    pages: Indices
    """The page that each channel is of."""
    numbers: Indices
    """The channel of each element."""
    named: Mask
    """The elements that are known by a class or id of their own."""
    echoes: Mask
    """The elements that only repeat their parent, as a run of unclosed `<font>` tags does."""

    @classmethod
    def of(cls, tokens: Tokens, outline: Outline, steps: int, sibling_ids: int) -> Channels:
        """An element with no name is known by the way down to it from an ancestor with a name."""
        parents = outline.parents
        by_id = tokens["id"] != 0
        by_id &= np.bincount(parents, by_id)[parents] <= sibling_ids
        own: Codes = tokens["code"] + tokens["id"] * by_id
        named = tokens["has_class"] | by_id
        echoes = tokens["prose"] & (own == own[parents])
        echoes[outline.roots] = False  # a root is its own parent
        originals = follow(np.where(echoes, parents, np.arange(len(own))))
        paths = _paths(own, ~named, originals[parents], steps)[originals]
        numbers = _numbered(paths, outline.pages)
        examples = np.empty(numbers.max() + 1, np.intp)
        examples[numbers] = np.arange(len(numbers))
        examples = examples[:MOST_CHANNELS]
        return cls(paths[examples], outline.pages[examples], numbers % MOST_CHANNELS, named, echoes)

    def highest(self, values: Floats) -> Floats:
        """For each channel, the highest of its elements' values."""
        highest = np.zeros(len(self.codes))
        np.maximum.at(highest, self.numbers, values)
        return highest


def _paths(own: Codes, nameless: Mask, parents: Indices, steps: int) -> Codes:
    paths, places = own.copy(), np.flatnonzero(nameless)
    own, parents = own[places], parents[places]
    for _ in range(steps):
        paths[places] = own + scramble(paths[parents])
    return paths


def _numbered(paths: Codes, pages: Indices) -> Indices:
    """By page and then by code, so that a page's channels have one order whatever pages are beside it."""
    keys = pages.astype(np.uint64) << np.uint64(64 - _PAGE_BITS) | paths >> np.uint64(_PAGE_BITS)
    return np.unique(keys, return_inverse=True)[1]
