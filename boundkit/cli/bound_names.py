"""`boundkit bound NAME`: the catalogue, and one bound's statement, value, least sample size or growth."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import typer

from boundkit import bounds
from boundkit.bounds.evaluation import exactly, rounded_value
from boundkit.bounds.points import Point
from boundkit.bounds.user_formulas import as_formula
from boundkit.cli.output import Exit, print_json, print_table, print_text
from boundkit.errors import InputError
from boundkit.notation.numbers import ExactNumber, Given, is_symbolic

MOST_REPEATS = 1_000_000


@dataclass(frozen=True)
class Question:
    name: str
    is_formula: bool
    assignments: list[str]
    independent: bool | None
    least: str | None
    target: str | None
    growth: str | None
    digits: int


def print_catalogue(as_json: bool) -> None:
    statements = [_statement(bound) for bound in bounds.catalogue().values()]
    if as_json:
        print_json({"bounds": {statement["name"]: statement for statement in statements}})
        return
    rows = [(x["name"], x["title"], " ".join(x["variables"]), _standing(x)) for x in statements]
    print_table(["name", "bound", "variables", ""], rows)
    print_text("\n`boundkit bound NAME` gives one's formula, conditions and source.")
    print_text("`boundkit verify` has the proofs, and the verdicts on the bounds that are not marked.")


def _standing(statement: dict[str, Any]) -> str:
    proved = "proved in part" if statement["proved_for"] else "proved" * bool(statement["proved_in"])
    return ", ".join(filter(None, ["cited" * statement["cited"], proved]))


def _proved(bound: bounds.Bound) -> list[str]:
    scope = f"for {bound.proved_for}, " * bool(bound.proved_for)
    return [f"{scope}by `boundkit verify {bound.proved_in}`"] * bool(bound.proved_in)


def answer(question: Question, as_json: bool) -> None:
    named = bounds.Bound("the formula", question.name) if question.is_formula else bounds.named(question.name)
    values = _values(question.assignments, named)
    if not (values or question.least or question.target or question.growth or not named.variables):
        _show(_statement(named), _described(named), as_json)
        return
    if isinstance(named, bounds.PairwiseBound):
        if named.assumptions and question.independent is None:
            raise InputError(
                f"{named.name} needs {named.assumptions[0]}. Add --independent or --not-independent"
            )
        values["independent"] = question.independent
    bound, values = named.prepared(values)
    found, line = _asked(question, bound, values)
    notes = [f"assumes  {words}" for words in bound.assumptions] + [f"cited    {bound.source}"] * bound.cited
    notes += [f"proved   {words}" for words in _proved(bound)]
    _show(_statement(bound) | found, [line, *notes], as_json)
    if found.get("certified") is False or found.get("value", 0) is None:
        raise typer.Exit(Exit.UNDECIDED)


def _asked(
    question: Question, bound: bounds.Bound, values: dict[str, Given]
) -> tuple[dict[str, object], str]:
    if question.growth:
        if question.least or question.target:
            raise InputError("--growth cannot be used with --least or --target")
        growth = bound.growth(question.growth, **values)
        return {"order": str(growth.order), "coefficient": str(growth.coefficient)}, str(growth)
    if question.least or question.target:
        if question.target is None:
            raise InputError("--least needs --target, the value that the bound must not exceed")
        least = bound.least(question.least or "m", _number(question.target, "--target"), **values)  # type: ignore[arg-type]
        return {"least": least.value, "certified": least.certified, "reason": least.reason}, least.reason
    enclosure = bound.enclose(question.digits, **values)
    lower, upper = enclosure.decimals()
    short = enclosure.lower == enclosure.upper and max(map(abs, enclosure.lower.as_integer_ratio())) < 10**30
    exact = str(enclosure.lower) if short else None
    found: dict[str, object] = {
        "value": _as_float(bound, values),
        "exact": exact,
        "enclosure": [str(lower), str(upper)],
    }
    if lower == upper:
        return found, f"{bound.name} = {lower}"
    return found, f"{bound.name} {f'= {exact},' if exact else 'is'} between {lower} and {upper}"


def _as_float(bound: bounds.Bound, values: dict[str, Given]) -> float | None:
    with suppress(InputError):  # it may be known too loosely for a float, and still have an enclosure
        numbers = Point(bound, values).exact_numbers()
        value = rounded_value(bound.expression, numbers, bound.rounding)
        return value if math.isfinite(value) else None
    return None


def _values(assignments: list[str], bound: bounds.Bound) -> dict[str, Given]:
    form, values = _form(bound), {}
    for assignment in assignments:
        name, equals, text = (part.strip() for part in assignment.partition("="))
        if not (name and equals and text):
            raise InputError(f"expected VARIABLE=VALUE with no spaces, such as m=1000, not {assignment!r}")
        if name in values:
            raise InputError(f"{name} is given twice")
        if name not in form.keywords:
            raise InputError(
                f"{bound.name} has no {name}; it takes {', '.join(_statement(bound)['variables'])}"
            )
        values[name] = _read(text, name, not form.variables[form.aliases.get(name, name)].is_Symbol)
    return values


def _number(text: str, name: str) -> ExactNumber:
    with suppress(InputError):
        value = exactly(as_formula("E" if text == "e" else text))
        if not is_symbolic(value):
            return value
    raise InputError(f"{name} must be a number, such as 0.05, 1/20 or 10**6, not {text!r}")


def _read(text: str, name: str, is_sequence: bool) -> Given:
    """A number; or for a sequence, numbers between commas, of which `0.5x325` stands for 325."""
    if not is_sequence:
        return _number(text, name)
    numbers: list[ExactNumber] = []
    for item in re.split(r",(?![^()]*\))", text.strip("[]")):
        repeated = re.fullmatch(r"(.+)x(\d{1,9})", item.strip())
        number, count = repeated.groups() if repeated else (item, 1)
        if len(numbers) + int(count) > MOST_REPEATS:
            raise InputError(f"{name} may have {MOST_REPEATS:,} entries")
        numbers += [_number(number, name)] * int(count)
    return numbers


def _form(bound: bounds.Bound) -> bounds.Bound:
    """A bound on a table of errors is given in its uniform form, which is the one that takes numbers."""
    return bound.prepared({"independent": True})[0] if hasattr(bound, "uniform") else bound


def _statement(bound: bounds.Bound) -> dict[str, Any]:
    form = _form(bound)
    longer = {name: alias for alias, name in form.aliases.items()}
    return {
        "name": bound.name,
        "title": bound.title,
        "quantity": bound.quantity,
        "formula": str(form.definition),
        "where": {str(short): str(long) for short, long in form.where.items()},
        "variables": {
            longer.get(name, name): _meaning(form, name, name in longer) for name in form.variables
        },
        "conditions": [str(condition) for condition in form.conditions],
        "assumptions": list(bound.assumptions),
        "source": bound.source,
        "cited": bound.cited,
        "proved_in": bound.proved_in or None,
        "proved_for": bound.proved_for or None,
    }


def _meaning(bound: bounds.Bound, name: str, renamed: bool) -> str:
    default = f" (default {bound.defaults[name]})" if name in bound.defaults else ""
    return f"{name}, " * renamed + bound.legend.get(name, "") + default


def _described(bound: bounds.Bound) -> list[str]:
    statement = _statement(bound)
    parts = [
        ("bounds", [bound.quantity] if bound.quantity else []),
        ("formula", [statement["formula"]]),
        ("where", [f"{short} = {long}" for short, long in statement["where"].items()]),
        ("takes", [f"{name}: {meaning}" for name, meaning in statement["variables"].items()]),
        ("needs", statement["conditions"]),
        ("assumes", statement["assumptions"]),
        ("cited" if bound.cited else "source", [bound.source] if bound.source else []),
        ("proved", _proved(bound)),
    ]
    return [
        bound.title,
        *(f"{'' if n else label:9}{line}" for label, lines in parts for n, line in enumerate(lines)),
    ]


def _show(data: dict[str, object], lines: list[str], as_json: bool) -> None:
    if as_json:
        print_json(data)
    else:
        print_text("\n".join(lines))
