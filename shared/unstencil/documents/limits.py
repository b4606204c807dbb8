"""How much one page may cost."""

from __future__ import annotations

import os
from dataclasses import dataclass, fields, replace
from functools import cache

from unstencil.errors import UnstencilError

PARSER_DEPTH = 2048
"""libxml2 goes no deeper, whatever it is asked."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Limits:
    """A page past a limit is refused by name. The defaults lie well above what real crawls hold."""

    page_bytes: int = 64 * 2**20
    """The size of a page, also after decompression."""
    elements: int = 2_000_000
    depth: int = PARSER_DEPTH
    attributes: int = 10_000
    """On one HTML element. Parsing takes time in the square of their number."""
    nesting: int = 8
    """Archives and compressions inside one another."""
    seconds: float = 60.0
    """For each step of the work on a page."""

    def __post_init__(self) -> None:
        if min(self.page_bytes, self.elements, self.depth, self.attributes, self.nesting) < 1:
            raise ValueError("Every limit must be at least 1.")
        if not self.seconds > 0:
            raise ValueError("The time limit must be above 0.")
        if self.depth > PARSER_DEPTH:
            raise ValueError(f"The depth limit cannot be above {PARSER_DEPTH}.")


@cache
def configured_limits() -> Limits:
    """The defaults, under `UNSTENCIL_MAX_PAGE_BYTES` and its like, which reach every worker and service."""
    limits = Limits()
    wanted = {"depth": f"a whole number from 1 to {PARSER_DEPTH}", "seconds": "a number above 0"}
    for limit in fields(Limits):
        variable = f"UNSTENCIL_MAX_{limit.name.upper()}"
        if value := os.environ.get(variable):
            try:
                limits = replace(limits, **{limit.name: type(getattr(limits, limit.name))(value)})
            except ValueError:
                kind = wanted.get(limit.name, "a whole number from 1 up")
                raise UnstencilError(f"{variable} must be {kind}, not {value!r}.") from None
    return limits
