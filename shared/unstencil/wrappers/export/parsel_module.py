"""A wrapper as a Python module: a line for each rule, and then those helpers that the rules use.

Whatever comes from a page or a user is written by `_literal`, and so stands only ever in a string.
"""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass

from unstencil.wrappers.columns import Field, RecordList, present
from unstencil.wrappers.export.linking import linked
from unstencil.wrappers.export.patterns import assignments
from unstencil.wrappers.export.selection import Exported, Selection, checked
from unstencil.wrappers.export.xpath import XPaths, quoted
from unstencil.wrappers.rules.base import (
    ListRule,
)
from unstencil.wrappers.rules.paths import Marker, Path, Step, format_path
from unstencil.wrappers.rules.regions import Cut
from unstencil.wrappers.rules.tree import ADDRESS_READS, HEADER_ROWS, RecordRule, Rule
from unstencil.wrappers.subject.field_reader import boxes_of, held_rules
from unstencil.wrappers.subject.holding import Held
from unstencil.wrappers.subject.homes import Home, home_of
from unstencil.wrappers.wrapper import Wrapper

_DOCSTRING = '''"""The rules of an unstencil wrapper, version {version}. They need Python 3.11 and parsel.

    record = extract(response.text, response.url)

Unlike the wrapper, it does not check that a page is of this template, and gives no typed values. Its links
are written exactly as the wrapper's if the package ada-url is installed.
"""'''
_WIDTH = 120


@dataclass(frozen=True)
class _ParselPaths(XPaths):
    """With parsel's function for classes, and one of the module's own for labels."""

    def bears(self, marker: Marker) -> str:
        is_class = marker.attribute == "class" and marker.value and not marker.value.endswith("__*")
        return f"has-class({quoted(marker.value or '')})" if is_class else super().bears(marker)

    def opens_with(self, label: str) -> str:
        return f"has-label({quoted(label)})"


def parsel_module(wrapper: Wrapper, *, all_fields: bool = False) -> Exported:
    selection = Selection(wrapper, all_fields)
    writer = ParselWriter(_ParselPaths(wrapper.is_html), selection)
    fields, lists = writer.row(wrapper.fields), selection.each(wrapper.lists, writer.records)
    item = {name: " or ".join(sources) for name, sources in selection.item(wrapper, writer.field).items()}
    item_line, item_key = (f"    item = {_dict(item, 4)}\n", ', "item": found(item)') if item else ("", "")
    notes = {"NOT_EXPORTED": selection.left_out, "INEXACT": selection.inexact}
    homes = f"\n\nHOMES = {_dict(writer.homes, 0)}\n" if writer.homes else ""
    tables = "".join(f"    {name} = {nodes}\n" for nodes, name in writer.tables.items())
    body = f'''
def extract(source: str, url: str | None = None) -> dict[str, Any]:
    """The fields and lists of a page. What it lacks is left out, and links are absolute if `url` is given."""
    page, base = {"parse_html" if wrapper.is_html else "parse_xml"}(source, url)
{tables}    fields = {fields}
    lists = {_dict(lists, 4)}
{item_line}    return {{"fields": found(fields), "lists": found(lists){item_key}}}
'''
    head = "".join(
        f"{title} = {_dict({name: _literal(reason) for name, reason in reasons.items()}, 0)}\n\n"
        for title, reasons in notes.items()
        if reasons
    )
    tail = 'set_xpathfunc("has-label", has_label)\n' if "has-label(" in body + homes else ""
    imports, helpers = linked(body + homes + tail)
    pieces = assignments(writer.pieces | ({"money"} if "(MONEY)" in helpers else set()))
    code = "\n\n\n".join(
        filter(None, (part.rstrip() for part in (head + body, pieces + helpers, homes.lstrip(), tail)))
    )
    text = f"{_DOCSTRING.format(version=wrapper.version)}\n\n{imports}\n\n{code}\n"
    return Exported(text, selection.left_out, selection.inexact)


