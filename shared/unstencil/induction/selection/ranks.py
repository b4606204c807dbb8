"""Which reading of a text is right, where that holds on every site and so is not left to the fitted weights."""

from __future__ import annotations

from collections.abc import Mapping

from unstencil.induction.candidates.candidate import Candidate
from unstencil.induction.selection.features import Features
from unstencil.induction.selection.features.listness import LIST
from unstencil.induction.selection.wholes import put_wholes_first

_AGAINST, _FOR = 4.0, 2.0
"""What a misreading loses in rank, and a plain reading gains. A misreading still gets text that nothing else takes."""

Known = Mapping[Candidate, Features]
"""Each candidate's features. One that it lacks is 0."""


def constrain_ranks(known: Known) -> None:
    for candidate, has in known.items():
        is_named_figure = has["label.affix"] and has["digits"] > 0.9 and has["fill"] > 0.9
        is_usual_fact = (has["is_fact"] or is_named_figure) and has["fill"] >= 0.5 and has["length"] < 7
        candidate.may_be_in_prose = bool(has["is_subject"] or is_usual_fact or (has["itemprop"] and has["length"] < 6))
        candidate.is_struck = has["struck"] > 0.9 and has["in_record"] < LIST
        candidate.rank += _FOR * (candidate.aspect == "address") - _AGAINST * _is_misreading(candidate, has)
    put_wholes_first(known)


def _is_misreading(candidate: Candidate, has: Features) -> bool:
    return bool(has["in_typed_value"] or (has["many"] and has["struck"] > 0.1) or is_trail(has))


def is_trail(has: Features) -> bool:
    """Whether it is the steps of a breadcrumb trail in one text."""
    return bool(has["zone.trail"] and has["reading.element"] and has["nodes"] > 1.9)
