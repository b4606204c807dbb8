"""Once a wrapper has settled, learning and repair never make its table worse."""

import json
import re
from dataclasses import replace
from pathlib import Path

import pytest

import unstencil
from tests.core.pipeline.crawls import book, books, drain, phrase
from tests.core.pipeline.maintenance.changes import history, noticed, redesigned, rows, run
from unstencil import Page, Wrapper
from unstencil.api.stored.replay import start_replay
from unstencil.cli.actions import versions as cli_versions
from unstencil.cli.options import StoreAddress
from unstencil.dom import parse
from unstencil.maintenance.regressions import altered, without_cards, without_copies
from unstencil.maintenance.repair import repair
from unstencil.pipeline.maintenance import versions
from unstencil.store.collections import DEFAULT
from unstencil.store.db.database import Store
from unstencil.store.extraction import wrappers
from unstencil.wrappers import Field
from unstencil.wrappers.rules.paths import parse_path
from unstencil.wrappers.rules.tree import Rule

EXAMPLES = Path(__file__).parents[4] / "examples"


@pytest.fixture
def local(tmp_path):
    with Store(tmp_path / "local.db", durable=False) as opened:
        yield opened


def raised(text, by):
    return re.sub(r"£(\d+)", lambda price: f"£{int(price[1]) + by:,}", text)


def test_a_redesign_with_other_prices_is_repaired_into_the_same_column(tmp_path):
    list(unstencil.extract(EXAMPLES / "crawl" / "inkwell.jsonl", store=tmp_path / "s.db"))
    sent = map(json.loads, (EXAMPLES / "redesign.jsonl").read_text("utf-8").splitlines())
    lines = list(
        unstencil.extract([Page(raised(one["body"], 100), one["url"]) for one in sent], store=tmp_path / "s.db")
    )
    assert lines[0].fields["price"] == "£112.50"
    assert all(line.fields["price"].startswith("£1") and "price_2" not in line.fields for line in lines)


@pytest.mark.parametrize("by", [1, 100, 25_000])
def test_prices_never_move_to_another_column(local, by):
    run(local, books(0, 30))
    lines = run(local, (Page(raised(page.body.decode(), by), page.url) for page in map(redesigned, range(20))))
    assert [line.fields.get("price") for line in lines] == [f"£{5 + n + by:,}.50" for n in range(20)]


def test_a_value_that_the_page_had_before_is_not_taken_for_a_new_price(local):
    first = [book(n, f'<p class="postage">Postage <b>£{n + 40}.25</b></p>') for n in range(30)]
    (price,) = (name for name, value in run(local, first)[0].fields.items() if value == "£5.50")
    pages = [
        Page(page.body.decode().replace(f"£{5 + n}.50", f"£{n + 40}.25"), page.url)
        for n, page in enumerate(map(redesigned, range(20)))
    ]
    assert [line.fields for line in run(local, pages) if price in line.fields] == []


def offered(n, extra=""):
    """Every tenth page has a members' price before its own."""
    page, before = book(n, extra), b"" if n % 10 else b'<p class="members">$1.00</p>'
    return replace(page, body=page.body.replace(b'<p class="price">', before + b'<p class="price">'))


def learnt_otherwise(store):
    """A settled wrapper which, as an earlier release's might, takes what follows the heading for the price."""
    template = run(store, map(offered, range(30)))[0].template
    with store.write(1) as scope:
        (learnt,) = wrappers.learnt(scope, [template])
        wrapper, first = Wrapper.from_json(learnt.content), Rule(parse_path("h1 + p"))
        fields = tuple(replace(one, rule=first, fill=0.8) if one.name == "price" else one for one in wrapper.fields)
        wrappers.rewrite(scope, [learnt._replace(content=replace(wrapper, fields=fields).to_json())])
    replay(store, learn=False)
    assert rows(store, template)[10][1]["price"] == "$1.00"
    return template


def replay(store, *, learn):
    start_replay(store, DEFAULT, [], learn=learn, dispatch=lambda tickets: drain(store, tickets))


def test_growth_adds_a_field_and_leaves_earlier_values_as_they_were(local):
    before = rows(local, template := learnt_otherwise(local))
    lines = run(local, (offered(n, f"<p>Signed by: {phrase(n + 5000, 2)}</p>") for n in range(30, 70)))
    assert phrase(5030, 2) in lines[0].fields.values()
    assert all(was.items() <= now.items() for (_, was), (_, now) in zip(before, rows(local, template), strict=False))
    assert (history(local, template)[-1], noticed(local)) == (("growth", "in_use"), [])


def test_learning_again_that_would_change_values_is_only_proposed(local):
    before = rows(local, template := learnt_otherwise(local))
    replay(local, learn=True)
    assert (rows(local, template), noticed(local)) == (before, [("proposed", None)])
    drain(local, versions.accept(local, DEFAULT, template, 2))
    assert (rows(local, template)[10][1]["price"], noticed(local)) == ("£15.50", [])


