"""The candidates for one table as numbers: their features, which of them overlap, and what the truth says of each."""

import numpy as np
from scipy import sparse

FINE = 0.5
"""The worth of what is no fault to show, such as the page's picture."""
_OVERLAP = 0.15


class Example:
    """It keeps nothing of the pages, so those of hundreds of sites fit in memory."""

    def __init__(self, survey, items):
        """`items` has the worth of each column or list of the truth, and how well each candidate agrees with it."""
        self.names = sorted({name for each in survey.features for name in each})
        self.table = _table(survey.features, self.names)
        claimed, sizes = _claimed(survey.candidates)
        self.rivals = _rivals(claimed, sizes)
        self.worth = np.max([worth * np.clip((each - 0.3) / 0.4, 0, 1) for worth, each in items] or [0], axis=0)
        self.worth = self.worth + np.zeros(len(survey.candidates))
        """For each candidate, how much a person wants it as a column."""
        wanted = claimed.multiply((self.worth * (self.worth >= FINE))[:, None]).max(axis=0).toarray().ravel()
        self.share_wanted = claimed @ (wanted * sizes) / np.maximum(claimed @ sizes, 1)
        """For each candidate, how much of its text is that of columns which a person wants."""
        self.contests = list(self._contests(items, claimed @ sizes > 0))
        """For each item: the right candidates, those that would take its text from them, and its weight."""

    def _contests(self, items, has_text):
        wanted = np.zeros(len(self.worth), bool)
        for worth, agreements in items:
            wanted |= (worth == 1) & (agreements > max(0.6, agreements.max() - 0.1))
        for worth, agreements in items:
            right = np.flatnonzero(has_text & (agreements > max(0.6, agreements.max() - 0.05)))
            if len(right):
                rivals = self.rivals[[right[agreements[right].argmax()]]].toarray().ravel()
                wrong = np.flatnonzero(rivals & ~wanted & (agreements < agreements.max() - 0.1))
                if len(wrong) and (worth == 1 or not (rivals & wanted).any()):
                    yield right, wrong, worth**2

    def winners(self, ranks):
        """Whether each candidate keeps its text when they choose in the order of these ranks."""
        won, starts, rivals = np.zeros(len(ranks), bool), self.rivals.indptr, self.rivals.indices
        for number in np.argsort(-ranks):
            won[number] = not won[rivals[starts[number] : starts[number + 1]]].any()
        return won


def _table(measured, names):
    columns = {name: n for n, name in enumerate(names)}
    table = np.zeros((len(measured), len(names)), dtype=np.float32)
    for row, features in zip(table, measured, strict=True):
        row[[columns[name] for name in features]] = list(features.values())
    return sparse.csr_array(table)


def _claimed(candidates):
    """The text is divided wherever a claim begins or ends. Which pieces each candidate claims, and their sizes."""
    claims = [(n, start, end) for n, each in enumerate(candidates) for _, start, end in each.claims if start < end]
    owners, starts, ends = np.array(claims, int).reshape(-1, 3).T
    edges = np.unique([-2, -1, *starts, *ends])
    firsts = np.searchsorted(edges, starts)
    counts = np.searchsorted(edges, ends) - firsts
    pieces = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts - firsts, counts)
    shape = (len(candidates), len(edges) - 1)
    return sparse.csr_array((np.ones(len(pieces)), (np.repeat(owners, counts), pieces)), shape).sign(), np.diff(edges)


def _rivals(claimed, sizes):
    shared, own = (claimed.multiply(sizes).tocsr() @ claimed.T).tocoo(), claimed @ sizes
    kept = shared.data > _OVERLAP * np.minimum(own[shared.row], own[shared.col])
    return sparse.csr_array((kept[kept], (shared.row[kept], shared.col[kept])), shared.shape)
