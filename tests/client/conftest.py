import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from uuid import uuid4

import pytest

from tests.cli.conftest import unstencil
from tests.services.cluster import Process
from tests.services.servers import free_port, http
from unstencil import Client

__all__ = ["unstencil"]

KEY = "a-key-for-tests"
BODY_LIMIT = 400_000


@contextmanager
def serving(folder, **environment):
    port = free_port()
    arguments = ["serve", "--port", port, "--store", folder / "store.db", "--workers", 1]
    process = Process(arguments, environment, folder / "serve.log", port)
    try:
        yield process.wait_ready()
    finally:
        process.kill()


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("gateway"), UNSTENCIL_API_KEY=KEY, UNSTENCIL_MAX_BODY_BYTES=BODY_LIMIT) as one:
        yield one


@pytest.fixture
def gateway(server):
    """A real gateway, and a collection that no other test uses."""
    return SimpleNamespace(url=server.url, key=KEY, collection=uuid4().hex, body_limit=BODY_LIMIT)


@pytest.fixture
def client(gateway):
    with Client(gateway.url, gateway.collection, api_key=KEY) as client:
        yield client


class _Relay(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(self.headers)
        fault = self.server.faults.pop(0) if self.server.faults else None
        if isinstance(fault, tuple):
            self._answer(*fault, b"<html>A proxy's own page.</html>")
            return
        url, headers = self.server.target + self.path, {k: v for k, v in self.headers.items() if k != "Host"}
        answer = http.request(self.command, url, headers=headers, content=body)
        if fault != "lose the answer":
            self._answer(answer.status_code, {}, answer.content, cut=fault == "cut the answer")

    do_POST = do_GET

    def _answer(self, status, headers, body, cut=False):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if cut else body)

    def log_message(self, *_arguments):
        pass


@pytest.fixture
def proxy(gateway):
    """Stands before the gateway, and commits each of its `faults` once. A fault may be a status with headers."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Relay) as proxy:
        proxy.target, proxy.faults, proxy.requests = gateway.url, [], []
        threading.Thread(target=proxy.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{proxy.server_port}"
        with Client(url, gateway.collection, api_key=KEY, retry_seconds=3) as proxy.client:
            yield proxy
        proxy.shutdown()
