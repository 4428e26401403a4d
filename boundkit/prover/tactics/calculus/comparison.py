"""Claims about integrals that have no closed form: compare integrands, cut intervals, or use numbers."""

import itertools
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial

from flint import arb

from boundkit.kernel.calculus import derivative, smooth
from boundkit.kernel.evaluation import Evaluator
from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.fields import as_expression
from boundkit.kernel.integrals import between, integral
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term, relation, substitute
from boundkit.kernel.rational import Rational
from boundkit.prover.tactics import shapes
from boundkit.prover.tactics.calculus import closed_forms, envelopes, pointwise
from boundkit.prover.tactics.calculus.closed_forms import Method, is_plain, operations_in, settled
from boundkit.prover.tactics.calculus.substitution import by_substitution, inner_functions, kept
from boundkit.prover.tactics.draft import DEAD_ENDS, Clock, Draft, OutOfTime, Proof, Tactic, in_half_the_time
from boundkit.prover.tactics.points.sampling import (
    as_number,
    confirmed,
    plausible,
    samples,
    simplest_between,
    value_at,
)
from boundkit.prover.tactics.probability.laws.integration import Piece
from boundkit.prover.tactics.sums import ranges

SLIVER, FAR = Fraction(1, 2**14), 40


def integrals_in(*statements: Term) -> list[Term]:
    return [term for term in operations_in(*statements) if term.op == "Integral"]


def _coefficients(draft: Draft) -> dict[Term, Rational]:
    """Of the integrals in which the gap is linear, each in one of the ways in which the claim writes it."""
    written = {draft.normal(term).term: term for term in integrals_in(draft.goal.claim)}
    lines = ((term, shapes.linear_in(draft.gap, atom)) for atom, term in written.items())
    return {term: line[0] for term, line in lines if line}


def _with(draft: Draft, values: dict[Term, Term]) -> Term:
    """The claim with values for integrals, however it writes them."""
    atoms = {draft.normal(term).term: value for term, value in values.items()}
    found = ((term, atoms.get(draft.normal(term).term)) for term in integrals_in(draft.goal.claim))
    return shapes.replaced(draft.goal.claim, {term: value for term, value in found if value})


def _rewritten(draft: Draft, term: Term, value: Term) -> Proof:
    return draft.step("rewrite", old=term, new=value).close(draft.search)


def compare(draft: Draft) -> Proof:
    """The claim is a relation that is known to be defined."""
    for term in integrals_in(draft.goal.claim):
        if closed_forms.is_reversed(draft, term):
            return _rewritten(draft, term, draft.step("reverse_integral", term=term).latest.args[1])
    tactics: list[Tactic] = [Draft.arithmetic, _linear, _without_sizes, _rectangles, _cuts, _merged]
    if draft.op == "Eq":
        return draft.first([*tactics, _substitutions, _pointwise_equal])
    tactics += [
        _numbers,
        _trimmed,
        _by_squares,
        partial(_bounded, sure=True),
        _scaled,
        _crossovers,
        _substitutions,
        partial(_bounded, sure=False),
    ]
    return draft.first(tactics)


def _linear(draft: Draft) -> Proof:
    found = integrals_in(draft.goal.claim, *draft.goal.assumed)
    require(len(found) > 1, "there is nothing to set it beside")
    for term in (term for term in found if "call" in term.ops):
        with suppress(*DEAD_ENDS):
            kept(draft, partial(closed_forms.by_linearity, piece=Piece.of(draft, term)))
    return draft.arithmetic()


def _substitutions(draft: Draft) -> Proof:

    def attempts() -> Iterator[Tactic]:
        for source, term in itertools.product(
            integrals_in(draft.goal.claim, *draft.goal.assumed), _coefficients(draft)
        ):
            piece, (low, high), (start, end) = Piece.of(draft, term), source.args[1:], term.args[1:]
            paths = [*inner_functions(piece), -piece.x, 1 / piece.x] if source is not term else []
            if paths and not any(map(terms.is_infinite, (low, high, start, end))):
                step = draft.normal((high - low) / (end - start)).term * (piece.x - start)
                paths += [low + step, high - step]
            yield from (partial(attempt, piece, source, path) for path in paths if path is not piece.x)

    def attempt(piece: Piece, source: Term, path: Term, case: Draft) -> Proof:
        settled(case, piece.integral, by_substitution(piece, source, path, case))
        return case.arithmetic()

    return draft.first(attempts())


