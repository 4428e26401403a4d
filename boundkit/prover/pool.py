"""Warm worker processes. Only killing a process stops a library call, so all proving happens in them."""

import atexit
import json
import math
import os
import queue
import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import IO, Any

from boundkit.prover.undecided import Undecided
from boundkit.status import Cause

MEMORY_LIMIT = 1 << 30
START_SECONDS = 60
# A worker's caches are bounded, but a fresh one now and then keeps it far from the memory limit.
MAX_CPU_SECONDS = 120
# A worker stops itself at the time limit. It is killed if it runs this much longer, its imports included.
GRACE_SECONDS = 3
# The limit counts CPU time. A worker that gets none is killed after so many times as long by the wall clock.
PATIENCE = 30
_PROGRAM = (
    "import sys; sys.path[:] = sys.argv[2:]; "
    "from boundkit.prover.server import serve; serve(int(sys.argv[1]))"
)

_idle: list[_Worker] = []


def ask(request: dict[str, Any], seconds: float) -> dict[str, Any]:
    """Have a worker answer within `seconds` of its CPU time. Otherwise `cause` and `reason` say why not.

    A reply has no `cpu_seconds` if the worker died or was starved, so that asking again may give another.
    """
    message = json.dumps(request | {"seconds": seconds}).encode() + b"\n"
    worker, reusable = _take(), False
    try:
        reply = worker.ask(message, seconds)
        reusable = "cpu_seconds" in reply and worker.cpu_seconds < MAX_CPU_SECONDS
        return reply
    finally:
        if reusable:
            _idle.append(worker)
        else:
            worker.stop()


def _take() -> _Worker:
    with suppress(IndexError):
        while (worker := _idle.pop()).process.poll() is not None:
            worker.stop()
        return worker
    return _Worker()


@atexit.register
def stop_workers() -> None:
    with suppress(IndexError):
        while True:
            _idle.pop().stop()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)  # they are the parent's


class _Worker:
    def __init__(self) -> None:
        self.process: subprocess.Popen[bytes] = subprocess.Popen(
            [sys.executable, "-P", "-c", _PROGRAM, str(MEMORY_LIMIT), *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=os.environ | {"PYTHONHASHSEED": "0"},
            start_new_session=True,  # Ctrl-C goes to the caller, who ends the worker
        )
        self.lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self.ready, self.cpu_seconds, self.last_words = False, 0.0, ""

    def _read(self, output: IO[bytes]) -> None:
        """Up to the next reply. No thread outlives a call, so the caller may fork afterwards."""
        with suppress(ValueError):  # `stop` has closed the pipe
            for line in output:
                if line.startswith(b"{"):
                    self.lines.put(line)
                    return
                if line.strip():
                    self.last_words = line.decode(errors="replace").strip()[:300]
        self.lines.put(b"")

    def ask(self, message: bytes, seconds: float) -> dict[str, Any]:
        if not self.ready:
            if failure := self._reply(START_SECONDS):
                raise OSError(f"the prover's process did not start: {failure['reason']}")
            self.ready = True
        with suppress(BrokenPipeError):
            requests: Any = self.process.stdin
            requests.write(message)
            requests.flush()
        reply = self._reply(seconds)
        self.cpu_seconds += reply.get("cpu_seconds", 0)
        return reply

    def _reply(self, seconds: float) -> dict[str, Any]:
        deadline, cpu_deadline = time.monotonic() + PATIENCE * seconds + GRACE_SECONDS, math.inf
        reader = threading.Thread(target=self._read, args=(self.process.stdout,), daemon=True)
        reader.start()
        too_large = Undecided(
            Cause.TOO_LARGE, f"it needs more than the memory limit of {MEMORY_LIMIT >> 20} MB"
        )
        while (left := deadline - time.monotonic()) > 0:
            with suppress(queue.Empty):
                if line := self.lines.get(timeout=min(left, 0.25)):
                    reader.join()
                    return json.loads(line)
                out_of_memory = "alloc" in self.last_words or "memory" in self.last_words.lower()
                stopped = Undecided(Cause.FAULT, f"the prover stopped: {self.last_words}")
                return (too_large if out_of_memory else stopped).reply
            memory, cpu_seconds = self._usage()
            if memory > MEMORY_LIMIT:
                return too_large.reply
            cpu_deadline = min(cpu_deadline, cpu_seconds + seconds + GRACE_SECONDS)
            if cpu_seconds > cpu_deadline:
                self.cpu_seconds = math.inf  # it is stuck, and of no more use
                return Undecided.out_of_time(seconds).reply | {"cpu_seconds": seconds + GRACE_SECONDS}
        return Undecided.out_of_time(seconds).reply

    def _usage(self) -> tuple[int, float]:
        """Bytes of memory, and seconds of CPU."""
        import psutil

        with suppress(psutil.Error):
            process = psutil.Process(self.process.pid)
            return process.memory_info().rss, sum(process.cpu_times()[:2])
        return 0, 0

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()
        for pipe in filter(None, (self.process.stdin, self.process.stdout)):
            with suppress(OSError):
                pipe.close()
