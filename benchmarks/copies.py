"""How often an audit's limit holds on copied rows, and how often chance repeats are taken for copies.

`python -m benchmarks.copies [TABLE ...]` prints the figures of docs/benchmarks.md.
"""

import sys
import time

import numpy as np

import boundkit as bk
from boundkit.empirical.held_out.copies import firsts, originals, shares_rows
from boundkit.formats.tables import read_dataset

ROWS, RUNS = 600, 100
FEATURES = {
    "5 normal": lambda rng, rows: rng.normal(size=(rows, 5)),
    "8 of 10 values": lambda rng, rows: rng.integers(10, size=(rows, 8)),
    "4 of 10 values": lambda rng, rows: rng.integers(10, size=(rows, 4)),
    "4 of 4 values": lambda rng, rows: rng.integers(4, size=(rows, 4)),
    "12 bits": lambda rng, rows: rng.integers(2, size=(rows, 12)),
    "3 bits": lambda rng, rows: rng.integers(2, size=(rows, 3)),
}
OTHER_HONEST = {
    "one-hot": lambda rng, rows: np.hstack([np.eye(4)[rng.integers(4, size=rows)] for _ in range(3)]),
    "rounded": lambda rng, rows: rng.normal(size=(rows, 2)).round(1),
    "skewed": lambda rng, rows: np.c_[rng.lognormal(0, 2, rows), rng.integers(3, size=(rows, 3))],
    "counts": lambda rng, rows: rng.poisson(0.3, size=(rows, 6)),
    "Zipf": lambda rng, rows: rng.zipf(2, size=(rows, 3)),
    "correlated": lambda rng, rows: (2 * rng.normal(size=(rows, 1)) + rng.normal(size=(rows, 6)) / 3).round(),
}
COPYING = {
    "five times": lambda rng, y: np.tile(np.arange(ROWS), 5),
    "twice": lambda rng, y: np.tile(np.arange(ROWS), 2),
    "a tenth twice": lambda rng, y: np.r_[:ROWS, : ROWS // 10],
    "a third twice": lambda rng, y: np.r_[:ROWS, : ROWS // 3],
    "resampled": lambda rng, y: rng.integers(ROWS, size=5 * ROWS),
    "a class oversampled": lambda rng, y: np.r_[:ROWS, rng.choice(np.flatnonzero(y == 0), ROWS)],
}


def coverage(features, copying):
    """On three random labels every classifier errs 2/3."""
    held = 0
    for run in range(RUNS):
        rng = np.random.default_rng(run)
        X, y = features(rng, ROWS), rng.integers(3, size=ROWS)
        source = rng.permutation(copying(rng, y))
        report = bk.audit_dataset(X[source], y[source], learner="tree", codes=[], seed=run)
        limit = report.schemes["max_win"].error_upper
        held += limit is None or limit >= 2 / 3
    return held / RUNS


def alarms(X, y, rng):
    """Whether the rows are taken for copies, and whether a random third is taken for training rows."""
    test, train = np.split(rng.permutation(len(y)), [len(y) // 3])
    leaked = shares_rows(X[test], y[test], X[train], y[train], drawn_alike=True)
    return np.array([len(firsts(originals(X, y))) < len(y), leaked], dtype=int)


def honest_tables(features, rng):
    """With labels that are noise, a smooth function of the row, and an erratic one."""
    for rows in [60, 600, 6000] * (RUNS // 2):
        X = features(rng, rows)
        weighted = X @ np.arange(1, X.shape[1] + 1)
        smooth = np.digitize(weighted, np.quantile(weighted, [1 / 3, 2 / 3]))
        yield X, (rng.integers(3, size=rows), smooth, np.rint(10 * weighted).astype(int) % 3)


def main(*tables):
    rng = np.random.default_rng(0)
    for name, features in FEATURES.items():
        print(name, {how: coverage(features, copying) for how, copying in COPYING.items()}, flush=True)
    for name, features in (FEATURES | OTHER_HONEST).items():
        found = [[alarms(X, y, rng) for y in labels] for X, labels in honest_tables(features, rng)]
        print(f"{name}, false alarms in {len(found)} tables: {np.sum(found, axis=0).tolist()}", flush=True)
    for data in map(read_dataset, tables):
        y = np.unique(data.y, return_inverse=True)[1]
        print(f"{data.name}, in {RUNS} splits: {sum(alarms(data.X, y, rng) for _ in range(RUNS))}")
    X, y, start = rng.integers(3, size=(200_000, 16)), rng.integers(3, size=200_000), time.process_time()
    originals(X, y)
    print(f"200,000 rows of 16 features with chance repeats: {time.process_time() - start:.1f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
