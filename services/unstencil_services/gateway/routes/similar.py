"""Search by structure."""

from __future__ import annotations

from apiflask import APIBlueprint
from flask import Response

from unstencil.documents import page_from_json
from unstencil.documents.limits import configured_limits
from unstencil.errors import PageError
from unstencil.model import Page, Unreadable
from unstencil.pipeline.similar import similar
from unstencil_services.gateway import arguments, bodies, shapes
from unstencil_services.gateway.answers import answer
from unstencil_services.gateway.context import gateway
from unstencil_services.gateway.errors import Refusal
from unstencil_services.gateway.openapi import described

routes = APIBlueprint("similar", __name__)


@routes.post("/v1/collections/<collection>/similar")
@described(200, "Similar", errors=(408, 413, 422, 429), body=shapes.ONE_PAGE)
@routes.input(arguments.Nearest, location="query", arg_name="query")
def find_similar(collection: str, query: dict[str, int]) -> Response:
    """Find the templates and pages that are nearest to a page.

    The page is not stored.
    """
    with gateway().searches.held():
        return answer(similar(gateway().store, collection, _posted_page(), **query).to_dict())


def _posted_page() -> Page:
    limit = min(gateway().settings.max_body_bytes, configured_limits().page_bytes)
    page = page_from_json(bodies.json_value(limit), "(posted page)")
    if not isinstance(page, Unreadable):
        return page
    if page.code == "bad_record":
        raise Refusal(400, "invalid", f"The body is no page: {page.reason}.")
    raise PageError(page.name, page.code, page.reason)
