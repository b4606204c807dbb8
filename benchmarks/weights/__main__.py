"""Fit the weights with which induction scores its candidates, and write them into the package.

    python -m benchmarks.weights CORPUS... [--generated 80] [--folds 3] [--jobs 2]

Each CORPUS has `tables/SITE/pages/` and `tables/SITE/table.json`. With `--folds`, nothing is written: the websites are
dealt into that many folds, and each is scored with weights that were fitted on the others. It needs the extra `fit`.
"""

import argparse
import tempfile
from functools import partial
from importlib.resources import files
from multiprocessing import get_context
from pathlib import Path
from statistics import fmean

from benchmarks.generated_sites import site
from benchmarks.weights.fitting import as_json, fit
from benchmarks.weights.sites import examples_of, fold_of, score_of

_GENERATED_WEIGHT = 0.4
"""Generated sites teach ways of marking up a table, and little of what real sites surround it with."""


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path, nargs="+")
    parser.add_argument("--generated", type=int, default=80, help="how many generated sites to add")
    parser.add_argument("--folds", type=int)
    parser.add_argument("--jobs", type=int, default=2)
    args = parser.parse_args()
    folders = [each.parent for corpus in args.corpus for each in sorted(corpus.glob("tables/*/table.json"))]
    with get_context("spawn").Pool(args.jobs) as pool, tempfile.TemporaryDirectory() as scratch:
        real = dict(zip(folders, pool.map(examples_of, folders, 1), strict=True))
        made = pool.map(examples_of, [site(seed).write(Path(scratch)) for seed in range(args.generated)], 1)
        generated = [(example, _GENERATED_WEIGHT * weight) for own in made for example, weight in own]
        if args.folds:
            _cross_validate(real, generated, args.folds, pool)
            return
    weights = fit([pair for own in real.values() for pair in own] + generated)
    files("unstencil.induction.selection").joinpath("weights.json").write_text(as_json(weights))
    print(f"Fitted on {len(real)} real sites and {args.generated} generated ones.")


def _cross_validate(real, generated, folds, pool):
    scores = []
    for fold in range(folds):
        tested = [folder for folder in real if fold_of(folder.name, folds) == fold]
        weights = fit([pair for folder, own in real.items() if folder not in tested for pair in own] + generated)
        scores += pool.map(partial(score_of, weights=weights), tested)
    for measure in ("found", "clean", "named"):
        print(measure, f"{fmean(value for each in scores if (value := getattr(each, measure)) is not None):.3f}")


if __name__ == "__main__":
    main()
