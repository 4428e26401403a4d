"""Inequalities in exp, log and powers, by the sign of a derivative, which is a simpler inequality."""

import itertools
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

from boundkit.kernel import limits
from boundkit.kernel.calculus import derivative, smooth
from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term, relation
from boundkit.kernel.limits import approach
from boundkit.kernel.rational import Rational, product_of
from boundkit.prover.tactics import shapes
from boundkit.prover.tactics.draft import DEAD_ENDS, Draft, Proof, Tactic
from boundkit.prover.tactics.points.sampling import plausible, samples, sign_at, signs_seen, value_at
from boundkit.prover.tactics.shapes import DISCRETE, is_transcendental, limits_of

MAX_PLANS = 5
_PRODUCT_LIKE = ("exp", "**", "factorial", "Product", "E", "gamma")


@dataclass(frozen=True)
class Form:
    """A function that is positive just where the gap is: the gap over `divisor`, or the log of a ratio."""

    value: Rational
    divisor: Rational
    sides: tuple[Rational, Rational] | None = None

    def adopt(self, draft: Draft) -> Draft:
        if self.sides is None:
            return draft.restate(relation(self.value.term, draft.op, 0), self.divisor)
        return draft.restate(relation(self.sides[0].term, draft.op, self.sides[1].term), self.divisor).step(
            "logs"
        )


def two_sides(draft: Draft) -> list[tuple[Rational, Rational, Rational]]:
    """Ways to write the gap as divisor * (large - small), where a log would take the sides apart."""
    core, found = draft.algebra.reduced(draft.gap), []
    groups = grouped_products(core)
    if len(groups) == 2:
        first, second = groups
        large, small = (
            (first, -second)
            if signs_seen(draft.goal, first.term) == {1} or draft.knows(first, ">")
            else (second, -first)
        )
        if signs_seen(draft.goal, large.term) != {1} and signs_seen(draft.goal, small.term) == {-1}:
            large, small = -small, -large
        found.append((large, small, draft.gap / core))
    elif len(groups) > 2:
        sides = [draft.normal(side) for side in draft.goal.claim.args]
        large, small = reversed(sides) if draft.goal.claim.op[0] == "<" else sides
        found += [(large, small, Rational(1))] if large.scale and small.scale else []
        found += [(g, g - core, draft.gap / core) for g in groups if signs_seen(draft.goal, g.term) == {1}][
            :1
        ]
        found += [(core - g, -g, draft.gap / core) for g in groups if signs_seen(draft.goal, g.term) == {-1}][
            :1
        ]
    return found


def grouped_products(value: Rational) -> list[Rational]:
    def chosen(atom: Term) -> bool:
        return atom.op in _PRODUCT_LIKE and bool(atom.free) and (atom.op != "**" or is_transcendental(atom))

    return [product_of(monomial) * c for monomial, c in shapes.grouped(value, chosen).items()]


def _would_bury(*sides: Rational) -> bool:
    """A derivative removes an erf that stands in a sum, but not once that is within a log."""
    factors = (factor.term for side in sides for factor in shapes.factors(side))
    return any(factor.op == "+" and "erf" in factor.ops for factor in factors)


def log_forms(draft: Draft) -> Iterator[Form]:
    for large, small, divisor in two_sides(draft):
        if _would_bury(large, small):
            continue
        positive = terms.conjunction(relation(large.term, ">", 0), relation(small.term, ">", 0))
        if plausible(draft.goal, positive):
            yield Form(
                draft.normal(Term("log", large.term) - Term("log", small.term)), divisor, (large, small)
            )


def take_logs(draft: Draft) -> Proof:
    """Compare the logs of two products. Where the small side is not positive there is little to show."""
    require(len(grouped_products(draft.algebra.reduced(draft.gap))) == 2, "not two products")
    ((large, small, divisor),) = two_sides(draft)
    require(not _would_bury(large, small), "a log does not help")
    for side in (small, large):
        if not plausible(draft.goal, positive := relation(side.term, ">", 0)):
            return draft.cases(positive, draft.search.deeper, draft.search.deeper)
    return Form(Rational(0), divisor, (large, small)).adopt(draft).close(draft.search)


