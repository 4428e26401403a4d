"""How alike two phrases are: exactly, up to bound letters and order, or roughly, to guide a search."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term
from boundkit.notation import phrases
from boundkit.notation.meaning.habits import is_length_letter, without_bold
from boundkit.notation.meaning.sorts import inside, sort_of
from boundkit.notation.meaning.symbols import Context, Sort
from boundkit.notation.phrases import DRESSINGS, Binder, binder_of, head_of

# The prover sees through these, so that two sides may differ in them and still be equal.
ARITHMETIC = frozenset({"+", "neg", "*", "/", "**", "dot", "sqrt", "number", "inner", "transpose", "E", "pi"})
_FRAMES = phrases.STATEMENTS | {"AsFunction", "where", "list", "given", "oo"}
_NONE = frozenset[str]()


def same(one: Term, other: Term, context: Context) -> bool:
    """Whether they differ only in the names of bound letters and the order of what commutes."""
    return one is other or (
        shape(one) == shape(other) and _canonical(one, context, ()) == _canonical(other, context, ())
    )


def may_run_apart(one: Binder, other: Binder) -> bool:
    """Where no range is written, a sum over i and one over j may have different ones."""
    return one.op == "sum" and one.condition is terms.TRUE and one.letters != other.letters


def _canonical(phrase: Term, context: Context, bound: tuple[str, ...]) -> str:
    if not phrase.args:
        return f"#{bound.index(phrase.name)}" if phrase.name in bound else _leaf(phrase)
    if phrase.op in phrases.BINDERS:
        binder = binder_of(phrase)
        names, within = (*(letter.name for letter in binder.letters), *bound), inside(binder, context)
        parts = [_canonical(part, within, names) for part in (binder.condition, binder.body)]
        if phrase.op == "integral":  # the μ of dμ says which integral it is
            parts += [x.name for x in binder.letters if not is_length_letter(x.name)]
        return f"{phrase.op}{len(binder.letters)}({','.join(parts)})"
    parts = [_canonical(arg, context, bound) for arg in phrase.args]
    is_symmetric = phrase.op == "inner" and [sort_of(x, context) for x in phrase.args] == [Sort.VECTOR] * 2
    if phrase.op in ("+", "And") or is_symmetric:
        parts.sort()
    elif phrase.op == "*":
        ordered = [sort_of(arg, context) is not Sort.NUMBER for arg in phrase.args]
        parts = [
            x for _, x in sorted(zip(ordered, parts, strict=True), key=lambda p: (p[0], "" if p[0] else p[1]))
        ]
    return f"{phrase.op}({','.join(parts)})"


def _leaf(phrase: Term) -> str:
    return f"`{phrase.name}`" if phrase.name else str(phrase.value) if phrase.op == "number" else phrase.op


@lru_cache(maxsize=100_000)
def shape(phrase: Term, bound: frozenset[str] = _NONE) -> str:
    """The same for phrases that are the `same`, and for some that are not."""
    if not phrase.args:
        return "#" if phrase.name in bound else _leaf(phrase)
    bound = _bound_in(phrase, bound)
    parts = [shape(arg, bound & arg.free) for arg in phrase.args]
    return f"{phrase.op}({','.join(sorted(parts) if phrase.op in ('+', '*', 'And', 'inner') else parts)})"


def _bound_in(phrase: Term, bound: frozenset[str]) -> frozenset[str]:
    return bound | phrase.args[1].free if phrase.op == "AsFunction" else bound


def is_atom(phrase: Term) -> bool:
    return phrase.op not in ARITHMETIC and phrase.op not in _FRAMES


def is_named(phrase: Term) -> bool:
    """A letter, with any scripts and arguments."""
    return head_of(phrase).op == "variable"


def inner_parts(phrase: Term) -> tuple[Term, ...]:
    """Its arguments, less the letter that heads a call, a family or a mean."""
    if phrase.op in DRESSINGS and is_named(phrase):
        return (*inner_parts(phrase.args[0]), *phrase.args[1:])
    return phrase.args[1:] if phrase.op in phrases.MEANS - phrases.BINDERS else phrase.args


@lru_cache(maxsize=100_000)
def atoms(phrase: Term, bound: frozenset[str] = _NONE) -> dict[str, bool]:
    """The shapes of its parts that are no arithmetic, and whether each is named."""
    found = {shape(phrase, bound): is_named(phrase)} if is_atom(phrase) and phrase.name not in bound else {}
    bound = _bound_in(phrase, bound)
    for part in inner_parts(phrase):
        found |= atoms(part, bound & part.free)
    return found


def sides(claim: Term) -> tuple[Term, Term]:
    return (claim.args[0], claim.args[1]) if claim.op in terms.RELATIONS else (claim, terms.ZERO)


def differences(claim: Term) -> dict[str, bool]:
    """The atoms that stand on one side only."""
    left, right = map(atoms, sides(claim))
    return {key: named for key, named in (left | right).items() if key not in left or key not in right}


def distance(claim: Term) -> int:
    """A named atom counts for more, since the prover knows nothing of it."""
    return sum(3 if named else 1 for named in differences(claim).values())


def lonely_letters(claim: Term) -> frozenset[str]:
    """Those that stand once, where no inequality could hold for all their values without a premise."""
    if claim.op not in terms.RELATIONS - {"Ne"}:
        return _NONE
    counts = Counter(_letters(claim))
    # w_i is an entry of a bold w, and f' comes of f.
    marks = "" if claim.ops.isdisjoint({"derivative", "partial", "gradient"}) else "'"
    kin = ((name, without_bold(name).rstrip(marks)) for name in counts)
    counts += Counter(x for name, plain in kin if plain != name and plain in counts for x in (name, plain))
    heads = (head_of(part).name for part in exposed(claim, is_equation=claim.op == "Eq"))
    return frozenset(name for name in heads if counts[name] == 1 and name in claim.free)


def _letters(phrase: Term) -> Iterator[str]:
    if phrase.name:
        yield phrase.name
    for arg in phrase.args:
        yield from _letters(arg)


def exposed(phrase: Term, *, is_equation: bool) -> Iterator[Term]:
    """The named parts with which a relation can be made false, whatever the others are."""
    if is_named(phrase):
        yield phrase
    elif phrase.op == "sum":
        yield from exposed(binder_of(phrase).body, is_equation=is_equation)
    elif phrase.op in ("+", "neg", "*", "/", "inner", "dot", "transpose", "mean", *terms.RELATIONS) or (
        is_equation and phrase.op in ("**", "sqrt", "norm", "Abs", "exp", "log")
    ):
        for part in inner_parts(phrase):
            yield from exposed(part, is_equation=is_equation)
