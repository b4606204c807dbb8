"""How well pages are grouped, in how many orders of arrival, and what each part of the signature adds.

    python -m benchmarks.grouping CORPUS [--ablate] [--cache FOLDER]

benchmarks/corpus.py describes CORPUS. Each `fields/SET/pages` and `lists/SET/pages` is taken to be one template.
All pages go into one index, with no URLs and with their JSON-LD emptied.
"""

from __future__ import annotations

import argparse
import hashlib
import random
import sys
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from itertools import combinations, count
from pathlib import Path
from statistics import mean
from unittest.mock import patch

import numpy as np
from lxml import etree

from benchmarks.corpus import XML_SITE, Sample, blind_page, labelled
from benchmarks.scoring import adjusted_rand
from unstencil import signatures
from unstencil.dom import Document, parse
from unstencil.errors import PageError
from unstencil.grouping import TemplateIndex, thresholds
from unstencil.signatures.weights import DEFAULT_WEIGHTS, Weights

BATCH = 64
ORDERS = 5
THRESHOLDS = (0.82, 0.85, thresholds.HTML_THRESHOLD, 0.91)
ABLATIONS = {
    "frequencies above zero": {"rhythm": 0.0},
    "damping of boilerplate": {"boilerplate": 1.0, "boilerplate_duration": 1.0},
    "damping of prose": {"prose": 1.0},
    "cap on a channel's share": {"share_cap": 1.0},
    "paths of nameless elements": {"path_steps": 0, "xml_path_steps": 0},
}


@dataclass(frozen=True)
class Encoded:
    samples: list[Sample]
    vectors: np.ndarray
    is_html: np.ndarray


def single_templates(corpus: Path, kind: str) -> list[Sample]:
    folders = sorted(corpus.glob(f"{kind}/*/pages"))
    return [Sample(f.parent.name, "", path) for f in folders for path in sorted(f.rglob("*")) if path.is_file()]


def read(path: Path, nameless: bool = False) -> Document | None:
    try:
        document = parse(blind_page(path))
    except PageError:
        return None
    if nameless:
        strip_names(document)
    return document


def strip_names(document: Document) -> None:
    for element in document.root.iter():
        for name in {"class", "id"}.intersection(element.keys()):
            del element.attrib[name]


def encode(samples: list[Sample], variants: list[Weights], cache: Path | None, nameless: bool = False) -> list[Encoded]:
    """The signatures under each variant, parsing each page once. An unreadable page's are zero."""
    sources = [path.read_bytes() for path in sorted(Path(signatures.__file__).parent.glob("*.py"))]
    key = hashlib.sha256(repr((samples, variants, nameless, sources)).encode()).hexdigest()
    if cache and (cache / f"{key}.npz").exists():
        vectors, is_html = np.load(cache / f"{key}.npz").values()
    else:
        vectors = np.zeros((len(variants), len(samples), signatures.DIMENSIONS), np.float32)
        is_html = np.zeros(len(samples), bool)
        for number, sample in enumerate(samples):
            if document := read(sample.path, nameless):
                vectors[:, number] = [signatures.signature(document, weights) for weights in variants]
                is_html[number] = document.is_html
        if cache:
            cache.mkdir(parents=True, exist_ok=True)
            np.savez_compressed(cache / f"{key}.npz", vectors, is_html)
    return [Encoded(samples, variant, is_html) for variant in vectors]


def group(pages: Encoded, seed: int | None, batch: int = BATCH) -> list[int]:
    """Each page's template when they arrive shuffled by `seed`, or else label by label."""
    order = np.flatnonzero(pages.vectors.any(axis=1)).tolist()
    if seed is not None:
        random.Random(seed).shuffle(order)
    index: TemplateIndex[int] = TemplateIndex()
    ids = count()
    found = -1 - np.arange(len(pages.samples))  # an unreadable page is a group of its own
    for start in range(0, len(order), batch):
        chosen = order[start : start + batch]
        placement = index.place(list(pages.vectors[chosen]), pages.is_html[chosen].tolist(), lambda _: next(ids))
        found[chosen] = placement.templates
        for merge in index.merge(placement.changed):
            found[found == merge.absorbed] = merge.survivor
    return found.tolist()


def by_site(pages: Encoded, found: list[int]) -> dict[str, tuple[list[str], list[int]]]:
    sites: dict[str, tuple[list[str], list[int]]] = defaultdict(lambda: ([], []))
    for sample, template in zip(pages.samples, found, strict=True):
        sites[sample.site][0].append(sample.label)
        sites[sample.site][1].append(template)
    return sites


