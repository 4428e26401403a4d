"""Closed forms of finite sums and products, and recurrences between sums by creative telescoping."""

import itertools
from collections.abc import Sequence
from functools import partial

from boundkit.kernel.algebra import Algebra
from boundkit.kernel.context import Context
from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term, relation, substitute
from boundkit.kernel.rational import Rational
from boundkit.prover.tactics import logic, shapes
from boundkit.prover.tactics.draft import Draft, Proof, Tactic
from boundkit.prover.tactics.shapes import BIG
from boundkit.prover.tactics.sums import ranges
from boundkit.prover.tactics.sums.telescoping import is_rational_in, telescope


def increment(draft: Draft, value: Rational, n: Term) -> Term:
    """value(n - 1) - value(n), where each sum or product up to n has been cut at its last term."""
    steps = {}
    for atom in ranges.big_atoms(draft, value):
        require(atom.args[3] is n and n.name not in atom.args[0].free, "not a sum up to n")
        last, before = terms.instance(atom, n), Term(atom.op, *atom.args[:3], n - 1)
        steps[atom] = before + last if atom.op == "Sum" else before * last
    later = draft.goal.context.given(relation(n, ">=", 100))
    found = later.algebra.normal(
        substitute(value.term, {n.name: n - 1}) - shapes.replaced(value.term, steps)
    ).term
    require(not found.ops & BIG, "the sums do not cancel")
    return found


def relate(draft: Draft, hypothesis: Term, then: Tactic, done: int = 0) -> Proof:
    """Express the claim's sums and products by those of a hypothesis, one at a time, and go on."""
    known = ranges.big_atoms(draft, draft.gap_of(hypothesis))
    pending = [atom for atom in ranges.big_atoms(draft) if atom not in known]
    if not pending or done > 5:
        return then(draft)
    again = partial(relate, hypothesis=hypothesis, then=then, done=done + 1)
    atom = pending[0]
    for other in ranges.nearby(draft, atom, known):
        if draft.normal(Term(atom.op, *atom.args[:2], *other.args[2:])).term is other:
            return again(ranges.moved_to(draft, atom, other))
    options = [
        partial(eliminate, atom, [other], again)
        for other in ranges.nearby(draft, atom, known)
        if atom.op == "Sum"
    ]
    return draft.first([*options, partial(_shifted, atom, known, again), then])


def _shifted(atom: Term, known: list[Term], then: Tactic, draft: Draft) -> Proof:
    """Where the terms depend on n - k, the hypothesis has them one place along."""
    for offset, other in itertools.product((1, -1), known):
        k = draft.fresh("k", atom)
        moved = Term(atom.op, terms.instance(atom, k + offset), k, *other.args[2:])
        if draft.normal(moved).term is other:
            return then(
                ranges.apply_equation(draft.step("reindex", term=atom, offset=offset, reverse=False), atom)
            )
    raise Rejected("no shift helps")


