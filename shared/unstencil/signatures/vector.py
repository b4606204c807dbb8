"""From a tree to its signature."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from unstencil.documents import Document, Element
from unstencil.signatures.format import PARTS, RHYTHM, Signature
from unstencil.signatures.hashing import Codes, Floats, code, fold, scramble
from unstencil.signatures.names import stable
from unstencil.signatures.outline import Indices, Mask, Outline
from unstencil.signatures.spectrum import FREQUENCIES, spectrum
from unstencil.signatures.tokens import Tokens, tokens
from unstencil.signatures.weights import DEFAULT_WEIGHTS, Weights

_MOST_CHANNELS = 8192  # real pages have hundreds; beyond this they share, to bound memory
_FEWEST_HINTS = 8  # a shorter set of hints weighs less, so that no single name decides
_LONGEST_HINT = 100
_FREQUENCY_CODES = np.array([code(f"frequency {k}") for k in range(1, FREQUENCIES)], np.uint64)


def signature(document: Document, weights: Weights = DEFAULT_WEIGHTS) -> Signature:
    """The page's signature, which depends on nothing but the page. Other `weights` are for experiments."""
    elements = list(document.root.iter("*"))
    outline, described = Outline.of(elements), tokens(elements, document.is_html)
    boilerplate = outline.within(described["boilerplate"] & (outline.shares < weights.boilerplate_limit))
    steps = weights.path_steps if document.is_html else weights.xml_path_steps
    codes, channels = _channels(_paths(described, outline.parents, steps, weights.sibling_ids))

    magnitudes = spectrum(channels, outline.ends, np.where(boilerplate, weights.boilerplate_duration, 1.0))
    shares = magnitudes[:, 0]
    importance = _importance(channels, boilerplate, described["prose"], weights)
    presence = importance * np.minimum(shares, weights.share_cap) ** weights.share_exponent
    swings = magnitudes[:, 1:] * (weights.rhythm * presence / shares)[:, None]

    parts = fold(codes, presence, PARTS.stop)
    rhythm = fold((codes[:, None] + _FREQUENCY_CODES).ravel(), swings.ravel(), RHYTHM.stop - RHYTHM.start)
    if document.is_html:
        parts += np.linalg.norm(presence) * _hints(document.root, described["id"][~boilerplate], weights)
    vector = np.concatenate((parts, rhythm))
    return (vector / np.linalg.norm(vector)).astype(np.float32)


def _paths(described: Tokens, parents: Indices, steps: int, sibling_ids: int) -> Codes:
    """Each element's code. One with no name is known by the way down to it from an ancestor with a name."""
    by_id = described["named_by_id"]
    by_id = by_id & (np.bincount(parents, by_id)[parents] <= sibling_ids)
    own: Codes = described["code"] + described["id"] * by_id
    nameless = ~(described["has_class"] | by_id)
    paths = own
    for _ in range(steps):
        paths = own + scramble(paths[parents]) * nameless
    return paths


def _channels(paths: Codes) -> tuple[Codes, Indices]:
    """The code of each channel, and the channel of each element."""
    codes, channels = np.unique(paths, return_inverse=True)
    return codes[:_MOST_CHANNELS], channels % _MOST_CHANNELS


def _importance(channels: Indices, boilerplate: Mask, prose: Mask, weights: Weights) -> Floats:
    """A channel is as important as the most important of its elements."""
    of_elements = np.where(boilerplate, weights.boilerplate, 1.0) * np.where(prose, weights.prose, 1.0)
    importance = np.zeros(channels.max() + 1)
    np.maximum.at(importance, channels, of_elements)
    return importance


def _hints(root: Element, ids: Codes, weights: Weights) -> Floats:
    """Sets of names that hint at the template. Each has a fixed say, however many names it holds."""
    body_classes = (name for body in root.iterchildren("body") for name in body.get("class", "").split())
    meta_names = (meta.get("property") or meta.get("name", "") for meta in root.iter("meta"))
    return (
        weights.body_classes * _set_vector(_hint_codes("body", body_classes))
        + weights.meta_names * _set_vector(_hint_codes("meta", meta_names))
        + weights.ids * _set_vector(set(ids.tolist()))
    )


def _hint_codes(kind: str, names: Iterable[str]) -> set[int]:
    return {_hint_code(kind, name[:_LONGEST_HINT]) for name in names}


@lru_cache(maxsize=4096)
def _hint_code(kind: str, name: str) -> int:
    stem = stable(name)
    return code(f"{kind} {stem}") if stem else 0


def _set_vector(codes: set[int]) -> Floats:
    found = np.fromiter(codes - {0}, np.uint64)
    return fold(found, np.full(len(found), max(len(found), _FEWEST_HINTS) ** -0.5), PARTS.stop)
