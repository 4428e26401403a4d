"""A bound's number as a sentence for a paper: rounded to the safe side, with all that it rests on."""

import re
from decimal import Context, Decimal
from fractions import Fraction

import numpy as np
import sympy

from boundkit.formats.latex.layout import inline, joined, notebook_text, ragged, text
from boundkit.formats.latex.statements import Writer
from boundkit.formats.latex.tables import table
from boundkit.rounding import Rounding, to_figures
lazy from boundkit.bounds.calculus import Crossings, Enclosure, Growth, Least
lazy from boundkit.bounds.stated import Stated, Value
lazy from boundkit.worstcase.result import WorstCase

FIGURES = 4
MOST_LISTED = 8  # entries of a sequence
LONGEST_NUMBER = 45  # digits that fit a line


def number(value: Fraction, rounding: Rounding, figures: int = FIGURES) -> str:
    """Without dollar signs."""
    rounded = to_figures(value, figures, rounding).normalize(Context(figures))
    power = rounded.adjusted() if not -6 <= rounded.adjusted() < max(9, figures) else 0
    digits = f"{rounded.scaleb(-power, Context(figures)):f}"
    if len(digits) > LONGEST_NUMBER:
        digits = r"\allowbreak ".join(re.findall(".{1,10}", digits))
    return rf"{digits} \cdot 10^{{{power}}}".removeprefix(r"1 \cdot ") if power else digits


def _exactly(value: Fraction) -> str:
    """A decimal if it has a short one, and otherwise a quotient."""
    if value.denominator == 1 and abs(value) < 10**LONGEST_NUMBER:
        return str(value)
    if Fraction(to_figures(value, 17, Rounding.NEAREST)) == value:
        return number(value, Rounding.NEAREST, 17)
    return f"{value.numerator}/{value.denominator}"


def _limit(value: Fraction, rounding: Rounding, quantity: str) -> str:
    """An error or a chance is also given in percent, and one above 1 is called vacuous."""
    shown, is_rate = f"${number(value, rounding)}$", re.match(r"the (\w+ )?(error|chance)", quantity)
    if is_rate and value > 1 and rounding is Rounding.UP:
        return f"{shown}, which is vacuous"
    if is_rate and Fraction(1, 10**6) <= value < 1:
        return rf"{shown}, or {to_figures(100 * value, 3, rounding):f}\%"
    return shown


def _as_given(writer: Writer, value: Fraction | sympy.Basic) -> str:
    return writer.math(value) if isinstance(value, sympy.Basic) else _exactly(Fraction(value))


def _value(writer: Writer, given: Value) -> str:
    name, value, meaning = given.name, given.value, given.meaning
    entries = np.asarray(value, dtype=object)
    symbol = writer.math(sympy.Symbol(name))
    if entries.ndim > 1 or entries.size > MOST_LISTED:
        size = r" \times ".join(map(str, entries.shape))
        return f"the ${size}$ given entries of ${symbol}$" + f" ({text(meaning)})" * bool(meaning)
    shown = ", ".join(_as_given(writer, entry) for entry in entries.flat)
    equation = inline(f"{symbol} = {f'({shown})' if entries.ndim else shown}")
    return equation + f" ({text(meaning)})" * bool(meaning)


def _in_percent(confidence: Fraction) -> str:
    """With enough figures to tell it from certainty."""
    figures = FIGURES + 2 - to_figures(1 - confidence, 1, Rounding.UP).adjusted()
    return number(100 * confidence, Rounding.DOWN, figures)


def _sentence(writer: Writer, stated: Stated, claim: str) -> str:
    """`claim` continues "With 95% confidence"."""
    bound = stated.bound
    if stated.confidence is None:
        claim = f"wherever the bounds that it is made of all hold, {claim}"
    elif stated.confidence < 1:
        claim = rf"with {_in_percent(stated.confidence)}\% confidence {claim}"
    assumed = [text(re.sub(r"^\w+: ", "", words).rstrip(".")) for words in bound.assumptions]
    values = ", ".join(dict.fromkeys(_value(writer, given) for given in stated.values))
    parts = [
        claim[0].upper() + claim[1:],
        f", assuming that {', and that '.join(assumed)}" * bool(assumed),
        f". The bound is ``{text(bound.title)}''",
        f", at {values}" * bool(values),
        f". {'Cited from' if bound.cited else 'Source:'} {text(bound.source.rstrip('.'))}"
        * bool(bound.source),
    ]
    return "".join(parts) + "."


def _quantity(stated: Stated) -> str:
    return text(stated.bound.quantity or "the bounded quantity")


