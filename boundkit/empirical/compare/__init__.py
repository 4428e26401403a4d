"""Masulli and Valentini's experiment, on any data: independent dichotomizers against single networks."""

# Lazy, so that a worker, which needs only `networks`, starts without scikit-learn, pandas or sympy.
lazy from boundkit.empirical.compare.report import CompareReport, Ordering, Row
lazy from boundkit.empirical.compare.study import compare
lazy from boundkit.empirical.compare.synthetic import gaussian_clusters

__all__ = ["CompareReport", "Ordering", "Row", "compare", "gaussian_clusters"]
