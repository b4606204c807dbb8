"""The words of labels, classes and ids, and what those words give away."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from operator import methodcaller

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")

STATE_CLASS = re.compile(
    r"(?i)(?:.*[-_])?(?:active|selected|current|first|last|odd|even|alt|open|closed|collapsed|expanded|disabled"
    r"|loaded|lazyloaded|highlighted|clearfix)|(?:is|has)-.*|(?:odd|even|alt)[-_]?row"
)
"""Classes that tell an element's state or place among its siblings, which differs from page to page."""

LAYOUT_WORDS = frozenset(
    """align alternating amber area around auto between big black block blue body bold border bordered bottom
    box btn button capitalize card cell center centered chip class clear clearfix col cols column columns
    container content contents dark data default desktop display div element elementor end entry field fixed
    flex float floatleft floatright fluid font full gap gray green grey grid group grow half has hidden hide
    holder icon indigo info inline inner italic item items justify large layout lazy lazyload left light list
    main margin medium meta middle mobile module muted none normal nowrap offset one only orange outer pad
    padding page panel pill plain post primary pull purple push quarter red relative responsive right root
    rounded row screen secondary section semibold shadow show single size slate slide small space span start
    sticky striped style swiper table tablet text third thirds three tile top trigger two txt type uppercase val
    value view visible white whole wide widget width woocommerce wrap wrapper yellow zinc
    absolute animate base bordered css decoration feature glass gutter head header hover inherit leading line
    max min oddrow evenrow overflow prose relaxed sans serif shrink snug tab tight tracking transition underline
    unstyled sub num heading detail details anchor badge block label link links populated styled styles
    after before danger muted principal rem success swatch tabs warning""".split()
)
"""Words that say how something looks or where it stands, but not what it is."""

FURNITURE_WORDS = frozenset(
    """ads advert advertisement consent cookie cookies dialog drawer dropdown footer login logo masthead megamenu
    menu modal nav navbar navigation newsletter offcanvas pager pagination paging popup respond share
    sharing social submenu subscribe toolbar topbar""".split()
)
"""Parts that serve the site, not the page."""

ASIDE_WORDS = frozenset(
    """crosssell latest nearby next popular prev previous recent recommend recommendations recommended related
    similar suggested suggestions trending upsell upsells""".split()
)
"""Parts that are about other pages."""

TEASER_HEADING = re.compile(
    r"(?i)\b(?:related|similar|recommended|suggested|featured|popular|trending|latest|recent"
    r"|(?:might|may) (?:also )?like|also (?:bought|viewed|read)"
    r"|more (?:from|like|stories|news|articles|recipes)|most (?:read|viewed)|see also)\b"
    r"|ähnlich|empfehlung|neueste|similaire|récents|lire aussi|relacionad|recomend|correlat|gerelateerd|podobn|polecan"
    r"|похож|читайте|популярн|рекоменду|terkait|populer|baca juga|liên quan|相关|相關|推荐|推薦|热门|関連|おすすめ|관련"
)
"""In the heading of a box about other pages."""

ZONE_WORDS = {
    "navigation": FURNITURE_WORDS - {"footer", "share", "sharing", "social"} | {"<nav>"},
    "footer": frozenset({"footer", "<footer>", "contentinfo", "copyright"}),
    "header": frozenset({"header", "<header>"}),
    "sidebar": frozenset({"<aside>", "aside", "sidebar", "side", "rail", "widget", "complementary"}),
    "related": ASIDE_WORDS | {"also", "featured", "teaser", "promo", "sponsored"},
    "carousel": frozenset({"carousel", "slider", "swiper", "slick"}),
    "comments": frozenset({"comment", "comments", "review", "reviews", "answer", "answers", "reply"}),
    "sharing": frozenset({"share", "sharing", "social", "facebook", "twitter", "pinterest"}),
    "control": frozenset({"<button>", "<select>", "<textarea>", "<input>", "btn", "button"}),
    "form": frozenset({"<form>"}),
    "trail": frozenset({"breadcrumb", "breadcrumbs", "crumb", "crumbs", "trail"}),
    "figure": frozenset({"<figure>", "<figcaption>", "caption", "gallery", "video"}),
    "table": frozenset({"<table>", "<dl>"}),
    "head": frozenset({"<head>"}),
    "main": frozenset({"<main>"}),
    "article": frozenset({"<article>"}),
}
"""The kinds of part that a page has, each with its tags and the words of its classes."""

LABEL_WORDS = frozenset("label lbl key term caption heading legend name title".split())
"""In a class, they say that a recurring text is a label."""

ACTION_WORDS = frozenset(
    """add buy click compare download edit find follow get go learn login print read register report reply save
    search see select share shop show sign subscribe view visit watch write""".split()
)
"""With these, a button or a link asks the reader to do something."""

JOINING_WORDS = frozenset(
    """a am an and at de der die du el em en et for from il im in la le na of on or the to um und with y в на от с
    posted""".split()
)
"""Words that may stand before a value without saying what it is."""

AUTHOR_LABELS = frozenset("by written posted von par por door av af od di автор".split())

QUALIFYING_WORDS = frozenset(
    {"up to", *"from over under about approx approximately around c ca circa ab bis od от до desde dès".split()}
)
"""Before a figure, they are part of its meaning."""

