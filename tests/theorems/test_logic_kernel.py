"""The logic proves what is true of small instances, and refuses the usual ways to prove what is not."""

import dataclasses
import math
import re
from fractions import Fraction

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import boundkit.theorems.logic.rules as rules
from boundkit import InputError
from boundkit.kernel.congruence import expanded
from boundkit.kernel.fields import as_any
from boundkit.theorems import NotEstablished, Result
from boundkit.theorems.logic import (
    And,
    Function,
    If,
    Implies,
    Model,
    Pr,
    Sum,
    algebra,
    apply,
    as_term,
    assume,
    binomial,
    by_parts,
    certify,
    define,
    derive,
    exchange,
    from_sympy,
    induction,
    integers,
    log,
    markov,
    power2,
    product_rule,
    reals,
    recursive,
    restated,
    substitute,
    summed,
    unfold,
    union_bound,
    within,
    ω,
)
from boundkit.theorems.logic.printing import abbreviated
from tests.prover import reference

a, b, j, n = integers("a b j n")
x, y = reals("x y")
f, g = Function("f"), Function("g", 2)
positive = assume("positive", f(j) > 0, [j])
INDEX = sympy.Symbol("t", integer=True)

NOT_THEOREMS = {
    "a false inequality": lambda: derive(x <= x * x),
    "a division by zero": lambda: derive(x / x == 1),
    "a hypothesis withheld": lambda: derive(f(0) > 0),
    "contradictory facts": lambda: derive(x == 7, [assume("low", x < 0), assume("high", x > 0)]),
    "an impossible condition": lambda: derive(x == 7, when=And(x < 0, x > 0)),
    "a wrong base case": lambda: induction(n, Sum(j, 0, n, j) * 2 == n * (n - 1) + 2),
    "a wrong step": lambda: induction(n, power2(n) <= n + 1),
    "induction on a restricted variable": lambda: induction(n, n <= 5, [assume("small", n <= 4)]),
    "summing over a restricted index": lambda: summed(j, 0, n, j <= 0, [assume("zero", j == 0)]),
    "summing under a condition on the index": lambda: summed(j, 0, n, j <= 0, when=j == 0),
    "summing a strict inequality": lambda: summed(j, 0, n, j < j + 1),
    "a reversed range counted backwards": lambda: derive(Sum(j, 5, 2, 1) == -3),
    "sums with other limits": lambda: derive(Sum(j, 0, n, f(j)) == Sum(j, 1, n, f(j))),
    "sums with other arguments": lambda: derive(Sum(j, 0, n, g(j, a)) == Sum(j, 0, n, g(a, j))),
    "nested indices confused": lambda: derive(
        Sum(a, 0, n, Sum(b, 0, 2, g(a, b))) == Sum(a, 0, n, Sum(b, 0, 2, g(b, a)))
    ),
    "a sum of products as a product of sums": lambda: derive(
        Sum(j, 0, n, f(j) * f(j)) == Sum(j, 0, n, f(j)) * Sum(j, 0, n, f(j))
    ),
    "exchanging a triangular sum": lambda: exchange(Sum(a, 0, n, Sum(b, 0, a, g(a, b)))),
    "a hypothesis proved at one point": lambda: apply(positive.at(j=0), [assume("one", f(j) > 0)], [j]),
    "a union bound that misses a case": lambda: union_bound(f(ω) > 0, Sum(j, 0, n, g(ω, j) > 0)),
    "Markov for terms of any sign": lambda: markov(Sum(j, 0, n, g(ω, j)) >= 2, Sum(j, 0, n, g(ω, j)), 2),
    "a product without independence": lambda: product_rule(f(ω), f(ω), ω, a, []),
    "summation by parts with any weights": lambda: by_parts(j, a, f(j), 0 * j - 1, [], n),
    "a false claim for the prover": lambda: certify(log(x) <= 0, [x > 0]),
    "a looser bound restated": lambda: restated(derive(x <= x), x + 1),
    "whole numbers in real algebra": lambda: algebra(a >= 1, when=a > 0),
}
BAD_INPUT = {
    "a term as a truth value": lambda: bool(a == b),
    "a term as an exponent": lambda: 2**n,
    "an unknown sort": lambda: Function("h", 1, "float"),
    "a float": lambda: x + 0.1,
    "a real for an integer": lambda: derive(a * a >= a).at(a=Fraction(1, 2)),
    "a formula as a fact": lambda: derive(x > 0, [x > 0]),
    "replacing what a definition depends on": lambda: unfold(define("c", [], x)()).at(x=1),
    "binding what a definition depends on": lambda: Sum(j, 0, n, define("c", [], j)()),
    "replacing the logarithm": lambda: certify(log(x) < x, [x > 0]).at(log=lambda value: value),
    "an assumption that may be undefined": lambda: certify(x > 0, [1 / x >= 0]),
    "an assumption that divides by zero": lambda: certify(x > 0, [x / 0 >= 0]),
    "recursion that never ends": lambda: recursive("h", [n, n], 0, lambda previous: previous(1) + 1),
    "recursion on a term": lambda: recursive("h", [n + 1], 0, lambda previous: previous() + 1),
    "a quantifier inside a sum": lambda: Sum(a, 0, n, positive.hypotheses[0]),
    "a sympy sum that captures a variable": lambda: from_sympy(
        sympy.Sum(sympy.IndexedBase("z")[INDEX], (INDEX, 0, 3)), t=j, z=lambda at: g(j, at)
    ),
    "a second value for what a definition depends on": lambda: Model({a: 1})(define("c", [], a)(), {a: 2}),
    "recursion through a definition": lambda: recursive(
        "h", [n], 0, lambda previous: define("c", [], previous())()
    ),
}


