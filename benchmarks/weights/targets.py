"""How much a person wants each candidate, by a site's labelled table: 1 for a wanted column, and 0 for junk."""

import re
import unicodedata
from collections import defaultdict
from functools import lru_cache
from statistics import fmean

import numpy as np

from benchmarks.weights.examples import FINE, Example

_NUMBER = re.compile(r"\d(?:[\d.,' ]*\d)?")


@lru_cache(maxsize=200_000)
def _key(text):
    """Of an address its last step, since it may be relative or absolute; of any text only the letters and digits."""
    if " " not in text and (("/" in text and text[:1] not in "0123456789") or text.endswith((".jpg", ".png", ".html"))):
        text = text.partition("?")[0].rstrip("/").rpartition("/")[2] or text
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold()) or text


@lru_cache(maxsize=20_000)
def _shingles(key):
    return {key[n : n + 5] for n in range(len(key) - 4)}


def _agreement(ours, theirs):
    """From 0 to 1, for the values of one page. A long text counts by how much of it is the same."""
    our, their = "".join(map(_key, ours)), "".join(map(_key, theirs))
    if our == their:
        return 1.0
    if len(their) > 120 and 0.7 < len(our) / len(their) < 1.4 and (our[40:60] in their or their[-60:-40] in our):
        a, b = _shingles(our), _shingles(their)
        return max(0.0, 1 - 3 * len(a ^ b) / (len(a) + len(b)))
    if len(ours) == len(theirs) == 1:
        is_bare_number = len(their) < 30 and our.isdecimal() and [*map(_key, _NUMBER.findall(theirs[0]))] == [our]
        return 0.8 * is_bare_number
    a, b = set(map(_key, ours)), set(map(_key, theirs))
    return 2 * len(a & b) / (len(a) + len(b))


def _f1(ours, theirs):
    shared = [unit for unit in ours if unit in theirs]
    if not any(_agreement(ours[unit], theirs[unit]) for unit in shared[:3]):
        return 0.0
    return 2 * sum(_agreement(ours[unit], theirs[unit]) for unit in shared) / (len(ours) + len(theirs))


def _rows_held(texts, rows):
    """The share of a list's records that hold their rows of the truth."""
    held = 0
    for unit in texts.keys() & rows.keys():
        if 0.7 < len(texts[unit]) / len(rows[unit]) < 1.5:
            records, found = list(map(_key, texts[unit])), set()
            for row in rows[unit][:10]:
                values = [_key(value) for values in row for value in values if "/" not in value or " " in value]
                found.add(
                    next(
                        (
                            n
                            for n, record in enumerate(records)
                            if n not in found and 2 * sum(v in record for v in values) > len(values)
                        ),
                        None,
                    )
                )
            counts = sorted((len(records), len(rows[unit])))
            held += len(found - {None}) / len(rows[unit][:10]) * counts[0] / counts[1]
    return 2 * held / (len(texts) + len(rows))


class Truth:
    """A site's labelled table, for the pages with these names. Each column or list of it is an item."""

    def __init__(self, table, names):
        self._table = table
        self.fields, self.rows, self._cells = defaultdict(dict), defaultdict(dict), defaultdict(dict)
        for unit, page in enumerate(table["pages"][name] for name in names):
            for name, values in page["fields"].items():
                self.fields[name][unit] = values
            for name, rows in page["lists"].items():
                self.rows[name][unit] = [list(row.values()) for row in rows]
                for row in rows:
                    for column, values in row.items():
                        self._cells[name, column].setdefault(unit, []).append(values)

    def examples(self, survey):
        """The page's table, and that of each wanted list for which there is a candidate."""
        if survey.candidates:
            yield Example(survey, list(self._items(survey.candidates)))
        for name, rows in self.rows.items():
            offers = [(_rows_held(each.texts, rows), each) for each in survey.candidates if each.records]
            held, records = max(offers, key=lambda offer: offer[0], default=(0, None))
            if held > 0.8 and self._table["lists"][name]["want"]:
                inner = survey.of_records(records)
                if inner.candidates:
                    yield Example(inner, list(self._columns(name, inner, survey.units.pages)))

    def _items(self, candidates):
        for name, column in self.fields.items():
            rows = {unit: [[[value]] for value in values] for unit, values in column.items()}
            is_several = _is_several(column)
            agreements = [
                0.7 * is_several * _rows_held(each.texts, rows)
                if each.records
                else _f1(each.texts, column) * (1 if _is_several(each.texts) == is_several else 0.8)
                for each in candidates
            ]
            yield _worth(self._table["fields"][name]), np.array(agreements)
        for name, rows in self.rows.items():
            agreements = [_rows_held(each.texts, rows) if each.records else 0 for each in candidates]
            yield _worth(self._table["lists"][name]), np.array(agreements)

    def _columns(self, name, survey, pages):
        units = [pages.index(page) for page in survey.units.pages]
        for (own, column), cells in self._cells.items():
            if own == name:
                known = {(page, "".join(map(_key, values))) for page, rows in cells.items() for values in rows}
                expected = len(units) * sum(map(len, cells.values())) / sum(map(len, self.rows[name].values()))
                agreements = [
                    2
                    * sum((units[n], "".join(map(_key, texts))) in known for n, texts in each.texts.items())
                    / (len(each.texts) + expected)
                    for each in survey.candidates
                ]
                yield _worth(self._table["lists"][name]["fields"][column]), np.minimum(1, agreements)


def _worth(about):
    return 1.0 if about["want"] else FINE


def _is_several(column):
    return fmean(len(each) > 1 for each in column.values()) > 0.2
