"""Inducing a wrapper from pages of one template, with no labels."""

from __future__ import annotations

from collections.abc import Sequence

from unstencil.documents import Document
from unstencil.model import MIN_PAGES_TO_LEARN
from unstencil.wrappers.induction.census import Census
from unstencil.wrappers.induction.columns import as_fields, choose_columns, in_reading_order
from unstencil.wrappers.induction.continuity import succeed
from unstencil.wrappers.induction.echoes import essence
from unstencil.wrappers.induction.explorer import Explorer
from unstencil.wrappers.induction.likeness import spread
from unstencil.wrappers.induction.lists import learn_lists
from unstencil.wrappers.induction.naming import Namer
from unstencil.wrappers.induction.slots import Slot, Zone
from unstencil.wrappers.paths import Path
from unstencil.wrappers.wrapper import Wrapper

SAMPLE_SIZE = 30
"""More pages than this make a wrapper slower to learn, and hardly better."""

_MAX_LANDMARKS = 12


def induce(documents: Sequence[Document], *, previous: Wrapper | None = None) -> Wrapper:
    """A wrapper for the documents' template. From too few different pages, it has lists but no fields.

    Given the template's `previous` wrapper, the new one is its next version and keeps its names.
    """
    distinct = list({document.source: document for document in documents}.values())
    census = Census([document.root for document in distinct], is_html=distinct[0].is_html)
    explorer = Explorer(census)
    explorer.explore()
    namer = Namer(census)
    proposals = explorer.proposals if len(distinct) >= MIN_PAGES_TO_LEARN else []
    titles = [essence([document.root.findtext("head/title") or ""]) for document in distinct]
    columns = choose_columns(proposals, census, [document.base for document in distinct], titles)
    named = as_fields(columns, namer)
    fields = tuple(named[column.candidate] for column in in_reading_order(columns))
    lists = tuple(learn_lists(explorer.lists, distinct, namer))
    landmarks = _landmarks(explorer.slots, census.size) if proposals else ()
    wrapper = Wrapper(fields, lists, landmarks, pages=len(documents))
    return succeed(previous, wrapper, distinct) if previous else wrapper


def _landmarks(slots: Sequence[Slot], pages: int) -> tuple[Path, ...]:
    """Marked elements of the content that all the pages have. Furniture is on the site's other templates too."""
    paths = [
        slot.path
        for slot in slots
        if len(slot.path) == 1 and slot.path[0].marker and slot.zone is Zone.CONTENT and len(slot.members) == pages
    ]
    return tuple(dict.fromkeys(spread(paths, _MAX_LANDMARKS)))
