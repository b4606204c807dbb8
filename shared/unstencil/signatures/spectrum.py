"""From a tree to its signature."""

from __future__ import annotations

import re
from collections import Counter
from hashlib import blake2b

import numpy as np

from unstencil.documents import Document
from unstencil.signatures.format import DIMENSIONS, Signature

_DIGITS = re.compile(r"\d+")


def signature(document: Document) -> Signature:
    """The page's signature, which depends on nothing but the page."""
    tokens = Counter((e.tag, e.get("class", ""), *e.keys()) for e in document.root.iter("*"))
    vector = np.zeros(DIMENSIONS, np.float32)
    for tag, classes, *names in tokens:
        token = f"{tag!s} {_DIGITS.sub('', str(classes)).split()[:1]} {sorted(map(str, names))}"
        code = int.from_bytes(blake2b(token.encode(), digest_size=8).digest(), "little")
        vector[code % DIMENSIONS] = 1 if code >> 63 else -1
    vector /= np.linalg.norm(vector)
    return vector
