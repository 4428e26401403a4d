"""The binary problems that the columns of a code define, and the fitting of one learner to each."""

from collections.abc import Hashable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, field

import numpy as np
from joblib import effective_n_jobs
from sklearn import config_context, get_config
from sklearn.base import clone, is_regressor
from sklearn.utils import get_tags
from sklearn.utils.parallel import Parallel, delayed

from boundkit.arguments import listed
from boundkit.arrays import Array, Booleans, Floats, Integers
from boundkit.errors import InputError
from boundkit.learn.learners import Learner, ignores_column_names, last_step, parameters_named
from boundkit.learn.rows import Rows, as_rows, take
from boundkit.processes import ending_with_us
from boundkit.progress import progress
from boundkit.reductions.designs import Code

_TASKS_PER_WORKER = 12
_CLASSES_TO_NAME = 8


class SubproblemError(InputError, TypeError):
    """The base learner failed on one binary problem. Like scikit-learn's own, it is both kinds of error."""


@dataclass(frozen=True)
class TrainingSet:
    """`labels` index `classes`, and `members[c]` lists the rows of class c that are to be trained on."""

    X: Rows
    classes: Array
    labels: Integers
    members: Sequence[Integers]
    weights: Floats | None
    metadata: dict[str, object] = field(default_factory=dict)  # other keywords for the learner's `fit`
    supports: Booleans | None = None  # rows × classes: if given, the rivals against which a row is needed

    def rows_of(self, column: Code) -> Integers:
        """The rows that take part in a column, in their first order."""
        if self.supports is not None:
            sides = [(column[self.labels] == s) & self.supports[:, column == -s].any(axis=1) for s in (-1, 1)]
            return np.flatnonzero(sides[0] | sides[1])
        if column.all() and sum(map(len, self.members)) == len(self.labels):
            return np.arange(len(self.labels))
        return np.sort(
            np.concatenate([self.members[index] for index in np.flatnonzero(column).tolist()]), kind="stable"
        )

    def weights_of(self, rows: Integers) -> Floats:
        return np.ones(len(rows)) if self.weights is None else self.weights[rows]

    def metadata_of(self, rows: Integers) -> dict[str, object]:
        """What has an entry for each row is cut down to these rows."""
        return {
            name: take(as_rows(value), rows) if as_rows(value).shape[:1] == self.labels.shape else value
            for name, value in self.metadata.items()
        }

    def describe(self, column: Code) -> str:
        def side(sign: int) -> str:
            names = [repr(name) for name in self.classes[column == sign].tolist()]
            return listed(names, _CLASSES_TO_NAME)

        return f"{side(-1)} against {side(1)}"


def _needs_no_further_check(estimator: Learner, X: Rows) -> bool:
    """Whether X is finite even in float32, and goes to the learner with no step in between."""
    direct = last_step(estimator)[1] is estimator and ignores_column_names(estimator)
    return (
        direct
        and isinstance(X, np.ndarray)
        and X.dtype.kind in "iuf"
        and bool(-1e30 < X.min() <= X.max() < 1e30)
    )


class ColumnFitter:
    """Fits fresh copies of a base learner. A classifier sees a column's -1 as 0, a regressor as -1."""

    def __init__(self, estimator: Learner, data: TrainingSet, seed: int) -> None:
        self.data = data
        self.template = clone(estimator)
        self.precomputed = get_tags(estimator).input_tags.pairwise
        self.targets = np.array([-1, 1] if is_regressor(estimator) else [0, 1])
        states = parameters_named(self.template, "random_state")
        # Seeds are fixed here, so that results do not depend on which process makes a fit.
        self._unseeded = [key for key, state in states.items() if state is None]
        self._seed = seed
        self.template.set_params(**dict.fromkeys(self._unseeded, seed))
        self._finite = _needs_no_further_check(estimator, data.X)
        self._class_weights = {
            key: self._weights_by_class(weights)
            for key, weights in parameters_named(self.template, "class_weight").items()
            if isinstance(weights, dict)
        }
        # With metadata routing on, a pipeline hands the weights to the steps that ask for them.
        routed = get_config()["enable_metadata_routing"]
        self._weight_name = ("" if routed else last_step(estimator)[0]) + "sample_weight"

    def _weights_by_class(self, weights: dict[Hashable, float]) -> Floats:
        names = self.data.classes.tolist()
        unknown = [key for key in weights if key not in names]
        # As in scikit-learn, weights may cover classes that a training fold lacks.
        if unknown and any(name not in weights for name in names):
            raise InputError(f"class_weight names {unknown[0]!r}, which is not one of the classes {names}")
        return np.array([weights.get(name, 1) for name in names], dtype=float)

    def fit_all(self, code: Code, n_jobs: int | None, *, reseed: bool) -> list[Learner]:
        """One fitted learner for each column. With `reseed`, each gets a seed of its own."""
        count = code.shape[1]
        tasks = np.array_split(np.arange(count), min(count, _TASKS_PER_WORKER * effective_n_jobs(n_jobs)))
        with progress("Fitting", count) as advance:

            def calls() -> Iterator[object]:
                for task in tasks:
                    yield delayed(self._fit_some)(code.T[task], task, reseed)
                    advance(len(task))

            return [learner for some in Parallel(n_jobs, **ending_with_us())(calls()) for learner in some]

    def _fit_some(self, columns: Code, numbers: Integers, reseed: bool) -> list[Learner]:
        learners = []
        for column, number in zip(columns, numbers.tolist(), strict=True):
            # The first column's fit checks the parameters for all of them.
            with config_context(
                skip_parameter_validation=number > 0 or None, assume_finite=self._finite or None
            ):
                learners.append(self.fit_one(column, number * reseed))
        return learners

    def fit_one(self, column: Code, seed_offset: int = 0) -> Learner:
        rows = self.data.rows_of(column)
        learner = deepcopy(self.template)
        if seed_offset and self._unseeded:
            learner.set_params(**dict.fromkeys(self._unseeded, self._seed + seed_offset))
        weights = self._weigh(learner, column, rows)
        X = self.data.X if len(rows) == len(self.data.labels) else take(self.data.X, rows)
        y = self.targets[(column > 0).astype(int)][self.data.labels[rows]]
        try:
            options = self.data.metadata_of(rows) | ({} if weights is None else {self._weight_name: weights})
            learner.fit(X[:, rows] if self.precomputed else X, y, **options)
        except MemoryError:
            raise
        except Exception as error:
            raise SubproblemError(
                f"{type(learner).__name__} failed on the subproblem {self.data.describe(column)}: "
                f"{type(error).__name__}: {error}"
            ) from error
        return learner

    def _weigh(self, learner: Learner, column: Code, rows: Integers) -> Floats | None:
        """The rows' weights, after turning the learner's class weights into weights for the two sides."""
        weights = None if self.data.weights is None else self.data.weights[rows]
        for key, by_class in self._class_weights.items():
            sides = [np.unique(by_class[column == sign]) for sign in (-1, 1)]
            if all(len(side) == 1 for side in sides):
                learner.set_params(**{key: {0: sides[0].item(), 1: sides[1].item()}})
            else:
                learner.set_params(**{key: None})
                weights = self.data.weights_of(rows) * by_class[self.data.labels[rows]]
        return weights
