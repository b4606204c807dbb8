"""The measures, on cases that can be worked by hand."""

import pytest

from benchmarks.scoring import adjusted_rand, columns, comparable, field_scores, list_score


def score(truth, *offered):
    """Each argument has a value, a list of them or None for each page."""
    found = columns({page: [dict(enumerate(row))] for page, row in enumerate(zip(*offered, strict=True))})
    return field_scores(found.values(), {page: {"field": value} for page, value in enumerate(truth)})["field"]


def test_only_spacing_unicode_form_and_outer_signs_are_forgiven():
    assert comparable(" : Cafe\u0301\u00a0 au\nlait. ") == "Café au lait"
    assert comparable("1.5") != comparable("15")
    assert comparable("Tea") != comparable("tea")
    assert [comparable(text) for text in ("€€ ", " - ")] == ["€€", ""]


@pytest.mark.parametrize(
    ("offered", "f1"),
    [
        (["wxyz", "abcd"], 1),
        (["abcx"], 3 / 4),
        ([["a", "b", "c", None]], 6 / 7),
        ([["a", "b", "c", ["d", "x"]]], 8 / 9),
        (["bcda"], 0),
        ([], 0),
    ],
    ids=["best column", "wrong value", "missing value", "extra value", "another page's value", "no columns"],
)
def test_a_field_scores_the_f1_of_its_values(offered, f1):
    assert score("abcd", *offered) == pytest.approx(f1)


def test_a_column_is_not_scored_on_the_pages_that_chose_it():
    assert score("abcd", "abxx", "xxcd") == 0


def test_a_unit_may_be_cut_off_only_if_all_values_have_it():
    assert score(["3 kg", "4 kg"], ["3", "4"]) == score(["3 kg", "4 kg"], ["3 kg", "4 kg"]) == 1
    assert score(["3 kg", "4 lb"], ["3", "4"]) == 0


def test_a_cell_counts_only_in_its_own_row():
    truth = {"page": [{"name": "fig", "price": "2"}, {"name": "yam"}, {"name": "nut", "price": "5"}]}
    aligned = [{"a": "fig", "b": "2"}, {"a": "yam"}, {"a": "nut", "b": "5"}]
    slipped = [{"a": "fig", "b": "2"}, {"a": "yam", "b": "5"}, {"a": "nut"}]
    assert list_score({"page": aligned}, truth) == 1
    assert list_score({"page": slipped}, truth) == pytest.approx((1 + 1 / 2) / 2)
    assert list_score({"page": aligned * 2}, truth) == pytest.approx(2 / 3)
    assert list_score({}, truth) == 0


def test_the_adjusted_rand_index():
    assert adjusted_rand("aabb", [7, 7, 3, 3]) == 1
    assert adjusted_rand("aabb", [7, 7, 7, 7]) == 0
    assert adjusted_rand("aabb", [1, 1, 2, 3]) == pytest.approx(4 / 7)
