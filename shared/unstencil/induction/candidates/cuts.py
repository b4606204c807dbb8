"""Regions within a text: the template's words are cut from its ends, and it is split where it holds several values."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from unstencil.dom.document import Element
from unstencil.induction.candidates.candidate import Candidate, Label, LabelForm, Reading
from unstencil.induction.candidates.records import is_ingredients
from unstencil.induction.lexicon import AUTHOR_LABELS, JOINING_WORDS, QUALIFYING_WORDS, UNIT_WORDS
from unstencil.induction.units import NEARLY_ALL, Units
from unstencil.values import CURRENCY, PIECES, UNSPACED, Date, usual_shape
from unstencil.wrappers.rules.regions import Cut, tidy

MAX_LENGTH = 200
"""A longer text is prose, and stays whole."""

_TOKEN = re.compile(rf"\d+(?:[.,:]\d+)*|[{UNSPACED}]|[^\W\d{UNSPACED}]+|\s+|.")
_BRACKETS = {"(": ")", "[": "]", "（": "）", "“": "”", '"': '"', "「": "」"}
_SEPARATORS = ("\n", "|", "·", "•", "｜", " - ", " – ", " — ", " / ", " (", "（", ", ", "; ", ": ")
_TERM_SEPARATORS = (",", "、", "，", "／", "；", ";", "|", "·", " / ")
_JOINING_WORD = re.compile(r"(?=( [^\W\d_]{1,12} | [@#]))")
_WITHIN_A_VALUE = ("x", "X", "х")
_ENDS_LABEL = re.compile(r"[^\w\s.,'’\"“($#+−-]\s*$|\s[-–]\s*$")
_OPENS_TRAILER = re.compile(r"\s*(?:[|·•：»›]|:(?!\d))|\s+[-–—/]\s|\n")
_ENDS_IN_VALUE = re.compile(
    r"(?i)(?:\d\)?|https?://\S*|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:[a-z]{0,4}(?:ary|ber)|ch|il|e|y|ust)?\.?)"
    r" ?$"
)
"""An area code, an address's scheme or a month is the value's, though the whole sample shares it."""
_FIGURES = ("number", "money", "date", "time", "measure", "code", "phone")
_INDIVISIBLE = ("address", "email", "money", "time", "phone", "number")
_DAYS = re.compile(r"\d\d?\.? ?[-–] ?\d\d?\.? [^\W\d]+\.? \d{4}")
_MAX_PARTS = 6


def shared_edges(values: Sequence[str]) -> tuple[str, str]:
    """The template's text with which some different values begin and end."""
    if usual_shape(values[:6])[0] in _INDIVISIBLE and not any(value[0] in (*_BRACKETS, "#") for value in values):
        return "", ""
    if all(value[0] in "★☆⭐" for value in values):
        return "", ""
    prefix = _common_edge(values, 1)
    suffix = _common_edge([value.removeprefix(prefix) for value in values], -1)
    if (prefix or suffix) and (date := PIECES["date"].search(values[0])):  # Dates of one month share their ends.
        prefix = prefix[: date.start()]
        suffix = suffix[max(0, len(suffix) - len(values[0]) + date.end()) :]
        suffix = "" if Date().parse(values[0][date.start() :]) else suffix  # Its time and its zone belong to it.
    middle = values[0].removeprefix(prefix).removesuffix(suffix)
    for opening, closing in _BRACKETS.items():  # A bracket is cut away only together with its partner.
        if middle.count(opening) > middle.count(closing) and closing in suffix:
            suffix = suffix.partition(closing)[2]
        if middle.count(closing) > middle.count(opening) and opening in prefix:
            prefix = prefix.rpartition(opening)[0]
    return prefix, suffix


def _common_edge(values: Sequence[str], direction: int) -> str:
    """The longest run of whole tokens with which nearly all the values begin (1) or end (-1)."""
    needed = max(2, NEARLY_ALL * len(values))
    if max(Counter(value[:1] if direction > 0 else value[-1:] for value in values).values()) < needed:
        return ""
    tokens = [_TOKEN.findall(value[:200] if direction > 0 else value[-200:])[::direction] for value in values]
    edge: list[str] = []
    while True:
        counts = Counter(each[len(edge)] for each in tokens if len(each) > len(edge) + 1)
        token, count = counts.most_common(1)[0] if counts else ("", 0)
        if count < needed or re.fullmatch(f"{CURRENCY}+", token):
            return "".join(edge[::direction])
        tokens = [each for each in tokens if each[len(edge) : len(edge) + 1] == [token]]
        edge.append(token)


