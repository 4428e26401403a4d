"""Whether a counterexample shows that a step is wrong, and not just that it rests on what was not read.

It does for a closed step: one whose parts all have a theory, and whose letters are arbitrary or have ranges.
Any other step must be a near miss as well: a small edit must make it provable by the same argument.
"""

from collections.abc import Iterable
from functools import cached_property
from itertools import islice

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term
from boundkit.notation.meaning.symbols import Context, Symbol
from boundkit.paper.verdicts.conditions import asserted, ranged
from boundkit.paper.verdicts.mends import Kind, Mend, mends
from boundkit.paper.verdicts.samples import Samples


class Grounds:
    def __init__(self, samples: Samples, context: Context) -> None:
        self.samples, self.question = samples, samples.question
        self.claim = self.question.claim
        self.symbols = {name: context.of(letter) for name, letter in self.question.spellings}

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
            if name in question.functions and not (symbol.stated or symbol.arbitrary):
                return f"{name} is taken for a function, of which nothing is known"
            if name in (*question.random, *question.events) and not (symbol.stated or symbol.arbitrary):
                return f"the law of {name} is not known"
        return self._constraint()

    def _constraint(self) -> str:
        """`m g <= D sqrt(m)` ties D to the others, where a law would have its letters on both sides."""
        if self.claim.op not in terms.RELATIONS:
            return ""
        left, right = (self._with_parts(side.free) for side in self.claim.args)
        names = self._names_that_count - self._defined
        limited = ranged(self.question)
        for name in sorted((left ^ right) & names):
            if len(names) > 1 or (self.claim.op == "Eq" and name not in limited):
                return f"{name} is on one side only, so this may say something of it"
        return ""

    def is_telling(self, mend: Mend) -> bool:
        """Whether no true step would be mended so, short of a fact that makes it pointless to write."""
        left, right = mend.claim.args
        if mend.kind is Kind.DIRECTION:  # the other half of an equation is a step of its own
            stated = (x for premise in self.question.assumptions for x in asserted(premise))
            return mend.new.op[0] != mend.old.op[0] and not any({left, right} == set(x.args) for x in stated)
        if mend.kind in (Kind.LETTER, Kind.TERM):  # two letters may be equal, and a term may vanish
            return False
        if mend.claim.op != "Eq":  # facts that were not read may give p <= 1/2, a <= 2a or a - b > 0
            return (
                not is_range(mend.claim)
                and not self.samples.bears_out(Term("Eq", left, right))
                and self._is_sharp(mend)
            )
        powers = ({x.args[1] for x in terms.subterms(y) if x.op == "**"} for y in (self.claim, mend.claim))
        if any(x.random and x.described for x in self.symbols.values()) and (
            mend.kind is Kind.SQUARE or len({*map(frozenset, powers)}) > 1
        ):
            return False  # two moments of a sign, or of an indicator, are equal
        if mend.kind in (Kind.CONSTANT, Kind.SIGN) and not mend.is_hidden:
            return True
        changed = set(terms.subterms(mend.old)) ^ set(terms.subterms(mend.new))
        may_be_one = any(x.name and not self._is_plain(x) for x in changed) and mend.kind is Kind.FACTOR
        return not may_be_one and not self._is_copy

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
        name = symbol.name
        return symbol.op == "variable" and name not in (*self.question.unknown, *self.question.random)

    def _symbol(self, name: str) -> Symbol:
        return self.symbols.get(name, Symbol())

    def subject(self) -> str:
        """`err <= bound` says something of err, and `Sum(w[i]) = 1` of w; neither is meant for all values."""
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
        stated = (x for premise in self.question.assumptions for x in asserted(premise))
        relations = [x for x in stated if x.op in terms.RELATIONS]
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
        point = self.samples.failure(self.claim) if self.claim.op in terms.RELATIONS else None
        if point is None or not point.is_faithful:
            return self._with_parts(self.claim.free)
        gap = self.claim.args[0] - self.claim.args[1]
        names = (name for name in self.claim.free if not point.is_indifferent(gap, name))
        return self._with_parts(names)


def is_range(claim: Term) -> bool:
    """Whether it sets a name against a number."""
    return claim.op in terms.RELATIONS and any(
        x.name and not y.free for x, y in (claim.args, claim.args[::-1])
    )


def _is_about(side: Term) -> bool:
    """Whether it is a name, or the size, the sum or the mean of one, and no formula in it."""
    return bool(side.name) or not side.ops.isdisjoint(
        ("Sum", "Norm", "Abs", "Size", "Expectation", "Probability", "call")
    )


def _shape(term: Term) -> object:
    """The same for terms that differ only in the order of their summands and factors."""
    if term.op in ("+", "*"):
        return term.op, frozenset(map(_shape, term.args))
    return term.op, term.name, term.value, tuple(map(_shape, term.args))
