"""The sort of a phrase, from those of its letters.

A context may say more of a letter with subscripts under its `key`: `A_` for A_i, and `A__` for A_{ij}.
"""

from collections import ChainMap
from collections.abc import Iterable
from dataclasses import replace

from boundkit.kernel.language.terms import Term
from boundkit.notation import phrases
from boundkit.notation.meaning.symbols import Context, Sort, Symbol
from boundkit.notation.phrases import Binder, binder_of, members

NUMBER, VECTOR, MATRIX, FUNCTION, SET, EVENT, OTHER = Sort
ARRAYS = (VECTOR, MATRIX)
IDENTITY = Term("identity")
SCRIPTS = ("subscript", "superscript")
CALLS = ("apply", "apply[]")
SET_OPERATIONS = frozenset({r"\cup", r"\cap", r"\setminus", r"\triangle", "complement"})
# Of a sum or a product, the sort is the first of these that one of its parts has.
_DOMINANT = (OTHER, SET, EVENT, FUNCTION, MATRIX, VECTOR, NUMBER)
_ENTRY = {MATRIX: VECTOR, VECTOR: NUMBER}
_FIXED = {
    **dict.fromkeys(phrases.STATEMENTS, EVENT),
    **dict.fromkeys(("{,}", "[,]", "[,)", "(,]", "set of", r"\times"), SET),
    **dict.fromkeys(("identity", "hessian", "embedding"), MATRIX),
    **dict.fromkeys(("mapsto", r"\circ"), FUNCTION),
    **dict.fromkeys(("list", "(,)", "sequence", "versus", "semicolon"), OTHER),
}
_AS_THE_FIRST = frozenset({"neg", "transpose", "given", "complement"})
_AS_THE_BODY = frozenset({"sum", "prod", "integral", "limit", "mean over", "union", "intersection"})
# These give a real number whatever they are given. The kernel's other functions do so only for real numbers.
_MEASURES = frozenset(
    {"number", "decimal", "norm", "inner", "Abs", "Size", "indicator", "chance", "chance over"}
    | {"trace", "det", "coordinate", "modulus", "sup", "inf", "max", "min"}
)


def key(phrase: Term) -> str:
    """The spelling of a letter with scripts, and an underscore for each subscript. Else the empty text."""
    count = 0
    while phrase.op in SCRIPTS:
        count += len(phrase.args) - 1 if phrase.op == "subscript" else 0
        phrase = phrase.args[0]
    return phrase.name + "_" * count if phrase.op == "variable" else ""


def known_sort(name: str, context: Context) -> Sort | None:
    """That of a `key`, if the context has it."""
    letter = name.rstrip("_")
    if letter != name and (own := context.of(name).sort):
        return own
    symbol = context.of(letter)
    beyond = len(name) - len(letter) - symbol.indices
    if beyond > 0 and symbol.sort in (FUNCTION, SET) and not symbol.stated:
        return None
    if symbol.sort not in ARRAYS or beyond <= 0:
        return symbol.sort
    if symbol.sort is MATRIX and beyond > 1:
        return NUMBER
    return _entry(known_sort(name[:-1], context) or NUMBER)


def values_of(phrase: Term, context: Context) -> Sort | None:
    """The sort of a function's values or of a set's elements, if the context has it."""
    if name := key(phrase):
        return context.of(name).gives or context.of(name.rstrip("_")).gives
    if phrase.op == "**" and (phrase.args[0].name == r"\mathbb{R}" or _is_set(phrase.args[0], context)):
        if values_of(phrase.args[0], context) not in (None, NUMBER):
            return OTHER
        return MATRIX if r"\times" in phrase.args[1].ops else VECTOR
    if phrase.op in SET_OPERATIONS or phrase.op in CALLS:
        return values_of(phrase.args[0], context) if _is_set(phrase.args[0], context) else None
    return None


def inside(binder: Binder, context: Context) -> Context:
    """The context of a binder's condition and body. A letter keeps its sort unless its range gives one."""
    own: dict[str, Symbol] = {}
    for part in binder.condition.args if binder.condition.op == "And" else [binder.condition]:
        if part.op in ("range", "between", r"\in") and part.args[0] in binder.letters:
            letter, domain = part.args[:2]
            counted = part.op != r"\in" or (domain.op == "[,]" and len(domain.args) == 1)
            sort = NUMBER if counted else values_of(domain, context)
            if sort and sort is not (context.of(letter.name).sort or NUMBER):
                own[letter.name] = Symbol(sort, stated=True)
    return replace(context, symbols=ChainMap(own, context.symbols)) if own else context  # type: ignore[arg-type]


