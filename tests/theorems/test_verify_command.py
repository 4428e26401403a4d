"""`boundkit verify` on ids and on users' files, and how evidence sets a verdict."""

import subprocess
import sys
from dataclasses import replace
from fractions import Fraction

import pytest
import sympy

import boundkit as bk
from boundkit.theorems import Cited, InProse, Result, check, confirm, refute, result_files, text
from boundkit.theorems.contents import SUBJECTS
from boundkit.theorems.crosschecks import check_weight_met, each_alone, of_row, refute_with_law
from boundkit.theorems.logic import Function, If, Sum, assume, derive, integers, log, power2, reals

[x], [j, n], f = reals("x"), integers("j n"), Function("f")
t = sympy.Symbol("t", integer=True)
OVER_A_HALF = sympy.Sum(sympy.binomial(58, t) / 2**58, (t, 0, 29))  # sympy finds it below 1/20


def established(argument, **options):
    result = Result("mine")
    result.claim("a claim", **options)(argument)
    return bk.verify(result)["mine"].claims[0]


def theorem():
    return derive(x * x >= 0)


def small_cases():
    return check("n < 5", range(5), lambda n: n < 5)


def breaks_off():
    yield small_cases()
    yield derive(x >= 0)


def contradictory():
    first, second = assume("one", f(j) > 0, [j]), assume("other", f(j) < 0, [j])
    return derive(f(1) > f(2), [first.at(j=1), second.at(j=2)])


@pytest.mark.parametrize(
    ("argument", "verdict"),
    [
        (theorem, "proved"),
        (small_cases, "checked"),
        (lambda: [theorem(), small_cases()], "proved"),
        (lambda: [theorem(), small_cases(), InProse("the rest")], "checked"),
        (lambda: [theorem(), InProse("the rest")], "unknown"),
        (lambda: [theorem(), check("n < 6", range(6), lambda n: n < 5)], "unknown"),
        (lambda: [small_cases(), check("n < 6", range(6), lambda n: n < 5)], "refuted"),
        (lambda: confirm("n < 6", range(6), lambda n: n < 5), "unknown"),
        (lambda: check_weight_met("ddag", lambda row, _: min(1, sum(row))), "unknown"),
        (lambda: refute(Fraction(1, 20), exceeds=OVER_A_HALF), "unknown"),
        (lambda: refute(OVER_A_HALF, exceeds=Fraction(1, 2)), "refuted"),
        (lambda: check("sympy's word", [1], lambda _: sympy.Rational(1, 20) < OVER_A_HALF), "unknown"),
        (lambda: bk.Verdict(bk.Status.REFUTED, "0 < 1"), "unknown"),
        (lambda: replace(bk.prove("x**2 >= x"), status=bk.Status.PROVED), "refuted"),
        (lambda: derive(x > 0, when=x > 1).at(x=-x * x), "unknown"),
        (lambda: derive(n + 1 >= 1, [assume("no guard", j >= 0, [j]).at(j=n)]), "unknown"),
        (lambda: derive(j <= n, [assume("no guard", j < n, [j])]), "unknown"),
        (lambda: derive(0 / x == 0), "unknown"),
        (lambda: derive(0 / x == 0, when=x > 0), "proved"),
        (lambda: derive(If(x == 0, 1, x / x) == 1), "proved"),
        (lambda: derive(Sum(j, 0, n, 0 / j) == 0), "unknown"),
        (lambda: derive(Sum(j, 1, n, 0 / j) == 0), "proved"),
        (lambda: derive(log(x) - log(x) == 0), "unknown"),
        (lambda: derive(power2(-1) == 1), "unknown"),
        (lambda: Cited("a book"), "cited"),
        (lambda: refute(Fraction(1, 2), exceeds=Fraction(1, 3)), "refuted"),
        (lambda: refute(Fraction(1, 3), exceeds=Fraction(1, 3)), "unknown"),
        (lambda: check("nothing", [], lambda _: True), "unknown"),
        (lambda: check("no truth value", [1], lambda _: "yes"), "unknown"),
        (lambda: assume("wishful", x > 0), "unknown"),
        (lambda: bk.Verdict(bk.Status.PROVED, "1 < 0"), "unknown"),
        (lambda: bk.prove("x**2 >= x"), "refuted"),
        (list, "unknown"),
        (breaks_off, "unknown"),
        (contradictory, "unknown"),
    ],
)
def test_evidence_sets_the_verdict(argument, verdict):
    claim = established(argument)
    assert (claim.verdict, claim.as_expected) == (verdict, verdict == "proved")


