from dataclasses import replace
from functools import cache

import pytest

from benchmarks.drift.redesigns import CHANGES
from tests.core.wrappers.pages import TOWNS
from tests.core.wrappers.shop import CHANGED, OLD, REDESIGN, REMARKS, UNSEEN, body, changed, document, facts
from unstencil.cli.actions.wrappers import rules
from unstencil.induction import induce
from unstencil.induction.field_profiles import with_habits
from unstencil.maintenance.drift import Tally, drifts
from unstencil.maintenance.repair import repair
from unstencil.maintenance.teaching import Edits, Pointed, edit, teach
from unstencil.wrappers import Wrapper
from unstencil.wrappers.columns import Field
from unstencil.wrappers.rules.paths import parse_path
from unstencil.wrappers.rules.tree import Rule

SAMPLE = [document(n) for n in OLD]


@cache
def original():
    """Each field is named after the fact that it holds, as a user might have done."""
    wrapper = induce(SAMPLE)
    names = {value: name for name, value in wrapper.extract(document(1)).fields.items() if isinstance(value, str)}
    return edit(wrapper, Edits(rename={names[value]: name for name, value in facts(1).items()}))


def repaired(pages, old=None, before=None):
    outcome = repair(old or original(), pages, old_sample=SAMPLE, before=before or {})
    return outcome._replace(wrapper=Wrapper.from_json(outcome.wrapper.to_json()))


@cache
def after(change):
    return repaired([changed(n, change) for n in CHANGED]).wrapper


def facts_in(wrapper, page):
    found = wrapper.extract(page)
    assert not found.misfit
    return {name: value for name, value in found.fields.items() if name in facts(0)}


@pytest.mark.parametrize("is_shared", [True, False])
@pytest.mark.parametrize("change", [each for each in CHANGES if each != "removed"])
def test_both_layouts_are_read_under_the_old_names(change, is_shared):
    pages = {n: page for n in CHANGED if (page := changed(n, change)).source != document(n).source}
    before = {index: document(n) for index, n in enumerate(pages) if is_shared and index % 4 == 0}
    outcome = repaired(list(pages.values()), before=before)
    assert (outcome.refusal, outcome.gone, outcome.is_strong) == (None, (), True)
    assert outcome.wrapper.version == original().version + 1
    assert [(f.id, f.name) for f in outcome.wrapper.fields if f.corrected] == [
        (f.id, f.name) for f in original().fields if f.corrected
    ]
    for n in UNSEEN:
        for page in (changed(n, change), document(n)):
            assert facts_in(outcome.wrapper, page) == facts(n)
            assert outcome.wrapper.extract(page).lists == original().extract(document(n)).lists != {}


@pytest.mark.parametrize("removed", ["designer", "width", "colour", "price"])
def test_a_removed_field_stays_empty_and_takes_no_neighbours_value(removed):
    outcome = repaired([changed(n, "removed", removed) for n in CHANGED])
    assert outcome.gone == (removed,)
    for n in UNSEEN:
        rest = {name: value for name, value in facts(n).items() if name != removed}
        found = facts_in(outcome.wrapper, changed(n, "removed", removed))
        assert found.items() <= rest.items()
        assert found == rest or list(facts(n).values()).count(facts(n)[removed]) > 1
        assert facts_in(outcome.wrapper, document(n)) == facts(n)


def test_values_on_pages_crawled_twice_outweigh_place():
    def swapped(n):
        width, height = (f"<th>{name.title()}</th><td>{facts(n)[name]}</td>" for name in ("width", "height"))
        rows = f"<th>Up</th><td>{facts(n)['height']}</td></tr><tr><th>Across</th><td>{facts(n)['width']}</td>"
        return document(n, body(n).replace(f"{width}</tr><tr>{height}".encode(), rows.encode()))

    outcome = repaired([swapped(n) for n in CHANGED], before={index: document(CHANGED[index]) for index in range(4)})
    assert facts_in(outcome.wrapper, swapped(35)) == facts(35)
    assert "4 of 4 values are the same" in next(each.evidence for each in outcome.matches if each.name == "width")


@pytest.mark.parametrize(
    "main",
    [
        "<h1>Server error</h1><p>Reference {n}{n}a7</p>",
        "<h1>{title}</h1><form><label>Email</label><input name='email'><button>Sign in to see it</button></form>",
        "<h1>Checking your browser</h1><div id='challenge'>Ray {n}f3{n}</div>",
        "<h1>Letter {n}</h1><p class='byline'>{maker}</p><article><p>We went to {town} for {n} days.</p></article>",
    ],
)
def test_other_pages_are_no_redesign(main):
    def other(n):
        head, rest = body(n).split(b"<main>")
        return document(n, head + f"<main>{main.format(n=n, **facts(n))}</main>".encode() + rest.split(b"</main>")[1])

    outcome = repaired([other(n) for n in CHANGED], before={0: document(CHANGED[0])})
    assert "usual fields" in outcome.refusal
    assert outcome.wrapper == original()


def test_a_few_pages_are_not_enough_to_do_without_review():
    assert not repaired([changed(n, "renamed") for n in CHANGED[:4]]).is_strong
    assert "fewer than 3" in repaired([changed(20, "renamed")] * 5).refusal


