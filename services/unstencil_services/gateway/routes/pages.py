"""A collection's pages: the feed of their lines, each by its id, and search by structure."""

from __future__ import annotations

from functools import partial
from typing import Any

from apiflask import APIBlueprint
from flask import Response

from unstencil.api.stored import collections, jobs
from unstencil.api.stored.similar import Similar, similar
from unstencil.model import PageLine
from unstencil_services.gateway import shapes
from unstencil_services.gateway.answers import answer, listed
from unstencil_services.gateway.context import gateway
from unstencil_services.gateway.openapi import described
from unstencil_services.gateway.polling import RETRY_AFTER, poll
from unstencil_services.gateway.requests import arguments, bodies
from unstencil_services.gateway.shapes import Feed

routes = APIBlueprint("pages", __name__, url_prefix="/v1/collections/<collection>")


@routes.get("/pages")
@described(gives=Feed, errors=(410,), headers=("Retry-After",))
@routes.input(arguments.FeedQuery, location="query", arg_name="query")
def read_feed(collection: str, query: dict[str, Any]) -> Response:
    """Read the feed of new, revised and deleted page lines.

    It skips none. Keep the cursor of each answer for the next call.
    """
    wait = query.pop("wait")
    read = partial(collections.feed, gateway().store, collection, **query)
    lines, cursor = read()
    if not lines:
        jobs.ask_for_feed(gateway().store, collection, dispatch=gateway().dispatch)
        lines, cursor = poll(read, lambda found: bool(found[0]), wait) if wait else (lines, cursor)
    return listed([line.to_dict() for line in lines], cursor, {} if lines else RETRY_AFTER)


@routes.get("/pages/<page>")
@described(gives=PageLine)
def get_page(collection: str, page: str) -> Response:
    """Get a page's line."""
    return answer(collections.page_line(gateway().store, collection, page).to_dict())


@routes.delete("/pages/<page>")
@described(204, errors=(409,))
def delete_page(collection: str, page: str) -> None:
    """Delete a page, with its body and its record."""
    collections.delete_page(gateway().store, collection, page)


@routes.post("/similar")
@described(takes=shapes.Page, errors=(422, 429))
@routes.input(arguments.Nearest, location="query", arg_name="query")
def find_similar(collection: str, query: dict[str, int]) -> Similar:
    """Find the templates and pages that are nearest to a page.

    The page is not stored.
    """
    with gateway().searches.held():
        page = bodies.posted_page(bodies.json_value(bodies.max_page_bytes()))
        return similar(gateway().store, collection, page, limit=query["limit"])