def test_a_dependent_law_refutes_nothing_under_independence():
    def dependent():
        law = each_alone(3, 1, {0: Fraction(1, 10), 2: Fraction(1, 10)})
        return refute_with_law(law, "ddag", of_row(bk.bounds.ddag, independent=True))

    assert established(dependent).verdict == "refuted"
    assert established(dependent, assuming="independence").verdict == "unknown"


def test_what_a_proof_assumes_is_reported():
    assert established(lambda: bk.prove("x**2 >= x", assuming=["x >= 1"])).assumptions == ("x >= 1",)
    assert established(lambda: derive(x > 0, [assume("large", x > 1)])).assumptions == ("1 < x",)
    [whole] = established(lambda: derive(n * n >= n)).hypotheses
    assert (whole.name, whole.text) == ("integers", "n")
    assert any(
        "no divisor is 0" in item for item in established(lambda: derive(0 / power2(n * n) == 0)).trusted
    )


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        (lambda: refute(0.1 + 0.2, exceeds=0.3), "float"),
        (lambda: refute(sympy.sqrt(2) * 1.5, exceeds=1), "float"),
        (lambda: refute("9", exceeds="10"), "not a real number"),
        (lambda: check("floats", [0, 0.5], lambda value: value < 1), "float"),
    ],
)
def test_only_exact_numbers_decide(argument, message):
    with pytest.raises(bk.InputError, match=message):
        argument()


@pytest.mark.parametrize("columns", [60, 80])
def test_a_story_fits_the_terminal(columns):
    lines = text.story(bk.verify("fact-5")["fact-5"], columns).splitlines()
    assert all(len(line) <= columns and line == line.rstrip() for line in lines)


@pytest.mark.parametrize("law", ["uniform", 3, [1, 2]])
def test_a_variable_may_be_called_law(law):
    result = Result("mine")
    result.claim("a claim", expect="refuted")(lambda: refute(2, exceeds=1, law=law))
    report = bk.verify(result)
    assert f"law = {law}" in text.story(report["mine"])
    assert "law" in bk.latex(report)


def test_the_table_has_one_line_for_each_result(cli, monkeypatch):
    monkeypatch.setattr(result_files, "result_ids", lambda: ["fact-4", "fact-5"])
    run = cli("verify")
    _, _, *rows, _, summary, hint = run.out.splitlines()
    assert run.status == 0
    assert [row.split()[:3] for row in rows] == [
        ["fact-4", "proved", "proved"],
        ["fact-5", "refuted", "proved"],
    ]
    assert summary == "3 proved, 1 refuted: all as expected."
    assert "boundkit verify ID" in hint


def test_a_row_counts_mixed_verdicts_and_a_surprise_is_spelled_out():
    result = Result("mine", "[red]My title")
    for role in ("printed", "lemma"):
        result.claim("true", role=role)(theorem)
        result.claim("false", role=role, expect="refuted")(lambda: refute(2, exceeds=1))
    result.claim("only tried")(small_cases)
    report = bk.verify(result)
    assert list(text.table_rows(report)) == [("mine", "1/2 refuted", "", "1/3 proved", "[red]My title")]
    assert list(text.surprises(report)) == ["mine: checked (EXPECTED proved): only tried"]


def test_each_result_has_a_subject_that_fits_80_columns():
    assert list(SUBJECTS) == result_files.result_ids()
    cells = [
        max(SUBJECTS, key=len),
        "1/2 refuted",
        "1/2 proved",
        "1/2 proved",
        max(SUBJECTS.values(), key=len),
    ]
    assert len("  ".join(cells)) <= 80


