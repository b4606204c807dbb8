"""What events say."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable, Sequence

from unstencil.maintenance.drift import MIN_PAGES, Drift
from unstencil.maintenance.repair import Repair
from unstencil.store.extraction.events import Notice

_NAMED = 3


def of_drifts(drifts: Sequence[Drift], refusal: str | None, displaced: Counter[str]) -> list[Notice]:
    """`refusal` says why the pages that do not fit are no redesign. `displaced` counts URLs by who has them now."""
    shown = [
        Notice("blocked", None, f"{one.message}, and are no redesign: {refusal}")
        if one.kind == "misfit" and refusal
        else Notice(one.kind, one.name, one.message)
        for one in drifts
    ]
    if displaced.total() >= MIN_PAGES:
        others = ", ".join(id for id, _ in displaced.most_common(3))
        message = f"{displaced.total()} of its URLs now give another kind of page ({others}), and keep their last rows"
        shown.append(Notice("blocked", None, message))
    return shown


def repaired(repair: Repair, version: int) -> Notice:
    return Notice("repaired", None, f"version {version} reads a new layout: {_tally(repair)}")


def proposed(repair: Repair, version: int) -> Notice:
    message = f"version {version} would read a new layout, and awaits review: {_tally(repair)}"
    return Notice("proposed", None, f"{message}; {repair.doubt}" if repair.doubt else message)


def would_alter(version: int, names: Sequence[str]) -> Notice:
    some = ", ".join(names[:_NAMED]) + (f" and {len(names) - _NAMED} more" if len(names) > _NAMED else "")
    return Notice("proposed", None, f"version {version} would change earlier values of {some}, and awaits review")


def gone(names: Iterable[str]) -> list[Notice]:
    return [Notice("gone", name, f"{name} is not on the pages of the new layout, and stays empty") for name in names]


def note(repair: Repair) -> str:
    """What is kept of a repair beside its version."""
    return json.dumps([one._asdict() for one in repair.matches])


def _tally(repair: Repair) -> str:
    return f"{len(repair.matches)} matched, {len(repair.gone)} gone"
