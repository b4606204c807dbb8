"""Growth: learning a wrapper again when later pages have fields that its full sample lacked."""

from __future__ import annotations

import dataclasses
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

from msgspec.structs import replace

from unstencil.dom import Document
from unstencil.induction import induce
from unstencil.induction.field_profiles import with_habits
from unstencil.maintenance import regressions
from unstencil.model import MIN_PAGES_TO_LEARN
from unstencil.pipeline import sampling
from unstencil.pipeline.batches import batched
from unstencil.pipeline.failures import Failure, guarded
from unstencil.pipeline.maintenance import health, stored_pages
from unstencil.pipeline.maintenance.repair_policy import Case
from unstencil.store.db.database import Store
from unstencil.store.extraction import wrappers
from unstencil.store.extraction.observations import Observed, ReviewMemory
from unstencil.store.grouping import placements, templates
from unstencil.wrappers import SAMPLE_SIZE, Wrapper

_SURVEYED = 120
_MOST_NOVEL = SAMPLE_SIZE // 2
_FACTOR = 4
"""A try costs as much as extracting hundreds of pages, so tries soon become rare."""
_LABEL_LENGTH = 40
_KEPT = 0.98
"""The share of its values that each published field must keep."""

_MIN_GAIN = 2
"""The new wrapper must find some field on at least this many more pages than the old one."""

_SMALL = 1200
"""A new version has all of a template's pages extracted again. Up to this many, even a rare field is worth it."""
_OUTGROWN = 20
"""It is also worth it once the pages have multiplied by this since the last version, which bounds the total cost."""
_RECENT = 24
_COMMON = 1 / 3
"""At other times, what is gained must be on this share of the recent pages."""

_Trait = tuple[str, str]
_Filled = Counter[tuple[str, ...]]
"""On how many pages each field, and each column of a list, has a value."""


class Grown(NamedTuple):
    progress: ReviewMemory
    wrapper: Wrapper | None = None
    sample: Sequence[int] = ()
    altered: Sequence[str] = ()
    """The fields whose values it would change on the old wrapper's pages. If there are any, it is only proposed."""


def attempt(store: Store, case: Case, progress: ReviewMemory, turn: int) -> Grown:
    """It is tried each time that the pages which came after the wrapper was learnt have grown fourfold."""
    stored = case.stored
    is_undecided = any(one.state == "proposed" for one in case.history)
    if case.drifts or case.is_pinned or is_undecided or len(case.window.pages) < SAMPLE_SIZE // 2:
        return Grown(progress)
    with store.read(case.collection) as scope:
        if case.wrapper.is_provisional and templates.sampled(scope, stored.template) < SAMPLE_SIZE:
            return Grown(progress)  # Settling has it learnt again.
        # The template's size bounds the count, which takes a walk over its pages.
        listed, needed = templates.get(scope, stored.template), _FACTOR * progress.grown_at
        if not listed or listed.pages < progress.pages_before + needed:
            return Grown(progress)
        if (later := placements.count_between(scope, stored.template, stored.trusted_turn, turn)) < needed:
            return Grown(progress)
        sample = wrappers.last_sample(scope, stored)
        others = wrappers.last_neighbours(scope, stored)
        before = placements.count_between(scope, stored.template, 0, stored.trusted_turn)
        at_last_version = placements.count_between(scope, stored.template, 0, stored.turn)
    progress = replace(progress, grown_at=later, pages_before=before)
    # A sample that was drawn from a whole crawl stands for the next crawls too, until they far outweigh that one.
    is_outweighed = later >= (_FACTOR - 1) * (before - SAMPLE_SIZE)
    takes_rare = (is_outweighed and before + later <= _SMALL) or before + later >= _OUTGROWN * at_last_version
    recent = [] if takes_rare else _recent(store, case)
    housed = _housed(store, case.wrapper, sample)
    is_promising = takes_rare or _have_new_traits(store, recent, sample)
    if is_promising and (learnt := _learn(store, case, housed or case.wrapper, sample, others, recent)):
        return Grown(progress, *learnt)
    if housed and (takes_rare or before + later <= _SMALL or regressions.altered(case.wrapper, housed, recent)):
        return Grown(progress, housed, list(stored_pages.documents(store, sample)))
    return Grown(progress)


def _housed(store: Store, wrapper: Wrapper, sample: Sequence[int]) -> Wrapper | None:
    """A wrapper from format 1, with homes for its rules. Without them, they take any look-alike that comes first."""
    old = [each for each in wrapper.parts if each.tree == "lxml" and "taught" not in each.corrected]
    if not old or any(each.homes for each in old):
        return None
    if (
        len(pages := list(_of_newest_layout(wrapper, stored_pages.documents(store, sample)).values()))
        < MIN_PAGES_TO_LEARN
    ):
        return None
    if isinstance(housed := guarded(lambda: with_habits(wrapper, pages), pages=len(pages)), Failure):
        return None
    housed = regressions.with_old_rules(wrapper, housed, regressions.altered(wrapper, housed, pages))
    return housed if any(each.homes for each in housed.parts if each.id in {part.id for part in old}) else None


