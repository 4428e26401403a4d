"""The parts of a phrase, each with the binders that stand over it."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import TRUE, Term
from boundkit.notation import phrases
from boundkit.notation.meaning.sorts import CALLS, inside
from boundkit.notation.meaning.symbols import Context
from boundkit.notation.phrases import DERIVATIVES, DRESSINGS, Binder, binder_of, head_of, letter_of


class Scope(NamedTuple):
    context: Context
    binders: tuple[Binder, ...] = ()  # the outermost first
    varying: frozenset[str] = frozenset()  # the letters that a derivative is taken in
    drawn: frozenset[str] | None = None  # inside a mean: the letters of its subscript

    @property
    def bound(self) -> frozenset[str]:
        return frozenset(letter.name for binder in self.binders for letter in binder.letters)

    @property
    def conditions(self) -> list[Term]:
        return [part for binder in self.binders for part in limits_of(binder)]

    def under(self, binder: Binder) -> Scope:
        """What an outer binder says of a letter that is bound anew does not hold in there."""
        names = {letter.name for letter in binder.letters}
        outer = (x._replace(condition=TRUE) if names & x.condition.free else x for x in self.binders)
        scope = self.averaging() if binder.op in phrases.MEANS else self
        return scope._replace(context=inside(binder, self.context), binders=(*outer, binder))

    def averaging(self, drawn: frozenset[str] = frozenset()) -> Scope:
        return self._replace(drawn=drawn.union(self.drawn or ()))

    def closed(self, statement: Term, binders: Sequence[Binder]) -> Term:
        """The statement for all values that these binders, other than its own, give its letters."""
        own = {(binder.letters, binder.condition) for binder in self.binders}
        for binder in reversed(binders):
            is_own = (binder.letters, binder.condition) in own
            if not is_own and any(letter.name in statement.free for letter in binder.letters):
                condition = terms.conjunction(*limits_of(binder))
                statement = Binder("for all", binder.letters, condition, statement).phrase
        return statement


def may_be_mean(phrase: Term) -> bool:
    """E[X] and P(A) are calls until they are lowered."""
    return phrase.op in CALLS and letter_of(head_of(phrase).name) in ("E", "P")


def drawn_letters(mean: Term) -> frozenset[str]:
    """Those of its subscripts, less the n of x_1, ..., x_n."""
    parts = list(phrases.parts_of(mean.args[2:]))
    counts = (end.free for part in parts if part.op == "range" for end in part.args[1:])
    return frozenset[str]().union(*(part.free for part in mean.args[2:])).difference(*counts)


def limits_of(binder: Binder) -> list[Term]:
    """What holds of its letters in its body. A law, a limit point and an integral's ends say too little."""
    parts = terms.conjuncts(binder.condition)
    return [part for part in parts if part is not TRUE and part.op not in (r"\sim", r"\to", "between")]


def changed(phrase: Term, scope: Scope, change: Callable[[Term, Scope], Term | None]) -> Term:
    """With the outermost parts for which `change` has an answer replaced by it."""
    return change(phrase, scope) or _changed_inside(phrase, scope, change)


def _changed_inside(phrase: Term, scope: Scope, change: Callable[[Term, Scope], Term | None]) -> Term:
    if not phrase.args or phrase.op in terms.BINDERS:  # the kernel's own, as in an option
        return phrase
    if phrase.op in phrases.BINDERS:
        binder = binder_of(phrase)
        condition = changed(binder.condition, scope.under(binder._replace(condition=TRUE)), change)
        binder = binder._replace(condition=condition)
        return binder._replace(body=changed(binder.body, scope.under(binder), change)).phrase
    first, *others = phrase.args
    if phrase.op in DERIVATIVES:
        varying = scope.varying.union(*(arg.free for arg in others))
        return (
            Term(phrase.op, changed(first, scope._replace(varying=varying), change), *others)
            if others
            else phrase
        )
    if phrase.op in phrases.MEANS:
        return Term(
            phrase.op, first, changed(others[0], scope.averaging(drawn_letters(phrase)), change), *others[1:]
        )
    scope = scope.averaging() if may_be_mean(phrase) else scope
    # The letter in x_i or in f(x) need not be what x or f is alone.
    first = (_changed_inside if phrase.op in DRESSINGS else changed)(first, scope, change)
    return Term(phrase.op, first, *(changed(arg, scope, change) for arg in others))


def places(phrase: Term, scope: Scope) -> Iterator[tuple[Term, Scope]]:
    """Outer ones first."""
    found: list[tuple[Term, Scope]] = []
    changed(phrase, scope, lambda part, where: found.append((part, where)))
    return iter(found)
