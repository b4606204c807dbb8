"""Merging and splitting a store's templates by hand."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import partial

from unstencil.api import stores
from unstencil.api.arguments import quietly
from unstencil.api.results import Result
from unstencil.pipeline import overview, rulings
from unstencil.pipeline.local_job import LocalJob
from unstencil.pipeline.pool import worker_count
from unstencil.pipeline.rulings import Ruling
from unstencil.store import Template, collections
from unstencil.store.database import Store
from unstencil.store.lines import LineReader


def merge(templates: Iterable[str], *, store: str | os.PathLike[str], workers: int | None = None) -> Template:
    """Make these templates of a store one, for its later pages too. The first keeps its id and is returned."""
    ids = _several(templates)
    return regroup(partial(rulings.merge, collection=collections.DEFAULT, ids=ids), store, workers)[0]


def split(
    template: str, patterns: str | Iterable[str], *, store: str | os.PathLike[str], workers: int | None = None
) -> Template:
    """Move a template's pages that match a pattern, such as `shop.example/films/*`, to a new one, and return that.

    Its later pages that match go there too.
    """
    rule = partial(rulings.split, collection=collections.DEFAULT, id=template, patterns=_several(patterns))
    return regroup(rule, store, workers)[0]


def regroup(
    rule: Callable[[Store], Ruling], store: str | os.PathLike[str], workers: int | None
) -> tuple[Template, Result]:
    """Make a ruling and do all the work that follows. Gives the template that it is about, and the whole store."""
    workers = worker_count(workers)
    with ExitStack() as resources:
        opened = resources.enter_context(stores.existing(store))
        collection = collections.ensure(opened)
        with opened.read(collection) as scope:
            feed_start = collections.feed_position(scope)
        ruling = rule(opened)
        local = LocalJob(opened, collection, False, quietly)
        local.run([], workers, small=False)
        with opened.read(collection) as scope:
            live = overview.find(scope, ruling.template).id
        result = Result(LineReader(opened, collection), local.job.id, feed_start, resources.pop_all())
    return next(one for one in result.templates if one.id == live), result


def _several(given: str | Iterable[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)
