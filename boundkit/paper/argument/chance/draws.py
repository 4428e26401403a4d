"""A mean of a mean is one mean, where one of them draws noise or a copy of what the other draws."""

from boundkit.kernel.language.terms import Term
from boundkit.notation import phrases
from boundkit.notation.meaning.chance.measures import DRAWS, heads, is_marked
from boundkit.notation.meaning.chance.spelling import Mean, mean_of
from boundkit.notation.phrases import letter_of, members

_NOISE = frozenset({"sigma", "epsilon", "varepsilon", "xi"})


def with_means_merged(claim: Term) -> Term:
    """The claim's means are in their explicit form."""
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


def _drawn(mean: Mean) -> tuple[frozenset[str], frozenset[str]]:
    """The letters that it draws, and those of their laws."""
    scripts = [x for script in mean.scripts for x in members(script)]
    laws = (x.args[1] for x in scripts if x.op in DRAWS)
    return heads(Term("list", *(x.args[0] if x.op in DRAWS else x for x in scripts))), Term(
        "list", *laws
    ).free
