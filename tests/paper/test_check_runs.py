"""How a check runs: its cache, its parallel jobs, and what stops it."""

import os
import signal
import sqlite3
import stat
import subprocess
import sys
import time
from contextlib import closing

import psutil
import pytest

import boundkit as bk
from boundkit.kernel.language.claims import read_claim
from boundkit.notation.meaning.question import Question
from boundkit.paper import asking, cache, cases, jobs
from boundkit.paper.cache import Cache
from boundkit.prover import pool
from boundkit.prover.undecided import Undecided
from boundkit.status import Cause

PAPER = r"""Let $x > 0$. Then \[ (x + 1)^2 \ge 4x \] and \[ (x + 2)^2 = x^2 + 4x + 2 \]
and \[ \frac{x}{x + 1} < 1. \]"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("BOUNDKIT_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def asked(monkeypatch):
    """The claims that go to the prover."""
    claims, ask = [], pool.ask

    def recording(request, seconds):
        claims.append(request["problem"]["claim"])
        return ask(request, seconds)

    monkeypatch.setattr(pool, "ask", recording)
    return claims


def check(paper=PAPER, **options):
    return bk.check_latex(paper, **{"timeout": 60} | options)


def findings(report):
    """A prover that has answered other questions may find another proof or point."""
    return [(x.line, x.label, x.read_as, x.assumptions, x.uses, x.mend) for x in report]


def test_a_second_run_gives_the_same_report_and_asks_nothing(folder, asked):
    first = check()
    assert [step.label for step in first] == ["proved", "refuted", "proved"] and asked
    asked.clear()
    second = check()
    assert (second, second.to_dict(), asked) == (first, first.to_dict(), [])
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    assert [stat.S_IMODE(file.stat().st_mode) for file in folder.iterdir()] == [0o600]


def test_after_an_edit_only_what_changed_is_asked(folder, asked):
    check()
    asked.clear()
    report = check("A new first line.\n" + PAPER.replace("< 1.", "< 7."))
    assert [step.line for step in report] == [2, 2, 3]
    assert asked and all("7" in claim for claim in asked)


NOTES = r"""\newcommand{\twice}[1]{2#1}
\section{Bounds}
Let $x \ge 1$. Then \[ x^2 \ge x. \]
Define $y := 3x$. Then \[ y - x = \twice{x}. \]
Let $k$ be an integer. Then \[ k^2 \ge k. \]
\section{A function}
We have \begin{equation}\label{one} f(a) \le 4 \end{equation}
and therefore \[ f(a) + 1 \le 5. \]
\section{Its use}
By \eqref{one}, \[ 2 f(a) \le 8. \]
\section{Logarithms}
All logarithms are to base 2. So \[ \log 8 = 3. \]"""


@pytest.mark.parametrize(
    ("old", "new"),
    [
        pytest.param(r"x \ge 1", "x > 0", id="hypothesis"),
        pytest.param(":= 3x", ":= 4x", id="definition"),
        pytest.param("{2#1}", "{5#1}", id="macro"),
        pytest.param(r"f(a) \le 4", r"f(a) \le 6", id="earlier step"),
        pytest.param(r"\eqref{one}", r"\eqref{other}", id="citation"),
        pytest.param("an integer", "a real number", id="sort"),
        pytest.param("base 2", "base 10", id="sentence"),
        pytest.param(r"We have", "Suppose that", id="role"),
    ],
)
def test_after_an_edit_the_report_is_that_of_a_first_run(folder, old, new):
    before, edited = check(NOTES), NOTES.replace(old, new)
    assert findings(before) != findings(check(edited)) == findings(check(edited, cache=False))


def test_steps_that_have_only_moved_are_not_judged_again(folder, monkeypatch):
    before = check(NOTES)
    monkeypatch.setattr(jobs, "judge", None)
    after = check("A new paragraph, in which $q$ is a vector.\n\n" + NOTES)
    assert [(x.line - 2, x.label, [y.line - 2 for y in x.uses]) for x in after] == [
        (x.line, x.label, [y.line for y in x.uses]) for x in before
    ]


def test_steps_that_are_alike_but_for_their_context_differ(folder):
    step = r"Then \[ k^2 \ge k. \]"
    paper = "".join(rf"\section{{A}} Let $k$ be {x}. {step}" for x in ("an integer", "real", "an integer"))
    assert [x.label == "proved" for x in check(paper)] == [True, False, True]


def test_a_step_on_which_the_prover_died_is_judged_again(folder, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(pool, "ask", lambda *_: Undecided(Cause.FAULT, "the prover stopped").reply)
        assert check().status == "unknown"
    assert [step.label for step in check()] == ["proved", "refuted", "proved"]


@pytest.mark.parametrize(("owner", "name"), [(jobs, "judge"), (cases.Cases, "of")])
def test_a_step_on_which_the_checker_failed_is_judged_again(folder, monkeypatch, owner, name):
    with monkeypatch.context() as patch:
        patch.setattr(owner, name, lambda *_: 1 / 0)
        assert {step.label for step in check()} == {"unread"}
    assert [step.label for step in check()] == ["proved", "refuted", "proved"]


def test_a_change_of_an_input_or_an_option_is_seen(folder, tmp_path):
    main, part = tmp_path / "main.tex", tmp_path / "part.tex"
    main.write_text(r"\input{part} \[ x^2 \ge x \]")
    assert check(main, assuming="x >= 1").status == "unknown"
    part.write_text(r"\[ 1 < 2 \]")
    assert check(main, assuming="x >= 1").status == "proved"
    assert check(main, assuming="0 < x < 1").status == "refuted"
    part.write_text(r"\[ 3 < 2 \]")
    assert check(main, assuming="x >= 1").status == "refuted"


def test_answers_of_another_version_are_not_used(folder, asked, monkeypatch):
    check()
    asked.clear()
    monkeypatch.setattr(cache, "_fingerprint", lambda: "another version")
    check()
    assert asked


def test_the_cache_can_be_left_alone(folder, cli, tmp_path):
    (tmp_path / "paper.tex").write_text(r"\[ 1 < 2 \]")
    assert cli("check", tmp_path / "paper.tex", "--no-cache").status == 0
    assert check(cache=False).status == "refuted" and not folder.exists()


def test_a_cache_that_is_damaged_or_cannot_be_made_costs_only_time(folder, monkeypatch):
    expected = check()
    (file,) = folder.iterdir()
    with closing(sqlite3.connect(file, autocommit=True)) as database:
        database.execute("UPDATE entries SET value = substr(value, 1, 30)")
    assert check() == expected
    file.write_bytes(b"not a database" * 100)
    assert check() == expected and file.read_bytes().startswith(b"SQLite")
    monkeypatch.setenv("BOUNDKIT_CACHE", str(file / "inside a file"))
    assert check() == expected


def test_a_cache_that_others_can_write_is_not_trusted(folder):
    with closing(Cache(folder)) as store:
        store.put("key", 1)
    next(folder.iterdir()).chmod(0o666)
    with closing(Cache(folder)) as store:
        assert store.get("key") is None


def test_two_runs_share_the_cache_and_the_least_used_entries_go(folder, monkeypatch):
    monkeypatch.setattr(cache, "MAX_BYTES", 3000)
    with closing(Cache(folder)) as one, closing(Cache(folder)) as other:
        for number in range(4):
            one.put(str(number), os.urandom(1000).hex())
        assert other.get("0")
    with closing(Cache(folder)) as store:
        kept = [store.get(str(number)) is not None for number in range(4)]
    assert kept == [True, False, False, True]


def test_the_number_of_jobs_does_not_change_the_labels(monkeypatch):
    monkeypatch.setattr(jobs, "FEWEST_TO_SHARE", 1)
    assert findings(check(jobs=3, cache=False)) == findings(check(jobs=1, cache=False))
    for wrong in (0, -2, 1.5, True):
        with pytest.raises(bk.InputError, match="jobs must be"):
            check(jobs=wrong)


def test_a_fault_costs_one_step(folder, monkeypatch):
    judge = jobs.judge
    with monkeypatch.context() as patch:
        patch.setattr(
            jobs, "judge", lambda formula, *rest: judge(formula, *rest) if "<" in formula.tex else 1 / 0
        )
        first, _, last = check()
    assert (first.label, last.label) == ("unread", "proved") and "ZeroDivisionError" in first.reason


def test_a_supremum_over_no_letter_is_no_fault():
    (step,) = check(r"\[ \sup (A + B) \le \sup A + \sup B \]", cache=False)
    assert "failed" not in step.reason and step.label != "refuted"


@pytest.mark.skipif(os.name == "nt", reason="sends a POSIX signal")
@pytest.mark.parametrize("sign", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_run_and_its_provers_in_silence(tmp_path, sign):
    paper = tmp_path / "paper.tex"
    paper.write_text("".join(rf"\[ (x + {n})^2 \ge {4 * n}x \]" for n in range(1, 400)))
    command = [sys.executable, "-m", "boundkit", "check", paper, "--jobs", "2", "--no-cache"]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as run:
        while len(provers := psutil.Process(run.pid).children(recursive=True)) < 6 and run.poll() is None:
            time.sleep(0.05)
        run.send_signal(sign)
        out, err = run.communicate(timeout=60)
    assert (run.returncode, out, err.strip()) == (128 + sign, b"", b"")
    assert not psutil.wait_procs(provers, timeout=30)[1]


@pytest.mark.parametrize(("cpu_seconds", "lost"), [(0.0, 1), (1.0, 0)])
def test_a_question_that_got_no_cpu_time_is_not_settled(monkeypatch, cpu_seconds, lost):
    late = bk.Verdict(bk.Status.UNKNOWN, "x**2 >= 0", cpu_seconds=cpu_seconds, cause=Cause.TIME_LIMIT)
    monkeypatch.setattr(asking, "decide", lambda *_, **__: late)
    (asker := asking.Asker()).ask(Question(read_claim(late.claim)), 1)
    assert asker.lost == lost
