"""Measures of a candidate's values: how often it has one, how they vary, and what they look like."""

from __future__ import annotations

from itertools import islice, pairwise
from math import log2
from statistics import fmean

from unstencil.induction.candidates.candidate import Candidate
from unstencil.induction.lexicon import ACTION_WORDS
from unstencil.induction.units import Units
from unstencil.values import shape_of

_ENDS_SENTENCE = tuple('.!?。！？”"')
_SEPARATORS = {"\n": "line", ",": "comma", ";": "comma", ":": "colon", "(": "bracket", "（": "bracket"}
_SEPARATORS |= dict.fromkeys("|·•｜", "bar") | dict.fromkeys("-–—/", "dash")

_Look = tuple[str, bool, int, int]


def of_values(candidate: Candidate, units: Units) -> dict[str, float]:
    examples, counts = candidate.examples, [len(each) for each in candidate.texts.values()]
    lengths, total, share = sorted(map(len, examples)), sum(counts), 1 / len(examples)
    found = {
        f"reading.{candidate.reading}": 1,
        "of_records": units.are_records,
        "units": log2(min(len(units), 12)),
        "fill": len(counts) / len(units),
        "variety": (candidate.distinct - 1) / max(1, len(counts) - 1) if units.can_compare else 1,
        "constant": candidate.distinct == 1 and units.can_compare,
        "length": log2(candidate.length),
        "length_spread": log2(lengths[-1] / lengths[0]),
        f"shape.{candidate.shape}": 1,
        "one_shape": candidate.shapes[1],
        "lines": log2(1 + share * sum([each.count("\n") for each in examples])),
        "words": log2(1 + share * sum([each.count(" ") for each in examples])),
        "sentences": share * sum([each.endswith(_ENDS_SENTENCE) for each in examples]),
        "lower_case": share * sum([each[0].islower() for each in examples]),
        "opens_with_digit": share * sum([each[0].isdigit() for each in examples]),
        "digits": share * sum([any(map(str.isdigit, each[:40])) for each in examples]),
        "colons": share * sum([":" in each[:60] for each in examples]),
        "action": not ACTION_WORDS.isdisjoint(examples[0][:40].casefold().split()[:3]),
        "values": log2(total / len(counts)),
        "values_vary": 1 - max(map(counts.count, set(counts))) / len(counts),
        "values_fixed": min(len(counts), 12) if len(set(counts)) == 1 < counts[0] else 0,
        "values_differ": len(set(candidate.values)) / total if total > len(counts) else 1,
    }
    if not candidate.claims:
        hosts = {each.split("/")[2] for each in examples if "://" in each[:8]}
        return found | {"hosts": share * len(hosts), "query": 2 * sum("?" in each for each in examples) > len(examples)}
    if len(examples) > 1:
        found["looks_differ"] = 1 - fmean([_likeness(*pair) for pair in pairwise(map(_look, examples[:6]))])
    return found | _of_several(candidate) if total > len(counts) else found


def _of_several(candidate: Candidate) -> dict[str, float]:
    """The values of a series are like their neighbours. Unlike facts are more like those at their place elsewhere."""
    rows = list(islice((each[:6] for each in candidate.texts.values() if len(each) > 1), 5))
    if len(rows) < 2:
        return {}
    looks = [list(map(_look, row[:4])) for row in rows]
    beside = fmean([_likeness(*pair) for row in looks for pair in pairwise(row)])
    elsewhere = fmean([_likeness(*pair) for two in pairwise(looks) for pair in zip(*two, strict=False)])
    openings = [a[:4] == b[:4] for two in pairwise(rows) for a, b in zip(*two, strict=False)]
    return {"like_neighbours": beside, "like_by_place": elsewhere - beside, "same_openings": fmean(openings)}


def _look(text: str) -> _Look:
    return shape_of(text[:130].replace("\n", " ")), text[0].isdigit(), len(text).bit_length(), text.count("\n")


def _likeness(a: _Look, b: _Look) -> float:
    return ((a[0] == b[0]) + (a[1] == b[1]) + (a[2] == b[2]) + (a[3] == b[3])) / 4


def of_parts(candidate: Candidate) -> dict[str, float]:
    """Of a text that may be split, or of one of its parts."""
    found: dict[str, float] = {}
    if parts := candidate.parts:
        found |= {
            "parts.fill": max(len(each.texts) for each in parts[1:] or parts) / len(candidate.texts),
            "parts.typed": max(each.shapes[1] * (each.shape not in ("words", "prose")) for each in parts),
            "parts.steady": len({each.count(parts[0].rule.cuts[-1].mark) for each in candidate.examples}) < 3,
            "parts.labelled": any(each.label for each in parts),
            f"parts.by.{_separator(parts[0])}": 1,
        }
    if whole := candidate.whole:
        all_parts = (candidate, *candidate.fellows)
        found |= {
            "part.share": candidate.length / whole.length,
            "part.fill": len(candidate.texts) / len(whole.texts),
            "part.of_part": bool(whole.whole),
            "part.of_several_shapes": len({each.shape for each in all_parts}) > 1,
            f"parts.by.{_separator(candidate)}": 1,
            "part.least_fill": min(len(each.texts) for each in all_parts) / len(whole.texts),
            "part.of_length": log2(whole.length),
        }
    return found


def _separator(part: Candidate) -> str:
    cut = part.rule.cuts[len(part.whole.rule.cuts) if part.whole else 0]
    return "shape" if cut.operation == "take" else _SEPARATORS.get(cut.mark.strip(" "), "word")
