"""What a page says of itself in JSON-LD, microdata, RDFa and Open Graph."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, cast

from unstencil.dom import Document, Element
from unstencil.schemas.outline import Outline
from unstencil.schemas.vocabulary import Schema, Term, built_in
from unstencil.wrappers.rules.base import Take, ValueRule
from unstencil.wrappers.rules.json import JsonRule
from unstencil.wrappers.rules.paths import Marker, Step
from unstencil.wrappers.rules.scripts import LINKED, scripts_of
from unstencil.wrappers.rules.scripts.sources import types_of
from unstencil.wrappers.rules.tree import Rule

_LISTING = 3
"""A page that declares so many things of one kind is a listing of them."""
_PARTS_OF_OTHERS = frozenset({"Review", "Comment", "UserComments", "ListItem", "BreadcrumbList", "WebSite"})
_SCOPES = "//*[@itemtype or @typeof][not(@itemprop) or contains(@itemprop, 'mainEntity')]"
_HOLDERS = ("mainEntity", "hasVariant")


def declared_kinds(document: Document) -> dict[str, str]:
    """The built-in kinds that the page declares itself to be, each with how."""
    scopes = cast("list[Element]", document.root.xpath(_SCOPES))
    linked = [
        each
        for node in scripts_of(document).linked
        for each in (node, node.get("mainEntity"))
        if isinstance(each, dict)
    ]
    counts = {
        "JSON-LD": Counter(
            name for name, _ in {(name, str(node.get("name"))) for node in linked for name in types_of(node)}
        ),
        "microdata": Counter(map(_type_of, scopes)),
    }
    graph = str(document.root.xpath("string(//meta[@property='og:type' or @name='og:type']/@content)")).lower()
    found = {}
    for name, kind in built_in().items():
        totals = {how: sum(its[each] for each in kind.types) for how, its in counts.items()}
        ways = [how for how, total in totals.items() if 0 < total < _LISTING] + ["Open Graph"] * (
            graph in kind.open_graph
        )
        if ways:
            found[name] = ways[0]
    return found


def _type_of(scope: Element) -> str:
    return re.split(r"[/:#]", (scope.get("itemtype") or scope.get("typeof") or "").strip().rstrip("/"))[-1]


def _types(schema: Schema) -> list[str]:
    return [*schema.types, *(name for kind in schema.also for name in built_in()[kind].types)]


def linked_rules(term: Term, schema: Schema, page: Outline) -> Iterator[ValueRule]:
    """Rules for the property in the page's JSON-LD."""
    take: Take = "all" if term.type in ("people", "terms", "lines") else "first"
    nodes: list[dict[str, Any]] = scripts_of(page.document).linked
    wanted = set(_types(schema))
    starts: list[tuple[list[str], tuple[str, ...]]] = [
        (own, ()) for node in nodes if (own := sorted(wanted.intersection(types_of(node))))
    ]
    starts += [
        (types_of(node), (key,))
        for node in nodes
        for key in _HOLDERS
        for inner in scripts_of(page.document).follow([node], [key])[:1]
        if isinstance(inner, dict) and wanted.intersection(types_of(inner))
    ]
    for types, holder in starts[:3]:
        for path in term.markup:
            keys = (LINKED + "|".join(types), *holder, *path.split("/"))
            yield JsonRule(keys, "address" if term.type in ("image", "url") else "text", take)
            if term.type == "address":
                yield JsonRule((*keys, "*"), take="all")


def meta_rules(term: Term, page: Outline) -> Iterator[ValueRule]:
    for name in term.meta:
        if (tag := page.meta.get(name)) is not None:
            key = "property" if tag.get("property", "").lower() == name else "name"
            yield Rule((Step("descendant", "meta", Marker(key, tag.get(key))),), "@content")


def marks(element: Element, term: Term, schema: Schema) -> bool:
    """Whether microdata or RDFa say that the element is this property of the page's subject."""
    own = _properties(element)
    if not own:
        return False
    scope = next(
        (each for each in element.iterancestors() if each.get("itemscope") is not None or _type_of(each)), None
    )
    paths = [path.split("/") for path in term.markup]
    if scope is None or _type_of(scope) in _types(schema):
        return any(path[-1] in own for path in paths)
    if _type_of(scope) in _PARTS_OF_OTHERS or any(_type_of(each) in _PARTS_OF_OTHERS for each in scope.iterancestors()):
        return False
    outer = _properties(scope)
    is_name_of = "name" in own and any(path[-1] in outer for path in paths)
    return is_name_of or any(len(path) > 1 and path[-1] in own and (path[-2] in outer or not outer) for path in paths)


def _properties(element: Element) -> list[str]:
    names = element.get("itemprop") or element.get("property") or element.get("rel") or ""
    return [name.rpartition(":")[2] for name in names.split() if not name.startswith("og:")]
