"""Text for people on standard output. Off a terminal it has no colour, and is not fitted to any width."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Container, Sequence

import click
from rich.cells import cell_len, set_cell_size

from unstencil.cli.output import write
from unstencil.cli.wording import joined, printable
from unstencil.model import Value

_GAP = "  "
_NARROWEST_CUT = 20


def print_table(
    header: Sequence[str], rows: Sequence[Sequence[str]], *, right: Container[int] = (), cut_last: bool = False
) -> None:
    """Columns with nothing in them are left out. `cut_last` ends each row where the terminal does."""
    used = [n for n in range(len(header)) if any(row[n] for row in rows)]
    cells = [[printable(row[n]) for n in used] for row in (header, *rows)] if rows else []
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    room = terminal_width() - sum(width + len(_GAP) for width in widths[:-1])
    for number, row in enumerate(cells):
        if cut_last:
            row[-1] = clipped(row[-1], max(room, _NARROWEST_CUT))
        padded = [_padded(cell, width, n in right) for n, cell, width in zip(used, row, widths, strict=True)]
        line = _GAP.join([styled(padded[0], fg="cyan") if number else padded[0], *padded[1:]]).rstrip()
        write(f"{line if number else styled(line, bold=True)}\n".encode())


def terminal_width() -> int:
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize


def print_sections(sections: Sequence[tuple[str, Sequence[str]]]) -> None:
    """Each section's lines, beside its label."""
    width = max(len(label) for label, lines in sections if lines)
    for label, lines in sections:
        for number, line in enumerate(lines):
            start = " " * width if number else styled(label.ljust(width), fg="cyan")
            write(f"{start}{_GAP}{printable(line)}\n".encode())


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    return [_GAP.join(map(_padded, row, widths)).rstrip() for row in rows]


def clipped(text: str, width: int) -> str:
    """To so many of a terminal's cells, of which a Chinese character takes two."""
    text = printable(text[: 4 * width])
    return text if cell_len(text) <= width else set_cell_size(text, width - 1).rstrip() + "…"


def short(value: Value, width: int = 60) -> str:
    return clipped(joined(value) or "(nothing)", width)


def _padded(text: str, width: int, to_the_right: bool = False) -> str:
    padding = " " * (width - cell_len(text))
    return padding + text if to_the_right else text + padding


def styled(text: str, fg: str | None = None, bold: bool | None = None, reverse: bool | None = None) -> str:
    is_plain = not sys.stdout.isatty() or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    return text if is_plain else click.style(text, fg=fg, bold=bold, reverse=reverse)
