"""The classifiers that are compared: the networks each needs, and how it turns their scores into classes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from boundkit.arrays import Integers
from boundkit.empirical.compare.checkpoints import Fitted
from boundkit.empirical.compare.networks import Network, Outputs, Scores
from boundkit.reductions import SCHEME_NAMES, Outcomes, make_scheme
from boundkit.reductions.decoders import Decoder
from boundkit.reductions.designs import make_code

PND, PLD, MLP, ECOC_MLP = "PND", "PLD", "MLP", "ECOC-MLP"
ONE_PER_CLASS = "one_per_class"


@dataclass(frozen=True, eq=False)
class Entrant:
    model: str  # one of the four above, or a pairwise scheme's name
    code_name: str
    code: NDArray[np.int8]
    sizes: tuple[int, ...]  # the numbers of hidden units to choose from

    @cached_property
    def _columns(self) -> tuple[tuple[int, ...], ...]:
        return tuple(map(tuple, self.code.T.tolist()))

    def networks(self, hidden: int) -> list[Network]:
        if self.model in (MLP, ECOC_MLP):
            return [Network(hidden, self._columns, softmax=self.model == MLP)]
        return [Network(hidden, (column,)) for column in self._columns]

    def outputs(self, fitted: Fitted, hidden: int) -> Outputs:
        scores, training_errors = zip(*(fitted[network] for network in self.networks(hidden)), strict=True)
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
    k: int, codes: Sequence[str], hidden: tuple[int, ...], network_hidden: tuple[int, ...], seed: int
) -> list[Entrant]:
    """Single networks come first, since they are the longest jobs."""
    made = {name: make_code(name, k, seed) for name in [*codes, "all_pairs"]}
    binary = [name for name in codes if is_error_correcting(name) and made[name].all()]
    return [
        Entrant(MLP, ONE_PER_CLASS, 2 * np.eye(k, dtype=np.int8) - 1, network_hidden),
        *(Entrant(ECOC_MLP, name, made[name], network_hidden) for name in binary),
        *(Entrant(PND, name, made[name], hidden) for name in codes),
        *(Entrant(PLD, name, made[name], (0,)) for name in codes),
        *(Entrant(scheme, "all_pairs", made["all_pairs"], hidden) for scheme in SCHEME_NAMES),
    ]
