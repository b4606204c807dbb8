"""How much one page may cost."""

from __future__ import annotations

from dataclasses import dataclass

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

    def __post_init__(self) -> None:
        if min(self.page_bytes, self.elements, self.depth, self.attributes, self.nesting) < 1:
            raise ValueError("Every limit must be at least 1.")
        if self.depth > PARSER_DEPTH:
            raise ValueError(f"The depth limit cannot be above {PARSER_DEPTH}.")


DEFAULT_LIMITS = Limits()
