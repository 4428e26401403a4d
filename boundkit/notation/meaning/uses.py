"""What the place of each letter in a phrase suggests, before anything is known of the letters."""

from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term
from boundkit.notation import phrases
from boundkit.notation.meaning import habits
from boundkit.notation.meaning.sorts import CALLS, SCRIPTS, SET_OPERATIONS, key

ORDERS = terms.INEQUALITIES
POSTFIXES = ("**", "positive part", "transpose", "factorial", *SCRIPTS)
_ARITHMETIC = frozenset({"+", "neg", "*", "dot", "/", "**", "sqrt", "Abs", "factorial", "binomial", *ORDERS})
_OF_NUMBERS = frozenset({"log", r"\log", r"\lg", "floor", "ceiling", "factorial", "binomial", "Min", "Max"})


_OF_OTHERS = {"norm", "inner", "transpose", "trace", "det", r"\in", r"\preceq", r"\succeq", *SET_OPERATIONS}


class Use(Enum):
    BARE = auto()  # it stands in arithmetic with no bracket after it
    UNRAISED = auto()  # it stands anywhere without a superscript
    CALLED = auto()  # a bracket follows that no factor would need
    SCALAR = auto()  # it stands where no vector can, though a matrix might
    ORDERED = auto()  # it is compared, or has a gradient, as mostly numbers do
    COUNT = auto()  # it is an index, a limit or an exponent
    MEASURED = auto()  # it stands in a norm or the like, as no number does
    BOUND = auto()
    STEPPED = auto()  # its superscript is 0 or 1, or both k and k + 1
    IMAGINARY = auto()


def slot(phrase: Term) -> str:
    """The `key` of a letter, and for the value of a function its key and a bracket."""
    if phrase.op in CALLS:
        return (name := key(phrase.args[0])) and name + "("
    return key(phrase)


def may_be_product(call: Term) -> bool:
    """Whether the bracket holds one expression."""
    return len(call.args) == 2 and not (
        call.args[1].op in ("given", "semicolon", "versus", "list", "sequence", "{,}", "set of")
        or call.args[1].op in phrases.STATEMENTS
    )


def needs_bracket(inside: Term, *, followed: bool) -> bool:
    """Whether it would be written in brackets as a factor, `followed` by a power or the like."""
    if inside.op == "number":
        return inside.value < 0 and followed
    return inside.op in ("+", "sum") or (followed and not (key(inside) or inside.op in CALLS))


@lru_cache(maxsize=1 << 15)
def uses_in(phrase: Term) -> frozenset[tuple[str, Use]]:
    """Each `slot` with each of its uses."""
    found = {(slot(part), use) for part, use in _uses(phrase, Term("list"))}
    raised = {(key(x.args[0]), x.args[1]) for x in terms.subterms(phrase) if x.op == "**"}
    for name, power in raised:
        before = (
            power.args[0] if power.op == "+" and power.args[1:] in ((terms.ONE,), (-terms.ONE,)) else None
        )
        if power in (terms.ZERO, terms.ONE) or (name, before) in raised:
            found.add((name, Use.STEPPED))
    if ("i", Use.IMAGINARY) in found and _is_index(phrase, "i"):
        found.discard(("i", Use.IMAGINARY))
    return frozenset(pair for pair in found if pair[0])


def _is_index(phrase: Term, letter: str) -> bool:
    places = (x.args[1:] for x in terms.subterms(phrase) if x.op in (*SCRIPTS, "AsFunction"))
    return any(letter in index.free for place in places for index in place)


def _uses(part: Term, parent: Term) -> Iterator[tuple[Term, Use]]:
    op, args = part.op, part.args
    first = parent.args[:1] == (part,)
    if key(part):
        if not (first and parent.op == "**"):
            yield part, Use.UNRAISED
        if parent.op in _ARITHMETIC or (parent.op == "Eq" and not habits.is_function_letter(key(part))):
            yield part, Use.BARE
        yield from _in_scripts(part)
        return
    if op in CALLS:
        head = args[0].args[0] if args[0].op in ("**", "gradient", "hessian") else args[0]
        if _shows_a_call(part, parent if first and parent.op in POSTFIXES else None):
            yield head, Use.CALLED
        if args[0].op in ("gradient", "hessian"):
            yield Term(op, head, *args[1:]), Use.ORDERED
        if key(head):
            yield from _in_scripts(head)
            args = args[1:]
    if op in phrases.MEANS and op not in phrases.BINDERS:
        args = args[1:]
    numeric, weaker = _numeric_places(part), _unless_matrices(part)
    if op == "+" and parent.op == "*" and part is not parent.args[-1]:  # in (1 - A)x, 1 may be the identity
        numeric, weaker = (), numeric
    for place in numeric:
        yield from ((leaf, Use.SCALAR) for leaf in leaves(place))
    for place in weaker:
        yield from ((leaf, Use.SCALAR) for leaf in leaves(place) if not habits.is_capital(slot(leaf)))
    if (op in ORDERS and terms.ZERO not in args) or op in ("sup", "inf", "max", "min"):
        compared = args if op in ORDERS else [phrases.binder_of(part).body]
        yield from ((leaf, Use.ORDERED) for place in compared for leaf in leaves(place))
    for place in _counted_places(part):
        yield from ((leaf, Use.COUNT) for leaf in leaves(place))
    if op in _OF_OTHERS:
        inside = args[1:] if op == r"\in" else args
        yield from ((leaf, Use.MEASURED) for place in inside for leaf in leaves(place))
    if op == "AsFunction":
        yield args[1], Use.BOUND
    if op in ("exp", "Abs") or (op == "**" and args[0].name in ("e", r"\mathrm{e}")):
        factors = (x for y in terms.subterms(args[-1]) if y.op == "*" for x in y.args)
        yield from ((x, Use.IMAGINARY) for x in factors if x.name == "i")
    for arg in args:
        yield from _uses(arg, part)


