"""Wrapper files: versioned JSON with one rule on each line, so that a change reads well in a diff."""

from __future__ import annotations

import codecs
import json
import os
import pathlib
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Annotated, Any, Literal, NamedTuple, TypeVar, get_args

import msgspec

from unstencil.errors import WrapperError
from unstencil.model import WrapperKind
from unstencil.values import Family, type_named
from unstencil.wrappers.columns import Correction, Example, Field, Limit, Part, Reason, RecordList, Tree, present
from unstencil.wrappers.items.mapping import Mapping
from unstencil.wrappers.rules.base import (
    Entry,
    EntryStruct,
)
from unstencil.wrappers.rules.kinds import read_list_rule, read_rule
from unstencil.wrappers.rules.paths import Path, format_path, parse_path
from unstencil.wrappers.rules.tree import FORMER_PRICE, Rule
from unstencil.wrappers.subject.homes import Home, Variant, home_of

FORMAT = "unstencil-wrapper"
FORMAT_VERSION = 2
"""Each version only adds to the one before, so one reader reads them all."""

_Text = Annotated[str, msgspec.Meta(min_length=1)]


class Contents(NamedTuple):
    fields: tuple[Field, ...]
    lists: tuple[RecordList, ...]
    landmarks: tuple[Path, ...]
    version: int
    pages: int
    kind: WrapperKind
    is_html: bool
    signs: tuple[Path, ...] = ()
    earlier: tuple[Contents, ...] = ()
    is_provisional: bool = False
    notices: frozenset[str] = frozenset()
    limits: frozenset[Limit] = frozenset()
    mapping: Mapping | None = None
    kind_seen: str = ""


class _HomeEntry(EntryStruct):
    of: str
    lines: Annotated[tuple[Annotated[str, msgspec.Meta(pattern=r"[\w*]")], ...], msgspec.Meta(min_length=1)]
    matches: int = 1
    first: bool = False
    variants: tuple[Variant, ...] = ()
    alone: bool = False


class _FieldEntry(EntryStruct):
    """Any further keys are those of its rule."""

    id: _Text
    name: _Text
    type: tuple[str, str] | None = None
    fill: float = 1.0
    sort: Family | None = None
    variety: float = 0.0
    beside: str = ""
    gone: bool = False
    tree: Tree = "any"
    noise: bool = False
    reason: Reason | None = None
    corrected: tuple[Correction, ...] = ()
    example: tuple[str, str | list[str]] | None = None
    homes: tuple[_HomeEntry, ...] = ()


class _ListEntry(EntryStruct, kw_only=True):
    """Any further keys are those of its rule."""

    id: _Text
    name: _Text
    fill: float = 1.0
    gone: bool = False
    tree: Tree = "any"
    noise: bool = False
    reason: Reason | None = None
    corrected: tuple[Correction, ...] = ()
    homes: tuple[_HomeEntry, ...] = ()
    fields: list[dict[str, Any]]


class _LayoutEntry(EntryStruct):
    pages: int
    fields: list[dict[str, Any]]
    lists: list[dict[str, Any]]
    landmarks: list[str]
    signs: list[str] = msgspec.field(default_factory=list)
    schema: dict[str, Any] | None = None


class _File(EntryStruct, kw_only=True):
    format: str
    format_version: int
    kind: WrapperKind
    markup: Literal["html", "xml"]
    version: int
    provisional: bool = False
    pages: int
    fields: list[dict[str, Any]]
    lists: list[dict[str, Any]]
    landmarks: list[str]
    signs: list[str] = msgspec.field(default_factory=list)
    notices: list[str] = msgspec.field(default_factory=list)
    limits: list[Limit] = msgspec.field(default_factory=list)
    kind_seen: str = ""
    schema: dict[str, Any] | None = None
    earlier: list[_LayoutEntry] = msgspec.field(default_factory=list)


_Part = TypeVar("_Part", _FieldEntry, _ListEntry)


def encode(contents: Contents) -> str:
    own = msgspec.structs.asdict(_layout_entry(contents))
    earlier = [_layout_entry(_without_gone(each)) for each in contents.earlier]
    markup: Literal["html", "xml"] = "html" if contents.is_html else "xml"
    file = _File(
        format=FORMAT,
        format_version=FORMAT_VERSION,
        kind=contents.kind,
        markup=markup,
        version=contents.version,
        provisional=contents.is_provisional,
        **own,
        notices=sorted(contents.notices),
        limits=sorted(contents.limits),
        kind_seen=contents.kind_seen,
        earlier=earlier,
    )
    return _laid_out(msgspec.to_builtins(file), "") + "\n"


