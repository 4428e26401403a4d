"""Small edits that would make a false step true: a constant, a sign, a factor, a square, an index."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from enum import IntEnum
from fractions import Fraction
from itertools import takewhile
from typing import NamedTuple

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term
from boundkit.notation.meaning.question import Question
from boundkit.paper.document.formulas import Premise
from boundkit.paper.verdicts.floats import NO_VALUE, Point
from boundkit.paper.verdicts.samples import Samples, root

_OPPOSITES = {"<=": ">=", ">=": "<=", "<": ">=", ">": "<="}
_PAIRS = {
    "Supremum": "Infimum",
    "SupremumReal": "InfimumReal",
    "Max": "Min",
    "log": "exp",
    "<=": ">=",
    "<": ">",
}
_PAIRS |= {second: first for first, second in _PAIRS.items()}
_WEAK = {"<": "<=", ">": ">="}
_SIGNS = {"Eq": "="}
_MOST_PLACES = 120
_SCALING = frozenset({"*", "/", "Scaled", "neg", "**", "sqrt"})
_UNKNOWN = terms.variable(" constant")
_MEANS = frozenset({"Expectation", "Probability", "Variance", "Covariance", "Supremum", "Infimum"})


class Kind(IntEnum):
    """The likeliest slip first."""

    DIRECTION = 0
    CONSTANT = 1
    SIGN = 2
    SQUARE = 3
    INDEX = 4
    FACTOR = 5
    SUM = 6
    OPERATOR = 7
    LETTER = 8
    TERM = 9


class Mend(NamedTuple):
    kind: Kind
    claim: Term
    old: Term
    new: Term
    is_hidden: bool = False  # it lies in the argument of a function or a mean, which may not feel it
    is_idle: bool = False  # it is inside an unknown function, which may ignore it as argmin does a factor
    uses: tuple[Premise, ...] = ()  # those that were offered to its proof
    lean: Question | None = None  # what it mends, with no more than its hypotheses and what that proof needed

    @property
    def words(self) -> str:
        if self.old.op in terms.RELATIONS:
            old, new = (_SIGNS.get(x.op, x.op) for x in (self.old, self.new))
            return f"holds with {new} in place of {old}"
        return f"holds with {self.new.text} in place of {self.old.text}"


class Place(NamedTuple):
    part: Term
    parent: Term
    put: Callable[[Term], Term]  # the whole claim, with another part here
    is_hidden: bool
    is_index: bool
    is_scale: bool  # it is the argument of an unknown function, or a factor or a power of that

    def mend(self, kind: Kind, new: Term) -> Mend:
        return Mend(kind, self.put(new), self.part, new, self.is_hidden, self.is_scale and not self.is_index)


def mends(samples: Samples) -> Iterator[Mend]:
    """Those after which the claim holds at all the points, the likeliest first."""
    claim = samples.question.claim
    if (
        claim.op not in terms.RELATIONS
        or is_far_off(samples.question)
        or not (point := samples.failure(claim))
    ):
        return
    samples.renew()
    places = list(_places(claim, lambda whole: whole, is_hidden=False))
    if len(places) > _MOST_PLACES:
        places = []
    seen = {claim}
    # Many edits slacken a bound, so those that bring it nearer to a premise come first.
    stated = {x for premise in samples.assumptions for x in terms.subterms(premise) if x.args and x.free}
    recalled = _others(places if claim.op != "Eq" and stated else [], samples, stated.__contains__)
    others = _others(places, samples, lambda _: True)
    for edits in (_directions(claim), recalled, _constants(places, samples, point), others):
        for mend in takewhile(lambda _: not samples.is_spent, edits):
            if mend.claim not in seen and point.holds(mend.claim) and samples.bears_out(mend.claim):
                yield mend
            seen.add(mend.claim)


def is_far_off(question: Question) -> bool:
    """No small edit accounts for two names that stand on one side of an equation and in no premise."""
    if question.claim.op not in terms.RELATIONS:
        return False
    left, right = (side.free for side in question.claim.args)
    loose = (left ^ right).difference(question.sets, *(x.free for x in question.premises if x))
    return len(loose) > 1 if question.claim.op == "Eq" else bool(loose & left and loose & right)


def _places(
    term: Term,
    put: Callable[[Term], Term],
    *,
    is_hidden: bool,
    is_index: bool = False,
    is_scale: bool = False,
) -> Iterator[Place]:
    is_scale = term.op == "call" or (is_scale and term.op in _SCALING)
    is_hidden = is_hidden or bool(term.name) or term.op in _MEANS
    for place, part in enumerate(term.args):
        if part.op in ("whole", "Members", "oo") or (term.op in terms.BINDERS and place == 1):
            continue

        def put_here(new: Term, place: int = place) -> Term:
            args = (*term.args[:place], new, *term.args[place + 1 :])
            return put(Term(term.op, *args, name=term.name, indices=term.indices))

        counts = place < term.indices or (term.op in terms.BINDERS and place > 1)
        if (part.op in _PAIRS or not part.is_statement) and term.op != "Occurs":
            yield Place(part, term, put_here, is_hidden, counts or is_index, is_scale)
        yield from _places(
            part, put_here, is_hidden=is_hidden, is_index=counts or is_index, is_scale=is_scale
        )


def _directions(claim: Term) -> Iterator[Mend]:
    for op in (_WEAK.get(claim.op), _OPPOSITES.get(claim.op)):
        if op:
            yield Mend(Kind.DIRECTION, Term(op, *claim.args), claim, Term(op, *claim.args))


def _constants(places: list[Place], samples: Samples, point: Point) -> Iterator[Mend]:
    """Each number, and then the factor 1 that is not written, solved for where the claim fails."""
    written = [x for x in places if x.part.op == "number" and x.part.value and not x.is_index]
    unwritten = [x for x in places if x.part.op not in ("number", "neg") and _is_summand(x)]
    near = {x.value for x in terms.subterms(samples.question.claim) if x.op == "number"}
    near |= {x.value for whole in samples.assumptions for x in terms.subterms(whole) if x.op == "number"}
    for place in (*written[::-1], *unwritten[::-1]):  # a slip is likelier on the side that is new
        is_written = place.part.op == "number"
        old = place.part.value if is_written else Fraction(1)
        open_claim = place.put(_UNKNOWN if is_written else _UNKNOWN * place.part)
        values = set(_solved(open_claim, point, old))
        if open_claim.op != "Eq" or place.is_hidden or not values:  # the secant may cross a pole
            values |= {2 * old, old / 2, *([old + 1, old - 1, 4 * old, *near] if is_written else ())}
        if 0 in values and place.parent.op == "Eq" and not any(x.name for x in place.parent.args):
            yield from [place.mend(Kind.CONSTANT, terms.ZERO)] * is_written
        for value in sorted(
            filter(None, values - {old}), key=lambda x: (x * old < 0, max(x / old, old / x), x)
        ):
            kind = Kind.SIGN if value == -old else Kind.CONSTANT
            is_plain = not is_written or value.denominator <= old.denominator or place.parent.op != "/"
            if is_plain and (value * old > 0 or kind is Kind.SIGN):
                yield place.mend(kind, terms.number(value) if is_written else _scaled(place.part, value))


def _is_summand(place: Place) -> bool:
    return not (place.is_index or place.part.is_statement) and place.parent.op not in ("*", "/", "Scaled")


def _scaled(part: Term, factor: Fraction) -> Term:
    return -part if factor == -1 else factor.numerator * part / factor.denominator


def _solved(claim: Term, point: Point, start: Fraction) -> Iterator[Fraction]:
    def gap(value: float) -> float:
        scope = point.outcomes(claim, {_UNKNOWN.name: value})[0]
        return point.value(claim.args[0], scope) - point.value(claim.args[1], scope)

    found = root(gap, float(start))
    with suppress(*NO_VALUE):
        if found is not None:
            value = Fraction(found.real).limit_denominator(64)
            if abs(value - found) < 1e-7 and abs(value) < 10_000:
                yield value


def _others(places: list[Place], samples: Samples, is_wanted: Callable[[Term], bool]) -> Iterator[Mend]:
    factors = _factors(samples)
    edits = [
        (kind, place, new)
        for place in places
        for kind, new in _edits(place, factors, places, samples)
        if is_wanted(new)
    ]
    yield from (place.mend(kind, new) for kind, place, new in sorted(edits, key=lambda edit: edit[0]))


def _edits(
    place: Place, factors: list[Term], places: list[Place], samples: Samples
) -> Iterator[tuple[Kind, Term]]:
    part, question = place.part, samples.question
    if part.op in _PAIRS and (part.op != "log" or len(part.args) == 1):
        yield Kind.OPERATOR, Term(_PAIRS[part.op], *part.args)
    if part.is_statement:
        return
    if place.is_index:
        if part.op == "number" and place.parent.op == "+":
            yield Kind.INDEX, -part
        if place.parent.op != "+":
            yield from ((Kind.INDEX, terms.folded("+", part, terms.number(step))) for step in (1, -1))
        return
    if part.op == "number":
        yield from ((Kind.SQUARE, Term("sqrt", part)),) * (part.value > 1)
        yield Kind.SIGN, -part
        return
    if part.op == "neg" or _is_summand(place):
        yield Kind.SIGN, -part
    if part.op == "sqrt" or (part.op == "**" and part.args[1].op == "number"):
        yield Kind.SQUARE, part.args[0]
    elif part.op != "neg" and part.name not in question.vectors:
        yield Kind.SQUARE, part**2
        if place.parent.op != "**":
            yield Kind.SQUARE, Term("sqrt", part)
    if part.op in ("*", "+"):
        kind, join = (Kind.FACTOR, terms.multiply) if part.op == "*" else (Kind.TERM, terms.add)
        yield from ((kind, join(*part.args[:k], *part.args[k + 1 :])) for k in range(len(part.args)))
    if part.op == "/":
        yield Kind.FACTOR, part.args[0]
    if _is_summand(place):
        for factor in factors:
            yield from ((Kind.FACTOR, new) for new in (factor * part, part / factor))
        for total in dict.fromkeys(x.part for x in places if x.part.op == "Sum"):
            index = total.args[1]
            loose = index.name.rstrip("'")  # an index gets a prime beside a free letter of its name
            if loose in part.free & question.claim.free and index.name not in part.free - {loose}:
                yield Kind.SUM, Term("Sum", terms.substitute(part, {loose: index}), *total.args[1:])
    if part.op == "variable":
        others = (terms.variable(name) for name in sorted(question.claim.free - part.free))
        yield from ((Kind.LETTER, x) for x in others if (x.name, x.signature) in question.claim.symbols)


def _factors(samples: Samples) -> list[Term]:
    """What multiplies or divides something in the claim or its premises, and so may have been left out."""
    question = samples.question
    products = [x for whole in (question.claim, *samples.assumptions) for x in terms.subterms(whole)]
    found = (
        arg.args[0] if arg.op == "neg" else arg for x in products if x.op in ("*", "/") for arg in x.args
    )
    plain = (x for x in found if x.free and x.depth <= 2 and x.name not in question.vectors)
    return list(dict.fromkeys(plain))[:6]