def _shows_a_call(call: Term, postfix: Term | None) -> bool:
    if not may_be_product(call):
        return True
    head, inside = call.args
    leading = inside.args[0] if inside.op in ("*", "dot") else inside
    is_tall = leading.op in ("/", "neg", "sqrt", "log", r"\log", "Abs") or (
        leading.op == "number" and leading is not inside
    )
    is_tall |= habits.is_factor_letter(key(head)) and (inside.op == "dot" or leading.op == "transpose")
    is_outer = postfix is not None and (inside is head or postfix.op == "positive part")
    return not (is_tall or is_outer or needs_bracket(inside, followed=postfix is not None))


def _in_scripts(letter: Term) -> Iterator[tuple[Term, Use]]:
    while letter.op in SCRIPTS:
        for index in letter.args[1:]:
            if index.name.islower() and len(index.name) == 1 and index.name in "ijklmnst":
                yield index, Use.COUNT
            elif not key(index):
                yield from _uses(index, Term("list"))
        letter = letter.args[0]


def _counted_places(part: Term) -> tuple[Term, ...]:
    if part.op == "**" and not key(part.args[1]):
        return part.args[1:] if part.args[0].name not in ("e", r"\mathbb{R}") else ()
    if part.op == "[,]" and len(part.args) == 1:
        return part.args
    return part.args if part.op in ("range", "between", "binomial", "factorial") else ()


def _numeric_places(part: Term) -> tuple[Term, ...]:
    op, args = part.op, part.args
    if op == "/":
        return args[1:]
    if op == "*" and habits.is_identity(key(args[-1])):
        return args[:-1]
    if op in ORDERS and terms.ZERO in args:
        return tuple(x for x in args if x.op == "apply")
    if op in ("+", *terms.RELATIONS):
        return args if any(map(_is_plainly_number, args)) and not _may_shift_a_matrix(part) else ()
    is_entry = op == "Abs" and all(slot(leaf).endswith(("_", "(")) for leaf in leaves(args[0]))
    is_entry = is_entry and not habits.is_script(key(args[0]))
    return args if op in _OF_NUMBERS or is_entry else ()


def _unless_matrices(part: Term) -> tuple[Term, ...]:
    """Where a matrix may stand, but no vector."""
    op, args = part.op, part.args
    if op == "**" and args[0].name == "e":
        return args[1:]
    if _may_shift_a_matrix(part):
        return args
    if op == "**" and args[1].op in ("number", "/") and args[1] not in (terms.ZERO, terms.ONE):
        return args[:1]
    return args if op in ("sqrt", "exp") or (op in ORDERS and terms.ZERO in args) else ()


def _may_shift_a_matrix(part: Term) -> bool:
    """The 1 of 1 - A may be the identity."""
    is_shift = part.op == "+" and [*filter(_is_plainly_number, part.args)] == [terms.ONE]
    return is_shift and any(habits.looks_like_matrix(slot(x).rstrip("("), "norm") for x in leaves(part))


def _is_plainly_number(part: Term) -> bool:
    if part.op in ("**", "neg"):
        return _is_plainly_number(part.args[0])
    if part.op in ("*", "/"):
        return all(map(_is_plainly_number, part.args))
    if part.op == "+":
        return any(map(_is_plainly_number, part.args))
    return (
        part.op in ("number", "decimal", "norm", "inner", "Abs", "sup", "inf", "max", "min")
        and part is not terms.ZERO
    )


def leaves(number: Term) -> Iterator[Term]:
    """The letters that are numbers if it is one. A product of two vectors may be a number too."""
    hides_vectors = number.op == "*" and any(x.op == "transpose" or "T" in x.free for x in _raised(number))
    if slot(number):
        yield number
    elif number.op in ("+", "neg", "/", "*") and not hides_vectors:
        for arg in number.args:
            yield from leaves(arg)
    elif number.op == "sum":
        yield from leaves(phrases.binder_of(number).body)
    elif number.op == "**" and number.args[1].op == "number":
        yield from leaves(number.args[0])


def _raised(product: Term) -> Iterator[Term]:
    heads = (factor.args[0] if factor.op in CALLS else factor for factor in product.args)
    return (head for head in heads if head.op in ("transpose", "**"))