def forms(draft: Draft, x: Term) -> Iterator[Form]:
    gap = draft.gap
    core = draft.algebra.reduced(gap)
    divisors = [gap / core, Rational(1)]
    varying = shapes.grouped(core, lambda atom: x.name in atom.free and is_transcendental(atom))
    for monomial, coefficient in varying.items():
        exponentials = tuple(pair for pair in monomial if pair[0].op == "exp")
        if monomial and len(seen := signs_seen(draft.goal, coefficient.term)) == 1:
            divisors.append(gap / core * coefficient * product_of(exponentials, seen.pop()))
    moving = Rational(
        1,
        {p: k for p, k in (gap / core).factors.items() if any(x.name in a.free for m, _ in p for a, _ in m)},
    )
    if moving:
        for divisor in {d.term: d for d in divisors}.values():
            yield Form(gap / divisor, divisor)
    yield from log_forms(draft)


def _difficulty(slope: Rational, x: Term) -> tuple[int, int, int]:
    """Roughly, how far the sign of a derivative is from being a question for z3."""
    hard = [
        f
        for f in shapes.factors(slope * slope.denominator)
        if not shapes.is_algebraic(f) and len(f.atoms) > 1
    ]
    atoms = {atom for f in hard for atom in f.atoms if atom.free and is_transcendental(atom)}
    classes = sum(len(shapes.grouped(f, atoms.__contains__)) for f in hard)
    if slope.term.ops & {"sin", "cos"}:  # no derivative removes these, so it is best to remove variables
        classes += 10 * len(frozenset().union(*(f.term.free for f in hard)))
    return classes, sum(x.name in atom.free for atom in atoms), len(slope.term.text)


def derivatives(draft: Draft) -> Proof:
    require(draft.op != "Eq" or not draft.gap.term.ops & DISCRETE, "an equation between discrete terms")
    plans: list[tuple[tuple[int, int, int], int, Curve]] = []
    for x in shapes.variables(draft.gap.term):
        if all(x.name not in a.free or not a.ops & DISCRETE - {"Sum"} for a in draft.gap.atoms):
            for form in forms(draft, x):
                with suppress(Rejected):
                    slope = draft.normal(derivative(smooth(form.value.term, x.name), x.name))
                    plans.append((_difficulty(slope, x), len(plans), Curve(form, x, slope)))
    curves = [curve for *_, curve in sorted(plans)]
    direct = (tactic for curve in curves for tactic in curve.plans(draft))
    humps = (curve.hump for curve in curves[:2] if curve.may_be_hump(draft))
    return draft.first(itertools.chain(itertools.islice(direct, MAX_PLANS), humps))


