"""Concrete functions for a point: familiar formulas, or lines through a few values."""

import itertools
from collections.abc import Callable, Iterator
from functools import lru_cache, partial

from flint import fmpq

from boundkit.kernel.goals import Goal
from boundkit.kernel.language import terms
from boundkit.kernel.language.claims import read_expression
from boundkit.kernel.language.sorts import is_plainly_integer
from boundkit.kernel.language.terms import Lambda, Term, relation, substitute
from boundkit.prover.tactics import quantifiers, shapes
from boundkit.prover.tactics.points import scans
from boundkit.prover.tactics.points.sampling import as_number, rational, value_at

Values = dict[str, Term]
Scalars = Callable[[Goal], Iterator[Values]]
Candidate = tuple[Values, list[Lambda]]
# Each is a sum over the arguments t, with an a and a b of its own for each, and has a constant added.
_SHAPES = [
    "b*t",
    "a*t**2 + b*t",
    "a*Abs(t) + b*t",
    "a*Piecewise((t**2, t**2 <= 9/4), (3*Abs(t) - 9/4, True))",  # Huber's, with joins at no usual place
    "a*Min(Max(t, 0), 1)",
    "a/(3 + t**2)",  # steepest at 1
    "a*Abs(t - 1) + b*t",
]
_FORMULAS = ["t**3", "exp(t)", "exp(-t)", "Indicator(t > 0)", "t**4"]
_SEQUENCES = ["a*q**k", "a*k + b", "a*q**k + b", "a/Max(k, 1) + b"]
MOST_FORMULAS = 60


def candidates(goal: Goal, scalars: Scalars) -> Iterator[Candidate]:
    """Values, and lines through a few, at which the assumptions seem to hold and the claim to fail."""
    uses = terms.conjunction(goal.claim, *goal.assumed).symbols
    heads = [head_of(name, use) for name, use in sorted(uses) if use[0] == "call"]
    for values, calls in _at_mentioned_points(goal, scalars):
        tables = [_through(head, calls) for head in heads]
        for chosen in itertools.islice(itertools.product(*tables), 16):
            if _seems_to_hold(goal, values, list(chosen), [arg for call in calls for arg in call.args]):
                yield values, list(chosen)


def head_of(name: str, signature: tuple[str, int, int]) -> Term:
    op, indices, count = signature
    stems = ["i"] * (indices == 1) or [f"i{place + 1}" for place in range(indices)]
    stems += ["t"] * (count - indices == 1) or [f"t{place + 1}" for place in range(count - indices)]
    return Term(op, *(terms.fresh_variable(stem, [name]) for stem in stems), name=name, indices=indices)


def familiar(heads: list[Term], goal: Goal) -> list[list[Lambda]]:
    """Formulas for the functions, with unknown coefficients. First all of them have the same shape."""
    defined = {head.name: known for head in heads if (known := _definition(head, goal))}
    own = [_choices(head, goal) for head in heads if head.name not in defined]
    alike = list(zip(*own, strict=False))[: len(_SHAPES) + 1]
    found = []
    for chosen in dict.fromkeys([*alike, *quantifiers.earliest(own, MOST_FORMULAS)]):
        given = {function.head.name: function for function in chosen}
        for name, (head, body) in defined.items():
            given[name] = Lambda(head, substitute(body, given))
        found += [[*given.values()]] * all("call" not in function.body.ops for function in given.values())
    return found


@lru_cache(maxsize=16)
def whole_places(goal: Goal) -> dict[str, set[int]]:
    """For each function, the arguments that are integers wherever it is called. A table will do for those."""
    parts = list(terms.subterms(terms.conjunction(goal.claim, *goal.assumed)))
    ranges = (part for part in parts if part.op in terms.BINDERS and part.args[2:])
    integers = goal.context.integers | {part.args[1].name for part in ranges}
    integers -= {p.args[1].name for p in parts if p.op in terms.BINDERS and scans.is_endless(p)}
    found: dict[str, set[int]] = {}
    for call in (part for part in parts if part.op == "call"):
        plain = (
            arg.ops.isdisjoint({"call", "entry"}) and is_plainly_integer(arg, integers) for arg in call.args
        )
        own = {*range(call.indices), *itertools.compress(itertools.count(), plain)}
        found[call.name] = found.get(call.name, own) & own
    return found


