"""Means over noise: they merge with the means round them, and random signs absorb other signs."""

from collections.abc import Set

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import ONE, Term
from boundkit.notation import phrases
from boundkit.notation.meaning.chance.measures import DRAWS, heads, is_marked
from boundkit.notation.meaning.chance.spelling import Mean, mean_of, places
from boundkit.notation.meaning.sorts import SCRIPTS
from boundkit.notation.meaning.symbols import Context
from boundkit.notation.phrases import Binder, binder_of, letter_of, members
from boundkit.paper.argument.chance.weights import factors_of

_NOISE = frozenset({"sigma", "epsilon", "varepsilon", "xi"})


def with_means_merged(claim: Term) -> Term:
    """Where one draws noise, or a copy of what the other draws. The means are in their explicit form."""
    return phrases.rewritten(claim, _merged)


def _merged(phrase: Term) -> Term:
    if phrase.op != "mean" or phrase.args[1].op != "mean":
        return phrase
    outer, inner = mean_of(phrase), mean_of(phrase.args[1])
    (first, laws), (second, other_laws) = _drawn(outer), _drawn(inner)
    is_noise = any(set(map(letter_of, names)) <= _NOISE for names in (first, second))
    is_copy = {x.rstrip("'") for x in first} == {x.rstrip("'") for x in second}
    are_apart = first.isdisjoint(second | other_laws) and second.isdisjoint(laws)
    is_plain = not any(is_marked(x.head) for x in (outer, inner))
    if not (first and second and are_apart and is_plain and (is_noise or is_copy)) or inner.given:
        return phrase
    return inner._replace(scripts=(*outer.scripts, *inner.scripts)).phrase


def without_signs(claim: Term, noise: Set[str], labels: Set[str], context: Context) -> Term:
    r"""With -y_i \sigma_i as \sigma_i. The `noise` is independent fair signs, and `labels` are 1 or -1."""

    def in_mean(part: Term) -> Term:
        drawn = _drawn(mean_of(part))[0] & noise if part.op == "mean" and not is_marked(part.args[0]) else ()
        uses = [(x, binders) for x, binders in places(part.args[1]) if x.name in drawn] if drawn else []
        if len(uses) != 1 or part.args[1].op == "given" or not uses[0][1]:
            return part
        letter, (*outer, total) = uses[0]
        signs, factors = Term("subscript", letter, *total.letters), factors_of(total.body)
        bound = {x.name for binder in outer for x in binder.letters}
        if total.op != "sum" or signs not in factors or not bound.isdisjoint(labels):
            return part
        if not _draws_all(mean_of(part), signs, total):
            return part
        hidden = (terms.variable(x) for x in part.args[1].free - {letter.name})
        if any(is_marked(x) or _is_made_of(x, letter, context) for x in hidden):
            return part  # an estimate may depend on the signs
        own = [Term(op, terms.variable(x), *total.letters) for x in labels for op in SCRIPTS]
        kept = [x for x in factors if x is not -ONE and x not in own]
        plain = (
            total._replace(body=terms.multiply(*kept)).phrase if len(kept) < len(factors) else total.phrase
        )
        return phrases.replaced(part, total.phrase, plain)

    return phrases.rewritten(claim, in_mean)


def _draws_all(mean: Mean, signs: Term, total: Binder) -> bool:
    """A mean over the last sign alone leaves the others fixed."""
    drawn = (x.args[0] if x.op in DRAWS else x for script in mean.scripts for x in members(script))
    runs = (x for x in drawn if signs.args[0].name in x.free and x not in (signs, signs.args[0]))
    ends = total.condition.args[1:]
    return all(x.op == "sequence" and ends in ((), binder_of(x).condition.args[1:]) for x in runs)


def _is_made_of(name: Term, letter: Term, context: Context) -> bool:
    said = context.of(name.name)
    return letter.name in said.tied_to | (said.made_of or set())


def _drawn(mean: Mean) -> tuple[frozenset[str], frozenset[str]]:
    """The letters that it draws, and those of their laws."""
    scripts = [x for script in mean.scripts for x in members(script)]
    laws = (x.args[1] for x in scripts if x.op in DRAWS)
    return heads(Term("list", *(x.args[0] if x.op in DRAWS else x for x in scripts))), Term(
        "list", *laws
    ).free
