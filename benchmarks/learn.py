"""The estimators beside scikit-learn's own, and their predictions beside those of faster libraries."""

import json
import os
import subprocess
import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn import multiclass
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import boundkit as bk
from benchmarks.datasets import Split, shared_split
from benchmarks.harness import Case, TimedElsewhere, Unavailable, Work, data_file
from benchmarks.prediction_peers import MODELS, PEERS, multiclass_model
from boundkit.reductions import SCHEME_NAMES
from boundkit.reductions.designs import make_code

OVO, ECOC = "OneVsOneClassifier", "OutputCodeClassifier"
LOGISTIC = LogisticRegression(max_iter=1000)
PLATT = SVC(gamma=2.5, C=10)
PEER_ROWS = {"small": 1, "usual": 4_000, "10x": 40_000}
# Peers round to float32, or solve the problem in their own way, and so may part on a row that is nearly tied.
LEAST_AGREEMENT = 0.99


def split(name: str, classes: int | None = None) -> Split:
    data = shared_split(data_file(f"{name}.csv.gz").parent, name)
    train, test = (np.isin(y, np.unique(data.y)[:classes]) for y in (data.y, data.y_test))
    return Split(data.X[train], data.y[train], data.X_test[test], data.y_test[test])


def predicting(ours: Any, peer: Any, name: str, rows: int | None, classes: int | None = None) -> Any:
    """Prediction on the test rows, repeated until there are `rows` of them."""
    data = split(name, classes)
    X = data.X_test if rows is None else np.resize(data.X_test, (rows, data.X.shape[1]))
    work = [partial(model.fit(data.X, data.y).predict, X) for model in (ours, peer) if model is not None]
    return work[0] if peer is None else tuple(work)


def fitting(ours: Any, peer: Any, name: str) -> Any:
    data = split(name)
    work = [partial(model.fit, data.X, data.y) for model in (ours, peer) if model is not None]
    return work[0] if peer is None else tuple(work)


def pairwise(base: Any, scheme: str = "max_win") -> tuple[Any, Any]:
    return bk.PairwiseClassifier(base, scheme, random_state=0), multiclass.OneVsOneClassifier(base)


def coded(base: Any, k: int) -> tuple[Any, Any]:
    """The default code, and the peer with as many columns."""
    size = (make_code("dense", k, 0).shape[1] + 0.5) / k
    peer = multiclass.OutputCodeClassifier(base, code_size=size, random_state=0)
    return bk.OutputCodeClassifier(base, random_state=0), peer


def fit_and_predict(models: tuple[Any, Any], name: str) -> tuple[Work, ...]:
    data = split(name)
    return tuple(lambda model=model: model.fit(data.X, data.y).predict(data.X_test) for model in models)


def case(name: str, size: Any, peer: str | None, work: Callable[..., Any], *arguments: Any) -> Case:
    return Case(name, size, partial(work, *arguments), peer, warm_up=size == "small")


def linear_cases() -> list[Case]:
    scaled = make_pipeline(StandardScaler(), LOGISTIC)
    rows = [(scheme, LOGISTIC, "logistic", "letter", 100_000, "usual") for scheme in SCHEME_NAMES] + [
        ("max_win", scaled, "scaler and logistic", "letter", 100_000, "usual"),
        ("max_win", LOGISTIC, "logistic", "pendigits", 100_000, "usual"),
        ("max_win", LOGISTIC, "logistic", "optdigits", 100_000, "usual"),
        ("max_win", LOGISTIC, "logistic", "letter", 1, "small"),
        ("ddag", LOGISTIC, "logistic", "letter", 1, "small"),
    ]
    title = "PairwiseClassifier.predict, {}, {}, {}, {:,} rows".format
    million = (pairwise(LOGISTIC)[0], None, "leaf_margin", 10**6)
    return [
        *(
            case(
                title(scheme, label, name, count), size, OVO, predicting, *pairwise(base, scheme), name, count
            )
            for scheme, base, label, name, count, size in rows
        ),
        case(title("max_win", "logistic", "leaf_margin", 10**6), "10x", None, predicting, *million),
    ]


def kernel_cases() -> list[Case]:
    rows = [
        ("max_win", PLATT, "letter", None),
        ("ddag", PLATT, "letter", None),
        ("max_win", PLATT, "letter", 4),
        ("max_win", SVC(gamma=0.05, C=10), "optdigits", None),
        ("max_win", SVC(), "letter", None),
    ]
    return [
        case(
            f"PairwiseClassifier.predict, {scheme}, {base}, {name}" + (f", {k} classes" if k else ""),
            *("usual", "SVC", predicting, pairwise(base, scheme)[0], SVC(**base.get_params()), name, None, k),
        )
        for scheme, base, name, k in rows
    ]


@cache
def trained(model: str, name: str) -> tuple[Any, Any]:
    """Our classifier, once it is seen to agree with scikit-learn's; and that one's predictions."""
    data = split(name)
    ours = bk.PairwiseClassifier(MODELS[model]).fit(data.X, data.y)
    theirs = multiclass_model(MODELS[model]).fit(data.X, data.y)
    expected = theirs.predict(data.X_test)
    if isinstance(theirs, SVC):
        # The peers give tied votes to the first class, as an SVC does by default. We go by the scores.
        theirs.set_params(decision_function_shape="ovr", break_ties=True)
    agreement("boundkit", ours.predict(data.X_test), theirs.predict(data.X_test))
    return ours, expected


