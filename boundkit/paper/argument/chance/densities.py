r"""A mean under a law as the sum or integral that the step has beside it: E_{z \sim q} f is \sum q(z) f."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import TRUE, Term
from boundkit.notation import phrases
from boundkit.notation.meaning.chance.guesses import is_steady
from boundkit.notation.meaning.chance.masses import is_whole
from boundkit.notation.meaning.chance.measures import is_marked
from boundkit.notation.meaning.chance.spelling import looks_random
from boundkit.notation.meaning.symbols import Context
from boundkit.notation.phrases import BLANK, Binder, binder_of, members
from boundkit.paper.argument.chance.entropies import LOGS, logarithm_of
from boundkit.paper.argument.chance.weights import merged

_TOTALS = ("sum", "integral")
_ANY_VALUE = terms.variable(r"x_{\mathrm{any}}")


class Draw(NamedTuple):
    law: Term
    letters: tuple[Term, ...]
    body: Term

    def weights(self) -> list[Term]:
        """The ways to write its mass at those letters."""
        law, point = self.law, Term("list", *self.letters) if self.letters[1:] else self.letters[0]
        if BLANK in terms.subterms(law):
            return [phrases.replaced(law, BLANK, point)]
        if _outcomes(law) == self.letters:
            return [law]
        own = law.args if law.op == "subscript" else (law,)
        return [Term("apply", law, *self.letters), Term("subscript", *own, *self.letters)]


def _outcomes(law: Term) -> tuple[Term, ...]:
    """The z of q(z | x)."""
    parts = (x for arg in law.args[1:] for x in members(arg.args[0] if arg.op == "given" else arg))
    found = tuple(parts) if law.op == "apply" else ()
    return found if all(x.op == "variable" for x in found) else ()


def _draw_in(phrase: Term, log: Term | None) -> Draw | None:
    if phrase.op == "mean over":
        _, letters, condition, body = binder_of(phrase)
        subject = condition.args[0] if condition.op == r"\sim" else TRUE
        is_all = letters == (subject.args if subject.op == "(,)" else (subject,))
        return Draw(condition.args[1], letters, body) if is_all and body.op != "given" else None
    if (
        phrase.op == "mean"
        and len(phrase.args) == 3
        and phrase.args[1].op != "given"
        and not is_marked(phrase.args[0])
    ):
        _, body, law = phrase.args
        variables = [terms.variable(x) for x in body.free if looks_random(x)]
        letters = _outcomes(law) or tuple(variables * (len(variables) == 1 and law not in variables))
        return Draw(law, letters, body) if not body.free.isdisjoint(x.name for x in letters) else None
    if is_divergence(phrase) and log:
        laws = phrase.args[1].args
        letters = _outcomes(laws[0]) or (_ANY_VALUE,)
        above, below = (Draw(law, letters, TRUE).weights()[0] for law in laws)
        return Draw(laws[0], letters, Term(log.op, above / below, *log.args[1:]))
    return None


def is_divergence(phrase: Term) -> bool:
    """Kullback and Leibler's."""
    is_call = phrase.op == "apply" and len(phrase.args) == 2 and phrase.args[1].op == "versus"
    return is_call and "KL" in phrase.args[0].name and len(phrase.args[1].args) == 2


def as_totals(claim: Term, context: Context) -> tuple[Term, list[Term]]:
    """With the facts that the masses add up to 1. A divergence in it is taken to have its usual meaning."""
    parts = list(terms.subterms(claim))
    logs = [x for x in parts if x.op in LOGS]
    log = logarithm_of([], logs[0], context) if logs else None
    totals = [merged(binder_of(x)) for x in reversed(parts) if x.op in _TOTALS]
    if not totals:  # sums with no range have the same one only if they have the same letter
        draws = (draw for x in parts if (draw := _draw_in(x, log)) and _ANY_VALUE not in draw.letters)
        totals = [Binder("sum", draw.letters, TRUE, TRUE) for draw in islice(draws, 1)]
    outside, masses = _outside_totals(claim), list[Term]()

    def total(phrase: Term) -> Term:
        draw = _draw_in(phrase, log)
        if draw is None:
            return phrase
        # These may depend on the draw, though a sum would take them for constants.
        loose = (outside - draw.law.free | _in_arithmetic(draw.body)) & draw.body.free
        if not all(is_steady(x, context) for x in map(terms.variable, loose) if x not in draw.letters):
            return phrase
        for mass, body in _fitting(draw, totals, parts):
            masses.append(mass.phrase)
            return mass._replace(body=terms.multiply(mass.body, body)).phrase
        return phrase

    restated = phrases.rewritten(claim, total)
    bound = {x.args[1].name for x in parts if x.op == "AsFunction"}
    return restated, [Term("Eq", x, terms.ONE) for x in masses if x.free.isdisjoint(bound)]


def _in_arithmetic(phrase: Term) -> frozenset[str]:
    if phrase.op in phrases.DRESSINGS:
        return frozenset(filter(looks_random, phrase.free))
    return frozenset[str]().union(*map(_in_arithmetic, phrase.args)) if phrase.args else phrase.free


def _outside_totals(phrase: Term) -> frozenset[str]:
    if phrase.op in (*_TOTALS, *phrases.MEANS) or is_divergence(phrase):
        return frozenset()
    return frozenset[str]().union(*map(_outside_totals, phrase.args)) if phrase.args else phrase.free


def _fitting(draw: Draw, totals: Sequence[Binder], parts: Sequence[Term]) -> Iterator[tuple[Binder, Term]]:
    """Each total over all its values of a mass that the step's `parts` show, with the body at its letters."""
    others = Term("list", draw.law, draw.body).free - Term("list", *draw.letters).free
    for total in (x for x in totals if len(x.letters) == len(draw.letters)):
        limits = (x for x in terms.conjuncts(total.condition) if x is not TRUE)
        if all(_is_support(x, draw.law, total.letters) for x in limits) and others.isdisjoint(
            x.name for x in total.letters
        ):
            values = {old.name: new for old, new in zip(draw.letters, total.letters, strict=True)}
            weights = [terms.substitute(x, values) for x in draw.weights()]
            for weight in (x for x in weights if x in parts):
                yield total._replace(body=weight), terms.substitute(draw.body, values)


def _is_support(limit: Term, law: Term, letters: tuple[Term, ...]) -> bool:
    if limit.op == "between":
        return all(map(terms.is_infinite, limit.args[1:])) and limit.args[1] is not terms.INFINITY
    point = Term("(,)", *letters) if letters[1:] else letters[0]
    return is_whole(limit) or limit is Term(r"\in", point, law)