@dataclass(frozen=True)
class Curve:
    """A form of the claim as a function of one variable. An anchor is a value of it, or oo or -oo."""

    form: Form
    x: Term
    slope: Rational

    def at(self, value: Term, of: Rational | None = None) -> Term:
        return terms.substitute((of or self.form.value).term, {self.x.name: value})

    def near(self, value: Term) -> Term:
        """For a limit. Over a common denominator, erf would stand beside an exp that has none."""
        whole = self.form.value
        parts = whole.summands() if "erf" in whole.term.ops else [whole]
        return terms.add(*(self.at(value, part) for part in parts))

    def anchors(self, draft: Draft) -> list[Term]:
        context, x = draft.goal.context, self.x
        found = [limit.value for side in (-1, 1) for limit in limits_of(context, x, side)]
        zeros = shapes.factors(self.slope * self.slope.denominator)
        for atom in shapes.all_atoms(context, self.form.value):
            if atom.op in ("log", "exp") and x.name in atom.free:
                zeros += shapes.factors(draft.normal(atom.args[0] - int(atom.op == "log")))
        logs = [atom.args[0] for atom in self.form.value.atoms if atom.op == "log"]
        zeros += [draft.normal(a - b) for a, b in itertools.combinations(logs, 2)]
        found += [root for zero in zeros for root in _solutions(draft, zero, x)]
        found += [terms.ZERO, terms.ONE, *(v for v in shapes.variables(self.form.value.term) if v is not x)]
        found += [
            side * terms.INFINITY if side > 0 else -terms.INFINITY
            for side in (1, -1)
            if not limits_of(context, x, side)
        ]
        return list(dict.fromkeys(found))

    def plans(self, draft: Draft) -> Iterator[Tactic]:
        """The anchors from which, by the samples, the function only rises."""
        slopes = [(point, sign_at(self.slope.term, point)) for point in samples(draft.goal)]
        if not slopes:
            return
        for anchor in self.anchors(draft):
            sides = [_side(self.x, anchor, point) for point, _ in slopes]
            rising = all(
                side is None or side * (slope or 0) >= 0
                for side, (_, slope) in zip(sides, slopes, strict=True)
            )
            if rising and any(sides) and self.holds_at(draft, anchor, next(filter(None, sides))):
                yield partial(self.from_anchor, anchor)

    def is_regular(self, draft: Draft, anchor: Term) -> bool:
        points = samples(draft.goal)[:8]
        return not terms.is_infinite(anchor) and any(value_at(self.at(anchor), p) is not None for p in points)

    def holds_at(self, draft: Draft, anchor: Term, side: int) -> bool:
        if self.is_regular(draft, anchor):
            return plausible(draft.goal, relation(self.at(anchor), ">=", 0))
        with suppress(Rejected):
            u = draft.fresh("u")
            value = limits.limit(draft.goal.context, self.near(approach(anchor, side, u)), u.name)
            return plausible(draft.goal, relation(value, ">=", 0))
        return False

    def from_anchor(self, anchor: Term, draft: Draft) -> Proof:
        self.form.adopt(draft)
        if terms.is_infinite(anchor):
            return self.slide(anchor, -1 if anchor is terms.INFINITY else 1, None, draft)
        for side, op in ((1, ">="), (-1, "<=")):
            if draft.knows(self.x, op, anchor):
                return self.slide(anchor, side, None, draft)
        above, below = (draft.by(partial(self.slide, anchor, side, None)) for side in (1, -1))
        return draft.cases(relation(self.x, ">=", anchor), above, below)

    def slide(self, anchor: Term, side: int, slope: Tactic | None, draft: Draft) -> Proof:
        """x lies on the given side of the anchor, and the function falls from x towards it."""
        if self.is_regular(draft, anchor):
            strict = draft.op == ">" and not plausible(draft.goal, relation(self.at(anchor), ">", 0))
            strict = strict or (draft.op == ">" and not draft.normal(self.at(anchor)).scale)
            return self.compare(self.x, anchor, side, strict, slope, draft).close()
        start = self.x
        if draft.op == ">":
            start = self.x - side if terms.is_infinite(anchor) else (self.x + anchor) / 2
            self.compare(self.x, start, side, True, slope, draft)
        u = draft.fresh("u")
        near = approach(anchor, side, u)
        first = -side * start if terms.is_infinite(anchor) else side / (start - anchor)
        each = draft.by(lambda d: self.compare(start, near, side, False, slope, d).arithmetic())
        draft.step("limit", each, term=self.at(start) - self.near(near), index=u, start=first, compare=">=")
        return draft.use((1, draft.latest)).close()

    def compare(
        self, here: Term, there: Term, side: int, strict: bool, slope: Tactic | None, draft: Draft
    ) -> Draft:
        """Take f(here) - f(there) >= 0 away from the claim."""
        t = draft.fresh("t", here, there)
        start, end = (there, here) if side > 0 else (here, there)
        solver = draft.by(slope) if slope else draft.search.deeper
        if not slope and not strict and self.is_flat_at(draft, there):
            solver = draft.by(lambda d: d.first([partial(self.by_convexity, there, t, side), Draft.close]))
        op = (">" if side > 0 else "<") + "=" * (not strict)
        draft.step("monotone", solver, function=self.at(t), variable=t, start=start, end=end, slope=op)
        return draft.use((1, draft.latest))

    def is_flat_at(self, draft: Draft, anchor: Term) -> bool:
        with suppress(*DEAD_ENDS):
            return not shapes.is_algebraic(self.slope) and not draft.normal(self.at(anchor, self.slope)).scale
        return False

    def by_convexity(self, anchor: Term, t: Term, side: int, draft: Draft) -> Proof:
        """The slope vanishes at the anchor, and algebra alone shows that it rises."""
        s = draft.fresh("t")
        start, end = (anchor, t) if side > 0 else (t, anchor)
        bend = draft.by(partial(Draft.arithmetic, effort=0))
        draft.step(
            "monotone", bend, function=self.at(s, self.slope), variable=s, start=start, end=end, slope=">="
        )
        return draft.use((1, draft.latest)).arithmetic(0)

    def ends(self, draft: Draft) -> list[Term]:
        found = [limits_of(draft.goal.context, self.x, side) for side in (-1, 1)]
        return [
            f[0].value if f else end for f, end in zip(found, (-terms.INFINITY, terms.INFINITY), strict=True)
        ]

    def turning(self, draft: Draft) -> Rational | None:
        """A function with the sign of the slope, which decreases or is algebraic."""
        core = draft.algebra.reduced(self.slope)
        for candidate in (self.slope, core):
            if signs_seen(draft.goal, derivative(smooth(candidate.term, self.x.name), self.x.name)) == {-1}:
                return candidate
        return core if shapes.is_algebraic(core) and self.form.value.term.ops & {"erf", "atan"} else None

    def may_be_hump(self, draft: Draft) -> bool:
        low, high = self.ends(draft)
        changes = len(signs_seen(draft.goal, self.slope.term)) == 2
        return (
            changes
            and bool(self.turning(draft))
            and self.holds_at(draft, low, 1)
            and self.holds_at(draft, high, -1)
        )

    def hump(self, draft: Draft) -> Proof:
        """A function that rises and then falls is least at one end."""
        (low, high), turning = self.ends(draft), self.turning(draft) or self.slope
        self.form.adopt(draft)

        def slope(side: int, case: Draft) -> Proof:
            if not self.form.value.term.ops.isdisjoint({"erf", "atan"}) and shapes.is_algebraic(turning):
                with suppress(Rejected):
                    return case.copy().arithmetic()
            (t,) = (
                v for v in shapes.variables(case.goal.assumed[-1].args[0]) if v.name not in draft.goal.names
            )
            s = case.spend(*case.goal.assumed[len(draft.goal.assumed) :][:1]).fresh("t")
            start, end = (t, self.x) if side > 0 else (self.x, t)
            case.step(
                "monotone",
                case.search.deeper,
                function=self.at(s, turning),
                variable=s,
                start=start,
                end=end,
                slope="<=",
            )
            falls, own = case.latest, relation(turning.term, ">=" if side > 0 else "<", 0)
            case.restate(
                relation(self.at(t, turning), ">=" if side > 0 else "<=", 0),
                case.normal(self.at(t, self.slope / turning)),
            )
            return case.use((1, falls), (1, own)).arithmetic()

        rising, falling = (
            draft.by(partial(self.slide, end, side, partial(slope, side)))
            for end, side in ((low, 1), (high, -1))
        )
        return draft.cases(relation(turning.term, ">=", 0), rising, falling)


