"""The fitted weights: small decision trees whose leaves are added up. `python -m benchmarks.weights` writes them.

`weights.json` has trees for four questions about a candidate:

- `first`: of the readings that compete for its text, does it come first? That is its rank.
- `text`: is its text wanted, in whatever reading?
- `wanted`: is it wanted as it is?
- `column`: given that it wins its text, is it a column that a person would keep?

The last three make its relevance. Each errs in its own way, so together they err less.
A tree is a weight, or `[feature, limit, tree if at most the limit, tree if above]`.
"""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unstencil.induction.candidates.candidate import Candidate
from unstencil.induction.selection.features import Features
from unstencil.induction.selection.ranks import constrain_ranks
from unstencil.induction.selection.relevance import constrain_relevance

_RELEVANCE = ("text", "wanted", "column")


class _Trees:
    def __init__(self, trees: Sequence[Any], columns: dict[str, int]) -> None:
        self._columns = columns
        self._nodes: list[tuple[int, float, int, int, float]] = []
        self._depth = 0
        self._roots = np.array([self._add(tree, 0) for tree in trees], np.int32)
        features, limits, lower, higher, weights = zip(*self._nodes, strict=True)
        self._features, self._next = np.array(features, np.int32), np.array([lower, higher], np.int32).T.ravel()
        self._limits, self._weights = np.array(limits, np.float32), np.array(weights)

    def _add(self, tree: Any, depth: int) -> int:
        self._depth = max(self._depth, depth)
        if not isinstance(tree, list):  # A leaf leads to itself, so all trees can be walked the same number of steps.
            self._nodes.append((0, 0.0, len(self._nodes), len(self._nodes), tree))
        else:
            feature, limit, *branches = tree
            lower, higher = (self._add(branch, depth + 1) for branch in branches)
            self._nodes.append((self._columns.setdefault(feature, len(self._columns)), limit, lower, higher, 0.0))
        return len(self._nodes) - 1

    def log_odds(self, table: NDArray[np.float32]) -> NDArray[np.float64]:
        at = np.tile(self._roots, (len(table), 1))
        offsets = np.arange(len(table), dtype=np.int32)[:, None] * table.shape[1]
        for _ in range(self._depth):
            at = self._next.take(2 * at + (table.take(offsets + self._features.take(at)) > self._limits.take(at)))
        return np.asarray(self._weights.take(at).sum(axis=1))


class Model:
    def __init__(self, weights: Mapping[str, Any]) -> None:
        self._columns: dict[str, int] = {}
        self._first = _Trees(weights["first"], self._columns)
        self._relevance = _Trees([tree for each in _RELEVANCE for tree in weights[each]], self._columns)

    def score(self, candidates: Sequence[Candidate], measured: Sequence[Features]) -> None:
        """Set each candidate's rank and relevance. A feature that it lacks is 0."""
        table = np.zeros((len(measured), len(self._columns) + 1), np.float32)
        column_of, spare = self._columns.get, len(self._columns)
        for row, features in zip(table, measured, strict=True):
            row[[column_of(name, spare) for name in features]] = list(features.values())
        chances = 1 / (1 + np.exp(-self._relevance.log_odds(table) / len(_RELEVANCE)))
        for each, rank, chance in zip(candidates, self._first.log_odds(table).tolist(), chances.tolist(), strict=True):
            each.rank, each.relevance = rank, chance
        known = {each: defaultdict(float, features) for each, features in zip(candidates, measured, strict=True)}
        constrain_ranks(known)
        constrain_relevance(known)


@cache
def fitted_model() -> Model:
    return Model(json.loads(files(__package__).joinpath("weights.json").read_text("utf-8")))
