"""Just enough of a shell to run the manual's examples, with `unstencil` in this process."""

import shlex
import shutil
import subprocess
from itertools import groupby
from pathlib import Path

import pytest
from click.testing import CliRunner

from unstencil.cli import main

FILTERS = {"cat", "head", "jq", "sort", "uniq"}


def pipeline(line):
    """The words of each command in a line."""
    lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    return [list(words) for is_bar, words in groupby(lexer, lambda word: word == "|") if not is_bar]


def without_redirection(words):
    """The command, and the sign and file of its redirection if it has one."""
    return (words[:-2], *words[-2:]) if len(words) > 2 and words[-2] in (">", ">>", "<") else (words, None, None)


def run(line):
    """What a terminal would show. Each command must succeed, though `check` may find drift."""
    data = errors = b""
    for command in pipeline(line):
        words, sign, name = without_redirection(command)
        file = name and Path(name).expanduser()
        data, said = _run(words, file.read_bytes() if sign == "<" else data)
        errors += said
        if sign in (">", ">>"):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(data)
            data = b""
    return (data + errors).decode("utf-8-sig")


def _run(words, stdin):
    if words[0] == "unstencil":
        result = CliRunner().invoke(main, words[1:], input=stdin, catch_exceptions=False)
        assert result.exit_code in ((0, 3) if words[1] == "check" else (0,)), result.stderr
        return result.stdout_bytes, result.stderr_bytes
    assert words[0] in FILTERS
    if not shutil.which(words[0]):
        pytest.skip(f"the rest of the example needs {words[0]}")
    return subprocess.run(words, input=stdin, stdout=subprocess.PIPE, check=True).stdout, b""