def test_corrections_reach_every_layout():
    wrapper = edit(after("renamed"), Edits(rename={"maker": "made_by"}, hide=["town"]))
    for page in (document(35), changed(35, "renamed")):
        fields = Wrapper.from_json(wrapper.to_json()).extract(page).fields
        assert fields["made_by"] == facts(35)["maker"]
        assert not fields.keys() & {"maker", "town"}


def test_teaching_changes_only_the_layout_of_its_page():
    wrapper = teach(after("renamed"), Pointed(document(3), {"year": "2021"}), SAMPLE).wrapper
    wrapper = Wrapper.from_json(wrapper.to_json())
    assert wrapper.extract(document(35)).fields["year"] == "2021"
    assert wrapper.extract(changed(35, "renamed")) == after("renamed").extract(changed(35, "renamed"))


def test_learning_again_from_a_mixture_keeps_both_layouts():
    wrapper = induce([*SAMPLE[:8], *(changed(n, "untabled") for n in CHANGED)], previous=after("untabled"))
    assert wrapper.version == after("untabled").version + 1
    assert facts_in(wrapper, document(35)) == facts_in(wrapper, changed(35, "untabled")) == facts(35)


def test_a_second_redesign_adds_a_third_layout():
    sample = [changed(n, "renamed") for n in CHANGED]
    wrapper = repair(after("renamed"), [changed(n, "reworded") for n in OLD], old_sample=sample, before={}).wrapper
    pages = changed(35, "reworded"), changed(35, "renamed"), document(35)
    assert [wrapper.layout_of(page) for page in pages] == [0, 1, 2]
    assert [facts_in(wrapper, page) for page in pages] == [facts(35)] * 3


def test_rules_shows_what_is_gone_and_the_earlier_rule(tmp_path, capfd):
    repaired([changed(n, "removed", "price") for n in CHANGED]).wrapper.save(tmp_path / "shop.json")
    rules(str(tmp_path / "shop.json"), form="plain", all_fields=False)
    lines = capfd.readouterr().out.splitlines()
    assert {"price\t(gone)", "price (earlier 1)\tmain > p.price"} <= set(lines)


def test_a_reworded_label_within_the_text_is_noticed_and_cut_off_again():
    def page(n, label):
        return document(n, body(n).replace(b"</h1>", f'</h1><p class="kiln">{label}: {TOWNS[n % 11]}</p>'.encode()))

    sample, pages = [page(n, "Fired at") for n in OLD], [page(n, "Oven") for n in CHANGED]
    old = induce(sample)
    (name,) = [each.name for each in drifts(old, Tally.of(old, map(old.extract, pages)))]
    new = repair(old, pages, old_sample=sample, before={}).wrapper
    assert new.extract(page(35, "Oven")).fields[name] == old.extract(page(35, "Fired at")).fields[name]


def credited(n, *names):
    """The page with some of its people in unlabelled places, where they are told apart by order alone."""
    rows = "".join(f"<tr><th>{name.title()}</th><td>{facts(n)[name]}</td></tr>" for name in ("maker", "designer"))
    people = "".join(f"<span>{facts(n)[name]}</span>" for name in names)
    page = body(n).replace(rows.encode(), b"").replace(b"<table", f'<div class="credits">{people}</div><table'.encode())
    return document(n, page)


@pytest.mark.parametrize("left", ["maker", "designer"])
def test_which_of_two_like_neighbours_has_left_is_never_guessed(left):
    sample, pages = [credited(n, "maker", "designer") for n in OLD], [credited(n, left) for n in CHANGED]
    wrapper = induce(sample)
    name_of = {value: name for name, value in wrapper.extract(sample[1]).fields.items()}
    names = {fact: name_of[facts(1)[fact]] for fact in ("maker", "designer")}
    assert not wrapper.extract(pages[0]).fields.keys() & names.values()

    guess = repair(wrapper, pages, old_sample=sample, before={})
    assert not guess.is_strong
    assert [each.is_sure for each in guess.matches if "may as well be" in each.evidence] == [False]

    before = {index: credited(CHANGED[index], "maker", "designer") for index in range(4)}
    proven = repair(wrapper, pages, old_sample=sample, before=before)
    assert (proven.is_strong, proven.gone) == (True, tuple(name for fact, name in names.items() if fact != left))
    assert proven.wrapper.extract(credited(35, left)).fields[names[left]] == facts(35)[left]


def rebuilt(n):
    """Nothing is left of the markup, the labels or the order."""
    fact = facts(n)
    labels = {"added": "Since", "height": "Up", "width": "Across", "town": "From", "colour": "Shade", "maker": "By"}
    lines = "".join(f"<div><dt>{label}</dt><dd>{fact[name]}</dd></div>" for name, label in labels.items())
    page = f"""<html><head><title>{fact["title"]} | Oddments</title></head><body><section><article>
    <header><h2 class="name">{fact["title"]}</h2></header><dl>{lines}</dl>
    <aside><em class="cost">{fact["price"]}</em></aside></article></section></body></html>"""
    return document(n, page.encode())


