"""Stopping a worker's task at its limit of CPU time, so that the worker need not be killed."""

import _thread
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from traceback import walk_stack
from types import FrameType

from boundkit.kernel import smt

_SIGNAL = signal.SIGINT  # only simulated: a worker has its own session
_NAP = 0.02


class Overrun(BaseException):
    """No `Exception`, so that no tactic takes it for a dead end."""


class Watchdog:
    """For the main thread. It reaches Python code and z3; any other library call has to end by itself."""

    def __init__(self) -> None:
        self.deadline: float | None = None
        self.has_interrupted = False
        self.changed = threading.Condition()
        signal.signal(_SIGNAL, self._raise)
        threading.Thread(target=self._watch, daemon=True).start()

    def _raise(self, _: int, frame: FrameType | None) -> None:
        is_importing = any("importlib" in caller.f_code.co_filename for caller, _ in walk_stack(frame))
        if self.deadline is not None and self.has_interrupted and not is_importing:
            self.deadline = None
            raise Overrun

    def _watch(self) -> None:
        with self.changed:
            while True:
                left = None if (deadline := self.deadline) is None else deadline - time.process_time()
                if left is not None and left <= 0:
                    self.has_interrupted = True
                    # In this order, so that an interrupted answer of z3's is never returned or cached.
                    _thread.interrupt_main(_SIGNAL)
                    smt.interrupt()
                self.changed.wait(None if left is None else max(left, _NAP))

    @contextmanager
    def limit(self, seconds: float) -> Iterator[None]:
        with self.changed:
            if self.has_interrupted:
                smt.start_afresh()
            self.deadline, self.has_interrupted = time.process_time() + seconds, False
            self.changed.notify()
        try:
            yield
        finally:
            self.deadline = None
