"""What an earlier release wrote opens whole. `write.py` makes a version's files."""

import gzip
import json
from dataclasses import replace
from pathlib import Path

import pytest

import unstencil
from tests.formats.write import UNSEEN, goods
from unstencil.errors import WrapperError

each_version = pytest.mark.parametrize("folder", sorted(Path(__file__).parent.glob("[0-9]*")), ids=lambda one: one.name)


def unseen_page(folder):
    return replace(goods(UNSEEN), body=(folder / "page.html").read_bytes())


@each_version
def test_a_store_keeps_its_lines_and_reads_a_new_page_with_its_wrapper(folder, tmp_path):
    (tmp_path / "store.db").write_bytes(gzip.decompress((folder / "store.db.gz").read_bytes()))
    before = json.loads((folder / "store-lines.json").read_bytes())
    with unstencil.extract([unseen_page(folder)], store=tmp_path / "store.db") as result:
        *earlier, new = (line.to_dict() for line in result.all_lines())
    assert earlier == before
    assert (new["template"], new["wrapper_version"]) == (before[0]["template"], before[0]["wrapper_version"])
    assert (new["fields"]["title"], new["fields"]["maker"]) == ("Grey Slate", "Gus Ash")


@each_version
@pytest.mark.parametrize("kind", ["auto", "lr"])
def test_a_wrapper_gives_the_line_that_it_gave(folder, kind):
    line = unstencil.Wrapper.load(folder / f"wrapper-{kind}.json").apply(unseen_page(folder), all_fields=True)
    assert line.to_dict() == json.loads((folder / f"line-{kind}.json").read_bytes())
    assert line.fields["price"] == "£52.50"


def test_a_wrapper_from_a_newer_release_is_refused_before_its_keys_are_read():
    with pytest.raises(WrapperError, match=r"format 999.*upgrade unstencil"):
        unstencil.Wrapper.from_json('{"format": "unstencil-wrapper", "format_version": 999, "novelty": 1}')
