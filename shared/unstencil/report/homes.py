"""Where most of a template's pages are. A few pages from elsewhere neither name it nor leave it nameless."""

from __future__ import annotations

import itertools
import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from unstencil.model import PageLine
from unstencil.store import Template

_SAMPLED_PAGES = 250
_MOST = 0.75
_SCHEME = re.compile(r"\Ahttps?://(?:[^/@]*@)?")


@dataclass(frozen=True, slots=True)
class Home:
    site: str | None
    trunk: Sequence[str] = ()
    """The folders that most of the pages' addresses start with."""
    leaf: str | None = None
    """The folder that most of them lie in, if that comes after folders which vary."""
    example: str | None = None
    only_page: str | None = None

    @classmethod
    def of(cls, template: Template) -> Home:
        lines = list(itertools.islice(template.lines(), _SAMPLED_PAGES))
        if not lines:  # Each of its URLs was fetched again later, and now has another template.
            return cls(template.site)
        pages = [_SCHEME.sub("", line.page) for line in lines]
        paths = [page.partition("?")[0].replace(os.sep, "/").split("/")[:-1] for page in pages]
        trunk = _trunk(paths)
        leaf = _shared((path[-1] for path in paths if path), len(paths))
        leaf = None if leaf in trunk[-1:] else leaf
        return cls(_site(template.site, lines), trunk, leaf, pages[0], pages[0] if len(pages) == 1 else None)


def _site(site: str | None, lines: Sequence[PageLine]) -> str | None:
    """The store keeps the first site that any page had. Pages without URLs may each be from another."""
    if site is None or len(lines) == 1 or _SCHEME.match(lines[0].page):
        return site
    naming_it = sum(site in line.page or site in str(line.fields) or site in str(line.lists) for line in lines)
    return site if naming_it >= _MOST * len(lines) else None


def _trunk(paths: Sequence[list[str]]) -> list[str]:
    trunk: list[str] = []
    while True:
        depth = len(trunk)
        name = _shared((path[depth] for path in paths if len(path) > depth and path[:depth] == trunk), len(paths))
        if name is None:
            return trunk
        trunk.append(name)


def _shared(names: Iterable[str], pages: int) -> str | None:
    return next((name for name, count in Counter(names).most_common(1) if count >= _MOST * pages), None)
