"""Claims about gamma: equations by its formulas, inequalities by the convexity and the size of its log."""

import itertools
from collections.abc import Iterator
from functools import partial

from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term, relation
from boundkit.kernel.rational import Rational, total
from boundkit.prover.tactics import analysis, shapes
from boundkit.prover.tactics.draft import Clock, Draft, Proof, Tactic, in_half_the_time
from boundkit.prover.tactics.points.sampling import signs_seen
from boundkit.prover.tactics.special.instances import Instance, atoms_of, by_bounds, survives

MOST_SHIFT, MOST_CHORDS = 3, 3
_TANGENT = "log gamma lies above its tangents"


def tactics(draft: Draft) -> Iterator[Tactic]:
    if atoms_of(draft, "gamma"):
        yield formulas
    if draft.op == "Eq" or draft.search.depth <= 0:
        return
    if any(atom.op == "gamma" and atom.free for atom in draft.gap.atoms):
        yield from (partial(_in_logs, form) for form in itertools.islice(analysis.log_forms(draft), 1))
    elif any(log.args[0].op == "gamma" for log in _logs(draft)):
        several = [analysis.derivatives] * (len(draft.gap.term.free) > 1)
        yield from (partial(in_half_the_time, tactic) for tactic in (chords, *several, at_one, stirling))
    elif psis := [atom for atom in draft.gap.atoms if atom.op == "digamma"]:
        raised = ([psi.args[0] + shift for psi in psis] for shift in (0, 1) if len(psis) == 2)
        yield from (partial(_in_order, x, y) for x, y in raised)
        yield from (partial(_estimated, "digamma", psis, shift, (0, 1)) for shift in range(MOST_SHIFT))


def formulas(draft: Draft) -> Proof:
    """The recurrence, the duplication formula or the reflection formula, where one takes away a gamma."""
    atoms = atoms_of(draft, "gamma", "factorial")
    for atom, other in itertools.product(atoms_of(draft, "gamma"), atoms):
        x, y = atom.args[0], _argument(other)
        options = [
            (x - y - 1, Instance("the recurrence of gamma", {"x": y})),
            (x + y - 1, Instance("Euler's reflection formula", {"x": x})),
            (2 * x - y, Instance("Legendre's duplication formula", {"x": x})),
        ]
        for difference, formula in options:
            if draft.normal(difference).is_whole_number:
                left = draft.gap_of(formula.fact).atoms
                if atom in left and all(a in atoms for a in left if a.op == "gamma"):
                    return formula.eliminate(atom, draft).close(draft.search)
    raise Rejected("no formula fits")


def _argument(atom: Term) -> Term:
    return atom.args[0] + 1 if atom.op == "factorial" else atom.args[0]


def _in_logs(form: analysis.Form, draft: Draft) -> Proof:
    require(
        not any(a.op == "log" and a.args[0].op == "+" and "gamma" in a.ops for a in form.value.atoms), "a sum"
    )
    return form.adopt(draft).close(draft.search)


def _logs(draft: Draft, gap: Rational | None = None) -> list[Term]:
    atoms = (gap or draft.gap).atoms
    return [atom for atom in atoms if atom.op == "log" and atom.args[0].op in ("gamma", "factorial")]


def _lowest(draft: Draft, log: Term) -> Term:
    """The argument of a gamma, or 1 less if that is positive."""
    x = _argument(log.args[0])
    return draft.normal(x - 1 if draft.knows(x, ">", 1) else x).term


def stirling(draft: Draft) -> Proof:
    """The bounds are closer at a larger argument, to which the recurrence leads."""
    plans = [(0, (0, 1)), *((shift, (2, 1)) for shift in range(MOST_SHIFT))]
    return draft.first(partial(_estimated, "gamma", _logs(draft), *plan) for plan in plans)


