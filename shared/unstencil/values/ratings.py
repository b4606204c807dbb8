"""Ratings that a page draws, with characters or by a class."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from unstencil.values.base import ValueType

_WORDS = "zero one two three four five".split()
_WORD = "|".join(_WORDS)
_NAME = re.compile(r"(?i)star|rating|rated|score|stern|bubble|etoile|estrella|stelle")
_GRADE = re.compile(
    rf"(?i)(?<![^\s_-])(?P<word>{_WORD})(?P<half>[-_]half)?(?![^\s_-])"
    r"|(?:(?:stars?|rating|rated|score|sterne?|bubble|etoiles?|estrellas?|stelle)[-_]{0,2}|(?<!\S)(?=[\d._-]+stars?))"
    r"(?P<whole>\d{1,3})(?:[-_.](?P<tenth>\d)|(?P<plus>[-_]half))?(?!\d)"
)
_CLASS_NAMES = re.compile(r"[\w.-]+(?: [\w.-]+){0,5}")
_DRAWN = re.compile(r"(?=.)(?P<full>[★⭐]{0,10})(?P<half>[½⯪⯨])?[☆✩]{0,10}")
_SCALES = {"units": (1, 10), "tenths": (10, 50), "percent": (20, 100)}
"""For each notation, what one star counts, and the highest count."""


class Rating(ValueType):
    """`★★☆` and `stars Two` are 2, and `rating-45` and `stars-4-5` are 4.5."""

    kind = "rating"
    shape = "code"
    notations = tuple(_SCALES)
    cell_types = ("integer", "float")

    @classmethod
    def recognises_long_form(cls, text: str) -> bool:
        return False  # Only a whole column shows that its texts are ratings.

    @classmethod
    def of_column(cls, column: Sequence[str]) -> Rating | None:
        """The type on the smallest scale that reads every value."""
        for notation in cls.notations:
            if all(cls(notation).parse(text) is not None for text in column):
                return cls(notation) if len(set(column)) > 1 else None
        return None

    def _parse(self, text: str) -> int | float | None:
        if text.lower() in _WORDS:
            return _WORDS.index(text.lower())
        if drawn := _DRAWN.fullmatch(text.replace(" ", "")):
            return len(drawn["full"]) + (0.5 if drawn["half"] else 0)
        found = list(_GRADE.finditer(text)) if _NAME.search(text) and _CLASS_NAMES.fullmatch(text) else []
        # `Five Star Hotel` is a name. Classes are in lower case or have hyphens, but for the grade.
        rest = _GRADE.sub("", text)
        if len(found) != 1 or not (rest == rest.lower() or "-" in text or "_" in text):
            return None
        (grade,) = found
        half = 0.5 if grade["half"] or grade["plus"] else 0
        if grade["word"]:
            return _WORDS.index(grade["word"].lower()) + half
        if grade["tenth"] or half:
            return int(grade["whole"]) + (half or int(grade["tenth"]) / 10)
        unit, highest = _SCALES[self.notation or "units"]
        count = int(grade["whole"])
        return None if count > highest else count / unit if count % unit else count // unit

    @classmethod
    def holds(cls, typed: Any) -> bool:
        return isinstance(typed, int | float)
