"""Cutting a stream into pieces of work. The cuts depend on the stream alone, never on timing."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from unstencil.model import Input, Page

T = TypeVar("T")

BATCH_PAGES = 64
"""Enough to make a transaction's or a message's cost small beside the pages'."""
BATCH_BYTES = 8 << 20


def batched(items: Iterable[T], weigh: Callable[[T], tuple[int, int]]) -> Iterator[list[T]]:
    """Each batch ends with the item that fills it. `weigh` gives an item's pages and bytes."""
    batch: list[T] = []
    pages = size = 0
    for item in items:
        batch.append(item)
        more_pages, more_size = weigh(item)
        pages, size = pages + more_pages, size + more_size
        if pages >= BATCH_PAGES or size >= BATCH_BYTES:
            yield batch
            batch, pages, size = [], 0, 0
    if batch:
        yield batch


def input_batches(inputs: Iterable[Input]) -> Iterator[list[Input]]:
    return batched(inputs, lambda input: (1, body_size(input)))


def body_size(input: Input) -> int:
    return len(input.body) if isinstance(input, Page) else 0
