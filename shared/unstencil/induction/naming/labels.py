"""What a page calls a value in words that its readers see."""

from __future__ import annotations

import re

from unstencil.induction.candidates.candidate import Candidate, Label, LabelForm
from unstencil.induction.context import Context
from unstencil.induction.lexicon import (
    ACTION_WORDS,
    AUTHOR_LABELS,
    JOINING_WORDS,
)
from unstencil.wrappers.rules.elements import Run
from unstencil.wrappers.rules.grids import grid_of
from unstencil.wrappers.rules.regions import tidy

_BY = re.compile(rf"(?:(?<!ed )|(?<=posted )|(?<=published ))\b(?:{'|'.join(sorted(AUTHOR_LABELS))})\s*$")


class Labels:
    def __init__(self, context: Context) -> None:
        self._context, self._units = context, context.units

    def of(self, column: Candidate) -> str:
        """The label, unless it is merely the text that happens to stand before the value."""
        if column.rule.path and (header := column.rule.path[0].column) and not column.whole:
            return f"{self._upper_header(column, header)} {header}".lstrip()
        label = column.label
        words = label.text.casefold().split() if label else []
        if not label or not words or len(words) > 7 or (not label.is_marked and words[0] in ACTION_WORDS):
            return ""
        if not label.is_marked and label.form is not LabelForm.AFFIX and any(map(str.isdigit, words)):
            return ""  # Another value, which happens to recur.
        if words[-1] in AUTHOR_LABELS and column.shape == "words" and (len(words) == 1 or words[0] in AUTHOR_LABELS):
            return "author"
        if all(word in JOINING_WORDS for word in words) or not any(map(str.isalpha, label.text)):
            return ""
        if (label.claims and self._is_a_step(label)) or self._is_trail_start(column):
            return ""
        parent = label.element.getparent()
        unit = column.claims[0].unit if column.claims else -1
        own = len(label.text) + sum(map(len, column.texts.get(unit, ())))
        around = self._units.text.of(parent) if parent is not None else ""
        is_alone_with_it = len(around) <= max(own, len(label.text) + column.length) + 6
        is_sure = label.is_marked or is_alone_with_it or len(label.peers) > 2 or label.form is LabelForm.AFFIX
        return re.sub(r"(?i) icon$", "", label.text) if is_sure else ""

    def _upper_header(self, column: Candidate, header: str) -> str:
        """`Home` and `Away` tell apart the two columns `W` under them."""
        nth, row = column.rule.path[0].nth, self._units.scopes[column.slot.members[0].unit]
        table = next(column.slot.first.iterancestors("table"), None)
        if not nth or table is None or not isinstance(row, Run) or len(places := row.columns.get(header, [])) < nth:
            return ""
        above = grid_of(table).headers[-2:-1]
        return "".join(above[0][places[nth - 1] :][:1]) if above else ""

    def is_plain(self, column: Candidate) -> bool:
        """Words that merely stand near a value say less than that it is a price or a date."""
        if not (label := column.label) or (column.rule.path and column.rule.path[0].column):
            return True
        if label.form in (LabelForm.BEFORE, LabelForm.AFFIX):
            return label.is_marked and label.form is LabelForm.AFFIX
        is_caption = label.form in (LabelForm.INLINE, LabelForm.BELOW) or label.element.tag in ("th", "dt", "td")
        has_colon = ":" in self._units.text.of(label.element) or "：" in self._units.text.of(label.element)
        return is_caption or has_colon or len(label.peers) > 1 or column.shape not in ("money", "date")

    def follows_by(self, column: Candidate) -> bool:
        """Whether it follows "By" or "Written by", which "Directed by" is not."""
        before = (self._units.text.text[max(0, start - 20) : start].casefold() for _, start, _ in column.claims[:3])
        return column.shape == "words" and all(map(_BY.search, before))

    def words_before(self, column: Candidate) -> str:
        """A word or two of the template that lead up to the value in its line, with no element or colon."""
        found = set()
        for _, start, _ in column.claims[:3] if column.length < 60 and column.rule.take == "first" else ():
            nodes = self._units.nodes_in(max(0, start - 20), start)[-1:]
            is_own = nodes and nodes[0].is_tail and "\n" not in self._units.text.text[nodes[0].start : start]
            found.add(tidy(nodes[0].text).casefold() if is_own else "")
        words = found.pop() if len(found) == 1 and self._units.can_compare else ""
        is_name = words.replace(" ", "").isalpha() and words.count(" ") < 2 and JOINING_WORDS.isdisjoint(words.split())
        return words if is_name and column.distinct > 1 else ""

    def _is_trail_start(self, column: Candidate) -> bool:
        label = column.label
        return bool(label and not label.is_marked and "trail" in self._context.zones(column.slot.first))

    def _is_a_step(self, label: Label) -> bool:
        """A link before a value, as in a trail or a row of buttons, does not say what the value is."""
        _, start, end = label.claims[0]
        text = self._units.text
        is_linked = text.linked[start : start + 1] == b"\1" and label.element.tag not in ("th", "td", "dt")
        return not text.has_colon(start, end) and (is_linked or "trail" in self._context.zones(label.element))


def is_fact(column: Candidate) -> bool:
    return bool(column.label and column.label.is_marked and len(column.label.peers) > 1)
