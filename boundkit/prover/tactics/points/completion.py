"""Points for a certificate, with equations solved, families written out, and series cut short."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial

from flint import fmpq

from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.fields import as_expression
from boundkit.kernel.finite_laws import BEYOND_VALUES
from boundkit.kernel.goals import Goal
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import INFINITY, Lambda, Term, relation, substitute
from boundkit.kernel.language.writing import write_name
from boundkit.prover.tactics import shapes
from boundkit.prover.tactics.points import functions
from boundkit.prover.tactics.points.refutation import LONG_WORK, Hunt
from boundkit.prover.tactics.points.sampling import (
    Sample,
    Space,
    as_number,
    default_key,
    solved_for,
    value_at,
    with_equal_entries,
)
from boundkit.prover.tactics.points.scans import is_endless
lazy from boundkit.prover.tactics.special import turns

Values = dict[str, Term]
MAX_ENTRIES = 60
_CUTS = (150, 10**7)


def points(goal: Goal, thorough: bool) -> Iterator[dict[str, str]]:
    """Candidates for a point where the assumptions hold and the claim is false."""
    whole = terms.conjunction(goal.claim, *goal.assumed)
    scalars = partial(_without_equations, thorough=thorough)
    if whole.ops.isdisjoint({"call", *terms.OVER_REALS}):
        yield from (as_point(goal, values, []) for values in scalars(goal))
        return
    unused = {x.name: terms.ZERO for x in shapes.variables(whole)}
    for values, chosen in functions.candidates(goal, scalars):
        yield as_point(goal, unused | values, chosen)


def as_point(goal: Goal, values: Values, chosen: list[Lambda], needs_proof: bool = False) -> dict[str, str]:
    """A proof cannot use listed entries, so a family that it meets is given by a formula."""
    parts = [part for whole in (goal.claim, *goal.assumed) for part in terms.conjuncts(whole)]
    needs_proof |= any(value.op != "number" and _is_entry(key, goal) for key, value in values.items())
    unlisted = terms.conjunction(*(part for part in parts if needs_proof or part.ops & BEYOND_VALUES))
    values, chosen = with_families_as_functions(values, chosen, unlisted)
    point = {key if _is_entry(key, goal) else write_name(key): values[key].text for key in sorted(values)}
    return point | {function.head.text: function.body.text for function in chosen}


def with_families_as_functions(
    values: Values, functions: list[Lambda], whole: Term
) -> tuple[Values, list[Lambda]]:
    given = {function.head.name for function in functions}
    families = {name: count for name, (op, _, count) in sorted(whole.symbols) if op == "entry"}
    for name, count in (pair for pair in families.items() if pair[0] not in given):
        head = Term(
            "entry", *(terms.fresh_variable(f"i{place + 1}", [name]) for place in range(count)), name=name
        )
        own = {key: values[key] for key in sorted(values) if key.startswith(f"{write_name(name)}[")}
        body = rest = own.get(default_key(head), next(reversed(own.values()), terms.ZERO))
        for key in (key for key in own if own[key] is not rest):
            same = terms.conjunction(
                *map(partial(Term, "Eq"), head.args, as_expression(key).args, strict=False)
            )
            body = Term("Piecewise", same, own[key], body)
        values, functions = (
            {key: values[key] for key in values if key not in own},
            [*functions, Lambda(head, body)],
        )
    return values, functions


def _is_entry(key: str, goal: Goal) -> bool:
    """A variable of the claim may have brackets in its name too, as `E[X]` has."""
    return key.endswith("]") and key not in goal.names


def changed(goal: Goal, change: Callable[[Term], Term]) -> Goal:
    return Goal.start(change(goal.claim), map(change, goal.assumed), goal.context.integers)


def eliminated(goal: Goal) -> tuple[str, Term, Goal] | None:
    """A real variable that an equation gives a value, that value, and the goal with it put in."""
    for fact in (fact for fact in goal.assumed if fact.ops.isdisjoint({"entry", "call"})):
        reals = (x.name for x in shapes.variables(fact) if x.name not in goal.context.integers)
        if found := root_of(fact, reals):
            rest = Goal.start(goal.claim, [f for f in goal.assumed if f is not fact], goal.context.integers)
            return *found, changed(rest, partial(substitute, values=dict([found])))
    return None


def root_of(fact: Term, names: Iterable[str]) -> tuple[str, Term] | None:
    """One of these variables and its value, if the fact is an equation that gives it one."""
    if fact.op != "Eq":
        return None
    names = list(names)
    for x, other in itertools.permutations(fact.args):
        if x.op == "variable" and x.name in names and x.name not in other.free:
            return x.name, other
    lines = ((name, solved_for(fact, name)) for name in names)
    return next(
        ((x, line[1]) for x, line in lines if line and not line[0].free and value_at(line[0], {})), None
    )


def completed(values: Values, name: str, root: Term) -> Values:
    """With a value for the variable that was eliminated."""
    values = dict.fromkeys(root.free, terms.ONE) | values
    return values | {name: tidied(substitute(root, values))}


def tidied(term: Term) -> Term:
    """With rational constants worked out, and without terms that are 0 and factors that are 1."""
    if not (term.free or term.is_statement) and type(value := value_at(term, {})) is fmpq:
        return as_number(value)
    term = terms.rebuild(term, tidied)
    if term.op == "*" and (terms.ZERO in term.args or term.args[0] is -terms.ONE):
        return terms.ZERO if terms.ZERO in term.args else -terms.multiply(*term.args[1:])
    return {"*": terms.multiply, "+": terms.add}[term.op](*term.args) if term.op in ("*", "+") else term


def _without_equations(goal: Goal, thorough: bool) -> Iterator[Values]:
    if found := eliminated(goal):
        name, root, rest = found
        yield from (completed(values, name, root) for values in _without_equations(rest, thorough))
        return
    whole = terms.conjunction(goal.claim, *goal.assumed)
    yield from _with_families(goal, thorough) if "entry" in whole.ops else _scalars(goal, thorough)


def cut(statement: Term, length: int) -> Term:
    series = (part for part in terms.subterms(statement) if part.op == "Sum" and part.args[3] is INFINITY)
    return shapes.replaced(statement, {s: Term("Sum", *s.args[:3], s.args[2] + length) for s in series})


def _falls_fast(claim: Term) -> bool:
    """Whether a series has its index in an exponent or a factorial, so that a few terms tell its size."""
    return any(
        series.args[1].name in part.args[-1].free
        for series in terms.subterms(claim)
        if series.op == "Sum"
        for part in terms.subterms(series.args[0])
        if part.op in ("**", "exp", "factorial", "binomial")
    )


def _scalars(goal: Goal, thorough: bool) -> Iterator[Values]:
    def as_values(point: Sample) -> Values:
        return {name: as_number(value) for name, value in point.items()}

    if cut(goal.claim, 0) is not goal.claim:
        length = _CUTS[thorough and not _falls_fast(goal.claim)]
        yield from map(as_values, itertools.islice(_past_series(goal, length), 2))
        yield from [{}] * (thorough and not goal.claim.free)  # the series may differ only far out
        return
    hunt = Hunt(goal)
    point = hunt.thorough() if thorough else hunt.quick()
    if point is not None:
        yield as_values(hunt.simplified(point))
        yield as_values(point)
    if not thorough and any(part.ops & {"sin", "cos", "tan"} for part in (goal.claim, *goal.assumed)):
        yield from turns.points(goal)


def _past_series(goal: Goal, length: int) -> Iterator[Sample]:
    """Points where the claim fails with its series cut short, and by about as much with twice the terms."""
    hunts = [Hunt(changed(goal, partial(cut, length=length * times))) for times in (1, 2)]
    gaps = [h.claim.args[0] - h.claim.args[1] for h in hunts if h.claim.op in terms.RELATIONS]
    steady = relation(8 * Term("Abs", gaps[0] - gaps[1]), "<=", Term("Abs", gaps[1])) if gaps else terms.TRUE
    for point in hunts[0].space.points(12 if length < 1000 else 3, 0):
        if all(hunt.refutes(point, LONG_WORK) for hunt in hunts) and value_at(steady, point, LONG_WORK):
            yield point


def _with_families(goal: Goal, thorough: bool) -> Iterator[Values]:
    whole = terms.conjunction(goal.claim, *goal.assumed)
    if thorough:  # with one value for all of a family, its sums can be as long as any other
        yield from _without_equations(changed(goal, with_equal_entries), thorough)
    sizes = [x.name for x in shapes.variables(whole) if x.name in goal.context.integers]
    sizes += sorted(
        {n for p in terms.subterms(whole) if p.op in terms.BINDERS for t in p.args[2:] for n in t.free}
        & whole.free - set(sizes)
    )
    facts = [fact for fact in goal.context.facts if fact.free <= set(sizes) and "entry" not in fact.ops]
    choices = sorted(
        Space(facts, sizes, frozenset(sizes)).points(20, 0),
        key=lambda p: sum(abs(v - 1) + (v < 0) for v in p.values()),
    )
    for choice in choices[: 4 if thorough else 7]:
        values, grounding = {name: as_number(value) for name, value in choice.items()}, Grounding()
        with suppress(Rejected):
            plain = grounding.of(changed(goal, partial(substitute, values=values)))
            for found in _without_equations(plain, thorough and len(grounding.entries) <= 6):
                yield values | found


class Grounding:
    """Writes out finite sums, products and ForAlls, with a variable for each entry."""

    def __init__(self) -> None:
        self.entries: dict[str, Term] = {}
        self.defaults = False

    def of(self, goal: Goal) -> Goal:
        for _ in range(2):  # the second pass knows which entries an unbounded ForAll has to cover
            plain = changed(goal, self.written_out)
            self.defaults = True
        integers = [key for key, entry in self.entries.items() if entry.name in goal.context.integers]
        return Goal.start(plain.claim, plain.assumed, goal.context.integers.union(integers))

    def written_out(self, term: Term, far: bool = False) -> Term:
        if term.op == "entry":
            indices = [self.whole(index) for index in term.args]
            entry = Term("entry", *map(terms.number, indices), name=term.name)
            key = entry.text if not far or entry.text in self.entries else default_key(term)
            self.entries[key] = entry
            require(len(self.entries) <= MAX_ENTRIES, "too many entries")
            return terms.variable(key)
        if term.op not in terms.BINDERS:
            return terms.rebuild(term, lambda arg: self.written_out(arg, far))
        if not term.args[2:] or (term.op in terms.EXTREMES and is_endless(term)):
            return terms.rebuild(term, lambda arg: self.written_out(arg, far))
        unbounded = any(map(terms.is_infinite, term.args[2:]))
        require(term.is_statement or not unbounded, "an infinite sum")
        if unbounded and not self.defaults:
            return terms.TRUE
        parts = [self.written_out(terms.instance(term, k), far or unbounded) for k in self.span(term)]
        if term.op in terms.EXTREMES:
            require(bool(parts), "its range is empty")
            return Term("Max" if term.op == "Supremum" else "Min", parts[0], *parts[len(parts) > 1 :])
        if term.op == "Exists":
            return Term("Or", terms.FALSE, *parts)
        return {"Sum": terms.add, "Product": terms.multiply, "ForAll": terms.conjunction}[term.op](*parts)

    def span(self, binder: Term) -> list[Term]:
        """The values of its index; with no limit, as far as one past the entries that are listed."""
        low, high = (None if terms.is_infinite(end) else self.whole(end) for end in binder.args[2:])
        used = [int(i.value) for key, e in self.entries.items() if key[-4:] != "...]" for i in e.args] or [0]
        beyond = 2 if "entry" in binder.ops else 5  # so many instances pin a formula down
        span = range(
            min(used) - 1 if low is None else low, max(*used, low or 0) + beyond if high is None else high + 1
        )
        require(len(span) <= MAX_ENTRIES, "too many entries")
        return [terms.number(k) for k in span]

    def whole(self, term: Term) -> int:
        value = value_at(term, {})
        if type(value) is not fmpq or value.q != 1:
            raise Rejected("an index is not a known integer")
        return int(value.p)
