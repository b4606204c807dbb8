"""Template ids."""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from itertools import count


def template_id(seed: bytes, taken: Callable[[str], bool]) -> str:
    """A short id such as `t-4be1`, longer where that is taken. It is the same in every run."""
    candidates = (f"t-{hashlib.sha256(b'%d:%s' % (n, seed)).hexdigest()[: 4 + n]}" for n in count())
    return next(id for id in candidates if not taken(id))
