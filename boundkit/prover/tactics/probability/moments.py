"""Inequalities between moments, event by event: each is an average, and z3 puts them together.

The conditions in the means cut the outcomes into cells. On each, a product of things that are not negative
there has a mean that is not negative, and Cauchy and Schwarz's inequality holds.
"""

import itertools
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from boundkit.kernel import rules
from boundkit.kernel.context import Context
from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.language import terms
from boundkit.kernel.language.probability import almost_all
from boundkit.kernel.language.terms import FALSE, ONE, TRUE, ZERO, Term, indicator, relation
from boundkit.kernel.rational import Rational, product
from boundkit.prover.tactics import shapes
from boundkit.prover.tactics.draft import Clock, Draft, Proof, negation
from boundkit.prover.tactics.probability import forms
from boundkit.prover.tactics.probability.averaging import Average, Scope

MOST_CELLS = 32
MOST_FACTS = 160
type Polynomial = dict[Term, Rational]
type Cell = dict[Term, bool]


class Move(NamedTuple):
    """A fact that could be added, and how."""

    statement: Term
    add: Callable[[Scope], None]


class Breadth(NamedTuple):
    is_centred: bool = False  # monomials are in X - E[X]
    splits_sizes: bool = False  # the sign inside an Abs is a condition too
    is_wide: bool = False  # with squares that no mean has, and with what a null event gives


def averaged(scope: Scope, average: Average) -> Move:
    return Move(scope.conclusion(average), lambda scope: scope.add(average))


def by_moments(scope: Scope, means: list[Term], values: dict[Term, Term], effort: int) -> Proof:
    """`values` has what other means, which may stand inside these, are known to equal."""
    bodies = [scope.body(atom) for atom in means]
    has_centres = any("MeanOf" in body.ops or "MeanGiven" in body.ops for body in bodies)
    breadths = [
        Breadth(has_centres),
        Breadth(not has_centres),
        Breadth(has_centres, True),
        Breadth(False, False, True),
        Breadth(False, True, True),
    ]
    events = [body for body in bodies if terms.is_indicator(body)]
    others = [body for body in bodies if body not in events]
    choices = [(bodies, breadth) for breadth in breadths]
    choices[1:1] = [([*others, event], breadths[0]) for event in events if others and 1 < len(events) < 4]
    pools = (_pool(scope, chosen, values, breadth) for chosen, breadth in choices)
    tried: list[list[Term]] = [[]]
    for moves in itertools.chain([list(_cauchy_schwarz(scope, scope.inside, [ONE, *bodies], ONE))], pools):
        if (statements := [move.statement for move in moves]) not in tried and len(moves) <= MOST_FACTS:
            tried.append(statements)
            if _closes(scope, moves, effort):
                for move in _fewest(scope, moves, effort):
                    move.add(scope)
                return scope.finish()
    raise Rejected("the moments do not give it")


def with_joint_events(scope: Scope, means: list[Term], values: dict[Term, Term]) -> Proof:
    """Independence may matter though no mean is of a product. Bring in those of two events."""
    events = [body for body in map(scope.body, means) if terms.is_indicator(body)][:5]
    require(any(fact.op in forms.INDEPENDENCE for fact in scope.context.facts), "nothing is independent")
    joint = []
    for left, right in itertools.combinations(events, 2):
        if forms.draws(left, scope.outcome).isdisjoint(forms.draws(right, scope.outcome)):
            with suppress(Rejected):
                scope.apply("product", left=left, right=right)
                joint.append(scope.normal(scope.mean(left * right)).term)
    require(bool(joint), "no two events are independent")
    return by_moments(scope, means + joint, values, effort=0)


def _closes(scope: Scope, moves: list[Move], effort: int) -> bool:
    Clock.check()
    return scope.context.given(*(move.statement for move in moves)).entails(scope.target, effort)


def _fewest(scope: Scope, moves: list[Move], effort: int) -> list[Move]:
    """Leave out halves, quarters and so on, from the end. A costly question is not asked again."""
    size = len(moves) // 2 if not effort else 0
    while size:
        end = len(moves)
        while end > 0:
            rest = moves[: max(0, end - size)] + moves[end:]
            moves, end = rest if _closes(scope, rest, 0) else moves, end - size
        size //= 2
    return moves


def _pool(scope: Scope, bodies: list[Term], values: dict[Term, Term], breadth: Breadth) -> list[Move]:
    def names(term: Term) -> frozenset[str]:
        return frozenset(draw.text for draw in forms.draws(term, scope.outcome) - scope.known)

    named = [(names(body), body) for body in bodies] + [(names(fact), TRUE) for fact in scope.inside.facts]
    groups = dict.fromkeys(
        tuple(t for t in forms.linked(names(body), named) if t is not TRUE) for body in bodies
    )
    moves = [move for group in groups for move in _Cells(scope, list(group), values, breadth).moves()]
    return list({move.statement: move for move in moves}.values())


