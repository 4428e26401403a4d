"""The unit of work: one network, fitted on one set of rows."""

import warnings
import zlib
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from threadpoolctl import ThreadpoolController

from boundkit.arrays import Integers
from boundkit.empirical.features import Features
from boundkit.learn import PNDClassifier

Scores = NDArray[np.float32]


class Task(NamedTuple):
    """Rows to learn from and rows to score."""

    X_train: Features
    y_train: Integers
    X_scored: Features
    seed: int


class Network(NamedTuple):
    hidden: int  # 0 for a linear one
    columns: tuple[tuple[int, ...], ...]  # the code's columns that its outputs learn
    softmax: bool = False


class Outputs(NamedTuple):
    scores: Scores  # rows × columns, in [-1, 1]
    training_errors: Scores  # one for each column


@cache
def settings() -> dict[str, object]:
    """Every network is trained as `PNDClassifier` trains its own by default."""
    defaults = PNDClassifier().get_params()
    return {name: defaults[name] for name in ("activation", "alpha", "solver", "max_iter")}


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def fit(task: Task, network: Network) -> Outputs:
    bits = np.array(network.columns).T[task.y_train]
    used = bits.all(axis=1)
    X, bits = task.X_train[used], bits[used] > 0
    targets = task.y_train if network.softmax else bits[:, 0] if bits.shape[1] == 1 else bits
    # The seed depends on what is learnt, not on the order of work: any schedule gives the same result.
    seed = zlib.crc32(repr(network).encode(), task.seed)
    model = MLPClassifier((network.hidden,) if network.hidden else (), random_state=seed, **settings())

    def scores(rows: Features) -> Scores:
        probabilities = model.predict_proba(rows)[:, -bits.shape[1] :]
        return np.asarray(2 * probabilities - 1, dtype=np.float32)

    # More threads would round sums differently. The iterations are a budget, and using it up is no fault.
    with (
        _thread_pools().limit(limits=1),
        warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
    ):
        model.fit(X, targets)
        return Outputs(scores(task.X_scored), ((scores(X) > 0) != bits).mean(axis=0, dtype=np.float32))
