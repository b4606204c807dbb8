"""Where a text can be read in several ways, the one that a person would choose wins."""

import pytest

from tests.core.wrappers.pages import MAKERS, NAMES, TOWNS, UNSEEN, first_list, learn, line_of, page, price


def fields_of(main):
    return {name: value for name, value in line_of(main).fields.items() if name != "title"}


def paragraph(n, k=0):
    return (
        f"The {NAMES[(n + k) % 12]} is made in {TOWNS[n]} by {MAKERS[(n + 2 * k) % 12]}, who has done so for {k} years."
    )


@pytest.mark.parametrize(
    ("markup", "value"),
    [
        ("&lt; <b>{}</b> km", "< 31 km"),
        ("up to <b>{}</b>k", "up to 31k"),
        ("from <strong>£{}</strong> per month", "from £31 per month"),
        ("${0}K – ${0}5K", "$31K – $315K"),
        ("{0} x {0}5 x 1{0} cm", "31 x 315 x 131 cm"),
        ("{} {town} Street, Bath", "31 Louth Street, Bath"),
    ],
)
def test_a_figure_keeps_what_stands_around_it(markup, value):
    found = fields_of(lambda n: f'<div class="note">{markup.format(20 + n, town=TOWNS[n])}</div>')
    assert [each for name, each in found.items() if name not in ("price_min", "price_max")] == [value]


def test_a_value_of_one_digit_is_no_part_of_its_label():
    def main(n):
        counts = {"Bedrooms": 1 + n % 5, "Bathrooms": 1 + n % 3, "Floors": 1 + n % 4}
        return "".join(f"<div><span>{count}</span><span>{label}</span></div>" for label, count in counts.items())

    assert fields_of(main) == {"bedrooms": "2", "bathrooms": "3", "floors": "4"}


def test_a_label_within_a_line_may_have_several_words():
    found = fields_of(lambda n: f"<p>Designer: {MAKERS[n]} Made in: {TOWNS[n]} Height: {n + 20} cm</p>")
    assert found == {"designer": "Lu Fenn", "made_in": "Louth", "height": "31 cm"}


def test_a_value_that_most_pages_share_is_no_label_of_the_next():
    def main(n):
        return f'<p class="stock">{"Sold out" if n == 4 else "In stock"}</p><p>{paragraph(n)} {paragraph(n, 1)}</p>'

    assert fields_of(main) == {"availability": "In stock", "description": f"{paragraph(11)} {paragraph(11, 1)}"}


def test_links_to_a_website_an_email_and_a_phone_are_shown():
    def main(n):
        return f"""<p>{paragraph(n)}</p><p><a href="https://shop{n}.example/">Visit website</a>
            <a href="mailto:desk{n}@post.example">Email us</a> <a href="tel:+4411300{n:02}">Call</a></p>"""

    wanted = {"website": "https://shop11.example/", "email": "desk11@post.example", "phone": "+441130011"}
    assert wanted.items() <= fields_of(main).items()


def test_an_article_in_chunks_between_pictures_is_one_body():
    def main(n):
        chunks = ("".join(f"<p>{paragraph(n, 4 * k + m)}</p>" for m in range(4)) for k in range(2 + n % 2))
        return "".join(f'<section><div class="rt">{each}</div></section><img src="/{n}.jpg">' for each in chunks)

    line = line_of(main)
    assert (line.fields["body"].split("\n"), line.lists) == ([paragraph(UNSEEN, k) for k in range(12)], {})


def test_a_grid_with_a_blank_cell_has_a_record_for_each_card():
    def main(n):
        cards = [f'<td><a href="/{k}">{NAMES[(n + k) % 12]} {n}</a><br>{price(n + k)}</td>' for k in range(5)]
        return f"<table><tr>{''.join(cards[:3])}</tr><tr>{''.join(cards[3:])}<td>&nbsp;</td></tr></table>"

    assert [row["price"] for row in first_list(line_of(main))] == [price(UNSEEN + k) for k in range(5)]


def test_the_one_card_with_a_badge_shows_it_and_gives_the_page_no_field():
    def card(n, k):
        badge = '<span class="badge">Sold out</span>' * (k == n % 7)
        return f'<div class="card"><a href="/{k}">{NAMES[k]} {n}</a><b class="price">{price(n + k)}</b>{badge}</div>'

    line = line_of(lambda n: "".join(card(n, k) for k in range(8 + n % 3)))
    assert list(line.fields) == ["title"]
    assert [k for k, row in enumerate(first_list(line)) if "Sold out" in row.values()] == [UNSEEN % 7]


def test_a_price_list_is_a_list_though_every_page_has_the_same_sizes():
    def main(n):
        rows = (f"<tr><td>{size}</td><td>{price(n + k)}</td></tr>" for k, size in enumerate(["Small", "Large", "Huge"]))
        return f"<table><tr><th>Size</th><th>Price</th></tr>{''.join(rows)}</table>"

    assert first_list(line_of(main))[1] == {"size": "Large", "price": price(12)}


def test_numbered_steps_are_one_column():
    def main(n):
        return "".join(f"<div><h3>Step {k + 1}</h3><p>{paragraph(n, k)}</p></div>" for k in range(3 + n % 3))

    line = line_of(main)
    assert not [name for name in line.fields if name.startswith("step_")]
    assert all(paragraph(UNSEEN, k) in str((line.fields, line.lists)) for k in range(5))


