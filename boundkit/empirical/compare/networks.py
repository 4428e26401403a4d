"""The unit of work: a batch of networks of one shape, each fitted alone on one set of rows.

The model, its start, its loss and its stopping rule are those of scikit-learn's `MLPClassifier` as
`PNDClassifier` sets it. A study fits thousands, and a batch shares each matrix product among them.
"""

import math
import zlib
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController
lazy from scipy import sparse

from boundkit.arrays import Array, Booleans, Integers, Rows, distinct_rows
from boundkit.empirical.compare.lbfgs import minimise

SETTINGS = {"alpha": 0.1, "max_iter": 200, "tol": 1e-4}
_ACTIVATIONS_IN_CACHE = 2**18
# Smaller odds change no sum, and their products underflow, which is slow. Greater ones overflow.
_LEAST_LOGIT, _GREATEST_LOGIT = -30, 80

Scores = NDArray[np.float32]


class Task(NamedTuple):
    """Rows to learn from and rows to score."""

    X_train: Rows
    y_train: Integers
    X_scored: Rows
    seed: int


class Batch(NamedTuple):
    """A network for each column; or one network for them all, with logistic or softmax outputs."""

    hidden: int  # tanh units, or 0 for a linear network
    columns: tuple[tuple[int, ...], ...]
    kind: Literal["separate", "logistic", "softmax"] = "separate"

    @property
    def networks(self) -> int:
        return len(self.columns) if self.kind == "separate" else 1


class Outputs(NamedTuple):
    scores: Scores  # rows × columns, in [-1, 1]
    training_errors: Scores  # one for each column


class _Block(NamedTuple):
    """Training rows that the same networks learn from."""

    users: Booleans
    X: Rows
    signs: Array  # networks × outputs × rows