def trimmed(whole: Candidate, units: Units) -> Candidate:
    """Without the template's words at its ends. A value keeps its unit, its sign and a qualifier such as "from"."""
    values = whole.examples
    if (
        len(values) < 2
        or whole.length > 2 * MAX_LENGTH
        or whole.rule.take != "first"
        or whole.rule.joined
        or whole.reading in (Reading.LINK, Reading.IMAGE)
        or values[0].startswith("/")
    ):
        return whole
    label = whole.label
    opening = _own_opening(whole, units)
    is_its_value = label and label.form is not LabelForm.AFFIX and whole.length > 0.9 * label.value_length
    if label and is_its_value and (label.is_marked or len(label.peers) > 2) and not opening:
        return whole  # The template's words are in the label.
    prefix, suffix = shared_edges([value.removeprefix(opening).lstrip(" ") for value in values])
    prefix = opening + " " * (bool(prefix) and values[0][len(opening) :][:1] == " " and bool(opening)) + prefix
    if not (prefix or suffix) or (label and is_its_value and label.is_marked and "\n" in suffix):
        return whole  # A label speaks of all its lines.
    shape = usual_shape(value.removeprefix(prefix).removesuffix(suffix).strip() for value in values[:6])[0]
    is_figure = shape in _FIGURES
    if not all(value.startswith(prefix) for value in values) and not _ENDS_LABEL.search(prefix):
        prefix = ""
    if _ENDS_IN_VALUE.search(prefix):
        prefix = prefix[: max(map(prefix.rfind, ":：\n")) + 1] if "/" not in prefix else ""
    is_bracketed = _BRACKETS.get(prefix.rstrip()[-1:]) == suffix.lstrip()[:1]
    if whole.aspect == "rating" and whole.rule.read == "@class":
        prefix = prefix[: prefix.rfind(" ") + 1]  # The type reads `rating-45` by its word.
    elif not is_bracketed:
        prefix = _label_in(prefix, is_figure, opening)
        is_named = bool(prefix.strip("#") or is_its_value or any(step.column for step in whole.rule.path))
        suffix = _trailer_in(suffix, shape == "number" and not is_named, is_figure)
    cuts = [Cut("strip", mark, nth) for edge, nth in ((prefix, 1), (suffix, -1)) if (mark := tidy(edge.strip()))]
    if not cuts or not (value := whole.region(cuts, units)).texts:
        return whole
    words = (prefix if re.search(r"\w", prefix) else suffix * is_figure).strip(" \n:：()[]").rpartition("\n")[2]
    if words and whole.is_text and not _is_end_of_sentence(suffix) and not (label and label.is_marked and is_its_value):
        value.label = Label(words, LabelForm.AFFIX, whole.slot.first, prefix.rstrip()[-1:] in (":", "："))
        value.label.value_length = value.length
    return value


def without_opening_words(value: Candidate, units: Units) -> Iterator[Candidate]:
    """Words that begin every value may be a label with no colon, as in "Published 3 May", or the values' own."""
    is_short_text = value.claims and value.rule.take == "first" and value.length < 80 and not value.rule.joined
    if not is_short_text or value.label or value.distinct < 3 or value.slot.first.tag == "title":
        return
    words = shared_edges(value.examples)[0].rpartition(" ")[0]
    is_label = words[:1].isupper() and words.replace(" ", "").isalpha() and words.count(" ") < 3
    is_phrase = words.rpartition(" ")[2] in JOINING_WORDS and not value.examples[0][len(words) + 1 :][:1].isdigit()
    is_sentence = is_phrase or value.examples[0].endswith((".", "!"))
    is_label = is_label and not _ENDS_IN_VALUE.search(words)
    if is_label and not is_sentence and words.casefold() not in JOINING_WORDS | QUALIFYING_WORDS:
        rest = value.region([Cut("strip", words)], units)
        if rest.texts:
            rest.label = Label(words, LabelForm.AFFIX, value.slot.first, value_length=rest.length)
            yield rest


