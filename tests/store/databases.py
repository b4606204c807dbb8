"""Fixtures for a new, empty store on each of the two databases. PostgreSQL is a real server on loopback."""

import os
import shutil
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path

import psycopg
import pytest

from tests.services.servers import free_port
from unstencil.store.database import Store

_numbers = count()
_URL = pytest.StashKey()


def _programs():
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if not found:
        # Where it is meant to be installed, a missing server must not pass for a green run.
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PostgreSQL is not installed")
    return Path(found).resolve().parent


@contextmanager
def _server():
    programs, port = _programs(), free_port()
    user = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.
    memory = "/dev/shm" if os.access("/dev/shm", os.W_OK) and shutil.disk_usage("/dev/shm").free > 2**29 else None
    with tempfile.TemporaryDirectory(prefix="unstencil-pg-", dir=memory) as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [programs / program, "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, capture_output=True)

        run("initdb", "--no-sync", "--auth=trust", "--username=test", "--encoding=UTF8", "--locale=C")
        run("pg_ctl", "start", "--wait", "-l", f"{folder}/log", "-o", f"-p {port} -h 127.0.0.1 -k {folder} -F")
        try:
            yield f"postgresql://test@127.0.0.1:{port}"
        finally:
            run("pg_ctl", "stop", "-m", "immediate")


@pytest.fixture
def postgresql(pytestconfig):
    """The URL of a server, without a database's name. All the folders that import this share one."""
    if _URL not in pytestconfig.stash:
        resources = ExitStack()
        pytestconfig.add_cleanup(resources.close)
        pytestconfig.stash[_URL] = resources.enter_context(_server())
    return pytestconfig.stash[_URL]


@pytest.fixture(params=["sqlite", "postgresql"])
def location(request, tmp_path):
    if request.param == "sqlite":
        yield str(tmp_path / "store.db")
        return
    # A schema is much quicker to make than a database.
    url, name = request.getfixturevalue("postgresql") + "/postgres", f"store_{next(_numbers)}"
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(f"CREATE SCHEMA {name}")
        yield f"{url}?options=-csearch_path%3D{name}"
        connection.execute(f"DROP SCHEMA {name} CASCADE")


@pytest.fixture
def store(location):
    with Store(location) as opened:
        yield opened
