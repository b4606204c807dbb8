"""The services as real processes, on a real Redis and a real database, for tests and benchmarks.

with Cluster(folder, "postgresql") as cluster:
    cluster.start_all()
    job = cluster.wait(cluster.submit(pages))
"""

import base64
import json
import os
import subprocess
import sys
from collections import defaultdict
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx
import psutil

from tests.services.servers import PostgreSQL, Redis, free_port, http, wait_until

UNSTENCIL = Path(sys.executable).with_name("unstencil")
WORKERS = ("ingestion", "encoder", "indexer", "induction")


def clean_environment():
    return {name: value for name, value in os.environ.items() if not name.startswith("UNSTENCIL_")}


class Process:
    """One `unstencil` command, with its output in a file. `url` is where it answers `/healthz` and `/metrics`."""

    def __init__(self, arguments, environment, log, port):
        self.url = f"http://127.0.0.1:{port}"
        self.log = log
        with log.open("ab") as output:
            self.popen = subprocess.Popen(
                [UNSTENCIL, *map(str, arguments)],
                env=clean_environment() | {name: str(value) for name, value in environment.items()},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                cwd=log.parent,
                start_new_session=True,
            )
        self.pid = self.popen.pid

    def family(self):
        """The process and all that it has started."""
        if self.popen.poll() is not None:
            return []
        return [psutil.Process(self.pid), *psutil.Process(self.pid).children(recursive=True)]

    def status(self, path):
        """The HTTP status, or None if nothing listens."""
        assert self.popen.poll() is None, self.log.read_text()
        with suppress(httpx.TransportError):
            return http.get(self.url + path, timeout=10).status_code

    def wait_ready(self):
        wait_until(lambda: self.status("/readyz") == 200, f"{self.log.stem} to be ready")
        return self

    def events(self):
        """Its log's entries."""
        lines = self.log.read_text().splitlines(keepends=True)
        return [json.loads(line) for line in lines if line.startswith("{") and line.endswith("\n")]

    def terminate(self):
        self.popen.terminate()
        return self.popen.wait(60)

    def kill(self):
        """All its processes at once, as when a machine is lost."""
        for process in self.family():
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.popen.wait()


class Cluster:
    """`database` is "postgresql" or "sqlite". `environment` goes to every process, as `UNSTENCIL_*` settings do."""

    def __init__(self, folder, database="postgresql", environment=None):
        self.folder = Path(folder)
        self.redis = Redis()
        self.postgresql = PostgreSQL() if database == "postgresql" else None
        self.store = self.postgresql.url if self.postgresql else str(self.folder / "store.db")
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.http = httpx.Client(base_url=self.url, timeout=60, trust_env=False)
        self.environment = {
            "UNSTENCIL_STORE": self.store,
            "UNSTENCIL_BROKER": self.redis.url,
            "UNSTENCIL_CONCURRENCY": "1",
            **(environment or {}),
        }
        self.processes = defaultdict(list)
        """Each service's copies, in the order in which they were started."""
        self._resources = ExitStack()

    def __enter__(self):
        with ExitStack() as resources:
            resources.enter_context(self.http)
            if self.postgresql:
                resources.callback(self.postgresql.remove)
                self.postgresql.start()
            resources.callback(self.redis.stop)
            self.redis.start()
            self._resources = resources.pop_all()
        return self

    def __exit__(self, *_exception):
        self._resources.close()

    def start(self, name, **environment):
        """Start one more copy of a service. It is ready only after `wait_ready`."""
        if name == "gateway":
            return self.run(name, ["service", name, "--port", self.port], self.environment | environment, self.port)
        port = free_port()
        return self.run(
            name, ["service", name], self.environment | {"UNSTENCIL_METRICS_PORT": port} | environment, port
        )

    def run(self, name, arguments, environment, port):
        """Any `unstencil` command, with no settings but these. It ends with the cluster."""
        process = Process(arguments, environment, self.folder / f"{name}-{len(self.processes[name])}.log", port)
        self._resources.callback(process.kill)
        self.processes[name].append(process)
        return process

    def start_all(self, names=("gateway", *WORKERS)):
        return [process.wait_ready() for process in [self.start(name) for name in names]]

    def show_logs(self):
        for process in (process for copies in self.processes.values() for process in copies):
            print(f"--- {process.log.name}", *process.log.read_text().splitlines()[-25:], sep="\n")

    def submit(self, pages, collection="default", key=None):
        """Post `Page`s as one job, and return its id."""
        body = {"pages": [as_json(page) for page in pages]}
        headers = {"Idempotency-Key": key} if key else {}
        response = self.http.post(f"/v1/collections/{collection}/jobs", json=body, headers=headers)
        assert response.raise_for_status().status_code == 202
        return response.json()["id"]

    def job(self, id, wait=0):
        return self.http.get(f"/v1/jobs/{id}", params={"wait": wait}).raise_for_status().json()

    def wait(self, id, seconds=120):
        """The job, once it has ended."""
        wait_until(lambda: self.job(id, wait=2)["state"] not in ("queued", "running"), f"job {id} to end", seconds)
        return self.job(id)

    def lines(self, id):
        return [json.loads(line) for line in self.http.get(f"/v1/jobs/{id}/pages").raise_for_status().iter_lines()]


def as_json(page):
    body = page.body.encode() if isinstance(page.body, str) else page.body
    return {"url": page.url, "body_base64": base64.b64encode(body).decode()}
