"""Exported rules give the records that `apply` gives."""

import ast
import json
import subprocess
import sys
from dataclasses import replace

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

import unstencil
from benchmarks.exports import FORMATS, compare, parsel_reader
from tests.core.dom.as_seen import AS_SEEN
from unstencil import Page, Wrapper
from unstencil.cli import main
from unstencil.values import PIECES
from unstencil.wrappers.export import parsel_module, patterns, xpath_rules

URL = "https://shop.example/goods/7"
PAGE = """<html><head><title>Cork Mat | Shop</title><meta name="about" content="Cork &amp;amp; felt">
<script type="application/ld+json">{"@graph": [{"@id": "#a", "@type": "Person", "name": "Ana &amp; Co"},
  {"@type": ["schema:Product"], "brand": {"@id": "#a"}, "image": {"url": "/m.png"}, "about": "<p>A</p><p>B</p>",
   "offers": [{"price": 19.90, "kind": "new", "state": "https://schema.org/InStock"}, {"price": 5, "kind": "used"},]}]}
</script><script id="state" type="application/json">{"Item:1": {"sold": true}}</script>
<script>window.S = {size: 'X\\u004c', n: [.5, !0, other], /* so */ };
var more = JSON.parse("{\\"a\\": \\"b\\"}")</script>
</head><body><div data-page='{"id": 7}'></div><!-- shelf: <b>B</b>&amp;4 -->
<h1>Cork<!-- a note --> <x-y>Ma</x-y>t<script>no()</script><svg><text>no</text></svg></h1>
<div class="a Card_price__3xT9a">Was £15.00 - now <b>£12.50</b>, in 3 sizes<p>Colour: Red</p><p>Size: L</p></div>
<p id="tags"><a href="../t/1">cork</a><a href="t/2">mats</a><a href="x">|</a></p><p id="list">red, green,\xa0blue</p>
<img id="lazy" src="data:," data-src="big.png"><img id="set" src="blank.gif" srcset="a.png 1x, b.png 2x">
<ul><li>• <b>ISBN</b>: 12-3</li><li>It's "new"： yes</li><li>【色】赤</li></ul>
<section><h2>About</h2>Loose <i>text</i><p>More</p><h2>Next</h2>Other</section>
<table id="facts"><tbody><tr><td>Area km<sup>2</sup></td><td>37</td></tr></tbody>
<tr><td>Town</td><td>Ely</td></tr></table>
<table id="grid"><thead><tr><th colspan="3">Over</th></tr><tr><th>Full<br>name</th><th>N</th><th>N</th></tr></thead>
<tr><td><a href="a">A</a></td><td>1</td><td>2</td></tr><tr><td colspan="3">Wide</td></tr>
<tr><td>Full name</td><td>N</td><td>N</td></tr><tr><td colspan="2">B</td><td>4</td></tr></table>
<table id="plain"><tr><td>K</td><td>V</td></tr><tr><td>a</td><td>1</td></tr></table>
<table id="spans"><tr><th>K</th><th>V</th></tr><tr><td rowspan="2">a</td><td>1</td></tr><tr><td>2</td></tr></table>
<table id="deep"><tr><td>Who</td><td colspan="2">Score</td></tr><tr><td>Name</td><td>Home<br>side</td><td>N</td></tr>
<tr class="r"><td>Ann</td><td>1</td><td style="color: red">2</td></tr></table>
<article><p>One<br>two</p><div class="box">Box</div><p>|</p><p>Three&nbsp;more words</p>End<hr>Foot</article>
<address><b>Tel:</b> <a href="tel:12">12</a><br><b>Genre:</b> <a href="/genre/">All</a> <a href="/genre/sf">SF</a>
<b>Year:</b> 1999</address>
<p id="sale"><b class="old-price">£15</b> <b>£12</b></p><main><h4>Use</h4><pre> a(\n  1);</pre></main>
<dl><h3>G</h3><dt>a</dt><dd>1</dd><dd><i>2</i></dd><dt>b</dt><dt>c</dt><dd>3</dd></dl>
<ol><li id="r1">x<wbr>y<b>1</b></li><li id="r2">z</li></ol></body></html><p id="late">Late</p>"""