def sort_of(phrase: Term, context: Context) -> Sort:
    """A statement is an event, and a letter of which nothing is known a number. A row is a vector."""
    op, args = phrase.op, phrase.args
    if name := key(phrase):
        return known_sort(name, context) or NUMBER
    if op in _MEASURES or op in _FIXED:
        return _FIXED.get(op, NUMBER)
    if op in _AS_THE_FIRST or op == "superscript":
        return sort_of(args[0], context)
    if op in phrases.BINDERS:
        binder = binder_of(phrase)
        parts = binder.letters if op in ("argmax", "argmin") else (binder.body,)
        sort = sort_of(parts[0] if len(parts) == 1 else Term("list", *parts), inside(binder, context))
        return SET if op in ("union", "intersection") and sort is not EVENT else sort
    if op in CALLS:
        return _of_call(phrase, context)
    if op == "*":
        return _of_product(args, context)
    if op == "matrix":
        is_column = all(len(row.args) == 1 and not is_row(row.args[0], context) for row in args)
        return VECTOR if is_column and MATRIX not in (sort_of(row, context) for row in args) else MATRIX
    if op in phrases.MEANS:
        sort = _dominant(sort_of(part, context) for part in members(_unconditioned(args[1])))
        return sort if op == "mean" else MATRIX if sort is VECTOR else NUMBER
    sorts = [sort_of(arg, context) for arg in (args[::2] if op == "cases" else args)]
    if op == "subscript":
        for _ in args[1:]:
            sorts[0] = _entry(sorts[0])
        return sorts[0]
    if op in ("derivative", "partial"):
        return MATRIX if sorts[:2] == [VECTOR, VECTOR] else _dominant(x for x in sorts if x is not FUNCTION)
    if op == "gradient":
        return _of_gradient(sorts[0], sorts[1] if args[1:] else VECTOR)
    if set(sorts) == {NUMBER} and op in ("dot", "/"):  # else each level would be looked at twice
        return NUMBER
    if op == "dot" and sorts == [VECTOR, VECTOR]:
        return NUMBER
    if op in ("dot", "/"):
        return _of_product(args, context) if op == "dot" or sorts[1] is NUMBER else _dominant(sorts)
    if op in SET_OPERATIONS:
        return EVENT if EVENT in sorts else SET
    return _dominant(sorts)


def is_row(phrase: Term, context: Context) -> bool:
    """Whether a vector is written as a transposed one."""
    if phrase.op == "transpose":
        return not is_row(phrase.args[0], context)
    if phrase.op == "*":
        return _shapes(phrase.args, context).startswith("r")
    if phrase.op in _AS_THE_BODY:
        return is_row(binder_of(phrase).body, inside(binder_of(phrase), context))
    if phrase.op in ("+", "neg", "/", "mean", "given"):
        return any(sort_of(arg, context) is VECTOR and is_row(arg, context) for arg in phrase.args)
    return False


def _is_set(phrase: Term, context: Context) -> bool:
    return sort_of(phrase, context) is SET


def _entry(sort: Sort) -> Sort:
    return _ENTRY.get(sort, sort)


def _dominant(sorts: Iterable[Sort]) -> Sort:
    return min(sorts, key=_DOMINANT.index, default=NUMBER)


def _unconditioned(phrase: Term) -> Term:
    return phrase.args[0] if phrase.op == "given" else phrase


def _of_gradient(value: Sort, point: Sort) -> Sort:
    return (point if point in ARRAYS else VECTOR) if value in (NUMBER, FUNCTION) else MATRIX


def _of_call(call: Term, context: Context) -> Sort:
    function, *args = call.args
    if function.op == "gradient":
        point = sort_of(function.args[1] if function.args[1:] else args[0], context)
        return _of_gradient(_of_call(Term("apply", function.args[0], *args), context), point)
    if function.op == "hessian":
        return MATRIX
    if phrases.letter_of(function.name).lower() == "diag":  # of a matrix it may be a vector
        return OTHER if sort_of(args[0], context) is MATRIX else MATRIX
    if name := key(function):
        sort = known_sort(name, context)
        if sort is SET:
            return SET if context.of(name.rstrip("_")).stated else NUMBER
        return values_of(function, context) or (sort if sort in ARRAYS and call.op == "apply" else NUMBER)
    if function.op in ("+", "neg", r"\circ"):
        outer = function.args[:1] if function.op == r"\circ" else function.args
        return _dominant(_of_call(Term("apply", part, *args), context) for part in outer)
    sort = sort_of(function, context)
    return NUMBER if sort is FUNCTION else sort


def _shapes(factors: Iterable[Term], context: Context) -> str:
    """`c`, `r`, `m` or `?` for each column, row, matrix or other factor, less those that make a number."""
    shapes = ""
    for factor in factors:
        sort = sort_of(factor, context)
        if sort is VECTOR and is_row(factor, context):
            shapes += "r"
        elif sort is VECTOR:
            rest = shapes.rstrip("m")
            shapes = rest[:-1] if rest.endswith("r") else shapes + "c"
        elif sort is not NUMBER:
            shapes += "m" if sort is MATRIX else "?"
    return shapes


def _of_product(factors: tuple[Term, ...], context: Context) -> Sort:
    shapes = _shapes(factors, context)
    if "?" in shapes:
        return _dominant(sort_of(factor, context) for factor in factors)
    if not shapes.replace("cr", "m").strip("m"):
        return MATRIX if shapes else NUMBER
    return VECTOR if shapes.lstrip("m") == "c" or shapes.rstrip("m") == "r" else OTHER
