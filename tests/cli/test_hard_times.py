"""The command with little memory, time or disk, and beside another run."""

import gzip
import json
import resource
import sqlite3
from contextlib import closing

import pytest

ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1"}


def capped(**limits):
    def cap():
        for name, most in limits.items():
            resource.setrlimit(getattr(resource, f"RLIMIT_{name}"), (most, most))

    return cap


def lines_of(process):
    output, errors = process.communicate()
    assert process.returncode == 0, errors
    return [json.loads(line) for line in output.splitlines()]


def test_pages_past_the_default_limits_are_refused_in_little_memory_and_time(start, books):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    excessive = {
        "too_large": gzip.compress(b"<p>" + b"a" * 2**20) * 4096,
        "too_many_elements": b"<html>" + b"<br>" * 2_100_000,
        "too_deep": b"<html>" + b"<div>" * 1_000_000,
        "too_many_attributes": b"<html><p " + b" ".join(b"a%d" % n for n in range(500_000)) + b">",
        "bad_xml": f'<?xml version="1.0"?><!DOCTYPE r [<!ENTITY e0 "a">{entities}]><r>&e10;</r>'.encode(),
    }
    for code, body in excessive.items():
        (books / f"{code}.html").write_bytes(body)
    process = start("extract", "books", "--workers", "1", env=ONE_THREAD, preexec_fn=capped(DATA=700 << 20, CPU=20))
    codes = {line["page"]: line.get("code") for line in lines_of(process)}
    assert codes == {f"books/{n}.html": None for n in range(10)} | {f"books/{code}.html": code for code in excessive}


@pytest.mark.parametrize("call", ["group", "extract -o out", "learn -o wrapper.json"])
def test_a_full_disk_is_one_sentence_and_leaves_no_part_of_a_file(start, books, tmp_path, call):
    process = start(*call.split(), books, preexec_fn=capped(FSIZE=500))
    (message,) = process.communicate()[1].decode().splitlines()
    assert (process.returncode, message[:7]) == (1, "Error: ")
    assert list(tmp_path.iterdir()) == [books]


def test_a_store_that_met_a_full_disk_is_whole(start, books, example_crawl):
    first = lines_of(start("extract", books, "--store", "s.db"))
    room = (books.parent / "s.db").stat().st_size // 4
    assert start("extract", example_crawl, "--store", "s.db", preexec_fn=capped(FSIZE=room)).wait() == 1
    with closing(sqlite3.connect(books.parent / "s.db")) as store:
        assert store.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert lines_of(start("extract", books, "--store", "s.db")) == first


def test_two_runs_at_once_share_a_store_and_a_folder(start, example_crawl, tmp_path):
    crawls = [example_crawl / "inkwell.jsonl", example_crawl / "onepot.jsonl"]
    runs = [start("extract", crawl, "--store", "s.db", "-o", "out") for crawl in crawls]
    assert list(map(lines_of, runs)) == [[], []]
    written = [json.loads(line)["page"] for line in (tmp_path / "out/pages.jsonl").read_bytes().splitlines()]
    given = [json.loads(line)["url"] for crawl in crawls for line in crawl.read_bytes().splitlines()]
    assert sorted(written) == sorted(given)
    assert not list(tmp_path.rglob("*.edited-*"))
