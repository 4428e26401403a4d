"""Masses as ratios of joint ones, and sums that they weigh as means."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, permutations
from typing import NamedTuple

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import ONE, TRUE, ZERO, Term, relation
from boundkit.notation import phrases
from boundkit.notation.meaning.chance.masses import Mass, arguments, as_letter, is_whole, mass_of
from boundkit.notation.meaning.chance.measures import is_marked
from boundkit.notation.meaning.chance.spelling import ANY_HEAD, looks_random
from boundkit.notation.meaning.symbols import Context
from boundkit.notation.phrases import Binder, binder_of, head_of, letter_of

_MARKED = re.compile(r"hat|tilde")  # an estimate, or a copy

type Point = frozenset[tuple[str, Term]]  # a value for each of some variables


class Value(NamedTuple):
    """P_{X|Y}(x|y) is the mass of the `point` over that of its `given` part."""

    head: str
    point: Point
    given: Point = frozenset()

    @property
    def ratio(self) -> Term:
        above = _joint(self.head, self.point)
        return Term("/", above, _joint(self.head, self.given)) if self.given else above


def _joint(head: str, point: Point) -> Term:
    values = dict(point)
    return Mass(head, tuple(sorted(values))).at(values) if point else ONE


def value_in(phrase: Term) -> Value | None:
    if phrase.op != "apply":
        return None
    function, args = phrase.args[0], arguments(phrase)
    script = function.args[1] if function.op == "subscript" and len(function.args) == 2 else TRUE
    if script.op == "given" and (case := script.args[1]).op == "Eq":  # P_{X|Y=y}(x)
        function = Term("subscript", function.args[0], Term("given", script.args[0], case.args[0]))
        args.append(case.args[1])
    if (mass := mass_of(function)) is None:
        return None
    names = [*mass.variables, *mass.given]
    if len(args) == 1 < len(names) and args[0].op == "*":  # P_{XY}(xy)
        args = list(args[0].args)
    if not len(names) == len(args) == len({*names}):
        return None
    point = frozenset(zip(names, args, strict=True))
    return Value(mass.head, point, frozenset(x for x in point if x[0] in mass.given))


def small(name: str) -> Term:
    """The letter for any value of a variable."""
    return terms.variable(name + r"_{\mathrm{value}}")


def as_ratios(phrase: Term) -> Term:
    """An equation between masses that have no arguments is one between their values."""

    def at_any_point(part: Term) -> Term:
        if mass := mass_of(part):
            return mass.at({name: small(name) for name in (*mass.variables, *mass.given)})
        return terms.rebuild(part, at_any_point) if part.op in ("Eq", "*", "/", "dot") else part

    applied = at_any_point(phrase) if phrase.op == "Eq" else phrase
    if applied is not phrase and all(value_in(x) or x.op == "number" for x in _leaves(applied)):
        left, right = (
            {y for x in map(value_in, _leaves(side)) if x for y in x.point} for side in applied.args
        )
        phrase = applied if left <= right or right <= left else phrase  # P_X = P_Y is at equal values only
    return phrases.rewritten(phrase, lambda part: value.ratio if (value := value_in(part)) else part)


def _leaves(phrase: Term) -> Iterator[Term]:
    if phrase.op in ("Eq", "*", "/", "dot"):
        yield from (leaf for arg in phrase.args for leaf in _leaves(arg))
    else:
        yield phrase


def factorised(claim: Term, one: Sequence[str], other: Sequence[str], given: Sequence[str]) -> Term | None:
    """That two groups are independent, given a third, at the one point that the claim speaks of."""
    found = [value for part in terms.subterms(claim) if (value := value_in(part))]
    point, heads = {x for value in found for x in value.point}, {value.head for value in found}
    values = dict(point)
    is_one_point = len(values) == len(point) and all(x.free <= claim.free for x in values.values())
    if not is_one_point or len(heads) != 1 or not {*one, *other, *given} <= values.keys():
        return None

    def mass(*names: str) -> Term:
        return _joint(min(heads), frozenset((name, values[name]) for name in names))

    return Term("Eq", mass(*one, *other, *given) * mass(*given), mass(*one, *given) * mass(*other, *given))


def with_chances_as_masses(claim: Term) -> Term:
    """Pr[X = x | Y = y] is P_{X|Y}(x | y), and what is given Y = y at the weight of that is given nothing."""

    def point(event: Term) -> dict[str, Term] | None:
        cases = [x for part in phrases.members(event) for x in terms.conjuncts(part)]
        found = {
            x.args[0].name: x.args[1]
            for x in cases
            if x.op == "Eq" and x.args[1].name == x.args[0].name.lower()
        }
        return found if len(found) == len(cases) and all(x.isupper() for x in found) else None

    def restated(part: Term) -> Term:
        if part.op == "sum" and (whole := _total(binder_of(part))):
            return whole
        if part.op == "chance" and len(part.args) == 2 and not is_marked(part.args[0]):
            points = [point(x) for x in (part.args[1].args if part.args[1].op == "given" else part.args[1:])]
            if all(points):
                values = {name: value for found in points for name, value in (found or {}).items()}
                return Mass("P", *(tuple(found or ()) for found in points)).at(values)
        return part

    return phrases.rewritten(claim, restated)


def _total(binder: Binder) -> Term | None:
    """The law of total probability."""
    factors = factors_of(binder.body)
    for weight, mean in permutations(factors, 2) if len(factors) == 2 else ():
        value = value_in(weight)
        is_given = mean.op in ("mean", "chance") and len(mean.args) == 2 and mean.args[1].op == "given"
        if value and is_given and not value.given and _covers(value, binder) and len(value.point) == 1:
            (body, given), [(name, letter)] = mean.args[1].args, value.point
            limits = (x for x in terms.conjuncts(binder.condition) if x is not TRUE)
            is_own = given is Term("Eq", terms.variable(name), letter) and letter.name not in body.free
            if is_own and all(_is_everything(x, value) for x in limits):
                return Term(mean.op, mean.args[0], body)
    return None


class Averages:
    """The sum over x of P_X(x) f(x) is the mean of f(X), and then the other variables need no sums."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.variables: set[str] = set()
        self.heads: set[str] = set()
        self.sets: dict[Term, set[Term]] = {}  # each set that a sum runs over, with what may lie in it

    def read(self, phrase: Term) -> Term:
        if phrase.op == "sum" and (mean := self._mean(merged(binder_of(phrase)))):
            return mean
        return phrase if phrase.op in phrases.MEANS else terms.rebuild(phrase, self.read)

    def surprise(self, names: Sequence[str], log: Term) -> Term:
        """The entropy of these variables, in the base of that logarithm."""
        self.variables |= {*names}
        self.heads = self.heads or {"P"}
        mass = _joint(min(self.heads), frozenset((name, terms.variable(name)) for name in names))
        return -Term("mean", ANY_HEAD, Term(log.op, mass, *log.args[1:]))

    def finished(self, claim: Term) -> Term:
        """With the claim's own means and chances in the same terms."""

        def restated(part: Term) -> Term:
            is_chance = part.op == "apply[]" and part.args[0].name in self.heads and len(part.args) == 2
            elements = self.sets.get(part.args[-1], ()) if is_chance or part.op == "chance" else ()
            if len(elements) == 1 and len(part.args) == 2 and not _MARKED.search(repr(elements)):
                return Term("chance", ANY_HEAD, Term(r"\in", *elements, part.args[1]))
            if part.op == r"\in" and part.args[0].op == "*" and part.args[0].free <= self.variables:
                return (
                    Term(part.op, Term("(,)", *part.args[0].args), part.args[1])
                    if self._is_pair(part)
                    else part
                )
            return as_letter(part) if as_letter(part).name in self.variables else part

        return phrases.rewritten(as_ratios(claim), restated)

    def _is_pair(self, membership: Term) -> bool:
        element, group = membership.args
        return Term("(,)", *element.args) in self.sets.get(group, ())

    def _mean(self, binder: Binder) -> Term | None:
        factors, conditions = (
            factors_of(binder.body),
            [x for x in terms.conjuncts(binder.condition) if x is not TRUE],
        )
        places = [place for place, factor in enumerate(factors) if value_in(factor)]
        choices = (x for count in (1, 2, 3) for x in combinations(places, count))
        weights = ((_product([factors[place] for place in chosen]), chosen) for chosen in choices)
        weight, chosen = next((x for x in weights if x[0] and _covers(x[0], binder)), (None, ()))
        supports = {
            x: value
            for x in conditions
            if x.op == ">" and x.args[1] is ZERO
            if (value := value_in(x.args[0]))
        }
        rest = terms.multiply(*(x for place, x in enumerate(factors) if place not in chosen))
        if weight is None:  # where a mass is positive, one may divide by it
            weight = next((x for x in supports.values() if not x.given and _covers(x, binder)), None)
            rest = rest / weight.ratio if weight else rest
        if weight is None:
            return None
        values = {letter.name: terms.variable(name) for name, letter in weight.point}
        limits = [x for x in conditions if not _is_everything(x, weight) and supports.get(x) != weight]
        inside = as_ratios(terms.multiply(rest, *(Term("indicator", x) for x in limits)))
        if "range" in Term("list", *limits).ops or self._holds_variables(
            binder._replace(body=inside, condition=TRUE).phrase
        ):
            return None
        self.variables |= {name for name, _ in weight.point}
        self.heads.add(weight.head)
        for limit in (x for x in limits if x.op == r"\in"):
            self.sets.setdefault(limit.args[1], set()).add(terms.substitute(limit.args[0], values))
        return Term("mean", ANY_HEAD, terms.substitute(inside, values))

    def _holds_variables(self, inside: Term) -> bool:
        """A mean would average over them too."""
        said = self.context.of
        return any(
            said(x).random or looks_random(x) for x in inside.free - functions_in(inside, self.context)
        )

    def positive(self, claim: Term) -> Iterator[Term]:
        """No outcome that has a chance gives the variables values that have none."""
        for part in terms.subterms(claim):
            value = value_in(part)
            if value and value.head in self.heads and all(name == x.name for name, x in value.point):
                yield relation(part, ">", 0)
                yield relation(part, "<=", 1)


