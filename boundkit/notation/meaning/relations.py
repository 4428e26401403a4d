"""Statements: comparisons, rounded values, membership and the properties of functions."""

from fractions import Fraction
from itertools import product

from boundkit.errors import InputError
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import TRUE, Term, relation
from boundkit.notation.meaning import ranges
from boundkit.notation.meaning.letters import function_named
from boundkit.notation.meaning.sorts import ARRAYS
from boundkit.notation.meaning.symbols import Sort
from boundkit.notation.phrases import head_of, members, parts_of
lazy from boundkit.notation.meaning.lowering import Handler, Lowering

_KERNEL_PROPERTIES = ("Convex", "Concave", "Lipschitz", "Smooth")


def _comparison(lowering: Lowering, phrase: Term) -> Term:
    left, right = phrase.args
    if "list" in (left.op, right.op) and left.op != right.op and phrase.op != "Eq":
        each = (Term(phrase.op, a, b) for a in members(left) for b in members(right))
        return terms.conjunction(*map(lowering.statement, each))
    sorts, is_equation = {lowering.sort(left), lowering.sort(right)}, phrase.op in ("Eq", "Ne")
    if sorts == {Sort.NUMBER} or (is_equation and sorts.isdisjoint(ARRAYS)):
        read = lowering.term
    elif is_equation:
        read = lowering.vector
    else:
        return lowering.opaque(phrase)
    sides, before, most = [], lowering.orders_of_growth, 0
    for side in phrase.args:  # the first O(...) of one side is carried over as the first of the other
        lowering.orders_of_growth = before
        sides.append(read(side))
        most = max(most, lowering.orders_of_growth)
    lowering.orders_of_growth = most
    return Term(phrase.op, *sides)


def _rounded(lowering: Lowering, phrase: Term) -> Term:
    """True to the digits shown, whether the next one was rounded or cut off."""
    value, shown = phrase.args if _last_digit(phrase.args[1]) else phrase.args[::-1]
    unit = _last_digit(shown)
    if not unit or lowering.sort(value) is not Sort.NUMBER or (value.free and unit >= 1):
        return lowering.opaque(phrase)
    if value.free or unit >= 1:
        lowering.doubt("it may be meant as a rough value")
    exact, near = lowering.number(value), lowering.number(shown)
    if shown.op == "neg" or shown.value < 0 or any(x.value < 0 for x in shown.args[:1]):
        exact, near = -exact, -near
    return terms.conjunction(relation(near - unit / 2, "<=", exact), relation(exact, "<", near + unit))


def _last_digit(shown: Term) -> Fraction | None:
    """What it is worth, in a numeral such as 1.30, 4.2% or 3 * 10**-5."""
    match shown.op, shown.args:
        case "decimal", (_, places):
            return Fraction(10) ** -int(places.value)
        case "number", _ if shown.value.denominator == 1 and shown.value:
            return Fraction(1)
        case "neg", (numeral,):
            return _last_digit(numeral)
        case "/", (numeral, hundred) if hundred.value == 100 and (unit := _last_digit(numeral)):
            return unit / 100
        case "*" | "dot", (numeral, power) if power.op == "**" and power.args[0].value == 10:
            exponent = -power.args[1].args[0] if power.args[1].op == "neg" else power.args[1]
            if exponent.op == "number" and abs(exponent.value) < 1000 and exponent.value.denominator == 1:
                return (unit := _last_digit(numeral)) and unit * Fraction(10) ** int(exponent.value)
    return None


def _membership(lowering: Lowering, phrase: Term) -> Term:
    element, group = phrase.args[:: -1 if phrase.op == r"\ni" else 1]
    if element.op == "list":
        return terms.conjunction(*(_membership(lowering, Term(r"\in", x, group)) for x in element.args))
    plain = ranges.spelled_out(lowering, element, group)
    if plain is not None and not (plain is TRUE and phrase is lowering.claim):  # dimensions are not known
        statement = lowering.statement(plain)
    elif (named := ranges.named_set(lowering, group)) is not None:
        statement = Term("In", lowering.term(element), named)
    else:
        statement = relation(lowering.opaque(Term(r"\in", element, group)), ">", 0)
    return Term("Not", statement) if phrase.op == r"\notin" else statement


def _in_range(lowering: Lowering, phrase: Term) -> Term:
    index, low, high = phrase.args
    whole = [] if phrase.op == "between" else [Term("is integer", index)]
    return lowering.statement(terms.conjunction(*whole, *terms.within(index, low, high)))


def _is_integer(lowering: Lowering, phrase: Term) -> Term:
    value = lowering.number(*phrase.args)
    return TRUE if lowering.is_integer(value) else relation(Term("floor", value), "Eq", value)