def _without_sizes(draft: Draft) -> Proof:
    """A bound on a size is a bound on either side."""
    claim, z = draft.goal.claim, draft.fresh("z")
    for size in (p for p in terms.subterms(claim, under_binders=False) if p.op == "Abs" and not is_plain(p)):
        line = shapes.linear_in(draft.gap_of(shapes.replaced(claim, {size: z})), z)
        if line and draft.op != "Eq" and draft.knows(line[0], "<="):
            for side in (size.args[0], -size.args[0]):
                draft.have(shapes.replaced(claim, {size: side}), draft.search)
            return draft.arithmetic()
    raise Rejected("no size is to be bounded")


def _cuts(draft: Draft) -> Proof:
    """Cut an integral where another ends."""
    found = integrals_in(draft.goal.claim)
    others = integrals_in(draft.goal.claim, *draft.goal.assumed)
    for term, at in itertools.product(
        found, dict.fromkeys(end for other in others for end in other.args[1:])
    ):
        sides = [] if terms.is_infinite(at) else terms.within(at, *term.args[1:])
        entails = draft.goal.context.entails
        is_inside = all(entails(side) and not entails(Term(">=", *side.args)) for side in sides)
        if is_inside and not terms.is_infinite(at):
            return _rewritten(draft, term, draft.step("cut_integral", term=term, at=at).latest.args[1])
    raise Rejected("no interval holds the end of another")


def _crossovers(draft: Draft) -> Proof:
    """Cut where one part of a sum overtakes the other, as in Bernstein's tail."""
    for term in (term for term in _coefficients(draft) if term.args[2] is terms.INFINITY and term.free):
        piece = Piece.of(draft, term)
        for part in (part for part in inner_functions(piece) if part.op == "+" and len(part.args) == 2):
            level = shapes.root_in(piece.inside.algebra.normal(part.args[0] - part.args[1]), piece.x)
            at = level.term if level else terms.ONE
            if piece.x.name not in at.free and (
                terms.is_infinite(term.args[1]) or draft.knows(at, ">", term.args[1])
            ):
                return _rewritten(draft, term, draft.step("cut_integral", term=term, at=at).latest.args[1])
    raise Rejected("no part overtakes another")


def _merged(draft: Draft) -> Proof:
    """Integrals over one interval are the integral of a sum."""
    constants = {term: c for term, c in _coefficients(draft).items() if is_plain(c.term)}
    for first in constants:
        alike = [
            term
            for term in constants
            if draft.normal(Term("Integral", first.args[0], *term.args[1:])).term is draft.normal(first).term
        ]
        if alike[1:]:
            x = draft.fresh("x", *alike)
            parts = [(constants[term], terms.instance(term.args[0], x)) for term in alike]
            whole = integral(terms.add(*(c.term * f for c, f in parts)), x, *first.args[1:])
            draft.step(
                "pointwise", draft.by(Draft.arithmetic), term=whole, variable=x, compare="Eq", parts=parts
            )
            rest = shapes.replaced(draft.gap.term, {draft.normal(term).term: terms.ZERO for term in alike})
            claim = relation(whole + draft.normal(rest).term, draft.op, 0)
            return draft.step("combine", rest=claim, times=1, facts=[(-1, draft.latest)]).close(draft.search)
    raise Rejected("no two have the same interval")


def _pointwise_equal(draft: Draft) -> Proof:
    return draft.first(
        partial(_by_envelope, term, Rational(1) * c, "Eq", g, None, False)
        for term, c in _coefficients(draft).items()
        for g in itertools.islice(
            envelopes.candidates(draft, Piece.of(draft, term)), 1 + 8 * ("call" in term.ops)
        )
    )


