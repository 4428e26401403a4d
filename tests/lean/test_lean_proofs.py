import itertools
import json
import re

import numpy as np
import pytest

from boundkit import proofs
from boundkit.errors import InputError
from boundkit.reductions import all_tournaments, make_scheme
from boundkit.theorems import result_ids
from boundkit.theorems.lean import STANDARD_AXIOMS, THEOREMS, LeanBuild, LeanTheorem, check_lean

SOURCE = proofs.FOLDER / "lean"
SIZES = (2, 3, 4, 5)


@pytest.fixture(scope="module")
def built(program, tmp_path_factory):
    """The build and its report."""
    program("lean")
    target = tmp_path_factory.mktemp("lean")
    build = LeanBuild(SOURCE, target)
    return build, build.check(THEOREMS)


def test_lean_accepts_every_theorem_with_the_standard_axioms(built):
    _, report = built
    assert report.ok, str(report)
    assert all(theorem.axioms and set(theorem.axioms) <= STANDARD_AXIOMS for theorem in report.theorems)
    data = json.loads(json.dumps(report.to_dict()))
    assert [theorem["name"] for theorem in data["theorems"] if theorem["ok"]] == [t.name for t in THEOREMS]


def test_every_file_and_every_headline_theorem_is_checked():
    texts = {path.stem: path.read_text(encoding="utf-8") for path in SOURCE.glob("*.lean")}
    everything = "\n".join(texts.values())
    imported = set(re.findall(r"^import (\w+)", everything, flags=re.MULTILINE))
    assert imported | {theorem.module for theorem in THEOREMS} == set(texts)
    headlines = set(re.findall(r"/-- \*\*.*?-/\ntheorem (\w+)", everything, flags=re.DOTALL))
    assert len(headlines) == 16
    assert headlines <= {theorem.name for theorem in THEOREMS}
    assert {theorem.result for theorem in THEOREMS} <= set(result_ids())


def on_every_tournament(k, expression):
    """A Lean command that evaluates `expression` on each tournament `h` of `all_tournaments(k)`."""
    pairs = list(itertools.combinations(range(k), 2))
    return (
        f"#eval IO.println <| (List.range {2 ** len(pairs)}).map fun row => "
        f"let k := {k}; "
        f"let h : Tournament k := .of fun a b => row.testBit ({pairs}.idxOf (a, b)); {expression}"
    )


@pytest.fixture(scope="module")
def lean_answers(built):
    build, _ = built
    expressions = {
        "max_win": "maxWin h",
        "ddag": "(ddag h (classes k)).toList",
        "adag": "adag h (Nat.log2 (k - 1) + 1) (classes k)",
        "randomized_ddag": "let all := (allDraws (k - 1)).map (randomizedDdag h · (classes k)); "
        "all.length :: (classes k).map (all.count [·])",
    }
    cases = list(itertools.product(expressions, SIZES))
    commands = [on_every_tournament(k, expressions[name]) for name, k in cases]
    answers = build.ask(["MaxWin", "Ddag", "Adag", "RandomizedDdag"], commands)
    return {case: json.loads(answer) for case, answer in zip(cases, answers, strict=True)}


@pytest.mark.parametrize("k", SIZES)
@pytest.mark.parametrize("name", ["ddag", "adag"])
def test_lean_and_python_choose_the_same_class(lean_answers, name, k):
    assert lean_answers[name, k] == make_scheme(name, k).predict(all_tournaments(k))[:, None].tolist()


@pytest.mark.parametrize("k", SIZES)
def test_leans_leaders_are_the_classes_that_max_win_can_choose(lean_answers, k):
    orders = [np.roll(np.arange(k), shift) for shift in range(k)]
    chosen = np.array([make_scheme("max_win", k, order).predict(all_tournaments(k)) for order in orders])
    assert lean_answers["max_win", k] == [sorted(set(row)) for row in chosen.T.tolist()]


