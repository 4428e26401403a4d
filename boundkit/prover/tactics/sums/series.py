"""Infinite sums: closed forms through partial sums, bounds, and convergence."""

import itertools
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from flint import fmpq

from boundkit.kernel import limits
from boundkit.kernel.context import Context, is_simple
from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import INFINITY, Term, relation, substitute
from boundkit.kernel.rational import Rational
from boundkit.prover.tactics import logic, shapes
from boundkit.prover.tactics.draft import Draft, Proof, Tactic
from boundkit.prover.tactics.points.sampling import as_number, plausible, rational, value_at
from boundkit.prover.tactics.sums import closed_forms, ranges
from boundkit.prover.tactics.sums.telescoping import is_rational_in, telescope


def infinite_sums(statement: Term) -> list[Term]:
    return [whole for whole in shapes.visible(statement, ops=["Sum"]) if whole.args[3] is INFINITY]


def divergent(draft: Draft) -> list[Term]:
    """The claim's series that are not yet known to converge."""
    found = []
    for whole in infinite_sums(draft.goal.claim):
        try:
            draft.goal.context.require_defined(whole)
        except Rejected:
            found.append(whole)
    return found


def converge(whole: Term, draft: Draft) -> Proof:
    """Show that a series of the claim converges, by finding its value or a bound, and go on."""

    def by_value(case: Draft) -> Proof:
        return with_value(whole, case).close(case.search)

    by_bound = partial(_by_bound, whole)
    if whole.args[2].free and "factorial" in whole.ops:  # the value of such a tail holds a finite sum
        return draft.first([by_bound, by_value])
    return draft.first([by_value, partial(logic.on_a_base, whole, whole.free), by_bound])


class _Standard(NamedTuple):
    """A series with a known value. Without a name it is that of 1/k**2, whose limit the kernel knows."""

    term: Term
    first: int
    name: str
    values: dict[str, Term]

    def up_to(self, k: Term, u: Term) -> Term:
        if not self.name:
            return Term("harmonic", u, terms.number(2))
        return Term("Sum", self.term, k, terms.number(self.first), u)


def _limit(draft: Draft, ratio: Rational, k: Term) -> Term | None:
    with suppress(Rejected):
        found = limits.limit(draft.goal.context, ratio.term, k.name)
        return None if found is terms.ZERO else found
    return None