def test_like_fields_that_lose_both_label_and_place_wait_for_review():
    outcome = repaired([rebuilt(n) for n in CHANGED])
    assert (outcome.refusal, outcome.is_strong) == (None, False)
    assert {"width", "height"} <= {each.name for each in outcome.matches if "may as well be" in each.evidence}


def test_a_rare_field_whose_class_cannot_have_lasted_is_reported():
    def signed(n):
        return document(n, body(n).replace(b"<table", f'<p class="signed">{facts(n + 1)["town"]}</p><table'.encode()))

    sample = [signed(n) if n % 4 == 0 else document(n) for n in OLD]
    wrapper = teach(induce(sample), Pointed(sample[0], {"signed": facts(1)["town"]}), sample).wrapper
    for change, gone in (("renamed", ("signed",)), ("reworded", ())):
        assert repair(wrapper, [changed(n, change) for n in CHANGED[:6]], old_sample=sample, before={}).gone == gone


def exchanged(n, one, other):
    cell, (a, b) = "<th>{}</th><td>{}</td>".format, (facts(n)[one], facts(n)[other])
    page = body(n).decode().replace(cell(one.title(), a), cell(one.title(), b))
    return document(n, page.replace(cell(other.title(), b), cell(other.title(), a)).encode())


def test_layouts_with_the_same_markup_are_told_apart_by_their_values():
    before = {index: document(CHANGED[index]) for index in range(4)}
    outcome = repaired([exchanged(n, "town", "width") for n in CHANGED], before=before)
    assert outcome.is_strong
    assert facts_in(outcome.wrapper, exchanged(35, "town", "width")) == facts(35)
    assert facts_in(outcome.wrapper, document(35)) == facts(35)


def test_a_repair_that_would_misread_the_earlier_pages_waits_for_review():
    before = {index: document(CHANGED[index]) for index in range(4)}
    outcome = repaired([exchanged(n, "height", "width") for n in CHANGED], before=before)
    assert facts_in(outcome.wrapper, document(35)) != facts(35)
    assert not outcome.is_strong


def test_a_removed_price_is_not_taken_from_a_related_product():
    def page(n, *, has_price):
        cards = "".join(
            f'<li class="card"><a href="/{k}">{facts(k)["title"]}</a><p class="price">{facts(k)["price"]}</p></li>'
            for k in range(n + 1, n + 4 + n % 2)
        )
        content = body(n) if has_price else changed(n, "removed", "price").source
        return document(n, content.replace(b"</main>", f'<ul class="related">{cards}</ul></main>'.encode()))

    sample = [page(n, has_price=True) for n in OLD]
    outcome = repair(induce(sample), [page(n, has_price=False) for n in CHANGED], old_sample=sample, before={})
    assert outcome.gone == ("price",)
    assert "price" not in outcome.wrapper.extract(page(35, has_price=False)).fields


def test_pages_that_share_a_name_keep_their_title():
    pages = [document(n, body(n).replace(facts(n)["title"].encode(), b"Tee")) for n in CHANGED]
    outcome = repaired(pages)
    assert outcome.gone == ()
    assert outcome.wrapper.extract(pages[0]).fields["title"] == "Tee"


def test_the_name_of_the_site_is_no_title():
    pages = [document(n, body(n).replace(f"<h1>{facts(n)['title']}".encode(), b"<h1>Oddments")) for n in CHANGED]
    assert repaired(pages).wrapper.extract(pages[0]).fields.get("title") != "Oddments"


def test_like_sections_keep_their_order_and_their_ends_when_all_is_renamed_and_boxed():
    def text(n, k):
        return " ".join(f"{REMARKS[(n + k + at) % 5]}, in {TOWNS[(n * k + at) % 12]}." for at in range(3))

    def article(n):
        parts = (f'<p class="{name}"></p><p>{text(n, k)}</p>' for k, name in enumerate(("care", "use", "story"), 1))
        intro = f'<div class="intro"><p>{text(n, 5)}</p><div class="credit">Photo {n}</div></div>'
        return body(n).replace(b"<table", f'{intro}<div id="parts">{"".join(parts)}</div><table'.encode())

    def redesigned(n):
        boxed = (
            article(n)
            .replace(b'"intro">', b'"intro"><div>')
            .replace(b'</div><div id="parts', b'</div></div><div id="parts')
        )
        return document(n, REDESIGN.apply("renamed", boxed))

    rules = {name: Rule(parse_path(f"div#parts > p.{name} + p")) for name in ("care", "use", "story")}
    rules["intro"] = Rule(parse_path("div.intro"), skip=parse_path("div.credit"))
    sample = [document(n, article(n)) for n in OLD]
    fields = (*original().fields, *(Field(name, name, rule) for name, rule in rules.items()))
    old = with_habits(replace(original(), fields=fields), sample)
    outcome = repair(old, [redesigned(n) for n in CHANGED[:6]], old_sample=sample, before={})
    assert outcome.is_strong
    for n in UNSEEN:
        assert outcome.wrapper.extract(redesigned(n)).fields == old.extract(document(n, article(n))).fields
