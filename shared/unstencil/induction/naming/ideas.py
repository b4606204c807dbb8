"""What a person might call a column or a list, the best idea first."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from unstencil.dom.document import Element
from unstencil.induction.candidates.candidate import Candidate, Reading
from unstencil.induction.candidates.records import is_ingredients
from unstencil.induction.context import Context
from unstencil.induction.lexicon import (
    HEADINGS,
    ROLE_WORDS,
    words_in,
)
from unstencil.induction.naming.classes import Classes, with_parents
from unstencil.induction.naming.contents import linked_names, plain_name, probable_name
from unstencil.induction.naming.labels import Labels, is_fact
from unstencil.induction.naming.titles import Titles
from unstencil.values import PIECES
from unstencil.values.offers import announces_former_price
from unstencil.wrappers.rules.elements import name_of

_METADATA_PREFIX = re.compile(r"(?i)^(?:og|twitter|article|product|dc|dcterms|book|music|video|place)[:.]")
_SHAPE_WORDS = {"money": "price", "date": "date", "time": "time", "phone": "phone", "email": "email"}
_FALLBACKS = {"prose": "text", "number": "number", "measure": "amount", "code": "code", "address": "link"}
_READ_WORDS = {"@href": "link", "image": "image", "@src": "source", "@alt": "alt", "@title": "tooltip"}
_TAG_WORDS = {
    "title": "page title",
    "figcaption": "caption",
    "address": "address",
    "blockquote": "quote",
}
_NO_TEXTS = ("url", "item", "offers", "of page", "list element")
"""Microdata that names a link or a group, and not the text within it."""
_LONG_TEXT = 700
"""A main text of so many characters is an article's body, unless the page offers something for a price."""


