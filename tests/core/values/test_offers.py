import pytest

from unstencil.values import Date, Money, Number, infer_type
from unstencil.values.offers import is_no_price, price_to_pay


@pytest.mark.parametrize(
    "written",
    [
        "{} -20%",
        "-20 % {}",
        "{} (20% off)",
        "{} Save 20%",
        "Save 20% {} was $361",
        "Sale price {}",
        "Now only {}!",
        "Statt $300 jetzt {}",
        "{} statt $300",
        "UVP $300 {} Sie sparen $11.06",
        "{} au lieu de $300",
        "Antes: $300 Ahora: {}",
        "De $300 por {}",
        "Van $300 voor {}",
        "原价$300 现价{}",
        "Regular price $1,300.00 Sale price {}",
        "Original price was: $300. Current price is: {}.",
        "$300 {}",
        "{} $300 -4%",
        "{} -$11.06",
        "$11 off {}",
        "{} + $4.99 shipping",
        "{} ($577.88/kg)",
        "{} or $24.08 a month",
        "{} or 4 payments of $72.24",
        "{} 3 x $96.31",
        "{} Lowest price in 30 days: $280",
        "{} ($240.78)",
        "{} ($240.78 ex VAT)",
        "Ennen $300 nyt {}",
        "Eredeti ár: $300 Akciós ár: {}",
        "$300 yerine {}",
    ],
)
def test_the_price_to_pay_is_told_from_what_stands_around_it(written):
    assert price_to_pay(written.format("$288.94")) == "$288.94"
    in_euros = written.replace("$300 ", "300 € ").replace("$300", "300 €")
    assert "$" in in_euros or price_to_pay(in_euros.format("288,94 €")) == "288,94 €"


@pytest.mark.parametrize("due", ["$10 - $20", "from $10", "$10/kg"])
def test_a_price_keeps_its_range_and_its_qualifier(due):
    assert price_to_pay(due) == price_to_pay(f"Was $30, now {due}") == due


@pytest.mark.parametrize(
    "text", ["$10 (€9)", "$10 ex VAT $12 inc VAT", "Adults $10, children $5", "Was $30", "Save $5", "$10 for two", "12"]
)
def test_a_text_that_does_not_say_what_is_to_pay_gives_nothing(text):
    assert price_to_pay(text) is None


def test_words_are_no_price_unless_they_say_that_it_is_free():
    assert all(map(is_no_price, ["Sold out", "Out of stock until 3 May", "—", "売り切れ", "Free delivery"]))
    assert not any(map(is_no_price, ["Free", "Gratis", "$5, in stock", "12,00 лв."]))


def test_a_day_a_wait_a_phone_number_or_a_past_price_is_no_price():
    notes = ["Back on 12 March", "Wieder 12.03.2031", "Ships in 3 weeks", "Call 0800 123 456", "Sold out (was $30)"]
    assert [each for each in notes if not is_no_price(each)] == []
    prices = [
        "In stock. Regular price $30",
        "Sold out: $30",
        "from 12 euros",
        "1 050 000",
        "1.200.000",
        "20 for 3 days",
    ]
    assert [each for each in prices if is_no_price(each)] == []


def test_a_column_is_typed_although_many_of_its_values_are_odd():
    assert infer_type(["$5.50", "$6", "Free", "$4 - $9", "$12"]) == Money(".")
    assert infer_type(["12", "n/a", "1,204.5", "n/a", "7", "Unknown"]) == Number(".")
    assert isinstance(infer_type(["3 May 2021", "TBA", "14 June 2021", "Spring 2022", "1 July 2021"]), Date)


@pytest.mark.parametrize(
    "column",
    [
        ["12", "12A", "7", "7B", "30"],
        ["1984", "Emma", "2666", "Dune", "300", "Ulysses", "11", "Beloved"],
        ["$5", "Blue", "Red", "Green"],
        ["$1.50", "$2.25", "$3.75", "$1,50", "$2,25"],
    ],
)
def test_a_column_of_codes_or_names_or_of_two_notations_is_not_typed(column):
    assert infer_type(column) is None


@pytest.mark.parametrize("text", ["288€94", "288 .94 €", "€288. 94"])
def test_cents_that_were_set_apart_are_read(text):
    assert Money(".").parse(text) == {"amount": 288.94, "currency": "€"}
