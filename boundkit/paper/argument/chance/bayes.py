"""One p for the joint, marginal and conditional densities of a model, as in p(x, z) = p(x | z) p(z)."""

from collections import Counter
from collections.abc import Iterable, Iterator

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import ONE, TRUE, Term
from boundkit.notation import phrases
from boundkit.notation.meaning.chance.masses import is_whole, mass_of
from boundkit.notation.meaning.symbols import Context
from boundkit.notation.phrases import binder_of, head_of, letter_of
from boundkit.paper.argument.chance.weights import factors_of

_SEPARATORS = ("list", "given", "semicolon", "And")

type Joint = tuple[Term, frozenset[Term]]  # a density, and what it is taken at


def by_joints(claim: Term, context: Context) -> Term:
    """Each conditional density is a ratio of joint ones, and a sum over all values leaves a marginal one."""
    calls = [part for part in terms.subterms(claim) if _is_density(part)]
    models = {call.args[0] for call in calls if "given" in call.ops}
    if not claim.ops.isdisjoint({"sum", "integral"}):  # or else p(x, y) may be any function
        models |= {
            a.args[0]
            for a in calls
            for b in calls
            if a.args[0] is b.args[0] and a.args[2:] and not b.args[2:]
        }
    models -= {
        call.args[0] for call in calls if _is_transition(call) or context.of(head_of(call).name).unusual
    }
    models -= {x.args[0] for x in calls if x.args[2:] and Term("apply", x.args[0], *x.args[:0:-1]) in calls}

    def ratio(part: Term) -> tuple[Joint, Joint] | None:
        if not _is_density(part) or part.args[0] not in models:
            return None
        conditions = (x for arg in part.args[1:] for x in _conditions(arg))
        return (part.args[0], frozenset(_values(part.args[1:]))), (part.args[0], frozenset(conditions))

    def marginal(part: Term) -> Term:
        if part.op not in ("sum", "integral"):
            return part
        _, letters, condition, body = binder_of(part)
        factors, names = factors_of(body), Term("list", *letters).free
        ratios = [ratio(x) for x in factors if not names.isdisjoint(x.free)]
        above, below = (Counter(x[side] for x in ratios if x) for side in (0, 1))
        varying = [x for x in (above - below).elements() if not names.isdisjoint(Term("list", *x[1]).free)]
        is_everything = all(x is TRUE or is_whole(x) for x in terms.conjuncts(condition))
        if None in ratios or len(varying) != 1 or not is_everything or not {*letters} <= varying[0][1]:
            return part
        (density, values), others = varying[0], (x for x in factors if names.isdisjoint(x.free))
        kept = [*(above - below - Counter(varying)).elements(), (density, values - {*letters})]
        value = terms.multiply(*others, *map(_written, kept))
        value /= terms.multiply(*map(_written, (below - above).elements()))
        return value if names.isdisjoint(value.free) else part

    def divided(part: Term) -> Term:
        found = ratio(part)
        return _written(found[0]) / _written(found[1]) if found else part

    return phrases.rewritten(phrases.rewritten(claim, marginal), divided) if models else claim


def _is_density(part: Term) -> bool:
    is_call = part.op == "apply" and part.args[0].op in ("variable", "subscript") and bool(part.args[1:])
    return is_call and letter_of(head_of(part).name) in ("p", "q", "P", "Pr") and not mass_of(part.args[0])


def _is_transition(call: Term) -> bool:
    """In P(s' | s) and p(j | i) the place of an argument says what it is, and not its letter."""
    letters = [letter_of(x.name) for x in _values(call.args[1:]) if x.op == "variable"]
    is_positional = any(x.op == "number" or x is phrases.BLANK for x in _values(call.args[1:]))
    return is_positional or len({*letters}) < len(letters) or {"i", "j"} <= {*letters}


def _values(parts: Iterable[Term]) -> Iterator[Term]:
    for part in parts:
        yield from _values(part.args) if part.op in _SEPARATORS else [part]


def _conditions(argument: Term) -> Iterator[Term]:
    """A parameter after a semicolon is given too."""
    if argument.op in ("given", "semicolon"):
        yield from (*_conditions(argument.args[0]), *_values(argument.args[1:]))


def _written(joint: Joint) -> Term:
    return Term("apply", joint[0], *sorted(joint[1], key=repr)) if joint[1] else ONE
