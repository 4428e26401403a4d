"""Points that meet a question's assumptions, at values that an author may have meant."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from random import Random

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term
from boundkit.notation.meaning.question import Question
from boundkit.paper.verdicts.floats import NO_VALUE, Budget, Key, Point, Scope, steepness_of
from boundkit.prover.floats import Value

POINTS = 14
_SWEEPS = 7
_SCALES = (0.3, 0.5, 1.0, 1.0, 4.0, 12.0)
_WORK_TO_MEET, _WORK_TO_TEST = 5_000, 20_000  # look-ups, for all the points together
_MOST_MISSES = 4  # in a row, and then the assumptions are taken to be too hard to meet
_SHAPES = frozenset({"Convex", "Concave", "Smooth", "Lipschitz"})
_DEPENDENCE = frozenset({"Independent", "Distributed"})


class Samples:
    """The points are made as they are asked for, and are the same in every run.

    Letters are positive unless `signed`, or the assumptions have it otherwise. The points of the samples
    that these come `after` are used where they meet the further assumptions.
    """

    def __init__(self, question: Question, *, signed: bool = False, after: Samples | None = None) -> None:
        self.question, self.signed = question, signed
        parts = [part for whole in question.assumptions for part in terms.conjuncts(whole)]
        self.assumptions = list(map(_of_a_bowl, parts))
        shaped = [x for part in parts if part.ops & _SHAPES for x in terms.subterms(part)]
        self._shapes = {x.args[0].name: 1 for x in shaped if x.op in _SHAPES}
        self._shapes |= {x.args[0].name: -1 for x in shaped if x.op == "Concave"}
        self._signs = {
            x.args[0].name for x in parts if x.op == "Distributed" and x.args[1].op == "Rademacher"
        }
        self.assumptions.sort(key=lambda part: (len(part.free) > 1, part.op == "Eq", part.depth))
        whole = terms.conjunction(question.claim, *self.assumptions)
        tests = (x.args[0] for x in terms.subterms(whole) if x.op in ("Piecewise", "Probability"))
        self._compared = {side.name for x in tests if x.op in ("Eq", "Ne") for side in x.args}
        ranges = (x for x in terms.subterms(whole) if x.op in terms.BINDERS and terms.set_of(x))
        self._compared |= {terms.set_of(x) for x in ranges if x.args[1].name in self._compared}
        self.points: list[Point] = []
        if after:
            further = [x for x in self.assumptions if x not in after.assumptions]
            self.points = [x for x in after.points if all(map(x.holds, further))]
        self._dice = Random(len(self.points))
        self._misses = 0
        self._meeting, self._testing = Budget(_WORK_TO_MEET), Budget(_WORK_TO_TEST)

    def __iter__(self) -> Iterator[Point]:
        for place in range(POINTS):
            while len(self.points) <= place:
                if self._misses >= _MOST_MISSES or self._meeting.left <= 0:
                    return
                self._add_point()
            yield self.points[place]

    def failure(self, statement: Term) -> Point | None:
        """A point where it is false. That point is tried first from then on."""
        for point in self:
            if point.holds(statement) is False:
                self.points.remove(point)
                self.points.insert(0, point)
                return point
        return None

    def bears_out(self, statement: Term) -> bool:
        """Whether it is false at no point, and true at one."""
        return self.failure(statement) is None and any(x.holds(statement) for x in self) and not self.is_spent

    @property
    def seems_true(self) -> bool:
        """Whether they bear out the claim. A bound may hold at a few points by chance."""
        claim = self.question.claim
        return self.bears_out(claim) and (claim.op == "Eq" or len(self.points) > POINTS // 2)

    @property
    def is_spent(self) -> bool:
        return self._testing.left <= 0

    def renew(self) -> None:
        """Allow as much work again."""
        self._testing.left = _WORK_TO_TEST

    def _add_point(self) -> None:
        question, scale = self.question, self._dice.choice(_SCALES)
        # Constants are independent of each other, whatever else is asked of them.
        outcomes = 1 if any(part.ops & _DEPENDENCE for part in self.assumptions) else 3
        random = frozenset(question.random + question.events)
        point = Point(lambda x: self._draw(x, scale), random, outcomes, self._meeting)
        point.shapes = self._shapes
        for sweep in range(_SWEEPS):
            if all([self._meet(point, part, {}, 0.6**sweep) for part in self.assumptions]):  # noqa: C419
                self.points += [point] * (self._meeting.left > 0)
                point.budget = self._testing
                self._misses = 0
                return
        self._misses += 1

    def _draw(self, symbol: Term, scale: float) -> Value:
        dice, question = self._dice, self.question
        if symbol.name in question.vectors or symbol.op == "Gradient":
            return complex(dice.gauss(0, scale), dice.gauss(0, scale))
        if symbol.name in question.events:
            return dice.random()
        if symbol.name in self._signs:
            return dice.choice((-1.0, 1.0))
        if symbol.name in self._compared:  # or else they would never be equal
            return float(dice.choice((1, 2)))
        if symbol.name in question.integers:
            return dice.choice((-2, 0, 1, 2, 3) if self.signed else (1, 2, 2, 3, 3, 4, 5))
        size = scale * math.exp(dice.gauss(-0.3, 0.8))
        return size * dice.choice((-1, 1)) if self.signed or symbol.name in question.random else size

    def _meet(self, point: Point, statement: Term, scope: Scope, slack: float) -> bool:
        """Whether it holds as it is. If not, a value is changed in its favour."""
        met = True
        with suppress(*NO_VALUE):  # an assumption with no value here is left to the prover
            if statement.op == "ForAll":
                parts = [(statement.args[0], inner) for inner in point.instances(statement, scope)]
            elif statement.op == "And":
                parts = [(part, scope) for part in statement.args]
            elif statement.op == "Implies":
                parts = [(statement.args[1], scope)] * bool(point.value(statement.args[0], scope))
            else:
                for case in point.outcomes(statement, scope):
                    if not point.value(statement, case):
                        met = False
                        if statement.op in terms.RELATIONS:
                            self._move(point, statement, case, slack)
                return met
            return all([self._meet(point, part, inner, slack) for part, inner in parts])  # noqa: C419
        return met

    def _move(self, point: Point, relation: Term, scope: Scope, slack: float) -> None:
        """Half of the weak inequalities are made tight, since a wrong constant shows only there."""
        left, right = relation.args
        is_tight = relation.op == "Eq" or (relation.op in ("<=", ">=") and self._dice.random() < 0.5)
        margin = 0 if is_tight else slack * self._dice.random() * (-1 if relation.op[0] == "<" else 1)
        point.forget()
        point.value(relation, scope)
        integers = self.question.integers
        keys = [key for key, x in point.read.items() if x.name not in integers]
        sides = [(left, right, margin), (right, left, -margin)]
        if slack < 0.5 and len(relation.free) > 1 and self._dice.random() < 0.6:
            sides = [] if keys else sides[::-1]  # where x = y/z and x < 1, setting x goes round in a circle
        for side, other, step in sides:
            if side.name and side.name not in scope and side.name not in self._shapes:
                value = point.value(other, scope) + step
                rounded = math.ceil if (relation.op[0] == ">") == (side is left) else math.floor
                point.put(point.key(side, scope), rounded(value) if side.name in integers else value)
                return
        if keys:
            _solve(point, self._dice.choice(keys), relation, scope, margin)


def _of_a_bowl(statement: Term) -> Term:
    """What a property asks of the function that stands for all that have one."""
    if statement.op not in _SHAPES:
        return statement
    function, *most = statement.args
    return Term("<=", Term("Abs", steepness_of(function.name)), *most) if most else terms.TRUE


def _solve(point: Point, key: Key, relation: Term, scope: Scope, gap: float) -> None:
    start = point.values[key]

    def miss(step: Value) -> Value:
        point.put(key, start * step if start else step - 1)
        return point.value(relation.args[0], scope) - point.value(relation.args[1], scope) - gap

    found = root(miss, 1.0)
    miss(1.0 if found is None else found)


def root(function: Callable[[Value], Value], start: float) -> Value | None:
    """By the secant method."""
    with suppress(*NO_VALUE):
        before, now = start, start * 1.1
        was = function(before)
        for _ in range(12):
            value = function(now)
            if abs(value) < 1e-14 or abs(now - before) < 1e-13 * abs(now):
                return now
            before, now, was = now, now - value * (now - before) / (value - was), value
    return None