class _Cells:
    def __init__(self, scope: Scope, bodies: list[Term], values: dict[Term, Term], breadth: Breadth) -> None:
        self.values = values
        self.scope, self.bodies, self.breadth, self.inside = scope, bodies, breadth, scope.inside
        self.conditions = list(dict.fromkeys(c for body in bodies for c in self.conditions_in(body)))

    def conditions_in(self, term: Term) -> Iterator[Term]:
        if self.scope.outcome.name not in term.free or term.op in forms.MEANS:
            return
        if term.op not in terms.BINDERS:
            for arg in term.args:
                yield from self.conditions_in(arg)
        if term.op in terms.RELATIONS or term.op in terms.QUANTIFIERS:
            yield term
        elif term.op == "Abs" and self.breadth.splits_sizes:
            yield relation(term.args[0], ">=", 0)

    def cells(self) -> list[tuple[Cell, list[Term]]]:
        """The truths of the conditions in each cell, and those of them that the others do not give."""
        found: list[tuple[Cell, list[Term]]] = [({}, [])]
        for condition in self.conditions:
            finer = []
            for cell, literals in found:
                context, sides = self.inside.given(*literals), {True: condition, False: negation(condition)}
                forced = [truth for truth, side in sides.items() if context.entails(side)][:1]
                finer += [
                    (cell | {condition: t}, literals + [sides[t]] * (not forced)) for t in forced or sides
                ]
            found = finer
            if len(found) > MOST_CELLS:
                return [({}, [])]
        return found

    def within(self, cell: Cell, term: Term) -> Term:
        """The term, for an outcome in the cell."""
        if term in cell:
            return TRUE if cell[term] else FALSE
        if self.scope.outcome.name not in term.free or term.op in (*forms.MEANS, *terms.BINDERS):
            return term
        if term.op == "Abs" and (sign := relation(term.args[0], ">=", 0)) in cell:
            return self.within(cell, term.args[0]) * (1 if cell[sign] else -1)
        return terms.rebuild(term, partial(self.within, cell))

    def split(self, term: Term) -> Polynomial:
        scope = self.scope
        value = scope.normal(term)
        known = {atom: self.values[atom] for atom in value.atoms if atom in self.values}
        if known and "Piecewise" not in term.ops:
            value = scope.normal(shapes.replaced(value.term, known))
        if not self.breadth.is_centred:
            return scope.monomials(value)
        found: Polynomial = {}
        for monomial, c in scope.monomials(value).items():
            factors = [(Rational(1, {p: 1}), k) for p, k in scope.normal(monomial).factors.items()]
            for choice in itertools.product(*(list(self.about_centre(f, k)) for f, k in factors)):
                key = product(part for part, _ in choice).term
                found[key] = found.get(key, Rational(0)) + c * product(weight for _, weight in choice)
        return {key: c for key, c in found.items() if c.scale}

    def about_centre(self, factor: Rational, power: int) -> Iterator[tuple[Rational, Rational]]:
        """A power of a variable, by the binomial theorem about its mean."""
        scope = self.scope
        if power < 0 or not forms.is_draw(factor.term) or not scope.has_mean(factor.term):
            yield factor**power, Rational(1)
            return
        centre, weight = scope.normal(scope.mean(factor.term)), 1
        for k in range(power + 1):
            yield (factor - centre) ** k, Rational(weight) * centre ** (power - k)
            weight = weight * (power - k) // (k + 1)

    def moves(self) -> Iterator[Move]:
        scope, cells = self.scope, self.cells()
        flags = [indicator(terms.conjunction(*literals)) if literals else ONE for _, literals in cells]
        split = [[self.split(self.within(cell, body)) for cell, _ in cells] for body in self.bodies]
        monomials = dict.fromkeys(m for row in split for parts in row for m in parts if m is not ONE)
        atoms = dict.fromkeys(a for m in monomials for a in scope.normal(m).atoms if scope.varies(a))
        for atom in atoms:
            monomials |= dict.fromkeys(self.split(atom ** (1 + self.breadth.is_wide)) | self.split(atom))
        monomials.pop(ONE, None)
        centres = [
            x - scope.mean(x)
            for x in atoms
            if self.breadth.is_centred and forms.is_draw(x) and scope.has_mean(x)
        ]
        for body, row in zip([*self.bodies, ONE], [*split, [{ONE: Rational(1)}] * len(cells)], strict=True):
            yield from self.equation(body, flags, row)
        for centred in centres:
            if len(cells) > 1:
                yield from self.equation(
                    scope.normal(centred).term, flags, [self.split(centred)] * len(cells)
                )
            yield Move(relation(scope.mean(centred), "Eq", 0), partial(_add_centre, centred))
        for (cell, literals), flag in zip(cells, flags, strict=True):
            usable = [ONE, *(m for m in monomials if scope.plainly_has_mean(flag * m))]
            yield from self.inequalities(cell, self.inside.given(*literals), flag, usable)

    def equation(self, body: Term, flags: list[Term], row: list[Polynomial]) -> Iterator[Move]:
        scope = self.scope
        parts = {
            scope.normal(flag * m).term: c
            for flag, own in zip(flags, row, strict=True)
            for m, c in own.items()
        }
        if list(parts) != [body] and all(t is ONE or scope.has_mean(t) for t in parts):
            yield averaged(scope, scope.equation(body, parts))

    def constraints(self, cell: Cell, context: Context) -> Iterator[tuple[Term, str]]:
        """Terms that are 0, positive or not negative on the cell."""
        scope = self.scope
        names = frozenset().union(*map(forms.random_names, self.bodies))
        for fact in (f for f in context.facts if scope.varies(f) and forms.random_names(f) <= names):
            if fact.op == "Or" and all(part.op == "Eq" for part in fact.args):
                yield terms.multiply(*(rules.gap(part)[0] for part in fact.args)), "Eq"
            if fact.op not in (*terms.INEQUALITIES, "Eq"):
                continue
            gap, op = rules.gap(fact)
            yield self.within(cell, gap), op
            for size in (part for part in terms.subterms(gap, under_binders=False) if part.op == "Abs"):
                others = [shapes.replaced(gap, {size: size.args[0] * sign}) for sign in (1, -1)]
                squared = -others[0] * others[1]
                yield from ((g, ">=") for g in (*others, squared) if context.entails(relation(g, ">=", 0)))
        for body in self.bodies:
            for size in (
                p for p in terms.subterms(self.within(cell, body), under_binders=False) if p.op == "Abs"
            ):
                yield from ((size + size.args[0] * sign, ">=") for sign in (1, -1))

    def inequalities(self, cell: Cell, context: Context, flag: Term, usable: list[Term]) -> Iterator[Move]:
        scope = self.scope
        constraints = list(dict.fromkeys(self.constraints(cell, context)))
        signed = [(m, ">=") for m in usable[1:] if context.entails(relation(m, ">=", 0))]
        positive = [(g, op) for g, op in constraints + signed if op != "Eq"]
        candidates = [*constraints, *signed]
        candidates += [(a * b, ">=") for (a, _), (b, _) in itertools.combinations(positive, 2)]
        candidates += [(g * m, op) for g, op in constraints if op == "Eq" for m in usable[1:]]
        if scope.given is not None:
            candidates.append((ONE, ">="))
        for gap, op in candidates:
            if (parts := self.split(gap)).keys() <= {*usable} and (flag is not ONE or parts.keys() - {ONE}):
                scaled = {scope.normal(flag * m).term: c for m, c in parts.items()}
                yield averaged(scope, scope.average(scaled, ">=" if op == ">" and flag is not ONE else op))
                if self.breadth.is_wide and op == ">" and flag is not ONE and scope.given is None:
                    weak = scope.average(scaled, "<=")
                    yield _vanishing(scope, scope.conclusion(weak), flag * gap, [flag])
        yield from _cauchy_schwarz(scope, context, usable, flag)
        if self.breadth.is_wide and flag is not ONE and usable[1:] and scope.given is None:
            yield _vanishing(scope, relation(scope.mean(flag), "<=", 0), flag, [flag * m for m in usable[1:]])


