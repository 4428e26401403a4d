"""Bring the two sides of a step together by definitions and earlier equations."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from boundkit.kernel.language.terms import Term, subterms
from boundkit.notation import phrases
from boundkit.notation.phrases import head_of
from boundkit.paper.argument.goals import Goal
from boundkit.paper.argument.matching import flattened
from boundkit.paper.argument.places import Scope, changed, places
from boundkit.paper.argument.rules import Instance, Knowledge, Rule
from boundkit.paper.argument.shapes import atoms, distance, is_atom, is_named, same, shape

_MOST_REWRITES = 5
_WITHOUT_THEORY = frozenset({"matrix", "argmin", "argmax", "sequence"})
_BEAM = 2
_LARGEST = 4000  # characters of a shape


@dataclass(frozen=True)
class Equation:
    rule: Rule
    side: int  # the one that is replaced

    @property
    def pattern(self) -> Term:
        return self.rule.phrase.args[self.side]

    @cached_property
    def named(self) -> frozenset[str]:
        """The shapes of some parts that the pattern fits nowhere without, such as a_3 in a_3 + 1."""
        if self.rule.general or not self.pattern.ops.isdisjoint(phrases.BINDERS):
            return frozenset()
        return frozenset(key for key, is_name in atoms(self.pattern).items() if is_name)


def equations_of(rules: Sequence[Rule]) -> list[Equation]:
    found = []
    for rule in (rule for rule in rules if rule.phrase.op == "Eq"):
        found += [Equation(rule, 0), Equation(rule, 1)]

    return [x for x in found if x.rule.is_telling(x.pattern)]


def rewritten(goal: Goal, equation: Equation, known: Knowledge, only: str = "") -> Goal:
    """With the equation applied wherever it fits, or `only` to the parts of one shape."""
    used: list[Instance] = []
    debts: list[Term] = []
    pattern = equation.pattern

    head = {head_of(pattern).name} if is_named(pattern) else pattern.free
    needed = head - equation.rule.general

    def change(part: Term, scope: Scope) -> Term | None:
        if pattern.op not in part.ops or not needed <= part.free:
            return part
        if (
            part.op != pattern.op
            or (only and shape(part) != only)
            or head_of(part).name in (scope.drawn or ())
        ):
            return None
        for instance in known.instances(equation.rule, pattern, part, scope):
            if same(instance.phrase.args[equation.side], part, scope.context):
                debts.extend(goal.scope.closed(guard, scope.binders) for guard in instance.guards)
                used.append(instance)
                return instance.phrase.args[1 - equation.side]
        return None

    claim = changed(goal.claim, goal.scope, change)
    if not used:
        return goal
    return replace(
        goal,
        claim=phrases.rewritten(claim, flattened),
        debts=tuple(dict.fromkeys((*goal.debts, *debts))),
        rewrites=tuple(dict.fromkeys((*goal.rewrites, *used))),
    )


def _moves(goal: Goal, equations: Sequence[Equation], known: Knowledge) -> Iterator[Goal]:
    ops, letters = goal.claim.ops, goal.claim.free
    shapes = set(map(shape, subterms(goal.claim)))
    for equation in equations:
        pattern = equation.pattern
        if (
            not pattern.ops - {"neg", "+", "number"} <= ops
            or not pattern.free - equation.rule.general <= letters
            or not equation.named <= shapes
        ):
            continue
        everywhere = rewritten(goal, equation, known)
        if everywhere is goal:
            continue
        yield everywhere
        new = {shape(x.phrase.args[equation.side]) for x in everywhere.rewrites[len(goal.rewrites) :]}
        for only in sorted(new)[:3] if len(new) > 1 else ():
            yield rewritten(goal, equation, known, only)


def _cost(goal: Goal) -> tuple[int, int, int]:
    asserted = sum(x.rule.is_asserted and not x.rule.premise.cited for x in goal.rewrites)
    return distance(goal.claim) + 2 * len(goal.debts), asserted, len(goal.rewrites)


def nearer(goal: Goal, equations: Sequence[Equation], known: Knowledge) -> list[Goal]:
    """The forms of the goal whose sides differ less than its own, the best first."""
    seen, front = {goal.claim: goal}, [goal]
    best, patience = _cost(goal)[0], 2
    for _ in range(_MOST_REWRITES):
        new = []
        for found in (x for start in front for x in _moves(start, equations, known)):
            if found.claim not in seen and len(shape(found.claim)) < _LARGEST:
                seen[found.claim] = found
                new.append(found)
        front = sorted(new, key=_cost)[:_BEAM]
        if not front:
            break
        patience = 2 if _cost(front[0])[0] < best else patience - 1
        best = min(best, _cost(front[0])[0])
        if not best or patience < 0:
            break
    return sorted((x for x in seen.values() if _cost(x)[0] < _cost(goal)[0]), key=_cost)


def unfolded(goal: Goal, equations: Sequence[Equation], known: Knowledge) -> Goal:
    """With each defined name written out, but a recurrence left alone."""
    definitions = [x for x in equations if _unfolds(x) and x.rule.phrase.ops.isdisjoint(_WITHOUT_THEORY)]
    for _ in range(_MOST_REWRITES):
        before = goal
        for equation in definitions:
            if equation.rule.subject in goal.claim.free:
                found = rewritten(goal, equation, known)
                goal = found if len(shape(found.claim)) < _LARGEST else goal
        if goal is before:
            break
    return goal


def _unfolds(equation: Equation) -> bool:
    subject, value = equation.rule.phrase.args
    is_recurrence = is_named(subject) and head_of(subject).name in value.free
    return (
        equation.rule.is_definition
        and equation.side == 0
        and is_atom(subject)
        and not is_recurrence
        and value.op != "(,)"
    )


def with_dependence_shown(goal: Goal, equations: Sequence[Equation], known: Knowledge) -> Goal | None:
    """With y written out, where y = x^2 and x is bound: y would pass for a constant. None if it cannot be."""
    for _ in range(_MOST_REWRITES):
        hiding = {
            head_of(part).name
            for part, scope in places(goal.claim, goal.scope)
            if is_named(part)
            and head_of(part).name not in scope.bound | scope.varying
            and known.behind(head_of(part).name) & (scope.bound | scope.varying) - part.free
        }
        if not hiding:
            return goal
        before = goal
        for equation in equations:
            if _unfolds(equation) and head_of(equation.pattern).name in hiding:
                goal = rewritten(goal, equation, known)
        if goal is before:
            break
    return None
