"""Other tools as functions from a page's bytes to its fields, ready to be timed. Each decodes and parses once."""

from __future__ import annotations

from importlib import import_module
from importlib.util import find_spec

from benchmarks.corpus import PageSet
from benchmarks.peers import Reader, mean_f1

MODULES = {"parsel": "selecting", "autoscraper": "scraping", "scrapely": "annotating"}
"""The module here that runs each tool. Its `reader(training)` gives None if the tool has nothing to read with."""
LABELLED_PAGES = 3
SCORED_PAGES = 30


def readers(page_set: PageSet) -> dict[str, Reader]:
    """Those that are installed and can read this set. The ones that learn get its first pages, with their truth."""
    training, _ = page_set.split(LABELLED_PAGES)
    modules = {tool: import_module(f"{__package__}.{name}") for tool, name in MODULES.items() if find_spec(tool)}
    return {tool: read for tool, module in modules.items() if (read := module.reader(training))}


def accuracy(page_set: PageSet, read: Reader) -> float:
    """Mean F1 of the true fields, read under their own names, on pages that no reader learnt from."""
    _, unseen = page_set.split(LABELLED_PAGES)
    return mean_f1(unseen[:SCORED_PAGES], read)
