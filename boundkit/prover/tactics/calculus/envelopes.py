"""Functions that may lie above or below an integrand, and are easier to integrate."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from boundkit.kernel.calculus import derivative, smooth
from boundkit.kernel.faults import Rejected
from boundkit.kernel.integrals import integral
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import ONE, Term, substitute
from boundkit.kernel.language.vectors import gradient_name
from boundkit.prover.tactics import shapes
from boundkit.prover.tactics.calculus import closed_forms, pointwise
from boundkit.prover.tactics.draft import DEAD_ENDS, Draft
from boundkit.prover.tactics.points.sampling import as_number, rational, simplest_between, value_at
from boundkit.prover.tactics.probability.laws.integration import Piece


def finite_ends(piece: Piece) -> list[Term]:
    return [end for end in piece.integral.args[1:] if not terms.is_infinite(end)]


def _varying(piece: Piece) -> list[Term]:
    """The parts with x in them, outer ones first."""
    return [p for p in terms.subterms(piece.integrand, under_binders=False) if piece.x.name in p.free][::-1]


def candidates(draft: Draft, piece: Piece) -> Iterator[Term]:
    if "Abs" in piece.integrand.ops:  # as it is written, it may have a Min or a Max to choose from
        piece = piece._replace(integrand=terms.instance(piece.integral.args[0], piece.x))
    x, f, ends = piece.x, piece.integrand, finite_ends(piece)
    yield terms.ZERO
    if not piece.integral.free:
        yield from _multiples(piece)
    changed = []
    for part in _varying(piece):
        others = [*(substitute(part, {x.name: end}) for end in ends), *_stand_ins(part, ends)]
        others += assumed_bounds(draft, piece, part) if part.op == "call" else ()
        changed += [shapes.replaced(f, {part: other}) for other in others]
    yield from changed if "call" in f.ops else sorted(changed, key=lambda envelope: len(envelope.text))
    yield from (f * x / end for end in ends if end is not terms.ZERO and "call" not in f.ops)
    yield from _tangents(draft, piece)
    if ends[1:]:
        yield chord(f, x, *ends)


def chord(f: Term, x: Term, low: Term, high: Term) -> Term:
    return ((high - x) * substitute(f, {x.name: low}) + (x - low) * substitute(f, {x.name: high})) / (
        high - low
    )


def _stand_ins(part: Term, ends: list[Term]) -> list[Term]:
    match part.op, part.args:
        case "exp", (u,):
            return [1 + u, 1 + u + u**2 / 2, 1 / (1 - u)]
        case "log", (u,):
            return [u - 1, 1 - 1 / u]
        case "sin", (u,):
            return [ONE, -ONE, u, 2 * u / Term("pi"), u - u**3 / 6]
        case "cos", (u,):
            return [ONE, -ONE, 1 - u**2 / 2]
        case "atan", (u,):
            return [u, Term("pi") / 2]
        case "sqrt", (u,) if u.op == "+":
            return [terms.add(*(Term("sqrt", v) for v in u.args))]
        case "+", parts:
            fewer = [terms.add(*parts[:place], *parts[place + 1 :]) for place in range(len(parts))]
            return [*fewer, *(2 * rest for rest in fewer if len(parts) == 2)]
        case (("Min" | "Max"), parts):
            return [*parts]
        case "**", (u, power) if u.op == "variable":
            return [u * end ** (power - 1) for end in ends]
    return []


def assumed_bounds(draft: Draft, piece: Piece, call: Term) -> list[Term]:
    """What the facts about all reals set beside a call, at its argument and at the claim's other places."""
    goal, u, ends, found = draft.goal, call.args[-1], finite_ends(piece), list[Term]()
    places = [c.args[-1] for c in terms.subterms(goal.claim, under_binders=False) if c.name == call.name]
    places = [*dict.fromkeys([*places, *ends, *[terms.add(*ends) / 2] * (len(ends) == 2)])]
    for instance in pointwise.instances(goal, [u, *places[: pointwise.MAX_PLACES]]):
        if u in instance[1] and len(instance[1]) < 3:
            fact = pointwise.statement(instance)
            parts = terms.conjuncts(fact.args[1] if fact.op in ("ITE", "Implies") else fact)
            found += (
                bound for part in parts if part.op in terms.RELATIONS for bound in _solved(piece, part, call)
            )
    return [*dict.fromkeys(found)]


