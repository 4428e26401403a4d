"""Proving a claim from rows that are linear in what the claim does not mention.

The claim's norms, inner products, values and sums get names, which leaves a claim about numbers. z3 finds
numbers at which that fails. There the rows are linear, and a linear program finds a few that conflict. Their
weights are then worked out as formulas, and their weighted sum is one more fact about the numbers.
"""

import math
import random
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from functools import cached_property, partial

from boundkit.kernel import gram, rules
from boundkit.kernel.faults import Rejected
from boundkit.kernel.goals import Goal
from boundkit.kernel.language import terms
from boundkit.kernel.language.operators import domain
from boundkit.kernel.language.probability import ALL_MEANS
from boundkit.kernel.language.terms import Term, relation
from boundkit.kernel.rational import Monomial, Rational, common_factor, total
from boundkit.kernel.signs import ANY_SIGN, Formula, Literal, sign_is
from boundkit.prover.tactics import shapes
from boundkit.prover.tactics.draft import Clock, Draft, Proof
from boundkit.prover.tactics.points.sampling import plausible
from boundkit.prover.tactics.strategy import Search
from boundkit.prover.tactics.vectors import forms, numerics
from boundkit.prover.tactics.vectors.numerics import Point, value_of
from boundkit.prover.tactics.vectors.rows import Row

MOST_ROUNDS = 14
_NAMED = gram.OPERATIONS | ALL_MEANS | terms.BINDERS | terms.OF_FUNCTIONS | {"call", "entry"}


class _Linear:
    """A gap that is at least 0, or is 0. With no row, it is 0 by what a name stands for."""

    def __init__(self, gap: Rational, is_equation: bool, row: Row | None = None) -> None:
        self.gap, self.is_equation, self.row = gap, is_equation, row

    @cached_property
    def monomials(self) -> list[tuple[Monomial, float]]:
        return [(monomial, float(c)) for monomial, c in self.gap.monomials()]

    def at(self, point: Point) -> dict[Hashable, float]:
        """With one unknown for each product of atoms that have no value. Empty if it says nothing there."""
        found: dict[Hashable, float] = defaultdict(float)
        below = self.gap.denominator
        if not all(atom in point for atom in below.atoms) or not (scale := value_of(below, point)):
            return {}
        for monomial, c in self.monomials:
            unknown = tuple(pair for pair in monomial if pair[0] not in point)
            found[unknown] += c * math.prod(point[a] ** k for a, k in monomial if a in point) / scale
        return {key: c for key, c in found.items() if abs(c) > numerics.TOLERANCE}