def _claim(found: Enclosure, stated: Stated) -> str:
    side, quantity = stated.bound.side, stated.bound.quantity
    if side == "upper":
        return f"{_quantity(stated)} is at most {_limit(found.upper, Rounding.UP, quantity)}"
    if side == "lower":
        return f"{_quantity(stated)} is at least {_limit(found.lower, Rounding.DOWN, quantity)}"
    return f"{_quantity(stated)} {_within(found.lower, found.upper, FIGURES)}"


def _within(lower: Fraction, upper: Fraction, figures: int) -> str:
    if lower == upper and len(exact := _exactly(lower)) <= LONGEST_NUMBER:
        return f"is exactly ${exact}$"
    return (
        f"lies between ${number(lower, Rounding.DOWN, figures)}$ and ${number(upper, Rounding.UP, figures)}$"
    )


def at_values(writer: Writer, found: Enclosure) -> str:
    return _sentence(writer, found.stated, _claim(found, found.stated)) if found.stated else ""


def as_mathematics(found: Enclosure) -> str:
    """The claim and its confidence for a notebook, whose renderer knows no running text."""
    if found.stated is None:
        return ""
    bound, confidence = found.stated.bound, found.stated.confidence
    low, high = number(found.lower, Rounding.DOWN), number(found.upper, Rounding.UP)
    within = f"= {low}" if low == high else rf"\in [{low}, {high}]"
    relation = {"upper": rf"\le {high}", "lower": rf"\ge {low}", "exact": within}[bound.side]
    claim = f"{notebook_text(bound.quantity or 'the bounded quantity')} {relation}"
    if confidence is None:
        return rf"{claim} \text{{ wherever its parts all hold}}"
    return rf"{claim} \text{{ with confidence }} {_in_percent(confidence)}\%" if confidence < 1 else claim


def enclosure(writer: Writer, found: Enclosure) -> str:
    within = _within(found.lower, found.upper, found.digits)
    return ragged(f"{at_values(writer, found)} Its value {within}.".lstrip())


def least(writer: Writer, found: Least) -> str:
    if found.stated is None:
        return ragged(text(f"Least size: {found.reason}.").replace(text("10**100"), "$10^{100}$"))
    stated, size = found.stated, inline(f"{writer.math(sympy.Symbol(found.variable))} = {found.value}")
    subject = "the lower bound" if stated.bound.side == "lower" else _quantity(stated)
    relation = "below" if found.strict else "at most"
    claim = f"{subject} is {relation} ${_as_given(writer, found.target)}$ at {size}"
    start = f" from {found.start}" * (found.start > 1)
    rank = "is the least{} at which" if found.certified else "is not certified to be the least{} at which"
    return f"{_sentence(writer, stated, claim)} That size {rank.format(start)} the bound is so small."


def crossings(writer: Writer, found: Crossings) -> str:
    def end(place: Fraction | int, rounding: Rounding) -> str:
        return str(place) if isinstance(place, int) else number(place, rounding, 12)

    variable = writer.math(sympy.Symbol(found.variable))
    parts = [
        rf"for ${end(low, Rounding.UP)} \le {variable} \le {end(high, Rounding.DOWN)}$, {text(what)}"
        for low, high, what in found.stretches
    ]
    return ragged(f"Of the two bounds: {'; '.join(parts)}.")


def growth(writer: Writer, found: Growth) -> str:
    signs = ", ".join(inline(writer.math(sympy.Symbol(name))) for name in found.positive)
    term = inline(writer.math(found.leading_term))
    return ragged(f"The bound's leading term is {term}" + f", for positive {signs}" * bool(signs) + ".")


def worst_case(found: WorstCase) -> str:
    lower, upper = max(case.lower for case in found.cases), max(case.upper for case in found.cases)
    most = f"at most {_limit(upper, Rounding.UP, 'the error')}"
    reached = (
        f"That is attained: the worst case {_within(lower, upper, 6)}"
        if lower == upper
        else f"Some law reaches ${number(lower, Rounding.DOWN)}$"
    )
    if not found.independent:
        assumed = "with no assumption of independence"
    elif found.scheme is None:
        assumed = "assuming that, given the class, the columns err independently"
    else:
        assumed = (
            "assuming that, given the class, the matches that do not involve it are independent of the "
            "errors in its own"
        )
    rows = [
        [str(place), f"{_plain(case.lower, Rounding.DOWN):f}", f"{_plain(case.upper, Rounding.UP):f}"]
        for place, case in enumerate(found.cases)
    ]
    sentence = (
        f"With the given errors of the binary classifiers, the error of {text(found.title)} on any class is "
        f"{most}, {assumed}. {reached}. A tie counts as wrong."
    )
    return joined([ragged(sentence), table(["class", "reached", "limit"], rows, (1, 2))])


def _plain(value: Fraction, rounding: Rounding) -> Decimal:
    return to_figures(value, FIGURES, rounding)