def _own_opening(whole: Candidate, units: Units) -> str:
    """Words with a text node to themselves that begin every value. A value's own first words would not have one."""
    nodes = [units.nodes_in(start, start + 1) for _, start, _ in whole.claims[:4]]
    text = nodes[0][0].text if nodes and nodes[0] else ""
    if len(text) < 2 or not any(map(str.isalpha, text)) or re.fullmatch(CURRENCY, text) or not all(nodes):
        return ""
    is_shared = all(each[0].text == text for each in nodes) and all(
        each.startswith(text) and each != text for each in whole.examples
    )
    return text if is_shared and units.builds[nodes[0][0].element].tag != "a" else ""


def _label_in(prefix: str, is_figure: bool, opening: str) -> str:
    """Words that merely happen to begin each value, such as "The", are no label."""
    is_own_text = bool(opening) and prefix.strip() == opening
    kept = re.search(r"(?:[<>~≈≤≥+−]|(?<![\w-])-(?!\s)|\b\w+(?: to)?\.?)\s*$", prefix)
    if is_figure and kept and (not kept[0][0].isalpha() or kept[0].strip(" .").casefold() in QUALIFYING_WORDS):
        return prefix[: kept.start()]
    is_signed = prefix.strip().casefold() in AUTHOR_LABELS
    is_glued = prefix[-1:].isascii() and (prefix[-1:].isalnum() or prefix[-1:] in "-_./") and not is_own_text
    if not is_glued and (is_figure or is_own_text or is_signed or _ENDS_LABEL.search(prefix)):
        return prefix
    ends = [match.end() for match in re.finditer(r"[:：|·•»\n]|\bby\b|^\W+" + r"| " * is_figure, prefix, re.IGNORECASE)]
    return prefix[: max([len(opening), *ends])]


def _is_end_of_sentence(suffix: str) -> bool:
    return suffix.startswith(" ") and suffix.endswith(".") and suffix.count(" ") > 2 and not re.search(r"\d", suffix)


def _trailer_in(suffix: str, may_be_counted: bool, is_figure: bool) -> str:
    """What is set off from the value, such as the site's name, or the word for what a number counts."""
    first = (suffix.split() or [""])[0].strip(".,").casefold()
    if may_be_counted and suffix[:1] == " " and first.isalpha() and len(first) > 3 and first not in UNIT_WORDS:
        return suffix
    if is_figure and _is_end_of_sentence(suffix) and first not in UNIT_WORDS:
        return suffix
    if (not any(map(str.isalnum, suffix)) and "(" in suffix) or (is_figure and suffix.startswith((", ", "（"))):
        return suffix
    if opening := _OPENS_TRAILER.search(suffix):
        return suffix[opening.start() :]
    return suffix[suffix.index(" (") :] if " (" in suffix and suffix.endswith(")") and len(suffix) > 8 else ""


def parts(whole: Candidate, units: Units, depth: int = 0) -> Iterator[Candidate]:
    """The values of a short text that holds several. Each knows what must be kept with it."""
    if whole.distinct < 2 or whole.rule.take != "first" or whole.reading is Reading.PROSE or whole.length > MAX_LENGTH:
        return
    date = PIECES["date"].search(whole.examples[0]) if whole.shape == "date" else None
    is_dated = date and date.start() < 12 and not _JOINING_WORD.search(whole.examples[0], 0, date.start())
    if _DAYS.fullmatch(whole.examples[0]):
        return
    is_one = (whole.shape in _INDIVISIBLE and whole.shape != "money") or is_dated
    if is_one and whole.shapes[1] > NEARLY_ALL:
        return
    if 2 * sum(each.endswith(".") and each.count(" ") > 8 for each in whole.examples) > len(whole.examples):
        return  # Sentences.
    for ways in _splits(whole.examples, at_words=not depth and not whole.examples[0].endswith((".", "!", "?"))):
        found = [part for cuts in ways if (part := trimmed(whole.part(cuts, units), units)).texts]
        mark_is_line = ways[0][0].mark == "\n" or len(found) < 3
        for part in found:
            part.fellows = [each for each in found if each is not part]
            whole.parts.append(part)
            yield part
            if not depth and mark_is_line:
                yield from parts(part, units, depth + 1)
    for kind in ("date", "money") if whole.shapes[1] < 1 or whole.shape not in ("date", "money") else ():
        if sum(len(PIECES[kind].findall(each)) == 1 for each in whole.examples) >= NEARLY_ALL * len(whole.examples):
            piece = whole.part([Cut("take", kind)], units)
            is_all = all(
                units.varying(*a[1:]) <= b.end - b.start for a, b in zip(whole.claims, piece.claims, strict=False)
            )
            piece.fellows = [] if is_all else [whole]
            whole.parts.append(piece)
            yield piece


