"""A labelled site as examples to fit on, and its score under given weights."""

import hashlib
import json
import re

from benchmarks.tables import score
from benchmarks.weights.targets import Truth
from unstencil.dom import parse
from unstencil.induction.naming import Names
from unstencil.induction.selection.model import Model
from unstencil.induction.tables import Survey, table_of
from unstencil.induction.units import Units
from unstencil.model import Page
from unstencil.wrappers import Wrapper

_PAGES, _PAGES_SCORED = 12, 20
_SMALL_SAMPLES = (1, 3, 3, 4, 0, 0)
"""Wrappers are learnt from a few pages too, so most sites give a second, small sample of one of these sizes."""
_SMALL_WEIGHT = 0.5


def examples_of(folder):
    """Pairs of an example and how much it counts."""
    table, pages = _read(folder, _PAGES)
    samples = [(list(pages), 1)]
    if 0 < (size := _SMALL_SAMPLES[_digest(folder.name)[1] % len(_SMALL_SAMPLES)]) < len(pages) / 2:
        samples.append((list(pages)[-size:], _SMALL_WEIGHT))
    return [
        (example, weight)
        for names, weight in samples
        for example in Truth(table, names).examples(Survey(Units.of_pages([pages[name] for name in names])))
    ]


def score_of(folder, weights):
    table, pages = _read(folder, _PAGES_SCORED)
    survey = Survey(Units.of_pages(list(pages.values())[:_PAGES]))
    wrapper = Wrapper(*map(tuple, table_of(survey, Model(weights), Names())))
    found = {name: wrapper.extract(page) for name, page in pages.items()}
    lines = {name: {"fields": each.fields, "lists": each.lists} for name, each in found.items()}
    return score(table | {"pages": {name: table["pages"][name] for name in lines}}, lines)


def fold_of(name, count):
    """Sets of one website, such as `shop` and `shop-blog`, go together."""
    return _digest(re.split("[-.]", re.sub(r"^(?:swde-\w+|rs|fundus)-", "", name))[0])[0] % count


def _digest(name):
    return hashlib.sha1(name.encode()).digest()


def _read(folder, count):
    table = json.loads((folder / "table.json").read_text("utf-8"))
    return table, {name: parse(Page((folder / "pages" / name).read_bytes())) for name in list(table["pages"])[:count]}