def test_a_lone_pages_heading_is_its_title_and_no_label():
    lone = page(0, "<h2>Facts</h2><dl><dt>Height</dt><dd>30 cm</dd><dt>Wood</dt><dd>Birch</dd></dl>")
    assert learn([lone]).apply(lone).fields == {"title": "Birch Stool", "height": "30 cm", "wood": "Birch"}


def test_a_string_in_a_script_never_loses_half_an_escape():
    def one(n):
        return page(n, f'<script>track({{item_brand: "\\u83e{n:x}\\u5fd{n:x}"}})</script>')

    values = learn(map(one, range(10))).apply(one(UNSEEN), all_fields=True).fields.values()
    assert not [each for each in values if each.startswith("u83e")]


def test_labels_and_values_in_touching_spans_are_told_apart_when_one_is_missing():
    def main(n):
        facts = [("Stoff", NAMES[n]), *[("Herkunft", TOWNS[n])] * (n % 3 != 2), ("Gewicht", f"{100 + n} g")]
        return f"<div>{''.join(f'<span>{label}</span><span>{value}</span>' for label, value in facts)}</div>"

    assert line_of(main).fields["gewicht"] == "111 g"


@pytest.mark.parametrize(
    "second", ["<td></td><td>{count} points by <a href='/u'>{maker}</a></td>", "<td colspan=2><i>{maker}</i></td>"]
)
def test_a_record_may_be_two_rows_that_have_no_classes(second):
    def main(n):
        first = '<td>{}.</td><td><a href="/s/{}">{} {}</a></td>'
        rows = (
            (first.format(k + 1, k, NAMES[(n + k) % 12], n), second.format(count=7 * n + k, maker=MAKERS[(n * k) % 12]))
            for k in range(4 + n % 3)
        )
        return f"<table>{''.join(f'<tr>{a}</tr><tr>{b}</tr>' for a, b in rows)}</table>"

    rows = first_list(line_of(main))
    assert [row["title"] for row in rows] == [f"{NAMES[(UNSEEN + k) % 12]} 11" for k in range(6)]
    assert all(MAKERS[UNSEEN * k % 12] in " ".join(row.values()) for k, row in enumerate(rows))


def test_like_rows_are_no_pairs_though_a_word_takes_turns():
    def main(n):
        games = ((["Home", "Away"][k % 2], f"{TOWNS[(n + k) % 12]} {n}", n * k) for k in range(6 + 2 * (n % 2)))
        return "<table>" + "".join("<tr><td>{}</td><td>{}</td><td>{}</td></tr>".format(*each) for each in games)

    assert len(first_list(line_of(main))) == 8


def test_a_header_of_two_rows_names_its_columns_by_both():
    def main(n):
        head = '<tr><th rowspan="2">Team</th><th colspan="2">Home</th><th colspan="2">Away</th></tr><tr>'
        head += "<th>W</th><th>L</th>" * 2
        rows = ([TOWNS[(n + k) % 12], n + k, n * k, 20 - k, 30 - n] for k in range(4))
        body = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
        return f"<table><thead>{head}</tr></thead>{body}</table>"

    wanted = {"team": "Ashby", "home_w": "12", "home_l": "11", "away_w": "19", "away_l": "19"}
    assert first_list(line_of(main))[1] == wanted


def test_bare_words_before_a_value_name_it():
    def main(n):
        return f'<p><i class="x">{n + 1} May 2031</i> | Quelle <span class="ago">{TOWNS[n]}</span> | Seen often</p>'

    assert fields_of(main)["quelle"] == "Louth"


def test_a_house_has_no_ingredients_and_no_instructions():
    def main(n):
        counts = "".join(f"<li>{2 + (n + k) % 5} {word}</li>" for k, word in enumerate(TOWNS[: 3 + n % 3]))
        return f"<b>{price(n)}</b><ul>{counts}</ul><div>{paragraph(n)} {paragraph(n, 1)}</div>"

    names = set(fields_of(main))
    assert "description" in names
    assert names.isdisjoint({"ingredients", "instructions"})


def test_directors_are_several_values_under_their_own_label():
    def main(n):
        links = " / ".join(f'<a href="/p/{k}">{MAKERS[(n + 5 * k) % 12]}</a>' for k in range(1 + n % 2))
        return f"<h3>Directed by <span>{links}</span></h3>"

    assert fields_of(main) == {"directed_by": ["Lu Fenn", "Ed Yew"]}


def test_the_first_record_under_a_heading_is_not_that_headings_value():
    def actor(k):
        picture = f'<div class="thumb"><img src="/{k}.jpg"></div>' * (k % 2)
        name = f'<div class="who"><a href="/p/{k}">{MAKERS[k % 12]}</a></div>'
        return f'<div class="actor">{picture}{name}<div class="role">{NAMES[5 * k % 12]}</div></div>'

    line = line_of(lambda n: f"<div><h2>Cast</h2>{''.join(actor(n + k) for k in range(2 + n % 7))}</div>")
    assert (list(line.fields), len(line.lists["cast"])) == (["title"], 6)


def test_names_in_touching_spans_are_not_run_together():
    found = fields_of(lambda n: f'<div class="credits"><span>{MAKERS[n]}</span><span>{MAKERS[n - 5]}</span></div>')
    values = [each for value in found.values() for each in ([value] if isinstance(value, str) else value)]
    assert values == ["Lu Fenn", "Gus Ash"]
