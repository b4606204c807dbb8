import json
from dataclasses import replace
from types import SimpleNamespace

import unstencil as library
from unstencil.cli import summaries
from unstencil.model import PageLine
from unstencil.report import Problems


def test_the_summary_tells_what_came_out_what_did_not_and_where_it_is(unstencil, example_crawl):
    summary = unstencil("extract", example_crawl, "-", "-o", "out", stdin='{"url": "https://a.example/"}').stderr

    for expected in [
        "Extracted 27 of 30 pages. Found 5 templates.",
        "10 pages  inkwell.example/books/*  provisional",
        "Salt and Slate",
        "This month's bestsellers",
        "Waiting   2 pages, such as https://harbourjobs.example/contact",
        "What is plain to read was extracted from",
        "Failed    1 page",
        "body",
        "Skipped   1 input that is no page",
        "out/report.html",
    ]:
        assert expected in summary


def test_the_summary_stays_short_with_a_thousand_templates_and_causes(books, capsys):
    problems = Problems()
    for number in range(1000):
        problems.add(PageLine("page", "failed", code=f"cause_{number}", reason="long " * 1000))
    with library.extract(books) as result:
        templates = [replace(result.templates[0], id=f"t-{number}") for number in range(1000)]
        huge = SimpleNamespace(summary=result.summary, templates=templates)
        summaries.extracted(huge, problems, None, None)

    summary = capsys.readouterr().err
    assert len(summary.splitlines()) < 75
    assert "994 more templates, with 9,940 pages" in summary
    assert "995 pages for other reasons" in summary


def test_learn_says_why_two_pages_give_no_fields(unstencil, books):
    summary = unstencil("learn", books / "0.html", books / "2.html", "-o", "book.json").stderr
    assert "Most fields take 3 pages or more to learn." in summary


def test_learn_warns_of_several_templates(unstencil, example_crawl):
    summary = " ".join(unstencil("learn", example_crawl, "-o", "mix.json").stderr.split())
    assert "Warning These pages fall into 5 templates" in summary
    assert "`extract`" in summary
    assert "`group`" in summary


def test_learn_takes_one_template_on_many_hosts_for_one(unstencil, books):
    pages = [{"url": f"https://{page.stem}.example/", "body": page.read_text("utf-8")} for page in books.iterdir()]
    summary = unstencil("learn", "-", "-o", "book.json", stdin="\n".join(map(json.dumps, pages))).stderr
    assert "from 10 pages" in summary
    assert "Warning" not in summary


def test_a_run_tells_of_the_waiting_pages_that_it_finished(unstencil, books):
    pages = sorted(books.iterdir())
    first, second, again = (
        unstencil("extract", *some, "--store", "books.db").stderr for some in (pages[:2], pages[2:], pages)
    )
    assert "New records for 2 pages of earlier runs" in second
    assert "earlier runs" not in first + again