def _layout_entry(layout: Contents) -> _LayoutEntry:
    fields, lists = list(map(_field_entry, layout.fields)), list(map(_list_entry, layout.lists))
    landmarks, signs = list(map(format_path, layout.landmarks)), list(map(format_path, layout.signs))
    return _LayoutEntry(
        layout.pages, fields, lists, landmarks, signs, layout.mapping.to_entry() if layout.mapping else None
    )


def _without_gone(layout: Contents) -> Contents:
    """The newest layout names all the parts, so an earlier one need list only those that it has."""
    lists = tuple(replace(each, fields=present(each.fields)) for each in present(layout.lists))
    return layout._replace(fields=present(layout.fields), lists=lists)


def _layout(entry: _File | _LayoutEntry, file: _File, place: str = "$") -> Contents:
    fields = tuple(_field(each, f"{place}.fields[{n}]", on_page=True) for n, each in enumerate(entry.fields))
    lists = tuple(_list(each, f"{place}.lists[{n}]") for n, each in enumerate(entry.lists))
    _check_unique([*fields, *lists])
    if file.format_version == 1 and file.markup == "html":
        fields, lists = tuple(map(_learnt_on_lxml, fields)), tuple(map(_learnt_on_lxml, lists))
        fields = tuple(map(_struck_if_named_so, fields))
        lists = tuple(replace(each, fields=tuple(map(_struck_if_named_so, each.fields))) for each in lists)
    landmarks, signs = tuple(map(parse_path, entry.landmarks)), tuple(map(parse_path, entry.signs))
    own = Contents(fields, lists, landmarks, file.version, entry.pages, file.kind, file.markup == "html", signs)
    return own._replace(mapping=Mapping.from_entry(entry.schema) if entry.schema else None, kind_seen=file.kind_seen)


def _learnt_on_lxml(part: Part) -> Part:
    return replace(part, tree="lxml") if any(part.rule.paths) else part


def _struck_if_named_so(field: Field) -> Field:
    """Format 1 does not say which rules are meant to read a struck-out price."""
    rule = field.rule
    if isinstance(rule, Rule) and FORMER_PRICE.search(field.name) and not rule.is_for_struck:
        return replace(field, rule=rule._replace(struck=True))
    return field


