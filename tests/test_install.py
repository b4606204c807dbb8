"""The product works once installed, away from its checkout."""

import json
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(checkout, tmp_path_factory):
    """The working tree as a new git repository, without what .gitignore would keep out of a commit."""
    copy = tmp_path_factory.mktemp("repository")
    for name in ("shared", "services"):
        shutil.copytree(checkout / name, copy / name)
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(checkout / name, copy)
    git = [
        "git",
        "-c",
        "user.name=Test",
        "-c",
        "user.email=test@unstencil.example",
        "-c",
        "commit.gpgsign=false",
    ]
    for step in (["init"], ["add", "."], ["commit", "--no-verify", "-m", "Snapshot"]):
        run(*git, *step, cwd=copy)
    return copy


def new_environment(folder):
    venv.create(folder, symlinks=True)
    return folder / "bin"


def install(scripts, *arguments):
    pip = [sys.executable, "-m", "pip", "--python", scripts / "python", "--disable-pip-version-check"]
    run(*pip, "install", "--no-compile", *arguments, cwd=scripts)


def assert_does_the_main_job(scripts, example_crawl, folder):
    shutil.copytree(example_crawl, folder / "crawl")
    run(scripts / "unstencil", "extract", "crawl", "-o", "out", cwd=folder)

    first_line = json.loads((folder / "out/pages.jsonl").read_bytes().splitlines()[0])
    assert "Ferry Engineer" in first_line["fields"].values()
    assert "Salt and Slate" in (folder / "out/report.html").read_text(encoding="utf-8")
    where = run(scripts / "python", "-c", "import unstencil; print(unstencil.__file__)", cwd=folder)
    assert Path(where.strip()).is_relative_to(scripts.parent)
    assert Path(where.strip()).with_name("py.typed").exists()


def test_a_wheel_with_only_its_declared_dependencies(repository, checkout, example_crawl, tmp_path):
    run(sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, repository, cwd=tmp_path)
    scripts = new_environment(tmp_path / "venv")
    install(scripts, "--constraint", checkout / "constraints.txt", *tmp_path.glob("*.whl"))

    assert_does_the_main_job(scripts, example_crawl, tmp_path)


def test_a_git_url(repository, example_crawl, tmp_path):
    scripts = new_environment(tmp_path / "venv")
    install(scripts, "--no-deps", f"git+{repository.as_uri()}")
    # The wheel's test proves the dependencies, so this one borrows them. A folder named in a .pth file
    # has its own .pth files ignored, which keeps the editable checkout out of reach.
    [site_packages] = scripts.parent.glob("lib/*/site-packages")
    (site_packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))

    assert_does_the_main_job(scripts, example_crawl, tmp_path)
