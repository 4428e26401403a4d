"""What the shape of a phrase says of its part in a text: a name, a range, a definition or a law."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term
from boundkit.notation import phrases
from boundkit.notation.meaning.sorts import CALLS, SCRIPTS
from boundkit.notation.phrases import DRESSINGS, binder_of, font_of, head_of, letter_of

BEST = ("argmin", "argmax")
ORDERS = terms.INEQUALITIES
MEMBERSHIPS = (r"\in", r"\subset", r"\subseteq", r"\sim", "range", ":")
RUNNING = frozenset({"i", "j", "k", "t", "s", "l", r"\ell", r"\tau"})
GROUPS = ("list", "(,)", "versus", "given", "semicolon")
_GROWTH = ("O", "o", "Omega", "Theta", "omega", "poly")


def is_name(phrase: Term) -> bool:
    """A letter, with any scripts and arguments."""
    head = head_of(phrase)
    return head.op == "variable" and (font_of(head.name) != "mathbb" or phrase.op in CALLS)


def subjects(phrase: Term) -> list[Term]:
    """The names that it lists, or that its left side does: x_i for x_1, ..., x_n, and x for 0 < x."""
    if phrase.op in ("list", "(,)") or (phrase.op in ("{,}", r"\{,\}") and "sequence" in phrase.ops):
        found = [subjects(arg) for arg in phrase.args]
        return [x for part in found for x in part] if all(found) else []
    if phrase.op == "sequence":
        return subjects(binder_of(phrase).body)
    if phrase.op in ORDERS and not phrase.args[0].free:
        return subjects(phrase.args[1])
    if phrase.op in phrases.STATEMENTS or phrase.op in MEMBERSHIPS:
        return subjects(phrase.args[0])
    return [phrase] if is_name(phrase) else []


@lru_cache(maxsize=10_000)
def is_range(phrase: Term) -> bool:
    """Whether it puts names in a set, or compares them with a number."""
    if phrase.op in (*ORDERS, "Ne"):
        return bool(subjects(phrase)) and not all(side.free for side in phrase.args)
    return phrase.op in MEMBERSHIPS and bool(subjects(phrase))


@lru_cache(maxsize=10_000)
def is_plain(phrase: Term) -> bool:
    """Whether it only compares letters and numbers."""
    return is_range(phrase) or (phrase.op in ORDERS and all(map(subjects, phrase.args)))


@lru_cache(maxsize=10_000)
def limits(phrase: Term) -> tuple[tuple[Term, bool, Term], ...]:
    """Each name that it limits, whether from below, and by what."""
    if phrase.op in ORDERS:
        low, high = terms.ordered(phrase)
        return (*((x, True, low) for x in subjects(high)), *((x, False, high) for x in subjects(low)))
    if phrase.op in (r"\in", "range") and len(ends := phrase.args[1:] + phrase.args[1].args) > 0:
        low, high = ends[-2:] if len(ends) in (2, 3) and phrase.op == r"\in" else (ends[0], ends[0])
        return tuple((x, *end) for x in subjects(phrase) for end in ((True, low), (False, high)))
    return ()


def clashes(old: Term, new: Term, *, may_narrow: bool = False) -> bool:
    """Whether `new` is meant in place of `old`, as x > 0 and x < 0 are after x >= 1, and x < 2 is not."""
    if old is new or old.op not in (*ORDERS, r"\in", "Eq", "Ne"):
        return False
    if old.op in ("Eq", "Ne") or new.op in ("Eq", "Ne"):
        return set(old.args) == set(new.args) or (old.op == "Eq" and old.args[0] in new.args)
    before, now = limits(old), limits(new)
    if not before or not now:
        return old.free == new.free and new.op in ORDERS and (len(old.free) == 1 or not (before or now))
    return any(
        x is y and (a is b or (below == lower and a.free == b.free) or _crossed(a, b, below, lower))
        for x, below, a in before
        for y, lower, b in now
        if not (may_narrow and below == lower and _narrows(old, new, a, b, below=below))
    )


def _narrows(old: Term, new: Term, old_end: Term, new_end: Term, *, below: bool) -> bool:
    """As x < 1/2 does the interval (0, 1), whose other end must stay."""
    before, now = _value(old_end), _value(new_end)
    if before is None or now is None or old.op != r"\in" or new.op not in ORDERS:
        return False
    is_closed = old.args[1].op[0 if below else -1] in "[]"
    return is_closed and "=" not in new.op if before == now else (now > before) == below


def _crossed(old: Term, new: Term, below: bool, lower: bool) -> bool:
    values = _value(old), _value(new)
    if below == lower or values[0] is None or values[1] is None:
        return False
    return values[0] >= values[1] if below else values[0] <= values[1]


def _value(phrase: Term) -> Fraction | None:
    if phrase.op == "/" and all(x.op == "number" and x.value for x in phrase.args):
        return phrase.args[0].value / phrase.args[1].value
    return phrase.value if phrase.op == "number" else None


def _leaves(parts: Sequence[Term]) -> Iterator[Term]:
    for part in parts:
        if part.op in GROUPS:
            yield from _leaves(part.args)
        else:
            yield head_of(binder_of(part).body) if part.op == "sequence" else part


def places_of(name: Term) -> tuple[list[Term], list[Term]]:
    """The scripts and the arguments of a name."""
    if name.op not in DRESSINGS:
        return [], []
    scripts, arguments = places_of(name.args[0])
    (scripts if name.op in SCRIPTS else arguments).extend(_leaves(name.args[1:]))
    return scripts, arguments


def shifted_letter(index: Term) -> str:
    """The t of t and of t + 1."""
    return index.args[0].name if index.op == "+" and index.args[1:] and len(index.free) == 1 else index.name


@lru_cache(maxsize=10_000)
def indices(phrase: Term) -> frozenset[str]:
    """The free letters that stand in a script of a name, and are no limit of a sum."""
    parts = list(terms.subterms(phrase)) if not phrase.ops.isdisjoint(SCRIPTS) else []
    found = {shifted_letter(x) for part in parts if part.op in SCRIPTS for x in _leaves(part.args[1:])}
    return phrase.free.intersection(found)


def arguments(phrase: Term) -> frozenset[str]:
    """The free letters that are passed to a function, or are applied as one."""
    calls = [part for part in terms.subterms(phrase) if part.op in CALLS]
    return phrase.free & frozenset[str]().union(*(call.free for call in calls))


def frame(name: Term) -> Term:
    """f(x) and f(y) have the same, and f(x, y) has another."""
    if name.op not in DRESSINGS:
        return name
    return Term(name.op, frame(name.args[0]), *(Term(x.op if x.op in GROUPS else "") for x in name.args[1:]))


@lru_cache(maxsize=10_000)
def frames(phrase: Term) -> frozenset[Term]:
    """Those of its names. A function whose gradient is taken counts as applied."""
    parts = list(terms.subterms(phrase))
    called = (Term("apply", x.args[0], x) for x in parts if x.op in ("gradient", "hessian"))
    return frozenset(frame(x) for x in (*parts, *called) if x.op in DRESSINGS)


def running(phrase: Term) -> frozenset[str]:
    """The letters that may run over all values, as the k of a_k and of E[w(k)] do."""
    return RUNNING & (indices(phrase) | (arguments(phrase) if phrases.MEANS & phrase.ops else frozenset()))


def is_law(phrase: Term) -> bool:
    """Whether it may be meant of all numbers, as 1 + x <= e^x is and x <= 1 is not."""
    if phrase.op not in terms.RELATIONS or not phrase.ops.isdisjoint((*DRESSINGS, *phrases.BINDERS)):
        return False
    left, right = phrase.args
    squared = not right.free and left.op == "**" and left.args[0].op == "+"
    return 0 < len(phrase.free) <= 3 and (left.free == right.free or squared)


def hides_a_constant(phrase: Term) -> bool:
    if not phrase.ops.isdisjoint((r"\lesssim", r"\gtrsim", r"\approx", r"\asymp", r"\ll", r"\gg")):
        return True
    return any(letter_of(name) in _GROWTH for name in phrase.free) and any(
        part.op in CALLS and letter_of(head_of(part).name) in _GROWTH for part in terms.subterms(phrase)
    )


def summed_up(first: Term, second: Term) -> Term | None:
    """a <= c, from a <= b and b = c."""
    ops = {first.op, second.op} - {"Eq"}
    if not (ops <= {"<", "<="} or ops <= {">", ">="}):
        return None
    return Term(min(ops, key=len, default="Eq"), first.args[0], second.args[1])


@lru_cache(maxsize=10_000)
def telling(letters: frozenset[str]) -> frozenset[str]:
    """Without those such as the E of an expectation, which formulas share by chance."""
    return frozenset(x for x in letters if font_of(x) != "mathbb" and x != r"\Pr")


def unmarked(spelling: str) -> str:
    """f for f'."""
    return spelling.rstrip("'")
