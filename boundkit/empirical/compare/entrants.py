"""The classifiers that are compared: the networks each needs, and how it turns their scores into classes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import batched, groupby

import numpy as np
from numpy.typing import NDArray

from boundkit.arrays import Integers
from boundkit.empirical.compare.checkpoints import Fitted
from boundkit.empirical.compare.networks import Batch, Outputs, Scores
from boundkit.reductions import SCHEME_NAMES, Outcomes, make_scheme
from boundkit.reductions.decoders import Decoder
from boundkit.reductions.designs import make_code

PND, PLD, MLP, ECOC_MLP = "PND", "PLD", "MLP", "ECOC-MLP"
ONE_PER_CLASS = "one_per_class"
_NETWORKS_IN_BATCH, _UNITS_IN_BATCH, _WEIGHTS_IN_BATCH = 64, 768, 2**16


@dataclass(frozen=True, eq=False)
class Entrant:
    model: str  # one of the four above, or a pairwise scheme's name
    code_name: str
    code: NDArray[np.int8]
    sizes: tuple[int, ...]  # the numbers of hidden units to choose from
    features: int

    @cached_property
    def _columns(self) -> tuple[tuple[int, ...], ...]:
        return tuple(map(tuple, self.code.T.tolist()))

    def batches(self, hidden: int) -> list[Batch]:
        """They depend on the code alone, since a network's rounding depends on its batch."""
        if self.model in (MLP, ECOC_MLP):
            return [Batch(hidden, self._columns, "softmax" if self.model == MLP else "logistic")]
        units = min(_UNITS_IN_BATCH, _WEIGHTS_IN_BATCH // self.features)
        size = min(max(units // max(hidden, 1), 1), _NETWORKS_IN_BATCH)
        # With the columns that have zeros apart, cc shares its pairs' fits with the schemes.
        runs = groupby(self._columns, key=all)
        return [Batch(hidden, columns) for _, run in runs for columns in batched(run, size, strict=False)]

    def outputs(self, fitted: Fitted, hidden: int) -> Outputs:
        scores, training_errors = zip(*(fitted[batch] for batch in self.batches(hidden)), strict=True)
        return Outputs(np.hstack(scores), np.hstack(training_errors))

    def predict(self, scores: Scores, validation: tuple[Scores, Integers], seed: int) -> Integers:
        """Reordering-ADAG takes its errors from `validation`: the scores and classes of held-out rows."""
        if self.model not in SCHEME_NAMES:
            return Decoder(self.code, "correcting" if self.code_name == "cc" else "l1").decode(scores)
        k, (held_scores, truth) = len(self.code), validation
        errors = np.zeros((k, k))
        np.add.at(
            errors, truth, Outcomes.from_scores(held_scores).losses(truth) / np.bincount(truth)[truth, None]
        )
        return make_scheme(self.model, k, errors=errors).predict(Outcomes.from_scores(scores), seed)


def is_error_correcting(code_name: str) -> bool:
    return code_name not in (ONE_PER_CLASS, "cc", "all_pairs", "ordinal")


def entrants(
    k: int,
    features: int,
    codes: Sequence[str],
    hidden: tuple[int, ...],
    network_hidden: tuple[int, ...],
    seed: int,
) -> list[Entrant]:
    """Single networks come first, since they are the longest jobs."""
    made = {name: make_code(name, k, seed) for name in [*codes, "all_pairs"]}
    binary = [name for name in codes if is_error_correcting(name) and made[name].all()]
    entrant = partial(Entrant, features=features)
    return [
        entrant(MLP, ONE_PER_CLASS, 2 * np.eye(k, dtype=np.int8) - 1, network_hidden),
        *(entrant(ECOC_MLP, name, made[name], network_hidden) for name in binary),
        *(entrant(PND, name, made[name], hidden) for name in codes),
        *(entrant(PLD, name, made[name], (0,)) for name in codes),
        *(entrant(scheme, "all_pairs", made["all_pairs"], hidden) for scheme in SCHEME_NAMES),
    ]
