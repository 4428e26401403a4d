"""Values of integrals, limits and derivatives. Each comes with the fact Eq(term, value)."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from boundkit.kernel.faults import Rejected, Unmet, require
from boundkit.kernel.fields import as_expression
from boundkit.kernel.integrals import between, integral
from boundkit.kernel.language import terms
from boundkit.kernel.language.probability import exists
from boundkit.kernel.language.terms import INFINITY, Term, relation, substitute
from boundkit.kernel.limits import is_of_a_sequence
from boundkit.kernel.rational import Rational
from boundkit.prover.tactics import shapes
from boundkit.prover.tactics.calculus import primitives
from boundkit.prover.tactics.calculus.kinks import Undecided
from boundkit.prover.tactics.calculus.substitution import by_straightening, by_table, kept
from boundkit.prover.tactics.draft import DEAD_ENDS, Clock, Draft, Proof
from boundkit.prover.tactics.probability.laws import integration
from boundkit.prover.tactics.probability.laws.equations import Equations, remainder
from boundkit.prover.tactics.probability.laws.integration import Piece
from boundkit.prover.tactics.sums import ranges
from boundkit.prover.tactics.sums.telescoping import telescope

SPECIAL = frozenset({"erf", "gamma"})
type Method = Callable[[Draft, Piece], Equations]


def operations_in(*statements: Term) -> list[Term]:
    """The integrals, limits and derivatives that stand under no binder, inner ones first."""
    return shapes.visible(*statements, ops=terms.OF_FUNCTIONS)


def is_plain(term: Term) -> bool:
    return term.ops.isdisjoint(terms.OF_FUNCTIONS)


def known_value(draft: Draft, term: Term) -> Term | None:
    equations = (fact.args for fact in draft.goal.context.facts if fact.op == "Eq")
    return next((value for left, value in equations if left.text == term.text and is_plain(value)), None)


def value(draft: Draft, term: Term, method: Method | None = None) -> Term:
    return known_value(draft, term) or worked_out(draft, term, method)


def worked_out(draft: Draft, term: Term, method: Method | None = None) -> Term:
    """Raises `Undecided` if cases would help. What is left of an integral that was cut may stand in it."""
    term = as_expression(term.text)
    ways: dict[str, Callable[[Draft, Term], Equations]] = {
        "Integral": partial(of_integral, method=method or by_any),
        "Limit": _of_limit,
        "DerivativeAt": _of_derivative,
    }
    return kept(draft, lambda trial: settled(trial, term, ways[term.op](trial, term)))


def settled(draft: Draft, term: Term, equations: Equations) -> Term:
    require(bool(equations), "no value was found")
    found = as_expression(remainder(draft, term, equations).term.text)
    draft.have(relation(term, "Eq", found), draft.by(lambda d: d.use(*equations).arithmetic()))
    return found


def _first_of(draft: Draft, attempts: Sequence[Callable[[Draft], Equations]]) -> Equations:
    """If all fail, the first doubt that cases would settle is raised."""
    doubts: list[Term] = []
    for attempt in attempts:
        Clock.check()
        try:
            return kept(draft, attempt)
        except (Undecided, Unmet) as doubt:
            condition = doubt.condition
            if condition.op in terms.RELATIONS and condition.free <= draft.goal.names and is_plain(condition):
                doubts += [condition] * (not draft.goal.context.entails(Term("Not", condition)))
        except DEAD_ENDS:
            continue
    raise Undecided(doubts[0]) if doubts else Rejected("no value was found")


def is_reversed(draft: Draft, term: Term) -> bool:
    """Once this returns, the order of the integral's ends is a fact."""
    ends = term.args[1:]
    if any(map(terms.is_infinite, ends)):
        return False
    for op in ("<=", ">="):
        if draft.goal.context.entails(Term(op, *ends), 1):
            return op == ">="
    for op in ("<=", ">=") if shapes.is_transcendental(Term("+", *ends)) else ():
        with suppress(Rejected):
            kept(draft, partial(Draft.have, fact=Term(op, *ends), solver=draft.search.aside))
            return op == ">="
    raise Undecided(Term("<=", *ends))


def of_integral(draft: Draft, term: Term, method: Method) -> Equations:
    function, low, high = term.args
    if is_reversed(draft, term):
        equations = of_integral(draft, Term("Integral", function, high, low), method)
        turned = draft.step("reverse_integral", term=term).latest
        return [(Rational(1), turned), *((-c, fact) for c, fact in equations)]
    if not any(map(terms.is_infinite, (low, high))) and draft.knows(low, ">=", high):
        x = draft.fresh("x", term)
        draft.step("antiderivative", draft.by(Draft.arithmetic), term=term, variable=x, primitive=0)
        return [(Rational(1), draft.latest)]
    return integration.evaluate(draft, term, partial(_or_left, term, method))


