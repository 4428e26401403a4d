"""The kernel's shortcuts past z3 give z3's own answers."""

import itertools
import random

import pytest

from boundkit.kernel import signs
from boundkit.kernel.context import Context
from boundkit.kernel.language.claims import read_claim


def test_it_is_impossible_just_where_z3_says_so(monkeypatch):
    chance, algebra = random.Random(0), Context((), frozenset("n")).algebra
    sides = ["x", "n", "x*n", "x**2", "1/x", "(x - 1)/(n - 1)", "x + n", "2*n", "0", "1", "-2"]

    def relation():
        return f"{chance.choice(['Lt', 'Le', 'Eq', 'Ne'])}({', '.join(chance.sample(sides, 2))})"

    texts = [[relation(), relation(), relation(), f"Or({relation()}, {relation()})"] for _ in range(80)]
    problems = [[algebra.formula(read_claim(text), reduced=False) for text in own] for own in texts]
    quick = [algebra.impossible(problem) for problem in problems]
    monkeypatch.setattr(signs, "_has_small_solution", lambda *_: False)
    monkeypatch.setattr(signs, "_has_clash", lambda _: False)
    assert quick == [algebra.impossible(problem) for problem in problems]
    assert set(quick) == {True, False}


@pytest.mark.parametrize("sides", ["x*y, 0", "0, 2*x*y", "-x*y/3, 0"])
def test_two_conditions_on_one_value_clash_just_where_z3_says_so(sides):
    algebra, relations = Context().algebra, ("Lt", "Le", "Eq", "Ne", "Ge", "Gt")
    for first, second in itertools.product(relations, repeat=2):
        texts = f"{first}(x*y, 0)", f"{second}({sides})"
        whole = signs.all_of(*(algebra.formula(read_claim(text), reduced=False) for text in texts))
        assert signs._has_clash(whole) == signs._is_refuted(whole, frozenset(), 0)
