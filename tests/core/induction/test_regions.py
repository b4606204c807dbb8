"""Regions inside a text: what is cut away, what is split, and what is left alone."""

import pytest

from tests.core.wrappers.pages import MAKERS, NAMES, TOWNS, line_of
from unstencil.wrappers.rules.regions import Cut, cut_out


def values_of(text, n=11):
    fields = line_of(lambda n: f'<p class="note">{text(n)}</p>', n).fields
    return [value for name, value in fields.items() if name != "title"]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        (lambda n: f"({1990 + n})", ["2001"]),
        (lambda n: f"ISBN: 97800000000{n:02}", ["9780000000011"]),
        (lambda n: f"{TOWNS[n]} | Oddments", ["Louth"]),
        (lambda n: f"Posted on {n + 1} May 2021", ["12 May 2021"]),
        (lambda n: f"{5 + n} kg", ["16 kg"]),
        (lambda n: f"$ {5 + n}.50", ["$ 16.50"]),
        (lambda n: f"Change: -{n + 1}.5", ["-12.5"]),
        (lambda n: f"Made by {MAKERS[n]} in {TOWNS[n]}", ["Lu Fenn in Louth"]),
    ],
    ids=["brackets", "label", "site name", "words", "unit", "currency", "sign", "sentence"],
)
def test_the_templates_words_are_cut_away_and_no_others(text, values):
    assert values_of(text) == values


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        (lambda n: f"{MAKERS[n]} · {TOWNS[n]}", ["Lu Fenn", "Louth"]),
        (lambda n: f"{MAKERS[n]} ({TOWNS[n]})", ["Lu Fenn", "Louth"]),
        (lambda n: f"{TOWNS[n]} {'ON' if n % 2 else 'BC'} {40100 + n}", ["Louth", "ON", "40111"]),
        (lambda n: f"{n + 1} {NAMES[n]} Lane<br>{TOWNS[n]}" + "<br>Wales" * (n % 2), ["12 Moss Lamp Lane", "Louth"]),
        (lambda n: "Unit 2, " * (n % 2) + f"{MAKERS[n]}, {TOWNS[n]}, {500 + n}", ["Unit 2, Lu Fenn", "Louth", "511"]),
    ],
    ids=["separator", "brackets", "postcode", "lines", "counted from the end"],
)
def test_a_text_of_several_values_loses_none_and_gives_none_twice(text, parts):
    shown = " ".join(values_of(text))
    assert [shown.count(part) for part in parts] == [1] * len(parts)


def test_values_with_a_separator_between_them_are_apart():
    assert values_of(lambda n: f"{MAKERS[n]} · {TOWNS[n]}") == ["Lu Fenn", "Louth"]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("Published {n}:15 PM, August 2{d}, 2016", "11:15 PM, August 21, 2016"),
        ("Made of oak in {town}", "Made of oak in Louth"),
        ("March 1{d} @ {n}:00 am", "March 11 @ 11:00 am"),
        ("https://doi.example/10.48/{town}", "https://doi.example/10.48/Louth"),
        ("Fax: (260) 2{n}-29{d}2", "(260) 211-2912"),
    ],
)
def test_opening_words_are_cut_only_if_they_are_a_label(text, value):
    line = line_of(lambda n: f'<p class="note">{text.format(n=n, d=n % 10, town=TOWNS[n])}</p>')
    assert [each for name, each in line.fields.items() if name != "title"] == [value]


def test_a_code_keeps_the_prefix_that_all_have():
    assert values_of(lambda n: f"SKU-{4000 + n}") == ["SKU-4011"]


def test_a_name_and_the_year_inside_its_element_are_two_fields():
    line = line_of(lambda n: f'<h2 class="maker">{MAKERS[n]} <span class="born">({1950 + n})</span></h2>')
    assert line.fields == {"title": "Moss Lamp", "maker": "Lu Fenn", "born": "1961"}


def test_terms_with_commas_between_are_a_list():
    line = line_of(lambda n: f"<ul><li>Sold in: {', '.join(TOWNS[n % 4 :][: 1 + n % 3])}</li></ul>")
    assert line.fields["sold_in"] == ["Dunster", "Ely", "Frome"]


@pytest.mark.parametrize(
    ("cut", "region"),
    [
        (Cut("after", ", "), "b, c\nSize: 4 cm"),
        (Cut("after", ", ", -1), "c\nSize: 4 cm"),
        (Cut("before", ", ", 2), "a, b"),
        (Cut("before", ", ", -2), "a"),
        (Cut("before", ", ", 3), ""),
        (Cut("line", "Size:"), "4 cm"),
        (Cut("line", "Weight:"), ""),
        (Cut("strip", "cm", -1), "a, b, c\nSize: 4"),
        (Cut("strip", "kg", -1), "a, b, c\nSize: 4 cm"),
        (Cut("take", "number"), "4"),
        (Cut("take", "number", 2), ""),
        (Cut("take", "line", -1), "Size: 4 cm"),
    ],
    ids=str,
)
def test_each_cut(cut, region):
    assert cut_out("a, b, c\nSize: 4 cm", [cut]) == region


def test_a_sentence_of_the_template_is_cut_from_around_a_code():
    assert values_of(lambda n: f"Please quote HJ-{2000 + n} when you apply.") == ["HJ-2011"]


def test_a_time_keeps_the_ending_that_all_have():
    def stamp(n):
        return f"20{10 + n}-0{1 + n % 9}-1{n % 10}T1{n % 10}:2{n % 7}:3{n % 9}+00:00"

    line = line_of(lambda n: f'<meta property="article:published_time" content="{stamp(n)}">')
    assert line.fields["published_time"] == stamp(11)
