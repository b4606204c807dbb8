"""From a wrapper and some changed pages to the wrapper's next version."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from unstencil.dom import Document
from unstencil.induction import induce
from unstencil.induction.field_profiles import with_habits
from unstencil.maintenance import regressions
from unstencil.maintenance.repair.column_profiles import ColumnProfile, of_fields
from unstencil.maintenance.repair.layout_markers import signs
from unstencil.maintenance.repair.new_layout import assembled
from unstencil.maintenance.repair.outcome import Match, Repair, judged
from unstencil.maintenance.repair.pairing import Pair
from unstencil.maintenance.repair.relocation import ListPair, Relocator
from unstencil.maintenance.repair.translation import Translator
from unstencil.model import MIN_PAGES_TO_LEARN
from unstencil.schemas.recognition import after_redesign
from unstencil.wrappers.columns import RecordList, present
from unstencil.wrappers.reading import is_expected
from unstencil.wrappers.wrapper import Wrapper

MAX_LAYOUTS = 4
"""Each layout costs a pass over every page, so the oldest is let go."""
_TOLD_APART = 0.7


def repair(
    old: Wrapper, changed: Sequence[Document], *, old_sample: Sequence[Document], before: Mapping[int, Document]
) -> Repair:
    """`before` has, for some of the changed pages by their index, the earlier fetch of the same URL."""
    if len({page.source for page in changed}) < MIN_PAGES_TO_LEARN:
        return Repair(old, refusal=f"there are fewer than {MIN_PAGES_TO_LEARN} different pages")
    layout, sample, before = _earlier_layout(old, old_sample, before)
    if not sample:
        return Repair(old, refusal="no earlier page of the template is left to compare them with")
    if changed[0].is_html != old.is_html:
        return Repair(old, refusal="the pages are in another markup language")
    was, learnt = old.layouts[layout], induce(changed, kind=old.kind)
    relocator, offered = Relocator(sample, changed, before), of_fields(learnt.fields, changed)
    lists = relocator.lists(present(was.lists), learnt.lists)
    fields = relocator.fields(present(was.fields), offered, lists.values())
    lost = of_fields([each for each in present(was.fields) if each.id not in fields and not each.noise], sample)
    _hide_known(offered, lost, relocator.translator)
    new = with_habits(
        assembled(was, replace(learnt, version=old.version + 1), offered, fields, lists, changed), changed
    )
    verdict = judged(was, Repair(new, tuple(_matches(was, fields, lists)), _gone(was, new)), len(changed))
    if verdict.refusal:
        return verdict._replace(wrapper=old)
    earlier = [replace(was, signs=signs(sample, changed)), *(each for each in old.layouts if each is not was)]
    new = replace(new, signs=signs(changed, sample), earlier=tuple(earlier[: MAX_LAYOUTS - 1]), notices=old.notices)
    new = after_redesign(old, replace(new, is_provisional=old.is_provisional), changed)
    pairs = [*fields.values(), *(pair for each in lists.values() for pair in each.columns.values())]
    doubt = verdict.doubt or next(_risks(old, was, new, pairs, changed, sample), None)
    return verdict._replace(wrapper=new, doubt=doubt)


def _hide_known(offered: Sequence[ColumnProfile], lost: Sequence[ColumnProfile], translator: Translator) -> None:
    """What the old pages had too was left out by learning from a full sample, and a repair's is no better."""
    theirs = {node for each in lost for node in translator.holders(each)}
    for each in offered:
        if not each.field.noise and (earlier := translator.earlier_holders(each)) and earlier.isdisjoint(theirs):
            each.field = replace(each.field, noise=True, reason="low_score")


def _risks(
    old: Wrapper,
    was: Wrapper,
    new: Wrapper,
    pairs: Sequence[Pair],
    changed: Sequence[Document],
    sample: Sequence[Document],
) -> Iterator[str]:
    """What may go wrong although the evidence is strong."""
    yield from (f"its {pair.old.field.name} may as well be {pair.rival}" for pair in pairs if pair.rival)
    yield from (f"{lost} is gone, and may be its new {heir}" for lost, heir in _renamed(was, new))
    if sum(new.layout_of(page) == 0 for page in changed) < _TOLD_APART * len(changed):
        yield "the changed pages cannot be told from the earlier ones"
    yield from (f"it would change earlier values of {name}" for name in regressions.altered(old, new, sample))


def _renamed(was: Wrapper, new: Wrapper) -> Iterator[tuple[str, str]]:
    """Each usual field that is gone, with a new one that has its kind of value. The two may be the same."""
    known, lost = {each.id for each in was.fields}, {each.id for each in new.fields if each.gone}
    novel = [each for each in new.fields if each.id not in known and not each.noise]
    for field in (each for each in was.fields if each.id in lost and is_expected(each) and each.sort):
        yield from ((field.name, each.name) for each in novel if each.sort == field.sort)


def _earlier_layout(
    old: Wrapper, sample: Sequence[Document], before: Mapping[int, Document]
) -> tuple[int, list[Document], dict[int, Document]]:
    """The layout that most of the earlier pages have, and those of them that have it."""
    pages = list({page.source: page for page in (*sample, *before.values())}.values())
    layouts = {page.source: number for page in pages if (number := old.layout_of(page)) is not None}
    layout = max(Counter(layouts.values()).most_common(1), default=(0, 0))[0]
    own = {number: page for number, page in before.items() if layouts.get(page.source) == layout}
    return layout, [page for page in pages if layouts.get(page.source) == layout], own


def _matches(was: Wrapper, fields: Mapping[str, Pair], lists: Mapping[str, ListPair]) -> Iterator[Match]:
    yield from (Match.of(each.name, fields[each.id]) for each in was.fields if each.id in fields and not each.noise)
    for records in (each for each in was.lists if each.id in lists and not each.noise):
        pairs, shown = lists[records.id].columns, [each for each in records.fields if not each.noise]
        columns = [Match.of(f"{records.name}.{each.name}", pairs[each.id]) for each in shown if each.id in pairs]
        is_sure = any(column.is_sure for column in columns)
        yield Match(records.name, f"{len(columns)} of its {len(shown)} columns were found", is_sure)
        yield from columns


def _gone(was: Wrapper, new: Wrapper) -> tuple[str, ...]:
    now = set(_shown(new))
    return tuple(name for name in _shown(was) if name not in now and name.partition(".")[0] in {name, *now})


def _shown(layout: Wrapper) -> Iterator[str]:
    for part in (each for each in layout.parts if not each.noise and not each.gone):
        yield part.name
        columns = part.fields if isinstance(part, RecordList) else ()
        yield from (f"{part.name}.{each.name}" for each in columns if not each.noise and not each.gone)