class ParselWriter:
    """What rules write their Python expressions with. Those may use `source`, `page` and `base`, and in a list `row`.

    An expression of several lines is indented as if it started at the margin.
    """

    def __init__(self, paths: XPaths, selection: Selection) -> None:
        self._paths = paths
        self._selection = selection
        self.within: ListRule | None = None
        self.pieces: set[str] = set()
        self.tables: dict[str, str] = {}
        """The variable for each expression that finds tables, since many rules go on from the same ones."""
        self.homes: dict[str, str] = {}
        self._home = ""
        """The home of the rule that is being written, if it is held to one."""
        self._shares_tables = True

    def call(self, function: str, *arguments: str) -> str:
        return _call(function, *arguments)

    def literal(self, text: str) -> str:
        return _literal(text)

    def field(self, field: Field) -> str:
        return field.rule.as_parsel(self)

    def row(self, fields: Sequence[Field], records: RecordList | None = None) -> str:
        """The values of a page's fields, or of a list's columns."""
        wanted = [each for each in present(fields) if self._selection.wants(each)]
        held = {(one.name, one.rule): one for one in held_rules(wanted, in_record=bool(records))[0]}

        def write(field: Field) -> str:
            rules = [held.get((field.name, rule)) if isinstance(rule, Rule) else None for rule in field.rule.leaves]
            if not any(rules):
                return self.field(field)
            name = f"{records.name}[].{field.name}" if records else field.name
            written = [
                self._held(one, name + f" ({n + 1})" * bool(n), "" if n else field.beside)
                if one
                else rule.as_parsel(self)
                for n, (rule, one) in enumerate(zip(field.rule.leaves, rules, strict=True))
            ]
            lines = "".join(f"    {each},\n" for each in written)
            return written[0] if len(written) == 1 else f"FirstOf([\n{lines}])"

        values = _dict(self._selection.each(fields, write, records), 4)
        return _call("at_home", "row" if records else "page", values) if held else values

    def records(self, records: RecordList) -> str:
        outer, inner = copy(self), copy(self)
        if home := home_of(records.rule.path, records.homes):
            outer._home = self._place(records.name, records.rule.path, home)
        inner.within = records.rule
        rows = records.rule.as_parsel_rows(outer)
        return f"records(\n    {inner.row(records.fields, records)}\n    for row in {rows}\n)"

    def tree_rows(self, rule: RecordRule) -> str:
        nodes = self._nodes("page", rule.path, each=True)
        nodes = _call("own_records", "page", self._home, nodes) if self._home else nodes
        calls = {"elements": "{}", "runs": "runs({})", "table": "table_rows({})"}
        return calls.get(rule.layout, "table_rows({}, header_rows={})").format(nodes, HEADER_ROWS.get(rule.layout))

    def tree_value(self, rule: Rule) -> str:
        return self._value(rule, self._reached(rule.path, each=rule.take == "all" or rule.joined or bool(self._home)))

    def _held(self, held: Held, name: str, beside: str) -> str:
        writer, apart = copy(self), copy(self)
        apart._shares_tables = False
        paths = boxes_of(held.rule, in_record=self.within is not None) if held.variants else []
        boxes = ", ".join(apart._reached(path, each=True) for path in paths)
        keys = {"variants": repr(tuple(held.variants)), "sort": repr(held.sort), "beside": _literal(beside)}
        keys["boxes"] = f"lambda {'page' if self.within is None else 'row'}: [{boxes}]" if boxes else "()"
        further = (f"{key}={value}" for key, value in keys.items() if value not in ("()", "None", '""'))
        writer._home = self._place(name, held.rule.path, held.home, *further)
        return held.rule.as_parsel(writer)

    def _place(self, name: str, path: Path, home: Home | None, *further: str) -> str:
        """The expression by which a rule names its home."""
        arguments = [_literal(format_path(path))]
        if home:
            arguments.append("(" + " ".join(_literal(format_path(line)) + "," for line in home.lines) + ")")
            arguments += [f"matches={home.matches}"] * (home.matches != 1) + ["is_first=True"] * home.is_first
        self.homes[name] = "Place(\n" + "".join(f"    {each},\n" for each in (*arguments, *further)) + ")"
        return f"HOMES[{_literal(name)}]"

    def _reached(self, path: Path, *, each: bool) -> str:
        if isinstance(self.within, RecordRule) and self.within.layout != "elements":
            return self._in_run(path, each=each)
        return self._nodes("page" if self.within is None else "row", path, each=each)

    def _in_run(self, path: Path, *, each: bool) -> str:
        """A cell may stand in a row twice, or come from a row above, so the first step is taken in Python."""
        if not path or path[0].axis == "next":
            return "[]"
        first = path[0]
        if first.column is None and first.axis in ("parent", "previous"):
            return self._nodes("row.anchor", path, each=each)
        test = self._paths.test(first._replace(nth=0))
        if first.column is None and first.axis == "descendant":
            nodes = _xpath("row.distinct()", f"descendant-or-self::{test}")
        else:
            nodes = "row.cells" if first.column is None else f"row.under({_literal(first.column)})"
            nodes = nodes if test == "*" else _xpath(nodes, f"self::{test}")
        if first.nth:
            nodes += f"[{first.nth - 1}:{first.nth}]" if first.nth > 0 else f"[{first.nth}:{first.nth + 1 or ''}]"
        return self._nodes(nodes, path[1:], each=each, before=first) if path[1:] else nodes

    def _nodes(self, start: str, path: Path, *, each: bool, before: Step | None = None) -> str:
        """One call, unless a step must be taken from each node in turn: XPath would pool the nodes first."""
        end = next((n for n in range(1, len(path)) if self._is_taken_apart(path[n], path[n - 1], each)), len(path))
        own, rest = path[:end], path[end:]
        nodes = _xpath(start, self._paths.from_root(own) if start == "page" else self._paths.follow(".", own, before))
        if start == "page" and self._shares_tables and rest and own[-1].tag == "table":
            nodes = self.tables.setdefault(nodes, f"table_{len(self.tables) + 1}")
        return self._nodes(nodes, rest, each=each, before=own[-1]) if rest else nodes

    def _is_taken_apart(self, step: Step, before: Step, each: bool) -> bool:
        return self._paths.enters_table(step, before) or (each and step.axis not in ("child", "next"))

    def _value(self, rule: Rule, nodes: str) -> str:
        steps = [self._read(rule), *map(self._cut, rule.cuts)]
        split = [f"split={_literal(rule.split)}"] if rule.split and rule.take == "all" else []
        function = "joined" if rule.joined else "first" if rule.take == "first" else "every"
        struck = ["struck=True"] if function == "first" and rule.is_for_struck else []
        arguments = [nodes, *(steps if steps != ["text_of"] else ()), *split, *struck]
        return _call("Rule", self._home, function, *arguments) if self._home else _call(function, *arguments)

    def _read(self, rule: Rule) -> str:
        stops = [_literal(checked(self._paths.any_of(rule.until)))] if rule.until else []
        skips = [f"skip={_literal(checked(self._paths.any_of(rule.skip)))}"] if rule.skip else []
        if rule.read == "text":
            return _call("text_within", *stops, *skips) if stops or skips else "text_of"
        if rule.read == "following-text":
            return _call("TextAfter", *stops)
        if named := {"own-text": "text_outside_children", "image": "image(base)", "@content": "content"}.get(rule.read):
            return named
        name = _literal(rule.read[1:])
        return _call("link", name, "base") if rule.read in ADDRESS_READS else _call("attribute", name)

    def _cut(self, cut: Cut) -> str:
        mark, nth = _literal(cut.mark), [str(cut.nth)] if cut.nth != 1 else []
        if cut.operation == "take":
            self.pieces.add(cut.mark)
            return _call("take", cut.mark.upper(), *nth)
        if cut.operation == "until":
            return _call("until", mark)
        if cut.operation == "strip":
            return _call("drop_prefix" if cut.nth > 0 else "drop_suffix", mark)
        return _call("rest_of_line", mark) if cut.operation == "line" else _call(cut.operation, mark, *nth)


def _xpath(nodes: str, xpath: str) -> str:
    return f"{nodes}.xpath({_literal(checked(xpath))})"


def _call(function: str, *arguments: str) -> str:
    return f"{function}({', '.join(arguments)})"


def _dict(values: dict[str, str], margin: int) -> str:
    inner = " " * (margin + 4)
    lines = "".join(_wrapped(f"{inner}{_literal(name)}: ", value, inner) for name, value in values.items())
    return f"{{\n{lines}{' ' * margin}}}" if values else "{}"


def _wrapped(key: str, value: str, margin: str) -> str:
    """A long call has its arguments on a line of their own."""
    function, _, arguments = value.partition("(")
    if len(key + value) < _WIDTH or "\n" in value or not function.isidentifier():
        return key + value.replace("\n", f"\n{margin}") + ",\n"
    return f"{key}{function}(\n{margin}    {arguments[:-1]}\n{margin}),\n"


def _literal(text: str) -> str:
    if "\\" in text and text.isprintable() and '"' not in text and not text.endswith("\\"):
        return f'r"{text}"'
    written = repr(text)
    return written if '"' in written else f'"{written[1:-1]}"'