def _standard(draft: Draft, body: Term, k: Term, ratio: Rational) -> Iterator[_Standard]:
    """Standard series whose terms fall off as the given ones do."""
    if x := _limit(draft, ratio * draft.normal(k), k):
        yield _Standard(x**k / Term("factorial", k), 0, "the exponential series", {"x": x})
    elif x := _limit(draft, ratio * draft.normal(4 * k**2), k):
        square = draft.normal(x)
        root = Term("sqrt", terms.number(square.scale))
        x = draft.normal(root * Rational(1, {p: e // 2 for p, e in square.factors.items()}).term).term
        for name, power in (("the series of cosh", 2 * k), ("the series of sinh", 2 * k + 1)):
            yield _Standard(x**power / Term("factorial", power), 0, name, {"x": x})
    elif (x := _limit(draft, ratio, k)) is terms.ONE:
        yield _Standard(1 / k**2, 1, "", {})
    elif x:
        tops = (part.args[0] for part in terms.subterms(body) if part.op in ("binomial", "factorial"))
        for n in (draft.normal(top - k).term for top in tops):
            if n.free and k.name not in n.free:
                yield _Standard(Term("binomial", n + k, k) * x**k, 0, "the binomial series", {"n": n, "x": x})
        yield _Standard(x**k / k, 1, "the logarithmic series", {"x": x})


def with_value(whole: Term, draft: Draft) -> Draft:
    """Add the fact that gives the value of a series."""
    algebra, k = ranges.inside(draft, whole.args[2] + 3, INFINITY, whole)
    body, u = terms.instance(whole, k), draft.fresh("u", whole, k)
    if not algebra.normal(body).scale:
        return _from_partial_sums(whole, u, terms.ZERO, draft)
    plain = closed_forms.lowered(algebra, _without_falling_products(body, k))
    ratio = algebra.normal(substitute(plain, {k.name: k + 1})) / algebra.normal(plain)
    require(is_rational_in(ratio, k), "the terms are not hypergeometric")
    if (line := shapes.linear_in(ratio**-1, k)) and (start := Rational(1) - line[1] / line[0]).factors:
        with suppress(Rejected):
            return _as_exponential(whole, plain, k, start.term, (line[0] ** -1).term, draft.copy())
    if (x := _limit(draft, ratio, k)) and draft.knows(x, ">") and draft.knows(x, "<", 1):
        falls = relation(Term("log", x), "<", 0)  # the kernel's limits look for it in this form
        draft = draft if draft.goal.context.entails(falls) else draft.have(falls, draft.search.aside)
    for standard in itertools.chain([None], _standard(draft, body, k, ratio)):
        with suppress(Rejected):
            weights, r = telescope(algebra, k, body, [standard.term] if standard else [])
            case, closed = draft.copy(), substitute(algebra.normal(r.term * body).term, {k.name: u + 1})
            if standard:
                closed -= weights[0].term * standard.up_to(k, u)
            if standard and standard.name:
                known = case.classical(standard.name, **standard.values).latest.args[0]
                if draft.normal(known).term is draft.normal(whole).term:
                    return case
            return _from_partial_sums(whole, u, closed, case)
    raise Rejected("no closed form")


def _without_falling_products(body: Term, k: Term) -> Term:
    """k*(k - 1)*...*(k - r + 1) is r! times a binomial coefficient."""
    closed = {}
    for part in (part for part in terms.subterms(body) if part.op == "Product"):
        _, _, low, high = part.args
        first, count = terms.instance(part, low), high - low + 1
        if (
            not Context().algebra.normal(terms.instance(part, low + 1) - first + 1).scale
            and k.name in first.free
        ):
            closed[part] = Term("factorial", count) * Term("binomial", first, count)
    return shapes.replaced(body, closed)


def _as_exponential(whole: Term, body: Term, k: Term, start: Term, x: Term, draft: Draft) -> Draft:
    """Terms that are 0 before `start`, and then a multiple of the exponential series at x."""
    u, low = draft.fresh("u", whole, k), whole.args[2]
    row = draft.classical("the exponential series", x=x).latest
    weight = draft.normal(substitute(body, {k.name: start}))
    closed = weight.term * Term("Sum", *row.args[0].args[:3], u - start)

    def by_rows(case: Draft) -> Proof:
        if body is not (own := terms.instance(whole, k)):
            fields = {"index": k, "low": low, "high": u, "compare": "Eq", "potential": 0}
            case.step("termwise", case.search.deeper, sums=[(1, own), (-1, body)], **fields)
            case.use((1, case.latest))
        facts = list(filter(is_simple, case.goal.context.facts))
        return case.restart(case.goal.claim, facts, {}, case.search.afresh(5))

    value = draft.step("series", draft.by(by_rows), term=whole, index=u, partial=closed, compare="Eq").latest
    fact = relation(whole, "Eq", weight.term * row.args[1])
    return draft.spend(row, value).have(
        fact, draft.by(lambda d: d.use((1, value), (weight, row)).arithmetic())
    )


def _from_partial_sums(whole: Term, u: Term, closed: Term, draft: Draft) -> Draft:
    """The sum up to u is `closed` plus a constant, which the first term gives."""
    low = whole.args[2]
    closed += draft.normal(terms.instance(whole, low) - substitute(closed, {u.name: low})).term
    return draft.step("series", draft.search.deeper, term=whole, index=u, partial=closed, compare="Eq")


def _by_bound(whole: Term, draft: Draft) -> Proof:
    """Terms that are not negative add up if the partial sums keep below the claim's bound, or a large one."""
    claim, u = draft.goal.claim, draft.fresh("u", whole)
    bounds = []
    if claim.op in terms.INEQUALITIES and (line := shapes.linear_in(draft.gap, draft.normal(whole).term)):
        bound = (-line[1] / line[0]).term
        if draft.algebra.has_sign(line[0], "<") and not infinite_sums(bound):
            bounds += [bound] if draft.op == ">=" else [bound - Fraction(1, 10**k) for k in (2, 5)]
    estimate = rational(value_at(Term("Sum", *whole.args[:3], whole.args[2] + 100), {}))
    bounds += [as_number(fmpq(2 * estimate.ceil() + 1))] if estimate is not None else []

    def attempt(bound: Term, case: Draft) -> Proof:
        return case.step(
            "series", case.search.aside, case.search.deeper, term=whole, index=u, partial=bound, compare="<="
        ).close(case.search)

    return draft.first(partial(attempt, bound) for bound in bounds)


def partial_sums(draft: Draft) -> Proof:
    """Use what is known of a convergent series, or compare it with its first terms."""
    atom = next(
        a for a in shapes.all_atoms(draft.goal.context, draft.gap) if a.op == "Sum" and a.args[3] is INFINITY
    )
    facts = [
        f
        for f in draft.goal.context.facts
        if f.op == "Eq" and infinite_sums(f) and f not in draft.search.spent
    ]
    options: list[Tactic] = [
        partial(_by_value, fact, atom) for fact in facts if atom in draft.gap_of(fact).atoms
    ]
    if not options and draft.op == "Eq" and atom not in draft.search.spent:  # as the mean under a law is
        options = [lambda case: with_value(atom, case.spend(atom)).close(case.search)]
    return draft.first([*options, *(partial(_first_terms, atom, count) for count in (2, 30, 400, 100_000))])


def _by_value(fact: Term, atom: Term, draft: Draft) -> Proof:
    if (value := shapes.root_in(draft.gap_of(fact), atom)) is None:
        raise Rejected("the fact does not give the sum")
    return logic.rewrite(draft, atom, value, fact).close(draft.search)


def _first_terms(atom: Term, count: int, draft: Draft) -> Proof:
    head = Term("Sum", *atom.args[:3], draft.normal(atom.args[2] + count).term)
    require(draft.op != "Eq" and (count < 3 or len(atom.free) < (2 if count < 40 else 1)), "too many terms")
    require(
        plausible(draft.goal, relation(shapes.replaced(draft.gap.term, {atom: head}), draft.op, 0)), "too few"
    )
    draft.step("cut_range", term=atom, after=head.args[3])
    draft.have(relation(atom, ">=", head), draft.by(Draft.arithmetic))
    return logic.rewrite(draft, atom, draft.normal(head)).close()


def below_series(draft: Draft) -> Proof:
    """A finite sum of terms that are not negative is at most the whole series."""
    atoms = ranges.finite_sums(draft)
    require(bool(atoms), "no finite sum")
    atom = atoms[0]
    whole = Term("Sum", *atom.args[:3], INFINITY)
    draft = with_value(whole, draft).step("cut_range", term=whole, after=atom.args[3])
    draft.have(relation(atom, "<" if draft.op == ">" else "<=", whole), draft.by(Draft.arithmetic))
    return logic.rewrite(draft, atom, draft.normal(whole)).close()


def as_harmonic(draft: Draft) -> Proof:
    """A sum of a rational function as harmonic numbers and boundary terms."""

    def attempt(atom: Term, order: int, case: Draft) -> Proof:
        algebra, k = ranges.inside(case, *atom.args[2:], atom)
        telescope(algebra, k, terms.instance(atom, k), [1 / k**order])
        fact = case.classical("harmonic numbers are sums", n=atom.args[3], p=order).latest
        row = case.normal(fact.args[1]).term

        def finish(last: Draft) -> Proof:
            return logic.rewrite(last, row, last.normal(fact.args[0]), fact).close(last.search)

        require(
            row is atom or bool(ranges.nearby(case, atom, [row])),
            "the range is not that of a harmonic number",
        )
        return finish(case) if row is atom else closed_forms.eliminate(atom, [row], finish, case)

    return draft.first(
        partial(attempt, atom, order) for atom in ranges.finite_sums(draft) for order in (1, 2)
    )
