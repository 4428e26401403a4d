"""Whether a counterexample shows that a step is wrong, and not just that it rests on what was not read.

It does for a closed step: one whose parts all have a theory, and whose letters are arbitrary or have ranges.
Any other step must be a near miss as well: a small edit must make it provable by the same argument.
"""

import re
from collections.abc import Iterable
from functools import cached_property
from itertools import islice

from boundkit.kernel.language import terms
from boundkit.kernel.language.claims import MEANS
from boundkit.kernel.language.terms import Term
from boundkit.notation.meaning.symbols import Context, Symbol
from boundkit.notation.phrases import uncancelled
from boundkit.paper.verdicts.conditions import COUNTING_LETTERS, asserted, ranged
from boundkit.paper.verdicts.floats import NO_VALUE
from boundkit.paper.verdicts.mends import Kind, Mend, mends
from boundkit.paper.verdicts.samples import Samples

_MAY_VANISH = frozenset({"Inner", "Gradient", "Sum", "VectorSum", *MEANS})
_WORD = re.compile(r"(?:\\\w+\{)*[A-Za-z]{2}|C\b")
_LITTLE = 8  # parts of a side


class Grounds:
    def __init__(self, samples: Samples, context: Context, written: Term | None = None) -> None:
        """The samples may be of another form of the step than the `written` one."""
        self.samples, self.question = samples, samples.question
        self.claim = self.question.claim
        self.written = written or self.claim
        self.symbols = {name: context.of(letter) for name, letter in self.question.spellings}
        # What the user says of a letter is taken to be all there is to say.
        self.known = {name for name, x in self.symbols.items() if x.declared or x.fully_stated}

    @cached_property
    def gap(self) -> str:
        """Why the step is not closed, or the empty text."""
        question = self.question
        if question.doubts:
            return question.doubts[0]
        if about := self.subject():
            return about
        for name in sorted(self._names_that_count):
            symbol = self._symbol(name)
            if name in question.unknown:
                return f"nothing is known of {name}"
            if symbol.described:
                return f"it may rest on what the text says of {name}"
            is_open = symbol.stated or symbol.arbitrary or name in self.known
            if name in question.functions and not is_open:
                return f"{name} is taken for a function, of which nothing is known"
            if name in (*question.random, *question.events) and not (is_open or name in self._defined):
                return f"the law of {name} is not known"
        return self._particular_set() or self._recurrence() or self._constraint()

    def _particular_set(self) -> str:
        """The kernel takes a set for any finite one, whatever is said of it as a whole."""
        letters = dict(self.question.spellings)
        spoken_of = {letters[name] for name in self.question.unknown & letters.keys()}
        for name in self.question.sets:
            symbol, is_only_supposed = self._symbol(name), name not in self.claim.free
            is_open = symbol.stated or symbol.arbitrary or not is_only_supposed
            is_property = self.claim.op == "In" and not is_only_supposed  # as that it is convex
            if symbol.made_of is not None or letters.get(name) in spoken_of or is_property or not is_open:
                return f"it may rest on what the elements of {name} are"
        return ""

    def _recurrence(self) -> str:
        """`w[t + 1] <= 2*w[t]` says something of w."""
        if self.claim.op not in terms.RELATIONS or self.claim.ops & terms.BINDERS:
            return ""
        left, right = ({x for x in terms.subterms(side) if x.op == "entry"} for side in self.claim.args)
        loose = self._names_that_count.difference(*(x.free for x in self.question.premises if x))
        for name in sorted(loose.intersection(x.name for x in left ^ right)):
            if not (self._symbol(name).arbitrary or name in self.known):
                return f"it may say something of the sequence {name}"
        return ""

    def _constraint(self) -> str:
        """`m g <= D sqrt(m)` ties D to the others, where a law would have its letters on both sides."""
        if self.claim.op not in terms.RELATIONS:
            return ""
        left, right = (self._with_parts(side.free) for side in self.claim.args)
        names = self._names_that_count - self._defined
        if len(names) > 1 and any(names <= x.free for _, x in self._limits if x.op != "Eq"):
            return ""  # a hypothesis has tied them already
        # Beside q = 1 - p, an equation in both p and q is no equation for p.
        limited = ranged(self.question) | (self.claim.free if self.claim.free & self._defined else set())
        calls = (x for x in terms.subterms(self.claim) if x.op == "call" and self._symbol(x.name).declared)
        for name in sorted((left ^ right) & names.difference(self.known, *(x.free for x in calls))):
            if len(names) > 1 or (self.claim.op == "Eq" and name not in limited):
                return f"{name} is on one side only, so this may say something of it"
        return ""

    @property
    def has_near_misses(self) -> bool:
        """O(n) has any constant, and E[V] = E[W] turns on their laws and not on how the two are written."""
        are_laws = all(x.op in ("Expectation", "Variance") and x.args[0].name for x in self.claim.args)
        is_order = any(doubt.endswith("hides a constant") for doubt in self.question.doubts)
        return not (is_order or (are_laws and self.claim.op == "Eq"))

    @cached_property
    def is_about_a_sign(self) -> bool:
        """Whether it is a bound that sets a name against a number, or says that one term is not negative."""
        return self.claim.op != "Eq" and (is_range(self.claim) or len(uncancelled(self.claim)) == 1)

    def is_telling(self, mend: Mend) -> bool:
        """Whether no true step would be mended so, short of a fact that makes it pointless to write."""
        if mend.kind is Kind.DIRECTION:
            return mend.new.op[0] != mend.old.op[0] and self._is_telling_of_a_turn(mend.claim)
        if mend.kind is Kind.SIGN and mend.is_hidden and not self.written.ops.isdisjoint(MEANS):
            return False  # a law may be symmetric
        if mend.is_idle or mend.kind is Kind.LETTER:  # two letters may be equal
            return False
        if mend.claim.op != "Eq":
            return self._is_telling_of_a_bound(mend)
        if self.question.random and terms.ZERO in self.claim.args:  # a mean may vanish
            return False
        if mend.piece and self._may_be_neutral(mend.piece, mend.kind):
            return False
        is_power = _exponents(mend.claim) != _exponents(self.claim)  # x**2 = x holds of 0 and 1
        if mend.kind in (Kind.CONSTANT, Kind.SIGN) and not (mend.is_hidden or is_power):
            return True
        is_of_counts = self.written.free <= COUNTING_LETTERS.intersection(self.question.integers)
        return mend.kind in (Kind.SUM, Kind.OPERATOR) or is_of_counts or not self._is_symmetry(mend)

    def _is_telling_of_a_turn(self, turned: Term) -> bool:
        """The other half of an equation is a step of its own, and so is that a term vanishes."""
        stated = (x for premise in self.question.assumptions for x in asserted(premise))
        rest = uncancelled(turned)
        if any(set(turned.args) == set(x.args) for x in stated) or (len(rest) == 1 and "call" in rest[0].ops):
            return False
        return self.claim is self.written or not self._is_parted(turned)  # or a rewrite has lost a side

    def _may_be_neutral(self, piece: Term, kind: Kind) -> bool:
        """A term may be 0 and a factor 1, but a step that relied on that would be rid of it on one side."""
        symbols = {x for x in terms.subterms(piece) if x.name in piece.free}
        is_summed = not piece.free <= self.written.free or not piece.free.isdisjoint(self.question.random)
        if kind is Kind.TERM and is_summed and not self.written.ops.isdisjoint(_MAY_VANISH):
            return True  # its sum or its mean may be 0
        stays = all(symbols.issubset(terms.subterms(side)) for side in self.claim.args)
        is_plain = all(map(self._is_plain, symbols)) and (kind is Kind.FACTOR or self.claim.op == "Eq")
        return not (stays or is_plain) or not piece.ops.isdisjoint(_MAY_VANISH)

    def _is_symmetry(self, mend: Mend) -> bool:
        """Whether the step says just that one edit makes no difference, as f(-x) = f(x) does."""
        is_little = all(len(list(terms.subterms(side))) <= _LITTLE for side in self.written.args)
        may_be_felt = mend.kind in (Kind.CONSTANT, Kind.INDEX) or not mend.is_hidden
        is_written = self.claim is self.written or not self.written.ops.isdisjoint(MEANS)
        is_evident = is_little and mend.is_hidden
        return (is_evident or (is_written and (is_little or not may_be_felt))) and self._is_copy

    def _is_telling_of_a_bound(self, mend: Mend) -> bool:
        """Unread facts may give p <= 1/2, a <= 2a, a - b > 0, or a known bound at other values."""
        left, right = mend.claim.args
        if (
            self.is_about_a_sign
            or is_range(mend.claim)
            or (not (left.free and right.free) and mend.kind is not Kind.CONSTANT)
        ):
            return False
        if mend.piece and self._may_be_neutral(mend.piece, mend.kind):
            return False
        if mend.is_recalled:
            return mend.kind is not Kind.INDEX and self._is_sharp(mend)
        if mend.kind is Kind.SQUARE and mend.old.name in self.question.random:  # it may be 0 or 1
            return False
        if mend.kind is Kind.TERM or (mend.kind is Kind.SIGN and not mend.old.free):
            return False
        if mend.piece in mend.old.args:  # a factor that is there may be at least 1
            return False
        if left.free and right.free and self._is_parted(mend.claim):
            return False
        return not self.samples.bears_out(Term("Eq", left, right)) and self._is_sharp(mend)

    def _is_parted(self, bound: Term) -> bool:
        """Whether one number lies between its sides at all the points, as 1 does in P(A) <= exp(t**2)."""
        small, large = terms.ordered(bound)
        points = [point for point in self.samples if point.holds(bound)]
        try:
            return max(x.value(small, {}) for x in points) <= min(x.value(large, {}) for x in points)
        except NO_VALUE:
            return True

    @cached_property
    def _is_copy(self) -> bool:
        """Whether it says just that one edit makes no difference, as f(-x) = f(x) does."""
        return any(_shape(x.claim.args[0]) == _shape(x.claim.args[1]) for x in islice(mends(self.samples), 8))

    def _is_sharp(self, mend: Mend) -> bool:
        """Whether the mended bound is somewhere much nearer to equality than to the one that was written."""
        old, new = (x.args[0] - x.args[1] for x in (self.claim, mend.claim))
        return any(
            point.holds(Term("<", 3 * Term("Abs", new), Term("Abs", new - old))) for point in self.samples
        )

    def _is_plain(self, symbol: Term) -> bool:
        """A letter, but not C or a word such as "const", which authors drop at will."""
        letter = dict(self.question.spellings).get(symbol.name, symbol.name)
        is_letter = symbol.op in ("variable", "entry") and not _WORD.match(letter)
        return is_letter and symbol.name not in (*self.question.unknown, *self.question.random)

    def _symbol(self, name: str) -> Symbol:
        return self.symbols.get(name, Symbol())

    def subject(self) -> str:
        """`err <= bound` says something of err, and `Sum(w[i]) = 1` of w; neither is meant for all values."""
        links = terms.conjuncts(self.claim)
        is_range = len(links) > 1 and links[-1].op in ("<", "<=")
        is_value = self.claim.op == "Eq" and not self.claim.args[1].free
        letter = links[-1].args[0] if is_range or is_value else terms.ZERO
        if letter.op == "variable" and not (letter.name in self._defined or letter.name in self.known):
            return f"it may give {letter.name} a value or a range"
        if self.claim.op not in terms.RELATIONS:
            return ""
        tied = frozenset[str]().union(*(x.free for x in filter(None, self.question.premises)))
        tied |= {name for name, symbol in self.symbols.items() if symbol.arbitrary}
        for side, other in (self.claim.args, self.claim.args[::-1]):
            if side.free and side.free.isdisjoint(other.free | tied) and (other.free or _is_about(side)):
                return f"it is a statement about {min(side.free)}, which is not defined"
            if other is terms.ZERO and self.claim.op == "Eq" and not side.free <= tied:
                return "it may be an equation to be solved"
        return ""

    @cached_property
    def _limits(self) -> list[tuple[Term, Term]]:
        """Each name that a premise defines or bounds, with that premise."""
        stated = [x for premise in self.question.assumptions for x in asserted(premise)]
        relations = [x for x in stated if x.op in terms.RELATIONS]
        # A law is all there is to say of one variable. Two may be independent in words that were not read.
        random = self.claim.free.intersection((*self.question.random, *self.question.events))
        laws = (x for x in stated if x.op == "Distributed" and x.args[0].op == "variable")
        relations += [Term("Eq", *x.args) for x in laws if x.args[0].free == random]
        return [(side, x) for x in relations for side in x.args[: 1 if x.op == "Eq" else 2] if side.name]

    @property
    def _defined(self) -> set[str]:
        return {side.name for side, relation in self._limits if relation.op == "Eq"}

    def _with_parts(self, names: Iterable[str]) -> set[str]:
        """With the names that they are defined or bounded by."""
        free = terms.conjunction(self.claim, *self.question.assumptions).free
        found, count = set(names), 0
        while count < len(found):
            count = len(found)
            found.update(*[relation.free & free for side, relation in self._limits if side.name in found])
        return found

    @cached_property
    def _names_that_count(self) -> set[str]:
        """Those that do not cancel between the sides."""
        left_over = Term("list", *uncancelled(self.claim)).free
        point = self.samples.failure(self.claim) if self.claim.op in terms.RELATIONS else None
        if point is None or not point.is_faithful:
            return self._with_parts(left_over)
        gap = self.claim.args[0] - self.claim.args[1]
        names = (name for name in left_over if not point.is_indifferent(gap, name))
        return self._with_parts(names)


def is_range(claim: Term) -> bool:
    """Whether it sets a name against a number."""
    return claim.op in terms.RELATIONS and any(
        x.name and not y.free for x, y in (claim.args, claim.args[::-1])
    )


def _exponents(claim: Term) -> set[Term]:
    return {x.args[1] for x in terms.subterms(claim) if x.op == "**"}


def _is_about(side: Term) -> bool:
    """Whether it is a name, or the size, the sum or the mean of one, and no formula in it."""
    return bool(side.name) or not side.ops.isdisjoint(
        ("Sum", "Norm", "Abs", "Size", "Expectation", "Probability", "call")
    )


def _shape(term: Term) -> object:
    """The same for terms that differ only in the order of their summands and factors."""
    if term.op == "**" and term.args[1] is terms.ONE:
        return _shape(term.args[0])
    if term.op in ("+", "*"):
        return term.op, frozenset(map(_shape, term.args))
    return term.op, term.name, term.value, tuple(map(_shape, term.args))
