"""autoscraper, used as well as we know how."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from autoscraper import AutoScraper
from bs4 import BeautifulSoup

from benchmarks.corpus import PageSet
from benchmarks.peers import EXAMPLES, Reader, decoded, page_text
from benchmarks.scoring import Column, columns, comparable, field_scores

LOOSE_ATTRIBUTES = 0.8


def score(training: PageSet, test: PageSet) -> dict[str, float | None]:
    """Each true field's F1, or None if autoscraper could make no rule for it and no other rule finds it."""
    scrapers = learn(training)
    offered = columns({path: [dict(readings(scrapers, path))] for path in test.truth})
    scores = field_scores(offered.values(), test.truth)
    return {name: f1 if f1 or name in scrapers else None for name, f1 in scores.items()}


def learn(training: PageSet) -> dict[str, AutoScraper]:
    """A scraper for each field, because one scraper drops a rule that a second field also needs."""
    scrapers: dict[str, AutoScraper] = {}
    for path, fields in training.truth.items():
        html = page_text(path)
        for name, values in fields.items():
            if wanted := [_pattern(value) for value in values[:EXAMPLES] if comparable(value)]:
                scrapers.setdefault(name, AutoScraper()).build(html=html, wanted_list=wanted, update=True)
    for scraper in scrapers.values():
        for rule in scraper.stack_list:
            rule["stack_id"] = rule["hash"]  # Its own ids are four random characters, and may collide.
    return {name: scraper for name, scraper in scrapers.items() if scraper.stack_list}


def readings(scrapers: dict[str, AutoScraper], path: Path) -> Iterator[tuple[str, list[str]]]:
    """All that a user could choose to keep: each rule alone and a field's rules together, in each way of matching."""
    soup = AutoScraper._get_soup(html=page_text(path))
    for name, scraper in scrapers.items():
        for way, find in _ways(scraper).items():
            by_rule = find(soup=soup, grouped=True)
            yield f"{name} {way}", [value for values in by_rule.values() for value in values]
            yield f"{name} {way} first", next(filter(None, by_rule.values()), [])
            yield from ((f"{name} {way} {rule}", values) for rule, values in by_rule.items())


def reader(training: PageSet) -> Reader | None:
    """Keeps of each field only the rule, and the way of matching it, that reads the labelled pages best."""
    soups = {path: AutoScraper._get_soup(html=page_text(path)) for path in training.truth}
    wanted = columns({path: [fields] for path, fields in training.truth.items()})
    best = {
        name: max(_single_rules(scraper), key=partial(_fit, soups, wanted[name]))
        for name, scraper in learn(training).items()
    }

    def read(body: bytes) -> dict[str, list[str]]:
        soup = AutoScraper._get_soup(html=decoded(body) or " ")  # Given no text, it would try to download some.
        return {name: find(soup=soup) for name, find in best.items()}

    return read if best else None


def _single_rules(scraper: AutoScraper) -> Iterator[Callable]:
    for rule in scraper.stack_list:
        yield from _ways(AutoScraper([rule])).values()


def _fit(soups: dict[Path, BeautifulSoup], wanted: Column, find: Callable) -> float:
    found = {path: set(filter(None, map(comparable, find(soup=soup)))) for path, soup in soups.items()}
    shared = sum(len(found[path] & values) for path, values in wanted.items())
    return shared / sum(map(len, (*found.values(), *wanted.values())))


def _ways(scraper: AutoScraper) -> dict[str, Callable]:
    return {
        "exact": scraper.get_result_exact,
        "loose": partial(scraper.get_result_exact, attr_fuzz_ratio=LOOSE_ATTRIBUTES),
        "similar": scraper.get_result_similar,
        "siblings": partial(scraper.get_result_similar, contain_sibling_leaves=True),
    }


def _pattern(value: str) -> re.Pattern[str]:
    """Matches what the scoring would accept, so that no label is missed for its white space or outer signs."""
    words = unicodedata.normalize("NFKD", comparable(value)).split()
    return re.compile(r"\W*" + r"\s+".join(map(re.escape, words)) + r"\W*")