@pytest.mark.parametrize("name", NOT_THEOREMS)
def test_is_not_proved(name):
    with pytest.raises(NotEstablished):
        NOT_THEOREMS[name]()


@pytest.mark.parametrize("name", BAD_INPUT)
def test_is_refused(name):
    with pytest.raises(InputError):
        BAD_INPUT[name]()


def test_the_kernel_refuses_premises_that_do_not_fit_a_rule():
    true = derive(x == x)
    with pytest.raises(NotEstablished, match="does not follow"):
        rules.induct(n < 0, n, [], true, true)
    with pytest.raises(NotEstablished, match="does not follow"):
        rules.discharge(positive, positive.hypotheses[0], true, [j])
    with pytest.raises(NotEstablished, match="does not follow"):
        rules.follows(x > 0, [derive(x > 0, when=x > 1), true])


def test_an_instance_changes_the_hypotheses_too():
    instance = assume("positive", x > 0).at(x=-1 * y * y)
    assert instance.hypotheses == (instance.conclusion,)


def test_substitution_does_not_capture():
    total = substitute(Sum(j, 0, 3, j * a), {a: j})
    assert Model({j: 10})(total) == 30


def test_induction_discharges_its_hypothesis():
    theorem = induction(n, 2 * Sum(j, 0, n, j) == n * (n - 1))
    assert theorem.hypotheses == ()


def sums(depth):
    leaves = st.sampled_from([a, b, j, f(j), g(a, j), as_term(2), as_term(Fraction(1, 3))])
    if depth == 0:
        return leaves
    parts, limit = sums(depth - 1), st.sampled_from([0, 2, n, n + 1])
    return st.one_of(
        st.builds(Sum, st.sampled_from([a, j]), limit, limit, parts),
        st.builds(lambda p, q: p * q, parts, parts),
        st.builds(lambda p, q: p - q / 2, parts, parts),
        st.builds(lambda p, q: If(p <= q, p, q + 1), parts, parts),
    )


VALUES = {a: 2, b: -1, j: 3, n: 3, f: lambda v: Fraction(v * v - 2, 3), g: lambda u, v: u - 3 * v}