class Elimination:
    def __init__(self, draft: Draft, is_one_number: bool = False) -> None:
        self.draft, self.algebra = draft, draft.algebra
        self.names: dict[Term, Term] = {}
        self.linear: list[_Linear] = []
        self.seen: set[Term] = set()
        self.given: list[Row] = []  # facts that still have something without a name
        self.known: dict[Term, Row | None] = {}  # about the numbers
        self.early: dict[Term, list[Row]] = {}
        self.claim = self.as_one_number() if is_one_number else self.as_numbers(draft.goal.claim)
        for condition in (c for part in shapes.visible(draft.goal.claim) for c in domain(part) if c.free):
            self.known[self.as_numbers(condition)] = None  # the claim is defined

    @property
    def norms(self) -> list[Term]:
        return [atom.args[0] for atom in self.names if atom.op == "Norm"]

    def as_numbers(self, term: Term) -> Term:
        if term.ops.isdisjoint(_NAMED):
            return term
        if term.op not in _NAMED:
            return terms.rebuild(term, self.as_numbers)
        if term.op == "Inner" and term.args[0] is term.args[1]:
            return self.as_numbers(Term("Norm", term.args[0])) ** 2
        value = self.draft.normal(term)
        is_atom = value.atoms == [value.term] and value.term.op in _NAMED
        if not is_atom and (term.op != "Inner" or len(value.term.text) < len(term.text)):
            return self.as_numbers(value.term)
        key = value.term if is_atom else term
        if key not in self.names:
            stem = {"Norm": "r", "Inner": "p"}.get(key.op, "y")
            name = self.names[key] = self.draft.fresh(stem, *self.names.values())
            if key.op == "Norm":
                self.known[relation(name, ">=", 0)] = None
                self.linear.append(_Linear(self.draft.normal(key**2) - Rational.atom(key) ** 2, True))
            elif not is_atom:
                self.linear.append(_Linear(value - Rational.atom(name), True))
            elif key.op != "Inner" and self.draft.knows(key, ">="):
                self.known[relation(name, ">=", 0)] = None
        return self.names[key]

    def as_one_number(self) -> Term:
        """z3 is slow on many norms, so the claim's whole gap gets one name."""
        name = self.names[self.draft.gap.term] = self.draft.fresh("y")
        self.linear.append(_Linear(self.draft.gap - Rational.atom(name), True))
        return relation(name, self.draft.op, 0)

    def is_named(self, term: Term) -> bool:
        if term in self.names or term.ops.isdisjoint(_NAMED):
            return True
        if term.op not in _NAMED:
            return all(map(self.is_named, term.args))
        if term.op == "Inner" and term.args[0] is term.args[1]:
            return self.is_named(Term("Norm", term.args[0]))
        value = self.draft.normal(term).term
        return value is not term and term.op != "Inner" and self.is_named(value)

    def add(self, rows: Iterable[Row]) -> None:
        for row in (row for row in rows if row.statement not in self.seen):
            Clock.check()
            self.seen.add(row.statement)
            self.given += [row] * row.is_given
            with suppress(Rejected):
                gap, op = rules.gap(row.statement)
                if (value := self.draft.normal(gap)).scale:
                    self.linear.append(_Linear(value, op == "Eq", row))
                    for atom in (atom for atom in value.atoms if _needs_a_name(atom, row)):
                        self.as_numbers(atom)

    def formulas(self, statements: Iterable[Term]) -> list[Formula]:
        denial = self.algebra.formula(self.claim, truth=False, reduced=False)
        return [denial, *(self.algebra.formula(statement, reduced=False) for statement in statements)]

    def point(self) -> Point | None:
        """Where the claim fails for all that is known so far, with the value of each atom that has a name."""
        for row in [row for row in self.given if self.is_named(row.statement)]:
            self.given.remove(row)
            self.known.setdefault(self.as_numbers(row.statement), row)
        atoms = dict.fromkeys([*self.names, *(atom for each in self.linear for atom in each.gap.atoms)])
        named = {atom: self.draft.normal(self.as_numbers(atom)) for atom in atoms if self.is_named(atom)}
        numbers = dict.fromkeys(atom for value in named.values() for atom in value.atoms)
        formulas = self.formulas(self.known) + [Literal(Rational.atom(x), ANY_SIGN) for x in numbers]
        if (found := numerics.point_of(self.algebra, formulas)) is None:
            return None
        if zeros := [x for x in found if not found[x]]:  # a coefficient that vanishes would mislead
            with suppress(Rejected):
                apart = [sign_is(Rational.atom(x), "Ne") for x in found if x.op == "variable" or x in zeros]
                found = numerics.point_of(self.algebra, formulas + apart) or found
        return found | {atom: value_of(value, found) for atom, value in named.items()}

    def succeeds(self) -> bool:
        for _ in range(MOST_ROUNDS):
            Clock.check()
            if (point := self.point()) is None:
                return True
            if not self.learn(point):
                break
        return False

    def learn(self, point: Point) -> bool:
        usable = [(each, form) for each in self.linear if (form := each.at(point))]
        weights = numerics.conflict([form for _, form in usable], [each.is_equation for each, _ in usable])
        if not weights:
            return False
        chosen = [usable[place][0] for place in weights]
        exact = _weights([each.gap for each in chosen], point)
        sign = Rational(1 if value_of(exact[0], point) * next(iter(weights.values())) > 0 else -1)
        parts = [(sign * weight, each) for weight, each in zip(exact, chosen, strict=True) if weight.scale]
        is_equation = all(each.is_equation for _, each in parts)
        found = relation(total(c * each.gap for c, each in parts).term, "Eq" if is_equation else ">=", 0)
        unsure = [
            relation(c.term, ">=", 0)
            for c, each in parts
            if not each.is_equation and not self.algebra.has_sign(c, ">=")
        ]
        statement = self.as_numbers(Term("Implies", terms.conjunction(*unsure), found) if unsure else found)
        is_new = statement not in self.known
        multiples = [(c, each.row) for c, each in parts if each.row]
        self.known[statement] = Row(self.written(statement), partial(self.by_weights, multiples))
        self.early[statement] = [row for _, row in multiples if row.outcome]
        return is_new

    def written(self, statement: Term) -> Term:
        return terms.substitute(statement, {name.name: term for term, name in self.names.items()})

    def by_weights(self, multiples: list[tuple[Rational, Row]], draft: Draft) -> Proof:
        for _, row in multiples:
            row.add(draft)
        if draft.defined().goal.claim.op == "Implies":
            draft.step("split")
        return draft.use(
            *((draft.normal(self.written(c.term)), row.statement) for c, row in multiples)
        ).arithmetic(0)

    def explore(self) -> bool:
        """z3 knows too little of exp or log to lead the way, so learn at points that are drawn instead.

        Returns whether the claim about numbers then seems true.
        """
        chance = random.Random(0)
        for _ in range(8):
            if point := self.point():
                for term, name in self.names.items():
                    least = 0 if term.op == "Norm" else -2
                    point[term] = point[name] = chance.uniform(least, 2)
                self.learn(point)
        return plausible(Goal.start(self.claim, self.known, self.draft.goal.context.integers))

    def finish(self, is_sure: bool, start: Callable[[list[Row]], Draft]) -> Proof:
        """Add the facts that the claim about numbers needs, and prove that.

        `start` gives the draft to do it in, once it has the rows that have to be shown early.
        """
        facts = self.draft.goal.context.facts
        plain = [statement for statement, row in self.known.items() if not row or statement in facts]
        needed = [statement for statement in self.known if statement not in plain]
        for statement in needed[::-1] if is_sure else ():
            fewer = [other for other in needed if other is not statement]
            is_idle = statement.op not in ("Ne", "<", ">") and self.algebra.impossible(
                self.formulas(plain + fewer)
            )
            needed = fewer if is_idle else needed
        draft = start([row for statement in needed for row in self.early.get(statement, ())])
        names = self.claim.free.union(*(statement.free for statement in needed))
        for _ in plain:
            names = names.union(*(statement.free for statement in plain if statement.free & names))
        used = [statement for statement in plain if statement.free & names] + needed
        for row in filter(None, map(self.known.get, used)):
            row.add(draft)
        values = {name.name: term for term, name in self.names.items() if name.name in names}
        integers = [name for name, term in values.items() if term.name in draft.goal.context.integers]
        scalar = Search(max(draft.search.depth, 3), proved=draft.search.proved, failed=draft.search.failed)
        return draft.restart(self.claim, used, values, scalar, integers, draft.by(Draft.arithmetic))


