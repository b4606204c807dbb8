"""Which column names the subject of a page or of a record."""

from __future__ import annotations

from collections.abc import Sequence

from unstencil.induction.candidates.candidate import Candidate
from unstencil.induction.context import Context
from unstencil.induction.lexicon import (
    HEADINGS,
    essence,
)
from unstencil.induction.naming.classes import Classes, with_parents
from unstencil.induction.naming.labels import Labels, is_fact


class Titles:
    def __init__(self, context: Context, labels: Labels, classes: Classes) -> None:
        self._context, self._units, self._labels, self._classes = context, context.units, labels, classes

    def among(self, shown: Sequence[Candidate]) -> Candidate | None:
        texts = [each for each in shown if each.is_text and not each.records]
        return self._title(texts) or self._title_of_picture(shown, texts)

    def _title(self, texts: Sequence[Candidate]) -> Candidate | None:
        single = [each for each in texts if each.rule.take == "first" and each.length < 250]
        if not self._units.pages[0].is_html:
            return None
        if self._units.are_records:
            named = (each for each in single if not each.rule.path[:1] or not each.rule.path[0].column)
            free = [each for each in named if each.shape == "words" and not self._labels.of(each) and not each.whole]
            free = [each for each in free if set(self._classes.roles(each)) <= {"title", "name", "headline"}]
            headed = (each for each in free if any(one.tag in HEADINGS for one in with_parents(each.slot.first, 2)))
            linked = (
                each
                for each in free
                if self._units.text.linked[each.claims[0].start] and each.distinct > len(each.texts) / 3
            )
            stressed = (each for each in free if each.slot.first.tag in ("b", "strong") and each.length > 8)
            first = min(linked, key=lambda each: each.claims[0].start, default=None)
            opening = (each for each in free if self._opens_record(each) and not self._classes.are_comments)
            return next(headed, None) or first or next(stressed, None) or next(opening, None)
        subjects = self._context.subjects

        def agreement(column: Candidate) -> float:
            keys = ((essence(texts), subjects[unit]) for unit, texts in column.texts.items())
            return sum(
                len(key) / len(subject) for key, subject in keys if key in subject and subject.startswith(key[:3])
            )

        best = max(single, key=agreement, default=None)
        return best if best and agreement(best) > 0.3 * len(subjects) else self._first_name(single)

    def _opens_record(self, column: Candidate) -> bool:
        is_first = all(start == self._units.spans[unit].start for unit, start, _ in column.claims[:5])
        return (
            is_first
            and column.distinct > len(column.texts) / 2
            and not any(self._classes.words_near(column.slot.first, 0))
        )

    def _first_name(self, texts: Sequence[Candidate]) -> Candidate | None:
        """Without a heading, a page opens with its subject: some words of its own, with no label."""
        usual = [each for each in texts if each.claims and each.distinct > 0.8 * len(self._units) > 2]
        first = min(usual, key=lambda each: each.claims[0].start, default=None)
        is_name = first and first.shape == "words" and first.length < 80 and not is_fact(first)
        return first if first and is_name and set(self._classes.roles(first)) <= {"title", "name"} else None

    def _title_of_picture(self, shown: Sequence[Candidate], texts: Sequence[Candidate]) -> Candidate | None:
        if not self._units.are_records or any(each.shape == "words" for each in texts):
            return None
        return next((each for each in shown if each.rule.read in ("@title", "@alt")), None)