def test_a_forged_theorem_proves_nothing():
    """The logic is not trusted: the kernel checks each use of a theorem, and the claim itself."""
    forged = dataclasses.replace(derive(x <= x), conclusion=x * x > 0)
    with pytest.raises(NotEstablished):
        derive(x * x != 0, [forged])
    result = Result("forged")
    result.claim("Squares are positive")(lambda: forged)
    assert result.claims[0].establish().verdict == "unknown"


@given(sums(3))
def test_the_normal_form_keeps_the_value(term):
    point = {symbol.inner.name: Fraction(VALUES[symbol]) for symbol in (a, b, j, n)}
    point |= {function.symbol: lambda *at, own=VALUES[function]: Fraction(own(*at)) for function in (f, g)}
    value = sum(
        coefficient * math.prod(reference.value(atom, point) for atom in monomial)
        for monomial, coefficient in expanded(term.inner).items()
    )
    assert value == Model(VALUES)(term)


@given(sums(3))
def test_a_terms_source_reads_back_as_that_term(term):
    assert as_any(term.inner.source) is term.inner


@given(sums(3))
def test_the_solver_admits_the_true_value(term):
    fixed = [variable == VALUES[variable] for variable in (a, b, j, n)]
    assert rules.satisfiable([*fixed, term == Model(VALUES)(term)]) is not False


@pytest.mark.parametrize("size", [2, 3, 8, 9])
def test_sympy_expressions_keep_their_value(size):
    k, t = sympy.symbols("k t", integer=True)
    expression = (
        sympy.Sum(sympy.binomial(k, t) / (t + 1) ** 2, (t, 1, k - 1))
        + 2**k * sympy.harmonic(k)
        - sympy.ceiling(sympy.log(k, 2)) * sympy.ceiling(k / 2)
        + sympy.Max(sympy.Abs(4 - k), sympy.floor(k / 3))
    )
    for index in (j, j + 1):
        assert Model({n: size})(from_sympy(expression, k=n, t=index)) == expression.subs(k, size).doit()


def test_no_name_of_a_users_is_taken_for_a_fresh_one():
    """Whatever name the kernel has just made up, a user's variable that is named like the next is another."""
    made = []
    assume("any", f(j) >= 0).at(f=lambda parameter: made.append(parameter) or parameter)
    stem, number = re.fullmatch(r"(\D*)(\d+)", made[0].value).groups()
    for ahead in range(1, 6):
        for v in integers(f"{stem}{int(number) + 2 * ahead - 1} #{ahead}"):
            assert Model({v: 2})(unfold(binomial(v, 1)).conclusion) is True
            shifted = from_sympy(sympy.Sum(INDEX * sympy.Symbol("v"), (INDEX, 1, 3)), v=v)
            assert Model({v: 2})(shifted) == 12


def test_printing():
    term = Implies(within(a, 0, n), Sum(j, 0, n, (j == a) * f(j)) - (x - 1) <= Pr(f(ω) != 0) / (n + 1))
    assert str(term) == "0 ≤ a < n ⇒ Σ(0 ≤ j < n) [j = a]·f(j) - (x - 1) ≤ Pr[f(ω) ≠ 0]/(n + 1)"
    assert str(abs(x - 1)) == "|x - 1|"
    assert abbreviated(Function("a&b{")(ω), latex=True) == r"\mathrm{a\_b\_}(\omega)"


def test_a_sum_with_other_weights_is_not_printed_as_a_mean():
    mean = Pr(f(ω) > 0)
    assert str(derive(mean <= mean).at(p=lambda _: 2).conclusion.left) == "Σ(0 ≤ ω < N) 2·[0 < f(ω)]"


def test_long_formulas_name_their_repeated_parts():
    part = Sum(j, 0, n, f(j) * g(a, j) * g(b, j))
    assert (
        abbreviated(part * part + part <= part * x + part, latex=False)
        == f"A1·A1 + A1 ≤ A1·x + A1, where A1 = {part}"
    )
