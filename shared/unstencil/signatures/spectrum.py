"""A page as a signal with many channels, and its Fourier transform."""

from __future__ import annotations

import numpy as np

from unstencil.signatures.hashing import Floats
from unstencil.signatures.outline import Indices

BINS = 32
FREQUENCIES = 4


def spectrum(channels: Indices, ends: Indices, durations: Floats) -> Floats:
    """The magnitudes of the lowest frequencies, zero first, with a row for each channel.

    Element `i` takes `durations[i]` to begin and stays open until element `ends[i]` begins; the page
    lasts 1 in all. A channel's signal counts its open elements, so frequency zero is the share of the
    page that they cover. Phase is dropped: a part that has moved down the page is the same part.
    """
    clock = np.concatenate(([0], np.cumsum(durations)))
    clock *= BINS / clock[-1]
    signals = np.cumsum(_steps(channels, clock[:-1]) - _steps(channels, clock[ends]), axis=1)[:, :BINS]
    return np.abs(np.fft.rfft(signals)[:, :FREQUENCIES]) / BINS


def _steps(channels: Indices, times: Floats) -> Floats:
    """How much each channel's average rises from one bin to the next, if it goes up by 1 at these times."""
    width = BINS + 2  # room for a step at the very end
    size = (int(channels.max()) + 1) * width
    bins = times.astype(np.intp)
    late = times - bins
    places = channels * width + bins
    steps = np.bincount(places, 1 - late, size) + np.bincount(places + 1, late, size)
    return steps.astype(np.float64, copy=False).reshape(-1, width)
