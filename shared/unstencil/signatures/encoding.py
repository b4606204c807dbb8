"""What the encoding stage hands to the placing stage."""

from __future__ import annotations

from dataclasses import dataclass, field

from unstencil.signatures.format import Signature


@dataclass(frozen=True, slots=True, eq=False)
class Encoding:
    """All that placing needs to know of a page."""

    partition: bytes
    """Only pages of one partition can share a template."""
    site: str | None
    is_html: bool
    vector: Signature = field(repr=False)
