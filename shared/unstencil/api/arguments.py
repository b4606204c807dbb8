"""The arguments that all the functions share."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from typing import TypeAlias

from unstencil.documents import Source, read_sources
from unstencil.model import Input, Page, Progress

Sources: TypeAlias = Source | Iterable[Source]
OnProgress: TypeAlias = Callable[[Progress], None]


def read(sources: Sources) -> Iterator[Input]:
    return read_sources([sources] if isinstance(sources, str | bytes | os.PathLike | Page) else sources)


def quietly(_progress: Progress) -> None:
    """Where progress goes when nobody asked for it."""
