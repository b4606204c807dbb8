"""Hidden parts and landmarks are read only as far as the fit needs them, and the result is that of a full reading."""

import json
import pickle
from itertools import combinations

import pytest

from unstencil import edit_fields
from unstencil.dom import parse
from unstencil.model import Page
from unstencil.wrappers import Wrapper
from unstencil.wrappers.reading import Reader
from unstencil.wrappers.rules.tree import Rule

NAMES = [f"f{n}" for n in range(7)]
PARTS = [*NAMES, "rows", "mark0", "mark1"]


def wrapper_with(*picked):
    fields = [{"id": name, "name": name, "path": f"p.{name}", "fill": 1 if name < "f5" else 0.9} for name in NAMES]
    rows = {"id": "l1", "name": "rows", "path": "p.rows", "fields": [{"id": "f1", "name": "text", "path": "."}]}
    file = {"format": "unstencil-wrapper", "format_version": 2, "kind": "auto", "markup": "html", "version": 1}
    parts = {"pages": 30, "fields": fields, "lists": [rows], "landmarks": ["p.mark0", "body > p.mark1"]}
    return edit_fields(Wrapper.from_json(json.dumps(file | parts)), pick=picked, hide=["rows"])


def page_with(parts):
    return parse(Page("<html><h1>Shop</h1>" + "".join(f"<p class={name}>value of {name}" for name in parts)))


@pytest.mark.parametrize("picked", [["f0"], ["f5", "f6"], NAMES])
def test_a_page_fits_or_not_whichever_parts_it_has(picked):
    wrapper = wrapper_with(*picked)
    whole = Reader(wrapper, 0, all_fields=False, is_alone=True)
    pages = [page_with(parts) for count in (4, 5, 6, 7) for parts in combinations(PARTS, count)]
    found = [wrapper.extract(page) for page in pages]
    assert found == [whole.read(page).extraction for page in pages]
    assert {bool(each.misfit) for each in found} == {True, False}


def test_hidden_fields_are_not_read_once_the_page_is_known_to_fit(monkeypatch):
    read, reading = [], Rule.reading
    monkeypatch.setattr(Rule, "reading", lambda rule, *rest: read.append(str(rule)) or reading(rule, *rest))
    assert list(wrapper_with(*NAMES[:5]).extract(page_with(PARTS)).fields) == NAMES[:5]
    assert read == [f"p.{name}" for name in NAMES[:5]]


def test_a_wrapper_that_has_been_used_can_be_sent_to_another_process():
    wrapper, page = wrapper_with("f0"), page_with(PARTS)
    found = wrapper.extract(page)
    assert pickle.loads(pickle.dumps(wrapper)).extract(page) == found