def eliminate(atom: Term, helpers: Sequence[Term], then: Tactic, draft: Draft) -> Proof:
    """Replace a sum by multiples of the helper sums and boundary terms, by creative telescoping."""
    low, high = ranges.common_range(draft, [atom, *helpers])
    algebra, k = ranges.inside(draft, low + 1, high - 2, atom, *helpers)
    bodies = [lowered(algebra, terms.instance(found, k)) for found in (atom, *helpers)]
    weights, ratio = telescope(algebra, k, bodies[0], bodies[1:])
    for factor in (f for value in (ratio, *weights) for f in shapes.factors(value.denominator)):
        if k not in factor.atoms and not draft.knows(factor, "Ne"):
            retry = draft.by(partial(eliminate, atom, helpers, then))
            return draft.cases(relation(factor.term, "Ne", 0), retry, draft.search.deeper)
    # Without an upper limit on k, a pole of the ratio cancels against the zero of a binomial next to it.
    loose = Context(draft.goal.context.facts, draft.goal.context.integers | {k.name}).given(
        relation(k, ">=", low)
    )
    potential = lowered(loose.algebra, loose.algebra.normal(ratio.term * _as_binomials(bodies[0])).term)

    def attempt(first: Term, last: Term, case: Draft) -> Proof:
        kept = ranges.narrowed(case, atom, first, last)
        pairs = [[1, bodies[0]], *([c, body] for c, body in zip(weights, bodies[1:], strict=True) if c.scale)]
        case.step(
            "termwise",
            case.search.aside,
            index=k,
            low=first,
            high=last,
            sums=pairs,
            compare="Eq",
            potential=potential,
        )
        ranges.apply_equation(case, case.normal(kept).term)
        for helper in helpers:
            part = case.normal(Term("Sum", *helper.args[:2], first, last)).term
            if part.op == "Sum" and part is not case.normal(helper).term and part in case.gap.atoms:
                ranges.moved_to(case, part, helper)
        reached.append(True)
        return then(case)

    # Narrower ranges keep clear of the potential's poles. Once one has telescoped, the others add nothing.
    reached: list[bool] = []
    spans = (
        (draft.normal(low + a).term, draft.normal(high - b).term) for a, b in ((0, 0), (0, 1), (1, 1), (1, 2))
    )
    tries = (partial(ranges.when_long_enough, low=a, high=b, tactic=partial(attempt, a, b)) for a, b in spans)
    return draft.first(itertools.takewhile(lambda _: not reached, tries))


def lowered(algebra: Algebra, term: Term) -> Term:
    """Write m/m! as 1/(m - 1)!. Normal forms only raise such an atom, so the next term would not share it."""
    if "inverse_factorial" not in term.ops:
        return term
    value = algebra.normal(term)
    for atom in [a for a in value.atoms if a.op == "inverse_factorial"]:
        top = algebra.normal(atom.args[0])
        while all(value.factors.get(factor, 0) > 0 for factor in top.factors):
            lower = Term(atom.op, (top - 1).term)
            value, atom, top = value * Rational.atom(lower) / Rational.atom(atom) / top, lower, top - 1
    return value.term


def _as_binomials(body: Term) -> Term:
    """Write each 1/factorial so that it stays defined, as 0, when its argument turns negative."""
    if body.op == "neg":
        return -_as_binomials(body.args[0])
    if body.op != "/":
        return body
    top, bottom = body.args
    parts = [
        (p.args if p.op == "**" else (p, terms.ONE)) for p in (bottom.args if bottom.op == "*" else [bottom])
    ]
    inverses = [
        Term("inverse_factorial", *p.args) ** k if p.op == "factorial" else 1 / p**k for p, k in parts
    ]
    return terms.multiply(top, *inverses)


def closed_forms(draft: Draft) -> Proof:
    """Gosper's algorithm; then the same beside the binomial theorem, or beside the claim's other sums."""
    atoms = ranges.finite_sums(draft)
    options: list[Tactic] = [partial(eliminate, atom, [], lambda d: d.close(d.search)) for atom in atoms]
    options += [partial(_binomial_theorem, atom) for atom in atoms]
    options += [
        partial(eliminate, a, near, Draft.close) for a in atoms if (near := ranges.nearby(draft, a, atoms))
    ]
    return draft.first(options)


def binomial_shape(draft: Draft, atom: Term) -> tuple[Term, Rational]:
    """(n, x) such that the terms are binomial(n, k) * x**k times a rational function of k."""
    algebra, k = ranges.inside(draft, atom.args[2] + 1, atom.args[3] - 2, atom)
    ratio = algebra.normal(terms.instance(atom, k + 1)) / algebra.normal(terms.instance(atom, k))
    require(bool(ratio.scale) and is_rational_in(ratio, k), "the terms are not hypergeometric")
    tops = [
        part.args[0]
        for part in terms.subterms(terms.instance(atom, k))
        if part.op in ("factorial", "inverse_factorial")
    ]
    sizes = [
        algebra.normal(top + k)
        for top in tops
        if k.name in top.free and k.name not in algebra.normal(top + k).term.free
    ]
    free = [top for top in tops if k.name not in top.free]
    require(bool(sizes), "no binomial coefficient")
    n = min(
        [*free, sizes[0].term],
        key=lambda top: (not algebra.normal(top - sizes[0].term).is_whole_number, top is not atom.args[3]),
    )
    n = atom.args[3] if algebra.normal(atom.args[3] - n).is_whole_number else n
    rest = ratio * algebra.normal((k + 1) / (n - k))
    above, below = (
        shapes.grouped(part, lambda a: a is k) for part in (rest * rest.denominator, rest.denominator)
    )
    top = max(above, key=lambda monomial: dict(monomial).get(k, 0))
    require(top == max(below, key=lambda monomial: dict(monomial).get(k, 0)), "not a binomial sum")
    return n, above[top] / below[top]


