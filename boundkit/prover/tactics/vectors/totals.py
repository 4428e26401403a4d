"""Rows at an index or at an outcome, added up or averaged into rows about sums and means."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from boundkit.kernel.evaluation import shift
from boundkit.kernel.faults import Rejected
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import ONE, TRUE, Term, relation, substitute
from boundkit.kernel.rational import Rational, product, total
from boundkit.prover.tactics import shapes
from boundkit.prover.tactics.draft import Draft, Proof, Tactic
from boundkit.prover.tactics.vectors import extremes, forms
from boundkit.prover.tactics.vectors.rows import Row, by_rule
lazy from boundkit.prover.tactics.vectors.offers import Offer

type Parts = dict[Term, Rational]  # the coefficient of each term that varies, and of 1


class Total(ABC):
    """What sums and means share. `inside` knows what holds at the `place`, an index or an outcome."""

    size: Term  # the total of 1

    def __init__(self, outside: Draft, inside: Draft, place: Term) -> None:
        self.outside, self.place = outside, place
        context = inside.goal.context.reserving(outside.goal.names | place.free)
        self.inside = Draft(replace(inside.goal, claim=TRUE, context=context, defined=True), inside.search)

    def varies(self, term: Term) -> bool:
        return self.place.name in term.free

    @abstractmethod
    def owns(self, term: Term) -> bool:
        """Whether it is such a total, of numbers or of vectors."""

    @abstractmethod
    def body(self, whole: Term) -> Term: ...

    @abstractmethod
    def of(self, body: Term) -> Term: ...

    @abstractmethod
    def lifted(self, gap: Rational, op: str, show: Tactic, whole: Term | None = None) -> Row:
        """The total of `whole + gap op 0`, which `show` proves inside. Only the gap is taken apart."""

    @abstractmethod
    def link(self, vector: Term, whole: Term) -> Row:
        """The inner product with a total of vectors, as a total of inner products."""

    def more(self, inner: Offer) -> Iterator[Row]:
        """The rows that only this kind of total has."""
        return iter(())

    @abstractmethod
    def brings(self, inner: Offer) -> Iterator[Term]:
        """The terms that the inner rows will bring in, beside totals."""

    def at_the_centre(self, bodies: Sequence[Term]) -> Iterator[Term]:
        """The value of each function of the bodies at the average of its arguments."""
        return iter(())

    def parts(self, value: Rational) -> Parts:
        return shapes.varying_parts(value, self.varies)

    def weights(self, bodies: Sequence[Term]) -> list[Rational]:
        """The factors that vary in the coefficients of the bodies' vectors and functions."""
        found = {ONE: Rational(1)}
        for body in bodies:
            value = self.inside.normal(Term("Inner", body, self.place) if body.op in forms.VECTORS else body)
            for c in shapes.grouped(value, forms.is_unknown).values():
                weight = product(
                    Rational(1, {p: k}) for p, k in c.factors.items() if self.varies(Rational(1, {p: 1}).term)
                )
                found.setdefault(weight.term, weight)
        return list(found.values())[:4]

    def rows(self, inner: Iterator[Row], weights: Sequence[Rational]) -> Iterator[Row]:
        positive = [weight for weight in weights if self.inside.knows(weight, ">=")]
        for row in (row for row in inner if row.statement.op in (*terms.INEQUALITIES, "Eq")):
            op = "Eq" if row.statement.op == "Eq" else ">="
            for weight in weights if op == "Eq" else positive:
                with suppress(Rejected):
                    if self.varies((gap := weight * self.inside.gap_of(row.statement)).term):
                        yield self.lifted(gap, op, partial(_times, weight, row))

    def split(self, whole: Term) -> Iterator[Row]:
        """A total by those of its terms' parts, with closed forms for their suprema."""
        body = self.body(whole)
        known = list(extremes.closed_forms(self.inside, [body]))

        def show(draft: Draft) -> Proof:
            for row in known:
                row.add(draft)
            return draft.arithmetic(0)

        with suppress(Rejected):
            value = shapes.replaced(body, {row.statement.args[0]: row.statement.args[1] for row in known})
            yield self.lifted(-self.inside.normal(value), "Eq", show, body)


