"""What the functions that need no store return."""

from __future__ import annotations

import weakref
from collections.abc import Generator
from contextlib import ExitStack
from typing import Generic, Self, TypeVar

from unstencil.model import Summary

T = TypeVar("T")


class Lines(Generic[T]):
    """An iterator over lines in input order. `summary` is complete once they have all been read."""

    summary: Summary

    def __init__(self, lines: Generator[T], summary: Summary, resources: ExitStack | None = None) -> None:
        self._lines = lines
        self._release = weakref.finalize(self, (resources or ExitStack()).close)
        self.summary = summary

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> T:
        return next(self._lines)

    def close(self) -> None:
        """Stop early, and end any worker processes."""
        self._lines.close()
        self._release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()
