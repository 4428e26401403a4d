"""Lagrange's multipliers: one inequality for each index that adds up to the claim.

The claim is replaced by its tangent in its sums. What is left beside those must be paid for by *budgets*:
terms whose sum is known, by an assumption or because it is one of the claim's. Samples choose the weights.
"""

import itertools
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import NamedTuple

import numpy as np
from flint import ctx

from boundkit.kernel.calculus import derivative, smooth
from boundkit.kernel.context import Context
from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.goals import Goal
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import ONE, Term, relation
from boundkit.kernel.rational import Rational, total
from boundkit.prover.tactics import families, shapes, unknowns
from boundkit.prover.tactics.draft import Clock, Draft, Proof
from boundkit.prover.tactics.finite_sums.one_index import at_one_index
from boundkit.prover.tactics.points import sampling
from boundkit.prover.tactics.points.estimates import Estimator
from boundkit.prover.tactics.sums import ranges, termwise

_MULTIPLES = [Rational(Fraction(k)) for k in ("1", "-1", "1/2", "-1/2", "2", "-2", "1/3", "-1/3")]
_MOST_BUDGETS, _MOST_UNITS, _MOST_SEEN, _MOST_TRIED = 6, 14, 40, 3
_TOLERANCE = 1e-9

type Parts = list[tuple[Rational, Term]]  # terms in the index, with factors that are free of it
type Plan = list[Rational]  # the weight of each budget


class Budget(NamedTuple):
    """The sum of the parts is at most `size`, by the fact. With no fact, it equals that by definition."""

    parts: Parts
    size: Rational
    fact: Term | None = None


def by_weights(like: Term, facts: list[Term], draft: Draft) -> Proof:
    """The sums over the range of `like` are opened."""
    tangent = _Tangent(draft, like, facts)
    plans = itertools.islice(tangent.plans(), _MOST_TRIED)
    return draft.first(partial(tangent.follow, plan) for plan in plans)


