"""Which elements are the same part of a page, and so share a channel of its signal."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from unstencil.signatures.hashing import Codes, Floats, scramble
from unstencil.signatures.outline import Indices, Mask, follow
from unstencil.signatures.tokens import Tokens

_MOST_CHANNELS = 8192  # real pages have hundreds; beyond this they share, to bound memory


@dataclass(frozen=True, slots=True)
class Channels:
    codes: Codes
    """What each channel is, in terms that mean the same on every page."""
    numbers: Indices
    """The channel of each element."""
    named: Mask
    """The elements that are known by a class or id of their own."""
    echoes: Mask
    """The elements that only repeat their parent, as a run of unclosed `<font>` tags does."""

    @classmethod
    def of(cls, tokens: Tokens, parents: Indices, steps: int, sibling_ids: int) -> Channels:
        """An element with no name is known by the way down to it from an ancestor with a name."""
        by_id = tokens["id"] != 0
        by_id &= np.bincount(parents, by_id)[parents] <= sibling_ids
        own: Codes = tokens["code"] + tokens["id"] * by_id
        named = tokens["has_class"] | by_id
        echoes = tokens["prose"] & (own == own[parents])
        echoes[0] = False  # the root is its own parent
        originals = follow(np.where(echoes, parents, np.arange(len(own))))
        paths = _paths(own, ~named, originals[parents], steps)[originals]
        codes, numbers = np.unique(paths, return_inverse=True)
        return cls(codes[:_MOST_CHANNELS], numbers % _MOST_CHANNELS, named, echoes)

    def highest(self, values: Floats) -> Floats:
        """For each channel, the highest of its elements' values."""
        highest = np.zeros(len(self.codes))
        np.maximum.at(highest, self.numbers, values)
        return highest


def _paths(own: Codes, nameless: Mask, parents: Indices, steps: int) -> Codes:
    paths = own
    for _ in range(steps):
        paths = own + scramble(paths[parents]) * nameless
    return paths