def _splits(values: Sequence[str], *, at_words: bool) -> Iterator[list[list[Cut]]]:
    """For the two strongest separators that most values have, the cuts that give each part."""
    words = Counter(word for value in values for word in set(_JOINING_WORD.findall(value)))
    joining = [
        word
        for word, count in words.most_common(2)
        if at_words
        and word.strip() not in _WITHIN_A_VALUE
        and count == len(values) > 2
        and not any(value.endswith(word + values[0].rpartition(word)[2]) for value in values[1:3])
    ]
    usual = (mark for mark in (*_SEPARATORS, *joining) if 2 * sum(mark in value for value in values) >= len(values))
    is_plain = any(all(mark in each for each in values) for mark in _SEPARATORS[:5])  # A line's end, or a bar.
    for mark in islice(usual, 1 if is_plain else 2):
        counts = Counter(value.count(mark) for value in values)
        if any(mark in piece[0] for kind in ("date", "range") for piece in PIECES[kind].finditer(values[0])):
            continue
        if max(counts) >= _MAX_PARTS + 4 or (mark == ", " and len(counts) > 1 and not at_words):
            continue
        if len(counts) == 1 and (count := max(counts)) < _MAX_PARTS:
            middle = [[Cut("after", mark, n), Cut("until", mark)] for n in range(1, count)]
            ways = [[Cut("until", mark)], *middle, [Cut("after", mark, count)]]
        else:
            ways = [[Cut("until", mark)], [Cut("after", mark)]]
            if max(counts) > 1 and min(counts) > 0:
                yield _closed([[Cut("before", mark, -1)], [Cut("after", mark, -1)]], mark)
        yield _closed(ways, mark)


def _closed(ways: list[list[Cut]], mark: str) -> list[list[Cut]]:
    """A part that a bracket opened loses the one that closes it."""
    closing = _BRACKETS.get(mark.strip())
    return [ways[0], *([*cuts, Cut("strip", closing, -1)] for cuts in ways[1:])] if closing else ways


def _has_a_line_each(items: Element, column: Candidate) -> bool:
    return 1 < len(items) == next(iter(column.texts.values()))[0].count("\n") + 1


def as_terms(column: Candidate) -> Candidate:
    """A labelled value such as `Drama, Horror` is several, if their number varies and they recur in other company."""
    if column.rule.take == "first" and column.is_text and not column.rule.joined:
        lines = replace(column, rule=column.rule._replace(take="all", split="\n"))
        lines.texts = {unit: texts[0].split("\n") for unit, texts in column.texts.items()}
        holder = column.slot.first.getnext() if column.rule.read == "following-text" else column.slot.first
        if is_ingredients(lines) or (
            holder is not None and holder.tag in ("ul", "ol") and _has_a_line_each(holder, column)
        ):
            return lines
    is_one_text = column.rule.take == "first" and column.is_text and not column.rule.joined
    if not is_one_text or column.shape not in ("words", "prose") or not column.label or column.slot.first.tag == "h1":
        return column
    for mark in _TERM_SEPARATORS:
        terms = [[tidy(term.strip()) for term in value.split(mark)] for value in dict.fromkeys(column.values)]
        counts = Counter(term for each in terms for term in each)
        is_plural = column.label.text.endswith("s") and not column.label.text.endswith(("ss", "us"))
        recur = len(counts) < 0.8 * counts.total() and len(set(map(len, terms))) > 1
        are_short = all(0 < len(term) < 50 and term.count("(") == term.count(")") for term in counts)
        is_figure = any(re.search(r"\d,\d", value) for value in column.values)
        is_seen = counts.total() > len(terms)
        is_foreseen = (
            column.label.is_marked
            and mark == ","
            and not any(other in value for other in _TERM_SEPARATORS for value in counts)
        )
        if (recur or (is_plural and (is_seen or is_foreseen))) and are_short and not is_figure:
            return replace(column, rule=column.rule._replace(take="all", split=mark))
    return column
