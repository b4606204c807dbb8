"""Words and names for people: counts, samples, and what to call a template's files."""

import re
import unicodedata

from unstencil.model import Value
from unstencil.store import Template

_LONGEST_SHOWN = 200
_LONGEST_NAME_PART = 40


def counted(count: int, one: str, many: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def shown(value: Value | None) -> str:
    """A value as a sample of bounded length."""
    text = " | ".join(value[:_LONGEST_SHOWN]) if isinstance(value, list) else value or ""
    return text if len(text) <= _LONGEST_SHOWN else text[: _LONGEST_SHOWN - 1] + "…"


def file_stem(template: Template) -> str:
    """Such as `shop-example-books-t-4be1`."""
    home = template.home
    site, folder = slug(home.site or ""), slug(home.word)
    parts = [site, "" if site and site in folder else folder, slug(template.id)]
    return "-".join(filter(None, parts))


def slug(text: str) -> str:
    """Lower-case ASCII words joined by hyphens: nothing that a file system, a shell or a URL acts on."""
    letters = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()
    return "-".join(re.findall(r"[a-z0-9]+", letters))[:_LONGEST_NAME_PART].rstrip("-")
