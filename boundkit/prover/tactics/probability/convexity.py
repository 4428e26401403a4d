"""Bounds on the mean of a function of one term: by a tangent (Jensen), a chord, a parabola or a step."""

import itertools
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from boundkit.kernel import rules
from boundkit.kernel.calculus import derivative, smooth
from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import ONE, ZERO, Term, relation, substitute
from boundkit.prover.tactics import logic, shapes
from boundkit.prover.tactics.draft import DEAD_ENDS, Draft, Proof
from boundkit.prover.tactics.probability import abstraction, forms
from boundkit.prover.tactics.probability.averaging import Average, Scope

type Bound = list[Average]  # the last is the bound; those before it say where a mean lies


def by_convexity(scope: Scope, means: list[Term]) -> Proof:
    bodies = [scope.body(atom) for atom in means]
    bounds = [bound for body in bodies for bound in _bounds(scope, body, bodies)][:16]
    choices = itertools.chain(
        ([bound] for bound in bounds), itertools.islice(itertools.combinations(bounds, 2), 30)
    )

    def is_enough(chosen: Bound) -> bool:
        return abstraction.seems_true(scope.context.given(*map(scope.conclusion, chosen)), scope.target)

    def attempt(chosen: Bound, draft: Draft) -> Proof:
        own = Scope(draft, scope.given)
        for average in chosen:
            own.add(average)
        if draft.goal.claim.op == "AlmostAll":
            return logic.almost_surely(own.draft)
        return own.draft.first([partial(Draft.arithmetic, effort=0), abstraction.as_numbers])

    joined = (list(dict.fromkeys(average for bound in choice for average in bound)) for choice in choices)
    return scope.draft.first(
        partial(attempt, chosen) for chosen in itertools.islice(filter(is_enough, joined), 4)
    )


def _bounds(scope: Scope, body: Term, bodies: list[Term]) -> Iterator[Bound]:
    """The body is a function of some part of it."""
    y = scope.draft.fresh("y", body)
    parts = [p for p in terms.subterms(body, under_binders=False) if scope.varies(p) and not p.is_statement]
    for inner in sorted(parts[:-1], key=lambda part: (part not in bodies, len(part.text))):
        function = shapes.replaced(body, {inner: y})
        if scope.varies(function) or "Piecewise" in function.ops:
            continue
        lines = [*_steps(scope, inner, function, y, bodies)]
        has_mean = scope.has_mean(inner)
        ranges = _ranges(scope, inner) if has_mean else []
        if has_mean:
            with suppress(Rejected):
                lines += _lines(scope, inner, function, y)
            with suppress(*DEAD_ENDS):
                lines += _parabolas(scope, inner, function, y, bodies)
        context = scope.inside.given(*map(scope.conclusion, ranges))
        for (parts_of_line, constant), op in itertools.product(lines, (">=", "<=")):
            average = Average(((ONE, body), *((-c, t) for c, t in parts_of_line)), -constant, op)
            if abstraction.seems_true(context, average.pointwise):
                yield [*ranges, average]
        if inner in bodies or forms.is_draw(inner):
            return


type Line = tuple[list[tuple[Term, Term]], Term]


def _ranges(scope: Scope, inner: Term) -> list[Average]:
    limits = ((side, limit) for side in (-1, 1) for limit in abstraction.limits_of(scope.inside, inner, side))
    found = [
        Average(((ONE, inner),), -end, "><"[side > 0] + "=" * (not strict)) for side, (end, strict) in limits
    ]
    signs = (op for op in (">", ">=") if not found and scope.inside.entails(relation(inner, op, 0)))
    return found + [Average(((ONE, inner),), ZERO, op) for op in itertools.islice(signs, 1)]


def _lines(scope: Scope, inner: Term, function: Term, y: Term) -> list[Line]:
    def at(term: Term, point: Term) -> Term:
        return substitute(term, {y.name: point})

    centre, slope = scope.mean(inner), slope_of(function, y)
    found: list[Line] = [([(at(slope, centre), inner)], at(function, centre) - at(slope, centre) * centre)]
    lows, highs = (abstraction.limits_of(scope.inside, inner, side)[:1] for side in (-1, 1))
    for (a, _), (b, _) in zip(lows, highs, strict=False):
        with suppress(Rejected):
            rise = (at(function, b) - at(function, a)) / (b - a)
            scope.draft.goal.context.require_defined(rise)
            found.append(([(rise, inner)], at(function, a) - rise * a))
    return found


