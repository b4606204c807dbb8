"""A rule holds on to its subject, whatever the page gains."""

import json
import re
from functools import cache

import pytest

from benchmarks.exports import FORMATS
from tests.core.wrappers.pages import MAKERS, NAMES, TOWNS, UNSEEN, learn, price
from unstencil import Page, Wrapper
from unstencil.dom import parse
from unstencil.induction.field_profiles import with_habits
from unstencil.maintenance.drift import Tally, drifts

PRICE = f'<p class="price"><span class="amount">{price(UNSEEN)}</span></p>'
BANNER = '<div class="consent"><h1>Before you go on</h1><p>We use cookies.</p></div>'
RIGHT = {"title": NAMES[UNSEEN], "price": price(UNSEEN), "maker": MAKERS[UNSEEN], "town": TOWNS[UNSEEN]}


def product(n, *edits):
    body = f"""<html><head><title>{NAMES[n]} | Oddments</title></head>
    <body><main><div class="product"><h1>{NAMES[n]}</h1>
    <p class="price"><span class="amount">{price(n)}</span></p>
    <table class="facts"><tr><th>Maker</th><td><a href="/by/{n}">{MAKERS[n]}</a></td></tr>
    <tr><th>Town</th><td>{TOWNS[n]}</td></tr></table><!--within--></div><!--below--></main></body></html>"""
    for old, new in edits:
        assert old in body
        body = body.replace(old, new)
    return Page(body.encode(), f"https://oddments.example/goods/{n}")


def cards(count, kind="card"):
    inner = '<a href="/goods/{0}">{1}</a><p class="price"><span class="amount">{2}</span></p>'
    return "".join(f'<div class="{kind}">{inner.format(n, NAMES[n], price(n))}</div>' for n in range(count))


def with_short_paths(wrapper):
    """As an earlier release wrote it."""
    file = json.loads(wrapper.to_json()) | {"format_version": 1}
    paths = {"title": "h1", "price": "span.amount", "maker": "tr:label('Maker') > td", "town": "tr:label('Town') > td"}
    kept = ("id", "name", "sort", "variety", "type")
    file["fields"] = [
        {key: each[key] for key in kept if key in each} | {"path": paths[each["name"]]}
        for each in file["fields"]
        if each["name"] in paths
    ]
    return Wrapper.from_json(json.dumps(file))


@pytest.fixture(scope="module")
def wrappers():
    pages = [product(n) for n in range(11)]
    learnt = learn(pages)
    old = with_short_paths(learnt)
    short = Wrapper.from_json(with_habits(old, [parse(each) for each in pages]).to_json())
    return {"learnt": learnt, "short paths": short, "format 1": old}


@cache
def compiled(wrapper, format):
    export, reader = FORMATS[format]
    return reader(export(wrapper))


def exported(wrapper, page, format="parsel"):
    return compiled(wrapper, format)(page.body.decode(), page.url)


def read(wrapper, *edits):
    line = wrapper.apply(product(UNSEEN, *edits))
    assert line.status == "extracted", line.reason
    assert exported(wrapper, product(UNSEEN, *edits))["fields"] == line.fields
    return {name: value for name, value in line.fields.items() if name in RIGHT}


GAINS = {
    "a banner": [("<body>", "<body>" + BANNER)],
    "a banner within": [('<div class="product">', '<div class="product">' + BANNER)],
    "a banner of no telling name": [("<body>", "<body><div><h1>Winter sale</h1></div>")],
    "a basket in the header": [("<body>", '<body><div class="minicart"><span class="amount">£0.00</span></div>')],
    "cards above": [("<main>", f"<main><section>{cards(3)}</section>")],
    "cards below": [("<!--below-->", cards(3))],
    "a second column": [("</td></tr>", "</td><td>Unknown Other</td></tr>")],
    "a new row": [("<tr><th>Maker", "<tr><th>Finish</th><td>Waxed</td></tr><tr><th>Maker")],
    "a struck-out price": [('<p class="price">', '<p class="price"><del><span class="amount">£300.00</span></del> ')],
}


@pytest.mark.parametrize("kind", ["learnt", "short paths", "format 1"])
@pytest.mark.parametrize("gain", GAINS)
def test_what_a_page_gains_changes_no_value(wrappers, kind, gain):
    assert read(wrappers[kind], *GAINS[gain]) == RIGHT


