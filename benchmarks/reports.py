"""Pages, figures and the Lean check."""

import shutil
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import numpy as np

import boundkit as bk
from benchmarks.harness import Case, Work
from boundkit.empirical.compare import gaussian_clusters
from boundkit.reductions.outcomes import pairs
from boundkit.theorems.lean import check_lean

_CLASSES = {"small": 3, "usual": 26, "10x": 260}


@cache
def _audit(k: int) -> Any:
    y = np.repeat(np.arange(k), 10)
    strengths = np.random.default_rng(0).normal(size=(len(y), k)) + 3.5 * np.eye(k)[y]
    first, second = pairs(k)
    return bk.audit_outputs(strengths[:, first] - strengths[:, second], y, columns="pairs")


@cache
def _comparison() -> Any:
    return bk.compare(*gaussian_clusters(4, rows=20), folds=2, hidden=[2, 4], network_hidden=[4, 8])


def _page(make_report: Callable[..., Any], *arguments: Any) -> Callable[[], Work]:
    def prepare() -> Work:
        report = make_report(*arguments)
        return lambda: bk.write_page(report, "report.html")

    return prepare


def _figure(name: str, make_report: Callable[..., Any] | None, *arguments: Any) -> Callable[[], Work]:
    def prepare() -> Work:
        reports = [make_report(*arguments)] if make_report else []
        return lambda: bk.figures.save(getattr(bk.figures, name)(*reports), "figure.pdf")

    return prepare


def cases() -> Iterator[Case]:
    for size, k in _CLASSES.items():
        yield Case(f"write_page, audit of {k} classes", size, _page(_audit, k))
        for name in ["scheme_errors", "pairwise_errors", "violations"]:
            yield Case(f"figures.{name} as PDF, {k} classes", size, _figure(name, _audit, k))
    yield Case("write_page, one result", "small", _page(bk.verify, "ddag"))
    yield Case("write_page, every result", "usual", _page(bk.verify), warm_up=False)
    yield Case("write_page, a comparison", "usual", _page(_comparison))
    for name in ["classifier_errors", "least_errors", "errors_by_hidden_units", "errors_by_training_share"]:
        yield Case(f"figures.{name} as PDF", "usual", _figure(name, _comparison))
    for name in ["bounds_against_k", "bounds_against_m", "pairing_gap"]:
        yield Case(f"figures.{name} as PDF", "usual", _figure(name, None))
    if shutil.which("lean"):
        yield Case("check_lean", "usual", lambda: check_lean, warm_up=False)
