"""HTML for notebooks: escaped, and of bounded size whatever it shows."""

from __future__ import annotations

import html
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from unstencil.wrappers.columns import Field, RecordList

if TYPE_CHECKING:
    from unstencil.wrappers.wrapper import Wrapper

_LONGEST_CELL = 120
_MOST_RULES = 60
_CELL = "text-align:left;vertical-align:top;padding:.3em .6em;max-width:32em;overflow-wrap:break-word"


def html_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]], note: str = "") -> str:
    """It has no colours, so that it suits any theme. Its classes keep MathJax from reading prices as formulas."""
    body = "".join(_row("td", row) for row in rows)
    table = f"<table><thead>{_row('th', header)}</thead><tbody>{body}</tbody></table>" if body else ""
    return (
        '<div class="tex2jax_ignore mathjax_ignore" style="overflow-x:auto;margin-bottom:1em">'
        f"<p><strong>{_text(title)}</strong></p>{table}{f'<p><small>{_text(note)}</small></p>' if note else ''}</div>"
    )


def wrapper_html(wrapper: Wrapper) -> str:
    rows = []
    for part in (part for part in wrapper.parts if not part.noise):
        rows.append(_described(part, part.name))
        if isinstance(part, RecordList):
            rows += [_described(one, f"{part.name}.{one.name}") for one in part.fields if not one.noise]
    note = f"The first {_MOST_RULES} of {len(rows):,} rules." if len(rows) > _MOST_RULES else ""
    title = f"Wrapper version {wrapper.version}, learnt from {wrapper.pages:,} page{'s' * (wrapper.pages != 1)}"
    return html_table(title, ["name", "type", "filled", "rule"], rows[:_MOST_RULES], note)


def _described(part: Field | RecordList, name: str) -> list[str]:
    kind = "list" if isinstance(part, RecordList) else part.type.kind if part.type else "text"
    return [name, kind, f"{part.fill:.0%}", "(earlier layouts only)" if part.gone else str(part.rule)]


def _row(tag: str, cells: Iterable[str]) -> str:
    return "<tr>" + "".join(f'<{tag} style="{_CELL}">{_text(cell)}</{tag}>' for cell in cells) + "</tr>"


def _text(text: str) -> str:
    short = text if len(text) <= _LONGEST_CELL else text[: _LONGEST_CELL - 1] + "…"
    return html.escape(short.encode(errors="backslashreplace").decode())
