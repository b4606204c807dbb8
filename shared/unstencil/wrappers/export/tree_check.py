"""Which rules need the browser's tree. An export has no pages to find that out from, so it is noted while learning."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from unstencil.dom import Document
from unstencil.dom.html_tree import lxml_view
from unstencil.wrappers.columns import Part
from unstencil.wrappers.reading import Reader
from unstencil.wrappers.wrapper import Wrapper

_PAGES_COMPARED = 5


def with_trees_compared(layout: Wrapper, documents: Sequence[Document]) -> Wrapper:
    """The layout with `tree="browser"` on each part that gives other values on lxml's tree of one of these pages.

    Hidden parts are most of a wrapper, so after the first page they are compared only once some part has differed.
    """
    if not layout.is_html:
        return layout
    shown, whole = (Reader(layout, 0, all_fields=each, is_alone=True) for each in (False, True))
    differing: set[str] = set()
    for number, document in enumerate(documents[:: len(documents) // _PAGES_COMPARED or 1][:_PAGES_COMPARED]):
        reader = whole if differing or not number else shown
        ours, theirs = reader.read(document)[0], reader.read(lxml_view(document))[0]
        differing.update(
            each.name for each in layout.fields if ours.fields.get(each.name) != theirs.fields.get(each.name)
        )
        differing.update(each.name for each in layout.lists if ours.lists.get(each.name) != theirs.lists.get(each.name))

    def noted(part: Part) -> Part:
        return replace(part, tree="browser") if part.name in differing and part.tree == "any" else part

    return replace(layout, fields=tuple(map(noted, layout.fields)), lists=tuple(map(noted, layout.lists)))
