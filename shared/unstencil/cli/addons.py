"""Further commands, which packages register as entry points."""

# `pathlib` is slow to import too.
# ruff: noqa: PTH118, PTH123, PTH208

import contextlib
import os
import re
import sys
from collections.abc import Iterator

import click

ENTRY_POINT_GROUP = "unstencil.commands"


def load(name: str) -> click.Command | None:
    from importlib.metadata import entry_points

    return next((point.load() for point in entry_points(group=ENTRY_POINT_GROUP, name=name)), None)


def names() -> set[str]:
    """Read straight from the installed metadata: importing `importlib.metadata` slows `--help` by half."""
    sections = (text.partition(f"[{ENTRY_POINT_GROUP}]")[2].partition("\n[")[0] for text in _declarations())
    return {name for section in sections for name in re.findall(r"^([\w.-]+)\s*=", section, re.MULTILINE)}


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
