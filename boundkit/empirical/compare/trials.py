"""One split of the data: choose hidden sizes inside the training rows, refit, and score the test rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from boundkit.arrays import Floats, Integers
from boundkit.empirical.compare.checkpoints import Fitted, Workshop
from boundkit.empirical.compare.entrants import Entrant
from boundkit.empirical.compare.networks import Outputs, Scores, Task
from boundkit.empirical.compare.splits import divide, hold_out
from boundkit.empirical.compare.statistics import bias_and_variance, mean_correlation
from boundkit.empirical.features import Features, standardised

REPLICATES = 4  # training sets of the smallest share, for bias and variance


@dataclass
class Trial:
    """One classifier on one split. A loss has one entry, 0 or 1, for each test row."""

    hidden: int
    validation: tuple[Scores, Integers]
    loss_by_hidden: dict[int, Floats]
    loss_by_share: dict[float, Floats] = field(default_factory=dict)
    bit_error: float = 0
    bit_correlation: float | None = None
    training_bit_error: float = 0
    rows_per_bit: float = 0
    bias: float | None = None
    variance: float | None = None


@dataclass(frozen=True)
class Split:
    X: Features
    y: Integers
    train: Integers
    test: Integers
    seed: int
    replicated: bool  # whether it measures bias and variance

    def run(
        self,
        field: Sequence[Entrant],
        shares: Sequence[float],
        workshop: Workshop,
        advance: Callable[[float], None],
    ) -> list[Trial]:
        """`shares` falls from 1. `advance` is told each share of this split's work that is done."""
        rng = np.random.default_rng(self.seed)
        inner, held = hold_out(self.train, self.y, rng)
        task = self._task(inner, np.concatenate([held, self.test]))
        wanted = [batch for entrant in field for size in entrant.sizes for batch in entrant.batches(size)]
        (fitted,) = workshop.fit_all([task], wanted, lambda done: advance(done / 2))
        trials = [self._choose_size(entrant, fitted, held) for entrant in field]

        drawn = [*shares, *[shares[-1]] * (REPLICATES - 1)] if self.replicated else shares
        tasks = [self._task(divide(self.train, self.y, share, rng)[0], self.test) for share in drawn]
        chosen = list(zip(field, trials, strict=True))
        wanted = [batch for entrant, trial in chosen for batch in entrant.batches(trial.hidden)]
        refitted = workshop.fit_all(tasks, wanted, lambda done: advance(done / 2))
        for entrant, trial in chosen:
            self._score(
                entrant, trial, shares, [entrant.outputs(fitted, trial.hidden) for fitted in refitted]
            )
        return trials

    def _task(self, train: Integers, scored: Integers) -> Task:
        X_train, X_scored = standardised(self.X[train], self.X[scored])
        return Task(X_train, self.y[train], X_scored, self.seed)

    def _loss(self, predicted: Integers) -> Floats:
        return np.asarray(predicted != self.y[self.test], dtype=float)

    def _choose_size(self, entrant: Entrant, fitted: Fitted, held: Integers) -> Trial:
        validations, mistakes, test_losses = {}, {}, {}
        for size in entrant.sizes:
            scores = entrant.outputs(fitted, size).scores
            validations[size] = scores[: len(held)], self.y[held]
            on_held, on_test = np.split(entrant.predict(scores, validations[size], self.seed), [len(held)])
            mistakes[size], test_losses[size] = np.count_nonzero(on_held != self.y[held]), self._loss(on_test)
        best = min(entrant.sizes, key=mistakes.__getitem__)
        return Trial(best, validations[best], test_losses)

    def _score(self, entrant: Entrant, trial: Trial, shares: Sequence[float], outputs: list[Outputs]) -> None:
        predictions = [entrant.predict(output.scores, trial.validation, self.seed) for output in outputs]
        trial.loss_by_share = dict(zip(shares, map(self._loss, predictions), strict=False))
        if self.replicated:
            trial.bias, trial.variance = bias_and_variance(predictions[-REPLICATES:], self.y[self.test])
        bits = entrant.code[self.y[self.test]]
        wrong = (bits != 0) & ((outputs[0].scores > 0) != (bits > 0))
        trial.bit_error = float(wrong.sum() / np.count_nonzero(bits))
        trial.bit_correlation = mean_correlation(wrong) if bits.all() else None
        trial.training_bit_error = float(outputs[0].training_errors.mean())
        trial.rows_per_bit = float((np.bincount(self.y[self.train]) @ (entrant.code != 0)).mean())
