from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.core.sources.crawl_files import html, text_of
from unstencil.dom import parse
from unstencil.dom.addresses import site_of
from unstencil.errors import PageError
from unstencil.limits import Limits
from unstencil.model import Page


def root(source):
    return parse(Page(source)).root


def code(body, **options):
    with pytest.raises(PageError, match=r"^a\.html: ") as caught:
        parse(Page(body, path="a.html"), **options)
    return caught.value.code


def test_unclosed_tags_do_not_cost_the_rest_of_the_page():
    assert root("<font>" * 400 + "<p>last</p>").find(".//p").text == "last"


def test_a_text_of_over_ten_megabytes_is_kept():
    tree = root("<p>" + "x" * 11_000_000 + "</p><p>last</p>")
    assert [len(p.text) for p in tree.iter("p")] == [11_000_000, 4]


@pytest.mark.parametrize("ending", ["</body></html>", "</BODY\n></HTML >", "</html><html><body>", "</body>"])
def test_what_follows_an_early_end_stays_where_it_was(ending):
    tree = root(f"<html><body><div><p>one</p>{ending}<p>two</p></div></body></html>")
    assert tree.xpath("/html/body/div/p/text()") == ["one", "two"]
    assert tree.getnext() is None


def test_end_tags_in_scripts_attributes_and_text_areas_are_left_alone():
    tree = root('<script>w("</body><wbr>")</script><p title="<b></html>">a</p><textarea></body></textarea></html>b')
    assert tree.find(".//script").text == 'w("</body><wbr>")'
    assert tree.find(".//p").get("title") == "<b></html>"
    assert tree.find(".//textarea").text == "</body>"
    assert tree.find(".//textarea").tail == "b"


@pytest.mark.parametrize("tag", ["wbr", "WBR", "source", "embed", "track", "keygen"])
@pytest.mark.parametrize(("attributes", "src"), [("", None), (' src="a>b"', "a>b"), (" src=a/", "a/")])
def test_void_elements_do_not_swallow_their_siblings(tag, attributes, src):
    items = root(f"<ul><li>a<{tag}{attributes}>b<i>c</i><li>d</ul>").xpath("//ul/li")
    assert [[child.tag for child in item] for item in items] == [[tag.lower(), "i"], []]
    assert (items[0][0].tail, items[0][0].get("src")) == ("b", src)


def test_markup_in_the_last_attribute_is_left_alone():
    assert root('<p title="<b></body>">a</p>').find(".//p").get("title") == "<b></body>"


def test_thousands_of_word_breaks_are_not_nesting():
    assert text_of(Page("<p>" + "a<wbr>" * 3000)) == "a" * 3000


def test_a_closing_br_is_a_line_break():
    assert root("<p>a</br>b").find(".//br").tail == "b"


def test_content_is_in_the_body_when_none_is_written():
    tree = root("<title>T</title><main>one</main>two\x0b<p>three</p>")
    assert [child.tag for child in tree.find("head")] == ["title"]
    assert "".join(tree.find("body").itertext()) == "onetwo three"


def test_prefixed_html_tags_keep_their_names():
    assert root("<p><fb:like>3</fb:like>").xpath('//*[name()="fb:like"]/text()') == ["3"]


@pytest.mark.parametrize("source", ["<p>12<!-- x -->.5<?php y ?>0</p>", "<r><p>12<!-- x -->.5<?pi y?>0</p></r>"])
def test_text_is_joined_across_comments_and_instructions(source):
    [paragraph] = root(source).iter("p")
    assert (paragraph.text, len(paragraph)) == ("12.50", 0)


def test_null_bytes_are_dropped_from_the_tree_but_not_from_the_source():
    document = parse(Page(html("by\0 hand")))
    assert (document.root.find(".//p").text, document.source) == ("by hand", html("by\0 hand"))


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (b"", "empty"),
        (" \n", "empty"),
        (b"\xef\xbb\xbf", "empty"),
        (b"<!-- nothing -->", "empty"),
        (b"\x89PNG\r\n\x1a\n", "not_markup"),
        (bytes(range(256)), "not_markup"),
        (b'{"error": 1}', "not_markup"),
        ("<div>" * 3000, "too_deep"),
        ("<?xml version='1.0'?>" + "<n>" * 3000 + "</n>" * 3000, "too_deep"),
        ("<p " + " ".join(f"a{n}=1" for n in range(50_000)) + ">", "too_many_attributes"),
        ("<?xml version='1.0'?><feed><item></feed>", "bad_xml"),
        (
            '<script src="a.js"></script><div id="app">Loading…</div><noscript>Enable</noscript>',
            "javascript_shell",
        ),
        ('<script src="a.js"></script><div id="app">加载中...</div>', "javascript_shell"),
        (
            "<script>track({'id': 1, 'on': true})</script><script src=a.js></script><my-app></my-app>",
            "javascript_shell",
        ),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_a_page_that_cannot_be_read_is_refused_by_name(body, expected):
    assert code(body) == expected
    assert text_of(Page(html("next"))) == "next"


