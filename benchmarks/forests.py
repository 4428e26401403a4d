"""`vote_bound` and `assert_coverage`.

`python -m benchmarks.forests [TABLE ...]` prints the figures of docs/forests.md: the limits on the tables, or
with no table the CPU times.
"""

import sys
import time
from functools import partial

import numpy as np
from sklearn.datasets import make_blobs
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.model_selection import train_test_split

import boundkit as bk
from benchmarks.harness import Case, Work
from boundkit.formats.tables import read_dataset

SPLITS = 5


def _vote(rows: int, trees: int) -> Work:
    X, y = make_blobs(rows, 16, centers=26, cluster_std=4, random_state=0)
    forest = ExtraTreesClassifier(trees, bootstrap=True, max_leaf_nodes=4000, random_state=0).fit(X, y)
    return lambda: bk.vote_bound(forest, X, y)


def _coverage(m: int) -> Work:
    return lambda: bk.testing.assert_coverage(bk.bounds.binomial_test_set, m)


def cases() -> list[Case]:
    return [
        Case("vote_bound, 1,600 rows, 100 trees", "small", partial(_vote, 1600, 100)),
        Case("vote_bound, 16,000 rows, 100 trees", "usual", partial(_vote, 16_000, 100)),
        Case("vote_bound, 160,000 rows, 100 trees", "10x", partial(_vote, 160_000, 100), warm_up=False),
        Case("assert_coverage, m = 100", "usual", partial(_coverage, 100)),
        Case("assert_coverage, m = 1,000", "10x", partial(_coverage, 1000)),
    ]


def limits(X, y, seed):
    X, X_test, y, y_test = train_test_split(X, y, test_size=0.2, random_state=seed)
    forest = RandomForestClassifier(100, random_state=seed).fit(X, y)
    vote, held_out = bk.vote_bound(forest, X, y), bk.risk_bound(y_test, forest.predict(X_test))
    best_case = (np.sqrt(vote.both_wrong) + np.sqrt(vote.same_wrong)) ** 2
    return {
        "vote_bound": vote.upper,
        "no noise": best_case,
        "error": held_out.error,
        "held out": held_out.upper,
    }


def main(*tables):
    for data in map(read_dataset, tables):
        runs = [limits(data.X, data.y, seed) for seed in range(SPLITS)]
        for name in runs[0]:
            values = [run[name] for run in runs]
            print(f"{data.name}, {name}: {np.mean(values):.4f} ({min(values):.4f} to {max(values):.4f})")
    for case in [] if tables else cases():
        work, start = case.prepare(), time.process_time()
        work()
        print(f"{case.name}: {time.process_time() - start:.2f} s", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