def test_the_replay_command_tells_of_its_proposal(local, tmp_path, capsys):
    template = learnt_otherwise(local)
    cli_versions.replay(StoreAddress(str(tmp_path / "local.db"), DEFAULT), [], learn=True, workers=1)
    assert f"{template}: version 2 would change earlier values of price" in capsys.readouterr().err


def test_growth_that_gains_only_by_changing_values_is_proposed_once(local):
    def flagged(n):
        """On these pages the old rule finds no price."""
        page = offered(n)
        return replace(page, body=page.body.replace(b"</h1>", b'</h1><b class="new">New</b>')) if n % 10 == 5 else page

    template = learnt_otherwise(local)
    run(local, map(flagged, range(30, 70)))
    assert (history(local, template)[-1], rows(local, template)[10][1]["price"]) == (("growth", "proposed"), "$1.00")
    versions.reject(local, DEFAULT, template, 2)
    run(local, map(flagged, range(70, 200)))
    assert ("proposed", None) not in noticed(local)


def test_a_value_may_be_read_more_fully_only_on_request():
    pages = [parse(book(n, f'<p class="cap"><b>${n}.2</b>M</p>')) for n in range(3)]
    old, new, other = (Wrapper((Field("f1", "cap", Rule(parse_path(path))),)) for path in ("b", "p.cap", "h1"))
    assert (altered(old, new, pages), altered(old, new, pages, may_refine=True)) == (["cap"], [])
    assert altered(old, other, pages, may_refine=True) == ["cap"]


def test_growth_shows_no_copy_of_a_column_that_stays():
    pages = [parse(book(n, f'<p class="cap"><b>${n}.2</b> a year</p><i>Row {n}</i>')) for n in range(5)]
    whole, part, other = (Field(path, path, Rule(parse_path(path))) for path in ("p.cap", "b", "i"))
    grown = without_copies(Wrapper((whole,)), Wrapper((whole, part, other)), pages)
    assert [one.name for one in grown.fields if not one.noise] == ["p.cap", "i"]


def test_growth_shows_no_text_that_is_a_column_with_little_more():
    pages = [parse(book(n, f'<div class="all"><q>{"Words and words " * 9}{n}</q> By Ann</div>')) for n in range(5)]
    text, more = (Field(path, path, Rule(parse_path(path))) for path in ("q", "div.all"))
    assert [one.noise for one in without_copies(Wrapper((text,)), Wrapper((text, more)), pages).fields] == [False, True]


def test_growth_takes_no_value_from_the_card_of_another_item():
    card = '<section><div><a href="/b/{0}">Another book</a><q>Signed {0}</q><i>{0} left</i></div></section>'
    pages = [parse(book(n, card.format(n))) for n in range(5)]
    heading, note, stock = (Field(path, path, Rule(parse_path(path))) for path in ("h1", "main > q", "i"))
    old = Wrapper((heading, note))
    grown = without_cards(old, Wrapper((heading, replace(note, rule=Rule(parse_path("q"))), stock)), pages)
    assert [grown.extract(page).fields for page in pages] == [old.extract(page).fields for page in pages]


def test_a_stored_wrapper_of_format_1_gets_homes_and_so_passes_over_a_look_alike(local):
    template = run(local, books(0, 30))[0].template
    with local.write(1) as scope:
        (learnt,) = wrappers.learnt(scope, [template])
        file = json.loads(learnt.content) | {"format_version": 1}
        paths = {"title": "h1", "price": "p.price"}
        own = (each for each in file["fields"] if each["name"] in paths)
        file["fields"] = [{"id": each["id"], "name": each["name"], "path": paths[each["name"]]} for each in own]
        wrappers.rewrite(scope, [learnt._replace(content=json.dumps(file))])
    strip = b'<body><div><p class="price">\xc2\xa350.00</p></div>'
    pages = [replace(page, body=page.body.replace(b"<body>", strip)) for page in books(30, 50)[::5]]
    pages += [page for n, page in enumerate(books(30, 50)) if n % 5]
    assert [line.fields["price"] for line in run(local, pages)[:4]] == ["£35.50", "£40.50", "£45.50", "£50.50"]


def test_a_field_that_is_gone_is_not_matched_to_a_row_that_was_there_before():
    def town(n, labels):
        rows = "".join(f'<tr><td>{one}</td><td class="n">{100 + n * len(one) * 37 % 800}</td></tr>' for one in labels)
        return book(n, f'<table class="figures">{rows}</table>')

    old = [town(n, ["Area", "Density", "Households"]) for n in range(12)]
    wrapper = unstencil.learn(old)
    assert "area" in wrapper.apply(old[0]).fields
    wrapper = replace(wrapper, fields=tuple(each for each in wrapper.fields if each.name != "density"))
    new = [town(n, ["Density", "Households"]) for n in range(12, 24)]
    repaired = repair(wrapper, list(map(parse, new)), old_sample=list(map(parse, old)), before={}).wrapper
    assert "area" not in repaired.apply(new[0]).fields