def _connective(lowering: Lowering, phrase: Term) -> Term:
    parts = list(map(lowering.statement, phrase.args))
    return terms.conjunction(*parts) if phrase.op == "And" else Term(phrase.op, *parts)


def _property(lowering: Lowering, phrase: Term) -> Term:
    """Said of the function with the arguments that it has in the question."""
    word = phrase.op.capitalize()
    count = 1 if word in ("Lipschitz", "Smooth") else len(phrase.args)
    if count > 1:
        return terms.conjunction(*(_property(lowering, Term(phrase.op, f)) for f in phrase.args))
    function, constants = phrase.args[0], [lowering.number(x) for x in phrase.args[1:]]
    if function.op == "apply" and function.args[1].op == "variable":
        function = function.args[0]
    if lowering.sort(function) is Sort.SET or head_of(function).op != "variable":
        return lowering.opaque(phrase)
    calls = (x for x in parts_of([lowering.claim]) if x.op == "apply" and len(x.args) == 2)
    uses = [x.args[1] for x in calls if head_of(x) is head_of(function)]
    gradients = (x for x in parts_of([lowering.claim]) if x.op == "apply" and head_of(x).op == "gradient")
    uses += [x.args[1] for x in gradients if head_of(head_of(x).args[0]) is head_of(function)]
    argument = next((x for x in uses if lowering.sort(x) in ARRAYS), terms.ZERO)
    whole = function_named(lowering, function, argument)
    if word in _KERNEL_PROPERTIES:
        return Term(word, whole, *constants)
    if argument is not terms.ZERO:
        raise InputError(f"a function of vectors is not {phrase.op}")
    s, t = (terms.variable(lowering.names.of(("point", x), x)) for x in ("s'", "t'"))
    values = (Term("call", *whole.args, x, name=whole.name, indices=whole.indices) for x in (s, t))
    ordered = Term("ITE", relation(s, "<=", t), Term("<=" if word == "Increasing" else ">=", *values), TRUE)
    return Term("ForAllReal", Term("ForAllReal", ordered, s), t)


def _strong_convexity(lowering: Lowering, phrase: Term) -> Term:
    """It lies that far above its tangents, at the points that the claim shows."""
    function, constant = phrase.args
    calls = [x for x in parts_of([lowering.claim]) if x.op == "apply" and len(x.args) == 2]
    calls = [x for x in calls if x.free <= lowering.claim.free and lowering.sort(x.args[1]) is Sort.VECTOR]
    slopes = [x for x in calls if x.args[0] is Term("gradient", function)]
    points = dict.fromkeys(x.args[1] for x in calls if x.args[0] is function or x in slopes)
    found = []
    for slope, y in product(slopes[:3], list(points)[:3]):
        x = slope.args[1]
        rise = Term("inner", slope, y - x) + constant / 2 * Term("norm", y - x) ** 2
        found += [relation(Term("apply", function, y), ">=", Term("apply", function, x) + rise)] * (
            x is not y
        )
    return lowering.statement(terms.conjunction(*found)) if found else lowering.opaque(phrase)


def _cases(lowering: Lowering, phrase: Term) -> Term:
    """Where no case applies, the value is unknown."""
    read = lowering.vector if lowering.sort(phrase) in ARRAYS else lowering.term
    pairs = list(zip(phrase.args[::2], phrase.args[1::2], strict=True))
    value = read(pairs.pop()[0]) if pairs[-1][1] is TRUE else lowering.opaque(phrase)
    for branch, condition in reversed(pairs):
        value = Term("Piecewise", lowering.statement(condition), read(branch), value)
    return value


def _size(lowering: Lowering, phrase: Term) -> Term:
    # The kernel's sets are never empty, and that may be just what the step says.
    sides = lowering.claim.args
    is_asked = phrase in sides and not all(side.free for side in sides)
    is_asked &= not lowering.context.of(phrase.args[0].name).declared
    if not is_asked and (named := ranges.named_set(lowering, *phrase.args)) is not None:
        return Term("Size", named)
    size = lowering.unknown("|·|", phrase.args)
    lowering.declared["integers"].add(size.name)
    lowering.fact(relation(size, ">=", 0))
    return size


HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(terms.RELATIONS, _comparison),
    **dict.fromkeys((*terms.CONNECTIVES, "Equivalent"), _connective),
    **dict.fromkeys((r"\in", r"\notin", r"\ni", "In"), _membership),
    **dict.fromkeys(("range", "between"), _in_range),
    **dict.fromkeys(("convex", "concave", "lipschitz", "smooth", "increasing", "decreasing"), _property),
    **dict.fromkeys(_KERNEL_PROPERTIES, _property),
    "strongly convex": _strong_convexity,
    r"\approx": _rounded,
    "is integer": _is_integer,
    "cases": _cases,
    "Size": _size,
}