def within_sites(pages: Encoded, runs: list[list[int]]) -> float:
    return mean(adjusted_rand(*sides) for found in runs for sides in by_site(pages, found).values())


def report_accuracy(pages: Encoded) -> None:
    runs = [group(pages, seed) for seed in range(ORDERS)]
    for site, (labels, found) in by_site(pages, runs[0]).items():
        scores = [adjusted_rand(*by_site(pages, run)[site]) for run in runs]
        counts = f"{len(set(found))} groups for {len(set(labels))} labels"
        print(f"{site:32} ARI {mean(scores):.3f}  worst {min(scores):.3f}  {counts}")
    truth = [(sample.site, sample.label) for sample in pages.samples]
    overall = mean(adjusted_rand(truth, run) for run in runs)
    print(f"ARI within a site {within_sites(pages, runs):.3f}, over all {overall:.3f}, {len(truth)} pages")
    runs += [group(pages, None), group(pages, ORDERS, batch=1), group(pages, ORDERS + 1, batch=len(truth))]
    agreement = [adjusted_rand(*pair) for pair in combinations(runs, 2)]
    print(f"agreement of {len(runs)} orders and batch sizes: {mean(agreement):.4f}, worst {min(agreement):.4f}")


def report_wholeness(pages: Encoded) -> None:
    sets = {site: Counter(found) for site, (_, found) in by_site(pages, group(pages, 0)).items()}
    for site, sizes in sets.items():
        shared = [other for other in sets if other != site and sizes.keys() & sets[other].keys()]
        mixed = f"  shares a template with {', '.join(shared)}" if shared else ""
        print(f"{site:32} templates of {sorted(sizes.values(), reverse=True)} pages{mixed}")


def report_speed(samples: list[Sample]) -> None:
    spent: Counter[tuple[bool, str]] = Counter()
    for sample in samples:
        if document := read(sample.path):
            parser = (etree.HTMLParser if document.is_html else etree.XMLParser)(encoding="utf-8", recover=True)
            start = time.process_time()
            etree.fromstring(document.source, parser)
            parsed = time.process_time()
            signatures.signature(document)
            spent[document.is_html, "parse"] += parsed - start
            spent[document.is_html, "signature"] += time.process_time() - parsed
    for is_html in sorted({is_html for is_html, _ in spent}, reverse=True):
        ratio = spent[is_html, "signature"] / spent[is_html, "parse"]
        print(f"a signature of {'HTML' if is_html else 'XML'} costs {ratio:.2f} times lxml's parse")


def across_thresholds(pages: Encoded) -> str:
    scores = []
    for threshold in THRESHOLDS:
        with patch.object(thresholds, "HTML_THRESHOLD", threshold):
            scores.append(within_sites(pages, [group(pages, seed) for seed in range(3)]))
    return "  ".join(f"{score:.3f}" for score in scores)


def report_ablations(samples: list[Sample], cache: Path | None) -> None:
    variants = [DEFAULT_WEIGHTS, *(replace(DEFAULT_WEIGHTS, **change) for change in ABLATIONS.values())]
    named, nameless = encode(samples, variants, cache), encode(samples, variants, cache, nameless=True)
    print(f"ARI within an HTML site at thresholds {THRESHOLDS} | the same with no classes or ids")
    for name, pages, stripped in zip(["nothing", *ABLATIONS], named, nameless, strict=True):
        print(f"without {name:32} {across_thresholds(pages)} | {across_thresholds(stripped)}")
    with patch.object(thresholds, "OPTIONAL_ALLOWANCE", 0):
        print(f"without {'optional parts':32} {across_thresholds(named[0])} | {across_thresholds(nameless[0])}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--ablate", action="store_true", help="also leave out each part in turn (minutes)")
    parser.add_argument("--cache", type=Path, help="keep signatures here until their code changes")
    args = parser.parse_args()
    samples = labelled(args.corpus) or sys.exit(f"There are no labelled pages under {args.corpus}.")
    report_speed(samples)
    report_accuracy(*encode(samples, [DEFAULT_WEIGHTS], args.cache))
    for kind in ("fields", "lists"):
        if singles := single_templates(args.corpus, kind):
            report_wholeness(*encode(singles, [DEFAULT_WEIGHTS], args.cache))
    if args.ablate:
        report_ablations([sample for sample in samples if sample.site != XML_SITE], args.cache)


if __name__ == "__main__":
    main()
