"""The words with which authors of templates name classes and ids, and what those words give away."""

from __future__ import annotations

import re
from functools import lru_cache

STATE_CLASS = re.compile(
    r"(?i)(?:.*[-_])?(?:active|selected|current|first|last|odd|even|alt|open|closed|collapsed|expanded|disabled"
    r"|loaded|lazyloaded|highlighted|clearfix)|(?:is|has)-.*"
)
"""Classes that tell an element's state or place among its siblings, which differs from page to page."""

LAYOUT_WORDS = frozenset(
    """align alternating area around auto between big black block blue body bold border bordered bottom box btn
    button capitalize card cell center centered class clear clearfix col cols column columns container
    content contents dark data default desktop display div element elementor end entry field fixed flex
    float floatleft floatright fluid font full gap gray green grey grid group grow half hidden hide holder
    icon info inline inner italic item items justify large layout lazy lazyload left light list main
    margin medium meta middle mobile module muted none normal nowrap offset one only outer pad padding
    page panel plain post primary pull push quarter red relative responsive right rounded row screen
    secondary section semibold shadow show single size slide small space span start sticky striped style
    swiper table tablet text third thirds three tile top trigger two txt uppercase val value view visible
    white whole wide widget width woocommerce wrap wrapper""".split()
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

MACHINE_WORDS = frozenset(
    """account ajax analytics build cache cached callback csrf debug duration elapsed expires generated gmt guid hash
    height host index key memory ms node nonce now queries query rand random render rendered request seconds served
    server session signature stamp tick time timestamp token took trace tracking ts uid user utc uuid ver version
    visitor width""".split()
)
"""Keys in scripts and comments that speak of the server or the visit."""

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\d_]+")
_GENERATED = re.compile(
    r"^(?:css|sc|jsx|emotion|svelte|styled|ng)-[\w-]*[\dA-Z]"
    r"|(?:^|[-_])(?=[A-Za-z\d]{5,}(?:$|[-_]))[A-Za-z\d]*\d[A-Za-z]+\d"
    r"|(?:^|[-_])(?=[a-f\d]{6,}(?:$|[-_]))[a-f]*\d"
    r"|__(?=[\w-]{5}$)[a-z]*[\dA-Z]"
)


@lru_cache(maxsize=8192)
def words_in(name: str) -> tuple[str, ...]:
    """The words of `productPrice` or `product-price`."""
    return tuple(word.lower() for word in _WORD.findall(name))


@lru_cache(maxsize=8192)
def meaningful_words(name: str) -> tuple[str, ...]:
    return tuple(word for word in words_in(name) if len(word) > 2 and word not in LAYOUT_WORDS)


@lru_cache(maxsize=8192)
def is_generated(name: str) -> bool:
    """Whether a build tool made the name up, so that it will be another after the site's next release."""
    return bool(_GENERATED.search(name))
