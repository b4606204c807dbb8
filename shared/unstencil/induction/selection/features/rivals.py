"""Candidates that read the very same text in some units are rivals. The more complete is usually right."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence

from unstencil.induction.candidates.candidate import Candidate, Reading

_MAX_RIVALS = 12


class Rivals:
    def __init__(self, candidates: Sequence[Candidate]) -> None:
        self._spans = {each: _spans_of(each) for each in candidates if each.claims}
        self._readers: dict[tuple[int, int], list[Candidate]] = defaultdict(list)
        for each, spans in self._spans.items():
            for span in spans.values():
                self._readers[span].append(each)

    def features(self, candidate: Candidate) -> dict[str, float]:
        """The most that a rival has beyond the candidate, and the other way round, as shares of the units."""
        own = self._spans[candidate]
        agreeing = Counter(each for span in own.values() for each in self._readers[span] if each is not candidate)
        found: dict[str, float] = defaultdict(float)
        for rival, same in agreeing.most_common(_MAX_RIVALS):
            theirs = self._spans[rival]
            if 4 * same < len(own) or (rival.reading is Reading.LIST) != (candidate.reading is Reading.LIST):
                continue
            both = [(span, theirs[unit]) for unit, span in own.items() if unit in theirs and span != theirs[unit]]
            wider = sum(b[0] <= a[0] and a[1] <= b[1] for a, b in both)
            narrower = sum(a[0] <= b[0] and b[1] <= a[1] for a, b in both)
            if wider + narrower < len(both) * 0.8:
                continue
            shares = {
                "rival.wider": wider / len(own) * (not narrower),
                "rival.narrower": narrower / len(own) * (not wider),
                "rival.more_units": len(theirs.keys() - own.keys()) / len(theirs) * (own.keys() <= theirs.keys()),
                "rival.fewer_units": len(own.keys() - theirs.keys()) / len(own) * (theirs.keys() <= own.keys()),
            }
            is_alike = (
                rival.shape == candidate.shape and rival.shapes[1] > 0.8 and rival.rule.take == candidate.rule.take
            )
            if not both and is_alike and not rival.slot.by_place and not rival.rule.cuts[len(candidate.rule.cuts) :]:
                shares["rival.completes"] = shares["rival.more_units"]
            found.update((name, max(found[name], share)) for name, share in shares.items())
        return found


def _spans_of(candidate: Candidate) -> dict[int, tuple[int, int]]:
    """In each unit, from its first value to its last."""
    starts = {claim.unit: claim.start for claim in reversed(candidate.claims)}
    return {claim.unit: (starts[claim.unit], claim.end) for claim in candidate.claims}