IN_THE_TREE = [
    {"path": "h1"},
    {"path": "title", "cuts": [["strip", "Shop", -1]]},
    {"path": "meta[name='about']", "read": "@content"},
    {"path": "div[class='Card_price__*']", "read": "own-text"},
    {"path": "div.a", "until": ["p"], "cuts": [["after", "now", 1], ["before", ",", -1]]},
    {"path": "div.a", "cuts": [["take", "money", -1]]},
    {"path": "div.a", "cuts": [["line", "Size", 1]]},
    {"path": "div:not(#b):has(.a) > p:nth(-2)"},
    {"path": "p#tags"},
    {"path": "p#tags > a", "take": "all"},
    {"path": "p#tags a", "read": "@href", "take": "all"},
    {"path": "p#list", "take": "all", "split": ","},
    {"path": "img#lazy", "read": "image"},
    {"path": "li:label('ISBN')", "cuts": [["strip", "• ISBN", 1]]},
    {"path": r"""li:label('It\'s "new"')"""},
    {"path": "li:label('【色】')"},
    {"path": "h2:label('About')", "read": "following-text", "until": ["h2"]},
    {"path": "table#facts > tr:label('Area km2') > td:nth(2)"},
    {"path": "> body > table#facts > tr:nth(2) > td:nth(1) + td"},
    {"path": "article > p:contains('Three more')"},
    {"path": "a[href='tel:*']"},
    {"path": "a[href='*/genre/*']", "take": "all"},
    {"path": "table#deep > tr.r > *:column('Home side')"},
    {"path": "article", "skip": ["div.box", "p:contains('more')"], "until": ["hr"]},
    {"path": "article", "skip": ["p"]},
    {"path": "article > p", "joined": True},
    {"path": "article > p", "take": "all", "split": "\n"},
    {"path": "div.a", "cuts": [["until", ", in", 1], ["until", "(absent)", 1]]},
    {"path": "div.box + *:not([class]) + *"},
    {"path": "div.box ^ *"},
    {"path": "p#sale > b"},
    {"path": "p#sale > b", "struck": True},
    {"path": "p#sale > b.old-price"},
    {"path": "main", "skip": ["h4"]},
    {"path": "main > h4", "read": "following-text"},
    {"path": "main > *", "take": "all"},
    {"path": "table#deep > tr:has([colspan]) + * > *:nth(1)"},
    {"path": "td[style='color: red']"},
    {"path": "b:label('Genre')", "read": "following-text", "until": ["b:label('Year')"]},
    {"first_of": [{"path": "h6"}, {"path": "article > p", "joined": True}]},
]
BEYOND_XPATH = [
    {"path": "img#set", "read": "image"},
    {"path": "> body > p#late"},
    {"path": "li#r1 > b"},
    {"json": "ld:Product|Thing/brand"},
    {"json": "ld:Product/image", "read": "address"},
    {"json": "ld:Product/about"},
    {"json": "ld:Product/offers/price", "take": "all"},
    {"json": "ld:Product/offers/[kind=new]/state"},
    {"json": "script:state/Item:*/sold"},
    {"json": "var:S/size"},
    {"json": "var:S/n", "take": "all"},
    {"json": "var:more/a"},
    {"json": "attribute:data-page/id"},
    {"left": "<!-- shelf: ", "right": " -->"},
    {"left": '<a*href="', "right": '"', "read": "address", "take": "all"},
    {"left": "size: '", "right": "'", "read": "string"},
]
LISTS = [
    ({"path": "ol > li"}, [{"path": "."}, {"path": ".", "read": "@id"}, {"path": "b"}]),
    (
        {"path": "table#grid", "layout": "table"},
        [{"path": "> *:column('Full name') a"}, {"path": "> *:column('N'):nth(1)"}, {"path": "> *:column('N'):nth(2)"}],
    ),
    (
        {"path": "table#plain", "layout": "table-under-first-row"},
        [{"path": "> td:column('V')"}, {"path": "> *:nth(1)"}],
    ),
    (
        {"path": "dl > dt", "layout": "runs"},
        [{"path": "> dt"}, {"path": "> dd", "take": "all"}, {"path": "> dd:nth(-1)"}, {"path": "i"}, {"path": "^ h3"}],
    ),
    ({"path": "table#deep", "layout": "table-under-second-row"}, [{"path": "> *:column('Home side')"}]),
    ({"path": "tr.r"}, [{"path": "> *:column('N')"}, {"path": "> td:column('Name') + *"}, {"path": "^ * > *:nth(1)"}]),
    ({"path": "dl > dt", "layout": "runs"}, [{"path": "> dd", "joined": True}]),
]
LISTS_BEYOND_XPATH = [
    ({"path": "table#spans", "layout": "table"}, [{"path": "> *:column('K')"}, {"path": "> *:column('V')"}]),
    ({"json": "ld:Product/offers"}, [{"json": "price"}, {"json": "state"}]),
    ({"left": "<dt>", "right": "<"}, [{"left": "<dt>", "right": "<"}, {"left": "<dd>", "right": "</dd>"}]),
]