@pytest.mark.parametrize(
    "content",
    [
        "<p>Hello</p>",
        '<img src="a.png">',
        '<script>s = {"price": 3}</script>',
        "<script>var item = {name: 'Jug'}</script>",
        '<script>start({"a": 1, "b": 2, "c": 3, "d": 4, "e": 5})</script>',
        "<div data-p='{\"a\": 1}'></div>",
    ],
)
def test_a_page_with_content_or_state_is_no_shell(content):
    assert parse(Page(f'<script src="a.js"></script><div id="app"></div>{content}')).is_html


@pytest.mark.parametrize(
    ("limit", "enough", "expected"),
    [("page_bytes", 51, "too_large"), ("elements", 3, "too_many_elements"), ("depth", 3, "too_deep")],
)
def test_limits_can_be_set(limit, enough, expected):
    assert parse(Page(html("abc")), limits=Limits(**{limit: enough})).is_html
    assert code(html("abc"), limits=Limits(**{limit: enough - 1})) == expected


@pytest.mark.parametrize(
    ("page", "is_html"),
    [
        (Page('<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml"><p>a<br></p></html>'), True),
        (Page("<article><p>a</p></article>"), True),
        (Page("<article><p>a</p></article>", path="a.xml"), False),
        (Page('<!DOCTYPE article SYSTEM "a.dtd"><article><p>a</p></article>'), False),
        (Page("<rss><link>a</link></rss>", content_type="text/html", path="feed.html"), False),
        (Page("<html><p>a", content_type="application/xml"), True),
        (Page("<shop-card>a<br></shop-card>"), True),
        (Page("Warning: slow\n<html><p>a"), True),
    ],
)
def test_content_tells_html_from_xml(page, is_html):
    assert parse(page).is_html is is_html


def test_xml_keeps_namespaces_case_cdata_and_its_own_entities():
    tree = root('<!DOCTYPE r [<!ENTITY co "Acme">]><r xmlns="urn:a"><Name>&co; <![CDATA[<b>&nbsp;]]></Name></r>')
    assert (tree[0].tag, tree[0].text) == ("{urn:a}Name", "Acme <b>&nbsp;")


def test_slips_in_xml_are_mended_without_loss():
    tree = root('\n<?xml version="1.0"?><r>R&D &eacute;&lt;&#65;\x02<![CDATA[ & &eacute;]]></r>')
    assert tree.text == "R&D é<A & &eacute;"


@pytest.mark.parametrize(
    "doctype", ['SYSTEM "{dtd}"', '[<!ENTITY x SYSTEM "{text}">]', '[<!ENTITY % p SYSTEM "{dtd}"> %p;]']
)
def test_xml_loads_nothing_from_outside(tmp_path, doctype):
    dtd, text = tmp_path / "a.dtd", tmp_path / "a.txt"
    dtd.write_text('<!ENTITY x "outside">')
    text.write_text("outside")
    assert code(f"<!DOCTYPE r {doctype.format(dtd=dtd.as_uri(), text=text.as_uri())}><r>&x;</r>") == "bad_xml"


def test_entities_cannot_multiply_without_end():
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(7))
    assert code(f'<!DOCTYPE r [<!ENTITY e0 "ha">{entities}]><r>&e7;</r>') == "bad_xml"


@pytest.mark.parametrize(
    ("url", "head", "base", "site"),
    [
        (None, "", None, None),
        (
            "https://Shop.test:8/a",
            '<link rel=canonical href="//b.test/">',
            "https://Shop.test:8/a",
            "shop.test",
        ),
        (
            "https://shop.test/a/b",
            '<base target=_top><base href=" ../c/">',
            "https://shop.test/c/",
            "shop.test",
        ),
        ("https://shop.test/a", '<base href="javascript:;">', "https://shop.test/a", "shop.test"),
        ("https://shop.test/a", '<base href="http://[bad">', "https://shop.test/a", "shop.test"),
        (None, '<!-- <base href="http://old.test/"> --><base href="/c/">', None, None),
        (None, '<base href="https://shop.test/c/">', "https://shop.test/c/", "shop.test"),
        (None, '<link rel="Canonical" href="https://shop.test/a">', None, "shop.test"),
        (
            None,
            '<link rel=canonical href=/a><meta property=og:url content="http://shop.test/a">',
            None,
            "shop.test",
        ),
        ("page-7", "", None, None),
    ],
)
def test_base_and_site(url, head, base, site):
    document = parse(Page(f"<html><head>{head}</head><body>a", url))
    assert (document.base, site_of(document)) == (base, site)


def test_threads_do_not_see_each_others_errors():
    def attempt(number):
        try:
            return root("<div>" * 3000 if number % 2 else "<p>a").tag
        except PageError as error:
            return error.code

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(attempt, range(100))) == ["html", "too_deep"] * 50


@pytest.mark.parametrize(
    ("entities", "cause"),
    [
        ('<!ENTITY e9 SYSTEM "notes.txt">', "needs the outside entity &e9;"),
        ('<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9)), "entities expand"),
    ],
    ids=["outside", "bomb"],
)
def test_a_refusal_over_entities_says_why(entities, cause):
    with pytest.raises(PageError, match=cause):
        parse(Page(f'<?xml version="1.0"?><!DOCTYPE a [{entities}]><a>&e9;</a>'))
