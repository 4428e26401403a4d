"""The only door to z3. Every name in a script is made by the kernel, so no text of a user's reaches it."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from functools import cache, lru_cache

import z3

_ONE_AT_A_TIME = threading.Lock()  # a context of z3's is not safe between threads
_UNWATCHED_MILLISECONDS, _NO_TIMEOUT = 50, 2**32 - 1
_QUICK_WORK, _QUICK_MILLISECONDS = 8_000, 200


def numeral(value: int | Fraction, real: bool = False) -> str:
    size = f"(/ {abs(value.numerator)}.0 {value.denominator}.0)" if real else str(abs(value))
    return f"(- {size})" if value < 0 else size


@cache
def _z3() -> z3.Context:
    return z3.Context()


def interrupt() -> None:
    """From another thread. The answer is then "unknown", as all are until `start_afresh`."""
    _z3().interrupt()


def start_afresh() -> None:
    _z3.cache_clear()


def decide(problem: str, method: str, work: int, milliseconds: int) -> str:
    """Whether the assertions are "sat" or "unsat", by z3's tactic `method`. Any other answer is unknown.

    To set up the tactic `smt` takes longer than most problems do. So the same solver, which z3 keeps ready
    for a plain check, has a short try first.
    """
    if "smt" in method:
        answer = run(f"{problem}(check-sat)", _QUICK_WORK, _QUICK_MILLISECONDS)
        if answer in ("sat", "unsat"):
            return answer
    return run(f"{problem}(check-sat-using {method})", work, milliseconds)


@lru_cache(maxsize=20_000)
def run(script: str, work: int, milliseconds: int) -> str:
    """z3's answer to SMT-LIB text. `work` is its own count, which is the same on a slow machine.

    `milliseconds` are of CPU time, in case it stops counting. Its own timeout is by the wall clock, so that
    only picks out the few long runs, which are begun again under a watch.
    """
    with _ONE_AT_A_TIME:
        timeout, start = min(milliseconds, _UNWATCHED_MILLISECONDS), time.monotonic()
        answer = _ask(script, work, timeout)
        if answer in ("sat", "unsat") or 1000 * (time.monotonic() - start) < 0.9 * timeout:
            return answer
        with _interrupted_after(milliseconds / 1000):
            return _ask(script, work, _NO_TIMEOUT)


@contextmanager
def _interrupted_after(seconds: float) -> Iterator[None]:
    deadline, done, late = time.process_time() + seconds, threading.Event(), threading.Event()

    def watch() -> None:
        while not done.wait(max(deadline - time.process_time(), 0.005)):
            if time.process_time() >= deadline:
                late.set()
                interrupt()

    (watcher := threading.Thread(target=watch, daemon=True)).start()
    try:
        yield
    finally:
        done.set()
        watcher.join()
        if late.is_set():
            start_afresh()


def _ask(script: str, work: int, timeout: int) -> str:
    """The script has a scope of its own, so none of its names or assertions outlives it."""
    options = "(set-option :rlimit 0)(push)"  # a scope would keep the limit under which it began
    options += f"(set-option :rlimit {work})(set-option :timeout {timeout})"
    options += "(set-option :ctrl_c false)"  # else z3 would swallow Ctrl-C
    before = {name: z3.get_param(name) for name in ("rlimit", "timeout", "ctrl_c")}
    try:
        return z3.Z3_eval_smtlib2_string(_z3().ref(), f"{options}{script}(pop)").strip()
    except z3.Z3Exception:  # out of memory, or stopped while still reading; the scope may be open
        start_afresh()
        return "unknown"
    finally:  # set-option reaches every user of z3 in this process
        z3.set_param(**before)