def test_the_story_and_the_json(cli):
    story = cli("verify", "DDAG").out
    for part in (
        "Counterexample",
        "independence: ",
        "Definitions",
        "meets only one side",
        "These proofs trust",
    ):
        assert part in story
    [result] = cli("verify", "ddag", "--json").json["results"]
    assert result["id"] == "ddag"
    assert {"statement", "role", "verdict", "assumptions", "scope", "counterexample"} <= set(
        result["claims"][0]
    )


def test_the_page(cli, tmp_path):
    assert cli("verify", "fact-5", "--html", tmp_path / "page.html").status == 0
    assert "11/21" in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_a_hopeless_page_is_refused_before_the_work(cli, tmp_path):
    assert "there is no folder" in cli("verify", "fact-5", "--html", tmp_path / "gone" / "page.html").err


def test_lean_that_is_missing(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    run = cli("verify", "fact-5", "--lean")
    assert (run.status, run.out) == (2, "")
    assert "lean" in run.err.lower()


HEAD = "import boundkit as bk\nfrom boundkit.theorems import *\nresult = Result('mine')\n"


def file_with(folder, body, expect="proved"):
    path = folder / "my_result.py"
    path.write_text(
        f"{HEAD}@result.claim('a claim', expect='{expect}')\ndef mine():\n    {body}\n", encoding="utf-8-sig"
    )
    return path


@pytest.mark.parametrize(
    ("body", "expect", "status"),
    [
        ("print('noise'); return bk.prove('x**2 >= 0')", "proved", 0),
        ("return bk.prove('x**2 >= x')", "refuted", 0),
        ("return bk.prove('x**2 >= x')", "proved", 1),
        ("return check('one case', [1], bool)", "proved", 1),
        ("raise Undecided('out of effort')", "proved", 3),
    ],
)
def test_exit_status_of_a_file(cli, tmp_path, body, expect, status):
    run = cli("verify", file_with(tmp_path, body, expect), "--json")
    assert run.status == status
    assert run.json["ok"] == (status == 0)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return 1/0", "line 6: ZeroDivisionError"),
        ("return True", "no evidence"),
        ("return (", "SyntaxError"),
        ("raise SystemExit(0)", "SystemExit"),
    ],
)
def test_a_faulty_file(cli, tmp_path, body, message):
    run = cli("verify", file_with(tmp_path, body))
    assert run.status == 2
    assert message in run.err


@pytest.mark.parametrize(("source", "message"), [("", "defines no result"), (HEAD, "has no claim")])
def test_a_file_with_nothing_to_verify(cli, tmp_path, source, message):
    (tmp_path / "empty.py").write_text(source)
    run = cli("verify", tmp_path / "empty.py")
    assert run.status == 2
    assert message in run.err


@pytest.mark.parametrize(
    ("target", "message"), [("maxwin", "Did you mean max-win"), ("gone.py", "no such file")]
)
def test_an_unknown_target(cli, target, message):
    run = cli("verify", target)
    assert run.status == 2
    assert message in run.err


def test_the_example(cli, repository):
    run = cli("verify", repository / "examples" / "own_result.py")
    assert run.status == 0
    assert "1 proved, 1 refuted" in run.out


def test_pytest_runs_each_claim_of_a_file(tmp_path):
    path = file_with(tmp_path, "return check('one case', [1], bool)", "checked")
    with path.open("a") as file:
        file.write("@result.claim('another')\ndef wrong():\n    return refute(2, exceeds=1)\n")
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", str(path)]
    run = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert "1 failed, 1 passed" in run.stdout
    assert "refuted, not proved: another" in run.stdout


def test_a_report_is_no_truth_value():
    report = bk.verify("fact-2")
    for part in (report, report["fact-2"], report["fact-2"].claims[0]):
        with pytest.raises(TypeError, match="not true or false"):
            bool(part)
