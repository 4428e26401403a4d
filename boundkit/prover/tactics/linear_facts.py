"""Assumptions as linear forms: multiples of some terms, whose sum is compared with 0."""

import math
from collections import Counter
from collections.abc import Iterable, Set
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from boundkit.kernel import rules
from boundkit.kernel.context import Context, is_simple
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import ONE, Term
from boundkit.kernel.rational import Rational

type Form = dict[Term, Rational]  # the multiple of each term; that of ONE is the constant
NOUGHT, UNIT = Rational(0), Rational(1)


@dataclass(frozen=True, eq=False)
class Row:
    """`form op 0`, where `op` is ">", ">=" or "Eq". It is `given`, or else follows from its `parents`."""

    form: Form
    op: str
    parents: tuple[Row, ...] = ()
    given: Term | None = None

    @cached_property
    def unknowns(self) -> list[Term]:
        return [key for key in self.form if key is not ONE]

    @property
    def constant(self) -> Rational:
        return self.form.get(ONE, NOUGHT)

    @cached_property
    def parameters(self) -> frozenset[str]:
        """The names in its multiples."""
        return frozenset[str]().union(*(atom.free for c in self.form.values() for atom in c.atoms))

    @cached_property
    def statement(self) -> Term:
        if self.given:
            return self.given
        small, large = (
            terms.add(*((c * Rational(sign)).term * x for x, c in self.form.items() if sign * c.scale > 0))
            for sign in (-1, 1)
        )
        return Term(self.op.replace(">", "<"), small, large)

    def is_whole(self, integers: Set[str]) -> bool:
        """Whether it is an integer, but for a number."""
        has_numbers = not any(c.factors for c in self.form.values())
        return has_numbers and all(x.name in integers for x in self.unknowns)


def row_of(fact: Term, uses: Counter[str], integers: Set[str]) -> Row:
    """`uses` tells the letters that many facts share, as r is in `y <= r*x`, from those that they relate."""
    gap, op = rules.gap(fact)
    return in_lowest_terms(Row(_form_of(gap, uses), op, given=fact), integers)


def _form_of(term: Term, uses: Counter[str]) -> Form:
    match term.op, term.args:
        case "number", _:
            return {ONE: Rational(term.value)}
        case "+", summands:
            return combined((UNIT, _form_of(summand, uses)) for summand in summands)
        case "neg", (part,):
            return combined([(-UNIT, _form_of(part, uses))])
        case "/", (part, divisor):
            factors = [ONE / divisor]
        case "*", _:
            factors = sorted(term.args, key=lambda x: min((uses[name] for name in x.free), default=math.inf))
            part = factors.pop(0)
        case _:
            return {term: UNIT}
    if not is_simple(factor := terms.multiply(*factors)) or "entry" in factor.ops:
        return {term: UNIT}
    return combined([(Context().algebra.normal(factor), _form_of(part, uses))])


def combined(multiples: Iterable[tuple[Rational, Form]]) -> Form:
    found: Form = {}
    for times, form in multiples:
        for x, c in form.items():
            found[x] = found[x] + times * c if x in found else times * c
    return {x: c for x, c in found.items() if c.scale}


def in_lowest_terms(row: Row, integers: Set[str]) -> Row:
    """With coprime whole multiples, and between integers with `a < b` as `a + 1 <= b`."""
    scales = [row.form[x].scale for x in row.unknowns] or [row.constant.scale or Fraction(1)]
    times = Fraction(math.lcm(*(c.denominator for c in scales)), math.gcd(*(c.numerator for c in scales)))
    form, op = row.form if times == 1 else combined([(Rational(times), row.form)]), row.op
    if op != "Eq" and row.unknowns and row.is_whole(integers):
        constant = row.constant.scale * times
        constant = Fraction(math.ceil(constant) - 1 if op == ">" else math.floor(constant))
        form, op = combined([(UNIT, form | {ONE: Rational(constant)})]), ">="
    return Row(form, op, row.parents, row.given)
