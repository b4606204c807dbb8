"""The sources of JSON on a page, and the way from one to a value. Each is parsed when it is first asked for."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple, cast

from unstencil.dom import Element
from unstencil.wrappers.rules.scripts.flight import Flight
from unstencil.wrappers.rules.scripts.literals import value_at, values_in_block
from unstencil.wrappers.rules.scripts.nuxt import nuxt_payload

# How the name of a source begins.
LINKED = "ld:"  # JSON-LD, by its types
SCRIPT = "script:"  # a JSON script, by its id
VARIABLE = "var:"  # an assignment, by its variable
ATTRIBUTE = "attribute:"  # the state on an app's empty root element, by its attribute
FLIGHT = "flight:"  # a component of a Next.js page, by the names of its props
SOURCE_PREFIXES = (LINKED, SCRIPT, VARIABLE, ATTRIBUTE, FLIGHT)

_NUXT_SOURCES = (SCRIPT + "__NUXT_DATA__", SCRIPT + "data-nuxt-data")
_MAX_ASSIGNMENTS = 40
"""A script with more than this is a program."""
_ASSIGNED = re.compile(r"""=\s*+(?=\{\s*+["'\w]|\[\s*+\{|JSON\.parse\(|(?<=__NUXT__=)\(function\()""")
_ASSIGNED_TO = re.compile(r"""(?:(?<![\w$.])([\w$.]{3,})|\[["']([\w$.-]+)["']\])\s*$""")
_GLOBAL = re.compile(r"^(?:window|self|globalThis)\.")
_JSON_TYPE = re.compile(r"(?i)\s*(?:application|text)/(?:[\w.-]+\+)?json\b")
_MOUNTED = "(body/* | body/*/* | body/*/*/*)[not(*)][not(normalize-space())][@*[starts-with(., '{')]]"
_MAY_BE_LINKED = "descendant-or-self::script[contains(@type, '+')]"
FLIGHT_CALL = "self.__next_f"
_NAMING_ATTRIBUTES = ("id", "data-name", "data-target", "data-id", "class")
_KEY_TEST = re.compile(r"(?s)\[([^=]+)(?:=(.*))?\]")


class Unparsed(NamedTuple):
    script: str
    start: int = 0


class Scripts:
    def __init__(self, root: Element, *, may_have_flight: bool = True) -> None:
        self._root, self._may_have_flight = root, may_have_flight
        self._parsed: dict[str, Any] = {}

    @cached_property
    def _texts(self) -> dict[Element, str]:
        return {script: text for script in self._root.iter("script") if (text := script.text)}

    def reached(self, keys: Sequence[str]) -> list[Any]:
        """The values that a source and the keys after it lead to."""
        return self.follow(self._roots(keys[0]), keys[1:])

    def follow(self, values: list[Any], keys: Sequence[str]) -> list[Any]:
        """`a*` stands for the keys that begin so. `[a]` keeps the objects with this key, and `[a=b]` this value."""
        found = self.opened(values)
        for key in keys:
            objects = [each for each in found if isinstance(each, dict)]
            if key[:1] == "[" and (test := _KEY_TEST.fullmatch(key)):
                values = [each for each in objects if test[1] in each and test[2] in (None, each[test[1]])]
            elif key.endswith("*"):
                values = [value for each in objects for name, value in each.items() if name.startswith(key[:-1])]
            else:
                values = [each.get(key) for each in objects]
            found = self.opened(values)
        return found

    def opened(self, values: list[Any]) -> list[Any]:
        """The values with their arrays opened, their `@id` references followed, and without nulls."""
        found, pending = [], values[::-1]
        while pending:
            value = pending.pop()
            if isinstance(value, list):
                pending += reversed(value)
            elif value is not None:
                found.append(self._resolved(value) if isinstance(value, dict) else value)
        return found

    @property
    def states(self) -> dict[str, object]:
        """The sources other than JSON-LD, each with something that is equal on pages where the source is the same."""
        return {**self._by_id, **self._by_variable, **self._by_attribute, **self._by_component}

    @cached_property
    def linked(self) -> list[dict[str, Any]]:
        """The outermost nodes of JSON-LD. Blocks that describe the same `@id`, or are alike, give one node."""
        found: list[dict[str, Any]] = []
        for objects in map(_objects_in, map(values_in_block, self._linked_blocks())):
            found += _objects_in([*objects, *(each.get("@graph") for each in objects)])
        typed = [(node, types) for node in found if (types := tuple(types_of(node)))]
        alike = Counter(types for _, types in typed)
        nodes: dict[object, dict[str, Any]] = {}
        for node, types in typed:
            key = (types, alike[types] > 1 and repr(node.get("@id", node)))
            nodes[key] = node | nodes.get(key, {})
        return list(nodes.values())

    def _linked_blocks(self) -> list[str]:
        """Flight data repeats the page's own blocks, so it is parsed only if it has more."""
        scripts = cast("list[Element]", self._root.xpath(_MAY_BE_LINKED))
        blocks = [text for script in scripts if _is_linked(script) and (text := script.text)]
        if not self._may_have_flight:
            return blocks
        in_flight = sum(script.count("ld+json") for script in self._flight_scripts)
        return blocks + self._flight.linked_blocks if in_flight > len(blocks) else blocks

    def _roots(self, source: str) -> list[Any]:
        """What a source holds. JSON-LD has a root for each node of the given types, whichever block it is in."""
        if source.startswith(LINKED):
            if source not in self._parsed:
                wanted = set(source.removeprefix(LINKED).split("|"))
                self._parsed[source] = [node for node in self.linked if wanted.intersection(types_of(node))]
            return list(self._parsed[source])
        if source.startswith(FLIGHT):
            return self._by_component.get(source, [])
        if source not in self._parsed:
            if source.startswith(ATTRIBUTE):
                unparsed = self._by_attribute.get(source)
            else:
                unparsed = (self._by_id if source.startswith(SCRIPT) else self._by_variable).get(source)
            value = value_at(*unparsed) if unparsed else None
            self._parsed[source] = nuxt_payload(value) if source in _NUXT_SOURCES else value
        return [self._parsed[source]]

    def _resolved(self, node: dict[str, Any]) -> dict[str, Any]:
        """A node together with what the page says of its `@id` elsewhere."""
        name = node.get("@id")
        described = self._by_reference.get(name, node) if isinstance(name, str) else node
        return node if described is node else described | node

    @cached_property
    def _by_reference(self) -> dict[str, dict[str, Any]]:
        described: dict[str, dict[str, Any]] = {}
        pending = list(self.linked)
        for node in pending:
            if isinstance(name := node.get("@id"), str) and len(node) > len(described.get(name, "1")):
                described[name] = node
            pending += _objects_in(list(node.values()))
        return described

    @cached_property
    def _by_id(self) -> dict[str, Unparsed]:
        scripts = [each for each in self._texts if _is_json(each) and not _is_linked(each)]
        return {SCRIPT + _script_name(script): Unparsed(self._texts[script]) for script in reversed(scripts)}

    @cached_property
    def _by_variable(self) -> dict[str, Unparsed]:
        programs = [text for script, text in self._texts.items() if not _is_json(script)]
        return dict(reversed([found for each in programs if not _is_flight(each) for found in _assignments(each)]))

    @cached_property
    def _by_attribute(self) -> dict[str, Unparsed]:
        mounts = cast("list[Element]", self._root.xpath(_MOUNTED))
        attributes = [(name, value) for each in mounts for name, value in each.items() if value.startswith("{")]
        return {ATTRIBUTE + name: Unparsed(value) for name, value in reversed(attributes)}

    @cached_property
    def _by_component(self) -> dict[str, list[Any]]:
        return {FLIGHT + names: uses for names, uses in self._flight.props().items()}

    @cached_property
    def _flight(self) -> Flight:
        return Flight(self._flight_scripts)

    @cached_property
    def _flight_scripts(self) -> list[str]:
        return list(filter(_is_flight, self._texts.values()))


def types_of(node: dict[str, Any]) -> list[str]:
    """`Recipe`, also for `schema:Recipe` and `https://schema.org/Recipe`."""
    types = node.get("@type")
    names = types if isinstance(types, list) else [types]
    return [name if name.isalnum() else re.split("[/:#|]", name)[-1] for name in names if isinstance(name, str)]


def _objects_in(values: list[Any]) -> list[dict[str, Any]]:
    """The objects among the values, and in their arrays."""
    return [each for item in values for each in (item if isinstance(item, list) else [item]) if isinstance(each, dict)]


def _is_json(script: Element) -> bool:
    return bool(_JSON_TYPE.match(script.get("type", "")))


def _is_linked(script: Element) -> bool:
    return "ld+json" in script.get("type", "").lower()


def _is_flight(program: str) -> bool:
    return FLIGHT_CALL in program[:100]


def _script_name(script: Element) -> str:
    flags = (str(name) for name in script.attrib if str(name).startswith("data-"))
    return next(filter(None, map(script.get, _NAMING_ATTRIBUTES)), None) or next(flags, "")


def _assignments(program: str) -> Iterator[tuple[str, Unparsed]]:
    for sign in islice(_ASSIGNED.finditer(program), _MAX_ASSIGNMENTS):
        if name := _ASSIGNED_TO.search(program, max(0, sign.start() - 80), sign.start()):
            yield VARIABLE + _GLOBAL.sub("", name[1] or name[2]), Unparsed(program, sign.end())
