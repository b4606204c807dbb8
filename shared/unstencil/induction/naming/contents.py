"""What a value is, by how it is written or by where its link leads, whatever the page calls it."""

from __future__ import annotations

import re
from collections.abc import Iterator

from unstencil.induction.candidates.candidate import Candidate
from unstencil.induction.lexicon import ROLE_WORDS, UNIT_WORDS
from unstencil.values import PIECES

_PLAINLY = {
    "price range": r"([$€£¥₩₹])\1{0,4}",
    "discount": r"(?i)(?:save |[-−–] ?)\d{1,2} ?%|\d{1,2} ?% off",
    "reading time": r"(?i)\d+[ -]min\w*\.? read(?:ing)?",
    "availability": r"(?i)(?:\d+ |not )?(?:in stock|out of stock|sold out|available|unavailable|pre-?order)\W*",
    "employment type": r"(?i)(?:(?:full|part)[ -]?time|contract|permanent|temporary|internship|freelance)\b.{0,25}",
    "isbn": r"97[89](?:-?\d){10}",
    "calories": r"(?i)[\d.,]+ ?(?:kcal|calories)",
    "rating": r"(?i)\d[.,]?\d* ?(?:/|out of) ?(?:5|10)\b.{0,12}|[★☆]{3,10}",
}
_PROBABLY = {
    "category": r".+ [>›»] .+",
    "year": r"(?:1[89]|20)\d\d(?: ?\w{1,2}\.?)?",
    "duration": r"(?i)~?(?:\d+ ?(?:h|hrs?|hours?|m|mins?|minutes?|minuten|minutos|мин|分)\.? ?){1,2}",
    "location": r"[A-Z][\w .'-]+, [A-Z]{2}(?:, [A-Z]{2,3})?",
    "address": r"\d+\w? [^\d,]{3,40} (?:St|Street|Rd|Road|Ave|Avenue|Lane|Drive|Way|Blvd)\b.*",
    "dimensions": r"[\d.,]+ ?\w* ?[x×] ?[\d.,]+.*",
    "website": r"(?:https?://|www\.)\S+",
}
_COUNTED = re.compile(r"[\d.,]+\+? ([^\W\d_]{3,20})")
_FOLDERS = ROLE_WORDS | {"topic": "topic", "people": "author", "profile": "author", "product-category": "category"}
_MOST = 0.8


def plain_name(column: Candidate) -> str:
    """For values that could be nothing else."""
    return _name_by(_PLAINLY, column)


def probable_name(column: Candidate) -> str:
    """By their form, or by the word for what they count, as in `3 beds`."""
    for name, kind, longest in (("date", "date", 80), ("price", "money", 40)):
        if column.length < longest and all(map(PIECES[kind].search, column.examples)):
            return name
    counted = [match[1].casefold() for each in column.examples if (match := _COUNTED.fullmatch(each))]
    is_count = len(counted) == len(column.examples) and len({each[:3] for each in counted}) == 1
    word = max(counted, key=len) if is_count else ""
    return _name_by(_PROBABLY, column) or ("" if word in UNIT_WORDS - {"pages"} else word)


def _name_by(patterns: dict[str, str], column: Candidate) -> str:
    values = [each.replace("\n", " ") for each in column.examples if len(each) < 80]
    for name, pattern in patterns.items() if column.is_text else ():
        if sum(bool(re.fullmatch(pattern, each)) for each in values) >= _MOST * len(column.examples):
            return name
    return ""


def linked_names(column: Candidate) -> Iterator[str]:
    """A name that links to `/category/...` is a category."""
    element = column.slot.first
    around = (each for each in (element, element.getparent()) if each is not None and each.tag == "a")
    link = next(around, None) if element.tag == "a" or not len(element) else element.find(".//a")
    if link is None or column.length >= 60 or not column.is_text:
        return
    for step in (*link.get("href", "").lower().strip("/").split("/")[-2::-1], *link.get("rel", "").split()):
        singular = re.sub("s$", "", re.sub("ies$", "y", step))
        if name := _FOLDERS.get(singular):
            is_plural = column.rule.take == "all" and name in ("tag", "genre", "topic", "category")
            yield re.sub("y$", "ie", name) + "s" if is_plural else name
