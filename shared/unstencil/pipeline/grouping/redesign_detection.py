"""Finding the new templates that are redesigns of old ones, and merging them before their fields get new names.

A new template is a candidate if it has the old one's URLs, or URLs like them. Error pages do too, so a trial repair of
the old wrapper decides. A template that took over URLs and fails the trial is marked as a stand-in.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal, NamedTuple

from unstencil.model import MIN_PAGES_TO_LEARN
from unstencil.pipeline import sampling
from unstencil.pipeline.applying import load_wrapper
from unstencil.pipeline.grouping import merging
from unstencil.pipeline.maintenance import health, stored_pages
from unstencil.store import collections
from unstencil.store.crawl import refetches
from unstencil.store.db.database import Store, StoreScope
from unstencil.store.db.shards import Shards
from unstencil.store.extraction import wrappers
from unstencil.store.grouping import decisions, placements, planning, templates
from unstencil.store.grouping.decisions import Decision, matches
from unstencil.store.grouping.planning import Changed
from unstencil.store.grouping.template_names import SiteSection, address
from unstencil.wrappers import Wrapper

_TRIAL_PAGES = 12
_MOST_TRIED = 3
_MOST_COMPARED = 32
_SHARE_UNDER_PATTERN = 0.75
"""So many of a candidate's pages must match the pattern of the old template's URLs."""
_SITES_KEPT = 1024


class Candidate(NamedTuple):
    """A template that may be a redesign of `predecessor`."""

    template: Changed
    predecessor: str
    link: Literal["refetched", "pattern", "site"]
    """What they share: some URLs, a pattern of URLs, or only a site whose URLs do not tell its templates apart."""


@dataclass
class Verdicts:
    successors: dict[str, str] = field(default_factory=dict)
    """Each redesigned template, with the old one that it is to join."""
    stands_in: dict[str, bool] = field(default_factory=dict)


class _LearntTemplates:
    """A site's largest templates with learnt fields, and where their pages are. The latest sites are cached."""

    def __init__(self, scope: StoreScope) -> None:
        self._scope = scope
        self.of = lru_cache(maxsize=_SITES_KEPT)(self._read)

    def _read(self, partition: bytes, site: str) -> dict[str, SiteSection]:
        ids = templates.largest_of_site(self._scope, partition, site, _MOST_COMPARED, MIN_PAGES_TO_LEARN)
        return {id: placements.site_section(self._scope, id) for id in ids}


def candidates(scope: StoreScope, own: Shards, changed: Sequence[Changed]) -> tuple[list[Candidate], set[str]]:
    """The possible redesigns among these, largest first, and the templates that have just lost a URL to another."""
    if not changed or not collections.has_settled(scope):
        return [], set()
    moves = refetches.unsettled_moves(scope, own)
    regrouped = decisions.load(scope).regrouped if any(one.sampled < MIN_PAGES_TO_LEARN for one in changed) else ()
    took_urls, found = {now for now, _ in moves}, list[Candidate]()
    learnt = _LearntTemplates(scope)
    for one in sorted(changed, key=lambda one: one.partition):
        # A pinned template is never learnt again, so it would count as new for ever, and be tried with every job.
        is_new = one.pages and one.sampled < MIN_PAGES_TO_LEARN and one.id not in regrouped and not one.is_pinned
        its = list(_by_refetches(scope, one)) if is_new or one.id in took_urls else []
        if is_new and not its:
            its = list(_by_addresses(scope, one, learnt))
        found += its[:_MOST_TRIED]
    return sorted(found, key=lambda one: -one.template.pages), {before for _, before in moves}


def _by_refetches(scope: StoreScope, template: Changed) -> Iterator[Candidate]:
    """A template whose fields are already learnt is tried once. If it fails, it is tried again as it grows."""
    needed = 1
    if template.sampled >= MIN_PAGES_TO_LEARN:
        needed, stands_in = MIN_PAGES_TO_LEARN, refetches.stands_in(scope, template.id)
        if stands_in is False or (stands_in and not sampling.is_due(template.sampled, template.pages)):
            return
    for origin, pages in refetches.origins(scope, template.id).most_common():
        older = planning.facts(scope, origin)
        is_comparable = older.partition == template.partition and older.sampled >= MIN_PAGES_TO_LEARN
        # URLs that come back from a stand-in say nothing against the template that they come back to.
        if is_comparable and pages >= needed and not (needed > 1 and refetches.stands_in(scope, origin)):
            yield Candidate(template, origin, "refetched")


