"""What the text in a price's place says: the amount to pay, among former prices and savings, or that there is none.

Exported parsel modules copy from this file.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from unstencil.values.base import compiled
from unstencil.values.pieces import PIECES

LONGEST_OFFER = 160

# Each of these is a pattern for whole words, in the larger languages of the web's shops.
_FORMER = (
    r"was|old|rrp|msrp|srp|list|orig\w*|former\w*|previous\w*|before|compare\w*|retail|reg|regular\w*|instead"
    r"|statt|anstatt|uvp|bisher|vorher|früher|alter|normal\w*|regulärer|lieu|avant|ancien|habituel|conseillé"
    r"|antes|anterior|pvp|era|prima|anziché|invece|listino|adviesprijs|oude|ord|tidigare|før|było|zamiast|původně"
    r"|ennen|norm|eredeti|régi|eski|vechi|αρχική|було|было|вместо|原价|原價|通常価格|定価|정가"
)
_SALE = (
    r"now|only|just|sale|special|deal|reduced|today|current|our|your|jetzt|nur|angebot\w*|aktueller|sonderpreis"
    r"|maintenant|seulement|promo\w*|soldes?|actuel|ahora|solo|sólo|oferta|actual|ora|offerta|agora|por|nu|voor|nå"
    r"|teraz|nyní|nyt|akciós|şimdi|indirimli|yerine|acum|τώρα|зараз|сейчас|现价|特价|セール"
)
_SAVING = (
    r"sav(?:e|es|ings?)|discount|spar\w+|ersparnis|rabatt?|économi\w+|remise|réduction|ahorr\w+|descuento|dto"
    r"|risparmi\w*|sconto|bespaar\w*|korting|desconto|poupe|economize|oszczędzasz|sleva|скидка|экономия"
    r"|säästä\w*|megtakarítás|kedvezmény|reducere|знижка"
)
_SAVED = r"off|gespart|günstiger|rabatt?|korting|de (?:remise|réduction|descuento|desconto)|di sconto"
_CHARGE = (
    r"shipping|delivery|postage|deposit|members?|versand\w*|pfand|livraison|port|envío|spedizione|verzend\w+|frete"
)
_NOT_DUE_NOW = (
    r"(?i)\d ?[x×](?: de)? $|\b(?:payments|instal+ments|raten|mensualités|cuotas|plazos|rate da|termijnen"
    r"|lowest|niedrigste\w*|plus bas|más bajo|più basso|mais baixo|laagste|lägsta|laveste|najniższa|nejnižší|alin)\b"
)
"""In the words before an instalment, or before the lowest price of the last weeks."""
_FILLER = r"price|preis|prix|precio|prezzo|preço|prijs|pris|cena|is|you|sie|ist|de|der|the|el|le|il|on|im|en"
FREE = r"free(?! \w)|grat[iu]\w*|grátis|kostenlos|zdarma|darmo|бесплатно|無料|免费|무료"
SOLD_OUT = (
    r"(?i)sold|stock|availab|discontinued|request|\b(?:poa|tb[acd]|n/a)\b|for (?:a )?pric|coming soon|ausverkauft"
    r"|verfügbar|lieferbar|vergriffen|vorrätig|anfrage|épuisé|rupture|disponib|disponív|demande|agotado|consultar"
    r"|esaurito|richiesta|esgotado|uitverkocht|voorraad|aanvraag|slutsåld|udsolgt|utsolgt|wyprzedan|niedostępn"
    r"|vyprodáno|tükendi|наличии|売り?切れ|在庫|完売|售罄|缺货|품절"
)
_IN_STOCK = r"(?i)\W*(?:(?:in|en) stock|available|verfügbar|lieferbar|vorrätig|disponib|op voorraad|в наличии)"
_DAY = r"\b\d\d?([./])\d\d?\1\d{2,4}\b|\b\d{4}-\d\d-\d\d\b"
_WAIT_OR_PHONE = (
    r"(?i)\b(?:back|returns|expected|wieder|retour|vuelve|torna|terug)\b\D{1,20}\d|[^\W\d]:? 0\d\d+[ /-]\d"
    r"|^\D+\d+(?: ?[-–] ?\d+)? (?:\w+ )?(?:days|weeks|tagen|wochen|jours|semaines|días)\W*$"
)
_PERCENTAGE = r"\d{1,2}(?:[.,]\d+)? ?%"
_FROM = r"(?i)\b(?:from|up to|ab|dès|à partir de|desde|da|vanaf|od|от) $"
_PER = r"(?i) ?(?:/|(?:per|pro|par|je|a) )\s?\d* ?[^\W\d]+[²³]?"
_MONTHLY = r"(?i)mon[ta]|/ ?mo\b|mois|\bmese?\b|maand"
_BETWEEN_ENDS = r" ?(?:[-–—~]|to|bis|à|a|tot) ?"


class Amount(NamedTuple):
    text: str
    """With the other end of a range, and with a qualifier such as `from` or `/kg`."""
    before: str
    """The words since the last amount."""
    after: str


def price_to_pay(text: str) -> str | None:
    """`$9` for `Was $12, now $9` and for `$9 -25%`. None if the text does not say, or says more than that."""
    amounts = list(_amounts(text))
    if len(amounts) == 1:
        return amounts[0].text if _is_plain(f"{amounts[0].before} {amounts[0].after}") else None
    due = [each for each in amounts if _is_due(each)]
    due = [each for each in due if not compiled(_PER).search(each.text)] or due
    due = [each for each in due if _says(_SALE, each.before)] or due
    if len({each.text for each in due}) == 1:
        return due[0].text
    if len(due) != 2 or len({re.sub(r"[\d.,' ]", "", each.text) for each in due}) > 1 or not _is_plain(due[0].before):
        return None
    if due[0].after.strip() == "(":  # An aside, such as the price without tax, may well be the lower.
        return due[0].text
    is_bare_pair = all(_is_plain(f"{each.before} {each.after}") for each in due)
    return min((each.text for each in due), key=amount_in) if is_bare_pair else None


def prices_due(text: str) -> list[str]:
    """The amounts in a text that are not called a former price, a saving or a further charge."""
    return [each.text for each in _amounts(text) if _is_due(each) and not compiled(_MONTHLY).search(each.text)]


def is_no_price(text: str) -> bool:
    """Whether words stand where an amount should."""
    if not any(map(str.isdigit, text)):
        return not _says(FREE, text)
    if amount := PIECES["money"].search(text):
        opening = text[: amount.start()]
        is_gone = says_sold_out(opening) and not compiled(_IN_STOCK).match(opening)
        return is_gone and len(text) <= LONGEST_OFFER and not prices_due(text)
    undated = compiled(_DAY).sub("", text)
    if re.search(r"\d[.,]\d", undated):
        return False
    return says_sold_out(text) or undated != text or bool(compiled(_WAIT_OR_PHONE).search(text))


def says_sold_out(text: str) -> bool:
    return bool(compiled(SOLD_OUT).search(text))


def announces_former_price(words: str) -> bool:
    """Whether a text ends as the words before an old price do."""
    return bool(compiled(rf"(?i)(?<!\w)(?:{_FORMER})(?: (?:{_FILLER}|at|of|di))*\W*$").search(words))


def announces_sale_price(words: str) -> bool:
    """Whether a text starts as a sale price does, with `Now` or the like."""
    return bool(compiled(rf"(?i)\s*(?:{_SALE})(?![^\W\d])").match(words))


def is_beside_the_price(words: str) -> bool:
    """Whether the words of a class name a former price, a saving or a further charge."""
    return _says(f"{_SAVING}|{_CHARGE}|old|was|rrp|uvp|msrp|list.?price|orig\\w*|compare|retail|off|month", words)


def _amounts(text: str) -> Iterator[Amount]:
    spans: list[tuple[int, int]] = []
    for found in PIECES["money"].finditer(text) if len(text) <= LONGEST_OFFER else ():
        start, end = found.span()
        if spans and _is_range(text[spans[-1][0] : spans[-1][1]], text[spans[-1][1] : end], found[0]):
            start = spans.pop()[0]
        elif qualifier := compiled(_FROM).search(text, spans[-1][1] if spans else 0, start):
            start = qualifier.start()
        unit = compiled(_PER).match(text, end)
        spans.append((start, unit.end() if unit and not PIECES["money"].search(text, end, unit.end() + 4) else end))
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    for at, (start, end) in enumerate(spans):
        yield Amount(text[start:end], text[edges[2 * at] : start], text[end : edges[2 * at + 3]])


def _is_range(first: str, rest: str, second: str) -> bool:
    joint = rest.removesuffix(second.lstrip("-−"))
    return bool(compiled(_BETWEEN_ENDS).fullmatch(joint)) and amount_in(second) > amount_in(first)


def _is_due(amount: Amount) -> bool:
    before = compiled(rf"(?i)(?:(?:{_SAVING}) )?{_PERCENTAGE}(?: (?:{_SAVED}|{_SAVING}))?").sub(" ", amount.before)
    before = compiled(rf"(?i)^ (?:{_SAVED}|{_CHARGE})\b(?!:| ?$)").sub("", before)  # Those are the last amount's.
    if amount.text[0] in "-−" or before.rstrip().endswith(("+", "−")):
        return False
    if compiled(_NOT_DUE_NOW).search(before):
        return False
    if _says(f"{_SAVING}|{_CHARGE}", before) or compiled(rf"(?i) (?:{_SAVED})\b").match(amount.after):
        return False
    last = compiled(rf"(?i)(?<![a-z])(?:({_FORMER})|{_SALE})(?![a-z])").findall(before)[-1:]
    return not any(last)


def _is_plain(words: str) -> bool:
    """Whether they tell of a sale and of nothing else."""
    rest = compiled(rf"(?i){_PERCENTAGE}|\b(?:{_SALE}|{_SAVED}|{_FILLER})\b|(?:{_SAVING})(?= {_PERCENTAGE})")
    return not any(map(str.isalnum, rest.sub("", words)))


def _says(pattern: str, words: str) -> bool:
    return bool(compiled(rf"(?i)(?<![a-zà-ÿа-я])(?:{pattern})(?![a-zà-ÿа-я])").search(words))


def amount_in(amount: str) -> float:
    """Enough to compare two amounts of one page."""
    digits = re.findall(r"\d(?:[\d.,' ]*\d)?", amount)[0]
    whole, cents = re.sub(r"[.,](\d\d?)$", r"|\1", digits).partition("|")[::2]
    return float(re.sub(r"\D", "", whole) + "." + cents)
