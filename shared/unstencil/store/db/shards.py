"""Shards: a collection's sites, dealt by their hashes into groups that are ordered and locked apart.

A set of shards is an integer with one bit for each. A site's pages and templates are all in one shard.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import reduce
from operator import or_
from typing import TypeAlias

Shards: TypeAlias = int

COUNT = 32
"""Templates store their shard, so a change needs a migration."""
NONE: Shards = 0
ALL: Shards = (1 << COUNT) - 1


def of(partition: bytes) -> Shards:
    return 1 << (int.from_bytes(partition[:1]) % COUNT)


def union(some: Iterable[Shards]) -> Shards:
    return reduce(or_, some, NONE)


def widened(some: Shards, linked: Shards) -> Shards:
    """Pages move between the `linked` shards, where a user has merged templates, so those count as one."""
    return some | linked if some & linked else some


def each(some: Shards, linked: Shards) -> list[Shards]:
    return list(dict.fromkeys(widened(1 << n, linked) for n in range(COUNT) if some >> n & 1))
