"""Which codes an SVM audit trains, and on which rows."""

import numpy as np
import pytest
from sklearn.svm import SVC

import boundkit as bk
from boundkit.empirical.audits import dataset_audit
from boundkit.learn.cascade import CascadeClassifier, pair_supports

X, y = bk.gaussian_clusters(5, clusters=1, rows=120, spread=0.25)
SVM = SVC(C=10, gamma=1)


@pytest.fixture
def no_time(monkeypatch):
    monkeypatch.setattr(dataset_audit, "MOST_SVM_WORK", 0)


def test_a_small_table_gets_the_usual_codes():
    report = bk.audit_dataset(X, y, learner="svm")
    assert report.to_dict() == bk.audit_dataset(X, y, learner="svm", codes=["dense", "sparse"]).to_dict()


@pytest.mark.parametrize("decoding", ["hamming", "loss_weighted"])
@pytest.mark.parametrize("labels", [y, np.array(["b", "a", "10", "9", "c"])[y], y % 2])
def test_a_large_table_gets_quick_codes_under_the_usual_entries_and_says_so(no_time, labels, decoding):
    quick = bk.audit_dataset(X, labels, learner="svm", decoding=decoding)
    usual = bk.audit_dataset(X, labels, learner="svm", decoding=decoding, codes=["dense", "sparse"])
    assert list(quick.schemes) == list(usual.schemes) and not usual.notes
    assert "one-per-class" in quick.schemes["ecoc"].title and "--code dense" in quick.notes[0]
    assert quick.schemes["ternary_ecoc"].error == pytest.approx(quick.model_error, abs=0.01)


def test_other_learners_keep_their_codes(no_time):
    assert "dense" in bk.audit_dataset(X, y, learner="tree").schemes["ecoc"].title


@pytest.mark.parametrize("code", ["one_per_class", "all_pairs", "sparse"])
def test_the_pairs_support_vectors_train_nearly_the_same_machines(code):
    supports = pair_supports(bk.PairwiseClassifier(SVM).fit(X, y).estimators_, y)
    quick = CascadeClassifier(SVM, code, supports=supports, random_state=0).fit(X, y)
    whole = bk.OutputCodeClassifier(SVM, code, random_state=0).fit(X, y)
    for ours, theirs in zip(quick.estimators_, whole.estimators_, strict=True):
        assert ours.shape_fit_[0] < theirs.shape_fit_[0] / 2
    assert np.mean(quick.predict(X) == whole.predict(X)) > 0.99
