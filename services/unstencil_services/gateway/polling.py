"""Long polling. The store is asked again and again, because the answer may be written by any process anywhere."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import TypeVar

from unstencil_services.gateway.context import gateway

T = TypeVar("T")

MAX_WAIT_SECONDS = 60
RETRY_AFTER = {"Retry-After": "1"}
_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.02, 0.5


def poll(read: Callable[[], T], is_final: Callable[[T], bool], seconds: float) -> T:
    """The first final answer, or the last one within the time. With no thread to spare, it is the first answer."""
    started = time.monotonic()
    answer = read()
    with gateway().polls.offered() as may_wait:
        while may_wait and not is_final(answer):
            waited = time.monotonic() - started
            left = min(seconds, MAX_WAIT_SECONDS) - waited
            # A pause in proportion to the wait so far keeps a short job quick, and a long one cheap.
            if left <= 0 or gateway().stopping.wait(min(left, _SHORTEST_PAUSE + waited / 10, _LONGEST_PAUSE)):
                break
            answer = read()
    return answer