class Ideas:
    """Names for the columns of one table. Some depend on the others: which is the title, and which the main text."""

    def __init__(self, context: Context, shown: Sequence[Candidate]) -> None:
        self._context, self._units = context, context.units
        self._labels, self._classes = Labels(context), Classes(context)
        texts = [each for each in shown if each.is_text and not each.records]
        self.title = Titles(context, self._labels, self._classes).among(shown)
        prose = [each for each in texts if each.rule.take != "all" and each.length > 80 and each is not self.title]
        self._main_text = max(prose, key=lambda each: each.length * len(each.texts), default=None)
        is_offer = any(each.shape == "money" for each in texts)  # Its "3 beds" and "2 baths" are no ingredients.
        self._ingredients = [each for each in texts if each.claims and is_ingredients(each) and not is_offer]
        self._is_article = not (self._ingredients or self._units.are_records) and self._reads_as_article(texts)

    def _reads_as_article(self, texts: Sequence[Candidate]) -> bool:
        """A long main text with few facts beside it, or a shorter one with a date and next to none."""
        if not self._main_text or any(each.shape == "money" for each in texts):
            return False
        facts, length = sum(map(is_fact, texts)), self._main_text.length
        is_dated = any(each.shape == "date" for each in texts)
        return length > _LONG_TEXT * (1 if facts <= 5 else 5) or (is_dated and facts < 2 and length > _LONG_TEXT / 3)

    def stated(self, column: Candidate) -> Iterator[str]:
        """What the page itself calls the value, to its readers or to machines."""
        if column is self.title:
            is_a_name = self._classes.are_comments and column.length < 20 and column.slot.first.tag not in HEADINGS
            yield "author" if is_a_name else "title"
        if column.aspect and not (column.aspect == "address" and self._labels.of(column) and not column.whole):
            yield column.aspect
        labels = [(each, text) for each in self._places(column) if (text := self._labels.of(each))]
        is_article = column is self._main_text and self._is_article
        if is_article and not any(map(self._is_section, self._places(column))):
            yield "body"
        yield from (text for each, text in labels if self._labels.is_plain(each))
        for each in self._places(column):
            yield from (name for name in _declared(each) if not (column.is_text and name.endswith(_NO_TEXTS)))
        if column.shape not in ("money", "date"):
            yield from (text for _, text in labels)

    def guessed(self, column: Candidate) -> Iterator[str]:
        """What the value seems to be. The last idea is never empty."""
        places = self._places(column)
        roles = [role for each in places for role in self._classes.roles(each)]
        if column.reading is Reading.IMAGE:
            yield "images" if column.rule.take == "all" else "image"
        if column.reading is Reading.LINK:
            yield from self._for_link(column, roles)
        yield from self._by_shape(column, roles)
        if column is self._main_text:
            yield next(
                (role for role in roles if role in ("instructions", "abstract", "summary")), self._text_word(column)
            )
        yield from (self._labels.of(each) for each in places)
        yield from self._by_place(column, roles)
        yield from (role for role in roles if _suits(role, column))
        yield from linked_names(column)
        yield self._labels.words_before(column)
        if len(self._classes.names_of(column.slot.first)) == 1 and not column.whole and column.is_text:
            yield from self._classes.words_near(column.slot.first, 0)
        yield from self._by_content(column)
        for each in places:
            yield from self._classes.words_of(self._classes.holders(each, 0 if each.whole else 2))
        if column.label:
            yield column.label.text if column.label.text.count(" ") < 4 else ""
        if column.whole:
            whole = next(self.stated(column.whole), None) or next(filter(None, self.guessed(column.whole)))
            yield f"{whole} {_FALLBACKS.get(column.shape, 'detail')}" if whole not in ("title", "text") else ""
        if column.rule.take == "all" and column.is_text:
            yield "tags" if column.length < 25 and column.shape == "words" else "items"
        yield _READ_WORDS.get(column.rule.read) or _FALLBACKS.get(column.shape, "text")

    def _by_place(self, column: Candidate, roles: Sequence[str]) -> Iterator[str]:
        if column.claims and column.length < 50 and self._labels.follows_by(column):
            yield "author"
        if self._is_article and column.length > 60 and roles[:1] in (["subtitle"], ["summary"]):
            yield "description"
        if column.whole and column.claims and column.claims[0].start == column.whole.claims[0].start:
            yield self._labels.of(column.whole)  # A label speaks of what stands next to it.

    def qualifiers(self, column: Candidate) -> Iterator[str]:
        """Words that tell a column from another of its name."""
        if column.reading is Reading.METADATA:
            yield "meta"
        if heading := self._heading_above(column.label.element if column.label else column.slot.first):
            yield heading
        yield from self._classes.words_near(column.slot.first, 3)

    def for_list(self, records: Candidate) -> Iterator[str]:
        element = records.slot.first
        if not self._units.pages[0].is_html:
            yield name_of(element)
        heading = self._labels.of(records) or self._heading_above(element)
        yield heading if heading.count(" ") < 2 else ""
        yield from (
            word for word in self._classes.words_near(element, 3) if heading.count(" ") < 2 or word in heading.lower()
        )
        yield heading
        zones = self._context.zones(element)
        yield from (zone for zone in ("related", "comments") if zone in zones)
        yield "articles" if element.tag == "article" else "items"

    def _places(self, column: Candidate) -> list[Candidate]:
        """Sites fill the keywords with whatever is at hand, so that name says nothing of an echo."""
        echoes = (each for each in column.echoes if 2 * len(each.texts) > len(column.texts))
        return [column, *(each for each in echoes if each.slot.first.get("name") != "keywords" and not each.whole)][:8]

    def _text_word(self, main: Candidate) -> str:
        if self._units.are_records:
            return "description" if self.title else "text"
        is_method = any(each.claims[0].start < main.claims[0].start for each in self._ingredients)
        return "instructions" if is_method else "description"

    def _is_section(self, column: Candidate) -> bool:
        label = column.label
        return bool(label and self._labels.of(column) and (is_fact(column) or label.element.tag in HEADINGS[1:4]))

    def _is_former(self, price: Candidate) -> bool:
        """Whether it follows words such as "Was", and another price stands close by."""
        text = self._units.text.text
        return bool(price.claims) and all(
            announces_former_price(text[max(0, start - 20) : start])
            and len(PIECES["money"].findall(text[max(0, start - 40) : end + 30])) > 1
            for _, start, end in price.claims[:3]
        )

    def _by_shape(self, column: Candidate, roles: Sequence[str]) -> Iterator[str]:
        yield plain_name(column)
        if word := _SHAPE_WORDS.get(column.shape):
            is_old = word == "price" and ("struck" in self._context.zones(column.slot.first) or self._is_former(column))
            yield "old price" if is_old else next((role for role in roles[:1] if role.endswith(f" {word}")), word)
        if column.is_text and column.length > 20 and self._units.is_code(column.slot.first):
            yield "code"
        if column.slot.first.tag == "time" and not column.whole:
            yield "date"

    def _by_content(self, column: Candidate) -> Iterator[str]:
        """What a value is, by where it stands or how it is written."""
        if not column.is_text:
            return
        element, examples = column.slot.first, column.examples
        if column in self._ingredients:
            yield "ingredients"
        if self._ingredients and column.rule.take != "first" and column.length > 60:
            yield "instructions"
        yield probable_name(column)
        yield _TAG_WORDS.get(str(element.tag), "")
        if column.distinct == 1 and column.length < 25:
            yield examples[0]
        if column.length > 80 and column.rule.take == "first" and not self._units.are_records:
            yield "description"

    def _for_link(self, column: Candidate, roles: Sequence[str]) -> Iterator[str]:
        hosts = {value.split("/")[2] for value in column.examples if "://" in value[:8]}
        texts = {self._units.text.of(each) for each in islice(column.slot.elements, 8)}
        if self._units.are_records:
            yield "link"
        if len(hosts) > max(1, len(column.examples) / 2):
            yield "website"
        about = [*roles[:1], *self._classes.words_near(column.slot.first, 0)]
        about += [text for text in texts if len(texts) == 1 and 0 < len(text) < 25]
        yield from (f"{each} link" + "s" * (column.rule.take == "all") for each in about)

    def _heading_above(self, element: Element) -> str:
        """The template's heading of the part that the element is in."""
        for each in with_parents(element, 3):
            for earlier in islice(each.itersiblings(preceding=True), 40):
                is_group_row = earlier.tag == "tr" and len(earlier) == 1
                if (
                    earlier.tag in HEADINGS[1:] or earlier.tag == "caption" or is_group_row
                ) and earlier in self._units.text.spans:
                    start, end = self._units.text.spans[earlier]
                    is_template = self._units.recurrence.count(1, start, end) == 0 or not self._units.can_compare
                    return self._units.text.of(earlier) if is_template and end - start < 50 else ""
        return ""


def _suits(role: str, column: Candidate) -> bool:
    if role in ("summary", "description", "abstract", "notes"):
        return column.length > 25 or not column.is_text
    return role not in ("title", "name") or column.length < 120


def _declared(column: Candidate) -> Iterator[str]:
    """By microdata, or by the name of a `meta` tag."""
    element = column.slot.first
    stated = element.get("itemprop") or (element.tag == "meta" and (element.get("property") or element.get("name")))
    if stated == "name":  # The name of an author or a brand is that author or brand.
        scope = next((each for each in element.iterancestors() if "itemscope" in each.attrib), element)
        stated = owner if (owner := scope.get("itemprop", "")) in ROLE_WORDS else stated
    if element.get("rel") == "canonical" or element.tag == "base":
        yield "url"
    elif stated and stated.startswith("twitter:data"):  # What it is stands in a tag of its own.
        fellows = (*element.itersiblings(preceding=True), *element.itersiblings())
        wanted = stated.replace("data", "label")
        yield from (each.get("content", "") for each in fellows if wanted in (each.get("name"), each.get("property")))
    elif stated and not column.whole:
        yield " ".join(words_in(_METADATA_PREFIX.sub("", stated).removesuffix(":amount")))
