"""Inducing a wrapper from pages of one template, with no labels."""

from __future__ import annotations

import gc
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from unstencil.dom import Document
from unstencil.induction.embedded import with_embedded
from unstencil.induction.field_profiles import with_habits
from unstencil.induction.lr import delimited_table, hidden_fields
from unstencil.induction.naming import Names
from unstencil.induction.notations import with_settled_types
from unstencil.induction.refetches import one_for_each_url, with_lists_of
from unstencil.induction.sample import Sample
from unstencil.induction.selection.anchors import with_steady_anchors
from unstencil.induction.selection.boilerplate import without_furniture
from unstencil.induction.selection.model import fitted_model
from unstencil.induction.stable_field_ids import succeed
from unstencil.induction.tables import Survey, table_of
from unstencil.induction.units import Units, spread
from unstencil.model import MIN_PAGES_TO_LEARN, WrapperKind
from unstencil.wrappers import SAMPLE_SIZE
from unstencil.wrappers.columns import Field, noise_last
from unstencil.wrappers.export.tree_check import with_trees_compared
from unstencil.wrappers.rules.paths import Path
from unstencil.wrappers.wrapper import Wrapper

_MAX_LANDMARKS = 12
_SITE_WIDE = frozenset({"navigation", "footer", "related", "sharing", "head"})


def induce(
    documents: Sequence[Document],
    *,
    kind: WrapperKind = "auto",
    previous: Wrapper | None = None,
    neighbours: Sequence[Document] = (),
) -> Wrapper:
    """A wrapper for the documents' template. From too few different pages, it has lists but no fields.

    Given the template's `previous` wrapper, the new one is its next version and keeps its names. `neighbours` are
    pages of the site's other templates, which show what is mere furniture.
    """
    if previous and previous.earlier:
        return _newest_again(previous, documents, kind, neighbours)
    with _collector_paused():
        return with_trees_compared(_induce(documents, kind, previous, neighbours), documents)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Learning keeps an object for each element of the sample, and searching those for cycles finds next to none."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _induce(
    documents: Sequence[Document], kind: WrapperKind, previous: Wrapper | None, neighbours: Sequence[Document]
) -> Wrapper:
    distinct = list({document.source: document for document in documents}.values())
    survey, sample, names = Survey(Units.of_pages(distinct), regions=kind != "tree"), Sample(distinct), Names()
    fields, lists = table_of(survey, fitted_model(), names)
    wrapper = Wrapper(tuple(fields), tuple(lists), _landmarks(survey), 1, len(documents), kind, distinct[0].is_html)
    wrapper = with_settled_types(without_furniture(wrapper, distinct, neighbours), sample)
    if kind == "auto":
        wrapper = with_embedded(wrapper, sample, names)
    if kind == "lr":
        wrapper = delimited_table(wrapper, distinct)
    if kind in ("lr", "auto") and len(distinct) >= MIN_PAGES_TO_LEARN:
        limits = set(wrapper.limits)
        wrapper = _with_fields(wrapper, hidden_fields(wrapper, sample, names, limits))
        wrapper = replace(wrapper, limits=frozenset(limits))
    if len(single := one_for_each_url(distinct)) < min(len(distinct), MIN_PAGES_TO_LEARN):
        wrapper = with_lists_of(_induce(single, kind, None, neighbours), wrapper, distinct)
    wrapper = with_habits(with_steady_anchors(wrapper, sample), sample)
    return succeed(previous, wrapper, distinct) if previous else wrapper


def _newest_again(
    previous: Wrapper, documents: Sequence[Document], kind: WrapperKind, neighbours: Sequence[Document]
) -> Wrapper:
    """Rules learnt from a mixture would suit neither layout, and those learnt from fewer pages would be worse."""
    newest = previous.layouts[0]
    own = [each for each in documents if previous.layout_of(each) == 0]
    if len(own) < max(MIN_PAGES_TO_LEARN, min(newest.pages, SAMPLE_SIZE // 2)):
        return replace(previous, version=previous.version + 1)
    # The earlier layouts go by the same ids and names, so even a provisional wrapper keeps its columns.
    again = induce(own, kind=kind, previous=replace(newest, is_provisional=False), neighbours=neighbours)
    return previous.with_layout(0, replace(again, signs=newest.signs))


def _with_fields(wrapper: Wrapper, further: Iterable[Field]) -> Wrapper:
    """They follow the wrapper's own fields, but come before its noise."""
    last = max((int(field.id[1:]) for field in wrapper.fields), default=0)
    numbered = (replace(field, id=f"f{number}") for number, field in enumerate(further, last + 1))
    return replace(wrapper, fields=noise_last((*wrapper.fields, *numbered)))


def _landmarks(survey: Survey) -> tuple[Path, ...]:
    """Marked elements of the content that all the pages have. Menus are on the site's other templates too."""
    paths = [
        (slot.alone,)
        for slot in survey.slots.all.values()
        if slot.alone and slot.alone.marker and len(slot.members) == len(survey.units) and survey.units.can_compare
        if _SITE_WIDE.isdisjoint(survey.context.zones(slot.first))
    ]
    return tuple(spread(paths, _MAX_LANDMARKS))