def agreement(who: str, labels: Any, expected: Any) -> float:
    if (share := np.mean(expected == labels)) < LEAST_AGREEMENT:
        raise RuntimeError(f"{who} agrees with scikit-learn on only {share:.1%} of the rows")
    return share


@cache
def peers_result(peer: str, model: str, name: str) -> dict[str, Any]:
    data, file = split(name), Path("rows.npz").absolute()
    np.savez(file, X=data.X, y=data.y, X_test=data.X_test, counts=list(PEER_ROWS.values()))
    python = os.environ.get("BOUNDKIT_BENCHMARK_PEER_PYTHON", sys.executable)
    arguments = [
        python,
        "-W",
        "ignore::FutureWarning",
        "-m",
        "benchmarks.prediction_peers",
        peer,
        model,
        file,
    ]
    done = subprocess.run(arguments, cwd=Path(__file__).parent.parent, stdout=subprocess.PIPE, check=True)
    return json.loads(done.stdout.splitlines()[-1])


def beside_peer(peer: str, model: str, name: str, rows: int) -> tuple[Work, TimedElsewhere]:
    result = peers_result(peer, model, name)
    if "missing" in result:
        raise Unavailable(f"{result['missing']} is not installed; --peer-python names another interpreter")
    (ours, expected), X = trained(model, name), split(name).X_test
    remark = f"{agreement(peer, result['labels'], expected):.2%} as scikit-learn"
    work = partial(ours.predict, np.resize(X, (rows, X.shape[1])))
    return work, TimedElsewhere(result["seconds"][str(rows)], remark)


def peer_cases() -> list[Case]:
    return [
        Case(
            f"PairwiseClassifier.predict, {model}, {name}, {rows:,} rows, beside {peer}",
            *(size, partial(beside_peer, peer, model, name, rows), peer),
        )
        for model in MODELS
        for name in ("letter", "pendigits")
        for size, rows in PEER_ROWS.items()
        for peer in PEERS
    ]


def other_base_cases() -> list[Case]:
    return [
        case(
            f"PairwiseClassifier.predict, {scheme}, {base}, letter",
            *("usual", OVO, predicting, *pairwise(base, scheme), "letter", None),
        )
        for base in (DecisionTreeClassifier(), GaussianNB(), KNeighborsClassifier())
        for scheme in ("ddag", "adag", "max_win")
    ]


def code_cases() -> list[Case]:
    ridge = partial(coded, RidgeClassifier())
    name = "OutputCodeClassifier"
    return [
        case(f"{name}.fit and predict, ridge, glass", "small", ECOC, fit_and_predict, ridge(6), "glass"),
        case(
            f"{name}.fit and predict, ridge, optdigits",
            "usual",
            ECOC,
            fit_and_predict,
            ridge(10),
            "optdigits",
        ),
        case(f"{name}.fit and predict, ridge, letter", "usual", ECOC, fit_and_predict, ridge(26), "letter"),
        case(
            f"{name}.predict, ridge, letter, 100,000 rows",
            "10x",
            ECOC,
            predicting,
            *ridge(26),
            "letter",
            10**5,
        ),
        case(f"{name}.fit, logistic, letter", "usual", ECOC, fitting, *coded(LOGISTIC, 26), "letter"),
        case(f"{name}.fit, GaussianNB, glass", "small", ECOC, fitting, *coded(GaussianNB(), 6), "glass"),
        case(
            "PNDClassifier.fit, bch, optdigits",
            "usual",
            None,
            fitting,
            bk.PNDClassifier("bch"),
            None,
            "optdigits",
        ),
        case(
            "PLDClassifier.fit, bch, optdigits",
            "usual",
            None,
            fitting,
            bk.PLDClassifier("bch"),
            None,
            "optdigits",
        ),
        *(
            Case(f"make_code, sparse, {k} classes", size, lambda k=k: partial(make_code, "sparse", k, 0))
            for k, size in ((10, "small"), (100, "usual"), (1000, "10x"))
        ),
    ]


def pairwise_fit_cases() -> list[Case]:
    rows = [
        (LOGISTIC, "glass", "small"),
        (LOGISTIC, "letter", "usual"),
        (PLATT, "letter", "usual"),
        (RidgeClassifier(), "letter", "usual"),
        (DecisionTreeClassifier(), "letter", "usual"),
        (LOGISTIC, "leaf_margin", "10x"),
    ]
    return [
        case(
            f"PairwiseClassifier.fit, {type(base).__name__}, {name}",
            size,
            OVO,
            fitting,
            *pairwise(base),
            name,
        )
        for base, name, size in rows
    ]


def cases() -> list[Case]:
    predictions = linear_cases() + kernel_cases() + peer_cases() + other_base_cases()
    return predictions + code_cases() + pairwise_fit_cases()
