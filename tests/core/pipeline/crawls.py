"""Small made-up sites, and ways to put them through the stages by hand."""

import random
from dataclasses import replace

from unstencil.model import Page
from unstencil.pipeline.execution import perform
from unstencil.pipeline.jobs.ingest import ingest, seal
from unstencil.store import collections
from unstencil.store.queue import jobs
from unstencil.store.results.lines import LineReader

_WORDS = [
    "amber",
    "birch",
    "cedar",
    "delta",
    "ember",
    "fjord",
    "grove",
    "heron",
    "islet",
    "juniper",
    "kelp",
    "larch",
    "moss",
    "north",
    "otter",
    "pine",
]


def phrase(seed, words=3):
    return " ".join(random.Random(seed).choices(_WORDS, k=words)).capitalize()


def title(n):
    return f"{phrase(n)} {chr(65 + n % 26)}{chr(97 + n // 26 % 26)}"


def book(n, extra="", host="books.example"):
    body = f"""<html><head><title>Bookshop</title></head><body><div class="shop"><main class="book">
    <h1 class="title">{title(n)}</h1><p class="price">£{5 + n}.50</p>
    <table class="facts"><tr><th>Author</th><td>{phrase(n + 1000, 2)}</td></tr>
    <tr><th>Pages</th><td>{100 + 7 * n}</td></tr></table>
    <p class="blurb">{phrase(n + 2000, 12)}</p>{extra}</main></div></body></html>"""
    return Page(body.encode(), f"https://{host}/book/{n}")


def vacancy(n):
    body = f"""<html><body><section id="board"><article class="vacancy"><h2 class="role">{title(n + 300)}</h2>
    <dl class="terms"><dt>Salary</dt><dd>${40 + n},000</dd><dt>Town</dt><dd>{phrase(n + 3000, 2)}</dd></dl>
    </article></section></body></html>"""
    return Page(body.encode(), f"https://work.example/vacancy/{n}")


def listing(host="books.example"):
    rows = "".join(
        f'<li class="hit"><a class="name" href="/book/{n}">{title(n)}</a> <b class="cost">£{n}.99</b></li>'
        for n in range(1, 9)
    )
    return Page(f'<html><body><h3>Results</h3><ol class="hits">{rows}</ol></body></html>', f"https://{host}/search")


def books(start, stop):
    return [book(n) for n in range(start, stop)]


def restyled(pages, replacements=None):
    """The same pages after a redesign, which by default renames every class and turns the table into divs."""
    divs = {f"{start}{tag}": f"{start}div" for tag in ("table", "tr", "th", "td") for start in ("<", "</")}
    for old, new in (replacements or {'class="': 'class="new-'} | divs).items():
        pages = [replace(page, body=page.body.replace(old.encode(), new.encode())) for page in pages]
    return pages


def mixed(pages):
    """Two templates, interleaved, with a lone page and an empty one among them."""
    crawl = [book(n) if n % 3 else vacancy(n) for n in range(pages - 2)]
    return [*crawl[:5], listing(), Page(b"", "https://books.example/empty"), *crawl[5:]]


def submit(store, pages, batch=8):
    """A sealed job, and the tickets that it gave."""
    with store.write(collections.ensure(store)) as scope:
        job = jobs.create(scope)
    batches = [pages[start : start + batch] for start in range(0, len(pages), batch)]
    tickets = [ticket for number, inputs in enumerate(batches) for ticket in ingest(store, job, number, inputs)]
    return job, tickets + seal(store, job)


def drain(store, tickets, pick=lambda tickets: 0):
    """Follow tickets alone, as a message queue would, without ever asking the store what is due."""
    tickets = list(tickets)
    while tickets:
        tickets += perform(store, tickets.pop(pick(tickets)).id)


def lines_of(store, job):
    return list(LineReader(store, job.collection).of_job(job.id))


def settled(lines):
    """Lines without what only a store gives them."""
    return [replace(line, id=None, revision=None) for line in lines]
