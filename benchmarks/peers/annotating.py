"""scrapely, which finds in a page the places that are annotated in an example page.

Its C files are too old for Python 3.11, so it is installed apart, after `requirements.txt`:

    pip install 'cython<3' setuptools wheel
    CYTHONIZE=1 pip install --no-deps --no-build-isolation scrapely==0.14.1 six
"""

from __future__ import annotations

import json
from collections.abc import Iterator
from functools import partial
from html import escape, unescape
from itertools import islice
from typing import NamedTuple

import w3lib.util
from w3lib.html import remove_tags

from benchmarks.corpus import PageSet
from benchmarks.peers import EXAMPLES, Reader, decoded, mean_f1, page_text
from benchmarks.scoring import comparable

w3lib.util.str_to_unicode = w3lib.util.to_unicode  # scrapely imports it by the name that w3lib 2 dropped.

from scrapely import Scraper  # noqa: E402
from scrapely.htmlpage import HtmlPage, HtmlTagType  # noqa: E402

PLACES = 3
"""That are tried for a value which stands in the page more than once, as in a menu."""


class Place(NamedTuple):
    """A stretch of the page's source, which is all that an element holds or else part of a text."""

    start: int
    end: int
    whole: bool


def reader(training: PageSet) -> Reader | None:
    """From the page with the most fields. One example is quickest, and of several it takes all from one anyway."""
    path, fields = max(training.truth.items(), key=lambda page: sum(map(bool, page[1].values())))
    page, chosen = HtmlPage(body=page_text(path)), {}
    for name, values in fields.items():
        places = [islice(_places(page, value), PLACES) for value in values[:EXAMPLES]]
        choices = [dict.fromkeys(choice, name) for choice in _columns(places)]
        chosen |= max(choices, key=lambda marks: mean_f1(training, _trained(page, marks)), default={})
    return _trained(page, chosen) if chosen else None


def _columns(places: list[Iterator[Place]]) -> Iterator[list[Place]]:
    """The first place of every value, then the second of every value, and so on."""
    while choice := [place for each in places if (place := next(each, None))]:
        yield choice


def _places(page: HtmlPage, value: str) -> list[Place]:
    """Where one text holds the value, those with the least beside it first."""
    value, parts, found = comparable(value), page.parsed_body, []
    for before, part, after in zip(parts, parts[1:], parts[2:], strict=False):
        source = page.fragment_data(part) if part.is_text_content else ""
        text = comparable(unescape(source))
        if value and text == value:
            sides = [getattr(tag, "tag_type", None) for tag in (before, after)]
            found.append((0, Place(part.start, part.end, sides == [HtmlTagType.OPEN_TAG, HtmlTagType.CLOSE_TAG])))
        elif value and (offset := source.find(value)) >= 0:
            found.append((len(text), Place(part.start + offset, part.start + offset + len(value), False)))
    return [place for _, place in sorted(found)]


def _trained(page: HtmlPage, marks: dict[Place, str]) -> Reader:
    """Annotates as its editor Portia does, with an `ins` around part of a text, which `Scraper.train` cannot do."""
    body, limit = page.body, len(page.body)
    for (start, end, whole), name in sorted(marks.items(), reverse=True):
        if end <= limit:
            note = escape(json.dumps({"annotations": {"content": name}, "generated": not whole}))
            mark = f' data-scrapy-annotate="{note}">{body[start:end]}'
            body = body[: start - 1] + mark + body[end:] if whole else f"{body[:start]}<ins{mark}</ins>{body[end:]}"
            limit = start
    return partial(_read, Scraper([HtmlPage(body=body)]))


def _read(scraper: Scraper, body: bytes) -> dict[str, list[str]]:
    items = scraper.scrape_page(HtmlPage(body=decoded(body))) or [{}]
    return {name: [unescape(remove_tags(region)).strip() for region in regions] for name, regions in items[0].items()}
