import json
import os
import subprocess
import sys
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from unstencil import extract
from unstencil.cli import main


@pytest.fixture(autouse=True)
def no_store_from_the_environment(monkeypatch):
    for name in ("UNSTENCIL_STORE", "UNSTENCIL_COLLECTION"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def unstencil(tmp_path, monkeypatch):
    """Runs a command in this process, in an empty folder, and checks its exit status."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0, stdin=None):
        result = CliRunner().invoke(main, list(map(str, arguments)), input=stdin, catch_exceptions=False)
        assert result.exit_code == status, result.stderr
        result.lines = lambda: [json.loads(line) for line in result.stdout.splitlines()]
        return result

    return run


@pytest.fixture
def start(tmp_path):
    """Starts the command as a process of its own, for what only a process can show."""
    started = []

    def run(*arguments, env=None, **options):
        command = [sys.executable, "-m", "unstencil", *arguments]
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        inherited = {name: value for name, value in os.environ.items() if "COLOR" not in name}
        started.append(subprocess.Popen(command, cwd=tmp_path, env=inherited | (env or {}), **options))
        return started[-1]

    yield run
    for process in started:
        process.kill()
        process.wait()


@pytest.fixture
def books(example_crawl, tmp_path):
    """A folder of the example crawl's ten book pages."""
    folder = tmp_path / "books"
    folder.mkdir()
    pages = map(json.loads, (example_crawl / "inkwell.jsonl").read_bytes().splitlines())
    for number, page in enumerate(page for page in pages if "/books/" in page["url"]):
        (folder / f"{number}.html").write_text(page["body"], encoding="utf-8")
    return folder


@pytest.fixture(scope="session")
def filled_store(example_crawl, tmp_path_factory):
    """The example crawl in a store that tests only read, with each template's id under the last word of its name."""
    path = tmp_path_factory.mktemp("filled") / "shop.db"
    with extract(example_crawl, store=path) as result:
        ids = {one.name.rstrip("/*").rpartition("/")[2]: one.id for one in result.templates}
    return SimpleNamespace(path=str(path), **ids)
