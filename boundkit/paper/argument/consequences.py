"""What a definition says besides its equation: the slopes of a function, and that a minimiser minimises."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from boundkit.errors import InputError
from boundkit.kernel.language import terms
from boundkit.kernel.language.operators import OPERATORS
from boundkit.kernel.language.terms import TRUE, Term
from boundkit.notation import phrases
from boundkit.notation.meaning.linear.gradients import Calculus
from boundkit.notation.meaning.linear.products import prepared
from boundkit.notation.meaning.sorts import SCRIPTS
from boundkit.notation.meaning.symbols import Context
from boundkit.notation.phrases import Binder, binder_of, head_of

_EXTREMES = {"argmin": ("min", "<="), "argmax": ("max", ">=")}


class Consequence(NamedTuple):
    phrase: Term
    points: frozenset[str] = frozenset()  # new general letters
    guards: tuple[Term, ...] = ()


def slopes(subject: Term, value: Term) -> Iterator[Term]:
    """The equations for f' and f'', where f(x) is a formula in the real number x."""
    name, letter = head_of(subject).name, subject.args[1]
    if value.ops <= {"variable", "number", *OPERATORS}:
        for primes in ("'", "''"):
            value = Term("DerivativeAt", Term("AsFunction", value, letter), letter)
            yield Term("Eq", terms.substitute(subject, {name: terms.variable(name + primes)}), value)


def gradients(subject: Term, value: Term, context: Context) -> Iterator[Term]:
    """The equation for the gradient in both spellings, where f(x) is a formula in the vector x."""
    function, letter = subject.args
    if letter.name in value.free - function.free and value.ops.isdisjoint(phrases.MEANS):
        with suppress(InputError):
            worked = Calculus(context, letter).gradient(prepared(value, context))
            if not any(part.op == "gradient" and part.args[1:] for part in terms.subterms(worked)):
                for head in (Term("gradient", function), Term("gradient", function, letter)):
                    yield Term("Eq", Term("apply", head, letter), worked)


def signs(statement: Term, context: Context) -> Iterator[Term]:
    """A constant of smoothness or the like is not negative, nor is the η of x_{t+1} = x_t - η g_t."""
    if statement.op in ("lipschitz", "smooth", "strongly convex") and head_of(statement.args[-1]).name:
        yield from (terms.relation(constant, ">=", 0) for constant in statement.args[1:])
    is_update = statement.op == "Eq" and statement.args[1].op == "+" and len(statement.args[1].args) == 2
    if is_update and not context.of(r"\eta").stated:
        new, (old, move) = statement.args[0], statement.args[1].args
        rates = (
            x.args[0] for x in terms.subterms(move) if x.op == "*" and head_of(x.args[0]).name == r"\eta"
        )
        if move.op == "neg" and new.op == old.op in SCRIPTS and head_of(new) is head_of(old):
            yield from (terms.relation(rate, ">=", 0) for rate in rates if rate.op != "apply")


def is_in_simplex(statement: Term, context: Context) -> bool:
    r"""As p \in \Delta_K and p \in \Delta([K]) say, unless a formula defines that set."""
    if statement.op != r"\in" or not (group := statement.args[1]).args:
        return False
    return head_of(group).name == r"\Delta" and context.of(r"\Delta").made_of is None


def vertices(simplex: Term) -> list[Term]:
    r"""The [K] of \Delta_K and of \Delta([K]), if it shows one."""
    size = simplex.args[-1]
    return [Term("[,]", size)] if simplex.op in SCRIPTS and size.name else [size] * (size.op == "[,]")


def optimality(statement: Term, context: Context) -> Iterator[Consequence]:
    r"""From x = \arg\min f, or x \in \arg\min f: x is in the range, and no other point does better."""
    if statement.op not in ("Eq", r"\in") or statement.args[1].op not in _EXTREMES:
        return
    best, (op, letters, condition, body) = statement.args[0], binder_of(statement.args[1])
    if len(letters) != 1 or not _shows_its_dependence(body, letters[0], context):
        return
    (extreme, sign), name = _EXTREMES[op], letters[0].name
    other = terms.fresh_variable(name + "_{other}", statement.free)
    range_at_best, at_best = (terms.substitute(part, {name: best}) for part in (condition, body))
    range_at_other, at_other = (terms.substitute(part, {name: other}) for part in (condition, body))
    yield from (Consequence(part) for part in terms.conjuncts(range_at_best) if part is not TRUE)
    yield Consequence(Term(sign, at_best, at_other), other.free, tuple(terms.conjuncts(range_at_other)))
    yield Consequence(Term("Eq", at_best, Binder(extreme, letters, condition, body).phrase))


def _shows_its_dependence(body: Term, letter: Term, context: Context) -> bool:
    """A mean would average over a random minimiser, and a defined name may hide the letter."""
    parts = list(terms.subterms(body))
    bare = {x.name for part in parts for x in part.args[part.op in phrases.DRESSINGS :]} & body.free
    hides = (letter.name in (context.of(x).made_of or ()) for x in bare - letter.free)
    is_head = any(part.op in phrases.DRESSINGS and part.args[0] is letter for part in parts)
    return letter.name in body.free and body.ops.isdisjoint(phrases.MEANS) and not is_head and not any(hides)