@pytest.mark.parametrize("k", SIZES)
def test_each_class_wins_randomized_ddag_on_as_many_draws(lean_answers, k):
    scheme, outcomes = make_scheme("randomized_ddag", k), all_tournaments(k)
    rows = len(outcomes)
    draws = list(itertools.product(*map(range, scheme.draw_sizes)))
    winners = np.array([scheme.play(outcomes, rows, np.tile(draw, (rows, 1))) for draw in draws])
    assert lean_answers["randomized_ddag", k] == [
        [len(draws), *np.bincount(row, minlength=k).tolist()] for row in winners.T
    ]


@pytest.fixture(scope="module")
def doctored(program, tmp_path_factory):
    """The report on copies of one small proof, each spoilt in one way."""
    program("lean")
    folder = tmp_path_factory.mktemp("doctored")
    honest = "theorem two : 1 + 1 = 2 := rfl"
    edits = {
        "Honest": honest,
        "Sorry": honest.replace("rfl", "sorry"),
        "SorryElsewhere": f"example : 1 = 2 := sorry\n{honest}",
        "SilencedSorry": f"set_option warn.sorry false in\n{honest.replace('rfl', 'sorry')}",
        "Axiom": f"axiom cheat : False\n{honest.replace('rfl', 'cheat.elim')}",
        "Untrue": honest.replace("= 2", "= 3"),
        "Renamed": honest.replace("two", "other"),
    }
    for module, text in edits.items():
        (folder / f"{module}.lean").write_text(f"namespace {module}\n{text}", encoding="utf-8")
    (folder / "Importer.lean").write_text("import Sorry\ntheorem Importer.two : True := trivial")
    modules = [*edits, "Importer", "Absent"]
    theorems = [LeanTheorem("pairing-lower", module, f"{module}.two", "") for module in modules]
    return LeanBuild(folder, folder).check(theorems)


@pytest.mark.parametrize(
    ("module", "problem"),
    [
        ("Sorry", r"Sorry.lean, line \d+: declaration uses .sorry."),
        ("SorryElsewhere", "declaration uses .sorry."),
        ("SilencedSorry", "non-standard axiom: sorryAx"),
        ("Axiom", "non-standard axiom: Axiom.cheat"),
        ("Untrue", r"Untrue.lean, line \d+"),
        ("Renamed", "Unknown constant"),
        ("Importer", "^Sorry.lean"),
        ("Absent", "Absent.lean is missing"),
    ],
)
def test_a_doctored_proof_is_refused(doctored, module, problem):
    (theorem,) = (theorem for theorem in doctored.theorems if theorem.module == module)
    assert re.search(problem, theorem.problem)
    assert f"FAILED: {theorem.problem}" in str(doctored)


def test_only_the_honest_copy_passes(doctored):
    assert [theorem.module for theorem in doctored.theorems if theorem.ok] == ["Honest"]
    assert not doctored.ok


def test_without_lean_nothing_is_checked_and_the_message_says_how_to_get_it(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert not any(theorem.ok for theorem in THEOREMS)
    with pytest.raises(InputError, match=r"not on the PATH.*conda-forge lean4"):
        check_lean()


def stand_in(monkeypatch, folder, script):
    (folder / "lean").write_text(f"#!/bin/sh\n{script}\n")
    (folder / "lean").chmod(0o755)
    monkeypatch.setenv("PATH", str(folder))


def test_another_program_called_lean_is_refused(monkeypatch, tmp_path):
    stand_in(monkeypatch, tmp_path, "echo 'lean 1.0.2'")
    with pytest.raises(InputError, match="not a working Lean 4"):
        check_lean()


@pytest.mark.parametrize(("status", "problem"), [(0, "did not list its axioms"), (9, "ended with status 9")])
def test_a_lean_that_says_nothing_checks_nothing(monkeypatch, tmp_path, status, problem):
    stand_in(monkeypatch, tmp_path, f"echo 'Lean (version 4.1.0, Release)'; exit {status}")
    report = check_lean()
    assert all(problem in theorem.problem for theorem in report.theorems)
    assert "written for Lean 4.33" in str(report)
