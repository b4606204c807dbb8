"""Whether frostwork or lexbor would serve the rules and the signature better than turbohtml. It needs selectolax.

    python -m benchmarks.peers.parsers CORPUS [--wrappers FOLDER]

Each parser gets the shown fields whose paths CSS can express, and gives their bare text, which the rule then cuts.
That is less than `apply` does, so the times are the least that each would take.
"""

import argparse
import statistics
import tempfile
from collections import defaultdict, deque
from collections.abc import Callable
from functools import partial
from pathlib import Path

import frostwork
import turbohtml
from selectolax.lexbor import LexborHTMLParser

from benchmarks.corpus import PageSet, page_sets
from benchmarks.performance.applying import wrapper_file
from benchmarks.performance.yardstick import times_parse
from unstencil import Page, Wrapper
from unstencil.dom import parse
from unstencil.dom.decoding import guess_text
from unstencil.dom.links import absolute
from unstencil.dom.text import collapse
from unstencil.wrappers.rules.regions import cut_out
from unstencil.wrappers.rules.searches import strict_selector
from unstencil.wrappers.rules.tree import Rule

PAGES, ROUNDS = 50, 4
COMBINATORS = {"descendant": " ", "child": " > ", "next": " + "}

Query = tuple[str, str]
"""A selector, and the attribute to read, or "" for the text."""


def query_of(rule: object) -> Query | None:
    if not isinstance(rule, Rule) or rule.take == "all" or rule.joined or rule.until or rule.skip:
        return None
    if rule.read != "text" and rule.read[0] != "@":
        return None
    selector = ""
    for step in rule.path:
        has_more = step.without or step.has or step.nth or step.label or step.contains or step.column
        if has_more or step.axis not in COMBINATORS or not strict_selector(step):
            return None
        name, value = step.marker or ("", None)
        test = step.tag + (f'[{name}{"~" * (name == "class")}="{value}"]' if value else f"[{name}]" if name else "")
        selector += (" " if selector.endswith("table") or step.tag == "tr" else COMBINATORS[step.axis]) + test
    return selector.lstrip(" >"), rule.read.removeprefix("text").removeprefix("@")


def value_in(text: str, rule: Rule) -> str:
    text = absolute(text, None) if rule.is_link else collapse(text)
    return cut_out(text, rule.cuts) if rule.cuts else text


def by_frostwork(queries: list[Query], body: bytes) -> list[str]:
    """It gives the texts of all matches in one list, so the first element's cannot be told from the rest."""
    columns = frostwork.extract(body, [f"{css}::attr({name})" if name else f"{css} ::text" for css, name in queries])
    return ["".join(texts[:1] if name else texts) for (_, name), texts in zip(queries, columns, strict=True)]


def by_lexbor(queries: list[Query], body: bytes) -> list[str]:
    tree = LexborHTMLParser(guess_text(body))
    found = ((tree.css_first(css), name) for css, name in queries)
    return ["" if node is None else node.attributes.get(name) or "" if name else node.text() for node, name in found]


def by_turbohtml(queries: list[Query], body: bytes) -> list[str]:
    tree = turbohtml.parse(guess_text(body))
    found = ((tree.select_one(css), name) for css, name in queries)
    return ["" if node is None else node.attr(name) or "" if name else node.text for node, name in found]


def tags_by_lexbor(body: bytes) -> list[object]:
    nodes = LexborHTMLParser(guess_text(body)).root.traverse()
    return [(e.tag, (own := e.attributes).get("id"), own.get("class") or tuple(own), e.parent) for e in nodes]


def tags_by_turbohtml(body: bytes) -> list[object]:
    nodes = turbohtml.parse(guess_text(body)).iter_elements()
    return [(e.tag, e.attr("id"), e.attr("class") or tuple(e.attrs), e.parent) for e in nodes]


def measures(pages: PageSet, wrapper: Wrapper) -> dict[str, float]:
    def cost(read: Callable[[bytes], object]) -> float:
        return times_parse(partial(deque, map(read, bodies * ROUNDS), 0), bodies * ROUNDS)

    bodies = [path.read_bytes() for path in pages[:PAGES].truth]
    shown = [field for field in wrapper.fields if not field.noise]
    fields = [field for field in shown if query_of(field.rule)]
    queries, ours = [query_of(field.rule) for field in fields], [wrapper.extract(parse(Page(b))).fields for b in bodies]
    found = {"share of the fields that CSS can express": len(fields) / len(shown)}
    for name, read in {"frostwork": by_frostwork, "lexbor": by_lexbor, "turbohtml": by_turbohtml}.items():
        differing = {
            field.name
            for body, row in zip(bodies, ours, strict=True)
            for field, text in zip(fields, read(queries, body), strict=True)
            if collapse(row.get(field.name, "")) != value_in(text, field.rule)
        }
        found[f"{name}: share of the fields with our value on every page"] = (len(fields) - len(differing)) / len(shown)
        found[f"{name}: those fields, × parse"] = cost(partial(read, queries))
    for name, read in {"lexbor": tags_by_lexbor, "turbohtml": tags_by_turbohtml}.items():
        found[f"{name}: the start tags for a signature, × parse"] = cost(read)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--wrappers", type=Path, metavar="FOLDER", help="keeps the wrappers for the next run")
    options, results = parser.parse_args(), defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        for pages in page_sets(options.corpus, "fields"):
            wrapper = Wrapper.load(wrapper_file(pages, options.wrappers or Path(scratch), "fields"))
            for name, value in measures(pages, wrapper).items():
                results[name].append(value)
    print("| measure | median set |\n| --- | --- |")
    print(*(f"| {name} | {statistics.median(values):.2f} |" for name, values in results.items()), sep="\n")


if __name__ == "__main__":
    main()
