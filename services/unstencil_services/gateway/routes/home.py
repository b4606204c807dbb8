"""The web page. It is static and holds no data: its script asks the other routes, with the user's key."""

from __future__ import annotations

from apiflask import APIBlueprint
from flask import Response, current_app

from unstencil_services.gateway.openapi import described

routes = APIBlueprint("home", __name__)


@routes.get("/")
@described(200, "Text", media_type="text/html")
def index() -> Response:
    """A web page of the collections and their recent jobs."""
    return current_app.send_static_file("index.html")
