"""The accuracy benchmark, from an invented corpus to its tables. The peers are not installed for tests."""

import json
import sys
from types import SimpleNamespace

import pytest

from benchmarks import accuracy
from benchmarks.corpus import blind_page, page_sets

PLANTS = "Aster Borage Clover Dahlia Fennel Gorse Heather Iris Juniper Lupin Mallow Nettle".split()


def plant(number):
    """Its code is true, but stands only in the JSON-LD."""
    name, height, code = PLANTS[number], str(20 + 7 * number), f"P{number}X"
    html = f"""<html><head><script type="application/ld+json">{{"sku": "{code}"}}</script></head><body>
        <h1 class="plant">{name}</h1><dl class="facts"><dt>Height</dt><dd>{height}</dd></dl></body></html>"""
    return html, {"fields": {"name": [name], "height": [height], "code": [code]}}


def shelf(number):
    records = [{"name": f"{name} {number}", "stock": str(number * 31 + row)} for row, name in enumerate(PLANTS)]
    rows = "".join(f"<tr><td>{record['name']}</td><td>{record['stock']}</td></tr>" for record in records)
    html = f"<html><body><table class='shelf'><tr><th>Name</th><th>Stock</th></tr>{rows}</table></body></html>"
    return html, {"records": records}


def write(folder, index, pages):
    (folder / "pages").mkdir(parents=True)
    for name, (html, _) in pages.items():
        (folder / "pages" / name).write_text(html)
    lines = (
        json.dumps({"page": name, **truth}) if index == "truth.jsonl" else f"{name}\t{name.split('-')[0]}"
        for name, (_, truth) in pages.items()
    )
    (folder / index).write_text("\n".join(lines))


@pytest.fixture
def corpus(tmp_path):
    plants = {f"plant-{number}.html": plant(number) for number in range(12)}
    shelves = {f"shelf-{number}.html": shelf(number) for number in range(6)}
    write(tmp_path / "fields" / "nursery", "truth.jsonl", plants)
    write(tmp_path / "lists" / "nursery", "truth.jsonl", shelves)
    write(tmp_path / "sites" / "nursery", "labels.tsv", plants | shelves)
    return tmp_path


def test_every_part_prints_its_table(corpus, capsys):
    accuracy.main([str(corpus), "--no-peers"])
    tables = [table.splitlines()[2:] for table in capsys.readouterr().out.split("\n\n")]
    assert [[row.split(" | ")[1].strip(" |") for row in table] for table in tables] == [
        ["0.667", "0.667"],
        ["0.667"],
        ["1.000"],
        ["1.000"],
    ]


def test_tools_see_no_truth_and_are_tested_on_other_pages(corpus):
    training, test = page_sets(corpus, "fields")[0].split(30)
    assert len(training.truth) == len(test.truth) == 6
    assert not training.truth.keys() & test.truth.keys()
    page = blind_page(next(iter(test.truth)))
    assert b"sku" not in page.body
    assert "plant" not in page.name


def test_a_peer_runs_again_only_when_its_pages_change(corpus, capsys, monkeypatch):
    runs = []

    def score(training, _test):
        runs.append(len(training.truth))
        return {"name": 1.0, "height": 0.5, "code": None}

    monkeypatch.setitem(sys.modules, "benchmarks.peers.scraping", SimpleNamespace(score=score))
    arguments = [str(corpus), "--only", "fields", "--cache", str(corpus / "cache")]
    accuracy.main(arguments)
    accuracy.main(arguments)
    assert runs == [3]
    assert capsys.readouterr().out.count("labelled pages | 0.500 | 0.750 |") == 2
    for page in corpus.glob("fields/*/pages/*"):
        page.write_text(page.read_text() + "\n")
    accuracy.main(arguments)
    assert runs == [3, 3]


@pytest.mark.parametrize(("folder", "advice"), [("nowhere", "has no fields/"), (".", "make accuracy")])
def test_a_missing_corpus_or_peer_is_explained(corpus, capsys, monkeypatch, folder, advice):
    monkeypatch.setitem(sys.modules, "autoscraper", None)
    with pytest.raises(SystemExit):
        accuracy.main([str(corpus / folder), "--cache", str(corpus / "cache")])
    assert advice in capsys.readouterr().err
