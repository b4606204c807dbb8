"""What `make services` runs: a Redis of its own, and on it `unstencil serve` with the four Celery workers.

    python deploy/local.py [OPTIONS OF unstencil serve]

Unless UNSTENCIL_STORE or --store names a store, it uses a temporary one. Ctrl-C ends every process.
"""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

UNSTENCIL = Path(sys.executable).with_name("unstencil")


@contextmanager
def started(*command: object, **options) -> Iterator[subprocess.Popen]:
    """In a session of its own, so that Ctrl-C does not take Redis from the workers before they have stopped."""
    with subprocess.Popen(list(map(str, command)), start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def redis(folder: str) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        host, port = probe.getsockname()
    options = ["--bind", host, "--port", port, "--save", "", "--dir", folder]
    with started("redis-server", *options, stdout=subprocess.PIPE) as server:
        said = []
        for line in server.stdout:
            if b"ready to accept connections" in line.lower():
                break
            said.append(line.decode(errors="replace"))
        else:
            sys.exit(f"Redis did not start.\n{''.join(said)}")
        yield f"redis://{host}:{port}/0"


def main() -> int:
    if not shutil.which("redis-server"):
        sys.exit("Redis is not installed. Install it, or run `unstencil serve`, which needs none.")
    signals = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda number, _frame: signals.append(number))
    with tempfile.TemporaryDirectory(prefix="unstencil-") as folder, redis(folder) as broker:
        if not os.environ.get("UNSTENCIL_STORE"):
            os.environ["UNSTENCIL_STORE"] = str(Path(folder, "store.db"))
            print("Ctrl-C stops it all and deletes the store. To keep one, set UNSTENCIL_STORE.", file=sys.stderr)
        with started(UNSTENCIL, "serve", "--broker", broker, *sys.argv[1:]) as services:
            while not signals and services.poll() is None:
                time.sleep(0.2)
    return services.returncode


if __name__ == "__main__":
    sys.exit(main())
