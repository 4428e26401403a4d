"""General lemmas, each proved once by the kernel's own rules. The logic's rules are instances of them."""

from functools import cache

from boundkit.kernel.language import terms as kernel
from boundkit.kernel.language.terms import Lambda, Term, relation
from boundkit.theorems.logic import terms
from boundkit.theorems.logic.certificates import CONGRUENCE, SPLIT, Step, Use, prove
from boundkit.theorems.logic.terms import And, Function, Implies, Sum, build, within

k, m, start, stop, low, high, top, bottom = (terms.fresh_variable("int") for _ in range(8))
x = terms.fresh_variable("real")
f, g, h = Function("f"), Function("g"), Function("h", 2)
P, condition = Function("P", 1, "bool"), Function("C", 0, "bool")
_ARITHMETIC = {"rule": "arithmetic"}


def _summand(function: Function, total: Term, *outer: Term) -> dict[str, Term | Lambda]:
    head = Term("entry", *outer, total.args[1], name=function.symbol)
    return {function.symbol: Lambda(head, total.args[0])}


def _limits(total: Term, first: terms.Term = start, beyond: terms.Term = stop) -> dict[str, Term | Lambda]:
    return {first.inner.name: total.args[2], beyond.inner.name: kernel.folded("+", total.args[3], kernel.ONE)}


def induction_premises() -> list[Term]:
    return [P(0).inner, build("forall", m, Implies(m >= 0, Implies(P(m), P(m + 1)))).inner]


@cache
def _induction() -> int:
    n, premises = k.inner, induction_premises()
    by_size = {
        "measure": n,
        "when": relation(n, ">", 0),
        "otherwise": relation(n, "<=", 0),
        "smaller": [{n: n - 1}],
    }
    step = {"rule": "instance", "fact": premises[1], "at": n - 1}
    steps: list[Step] = [SPLIT, {"rule": "induction", **by_size}, CONGRUENCE, CONGRUENCE, step, CONGRUENCE]
    return prove(Implies(k >= 0, P(k)).inner, premises, steps)


def induction(n: Term, claim: Term) -> Use:
    return Use(
        _induction(),
        {P.symbol: Lambda(Term("predicate", n, name=P.symbol, indices=1), claim), k.inner.name: n},
    )


@cache
def _adding_up(op: str, has_condition: bool) -> int:
    given = condition() if has_condition else terms.TRUE
    each = build("forall", k, Implies(And(given, within(k, start, stop)), build(op, f(k), g(k))))
    sums = [[kernel.ONE, f(m).inner], [-kernel.ONE, g(m).inner]]
    ends = {"index": m.inner, "low": start.inner, "high": (stop - 1).inner, "potential": kernel.ZERO}
    termwise = {"rule": "termwise", "sums": sums, "compare": "Eq" if op == "=" else op, **ends}
    total = Implies(given, build(op, Sum(k, start, stop, f(k)), Sum(k, start, stop, g(k))))
    return prove(total.inner, [each.inner], [*[SPLIT] * has_condition, termwise, CONGRUENCE, CONGRUENCE])


def adding_up(totals: Term, given: Term) -> Use:
    """For a relation between two sums over one range."""
    left, right = totals.args
    values = _summand(f, left) | _summand(g, right) | _limits(left)
    if given is not kernel.TRUE:
        values[condition.symbol] = Lambda(condition().inner, given)
    return Use(_adding_up("=" if totals.op == "Eq" else totals.op, given is not kernel.TRUE), values)


@cache
def _last_term() -> int:
    whole = Sum(k, start, stop, f(k))
    cut = {"rule": "cut_range", "term": whole.inner, "after": (stop - 2).inner}
    claim = Implies(start < stop, whole == Sum(k, start, stop - 1, f(k)) + f(stop - 1))
    return prove(claim.inner, [], [SPLIT, cut, _ARITHMETIC])


def last_term(total: Term) -> Use:
    return Use(_last_term(), _summand(f, total) | _limits(total))


@cache
def _exchanging() -> int:
    whole = Sum(k, start, stop, Sum(m, low, high, h(k, m)))
    claim = whole == Sum(m, low, high, Sum(k, start, stop, h(k, m)))
    return prove(claim.inner, [], [{"rule": "exchange", "term": whole.inner}, CONGRUENCE])


def exchanging(outer: Term) -> Use:
    inner = outer.args[0]
    return Use(_exchanging(), _summand(h, inner, outer.args[1]) | _limits(outer) | _limits(inner, low, high))


@cache
def _rounding_down() -> int:
    return prove(within(x, terms.floor(x), terms.floor(x) + 1).inner, [], [_ARITHMETIC])


def rounding_down(rounded: Term) -> Use:
    return Use(_rounding_down(), {x.inner.name: rounded.args[0]})


@cache
def _division() -> int:
    remainder = top % bottom
    claim = Implies(bottom > 0, And(top == top // bottom * bottom + remainder, within(remainder, 0, bottom)))
    cited = {
        "rule": "classical",
        "name": "division leaves a remainder",
        "values": {"a": top.inner, "b": bottom.inner},
    }
    return prove(claim.inner, [], [cited, CONGRUENCE, CONGRUENCE])


def division(dividend: Term, divisor: Term) -> Use:
    return Use(_division(), {top.inner.name: dividend, bottom.inner.name: divisor})
