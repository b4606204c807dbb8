"""Real Redis and PostgreSQL servers on free loopback ports, which can be stopped and started again."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
import redis

_claims = []


def free_port():
    """A port that stays this caller's while its server starts or restarts.

    It is below the range that the kernel hands out. Its UDP twin is held for as long as this process lives, which
    keeps every other test, in any process, from drawing the same number.
    """
    while True:
        address = ("127.0.0.1", 10_000 + int.from_bytes(os.urandom(2)) % 20_000)
        claim = socket.socket(type=socket.SOCK_DGRAM)
        try:
            claim.bind(address)
            with socket.socket() as probe:
                probe.bind(address)
        except OSError:
            claim.close()
        else:
            _claims.append(claim)
            return address[1]


def wait_until(condition, what, seconds=90):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Waited {seconds} s for {what}."
        time.sleep(0.1)
    return value


def installed(program, name):
    if not program:
        # Where it is meant to be installed, a missing server must not pass for a green run.
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return program


class Redis:
    """It keeps nothing on disk, so a restart loses every message."""

    def __init__(self):
        self._program = installed(shutil.which("redis-server"), "Redis")
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.client = redis.Redis("127.0.0.1", self.port, socket_timeout=10, retry=None)
        self.process = None

    @property
    def pid(self):
        return self.process.pid

    def start(self):
        command = [self._program, "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL, cwd=tempfile.gettempdir())
        wait_until(self._answers, "Redis to start")

    def _answers(self):
        try:
            return self.client.ping()
        except redis.RedisError:
            return False

    def stop(self):
        if self.process:
            self.process.kill()
            self.process.wait()
        self.client.close()

    def freeze(self):
        self.process.send_signal(signal.SIGSTOP)

    def thaw(self):
        self.process.send_signal(signal.SIGCONT)


class PostgreSQL:
    def __init__(self):
        found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
        self._programs = Path(installed(found, "PostgreSQL")).resolve().parent
        self._user = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.
        self._folder = Path(tempfile.mkdtemp(prefix="unstencil-pg-"))
        self._pid_file = self._folder / "data" / "postmaster.pid"
        if self._user:
            shutil.chown(self._folder, self._user)
        self.port = free_port()
        self.url = f"postgresql://test@127.0.0.1:{self.port}/postgres"
        self._run("initdb", "--no-sync", "--auth=trust", "--username=test", "--encoding=UTF8", "--locale=C")

    @property
    def pid(self):
        return int(self._pid_file.read_text().split()[0])

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k {self._folder} -F"
        self._run("pg_ctl", "start", "--wait", "-l", self._folder / "log", "-o", options)

    def stop(self):
        """As in a crash: open transactions are cut off, and the next start recovers from the log."""
        if self._pid_file.exists():
            self._run("pg_ctl", "stop", "-m", "immediate")

    def remove(self):
        self.stop()
        shutil.rmtree(self._folder)

    def _run(self, program, *arguments):
        command = [self._programs / program, "-D", self._folder / "data", *arguments]
        subprocess.run(command, user=self._user, cwd=self._folder, check=True, capture_output=True)
