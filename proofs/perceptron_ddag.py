"""The paper puts the cited margin bound for one perceptron into Theorem 2, and simplifies.

Its chain has three slips. 557 stands for 577. The last "=" is false for k ≥ 3, and loses a multiple of
log(1/δ). And the k - 1 nodes of a class each fail with chance δ, so they need a union bound: δ/(k - 1) at
each node.

The repaired bound follows from the cited one without independence, as a wrong answer needs a lost match. It
asks that 577R²/γ² ≤ 8m at each node: past that the cited formula falls as the margin shrinks, and in the end
is negative, so it is used only up to there. The perceptrons' errors are pooled, so what is bounded is the
chance that an example is of the class and the answer is wrong. m counts each node's own examples. The paper
names no base for its logarithms; the repaired bound holds in any base above 1 in which the cited one does.

In the proof, ω is the training sample, x a test example, and game(ω, x) the tournament that they give.
"""

from collections.abc import Iterator
from functools import cache

import sympy

import boundkit as bk
from boundkit.proofs.ddag import coupling, ddag
from boundkit.theorems import Cited, Evidence, NotEstablished, Result
from boundkit.theorems.logic import (
    FINITE_LAW,
    PATIENCE,
    And,
    Function,
    Implies,
    Or,
    Pr,
    Sum,
    Term,
    Theorem,
    algebra,
    as_term,
    assume,
    certify,
    derive,
    exchange,
    exp,
    floor,
    from_sympy,
    integers,
    log,
    reals,
    restated,
    scaled,
    substitute,
    summed,
    term_at_most_sum,
    unfold,
    union_bound,
    within,
    ω,
)
from boundkit.theorems.pairwise import (
    among_worst,
    beats,
    each_loss,
    i,
    in_rank_order,
    j,
    k,
    r,
    ranked,
    t,
    true_class,
)

result = Result(
    "perceptron-ddag", "A margin bound for a DDAG of perceptrons", "Paper A, section 3.2", __doc__
)


def lg(value: sympy.Expr) -> sympy.Expr:
    return sympy.log(value, bk.symbols.b)


def stated_bounds() -> dict[str, sympy.Expr]:
    """The paper's formulas, typed again from its text. Nothing else can hold a cited constant."""
    from boundkit.notation.symbols import K, R, delta, gamma, i, k, m, margins

    def platt(nodes: sympy.Expr) -> sympy.Expr:
        inverse_squares = sympy.Sum(1 / margins[i] ** 2, (i, 1, nodes))
        return (
            130
            * R**2
            / m
            * (inverse_squares * lg(4 * sympy.E * m) * lg(4 * m) + lg(2 * (2 * m) ** nodes / delta))
        )

    level = sympy.floor(577 * R**2 / gamma**2)
    leading = (
        1154 * R**2 / m * sympy.Sum(1 / margins[i] ** 2, (i, 1, k - 1)) * lg(8 * sympy.E * m) * lg(32 * m)
    )
    return {
        "perceptron": 2 / m * (level * lg(8 * sympy.E * m / level) * lg(32 * m) + lg(8 * m / delta)),
        "platt_ddag": platt(K),
        "platt_ddag_class": platt(k - 1),
        "perceptron_ddag_printed": leading + 2 / m * lg((8 * m) ** (k - 1) / delta),
    }


def require_as_stated(*names: str) -> None:
    for name in names:
        if getattr(bk.bounds, name).expression != stated_bounds()[name]:
            raise NotEstablished(f"bk.bounds.{name} is not the formula that the paper states")


@result.claim("The margin bound for one perceptron, with its constant 577", role="lemma", expect="cited")
def one_perceptron() -> Evidence:
    require_as_stated("perceptron")
    return Cited("Shawe-Taylor, Bartlett, Williamson and Anthony, as stated in paper A")


@result.claim("The two bounds for a perceptron DDAG, with their constant 130", role="lemma", expect="cited")
def platt() -> Evidence:
    require_as_stated("platt_ddag", "platt_ddag_class")
    return Cited("Platt, Cristianini and Shawe-Taylor, as stated in paper A")


@result.claim(
    "The chain's last step: (2/m)(k - 1) log(8m/δ) = (2/m) log((8m)^(k - 1)/δ)",
    role="printed",
    expect="refuted",
)
def as_printed() -> Evidence:
    require_as_stated("perceptron_ddag_printed")
    conditions = ["k >= 2", "m >= 1", "delta > 0", "delta < 1"]
    claim = "Eq(2/m*(k - 1)*log(8*m/delta), 2/m*log((8*m)**(k - 1)/delta))"
    return bk.prove(claim, assuming=conditions, integers=["k", "m"], timeout=PATIENCE)


