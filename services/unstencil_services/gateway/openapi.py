"""The OpenAPI document. APIFlask gathers the routes, their arguments and docstrings; the rest is added here."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any, TypeVar, cast

from apiflask import APIFlask

from unstencil_services.gateway import access, context
from unstencil_services.gateway.shapes import PATH_PARAMETERS, SCHEMAS, Json, ref

View = TypeVar("View", bound=Callable[..., Any])

_JSON = ("application/json",)
_MEANINGS = {
    200: "Done.",
    202: "It is durable, and the work will follow.",
    204: "Deleted.",
    400: "An argument or the body is not valid.",
    401: "The API key is missing or wrong.",
    403: "There is no API key, and the call came from another site's page or under a foreign host name.",
    404: "There is no such thing.",
    408: "The body stopped coming.",
    409: "It cannot be done as things stand.",
    410: "The cursor has expired. Start again without one.",
    413: "The body is too large, as sent or once decompressed.",
    422: "The page cannot be read, or the correction cannot be made.",
    429: "The backlog is full, or the gateway is busy. Nothing was stored.",
    503: "The store does not answer; for readiness, the store or the broker.",
}
_HEADERS = {
    "Location": {"description": "The job's address.", "required": True, "schema": {"type": "string"}},
    "Retry-After": {"description": "Seconds to pause, when there is more to come.", "schema": {"type": "integer"}},
}


@dataclass(frozen=True, slots=True)
class _Description:
    responses: Json
    errors: tuple[int, ...]
    body: Json | None


def described(
    status: int,
    schema: str | None = None,
    *,
    errors: tuple[int, ...] = (),
    body: Json | None = None,
    headers: tuple[str, ...] = (),
    media_types: tuple[str, ...] = _JSON,
) -> Callable[[View], View]:
    """What a route answers. `errors` are those beyond what its address and its need of a key imply."""

    def describe(view: View) -> View:
        responses = {str(status): _response(status, schema, headers, media_types)}
        vars(view)["description"] = _Description(responses, errors, body)
        return view

    return describe


def install(app: APIFlask) -> None:
    app.version = version("unstencil")
    app.description = "Post crawled pages, and read back clean records."
    app.security_schemes = {"key": {"type": "http", "scheme": "bearer", "description": "UNSTENCIL_API_KEY, if set."}}
    app.config.update(
        OPENAPI_VERSION="3.1.0", AUTO_SERVERS=False, AUTO_404_RESPONSE=False, AUTO_VALIDATION_ERROR_RESPONSE=False
    )
    app.spec_processor(lambda document: _completed(app, cast(Json, document)))


def _completed(app: APIFlask, document: Json) -> Json:
    document["components"]["schemas"] = SCHEMAS
    # A client that was made from the document of a gateway with no key must still be able to send one.
    security: list[Json] = [{"key": []}] if context.of(app).settings.api_key else [{"key": []}, {}]
    for rule in app.url_map.iter_rules():
        view = app.view_functions[rule.endpoint]
        if description := getattr(view, "description", None):
            (method,) = set(rule.methods or ()) - {"HEAD", "OPTIONS"}
            operation = document["paths"][rule.rule.replace("<", "{").replace(">", "}")][method.lower()]
            operation["operationId"] = view.__name__
            _complete(operation, description, None if rule.endpoint in access.PUBLIC else security)
    return document


def _complete(operation: Json, description: _Description, security: list[Json] | None) -> None:
    errors = set(description.errors)
    for parameter in operation["parameters"]:
        errors.add(400)
        if parameter["in"] == "path":
            errors.add(404)
            parameter.update(PATH_PARAMETERS[parameter["name"]])
    if security:
        operation["security"] = security
        errors |= {401, 403, 503}
    if description.body:
        operation["requestBody"] = description.body
    operation["responses"] = description.responses | {
        str(status): _response(status, "Error", ("Retry-After",) if status in (429, 503) else ())
        for status in sorted(errors)
    }


def _response(status: int, schema: str | None, headers: tuple[str, ...], media_types: tuple[str, ...] = _JSON) -> Json:
    response: Json = {"description": _MEANINGS[status]}
    if schema:
        response["content"] = {media_type: {"schema": ref(schema)} for media_type in media_types}
    if headers:
        response["headers"] = {name: _HEADERS[name] for name in headers}
    return response
