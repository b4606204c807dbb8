"""A page as a signal with many channels, and its Fourier transform."""

from __future__ import annotations

import numpy as np

from unstencil.signatures.hashing import Floats
from unstencil.signatures.outline import Indices, Outline

BINS = 32
FREQUENCIES = 4

_WIDTH = BINS + 2  # room for a step at the very end


def spectrum(channels: Indices, outline: Outline, durations: Indices) -> Floats:
    """The magnitudes of the lowest frequencies, zero first, with a row for each channel.

    Element `i` takes `durations[i]` to begin and stays open until its subtree has begun; each page
    lasts 1 in all. A channel's signal counts its open elements, so frequency zero is the share of the
    page that they cover. Phase is dropped: a part that has moved down the page is the same part.
    """
    clock = np.concatenate(([0], np.cumsum(durations)))  # In whole numbers, so no page's rounding reaches the next.
    starts = clock[outline.roots]
    zero, pace = starts[outline.pages], (BINS / (clock[outline.ends[outline.roots]] - starts))[outline.pages]
    steps = np.zeros((int(channels.max()) + 1, _WIDTH))
    _add_steps(steps, channels, (clock[:-1] - zero) * pace, 1)
    _add_steps(steps, channels, (clock[outline.ends] - zero) * pace, -1)
    signals = np.cumsum(steps[:, :BINS], axis=1)
    return np.abs(np.fft.rfft(signals)[:, :FREQUENCIES]) / BINS


def _add_steps(steps: Floats, channels: Indices, times: Floats, height: int) -> None:
    """How much each channel's average rises from one bin to the next, if it goes up by `height` at these times."""
    bins = times.astype(np.intp)
    late = (times - bins) * height
    places = channels * _WIDTH + bins
    np.add.at(steps.ravel(), places, height - late)
    np.add.at(steps.ravel(), places + 1, late)
