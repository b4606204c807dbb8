import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from unstencil.dom import parse
from unstencil.dom.text import text_of
from unstencil.errors import PageError
from unstencil.model import Page


def body(source, **page):
    return parse(Page(f"<!doctype html><body>{source}", **page)).root.find("body")


def markup(source, **page):
    return written(body(source, **page)).removeprefix("<body>").removesuffix("</body>")


def written(element):
    start = element.tag + "".join(f' {name}="{value}"' for name, value in element.items())
    content = (element.text or "") + "".join(written(child) + (child.tail or "") for child in element)
    return f"<{start}>{content}</{element.tag}>" if content else f"<{start}/>"


@pytest.mark.parametrize(
    ("sloppy", "tree"),
    [
        ("<ul><li><div>a</li><li><div>b</li></ul>", "<ul><li><div>a</div></li><li><div>b</div></li></ul>"),
        ("<table><tr><td><b>a<td>b</table>", "<table><tr><td><b>a</b></td><td>b</td></tr></table>"),
        ("<a><table><tr><td>a</table></a>", "<a><table><tr><td>a</td></tr></table></a>"),
        ("<h1>a<p>b</p></h1>", "<h1>a<p>b</p></h1>"),
        ("<address><ul><li>a</ul></address>", "<address><ul><li>a</li></ul></address>"),
        ("<table><p>a</p><tr><td>b</table>", "<p>a</p><table><tr><td>b</td></tr></table>"),
        ("<b>a<i>b</b>c</i>", "<b>a<i>b</i></b><i>c</i>"),
        ("<table><tbody><tr><td>a</table>", "<table><tbody><tr><td>a</td></tr></tbody></table>"),
    ],
)
def test_sloppy_markup_is_nested_as_in_a_browser(sloppy, tree):
    assert markup(sloppy) == tree


def test_an_open_reading_does_not_swallow_the_rest_of_a_ruby():
    assert text_of(body("<ruby><rb>一<rt>ichi<rb>日<rt>nichi</ruby>の本")) == "一日の本"


@pytest.mark.parametrize(
    ("shadow", "light", "tree"),
    [
        ("<h1>a</h1>", "", "<h1>a</h1>"),
        ("<h1><slot name=t></slot></h1><slot></slot>", "a<b slot=t>b</b>c", '<h1><b slot="t">b</b></h1>ac'),
        ("<p><slot name=t>none</slot></p>", "", "<p>none</p>"),
        ("<p>a</p>", "b<i>c</i>", "<p>a</p><template><i>c</i></template>"),
        (
            "<x-b><template shadowrootmode=open><h2><slot name=in></slot></h2></template><slot slot=in></slot></x-b>",
            "a",
            "<x-b><h2>a</h2></x-b>",
        ),
    ],
)
def test_a_shadow_tree_is_laid_out_with_its_slots_filled(shadow, light, tree):
    assert markup(f"<x-a><template shadowrootmode=open>{shadow}</template>{light}</x-a>") == f"<x-a>{tree}</x-a>"


def test_a_pixel_in_the_head_does_not_end_it_and_its_picture_is_an_element():
    page = parse(Page("<head><noscript><img src=a.gif></noscript><title>T</title></head><p>a"))
    assert (page.root.xpath("head/noscript/img/@src"), page.title) == (["a.gif"], "T")


def test_names_have_no_namespace():
    source = (
        '<div xmlns="urn:a" xmlns:og="urn:b" og:n="1"><svg><use xlink:href="#a"/></svg><math><mi>x</mi></math></div>'
    )
    assert markup(source) == source


def test_texts_run_on_across_comments_also_in_templates_and_fallbacks():
    inner = "<p>a<!-- 1 -->b<?c?><i>d</i><!-- 2 -->e</p>"
    nested = "{0}<template>{0}<template>{0}</template></template><noscript><template>{0}</template></noscript>"
    assert markup(nested.format(inner)) == nested.format("<p>ab<i>d</i>e</p>")


def test_control_characters_are_no_part_of_a_text():
    page = body("<p>a\x01b&#2;c \uffff d&#12;e</p><div><b>a\x01</b> &#27; b</div>")
    assert [text_of(each) for each in page] == ["abc d e", "a b"]


def test_the_page_is_decoded_once_whatever_it_declares():
    page = parse(Page('<meta charset="latin1"><p>é'.encode("latin1")))
    assert text_of(page.root) == "é"


def test_data_in_a_bound_attribute_is_kept():
    assert body("""<shop-item\n:item='{"a": 1}' @click="go"></shop-item>""")[0].get(":item") == '{"a": 1}'


@pytest.mark.parametrize("page", [{"content_type": "application/xhtml+xml"}, {"path": "a.xhtml"}])
def test_any_element_may_close_itself_in_xhtml(page):
    assert markup('<script src="a/b.js"/><div/><p>a<br/></p>', **page) == '<script src="a/b.js"/><div/><p>a<br/></p>'


def test_nesting_that_a_browser_lays_flat_loses_no_text():
    assert "".join(body("<div>a" * 1500).itertext()) == "a" * 1500


def test_attributes_are_counted_whatever_their_values_hold():
    with pytest.raises(PageError, match="attributes"):
        body("<p " + " ".join(f'a{n}="<"' for n in range(20_000)) + ">")


PIECES = """< > </ /> = " ' : & &#0; &#x1; &#xFFFE; \x01 \uffff é \U0001f600 <!-- --> <![CDATA[ ]]> <? <p <svg <math
    <table> <td> <x:y <a:b:c <html <body <noscript> <script> </script> <template> </template> <slot> <select> xmlns
    xmlns: xml:id xlink:href :a xml-bound-a @b 1""".split()
PIECES += [" ", " ", "<template shadowrootmode=open>"]


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25))
def test_no_markup_costs_the_text_before_it(pieces):
    assert body("<p>first</p><div>" + "".join(pieces)).find("p").text == "first"
