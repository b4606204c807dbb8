"""How text is read, as data for a reader of XPath rules. It restates `dom/visibility.py` and `dom/stand_ins.py`.

A test is an XPath, or an XPath and a pattern to search for in its string, since XPath 1.0 has no patterns.
The examples in tests/core/dom/as_seen.py hold the two statements together.
"""

from typing import Any, TypeAlias

from unstencil.dom import stand_ins, text, visibility
from unstencil.dom.visibility import LONGEST_NOTE, Look
from unstencil.wrappers.export.xpath import WORDS
from unstencil.wrappers.rules import finishing

_Test: TypeAlias = str | tuple[str, str]


def _case(shows: str, *tests: _Test, unless: tuple[_Test, ...] = (), inner: bool = False) -> dict[str, Any]:
    """An `inner` case does not hold for the node that a rule leads to."""
    return {"if": tests, "shows": shows} | ({"unless": unless} if unless else {}) | ({"inner": True} if inner else {})


def _is(*tags: str) -> str:
    return "(" + " or ".join(f"self::{tag}" for tag in tags) + ")"


def _class_pattern(look: str) -> str:
    return rf"(?<!\S)(?:{visibility.CLASSES[look]})(?!\S)"


def _looks(look: str) -> _Test:
    return "@class", f"(?i){_class_pattern(look)}"


def _text_before(node: str) -> str:
    return f"normalize-space({node}/preceding-sibling::node()[normalize-space()][1])"


_NOTHING = "''"
_NAMES = "concat(@class, ' ', @id, ' ', @role)"
_BEFORE = _text_before(".")
_HIDDEN: dict[str, _Test] = {
    "class": _looks(Look.HIDDEN),
    "style": ("@style", visibility.HIDING_STYLE.pattern),
    "attribute": "@hidden != 'until-found'",
}
_FOLDED: tuple[_Test, ...] = (
    (_NAMES, visibility.FOLDED_NAME.pattern),
    f"descendant-or-self::*[{_is('p', 'li', 'tr')}][2]",
    *(
        (f"normalize-space({side}-sibling::*[1][{_is('a', 'button')}])", visibility.MORE.pattern)
        for side in ("preceding", "following")
    ),
)
_IS_SHORT = f"string-length({WORDS}) <= {LONGEST_NOTE}"
_SAYS_MORE = f"string-length(normalize-space({{}})) > string-length({WORDS})"
_HEADING = f"ancestor::*[{_is(*visibility.HEADINGS)}][1]"
_INSERT = f"not({_is('span', 'b', 'strong', 'td')} or .//h1)"

_SET_APART: dict[str, tuple[_Test, ...]] = {
    "for screen readers": (_looks(Look.SPOKEN),),
    **{f"popup, by {by}": (test, (_NAMES, visibility.POPUP_NAME.pattern)) for by, test in _HIDDEN.items()},
    "badge in a heading": (_looks(Look.BADGE), _IS_SHORT, _SAYS_MORE.format(_HEADING)),
    "badge in a title": (
        _looks(Look.BADGE),
        ("../@class", visibility.TITLE_NAME.pattern),
        _IS_SHORT,
        _SAYS_MORE.format(".."),
    ),
    "mark of a footnote": (_looks(Look.NOTE), f"string-length({WORDS}) <= {visibility.LONGEST_MARK}"),
    "toggle": (_is("a", "button"), _looks(Look.TOGGLE), _IS_SHORT),
    "insert": (_looks(Look.INSERT), _INSERT),
    "aside": ("self::aside", _INSERT),
    "teaser": ("self::p and .//a", ("node()[1]", visibility.TEASER.pattern.replace(r"\s*", r"^\s*", 1))),
}

_NAME = "(@alt | @title | @aria-label)[1]"
_IS_ICON = f"{_is(*stand_ins.ICONS)} and not(contains(@src, 'flag') or contains(@class, 'flag'))"
_IS_EMPTY_ICON = f"{_IS_ICON} and not(text())"