class _Tangent:
    """The claim's gap is the sum of `parts` over k, plus `rest`. The first budget counts the indices."""

    def __init__(self, draft: Draft, like: Term, facts: list[Term]) -> None:
        self.draft, self.ends, self.k = draft, like.args[2:], draft.fresh("k", like)
        self.parts, self.rest = self.linear(draft.gap)
        budgets = [Budget([(Rational(1), ONE)], draft.normal(self.ends[1] - self.ends[0] + 1))]
        for fact in facts:
            parts, size = self.linear(draft.gap_of(fact))
            budgets += [Budget([(-c, term) for c, term in parts], size, fact)] * bool(parts)
        inner = terms.subterms(terms.add(self.rest.term, *(term for _, term in self.parts)))
        fixed = (part for part in inner if part.op == "Sum" and part.free <= draft.goal.names)
        for atom in dict.fromkeys(draft.normal(part).term for part in fixed):
            if atom.op == "Sum" and atom.args[2:] == self.ends:
                budgets.append(Budget([(Rational(1), terms.instance(atom, self.k))], Rational.atom(atom)))
        self.budgets = budgets[:_MOST_BUDGETS]

    def linear(self, value: Rational) -> tuple[Parts, Rational]:
        atoms = [atom for atom in ranges.finite_sums(self.draft, value) if atom.args[2:] == self.ends]
        slopes, rest = termwise.tangent(self.draft, value, atoms)
        return [(slope, terms.instance(atom, self.k)) for slope, atom in slopes if slope.scale], rest

    def at_index(self, wholes: list[Term]) -> tuple[Context, dict[str, Term]]:
        """What is known at k. For the samples each other range has one index, by the values given too."""
        goal, whole = self.draft.goal.with_integer(self.k, *self.ends), terms.add(*wholes)
        inner = (part.args[2:] for part in terms.subterms(whole) if part.op == "Sum")
        single = {high.name: low for low, high in inner if high.op == "variable" and high is not self.ends[1]}
        claim, *facts = (terms.substitute(s, single) for s in (relation(whole, ">=", 0), *goal.context.facts))
        context = replace(goal.context, facts=()).given(*facts)
        families.instances(inside := Draft(Goal(claim, (), context), self.draft.search))
        return inside.goal.context, single

    def units(self, inside: Context) -> list[Rational]:
        """The weights are small multiples of these."""
        normal, sizes = inside.algebra.normal, [budget.size for budget in self.budgets if budget.size.scale]
        about = (f for f in inside.facts if f.op in terms.INEQUALITIES and self.k.name in f.free)
        sides = (side for fact in about if "entry" in fact.ops for side in fact.args)
        limits = [normal(side) for side in sides if self.k.name not in side.free and side is not terms.ZERO]
        pieces = [self.rest, *self.rest.summands()[:3]]
        found = [Rational(1), *(c for c, _ in self.parts), total(limits[:2]), *limits[:2]]
        found += self.level_slopes(inside)
        found += [piece / size for piece in pieces for size in sizes[1:] + sizes[:1]]
        found += [c * shapes.fixed_part(normal(term), self.k) for c, term in self.parts]
        found += [size**-1 for size in sizes]
        found += [c / own for c, term in self.parts for b in self.budgets for own, t in b.parts if t is term]
        positive = (unit if unit.scale > 0 else -unit for unit in found if unit.scale)
        return list({unit.term: unit for unit in positive}.values())[:_MOST_UNITS]

    def level_slopes(self, inside: Context) -> Iterator[Rational]:
        """The multipliers that are right if the worst case spreads a budget evenly."""
        for budget in self.budgets[1:]:
            (factor, entry), y = budget.parts[0], self.draft.fresh("y")
            whole = shapes.replaced(_added(self.parts), {entry: y})
            if entry.op == "entry" and self.k.name not in whole.free:
                with suppress(Rejected):
                    even = (budget.size / factor / self.budgets[0].size).term
                    slope = terms.substitute(derivative(smooth(whole, y.name), y.name), {y.name: even})
                    yield inside.algebra.normal(slope)

    def plans(self) -> Iterator[Plan]:
        seen = set()
        for plan in self.likely_plans():
            if (key := tuple(weight.term for weight in plan)) not in seen and self.is_allowed(plan):
                yield plan
            seen.add(key)

    def likely_plans(self) -> Iterator[Plan]:
        """One budget takes what the others leave, once they have had at most two weights."""
        count, each = len(self.budgets), [_added(self.parts), *(_added(b.parts) for b in self.budgets)]
        inside, single = self.at_index(each)
        units = self.units(inside)
        fixed = [self.rest, *(budget.size for budget in self.budgets), *units]
        table = _sampled(inside, [terms.substitute(t, single) for t in (*each, *(c.term for c in fixed))])
        [own], used, [rest], sizes, values = np.split(table, np.cumsum([1, count, 1, count]))
        for pairs, last in itertools.product((False, True), range(count)):
            Clock.check()
            others = [b for b in range(count) if b != last]
            moves = list(itertools.product(_MULTIPLES, range(len(units)), others))
            with np.errstate(all="ignore"):
                share = used[last] / sizes[last]
                changes = [float(c.scale) * values[u] * (used[b] - sizes[b] * share) for c, u, b in moves]
                slack = _TOLERANCE * (abs(own) + abs(rest * share) + abs(used).sum(axis=0))
                found = _mending(own + rest * share, changes, slack, pairs, self.draft.op == "Eq")
            for picked in itertools.islice(found, _MOST_SEEN * bool(self.budgets[last].size.scale)):
                chosen = [moves[number] for number in picked]
                plan = [total(c * units[u] for c, u, to in chosen if to == b) for b in range(count)]
                paid = total(weight * budget.size for weight, budget in zip(plan, self.budgets, strict=True))
                plan[last] = (self.rest - paid) / self.budgets[last].size
                yield plan

    def is_allowed(self, plan: Plan) -> bool:
        draft, pairs = self.draft, zip(plan, self.budgets, strict=True)
        one_sided = (c for c, budget in pairs if c.scale and budget.fact and budget.fact.op != "Eq")
        below = (factor for weight in plan for factor in shapes.factors(weight.denominator))
        has_signs = all(draft.op != "Eq" and draft.knows(weight, ">=") for weight in one_sided)
        return has_signs and all(draft.knows(factor, "Ne") for factor in below)

    def follow(self, plan: Plan, draft: Draft) -> Proof:
        spent = [pair for pair in zip(plan[1:], self.budgets[1:], strict=True) if pair[0].scale]
        sums = [*self.parts, *((weight * c, term) for weight, budget in spent for c, term in budget.parts)]
        fields = {"index": self.k, "low": self.ends[0], "high": self.ends[1], "sums": sums}
        facts, potential = [(c, b.fact) for c, b in spent if b.fact], -plan[0] * Rational.atom(self.k)
        each = draft.by(partial(at_one_index, self.k))

        def add(op: str, case: Draft) -> Proof:
            case.step("termwise", each, compare=op, potential=potential, **fields)
            return case.use((1, case.latest), *facts).arithmetic()

        return draft.first(partial(add, op) for op in {">": (">", ">=")}.get(draft.op, (draft.op,)))


def _added(parts: Parts) -> Term:
    return terms.add(*(c.term * term for c, term in parts))


def _sampled(context: Context, wholes: list[Term]) -> np.ndarray:
    """A row of values for each term, with all that is unknown in them drawn at will."""
    plain = unknowns.Numbers(context, wholes, is_narrow=True)
    space, rows = sampling.Space(plain.facts, sorted(plain.free), plain.integers), []
    for point in (*space.points(16, 0), *space.points(48, 1), *space.points(16, 2)):
        Clock.check()
        with suppress(Rejected, OverflowError), ctx.workprec(sampling.PRECISION):
            rows.append(list(map(float, map(Estimator(point), plain.wholes))))
    require(len(rows) > 4, "too few samples")
    table = np.array(rows)
    return table[np.isfinite(table).all(axis=1)].T


def _mending(
    start: np.ndarray, changes: list[np.ndarray], slack: np.ndarray, pairs: bool, is_equation: bool
) -> Iterator[list[int]]:
    """The changes that leave `start` nowhere negative: none or one, or else two. Earlier ones come first."""
    rows = np.array([np.zeros_like(start), *changes])
    first, second = np.triu_indices(len(rows), 1) if pairs else np.indices((len(rows), 1)).reshape(2, -1)
    for sample in np.flatnonzero(np.isfinite(start)):
        value = start[sample] + rows[first, sample] + rows[second, sample]
        kept = (-abs(value) if is_equation else value) >= -slack[sample]
        first, second = first[kept], second[kept]
    order = np.argsort(first + second, kind="stable")
    return ([int(row) - 1 for row in (first[place], second[place]) if row] for place in order)
