"""Choosing a type and a notation for a whole column, so that `1.234` is read the site's way or not at all."""

from __future__ import annotations

import re
from collections.abc import Sequence

from unstencil.values.base import MAX_LENGTH, ValueType
from unstencil.values.numbers import Number
from unstencil.values.ratings import Rating
from unstencil.values.registry import PARSED_TYPES

_MIN_READABLE = 0.9
_MAX_PLACEHOLDERS = 3
_TRIED_FIRST = 12
_DIGIT = re.compile(r"[\d¼-¾⅓-⅞]")


def infer_type(values: Sequence[str]) -> ValueType | None:
    """The type of a column, unless it has none or its values could be read in two different ways."""
    best = possible_types(values)
    readings = [each.convert(list(values)) for each in best] if len(best) > 1 else []
    if not best or any(reading != readings[0] for reading in readings):
        return None
    # Where no value shows the notation, it stays open, and later values that depend on it are left as text.
    return best[0] if len(best) == 1 else type(best[0])()


def possible_types(values: Sequence[str]) -> list[ValueType]:
    """The notations, all of one type, that read the most of a column, if that is enough.

    A currency, a date or a unit shows what a column holds, so half of its values are enough. Bare numbers may be codes
    or names. Nine in ten must be numbers, apart from a few placeholders such as `n/a`.
    """
    if rating := Rating.of_column(values):
        return [rating]
    figures = [each for each in values if len(each) <= MAX_LENGTH and _DIGIT.search(each)]
    if not figures or 2 * len(figures) < len(values):
        return []
    has_placeholders = len(set(values).difference(figures)) <= _MAX_PLACEHOLDERS
    for kind in (each for each in PARSED_TYPES if each is not Rating):
        needed = _MIN_READABLE * len(figures if has_placeholders else values) if kind is Number else len(values) / 2
        if (types := _readers(kind, figures, needed)) and kind.suits(values):
            return types
    return []


def _readers(kind: type[ValueType], figures: Sequence[str], needed: float) -> list[ValueType]:
    """None if the column mixes notations, for then a value that suits both may be in either."""
    types = list(map(kind, kind.notations))
    some = figures[:: len(figures) // _TRIED_FIRST or 1]  # Most columns are not of most types.
    if 4 * sum(any(each.parse(text) is not None for each in types) for text in some) < len(some):
        return []
    read = [{at for at, text in enumerate(figures) if each.parse(text) is not None} for each in types]
    most = max(map(len, read))
    is_enough = most + 1e-9 >= max(needed, _MIN_READABLE * len(set().union(*read)))
    return [each for each, own in zip(types, read, strict=True) if is_enough and len(own) == most]
