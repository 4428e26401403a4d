"""Exact distributions of a code's column outputs on the examples of one class."""

import itertools
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from boundkit.reductions import hamming_distances
from boundkit.reductions.codes import Zeros
from boundkit.reductions.schemes import Seed
from boundkit.worstcase.inputs import over_common_denominator


@dataclass(frozen=True, eq=False)
class OutputLaw:
    """On class `true_class`, row r of `outputs`, of +1 and -1, comes with `probabilities[r]`."""

    code: NDArray[np.int8]
    true_class: int
    probabilities: tuple[Fraction, ...]
    outputs: NDArray[np.int8]
    zeros: Zeros = "ignore"

    def errors(self) -> list[Fraction]:
        """Each column's error; 0 where the true class has a zero."""
        return self._chances(self._wrong)

    def joint_errors(self) -> list[list[Fraction]]:
        """columns × columns: the probability that both are wrong."""
        return [self._chances(self._wrong & column[:, None]) for column in self._wrong.T]

    def error(self) -> Fraction:
        """The probability that another row is at least as near as the true one: a tie counts as wrong."""
        distances = hamming_distances(self.code, self.outputs, self.zeros)
        as_near = (distances <= distances[:, [self.true_class]]).sum(axis=1, keepdims=True)
        return self._chances(as_near > 1)[0]

    def sample(self, rows: int, random_state: Seed = None) -> NDArray[np.int8]:
        """rows × columns of outputs, for a decoder."""
        return np.random.default_rng(random_state).choice(
            self.outputs, size=rows, p=np.array(self.probabilities, dtype=float)
        )

    def to_dict(self) -> dict[str, object]:
        atoms = zip(map(str, self.probabilities), self.outputs.tolist(), strict=True)
        return {"class": self.true_class, "law": [{"probability": p, "outputs": word} for p, word in atoms]}

    @property
    def _wrong(self) -> NDArray[np.bool_]:
        return self.outputs * self.code[self.true_class] < 0

    def _chances(self, events: NDArray[np.bool_]) -> list[Fraction]:
        weights, unit = over_common_denominator(self.probabilities)
        chances = [Fraction(0)] * events.shape[1]
        for column in np.flatnonzero(events.any(axis=0)).tolist():
            chances[column] = Fraction(sum(itertools.compress(weights, events[:, column].tolist())), unit)
        return chances

    def __repr__(self) -> str:
        return f"OutputLaw(class {self.true_class} of {len(self.code)}, {len(self.outputs)} words)"
