"""Data frames, exports and the notebook display, as Python users reach them."""

import html
import sys

import lxml.html
import pytest

import unstencil

HOSTILE = "<img src=x onerror=alert(1)> $a$"


@pytest.fixture(scope="module")
def store(example_crawl, tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "store.db"
    crawl = path.with_name("inkwell.jsonl")
    crawl.write_bytes(
        (example_crawl / crawl.name).read_bytes().replace(b"Salt and Slate", html.escape(HOSTILE).encode())
    )
    unstencil.extract([crawl, example_crawl / "onepot.jsonl"], store=path, workers=1).close()
    return path


@pytest.fixture(scope="module")
def result(store):
    with unstencil.open_store(store) as result:
        yield result


def test_a_store_is_opened_whole(result, tmp_path):
    assert len(result) == len(list(result)) == 19
    assert repr(result).startswith("<Result of 19 pages: ")
    with pytest.raises(unstencil.UnstencilError, match="There is no store"):
        unstencil.open_store(tmp_path / "mistyped.db")


def test_frames_are_typed_and_a_list_joins_its_pages(result):
    books = result.templates[0]
    frame, reviews = books.to_pandas(), books.lists[0].to_pandas()

    assert frame.loc[0, ["title", "price", "price_currency", "price_text"]].tolist() == [HOSTILE, 12.5, "£", "£12.50"]
    assert frame.equals(books.table.to_pandas())
    joined = reviews.merge(frame, on="page_key", validate="many_to_one")
    assert joined["page_x"].tolist() == joined["page_y"].tolist() == [row["page"] for row in books.lists[0]]


def test_a_results_frame_has_every_extracted_page(result):
    extracted = {(line.template, line.page) for line in result if line.status == "extracted"}
    assert extracted <= set(result.to_pandas()[["template", "page"]].itertuples(index=False, name=None))


def test_a_result_a_template_and_a_table_export_what_is_theirs(result, tmp_path):
    books = result.templates[0]
    assert set(books.export(tmp_path, "csv")) < set(result.export(tmp_path, "csv"))
    [path] = books.lists[0].export(tmp_path / "reviews.jsonl")
    assert len(path.read_bytes().splitlines()) == len(list(books.lists[0]))


def test_a_missing_pandas_is_named(result, monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(unstencil.UnstencilError, match="`pandas` extra"):
        result.to_pandas()


def test_the_display_is_escaped_and_bounded(result):
    books = result.templates[0]
    for shown, cell in [(result, books.name), (books, HOSTILE), (books.table, HOSTILE), (books.wrapper, "price")]:
        tree = lxml.html.fromstring(shown._repr_html_())
        assert cell in tree.xpath("//td/text()")
        assert not tree.xpath("//img")
    assert books.table._repr_html_().count("<tr>") == 6
    assert repr(books) == f"<Template {books.id} of inkwell.example: 10 pages>"
    assert repr(books.table).startswith(f"<Table {books.id}: title, ")


def test_a_closed_result_falls_back_on_its_repr(store):
    with unstencil.open_store(store) as closed:
        pass
    assert closed._repr_html_() is None
