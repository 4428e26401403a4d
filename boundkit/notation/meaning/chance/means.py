"""Means and probabilities as the kernel's, once `randomness.prepared` has left them one measure."""

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import ZERO, Term, relation
from boundkit.notation import phrases
from boundkit.notation.meaning.chance import laws
from boundkit.notation.meaning.chance.measures import is_about_a_variable
from boundkit.notation.meaning.chance.spelling import mean_of
from boundkit.notation.meaning.sorts import ARRAYS
from boundkit.notation.meaning.symbols import Sort
from boundkit.notation.phrases import members
lazy from boundkit.notation.meaning.lowering import Handler, Lowering

_OPERATORS = {"mean": "Expectation", "chance": "Probability", "variance": "Variance"}
_OPERATORS |= {"covariance": "Covariance"}


def _mean(lowering: Lowering, phrase: Term) -> Term:
    mean = mean_of(phrase)
    bodies = members(mean.body) if mean.op == "covariance" else (mean.body,)
    fitting = {"chance": {Sort.EVENT, Sort.NUMBER}, "mean": {Sort.NUMBER, *ARRAYS}}.get(
        mean.op, {Sort.NUMBER}
    )
    if len(bodies) != 1 + (mean.op == "covariance") or not {*map(lowering.sort, bodies)} <= fitting:
        return lowering.opaque(phrase)
    parts = [lowering.statement(x) if mean.op == "chance" else lowering.term(x) for x in bodies]
    if not any(laws.is_random(lowering, part) for part in parts):
        if any(lowering.context.of(name).sort is Sort.EVENT for name in mean.body.free):
            return lowering.opaque(phrase)  # the code of an event is fixed, though the event is not
        return {"mean": parts[0], "chance": terms.indicator(parts[0])}.get(mean.op, ZERO)
    if any(is_about_a_variable(x, lowering.context) for x in mean.given):
        parts.append(laws.group(lowering, Term("list", *mean.given)))
    elif mean.given:
        event = terms.conjunction(*map(lowering.statement, mean.given))
        if laws.is_random(lowering, event):
            parts.append(event)
            lowering.fact(relation(Term("Probability", event), ">", 0))  # it is written, so it has a value
    return Term(_OPERATORS[mean.op], *parts)


def _indicator(lowering: Lowering, phrase: Term) -> Term:
    (event,) = phrase.args
    if event.op in phrases.STATEMENTS or lowering.sort(event) is Sort.EVENT:
        return terms.indicator(lowering.statement(event))
    return lowering.opaque(phrase)


HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(_OPERATORS, _mean),
    **dict.fromkeys((r"\sim", "Distributed"), laws.distributed),
    **dict.fromkeys(("independent", "Independent", r"\perp"), laws.independent),
    "member": laws.member,
    "indicator": _indicator,
}