def _choices(head: Term, goal: Goal) -> list[Lambda]:
    whole = whole_places(goal)[head.name]
    indices = [arg for place, arg in enumerate(head.args) if place in whole]
    reals = [arg for arg in head.args if arg not in indices]

    def unknown(role: str) -> Term:
        return Term("entry" if indices else "variable", *indices, name=f"{role} of {head.name}")

    def shaped(shape: Term) -> Term:
        parts = (
            substitute(shape, {"t": t, "a": unknown(f"bend {k}"), "b": unknown(f"slope {k}")})
            for k, t in enumerate(reals)
        )
        return terms.add(*parts, unknown("level"))

    if not reals:
        return [Lambda(head, unknown("level"))] * (len(_SHAPES) + 1)
    bodies = [shaped(read_expression(text)) for text in _SHAPES]
    bodies[2:2] = [unknown("scale") * terms.multiply(*reals) + bodies[0]] * (len(reals) > 1)
    bodies.insert(0 if goal.claim is terms.FALSE else len(bodies), unknown("level"))
    inner = dict.fromkeys([reals[0], terms.add(*reals), reals[-1]])
    usual = (
        unknown("scale") * substitute(read_expression(text), {"t": u}) + unknown("level")
        for text in _FORMULAS
        for u in inner
    )
    return [
        *(Lambda(head, body) for body in bodies),
        *_from_bounds(head, goal),
        *(Lambda(head, f) for f in usual),
    ]


def sequences(heads: list[Term]) -> Iterator[list[Lambda]]:
    """Formulas for families of which something is said without end."""
    for shape in map(read_expression, _SEQUENCES if heads else ()):
        own = (
            {x: terms.variable(f"{x} of {head.name}") for x in "abq"} | {"k": head.args[0]} for head in heads
        )
        yield [Lambda(head, substitute(shape, values)) for head, values in zip(heads, own, strict=True)]


def _definition(head: Term, goal: Goal) -> Lambda | None:
    """What an assumption says that the function equals everywhere."""
    for variables, body in map(quantifiers.prefix, goal.assumed):
        for call, value in itertools.permutations(body.args) if body.op == "Eq" and variables else ():
            if (own := _renaming(call, variables, head)) and value.free.isdisjoint(head.free):
                return Lambda(head, substitute(value, own))
    return None


def _renaming(call: Term, variables: list[Term], head: Term) -> Values:
    """From the variables to the head's, if the call is the function at just those."""
    fits = call.name == head.name and len(call.args) == len(variables) and {*call.args} == {*variables}
    return {x.name: t for x, t in zip(call.args, head.args, strict=True)} if fits else {}


def _from_bounds(head: Term, goal: Goal) -> Iterator[Lambda]:
    """What an assumption compares the function with everywhere, and 1 more or less."""
    for fact in (fact for fact in goal.assumed if fact.op == "ForAllReal"):
        variables, body = quantifiers.prefix(fact)
        guard, body = (body.args[0], body.args[1]) if body.op in ("ITE", "Implies") else (terms.TRUE, body)
        for part in (part for part in terms.conjuncts(body) if part.op in terms.RELATIONS):
            for call, bound in itertools.permutations(part.args):
                if (
                    (own := _renaming(call, variables, head))
                    and "call" not in bound.ops | guard.ops
                    and (bound.free | guard.free).isdisjoint(Lambda(head, head).parameters)
                ):
                    for value in (bound, bound - 1, bound + 1):
                        yield Lambda(
                            head, substitute(terms.folded("Piecewise", guard, value, terms.ZERO), own)
                        )