@pytest.mark.parametrize("where", ["<!--within-->", "<!--below-->"])
@pytest.mark.parametrize(
    ("kind", "others"),
    [
        *((kind, cards(3)) for kind in ("learnt", "short paths", "format 1")),
        *((kind, others) for kind in ("learnt", "short paths") for others in (cards(1), cards(3, "product"))),
        ("short paths", '<aside>Basket: <span class="amount">£0.00</span></aside>'),
    ],
)
def test_a_sold_out_product_has_no_price_of_another(wrappers, kind, others, where):
    found = read(wrappers[kind], (PRICE, '<p class="gone">Sold out</p>'), (where, others))
    assert found == {name: value for name, value in RIGHT.items() if name != "price"}


@pytest.mark.parametrize(("words", "expected"), [("Sold out", None), ("Ausverkauft", None), ("Free", "Free")])
def test_words_in_place_of_a_price_are_no_price(wrappers, words, expected):
    assert read(wrappers["learnt"], (price(UNSEEN), words)).get("price") == expected


def test_cards_that_are_built_like_the_product_are_told_by_the_other_fields(wrappers):
    assert read(wrappers["learnt"], ("<main>", "<main>" + cards(2, "product"))) == RIGHT


def test_of_two_prices_with_nothing_to_tell_them_by_neither_is_given(wrappers):
    assert "price" not in read(wrappers["learnt"], (PRICE, PRICE.replace(price(UNSEEN), "£3.00") + PRICE))


def test_words_in_the_prices_place_do_not_yield_to_an_amount_in_a_like_box():
    def boxed(n, *edits):
        return product(n, ('<p class="price">', '<div class="buy"><p>'), ("</span></p>", "</span></p></div>"), *edits)

    wrapper, other = learn(map(boxed, range(11))), '<div class="buy"><p><span class="amount">£3.00</span></p></div>'
    page = boxed(UNSEEN, (price(UNSEEN), "Elfogyott"), ("<!--within-->", other))
    assert wrapper.apply(boxed(UNSEEN)).fields["price"] == price(UNSEEN)
    assert "price" not in wrapper.apply(page).fields
    assert "price" not in exported(wrapper, page)["fields"]


def test_the_price_of_an_extra_does_not_stand_in_for_a_missing_one(wrappers):
    extra = f"<label>Gift wrap {PRICE.replace(price(UNSEEN), '£4.00')}</label>"
    assert "price" not in read(wrappers["learnt"], (PRICE, extra))


def test_a_new_first_row_or_a_new_cell_changes_no_value_of_a_table():
    def tables(n, row="", cell=""):
        def rows(**facts):
            return "".join(f"<tr><th>{label}</th><td>{value}</td>{cell}</tr>" for label, value in facts.items())

        left = rows(Code=f"X-{n * 31}", Weight=f"{n + 2} kg")
        right = rows(Height=f"{n + 40} cm", Materials=", ".join(["Oak", "Tin", "Wool", "Cork"][n % 2 : 2 + n % 3]))
        boxes = "".join(f'<div class="half"><table>{row}{each}</table></div>' for each in (left, right))
        return product(n, ("<!--within-->", f'<div class="halves">{boxes}</div>'))

    wrapper = learn(map(tables, range(11)))
    usual = wrapper.apply(tables(UNSEEN)).fields
    assert (usual["weight"], usual["materials"]) == ("13 kg", ["Tin", "Wool", "Cork"])
    assert wrapper.apply(tables(UNSEEN, row="<tr><th>Finish</th><td>Waxed</td></tr>")).fields == usual
    assert wrapper.apply(tables(UNSEEN, cell="<td>Other</td>")).fields == usual


def test_a_value_by_place_is_not_taken_from_a_new_sibling():
    def listed(n, new=""):
        return product(n, ("<!--within-->", f"<ul>{new}<li>{TOWNS[n - 1]} Works</li><li>{n * 37 + 100}</li></ul>"))

    wrapper = learn(map(listed, range(11)))
    (name,) = (key for key, value in wrapper.apply(listed(UNSEEN)).fields.items() if value == "Kelso Works")
    assert wrapper.apply(listed(UNSEEN, "<li>Free returns</li>")).fields.get(name) != "Free returns"


