"""Where the frequencies above zero earn their place in the signature.

    python -m benchmarks.frequencies CORPUS [--pages N]

CORPUS is as for grouping.py. Pages are grouped with less and less to go by, and with the frequencies weighed in
several ways. A weight changes the scale of similarities, so each is judged at its own best threshold as well as
at the default.
"""

from __future__ import annotations

import argparse
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import mean
from unittest.mock import patch

import numpy as np

from benchmarks.corpus import Sample, labelled
from benchmarks.grouping import Encoded, group, read, strip_names, within_sites
from unstencil import signatures
from unstencil.dom import Document
from unstencil.grouping import thresholds
from unstencil.signatures.format import RHYTHM
from unstencil.signatures.weights import DEFAULT_WEIGHTS

WEIGHTS = (0.0, DEFAULT_WEIGHTS.rhythm, 1.0, 2.0)
HTML_THRESHOLDS = (0.76, 0.82, 0.88, 0.91, 0.94, 0.97, 0.99)
XML_THRESHOLDS = (0.25, 0.35, 0.45, 0.6, 0.75, 0.9, 0.97)
_NO_PATHS = replace(DEFAULT_WEIGHTS, path_steps=0, xml_path_steps=0)


def views(document: Document) -> Iterator[tuple[str, np.ndarray]]:
    """The page's signature with less and less to go by. The page is worn down on the way."""
    if not document.is_html:
        yield "XML", signatures.signature(document)
        for element in document.root.iter():
            element.tag = f"level{sum(1 for _ in element.iterancestors())}"
        yield "XML, each tag renamed to its depth", signatures.signature(document)
        return
    yield "HTML", signatures.signature(document)
    strip_names(document)
    yield "HTML, no classes or ids", signatures.signature(document)
    for element in document.root.iter():
        element.attrib.clear()
    yield "HTML, bare tags and no paths", signatures.signature(document, _NO_PATHS)


def encode(samples: list[Sample], pages_a_label: int) -> dict[str, Encoded]:
    by_label = defaultdict(list)
    for sample in samples:
        by_label[sample.site, sample.label].append(sample)
    found = defaultdict(list)
    for members in by_label.values():
        for sample in members[:: -(-len(members) // pages_a_label)]:
            if document := read(sample.path):
                for view, vector in views(document):
                    found[view].append((sample, vector, document.is_html))
    columns = {view: list(zip(*rows, strict=True)) for view, rows in found.items()}
    return {view: Encoded(list(one), np.array(two), np.array(three)) for view, (one, two, three) in columns.items()}


def weighed(pages: Encoded, weight: float) -> Encoded:
    vectors = pages.vectors.copy()
    vectors[:, RHYTHM] *= weight / DEFAULT_WEIGHTS.rhythm
    return replace(pages, vectors=vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


def ari(pages: Encoded, threshold: float) -> float:
    with patch.multiple(thresholds, HTML_THRESHOLD=threshold, XML_THRESHOLD=threshold):
        return within_sites(pages, [group(pages, seed) for seed in range(2)])


def misordered(pages: Encoded) -> float:
    """How often a page is nearer to one of another label on its site than to one of its own. It needs no threshold."""
    sites = np.array([sample.site for sample in pages.samples])
    labels = np.array([sample.label for sample in pages.samples])
    shares = []
    for page, row in enumerate(pages.vectors @ pages.vectors.T):
        here = (sites == sites[page]) & (np.arange(len(row)) != page)
        own, others = row[here & (labels == labels[page])], row[here & (labels != labels[page])]
        if len(own) and len(others):
            shares.append(float((others[:, None] >= own).mean()))
    return mean(shares)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--pages", type=int, default=30, help="the most pages of each label to use")
    args = parser.parse_args()
    samples = labelled(args.corpus) or sys.exit(f"There are no labelled pages under {args.corpus}.")
    for view, pages in encode(samples, args.pages).items():
        is_html = bool(pages.is_html[0])
        print(f"{view}: {len(pages.samples)} pages")
        for weight in WEIGHTS:
            variant = weighed(pages, weight)
            scores = {one: ari(variant, one) for one in (HTML_THRESHOLDS if is_html else XML_THRESHOLDS)}
            best = max(scores, key=scores.__getitem__)
            print(
                f"  weight {weight}: ARI {scores[thresholds.threshold(is_html, None)]:.3f} by default,",
                f"{scores[best]:.3f} at {best}; {misordered(variant):.2%} misordered",
                flush=True,
            )


if __name__ == "__main__":
    main()