def _or_left(whole: Term, method: Method, draft: Draft, piece: Piece) -> Equations:
    """A part between two kinks that has no closed form stays, with the formula that it has there."""
    try:
        return method(draft, piece)
    except Rejected as error:
        if piece.integral is whole or isinstance(error, Undecided):
            raise
    return _as_sum(draft, piece, [(Rational(1), piece.integrand)], lambda *_: [])


def by_any(draft: Draft, piece: Piece) -> Equations:
    if any(piece.x.name in part.free for part in operations_in(piece.integrand)):
        return _from_inside(draft, piece)
    require(not has_unknowns(piece), "it has an unknown function in it")
    methods = (integration.by_primitive, by_table, _by_guesses, _by_summands, _by_halves)
    return _first_of(draft, [partial(method, piece=piece) for method in methods])


def if_elementary(draft: Draft, piece: Piece) -> Equations:
    """A bound on a Gaussian's tail, say, is more often a bound on its integrand than a fact about erf."""

    def attempt(trial: Draft) -> Equations:
        equations = by_any(trial, piece)
        require(
            SPECIAL.isdisjoint(remainder(trial, piece.integral, equations).term.ops), "it is not elementary"
        )
        return equations

    return kept(draft, attempt)


def has_unknowns(piece: Piece) -> bool:
    return any(part.op == "call" and piece.x.name in part.free for part in terms.subterms(piece.integrand))


def _by_guesses(draft: Draft, piece: Piece) -> Equations:
    if (found := primitives.primitive(piece.inside, piece.integrand, piece.x)) is None:
        raise Rejected("no antiderivative was found")
    return by_given(found, piece.x, draft, piece)


def by_given(primitive: Term, variable: Term, draft: Draft, piece: Piece) -> Equations:
    x, solver = piece.x, draft.by(partial(by_straightening, piece.x))
    whole = substitute(primitive, {variable.name: x})
    return [
        (
            Rational(1),
            draft.step("antiderivative", solver, term=piece.integral, variable=x, primitive=whole).latest,
        )
    ]


def _as_sum(
    draft: Draft,
    piece: Piece,
    parts: list[tuple[Rational, Term]],
    evaluate: Callable[[Draft, Term], Equations],
) -> Equations:
    each = (
        (draft.normal(c.term), as_expression(integral(f, piece.x, *piece.integral.args[1:]).text))
        for c, f in parts
    )
    equations = [(c * weight, fact) for c, part in each for weight, fact in evaluate(draft, part)]

    def same(case: Draft) -> Proof:
        return case.first([lambda d: by_straightening(piece.x, d.defined()), Draft.close])

    draft.step(
        "pointwise",
        draft.by_undefined(same),
        term=piece.integral,
        variable=piece.x,
        compare="Eq",
        parts=parts,
    )
    return [(Rational(1), draft.latest), *equations]


def split(piece: Piece) -> list[tuple[Rational, Term]]:
    normal = piece.inside.algebra.normal(piece.integrand)
    return [(c, shape.term) for c, shape in primitives.summands(normal, piece.x)]


def _by_summands(draft: Draft, piece: Piece) -> Equations:
    require(len(parts := split(piece)) > 1, "it is no sum")
    return _as_sum(draft, piece, parts, partial(of_integral, method=by_any))


def by_linearity(draft: Draft, piece: Piece) -> Equations:
    """A sum of multiples of integrals, which stay unless they have closed forms."""

    def evaluate(case: Draft, part: Term) -> Equations:
        with suppress(*DEAD_ENDS):
            return [(Rational(1), relation(part, "Eq", value(case, part)))]
        return []

    with suppress(*DEAD_ENDS):
        return by_any(draft, piece)
    parts = split(piece)
    require(len(parts) > 1 or parts[0][0].term is not terms.ONE, "it is no sum or multiple")
    return _as_sum(draft, piece, parts, evaluate)


def _by_halves(draft: Draft, piece: Piece) -> Equations:
    function, low, high = piece.integral.args
    require(low is -INFINITY and high is INFINITY, "it is not over the whole line")
    halves = (Term("Integral", function, *ends) for ends in ((low, terms.ZERO), (terms.ZERO, high)))
    equations = [equation for half in halves for equation in of_integral(draft, half, by_any)]
    return [*equations, (Rational(1), draft.step("cut_integral", term=piece.integral, at=0).latest)]


def _from_inside(draft: Draft, piece: Piece) -> Equations:
    formula = _simplified(draft, piece.integrand, piece.x, between(piece.x, *piece.integral.args[1:]))
    return _as_sum(draft, piece, [(Rational(1), formula)], partial(of_integral, method=by_any))


