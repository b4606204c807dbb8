"""What Tab offers."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from unstencil.cli import main


def offered(line):
    """As bash asks, with the cursor at the ^ or else at the end."""
    before = line.partition("^")[0]
    env = {
        "_UNSTENCIL_COMPLETE": "bash_complete",
        "COMP_WORDS": f"unstencil {line.replace('^', '')}",
        "COMP_CWORD": str(len(before.split(" "))),
    }
    result = CliRunner().invoke(main, env=env, catch_exceptions=False)
    assert result.stderr == ""
    return [one.removeprefix("plain,") for one in result.stdout.split()]


def test_commands_options_choices_and_paths():
    assert offered("ser") == ["serve", "service"]
    assert offered("extract --th") == ["--threshold"]
    assert offered("export --format x") == ["xlsx"]
    for line in ("extract ", "templates --store ", "generate a.dtd -o ", "fields bo"):
        assert offered(line)[0].startswith("file,")


def test_the_names_in_a_store_wherever_it_is_named(filled_store, monkeypatch):
    store, books = filled_store.path, filled_store.books
    assert len(offered(f"versions --store {store} ")) == 5
    assert offered(f"fields {books[:5]}^ --store {store}") == [books]
    assert offered(f"templates --store {store} --collection ") == ["default"]
    monkeypatch.setenv("UNSTENCIL_STORE", store)
    assert offered(f"merge t-0 {books[:5]}") == [books]
    assert offered(f"fields {books} --pick title,publi") == ["title,publisher", "title,published"]


def test_the_fields_of_a_file_but_none_that_a_shell_would_act_on(unstencil, books):
    unstencil("learn", books, "-o", "book.json")
    unstencil("fields", "book.json", "--rename", "publisher=p$(id)")
    assert offered("fields book.json --hide pr") == ["price"]
    assert offered("fields book.json --hide p$") == []


def test_a_store_that_is_not_there_offers_nothing_and_is_not_made(tmp_path):
    assert offered(f"versions --store {tmp_path / 'typo.db'} ") == []
    assert list(tmp_path.iterdir()) == []


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_the_script_works_in_bash(unstencil):
    script = unstencil("completion", "bash").stdout
    press = 'COMP_WORDS=(unstencil expl); COMP_CWORD=1; _unstencil_completion unstencil; echo "${COMPREPLY[@]}"'
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    program = f"PATH={shlex.quote(path)}\n{script}\n{press}"
    assert subprocess.check_output(["bash", "--norc", "-c", program], text=True) == "explain\n"