def _by_addresses(scope: StoreScope, template: Changed, learnt: _LearntTemplates) -> Iterator[Candidate]:
    addresses = placements.addresses(scope, template.id)
    site = SiteSection.of(addresses).site
    for older, site_section in learnt.of(template.partition, site).items() if site else ():
        if site_section.site != site:
            continue
        if all(address(one.page) == one.page for one in addresses):  # Saved files: their folders say nothing.
            yield Candidate(template, older, "site")
        elif _share_under(site_section, [one.page for one in addresses]) >= _SHARE_UNDER_PATTERN:
            is_specific = len(site_section.trunk) > 1 or site_section.leaf or site_section.script
            yield Candidate(template, older, "pattern" if is_specific else "site")


def _share_under(site_section: SiteSection, names: Sequence[str]) -> float:
    under = Counter(matches(name, (site_section.place,)) and site_section.has_depth_of(name) for name in names)
    return under[True] / len(names)


def judge(store: Store, collection: int, found: Sequence[Candidate]) -> Verdicts:
    """It holds no lock. The predecessors' wrappers must be final: no earlier learning or review is left."""
    verdicts, repaired = Verdicts(), dict[str, Wrapper]()
    for candidate in found:
        if candidate.template.id not in verdicts.successors and candidate.predecessor not in verdicts.successors:
            _judge(store, collection, candidate, verdicts, repaired)
    return verdicts


def _judge(
    store: Store, collection: int, candidate: Candidate, verdicts: Verdicts, repaired: dict[str, Wrapper]
) -> None:
    id, predecessor = candidate.template.id, candidate.predecessor
    with store.read(collection) as scope:
        stored = wrappers.in_use_by(scope, predecessor)
        members = sampling.bounded(placements.distinct_by_digest(scope, id, _TRIAL_PAGES), lambda one: one.size)
        was_refused = refetches.stands_in(scope, id)
    if not stored or not stored.content or not (changed := stored_pages.documents(store, [one.id for one in members])):
        return
    wrapper = repaired.get(predecessor) or load_wrapper(stored.content)
    has_fields = candidate.template.sampled >= MIN_PAGES_TO_LEARN
    # Grouping may split a new layout in two. The part too small to repair from fits the repair made from the other.
    if not has_fields and (wrapper.earlier or candidate.link == "refetched"):
        findings = [health.finding(wrapper, wrapper.extract(one)) for one in changed.values()]
        if "misfit" not in findings and (candidate.link != "site" or "odd" not in findings):
            verdicts.successors[id] = predecessor
            return
    if len(changed) < MIN_PAGES_TO_LEARN:
        return
    result, _ = stored_pages.try_repair(store, collection, stored, load_wrapper(stored.content), changed)
    if not result:
        return
    # A few pages never make a repair strong, but waiting for more would give their fields new names.
    is_complete = not result.gone and all(one.is_sure for one in result.matches)
    is_enough = result.is_strong or (not has_fields and (candidate.link != "site" or is_complete))
    if not result.refusal and is_enough and (not has_fields or was_refused):
        verdicts.successors[id], repaired[predecessor] = predecessor, result.wrapper
    elif candidate.link == "refetched":
        verdicts.stands_in[id] = bool(result.refusal) and verdicts.stands_in.get(id, True)


def carry_out(scope: StoreScope, verdicts: Verdicts, turn: int) -> None:
    for id, stands_in in verdicts.stands_in.items():
        refetches.judge(scope, id, stands_in=stands_in)
    for successor, predecessor in verdicts.successors.items():
        merging.merge(
            scope, Decision(successor, templates.resolve(scope, predecessor) or predecessor), turn, "redesign"
        )
