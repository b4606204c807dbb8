"""All that a signature needs of a tree, so that the tree can go before the arithmetic begins."""

from __future__ import annotations

from collections import Counter
from itertools import repeat
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from unstencil.dom import Document
from unstencil.signatures.outline import Indices
from unstencil.signatures.tokens import Tokens, html_tokens, xml_tokens

_MARK_BITS = 2048


class Sketch(NamedTuple):
    """A page's elements in document order."""

    tokens: Tokens
    children: Indices
    """How many each element has."""
    is_html: bool

    @property
    def marks(self) -> int:
        """A bit for each kind of start tag that the page has: enough for a quick guess at which pages are alike."""
        present = np.zeros(_MARK_BITS, np.bool_)
        present[self.tokens["code"] % _MARK_BITS] = True
        return int.from_bytes(np.packbits(present).tobytes())


def sketch(document: Document) -> Sketch:
    if not document.is_html:
        elements = list(document.root.iter())
        return Sketch(xml_tokens(elements), np.fromiter(map(len, elements), np.intp, len(elements)), False)
    # turbohtml's nodes cost a tenth of an `Element` to make. Their children include texts, so parents are counted.
    nodes = list(document.root.node.iter_elements(include_self=True))
    counts = Counter(map(attrgetter("parent"), nodes))
    return Sketch(html_tokens(nodes), np.fromiter(map(counts.get, nodes, repeat(0)), np.intp, len(nodes)), True)
