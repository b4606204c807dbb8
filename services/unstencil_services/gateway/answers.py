"""Successful answers."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, Protocol

import msgspec
from flask import Response


class _Item(Protocol):
    def to_dict(self) -> dict[str, Any]: ...


def answer(value: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    """Keys keep their order, which for a page's fields is that of their usefulness."""
    return Response(msgspec.json.encode(value) + b"\n", status, headers, mimetype="application/json")


def listed(items: Iterable[_Item], cursor: str | None, headers: Mapping[str, str] | None = None) -> Response:
    return answer({"items": [item.to_dict() for item in items], "cursor": cursor}, headers=headers)


def nothing() -> Response:
    response = Response(status=204)
    del response.headers["Content-Type"]
    return response
