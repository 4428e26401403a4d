"""Gather a side under one sum, mean or extreme: 2 E[X] + E[Y] is E[2 X + Y]."""

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import ZERO, Term, relation
from boundkit.notation import phrases
from boundkit.notation.meaning.chance.guesses import is_steady
from boundkit.notation.meaning.sorts import sort_of
from boundkit.notation.meaning.symbols import Sort
from boundkit.notation.phrases import binder_of
from boundkit.paper.argument.places import Scope, drawn_letters
from boundkit.paper.argument.shapes import may_run_apart, same

_MEANS = frozenset({"mean", "mean over"})
_EXTREMES = frozenset({"sup", "inf", "max", "min"})
_GATHERING = _MEANS | _EXTREMES | {"sum"}
_ARITHMETIC = ("+", "neg", "*", "/")


def gathered(claim: Term, scope: Scope) -> tuple[Term, list[Term]] | None:
    """The claim with each side under the same binder, and the signs that this needs."""
    if not all(map(_outer_binders, claim.args)):
        return None
    for model in _outer_binders(claim.args[0]):
        gathering = _Gathering(model, scope)
        left, right = (gathering.body(side) for side in claim.args)
        if left and right:
            return Term(claim.op, _with_body(model, left), _with_body(model, right)), gathering.debts
    return None


def _outer_binders(side: Term) -> list[Term]:
    if side.op in (*_ARITHMETIC, "exp", "**"):
        return [binder for part in side.args for binder in _outer_binders(part)]
    return [side] if side.op in _GATHERING else []


def _with_body(model: Term, body: Term) -> Term:
    if model.op in phrases.BINDERS:
        return binder_of(model)._replace(body=body).phrase
    return Term(model.op, model.args[0], body, *model.args[2:])


class _Gathering:
    def __init__(self, model: Term, scope: Scope) -> None:
        self.model, self.scope = model, scope
        self.letters = binder_of(model).letters if model.op in phrases.BINDERS else ()
        self.debts: list[Term] = []

    def body(self, side: Term) -> Term | None:
        """What stands under the model's binder, if the side can be written so."""
        is_linear = self.model.op not in _EXTREMES
        if side.op == self.model.op:
            return self._own_body(side)
        if side.op == "exp" and not is_linear:  # it is increasing and continuous
            inner = self.body(side.args[0])
            return inner and Term("exp", inner)
        if side.op == "**" and side.args[0].op == "E":
            return self.body(Term("exp", side.args[1]))
        if side.op not in _ARITHMETIC or (side.op == "neg" and not is_linear):
            return None
        bodies = [self.body(part) for part in side.args]
        others = [part for part, body in zip(side.args, bodies, strict=True) if body is None]
        count = len(bodies) - len(others)
        if (
            not count
            or (count > 1 and not (side.op == "+" and is_linear))
            or not all(map(self._is_constant, others))
        ):
            return None
        if (side.op == "/" and bodies[1]) or (side.op == "+" and others and self.model.op == "sum"):
            return None
        if side.op in ("*", "/") and not is_linear:
            self.debts.append(relation(terms.multiply(*others), ">=", 0))
        parts = [body or part for part, body in zip(side.args, bodies, strict=True)]
        return (
            {"+": terms.add, "*": terms.multiply}[side.op](*parts)
            if side.op in "+*"
            else Term(side.op, *parts)
        )

    def _own_body(self, side: Term) -> Term | None:
        if not same(_with_body(side, ZERO), _with_body(self.model, ZERO), self.scope.context):
            return None
        if not self.letters:  # a mean, or sup A
            return None if side.op in phrases.BINDERS or side.args[1].op == "given" else side.args[1]
        if may_run_apart(binder_of(side), binder_of(self.model)):
            return None
        _, letters, _, body = binder_of(side)
        if body.op == "given" or any(letter.name in side.free for letter in self.letters):
            return None
        return terms.substitute(body, {x.name: y for x, y in zip(letters, self.letters, strict=True)})

    def _is_constant(self, part: Term) -> bool:
        """A letter may depend on the outcome, or on a bound letter that the body does not show."""
        context = self.scope.context
        if sort_of(part, context) is not Sort.NUMBER or any(x.name in part.free for x in self.letters):
            return False
        if self.model.op == "mean" and part.free & drawn_letters(self.model):
            return False
        is_shown = self.letters and {x.name for x in self.letters} <= binder_of(self.model).body.free
        return bool(is_shown and self.model.op not in _MEANS) or is_steady(part, context, self.scope.bound)
