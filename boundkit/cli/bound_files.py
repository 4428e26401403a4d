"""`boundkit bound FILE`: each theorem's bound, beside the worst case that the errors allow."""

import csv
import math
from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from boundkit import bounds
from boundkit.cli.output import print_json, print_table, print_text
from boundkit.errors import InputError
from boundkit.formats.tables import read_code, read_column_errors, read_error_matrix
from boundkit.notation.numbers import Table
from boundkit.progress import track
from boundkit.reductions import SCHEME_NAMES
from boundkit.rounding import FLOAT_FIGURES, Rounding, in_figures, to_float
from boundkit.worstcase import QUICK, WorstCase, worst_case

MOST_CLASSES_FOR_WORST_CASES = 200

Report = dict[str, Any]


def matrix_report(path: str, order: str | None) -> Report:
    classes, errors = read_error_matrix(path)
    places, small = _places(order, classes), len(classes) <= MOST_CLASSES_FOR_WORST_CASES
    matrix = (
        np.array(errors, dtype=object) if small else np.array([list(map(_not_below, row)) for row in errors])
    )
    entries = {}
    for name in track(SCHEME_NAMES, "Bounds", len(SCHEME_NAMES)):
        theorem, assumptions, per_class = bounds.for_scheme(name, len(classes), places)
        case = (
            worst_case(name, matrix, independent=bool(assumptions), order=places, work=QUICK)
            if small
            else None
        )
        entries[name] = _entry(theorem, assumptions, per_class(matrix), classes, case)
    report = _report(classes, entries, "max_win", "under any of the six schemes")
    if (matrix == matrix.T).all():
        report["notes"].append(
            "Each error is read as one on its row's class. If they are pooled over the two classes of a "
            "pair, a class can be above its bound: see bk.bounds.directed_from_pooled."
        )
    return report


def code_report(path: str, code_path: Path) -> Report:
    table = read_code(code_path)
    code, classes, errors = table.code, table.classes, read_column_errors(path, table)
    small, ternary = len(classes) <= MOST_CLASSES_FOR_WORST_CASES, bool((code == 0).any())
    bound, theorem = (bounds.ternary_ecoc, "Theorem 6") if ternary else (bounds.ecoc, "Theorem 5")
    printed, sharp = (bound.per_class(code, errors, sharp=form) for form in (False, True))
    case = worst_case(code, errors, work=QUICK) if small else None
    entries = {
        bound.name: _entry(theorem, bound.assumptions, printed, classes, case),
        f"{bound.name}_sharp": _entry(f"{theorem}, sharper", bound.assumptions, sharp, classes, case),
    }
    if ternary:
        entries["klautau"] = _half_zeros_entry(code, errors, classes, small)
    decoding = "under Hamming decoding" + " that ignores zeros" * ternary
    report = _report(classes, entries, f"{bound.name}_sharp", decoding)
    if not isinstance(errors[0], list):
        report["notes"].append("Each column's one error is taken to hold for every class.")
    return report | {"independent_bits": case and case.independent_bits.to_dict()}


def _half_zeros_entry(code: Table, errors: Table, classes: list[str], small: bool) -> Report:
    case = worst_case(code, errors, zeros="half", work=QUICK) if small else None
    try:
        per_class = bounds.klautau.per_class(code, errors)
    except bounds.SideConditionError:  # some class can lose with no bit wrong
        per_class = None
    return _entry("open problem 4", ["in decoding a zero costs 1/2"], per_class, classes, case)


def _not_below(error: Fraction) -> float:
    """As `_as_float`, to within an ulp, and quick enough for a million entries."""
    is_short = 10**FLOAT_FIGURES % error.denominator == 0
    return float(error) if is_short else math.nextafter(float(error), 1)


def _as_float(value: Fraction | float) -> float:
    return float(value) if isinstance(value, float) else to_float(Fraction(value), Rounding.UP)


def _entry(
    theorem: str,
    assumptions: Sequence[str],
    per_class: Table | None,
    classes: list[str],
    case: WorstCase | None,
) -> Report:
    values = None if per_class is None else list(map(_as_float, np.asarray(per_class)))
    return {
        "theorem": theorem,
        "value": values and max(values),
        "assumptions": list(assumptions),
        "worst_class": values and classes[values.index(max(values))],
        "per_class": values,
        "worst_case": case and case.to_dict(),
    }


def _report(classes: list[str], entries: dict[str, Report], sure: str, scope: str) -> Report:
    notes = []
    if len(classes) > MOST_CLASSES_FOR_WORST_CASES:
        notes.append(
            f"Worst cases are left out above {MOST_CLASSES_FOR_WORST_CASES} classes; see bk.worst_case."
        )
    return {
        "classes": classes,
        "guarantee": entries[sure]["value"],
        "scope": scope,
        "bounds": entries,
        "notes": notes,
    }


def _places(order: str | None, classes: list[str]) -> list[int] | None:
    if order is None:
        return None
    listed = [name.strip() for name in next(csv.reader([order], skipinitialspace=True), [])]
    for name in (*listed, *classes):
        if name not in classes or listed.count(name) != 1:
            fault = "is not a class" if name not in classes else f"is there {listed.count(name)} times"
            raise InputError(f"--order must list each class once, but {name!r} {fault}")
    return [classes.index(name) for name in listed]


def print_report(report: Report, per_class: bool, digits: int, as_json: bool) -> None:
    if as_json:
        print_json(report)
        return
    number = partial(_number, digits=digits)
    entries, guarantee = report["bounds"], report["guarantee"]
    vacuous = ", which says nothing" if guarantee >= 1 else ""
    print_text(f"{len(report['classes'])} classes. Whatever the dependence between the binary classifiers,")
    print_text(f"no class's error {report['scope']} is above {number(guarantee)}{vacuous}.\n")
    stated = list(dict.fromkeys(words for entry in entries.values() for words in entry["assumptions"]))
    rows = [
        (
            name,
            entry["theorem"],
            number(entry["value"]),
            entry["worst_class"] or "",
            _case(entry["worst_case"], digits),
            " ".join(f"({stated.index(words) + 1})" for words in entry["assumptions"]) or "nothing",
        )
        for name, entry in entries.items()
    ]
    print_table(["", "by", "bound", "at class", "worst case", "assumes"], rows, right=[2])
    lines = [f"({number}) {words[0].upper()}{words[1:]}." for number, words in enumerate(stated, 1)]
    if report.get("independent_bits"):
        error = _case(report["independent_bits"], digits)
        lines.append(f"With independent columns the worst class's error is {error}.")
    print_text("\n".join(["", *lines, *report["notes"]]))
    if per_class:
        columns = [entry["per_class"] or [None] * len(report["classes"]) for entry in entries.values()]
        by_class = zip(report["classes"], *(map(number, column) for column in columns), strict=True)
        print_text()
        print_table(["class", *entries], by_class, right=range(1, len(entries) + 1))


def _number(value: float | None, digits: int, rounding: Rounding = Rounding.UP) -> str:
    return "none" if value is None else in_figures(value, digits, rounding)


def _case(case: Report | None, digits: int) -> str:
    if case is None:
        return ""
    if case["value"] is not None:
        return f"{_number(case['value'], digits)} (exact)"
    return (
        f"at least {_number(case['lower'], digits, Rounding.DOWN)}, at most {_number(case['upper'], digits)}"
    )
