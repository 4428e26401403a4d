"""Whole certificates: points, assumptions, edits and malformed data."""

import copy
import itertools
import random
import re
import subprocess
import sys
import threading
from contextlib import suppress
from types import SimpleNamespace

import pytest
import z3

import boundkit as bk
from boundkit.errors import InputError
from boundkit.kernel import smt
from boundkit.kernel.certificate import check
from boundkit.kernel.faults import Rejected

BY_ARITHMETIC = [{"rule": "defined"}, {"rule": "arithmetic"}]


def proof(claim, assuming=(), point=None, integers=(), steps=BY_ARITHMETIC):
    head = {"format": "boundkit certificate", "version": 1, "verdict": "proved", "point_steps": []}
    return head | {
        "claim": claim,
        "assuming": list(assuming),
        "integers": list(integers),
        "point": point,
        "steps": steps,
    }


def refutation(claim, assuming, point, integers=()):
    return proof(claim, assuming, point, integers, steps=[]) | {"verdict": "refuted"}


# Written out in version 1 of the format, which every release must go on reading.
INDUCTION = proof(
    "2**n >= n + 1",
    ["n >= 0"],
    {"n": "0"},
    ["n"],
    [
        {"rule": "defined"},
        {
            "rule": "induction",
            "measure": "n",
            "when": "n > 0",
            "otherwise": "n <= 0",
            "smaller": [{"n": "n - 1"}],
        },
        *[{"rule": "arithmetic"}] * 3,
    ],
)
SLOPE = proof(
    "log(1 + x) <= x",
    ["x >= 0"],
    steps=[
        {
            "rule": "monotone",
            "function": "t - log(1 + t)",
            "variable": "t",
            "start": "0",
            "end": "x",
            "slope": ">=",
        },
        *BY_ARITHMETIC * 2,
    ],
)
FAMILY = refutation(
    "e[1] + e[2] < x", ["ForAll(e[j] <= x, (j, 1, oo))"], {"e[1]": "1", "e[...]": "0", "x": "1"}
)
ROOT = refutation("x**2 != 2", [], {"x": "sqrt(2)"}) | {"point_steps": BY_ARITHMETIC}
VALID = [INDUCTION, SLOPE, FAMILY, ROOT]


@pytest.mark.parametrize("certificate", VALID)
def test_version_1_checks(certificate):
    assert bk.recheck(certificate).status == certificate["verdict"]


@pytest.mark.parametrize(
    ("certificate", "complaint"),
    [
        (INDUCTION | {"claim": "2**n > n + 1"}, "does not follow"),
        (INDUCTION | {"assuming": []}, "n >= 0"),
        (INDUCTION | {"integers": []}, "integer"),
        (INDUCTION | {"steps": INDUCTION["steps"][:-1]}, "the steps end"),
        (INDUCTION | {"steps": [*INDUCTION["steps"], {"rule": "arithmetic"}]}, "nothing is left"),
        (INDUCTION | {"verdict": "refuted"}, "has no steps"),
        (INDUCTION | {"verdict": "refuted", "steps": []}, "is false"),
        (SLOPE | {"claim": "log(1 + x) < x"}, "does not follow"),
        (SLOPE | {"assuming": ["x >= -1"]}, "0 <= x"),
        (SLOPE | {"steps": [SLOPE["steps"][0] | {"slope": "<="}, *BY_ARITHMETIC * 2]}, "does not follow"),
        (SLOPE | {"steps": [SLOPE["steps"][0] | {"goal": "0 < 1"}, *BY_ARITHMETIC * 2]}, "the fields"),
        (SLOPE | {"steps": [{"rule": "defined"}] * 20_001}, "20,000 steps"),
        (SLOPE | {"version": True}, "version"),
        (SLOPE | {"version": 1.0}, "version"),
        (SLOPE | {"trusted": []}, "its keys"),
        (SLOPE | {"integers": ["n\rproved: 0 > 1"]}, "cannot be printed"),
        # Contradictory assumptions prove nothing.
        (proof("0 > 1", ["x > 0", "x < 0"]), "satisfiable"),
        (proof("0 > 1", ["x > 0", "x < 0"], {"x": "1"}), "is false"),
        (proof("0 > 1", ["0 < n < 1"], None, ["n"]), "satisfiable"),
        (proof("0 > 1", ["x**0 < x/x"]), "satisfiable"),
        (proof("Implies(x**2 < 0, 0 > 1)"), "satisfiable"),
        # A counterexample is a point of the assumptions where the claim is defined and false.
        (refutation("x > 0", ["x > 1"], {"x": "0"}), "is false"),
        (refutation("n**2 >= n", [], {"n": "1/2"}, ["n"]), "must be an integer"),
        (refutation("e[1]**2 >= e[1]", [], {"e[...]": "1/2"}, ["e"]), "must be an integer"),
        (refutation("x/x > 0", [], {"x": "0"}), "divides by zero"),
        (refutation("And(x > 0, log(x) < x)", [], {"x": "0"}), "not positive"),
        (refutation("0 > 1", [], {"x": "1/0"}), "divides by zero"),
        (refutation("x**2 <= 2", [], {"x": "sqrt(2)"}), "too close"),
        (refutation("exp(exp(x)) > 0", [], {"x": "10**400"}), "too close"),
        (refutation("x > y", [], {"x": "0"}), "no value to y"),
        (refutation("x > 0", [], {"x": "0", "(x)": "1"}), "two values"),
        (refutation("x > 0", [], {"x": 0}), "expected str"),
        (refutation("e > 0", ["e[1] > 0"], {"e[1]": "1"}), "rename"),
        (FAMILY | {"point": FAMILY["point"] | {"e[9]": "2"}}, "is false"),
        (FAMILY | {"point": FAMILY["point"] | {"e[2]": "0", "e[...]": "2"}}, "is false"),
        (FAMILY | {"assuming": ["ForAll(e[j + 1] <= e[j], (j, 0, oo))"]}, "is false"),
        (FAMILY | {"assuming": ["ForAll(j != 99, (j, 0, oo))"]}, "cannot be evaluated"),
        (ROOT | {"point": {"x": "sqrt(3)"}}, "does not follow"),
    ],
)
def test_a_wrong_certificate_is_rejected(certificate, complaint):
    with pytest.raises(Rejected, match=re.escape(complaint)):
        check(certificate)


