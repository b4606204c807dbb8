"""Words and names for people: counts, where a template's pages are, and what to call its files."""

import itertools
import os
import re
import unicodedata

from unstencil.model import Value
from unstencil.store import Template

_SAMPLED_PAGES = 50
_LONGEST_SHOWN = 200
_LONGEST_NAME_PART = 40
_SCHEME = re.compile(r"\Ahttps?://(?:[^/@]*@)?")


def counted(count: int, one: str, many: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def shown(value: Value | None) -> str:
    """A value as a sample of bounded length."""
    text = " | ".join(value[:_LONGEST_SHOWN]) if isinstance(value, list) else value or ""
    return text if len(text) <= _LONGEST_SHOWN else text[: _LONGEST_SHOWN - 1] + "…"


def location(template: Template) -> str:
    """Where the template's pages are, such as `shop.example/books/…`, which tells more than its id."""
    pages = _first_pages(template)
    if not pages:  # Each of its URLs was fetched again later, and now has another template.
        return shown(template.site)
    place = pages[0] if len(pages) == 1 else f"{_common_folder(pages)}…"
    if place == "…":
        return shown(template.site or f"{pages[0]}, …")
    return shown(f"{template.site} · {place}" if template.site and template.site not in place else place)


def file_stem(template: Template) -> str:
    """Such as `shop-example-books-t-4be1`."""
    site = slug(template.site or "")
    folder = slug(_common_folder(_first_pages(template)).rstrip("/").rpartition("/")[2])
    parts = [site, "" if site and site in folder else folder, slug(template.id)]
    return "-".join(filter(None, parts))


def slug(text: str) -> str:
    """Lower-case ASCII words joined by hyphens: nothing that a file system, a shell or a URL acts on."""
    letters = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()
    return "-".join(re.findall(r"[a-z0-9]+", letters))[:_LONGEST_NAME_PART].rstrip("-")


def _first_pages(template: Template) -> list[str]:
    return [_SCHEME.sub("", line.page) for line in itertools.islice(template.lines(), _SAMPLED_PAGES)]


def _common_folder(pages: list[str]) -> str:
    folders = (page.partition("?")[0].replace(os.sep, "/").split("/")[:-1] for page in pages)
    shared = itertools.takewhile(lambda names: len(set(names)) == 1, zip(*folders, strict=False))
    return "".join(f"{names[0]}/" for names in shared)
