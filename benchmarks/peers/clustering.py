"""html-similarity only compares two pages. Here it gets the clustering and threshold that suit it best."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

import numpy as np
from html_similarity import structural_similarity
from html_similarity.style_similarity import get_classes, jaccard_similarity
from scipy.cluster.hierarchy import fcluster, linkage

from benchmarks.corpus import Sample
from benchmarks.peers import page_text
from benchmarks.scoring import adjusted_rand

LINKAGES = ("single", "average", "complete")
THRESHOLDS = np.arange(1, 100) / 100
STRUCTURE_WEIGHTS = (0, 0.3, 0.5, 0.7, 1)


def score(site: list[Sample], with_structure: bool) -> dict[str, float]:
    """The ARI of one site's pages under each setting."""
    pages, labels = [page_text(sample.path) for sample in site], [sample.label for sample in site]
    # This is its `style_similarity`, without parsing both pages again for each pair.
    style = np.array([jaccard_similarity(*pair) for pair in combinations(map(get_classes, pages), 2)])
    blends = {0: style}
    if with_structure:
        structure = np.array([structural_similarity(*pair) for pair in combinations(pages, 2)])
        blends = {k: k * structure + (1 - k) * style for k in STRUCTURE_WEIGHTS}
    return {
        f"k = {k}, {setting}": adjusted_rand(labels, groups)
        for k, similarities in blends.items()
        for setting, groups in _clusterings(similarities)
    }


def _clusterings(similarities: np.ndarray) -> Iterator[tuple[str, list[int]]]:
    for method in LINKAGES:
        tree = linkage(np.clip(1 - similarities, 0, 1), method)
        for threshold in THRESHOLDS:
            yield f"{method} linkage at {threshold}", fcluster(tree, 1 - threshold, "distance").tolist()