def functions_in(phrase: Term, context: Context) -> set[str]:
    """Those that show what is random in them."""
    called = {head_of(x).name for x in terms.subterms(phrase) if x.op == "apply"}
    said = context.of
    return {
        x
        for x in called
        if not (_MARKED.search(x) or said(x).declared or looks_random(x)) or mass_of(terms.variable(x))
    }


def factors_of(body: Term) -> list[Term]:
    if body.op == "neg":
        return [-ONE, *factors_of(body.args[0])]
    return [x for arg in body.args for x in factors_of(arg)] if body.op == "*" else [body]


def merged(binder: Binder) -> Binder:
    """With a sum among its factors made part of it."""
    factors = factors_of(binder.body)
    for place, factor in enumerate(factors):
        others, inner = factors[:place] + factors[place + 1 :], factor.op == binder.op and binder_of(factor)
        taken = Term("list", binder.condition, *binder.letters, *others).free
        if inner and taken.isdisjoint(x.name for x in inner.letters):
            condition = terms.conjunction(binder.condition, inner.condition)
            body = terms.multiply(*others, inner.body)
            return merged(Binder(binder.op, (*binder.letters, *inner.letters), condition, body))
    return binder


def _product(factors: Sequence[Term]) -> Value | None:
    """The one joint mass that they multiply to."""
    values = [value for factor in factors if (value := value_in(factor))]
    above, below = Counter(x.point for x in values), Counter(x.given for x in values if x.given)
    left = list((above - below).elements())
    return (
        Value(values[0].head, left[0])
        if len(left) == 1 and below <= above and len({x.head for x in values}) == 1
        else None
    )


def _covers(weight: Value, binder: Binder) -> bool:
    """Whether the sum runs over just its arguments, each the small letter of its variable."""
    are_own = all(letter_of(name).lower() == letter_of(letter.name) for name, letter in weight.point)
    return are_own and Counter(letter for _, letter in weight.point) == Counter(binder.letters)


def _is_everything(condition: Term, weight: Value) -> bool:
    is_image = condition.op == r"\in" and (condition.args[1].name, condition.args[0]) in weight.point
    return is_image or (condition.op == r"\in" and is_whole(condition) and "[,]" not in condition.ops)
