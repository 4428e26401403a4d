"""Small edits that would make a false step true: a constant, a sign, a factor, a square, an index, a term."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from enum import IntEnum
from fractions import Fraction
from functools import cached_property, partial
from itertools import chain
from typing import NamedTuple

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term
from boundkit.notation.meaning.question import Question
from boundkit.notation.phrases import replaced
from boundkit.paper.verdicts.floats import HOLE, NO_VALUE, Point
from boundkit.paper.verdicts.samples import Samples, root

_OPPOSITES = {"<=": ">=", ">=": "<=", "<": ">=", ">": "<="}
_PAIRS = {"Supremum": "Infimum", "SupremumReal": "InfimumReal", "Max": "Min", "log": "exp"}
_PAIRS |= {"<=": ">=", "<": ">"}
_PAIRS |= {second: first for first, second in _PAIRS.items()}
_WEAK = {"<": "<=", ">": ">="}
_MOST_PLACES, _MOST_OMISSIONS = 160, 6
_SCALING = frozenset({"*", "/", "Scaled", "neg", "**", "sqrt"})
_SUMS = ("+", "VectorAdd")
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
    TERM = 8
    LETTER = 9


class Edit(NamedTuple):
    kind: Kind
    new: Term
    piece: Term | None = None  # the factor or the term that comes or goes
    how: str = ""  # in words, where "new in place of old" would not be plain


class Mend(NamedTuple):
    kind: Kind
    claim: Term
    old: Term
    new: Term
    piece: Term | None = None
    how: str = ""
    is_hidden: bool = False  # it lies in the argument of a function or a mean, which may not feel it
    is_idle: bool = False  # it is inside an unknown function, which may ignore it as argmin does a factor
    is_scale: bool = False  # it scales a whole side
    is_recalled: bool = False  # it gives a part of a premise

    @property
    def words(self) -> str:
        old, new = (x.op if x.is_statement else x.text for x in (self.old, self.new))
        how = self.how or "with {new} in place of {old}"
        return "holds " + how.format(old=old, new=new, piece=self.piece)


class Place:
    """One occurrence of a part in a claim."""

    def __init__(self, part: Term, above: Place | None = None, position: int = 0) -> None:
        self.part, self.above, self.position = part, above, position
        self.parent = parent = above.part if above else part
        self.is_hidden: bool = bool(above and (above.is_hidden or parent.name or parent.op in _MEANS))
        counts = position < parent.indices or (parent.op in terms.BINDERS and position > 1)
        self.is_index: bool = bool(above and (above.is_index or counts))
        # The nearest part above it that is no product or power.
        self.scaled: Term = above.scaled if above and parent.op in _SCALING else parent

    def below(self) -> Iterator[Place]:
        term = self.part
        for position, part in enumerate(term.args):
            if part.op in ("whole", "Members", "oo") or (term.op in terms.BINDERS and position == 1):
                continue
            place = Place(part, self, position)
            is_wrapper = part.is_statement or part.op in ("Where", "AsFunction", "Entries")
            if (part.op in _PAIRS or not is_wrapper) and term.op != "Occurs":
                yield place
            yield from place.below()

    @property
    def is_summand(self) -> bool:
        return not (self.is_index or self.part.is_statement) and self.parent.op not in ("*", "/", "Scaled")

    def put(self, new: Term) -> Term:
        """The whole claim, with another part here."""
        return self.above.put(self.in_parent(new)) if self.above else new

    def in_parent(self, new: Term) -> Term:
        term, position = self.parent, self.position
        args = (*term.args[:position], new, *term.args[position + 1 :])
        return Term(term.op, *args, name=term.name, indices=term.indices)

    @cached_property
    def holed(self) -> Term:
        return self.put(Term(HOLE, self.part))

    def mend(self, edit: Edit) -> Mend:
        old, new = self.part, edit.new
        is_told_apart = self.is_index or self.parent.op in ("**", "log")
        if not edit.how and is_told_apart and self.parent.op not in terms.BINDERS:
            old, new = self.parent, self.in_parent(new)
            new = new.args[0] if new.op == "**" and new.args[1] is terms.ONE else new
        is_idle = self.scaled.op == "call" and not self.is_index and edit.kind is not Kind.TERM
        flags = self.is_hidden, is_idle, self.scaled.is_statement
        return Mend(edit.kind, self.put(edit.new), old, new, edit.piece, edit.how, *flags)


class Copies(Place):
    """All the occurrences in one side, since to multiply out or to put in a definition repeats a slip."""

    def put(self, new: Term) -> Term:
        side: Place = self
        while side.above and side.above.above:
            side = side.above
        return side.put(replaced(side.part, self.parent, self.in_parent(new)))


def mends(samples: Samples, *, edits: bool = True) -> Iterator[Mend]:
    """Those after which it holds at all the points, the likeliest first. Only `edits` change its sides."""
    claim = samples.question.claim
    if claim.op not in terms.RELATIONS or is_far_off(samples.question):
        return
    samples.renew()
    if not (point := samples.failure(claim)):
        return
    seen = {claim}
    for mend in chain(_directions(claim), _Editor(samples, point).mends() if edits else ()):
        if mend.claim not in seen and point.holds(mend.claim) and samples.bears_out(mend.claim):
            yield mend
        seen.add(mend.claim)


def is_far_off(question: Question) -> bool:
    """No small edit accounts for three names that stand on one side of an equation and in no premise."""
    if question.claim.op not in terms.RELATIONS:
        return False
    loose, (left, right) = _loose(question), question.claim.args
    return len(loose) > 2 if question.claim.op == "Eq" else bool(loose & left.free and loose & right.free)


def _loose(question: Question) -> frozenset[str]:
    left, right = (side.free for side in question.claim.args)
    ties = [*filter(None, question.premises)]
    if question.claim.op == "Eq":
        ties = [x for x in ties if x.op not in _OPPOSITES]
    else:  # as the bound of an operator norm does
        ties += [x for x in question.facts if x.free & (left - right) and x.free & (right - left)]
    return (left ^ right).difference(question.sets, *(x.free for x in ties))


def _directions(claim: Term) -> Iterator[Mend]:
    for op in (_WEAK.get(claim.op), _OPPOSITES.get(claim.op)):
        if op:
            yield Mend(Kind.DIRECTION, Term(op, *claim.args), claim, Term(op, *claim.args))


class _Editor:
    """Finds the edits that make a claim true at one point where it is false."""

    def __init__(self, samples: Samples, point: Point) -> None:
        self.samples, self.question, self.point = samples, samples.question, point
        self.claim = claim = self.question.claim
        self.places = list(Place(claim).below())
        self.parts = list(terms.subterms(terms.conjunction(claim, *samples.assumptions)))
        gap = claim.args[0] - claim.args[1]
        loose = _loose(self.question) if claim.op == "Eq" else ()
        self.needed = {name for name in loose if not point.is_indifferent(gap, name)}  # an edit has them

    def mends(self) -> Iterator[Mend]:
        if len(self.places) > _MOST_PLACES:
            return
        if self.claim.op != "Eq":  # many edits slacken a bound, so those that recall a premise come first
            stated = {x for premise in self.samples.assumptions for x in terms.subterms(premise) if x.args}
            stated = {x for x in stated.difference(terms.subterms(self.claim)) if x.free}
            above = {x.op for x in stated}
            recalled = (
                (place, edit)
                for place, edit in self._edits
                if edit.new in stated or (place.parent.op in above and place.in_parent(edit.new) in stated)
            )
            yield from (mend._replace(is_recalled=True) for mend in self._tried(recalled))
        yield from self._tried(self._constants())
        yield from self._tried(self._edits)

    def _tried(self, edits: Iterable[tuple[Place, Edit]]) -> Iterator[Mend]:
        for place, edit in edits:
            if self.samples.is_spent:
                return
            if self.point.fill(edit.new).holds(place.holed) and not self._annuls(place, edit.new):
                yield place.mend(edit)

    def _annuls(self, place: Place, new: Term) -> bool:
        """To turn a factor into v - v is only to drop its term."""
        inner = [(new, place), (place.in_parent(new), place.above)]
        sums = (x for x, at in inner if x.op in _SUMS and at and at.parent is not self.claim)
        return any(self.point.holds(terms.relation(x, "Eq", 0)) for x in sums)

    def _constants(self) -> Iterator[tuple[Place, Edit]]:
        """Each number, and then the factor 1 that is not written, solved for where the claim fails."""
        places = [x for x in self.places[::-1] if not x.is_index]  # a slip is likelier on the new side
        written = [x for x in places if x.part.op == "number" and x.part.value]
        unwritten = [x for x in places if x.part.op not in ("number", "neg") and x.is_summand]
        unwritten.sort(key=lambda x: x.is_hidden)
        near = {x.value for x in self.parts if x.op == "number"}
        for place in () if self.needed else (*written, *unwritten):
            is_written = place.part.op == "number"
            old = place.part.value if is_written else Fraction(1)
            values = {old * factor for factor in self._solved(place)}
            if self.claim.op != "Eq" or place.is_hidden or not values:  # the secant may cross a pole
                values |= {2 * old, old / 2, *([old + 1, old - 1, 4 * old, *near] if is_written else ())}
            if is_written and 0 in values and place.parent.op == "Eq":
                yield from [(place, Edit(Kind.CONSTANT, terms.ZERO))] * (
                    not any(x.name for x in self.claim.args)
                )
            for value in sorted((x for x in values - {old} if x * old > 0), key=partial(_ratio, old)):
                if not is_written:
                    yield place, _scaled(place.part, value)
                elif value == 1 and place.parent.op == "*":
                    yield place, Edit(Kind.CONSTANT, terms.ONE, how="without the factor {old}")
                elif value.denominator <= old.denominator or place.parent.op != "/":
                    yield place, Edit(Kind.CONSTANT, terms.number(value))

    def _solved(self, place: Place) -> Iterator[Fraction]:
        """The factor that makes the sides equal."""
        point, (left, right) = self.point, place.holed.args
        scope = point.outcomes(self.claim, {})[0]
        found = root(lambda x: point.fill(place.part, x).value(left, scope) - point.value(right, scope), 1.0)
        with suppress(*NO_VALUE):
            if found is not None:
                factor = Fraction(found.real).limit_denominator(64)
                if abs(factor - found) < 1e-7 and abs(factor) < 10_000:
                    yield factor

    @cached_property
    def _edits(self) -> list[tuple[Place, Edit]]:
        counts = Counter((x.parent, x.position) for x in self.places if x.is_index or x.parent.name)
        repeated = {(x.parent, x.position): x for x in self.places if counts[x.parent, x.position] > 1}
        copies = [Copies(x.part, x.above, x.position) for x in repeated.values()]
        edits = [
            (place, edit)
            for place in (*self.places[::-1], *copies)
            for edit in self._edits_at(place)
            if not self.needed or self.needed <= (edit.piece or Term("list", place.part, edit.new)).free
        ]
        return sorted(edits, key=lambda found: (found[1].kind, found[1].new.depth - found[0].part.depth))

    def _edits_at(self, place: Place) -> Iterator[Edit]:
        part = place.part
        if part.op in _PAIRS and (part.op != "log" or len(part.args) == 1):
            how = f"with {_PAIRS[part.op]} in place of {part.op}".replace("Real", "")
            yield Edit(Kind.OPERATOR, Term(_PAIRS[part.op], *part.args), how=how)
        if part.is_statement:
            return
        if place.is_index:
            if place.parent.op != "+":
                shifted = (terms.folded("+", part, terms.number(step)) for step in (1, -1, 2, -2))
                yield from (Edit(Kind.INDEX, new) for new in shifted)
            return
        if not self.needed:
            yield from self._signs_and_squares(place)
        if part.op in ("*", *_SUMS):
            kind, noun = (Kind.FACTOR, "factor") if part.op == "*" else (Kind.TERM, "term")
            for k, piece in enumerate(part.args):
                rest = (*part.args[:k], *part.args[k + 1 :])
                yield Edit(
                    kind,
                    Term(part.op, *rest) if rest[1:] else rest[0],
                    piece,
                    f"without the {noun} {{piece}}",
                )
        if part.op == "/":
            yield Edit(Kind.FACTOR, part.args[0], part.args[1], "without the division by {piece}")
        if place.is_summand:
            for piece in (x for x in self._factors if x is not part):
                yield Edit(Kind.FACTOR, piece * part, piece, "if {old} is multiplied by {piece}")
                yield Edit(Kind.FACTOR, part / piece, piece, "if {old} is divided by {piece}")
            yield from self._sums(part)
        is_whole_sum = place.parent is self.claim or not (
            place.parent.op in (*_SUMS, "neg") or part.op in _SCALING
        )
        if is_whole_sum and self.claim.op == "Eq":
            for piece in self._summands:
                yield Edit(Kind.TERM, part + piece, piece, "if {piece} is added to {old}")
                yield Edit(Kind.TERM, part - piece, piece, "if {piece} is subtracted from {old}")
        if part.op == "variable" and self.claim.op == "Eq":
            others = (terms.variable(name) for name in sorted(self.claim.free - part.free))
            yield from (Edit(Kind.LETTER, x) for x in others if (x.name, x.signature) in self.claim.symbols)

    def _signs_and_squares(self, place: Place) -> Iterator[Edit]:
        part = place.part
        if part.op == "neg" or (part.value < 0 and place.is_summand):
            yield Edit(Kind.SIGN, -part, how="with a plus sign before {new}")
        elif part.op == "*" and part.args[0].value < 0:
            rest = terms.multiply(-part.args[0], *part.args[1:])
            yield Edit(Kind.SIGN, rest, how="with a plus sign before {new}")
        elif place.is_summand and place.parent.op != "neg":
            yield Edit(Kind.SIGN, -part, how="with a minus sign before {old}")
        if part.op == "number":
            yield from [Edit(Kind.SQUARE, Term("sqrt", part))] * (part.value > 1)
        elif part.op == "sqrt" or (part.op == "**" and part.args[1].op == "number"):
            yield Edit(Kind.SQUARE, part.args[0])
        elif part.op != "neg" and part.name not in self.question.vectors:
            yield Edit(Kind.SQUARE, part**2)
            if place.parent.op != "**":
                yield Edit(Kind.SQUARE, Term("sqrt", part))

    def _sums(self, part: Term) -> Iterator[Edit]:
        for total in dict.fromkeys(x.part for x in self.places if x.part.op == "Sum"):
            index = total.args[1]
            loose = index.name.rstrip("'")  # an index gets a prime beside a free letter of its name
            if loose in part.free & self.claim.free and index.name not in part.free - {loose}:
                yield Edit(Kind.SUM, Term("Sum", terms.substitute(part, {loose: index}), *total.args[1:]))

    @cached_property
    def _factors(self) -> list[Term]:
        loose = (x for x in self.parts if x.name in self.needed)
        found = dict.fromkeys((*self._omitted(("*", "/")), *loose))
        return [x for x in found if x.depth <= 2 and x.name not in self.question.vectors][:_MOST_OMISSIONS]

    @cached_property
    def _summands(self) -> list[Term]:
        return self._omitted(_SUMS)[:_MOST_OMISSIONS]

    def _omitted(self, ops: tuple[str, ...]) -> list[Term]:
        """What is joined so in the claim or its premises, and may have been left out elsewhere."""
        found = (-x if x.op == "neg" else x for whole in self.parts if whole.op in ops for x in whole.args)
        return [x for x in dict.fromkeys(found) if x.free and self.needed <= x.free]


def _ratio(old: Fraction, new: Fraction) -> tuple[Fraction, Fraction]:
    return max(new / old, old / new), new


def _scaled(part: Term, factor: Fraction) -> Edit:
    how = f"divided by {1 / factor}" if factor.numerator == 1 else f"multiplied by {factor}"
    return Edit(Kind.CONSTANT, factor.numerator * part / factor.denominator, how=f"if {{old}} is {how}")
