"""Every proved claim has a certificate that the kernel accepts on its own, from text."""

import json
import subprocess
import sys

import pytest

import boundkit as bk
from boundkit.theorems import Result
from boundkit.theorems.logic import (
    Function,
    Sum,
    assume,
    define,
    derive,
    induction,
    integers,
    reals,
    recursive,
)


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("all") / "new" / "certificates"
    return bk.verify(certificates=folder), folder


def test_each_proved_claim_has_certificates_and_they_check(written, cli):
    report, folder = written
    for result in report:
        assert all(bool(claim.certificates) == (claim.verdict == "proved") for claim in result.claims)
        count = sum(len(claim.certificates) for claim in result.claims)
        assert all((folder / f"{result.id}-{number + 1}.json").is_file() for number in range(count))
    run = cli("recheck", *sorted(folder.iterdir()), "--json", "--timeout", 600)
    assert (run.status, run.json["ok"]) == (0, True)


def test_recheck_prints_the_theorem_with_its_hypotheses_and_definitions(written, cli):
    run = cli("recheck", written[1] / "max-win-1.json")
    assert run.status == 0
    for part in ("proved: ", "for ForAll(Implies(And(0 <= ω, ω < N), 0 <= p[ω])", "where beats[ω, a, b] := "):
        assert part in run.out
    assert "no example shows" in run.out


def test_a_theorems_certificate_cannot_be_changed(written):
    certificate = json.loads((written[1] / "ddag-1.json").read_text())
    first = certificate["definitions"][0]
    edits = [
        {"claim": certificate["claim"].replace(" <= ", " < ")},
        {"assuming": certificate["assuming"][1:]},
        {"assuming": [*certificate["assuming"], "k < k"]},
        {"integers": []},
        {"definitions": [first | {"value": f"Not({first['value']})"}, *certificate["definitions"][1:]]},
        {"lemmas": certificate["lemmas"][:-1]},
    ]
    for edit in edits:
        with pytest.raises(ValueError, match="does not check"):
            bk.recheck(certificate | edit, timeout=600)


def test_rechecking_needs_no_search_and_no_sympy(written):
    program = f"""
import json, sys
from boundkit import kernel
kernel.check(json.load(open({str(written[1] / "perceptron-ddag-1.json")!r}, encoding="utf-8")))
print([name for name in sys.modules if "sympy" in name or "prover" in name or "theorems" in name])
"""
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "[]\n"


def test_one_failure_among_several_is_told(written, cli, tmp_path):
    good = written[1] / "fact-2-1.json"
    (bad := tmp_path / "bad.json").write_text(json.dumps(json.loads(good.read_text()) | {"claim": "0 > 1"}))
    run = cli("recheck", good, bad)
    assert (
        run.status == 1 and "1 of 2 certificates" in run.out and f"{bad}\nthe certificate does not" in run.out
    )


def test_names_that_clash_or_cannot_be_typed_still_give_a_certificate(tmp_path):
    (n, odd), [x] = integers("n a`b"), reals("n")
    f, same = Function("n", ["real", "int"]), Function("n")
    total = recursive("Sum", [n], 0, lambda before: before() + 2)
    half = define("floor", [x], x / 2)
    result = Result("../up")
    result.claim("Twice")(lambda: induction(n, total(n) == Sum(odd, 0, n, 2)))
    result.claim("Half")(
        lambda: derive(half(f(x, n)) > same(odd) / 2, [half, assume("more", f(x, n) > same(odd))])
    )
    assert bk.verify(result, certificates=tmp_path / "folder").ok
    files = sorted(tmp_path.rglob("*.json"))
    assert [file.parent.name for file in files] == ["folder", "folder"]
    assert all(bk.recheck(json.loads(file.read_text())).status == "proved" for file in files)


def test_the_folder_is_checked_first_and_may_be_used_again(cli, tmp_path):
    assert [cli("verify", "fact-2", "--certificates", tmp_path).status for _ in range(2)] == [0, 0]
    (table := tmp_path / "fact-2-1.json").write_text('{"mine": 1}')
    for folder, complaint in [(tmp_path, "is not a certificate"), (table / "more", "is not a folder")]:
        run = cli("verify", "fact-2", "--certificates", folder)
        assert (run.status, table.read_text()) == (2, '{"mine": 1}') and complaint in run.err
