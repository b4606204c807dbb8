"""Page lines as JSON Lines."""

import json
import re
from typing import TypeAlias

import msgspec

from unstencil.model import GroupLine, PageLine, Row

Line: TypeAlias = PageLine | GroupLine

# JSON allows these raw, but terminals obey the C1 controls, and some readers end a line at U+2028 or U+2029.
_UNSAFE = re.compile(rb"\xc2[\x80-\x9f]|\xe2\x80[\xa8\xa9]")


def json_line(line: Line | Row) -> bytes:
    """One line of UTF-8, with its newline."""
    data = json_bytes(line if isinstance(line, dict) else line.to_dict())
    return _UNSAFE.sub(lambda match: b"\\u%04x" % ord(match[0].decode()), data) + b"\n"


def json_bytes(value: object) -> bytes:
    try:
        return msgspec.json.encode(value)
    except UnicodeEncodeError:
        # A file name that is not UTF-8 holds lone surrogates, which only escapes can carry.
        return json.dumps(value, separators=(",", ":")).encode()