class Networks:
    """A batch's networks on a task. Each has one row of weights, in which a unit's bias follows its own."""

    def __init__(self, task: Task, batch: Batch) -> None:
        self.task, self.batch = task, batch
        self.code = np.array(batch.columns, np.float32).reshape(batch.networks, -1, len(batch.columns[0]))
        widths = [task.X_train.shape[1], *[batch.hidden] * (batch.hidden > 0), self.code.shape[1]]
        self.shapes = [(units, inputs + 1) for inputs, units in pairwise(widths)]
        penalties = [np.tile([SETTINGS["alpha"]] * (size - 1) + [0], units) for units, size in self.shapes]
        self.penalties = np.concatenate(penalties, dtype=np.float32)
        self.block_rows = max(_ACTIVATIONS_IN_CACHE // (batch.networks * max(widths[1:])), 64)
        self.blocks = list(self._blocks())
        self.rows = np.sum([block.users * block.X.shape[0] for block in self.blocks], 0, dtype=np.float32)

    def _blocks(self) -> Iterator[_Block]:
        X, y, users = self.task.X_train, self.task.y_train, self.code[:, 0].T != 0
        leaders, group = distinct_rows(users)
        for number, leader in enumerate(leaders):
            if (using := users[leader]).any():
                rows = np.flatnonzero(group[y] == number)
                for some in np.array_split(rows, -(-len(rows) // self.block_rows)):
                    signs = self.code[using].take(y[some], axis=2)
                    yield _Block(using, _with_ones(X[some]).astype(np.float32), signs)

    def start(self) -> Array:
        """Glorot's. A seed depends on what is learnt, so any order of work gives the same result."""
        reach = np.concatenate([np.full(n * size, np.sqrt(6 / (n + size - 1))) for n, size in self.shapes])
        seeds = (zlib.crc32(columns.tobytes(), self.task.seed) for columns in self.code)
        return np.array([np.random.default_rng(seed).uniform(-reach, reach) for seed in seeds], np.float32)

    def _second_layer(self, weights: Array) -> Array:
        return weights[:, math.prod(self.shapes[0]) :].reshape(-1, *self.shapes[1])

    def _forward(self, weights: Array, X: Rows) -> tuple[Array, Array]:
        """The first layer's values and the logits, as networks × units × rows."""
        first = weights[:, : math.prod(self.shapes[0])].reshape(-1, X.shape[1])
        values = (first @ X.T).reshape(len(weights), -1, X.shape[0])
        if not self.batch.hidden:
            return values, values
        second = self._second_layer(weights)
        return values, second[..., :-1] @ np.tanh(values, out=values) + second[..., -1:]

    def _block_loss(self, weights: Array, X: Rows, signs: Array) -> tuple[Array, Array]:
        """The log loss, summed over the rows, and its gradient."""
        values, logits = self._forward(weights, X)
        losses, errors = (_softmax_loss if self.batch.kind == "softmax" else _logistic_loss)(logits, signs)
        count, rows = len(weights), X.shape[0]
        if not self.batch.hidden:
            return losses, (errors.reshape(-1, rows) @ X).reshape(count, -1)
        second = np.concatenate([errors @ values.mT, errors.sum(axis=2, keepdims=True)], axis=2)
        back = self._second_layer(weights)[..., :-1].mT
        # With one output its weights can multiply the sums over the rows, which is much less work.
        before, after = (errors, back) if back.shape[2] == 1 else (back @ errors, 1)
        np.subtract(1, np.square(values, out=values), out=values)
        values *= before
        first = (values.reshape(-1, rows) @ X).reshape(count, *self.shapes[0]) * after
        return losses, np.concatenate([first.reshape(count, -1), second.reshape(count, -1)], axis=1)

    def loss(self, which: Integers, weights: Array) -> tuple[Array, Array]:
        """The penalised mean loss of these networks, and its gradient."""
        gradients = self.penalties * weights
        losses = np.vecdot(gradients, weights) / 2
        for users, X, signs in self.blocks:
            if (using := users[which]).any():
                some = slice(None) if using.all() else using
                places = users.cumsum()[which[some]] - 1
                loss, gradient = self._block_loss(weights[some], X, signs[places])
                losses[some] += loss
                gradients[some] += gradient
        return losses / self.rows[which], gradients / self.rows[which, None]

    def _scores(self, weights: Array, X: Rows) -> Array:
        """2p - 1, as networks × outputs × rows."""
        logits = self._forward(weights, X)[1]
        return 2 * _softmax(logits)[0] - 1 if self.batch.kind == "softmax" else np.tanh(logits / 2)

    def outputs(self, weights: Array) -> Outputs:
        X, mistakes = self.task.X_scored, np.zeros(self.code.shape[:2], dtype=np.float32)
        for users, rows, signs in self.blocks:
            mistakes[users] += ((self._scores(weights[users], rows) > 0) != (signs > 0)).sum(axis=2)
        # These stay doubles, since a new row may be far out of range.
        blocks = (X[start : start + self.block_rows] for start in range(0, X.shape[0], self.block_rows))
        scores = np.concatenate([self._scores(weights, _with_ones(rows)) for rows in blocks], axis=2)
        return Outputs(
            scores.reshape(-1, X.shape[0]).T.astype(np.float32), (mistakes.T / self.rows).T.ravel()
        )


def _with_ones(X: Rows) -> Rows:
    ones = np.ones((X.shape[0], 1))
    return np.hstack([X, ones]) if isinstance(X, np.ndarray) else sparse.hstack([X, ones], format="csr")


def _logistic_loss(logits: Array, signs: Array) -> tuple[Array, Array]:
    """Each network's loss, and its slope in each logit."""
    against = logits * signs
    np.negative(against, out=against)
    odds = np.exp(np.clip(against, _LEAST_LOGIT, _GREATEST_LOGIT, out=against), out=against)
    totals = 1 + odds
    return np.log(totals).sum(axis=(1, 2)), -signs * odds / totals


def _softmax(logits: Array) -> tuple[Array, Array]:
    """The chances, and their logarithms."""
    logits = logits - logits.max(axis=1, keepdims=True)
    odds = np.exp(np.maximum(logits, _LEAST_LOGIT))
    totals = odds.sum(axis=1, keepdims=True)
    return odds / totals, logits - np.log(totals)


def _softmax_loss(logits: Array, signs: Array) -> tuple[Array, Array]:
    chances, logarithms = _softmax(logits)
    return -np.sum(logarithms * (signs > 0), axis=(1, 2)), chances - (signs > 0)


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def fit(task: Task, batch: Batch) -> Outputs:
    networks = Networks(task, batch)
    with _thread_pools().limit(limits=1):  # more threads would round sums differently
        weights = minimise(networks.loss, networks.start(), int(SETTINGS["max_iter"]), SETTINGS["tol"])
        return networks.outputs(weights)
