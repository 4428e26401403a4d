"""The limit on any classifier's error, beside two lines of scipy."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd
from scipy.stats import beta

import boundkit as bk
from benchmarks.harness import Case, Work, command
from boundkit.arrays import Array

_ROWS = {"small": 5_000, "usual": 50_000, "10x": 500_000}
_CLASSES = {"small": 100, "usual": 1_000, "10x": 10_000}
_PEER = "argmax and beta.ppf"
_SCRIPT = """
import numpy as np, scipy.stats
{load}
wrong = int((scores.argmax(axis=1) != y).sum())
print(scipy.stats.beta.ppf(0.95, wrong + 1, len(y) - wrong))
"""
_LOADERS = {
    "npz": "y, scores = np.load('saved.npz').values()",
    "csv": "import pandas; rows = pandas.read_csv('saved.csv'); y = rows.pop('label'); scores = rows.values",
}


def _logits(rows: int, k: int) -> tuple[Array, Array]:
    """Wrong on about a quarter of the rows with 1,000 classes."""
    rng = np.random.default_rng(0)
    y, scores = rng.integers(k, size=rows), rng.standard_normal((rows, k), dtype=np.float32)
    scores[np.arange(rows), y] += 4
    return y, scores


def _clopper_pearson(y: Array, scores: Array) -> float:
    wrong = int((scores.argmax(axis=1) != y).sum())
    return float(beta.ppf(0.95, wrong + 1, len(y) - wrong))


def _in_python(call: Callable[..., object], rows: int, k: int) -> tuple[Work, Work]:
    y, scores = _logits(rows, k)
    return partial(call, y, scores), partial(_clopper_pearson, y, scores)


def _audit(y: Array, scores: Array) -> str:
    return str(bk.audit_outputs(scores, y, columns="classes"))


def _as_a_code(k: int) -> Work:
    y, scores = _logits(50_000, k)
    code = bk.reductions.make_code("one_per_class", k)
    return partial(bk.audit_outputs, scores, y, code=code, threshold=3)


def _from_a_file(ending: str, rows: int, k: int) -> tuple[Work, Work]:
    y, scores = _logits(rows, k)
    if ending == "npz":
        np.savez("saved.npz", labels=y, logits=scores)
    else:
        pd.DataFrame(scores).assign(label=y).to_csv("saved.csv", index=False, float_format="%.5f")
    script = [sys.executable, "-c", _SCRIPT.format(load=_LOADERS[ending])]
    return command("risk", f"saved.{ending}"), partial(
        subprocess.run, script, capture_output=True, check=True
    )


def cases() -> Iterator[Case]:
    for size, rows in _ROWS.items():
        k = _CLASSES[size]
        name = f"risk_bound, {rows:,} × 1,000 logits"
        yield Case(name, size, partial(_in_python, bk.risk_bound, rows, 1000), _PEER)
        name = f"audit_outputs, 50,000 × {k:,} logits"
        yield Case(name, size, partial(_in_python, _audit, 50_000, k), _PEER, warm_up=False)
        # Ten times 50,000 × 1,000 logits is past the size of a file that is read.
        for ending, width in [("npz", 100 if size == "10x" else 1000), ("csv", 10)]:
            name = f"boundkit risk, {rows:,} × {width:,} logits in a .{ending}"
            yield Case(name, size, partial(_from_a_file, ending, rows, width), f"a script with {_PEER}")
    # Up to 200 classes an audit also finds each class's exact worst case.
    for size, k in (("small", 100), ("usual", 200), ("10x", 1_000)):
        name = f"audit_outputs, 50,000 × {k:,} logits as a one-per-class code"
        yield Case(name, size, partial(_as_a_code, k), warm_up=False)
