"""The kernel's limits for a sum, an integral or a limit whose range is written in full."""

from boundkit.kernel.language import terms
from boundkit.kernel.language.sorts import is_plainly_integer
from boundkit.kernel.language.terms import INFINITY, ONE, Term
from boundkit.notation.meaning.survey import INDEX_LETTERS
from boundkit.notation.phrases import Binder, letter_of
lazy from boundkit.notation.latex.translation import Translation

_EXTREMES = ("sup", "inf", "max", "min")
_WANTED = {
    **dict.fromkeys(_EXTREMES, "an extreme over an index is not read, except in a declared set"),
    "integral": "an integral needs both limits, and its differential at the end",
    "limit": "a limit is read only of one letter, from both sides",
}


def ranges_of(translation: Translation, binder: Binder) -> list[tuple[Term, list[Term]]]:
    """Each variable with its limits, the outermost first."""
    conditions = terms.conjuncts(binder.condition)
    if binder.op not in _WANTED and {part.op for part in conditions} <= {"<", "<="}:
        found = _ascending(translation, binder.letters, conditions)
    else:
        own = (
            dict(zip(binder.letters, conditions, strict=False))
            if len(conditions) == len(binder.letters)
            else {}
        )
        found = [_limits(translation, binder.op, letter, said) for letter, said in own.items()]
    if not (found and all(found)):
        reason = _WANTED.get(binder.op, "this range is not given from one number to another")
        raise translation.refusal(reason, binder.phrase)
    return [(translation.term(letter), ends) for letter, ends in zip(binder.letters, found, strict=True)]


def _limits(translation: Translation, op: str, letter: Term, said: Term) -> list[Term]:
    subject, *ends = said.args or (None,)
    if subject is not letter:
        return []
    if op in ("integral", "limit"):
        return list(map(translation.term, ends)) if said.op in ("between", r"\to") else []
    if said.op == r"\in" and (group := translation.declared_set(ends[0])):
        return [Term("Members", group)] * 2
    if op in _EXTREMES:
        return []
    if said.op == r"\in" and ends[0].op == "[,]" and len(ends[0].args) == 1:
        return [ONE, translation.term(ends[0].args[0])]
    if said.op in (">=", ">") and ends[0].op == "number":
        return [_nearest(ends[0], said, 1), INFINITY]
    return list(map(translation.term, ends)) if said.op == "range" else []


def _ascending(translation: Translation, letters: tuple[Term, ...], links: list[Term]) -> list[list[Term]]:
    r"""Those of 1 \le i < j \le n."""
    if [link.args[1] for link in links[:-1]] != [*letters] or [link.args[0] for link in links[1:]] != [
        *letters
    ]:
        return []
    last = _nearest(translation.term(links[-1].args[1]), links[-1], -1)
    return [[_nearest(translation.term(link.args[0]), link, 1), last] for link in links[:-1]]


def _nearest(limit: Term, link: Term, inwards: int) -> Term:
    """The integer nearest to the limit that meets the link. Only the usual letters are integers."""
    if terms.is_infinite(limit):
        return limit
    step = 0 if "=" in link.op else inwards
    if not is_plainly_integer(limit, {name for name in limit.free if letter_of(name) in INDEX_LETTERS}):
        limit = Term("floor" if bool(step) == (inwards > 0) else "ceiling", limit)
    return terms.number(limit.value + step) if limit.op == "number" else limit + step
