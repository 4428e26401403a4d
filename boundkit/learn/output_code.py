"""One binary learner for each column of a code, and a decoder that picks the class."""

from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import MetaEstimatorMixin

from boundkit.arrays import Floats, Integers
from boundkit.errors import InputError
from boundkit.learn.base import COUPLED_AT_ONCE, RandomSeed, Reduction
from boundkit.learn.coupling import couple_code, crown
from boundkit.learn.labels import code_by_class
from boundkit.learn.learners import Learner
from boundkit.learn.rows import Rows, in_blocks, take
from boundkit.learn.screening import least_hinge_classes, screening_rows, settle
from boundkit.learn.subproblems import TrainingSet
from boundkit.reductions.codes import Zeros
from boundkit.reductions.decoders import Decoder
from boundkit.reductions.designs import Code, make_code, splits_classes


class CodeClassifier(Reduction):
    """A classifier with a parameter `code`. Subclasses say how it is decoded."""

    def _decoder(self, code: Code, accuracies: Floats | None = None) -> Decoder:
        raise NotImplementedError

    def _is_cc(self) -> bool:
        return isinstance(self.code, str) and self.code == "cc"

    def _fit(self, data: TrainingSet) -> Self:
        code_seed, learner_seed = self._seeds(2)
        self.code_ = self._code(code_seed)
        self.decoder_ = self._decoder(self.code_)
        self._trained = splits_classes(self.code_)
        if not self._trained.any():
            raise InputError(
                "no column of the code has both +1 and -1, so there is nothing to learn; "
                "a 0 leaves its class out, so for a code of 0 and 1 pass 2 * code - 1"
            )
        self._scorer = self._fit_columns(
            data, self.code_[:, self._trained], learner_seed, sign=1, reseed=True
        )
        if self.decoder_.decoding == "loss_weighted":
            self.decoder_ = self._decoder(self.code_, self._training_accuracies(data))
        learners = iter(self._scorer.learners)
        self.estimators_ = [next(learners) if trained else None for trained in self._trained]
        return self

    def _code(self, seed: int) -> Code:
        if isinstance(self.code, str):
            return make_code(self.code, len(self.classes_), seed)
        return code_by_class(self.code, self.classes_.tolist())

    def _training_accuracies(self, data: TrainingSet) -> Floats:
        """classes × columns: how often the column is right on that class's training rows."""
        accuracies = np.empty(self.code_.shape)
        for index, rows in enumerate(data.members):
            right = (self._scores(take(data.X, rows)) > 0) == (self.code_[index] > 0)
            accuracies[index] = np.average(right, axis=0, weights=data.weights_of(rows))
        return accuracies.clip(0, 1)

    def _learner_input(self, X: Rows) -> Rows:
        return X

    def _scores(self, X: Rows) -> Floats:
        learned = self._scorer.scores(self._learner_input(X))
        if self._trained.all():
            return learned
        scores = np.tile(np.where((self.code_ < 0).any(axis=0), -1.0, 1.0), (len(learned), 1))
        scores[:, self._trained] = learned
        return scores

    def column_scores(self, X: Rows) -> Floats:
        """The learners' scores, as rows × columns of `code_`. A positive score stands for +1."""
        rows = self._rows(X)
        return self._scores(rows)

    def _choose(self, rows: Rows) -> Integers:
        hinge = (self.decoder_.decoding, self.decoder_.loss) == ("loss", "hinge")
        if not (hinge and self._scorer.shares_work and self.code_.all()):
            return in_blocks(self._decode, rows, self._block_rows())
        screen = partial(least_hinge_classes, self._scorer, self.code_[:, self._trained])
        clear = in_blocks(screen, rows, screening_rows(self._scorer, rows))
        return settle(clear, self._decode, rows, self._block_rows())

    def decision_function(self, X: Rows) -> Floats:
        """Minus each class's cost, with the chosen class raised above a tie; for two classes, the gap."""
        rows = self._rows(X)

        def standings(block: Rows) -> Floats:
            scores = self._scores(block)
            return crown(-self.decoder_.costs(scores), self.decoder_.decode(scores))

        values = in_blocks(standings, rows, self._block_rows())
        return values[:, 1] - values[:, 0] if len(self.classes_) == 2 else values

    def _coupled(self, rows: Rows) -> Floats:
        code, learned = self.code_[:, self._trained], self._scorer.probabilities(self._learner_input(rows))
        return in_blocks(
            partial(couple_code, code=code), learned, COUPLED_AT_ONCE // (len(code) * max(code.shape))
        )

    def _decode(self, X: Rows) -> Integers:
        return self.decoder_.decode(self._scores(X))

    def _block_rows(self) -> int:
        longest = max(self.code_.shape)
        return min(max(self._scorer.block_rows, longest), 2**22 // longest)


@dataclass(eq=False, repr=False)
class OutputCodeClassifier(MetaEstimatorMixin, CodeClassifier):
    """A classifier that trains a binary learner on each column of a code, and decodes their scores.

    A code is classes × columns of +1, -1 and 0. Each column's learner tells the classes marked +1 from those
    marked -1. Below, M is the code and f is a row's `column_scores`. The class c of least cost is chosen.
    Equal costs go to the class with the larger Σ M[c, s] f[s], and then to the first in `classes_`.

    `predict` is always the argmax of `decision_function`, and of `predict_proba`, which exists when the
    learner has it.

    Parameters
    ----------
    estimator
        The binary learner, as for `PairwiseClassifier`.
    code
        `"one_per_class"`, `"all_pairs"`, `"exhaustive"`, `"bch"`, `"hadamard"`, `"ordinal"`, `"dense"`,
        `"sparse"` or `"cc"`: see `boundkit.reductions.make_code`. Or your own matrix, with a row for each of
        `classes_`, or as a data frame indexed by the labels. It may repeat columns.
    decoding
        The cost of a class. The bounds that count wrong bits are about `"hamming"`.

        - `"hamming"`: the number of columns where M[c, s] is opposite to f[s]. A score of 0 reads as -1.
        - `"l1"`: the sum of the distances from f[s] to M[c, s].
        - `"loss"`: the sum of L(M[c, s] f[s]).
        - `"loss_weighted"`: the same, with each term weighted by the column's accuracy on the training rows
          of c. It scores those rows once more, and is worth a try on a dense or BCH code.
        - `"correcting"`, for `"cc"`: minus the votes that c wins. A pair's vote is worth (1 + g)/2, cut off
          at 0 and 1, where g is the score of that pair against the rest.
        - `"auto"`: `"correcting"` for `"cc"`, `"hamming"` for another code with zeros, and else `"loss"`.
    loss
        The function L(z): `"hinge"`, max(0, 1 - z); `"exponential"`, exp(-z), continued along its tangent
        below z = -500; `"logistic"`, log(1 + exp(-z)); or `"squared"`, (1 - z)².
    zeros
        With `"ignore"` a zero of the code costs nothing. With `"half"` it costs 1/2 under `"hamming"`, and
        L(0) under `"loss"`.
    random_state
        Seeds a random code, and a learner that has no seed of its own. `None` draws from numpy's global
        generator at each `fit`.
    n_jobs
        How many learners joblib fits at a time, on any of its backends. It never changes the result.

    Attributes
    ----------
    classes_ : ndarray
        The sorted labels.
    code_ : ndarray
        The code in use, as classes × columns.
    decoder_ : boundkit.reductions.decoders.Decoder
        The decoder in use, with its `decoding`, `loss`, `zeros` and `weights`.
    estimators_ : list
        Each column's learner, trained with -1 as 0 and +1 as 1. A column that lacks one of the two signs has
        nothing to learn: its entry is `None`, and its score is the sign that it has.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from sklearn.linear_model import RidgeClassifier
    >>> import boundkit as bk
    >>> X, y = load_digits(return_X_y=True)
    >>> model = bk.OutputCodeClassifier(RidgeClassifier(), "bch").fit(X[::2], y[::2])
    >>> model.code_.shape, model.decoder_.decoding
    ((10, 15), 'loss')
    >>> round(model.score(X[1::2], y[1::2]), 2)
    0.9
    """

    estimator: Learner
    code: str | ArrayLike = "dense"
    _: KW_ONLY
    decoding: str = "auto"
    loss: str = "hinge"
    zeros: Zeros = "ignore"
    random_state: RandomSeed = None
    n_jobs: int | None = None

    def fit(self, X: Rows, y: ArrayLike, sample_weight: ArrayLike | None = None, **metadata: object) -> Self:
        """Fit every column's learner. The arguments are as for `PairwiseClassifier.fit`."""
        return self._fit(self._training_set(X, y, sample_weight, **metadata))

    def _decoder(self, code: Code, accuracies: Floats | None = None) -> Decoder:
        usual = "correcting" if self._is_cc() else "loss" if code.all() else "hamming"
        decoding = usual if self.decoding == "auto" else self.decoding
        return Decoder(code, decoding, loss=self.loss, zeros=self.zeros, accuracies=accuracies)
