"""A user's own scheme, in the estimator and in its audit."""

import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.datasets import make_blobs
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

import boundkit as bk
from boundkit.reductions import Outcomes, Scheme, make_scheme
from boundkit.reductions.schemes import DDAG, SCHEMES

X, y = make_blobs(400, centers=4, cluster_std=3, random_state=0)


class FirstMatch(Scheme):
    """It ignores a class that wins all its matches, so no shortcut and no theorem applies."""

    def play(self, judge, rows, draws):
        first, second = (np.full((rows, 1), place) for place in self.order[:2])
        return np.where(judge(first, second), first, second)[:, 0]


class Contrary(DDAG):
    def play(self, judge, rows, draws):
        return super().play(lambda first, second: ~judge(first, second), rows, draws)


class Lottery(Scheme):
    draw_sizes = (2,)

    def play(self, judge, rows, draws):
        return draws[:, 0]


@pytest.mark.parametrize("base", [LogisticRegression(), DecisionTreeClassifier(random_state=0)])
@pytest.mark.parametrize("scheme", [FirstMatch, Contrary, FirstMatch(4, [3, 1, 0, 2]), Lottery])
def test_an_own_scheme_is_played_as_written_and_gets_no_theorem(base, scheme):
    model = pickle.loads(pickle.dumps(clone(bk.PairwiseClassifier(base, scheme)).fit(X[:200], y[:200])))
    predicted = model.predict(X[200:])
    assert (predicted == model.decision_function(X[200:]).argmax(axis=1)).all()
    if scheme is not Lottery:
        assert (
            predicted == model.scheme_.predict(Outcomes.from_scores(model.pairwise_scores(X[200:])))
        ).all()
    report = bk.audit(model, X[200:], y[200:])
    own = report.schemes[report.in_use]
    assert (report.in_use, report.guarantee, own.theorem) == ("own", None, None)
    assert own.error == np.mean(predicted != y[200:]) < own.error_upper
    assert report.schemes["ddag"].error <= report.ceiling
    assert "no theorem covers" in report.verdict[3] and "no theorem covers" in report._repr_html_()


@pytest.mark.parametrize("name", SCHEMES)
def test_a_shipped_class_or_instance_plays_as_its_name(name):
    options = {"random_state": 0, "order": [2, 0, 3, 1], "errors": np.arange(16).reshape(4, 4) / 20}
    instance = make_scheme(name, 4, options["order"], options["errors"])
    models = [bk.PairwiseClassifier(LogisticRegression(), way, **options) for way in (name, SCHEMES[name])]
    models.append(bk.PairwiseClassifier(LogisticRegression(), instance, random_state=0))
    audits = [bk.audit(model.fit(X[:200], y[:200]), X[200:], y[200:]).schemes[name] for model in models]
    assert audits[0] == audits[1] == audits[2]


def test_two_classes_follow_an_own_scheme_too():
    model = bk.PairwiseClassifier(LogisticRegression()).fit(X, y % 2).with_scheme(Contrary)
    assert ((model.decision_function(X) > 0) == model.predict(X)).all()


class Astray(Scheme):
    def play(self, judge, rows, draws):
        return np.full(rows, -1)


@pytest.mark.parametrize(
    ("scheme", "options", "message"),
    [
        (FirstMatch(3), {}, "for 3 classes, but there are 4"),
        (FirstMatch(4), {"order": [0, 1, 2, 3]}, "has its own order"),
        (Scheme, {}, "subclass of it that defines play"),
        (len, {}, "must be a name, a Scheme, or a subclass"),
        (Astray, {}, "a class from 0 to 3"),
    ],
)
def test_a_bad_scheme_is_named(scheme, options, message):
    with pytest.raises(bk.InputError, match=message):
        bk.PairwiseClassifier(LogisticRegression(), scheme, **options).fit(X, y).predict(X)
