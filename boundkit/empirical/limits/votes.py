"""A limit on the error of a forest, from its out-of-bag rows. docs/forests.md has the argument.

The vote's error is at most the mean of a loss over single members, or over pairs of them. A bet on such a
loss is settled on the rows that those members never saw. The limit is the error that the bets, which are
fixed beforehand and share one unit of money, rule out together.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.special import logsumexp

from boundkit.arrays import Booleans, Floats, Integers, Rows
from boundkit.bounds.votes import plurality_vote
from boundkit.empirical.limits.bags import VOTE_ROUNDING, Bags, open_bags
from boundkit.empirical.limits.confidence import risk_of
from boundkit.empirical.limits.error_limits import ErrorLimit, Grounds
from boundkit.errors import InputError
from boundkit.learn.learners import Learner

# The (balance, shift) of `plurality_vote`: for wrong votes that keep together, and for those that scatter.
SHAPES = ((0.54, 0.01), (0.66, 0.07))
# Each loss has a stake that suits a usual limit and one for a tiny limit, with these shares of its money.
AIMS, AIM_SHARES = np.array([0.1, 0.003]), np.array([0.9, 0.1])
SHARE_ON_SINGLES = 0.1  # they do better than pairs where members err together, or rows are few
_MOST_VOTES = 2**23  # held at a time


@dataclass(frozen=True, kw_only=True, repr=False)
class VoteBound(ErrorLimit):
    """The limit on a forest's error, as `vote_bound` returns it.

    Of its rates, all but `upper` are estimates with no guarantee. It prints as a sentence with the limit, its
    assumptions and its source, and `boundkit.latex` gives the same for a paper. `to_dict()` and `to_frame()`
    give it as data.

    Attributes
    ----------
    upper : float
        The limit on the error of `forest.predict` on new rows, rounded up.
    confidence_level : float
        The confidence with which the limit holds.
    error
        The out-of-bag error: that of each row's out-of-bag members, voting together.
    rows
        The number of training rows.
    members
        The number of trees or other members.
    copied_rows
        How many rows have copies. They count as the worst mistakes.
    wrong
        How often a member is wrong. This and the next two are the arguments of `bounds.plurality_vote`.
    both_wrong
        How often two members are wrong together; `None` if some two share no out-of-bag row.
    same_wrong
        How often two members name the same wrong class; `None` in the same case.
    shared_rows
        The number of rows that neither of two members saw, as a harmonic mean over the pairs.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from sklearn.ensemble import RandomForestClassifier
    >>> import boundkit as bk
    >>> X, y = load_wine(return_X_y=True)
    >>> print(bk.vote_bound(RandomForestClassifier(20, random_state=0).fit(X, y), X, y))
    With 95% confidence the error on new rows is at most ...
    """

    error: float
    rows: int
    members: int
    copied_rows: int
    wrong: float
    both_wrong: float | None
    same_wrong: float | None
    shared_rows: float

    @property
    def grounds(self) -> Grounds:
        """The evidence, the assumptions and the source of the limit, in words."""
        copied = f", of which {self.copied_rows:,} have copies and count as mistakes" * (self.copied_rows > 0)
        return Grounds(
            f"from the out-of-bag votes of {self.members:,} members on {self.rows:,} training rows{copied}",
            (
                "the training rows are independent draws from the same distribution as the new rows",
                "neither the features nor the ensemble's settings and seed were chosen on them",
            ),
            f"boundkit's {plurality_vote.name} bound, which extends the second-order bound of Masegosa, "
            "Lorenzen, Igel and Seldin (NeurIPS 2020)",
        )


def vote_bound(
    forest: Learner, X_train: Rows, y_train: ArrayLike, *, confidence_level: float = 0.95
) -> VoteBound:
    """Limit the error of a fitted forest on new rows, from its out-of-bag rows alone.

    Where rows can be held out, `risk_bound` gives a far smaller limit. This one assumes, unchecked, that the
    training rows are independent draws, and that no features, settings or seed were chosen on them.

    Parameters
    ----------
    forest
        A fitted `RandomForestClassifier`, an `ExtraTreesClassifier` with `bootstrap=True`, or a
        `BaggingClassifier` of any classifier, with any `max_samples` and `max_features`. Bags drawn without
        replacement will do if they leave rows out.
    X_train, y_train
        The rows and labels that it was fitted on, in that order.
    confidence_level
        The confidence with which the limit holds.

    Raises
    ------
    InputError
        For what would make the limit false.

        - Other rows or labels than the training ones, or another order; or bags that leave no row out.
        - A `Pipeline` or a search around the forest, or a `FrozenEstimator` inside it. Put the steps inside a
          `BaggingClassifier` instead.
        - Copies, exact or with noise, if they are over 2% of the rows.
        - Unequal weights from `sample_weight` or `class_weight`, though `"balanced_subsample"` is accepted.
        - A member that depends on rows of weight 0, such as `SVC(gamma="scale")`. Bag
          `make_pipeline(estimator)`, which gets its bag alone.
        - Members picked or merged after fitting, or bagging with `warm_start`.
        - A subclass, a regressor, boosting, or several outputs.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from sklearn.ensemble import RandomForestClassifier
    >>> import boundkit as bk
    >>> X, y = load_wine(return_X_y=True)
    >>> vote = bk.vote_bound(RandomForestClassifier(20, random_state=0).fit(X, y), X, y)
    >>> vote.members, vote.error < vote.upper < 0.7
    (20, True)
    """
    risk, bags = risk_of(confidence_level), open_bags(forest, X_train, y_train)
    sums, error = _out_of_bag(bags)
    singles, pairs = _singles(sums), _pairs(sums)
    return VoteBound(
        upper=_limit(singles, pairs, risk),
        confidence_level=float(confidence_level),
        error=error,
        rows=len(bags.truth),
        members=len(bags.members),
        copied_rows=len(bags.copied),
        wrong=float(singles.rates[1]),
        both_wrong=float(pairs.rates[2:].sum()) if pairs.rows else None,
        same_wrong=float(pairs.rates[3]) if pairs.rows else None,
        shared_rows=pairs.rows,
    )


class _Sums(NamedTuple):
    """members × members: sums over the rows that are out of both bags."""

    rows: Floats
    first_wrong: Floats
    both_wrong: Floats
    same_wrong: Floats


class _Evidence(NamedTuple):
    """A member with an impure leaf counts as one that draws its vote from the leaf."""

    rows: float  # the harmonic mean of the groups' out-of-bag rows
    rates: Floats  # of each outcome, averaged over the groups
    losses: Floats  # bounds × outcomes; the true mean of each is at least the vote's error


def _out_of_bag(bags: Bags) -> tuple[_Sums, float]:
    size, mistakes = len(bags.members), 0
    unseen = np.array([np.bincount(member.bag, minlength=len(bags.truth)) == 0 for member in bags.members])
    copied = np.isin(np.arange(len(bags.truth)), bags.copied)
    sums, step = np.zeros((4, size, size)), max(1, _MOST_VOTES // (size * bags.classes))
    for start in range(0, len(bags.truth), step):
        part = slice(start, start + step)
        truth, out = bags.truth[part], unseen[:, part]
        votes = _votes(bags, bags.X[part], out)
        mistakes += int(((votes.sum(axis=0).argmax(axis=1) != truth) & out.any(axis=0)).sum())
        votes[:, np.arange(len(truth)), truth] = 0
        # A member may have seen a copy of such a row, so all are taken to name one wrong class on it.
        doubtful = np.flatnonzero(copied[part])
        votes[:, doubtful] = 0
        votes[:, doubtful, truth[doubtful] - 1] = out[:, doubtful]
        wrong, counted = votes.sum(axis=2), out.astype(float)
        by_class = sparse.csr_array(votes.reshape(size, -1))
        sums += [counted @ counted.T, wrong @ counted.T, wrong @ wrong.T, (by_class @ by_class.T).toarray()]
    return _Sums(*sums), float(mistakes / unseen.any(axis=0).sum())


def _votes(bags: Bags, X: Rows, unseen: Booleans) -> Floats:
    """members × rows × classes, and 0 for a row of the member's own bag."""
    votes = np.zeros((*unseen.shape, bags.classes))
    for member, own, rows in zip(bags.members, votes, map(np.flatnonzero, unseen), strict=True):
        if len(rows):
            own[rows] = cast = member.votes(X[rows], bags.classes)
            if not (cast.min() >= 0 and np.abs(cast.sum(axis=1) - 1).max() <= 10 * VOTE_ROUNDING):
                raise InputError(f"the predict_proba of this {type(member.model).__name__} is no probability")
    return votes


