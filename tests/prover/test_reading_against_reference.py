"""Generated claims about families, and in sympy, held against evaluators that share nothing with the reader.

Families are judged by brute force in plain Python, and sympy's claims by sympy's own `subs` and `doit`.
"""

import itertools
import random
from fractions import Fraction

import pytest
import sympy

import boundkit as bk

GUARDS = [
    "1 <= {i} <= n",
    "1 <= {i} < n",
    "0 <= {i} <= n - 1",
    "1 < {i} <= n",
    "1 <= {i} < {j} <= n",
    "1 <= {i} <= {j} < n",
    "0 < {i} <= n/2",
    "1 <= {i} and 1 <= {j} and {i} + {j} <= n",
    "1 <= {i} <= n and {i} != 2",
    "{i} >= 2",
]
RANGES = [("1", "n"), ("2", "n"), ("1", "n - 1"), ("0", "n"), ("2", "n - 1")]


def run(text, **values):
    return eval(text, {"__builtins__": {}}, values)  # noqa: S307


def guarded_claim(rng):
    """Two sums are not negative, given that a[i] >= 0 and b[j] >= 0 under guards of their own or shared."""
    guards = [rng.choice(GUARDS).format(i=i, j=j) for i, j in ("ij", "ji")]
    facts, ranges = ["a[i] >= 0", "b[j] >= 0"], [rng.choice(RANGES) for _ in "ab"]
    style = rng.choice(["And({}, {})", "Implies({}, {})", "shared"])
    if style == "shared":
        guards = [guards[0], guards[0] if "j" in guards[0] else "0 < 1"]
        assuming = [guards[0], *facts]
    else:
        assuming = [style.format(*pair) for pair in zip(guards, facts, strict=True)]
    claim = "Sum(a[i], (i, {}, {})) + Sum(b[j], (j, {}, {})) >= 0".format(*ranges[0], *ranges[1])
    return claim, rng.sample(assuming, len(assuming)), guards, ranges


def covered(guard, index, n):
    pairs = itertools.product(range(-2, n + 3), repeat=2)
    return {pair["ij".index(index)] for pair in pairs if run(guard, i=pair[0], j=pair[1], n=Fraction(n))}


def summed(limits, n):
    return range(run(limits[0], n=n), run(limits[1], n=n) + 1)


def test_verdicts_on_guarded_families_agree_with_brute_force():
    rng, seen = random.Random(0), []
    for _ in range(60):
        claim, assuming, guards, ranges = guarded_claim(rng)
        verdict = bk.prove(claim, [*assuming, "2 <= n <= 9"], "n", timeout=3)
        seen.append(verdict.status)
        families = list(zip("ab", "ij", guards, ranges, strict=True))
        if verdict.status == "proved":
            for n, (_, index, guard, limits) in itertools.product(range(2, 10), families):
                assert set(summed(limits, n)) <= covered(guard, index, n), (claim, assuming)
        elif verdict.status == "refuted":
            point = {name: Fraction(text) for name, text in verdict.counterexample_text.items()}
            n, total = int(point["n"]), 0
            for name, index, guard, limits in families:
                entries = {k: point.get(f"{name}[{k}]", point.get(f"{name}[...]")) for k in range(-2, n + 3)}
                assert all(entries[k] is None or entries[k] >= 0 for k in covered(guard, index, n)), assuming
                total += sum(entries[k] for k in summed(limits, n))
            assert total < 0, (claim, assuming)
    assert seen.count("proved") >= 3 and seen.count("refuted") >= 20


DECLARED = [
    {},
    {"positive": True},
    {"nonnegative": True},
    {"negative": True},
    {"even": True},
    {"nonzero": True},
]
k = sympy.Symbol("k", integer=True)
SHAPES = [
    lambda a, b: a + b,
    lambda a, b: a - b,
    lambda a, b: a * b,
    lambda a, b: a**2,
    lambda a, b: abs(a),
    lambda a, b: sympy.Max(a, b),
    lambda a, b: sympy.Mod(a, 3),
    lambda a, b: sympy.floor(a / 2),
    lambda a, b: sympy.binomial(a, 2),
    lambda a, b: sympy.Sum(k**2, (k, 1, a)),
    lambda a, b: sympy.Sum(1, (k, a, b)),
    lambda a, b: sympy.Product(2, (k, 1, a)),
]


def expression(rng, leaves, depth):
    if not depth:
        return sympy.S(rng.choice([*leaves, *leaves, 0, 1, 2]))
    return rng.choice(SHAPES)(*(expression(rng, leaves, rng.randrange(depth)) for _ in "ab"))


def relation(rng, leaves, depth):
    kind = rng.choice([sympy.Ge, sympy.Ge, sympy.Gt, sympy.Ne])
    return kind(expression(rng, leaves, depth), expression(rng, leaves, 0), evaluate=False)


def true_at(statement, point):
    return bool(statement.func(*(side.subs(point).doit() for side in statement.args)))


def allowed(assuming, point):
    declared = (
        getattr(sympy.S(v), f"is_{kind}") == truth for s, v in point.items() for kind, truth in _sign(s)
    )
    return all(declared) and all(true_at(part, point) for part in assuming)


def _sign(symbol):
    return [(kind, True) for options in DECLARED for kind in options if symbol.assumptions0.get(kind)]


@pytest.mark.parametrize("seed", range(2))
def test_verdicts_on_sympy_claims_agree_with_sympy(seed):
    rng, seen = random.Random(seed), []
    for _ in range(40):
        m = sympy.Symbol("m", integer=True, **rng.choice(DECLARED))
        claim, assuming = relation(rng, [m], 2), [relation(rng, [m], 1) for _ in range(rng.randrange(2))]
        verdict = bk.prove(claim, assuming, [m], timeout=2)
        seen.append(verdict.status)
        if verdict.status == "proved":
            points = [{m: value} for value in range(-4, 5)]
            assert all(true_at(claim, point) for point in points if allowed(assuming, point)), (
                claim,
                assuming,
            )
        elif verdict.status == "refuted" and (value := verdict.counterexample.get("m")) is not None:
            assert allowed(assuming, {m: value}) and not true_at(claim, {m: value}), (claim, assuming)
    assert seen.count("proved") >= 3 and seen.count("refuted") >= 3