def _solved(piece: Piece, statement: Term, call: Term) -> Iterator[Term]:
    sizes = [p for p in terms.subterms(statement) if p.op == "Abs" and call.name in p.free]
    for sign in (1, -1)[: 1 + bool(sizes)]:
        opened = shapes.replaced(statement, {size: sign * size.args[0] for size in sizes})
        with suppress(Rejected):
            normal = piece.inside.algebra.normal
            root = shapes.root_in(normal(opened.args[0] - opened.args[1]), normal(call).term)
            slopes = (a for a in (root.atoms if root else ()) if a.name == gradient_name(call.name))
            if root and all(piece.x.name not in a.free for a in slopes):
                yield root.term


def tangent(function: Term, u: Term, at: Term) -> Term:
    """That of a term in the part u, where u is `at`."""
    if function.op == "call":
        rate = Term(
            "call", *function.args[:-1], at, name=gradient_name(function.name), indices=function.indices
        )
    else:
        z = terms.fresh_variable("z", function.free)
        rate = substitute(derivative(smooth(shapes.replaced(function, {u: z}), z.name), z.name), {z.name: at})
    return shapes.replaced(function, {u: at}) + rate * (u - at)


def _tangents(draft: Draft, piece: Piece) -> Iterator[Term]:
    """Jensen's inequality: the tangent at an inner function's mean, weighted by the other factors."""
    (whole, inside, x, f), ends = piece, finite_ends(piece)
    if ends[1:] and (f.op == "call" or "call" not in f.ops):
        with suppress(Rejected):
            yield tangent(f, f.args[-1] if f.op == "call" else x, terms.add(*ends) / 2)

    def area(integrand: Term) -> Term:
        term = integral(inside.algebra.normal(integrand).term, x, *whole.args[1:])
        with suppress(*DEAD_ENDS):
            return closed_forms.value(draft.copy(), term, closed_forms.by_linearity)
        if draft.normal(term).term not in shapes.all_atoms(draft.goal.context, draft.gap):
            raise Rejected("the mean is not known")
        return term

    for part in (p for p in _varying(piece) if p.op in ("exp", "log", "sqrt", "**", "/", "call")):
        u = next(arg for arg in part.args[::-1] if x.name in arg.free)
        with suppress(*DEAD_ENDS):
            weight = inside.algebra.normal(f / part).term
            if sum(x.name in arg.free for arg in part.args) == 1 and weight.depth <= f.depth:
                mean = draft.normal(area(weight * u) / area(weight)).term
                yield weight * tangent(part, u, mean)
    for u in (p.args[0] for p in _varying(piece) if p.op == "log" and ends[1:] and "call" in p.ops):
        with suppress(*DEAD_ENDS):  # as for u*log(u)
            yield tangent(f, u, area(u) / (ends[1] - ends[0]))


def _multiples(piece: Piece) -> Iterator[Term]:
    """For the sliver or the tail that quadrature cannot reach: a plain shape, scaled by what samples show."""
    x, ends = piece.x, finite_ends(piece)
    steps = [Fraction(1, 2**k) for k in (1, 2, 4, 8, 16, 40)]
    if ends[1:]:
        forms = [ONE, *(1 / Term("sqrt", gap) for gap in (x - ends[0], ends[1] - x))]
        points = [ends[0] + (ends[1] - ends[0]) * share for step in steps for share in (step, 1 - step)]
    else:
        forms = [Term("exp", -Term("Abs", x)), 1 / x**4, 1 / x**2, 1 / Term("Abs", x) ** Fraction(3, 2)]
        points = [end / step for end in ends for step in (Fraction(1), *steps[:4])]
    for form in forms if points else ():
        ratios = (substitute(Term("Abs", piece.integrand) / form, {x.name: point}) for point in points)
        if most := rational(value_at(Term("Max", *ratios), {})):
            scale = as_number(simplest_between(most * 3 / 2, most * 3))
            yield from (scale * form, -scale * form)
