"""A page as a reader takes it in: its title, and which parts are about something else."""

from __future__ import annotations

import re
from collections import Counter
from functools import cached_property, lru_cache
from itertools import islice
from typing import Any

from unstencil.dom import Document, Element
from unstencil.dom.text import UNSEEN_TAGS, text_of
from unstencil.dom.visibility import Look, is_set_apart, look_of
from unstencil.dom.walking import Walk
from unstencil.induction.lexicon import ASIDE_WORDS, FURNITURE_WORDS, HEADINGS, letters, words_in

NAMING_ATTRIBUTES = ("class", "id", "itemprop", "property", "data-testid", "data-test", "data-qa", "rel")
ELSEWHERE = (FURNITURE_WORDS | ASIDE_WORDS | {"sidebar", "comments", "comment", "minicart", "teaser"}) - {"dropdown"}
TRAIL_WORDS = frozenset({"breadcrumb", "breadcrumbs", "crumb", "crumbs", "bread"})
MILD = ("", "hidden", "sidebar")
"""Where a value with a clear name may still stand."""
_ELSEWHERE_TAGS = frozenset({"nav", "footer", "aside", "dialog"})
_BETWEEN_TITLE_PARTS = re.compile(r"\s[-–—|·•:»/]+\s|\s?[|｜_]\s?|::")
_STATE = re.compile(r"(?:has|no|with|is|tag|category|product_cat|product_tag|author)-(?!name|link|list|title|info)")
_LONGEST_LABEL = 40


@lru_cache(maxsize=8192)
def _words(names: str) -> frozenset[str]:
    """A class such as `has-sidebar` or `tag-popular` does not say what the element is."""
    return frozenset(word for name in names.split()[:12] if not _STATE.match(name) for word in words_in(name))


def words_of(element: Element) -> frozenset[str]:
    return _words(" ".join(value for name, value in element.items() if name in NAMING_ATTRIBUTES))


