"""An event that a sum is large, and what the facts say of the sum's terms: their limits and their means."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial

from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.goals import Goal
from boundkit.kernel.language import terms
from boundkit.kernel.language.elaboration import is_existence
from boundkit.kernel.language.probability import almost_all, mean
from boundkit.kernel.language.terms import ONE, TRUE, ZERO, Term, indicator, relation
from boundkit.kernel.rational import Rational, product, product_of, total
from boundkit.prover.tactics import shapes
from boundkit.prover.tactics.draft import Draft, Proof, Solver, Tactic
from boundkit.prover.tactics.probability.averaging import Scope
from boundkit.prover.tactics.probability.indices import instantiate
from boundkit.prover.tactics.probability.laws import named_laws


class Tail:
    """The event says that `Sum(term, (index, 1, count)) + rest` is positive, or not negative.

    Without a count the term stands alone. `entry` is the part of the term that varies. What is proved of it
    becomes a fact of `draft`. A trial gains the same facts without their proofs.
    """

    def __init__(self, draft: Draft, event: Term, is_trial: bool = False) -> None:
        require(event.op in terms.INEQUALITIES, "it is no tail")
        self.draft, self.event, self.is_trial = draft, event, is_trial
        self._reasons: list[Callable[[Draft], object]] = []  # each adds a fact that the last estimate used
        self.outcome, self.index = draft.fresh("ω"), draft.fresh("i", event)
        gap, scope = draft.gap_of(event), Scope(draft)
        parts = scope.monomials(gap)
        rest = parts.pop(ONE, Rational(0))
        sums = [part for part in parts if part.op == "Sum" and part.args[2] is ONE]
        self.count = sums[0].args[3] if sums else None
        require(bool(parts) and (not sums or len(sums) == len(parts)), "it is no sum")
        require(
            all(part.args[3] is self.count and not scope.varies(part.args[3]) for part in sums), "no range"
        )
        term = terms.add(*(c.term * (terms.instance(p, self.index) if sums else p) for p, c in parts.items()))
        self.each = self._at_index(term)
        varying = total(c * self.normal(p) for p, c in self.monomials(term).items() if p is not ONE)
        scale = self._positive_part(varying)
        self.sums = [[(c / scale).term, terms.instance(p, self.index)] for p, c in parts.items() if sums]
        self.term, self.rest = (self.normal(term) / scale).term, (rest / scale).term
        self.entry = (varying / scale).term

    def _at_index(self, term: Term) -> Draft:
        goal = self.draft.goal
        inside = goal if self.count is None else goal.with_integer(self.index, ONE, self.count)
        return instantiate(Draft(inside.showing(TRUE), self.draft.search), term)

    def _positive_part(self, value: Rational) -> Rational:
        factors = [Rational(1, {p: k}) for p, k in value.factors.items()]
        fixed = [f for f in factors if f.term.free.isdisjoint(self.index.free | self.outcome.free)]
        signed = (-f if self.each.knows(f, "<") else f for f in fixed)
        return Rational(abs(value.scale)) * product(f for f in signed if self.each.knows(f, ">"))

    def normal(self, term: Term) -> Rational:
        return self.each.normal(term)

    def monomials(self, term: Term) -> dict[Term, Rational]:
        return Scope(self.each).monomials(self.normal(term))

    def mean(self, term: Term) -> Term:
        return mean(term, self.outcome)

    def by_linearity(self, term: Term) -> Term:
        """The term's mean, as multiples of those of its monomials."""
        return terms.add(
            *(c.term * (p if p is ONE else self.mean(p)) for p, c in self.monomials(term).items())
        )

    def limit(self, term: Term, side: int) -> Term:
        """A fixed lower (side -1) or upper limit of the term."""
        found = []
        for part, c in self.monomials(term).items():
            signs = [sign for sign in (1, -1) if self.each.knows(c * Rational(sign), ">=")]
            if part is ONE or signs:
                found.append(c.term * (part if part is ONE else self._end(part, side * signs[0])))
            else:
                low, high = self._end(part, -1), self._end(part, 1)
                found.append((c.term * (low + high) + side * Term("Abs", c.term) * (high - low)) / 2)
        return self.normal(terms.add(*found)).term

    def _end(self, atom: Term, side: int) -> Term:
        if terms.is_indicator(atom):
            return ONE if side > 0 else ZERO
        scope = Scope(self.each)
        for fact in filter(scope.varies, itertools.chain(*map(_limiting, scope.inside.facts))):
            line = shapes.linear_in(self.each.gap_of(fact), atom)
            if line and not scope.varies(end := _root(line)) and self.each.knows(side * line[0].term, "<"):
                return end
        raise Rejected(f"{atom} has no limit")

    def estimate(self, term: Term, op: str) -> Term:
        """What the term is `op`, with each mean as far as the facts tell it."""
        value = self.normal(term)
        for atom in (atom for atom in value.atoms if atom.op == "MeanOf"):
            if line := shapes.linear_in(value, atom):
                own = _direction(self.each, line[0], op)
                value = line[0] * self.normal(self._estimate_mean(atom, own)) + line[1]
        return value.term

    def _estimate_mean(self, atom: Term, op: str) -> Term:
        body = self.normal(terms.instance(atom.args[0], self.outcome))
        fixed = shapes.fixed_part(body, self.outcome)
        if fixed.term is not ONE:
            return self._through(body.term, "Eq", {(body / fixed).term: fixed}, op)
        if (known := _assumed(self.each, atom, op)) is not None:
            return known
        with suppress(Rejected):
            value = named_laws.with_value(self.each.copy(), atom).latest.args[1]
            self._reasons.append(partial(named_laws.with_value, mean=atom))
            return value
        is_square = body.term.op == "**" and body.term.args[1].value == 2
        if is_square and self._is_mentioned(atom):
            return atom
        if len(parts := self.monomials(body.term)) > 1:
            return self._through(body.term, "Eq", parts, op)
        if is_square and op == "<=":
            x = body.term.args[0]
            low, high = self.limit(x, -1), self.limit(x, 1)
            return self._through(body.term, op, self.monomials((low + high) * x - low * high), op)
        return atom

    def _through(self, body: Term, compare: str, parts: dict[Term, Rational], op: str) -> Term:
        """The estimate of the body's mean, by multiples of other terms with which it compares."""
        varying = [(c.term, part) for part, c in parts.items() if part is not ONE]
        constant = parts.get(ONE, Rational(0)).term
        gap = [(ONE, body), *((-c, part) for c, part in varying)]
        self._reasons.append(partial(averaged, parts=gap, constant=-constant, op=compare))
        return self.estimate(terms.add(constant, *(c * self.mean(part) for c, part in varying)), op)

    def _is_mentioned(self, atom: Term) -> bool:
        facts = (fact for fact in self.draft.goal.assumed if not is_existence(fact))
        for part in terms.subterms(Term("And", self.draft.goal.claim, *facts)):
            body = terms.instance(part, self.index) if part.op == "Sum" else part
            if part.op in ("Sum", "MeanOf") and atom in self.normal(body).atoms:
                return True
        return False

    def for_each(self, statement: Term, reasons: Iterable[Callable[[Draft], object]]) -> None:
        """Prove it of every term, with the facts that the reasons add."""
        whole = statement if self.count is None else Term("ForAll", statement, self.index, ONE, self.count)

        def inside(rest: Draft) -> Proof:
            if self.count is not None:
                instantiate(rest.step("introduce", variable=self.index))
            for reason in reasons:
                reason(rest)
            return rest.first([Draft.arithmetic, Draft.close])

        self.draft.have(whole, self._solver(inside))

    def _solver(self, tactic: Tactic) -> Solver:
        return (lambda _: []) if self.is_trial else self.draft.by_undefined(tactic)

    def estimated(self, term: Term, op: str) -> Term:
        """The estimate, once it is proved."""
        self._reasons = []
        if (estimate := self.estimate(term, op)) is not self.normal(term).term:
            self.for_each(relation(term, op, estimate), self._reasons)
        return estimate

    def total(self, term: Term, op: str) -> Term:
        """What the sum of a fixed term is `op`, in terms of sums that have no constant factors."""
        estimate = self.estimated(term, op)
        if self.count is None:
            return estimate
        parts, constant = self._spread(estimate)
        whole = terms.add(constant * self.count, *(c * self.sum_of(part) for c, part in parts))
        if self.draft.normal(self.sum_of(term) - whole).scale:
            self._add_up(self.draft, [[ONE, term]], parts, constant, op)
        value = self.draft.normal(whole)
        wanted = shapes.all_atoms(self.draft.goal.context, self.draft.gap)
        for atom in (atom for atom in value.atoms if atom.op == "Sum" and atom not in wanted and op != "Eq"):
            line = shapes.linear_in(value, atom)
            if line and (known := _assumed(self.draft, atom, _direction(self.draft, line[0], op))):
                value = line[0] * self.draft.normal(known) + line[1]
        return value.term

    def sum_of(self, term: Term) -> Term:
        return term if self.count is None else Term("Sum", term, self.index, ONE, self.count)

    def _spread(self, term: Term) -> tuple[list[tuple[Term, Term]], Term]:
        """As multiples of terms that have the index, and a constant. A square is not multiplied out."""
        if self.index.name not in (value := self.normal(term)).term.free:
            return [], value.term
        fixed = shapes.fixed_part(value, self.index)
        moving = value / fixed
        if not any(len(p) > 1 and k == 1 for p, k in moving.factors.items()):
            return [(fixed.term, moving.term)], ZERO
        below = shapes.fixed_part(value.denominator, self.index) / value.denominator
        groups = shapes.grouped(value / below, lambda atom: self.index.name in atom.free)
        parts = [(c.term, (product_of(monomial) * below).term) for monomial, c in groups.items()]
        return [pair for pair in parts if pair[1] is not ONE], terms.add(*(c for c, p in parts if p is ONE))

    def _add_up(
        self, draft: Draft, sums: list[list[Term]], parts: list[tuple[Term, Term]], constant: Term, op: str
    ) -> Draft:
        fields = {"index": self.index, "low": ONE, "high": self.count, "compare": op}
        each = self._solver(lambda rest: instantiate(rest).arithmetic())
        pairs = [*sums, *([-c, part] for c, part in parts)]
        return draft.step("termwise", each, sums=pairs, potential=constant * self.index, **fields)

    def threshold(self, summand: Term) -> Term:
        """What the summand's sum reaches where the event occurs. It must be the entry plus a fixed term."""
        drift = self.normal(self.term - summand).term
        least = self.draft.normal(-self.rest - self.total(drift, "<=")).term
        if self.count is not None:
            gap = relation(self.sum_of(summand) + self.sum_of(drift), "Eq", self._whole)

            def surely(rest: Draft) -> Proof:
                rest.step("outcome", variable=self.outcome)
                return self._add_up(rest, self.sums, [(ONE, summand), (ONE, drift)], ZERO, "Eq").arithmetic()

            self.draft.have(almost_all(gap, self.outcome), self._solver(surely))
        return least

    @property
    def _whole(self) -> Term:
        return terms.add(*(c * self.sum_of(term) for c, term in self.sums))


