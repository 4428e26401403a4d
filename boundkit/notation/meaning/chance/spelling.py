r"""Every spelling of a mean in one form: op(head, body or given(body, list), scripts...).

Plain E[X] and P(X > t) become means, and \Pr(x), which holds no event, becomes an unknown function.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import TRUE, Term
from boundkit.notation import phrases
from boundkit.notation.meaning.chance import events
from boundkit.notation.meaning.sorts import ARRAYS, CALLS, SET_OPERATIONS
from boundkit.notation.meaning.survey import INDEX_LETTERS
from boundkit.notation.meaning.symbols import Context, Sort, Symbol
from boundkit.notation.phrases import Binder, binder_of, font_of, head_of, letter_of, members

ANY_HEAD = terms.variable(r"\mathrm{E}")
_CLAIM_TEXT = {"Expectation": "mean", "Probability": "chance", "Variance": "variance"}
_CLAIM_TEXT |= {"Covariance": "covariance"}
_OF_EVENTS = {*phrases.STATEMENTS, *SET_OPERATIONS, "union", "intersection"}


class Mean(NamedTuple):
    op: str
    head: Term
    body: Term
    given: tuple[Term, ...] = ()
    scripts: tuple[Term, ...] = ()

    @property
    def phrase(self) -> Term:
        inside = Term("given", self.body, Term("list", *self.given)) if self.given else self.body
        return Term(self.op, self.head, inside, *self.scripts)


def mean_of(phrase: Term) -> Mean:
    head, inside, *scripts = phrase.args
    body, *given = inside.args if inside.op == "given" else (inside,)
    return Mean(phrase.op, head, body, tuple(x for part in given for x in members(part)), tuple(scripts))


def places(phrase: Term, binders: tuple[Binder, ...] = ()) -> Iterator[tuple[Term, tuple[Binder, ...]]]:
    """Each part, outer ones first, with the binders round it."""
    yield phrase, binders
    if phrase.op in phrases.BINDERS:
        binder = binder_of(phrase)
        yield from places(binder.condition, (*binders, binder))
        yield from places(binder.body, (*binders, binder))
    else:
        for arg in phrase.args:
            yield from places(arg, binders)


def looks_random(name: str) -> bool:
    return letter_of(name) in ("U", "V", "W", "X", "Y", "Z") and font_of(name) not in ("mathcal", "mathbb")


def may_hold_means(phrase: Term) -> bool:
    letters = {letter_of(name) for name in phrase.free}
    return bool(phrase.ops & {*phrases.MEANS, *_CLAIM_TEXT, "indicator"} or letters & {"E", "P", "p", "Q"})


def explicit(wholes: Sequence[Term], context: Context) -> tuple[list[Term], Context]:
    """The context has the letters that their use shows to be events."""
    spelling = _Spelling(wholes, context)
    found = [spelling.visit(whole, frozenset()) for whole in wholes]
    new = spelling.new | {name: replace(context.of(name), sort=Sort.EVENT) for name in spelling.events}
    found = [phrases.rewritten(x, spelling.between_events) for x in found] if spelling.events else found
    return found, context_with(context, new)


def context_with(context: Context, symbols: dict[str, Symbol]) -> Context:
    return replace(context, symbols={**context.symbols, **symbols}) if symbols else context


def alike(context: Context, old: str, new: str, **changes: bool | None) -> dict[str, Symbol]:
    """The symbols of a letter that has the sorts of another."""
    scripted = {new + mark: context.of(old + mark) for mark in ("_", "__") if old + mark in context.symbols}
    return scripted | {new: replace(context.of(old), **changes)}  # type: ignore[arg-type]


class _Spelling:
    def __init__(self, wholes: Sequence[Term], context: Context) -> None:
        self.context, self.events, self.new = context, set[str](), dict[str, Symbol]()
        parts = list(phrases.parts_of(wholes))
        self.sets = {head_of(x.args[-1]).name for x in parts if x.op in (r"\in", r"\notin", "Size")}
        calls = [part for part in parts if part.op in CALLS]
        self.means = {head_of(call) for call in calls if self._shows_a_mean(call)}
        self.chances = {head_of(call) for call in calls if self._shows_a_chance(call)}

    def _is_operator(self, call: Term, letters: tuple[str, ...]) -> bool:
        head, said = head_of(call), self.context.of(head_of(call).name)
        is_direct = call.args[0] is head or (call.args[0].op == "subscript" and call.args[0].args[0] is head)
        is_plain = head.name in letters and not said.declared and said.sort not in (*ARRAYS, Sort.SET)
        return is_direct and is_plain

    def _shows_a_mean(self, call: Term) -> bool:
        if not self._is_operator(call, ("E",)) or len(call.args) != 2:
            return False
        inside = call.args[1].free
        if call.op == "apply[]":
            return any(letter_of(name) not in INDEX_LETTERS for name in inside)
        return any(self.context.of(name).random for name in inside) and not self.context.of("E").stated

    def _shows_a_chance(self, call: Term) -> bool:
        first = call.args[1].args[0] if call.args[1:] and call.args[1].op == "given" else call.args[-1]
        first = first.args[0] if first.op in ("{,}", "list") and first.args else first
        is_event = first.op in _OF_EVENTS or self.context.of(head_of(first).name).sort is Sort.EVENT
        is_event |= call.op == "apply[]" and head_of(call).name == "P" and _is_capital(first)
        return is_event and self._is_operator(call, ("P", "Q", "p") if first.is_statement else ("P", "Q"))

    def visit(self, phrase: Term, bound: frozenset[str]) -> Term:
        if (mean := self._mean(phrase)) is not None:
            return self._tidied(mean, phrase, bound)
        if phrase.op in terms.BINDERS:
            bound |= phrase.args[1].free
        if phrase.op == "apply" and phrase.args[0].op == "indicator" and len(phrase.args) == 2:
            phrase = Term("indicator", Term(r"\in", phrase.args[1], *phrase.args[0].args))
        phrase = terms.rebuild(phrase, lambda arg: self.visit(arg, bound))
        if phrase.op == "indicator" and (statement := self._event(phrase.args[0], bound)):
            return Term("indicator", statement)
        return phrase

    def _mean(self, phrase: Term) -> Mean | None:
        op, args = phrase.op, phrase.args
        if op in ("mean over", "chance over"):
            _, letters, condition, body = binder_of(phrase)
            alone = [Term(r"\sim", x) for x in letters if x.name not in condition.free]
            scripts = [*alone, *(x for x in terms.conjuncts(condition) if x is not TRUE)]
            return mean_of(Term(op.removesuffix(" over"), ANY_HEAD, body, *scripts))
        if op in phrases.MEANS:
            return mean_of(phrase)
        if op in _CLAIM_TEXT:
            count = 1 + (op == "Covariance")
            return Mean(_CLAIM_TEXT[op], ANY_HEAD, _listed(args[:count]), args[count:])
        if op in CALLS and args[1:] and head_of(phrase) in self.means | self.chances:
            kind = "mean" if head_of(phrase) in self.means else "chance"
            if self._is_operator(phrase, (head_of(phrase).name,)):
                return mean_of(Term(kind, head_of(phrase), _listed(args[1:]), *args[0].args[1:]))
        return None

    def _tidied(self, mean: Mean, phrase: Term, bound: frozenset[str]) -> Term:
        drawn = Term("list", *(x.args[0] for x in mean.scripts if x.op == r"\sim")).free
        inner = bound - drawn if phrase.op in phrases.BINDERS else bound
        body = self.visit(mean.body, inner)
        given = [self.visit(x, inner) for part in mean.given for x in _generators(part)]
        if mean.op == "mean" and body.op in terms.RELATIONS:
            mean = mean._replace(op="chance")
        if mean.op == "chance":
            if (statement := self._event(body, inner)) is None:
                head = Term("subscript", mean.head, *mean.scripts) if mean.scripts else mean.head
                return phrase if phrase.op in CALLS else Term("apply", head, mean.phrase.args[1])
            body = statement
        of_events = bool(mean.op == "chance" and events.names_in(body))
        given = [self._condition(part, inner, of_events=of_events) for part in given]
        scripts = tuple(self.visit(x, inner) for x in mean.scripts)
        values = self._values(body, inner - Term("list", *scripts).free)
        return Mean(mean.op, mean.head, terms.substitute(body, values), tuple(given), scripts).phrase

    def _values(self, body: Term, bound: frozenset[str]) -> dict[str, Term]:
        r"""In \sup_Z E[XZ] and \sup_f E[f] the bound letter names a random variable, and is no number."""
        scripted = {head_of(x).name for x in terms.subterms(body) if x.op in phrases.DRESSINGS}
        is_empty = all(letter_of(x) in INDEX_LETTERS and x not in scripted for x in body.free - bound)
        found = {}
        for name in sorted(body.free & bound):
            said = self.context.of(name)
            is_variable = looks_random(name) and (said.random or said.sort in (None, Sort.NUMBER))
            if is_variable or (is_empty and letter_of(name) not in INDEX_LETTERS):
                value = name + r"_{\mathrm{value}}"
                self.new[value] = Symbol(
                    said.sort if said.sort in ARRAYS else None, random=True, described=True
                )
                found[name] = Term("superscript", terms.variable(value), terms.variable(name))
        return found

    def _condition(self, part: Term, bound: frozenset[str], *, of_events: bool) -> Term:
        name = head_of(part.args[0] if part.op == "complement" else part).name
        is_filtration = font_of(name) in ("mathcal", "mathscr") and letter_of(name) in ("F", "G", "H")
        if not name or name in self.events or self.context.of(name).sort is Sort.EVENT:
            is_list = part.op in ("sequence", "(,)") and part.ops.isdisjoint(terms.RELATIONS - {"<="})
            return part if is_list else self._event(part, bound) or part
        is_event = (of_events and not is_filtration) or part.op == "complement"
        return (is_event and self._event(part, bound)) or part

    def _event(self, phrase: Term, bound: frozenset[str]) -> Term | None:
        def named(symbol: Term) -> Term | None:
            name = head_of(symbol).name
            said, letter = self.context.of(name), letter_of(name)
            is_word = bool(re.fullmatch(r"\\(?:text|math)[a-z]*\{[a-z -]{3,}\}", name))
            is_variable = said.random or looks_random(name) or said.sort in ARRAYS
            fits = (letter[0].isupper() or is_word) and not is_variable
            if name in bound or not (said.sort is Sort.EVENT or fits):
                return None
            # A set stays one where it is counted, or summed over.
            return _with_head(symbol, terms.variable(name + r"_{\mathrm{event}}" * (name in self.sets)))

        statement = events.statement_of(phrase, named)
        self.events |= events.names_in(statement) if statement else set()
        return statement

    def between_events(self, phrase: Term) -> Term:
        return events.relation_of(
            phrase, lambda symbol: symbol if head_of(symbol).name in self.events else None
        )


def _is_capital(phrase: Term) -> bool:
    return phrase.op in (r"\overline", r"\bar") or letter_of(head_of(phrase).name)[:1].isupper()


def _with_head(phrase: Term, head: Term) -> Term:
    if phrase.op not in phrases.DRESSINGS:
        return head
    return Term(phrase.op, _with_head(phrase.args[0], head), *phrase.args[1:])


def _listed(parts: Sequence[Term]) -> Term:
    return Term("list", *parts) if parts[1:] else parts[0]


def _generators(condition: Term) -> tuple[Term, ...]:
    r"""To be given \sigma(X, Y) is to be given X and Y."""
    is_field = condition.op == "apply" and condition.args[0].name == r"\sigma"
    return condition.args[1:] if is_field else (condition,)
