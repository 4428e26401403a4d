"""Closes a binder so that it captures only what the author binds: not its limits, nor the w_t beside a w."""

from collections import defaultdict

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import TRUE, Term
from boundkit.notation import phrases
from boundkit.notation.phrases import Binder, replaced
lazy from boundkit.notation.latex.syntax.ranges import Range
lazy from boundkit.notation.latex.syntax.reader import Reader

PLACING = (r"\in", r"\sim", r"\gets", r"\subset", r"\subseteq", "range", "between", r"\to")
INDEX_LETTERS = ("i", "j", "k", "t", r"\ell", "l", "s", "n")


def bind(reader: Reader, op: str, within: Range, body: Term) -> Term:
    extra = [thing for thing in within.optional if thing.name in body.free]
    if extra:
        doubt = f"{extra[0].name} may be fixed, or may vary in this range"
        (reader.presume if extra[0].name in "ij" else reader.guess)(within.node, doubt)
    things, conditions = list(dict.fromkeys([*within.things, *extra])), within.conditions
    if op in ("sum", "prod") and (index := _hidden_index(reader, things, conditions, body)):
        reader.guess(within.node, f"this range may be one of {index.name}")
        things = [index]
    letters = list[Term]()
    for thing in things:
        taken = Term("list", body, *conditions, *letters).free
        if thing.op != "variable":
            letter = terms.fresh_variable(_spelling(thing), taken)
            conditions = [replaced(condition, thing, letter) for condition in conditions]
            body = (replaced if _stands_alone(thing, body) else _overwritten)(body, thing, letter)
        elif _is_other_family(thing, Term("list", body, *conditions)):
            letter, family = _primed(thing, taken), terms.variable("#")
            apart = without_family(Term("list", body, *conditions), thing, family)
            body, *conditions = terms.substitute(apart, {thing.name: letter, "#": thing}).args
        elif any(_is_limit(condition, thing) for condition in conditions):
            letter = _primed(thing, taken)
            if op != "integral":
                reader.guess(within.node, "an index stands in its own limits")
            body = terms.substitute(body, {thing.name: letter})
            conditions = [
                Term(x.op, letter, *x.args[1:])
                if _is_limit(x, thing)
                else terms.substitute(x, {thing.name: letter})
                for x in conditions
            ]
        else:
            letter = thing
        letters.append(letter)
    return Binder(op, tuple(letters), terms.conjunction(*conditions), body).phrase


def _primed(letter: Term, taken: frozenset[str]) -> Term:
    primed = terms.variable(letter.name + "'")
    return _primed(primed, taken) if primed.name in taken else primed


def _hidden_index(reader: Reader, things: list[Term], conditions: list[Term], body: Term) -> Term | None:
    r"""\sum_{y_i = 1} x_i and \sum_{x_i \in S} a_i run over i."""
    indices = {thing.args[1:] if thing.op == "subscript" else () for thing in things}
    if len(indices) != 1 or len(index := indices.pop()) != 1 or not conditions or conditions[0].op == "range":
        return None
    for thing in things:
        body = replaced(body, thing, TRUE)
    is_open = index[0].name in body.free and index[0].name not in reader.bound
    return index[0] if is_open and index[0].name in (*INDEX_LETTERS, "m") else None


def _is_limit(condition: Term, letter: Term) -> bool:
    return (
        condition.op in PLACING
        and condition.args[0] is letter
        and any(letter.name in limit.free for limit in condition.args[1:])
    )


def _spelling(thing: Term) -> str:
    if thing.op == "sequence":
        _, _, condition, body = phrases.binder_of(thing)
        return f"{family_of(body).name}_{{{':'.join(map(_spelling, condition.args[1:]))}}}"
    if thing.op in ("subscript", "superscript", "**"):
        inside = ",".join(map(_spelling, thing.args[1:]))
        frame = {"subscript": "_{%s}", "superscript": "^{(%s)}", "**": "^{%s}"}[thing.op]
        return _spelling(thing.args[0]) + frame % inside
    return thing.name or thing.text


def _stands_alone(thing: Term, body: Term) -> bool:
    """Whether the rest of its family is not touched: x_2 is not x_1, but x and any x_j may be."""
    rest = replaced(body, thing, TRUE)
    if any(part.op == "AsFunction" and part.args[1].name in thing.free for part in terms.subterms(body)):
        return False
    for part in list(terms.subterms(rest)):
        if (
            part.op == thing.op != "sequence"
            and family_of(part) is family_of(thing)
            and part.free <= body.free
        ):
            rest = replaced(rest, part, TRUE)
    return family_of(thing).name not in rest.free


def _overwritten(body: Term, thing: Term, letter: Term) -> Term:
    """The family, with these members set by the letter."""
    family = family_of(thing)
    places = terms.substitute(thing, {family.name: phrases.BLANK})
    return terms.substitute(body, {family.name: Term("overwritten", family, places, letter)})


def touches(phrase: Term, thing: Term, beside: Term) -> bool:
    if family_of(thing).name not in phrase.free:
        return False
    if thing.name:
        is_other = _is_other_family(thing, Term("+", beside, phrase))
        return not is_other or thing.name in without_family(phrase, thing, TRUE).free
    return thing in terms.subterms(phrase) or not _stands_alone(thing, phrase)


def _is_other_family(letter: Term, body: Term) -> bool:
    """w_t is no entry of w if the two are added, or are arguments of one function in the same place."""
    uses: dict[object, set[str]] = defaultdict(set)
    for part in terms.subterms(body):
        for place, arg in enumerate(part.args if part.op in ("+", "apply", "inner") else ()):
            arg = arg.args[0] if arg.op == "neg" else arg
            if family_of(arg) is letter and arg.op in ("variable", "subscript", "superscript"):
                use = (
                    (part.args[0], place)
                    if part.op == "apply"
                    else part
                    if part.op == "+"
                    else (part.args[1 - place],)
                )
                uses[use].add(arg.op)
    return any("variable" in ops and len(ops) > 1 for ops in uses.values())


def without_family(phrase: Term, letter: Term, instead: Term) -> Term:
    """With `instead` as the letter of each w_t."""

    def change(part: Term) -> Term:
        is_member = part.op in ("subscript", "superscript") and part.args[0] is letter
        return Term(part.op, instead, *part.args[1:]) if is_member else part

    return phrases.rewritten(phrase, change)


def family_of(thing: Term) -> Term:
    while thing.op in ("sequence", "**", *phrases.DRESSINGS):
        thing = phrases.binder_of(thing).body if thing.op == "sequence" else thing.args[0]
    return thing
