"""What came of a repair, and whether it can be trusted."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from unstencil.maintenance.repair.pairing import Pair
from unstencil.wrappers.reading import is_expected
from unstencil.wrappers.wrapper import Wrapper

_EXAMPLES = 3
_EXAMPLE_LENGTH = 80
_MIN_KEPT = 0.45
"""Pages that have less than this of what the template's pages had are something else."""
_STRONG_KEPT = 0.65
_STRONG_SURE = 0.7
_STRONG_PAGES = 5


class Match(NamedTuple):
    """A field, a list or a `LIST.COLUMN` that was found again. It holds only text and numbers."""

    name: str
    evidence: str
    is_sure: bool
    old_values: tuple[str, ...] = ()
    new_values: tuple[str, ...] = ()

    @classmethod
    def of(cls, name: str, pair: Pair) -> Match:
        before, now = (dict.fromkeys(cell.text[:_EXAMPLE_LENGTH] for cell in one.cells) for one in (pair.old, pair.new))
        # Values that both have go first, so that a reader sees the same on each side where the evidence says so.
        shared = dict.fromkeys(text for text in now if text in before)
        old, new = (tuple(shared | texts)[:_EXAMPLES] for texts in (before, now))
        evidence = f"{pair.evidence}; but it may as well be {pair.rival}" if pair.rival else str(pair.evidence)
        return cls(name, evidence, pair.evidence.is_sure and not pair.rival, old, new)


class Repair(NamedTuple):
    wrapper: Wrapper
    """The next version; or, with a refusal, the old wrapper as it was."""
    matches: tuple[Match, ...] = ()
    gone: tuple[str, ...] = ()
    doubt: str | None = None
    """Why it should not be used without a review."""
    refusal: str | None = None
    """Why the pages are no redesign of this template."""

    @property
    def is_strong(self) -> bool:
        return not self.doubt and not self.refusal


def judged(old: Wrapper, repair: Repair, pages: int) -> Repair:
    """The repair with its verdict, by how much of the old layout's content the new pages have."""
    shown = [part for part in old.parts if not part.noise and not part.gone]
    wanted = [part.name for part in shown if is_expected(part)] or [part.name for part in shown]
    matches = {match.name: match for match in repair.matches}
    kept = [matches[name] for name in wanted if name in matches]
    if not kept or len(kept) < _MIN_KEPT * len(wanted):
        lacking = ", ".join([name for name in wanted if name not in matches][:_EXAMPLES])
        count = f"the pages have only {len(kept)} of the template's {len(wanted)} usual fields"
        return Repair(old, refusal=f"{count} (they have no {lacking})" if lacking else count)
    return repair._replace(doubt=_weakness(kept, len(wanted), pages))


def _weakness(kept: Sequence[Match], wanted: int, pages: int) -> str | None:
    if pages < _STRONG_PAGES:
        return f"only {pages} pages have changed"
    if len(kept) < _STRONG_KEPT * wanted:
        return f"only {len(kept)} of the {wanted} usual fields were found"
    unsure = [match.name for match in kept if not match.is_sure]
    is_convincing = len(kept) - len(unsure) >= _STRONG_SURE * len(kept)
    return None if is_convincing else f"little speaks for its {', '.join(unsure[:_EXAMPLES])}"
