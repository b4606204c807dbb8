"""Templates and their wrappers."""

from __future__ import annotations

from typing import Any

from apiflask import APIBlueprint
from flask import Response

from unstencil.pipeline import overview
from unstencil_services.gateway import arguments
from unstencil_services.gateway.answers import answer, listed
from unstencil_services.gateway.context import gateway
from unstencil_services.gateway.openapi import described

routes = APIBlueprint("templates", __name__, url_prefix="/v1/collections/<collection>/templates")


@routes.get("")
@described(200, "Templates")
@routes.input(arguments.Paging, location="query", arg_name="query")
def list_templates(collection: str, query: dict[str, Any]) -> Response:
    """List a collection's templates."""
    return listed(*overview.templates(gateway().store, collection, **query))


@routes.get("/<template>")
@described(200, "Template")
def get_template(collection: str, template: str) -> Response:
    """Get a template, with its page counts, fields and health.

    The id of one that was merged away gives the template that it joined.
    """
    return answer(overview.template(gateway().store, collection, template).to_dict())


@routes.get("/<template>/wrapper")
@described(200, "Wrapper")
def get_wrapper(collection: str, template: str) -> Response:
    """Get a template's wrapper file, which `unstencil apply` takes."""
    return Response(overview.wrapper_file(gateway().store, collection, template), mimetype="application/json")