def _answers(*tests: _Test) -> dict[str, dict[str, Any]]:
    own_words = (_NAME, f"(?i)^(?:{stand_ins.OWN_ANSWER.pattern.removeprefix('(?i)')})$")
    cases = {"in its own words": _case(f"normalize-space({_NAME})", _IS_EMPTY_ICON, own_words, *tests)}
    for answer, names, look in (("Yes", stand_ins.YES, Look.TICK), ("No", stand_ins.NO, Look.CROSS)):
        name, box = rf"(?i)^\s*(?:{names})\s*$", "@checked" if answer == "Yes" else "not(@checked)"
        ways: dict[str, tuple[_Test, ...]] = {
            "name": (_IS_EMPTY_ICON, (_NAME, name)),
            "file": (
                f"{_IS_EMPTY_ICON} and not({_NAME} != '')",
                ("@src", rf"(?i)(?:^|[/_-])(?:{names})\.(?:svg|png|gif)"),
            ),
            "class": (_IS_EMPTY_ICON, _looks(look)),
            "title": ("self::svg", (".", name)),
            "symbol": ("self::svg", ("*/@*[contains(name(), 'href')]", rf"(?i)[#_-](?:{names})$")),
            "glyph": (_looks(Look.GLYPH), (".", name)),
            "box": (f"self::input[@type='checkbox'][@disabled][{box}]",),
        }
        cases |= {f"{answer}, by {way}": _case(f"'{answer}'", *own, *tests) for way, own in ways.items()}
    return cases


_ALONE_IN_SPAN = "parent::span[count(node()[self::* or normalize-space()]) = 1]"
_ENDS = f"substring({_BEFORE}, string-length({_BEFORE}))"
_STANDS_ALONE = (
    f"(. | {_ALONE_IN_SPAN})[1][not(following-sibling::node()[self::* or normalize-space()])]"
    f"[{_ENDS}=':' or {_ENDS}='：' or (not(preceding-sibling::node()[self::* or normalize-space()])"
    f" and parent::*[{_is(*stand_ins.CELLS)}])]"
)
_SMALL = "[count(*) < 6][string-length(normalize-space()) < 40]"
_CENTS: tuple[_Test, ...] = (
    (WORDS, f"^{stand_ins.CENTS.pattern}$"),
    ("concat(name(), ' ', @class)", f"(?i)^sup |{_class_pattern(Look.CENTS)}"),
    (_BEFORE, r"\d(?:[.,]| ?€)?$"),
    (f"concat(parent::*{_SMALL}, ' ', ../parent::*{_SMALL})", stand_ins.CURRENCY_SIGN.pattern),
)
_ONLY_FIGURES = "not(normalize-space(translate(., '0123456789.,', '')))"
_UNNAMED_CENTS: tuple[_Test, ...] = (
    f"{_is(*stand_ins.SMALL_PRINT)} and string-length() = 2 and {_ONLY_FIGURES}"
    " and not(following-sibling::node()[translate(., '0123456789', '') != .])",
    (f"concat({_ENDS}, .)", r"^\d{3}$"),
    (f"normalize-space((.. | parent::*[{_ONLY_FIGURES}]/..)[1])", f"^(?:{stand_ins.SPLIT_PRICE.pattern})$"),
)
_SHORT_SUPERSCRIPT = f"self::sup and string-length({WORDS}) < 8"
_SINGLE = "self::*[not(@multiple)]"
_CHOSEN = (
    f"(self::*[@multiple]//option[@selected] | {_SINGLE}/descendant::option[@selected][last()]"
    f" | {_SINGLE}[not(.//option[@selected])]/descendant::option[1])[not(@value = '' or @disabled)]"
)
_NUMERATOR: tuple[_Test, ...] = (
    "self::sup and following-sibling::node()[2][self::sub]",
    (f"concat({WORDS}, normalize-space(following-sibling::node()[1]))", r"^\d+[/⁄]$"),
)
_FIGURES = {
    "numerator after a whole number": _case(f"concat(' ', {WORDS})", *_NUMERATOR, (_BEFORE, r"\d$")),
    "numerator": _case(WORDS, *_NUMERATOR),
    "footnote": _case(_NOTHING, "self::sup", (WORDS, f"^(?:{stand_ins.FOOTNOTE.pattern})$")),
    "linked footnote": _case(_NOTHING, f"{_SHORT_SUPERSCRIPT} and (a or starts-with(../@href, '#'))"),
    "named footnote": _case(_NOTHING, _SHORT_SUPERSCRIPT, ("@class", stand_ins.FOOTNOTE_NAME.pattern)),
    "cents with a mark": _case(WORDS, *_CENTS, (f"concat({_ENDS}, {WORDS})", "[.,€]")),
    "cents after thousands": _case(f"concat(',', {WORDS})", *_CENTS, (_BEFORE, r"\d\.\d{3}$")),
    "cents": _case(f"concat('.', {WORDS})", *_CENTS),
    "unnamed cents after thousands": _case(f"concat(',', {WORDS})", *_UNNAMED_CENTS, (_BEFORE, r"\d\.\d{3}$")),
    "unnamed cents": _case(f"concat('.', {WORDS})", *_UNNAMED_CENTS),
    "footnote of a number": _case(
        _NOTHING, "self::sup", (WORDS, f"^(?:{stand_ins.MARK.pattern})$"), (_BEFORE, stand_ins.FOOTNOTED_NUMBER.pattern)
    ),
    "first footnote": _case(_NOTHING, f"self::sup and {WORDS} = '1'", (_BEFORE, r"\d$")),
    "power": _case(
        f"translate({WORDS}, '{stand_ins.DIGITS_AND_SIGNS}', '{stand_ins.RAISED}')",
        "self::sup",
        (WORDS, r"^[-+−]*\d+$"),
    ),
}