UNIT_WORDS = frozenset(
    """acres calories days feet grams hour hours inch inches kcal miles mins minute minutes minuten month months pages
    perc pixel pixels pounds seconds seiten week weeks year years each минут""".split()
)
"""After a number, they are part of its meaning, where another word only says what is counted."""

ROLE_WORDS = {
    word: names[0]
    for names in map(
        methodcaller("split", "="),
        """abstract address=addr allergens difficulty notes nutrition servings=yield source age amount
        artist author=byline=user=username=reviewer=commenter availability brand caption
        category=cat=cats=eyebrow=kicker categories city code color=colour comments company condition count
        country cuisine currency date description=desc director discount distance duration email genre
        genres headline ingredients=ingredient
        instructions=directions=steps=step=instruction=method=preparation isbn keywords language location
        manufacturer model name organizer=organiser phone=tel=telephone postcode=zip=postal price=cost
        publisher quantity=qty rank rating=stars region reviews role salary score seller sku status stock
        street subtitle=subheadline=subhead=dek=standfirst summary=excerpt=intro=lead=lede=blurb tag tags
        time title vendor venue version views votes website weight year""".split(),
    )
    for word in names
}
"""Words that say what a value is, each with the name that it gives."""

ROLE_GROUPS = {
    role: names[0]
    for names in map(
        methodcaller("split", "="),
        """price=amount=salary=discount date=time=year=duration author=artist=director=organizer=publisher=brand=seller
        title=name=headline subtitle=summary=abstract description=instructions=ingredients=notes rating=score=reviews
        category=categories=tag=tags=genre=genres=keywords address=city=location=venue=phone=country=region""".split(),
    )
    for role in names
}
"""Roles that are about as likely to be wanted, and so share their weights."""

QUALIFIERS = frozenset(
    """author avg average comment current end event full last list long max min modified new old organiser
    organizer original page per postal prep cook published rating regular release retail review sale seller
    short start sub total unit updated vendor venue""".split()
)
"""Words that tell apart two values with the same role."""

FACT_KEYS = frozenset(
    "availability barcode brand ean gtin isbn lat latitude lng lon longitude mpn price sku stock upc vendor".split()
)
"""Keys in scripts that speak of the page's subject, where a page keeps much else."""

MACHINE_WORDS = frozenset(
    """account ajax analytics build cache cached callback csrf debug duration elapsed expires generated gmt guid hash
    height host index key memory ms node nonce now queries query rand random render rendered request seconds served
    server session signature stamp tick time timestamp token took trace tracking ts uid user utc uuid ver version
    visitor width""".split()
)
"""Keys in scripts and comments that speak of the server or the visit."""

_STYLE_WORDS = frozenset("background bold border font light normal primary secondary text theme".split())
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\d_]+")
_VOWEL = re.compile("[^b-df-hj-np-tv-xz]")
_SIGNS = re.compile(r"[\W_]+")
_ASCII_SIGNS = bytes(code for code in range(128) if not chr(code).isalnum())
_GENERATED = re.compile(
    r"^(?:css|sc|jsx|emotion|svelte|styled|ng)-[\w-]*[\dA-Z]"
    r"|(?:^|[-_])(?=[A-Za-z\d]{5,}(?:$|[-_]))[A-Za-z\d]*\d[A-Za-z]+\d"
    r"|(?:^|[-_])(?=[a-f\d]{6,}(?:$|[-_]))[a-f]*\d"
    r"|^_(?=[a-z]*\d)[a-z\d]{6,8}$|__(?=[\w-]{5}$)[a-z]*[\dA-Z]"
)


@lru_cache(maxsize=8192)
def words_in(name: str) -> tuple[str, ...]:
    """The words of `productPrice` or `product-price`."""
    return tuple(word.lower() for word in _WORD.findall(name))


@lru_cache(maxsize=8192)
def meaningful_words(name: str) -> tuple[str, ...]:
    return tuple(word for word in words_in(name) if len(word) > 2 and word not in LAYOUT_WORDS and _VOWEL.search(word))


def role_in(words: tuple[str, ...]) -> str | None:
    """The last word that is a role, with the word before it if that qualifies it, as in "list price"."""
    place = max((n for n, word in enumerate(words) if word in ROLE_WORDS), default=None)
    if place is None:
        return None
    is_style = not _STYLE_WORDS.isdisjoint(words) or (words[place] == "color" and role_in(words[:place]))
    if ROLE_WORDS[words[place]] in ("color", "weight") and is_style:
        return role_in(words[:place])  # The colour or the type in which a value is shown.
    before = words[place - 1] if place else ""
    is_kept = before in QUALIFIERS or (before and words[place] in ("name", "count") and before not in LAYOUT_WORDS)
    return f"{before} {ROLE_WORDS[words[place]]}" if is_kept else ROLE_WORDS[words[place]]


@lru_cache(maxsize=8192)
def is_generated(name: str) -> bool:
    """Whether a build tool made the name up, so that it will be another after the site's next release."""
    return bool(_GENERATED.search(name))


def essence(texts: Sequence[str]) -> str:
    """A value without its case and punctuation, which differ between the places that show it."""
    text = "".join(texts)
    return letters(text[:400]) + str(len(text) // 50) * (len(text) > 400) or text


def letters(text: str) -> str:
    if text.isascii():
        return text.encode().translate(None, _ASCII_SIGNS).decode().lower()
    return _SIGNS.sub("", text).casefold()
