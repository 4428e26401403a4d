"""Whether a counterexample shows that a step is wrong, and not just that it rests on what was not read.

It does for a closed step: one whose parts all have a theory, and whose letters are arbitrary or have ranges.
Any other step must be a near miss as well: a small edit must make it provable by the same argument.
"""

from contextlib import suppress

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term
from boundkit.notation.meaning.symbols import Context, Symbol
from boundkit.paper.verdicts.conditions import asserted, ranged
from boundkit.paper.verdicts.floats import NO_VALUE, Point, is_close
from boundkit.paper.verdicts.mends import Kind, Mend
from boundkit.paper.verdicts.samples import Samples


class Grounds:
    def __init__(self, samples: Samples, context: Context) -> None:
        self.samples, self.question = samples, samples.question
        self.claim = self.question.claim
        self.symbols = {name: context.of(letter) for name, letter in self.question.spellings}

    def gap(self) -> str:
        """Why the step is not closed, or the empty text."""
        question, claim = self.question, self.claim
        if question.doubts:
            return question.doubts[0]
        if about := self.subject():
            return about
        limited = ranged(question)
        shared = frozenset.intersection(*(side.free for side in claim.args)) if claim.args else claim.free
        for name in sorted(self._names_that_count()):
            symbol = self._symbol(name)
            if name in question.unknown:
                return f"nothing is known of {name}"
            if symbol.described:
                return f"it may rest on what the text says of {name}"
            if symbol.arbitrary:
                continue
            if name in question.functions and not symbol.stated:
                return f"{name} is taken for a function, of which nothing is known"
            if name in (*question.random, *question.events) and not symbol.stated:
                return f"the law of {name} is not known"
            if name not in limited and name not in shared and claim.op == "Eq" and name in claim.free:
                return f"{name} is on one side only, and may stand for something"
        return ""

    def is_telling(self, mend: Mend) -> bool:
        """Whether no true step would be mended so, short of a fact that makes it pointless to write."""
        left, right = mend.claim.args
        if mend.kind is Kind.DIRECTION:  # the other half of an equation is a step of its own
            stated = (x for premise in self.question.assumptions for x in asserted(premise))
            return mend.new.op[0] != mend.old.op[0] and not any({left, right} == set(x.args) for x in stated)
        if mend.kind in (Kind.LETTER, Kind.TERM):  # two letters may be equal, and a term may vanish
            return False
        if mend.claim.op != "Eq":  # a sign that was not read may give a <= 2a
            return not self.samples.bears_out(Term("Eq", left, right))
        if mend.kind in (Kind.CONSTANT, Kind.SIGN) and not mend.is_hidden:
            return True
        changed = set(terms.subterms(mend.old)) ^ set(terms.subterms(mend.new))
        may_be_one = any(x.name and not self._is_plain(x) for x in changed) and mend.kind is Kind.FACTOR
        return not may_be_one and _shape(left) != _shape(right)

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

    def _names_that_count(self) -> set[str]:
        """Those that do not cancel between the sides, and those that they are defined or bounded by."""
        point = self.samples.failure(self.claim)
        names = {x for x in self.claim.free if not (point and self._cancels(x, point))}
        relations = [x for premise in self.question.assumptions for x in asserted(premise)]
        count = 0
        while count < len(names):
            count = len(names)
            for part in relations:
                if part.op in terms.RELATIONS and any(
                    x.name in names for x in part.args[: 1 + (part.op != "Eq")]
                ):
                    names |= part.free & self._free
        return names

    @property
    def _free(self) -> frozenset[str]:
        return terms.conjunction(self.claim, *self.question.assumptions).free

    def _cancels(self, name: str, point: Point) -> bool:
        if self.claim.op not in terms.RELATIONS or not point.is_faithful:
            return False
        gap, values = self.claim.args[0] - self.claim.args[1], dict(point.values)
        with suppress(*NO_VALUE):
            try:
                before = point.value(gap, {})
                for place, key in enumerate(key for key in values if key[0] == name):
                    point.put(
                        key,
                        values[key] * (1.3 + place / 10) + 0.1
                        if isinstance(values[key], float | complex)
                        else values[key] + 1,
                    )
                return is_close(before, point.value(gap, {})) and any(key[0] == name for key in values)
            finally:
                point.values = values | {key: x for key, x in point.values.items() if key not in values}
                point.forget()
        return False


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
