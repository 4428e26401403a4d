"""Audits, beside the training and prediction that they need.

Run alone, `python -m benchmarks.audit [letter.csv.gz]` prints the figures of docs/auditing.md.
"""

import sys
from fractions import Fraction
from functools import partial

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsOneClassifier
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC

import boundkit as bk
from benchmarks.harness import Case, command, data_file
from boundkit import testing
from boundkit.empirical.audits.dataset_audit import DEFAULT_CODES, DEFAULT_TEST_SIZE, LEARNERS, split
from boundkit.formats.tables import load_default_dataset, read_dataset
from boundkit.learn.labels import distinct_labels
from boundkit.reductions import SCHEME_NAMES, Law, all_tournaments, make_scheme


def gaussians(centres, rows):
    y = np.arange(rows) % len(centres)
    return centres[y] + np.random.default_rng(0).normal(size=(rows, centres.shape[1])), y


def clusters(k, rows):
    return gaussians(np.random.default_rng(1).normal(size=(k, 16)), rows)


def table(name):
    dataset = read_dataset(data_file(name)) if name else load_default_dataset()
    return dataset.X, dataset.y


def train_and_predict(X, y):
    """What an audit cannot do without: training the pairs and the codes, and predicting with each."""
    classes, numbers = distinct_labels(y)
    train, test = split(numbers, classes, None, DEFAULT_TEST_SIZE, 0)
    scaled, learner = StandardScaler().fit(X[train]).transform(X), LEARNERS["logistic"]()
    pairs = bk.PairwiseClassifier(learner, random_state=0).fit(scaled[train], y[train])
    pairs.predict(scaled[test])
    for code in DEFAULT_CODES:
        coded = bk.OutputCodeClassifier(learner, code, decoding="hamming", random_state=0)
        coded.fit(scaled[train], y[train]).predict(scaled[test])


def of_dataset(load, *arguments):
    X, y = load(*arguments)
    return partial(bk.audit_dataset, X, y), partial(train_and_predict, X, y)


def of_model(k, rows):
    X, y = clusters(k, rows)
    model = OneVsOneClassifier(LogisticRegression()).fit(X[: 100 * k], y[: 100 * k])
    return partial(bk.audit, model, X, y), partial(model.predict, X)


def of_outputs(k, rows):
    X, y = clusters(k, rows)
    scores = bk.PairwiseClassifier(LogisticRegression()).fit(X[: 100 * k], y[: 100 * k]).pairwise_scores(X)
    return partial(bk.audit_outputs, scores, y, columns="pairs")


def of_assertion(k, rows):
    X, y = clusters(k, rows)
    model = bk.PairwiseClassifier(LogisticRegression()).fit(X[: 100 * k], y[: 100 * k])
    return partial(testing.assert_bound_holds, bk.bounds.max_win, model, X, y)


def of_search(examples):
    search = partial(testing.assert_no_counterexample, max_examples=examples)
    return partial(search, bk.bounds.adag, "adag", testing.laws(independent=True))


def of_command(name, *options):
    return command("audit", *([data_file(name)] if name else []), *options)


def cases():
    needed = "its training and prediction"
    for size, name, arguments in [
        ("small", "digits", (table, None)),
        ("usual", "letter", (table, "letter.csv.gz")),
        ("10x", "leaf_margin, 100 classes", (table, "leaf_margin.csv.gz")),
        ("10x", "200,000 rows, 26 classes", (clusters, 26, 200_000)),
    ]:
        yield Case(f"audit_dataset, {name}", size, partial(of_dataset, *arguments), needed, size != "10x")
    for size, k, rows, examples in [
        ("small", 3, 300, 50),
        ("usual", 26, 20_000, 500),
        ("10x", 26, 200_000, 5000),
    ]:
        shape, quick = f"{rows:,} rows, {k} classes", size != "10x"
        yield Case(
            f"audit of OneVsOneClassifier, {shape}", size, partial(of_model, k, rows), "its predict", quick
        )
        yield Case(f"audit_outputs, {shape}", size, partial(of_outputs, k, rows))
        yield Case(f"assert_bound_holds, {shape}", size, partial(of_assertion, k, rows))
        yield Case(
            f"assert_no_counterexample, {examples} laws", size, partial(of_search, examples), warm_up=False
        )
    for size, arguments in [
        ("small", (None,)),
        ("usual", ("letter.csv.gz", "--train-rows", 16000)),
        ("usual", ("letter.csv.gz", "--learner", "svm")),
        ("10x", ("leaf_margin.csv.gz",)),
    ]:
        name = " ".join(str(part) for part in ("boundkit audit", *arguments) if part)
        yield Case(name, size, partial(of_command, *arguments), warm_up=False)


def print_violations(title, report, *names):
    for scheme in (report.schemes[name] for name in names):
        print(
            f"{title}, {scheme.title}: worst class {max(scheme.class_errors):.1%}, bound {scheme.bound:.1%}, "
            f"{len(scheme.violations)} of {len(report.classes)} above, p = {scheme.p_value:.1g}; "
            f"floor {report.floor:.3%}, ceiling {report.ceiling:.3%}"
        )


def coverage(runs, level, k=4, rows=200):
    """The share of runs, on a known law, in which every upper limit is above the truth."""
    rng, outcomes = np.random.default_rng(0), all_tournaments(k)
    laws = []
    for i in range(k):
        weights = (rng.integers(1, 9, len(outcomes)) * 8 ** (k - 1 - outcomes.losses(i).sum(axis=1))).tolist()
        laws.append(Law(i, tuple(Fraction(weight, sum(weights)) for weight in weights), outcomes))
    errors = np.array([law.errors() for law in laws], dtype=float)
    truth = {
        name: [float(law.error(make_scheme(name, k, errors=errors))) for law in laws] for name in SCHEME_NAMES
    }
    held = 0
    for run in range(runs):
        sample, y = np.vstack([law.sample(rows, rng).first_wins for law in laws]), np.repeat(range(k), rows)
        report = bk.audit_outputs(sample, y, pairing_errors=errors, confidence_level=level, seed=run)
        held += (errors <= report.pairwise_errors_upper).all() and all(
            np.less_equal(truth[name], scheme.class_errors_upper).all()
            and np.mean(truth[name]) <= scheme.error_upper
            for name, scheme in report.schemes.items()
        )
    return held / runs


def main(letter=None):
    half = partial(bk.audit_dataset, learner=LogisticRegression(), codes=[])
    print_violations("3 on a line", half(*gaussians(np.c_[[0.0, 3, 6]], 6000), train_rows=3000), "ddag")
    report = half(*gaussians(3.6 * np.eye(16), 32_000), train_rows=16_000)
    print_violations("16 Gaussians", report, "adag", "randomized_ddag")
    if letter:
        data = read_dataset(letter)
        X = MinMaxScaler((-1, 1)).fit_transform(data.X)
        print_violations("letter", half(X, data.y, learner=SVC(C=10, gamma=2.5), train_rows=16_000), "ddag")
    for level in (0.8, 0.95):
        print(f"coverage at {level:.0%}: {coverage(1000, level):.1%}")


if __name__ == "__main__":
    main(*sys.argv[1:])