@pytest.mark.parametrize(
    "guarded", ["Or(Eq(x, 0), 1/x > 1)", "Implies(x > 0, log(x) < 0)", "Not(And(x > 0, log(x) >= 0))"]
)
def test_a_guard_in_an_assumption_is_not_lost(guarded):
    """Each of these allows x = 0, so none makes x positive."""
    for claim, assuming in [("x > 0", [guarded]), (f"Implies({guarded}, x > 0)", [])]:
        with pytest.raises(Rejected, match="may be undefined"):
            check(proof(claim, assuming, {"x": "1/2"}))
    assert check(proof("x < 1", [guarded, "x > 0"], {"x": "1/2"})).verdict == "proved"


def damaged(rng, certificate):
    """A copy with one value, at any depth, dropped, doubled, replaced or misspelt."""
    odd = [
        None,
        True,
        -1,
        0.5,
        10**50,
        "",
        [],
        {},
        [[]],
        [["1"]],
        {"x": []},
        "x",
        "oo",
        "e[1]",
        "0 < 1",
        "1/0",
    ]
    node = whole = copy.deepcopy(certificate)
    while True:
        key = rng.choice(list(node) if isinstance(node, dict) else range(len(node)))
        if not (isinstance(node[key], list | dict) and node[key] and rng.random() < 0.85):
            break
        node = node[key]
    old, kind = node[key], rng.random()
    if kind < 0.1:
        del node[key]
    elif kind < 0.6 and isinstance(old, str) and old:
        place = rng.randrange(len(old))
        node[key] = old[:place] + rng.choice(["", *"0nxte-/<`[(", "**"]) + old[place + rng.randrange(2) :]
    else:
        node[key] = copy.deepcopy(rng.choice([*odd, [old], [old, old]]))
    return whole


def test_damage_gives_a_verdict_or_a_rejection_and_no_other_error():
    rng, accepted = random.Random(0), 0
    for _ in range(1200):
        with suppress(Rejected):
            check(damaged(rng, rng.choice(VALID)))
            accepted += 1
    assert 0 < accepted < 200


def test_recheck_raises_only_input_errors():
    nested = []
    for _ in range(5000):
        nested = [nested]
    edits = [{"steps": nested}, {"claim": "(" * 5000}, {"version": float("nan")}, {"version": 10**5000}]
    for certificate in [None, [], "{}", {}, SLOPE | {"claim": b"0 < 1"}, *(SLOPE | edit for edit in edits)]:
        with pytest.raises(InputError):
            bk.recheck(certificate)


def test_z3s_limits_are_put_back():
    before = z3.get_param("rlimit"), z3.get_param("timeout")
    assert smt.run.__wrapped__("(assert false)(check-sat)", 1000, 1000) == "unsat"
    assert (z3.get_param("rlimit"), z3.get_param("timeout")) == before


@pytest.mark.parametrize(
    "ending", ["(check-sat)", "(check-sat-using smt)", "(assert broken)", "(assert (", ""]
)
def test_nothing_of_one_question_to_z3_reaches_the_next(ending):
    smt.run.__wrapped__(f"(declare-const x Int)(assert (< x x)){ending}", 1, 1000)
    for ask in ("(check-sat)", "(check-sat-using smt)"):
        assert smt.run.__wrapped__(f"(declare-const x Real)(assert (< 0 x 1)){ask}", 10_000, 1000) == "sat"


@pytest.mark.parametrize(("pace", "is_stopped"), [(0, False), (1, True)])
def test_z3_is_stopped_by_cpu_time_alone(monkeypatch, pace, is_stopped):
    stopped, ticks = threading.Event(), itertools.count(step=pace)
    clock = SimpleNamespace(monotonic=itertools.count().__next__, process_time=ticks.__next__)
    monkeypatch.setattr(smt, "time", clock)
    monkeypatch.setattr(smt, "interrupt", stopped.set)
    monkeypatch.setattr(smt, "_ask", lambda _, __, timeout: timeout > 1 and stopped.wait(0.1 + 60 * pace))
    assert smt.run.__wrapped__("", 1000, 1) is is_stopped


def test_the_kernel_needs_no_sympy_no_tactics_and_no_asserts():
    program = f"""
import sys
from boundkit.kernel.certificate import Rejected, check
check({SLOPE!r})
try:
    check({SLOPE | {"claim": "log(1 + x) < x"}!r})
except Rejected:
    print([name for name in sys.modules if "sympy" in name or "tactics" in name])
"""
    run = subprocess.run([sys.executable, "-O", "-c", program], capture_output=True, text=True, check=True)
    assert run.stdout == "[]\n"