def wrapper_of(fields=(), lists=(), markup="html", format=1):
    def named(rules):
        return [{"id": f"f{n}", "name": f"f{n}", "fill": 0.5, **rule} for n, rule in enumerate(rules, 1)]

    lists = [{"id": f"l{n}", "name": f"l{n}", **rule, "fields": named(own)} for n, (rule, own) in enumerate(lists, 1)]
    head = {"format": "unstencil-wrapper", "format_version": format, "kind": "auto", "markup": markup, "version": 1}
    return Wrapper.from_json(json.dumps({**head, "pages": 5, "fields": named(fields), "lists": lists, "landmarks": []}))


def assert_same(wrapper, format, source=PAGE):
    export, reader = FORMATS[format]
    line, exported = wrapper.apply(Page(source, url=URL)), export(wrapper)
    assert (len(line.fields), len(line.lists), exported.left_out) == (len(wrapper.fields), len(wrapper.lists), {})
    assert reader(exported)(source, URL) == {"fields": line.fields, "lists": line.lists}


def cases(both, parsel_only):
    return [(format, one) for one in both for format in FORMATS] + [("parsel", one) for one in parsel_only]


@pytest.mark.parametrize(("format", "rule"), cases(IN_THE_TREE, BEYOND_XPATH), ids=str)
def test_a_field_has_the_same_value(format, rule):
    assert_same(wrapper_of([rule]), format)


@pytest.mark.parametrize(("format", "rules"), cases(LISTS, LISTS_BEYOND_XPATH), ids=lambda case: str(case)[:40])
def test_a_list_has_the_same_rows(format, rules):
    assert_same(wrapper_of(lists=[rules]), format)


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize(("html", "value"), AS_SEEN)
def test_text_is_what_a_reader_sees_in_every_format(html, value, format):
    wrapper, source = wrapper_of([{"path": "*[data-it]"}, {"path": "h6"}]), f"<html><body><h6>Title</h6>{html}"
    export, reader = FORMATS[format]
    assert wrapper.apply(Page(source, url=URL)).fields.get("f1", "") == value
    assert reader(export(wrapper))(source, URL)["fields"].get("f1", "") == value


@pytest.mark.parametrize("format", FORMATS)
def test_xml_needs_no_namespace_bindings(format):
    feed = '<feed xmlns="urn:a" xmlns:m="urn:m"><Title>T</Title><entry m:k="a"><m:id>1</m:id></entry></feed>'
    columns = [{"path": "> 'm:id'"}, {"path": ".", "read": "@{urn:m}k"}]
    assert_same(wrapper_of([{"path": "> Title"}], [({"path": "entry"}, columns)], "xml"), format, feed)


