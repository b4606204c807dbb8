"""An amount with its currency."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from unstencil.values.base import ValueType, compiled
from unstencil.values.magnitudes import LETTER, MYRIADS, WORD
from unstencil.values.numbers import DIGITS, MARKS, NUMBER, SIGN, amount, are_bracketed, with_minus

CURRENCY = (
    r"(?:(?:US|CA|AU|NZ|HK|MX|NT|[ACRS])?\$|[€£¥￥₹₽₩₺₴₪₫฿₱₦₸₾₼₡₲₵円元]"
    r"|(?<![^\W\d])(?:USD|EUR|GBP|JPY|CNY|RMB|CHF|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|RON|BGN|RUB|UAH|TRY|INR"
    r"|BRL|MXN|COP|ARS|CLP|ZAR|KRW|SGD|HKD|THB|AED|ILS|kr\.?|Kč|zł|Ft|lei|руб\.?|грн\.?|Rs\.?|Rp|RM)(?![^\W\d]))"
)
_DASH = " ?[-–—] ?"
_PLAIN = rf"[-−]?{CURRENCY} ?{NUMBER}|{NUMBER}(?:,[-–])? ?{CURRENCY}"
# In `$50-60K` the magnitude belongs to both ends, so the first is no amount by itself.
_ANY = (
    rf"[-−]?{CURRENCY} ?{NUMBER}(?:(?:(?:{_DASH}| to ){CURRENCY}?{NUMBER})?(?:{LETTER}\b|{WORD}|{MYRIADS}))?"
    rf"|{NUMBER}(?:,[-–]| ?{LETTER}|{WORD}\.?|{MYRIADS})? ?{CURRENCY}"
)
_WHOLE = "(?:{0})(?: ?{1})?(?:{2}(?:{0}))?"
_WITH_MAGNITUDE = _WHOLE.format(_ANY, CURRENCY, _DASH)

_CURRENCY = rf"(?:{CURRENCY}|S?Fr\.|원|TL)"  # Within a text, these would be found where they are no currency.
_PARTS = (
    rf"(?P<sign>{SIGN}) ?(?P<before>{_CURRENCY})? ?(?P<inner>{SIGN})(?P<digits>{DIGITS}(?:{MYRIADS})?)"
    rf"(?:[.,:/][-–—]{{1,2}}|(?P<magnitude>{LETTER}| {LETTER}(?= ?{_CURRENCY})|{WORD}\.?))?"
    rf" ?(?P<after>{_CURRENCY})?(?: ?[!*]+)?"
)
_EURO_AS_MARK = r"(\d) ?€ ?(\d\d)$"
_SPACED_MARK = r"(?<=\d) ?([.,]) ?(\d\d)(?=\D*$)"
"""Cents that have an element of their own may have white space around them."""


class Money(ValueType):
    """`$1.2M` is `{"amount": 1200000, "currency": "$"}`."""

    kind = shape = family = "money"
    pattern = _WHOLE.format(_PLAIN, CURRENCY, _DASH)
    notations = MARKS
    keys = ("amount", "currency")
    piece = _ANY
    end_of_range = rf"(?:{_ANY})(?={_DASH}(?:{_ANY}))|(?:(?<=[-–—])|(?<=[-–—] ))(?<!^.)(?:{_ANY})"

    @classmethod
    def recognises_long_form(cls, text: str) -> bool:
        return bool(compiled(_WITH_MAGNITUDE).fullmatch(_with_cents_joined(text, ".")))

    @classmethod
    def suits(cls, column: Sequence[str]) -> bool:
        return not are_bracketed(column)

    def _parse(self, text: str) -> dict[str, Any] | None:
        found = compiled(_PARTS).fullmatch(with_minus(_with_cents_joined(text, self.notation or ".")))
        if not found or not (currency := _currency(found["before"], found["after"])):
            return None
        number = amount(found["digits"], self.notation, found["sign"] or found["inner"], found["magnitude"] or "")
        return None if number is None else {"amount": number, "currency": currency}


def _with_cents_joined(text: str, mark: str) -> str:
    text = compiled(_EURO_AS_MARK).sub(rf"\1{mark}\2 €", text) if "€" in text[1:-2] else text
    return compiled(_SPACED_MARK).sub(r"\1\2", text) if " " in text else text


def _currency(before: str | None, after: str | None) -> str | None:
    """Of two, the one that says more, as in `$12 CAD` and `CAD 12 $`. `€12 $` has none."""
    if not before or not after or before == after:
        return before or after
    codes = [each for each in (before, after) if each.isalpha()]
    return codes[0] if len(codes) == 1 else None
