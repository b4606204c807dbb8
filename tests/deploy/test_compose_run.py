"""The compose file's commands, environments and health checks, as plain processes on loopback."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest
import redis

import unstencil
from tests.deploy.files import OURS, SECRETS, compose, each_string, objects
from tests.services.servers import PostgreSQL, free_port, installed, wait_until


class Stack:
    """Stands in for Docker. It changes hosts, ports and paths, and does what the servers' images do at start."""

    def __init__(self, folder, resources):
        self.folder, self.resources = folder, resources
        self.ports = {port: str(free_port()) for port in ("5432", "6379", "8000")}
        installed(shutil.which("redis-server"), "Redis")
        login = compose()["services"]["postgres"]["environment"]
        self.database = PostgreSQL(login["POSTGRES_USER"], login["POSTGRES_PASSWORD"])
        resources.callback(self.database.remove)
        self.database.create_database(login["POSTGRES_DB"])
        programs = [Path(sys.executable).parent, self.database.programs]
        self.path = os.pathsep.join(map(str, [*programs, os.environ["PATH"]]))
        self.started = []

    def service(self, name):
        changes = self.ports | {"9100": str(free_port()), "0.0.0.0": "127.0.0.1", "/data": str(self.folder)}
        changes |= {"@postgres:": "@127.0.0.1:", "//redis:": "//127.0.0.1:"}
        pattern = re.compile("|".join(map(re.escape, changes)))
        service = each_string(compose()["services"][name], lambda text: pattern.sub(lambda m: changes[m[0]], text))
        service["environment"] = service.get("environment", {}) | {"PATH": self.path}
        return service

    def start(self, name):
        service, options = self.service(name), {"cwd": self.folder}
        if name == "redis":
            service["command"] += ["--bind", "127.0.0.1", "--port", self.ports["6379"]]
        if name == "postgres":
            options = {"cwd": self.database.folder, "user": self.database.system_user}
            service["command"] += ["-D", "data", "-h", "127.0.0.1", "-p", self.ports["5432"], "-k", ""]
        log = self.folder / f"{name}-{len(self.started)}.log"
        with log.open("wb") as output:
            options |= {"stdout": output, "stderr": output, "start_new_session": True}
            service["process"] = subprocess.Popen(service["command"], env=service["environment"], **options)
        self.resources.callback(self._stop, name, service["process"], log)
        self.started.append(service)
        return service

    @staticmethod
    def _stop(name, process, log):
        with suppress(ProcessLookupError):
            # Given the chance, PostgreSQL frees its shared memory.
            os.killpg(process.pid, signal.SIGQUIT if name == "postgres" else signal.SIGKILL)
        process.wait()
        print(f"--- {log.name}", *log.read_text().splitlines()[-15:], sep="\n")

    def up(self, *names):
        services = [self.start(name) for name in names]
        for name, service in zip(names, services, strict=True):
            # Each check starts a Python of its own.
            wait_until(lambda one=service: one["process"].poll() is not None or healthy(one), name, pause=1)
            assert service["process"].poll() is None, f"{name} ended"


def healthy(service):
    form, *command = service["healthcheck"]["test"]
    assert form == "CMD"
    return not subprocess.run(command, env=service["environment"], capture_output=True, check=False).returncode


@pytest.fixture
def stack(tmp_path):
    with ExitStack() as resources:
        yield Stack(tmp_path, resources)


def test_the_stack_comes_up_healthy_extracts_with_two_encoders_and_stops(stack, example_crawl):
    assert compose()["services"].keys() == {*OURS, "postgres", "redis"}
    assert [name for name in compose()["services"] if healthy(stack.service(name))] == []
    stack.up("postgres", "redis")
    stack.up(*(name for name in OURS if name != "encoder"))

    url = f"http://127.0.0.1:{stack.ports['8000']}"
    with unstencil.Client(url) as stranger, pytest.raises(unstencil.UnstencilError, match="needs an API key"):
        stranger.submit(example_crawl)
    with unstencil.Client(url, api_key=SECRETS["UNSTENCIL_API_KEY"]) as client:
        [job] = client.submit(example_crawl)
        watched = objects("ScaledObject")["encoder"]["spec"]["triggers"][0]["metadata"]["listName"]
        with redis.Redis("127.0.0.1", int(stack.ports["6379"])) as broker:
            wait_until(lambda: broker.llen(watched), "the list that KEDA watches to grow")
        stack.up("encoder", "encoder")
        assert client.wait(job, timeout=90).state == "done"
        assert "Salt and Slate" in [line.fields.get("title") for line in client.pages(job)]

    ours = [service["process"] for service in stack.started if "build" in service]
    for process in ours:
        process.terminate()
    grace = int(compose()["x-service"]["stop_grace_period"].removesuffix("s"))
    assert [process.wait(grace) for process in ours] == [0] * 6
    assert all(json.loads(line) for line in next(stack.folder.glob("gateway-*.log")).read_text().splitlines())
