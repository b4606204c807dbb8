"""A thread that carries a spool's batches to the gateway, whenever it takes them."""

from __future__ import annotations

import math
import threading
import time
from collections import Counter
from pathlib import Path

from unstencil.client.connection import Busy, Connection, Down, GatewayError, log, pauses
from unstencil.client.spool import Spool
from unstencil.client.uploads import Receipt, upload

BATCH_SECONDS = 5.0
"""How long a page waits for its batch to fill."""
CLOSING_SECONDS = 60.0
"""How long the end waits for a gateway that is busy or silent, since it last took a batch."""
_SECONDS_BETWEEN_LOOKS = 0.5


class Courier:
    """`counts` has `sent` and `too_large` pages, `jobs`, and `retries`. Any thread may read it."""

    def __init__(self, spool: Spool, connection: Connection, collection: str) -> None:
        self._spool = spool
        self._connection = connection
        self._path = f"/v1/collections/{collection}/jobs"
        self.counts = dict.fromkeys(("sent", "too_large", "jobs", "retries"), 0)
        self._refusals: Counter[Path] = Counter()
        self._trouble: str | None = None
        self._pauses = pauses()
        self._closing = threading.Event()
        self._moved = time.monotonic()
        self._thread = threading.Thread(target=self._run, name="unstencil-courier", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def close(self) -> None:
        """No more pages will come. What is left is sent, unless the gateway is down or refuses."""
        self._spool.seal()
        self._moved = time.monotonic()
        self._closing.set()

    def is_done(self, seconds: float) -> bool:
        """Whether there is no more to wait for, after at most so long."""
        self._thread.join(seconds)
        return not self._thread.is_alive() or self._patience() <= 0

    def _patience(self) -> float:
        return self._moved + CLOSING_SECONDS - time.monotonic() if self._closing.is_set() else math.inf

    def _run(self) -> None:
        while True:
            is_last = self._closing.is_set()
            error = self._send_all()
            if isinstance(error, Busy):
                if (pause := error.retry_after or next(self._pauses)) > self._patience():
                    break
                (time.sleep if is_last else self._closing.wait)(pause)
            elif is_last:
                break
            elif error:
                self._closing.wait(getattr(error, "retry_after", None) or next(self._pauses))
            else:
                self._closing.wait(_SECONDS_BETWEEN_LOOKS)
        self._connection.close()

    def _send_all(self) -> GatewayError | OSError | None:
        """Returns what stopped it. A batch that was refused goes to the back, so that it holds up no other."""
        batch = None
        try:
            if not self._trouble:
                self._spool.seal(older_than=BATCH_SECONDS)
            for batch in sorted(self._spool.batches(), key=self._refusals.__getitem__):
                self._send(batch)
        except (GatewayError, OSError) as error:
            if batch and not isinstance(error, Busy | Down):
                self._refusals[batch] += 1
            self._note(error)
            return error
        self._trouble = None
        return None

    def _send(self, batch: Path) -> None:
        with self._spool.taken(batch) as pages:
            # The file's name is the key, so it holds in whichever crawl sends the batch.
            receipts = list(upload(self._connection, self._path, pages, batch.stem)) if pages else []
        for receipt in receipts:
            self._count(receipt)

    def _count(self, receipt: Receipt) -> None:
        self._moved, self._pauses = time.monotonic(), pauses()
        self.counts["sent"] += receipt.inputs - len(receipt.unsent)
        self.counts["jobs"] += bool(receipt.job)
        self.counts["too_large"] += len(receipt.unsent)
        for page in receipt.unsent.values():
            log.error("%r was left out: %s.", page.name, page.reason)

    def _note(self, error: GatewayError | OSError) -> None:
        """An outage is logged once, however long it lasts."""
        self.counts["retries"] += 1
        trouble = str(error) if isinstance(error, GatewayError) else f"The spool cannot be read: {error}."
        if trouble != self._trouble:
            tell = log.warning if isinstance(error, Busy | Down) else log.error
            tell("%s Pages wait in %s.", trouble, self._spool.folder)
        self._trouble = trouble
