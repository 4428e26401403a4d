"""Support vector machines with the RBF kernel, scored by matrix products."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from boundkit.arrays import Floats, Integers, distinct_rows, row_products
from boundkit.learn.learners import Learner, own_name
from boundkit.learn.plain_scorer import Estimates, Scorer, dense, numeric
from boundkit.learn.rows import Rows
from boundkit.reductions.designs import Code

# Expanding the square in the exponent loses as many digits as gamma × the squared radius of the vectors has.
_LARGEST_SPREAD = 1e5
# By the bytes in a float. exp is slow where it underflows, and values this small change no sum.
_LEAST_EXPONENT = {8: -600.0, 4: -60.0}
# An SVM's margin is 1. Estimates that err by more than this would leave too many rows in doubt.
_MOST_SINGLE_ERROR = 0.04
_MOST_SINGLE_MASS = 1e30
_KERNELS_IN_CACHE = 2**16
_EPSILON = float(np.finfo(float).eps)

Multiply = Callable[[Floats, Floats], Floats]


def rbf_gamma(learner: Learner) -> float | None:
    """The gamma that was used, if the learner is an RBF machine whose scores we can reproduce."""
    if own_name(learner) not in ("SVC", "NuSVC") or learner.kernel != "rbf":
        return None
    # scikit-learn has no public name for the number that gamma="scale" came to.
    gamma = getattr(learner, "_gamma", None)
    vectors = learner.support_vectors_
    if gamma is None or not isinstance(vectors, np.ndarray) or not len(vectors):
        return None
    return (
        float(gamma) if gamma * np.square(vectors - vectors[0]).sum(axis=1).max() <= _LARGEST_SPREAD else None
    )


class Part(NamedTuple):
    """Support vectors, and their coefficients (vectors × columns) in the columns that use them."""

    vectors: Floats
    columns: Integers
    coefficients: Floats


class Expansion:
    """Sums of exp(-gamma |x - v|²) over vectors v. The exponent is one dot product of lengthened vectors."""

    def __init__(self, parts: Sequence[Part], gamma: float, intercepts: Floats) -> None:
        self.gamma, self.intercepts = gamma, intercepts
        self.centre = np.concatenate([part.vectors for part in parts]).mean(axis=0)
        self.radius = 0.0
        self.masses = np.zeros(len(intercepts))
        self.parts = []
        for vectors, columns, coefficients in parts:
            offsets = (vectors - self.centre) * np.sqrt(gamma)
            squares = np.square(offsets).sum(axis=1)
            self.radius = max(self.radius, np.sqrt(squares.max(initial=0)))
            self.masses[columns] += np.abs(coefficients).sum(axis=0)
            lengthened = np.ascontiguousarray(np.vstack([2 * offsets.T, -squares, -np.ones(len(squares))]))
            self.parts.append(Part(lengthened, columns, np.ascontiguousarray(coefficients)))
        self.size = sum(len(part.coefficients) for part in parts)
        with np.errstate(over="ignore"):
            self.single_parts = [
                Part(vectors.astype(np.float32), columns, coefficients.astype(np.float32))
                for vectors, columns, coefficients in self.parts
            ]
        self.one_signed = all(((c >= 0).all(axis=0) | (c <= 0).all(axis=0)).all() for _, _, c in parts)

    def sums(self, X: Floats) -> Floats:
        """rows × columns, each row rounded as it would be alone."""
        return self._double_sums(*self._lengthened(X), row_products).T

    def clear_sums(self, X: Floats) -> Floats:
        """rows × columns, with 0 where rounding could change the sign. For a few rows, in few calls."""
        (points, reach), (vectors, coefficients) = self._lengthened(X), self._whole
        exponents = np.maximum(points @ vectors, _LEAST_EXPONENT[8])
        sums = (coefficients @ np.exp(exponents, out=exponents).T).T + self.intercepts
        return sums * (np.abs(sums) > self._double_errors(reach))

    @cached_property
    def _whole(self) -> tuple[Floats, sparse.csr_array]:
        """The parts side by side: their lengthened vectors, and columns × vectors of coefficients."""
        placing = sparse.eye_array(len(self.intercepts), format="csc")
        tables = [placing[:, part.columns] @ sparse.csr_array(part.coefficients.T) for part in self.parts]
        return np.hstack([part.vectors for part in self.parts]), sparse.hstack(tables, format="csr")

    def _double_errors(self, reach: float) -> Floats:
        # Any way of computing a sum errs by the rounding of its exponents and of its additions.
        roundings = (len(self.centre) + 2) * reach + self.size + 8
        return 4 * _EPSILON * roundings * (self.masses + np.abs(self.intercepts))

    def estimates(self, X: Floats) -> Estimates:
        points, reach = self._lengthened(X)
        sums, more = self._single_sums(points, reach) or (self._double_sums(points, reach, np.matmul), 0)
        errors = self._double_errors(reach)[:, None] + more
        return Estimates(sums / errors, errors)

    def _lengthened(self, X: Floats) -> tuple[Floats, float]:
        """The rows, and a bound on the size of any exponent."""
        points = np.ones((len(X), len(self.centre) + 2))
        offsets = np.subtract(X, self.centre, order="C")
        np.multiply(offsets.clip(-1e100, 1e100, out=offsets), np.sqrt(self.gamma), out=offsets)
        points[:, :-2], points[:, -1] = offsets, np.vecdot(offsets, offsets)
        return points, float((np.sqrt(points[:, -1].max()) + self.radius) ** 2)

    def _double_sums(self, points: Floats, reach: float, multiply: Multiply) -> Floats:
        """columns × rows."""
        sums = np.repeat(self.intercepts[:, None], len(points), axis=1)
        for vectors, columns, coefficients in self.parts:
            for rows, kernels in _kernels(points, vectors, reach, multiply):
                sums[columns, rows] += multiply(kernels, coefficients).T
        return sums

    def _single_sums(self, points: Floats, reach: float) -> tuple[Floats, Floats] | None:
        """The sums in float32, whose exp is much faster, and their errors. None if these are large."""
        longest = max(len(part.coefficients) for part in self.parts)
        # Each rounding errs by eps/2. The rest of 0.55 covers their products, while the total is under 1%.
        relative = 0.55 * float(np.finfo(np.float32).eps) * ((points.shape[1] + 2) * reach + longest + 8)
        if relative > 0.01 or self.masses.max() > _MOST_SINGLE_MASS:
            return None
        points = points.astype(np.float32)
        sums = np.repeat(self.intercepts[:, None], len(points), axis=1)
        errors = np.zeros_like(sums)
        for vectors, columns, coefficients in self.single_parts:
            own, sizes = np.empty((2, len(columns), len(points)), dtype=np.float32)
            for rows, kernels in _kernels(points, vectors, reach, np.matmul):
                own[:, rows] = (kernels @ coefficients).T
                if not self.one_signed:
                    sizes[:, rows] = (kernels @ np.abs(coefficients)).T
            own_errors = relative * (np.abs(own) if self.one_signed else sizes)
            if own_errors.mean() > _MOST_SINGLE_ERROR:
                return None
            sums[columns] += own
            errors[columns] += own_errors
        return sums, errors


def _kernels(
    points: Floats, vectors: Floats, reach: float, multiply: Multiply
) -> Iterator[tuple[slice, Floats]]:
    """rows × vectors of kernel values, for as many rows at a time as stay in the cache."""
    size, least = max(_KERNELS_IN_CACHE // max(vectors.shape[1], 1), 32), _LEAST_EXPONENT[points.itemsize]
    for start in range(0, len(points), size):
        rows = slice(start, start + size)
        exponents = multiply(points[rows], vectors)
        if reach > -least:
            np.maximum(exponents, least, out=exponents)
        yield rows, np.exp(exponents, out=exponents)


class SharedKernelScorer(Scorer):
    """Machines with one gamma. The kernel of each support vector is computed once, however many use it."""

    shares_work = True

    def __init__(self, learners: Sequence[Learner], sign: int, expansion: Expansion) -> None:
        super().__init__(learners, sign)
        self.expansion, self.columns = expansion, len(expansion.intercepts)

    @property
    def block_rows(self) -> int:
        return 8 * max(2**17 // max(self.columns, len(self.expansion.centre)), 1)

    def prepare(self, X: Rows) -> Rows:
        return dense(numeric(X, len(self.expansion.centre)))

    def block_scores(self, X: Rows) -> Floats:
        return self.sign * self.expansion.sums(self.prepare(X))

    def clear_scores(self, X: Rows) -> Floats:
        return self.sign * self.expansion.clear_sums(self.prepare(X))

    def screen(self, X: Rows) -> Iterator[Estimates]:
        for start in range(0, X.shape[0], self.block_rows):
            values, units = self.expansion.estimates(self.prepare(X[start : start + self.block_rows]))
            yield Estimates(self.sign * values, units)

    def quick_sums(self, X: Rows, add_up: Callable[[Floats], Floats]) -> tuple[Floats, float]:
        stretches = list(self.screen(X))
        sums = np.vstack([add_up((values * units).T) for values, units in stretches])
        return sums, 2 * max(float(units.sum(axis=0).max()) for _, units in stretches)


class SeparateKernelScorer(Scorer):
    """Machines with a gamma each, as gamma="scale" gives. They share no kernel values."""

    def __init__(self, learners: Sequence[Learner], sign: int, gammas: Sequence[float]) -> None:
        super().__init__(learners, sign)
        self.expansions = [
            Expansion([Part(svm.support_vectors_, np.arange(1), svm.dual_coef_.T)], gamma, svm.intercept_)
            for svm, gamma in zip(learners, gammas, strict=True)
        ]

    def prepare(self, X: Rows) -> Rows:
        return dense(numeric(X, self.learners[0].n_features_in_))

    def _learner_scores(self, index: int, X: Rows) -> Floats:
        return self.expansions[index].sums(X)[:, 0]

    def signs(self, index: int, X: Rows) -> Floats:
        values = self.sign * self.expansions[index].estimates(X).values[0]
        if (close := np.abs(values) <= 1).any():
            values[close] = self.column(index, X[close])
        return values


def shared_expansion(learners: Sequence[Learner], gamma: float, code: Code | None) -> Expansion:
    """Gather the machines' vectors. Those of a class that is alone on its side form a part of their own."""
    uses: dict[int, list[tuple[int, Floats, Floats]]] = {}
    for column, svm in enumerate(learners):
        coefficients = svm.dual_coef_[0]
        for sign in (-1, 1):
            side = np.flatnonzero([] if code is None or code[:, column].all() else code[:, column] == sign)
            own = coefficients * sign > 0
            owner = int(side[0]) if len(side) == 1 else -1
            uses.setdefault(owner, []).append((column, svm.support_vectors_[own], coefficients[own]))
    intercepts = np.array([svm.intercept_[0] for svm in learners])
    return Expansion([_merged(*zip(*used, strict=True)) for used in uses.values()], gamma, intercepts)


def _merged(columns: Sequence[int], vectors: Sequence[Floats], coefficients: Sequence[Floats]) -> Part:
    stacked = np.concatenate(vectors)
    kept, vector_of = distinct_rows(stacked)
    used, column_of = np.unique(np.repeat(columns, [len(some) for some in vectors]), return_inverse=True)
    table = np.zeros((len(kept), len(used)))
    np.add.at(table, (vector_of, column_of), np.concatenate(coefficients))
    return Part(stacked[kept], used, table)