@pytest.mark.parametrize(
    "markup",
    [
        '<p class="price"><del><span class="amount">£99.00</span></del> <ins><span class="amount">{}</span></ins></p>',
        '<p class="price"><s>£99.00</s> <b>{}</b> <small>Save £11.79</small></p>',
        '<p class="price"><span class="amount" style="text-decoration: line-through">£99.00</span> {}</p>',
        '<p class="offer"><span class="old-price">£99.00</span><span class="new">Now {}</span></p>',
        '<p class="price"><span class="amount">£99.00</span><span class="sale-price">{}</span></p>',
        '<p class="price"><span class="amount">Was £99.00, now {}</span></p>',
        '<p class="special-price">{}</p>',
        '<p class="price"><span class="amount"><s>£99.00</s></span></p><strong>{}</strong>',
        '<p class="price"><span class="amount">Was £99.00</span></p><strong>{}</strong>',
        '<p class="price"><span class="amount">£99.00</span></p><strong>Now {}</strong>',
    ],
)
def test_a_sale_that_comes_after_learning_gives_the_price_to_pay(wrappers, markup):
    line = wrappers["learnt"].apply(product(UNSEEN, (PRICE, markup.format(price(UNSEEN))), ("<!--within-->", cards(2))))
    assert (line.fields["price"], line.typed["price"]["amount"]) == (price(UNSEEN), 87.21)


@pytest.mark.parametrize(
    "edit",
    [
        (f'<a href="/by/{UNSEEN}">{MAKERS[UNSEEN]}</a>', MAKERS[UNSEEN]),
        (TOWNS[UNSEEN], f'<a href="/town">{TOWNS[UNSEEN]}</a>'),
        (f"<h1>{NAMES[UNSEEN]}</h1>", f'<a href="/goods/11"><h1>{NAMES[UNSEEN]}</h1></a>'),
    ],
)
def test_a_value_may_gain_or_lose_its_link(wrappers, edit):
    assert read(wrappers["learnt"], edit) == RIGHT


@pytest.mark.parametrize("kind", ["learnt", "short paths"])
def test_look_alikes_count_as_drift_and_a_sale_does_not(wrappers, kind):
    def noticed(gain):
        wrapper = wrappers[kind]
        tally = Tally.of(wrapper, (wrapper.extract(parse(product(n, *GAINS[gain]))) for n in range(12)))
        return [(each.kind, each.name) for each in drifts(wrapper, tally)]

    assert (noticed("a banner"), noticed("a struck-out price")) == ([("crowded", "title")], [])
    assert noticed("cards below") == [("crowded", "price")]


def test_a_path_that_is_edited_by_hand_is_not_held_to_the_old_ones_home(wrappers):
    edited = re.sub(r'"path": "[^"]*h1"', '"path": "div.consent > h1"', wrappers["learnt"].to_json())
    assert read(Wrapper.from_json(edited), *GAINS["a banner"])["title"] == "Before you go on"


@pytest.mark.parametrize("kind", ["learnt", "short paths"])
@pytest.mark.parametrize("gain", ["a banner", "a banner within", "a basket in the header", "cards above"])
def test_xpath_rules_keep_to_their_homes_too(wrappers, kind, gain):
    assert exported(wrappers[kind], product(UNSEEN, *GAINS[gain]), "xpath")["fields"].items() >= RIGHT.items()
    for sold_out in [(PRICE, "<p>Sold out</p>"), (price(UNSEEN), "Sold out"), (price(UNSEEN), "Was £99, now £80")]:
        page = product(UNSEEN, *GAINS[gain], sold_out, ("<!--within-->", cards(2)), ("<!--below-->", cards(1)))
        assert "price" not in exported(wrappers[kind], page, "xpath")["fields"]


SALES = ["Was {} Now {}", '<b class="was">{}</b> <b class="now">{}</b>', "Statt {} jetzt {}", "{1} -20%"]


@pytest.mark.parametrize("sale", SALES)
def test_a_sale_in_words_gives_the_price_to_pay_in_the_sample_and_after_it(wrappers, sale):
    pages = [product(n, *[(price(n), sale.format(f"£90{n}.00", price(n)))] * (n % 3 == 2)) for n in range(12)]
    for wrapper in (wrappers["learnt"], learn(pages[:11])):
        lines = list(map(wrapper.apply, pages))
        assert [line.fields["price"] for line in lines] == [price(n) for n in range(12)]
        assert [line.typed["price"]["amount"] for line in lines] == [float(price(n)[1:]) for n in range(12)]
        assert exported(wrapper, pages[-1])["fields"] == lines[-1].fields


