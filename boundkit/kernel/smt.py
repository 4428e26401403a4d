"""The only door to z3. Every name in a script is made by the kernel, so no text of a user's reaches it."""

import threading
import time
from fractions import Fraction
from functools import cache, lru_cache

import z3

_ONE_AT_A_TIME = threading.Lock()  # a context of z3's is not safe between threads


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


@lru_cache(maxsize=20_000)
def run(script: str, work: int, milliseconds: int) -> str:
    """z3's answer to SMT-LIB text. `work` is its own count, which is the same on a slow machine.

    Its timeout is by the wall clock, so a run that a busy machine starved is repeated with more time.
    """
    timeout = milliseconds
    while True:
        wall, cpu = time.monotonic(), time.process_time()
        with _ONE_AT_A_TIME:
            answer = _ask(script, work, timeout)
        timed_out = answer not in ("sat", "unsat") and 1000 * (time.monotonic() - wall) >= 0.9 * timeout
        if not timed_out or 1000 * (time.process_time() - cpu) >= milliseconds / 2:
            return answer
        timeout *= 3


def _ask(script: str, work: int, timeout: int) -> str:
    options = f"(reset)(set-option :rlimit {work})(set-option :timeout {timeout})"
    options += "(set-option :ctrl_c false)"  # else z3 would swallow Ctrl-C
    before = {name: z3.get_param(name) for name in ("rlimit", "timeout", "ctrl_c")}
    try:
        return z3.Z3_eval_smtlib2_string(_z3().ref(), options + script).strip()
    except z3.Z3Exception:  # out of memory, or stopped while still reading
        start_afresh()
        return "unknown"
    finally:  # set-option reaches every user of z3 in this process
        z3.set_param(**before)
