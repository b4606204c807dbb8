"""The matcher takes shortcuts through turbohtml's searches. They must reach what following step by step does."""

from hypothesis import given, settings
from hypothesis import strategies as st

from unstencil.dom import parse
from unstencil.dom.html_tree import lxml_view
from unstencil.model import Page
from unstencil.wrappers.rules.elements import Run
from unstencil.wrappers.rules.matching import Matcher, follow
from unstencil.wrappers.rules.paths import Marker, Step, parse_path

STARTS = [
    *"<div> <p> <table> <tbody> <tr> <td> <x:y> <form>".split(),
    *(f'<div class="{names}">' for names in ("a", "A", "b a", "ab", "b\u00a0a", "Card__x1y2z", "")),
    *(f'<p id="{name}">' for name in ("a", "1 'x", "")),
    *(f'<a href="{address}">' for address in ("tel:1", "/genre/x")),
]
MARKERS = [
    *(Marker("class", name) for name in ("a", "b a", "Card__*", None)),
    *(Marker("id", name) for name in ("a", "1 'x", "")),
    *(Marker("href", kind) for kind in ("tel:*", "*/genre/*")),
]
LABELLED_STEPS = {
    ("child", "Size", 0): "135",
    ("child", "Size", -1): "35",
    ("child", "Age", 1): "24",
    ("child", "Name", 0): "",
    ("descendant", "Size", 0): "1355",
}
markers = st.sampled_from(MARKERS)
steps = st.builds(
    Step,
    axis=st.sampled_from(["descendant", "descendant", "child", "child", "next", "parent", "previous"]),
    tag=st.sampled_from(["*", "*", "div", "div", "p", "table", "tr", "x:y", "a"]),
    marker=st.none() | markers,
    without=st.just(()) | st.just(()) | st.tuples(markers),
    has=st.sampled_from([None] * 20 + MARKERS),
    label=st.sampled_from([None] * 5 + ["Size"]),
    column=st.none(),
    nth=st.sampled_from([0, 0, 0, 0, 1, 2, -1]),
    contains=st.sampled_from([None] * 9 + ["big"]),
)
pages = st.lists(st.sampled_from([*STARTS, "</div>", "</p>", "</table>", "Size: ", "big"]), min_size=15, max_size=40)


def step_by_step(path, root):
    reached = [root]
    for step in path:
        reached = [each for start in reached for each in follow(step, start, {})]
    return reached


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(pages, st.lists(st.lists(steps, max_size=3).map(tuple), min_size=5, max_size=10))
def test_the_matcher_reaches_what_single_steps_do(pieces, paths):
    document = parse(Page("<html><body>" + "".join(pieces)))
    paths += [(Step("descendant", "*", marker),) for marker in MARKERS]
    for root in (document.root, lxml_view(document).root):
        assert Matcher(paths).match(root) == [step_by_step(path, root) for path in paths]


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(pages, st.lists(steps, min_size=10, max_size=10), st.sampled_from([None, "A"]))
def test_so_it_does_from_a_run_of_siblings(pieces, firsts, column):
    body = parse(Page("<html><body><p>a</p>" + "</div>".join(pieces))).root.find("body")
    run, paths = Run(list(body), {"A": [0, 2, 99]}), [(step._replace(column=column),) for step in firsts]
    assert Matcher(paths).match(run) == [step_by_step(path, run) for path in paths]


def test_labelled_steps_from_many_starts_keep_the_order_and_count_within_each_start():
    rows = ["<b>Size: 1</b><b>Age: 2</b><b>Size: 3</b>", "<b>Age: 4</b>", "<div><b>Size: 5</b></div>"]
    document = parse(Page("<html><body>" + "".join(f"<div>{row}</div>" for row in rows)))
    lasts = [Step(axis, "b", label=label, nth=nth) for axis, label, nth in LABELLED_STEPS]
    for root in (document.root, lxml_view(document).root):
        found = Matcher([(Step("descendant", "div"), last) for last in lasts]).match(root)
        assert ["".join(each.text[-1] for each in elements) for elements in found] == [*LABELLED_STEPS.values()]


def test_a_class_is_matched_by_its_case_even_on_a_page_without_a_doctype():
    root = parse(Page("<html><p class=Price>1<p class='price old'>2<p class=prices>3")).root
    (found,) = Matcher([parse_path("p.price")]).match(root)
    assert [each.text for each in found] == ["2"]
