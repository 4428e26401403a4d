"""With routing on, a learner gets the weights that it asks for, and no others."""

import numpy as np
import pytest
from sklearn import config_context
from sklearn.datasets import load_iris
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.pipeline import make_pipeline

import boundkit as bk

X, y = load_iris(return_X_y=True)
WEIGHTS, OTHERS = np.random.default_rng(0).integers(4, size=(2, 150)).astype(float)


@pytest.mark.parametrize("reduction", [bk.PairwiseClassifier, bk.OutputCodeClassifier])
@pytest.mark.parametrize("kind", [LogisticRegression, RidgeClassifier])
@pytest.mark.parametrize("wrap", [lambda learner: learner, make_pipeline], ids=["alone", "pipeline"])
@pytest.mark.parametrize(("asked", "used"), [(True, WEIGHTS), (False, None), ("others", OTHERS)])
def test_a_learner_gets_what_it_requests(reduction, kind, wrap, asked, used):
    def scores(learner, **metadata):
        model = reduction(wrap(learner), random_state=0).fit(X, y, **metadata)
        return np.array([one.decision_function(X) for one in model.estimators_])

    expected = scores(kind(tol=1e-9), sample_weight=used)
    with config_context(enable_metadata_routing=True):
        aliased = {"others": OTHERS} if asked == "others" else {}
        found = scores(kind(tol=1e-9).set_fit_request(sample_weight=asked), sample_weight=WEIGHTS, **aliased)
    assert found == pytest.approx(expected, abs=1e-3)


def test_metadata_that_nothing_requests_is_refused():
    model = bk.PairwiseClassifier(RidgeClassifier())
    with pytest.raises(bk.InputError, match="'others' only with"):
        model.fit(X, y, others=OTHERS)
    with config_context(enable_metadata_routing=True), pytest.raises(TypeError, match="others"):
        model.fit(X, y, others=OTHERS)