def _learn(
    store: Store, case: Case, wrapper: Wrapper, sample: Sequence[int], others: Sequence[int], recent: Sequence[Document]
) -> tuple[Wrapper, list[int], list[str]] | None:
    own, settled = stored_pages.documents(store, sample), dataclasses.replace(wrapper, is_provisional=False)
    old = _of_newest_layout(settled, own)
    if not (chosen := _choose(store, case, old)):
        return None
    documents, neighbours = list(chosen.values()), list(stored_pages.documents(store, others).values())
    grown = guarded(
        lambda: induce(documents, kind=settled.kind, previous=settled, neighbours=neighbours), pages=len(documents)
    )
    if isinstance(grown, Failure):
        return None
    before, after = (_filled(each, [*(old | chosen).values()]) for each in (settled, grown))
    # A rule that works is given up only for one that finds more.
    as_good = [each.name for each in settled.fields if not each.noise and after[each.name,] == before[each.name,]]
    grown = regressions.without_cards(settled, regressions.with_old_rules(settled, grown, as_good), documents)
    grown = regressions.without_copies(settled, grown, documents)

    def is_worth_it(new: Wrapper) -> bool:
        is_common = not recent or _gain(*(_filled(each, recent) for each in (settled, new))) >= _COMMON * len(recent)
        return is_common and _is_better(new, settled, [*(old | chosen).values()])

    # What can be gained with no change to an earlier value needs nobody's review.
    altered = regressions.altered(settled, grown, (own | chosen).values())
    safe = regressions.with_old_rules(settled, grown, altered)
    if is_worth_it(safe) and not (altered and regressions.altered(settled, safe, own.values())):
        return safe, list(chosen), []
    is_proposed = altered and not case.has("rejected", "growth") and is_worth_it(grown)
    return (grown, list(chosen), altered) if is_proposed else None


def _recent(store: Store, case: Case) -> list[Document]:
    sound = [one for one in health.distinct(case.window.pages) if one.finding == "sound"]
    drawn = sampling.bounded(sorted(sound[:_SURVEYED], key=lambda one: one.digest)[:_RECENT], lambda one: one.size)
    return list(stored_pages.documents(store, [one.page for one in drawn]).values())


def _have_new_traits(store: Store, recent: Sequence[Document], sample: Sequence[int]) -> bool:
    """Whether the recent pages commonly have a trait that the sample lacked. It stops reading once the answer is no."""
    counts = Counter(trait for document in recent for trait in _traits(document))
    unseen = {trait for trait, count in counts.items() if count >= _COMMON * len(recent)}
    for batch in batched(sample, lambda _id: (16, 0)):
        if unseen:
            unseen = unseen.difference(*map(_traits, stored_pages.documents(store, batch).values()))
    return bool(unseen)


def _choose(store: Store, case: Case, old: dict[int, Document]) -> dict[int, Document]:
    """The novel pages, then the old sample, then an even draw. Nothing, if that would be no better a sample."""
    sound = [one for one in health.distinct(case.window.pages) if one.finding == "sound" and one.page not in old]
    sound = sorted(sound[:_SURVEYED], key=lambda one: one.digest)
    known = {trait for one in old.values() for trait in _traits(one)}
    traits = dict(_survey(store, case.wrapper, sound, known))
    novel = _novel(traits)
    if not novel and len(old) >= SAMPLE_SIZE // 2 + 1:
        return {}
    wanted = list(dict.fromkeys([*novel, *old, *traits]))[:SAMPLE_SIZE]
    loaded = old | stored_pages.documents(store, [id for id in wanted if id not in old])
    kept = sampling.bounded([id for id in wanted if id in loaded], lambda id: len(loaded[id].source))
    return {id: loaded[id] for id in kept} if len(kept) >= max(len(old), MIN_PAGES_TO_LEARN) else {}


def _survey(
    store: Store, wrapper: Wrapper, sound: list[Observed], known: set[_Trait]
) -> Iterator[tuple[int, set[_Trait]]]:
    """Each page's unknown traits. A page that is mostly unknown has been redesigned, though it can still be read."""
    for batch in batched(sound, lambda one: (4, one.size)):
        documents = stored_pages.documents(store, [one.page for one in batch])
        for id, document in (_of_newest_layout(wrapper, documents) if wrapper.earlier else documents).items():
            traits = _traits(document)
            if not known or 2 * len(traits - known) <= len(traits):
                yield id, traits - known


def _of_newest_layout(wrapper: Wrapper, documents: Mapping[int, Document]) -> dict[int, Document]:
    return {id: one for id, one in documents.items() if not (found := wrapper.extract(one)).misfit and not found.layout}


def _traits(document: Document) -> set[_Trait]:
    """The kinds of element that hold text, and what may be labels."""
    traits = set()
    for element in document.root.iter():
        if isinstance(tag := element.tag, str) and (text := (element.text or "").strip()):
            traits.add((tag, element.get("class") or element.get("itemprop") or ""))
            if len(text) <= _LABEL_LENGTH and (tag in ("th", "dt", "label") or text.endswith(":")):
                traits.add(("", text))
    return traits


def _novel(traits: Mapping[int, set[_Trait]]) -> list[int]:
    """A few pages for each recurring trait, the commonest first. Then more, since learning hides what is rare."""
    counts = Counter(trait for each in traits.values() for trait in each)
    recurring = sorted((one for one in counts if counts[one] >= 2), key=lambda one: (-counts[one], one))
    chosen: dict[int, None] = {}
    for wanted, trait in product((MIN_PAGES_TO_LEARN + 1, SAMPLE_SIZE // 3), recurring):
        having = sorted((id for id in traits if trait in traits[id]), key=lambda id: id not in chosen)
        chosen |= dict.fromkeys(having[:wanted])
    return list(chosen)[:_MOST_NOVEL]


def _is_better(new: Wrapper, old: Wrapper, documents: Sequence[Document]) -> bool:
    """A new version revises every record, so it must find more and lose nothing."""
    before, after = (_filled(wrapper, documents) for wrapper in (old, new))
    return _gain(before, after) >= _MIN_GAIN and all(after[name] >= _KEPT * count for name, count in before.items())


def _gain(before: _Filled, after: _Filled) -> int:
    return max((after - before).values(), default=0)


def _filled(wrapper: Wrapper, documents: Sequence[Document]) -> _Filled:
    return Counter(names for document in documents for names in wrapper.extract(document).filled())