def _times(weight: Rational, row: Row, draft: Draft) -> Proof:
    return row.add(draft).defined().use((weight, row.statement)).arithmetic(0)


class Range(Total):
    def __init__(self, outside: Draft, low: Term, high: Term) -> None:
        outside.goal.context.require(relation(low, "<=", high + 1), "a sum")
        k = outside.fresh("k'")
        super().__init__(outside, Draft(outside.goal.with_integer(k, low, high), outside.search), k)
        self.low, self.high, self.size = low, high, outside.normal(high - low + 1).term

    def owns(self, term: Term) -> bool:
        return term.op in ("Sum", "VectorSum") and ends_of(self.outside, term) == (self.low, self.high)

    def body(self, whole: Term) -> Term:
        return terms.instance(whole, self.place)

    def of(self, body: Term) -> Term:
        return Term("Sum", body, self.place, self.low, self.high)

    def at(self, term: Term, index: Term) -> Term:
        return substitute(term, {self.place.name: index})

    def lifted(self, gap: Rational, op: str, show: Tactic, whole: Term | None = None) -> Row:
        """Terms such as x[k + 1] are moved to x[k], so that they telescope."""
        k, moves = self.place, list[Rational]()
        for term, c in self.parts(gap).items():
            if (offset := self.offset(term)) in (1, -1):
                part = c.term * term
                moves.append(self.inside.normal(self.at(part, k - 1) if offset == 1 else -part))
        potential = total(moves)
        parts = self.parts(gap - self.inside.normal(self.at(potential.term, k + 1)) + potential)
        potential = -potential - parts.pop(ONE, Rational(0)) * Rational.atom(k)
        sums = [*([(ONE, whole)] if whole else []), *((c.term, term) for term, c in parts.items())]
        added = terms.add(*(c * self.of(term) for c, term in sums))
        statement = relation(
            added, op, self.at(potential.term, self.high + 1) - self.at(potential.term, self.low)
        )
        if potential.denominator.factors:
            self.outside.goal.context.require_defined(Term("Sum", potential.term, k, self.low, self.high + 1))
        fields = {"index": k, "low": self.low, "high": self.high, "sums": sums, "compare": op}
        return Row(
            statement, lambda d: d.step("termwise", d.by(show), potential=potential, **fields).arithmetic(0)
        )

    def brings(self, inner: Offer) -> Iterator[Term]:
        """Where telescoping may end."""
        parts = (*(Term("Norm", atom) for atom in inner.atoms), *inner.parts)
        written = [Term("Norm", u) for u in forms.written_vectors(inner.seeds) if self.varies(u)]
        for part in (part for part in dict.fromkeys(parts) if part.op in ("Norm", "call", "MeanOf")):
            if (offset := self.offset(part)) in (1, -1):
                # With x[k + 1] in a recurrence, x[k] - u may be what telescopes.
                alike = (size for size in written if part.op == "Norm" and part.free <= size.free)
                later = [part if offset == 1 else self.at(part, self.place + 1)]
                later += [self.at(size, self.place + 1) if offset == 1 else size for size in alike]
                ends = [self.outside.normal(end).term for end in (self.high, self.low - 1)]
                yield from (self.at(term, end) for term in later for end in ends)

    def offset(self, term: Term) -> int:
        """The least c among its indices k + c, those of points before those of coefficients."""
        unknown = [atom for atom in self.inside.normal(term).atoms if forms.is_unknown(atom)]
        parts = terms.subterms(terms.add(*unknown) if unknown else term)
        offsets = (shift(index, self.place) for part in parts for index in part.args[: part.indices])
        return min((offset for offset in offsets if offset is not None), default=0)

    def link(self, vector: Term, whole: Term) -> Row:
        inside = self.of(Term("Inner", vector, self.body(whole)))
        return by_rule(
            relation(Term("Inner", vector, whole), "Eq", inside), "inner_sum", vector=vector, term=whole
        )


def ends_of(draft: Draft, binder: Term) -> tuple[Term, ...]:
    return tuple(end if terms.is_infinite(end) else draft.normal(end).term for end in binder.args[2:])
