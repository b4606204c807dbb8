"""What the functions return."""

from __future__ import annotations

import weakref
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack
from functools import cached_property, partial
from typing import Generic, Self, TypeVar

from unstencil.model import PageLine, Summary
from unstencil.store import Template, events, jobs, placements, templates, wrappers
from unstencil.store.events import Event
from unstencil.store.homes import Home
from unstencil.store.lines import LineReader
from unstencil.wrappers import Wrapper

T = TypeVar("T")


class Result:
    """A finished run of `extract`. Iterating gives the run's page lines, in input order.

    Lines and tables are streamed from the store, and may be read again and again until it is closed.
    """

    def __init__(self, reader: LineReader, job: int, feed_start: int, resources: ExitStack) -> None:
        self._reader = reader
        self._job = job
        self._feed_start = feed_start
        # Tied to the reader, which templates and iterators hold too: they may outlive this object.
        self._release = weakref.finalize(reader, resources.close)
        with reader.store.read(reader.collection) as scope:
            self.summary: Summary = jobs.summary(scope, job)
            """What became of this run's inputs."""

    def __iter__(self) -> Iterator[PageLine]:
        return self._reader.of_job(self._job)

    def __len__(self) -> int:
        return self.summary.pages

    def all_lines(self) -> Iterator[PageLine]:
        """Every page of the store, earlier runs' included, in order of arrival."""
        return self._reader.of_collection()

    def earlier_pages_revised(self) -> int:
        """For the command's summary: how many pages that are not this run's got a new record during it."""
        revised: set[str | None] = set()
        position = self._feed_start
        while position:
            lines, position = self._reader.feed(position)
            if not lines:
                break
            revised.update(line.id for line in lines if line.status == "extracted" and line.revision != 1)
        return len(revised.difference(line.id for line in self)) if revised else 0

    def events(self) -> list[Event]:
        """For the command's summary: the open events, and the repairs that were made during this run."""
        with self._reader.store.read(self._reader.collection) as scope:
            start = jobs.get(scope, self._job).created_at
            found = events.listing(scope)
        return [one for one in found if one.is_open or (one.kind == "repaired" and one.created_at >= start)]

    @cached_property
    def templates(self) -> Sequence[Template]:
        """Every template of the store, largest first."""
        reader = self._reader
        with reader.store.read(reader.collection) as scope:
            listed = templates.largest_first(scope)
        return tuple(
            Template(
                *one,
                partial(_wrapper, reader, one.id),
                partial(reader.of_template, one.id),
                partial(_home, reader, one.id),
                reader.all_fields,
            )
            for one in listed
        )

    def close(self) -> None:
        """Let go of the store, and remove it if it is temporary."""
        self._release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        counts = ", ".join(f"{pages} {status}" for status, pages in self.summary.statuses.items())
        return f"<Result of {len(self)} pages: {counts}>"


def _wrapper(reader: LineReader, template: str) -> Wrapper | None:
    with reader.store.read(reader.collection) as scope:
        stored = wrappers.in_use(scope, [template]).get(template)
    return Wrapper.from_json(stored.content, f"the wrapper of {template}") if stored and stored.content else None


def _home(reader: LineReader, template: str) -> Home:
    with reader.store.read(reader.collection) as scope:
        return placements.home(scope, template)


class Lines(Generic[T]):
    """An iterator over lines in input order. `summary` is complete once they have all been read."""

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
