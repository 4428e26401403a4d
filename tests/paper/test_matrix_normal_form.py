"""The normal form of matrix products keeps the value of a phrase, as numpy works it out."""

import random
from functools import reduce

import numpy as np
import pytest

from boundkit.errors import InputError
from boundkit.kernel.language.terms import ONE, Term, number, variable
from boundkit.notation.meaning.linear import prepared
from boundkit.notation.meaning.sorts import IDENTITY, MATRIX, VECTOR, is_row, sort_of
from boundkit.notation.meaning.symbols import Context, Symbol
from boundkit.notation.phrases import Binder, binder_of

SIZE = 3
CONTEXT = Context(
    {name: Symbol(MATRIX, indices=1) for name in "ABP"} | {name: Symbol(VECTOR, indices=1) for name in "xy"}
)
A, B, P, x, y, c, i = map(variable, "ABPxyci")
TWO = number(2)


def op(name):
    return lambda *args: Term(name, *args)


times, transposed, inner, trace, norm, power = map(op, ("*", "transpose", "inner", "trace", "norm", "**"))


def summed(body):
    return Binder("sum", (i,), Term("range", i, ONE, TWO), body).phrase


def linear_rules(kind):
    return [
        (op("+"), kind * 2),
        (lambda u, v: u - v, kind * 2),
        (times, "n" + kind),
        (times, kind + "n"),
        (lambda u: u / c, kind),
        (summed, kind),
    ]


# How to make a number, a column, a row or a matrix, and of what.
RULES = {
    "n": [
        (times, "rc"),
        (times, "rmc"),
        (times, "rcrc"),
        (inner, "cc"),
        (inner, "mm"),
        (trace, "m"),
        (lambda u: norm(u) ** 2, "c"),
        (lambda m: norm(m, variable("F")) ** 2, "m"),
    ],
    "c": [*linear_rules("c"), (times, "mc"), (times, "mmc"), (times, "crc"), (transposed, "r")],
    "r": [*linear_rules("r"), (times, "rm"), (transposed, "c")],
    "m": [
        *linear_rules("m"),
        (times, "mm"),
        (times, "mmm"),
        (times, "cr"),
        (transposed, "m"),
        (lambda m: m**2, "m"),
        (lambda m: times(power(A * B, -ONE), A, B, m), "m"),
        (lambda m: times(m, power(c * (A + B), -ONE), A + B), "m"),
    ],
}
LEAVES = {
    "n": [c, TWO],
    "c": [x, y, Term("subscript", x, i)],
    "r": [transposed(x), transposed(y)],
    "m": [
        A,
        B,
        IDENTITY,
        power(A, -ONE),
        power(B, -TWO),
        P ** (ONE / 2),
        P ** (-ONE / 2),
        Term("subscript", A, i),
    ],
}


def drawn(kind, depth, rng):
    if not depth or rng.random() < 0.15:
        return rng.choice(LEAVES[kind])
    make, kinds = rng.choice(RULES[kind])
    return make(*(drawn(part, depth - 1, rng) for part in kinds))


def product(left, right):
    return left * right if 1 in (left.size, right.size) else left @ right


def multiplied(factors):
    """From the right, so that a row meets its column first."""
    stack = []
    for factor in factors:
        stack.append(factor)
        rows = [n for n, part in enumerate(stack) if part.shape == (1, SIZE)]
        if factor.shape == (SIZE, 1) and rows:
            stack[rows[-1] :] = [reduce(product, stack[rows[-1] :])]
    return reduce(product, stack)


def raised(base, exponent):
    if exponent.is_integer():
        return np.linalg.matrix_power(base, int(exponent))
    sizes, axes = np.linalg.eigh(base)
    return axes @ np.diag(sizes**exponent) @ axes.T


OPERATIONS = {
    "+": lambda *args: sum(args),
    "neg": np.negative,
    "/": np.divide,
    "*": lambda *args: multiplied(args),
    "**": lambda base, exponent: raised(base, exponent.item()),
    "transpose": np.transpose,
    "inner": lambda u, v: np.vdot(u, v),
    "trace": np.trace,
    "norm": lambda u, *_: np.linalg.norm(u),
    "identity": lambda: np.eye(SIZE),
}


def value(phrase, point):
    if phrase.op == "sum":
        (letter,), body = binder_of(phrase).letters, binder_of(phrase).body
        return sum(value(body, point | {letter.name: index}) for index in (1, 2))
    if phrase.op == "subscript":
        return point[phrase.args[0].name, point[phrase.args[1].name]]
    if phrase.op in ("variable", "number"):
        return np.atleast_2d(point[phrase.name] if phrase.name else float(phrase.value))
    return np.atleast_2d(OPERATIONS[phrase.op](*(value(arg, point) for arg in phrase.args)))


def random_point(rng):
    point = {name: rng.normal(size=(SIZE, 1)) for name in ("x", "y", ("x", 1), ("x", 2))}
    point |= {
        name: rng.normal(size=(SIZE, SIZE)) / 2 + 2 * np.eye(SIZE) for name in ("A", "B", ("A", 1), ("A", 2))
    }
    return point | {"P": point["A"] @ point["A"].T, "c": 1.7, "i": 1, "F": 0}


@pytest.mark.parametrize("kind", RULES)
def test_the_normal_form_has_the_same_value_and_shape(kind):
    rng, point, compared = random.Random(0), random_point(np.random.default_rng(0)), 0
    for _ in range(150):
        phrase = drawn(kind, rng.choice([1, 2, 2, 3]), rng)
        try:
            normal = prepared(phrase, CONTEXT)
        except InputError:
            continue
        before, after = value(phrase, point), value(normal, point)
        assert before.shape == after.shape, phrase
        assert np.abs(before - after).max() <= 1e-9 * (1 + np.abs(before).max()), phrase
        assert sort_of(normal, CONTEXT) is sort_of(phrase, CONTEXT), phrase
        assert kind not in "cr" or is_row(normal, CONTEXT) == (kind == "r"), phrase
        compared += 1
    assert compared >= 120


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (transposed(A * B), transposed(B) * transposed(A)),
        (inner(A * x, y), inner(x, transposed(A) * y)),
        (norm(A * x) ** 2, times(transposed(x), transposed(A), A, x)),
        (trace(times(A, B, P)), trace(times(P, A, B))),
        (trace(times(A, x, transposed(x))), times(transposed(x), A, x)),
        (times(times(x, transposed(y)), y), inner(y, y) * x),
        (times(power(A + B, -ONE), A + B, x), times(IDENTITY, x)),
    ],
)
def test_equal_products_have_one_form(one, other):
    assert prepared(one, CONTEXT) is prepared(other, CONTEXT)
