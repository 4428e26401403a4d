"""Events as statements: a union is an Or, and a name says that the event occurs."""

import re
from collections.abc import Callable

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import FALSE, Term
from boundkit.notation import phrases
from boundkit.notation.meaning.sorts import CALLS
from boundkit.notation.meaning.survey import INDEX_LETTERS
from boundkit.notation.phrases import binder_of, head_of, letter_of

type Naming = Callable[[Term], Term | None]
_JOINS = {r"\cup": "Or", r"\cap": "And", "list": "And", r"\vee": "Or", r"\wedge": "And", "complement": "Not"}
_JOINS |= {r"\overline": "Not", r"\bar": "Not"} | {op: op for op in terms.CONNECTIVES}
_QUANTIFIERS = {"union": "exists", "intersection": "for all", "exists": "exists", "for all": "for all"}
_BARRED = re.compile(r"\\(?:bar|overline)\{(.*)\}")
_RELATIONS = {"Eq": "Equivalent", r"\subset": "Implies", r"\subseteq": "Implies"}


def statement_of(event: Term, named: Naming) -> Term | None:
    """None if it is no event. `named` gives the event, if any, that a letter with its scripts stands for."""
    op, args = event.op, event.args
    if op in ("{,}", "(,)") and args:
        return statement_of(Term("list", *args) if args[1:] else args[0], named)
    if op == "{,}":
        return FALSE
    if op in ("**", "superscript") and letter_of(args[1].name) in ("c", "C", "complement"):
        return statement_of(Term("complement", args[0]), named)
    if op == r"\setminus":
        return statement_of(Term(r"\cap", args[0], *(Term("complement", x) for x in args[1:])), named)
    if op == "sequence":
        return statement_of(binder_of(event)._replace(op="for all").phrase, named)
    if op in _QUANTIFIERS:
        binder = binder_of(event)
        body = statement_of(binder.body, named)
        return body and binder._replace(op=_QUANTIFIERS[op], body=body).phrase
    if op in _JOINS:
        parts = [part for arg in args if (part := statement_of(arg, named))]
        if len(parts) < len(args) or (op == "list" and any(map(_is_range, parts))):
            return None
        return Term(_JOINS[op], *parts) if parts[1:] or _JOINS[op] == "Not" else parts[0]
    if op in phrases.STATEMENTS:
        return event
    if barred := _BARRED.fullmatch(head_of(event).name):
        unbarred = terms.substitute(event, {barred[0]: terms.variable(barred[1])})
        return (other := named(unbarred)) and Term("Not", other)
    return named(event) if head_of(event).op == "variable" else None


def _is_range(statement: Term) -> bool:
    r"""The comma of `X_i > 0, i \le n` joins no events."""
    return all(letter_of(name) in INDEX_LETTERS for name in statement.free) and statement.op != "variable"


def names_in(statement: Term) -> set[str]:
    """The letters that stand for events in what `statement_of` gave."""
    if statement.op in terms.CONNECTIVES:
        return set().union(*map(names_in, statement.args))
    if statement.op in _QUANTIFIERS:
        return names_in(binder_of(statement).body)
    return {head_of(statement).name} - {""}


def relation_of(phrase: Term, named: Naming) -> Term:
    r"""A \subseteq B and A = \{X > t\} as what they say of each outcome. Anything else stays as it is."""
    if phrase.op not in _RELATIONS or any(side.op in (*CALLS, "list") for side in phrase.args):
        return phrase
    sides = [found for side in phrase.args if (found := statement_of(side, named))]
    return Term(_RELATIONS[phrase.op], *sides) if len(sides) == 2 and sides != [FALSE] * 2 else phrase
