"""What a person would have made of a page: which columns there are, how they are cut and what they are called."""

import pytest

from tests.core.wrappers.pages import MAKERS, NAMES, TOWNS, UNSEEN, first_list, learn, learn_from, line_of, page, price
from unstencil.dom import parse
from unstencil.model import Page


def without_title(line):
    return {name: value for name, value in line.fields.items() if name != "title"}


@pytest.mark.parametrize(
    ("address", "parts"),
    [
        ("{n} Mill Lane, {town}, 4{n:04}, Erewhon", {"postcode": "40012", "country": "Erewhon"}),
        ("{n} Mill Lane<br>{town} ON 4{n:04}", {"region": "ON", "postcode": "40012"}),
        ("{n} Mill Lane, {town}, LN{n} 9QZ", {"postcode": "LN12 9QZ"}),
        ("{n} Mill Lane, 4{n:04} {town}", {"postcode": "40012"}),
    ],
)
def test_an_address_and_its_parts_are_named(address, parts):
    found = without_title(line_of(lambda n: f"<div>{address.format(n=n + 1, town=TOWNS[n])}</div>"))
    assert found.pop("address").startswith("12 Mill Lane")
    assert found == {"street": "12 Mill Lane", "town": "Louth", **parts}


def test_a_citation_is_no_address():
    names = line_of(lambda n: f"<p>Almanac vol. {n + 1}, {TOWNS[n]}, {1980 + n}</p>", all_fields=True).fields
    assert not {"street", "postcode", "address"} & set(names)


def test_a_class_gives_its_role_and_not_its_prefixes():
    def main(n):
        return f"""<span class="pdp-hero-brand">{MAKERS[n]}</span><b class="js-prod-cat">{TOWNS[n]}</b>
            <del>{price(n + 1)}</del><span class="c-sale-price">{price(n)}</span>"""

    assert list(without_title(line_of(main))) == ["brand", "category", "old_price", "sale_price"]


def test_a_phrase_around_another_value_and_a_trails_whole_text_are_noise():
    def main(n):
        return f"""<nav class="breadcrumb"><a href="/">Home</a> / <a href="/{n}">{TOWNS[n % 4]}</a> / {NAMES[n]}</nav>
            <h2>Why we love the {NAMES[n]}</h2>"""

    assert without_title(line_of(main)) == {"category": "Dunster"}
    assert "Why we love the Moss Lamp" in line_of(main, all_fields=True).fields.values()


def test_metadata_that_repeats_the_title_or_the_price_in_another_form_is_noise():
    def one(n):
        head = f"""<meta property="og:title" content="Buy {NAMES[n]} in {TOWNS[n]}">
            <meta itemprop="price" content="{10 + 7 * n}.5">"""
        return page(n, f'<p class="price">£{10 + 7 * n}.50</p>', head)

    assert learn(map(one, range(10))).apply(one(UNSEEN)).fields == {"title": "Moss Lamp", "price": "£87.50"}


def test_metadata_that_is_escaped_twice_is_read_as_meant():
    pages = [page(n, "", f'<meta name="author" content="{MAKERS[n]} &amp;amp; Co">') for n in range(UNSEEN + 1)]
    assert "Lu Fenn & Co" in learn(pages[:10]).apply(pages[UNSEEN], all_fields=True).fields.values()


def dishes(n):
    return {
        course: [(NAMES[(n + 3 * k + place) % 12] + f" {n}{k}{place}", price(n + place)) for place in range(3 + k)]
        for k, course in enumerate([f"From {TOWNS[n]}", f"By {MAKERS[n]}"])
    }


@pytest.mark.parametrize(
    ("whole", "group", "item"),
    [
        ("{}", '<section class="course"><h2>{}</h2><ul>{}</ul></section>', "<li><b>{}</b><i>{}</i></li>"),
        ("<div>{}</div>", "<h2>{}</h2>{}", '<div class="dish"><b>{}</b><i>{}</i></div>'),
        ("<table>{}</table>", '<tr class="group"><td colspan="2">{}</td></tr>{}', "<tr><td>{}</td><td>{}</td></tr>"),
    ],
)
def test_the_rows_of_a_nested_list_say_which_group_they_are_in(whole, group, item):
    def main(n):
        groups = (
            group.format(name, "".join(item.format(*each) for each in items)) for name, items in dishes(n).items()
        )
        return whole.format("".join(groups))

    wanted = [(*dish, course) for course, items in dishes(UNSEEN).items() for dish in items]
    assert [(*list(row.values())[:2], row["section"]) for row in first_list(line_of(main))] == wanted


def test_more_values_than_three_pages_showed_are_all_read():
    def main(n, makers=1, towns=1, prices=1):
        return f"""<p class="maker">By {" and ".join(f'<a href="/m">{MAKERS[n + k]}</a>' for k in range(makers))}</p>
            <p class="price">{" – ".join(f"<span>{price(n + k)}</span>" for k in range(prices))}</p>
            <dl><dt>Outlets</dt><dd>{", ".join(TOWNS[n : n + towns])}</dd></dl>"""

    wrapper = learn_from(main, count=3)
    values = wrapper.apply(page(5, main(5, 2, 2, 2))).fields
    assert (values["price"], values["author"]) == ("£45.15 – £52.16", "Flo Zed and Gus Ash")
    assert values["outlets"] == ["Frome", "Goole"]


def test_pages_of_other_templates_show_what_is_furniture():
    def tip(n):
        return f'<p class="tip">{["Oil wood", "Keep things dry", "Dust often", "Mend early"][n % 4]}</p>'

    def about(n):
        return parse(Page(f"<html><body><main><h2>About {n}</h2>{tip(n)}</main></body></html>"))

    pages = [page(n, f'<p class="price">{price(n)}</p><p class="maker">{MAKERS[n]}</p>{tip(n)}') for n in range(10)]
    shown = [
        [field.name for field in learn(pages, neighbours=neighbours).fields if field.fill and not field.noise]
        for neighbours in ([], [about(1), about(2)])
    ]
    assert shown == [["title", "price", "maker", "tip"], ["title", "price", "maker"]]


@pytest.mark.parametrize(
    ("address", "values"),
    [
        ("/goods/{section}/{id}/", {"url_section": "yard", "id": "4011"}),
        ("/show.php?lang=en&item={id}", {"item": "4011"}),
    ],
)
def test_values_in_the_pages_own_address_and_in_a_pictures_name(address, values):
    def one(n):
        link = address.format(section=["home", "desk", "yard"][n % 3], id=4000 + n)
        return page(n, f'<img src="/i/stars-{1 + n % 4}.gif">', f'<link rel="canonical" href="{link}">')

    wrapper = learn(map(one, range(10)))
    assert wrapper.apply(one(UNSEEN)).fields["rating"] == "4"
    assert values.items() <= wrapper.apply(one(UNSEEN), all_fields=True).fields.items()


def test_a_list_of_values_stays_one_when_a_later_sample_has_only_single_ones():
    def main(n, count):
        links = " / ".join(f'<a href="/m">{MAKERS[(n + k) % 12]}</a>' for k in range(count))
        return page(n, f"<dl><dt>Made by</dt><dd>{links}</dd></dl>")

    first = learn(main(n, 1 + n % 2) for n in range(10))
    second = learn((main(n, 1) for n in range(10)), previous=first)
    assert second.apply(main(UNSEEN, 2)).fields["made_by"] == ["Lu Fenn", "Ana Roe"]