def _signed(draft: Draft) -> Iterator[tuple[Term, Rational, str]]:
    """Each integral with its coefficient, and the kind of bound on it that the claim needs."""
    for term, c in _coefficients(draft).items():
        yield from ((term, c, op) for op in (">=", "<=") if draft.knows(c, op, effort=1))


def _bounded(draft: Draft, sure: bool) -> Proof:
    """With `sure`, only bounds that are seen to be close enough are tried."""
    require(sure or "call" in draft.goal.claim.ops, "samples have ruled the others out")
    for term, c, op in _signed(draft):
        piece = Piece.of(draft, term)
        ends = envelopes.finite_ends(piece)
        if ends[1:] and not draft.knows(ends[0], "<", ends[1], effort=1):
            return draft.cases(Term("<", *ends), draft.search, draft.search.afresh(draft.search.depth))
        tried = set()
        for envelope, method in _envelopes(draft, piece, c):
            Clock.check()
            with suppress(OutOfTime, *DEAD_ENDS), Clock.share(0.8):
                if (form := piece.inside.algebra.normal(envelope).term) not in tried:
                    tried.add(form)
                    return _by_envelope(term, c, op, envelope, method, sure, draft.copy())
    raise Rejected("no bound on an integrand helps")


def _envelopes(draft: Draft, piece: Piece, c: Rational) -> Iterator[tuple[Term, Method | None]]:
    """First those whose integral is just what the claim needs: its slope in an end, and its mean."""
    term, x = piece.integral, piece.x
    target, ends = (draft.normal(term) - draft.gap / c).term, envelopes.finite_ends(piece)
    for end, sign in zip(term.args[1:], (-1, 1), strict=True) if is_plain(target) else ():
        for t in shapes.variables(end):
            with suppress(Rejected):
                if root := shapes.root_in(draft.normal(end - x), t):
                    primitive = sign * substitute(target, {t.name: root.term})
                    yield (
                        derivative(smooth(primitive, x.name), x.name),
                        partial(closed_forms.by_given, primitive, x),
                    )
    if ends[1:] and is_plain(target):
        yield draft.normal(target / (ends[1] - ends[0])).term, None
    yield from ((envelope, None) for envelope in envelopes.candidates(draft, piece))


def _is_another(draft: Draft, found: Term, term: Term) -> bool:
    """Whether it is one of the goal's integrals, and not the one that is being bounded."""
    others = {draft.normal(other).term for other in integrals_in(draft.goal.claim, *draft.goal.assumed)}
    return draft.normal(found).term in others - {draft.normal(term).term}


def _by_envelope(
    term: Term, c: Rational, op: str, envelope: Term, method: Method | None, sure: bool, draft: Draft
) -> Proof:
    x, ends = Piece.of(draft, term).x, term.args[1:]
    inside, each = (
        draft.goal.assuming(*between(x, *ends)),
        relation(terms.instance(term.args[0], x), op, envelope),
    )
    has_samples = is_plain(each) and "call" not in each.ops
    require(not has_samples or (plausible(inside, each) and confirmed(inside, each)), "it is no bound")
    area, facts = integral(envelope, x, *ends), []
    if has_samples:
        seems = (value_at(_with(draft, {term: area}), point) for point in samples(draft.goal)[:4])
        require(False not in seems, "the bound is too weak")
        draft.goal.context.require_defined(*[area] * any(map(terms.is_infinite, ends)))
    else:
        parts = [
            f
            for _, f in closed_forms.split(Piece.of(draft, term)._replace(integrand=envelope))
            if "call" in f.ops
        ]
        require(all(_is_another(draft, integral(f, x, *ends), term) for f in parts), "it is no simpler")
    try:
        is_alone = has_samples and len(_coefficients(draft)) == 1
        found = closed_forms.value(draft, area, method or (None if is_alone else closed_forms.by_linearity))
        facts = [(c, relation(area, "Eq", found))]
    except Rejected:
        require(not has_samples, "the bound has no closed form")
        found = area
    require(all(_is_another(draft, left, term) for left in integrals_in(found)), f"{found} is no simpler")
    rest = _with(draft, {term: found})
    if draft.op == ">" and not (draft.gap_of(rest).scale and plausible(draft.goal, rest)):
        op, rest = op[0], Term(rest.op + "=", *rest.args)
    if "call" not in draft.gap_of(rest).term.ops and has_samples:
        require(plausible(draft.goal, rest), "the bound is too weak")
    elif sure:
        require(draft.goal.context.entails(rest), "the bound may be too weak")
    elif len(_coefficients(draft)) == 1:
        pointwise.needed(draft.goal, rest)
    draft.step(
        "pointwise", draft.by(pointwise.show), term=term, variable=x, compare=op, parts=[[1, envelope]]
    )
    facts.append((-c if op[0] == "<" else c, draft.latest))
    draft.step("combine", rest=rest, times=1, facts=facts)
    return draft.first([pointwise.by_instances, Draft.close]) if "call" in rest.ops else draft.close()


