"""Values as cells of a CSV file that is safe to open in a spreadsheet."""

import re

from unstencil.model import Value

LONGEST_CELL = 32_767
"""In UTF-16 units. Excel spills the rest of a longer cell into a new row, which shifts its columns."""

_CUT = "… [cut short; pages.jsonl has the whole value]"

# Leading apostrophes are guarded too, so that taking one off a guarded cell always restores the value.
_FORMULA = re.compile(r"'*(?:[\t\r\n]|[\s\x00-\x1f]*[=+\-@＝＋－＠])")
_SIGNED_NUMBER = re.compile(r"[+-][$£€¥]?[.,]?\d[\d.,]*(?:[eE][+-]?\d+)? ?[%$£€¥]?|-")


def cell(value: Value | None) -> str:
    if value is None:
        return ""
    text = value if isinstance(value, str) else " | ".join(map(_list_item, value))
    if _FORMULA.match(text) and not _SIGNED_NUMBER.fullmatch(text):
        text = "'" + text
    return text if len(text) <= LONGEST_CELL // 2 else _fitted(text)


def _list_item(item: str) -> str:
    return item.replace("\\", "\\\\").replace("|", "\\|")


def _fitted(text: str) -> str:
    units = text.encode("utf-16-le", "replace")
    if len(units) <= 2 * LONGEST_CELL:
        return text
    return units[: 2 * (LONGEST_CELL - len(_CUT))].decode("utf-16-le", "ignore") + _CUT