TEXT_RULES: dict[str, Any] = {
    "tags": {
        kind: " ".join(sorted(tags))
        for kind, tags in (("block", text.BLOCK_TAGS), ("inline", text.INLINE_TAGS), ("unseen", text.UNSEEN_TAGS))
    },
    "stand_ins": {
        **{name: _case(_NOTHING, *tests, inner=True) for name, tests in _SET_APART.items()},
        **{f"hidden, by {by}": _case(_NOTHING, test, unless=_FOLDED, inner=True) for by, test in _HIDDEN.items()},
        "choice": _case(_CHOSEN, "self::select"),
        **{name: case | {"inner": True} for name, case in _FIGURES.items()},
        "placeholder": _case(_NOTHING, _is("a", "span"), ("node()[1]", f"^(?:{stand_ins.PLACEHOLDER_TEXT.pattern})")),
        **_answers(_STANDS_ALONE),
        "glyph": _case(_NOTHING, _looks(Look.GLYPH)),
    },
    "if_empty": {
        "spoken": {"for screen readers": _case(WORDS, _looks(Look.SPOKEN))},
        "drawn": _answers("not(ancestor::a or ancestor::button)"),
    },
    "struck": {
        "tests": [_is("del", "s", "strike"), _looks(Look.STRUCK), "contains(@style, 'line-through')"],
        "figure": text.STRUCK_FIGURE.pattern,
        "price": finishing.PRICE.pattern,
        "boxes": f"self::*[not({_is(*finishing.RECORD_TAGS)})]/.. | self::*[not({_is(*finishing.RECORD_TAGS)})]"
        f"/parent::*[not({_is(*finishing.RECORD_TAGS)})]/..",
        "longest_price": finishing.LONGEST_PRICE,
        "longest_box": finishing.LONGEST_PRICE_BOX,
    },
    "finish": {
        "long": text.LONG_TEXT,
        "signs": text.SIGNS,
        "unfilled": f"{text.UNFILLED.pattern}|{stand_ins.PLACEHOLDER_TEXT.pattern}",
    },
}