def _simplified(draft: Draft, term: Term, x: Term, where: list[Term], is_integer: bool = False) -> Term:
    """What the term comes to there, with closed forms for its parts. Nothing of this is proved yet."""
    context = draft.goal.context.with_integers(x.free if is_integer else ())
    goal = replace(draft.goal, claim=exists(term), context=context, defined=False).assuming(*where)
    scratch, values = Draft(goal, draft.search), {}
    for part in (part for part in terms.subterms(term, under_binders=False) if x.name in part.free):
        if part.op in terms.OF_FUNCTIONS:
            values[part] = value(scratch, part)
        elif part.op == "Sum":
            with suppress(*DEAD_ENDS):
                values[part] = _summed(scratch, part)
    return shapes.replaced(term, values)


def _summed(draft: Draft, term: Term) -> Term:
    low, high = term.args[2:]
    algebra, k = ranges.inside(draft, low + 1, high - 2, term)
    body = terms.instance(term, k)
    for order in map(terms.number, (1, 2)):
        if algebra.normal(body * k**order).term is terms.ONE:
            return Term("harmonic", high, order) - Term("harmonic", low - 1, order)
    potential = algebra.normal(telescope(algebra, k, body, [])[1].term * body).term
    last = terms.ZERO if high is INFINITY else substitute(potential, {k.name: high + 1})
    return draft.normal(last - substitute(potential, {k.name: low})).term


def _radii(draft: Draft, point: Term) -> Iterator[Term]:
    """How far the facts let a variable go, and then some plain distances."""
    sides = (-1, 1) if point.op == "variable" else ()
    room = [
        side * (end.value - point)
        for side in sides
        for end in shapes.limits_of(draft.goal.context, point, side)
    ]
    options = [*(r / 2 for r in room), *([room[0] * room[1] / (room[0] + room[1])] if room[1:] else ())]
    options += [terms.ONE / 8, Term("Abs", point) / 2]
    return (draft.normal(radius).term for radius in options if draft.knows(radius, ">"))


def _of_derivative(draft: Draft, term: Term) -> Equations:
    function, at = term.args
    x = draft.fresh("t", term)

    def near(radius: Term, case: Draft) -> Equations:
        formula = _simplified(case, terms.instance(function, x), x, between(x, at - radius, at + radius))
        case.step("difference_quotient", case.search, term=term, variable=x, radius=radius, formula=formula)
        return [(Rational(1), case.latest)]

    by_formula = partial(_by_rule, "differentiate", term)
    try:
        return _first_of(draft, [by_formula])
    except Rejected as error:
        if isinstance(error, Undecided):  # the formula may hold but for a few points
            raise
    return _first_of(draft, [partial(near, radius) for radius in _radii(draft, at)])


def _by_rule(rule: str, term: Term, draft: Draft) -> Equations:
    return [(Rational(1), draft.step(rule, term=term).latest)]


def _of_limit(draft: Draft, term: Term) -> Equations:
    function, point = term.args
    x = draft.fresh(function.args[1].name, term)
    body = terms.instance(function, x)

    def squeezed(radius: Term, case: Draft) -> Equations:
        ends = {INFINITY: (radius, point), -INFINITY: (point, -radius)}.get(point, (point, point + radius))
        formula = _simplified(case, body, x, between(x, *ends), is_of_a_sequence(case.goal.context, body, x))
        require(formula is not body, "nothing in it has a closed form")
        fields = {"term": term, "variable": x, "radius": radius, "low": formula, "high": formula}
        sides = len(case.copy().apply("squeeze", fields)[1]) - 1
        return [(Rational(1), case.step("squeeze", *[case.search] * sides, **fields).latest)]

    def by_series(case: Draft) -> Equations:
        for part in (
            p for p in terms.subterms(body, under_binders=False) if p.op == "Sum" and x.name in p.args[3].free
        ):
            require(x.name not in (series := Term("Sum", *part.args[:3], INFINITY)).free, "it is no series")
            case.have(exists(series), case.search)
        return _by_rule("limit_value", term, case)

    def by_cases(case: Draft) -> Equations:
        raise Undecided(next(_doubts(case, term), terms.FALSE))

    others = [Term("Abs", v) for v in shapes.variables(term)]
    radii = [terms.number(2), terms.add(*others) + 2] if terms.is_infinite(point) else [*_radii(draft, point)]
    attempts = [partial(_by_rule, "limit_value", term), *(partial(squeezed, r) for r in dict.fromkeys(radii))]
    return _first_of(draft, [*attempts, by_series, by_cases])


def _doubts(draft: Draft, term: Term) -> Iterator[Term]:
    """A parameter may decide which part is the largest, or make a leading coefficient 0."""
    parts = terms.subterms(draft.goal.claim, under_binders=False)
    options = [Term(op, *part.args[:2]) for part in parts if part.op in ("Min", "Max") for op in "<>"]
    options += [
        Term(f.op[0], *f.args) for f in draft.goal.assumed if f.op in ("<=", ">=") and f.free <= term.free
    ]
    options += [relation(v, op, 0) for v in shapes.variables(term) for op in "><"]
    entails = draft.goal.context.entails
    return (option for option in options if not entails(option) and not entails(Term("Not", option)))
