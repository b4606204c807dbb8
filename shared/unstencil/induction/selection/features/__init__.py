"""What can be measured of a candidate without knowing the truth. `weights.json` says what each measure is worth.

Lengths and counts are logarithms to base 2, and most other measures are shares.
"""

from __future__ import annotations

from collections.abc import Sequence

from unstencil.induction.candidates.candidate import Candidate
from unstencil.induction.context import Context
from unstencil.induction.selection.features.markup import Markup
from unstencil.induction.selection.features.outline import Outline
from unstencil.induction.selection.features.place import Place
from unstencil.induction.selection.features.rivals import Rivals
from unstencil.induction.selection.features.text import Text
from unstencil.induction.selection.features.values import of_parts, of_values

Features = dict[str, float]


def measure(candidates: Sequence[Candidate], context: Context) -> list[Features]:
    units = context.units
    outline, rivals = Outline(units, candidates), Rivals(candidates)
    markup, text = Markup(context, outline), Text(context, outline)
    place = None if units.are_records else Place(context, outline)
    measured = []
    for each in candidates:
        found = of_values(each, units) | of_parts(each) | markup.features(each) | text.of_label(each)
        if each.claims:
            found |= text.features(each) | rivals.features(each)
        measured.append(found | place.features(each) if place else found)
    return measured
