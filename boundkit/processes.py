"""Worker processes that end with the process that started them, and how a busy process is run."""

import gc
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

lazy import psutil
lazy from joblib.parallel import get_active_backend

_SECONDS_BETWEEN_LOOKS = 0.5


def ending_with_us() -> dict[str, object]:
    """Options for `joblib.Parallel`. Without them its workers outlive a killed parent by minutes."""
    configured = getattr(get_active_backend()[0], "backend_kwargs", {})
    theirs = configured.get("initializer"), configured.get("initargs", ())
    return {"initializer": _end_with, "initargs": (os.getpid(), *theirs)}


@contextmanager
def seldom_collecting(young_objects: int) -> Iterator[None]:
    """Terms are many and have few cycles. Looking for garbage among them would take a seventh of the time."""
    before = gc.get_threshold()
    gc.set_threshold(before[0] and max(before[0], young_objects))  # 0 has turned the collector off
    try:
        yield
    finally:
        gc.set_threshold(*before)


@contextmanager
def tidy_termination() -> Iterator[None]:
    """SIGTERM unwinds the program as Ctrl-C does. Otherwise joblib warns of the semaphores that are left."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


def _end_with(pid: int, initializer: Callable[..., object] | None, arguments: tuple[object, ...]) -> None:
    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(pid)
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                time.sleep(_SECONDS_BETWEEN_LOOKS)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
    if initializer:
        initializer(*arguments)
