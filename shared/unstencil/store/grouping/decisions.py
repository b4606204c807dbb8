"""The merges and splits that users have made. Replayed in order, they say where a new page belongs."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from sqlalchemy import bindparam, insert, select

from unstencil.store.db.database import StoreScope
from unstencil.store.db.schema import decisions
from unstencil.store.grouping.template_names import address


class Decision(NamedTuple):
    """Pages of `source` belong to `target`: in a split those that match a pattern, and in a merge all."""

    source: str
    target: str
    patterns: tuple[str, ...] = ()


class Decisions:
    def __init__(self, in_order: Iterable[Decision] = ()) -> None:
        self._in_order = list(in_order)
        self.regrouped = frozenset(id for one in self._in_order for id in (one.source, one.target))
        """The templates that a user has merged or split. They keep their ids, and are never merged with each other."""

    def route(self, template: str, page: str) -> str:
        """The template of the page with this name, whose structure is that of `template`."""
        for source, target, patterns in self._in_order:
            if source == template and (not patterns or matches(page, patterns)):
                template = target
        return template

    def origins(self, template_ids: Iterable[str]) -> set[str]:
        """These templates, and all from which a user may have moved pages to them."""
        found = set(template_ids)
        for source, target, _ in reversed(self._in_order):
            if target in found:
                found.add(source)
        return found

    def splits_to(self, template: str) -> list[Decision]:
        return [one for one in self._in_order if one.patterns and one.target == template]

    def survivor(self, template: str) -> str:
        """What a template has become, going by the merges alone."""
        return Decisions(one for one in self._in_order if not one.patterns).route(template, "")


def matches(page: str, patterns: tuple[str, ...]) -> bool:
    """Only `*` is special, since URLs hold `?` and `[`. A URL's scheme does not count."""
    return _compiled(patterns).fullmatch(address(page)) is not None


@lru_cache(maxsize=256)
def _compiled(patterns: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(map(_expression, patterns)), re.DOTALL)


def _expression(pattern: str) -> str:
    first, *rest = map(re.escape, address(pattern).split("*"))
    # Each inner piece takes its first occurrence for good, so that many stars cost no backtracking.
    return first + "".join(f"(?>.*?{piece})" for piece in rest[:-1]) + "".join(f".*{piece}" for piece in rest[-1:])


def add(scope: StoreScope, decision: Decision) -> None:
    row = decision._asdict() | {"collection_id": scope.collection, "patterns": json.dumps(decision.patterns)}
    scope.insert(insert(decisions), row)


_ALL = select(decisions).where(decisions.c.collection_id == bindparam("collection")).order_by(decisions.c.id)


def load(scope: StoreScope) -> Decisions:
    rows = scope.execute(_ALL, collection=scope.collection)
    return Decisions(Decision(row.source, row.target, tuple(json.loads(row.patterns))) for row in rows)