def _by_squares(draft: Draft) -> Proof:
    """The Cauchy-Schwarz inequality: the integral of (u - t*v)**2 is negative for no t."""
    found = integrals_in(draft.goal.claim, *draft.goal.assumed)
    x = draft.fresh("x", *found)

    def attempt(a: Term, b: Term, case: Draft) -> Proof:
        square, mixed = (case.normal(terms.instance(term.args[0], x)) for term in (a, b))
        require(case.goal.context.entails(relation(square.term, ">=", 0)), "it is no square")
        c = as_expression(integral((mixed**2 / square).term, x, *a.args[1:]).text)
        if not _is_another(case, c, a):
            require("call" not in c.ops, "the third integral is not known")
            closed_forms.value(case, c)
        return _with_discriminant(a, b, c, case).arithmetic(2)

    pairs = ((a, b) for a, b in itertools.permutations(found, 2) if a.args[1:] == b.args[1:])
    return draft.first(partial(attempt, a, b) for a, b in pairs if "call" in a.ops)


def _with_discriminant(a: Term, b: Term, c: Term, draft: Draft) -> Draft:
    x, solver = draft.fresh("x", a, b, c), draft.by(pointwise.show)

    def at(t: Term, case: Draft) -> Proof:
        parts = [[2 * t, terms.instance(b.args[0], x)], [-(t**2), terms.instance(c.args[0], x)]]
        return case.step("pointwise", solver, term=a, variable=x, compare=">=", parts=parts).arithmetic()

    def if_flat(case: Draft) -> Proof:
        return case.cases(
            relation(b, "Ne", 0), case.by(partial(at, (a + 1) / (2 * b))), case.by(Draft.arithmetic)
        )

    for square in (a, c):
        draft.step("pointwise", solver, term=square, variable=x, compare=">=", parts=[])
    return draft.have(
        relation(b**2, "<=", a * c),
        draft.by(lambda d: d.cases(relation(c, ">", 0), d.by(partial(at, b / c)), d.by(if_flat))),
    )


def _ball(term: Term) -> arb | None:
    with suppress(Rejected):
        return None if term.free else arb(Evaluator({})(term))
    return None


def _numbers(draft: Draft) -> Proof:
    """Rational bounds, by quadrature."""
    require(bool(draft.goal.claim.free) or len(integrals_in(draft.goal.claim)) > 1, "it was evaluated whole")
    for term, c, op in _signed(draft):
        if (ball := _ball(term)) is not None:
            room = (abs(ball).upper() / 2**24 + 2 * ball.rad() + 2**-40).fmpq()
            start = (ball.upper().fmpq() + room) if op == "<=" else (ball.lower().fmpq() - 2 * room)
            bound = as_number(simplest_between(start, start + room))
            fact = draft.have(relation(term, op, bound), draft.by(Draft.arithmetic)).latest
            facts = [(-c if op == "<=" else c, fact)]
            return draft.step("combine", rest=_with(draft, {term: bound}), times=1, facts=facts).close(
                draft.search
            )
    raise Rejected("no integral is a number")


