r"""What is said of laws: X \sim N(0, 1), and independence."""

import re

from boundkit.errors import InputError
from boundkit.kernel.language import terms
from boundkit.kernel.language.probability import LAWS
from boundkit.kernel.language.terms import ONE, TRUE, Term
from boundkit.notation.meaning.chance.measures import heads
from boundkit.notation.meaning.chance.spelling import looks_random
from boundkit.notation.meaning.ranges import listed_values
from boundkit.notation.meaning.sorts import ARRAYS, CALLS, SCRIPTS
from boundkit.notation.meaning.symbols import Context, Sort
from boundkit.notation.phrases import binder_of, head_of, letter_of, members
lazy from boundkit.notation.meaning.lowering import Lowering

STATEMENTS = frozenset({r"\sim", r"\perp", "independent", "identically distributed"})
STATEMENTS |= {"Independent", "Distributed"}
_NAMES = {
    "Normal": "N|Normal|Gaussian",
    "Bernoulli": "Ber|Bern|Bernoulli",
    "Poisson": "Pois?|Poiss|Poisson",
    "Binomial": "Bin|Binom|Binomial",
    "Uniform": "U|[Uu]nif|[Uu]niform",
    "Exponential": "Exp|Expo|Exponential",
    "Rademacher": "Rad|Rademacher",
}


def named_law(law: Term) -> Term | None:
    """The kernel's law, with phrases as its parameters. The second of a normal law is its variance."""
    name = letter_of(head_of(law).name) if law.op not in SCRIPTS else ""
    op = next((op for op, names in _NAMES.items() if re.fullmatch(names, name)), "")
    given = [x for arg in law.args[1:] for x in members(arg)] if law.op in CALLS else []
    if law.op == "*" and len(law.args) == 2:  # Ber(p), read as a product
        return named_law(Term("apply", *law.args))
    within = given[0] if op == "Uniform" and len(given) == 1 else law
    if set(listed_values(within)) == {ONE, -ONE}:
        return Term("Rademacher")
    given = list(within.args) if within.op in ("[,]", "(,)") else given
    if not op or len(given) != len(LAWS[op].takes) or (law.op in CALLS and law.args[0].op != "variable"):
        return None
    if op == "Exponential" and given[0] is not ONE and letter_of(given[0].name) != "lambda":
        return None  # a rate for some authors, and a mean for others
    if op == "Normal":
        return (std := _deviation(given[1])) and Term(op, given[0], std)
    return Term(op, *given)


def is_unnamed_law(statement: Term) -> bool:
    is_draw = statement.op == r"\sim" and not named_law(statement.args[-1])
    return is_draw or statement.op == "identically distributed"


def _deviation(variance: Term) -> Term | None:
    if variance is ONE:
        return ONE
    if variance.op == "**" and variance.args[1].value == 2:
        return Term("Abs", variance.args[0])
    squared = Term("list", *(x for x in terms.subterms(variance) if x.op == "**")).free
    is_doubtful = any(letter_of(x) in ("sigma", "s", "tau", "I", "Sigma") for x in variance.free - squared)
    return None if is_doubtful or "sqrt" in variance.ops else Term("sqrt", variance)


def random_subjects(statement: Term, context: Context) -> frozenset[str]:
    r"""The letters whose law it speaks of. None in f \sim g, or between orthogonal vectors."""
    if statement.op not in STATEMENTS or not statement.args:
        return frozenset()
    is_draw = statement.op in (r"\sim", "Distributed")
    names = heads(statement.args[0] if is_draw else Term("list", *statement.args))
    is_random = all(context.of(x).random or looks_random(x) for x in names)
    if statement.op == r"\perp":
        is_random = is_random and not any(context.of(x).sort in ARRAYS for x in names)
    elif statement.op == r"\sim":
        law = statement.args[-1]
        is_random = is_random or bool(named_law(law)) or letter_of(head_of(law).name) in ("P", "Q", "D")
    return names if is_random or statement.op not in (r"\sim", r"\perp") else frozenset()


def is_random(lowering: Lowering, term: Term) -> bool:
    return not term.free.isdisjoint(lowering.declared["random"] | lowering.declared["events"])


def distributed(lowering: Lowering, phrase: Term) -> Term:
    subject, law = phrase.args[0], phrase.args[-1]
    if subject.op == "sequence":
        each = binder_of(subject)
        return lowering.statement(each._replace(op="for all", body=Term(phrase.op, each.body, law)).phrase)
    if subject.op == "list":
        return terms.conjunction(*(lowering.statement(Term(phrase.op, x, law)) for x in subject.args))
    named = law if law.op in LAWS else named_law(law)
    if named is None or {lowering.sort(x) for x in (subject, *named.args)} != {Sort.NUMBER}:
        return lowering.opaque(phrase)
    given = [lowering.number(x) for x in named.args]
    given[:1] = [lowering.count(named.args[0])] if named.op == "Binomial" else given[:1]
    value = lowering.number(subject)
    if any(is_random(lowering, x) for x in given) or not is_random(lowering, value):
        return lowering.opaque(phrase)
    return Term("Distributed", value, Term(named.op, *given))


def group(lowering: Lowering, phrase: Term) -> Term:
    """Variables that are given together, or that count as one member among independent ones."""
    if phrase.op in ("list", "(,)", "{,}", "Together"):
        parts = [group(lowering, x) for x in phrase.args]
        return Term("Together", *parts) if parts[1:] else parts[0]
    if phrase.op == "sequence":
        each = binder_of(phrase)
        found = lowering.statement(each._replace(op="for all", body=Term("member", each.body)).phrase)
        if found.op != "ForAll" or found.args[0].op != "Independent":
            raise InputError("this list of random variables is not read")
        return Term("Entries", *found.args[0].args, *found.args[1:])
    is_event = lowering.sort(phrase) is Sort.EVENT
    term = lowering.statement(phrase) if is_event else lowering.term(phrase)
    if not is_random(lowering, term):
        raise InputError(f"{head_of(phrase).name or 'this'} is not known to be random")
    return term


def member(lowering: Lowering, phrase: Term) -> Term:
    """A statement that carries a group through a quantifier, which binds its index."""
    return Term("Independent", group(lowering, *phrase.args))


def independent(lowering: Lowering, phrase: Term) -> Term:
    if not random_subjects(phrase, lowering.context):
        return lowering.opaque(phrase)
    parts = [x for arg in phrase.args for x in (members(arg) if phrase.op != r"\perp" else [arg])]
    if len(parts) == 1 and parts[0].op != "sequence":
        return _family(lowering, parts[0])
    groups = [group(lowering, part) for part in parts]
    within = [Term("Independent", x) for x in groups if x.op == "Entries" and phrase.op != r"\perp"]
    return terms.conjunction(*within, Term("Independent", *groups) if groups[1:] else TRUE)


def _family(lowering: Lowering, phrase: Term) -> Term:
    """ "The X_i are independent"."""
    scripted = Term("subscript", phrase, ONE) if phrase.op == "variable" else phrase
    entry = lowering.term(scripted) if scripted.op in SCRIPTS else scripted
    if entry.op != "entry" or not is_random(lowering, entry) or len(entry.args) > 1:
        raise InputError("it is not clear what is independent of what")
    return Term("Independent", Term("whole", name=entry.name))
