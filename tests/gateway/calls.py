"""The application in this process, on a real store. Work is done only when a test says so."""

import json

import httpx

from tests.pipeline.crawls import drain
from unstencil.store.database import Store
from unstencil_services.gateway.app import create_app
from unstencil_services.runtime.settings import Settings

SHOP = "/v1/collections/shop"
JOBS = f"{SHOP}/jobs"


class Gateway(httpx.Client):
    """A client, and also the dispatcher: `work` follows the tickets that were published, and no others."""

    def __init__(self, location, any_host=False, dispatcher=None, **settings):
        self.store = Store(location)
        self.tickets = []
        self.app = create_app(Settings(**settings), self.store, dispatcher or self, any_host=any_host)
        super().__init__(transport=httpx.WSGITransport(_as_served(self.app)), base_url="http://localhost")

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

    def read(self, path, **query):
        return self.get(path, params=query).raise_for_status().json()

    def lines(self, job):
        return lines(self, job)

    def finish(self, response):
        """The lines of the job that an upload made."""
        assert response.status_code == 202, response.text
        self.work()
        return self.lines(response.json()["id"])

    def extract(self, pages):
        return self.finish(self.post(JOBS, json=batch(pages)))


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
