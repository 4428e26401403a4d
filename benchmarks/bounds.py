"""The bounds, the calculus on them, and `boundkit bound`."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial

import numpy as np
import pandas as pd
import sympy

from benchmarks.harness import Case, command
from boundkit import Bound, bounds

SIZES = ("small", "usual", "10x")
PLATT = {"R": 1, "delta": 0.05}


def _errors(k):
    errors = np.random.default_rng(k).integers(0, 1000, (k, k)) * (1 - np.eye(k, dtype=int))
    return errors / (1000 * k)


def _code(k):
    rng = np.random.default_rng(k)
    code = rng.choice([-1, 1], (k, int(10 * np.log2(k))))
    return code, rng.integers(0, 50, code.shape) / 1000


def _pairwise(k, exact):
    errors = _errors(k)
    if exact:
        errors = [[Fraction(error).limit_denominator(1000 * k) for error in row] for row in errors]
    theorems = (bounds.max_win, bounds.ddag, bounds.adag, bounds.randomized_ddag)
    return lambda: [bound(errors, independent=True) for bound in theorems]


def _codes(k):
    code, errors = _code(k)
    return lambda: [bound(code, errors, sharp=True) for bound in (bounds.ecoc, bounds.ternary_ecoc)]


def _pooled(k):
    return partial(bounds.directed_from_pooled, (_errors(k) + _errors(k).T) / 2, np.arange(1, k + 1))


def _exact_upper(n, beside_sympy):
    weights = [Fraction(int(count), 1000) for count in np.random.default_rng(n).integers(0, 1000, n - 1)]

    def in_sympy():
        sympy.core.cache.clear_cache()
        sizes = [2**past for past in range(n.bit_length() - 1)]
        totals = {size: sympy.binomial(n - 1, size) for size in sizes}
        ranked = enumerate(map(sympy.Rational, sorted(weights)), 1)
        return sympy.Add(
            *(w * sympy.binomial(i - 1, size - 1) / totals[size] for i, w in ranked for size in sizes)
        )

    ours = partial(bounds.pairing_upper, weights)
    return (ours, in_sympy) if beside_sympy else ours


def _float_pairing(n):
    weights = np.random.default_rng(n).random(n - 1)
    return lambda: (bounds.pairing_lower(weights), bounds.pairing_upper(weights))


def _grid(points):
    m = np.geomspace(1e3, 1e15, points).astype(np.int64)
    return partial(bounds.platt_ddag, m=m, margins=np.linspace(0.1, 1, 45), **PLATT)


def _cited(points):
    m, shared = np.arange(1000, 1000 + points), {"empirical": 0.05, "delta": 0.05}
    return lambda: (
        bounds.hoeffding(m=m, **shared),
        bounds.vc(m=m, d=10, **shared),
        bounds.pac_bayes_kl(m=m, divergence=5, **shared),
        bounds.binomial_test_set(m=m, mistakes=50, delta=0.05),
    )


def _test_set(mistakes):
    return partial(bounds.binomial_test_set, mistakes=mistakes, m=10 * mistakes, delta=0.05)


def _payoff(n):
    return partial(bounds.payoff_probability, n=n, i=n - 5)


def _margins(k):
    return np.random.default_rng(k).integers(100, 1000, k * (k - 1) // 2) / 1000


def _least(k):
    return partial(bounds.platt_ddag.least, "m", 0.05, margins=_margins(k), **PLATT)


def _enclose(digits):
    return partial(bounds.platt_ddag.enclose, digits, m=10**9, margins=_margins(10), **PLATT)


def _crossings(decades):
    values = {"d": 10, "empirical": 0.1, "delta": 0.05}
    return partial(bounds.vc.crossings, bounds.vapnik, "m", between=(1, 10**decades), **values)


def _growth(terms):
    return Bound("sum", " + ".join(f"log({n + 2}*m)**{n % 3}/m**{1 + n}" for n in range(terms))).growth


def _substitute(k):
    def work():
        composed = bounds.ddag.substitute(epsilon=bounds.perceptron, each="margin")
        return composed(m=10**9, margin=_margins(k)[: k - 1], **PLATT)

    return work


def _matrix_command(k):
    names = [f"class {i}" for i in range(k)]
    pd.DataFrame(_errors(k), names, names).to_csv("errors.csv", float_format="%.6f")
    return command("bound", "errors.csv")


def _code_command(k):
    for name, table in zip(("code.csv", "columns.csv"), _code(k), strict=True):
        pd.DataFrame(table).add_prefix("h").add_prefix("class ", axis=0).to_csv(name)
    return command("bound", "columns.csv", "--code", "code.csv")


def cases() -> Iterator[Case]:
    table = [
        ("Theorems 1 to 4 in floats, {} classes", (10, 100, 1000), partial(_pairwise, exact=False)),
        ("Theorems 1 to 4 exactly, {} classes", (4, 26, 260), partial(_pairwise, exact=True)),
        ("Theorems 5 and 6 in floats, {} classes", (10, 100, 1000), _codes),
        ("directed_from_pooled, {} classes", (10, 100, 1000), _pooled),
        ("LB and UB in floats, {:,} nodes", (2**8, 2**16, 2**20), _float_pairing),
        ("Platt's bound on a grid of {:,} points", (10**3, 10**5, 10**6), _grid),
        ("four cited bounds on {:,} points", (10**2, 10**4, 10**5), _cited),
        ("binomial_test_set at one point, {:,} mistakes", (50, 10**7, 10**8), _test_set),
        ("payoff_probability exactly, {:,} nodes", (2**8, 2**17, 2**20), _payoff),
        ("Bound.least, Platt's bound for {} classes", (3, 26, 82), _least),
        ("Bound.enclose, {:,} digits", (30, 1000, 10_000), _enclose),
        ("Bound.crossings, m up to 10**{}", (4, 18, 180), _crossings),
        ("Bound.growth, {} terms", (2, 6, 60), lambda terms: partial(_growth(terms), "m")),
        ("Bound.substitute and evaluate, {} classes", (3, 26, 260), _substitute),
        ("boundkit bound, {} classes", (4, 26, 260), _matrix_command),
        ("boundkit bound --code, {} classes", (10, 26, 260), _code_command),
    ]
    for name, counts, prepare in table:
        for size, count in zip(SIZES, counts, strict=True):
            yield Case(name.format(count), size, partial(prepare, count))
    for size, n in zip(SIZES, (256, 4096, 32768), strict=True):
        peer = "sympy" if n <= 4096 else None
        yield Case(
            f"UB exactly, {n:,} nodes", size, partial(_exact_upper, n, bool(peer)), peer, warm_up=False
        )
    by_name = ("bound", "platt_ddag", "R=1", "margins=0.5x325", "delta=0.05", "--target", 0.05)
    yield Case("boundkit bound NAME --target", "usual", partial(command, *by_name))