def _singles(sums: _Sums) -> _Evidence:
    """The outcomes are right and wrong. Where the vote is wrong, so are half of the members."""
    rows = sums.rows.diagonal()
    wrong = np.mean(sums.first_wrong.diagonal() / rows.clip(1))
    return _Evidence(_harmonic_mean(rows), np.array([1 - wrong, wrong]), np.array([[0.0, 2.0]]))


def _pairs(sums: _Sums) -> _Evidence:
    """The outcomes are that neither is wrong, one is, both are and differ, or both are and agree."""
    first, both, same = (np.mean(part / sums.rows.clip(1)) for part in sums[1:])
    rates = np.array([1 - 2 * first + both, 2 * (first - both), both - same, same])
    balance, shift = np.array(SHAPES).T[:, :, None]
    outcomes = {"wrong": [0, 0.5, 1, 1], "both_wrong": [0, 0, 1, 1], "same_wrong": [0, 0, 0, 1]}
    losses = plurality_vote(balance=balance, shift=shift, **{k: np.array(x) for k, x in outcomes.items()})
    return _Evidence(_harmonic_mean(sums.rows), rates, np.asarray(losses))


def _harmonic_mean(rows: Floats | Integers) -> float:
    return float(1 / np.mean(1 / rows)) if rows.all() else 0.0


def _log_wealth(evidence: _Evidence, error: float) -> float:
    """Of the bets that the vote errs less than `error`. If it does not, their mean wealth is at most 1."""
    rows, rates, losses = evidence
    largest = losses.max(axis=1, keepdims=True)
    # Bernstein's stake, for a loss of that mean which is 0 or the largest, kept below what risks ruin.
    stakes = 1 / largest / (1 + np.sqrt(max(rows, 1) * AIMS / (8 * largest)))
    gains = np.log1p(-stakes[..., None] * losses[:, None]) @ rates - np.log1p(-stakes * error)
    return float(logsumexp(rows * gains, b=AIM_SHARES / len(losses)))


def _limit(singles: _Evidence, pairs: _Evidence, risk: float) -> float:
    low, high = 0.0, 1.0
    for _ in range(40):  # wealth rises with the error
        middle = (low + high) / 2
        wealths = [_log_wealth(singles, middle), _log_wealth(pairs, middle)]
        ruled_out = logsumexp(wealths, b=[SHARE_ON_SINGLES, 1 - SHARE_ON_SINGLES]) > -np.log(risk)
        low, high = (low, middle) if ruled_out else (middle, high)
    # For a vote that rounding turns, and for members that keep probabilities in single precision.
    return min(high * (1 + 100 * VOTE_ROUNDING), 1.0)
