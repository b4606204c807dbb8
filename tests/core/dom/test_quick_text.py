"""The quick way to read text must give what the thorough one does."""

from hypothesis import given, settings
from hypothesis import strategies as st

from unstencil.dom import parse, quick_text
from unstencil.dom.text import text_between, text_of
from unstencil.model import Page
from unstencil.wrappers.rules.elements import label_of
from unstencil.wrappers.rules.finishing import PRICE, is_price
from unstencil.wrappers.rules.matching import Matcher, node_test
from unstencil.wrappers.rules.paths import Step, parse_path
from unstencil.wrappers.rules.tree import Rule

PIECES = """<div> </div> <p> </p> <a> </a> </a><a> <span> </span> <b> </b> <i></i> <br> <del> </del> <sup> </sup> <x-y>
    </x-y> <script>s</script> <svg><g>g</g></svg> <select><option>o</select> <table><tr><td> <td> </table> <!--c--> <h2>
    Size : 12 99 $ check Related: [email&nbsp;protected] &shy; &#1; - Two""".split()
PIECES += [
    " ",
    "\n",
    "<img alt=yes>",
    "<p hidden>",
    "<b style='display:none'>",
    "<span class=old-price>",
    "<p class=a>",
    "$288<span>94</span>",
]
PIECES += ["<i class=material-icons>", "<i class=fa-check></i>", "<span class=cents>", "<b class=sr-only>"]
RULE = Rule((), until=parse_path("h2 p.a"), skip=parse_path("b *.cents a:label('Size')"))
pages = st.lists(st.sampled_from(PIECES), min_size=10, max_size=30).map(lambda pieces: "<html><body>" + "".join(pieces))


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(pages)
def test_each_element_has_the_same_text_and_label_either_way(markup):
    root = parse(Page(markup)).root
    for element in root.iterdescendants():
        assert quick_text.text_of(element) == text_of(element)
        assert quick_text.text_of_nodes(element.node.next_siblings, *map(node_test, (RULE.until, RULE.skip))) == (
            text_between(element.tail, element.itersiblings(), RULE.stops_at, RULE.skips)
        )
        assert element in Matcher([(Step("descendant", label=label_of(element)),)]).match(root)[0]


def test_a_tree_of_any_depth_is_read():
    assert quick_text.text_of(parse(Page("<html>" + "<b>a" * 1500)).root) == "a" * 1500


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(st.lists(st.sampled_from([*"1 12 . , $ € EUR kr zł Kč Rs a A".split(), " "]), max_size=5).map("".join))
def test_the_quick_test_for_a_price_misses_none(text):
    assert is_price(text) == bool(PRICE.search(text))
