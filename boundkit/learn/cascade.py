"""An output code of support vector machines, each trained on the support vectors of the pairs that it parts.

A row that is far from the boundary of every pair is seldom near that of a column, so little is lost.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from boundkit.arrays import Booleans, Integers
from boundkit.learn.learners import Learner
from boundkit.learn.output_code import OutputCodeClassifier
from boundkit.learn.subproblems import TrainingSet
from boundkit.reductions.outcomes import pairs


def pair_supports(machines: Sequence[Learner], labels: Integers) -> Booleans:
    """rows × classes: whether the row is a support vector of the machine of its class against that one."""
    k = int(labels.max()) + 1
    supports = np.zeros((len(labels), k), dtype=bool)
    for machine, first, second in zip(machines, *pairs(k), strict=True):
        rows = np.flatnonzero((labels == first) | (labels == second))[machine.support_]
        supports[rows, first + second - labels[rows]] = True
    return supports


@dataclass(eq=False, repr=False, kw_only=True)
class CascadeClassifier(OutputCodeClassifier):
    """`supports` is what `pair_supports` gives for the rows that this will be fitted on."""

    supports: Booleans

    def _fit(self, data: TrainingSet) -> Self:
        return super()._fit(replace(data, supports=self.supports))
