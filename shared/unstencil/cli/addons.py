"""Further commands, which packages register as entry points."""

# `pathlib` is slow to import too.
# ruff: noqa: PTH118, PTH123, PTH208

import contextlib
import os
import re
import sys
from collections.abc import Iterator
from functools import reduce
from importlib import import_module
from typing import Any

import click

ENTRY_POINT_GROUP = "unstencil.commands"

_ENTRY = re.compile(r"^([\w.-]+)\s*=\s*([\w.]+)\s*:\s*([\w.]+)", re.MULTILINE)


def load(name: str) -> click.Command | None:
    if (found := declared().get(name)) is None:
        return None
    module: Any = import_module(found[0])
    command: click.Command = reduce(getattr, found[1].split("."), module)
    return command


def declared() -> dict[str, tuple[str, str]]:
    """Each command's module and attribute, read by hand: importing `importlib.metadata` slows `--help` by half."""
    found: dict[str, tuple[str, str]] = {}
    for text in _declarations():
        section = text.partition(f"[{ENTRY_POINT_GROUP}]")[2].partition("\n[")[0]
        for name, module, attribute in _ENTRY.findall(section):
            found.setdefault(name, (module, attribute))
    return found


def _declarations() -> Iterator[str]:
    for folder in filter(os.path.isdir, sys.path):
        with contextlib.suppress(OSError):
            for name in os.listdir(folder):
                if name.endswith((".dist-info", ".egg-info")):
                    yield _read(os.path.join(folder, name, "entry_points.txt"))


def _read(path: str) -> str:
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read()
    except OSError:
        return ""
