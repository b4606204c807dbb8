"""A value is not cut into pieces that mean something else."""

import pytest

from tests.core.wrappers.pages import TOWNS, UNSEEN, line_of


@pytest.mark.parametrize(
    "markup",
    [
        "${}<span>{}</span>",
        '<span class="a">$</span><span class="b">{}</span><span class="c">{}</span>',
        "\n<span>$</span>\n<span>{}</span>\n<sup>{}</sup>\n",
        "{}<sup>€{}</sup>",
        '<span><i>$</i><span class="whole">{}<span class="mark">.</span></span><span class="fraction">{}</span></span>',
        "Was $900.00 Now ${}.{}",
        "<span>Statt $900.00</span> <span>jetzt ${}.{}</span>",
    ],
)
def test_the_price_is_the_whole_amount_to_pay(markup):
    line = line_of(
        lambda n: f'<div class="price">{markup.replace("900", f"90{n}").format(20 + 9 * n, 10 + 7 * n)}</div>'
    )
    assert line.typed["price"]["amount"] == 119.87


@pytest.mark.parametrize(
    ("main", "typed"),
    [
        (lambda n: f'<p class="cook"><b class="n">{5 * n + 5}</b> <i class="u">minutes</i></p>', {"seconds": 3600}),
        (lambda n: f"<p>March {n + 10}, 2024 at 2:30 PM (GMT-3)</p>", "2024-03-21T14:30:00-03:00"),
        (lambda n: f'<p class="rating">{"★" * (n % 5 + 1)}{"☆" * (4 - n % 5)}</p>', 2),
        (lambda n: f'<p class="sterne sterne-{n % 5 + 1}"></p>', 2),
        (
            lambda n: f"<p><b>Ort:</b> {TOWNS[n]}<br><b>Maß:</b> {'SML'[n % 3]}<br>Los Nr. {4000 + n} (geprüft)</p>",
            4011,
        ),
    ],
)
def test_a_value_keeps_what_its_type_needs(main, typed):
    assert typed in line_of(main).typed.values()


def test_a_few_unlabelled_phrases_are_one_text():
    def notes(n):
        return f'<div class="notes">Fired in {TOWNS[n]}<br>Packed in {TOWNS[n - 3]}<p>Ships in {n + 2} days</p></div>'

    assert line_of(notes).fields["notes"] == f"Fired in {TOWNS[UNSEEN]} Packed in Ilkley Ships in 13 days"
