"""The tables and the report of real runs."""

import codecs
import csv
import html
import json
import re
from dataclasses import replace

import lxml.html
import pytest

import unstencil
from unstencil.model import PageLine
from unstencil.report import open_output, write_output

HOSTILE = '=HYPERLINK("x") <img src=x onerror=alert(1)> {{ 7 * 7 }}'


def write(result, path, *, lines=None, templates=None):
    lines, templates = lines or result.all_lines(), templates or result.templates
    write_output(open_output(path), lines, templates, result.summary.skipped)
    return lxml.html.parse(path / "report.html").getroot()


def texts(element, path):
    return [" ".join(found.text_content().split()) for found in element.xpath(path)]


@pytest.fixture(scope="module")
def result(example_crawl):
    with unstencil.extract(example_crawl) as result:
        yield result


@pytest.fixture(scope="module")
def hostile_result(example_crawl):
    pages = [
        unstencil.Page(
            re.sub("Salt and Slate|Publisher|Reviews", html.escape(HOSTILE), page["body"]),
            url=f"https://inkwell.example/../..\\CON:{HOSTILE}{'é' * 300}/{number}",
        )
        for number, page in enumerate(map(json.loads, (example_crawl / "inkwell.jsonl").read_bytes().splitlines()))
    ]
    with unstencil.extract(pages) as result:
        yield result


def test_a_table_has_a_readable_name_and_opens_in_excel(result, tmp_path):
    write(result, tmp_path)
    books = result.templates[0]
    data = (tmp_path / "tables" / f"inkwell-example-books-{books.id}.csv").read_bytes()

    assert data.startswith(codecs.BOM_UTF8 + ",".join(["page", *books.table.columns]).encode() + b"\r\n")
    assert data.count(b"\r\n") == 11
    assert "£12.50".encode() in data


def test_the_report_gives_totals_previews_fields_and_reasons(result, tmp_path):
    report = write(result, tmp_path)
    books = report.get_element_by_id(result.templates[0].id)

    totals = dict(zip(texts(report, "//dt"), texts(report, "//dd"), strict=True))
    assert (totals["Pages extracted"], totals["Pages waiting"], totals["Inputs skipped"]) == ("27", "2", "1")
    assert {"Salt and Slate", "I could taste the sea."} <= set(texts(books, ".//*[@class='preview']//td"))
    [translator] = books.xpath("div[1]//*[@class='fields']//tr[contains(., 'Hal Penrose')]")
    [rule] = [field.rule for field in result.templates[0].wrapper.fields if field.name == translator[0].text]
    assert {"30%", str(rule)} <= set(texts(translator, "td"))
    waiting = next(line for line in result if line.status == "waiting")
    assert {waiting.page, waiting.reason} <= set(texts(report, "//*[@id='left-out']//td"))


def test_every_link_of_the_report_leads_into_its_folder(result, tmp_path):
    report = write(result, tmp_path)
    links = {link for _, _, link, _ in report.iterlinks()} - {"data:,"}
    anchors = {link for link in links if link.startswith("#")}

    assert {anchor[1:] for anchor in anchors} <= set(report.xpath("//@id"))
    files = {path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("[!.]*.*")}
    assert links - anchors == files - {"report.html"}


def test_page_text_stays_text(hostile_result, tmp_path):
    report = write(hostile_result, tmp_path / "out")

    assert HOSTILE in texts(report, "//td")
    assert report.xpath("//img | //script | //@onerror") == []
    cells = set()
    for path in tmp_path.rglob("*.csv"):
        assert re.fullmatch(r"out/tables/[a-z0-9-]{1,160}\.csv", path.relative_to(tmp_path).as_posix())
        cells.update(*csv.reader(path.read_text(encoding="utf-8-sig").splitlines()))
    assert f"'{HOSTILE}" in cells
    assert not any(cell.startswith("=") for cell in cells)


def test_the_report_stops_growing_while_the_tables_are_all_written(result, tmp_path):
    def size_with(count):
        templates = [replace(result.templates[1], id=f"t-{number}") for number in range(count)]
        lines = [PageLine(f"{number}.html", "failed", code="empty", reason="Empty.") for number in range(count)]
        write(result, tmp_path, lines=lines, templates=templates)
        return (tmp_path / "report.html").stat().st_size

    assert size_with(210) + 50 > size_with(300)
    assert len(list(tmp_path.glob("tables/*.csv"))) == 300


def test_a_run_in_which_every_page_failed_still_gets_a_report(tmp_path):
    with unstencil.extract([unstencil.Page(b"", path="blank.html")]) as result:
        report = write(result, tmp_path)

    assert "blank.html" in texts(report, "//*[@id='left-out']//td")


def test_a_template_whose_pages_were_all_fetched_again_keeps_its_name(tmp_path):
    fetches = [
        unstencil.Page(body, url="https://shop.example/", fetched_at=time)
        for body, time in [
            ("<table>" + "<tr><td>a<td>b" * 9, "2025-01-01T00:00:00Z"),
            ("<form><fieldset><label><input></label></fieldset></form>", "2025-02-01T00:00:00Z"),
        ]
    ]
    with unstencil.extract(fetches) as result:
        report = write(result, tmp_path)

    assert sorted(texts(report, "//*[@id='templates']//tbody/tr/td[2]")) == ["shop.example/", "shop.example/"]