@result.claim(
    "The two sides of that step differ by (2/m)(k - 2) log(1/δ)", role="lemma", scope="every k, m and δ"
)
def difference() -> Evidence:
    claim = "Eq(2/m*(k - 1)*log(8*m/delta) - 2/m*log((8*m)**(k - 1)/delta), 2/m*(k - 2)*log(1/delta))"
    return bk.prove(claim, assuming=["k >= 2", "m >= 1", "delta > 0"], integers=["k", "m"], timeout=PATIENCE)


@result.claim(
    "The chain's first line drops the floor: l·log(8em/l) grows with l while l ≤ 8m",
    role="lemma",
    scope="every m",
)
def dropping_the_floor() -> Evidence:
    return bk.prove(
        "l*log(8*E*m/l) <= x*log(8*E*m/x)", assuming=["l > 0", "l <= x", "x <= 8*m"], timeout=PATIENCE
    )


@result.claim(
    "It grows with l beyond 8m too, so the floor can always be dropped", role="lemma", expect="refuted"
)
def beyond_8m() -> Evidence:
    return bk.prove(
        "l*log(8*E*m/l) <= x*log(8*E*m/x)", assuming=["m >= 1", "l >= 1", "l <= x"], timeout=PATIENCE
    )


m, x, examples = integers("m x examples")
R, δ, base = reals("R δ base")
q, y, game = Function("q"), Function("y", 1, "int"), Function("game", 2, "int")
γ, pooled = Function("γ", 2), Function("pooled", 2)
is_node = within(t, 1, k)


def on_test(value: Term) -> Term:
    return Sum(x, 0, examples, q(x) * value)


def played(term: Term) -> Term:
    return substitute(term, {ω: game(ω, x)})


def node_wrong(other: Term) -> Term:
    return (y(x) == i) * played(beats(ω, other, i)) + (y(x) == other) * played(beats(ω, i, other))


class_error = on_test((y(x) == i) * played(ddag.wrong))
in_pair = on_test(Or(y(x) == i, y(x) == r(t)))
test_law = assume("the test examples' law", And(q(x) >= 0, Sum(j, 0, examples, q(j)) == 1), [x])
pooling = assume(
    "node t sets i against r(t), and has a pooled error",
    Implies(is_node, And(pooled(ω, t) >= 0, on_test(node_wrong(r(t))) == pooled(ω, t) * in_pair)),
    [ω, t],
)
parameters = assume("parameters", And(m >= 1, δ > 0, δ < 1, base > 1))
margins = assume("margins", Implies(is_node, And(γ(ω, t) > 0, γ(ω, t) <= R)), [ω, t])
ratio = 577 * (R * R) / γ(ω, t) / γ(ω, t)
wide_margins = assume("wide margins", Implies(is_node, ratio <= 8 * m), [ω, t])


@cache
def within_pooled_errors() -> Theorem:
    lost = played(beats(ω, j, i))
    facts = [ddag.needs_a_loss(coupling()).at(ω=game(ω, x)), each_loss().at(ω=game(ω, x))]
    facts.append(summed(j, 0, k, as_term(lost, "int") == among_worst(k - 1, j) * lost, [ranked, beats]))
    facts += [in_rank_order(lost, k - 1), true_class]
    facts.append(summed(t, 1, k, (y(x) == i) * substitute(lost, {j: r(t)}) <= node_wrong(r(t))))
    relation = (y(x) == i) * played(ddag.wrong) <= Sum(t, 1, k, node_wrong(r(t)))
    pointwise = derive(relation, facts, name="a wrong answer on class i needs a wrong node")
    left, right = relation.args
    facts = [
        summed(x, 0, examples, q(x) * left <= q(x) * right, [pointwise, test_law, scaled(q(x), relation)])
    ]
    facts.append(exchange(Sum(x, 0, examples, Sum(t, 1, k, q(x) * node_wrong(r(t))))))
    at_most_all = summed(x, 0, examples, in_pair.summand <= q(x), [test_law])
    unpooled = [pooling, at_most_all, test_law.at(x=0), scaled(pooled(ω, t), in_pair <= 1)]
    facts.append(summed(t, 1, k, on_test(node_wrong(r(t))) <= pooled(ω, t), unpooled))
    return derive(
        class_error <= Sum(t, 1, k, pooled(ω, t)), facts, name="the class errs at most its nodes' errors"
    )


@cache
def logarithms() -> tuple[Theorem, Theorem, Theorem]:
    small, large = reals("small large")
    positive = certify(log(large) > 0, [large > 1])
    falling = certify(log(large / small) <= log(large), [large > 0, small >= 1])
    return positive, falling, certify(exp(1) > 1)


