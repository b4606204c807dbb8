"""CPU time as a multiple of lxml's bare parse. It needs Linux.

A virtual machine's speed can change by half from one second to the next, and differ between cores. So the work and
the parse are held to one core, and take turns on it for as long as the work lasts.
"""

import itertools
import multiprocessing
import os
import resource
import signal
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from lxml import etree

WORK_SECONDS, PARSE_SECONDS = 0.1, 0.025
WARM_UP_PAGES = 2
"""Parsed first in each turn and not counted, since the work has emptied the processor's caches."""


def cpu_seconds(run: Callable[[], object]) -> float:
    """Of the processes that `run` starts and waits for."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def times_parse(work: Callable[[], object], bodies: Sequence[bytes]) -> float:
    """The work is done in a fork of this process. The parse reads no file, and frees each tree at once."""
    fork = multiprocessing.get_context("fork").Process(target=work)
    pages, turns = itertools.cycle(bodies), []

    def by_turns() -> None:
        fork.start()
        while fork.is_alive():
            os.kill(fork.pid, signal.SIGSTOP)
            try:
                turns.append(_parse_for_a_turn(pages))
            finally:
                os.kill(fork.pid, signal.SIGCONT)
            fork.join(WORK_SECONDS)

    with _on_one_core():
        seconds = cpu_seconds(by_turns)
    if fork.exitcode:
        sys.exit(f"This ended with status {fork.exitcode}: {work}")
    parsed, spent = map(sum, zip(*turns, strict=True))
    return (seconds / sum(map(len, bodies))) / (spent / parsed)


def _parse_for_a_turn(pages: Iterator[bytes]) -> tuple[int, float]:
    """Bytes and seconds."""
    parser = etree.HTMLParser()
    for body in itertools.islice(pages, WARM_UP_PAGES):
        etree.fromstring(body, parser)
    parsed, start = 0, time.process_time()
    while (spent := time.process_time() - start) < PARSE_SECONDS:
        etree.fromstring(body := next(pages), parser)
        parsed += len(body)
    return parsed, spent


@contextmanager
def _on_one_core() -> Iterator[None]:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)