def _side(x: Term, anchor: Term, point: dict) -> int | None:
    if terms.is_infinite(anchor):
        return -1 if anchor is terms.INFINITY else 1
    return sign_at(x - anchor, point)


def _solutions(draft: Draft, zero: Rational, x: Term) -> Iterator[Term]:
    """Where an expression vanishes, if x stands in only one atom of it and that can be undone."""
    atoms = [atom for atom in zero.atoms if x.name in atom.free]
    groups = shapes.grouped(zero * zero.denominator, lambda atom: x.name in atom.free)
    if len(groups) == 2 and all(atom.op == "exp" for atom in atoms) and len(atoms) > 1:
        (first, a), (second, b) = groups.items()
        ratio = Term("log", (product_of(first) / product_of(second)).term) - Term("log", (-b / a).term)
        yield from _solutions(draft, draft.normal(ratio), x)
    if len(atoms) != 1 or not 1 <= len(groups) <= 2 or (len(groups) == 2 and () not in groups):
        return
    ((atom, power),) = monomial = next(key for key in groups if key)
    value = (-groups.get((), Rational(0)) / groups[monomial]).term ** Fraction(1, power)
    inverses = {"exp": Term("log", value), "log": Term("exp", value)}
    if atom.op == "**" and x.name not in atom.args[1].free:
        inverses["**"] = value ** (1 / atom.args[1])
    with suppress(Rejected):
        if atom is x:
            yield from (draft.normal(value * sign).term for sign in (1, -1)[: 2 - power % 2])
        elif atom.op in inverses and (value is not terms.ZERO or atom.op != "exp"):
            yield from _solutions(draft, draft.normal(atom.args[0] - inverses[atom.op]), x)
