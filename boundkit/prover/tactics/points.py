"""Points for a certificate, with equations solved, families written out, and series cut short."""

import itertools
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from flint import fmpq

from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.fields import as_expression
from boundkit.kernel.goals import Goal
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import INFINITY, Lambda, Term, relation, substitute
from boundkit.kernel.language.writing import write_name
from boundkit.prover.tactics import functions, shapes
from boundkit.prover.tactics.refutation import LONG_WORK, Hunt
from boundkit.prover.tactics.sampling import (
    Sample,
    Space,
    as_number,
    default_key,
    solved_for,
    value_at,
    with_equal_entries,
)

Values = dict[str, Term]
MAX_ENTRIES = 60
_CUTS = (150, 10**7)


def points(goal: Goal, thorough: bool) -> Iterator[dict[str, str]]:
    """Candidates for a point where the assumptions hold and the claim is false."""
    whole = terms.conjunction(goal.claim, *goal.assumed)
    scalars = partial(_without_equations, thorough=thorough)
    if whole.ops.isdisjoint({"call", *terms.OVER_REALS}):
        found: Iterator[functions.Candidate] = ((values, []) for values in scalars(goal))
    else:
        unused = {x.name: terms.ZERO for x in shapes.variables(whole)}
        found = (
            (unused | values, chosen) for values, chosen in functions.candidates(goal, scalars, thorough)
        )
    for values, chosen in found:
        yield as_point(goal, values, chosen, needs_proof=not whole.ops.isdisjoint(terms.OVER_REALS))


def as_point(goal: Goal, values: Values, chosen: list[Lambda], needs_proof: bool) -> dict[str, str]:
    if needs_proof:
        whole = terms.conjunction(goal.claim, *goal.assumed)
        values, chosen = _with_families_as_functions(values, chosen, whole)
    point = {key if _is_entry(key, goal) else write_name(key): values[key].text for key in sorted(values)}
    return point | {function.head.text: function.body.text for function in chosen}


def _with_families_as_functions(
    values: Values, functions: list[Lambda], whole: Term
) -> tuple[Values, list[Lambda]]:
    """A point that needs a proof, and not just a value, gives each family by a formula."""
    families = {name: count for name, (op, _, count) in sorted(whole.symbols) if op == "entry"}
    for name, count in families.items():
        head = Term(
            "entry", *(terms.fresh_variable(f"i{place + 1}", [name]) for place in range(count)), name=name
        )
        own = {key: values[key] for key in sorted(values) if key.startswith(f"{write_name(name)}[")}
        body = own.get(default_key(head), terms.ZERO)
        for key in (key for key in own if key != default_key(head)):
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
    for fact, x in ((f, x) for f in goal.assumed if f.op == "Eq" for x in shapes.variables(f)):
        is_plain = x.name not in goal.context.integers and fact.ops.isdisjoint({"entry", "call"})
        line = solved_for(fact, x.name) if is_plain else None
        if line and not line[0].free and value_at(line[0], {}) != 0:
            root = next((side for side in fact.args if x in fact.args and side is not x), line[1])
            rest = Goal.start(goal.claim, [f for f in goal.assumed if f is not fact], goal.context.integers)
            return x.name, root, changed(rest, partial(substitute, values={x.name: root}))
    return None


def completed(values: Values, name: str, root: Term) -> Values:
    """With a value for the variable that was eliminated."""
    values = dict.fromkeys(root.free, terms.ONE) | values
    exact = value_at(value := substitute(root, values), {})
    return values | {name: as_number(exact) if type(exact) is fmpq else value}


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
        unbounded = any(map(terms.is_infinite, term.args[2:]))
        require(term.is_statement or not unbounded, "an infinite sum")
        if unbounded and not self.defaults:
            return terms.TRUE
        parts = [self.written_out(terms.instance(term, k), far or unbounded) for k in self.span(term)]
        if term.op == "Exists":
            return Term("Or", terms.FALSE, *parts)
        return {"Sum": terms.add, "Product": terms.multiply, "ForAll": terms.conjunction}[term.op](*parts)

    def span(self, binder: Term) -> list[Term]:
        """The values of its index; with no limit, as far as one past the entries that are listed."""
        low, high = (None if terms.is_infinite(end) else self.whole(end) for end in binder.args[2:])
        used = [int(i.value) for key, e in self.entries.items() if key[-4:] != "...]" for i in e.args] or [0]
        span = range(
            min(used) - 1 if low is None else low, (max(*used, low or 0) + 2 if high is None else high + 1)
        )
        require(len(span) <= MAX_ENTRIES, "too many entries")
        return [terms.number(k) for k in span]

    def whole(self, term: Term) -> int:
        value = value_at(term, {})
        if type(value) is not fmpq or value.q != 1:
            raise Rejected("an index is not a known integer")
        return int(value.p)
