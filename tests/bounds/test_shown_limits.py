"""In every format an upper limit is rounded up, and a lower one down."""

import json
import math
from fractions import Fraction as F

import numpy as np
import pytest

import boundkit as bk
from boundkit import Bound, bounds
from boundkit.rounding import spelled
from boundkit.worstcase import WorstCase
from boundkit.worstcase.result import ClassCase


@pytest.mark.parametrize(
    ("error", "options", "shown", "in_json"),
    [
        ("0.3", (), "0.3", 0.3),
        ("1/3", (), "0.333334", 0.33333333333333337),
        ("1/3", ("--digits", "3"), "0.334", 0.33333333333333337),
        ("0.30000000000001", (), "0.300001", 0.30000000000001),
    ],
)
@pytest.mark.parametrize("classes", [2, 201])
def test_a_file_of_errors(cli, tmp_path, error, options, shown, in_json, classes):
    rows = [[f"c{i}", *(error if (i, j) == (0, 1) else "0" for j in range(classes))] for i in range(classes)]
    path = tmp_path / "errors.csv"
    path.write_text("\n".join(map(",".join, [["", *(row[0] for row in rows)], *rows])))
    assert f"is above {shown}." in cli("bound", str(path), *options).out
    report = json.loads(cli("bound", str(path), "--json").out)
    assert in_json <= report["guarantee"] <= in_json * (1 + 1e-14 * (classes > 2))


def test_a_bound_by_name(cli):
    def value(*arguments):
        return json.loads(cli("bound", *arguments, "--json").out)["value"]

    assert value("--formula", "1/3") == 0.33333333333333337
    assert value("--formula", "3/10") == 0.3
    assert value("pairing_lower", "weights=2/3") == 0.6666666666666666
    for m in range(10, 30):
        enclosure = bounds.hoeffding.enclose(m=m, empirical=0, delta=0.05)
        found = value("hoeffding", f"m={m}", "empirical=0", "delta=0.05", "--digits", "2")
        assert enclosure.upper <= min(spelled(found), F(found)) < enclosure.upper + F(1, 10**15)
    assert "between 0.33 and 0.34" in cli("bound", "--formula", "1/3", "--digits", "2").out
    assert value("pac_bayes_kl", "m=1", "empirical=0.5", "delta=0.05", "divergence=1000") == 1


def test_a_worst_case():
    def case(lower, upper):
        return WorstCase("a code", (ClassCase(lower, upper),), floats=True)

    assert "between 0.166666 and 0.333334" in repr(case(F(1, 6), F(1, 3)))
    assert "0.333334 (exact" in repr(case(*[F(10**7, 3 * 10**7 + 1)] * 2))
    third = case(F(1, 3), F(1, 3))
    assert (third.lower, third.value) == (1 / 3, math.nextafter(1 / 3, 1))
    assert third.to_dict()["per_class"] == third.per_class == [third.upper]
    assert case(F(3, 10), F(3, 10)).lower == case(F(3, 10), F(3, 10)).value == 0.3


def test_latex_keeps_every_digit_of_a_float():
    assert bk.latex(Bound("mine", "x/3")(x=1.0)) == "0.33333333333333337"
    assert bk.latex(0.3) == "0.3"
    assert "0.30000000000000004" in bk.latex(np.array([0.1 + 0.2, 0.7]))
    for value in np.random.default_rng(0).random(50) + 0.1:
        assert F(bk.latex(value)) == spelled(value)


def test_a_stretch_is_shown_from_within():
    assert "x from 0.333333333334 to 1: x is smaller" in repr(
        Bound("x", "x").crossings(2, "x", between=(F(1, 3), 1))
    )
