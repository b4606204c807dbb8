"""Unit vectors as the rows of one matrix, so that a single product compares a batch with them all."""

from __future__ import annotations

from typing import Generic

import numpy as np
from numpy.typing import NDArray

from unstencil.grouping.values import Id
from unstencil.signatures import DIMENSIONS, Signature


class Directions(Generic[Id]):
    def __init__(self) -> None:
        self.ids: list[Id] = []
        self.rows: dict[Id, int] = {}
        self._buffer = np.empty((0, DIMENSIONS), np.float32)

    @property
    def matrix(self) -> NDArray[np.float32]:
        """Row `i` is the direction of `ids[i]`."""
        return self._buffer[: len(self.ids)]

    def __getitem__(self, id: Id) -> Signature:
        direction: Signature = self._buffer[self.rows[id]]
        return direction

    def put(self, id: Id, vector: Signature) -> None:
        if id not in self.rows:
            if len(self.ids) == len(self._buffer):
                self._grow()
            self.rows[id] = len(self.ids)
            self.ids.append(id)
        np.divide(vector, np.sqrt(vector @ vector), out=self._buffer[self.rows[id]])

    def remove(self, id: Id) -> None:
        """The last row fills the gap."""
        row, last = self.rows.pop(id), self.ids.pop()
        if last != id:
            self._buffer[row] = self._buffer[len(self.ids)]
            self.ids[row], self.rows[last] = last, row

    def _grow(self) -> None:
        buffer = np.empty((2 * len(self.ids) + 1, DIMENSIONS), np.float32)
        buffer[: len(self.ids)] = self.matrix
        self._buffer = buffer