def _needs_a_name(atom: Term, row: Row) -> bool:
    """A coefficient does, and so does the Max or exp by which an equation defines something."""
    if forms.is_unknown(atom):
        return atom.op not in _NAMED and row.statement.op == "Eq"
    return row.is_given or bool(atom.name)


def _weights(gaps: list[Rational], point: Point) -> list[Rational]:
    """Polynomials by which the gaps add up to something that, at the point, has no unknown left."""
    count = len(gaps)
    rows: list[dict[Hashable, Rational]] = [
        {place: Rational(1), **{m: c for m, c in shapes.grouped(gap, lambda a: a not in point).items() if m}}
        for place, gap in enumerate(gaps)
    ]
    while True:
        options = [
            (len(row), len(c.factors), place, key)
            for place, row in enumerate(rows)
            for key, c in row.items()
            if isinstance(key, tuple) and value_of(c, point)
        ]
        if len(rows) == 1 or not options:
            break
        *_, place, key = min(options, key=lambda option: option[:2])
        pivot = rows.pop(place)
        for row in (row for row in rows if key in row):
            ratio = row[key] / pivot[key]
            for other, c in pivot.items():
                row[other] = row.get(other, Rational(0)) - ratio * c
                if not row[other].scale:
                    del row[other]
    weights = [rows[0].get(place, Rational(0)) for place in range(count)]
    shared = common_factor([weight for weight in weights if weight.scale])
    return [weight / shared for weight in weights]
