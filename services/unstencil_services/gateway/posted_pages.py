"""A page that comes in a request's JSON to be looked at, and is not stored."""

from __future__ import annotations

from unstencil.documents import page_from_json
from unstencil.documents.limits import configured_limits
from unstencil.errors import PageError
from unstencil.model import Page, Unreadable
from unstencil_services.gateway.context import gateway
from unstencil_services.gateway.errors import Refusal


def max_bytes() -> int:
    return min(gateway().settings.max_body_bytes, configured_limits().page_bytes)


def page(posted: object) -> Page:
    found = page_from_json(posted, "(posted page)")
    if not isinstance(found, Unreadable):
        return found
    if found.code == "bad_record":
        raise Refusal(400, "invalid", f"What was posted is no page: {found.reason}.")
    raise PageError(found.name, found.code, found.reason)
