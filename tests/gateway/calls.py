"""The application in this process, on a real store. Work is done only when a test says so."""

import json
from functools import cached_property

import httpx
import jsonschema_rs
from werkzeug.exceptions import HTTPException

from tests.core.pipeline.crawls import drain
from unstencil.pipeline.execution import perform
from unstencil.store.db.database import Store
from unstencil_services.gateway import context
from unstencil_services.gateway.app import create_app
from unstencil_services.gateway.shapes import JSON_LINES
from unstencil_services.runtime.settings import Settings

SHOP = "/v1/collections/shop"
JOBS = f"{SHOP}/jobs"
_VALIDATORS = {}


class Gateway(httpx.Client):
    """A client, and also the dispatcher: `work` follows the tickets that were published, and no others."""

    def __init__(self, location, any_host=False, dispatcher=None, **settings):
        self.store = Store(location)
        self.tickets = []
        self.app = create_app(Settings(**settings), self.store, dispatcher or self, any_host=any_host)
        super().__init__(transport=httpx.WSGITransport(_as_served(self.app)), base_url="http://localhost")
        self.event_hooks["response"].append(self._check_against_openapi)

    def _check_against_openapi(self, response):
        """No key of an answer may be missing from its schema, which is more than the schema itself asks."""
        request = response.request
        try:
            endpoint, _ = self.app.url_map.bind("localhost").match(request.url.path, request.method)
        except HTTPException:
            return
        if operation := _operations(self._spec).get(endpoint.partition(".")[2]):
            described = operation["responses"][str(response.status_code)].get("content", {})
            media_type = response.headers.get("Content-Type", "").partition(";")[0]
            schema = described[media_type]["schema"] if described else {}
            if "json" in media_type and schema.get("format") != "binary":
                for text in response.read().splitlines() if media_type == JSON_LINES else [response.read()]:
                    self._validator(schema).validate(json.loads(text))

    @cached_property
    def _spec(self):
        return self.app.spec  # Which is built anew each time that it is asked for.

    def _validator(self, schema):
        if (key := json.dumps(schema)) not in _VALIDATORS:
            components = _closed(self._spec["components"]["schemas"])
            _VALIDATORS[key] = jsonschema_rs.Draft202012Validator(schema | {"components": {"schemas": components}})
        return _VALIDATORS[key]

    def __exit__(self, *exception):
        super().__exit__(*exception)
        self.store.close()

    def publish(self, tickets):
        self.tickets += tickets

    def ready(self):
        return True

    def work(self):
        tickets, self.tickets = self.tickets, []
        drain(self.store, tickets)

    def stop_waiting(self):
        context.of(self.app).stopping.set()

    def step(self):
        self.publish(perform(self.store, self.tickets.pop(0).id))

    def read(self, path, **query):
        return self.get(path, params=query).raise_for_status().json()

    def all(self, path, limit, cursor="", **query):
        """The items of a list, read a page at a time."""
        answer = self.read(path, limit=limit, cursor=cursor, **query)
        assert len(answer["items"]) <= limit
        return answer["items"] + (self.all(path, limit, answer["cursor"], **query) if answer["cursor"] else [])

    def lines(self, job):
        return lines(self, job)

    def finish(self, response):
        """The lines of the job that an upload made."""
        assert response.status_code == 202, response.text
        self.work()
        return self.lines(response.json()["id"])

    def extract(self, pages):
        return self.finish(self.post(JOBS, json=batch(pages)))


def _operations(spec):
    return {one["operationId"]: one for methods in spec["paths"].values() for one in methods.values()}


def _closed(schema):
    if not isinstance(schema, dict):
        return schema
    closed = {key: _closed(value) for key, value in schema.items()}
    return (
        closed | {"additionalProperties": False}
        if "properties" in schema and schema.get("title") != "Wrapper"
        else closed
    )


def _as_served(app):
    return lambda environ, start: app(environ | {"wsgi.input_terminated": True}, start)


def record(page):
    return {"url": page.url, "body": page.body if isinstance(page.body, str) else page.body.decode()}


def batch(pages):
    return {"pages": [record(page) for page in pages]}


def json_lines(pages):
    return "".join(json.dumps(record(page)) + "\n" for page in pages).encode()


def lines(client, job):
    return [json.loads(line) for line in client.get(f"/v1/jobs/{job}/pages").raise_for_status().text.splitlines()]


def error(response):
    """The status and code of an answer that must have the one shape of errors."""
    assert response.headers["Content-Type"] == "application/json"
    ((key, body),) = response.json().items()
    assert (key, list(body)) == ("error", ["code", "message"])
    assert body["message"]
    return response.status_code, body["code"]
