"""Copying from the library's source just the definitions that a generated module uses, as a linker would."""

from __future__ import annotations

import ast
import sys
from functools import cache
from importlib.resources import files
from typing import NamedTuple

_FILES = (
    "dom/visibility.py",
    "dom/stand_ins.py",
    "dom/text.py",
    "values/offers.py",
    "wrappers/field_profile.py",
    "wrappers/rules/paths.py",
    "wrappers/rules/elements.py",
    "wrappers/rules/finishing.py",
    "wrappers/export/tree_helpers.py",
    *(f"wrappers/subject/{name}.py" for name in ("homes", "look_alikes", "variants", "holding")),
    "wrappers/export/subject_helpers.py",
    *(f"wrappers/rules/scripts/{name}.py" for name in ("literals", "references", "nuxt", "flight", "sources")),
    "wrappers/export/script_helpers.py",
)


class _Definition(NamedTuple):
    source: str
    uses: set[str]
    is_constant: bool


def linked(code: str) -> tuple[str, str]:
    """The imports and the helpers that the code needs."""
    imports, definitions = _library()
    needed, pending = set(), _names(ast.parse(code))
    while pending:
        needed.add(name := pending.pop())
        pending |= definitions[name].uses - needed if name in definitions else set()
    used = [one for name, one in definitions.items() if name in needed]
    constants = "\n".join(one.source for one in used if one.is_constant)
    helpers = "\n\n\n".join([constants, *(one.source for one in used if not one.is_constant)])
    return _import_lines({name: module for name, module in imports.items() if name in needed}), helpers


@cache
def _library() -> tuple[dict[str, str], dict[str, _Definition]]:
    """The module of each imported name, which is "" for a module itself, and each definition in the files' order."""
    imports: dict[str, str] = {}
    definitions: dict[str, _Definition] = {}
    for file in _FILES:
        source = files("unstencil").joinpath(file).read_text("utf-8")
        lines = source.split("\n")
        for node in ast.parse(source).body:
            if isinstance(node, ast.Import | ast.ImportFrom):
                module = getattr(node, "module", "")
                imports |= {} if module.startswith("unstencil") else {alias.name: module for alias in node.names}
            elif name := _defined_by(node):
                first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
                text = "\n".join(lines[first - 1 : node.end_lineno])
                # Constants are written first, so one that needs a class or a function is not counted as one.
                needed = (definitions[each] for each in _names(node) if each in definitions)
                is_constant = isinstance(node, ast.Assign | ast.AnnAssign) and all(one.is_constant for one in needed)
                assert name not in definitions, f"{name} is defined twice, and a module has one namespace"
                definitions[name] = _Definition(text, _names(node), is_constant)
    return imports, definitions


def _defined_by(node: ast.stmt) -> str | None:
    """Aliases of types are left out, since annotations are never evaluated."""
    if isinstance(node, ast.AnnAssign):
        return ast.unparse(node.target) if node.value and ast.unparse(node.annotation) != "TypeAlias" else None
    return ast.unparse(node.targets[0]) if isinstance(node, ast.Assign) else getattr(node, "name", None)


def _names(tree: ast.AST) -> set[str]:
    """The names that the code uses. A function's own variables are not among them."""
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    own = {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)}
    own |= {node.id for node in names if isinstance(node.ctx, ast.Store)}
    return {node.id for node in names} - (own if isinstance(tree, ast.FunctionDef) else set())


def _import_lines(imports: dict[str, str]) -> str:
    standard = ["from __future__ import annotations", ""]
    standard += [f"import {name}" for name, module in sorted(imports.items()) if not module]
    others: list[str] = []
    for module in sorted(set(imports.values()) - {""}):
        names = ", ".join(sorted(name for name in imports if imports[name] == module))
        is_standard = module.partition(".")[0] in sys.stdlib_module_names
        (standard if is_standard else others).append(f"from {module} import {names}")
    return "\n".join([*standard, "", *others])
