import re

import joblib
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import config_context
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression, Ridge, SGDClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, check_estimator

from boundkit import InputError, OutputCodeClassifier, PairwiseClassifier, PLDClassifier, PNDClassifier
from boundkit.reductions import SCHEME_NAMES

BASE = LogisticRegression()
ESTIMATORS = [
    PairwiseClassifier(BASE, "randomized_adag", random_state=0),
    OutputCodeClassifier(BASE, random_state=0),
    PNDClassifier("one_per_class", hidden_layer_sizes=5, max_iter=25, random_state=0),
    PLDClassifier("cc", max_iter=25, random_state=0),
]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "estimator",
    [
        *(PairwiseClassifier(BASE, scheme) for scheme in SCHEME_NAMES),
        PairwiseClassifier(DecisionTreeClassifier(), "ddag"),
        OutputCodeClassifier(BASE, "sparse", decoding="loss_weighted"),
        *ESTIMATORS[1:],
    ],
    ids=lambda estimator: re.sub(r"\s", "", repr(estimator)),
)
def test_scikit_learns_own_checks(estimator):
    check_estimator(estimator)
    check_dataframe_column_names_consistency(type(estimator).__name__, estimator)


def test_no_private_part_of_scikit_learn_is_imported(repository):
    imports = [
        line
        for path in (repository / "boundkit" / "learn").glob("*.py")
        for line in re.findall(
            r"^\s*(?:from|import) sklearn.*", path.read_text(encoding="utf-8"), re.MULTILINE
        )
    ]
    assert imports
    assert not [line for line in imports if re.search(r"[. ]_", line)]


@pytest.mark.parametrize("estimator", ESTIMATORS[:2], ids=["pairs", "code"])
def test_dense_sparse_and_data_frame_rows_get_the_same_classes(estimator, clouds):
    X, y, X_new = clouds()
    X_new[X_new < 0] = 0
    model = clone(estimator).fit(X, y)
    expected = model.predict(X_new)
    for form in (sparse.csr_array, sparse.coo_matrix, pd.DataFrame, np.asfortranarray, np.ndarray.tolist):
        assert np.array_equal(model.predict(form(X_new)), expected)
        assert np.mean(clone(estimator).fit(form(X), pd.Series(y)).predict(X_new) == expected) > 0.99


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda estimator: type(estimator).__name__)
def test_two_classes(estimator, clouds):
    X, y, X_new = clouds(k=2)
    model = clone(estimator).fit(X, y)
    assert len(model.estimators_) == 1
    assert np.array_equal(model.predict(X_new) == "b", model.decision_function(X_new) > 0)
    assert model.score(X, y) > 0.7


def test_grid_search_over_a_pipeline(clouds):
    X, y, _ = clouds(k=3)
    grid = {
        "pairwiseclassifier__scheme": ["ddag", "reordering_adag"],
        "pairwiseclassifier__estimator__alpha": [1e9, 1],
    }
    search = GridSearchCV(make_pipeline(StandardScaler(), PairwiseClassifier(BASE)), grid, cv=2).fit(X, y)
    assert search.best_params_["pairwiseclassifier__estimator__alpha"] == 1


def test_weights_are_routed_when_metadata_routing_is_on(clouds):
    X, y, X_new = clouds(k=3)
    weights = np.where(y == "b", 20.0, 1.0)
    expected = PairwiseClassifier(make_pipeline(StandardScaler(), BASE)).fit(X, y, weights).predict(X_new)
    with config_context(enable_metadata_routing=True):
        scaler = StandardScaler().set_fit_request(sample_weight=False)
        base = make_pipeline(scaler, LogisticRegression().set_fit_request(sample_weight=True))
        model = make_pipeline(PairwiseClassifier(base).set_fit_request(sample_weight=True))
        assert np.array_equal(model.fit(X, y, sample_weight=weights).predict(X_new), expected)


@pytest.mark.parametrize("kind", [PairwiseClassifier, OutputCodeClassifier])
def test_results_do_not_depend_on_where_the_fits_run(kind, clouds):
    distributed = pytest.importorskip("distributed")
    X, y, X_new = clouds(k=4)

    def scores(n_jobs):
        return kind(SGDClassifier(), random_state=1, n_jobs=n_jobs).fit(X, y).decision_function(X_new)

    expected = scores(None)
    with joblib.parallel_config("threading"):
        assert np.array_equal(scores(3), expected)
    cluster = {"processes": False, "host": "127.0.0.1", "dashboard_address": None, "protocol": "tcp://"}
    with distributed.Client(n_workers=2, **cluster), joblib.parallel_config("dask"):
        assert np.array_equal(scores(-1), expected)


def test_no_seed_means_numpys_global_generator(clouds):
    X, y, _ = clouds(k=8)
    model, state = OutputCodeClassifier(Ridge()), np.random.get_state()
    first, second = model.fit(X, y).code_, model.fit(X, y).code_
    np.random.set_state(state)
    assert not np.array_equal(first, second)
    assert np.array_equal(model.fit(X, y).code_, first)


def test_a_fit_that_fails_leaves_no_half_fitted_model(clouds):
    X, y, _ = clouds(k=3)
    model = PairwiseClassifier(BASE).fit(X, y)
    with pytest.raises(InputError):
        model.fit(X * np.nan, np.char.upper(y))
    with pytest.raises(NotFittedError):
        model.predict(X)
