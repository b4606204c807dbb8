"""The data in a page's scripts: JSON-LD, state, JavaScript literals, and what Next.js and Nuxt send.

Exported modules copy their definitions from the files here. So those import nothing of unstencil but one another, and
no two of them define the same name.
"""

from unstencil.dom import Document
from unstencil.wrappers.rules.scripts.literals import Numeral
from unstencil.wrappers.rules.scripts.sources import (
    ATTRIBUTE,
    FLIGHT,
    FLIGHT_CALL,
    LINKED,
    SCRIPT,
    SOURCE_PREFIXES,
    VARIABLE,
    Scripts,
    types_of,
)

__all__ = [
    "ATTRIBUTE",
    "FLIGHT",
    "LINKED",
    "SCRIPT",
    "SOURCE_PREFIXES",
    "VARIABLE",
    "Numeral",
    "Scripts",
    "scripts_of",
    "types_of",
]


def scripts_of(document: Document) -> Scripts:
    if Scripts not in document.memo:
        document.memo[Scripts] = Scripts(document.root, may_have_flight=FLIGHT_CALL.encode() in document.source)
    scripts: Scripts = document.memo[Scripts]
    return scripts
