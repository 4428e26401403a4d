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
    """An exact distribution of a code's column outputs, on the examples of one class.

    The witnesses of `worst_case` for a code are such laws.

    Attributes
    ----------
    code
        Classes × columns of +1, -1 and 0.
    true_class
        The number of the class that the examples belong to.
    probabilities
        The probability of each row of `outputs`.
    outputs
        The words that can come out, with +1 or -1 for each column.
    zeros
        Whether a zero of the code costs nothing (`"ignore"`) or 1/2 (`"half"`) in decoding.

    Examples
    --------
    >>> import boundkit as bk
    >>> worst = bk.worst_case(bk.reductions.make_code("one_per_class", 3), [0.125, 0.125, 0.125])
    >>> law = worst.witnesses[0]
    >>> law.errors(), law.error()
    ([Fraction(1, 8), Fraction(1, 8), Fraction(1, 8)], Fraction(3, 8))
    """

    code: NDArray[np.int8]
    true_class: int
    probabilities: tuple[Fraction, ...]
    outputs: NDArray[np.int8]
    zeros: Zeros = "ignore"

    def errors(self) -> list[Fraction]:
        """Each column's error; 0 where the true class has a zero."""
        return self._chances(self._wrong)

    def joint_errors(self) -> list[list[Fraction]]:
        """For each two columns, the probability that both are wrong."""
        return [self._chances(self._wrong & column[:, None]) for column in self._wrong.T]

    def error(self) -> Fraction:
        """The probability that another row is at least as near as the true one: a tie counts as wrong."""
        distances = hamming_distances(self.code, self.outputs, self.zeros)
        as_near = (distances <= distances[:, [self.true_class]]).sum(axis=1, keepdims=True)
        return self._chances(as_near > 1)[0]

    def sample(self, rows: int, random_state: Seed = None) -> NDArray[np.int8]:
        """Draw rows × columns of outputs, for a decoder."""
        return np.random.default_rng(random_state).choice(
            self.outputs, size=rows, p=np.array(self.probabilities, dtype=float)
        )

    def to_dict(self) -> dict[str, object]:
        """Data for JSON: the `class`, and the `law` as a list of `probability` and `outputs`."""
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
