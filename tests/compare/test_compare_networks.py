"""The batched networks of `compare`, held against scikit-learn's, and their optimiser."""

import numpy as np
import pytest
from scipy import optimize, sparse
from sklearn.neural_network import MLPClassifier

import boundkit as bk
from boundkit.empirical.compare import networks
from boundkit.empirical.compare.lbfgs import minimise
from boundkit.empirical.compare.networks import SETTINGS, Batch, Networks, Task, fit
from boundkit.reductions import make_code

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

X, y = bk.gaussian_clusters(4, clusters=2, rows=15, spread=0.3)
TASK = Task(X, y, X[::7] + 0.1, 0)
CODES = {"separate": "cc", "logistic": "bch", "softmax": "one_per_class"}


def batch_of(kind, hidden):
    return Batch(hidden, tuple(map(tuple, make_code(CODES[kind], 4, 0).T.tolist())), kind)


def peers(batch, seed=0):
    """scikit-learn's fit of each network."""
    bits = np.array(batch.columns).T[y]
    problems = {
        "separate": [(X[column != 0], column[column != 0]) for column in bits.T],
        "logistic": [(X, bits > 0)],
        "softmax": [(X, y)],
    }
    sizes = (batch.hidden,) if batch.hidden else ()
    options = {"activation": "tanh", "solver": "lbfgs", "random_state": seed} | SETTINGS
    return [MLPClassifier(sizes, **options).fit(*problem) for problem in problems[batch.kind]]


def weights_of(peer):
    layers = zip(peer.coefs_, peer.intercepts_, strict=True)
    return np.concatenate([np.column_stack([matrix.T, biases]).ravel() for matrix, biases in layers])


def test_the_settings_are_those_of_the_estimator():
    theirs = bk.PNDClassifier()._base().get_params()
    assert theirs.items() >= (SETTINGS | {"activation": "tanh", "solver": "lbfgs"}).items()


@pytest.mark.parametrize("hidden", [0, 5])
@pytest.mark.parametrize("kind", CODES)
def test_loss_and_scores_are_those_of_scikit_learn(kind, hidden):
    batch = batch_of(kind, hidden)
    ours, theirs, every = Networks(TASK, batch), peers(batch), np.arange(batch.networks)
    weights, losses = np.array(list(map(weights_of, theirs)), np.float32), [peer.loss_ for peer in theirs]
    assert ours.loss(every, weights)[0] == pytest.approx(losses, rel=1e-4)
    outputs = len(batch.columns) // batch.networks
    chances = np.hstack([peer.predict_proba(TASK.X_scored)[:, -outputs:] for peer in theirs])
    assert ours.outputs(weights).scores == pytest.approx(2 * chances - 1, abs=1e-4)


@pytest.mark.parametrize("hidden", [0, 5])
@pytest.mark.parametrize("kind", CODES)
def test_training_reaches_as_low_a_loss_as_scikit_learns(kind, hidden):
    """With a hidden layer there are many local minima, so the mean is taken over a dozen networks or more."""
    batch, reached, losses = batch_of(kind, hidden), [], []
    for seed in range(12 // batch.networks if hidden else 1):
        ours = Networks(TASK._replace(seed=seed), batch)
        reached.append(ours.loss(np.arange(batch.networks), minimise(ours.loss, ours.start(), 200, 1e-4))[0])
        losses.append([peer.loss_ for peer in peers(batch, seed)])
    assert np.mean(reached) < np.mean(losses) * (1.1 if hidden else 1.001)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize("hidden", [0, 1, 3])
@pytest.mark.parametrize("kind", CODES)
def test_the_gradient_is_the_slope_of_the_loss(kind, hidden, form, monkeypatch):
    monkeypatch.setattr(networks, "_ACTIVATIONS_IN_CACHE", 1)
    ours = Networks(TASK._replace(X_train=form(X)), batch_of(kind, hidden))
    which = np.arange(ours.batch.networks)[::2]
    weights = ours.start()[which].astype(float)
    way = np.random.default_rng(0).normal(size=weights.shape)
    rise = ours.loss(which, weights + 1e-6 * way)[0] - ours.loss(which, weights - 1e-6 * way)[0]
    assert np.vecdot(ours.loss(which, weights)[1], way) == pytest.approx(rise / 2e-6, rel=1e-5)


def test_training_errors_count_each_columns_own_rows():
    batch = batch_of("separate", 0)
    scores, errors = fit(TASK._replace(X_scored=X), batch)
    bits = np.array(batch.columns).T[y]
    assert errors.any() and errors == pytest.approx(
        (scores * bits < 0).sum(axis=0) / np.abs(bits).sum(axis=0)
    )


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", CODES)
def test_a_row_far_out_of_range_gets_a_score(kind):
    assert (np.abs(fit(TASK._replace(X_scored=1e100 * X), batch_of(kind, 0)).scores) <= 1).all()


def test_problems_are_minimised_as_they_would_be_alone():
    def valleys(which, points):
        return optimize.rosen(points.T), optimize.rosen_der(points.T).T

    starts = np.array([[-1.2, 1], [3, -4], [1, 1], [0, 0]])
    together = minimise(valleys, starts, 200, 1e-8)
    assert together == pytest.approx(np.ones((4, 2)), abs=1e-6)
    assert np.array_equal(together, np.vstack([minimise(valleys, one[None], 200, 1e-8) for one in starts]))
