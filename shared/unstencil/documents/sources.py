"""From what the user names to a stream of pages."""

from __future__ import annotations

import base64
import json
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO, TypeAlias

from unstencil.errors import SourceError
from unstencil.model import Input, Page, Skipped, Unreadable

Source: TypeAlias = str | os.PathLike[str] | bytes | Page


def page_from_json(obj: object, name: str) -> Page | Unreadable:
    if not isinstance(obj, dict) or not ("body" in obj or "body_base64" in obj):
        return Unreadable(name, "bad_record", 'the record has no "body"')
    body = obj["body"] if "body" in obj else base64.b64decode(obj["body_base64"])
    return Page(body, obj.get("url"), obj.get("content_type"), obj.get("fetched_at"), name)


def read_stream(stream: BinaryIO, name: str, content_type: str | None = None) -> Iterator[Input]:
    data = stream.read()
    if data.startswith(b"{"):
        for number, line in enumerate(data.splitlines(), 1):
            yield page_from_json(json.loads(line), f"{name}:{number}")
    elif b"<" in data[:1024]:
        yield Page(data, content_type=content_type, path=name)
    else:
        yield Skipped(name, "other")


def read_sources(sources: Iterable[Source]) -> Iterator[Input]:
    for source in sources:
        if isinstance(source, Page | bytes):
            yield source if isinstance(source, Page) else Page(source)
        elif source == "-":
            yield from read_stream(sys.stdin.buffer, "-")
        elif not (path := Path(source)).exists():
            raise SourceError(f"{source} does not exist.")
        else:
            for file in sorted(p for p in path.rglob("*") if p.is_file()) if path.is_dir() else [path]:
                with file.open("rb") as stream:
                    yield from read_stream(stream, str(file))
