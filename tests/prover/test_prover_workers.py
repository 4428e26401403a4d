"""The limits of time and memory hold wherever `prove` is called, and no worker outlives its caller."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

import boundkit as bk
from boundkit.prover import pool

# A worker that is stuck where no Python code can stop it, as in a library call.
STUCK = "import time; print('{}', flush=True); time.sleep(600)"
posix = pytest.mark.skipif(os.name != "posix", reason="needs fork and signals")


@pytest.fixture
def fresh_workers():
    pool.stop_workers()
    yield
    pool.stop_workers()


def test_a_stuck_worker_is_killed_at_the_limit_from_any_thread(fresh_workers, monkeypatch):
    monkeypatch.setattr(pool, "_PROGRAM", STUCK)
    before = set(psutil.Process().children())
    with ThreadPoolExecutor(2) as threads:
        verdicts = list(threads.map(lambda claim: bk.prove(claim, timeout=0.1), ["x > 0", "y > 0"]))
    assert {(v.status, v.reason) for v in verdicts} == {("unknown", "the time limit of 0.1 s ran out")}
    assert set(psutil.Process().children()) <= before


def test_a_worker_that_runs_out_of_time_in_z3_is_kept_and_still_right(fresh_workers):
    hard = "x**7*y**5*z - 3*x*y**9*z**4 + w**11*x*y + z**14*w**2 + x**20 + y**20 + z**20 + w**20 + 9 > 0"
    assert bk.prove("x**2 >= 0", timeout=120).status == "proved"
    before = psutil.Process().children()
    assert bk.prove(hard, timeout=0.3).cause == "time limit"
    assert bk.prove("x**2 + y**2 >= x*y", timeout=120).status == "proved"
    assert psutil.Process().children() == before


def test_a_worker_past_the_memory_limit_is_stopped(fresh_workers, monkeypatch):
    monkeypatch.setattr(pool, "_PROGRAM", STUCK.replace("time.sleep", "held = b'x' * (80 << 20); time.sleep"))
    monkeypatch.setattr(pool, "MEMORY_LIMIT", 64 << 20)
    assert "memory limit of 64 MB" in bk.prove("x > 0", timeout=300).reason


@pytest.mark.parametrize("claim", ["9**9**9**9 < 9", "factorial(10**100) < 5", "(x + y + z)**5000 < -1"])
def test_a_huge_false_claim_is_never_written_out(claim):
    verdict = bk.prove(claim, timeout=2)
    assert verdict.status != "proved" and "memory" not in verdict.reason


@posix
def test_a_script_on_stdin_with_no_main_guard_may_fork():
    script = """
import os, boundkit as bk
print(bk.prove("x**2 >= 0", timeout=120).status, flush=True)
if child := os.fork():
    os.waitpid(child, 0)
print(bk.prove("x > 0" if child else "exp(x) > 0", timeout=120).status, flush=True)
"""
    done = subprocess.run([sys.executable, "-"], input=script, capture_output=True, text=True, check=True)
    assert (done.stdout.split(), done.stderr) == (["proved", "proved", "refuted"], "")


@posix
@pytest.mark.parametrize("ending", ["SIGINT", "SIGKILL"])
def test_a_busy_worker_ends_with_its_caller(ending):
    script = """
import boundkit as bk, signal
signal.signal(signal.SIGINT, signal.default_int_handler)
print(bk.prove("1 > 0", timeout=120).status, flush=True)
while True:
    bk.prove("Sum(1/k, (k, 1, oo)) > 0", timeout=600)
"""
    with subprocess.Popen(
        [sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as caller:
        caller.stdout.readline()
        (worker,) = psutil.Process(caller.pid).children()
        time.sleep(0.2)
        caller.send_signal(getattr(signal, ending))
        caller.communicate(timeout=120)
    assert any(has_ended(worker) or time.sleep(0.1) for _ in range(1200))


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