def _scaled(draft: Draft) -> Proof:
    """Over the unit interval, the parameters may be only a factor."""
    for term in (term for term in _coefficients(draft) if term.free):
        piece, t = Piece.of(draft, term), draft.fresh("t", term)
        if (ends := envelopes.finite_ends(piece))[1:]:
            unit = draft.goal.context.given(*between(t, terms.ZERO, terms.ONE)).algebra
            moved = unit.normal(
                substitute(piece.integrand, {piece.x.name: ends[0] + (ends[1] - ends[0]) * t})
            )
            source = integral((moved / shapes.fixed_part(moved, t)).term, t, terms.ZERO, terms.ONE)
            if not source.free:
                equations = by_substitution(piece, source, (piece.x - ends[0]) / (ends[1] - ends[0]), draft)
                return _rewritten(draft, term, settled(draft, term, equations))
    raise Rejected("the parameters are no factor")


def _trimmed(draft: Draft) -> Proof:
    """Cut off an end that quadrature cannot reach. What is cut off is left to a bound on its integrand."""
    for term in (term for term in _coefficients(draft) if not term.free and _ball(term) is None):
        function, low, high = term.args
        for end, side, other in ((low, 1, high), (high, -1, low)):
            at = (
                terms.number(-side * FAR)
                if terms.is_infinite(end)
                else draft.normal(end + side * SLIVER).term
            )
            is_rough = terms.is_infinite(end) or _ball(Term("Integral", function, end, at)) is None
            if is_rough and (terms.is_infinite(other) or draft.knows(side * (other - at), ">", SLIVER)):
                parts = draft.step("cut_integral", term=term, at=at).latest.args[1]
                return _rewritten(draft.spend(*map(as_expression, map(str, parts.args))), term, parts)
    raise Rejected("no end is out of reach")


def _rectangles(draft: Draft) -> Proof:
    """Set each term of a sum beside the integral over its share of the interval."""
    options = []
    for atom, (term, c) in itertools.product(ranges.finite_sums(draft), _coefficients(draft).items()):
        (low, high), (start, end), k = atom.args[2:], term.args[1:], draft.fresh("k", atom, term)
        spans = [
            (draft.normal(low + i).term, draft.normal(high - j).term) for i, j in ((0, 0), (1, 0), (0, 1))
        ]
        widths = {span: draft.normal((end - start) / (span[1] - span[0] + 1)) for span in spans}
        for span in [span for span in spans if not widths[span].factors] or spans[:1]:
            reached = start + (k - span[0]) * widths[span].term
            if "Sum" in end.ops and high.op == "variable":  # the shares are the terms of another sum
                reached = substitute(end, {high.name: k - 1})
            options += [partial(_by_rectangles, atom, term, c, span, k, reached, spread) for spread in (0, 1)]
    return draft.first(partial(in_half_the_time, option) for option in options)


def _by_rectangles(
    atom: Term,
    term: Term,
    c: Rational,
    span: tuple[Term, Term],
    k: Term,
    reached: Term,
    spread: int,
    draft: Draft,
) -> Proof:
    """The terms before k have the interval up to `reached`. With `spread`, they share the rest too."""
    first, last = span
    part = draft.normal(ranges.narrowed(draft, atom, first, last))
    line = shapes.linear_in(draft.normal(_rest(draft, term, c)), part.term)
    if line is None or (spread and not line[1].scale):
        raise Rejected("the claim is not linear in the sum, or has nothing to share out")
    potential = -(c.term * Term("Integral", *term.args[:2], reached))
    potential -= line[1].term * k / (last - first + 1) if spread else 0

    def each(case: Draft) -> Proof:
        for whole in (substitute(s, {k.name: k + 1}) for s in terms.subterms(reached) if s.op == "Sum"):
            case.step("cut_range", term=whole, after=k - 1)
        return case.close()

    sums, op = [[line[0], terms.instance(atom, k)]], "Eq" if draft.op == "Eq" else ">="
    draft.step(
        "termwise", draft.by(each), index=k, low=first, high=last, sums=sums, compare=op, potential=potential
    )
    return draft.use((1, draft.latest)).close()


def _rest(draft: Draft, term: Term, c: Rational) -> Term:
    return (draft.gap - c * draft.normal(term)).term