def _estimated(function: str, atoms: list[Term], shift: int, parts: tuple[int, int], draft: Draft) -> Proof:
    def bounds(atom: Term) -> list[Instance]:
        x = (_lowest(draft, atom) if atom.op == "log" else atom.args[0]) + shift
        return [Instance(f"Stirling's bounds on {function}", {"x": x}, part) for part in parts]

    return by_bounds({atom: bounds(atom) for atom in atoms}, draft)


def _in_order(x: Term, y: Term, draft: Draft) -> Proof:
    """The slope of a convex function rises."""
    first, second = Term("digamma", x), Term("digamma", y)
    if not draft.knows(x, "Ne", y):
        return draft.cases(relation(x, "Ne", y), draft.by(partial(_in_order, x, y)), draft.search)
    tangents = [Instance(_TANGENT, {"x": a, "y": b}).add(draft) for a, b in ((x, y), (y, x))]
    rises = relation((first - second) * (x - y), ">=", 0)
    return draft.have(
        rises, draft.by(lambda side: side.use(*((1, t) for t in tangents)).arithmetic())
    ).arithmetic()


def at_one(draft: Draft) -> Proof:
    """The tangents of log gamma at 1 and at 2, where its slope is known."""
    options = (
        {
            log: [Instance(_TANGENT, {"x": terms.number(x), "y": _lowest(draft, log) + shift})]
            for log in _logs(draft)
        }
        for x, shift in ((1, 0), (1, 1), (2, 1))
    )
    return draft.first(partial(by_bounds, bounds) for bounds in options)


def chords(draft: Draft) -> Proof:
    """log gamma lies below its chords. Each value stands for those a whole number away too."""
    return draft.first(itertools.islice(_chords(draft), MOST_CHORDS))


def _chords(draft: Draft) -> Iterator[Tactic]:
    logs = _logs(draft)
    require(len(logs) <= 4, "too many gammas")
    places = [draft.normal(_lowest(draft, log) + shift).term for shift in range(3) for log in logs]
    places = list(dict.fromkeys([*places, terms.ONE, terms.number(2)]))
    height = {x: draft.normal(Term("log", Term("gamma", x))) for x in places}
    slopes = {log: line[0] for log in logs if (line := shapes.linear_in(draft.gap, log))}
    found: list[tuple[int, int, Tactic]] = []
    for middle, (a, b) in itertools.product(places, itertools.combinations(places, 2)):
        Clock.check()
        held = {log for x in (a, middle, b) for log in _logs(draft, height[x])}
        if middle in (a, b) or not held or not held <= slopes.keys():
            continue
        weights = [draft.normal(top / (b - a)) for top in (b - middle, middle - a)]
        slack = total([weights[0] * height[a], weights[1] * height[b], -height[middle]])
        for log in _logs(draft, slack)[:1] if len(logs) < 4 else _logs(draft, slack):
            if line := shapes.linear_in(slack, log):
                multiplier = slopes[log] / line[0]
                rest = draft.gap - multiplier * slack
                tangents = [(multiplier * weight, y) for weight, y in zip(weights, (a, b), strict=True)]
                if (
                    len(_logs(draft, rest)) < (len(logs) if len(logs) > 3 else 1)
                    and all(-1 not in signs_seen(draft.goal, c.term) for c, _ in tangents)
                    and (not rest.scale or survives(draft, rest))
                ):
                    found.append((len(rest.term.text), len(found), partial(_by_tangents, middle, tangents)))
                    if not rest.scale:
                        yield found.pop()[2]
    yield from (tactic for *_, tactic in sorted(found))


def _by_tangents(x: Term, tangents: list[tuple[Rational, Term]], draft: Draft) -> Proof:
    """Two tangents at one point, in such shares that their slope drops out."""
    multiples = []
    for c, y in tangents:
        fact = Instance(_TANGENT, {"x": x, "y": y}).add(draft)
        if draft.op == ">" and draft.knows(x, "Ne", y):
            fact = draft.have(Term(">", *fact.args), draft.by(Draft.arithmetic)).latest
        multiples.append((c, fact))
    return draft.use(*multiples).close()