class Outline:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.start: dict[Element, int] = {}
        """How many characters of text come before each element. They are in the page's order."""
        self.size: dict[Element, int] = {}
        self.linked: dict[Element, int] = {}
        """How many of its characters are in links."""
        self.before: dict[Element, str] = {}
        """The text just before it, if that is short enough to be a label."""
        self.memo: dict[type, Any] = {}
        """What other modules have worked out from it, by its type."""
        self._apart: dict[Element, str] = {}
        self._card_tags: dict[Element, set[tuple[object, str]]] = {}
        body = document.root.find("body")
        self.body = document.root if body is None else body
        self._measure()

    def _measure(self) -> None:
        count, in_links, depth, last = 0, 0, 0, ""
        walk = Walk(self.body)
        for event, element in walk:
            if event == "start":
                self.start[element], self.linked[element], self.before[element] = count, in_links, last
                depth += element.tag == "a"
                text = element.text
                if element.tag in UNSEEN_TAGS or element.tag == "select":
                    walk.skip_subtree()
                    continue
            else:
                self.size[element], self.linked[element] = count - self.start[element], in_links - self.linked[element]
                depth -= element.tag == "a"
                text = element.tail
            if text and (text := " ".join(text.split())):
                # A character of Chinese or Japanese says about as much as two or three letters.
                length = len(text) if text.isascii() else len(text) + 3 * sum(each > "\u2e80" for each in text) // 2
                count, in_links = count + length, in_links + length * bool(depth)
                last = last if text in ":：" else text if len(text) <= _LONGEST_LABEL else ""

    @cached_property
    def meta(self) -> dict[str, Element]:
        tags = [each for each in self.document.root.iter("meta") if each.get("content")]
        return {
            name.lower(): each for each in reversed(tags) for key in ("name", "property") if (name := each.get(key))
        }

    def said(self, name: str) -> str:
        return self.meta[name].get("content", "") if name in self.meta else ""

    @cached_property
    def language(self) -> str:
        return (self.document.root.get("lang") or self.said("og:locale")).replace("_", "-").lower()

    @cached_property
    def _titles(self) -> list[list[str]]:
        """The parts of the titles that the page gives to browsers and to other sites."""
        title = self.document.root.find(".//title")
        titles = ("" if title is None else title.text or "", self.said("og:title"))
        return [[letters(part) for part in _BETWEEN_TITLE_PARTS.split(each)] for each in titles if each.strip()]

    def title_match(self, text: str) -> float:
        """How well a text matches those titles, from 0 to 1. The site's name does not."""
        own = letters(text)
        if len(own) < 2 or own == letters(self.said("og:site_name")):
            return 0
        best = 0.0
        for parts in self._titles:
            whole = "".join(parts)
            if own in whole:
                is_last = len(parts) > 1 and own == parts[-1] and len(own) < max(map(len, parts))
                share = min(1, len(own) / (max(map(len, parts)) or 1))
                best = max(best, 0 if is_last else 0.55 * share + 0.45 * whole.startswith(own))
            elif len(parts[0]) > 3 and parts[0] in own:
                best = max(best, 0.8 * len(parts[0]) / len(own))
        return best

    @cached_property
    def title(self) -> Element | None:
        def merit(element: Element) -> float:
            words = words_of(element)
            rank = {"h1": 2.2, "h2": 0.9, "h3": 0.5}.get(str(element.tag), 0) + 0.5 * bool(
                words & {"title", "name", "headline"}
            )
            around = words.union(*map(words_of, islice(element.iterancestors(), 2)))
            doubts = bool(around & {"logo", "branding", *TRAIL_WORDS}) + (Look.HIDDEN in look_of(element)) / 2
            is_linked_home = any(link.get("href") == "/" or link.get("rel") == "home" for link in element.iter("a"))
            return rank + 3 * self.title_match(text_of(element)) - 2 * doubts - 2 * is_linked_home

        short = (each for each, size in self.size.items() if 1 < size < 300)
        options = [each for each in short if each.tag in HEADINGS or not len(each) or "title" in words_of(each)]
        merits = {each: merit(each) for each in options if each.tag in HEADINGS or self._may_be_title(each)}
        best = max(merits, key=lambda each: merits[each] - self.start[each] * 1e-6, default=None)
        return best if best is not None and merits[best] >= 2 else None

    def _may_be_title(self, element: Element) -> bool:
        return element.tag != "option" and self.title_match("".join(element.itertext())) > 0.5

    @cached_property
    def spine(self) -> set[Element]:
        """The title and the elements that hold it."""
        return {self.body} if self.title is None else {self.title, *self.title.iterancestors()}

    @cached_property
    def _own_article(self) -> Element | None:
        """The `article` element with the title, if it has the text too. Others are then about other things."""
        found = None if self.title is None else next(self.title.iterancestors("article"), None)
        return found if found is not None and self.size.get(found, 0) > 600 else None

    @cached_property
    def last_words(self) -> str:
        """The end of the page's footer. A text that has them has run on too far."""
        footers = [each for each in self.body.iter("footer") if self.size.get(each, 0) > 20]
        return text_of(footers[-1]).rpartition("\n")[2] if footers else ""

    def distance(self, element: Element) -> int:
        """From the title, in characters. What stands above a title is seldom far above it, so that counts more."""
        gap = self.start.get(element, 0) - (0 if self.title is None else self.start[self.title])
        return gap if gap >= 0 else -4 * gap

    def apart(self, element: Element) -> str:
        """Why the element is probably not about the page's subject, or "" if it may be."""
        unknown = []
        current: Element | None = element
        while current is not None and current not in self._apart and current not in self.spine:
            unknown.append(current)
            current = current.getparent()
        reason = "" if current is None else self._apart.get(current, "")
        for each in reversed(unknown):
            reason = self._apart[each] = reason if reason and reason not in MILD else self._own_reason(each) or reason
        return reason

    def _own_reason(self, element: Element) -> str:
        words = words_of(element)
        if words & TRAIL_WORDS:
            return "trail"
        if (
            element.tag == "article"
            and self._own_article is not None
            and self._own_article not in element.iterancestors()
        ):
            return "card"
        if self.size.get(element, 0) - self.linked.get(element, 0) > 0.6 * (
            self.size[self.body] - self.linked[self.body]
        ):
            return "comments" if words & {"comments"} else ""
        if (element.tag == "aside" or "sidebar" in words) and not words & ASIDE_WORDS:
            return "sidebar"
        is_byline = element.tag == "footer" and next(element.iterancestors("article"), None) is not None
        if (element.tag in _ELSEWHERE_TAGS or words & ELSEWHERE) and not is_byline:
            return "elsewhere"
        if self.is_card(element):
            return "card"
        look = look_of(element)
        return "hidden" if Look.HIDDEN in look and is_set_apart(element, look) else ""

    def is_card(self, element: Element) -> bool:
        """Whether it is one of several like siblings that each lead to another page, as in a listing."""
        parent = element.getparent()
        if parent is None or len(parent) < 2 or not self._leads_away(element):
            return False
        if parent not in self._card_tags:
            counts = Counter(likeness(each) for each in parent if self._leads_away(each))
            self._card_tags[parent] = {key for key, count in counts.items() if count >= 3}
        return likeness(element) in self._card_tags[parent]

    def _leads_away(self, element: Element) -> bool:
        if not 10 < self.size.get(element, 0) < 900 or not self.linked[element] or element.tag == "p":
            return False
        headings = element.iter(*HEADINGS)
        is_titled = any(self.linked.get(each) or element.tag == "a" for each in headings)
        return is_titled or element.find(".//img") is not None or (self.linked[element] > 8 and _has_price(element))


def likeness(element: Element) -> tuple[object, str]:
    return element.tag, re.sub(r"\d+", "", "".join(element.get("class", "").split()[:1]))


def _has_price(element: Element) -> bool:
    return bool(re.search(r"[$€£¥]\s?\d|\d\s?€", "".join(element.itertext())))
