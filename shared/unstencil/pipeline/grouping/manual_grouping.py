"""Asking for a merge or a split. What is refused changes nothing; the rest is done by the settling that follows."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from msgspec import Struct

from unstencil.errors import InvalidError
from unstencil.pipeline.stages import settle
from unstencil.store import collections
from unstencil.store.db import shards
from unstencil.store.db.database import Store, StoreScope
from unstencil.store.grouping import placements, planning, templates
from unstencil.store.grouping.decisions import Decision, matches
from unstencil.store.ids import template_id
from unstencil.store.queue import jobs
from unstencil.store.queue.work import Ticket

_EXAMPLES = 3
_SURROGATE = re.compile("[\ud800-\udfff]")


class Regrouping(NamedTuple):
    template: str
    """The one that the pages go to."""
    tickets: list[Ticket]


def merge(store: Store, collection: str, ids: Sequence[str]) -> Regrouping:
    """The first template keeps its id and its fields' names, and the others become its aliases."""
    if len(set(ids)) < 2:
        raise InvalidError("A merge takes two templates or more.")
    with store.write(collections.find(store, collection)) as scope:
        keeper, *others = dict.fromkeys(templates.find(scope, id).id for id in ids)
        if len({templates.shape(scope, id).is_html for id in (keeper, *others)}) > 1:
            raise InvalidError("A template of HTML cannot be merged with one of XML.")
        collections.link(scope, shards.union(planning.facts(scope, id).shard for id in (keeper, *others)))
        return Regrouping(keeper, _request(scope, [Decision(other, keeper) for other in others]))


def split(store: Store, collection: str, id: str, patterns: Sequence[str]) -> Regrouping:
    """The template's pages whose names match a pattern, now and later, go to a new template."""
    if not patterns:
        raise InvalidError("A split takes one pattern or more.")
    if any(_SURROGATE.search(pattern) for pattern in patterns):
        raise InvalidError("A pattern must be valid Unicode: put * for the bytes that are not.")
    found = collections.find(store, collection)
    with store.read(found) as scope:
        source = templates.find(scope, id).id
        _check_that_it_divides(scope, source, tuple(patterns))
    with store.write(found) as scope:
        new = template_id(ascii((source, *patterns)).encode(), lambda id: templates.resolve(scope, id) is not None)
        # The first byte of a partition names its shard, and no page's partition: pages come by the patterns alone.
        whole = templates.shape(scope, source)
        empty = replace(whole, id=new, partition=whole.partition[:1], pages=0)
        templates.save(scope, [empty], turn=0)
        return Regrouping(new, _request(scope, [Decision(source, new, tuple(patterns))]))


class Side(Struct):
    pages: int = 0
    examples: list[str] = []


def division(store: Store, collection: str, id: str, patterns: Sequence[str]) -> dict[str, Side]:
    """The pages that a split would move, and those that would stay."""
    sides = {"moved": Side(), "staying": Side()}
    with store.read(collections.find(store, collection)) as scope:
        for _, name in placements.names(scope, templates.find(scope, id).id):
            side = sides["moved" if matches(name, tuple(patterns)) else "staying"]
            side.pages += 1
            if len(side.examples) < _EXAMPLES:
                side.examples.append(_SURROGATE.sub("*", name))
    return sides


def _check_that_it_divides(scope: StoreScope, template: str, patterns: tuple[str, ...]) -> None:
    matched = Counter(matches(name, patterns) for _, name in placements.names(scope, template))
    if not matched[True]:
        where = placements.site_section(scope, template).place
        raise InvalidError(f"No page of {template} matches. A pattern covers a page's whole name, as {where} does.")
    if not matched[False]:
        raise InvalidError(f"Every page of {template} matches, so there is nothing to split off.")


def _request(scope: StoreScope, decisions: list[Decision]) -> list[Ticket]:
    """All work belongs to a job, so a regrouping has one with no pages."""
    if not decisions:
        return []
    job = jobs.create(scope)
    turn, tickets = settle.request(scope, job, decisions)
    jobs.save(scope, [replace(job, last_turn=turn)])
    return tickets