@pytest.mark.parametrize("words", ["Sold out", "Loppuunmyyty"])
def test_words_in_the_sample_are_no_price_and_no_drift(words):
    pages = [product(n, *[(price(n), words)] * (n % 2)) for n in range(12)]
    wrapper = learn(pages)
    amounts = [wrapper.apply(page).typed.get("price", {}).get("amount") for page in pages]
    assert amounts == [None if n % 2 else float(price(n)[1:]) for n in range(12)]
    assert all("price" not in wrapper.apply(page).fields for page in pages[1::2])
    assert not drifts(wrapper, Tally.of(wrapper, (wrapper.extract(parse(page)) for page in pages * 3)))


def test_several_phrases_in_a_price_column_are_data():
    phrases = {1: "Donation", 4: "Members only", 7: "Sold out"}
    pages = [product(n, (price(n), phrases.get(n, price(n)))) for n in range(12)]
    wrapper = learn(pages)
    assert [wrapper.apply(pages[n]).fields.get("price") for n in phrases] == ["Donation", "Members only", None]


def shelf(n, first=None, above=""):
    def card(k):
        inner = f'<span class="price">{price(k)}</span><span>{TOWNS[k % 12]}</span>'
        inner = first.format(price(k), TOWNS[k % 12]) if first and k == 3 * n else inner
        return f'<li class="card"><a href="/goods/{k}">{NAMES[k % 12]} {k}</a>{inner}</li>'

    own = f'<div class="results"><ul>{"".join(map(card, range(3 * n, 3 * n + 5)))}</ul></div>'
    others = f'<div class="{above}"><ul>{card(70)}{card(71)}</ul></div>' * bool(above)
    return Page(
        f"<html><body><main><h1>Shelf {n}</h1>{others}{own}</main></body></html>".encode(), f"https://a.example/{n}"
    )


@pytest.fixture(scope="module")
def shelves():
    """With the shortest paths, as an earlier release or a user might write them."""
    pages = list(map(shelf, range(8)))
    paths = {"title": "> a", "price": "> span.price", "town": "> span:not(.price)"}
    columns = [{"id": name, "name": name, "path": path} for name, path in paths.items()]
    file = json.loads(learn(pages).to_json())
    file["lists"] = [{"id": "l1", "name": "items", "path": "li.card", "fields": columns}]
    return Wrapper.from_json(with_habits(Wrapper.from_json(json.dumps(file)), list(map(parse, pages))).to_json())


@pytest.mark.parametrize(
    "first",
    [
        '<del><span class="price">£900.00</span></del><ins><span class="price">{}</span></ins><span>{}</span>',
        '<span class="price">£900.00</span><b class="sale-price">{}</b><span>{}</span>',
        '<span class="price"><s>£900.00</s></span><b>{}</b><span>{}</span>',
        '<span class="price">£900.00</span><b>Now {}</b><span>{}</span>',
        '<span class="price">Statt £900 jetzt {}</span><span>{}</span>',
        '<span class="price">{}</span><span class="sticker">New in</span><span>{}</span>',
    ],
)
def test_a_record_that_gains_a_sale_or_a_look_alike_keeps_its_values(shelves, first):
    usual = shelves.apply(shelf(9)).lists
    assert usual["items"][0] == {"title": "Elm Tray 27", "price": price(27), "town": "Dunster"}
    assert shelves.apply(shelf(9, first)).lists == exported(shelves, shelf(9, first))["lists"] == usual


def test_a_sold_out_record_has_no_price(shelves):
    page = shelf(9, '<span class="price">Sold out</span>')
    for lists in (shelves.apply(page).lists, *(exported(shelves, page, format)["lists"] for format in FORMATS)):
        assert ["price" in row for row in lists["items"]] == [False, True, True, True, True]


def test_a_list_takes_no_records_from_another_part_of_the_page(shelves):
    pages = [shelf(n, above="seen") for n in range(12)]
    for lists in (shelves.apply(pages[9]).lists, *(exported(shelves, pages[9], each)["lists"] for each in FORMATS)):
        assert lists == shelves.apply(shelf(9)).lists
    tally = Tally.of(shelves, (shelves.extract(parse(page)) for page in pages))
    assert [(each.kind, each.name) for each in drifts(shelves, tally)] == [("crowded", "items")]