@pytest.mark.parametrize("site", ["inkwell", "harbourjobs", "onepot"])
def test_learnt_wrappers_give_the_same_records(site, example_crawl):
    lines = map(json.loads, (example_crawl / f"{site}.jsonl").read_bytes().splitlines())
    pages = [Page(line["body"], url=line["url"]) for line in lines]
    wrapper = unstencil.learn(pages[:7])
    for format in FORMATS:
        counts = compare(wrapper, pages, format, show=1)
        assert (counts["different"], counts["values"] > 30) == (0, True)


def test_the_pieces_are_written_exactly_and_in_short_lines():
    source, constants = patterns.assignments(PIECES), {}
    exec(source, constants)
    assert {name: constants[name.upper()] for name in PIECES} == {name: one.pattern for name, one in PIECES.items()}
    assert max(map(len, source.splitlines())) <= 120


def test_a_module_runs_alone_and_has_only_what_it_uses(tmp_path):
    (tmp_path / "whole.py").write_text(parsel_module(wrapper_of(IN_THE_TREE + BEYOND_XPATH, LISTS)).text, "utf-8")
    (tmp_path / "small.py").write_text(small := parsel_module(wrapper_of([{"path": "h1"}], format=2)).text, "utf-8")
    script = "import sys; sys.modules['unstencil'] = None; import whole; print(whole.extract('<h1>Hi')['fields'])"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True) == "{'f1': 'Hi'}\n"
    assert '"f1": first(page.xpath("//h1")),' in small
    assert [name for name in ("def text_of", "def table_rows", "def label_of", "import json") if name in small] == [
        "def text_of"
    ]


@given(st.lists(st.sampled_from([*"'\"\\{}()]#\n\u2028\x85 é|", '"""', "a", "); x("]), min_size=1).map("".join))
def test_any_text_stays_text(hostile):
    wrapper = wrapper_of([{"path": "p[title='x']", "cuts": [["after", hostile, 1]]}, {"path": "p[title='x']"}])
    step = wrapper.fields[0].rule.path[0]
    path = (step._replace(marker=step.marker._replace(value=hostile)),)
    fields = [replace(one, name=hostile + one.id, rule=one.rule._replace(path=path)) for one in wrapper.fields]
    wrapper = replace(wrapper, fields=tuple(fields))
    source = f"""<p title="">no</p><p title="{hostile.replace('"', "&quot;")}">yes</p>"""
    for export, reader in FORMATS.values():
        assert export(wrapper).text.replace("\n", "").isprintable()
        assert reader(export(wrapper))(source, URL)["fields"] == {hostile + "f2": "yes"}
    assert hostile in {node.value for node in ast.walk(ast.parse(parsel_module(wrapper).text)) if hasattr(node, "kind")}


def test_what_cannot_be_exported_is_said_in_the_output_and_on_standard_error(tmp_path):
    rules = [{"path": "h1"}, {"path": "p:label('\x1b')"}, {"json": "var:S/size"}, {"path": "h2", "noise": True}]
    wrapper = wrapper_of(rules, LISTS_BEYOND_XPATH[:1])
    replace(wrapper, earlier=(wrapper,)).save(tmp_path / "w.json")
    xpath, parsel = (
        CliRunner().invoke(main, ["rules", str(tmp_path / "w.json"), "--format", f]) for f in ("xpath", "parsel")
    )

    written = json.loads(xpath.stdout)
    assert (list(written["fields"]), list(written["not_exported"])) == (["f1"], ["(earlier layouts)", "f2", "f3"])
    assert "Not exported: f3: it reads JSON in a script (var:S/size)" in xpath.stderr
    assert "Inexact: l1: where a cell spans rows" in xpath.stderr
    assert '"f2": "its path holds a control character' in parsel.stdout
    assert [line.split(": ")[1] for line in parsel.stderr.splitlines()] == ["(earlier layouts)", "f2"]
    assert "f4" in json.loads(xpath_rules(wrapper, all_fields=True).text)["fields"]
    assert parsel_reader(parsel_module(wrapper, all_fields=True))(PAGE, URL)["fields"]["f4"] == "About"
