"""What a reader makes of elements that do not read as they are written: menus, superscripts, icons and placeholders.

Exported parsel modules copy from this file, and `wrappers/export/xpath_text.py` restates it for XPath.
"""

from __future__ import annotations

import re

from unstencil.dom.document import Element
from unstencil.dom.visibility import Look, all_text

YES = r"yes|true|tick|check|check_circle|done"
NO = r"no|false|cross|close|clear|cancel"
OWN_ANSWER = re.compile(
    r"(?i)\s*(?:ja|nein|nee|nei|nej|oui|non|s[iíì]|sim|não|tak|nie|ano|ne|igen|nem|evet|hayır|да|нет|kyllä|ei"
    r"|はい|いいえ|あり|なし|是|否|(?:not )?(?:included|available|supported|allowed))\s*"
)
"""The name of an icon that is a yes or a no in other words. It is read as it is written."""
PLACEHOLDER_TEXT = re.compile(r"\[email\sprotected\]|This e-?mail address is being protected from spambots\..*")
FOOTNOTE = re.compile(r"\[.{1,20}\]|[*†‡]+|\w\w?\)")
FOOTNOTE_NAME = re.compile(r"(?i)note|(?<![a-z])(?:ref|fn|cite)")
FOOTNOTED_NUMBER = re.compile(r"\d[.,]?\d[.,]?\d$")
"""Hardly any number of three digits is raised to a power."""
MARK = re.compile(r"\d+|[a-d]")
CENTS = re.compile(r"[.,]?\d\d")
CURRENCY_SIGN = re.compile(r"[$€£¥₹₽₺]|\b(?:[A-Z]{3}|kr|zł|Kč)\b")
_SIGN = r"(?:[A-Z]{0,2}\$|[€£₹₽₺]|kr\.?|zł|Kč|USD|EUR|GBP|CHF)"
_WHOLE = r"(?:\d{1,3}(?:[., ]\d{3})+|\d+)"
SPLIT_PRICE = re.compile(
    rf"\D{{0,20}}(?:{_SIGN} ?{_WHOLE}\d\d|{_WHOLE}\d\d ?{_SIGN})\D{{0,20}}"
    rf"|{_SIGN} ?{_WHOLE} \d\d|{_WHOLE} \d\d ?{_SIGN}"
)
"""The text of a box in which two digits are cents, though no tag or class says so."""
SMALL_PRINT = ("span", "small")
ICONS = ("img", "i", "svg", "span", "input")
CELLS = ("td", "dd")
DIGITS_AND_SIGNS = "0123456789+-−"
RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻"

_ICON_NAME = re.compile(rf"(?i)\s*(?:({YES})|{NO})\s*")
_ICON_FILE = re.compile(rf"(?i)(?:^|[/_-])({YES}|{NO})\.(?:svg|png|gif)")


def stand_in(element: Element, look: frozenset[str]) -> str | None:
    """None if the element reads as it is written."""
    tag, text = element.tag, element.text
    if tag == "select":
        return f" {', '.join(map(all_text, _chosen(element)))} "
    if tag == "sup":
        return _superscript(element)
    if Look.CENTS in look:
        return _cents(element, all_text(element))
    if text and len(text) == 2 and text.isdecimal():
        return _cents(element, text) if tag in SMALL_PRINT and _ends_a_price(element) else None
    if text and Look.GLYPH not in look:
        return "" if PLACEHOLDER_TEXT.match(text) else None
    answer = answer_of(element, look)
    return answer if answer and _stands_alone(element) else None


def _chosen(select: Element) -> list[Element]:
    """A prompt such as "Choose a size" has an empty value, or is disabled."""
    options = list(select.iter("option"))
    chosen = [each for each in options if each.get("selected") is not None]
    if select.get("multiple") is None:
        chosen = chosen[-1:] or options[:1]
    return [each for each in chosen if each.get("value") != "" and each.get("disabled") is None]


