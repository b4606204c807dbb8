"""From a tree to its signature."""

from __future__ import annotations

import numpy as np

from unstencil.documents import Document
from unstencil.signatures.channels import Channels
from unstencil.signatures.format import PARTS, RHYTHM, Signature
from unstencil.signatures.hashing import Codes, Floats, code, fold
from unstencil.signatures.outline import Mask, Outline
from unstencil.signatures.spectrum import FREQUENCIES, spectrum
from unstencil.signatures.tokens import tokens
from unstencil.signatures.weights import DEFAULT_WEIGHTS, Weights

_FREQUENCY_CODES = np.array([code(f"frequency {k}") for k in range(1, FREQUENCIES)], np.uint64)


def signature(document: Document, weights: Weights = DEFAULT_WEIGHTS) -> Signature:
    """The page's signature, which depends on nothing but the page. Other `weights` are for experiments."""
    elements = list(document.root.iter("*"))
    outline, described = Outline.of(elements), tokens(elements, document.is_html)
    steps = weights.path_steps if document.is_html else weights.xml_path_steps
    channels = Channels.of(described, outline.parents, steps, weights.sibling_ids)
    boilerplate = outline.within(described["boilerplate"] & (outline.shares < weights.boilerplate_limit))
    durations = np.where(boilerplate, weights.boilerplate_duration, 1.0) * ~channels.echoes
    magnitudes = spectrum(channels.numbers, outline.ends, durations)
    importance = _importance(channels, boilerplate, described["prose"], weights)
    return _vector(channels.codes, magnitudes, importance, weights)


def _importance(channels: Channels, boilerplate: Mask, prose: Mask, weights: Weights) -> Floats:
    """How much each channel says about the template."""
    named_share = channels.highest(channels.named.astype(np.float64)).mean()
    prose_weight = np.interp(named_share, (0, weights.named_share), (1, weights.prose))
    return channels.highest(np.where(boilerplate, weights.boilerplate, 1) * np.where(prose, prose_weight, 1))


def _vector(codes: Codes, magnitudes: Floats, importance: Floats, weights: Weights) -> Signature:
    """Hash however many channels there are into a unit vector of fixed length."""
    shares = magnitudes[:, 0]
    presence = importance * np.minimum(shares, weights.share_cap) ** weights.share_exponent
    swings = magnitudes[:, 1:] * (weights.rhythm * presence / shares)[:, None]
    parts = fold(codes, presence, PARTS.stop)
    rhythm = fold((codes[:, None] + _FREQUENCY_CODES).ravel(), swings.ravel(), RHYTHM.stop - RHYTHM.start)
    vector = np.concatenate((parts, rhythm))
    return (vector / np.linalg.norm(vector)).astype(np.float32)
