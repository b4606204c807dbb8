"""Which pages of the collection some links lead to."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Iterator
from itertools import product

from sqlalchemy import and_, bindparam, select, union

from unstencil.dom.visit_tokens import page_address
from unstencil.model import page_name
from unstencil.store.crawl.fetches import short_hash
from unstencil.store.db.bulk import among
from unstencil.store.db.database import StoreScope
from unstencil.store.db.schema import pages, placements, records, templates, urls
from unstencil.store.views import Target

_AT_ONCE = 2000
_WEB = ("http://", "https://")
_p = pages.c
_HERE = select(_p.id).where(_p.collection_id == bindparam("collection"))
_NAMED = union(_HERE.where(among(_p.url_key, "keys")), _HERE.where(among(_p.address_key, "keys")))
_WITH_RECORDS = (
    select(_p.id, _p.url_key, _p.address_key, _p.url, _p.path, placements.c.template_id, templates.c.stands_in)
    .add_columns(urls.c.page_id.label("latest"))
    .join_from(pages, records)
    .join(placements, placements.c.page_id == _p.id)
    .join(templates, and_(templates.c.collection_id == _p.collection_id, templates.c.id == placements.c.template_id))
    .join(urls, and_(urls.c.collection_id == _p.collection_id, urls.c.key == _p.url_key))
    .where(_p.id.in_(_NAMED), records.c.status == "extracted")
)


def find(scope: StoreScope, addresses: Collection[str]) -> dict[str, Target]:
    """For those that have a row in a table. The address as it is written comes before any other spelling."""
    exact = _by_name(scope, addresses)
    spellings = {address: list(_spellings(address)) for address in addresses if address not in exact}
    others = _by_name(scope, {one for its in spellings.values() for one in its})
    found = {address: next((others[one] for one in its if one in others), None) for address, its in spellings.items()}
    return exact | {address: target for address, target in found.items() if target}


def _spellings(address: str) -> Iterator[str]:
    """The usual ends of a redirect, which a crawl does not keep: the other scheme, `www.`, or a closing slash."""
    if not address.startswith(_WEB):
        yield from (f"{address}{os.sep}index.html", f"{address}.html", f".{os.sep}{address}")
        return
    url, _, fragment = (whole := page_address(address)).partition("#")
    yield whole
    if fragment.startswith(("/", "!")):  # A script shows another page for each of these.
        return
    place, mark, query = url.partition("?")
    scheme, _, rest = place.partition("://")
    host, _, path = rest.partition("/")
    folder = f"/{path}".removesuffix("/index.html").removesuffix("/")
    schemes = (scheme, "http" if scheme == "https" else "https")
    hosts = (host, host.removeprefix("www.") if host.startswith("www.") else f"www.{host}")
    paths = dict.fromkeys((f"/{path}", folder or "/", f"{folder}/"))
    yield from (f"{one}://{two}{three}{mark}{query}" for one, two, three in product(schemes, hosts, paths))


def _by_name(scope: StoreScope, names: Iterable[str]) -> dict[str, Target]:
    by_key = {short_hash(name): name for name in names}
    keys = list(by_key)
    found: dict[str, Target] = {}
    for start in range(0, len(keys), _AT_ONCE):
        rows = scope.execute(_WITH_RECORDS, collection=scope.collection, keys=keys[start : start + _AT_ONCE])
        # The last one wins: a URL's latest fetch, unless that is an error page.
        for row in sorted(rows, key=lambda row: (not row.stands_in, row.id == row.latest, row.id)):
            target = Target(page_name(row.url, row.path), row.template_id)
            found |= {by_key[key]: target for key in (row.url_key, row.address_key) if key in by_key}
    return found