def _binomial_theorem(atom: Term, draft: Draft) -> Proof:
    n, x = binomial_shape(draft, atom)
    y = -x.denominator if draft.knows(x.denominator, "<") else x.denominator
    draft.classical("the binomial theorem", n=n, x=x * y, y=y)
    theorem, row = draft.latest, draft.normal(draft.latest.args[0]).term
    require(row.op == "Sum", "the row is written out")

    def finish(case: Draft) -> Proof:
        return logic.rewrite(case, case.normal(row).term, case.normal(theorem.args[1]), theorem).close(
            case.search
        )

    require(row is atom or bool(ranges.nearby(draft, atom, [row])), "not a whole row")
    return finish(draft) if row is atom else eliminate(atom, [row], finish, draft)


def as_factorials(draft: Draft) -> Proof:
    """A product of factors such as k + a, a - k and 2*k + 1 is a ratio of factorials."""
    for atom in ranges.big_atoms(draft, ops=frozenset({"Product"})):
        low, high = atom.args[2:]
        algebra, k = ranges.inside(draft, low, high, atom)
        body = algebra.normal(terms.instance(atom, k))
        moving = {p: power for p, power in body.factors.items() if k.name in Rational(1, {p: 1}).term.free}
        constant, closed = body, terms.ONE
        for factor, power in moving.items():
            running = _running_product(algebra, Rational(1, {factor: 1}), k)
            ratio = algebra.normal(running) / algebra.normal(substitute(running, {k.name: k - 1}))
            constant /= ratio**power
            closed *= (substitute(running, {k.name: high}) / substitute(running, {k.name: low - 1})) ** power
        require(k.name not in constant.term.free and atom not in draft.search.spent, "no closed form")
        closed *= constant.term ** (high - low + 1)
        fact = relation(atom, "Eq", closed)
        draft.spend(atom).have(fact, None if moving else draft.by(partial(_equal_factors, atom, body.term)))
        return logic.rewrite(draft, atom, draft.normal(closed)).close()
    raise Rejected("no product")


def _equal_factors(atom: Term, factor: Term, draft: Draft) -> Proof:
    """An induction on their number works only once the factor, which may depend on that, has a name."""
    y, (_, index, low, high) = draft.fresh("y", atom), atom.args
    count = draft.fresh("m", atom)
    general = relation(Term("Product", y, index, low, low + count - 1), "Eq", y**count)
    signs = [relation(y, op, 0) for op in (">", ">=") if draft.knows(factor, op)][:1]
    values = {y.name: factor, count.name: high - low + 1}
    return draft.restart(general, [relation(count, ">=", 0), *signs], values, draft.search, [count.name])


def _running_product(algebra: Algebra, factor: Rational, k: Term) -> Term:
    """A sequence that each step in k multiplies by a constant times the factor."""
    value = factor if algebra.has_sign(factor, ">=") else -factor
    slope = (algebra.normal(substitute(value.term, {k.name: k + 1})) - value).term
    if slope is terms.number(2):
        return Term("factorial", value.term + 1) / Term(
            "factorial", algebra.normal((value.term + 1) / 2).term
        )
    require(slope in (terms.ONE, -terms.ONE), "the factor is not linear")
    return Term("factorial", value.term) if slope is terms.ONE else 1 / Term("factorial", value.term - 1)