def simplified(node_bound: Term, failure: Term) -> Theorem:
    """The cited bound at one node is at most the node's part of the repaired bound."""
    positive, falling, euler = logarithms()
    level, wide, long = floor(ratio), 8 * exp(1) * m, log(32 * m)
    facts = [
        algebra(ratio >= 577, [margins], is_node),
        unfold(level),
        falling.at(large=wide, small=level),
        parameters,
    ]
    facts += [positive.at(large=value) for value in (wide, 32 * m, base)]
    facts.append(algebra(wide > 1, [euler, parameters]))
    ranges = And(
        level >= 1, level <= ratio, log(wide / level) <= log(wide), log(wide) > 0, long > 0, log(base) > 0
    )
    known = derive(ranges, facts, is_node)
    leading = level * log(wide / level) <= ratio * log(wide)
    factor = 2 / m * long / log(base) / log(base)
    facts = [
        algebra(leading, [known], is_node),
        algebra(factor >= 0, [known, parameters], is_node),
        scaled(factor, leading),
    ]
    facts.append(algebra(8 * m / failure == 8 * m * (k - 1) / δ, [parameters, true_class]))
    part = factor * ratio * log(wide) + 2 / m * log(8 * m * (k - 1) / δ) / log(base)
    return derive(node_bound <= part, facts, is_node, "simplifying one node's bound")


@result.claim(
    "With confidence 1 - δ, the chance that an example is of a class and DDAG is wrong on it is at most "
    "(1154R²/m)·D'·log(8em)·log(32m) + (2(k - 1)/m)·log(8m(k - 1)/δ), where D' sums 1/γ² over its nodes",
    role="repaired",
    assuming=[
        "the cited bound for one perceptron, in the same base of logarithms",
        "each of the class's nodes separates its own m examples, with a margin 0 < γ ≤ R and 577R²/γ² ≤ 8m",
    ],
    scope="every k, and every such m",
)
def repaired() -> Iterator[Evidence]:
    shared, failure = {"m": m, "R": R, "b": base}, δ / (k - 1)
    node_bound = from_sympy(bk.bounds.perceptron.expression, gamma=γ(ω, t), delta=failure, **shared)
    bound = from_sympy(
        bk.bounds.perceptron_ddag.expression, gamma=lambda node: γ(ω, node), delta=δ, k=k, i=t, **shared
    )
    fails = And(floor(ratio) <= 8 * m, pooled(ω, t) > node_bound)
    cited = assume("the cited bound, at δ/(k - 1)", Implies(is_node, Pr(fails) <= failure), [t])

    one_node, failures = simplified(node_bound, failure), Sum(t, 1, k, fails)
    part = one_node.consequent.right
    applies = derive(floor(ratio) <= 8 * m, [wide_margins, unfold(floor(ratio))], is_node)
    facts = [one_node, applies, term_at_most_sum(failures, t)]
    holds = summed(t, 1, k, pooled(ω, t) <= part, facts, when=failures < 1)
    total = restated(derive(Sum(t, 1, k, part) <= Sum(t, 1, k, part)), bound, [true_class])
    needs_one = derive(failures >= 1, [holds, total, within_pooled_errors()], when=class_error > bound)
    facts = [
        union_bound(class_error > bound, failures, [needs_one]),
        summed(t, 1, k, Pr(fails) <= failure, [cited]),
    ]
    facts += [algebra((k - 1) * failure == δ, [true_class]), true_class]
    yield derive(Pr(class_error > bound) <= δ, facts)
    yield Cited("the margin bound for one perceptron")
    yield FINITE_LAW


def term_in_margins(bound: bk.Bound) -> sympy.Expr:
    """What multiplies D' in a bound."""
    [inverse_squares] = bound.where
    return bound.definition.diff(inverse_squares)


@result.claim(
    "For the same R, m and margins, the repaired bound's term in D' is at least 1154/130 ≈ 8.88 times that "
    "of Platt's bound for one class, and at most (1154/130)(1 + 3/ln m)² times",
    scope="every m ≥ 2",
)
def against_platt() -> Iterator[Evidence]:
    require_as_stated("platt_ddag_class")
    times = term_in_margins(bk.bounds.perceptron_ddag) / term_in_margins(bk.bounds.platt_ddag_class)
    least, size = sympy.Rational(1154, 130), bk.symbols.m
    for smaller, larger in ((least, times), (times, least * (1 + 3 / sympy.log(size)) ** 2)):
        yield bk.prove(sympy.Le(smaller, larger, evaluate=False), assuming=[size >= 2], timeout=PATIENCE)