def _superscript(element: Element) -> str | None:
    text, parent = all_text(element), element.getparent()
    if parent is None or not text:
        return None
    if text.isdecimal() and _is_numerator(element):
        return f" {text}" if _text_before(element)[-1:].isdecimal() else text
    is_marked = element.find("a") is not None or FOOTNOTE_NAME.search(element.get("class", ""))
    if FOOTNOTE.fullmatch(text) or (len(text) < 8 and (is_marked or parent.get("href", "").startswith("#"))):
        return ""
    if cents := _cents(element, text):
        return cents
    before = _text_before(element)[-5:]
    if (MARK.fullmatch(text) and FOOTNOTED_NUMBER.search(before)) or (text == "1" and before[-1:].isdecimal()):
        return ""
    return text.translate(str.maketrans(DIGITS_AND_SIGNS, RAISED)) if text.lstrip("+-−").isdecimal() else None


def _is_numerator(raised: Element) -> bool:
    following = raised.getnext()
    return following is not None and following.tag == "sub" and (raised.tail or "").strip() in ("/", "⁄")


def _cents(element: Element, text: str) -> str | None:
    """Two small digits after a price, with the decimal mark that the page leaves out."""
    if not CENTS.fullmatch(text):
        return None
    before, parent = _text_before(element)[-5:], element.getparent()
    if parent is None or not re.search(r"\d(?:[.,]| ?€)?$", before) or not _is_in_price(parent):
        return None
    if not text.isdecimal() or before[-1] in ".,€":
        return text
    return ("," if re.search(r"\d\.\d{3}$", before) else ".") + text


def _ends_a_price(digits: Element) -> bool:
    parent = digits.getparent()
    if parent is None or not _text_before(digits)[-1:].isdecimal() or len(parent) > 5:
        return False
    box = parent.getparent() if re.fullmatch(r"[\d., ]+", all_text(parent)) else parent
    is_last = not any(map(str.isdecimal, (digits.tail or "") + "".join(map(all_text, digits.itersiblings()))))
    return is_last and box is not None and len(box) < 6 and bool(SPLIT_PRICE.fullmatch(all_text(box)))


def _text_before(element: Element) -> str:
    previous, parent = element.getprevious(), element.getparent()
    if previous is None:
        return "" if parent is None else (parent.text or "").rstrip()
    return (previous.tail or "").rstrip() or all_text(previous)


def _is_in_price(parent: Element) -> bool:
    texts = (all_text(each) for each in (parent, parent.getparent()) if each is not None and len(each) < 6)
    return any(len(text) < 40 and CURRENCY_SIGN.search(text) for text in texts)


def answer_of(icon: Element, look: frozenset[str]) -> str | None:
    """`Yes` for a tick and `No` for a cross, wherever it stands."""
    tag = icon.tag
    if tag == "input":
        is_shown = icon.get("type") == "checkbox" and icon.get("disabled") is not None
        return None if not is_shown else "No" if icon.get("checked") is None else "Yes"
    name = icon.text if Look.GLYPH in look else icon.get("alt") or icon.get("title") or icon.get("aria-label")
    source = icon.get("src", "") if tag == "img" else ""
    if tag == "svg" and not name:
        name = all_text(icon) or next((each for part in icon for each in _symbol_names(part)), None)
    if name and OWN_ANSWER.fullmatch(name) and "flag" not in source + icon.get("class", ""):
        return name.strip()
    if not name and (file := _ICON_FILE.search(source)):
        name = file[1]
    if name and (found := _ICON_NAME.fullmatch(name)):
        is_norway = "flag" in source or "flag" in icon.get("class", "")
        return None if is_norway else "Yes" if found[1] else "No"
    return "Yes" if Look.TICK in look else "No" if Look.CROSS in look else None


def _symbol_names(part: Element) -> list[str]:
    """`check` for `<use href="#icon-check">`."""
    return [re.split("[#_-]", value)[-1] for name, value in part.items() if str(name).endswith("href")]


def _stands_alone(icon: Element) -> bool:
    """Whether it is all that a cell holds, or all that follows a label. Before a text, it is only a bullet."""
    box = icon.getparent()
    own = all_text(icon)
    if box is not None and box.tag == "span" and all_text(box) == own and len(box) == 1:
        icon, box = box, box.getparent()
    if box is None or icon.getnext() is not None or (icon.tail or "").strip():
        return False
    if box.tag in CELLS and len(box) == 1 and all_text(box) == own:
        return True
    return _text_before(icon).endswith((":", "："))