def _parabolas(scope: Scope, inner: Term, function: Term, y: Term, bodies: list[Term]) -> Iterator[Line]:
    """Tangents bent by a square that has a mean: as far as the claim allows, or to meet the range's end."""
    own, gap = (
        scope.normal(scope.mean(substitute(function, {y.name: inner}))).term,
        scope.draft.gap_of(scope.target).term,
    )
    for square in bodies:
        curve = shapes.replaced(square, {inner: y})
        is_quadratic = not scope.varies(curve) and scope.normal(
            derivative(derivative(curve, y.name), y.name)
        ).term is terms.number(2)
        if not is_quadratic or not (centre := shapes.root_in(scope.normal(derivative(curve, y.name)), y)):
            continue
        level, slope = (substitute(term, {y.name: centre.term}) for term in (function, slope_of(function, y)))
        tangent = level + slope * (y - centre.term)
        ends = [end for side in (1, -1) for end, _ in abstraction.limits_of(scope.inside, inner, side)[:1]]
        bends = [substitute((function - tangent) / curve, {y.name: end}) for end in ends]
        if line := shapes.root_in(scope.normal(gap), own):
            allowed = shapes.replaced(line.term, {scope.normal(scope.mean(square)).term: y})
            bends.insert(0, substitute(derivative(allowed, y.name), {y.name: ZERO}))
        for bend in bends:
            with suppress(Rejected):
                scope.context.require_defined(bend)
                yield [(slope, inner), (scope.normal(bend).term, square)], level - slope * centre.term


def slope_of(function: Term, y: Term) -> Term:
    """At a corner, that of one side."""
    slope = derivative(smooth(function, y.name), y.name)
    if "Abs" not in function.ops:
        return slope
    sizes = [part for part in terms.subterms(function) if part.op == "Abs" and y.name in part.free]
    signed = {size: size.args[0] * terms.variable(f"sign{k}") for k, size in enumerate(sizes)}
    slope = derivative(smooth(shapes.replaced(function, signed), y.name), y.name)
    signs = (Term("Piecewise", relation(size.args[0], ">=", 0), ONE, -ONE) for size in sizes)
    return substitute(slope, {f"sign{k}": sign for k, sign in enumerate(signs)})


def _steps(scope: Scope, inner: Term, function: Term, y: Term, bodies: list[Term]) -> Iterator[Line]:
    """Markov's inequality for a function that does not fall: on an event it is past its value at the edge."""
    for flag in filter(terms.is_indicator, bodies):
        if flag.args[0].op in terms.INEQUALITIES:
            edge = shapes.root_in(scope.normal(shapes.replaced(rules.gap(flag.args[0])[0], {inner: y})), y)
            if edge and not scope.varies(edge.term):
                level = substitute(function, {y.name: edge.term})
                yield [(level, flag)], ZERO
                yield [(-level, flag)], level


def with_open_range(draft: Draft) -> Proof:
    """A chord needs two different ends."""
    scope = Scope(draft)
    for atom in forms.normal_means(draft.goal.context, [draft.goal.claim]):
        for draw in forms.draws(scope.body(atom), scope.outcome) if shapes.is_transcendental(atom) else ():
            lows, highs = (abstraction.limits_of(scope.inside, draw, side)[:1] for side in (-1, 1))
            for (a, _), (b, _) in zip(lows, highs, strict=False):
                require(not draft.knows(a, "<", b) and not draft.knows(a, ">=", b), "that is settled")
                return draft.cases(relation(a, "<", b), draft.search.deeper, draft.search.deeper)
    raise Rejected("no variable has a range")


def in_one_variable(draft: Draft) -> Proof:
    """Jensen's inequality in a variable that is independent of the others, with those held fixed."""
    scope, y = Scope(draft), draft.fresh("y")
    require(any(fact.op == "AreIndependent" for fact in draft.goal.context.facts), "nothing is independent")

    def attempt(atom: Term, draw: Term, rest: Draft) -> Proof:
        own, body = Scope(rest), scope.body(atom)
        function, line = shapes.replaced(body, {draw: y}), shapes.linear_in(rest.gap, atom)
        require(line is not None and own.has_mean(draw), "the claim is not linear in it")
        at_centre = {y.name: own.mean(draw)}
        level, slope = substitute(function, at_centre), substitute(slope_of(function, y), at_centre)
        op = ">=" if line and rest.knows(line[0], ">=") else "<="
        parts = ((ONE, body), (-ONE, level), (-ONE, slope * draw), (own.mean(draw), slope))
        require(own.seems_valid(average := Average(parts, ZERO, op)), "it is not convex in it")
        own.add(average)
        bound = own.draft.latest
        own.apply("product", left=draw, right=slope)
        own.draft.have(relation(atom, op, own.mean(level)), own.draft.by(Draft.arithmetic)).spend(bound)
        return logic.rewrite(own.draft, atom, own.normal(own.mean(level))).close()

    means = [atom for atom in draft.gap.atoms if atom.op == "MeanOf" and "Piecewise" not in atom.ops]
    varying = (
        (atom, sorted(forms.draws(scope.body(atom), scope.outcome), key=lambda x: x.text)) for atom in means
    )
    return draft.first(
        partial(attempt, atom, draw) for atom, draws in varying if draws[1:] for draw in draws[::-1]
    )
