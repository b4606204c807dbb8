"""A column is read in the site's notation, or left as text."""

import pytest

from unstencil.wrappers.value_types import infer_type


@pytest.mark.parametrize(
    ("column", "typed"),
    [
        (["1.234", "12,5", "-3"], [1234, 12.5, -3]),
        (["1.234", "12.5", ".5"], [1.234, 12.5, 0.5]),
        (["1,234,567", "1 200"], [1234567, 1200]),
        (["$1,299.00", "-$5"], [{"amount": 1299, "currency": "$"}, {"amount": -5, "currency": "$"}]),
        (["1 231,50 kr", "9 kr"], [{"amount": 1231.5, "currency": "kr"}, {"amount": 9, "currency": "kr"}]),
        (["03/05/2021", "25/12/2020"], ["2021-05-03", "2020-12-25"]),
        (["03/05/2021", "12/25/2020"], ["2021-03-05", "2020-12-25"]),
        (["June 8th, 2023", "1 Sept 2020", "2021年3月5日"], ["2023-06-08", "2020-09-01", "2021-03-05"]),
        (["2022-11-21T18:38:48+01:00"], ["2022-11-21T18:38:48+01:00"]),
    ],
)
def test_one_value_shows_the_notation_of_all(column, typed):
    assert infer_type(column).convert(column) == typed


@pytest.mark.parametrize(
    "column",
    [["1.234", "5.678"], ["03/05/2021", "04/06/2021"], ["03-05-21", "25-12-20"], ["9780000000011"], ["01234", "04567"]],
    ids=["thousands or decimals", "day or month", "century", "product code", "postcode"],
)
def test_what_is_in_doubt_stays_text(column):
    assert infer_type(column) is None


def test_a_notation_that_the_sample_did_not_show_is_not_guessed_later():
    assert infer_type(["12", "7"]).convert(["30", "1.234"]) == [30, None]