def _seems_to_hold(goal: Goal, values: Values, functions: list[Lambda], places: list[Term]) -> bool:
    given: dict[str, Term | Lambda] = {**values, **{function.head.name: function for function in functions}}
    near = {f"place {k}": at for k, place in enumerate(places) if (at := rational(value_at(place, {})))}
    return all(
        scans.violation(fact, near) is None if fact.op == "ForAllReal" else value_at(fact, {}) is not False
        for fact in (substitute(fact, given) for fact in goal.assumed)
    )


def _at_mentioned_points(goal: Goal, scalars: Scalars) -> Iterator[tuple[Values, dict[Term, Term]]]:
    """Values for the variables, and for the calls that the goal mentions, by their arguments there."""
    facts = [fact for fact in goal.assumed if fact.ops.isdisjoint(terms.OVER_REALS)]
    for fact, at in quantifiers.hints(goal, wide=False)[:40]:
        for value in at:
            fact = terms.instance(fact, value)
        facts.append(fact)
    ground = Goal.start(goal.claim, facts, goal.context.integers)
    calls = quantifiers.calls_in(ground)
    names = {call: terms.variable(f"call {place}") for place, call in enumerate(calls)}
    facts += [fact for fact, _ in quantifiers.congruences(ground)]
    claim, *facts = (shapes.replaced(statement, names) for statement in (goal.claim, *facts))
    if not terms.conjunction(claim, *facts).ops.isdisjoint({"call", *terms.OVER_REALS}):
        return
    integers = goal.context.integers | {
        x.name for call, x in names.items() if call.name in goal.context.integers
    }
    for values in scalars(Goal.start(claim, facts, integers)):
        at_point = partial(
            _at, {**dict.fromkeys(ground.names - {call.name for call in calls}, terms.ONE), **values}, names
        )
        table = {terms.rebuild(call, at_point): values.get(x.name, terms.ZERO) for call, x in names.items()}
        yield {name: value for name, value in values.items() if not name.startswith("call ")}, table


def _at(values: Values, names: dict[Term, Term], term: Term) -> Term:
    closed = substitute(shapes.replaced(term, names), values)
    exact = value_at(closed, {})
    return as_number(exact) if type(exact) is fmpq else closed


def _through(head: Term, calls: dict[Term, Term]) -> list[Lambda]:
    """With the given values: lines between them, going on or level at the ends; steps; lone points."""
    own = [(call.args, value) for call, value in calls.items() if call.name == head.name]
    bodies = []
    if len(head.args) == 1 and own:
        [t] = head.args
        points = sorted(
            ((at[0], value) for at, value in own), key=lambda p: rational(value_at(p[0], {})) or 0
        )
        ends = [x for x, _ in points]
        lines = [_line(t, *pair) for pair in itertools.pairwise(points)]
        bodies += [_pieces(t, "<=", ends[1:-1], lines)] if lines else [t - ends[0] + points[0][1]]
        bodies.append(_pieces(t, "<=", ends, [points[0][1], *lines, points[-1][1]]))
        bodies.append(_pieces(t, "<", ends[1:], [value for _, value in points]))
    lone = terms.ZERO
    for at, value in own:
        lone = Term(
            "Piecewise",
            terms.conjunction(*map(partial(Term, "Eq"), head.args, at, strict=False)),
            value,
            lone,
        )
    return [Lambda(head, body) for body in dict.fromkeys([*bodies, lone])]


def _line(t: Term, start: tuple[Term, Term], end: tuple[Term, Term]) -> Term:
    slope = _at({}, {}, (end[1] - start[1]) / (end[0] - start[0]))
    return terms.add(
        terms.ZERO if slope is terms.ZERO else slope * t, _at({}, {}, start[1] - slope * start[0])
    )


def _pieces(t: Term, op: str, ends: list[Term], values: list[Term]) -> Term:
    whole = values[-1]
    for end, value in reversed(list(zip(ends, values, strict=False))):
        is_repeat = value is (whole.args[1] if whole.op == "Piecewise" else whole)
        whole = whole if is_repeat else Term("Piecewise", relation(t, op, end), value, whole)
    return whole