def _root(line: tuple[Rational, Rational]) -> Term:
    return (-line[1] / line[0]).term


def _limiting(fact: Term) -> Iterator[Term]:
    """Inequalities that a fact implies."""
    if fact.op == "Or" and all(part.op == "Eq" and part.args[1].op == "number" for part in fact.args):
        x, ends = (
            fact.args[0].args[0],
            sorted((part.args[1] for part in fact.args), key=lambda end: end.value),
        )
        yield from terms.within(x, ends[0], ends[-1])
    elif fact.op in terms.INEQUALITIES:
        small, large = terms.ordered(fact)
        yield from terms.within(small.args[0], -large, large) if small.op == "Abs" else [fact]


def _direction(draft: Draft, weight: Rational, op: str) -> str:
    """How something must change, for its multiple to change by `op`."""
    if op != "Eq" and draft.knows(weight, ">="):
        return op
    return {"<=": ">=", ">=": "<="}[op] if op != "Eq" and draft.knows(weight, "<=") else "Eq"


def _assumed(draft: Draft, atom: Term, op: str) -> Term | None:
    """What a fact says that a mean or a sum is `op`. An equation comes first."""
    facts = (f for f in draft.goal.context.facts if f.op in (*terms.INEQUALITIES, "Eq") and atom.op in f.ops)
    for fact in sorted(facts, key=lambda found: found.op != "Eq"):
        line = shapes.linear_in(draft.gap_of(fact), atom)
        is_plain = line and _root(line).ops.isdisjoint(("MeanOf", "Sum"))
        if line and is_plain and (fact.op == "Eq" or op == _direction(draft, line[0], ">=") != "Eq"):
            return _root(line)
    return None


def by_inclusion(draft: Draft, event: Term, *wider: Term) -> Draft:
    """Add the fact that the event is no likelier than the wider ones together."""
    parts = [(ONE, indicator(event)), *((-ONE, indicator(other)) for other in wider)]
    return averaged(draft, parts, ZERO, "<=")


def averaged(draft: Draft, parts: list[tuple[Term, Term]], constant: Term, op: str) -> Draft:
    outcome = draft.fresh("ω")

    def surely(goal: Goal) -> Proof:
        inside = Draft(goal, draft.search).step("outcome", variable=outcome)
        return inside.first([Draft.arithmetic, Draft.close])

    return draft.step(
        "average", surely, outcome=outcome, parts=parts, constant=constant, compare=op, given=None
    )