def decode(text: str | bytes, name: str) -> Contents:
    try:
        source = text.removeprefix("\ufeff") if isinstance(text, str) else text.decode(json.detect_encoding(text))
        document = json.loads(source)
        _check_format(document, name)
        # Since format 2, all that is not in NFC is escaped, so this undoes what an editor has decomposed.
        if document.get("format_version") != 1 and not unicodedata.is_normalized("NFC", source):
            document = json.loads(unicodedata.normalize("NFC", source))
        json.dumps(document, ensure_ascii=False).encode()  # Half of a surrogate pair could never be written out.
        file = msgspec.convert(document, _File)
        earlier = tuple(_layout(each, file, f"$.earlier[{n}]") for n, each in enumerate(file.earlier))
        newest = _layout(file, file)._replace(notices=frozenset(file.notices), limits=frozenset(file.limits))
        return newest._replace(earlier=earlier, is_provisional=file.provisional)
    except (json.JSONDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise WrapperError(f"{name} is damaged or is no wrapper file: it is not valid JSON ({error}).") from error
    except (msgspec.ValidationError, ValueError) as error:
        raise WrapperError(f"The wrapper file {name} is damaged: {error}.") from error


def read(path: pathlib.Path) -> bytes:
    try:
        return path.read_bytes().removeprefix(codecs.BOM_UTF8)
    except OSError as error:
        raise WrapperError(f"The wrapper file {path} cannot be read: {error.strerror}.") from error


def write(path: pathlib.Path, text: str) -> None:
    draft = path.parent / f".{path.name}.{os.getpid()}.part"
    try:
        if path.is_file() and not _may_replace(path):
            raise WrapperError(f"{path} is in the way and is no wrapper file: choose another name, or remove it.")
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(text.encode())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise WrapperError(f"The wrapper file {path} cannot be written: {error.strerror}.") from error


def _may_replace(path: pathlib.Path) -> bool:
    with path.open("rb") as file:
        start = file.read(4096).replace(b"\0", b"")
    return not start.strip() or f'"{FORMAT}"'.encode() in start


def _check_format(document: object, name: str) -> None:
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise WrapperError(f"{name} is no wrapper file: make one with `unstencil learn`.")
    version = document.get("format_version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise WrapperError(
            f"{name} is in wrapper format {version}, and this release reads up to {FORMAT_VERSION}: upgrade unstencil."
        )


def _check_unique(parts: Iterable[Field | RecordList]) -> None:
    for name, count in Counter(part.name for part in parts).most_common(1):
        if count > 1:
            raise ValueError(f"the name {name!r} is used twice")


def _field_entry(field: Field) -> dict[str, Any]:
    profile: dict[str, Any] = {key: value for key in ("sort", "variety", "beside") if (value := getattr(field, key))}
    value_type = (field.type.kind, field.type.notation) if field.type else None
    profile["homes"] = _home_entries(field.rule.paths, field.homes)
    entry = _FieldEntry(**_common_keys(field), **profile, type=value_type, example=field.example)
    return _joined(entry, field.rule.to_entry())


def _list_entry(records: RecordList) -> dict[str, Any]:
    homes = _home_entries([records.rule.path], records.homes)
    entry = _ListEntry(**_common_keys(records), homes=homes, fields=list(map(_field_entry, records.fields)))
    return _joined(entry, records.rule.to_list_entry())


def _home_entries(paths: Iterable[Path], homes: Sequence[Home]) -> tuple[_HomeEntry, ...]:
    own = filter(None, (home_of(path, homes) for path in dict.fromkeys(paths)))
    return tuple(_HomeEntry(home.of, tuple(map(format_path, home.lines)), *home[2:]) for home in own) or ()


def _homes(entries: Iterable[_HomeEntry]) -> tuple[Home, ...]:
    return tuple(
        Home(one.of, tuple(map(parse_path, one.lines)), one.matches, one.first, one.variants, one.alone)
        for one in entries
    )


def _joined(entry: _FieldEntry | _ListEntry, rule: Entry) -> dict[str, Any]:
    """The rule's keys follow the name."""
    return {"id": entry.id, "name": entry.name, **rule, **entry.to_entry()}


def _common_keys(part: Field | RecordList) -> dict[str, Any]:
    corrected = tuple(each for each in get_args(Correction) if each in part.corrected)
    return {key: getattr(part, key) for key in ("id", "name", "fill", "gone", "noise", "tree", "reason")} | {
        "corrected": corrected
    }


def _divided(keys: Entry, kind: type[_Part]) -> tuple[_Part, Entry]:
    """The part's own keys, checked, and those that are left for its rule."""
    own = {key: value for key, value in keys.items() if key in kind.__struct_fields__}
    return msgspec.convert(own, kind), {key: value for key, value in keys.items() if key not in own}


@contextmanager
def _naming(keys: Entry, place: str) -> Iterator[None]:
    """Adds to an error the name of the field or list, and its place in the file."""
    try:
        yield
    except (msgspec.ValidationError, ValueError) as error:
        cause, _, inner = str(error).partition(" - at `$")
        raise ValueError(f"in {keys.get('name', '')!r}, {cause} - at `{place}{inner or '`'}") from error


def _field(keys: Entry, place: str, *, on_page: bool) -> Field:
    with _naming(keys, place):
        entry, rule_keys = _divided(keys, _FieldEntry)
        rule = read_rule(rule_keys)
        if on_page:
            rule.check_on_page()
        value_type = type_named(*entry.type) if entry.type else None
        homes = _homes(entry.homes)
    example = Example(*entry.example) if entry.example else None
    field = Field(entry.id, entry.name, rule, entry.fill, value_type, entry.noise, frozenset(entry.corrected), example)
    beside = entry.beside if rule.paths[0] else ""
    field = replace(field, sort=entry.sort, variety=entry.variety, beside=beside, homes=homes)
    return replace(field, gone=entry.gone, tree=entry.tree, reason=entry.reason)


def _list(keys: Entry, place: str) -> RecordList:
    with _naming(keys, place):
        entry, rule_keys = _divided(keys, _ListEntry)
        rule, homes = read_list_rule(rule_keys), _homes(entry.homes)
    fields = tuple(_field(each, f"{place}.fields[{n}]", on_page=False) for n, each in enumerate(entry.fields))
    _check_unique(fields)
    if not all(rule.accepts(leaf) for field in present(fields) for leaf in field.rule.leaves):
        raise ValueError(f"the list {entry.name!r} mixes kinds of rule: its fields need the kind that it has itself")
    corrected = frozenset(entry.corrected)
    records = RecordList(entry.id, entry.name, rule, fields, entry.fill, entry.noise, corrected, entry.gone)
    return replace(records, tree=entry.tree, reason=entry.reason, homes=homes)


def _laid_out(value: Any, indent: str) -> str:
    """JSON that is broken into lines down to the level of fields, and no further."""
    inner = indent + "  "
    if isinstance(value, dict) and ("fields" in value or "properties" in value):
        lines = [f'{inner}"{key}": {_laid_out(item, inner)}' for key, item in value.items()]
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(value, list) and value:
        return "[\n" + ",\n".join(inner + _laid_out(item, inner) for item in value) + f"\n{indent}]"
    readable = json.dumps(value, ensure_ascii=False)
    return readable if unicodedata.is_normalized("NFC", readable) else json.dumps(value)
