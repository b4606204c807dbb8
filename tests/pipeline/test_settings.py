"""A collection's settings choose the kind of its wrappers and the encoding of its pages."""

import json

import pytest

from tests.pipeline.uploads import SHOP, finish, lines
from tests.wrappers.pages import page, price
from unstencil.errors import ConflictError
from unstencil.model import Page
from unstencil.pipeline import overview
from unstencil.pipeline.similar import similar
from unstencil.store import catalog


def test_the_kind_of_wrapper(store):
    catalog.configure(store, SHOP, {"kind": "lr"})
    first, *_ = lines(store, finish(store, [page(n, f"<p>{price(n)}</p>") for n in range(5)]))

    file = json.loads(overview.wrapper_file(store, SHOP, first.template))
    assert (file["kind"], file["fields"][0]["left"]) == ("lr", "<h1>")
    assert first.fields == {"title": "Birch Stool", "price": "£10.10"}


def test_the_encoding_scheme(store):
    """A short list and a long one: the signature sees one template, and the paper's scheme two."""
    bodies = ["<a><b/><c/></a>" * 2, "<a><b/><c/></a>" * 200]
    pages = [
        Page(f"<?xml version='1.0'?><r n='{n}'>{body}</r>", f"https://x.example/{n}") for n, body in enumerate(bodies)
    ]
    catalog.configure(store, "paper", {"scheme": "multilevel"})

    templates = {name: {line.template for line in lines(store, finish(store, pages, name))} for name in (SHOP, "paper")}
    assert {name: len(ids) for name, ids in templates.items()} == {SHOP: 1, "paper": 2}
    assert similar(store, "paper", pages[1]).pages[0].similarity == pytest.approx(1)
    with pytest.raises(ConflictError, match="scheme cannot change"):
        catalog.configure(store, "paper", {"scheme": "signature"})
