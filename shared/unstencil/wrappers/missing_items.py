"""Recognising a page that says "no such item" in the frame of a real one, though it came with status 200.

A notice is known by its words, in a heading, or by a mark that learning has kept in the wrapper. Neither is enough
alone: a book may be called "Not Found". The page must also lack what the template's pages have.
"""

from __future__ import annotations

import hashlib
import re
from collections.abc import Collection, Iterator
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote_plus

from unstencil.dom import Document
from unstencil.dom.text import collapse, text_of
from unstencil.dom.visibility import Look, look_of
from unstencil.dom.walking import Walk

CODE = "no_such_item"
MIN_LACK = 1 / 3
"""A page whose words alone say that it has no item must lack this share of the usual values."""

_LONGEST_NOTICE = 200
_HEADINGS = 3
_SHORTEST_ECHO = 3
_UNREAD = frozenset({"script", "style", "noscript", "template", "svg", "select"})
_FIGURE = re.compile(r"(?<![a-z\d])[a-z]*+\d[a-z\d]*+(?:[-.,:][a-z]*+\d[a-z\d]*+)*+")
"""A number, a time or an id, with the Latin letters that are part of it."""
_SAYS_MISSING = re.compile(
    r"(?:not|n['’]t|cannot)(?: be)? found|(?:not|n['’]t) (?:find|exist)|no such|nothing (?:was )?found"
    r"|no longer exists|(?:^|error |\W )404(?:$| \W| error|:)"
    r"|nicht gefunden|existiert nicht|introuvable|non trouvée?|n['’]existe (?:pas|plus)"
    r"|n(?:o|ão) (?:se (?:ha )?)?(?:foi )?encontr|n(?:o|ão) existe|non (?:è stat[oa] )?trovat[oa]|non esiste"
    r"|niet gevonden|bestaat niet|hittades inte|ikke fun[dn]et|ei löy(?:dy|tynyt)|nie znaleziono|nie istnieje"
    r"|nenalezen|nem található|bulunamadı|tidak ditemukan|không tìm thấy|не найден|не существует|не знайден"
    r"|δεν βρέθηκε|غير موجود|見つかりません|存在しません|不存在|找不到|未找到|찾을 수 없",
    re.IGNORECASE,
)
_SAYS_WITHDRAWN = re.compile(
    r"no longer (?:available|listed)|has been (?:removed|deleted)|nicht mehr verfügbar|plus disponible", re.IGNORECASE
)
"""A real item's page may say this beside its name, so it counts only where many pages say nothing else."""


class Text(NamedTuple):
    place: tuple[str, str]
    """Its element's tag and classes."""
    written: str
    wording: str
    """What is left without figures and without echoes of the page's address, so that two notices are the same."""
    has_figure: bool
    """Whether it has a figure that is no such echo."""

    @property
    def may_be_notice(self) -> bool:
        return self.says(_SAYS_MISSING) or self.says(_SAYS_WITHDRAWN)

    def says(self, words: re.Pattern[str]) -> bool:
        return len(self.written) <= _LONGEST_NOTICE and bool(words.search(self.written))

    @property
    def mark(self) -> str:
        """A hash, so that a wrapper quotes no page."""
        return hashlib.blake2b(self.wording.encode(errors="replace"), digest_size=6).hexdigest()


def headline(document: Document) -> list[Text]:
    """The page's title and main headings."""
    echoes = _echoes(document)
    elements = (*islice(document.root.iter("h1"), _HEADINGS), *document.root.findall("head/title"))
    return [_text((str(each.tag), ""), text, echoes) for each in elements if (text := text_of(each))]


def texts(document: Document) -> Iterator[Text]:
    """Each run of text that a reader sees."""
    echoes = _echoes(document)
    walk = Walk(document.root)
    for element in (element for event, element in walk if event == "start"):
        if element.tag in _UNREAD or Look.HIDDEN in look_of(element):
            walk.skip_subtree()
            continue
        for run in filter(None, (element.text, *(child.tail for child in element))):
            if text := collapse(run):
                yield _text((str(element.tag), element.get("class", "")), text, echoes)


def notice_in_headline(document: Document) -> Text | None:
    return next((text for text in headline(document) if text.says(_SAYS_MISSING)), None)


def marked_notice(document: Document, marks: Collection[str]) -> Text | None:
    return next((text for each in (headline, texts) for text in each(document) if text.mark in marks), None)


def reason(notice: Text) -> str:
    return f"the page has a notice in place of an item: {notice.written[:_LONGEST_NOTICE]!r}"


def _echoes(document: Document) -> list[str]:
    """The end of the address and the values of its query, which a notice may quote. The longest come first."""
    path, _, query = (document.url or "").partition("#")[0].partition("?")
    last = path.rstrip("/").rpartition("/")[2]
    parts = [last, last.partition(".")[0], *(pair.partition("=")[2] for pair in query.split("&")[:10])]
    words = {unquote_plus(part).casefold() for part in parts}
    words |= {re.sub("[-_]", " ", word) for word in words}
    return sorted((word for word in words if len(word) >= _SHORTEST_ECHO), key=lambda word: (-len(word), word))


def _text(place: tuple[str, str], written: str, echoes: list[str]) -> Text:
    wording = written.casefold()
    for echo in (each for each in echoes if each in wording):
        wording = re.sub(rf"(?<!\w){re.escape(echo)}(?!\w)", "#", wording)
    plain, figures = _FIGURE.subn("#", wording)
    return Text(place, written, plain, bool(figures))