def _add_centre(centred: Term, scope: Scope) -> None:
    scope.add(scope.equation(centred, scope.monomials(scope.normal(centred))))


def _vanishing(scope: Scope, condition: Term, term: Term, others: list[Term]) -> Move:
    """Under the condition the term has no positive mean, so it is almost surely 0, and so are the others."""
    statement = Term(
        "Implies", condition, terms.conjunction(*(relation(scope.mean(t), "Eq", 0) for t in others))
    )

    def prove(draft: Draft) -> Proof:
        inner = Scope(
            draft.step("split").step("vanishing", draft.search.deeper, outcome=scope.outcome, term=term)
        )
        for other in others:
            inner.add(Average(((ONE, other),), ZERO, "Eq"))
        return inner.finish()

    return Move(
        statement, lambda scope: scope.adopt(scope.draft.copy().have(statement, scope.draft.by(prove)))
    )


def _cauchy_schwarz(scope: Scope, context: Context, monomials: list[Term], flag: Term) -> Iterator[Move]:
    """For u and v that are not negative, and a w whose square is at most their product."""
    positive = [m for m in monomials if context.entails(relation(m, ">=", 0))]
    squares = [(scope.normal(m * m).term, m) for m in monomials]
    for u, v in itertools.combinations(positive, 2):
        for w in (m for square, m in squares if square is scope.normal(u * v).term):
            own = [scope.normal(flag * m).term for m in (u, v, w)]
            a, c, b = map(scope.mean, own)
            yield Move(statement := relation(b**2, "<=", a * c), partial(_add_cauchy_schwarz, statement, own))


def _add_cauchy_schwarz(statement: Term, own: list[Term], scope: Scope) -> None:
    """The mean of x**2*u - 2*x*y*w + y**2*v is not negative, and four choices of x and y are enough."""

    def prove(draft: Draft) -> Proof:
        inner = Scope(draft, scope.given)
        (u, v, w), (a, c, b) = own, map(inner.mean, own)
        for x, y in ((c, b), (b, a), (ONE, ONE), (ONE, -ONE)):
            inner.add(Average(((x**2, u), (-2 * x * y, w), (y**2, v)), ZERO, ">="))
        return inner.finish()

    scope.adopt(scope.draft.copy().have(almost_all(statement, scope.outcome), scope.draft.by(prove)))
