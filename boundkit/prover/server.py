"""The process that proves claims and checks certificates: one JSON request a line, one reply a line."""

import gc
import json
import os
import queue
import signal
import sys
import threading
import time
from contextlib import suppress
from typing import Any

from boundkit.kernel.certificate import check
from boundkit.kernel.faults import Rejected
from boundkit.prover.interruption import Overrun, Watchdog
from boundkit.prover.narration import report
from boundkit.prover.undecided import Undecided
from boundkit.status import Cause
lazy from boundkit.prover.tactics import search


def answer(request: dict[str, Any]) -> dict[str, Any]:
    """A report of a checked certificate, or else the reason why there is none."""
    try:
        if "certificate" in request:
            certificate = request["certificate"]
        else:
            certificate = search.find_certificate(**request)
        return report(certificate, check(certificate))
    except Undecided as error:
        return error.reply
    except Rejected as error:
        return Undecided(Cause.REJECTED, error).reply
    except MemoryError, RecursionError, OverflowError:
        return Undecided(Cause.TOO_LARGE, "the claim is too large to work with").reply
    except Exception as error:  # a fault of ours must cost one verdict, and say what it was
        return Undecided(
            Cause.FAULT, f"the prover failed with {error!r:.200}; please report this claim"
        ).reply


def _listen(requests: queue.SimpleQueue[bytes], parent: int) -> None:
    """Stop at once when the caller goes away, even in the middle of a search."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()
    for line in sys.stdin.buffer:
        requests.put(line)
    os._exit(0)


def serve(memory_limit: int) -> None:
    sys.setrecursionlimit(5000)
    sys.set_int_max_str_digits(0)  # the limits of time and memory do that job here
    with suppress(ImportError, ValueError, OSError):  # the caller also watches the memory, on every system
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_DATA, (memory_limit, memory_limit))
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, os.getppid()), daemon=True).start()
    watchdog = Watchdog()
    gc.freeze()  # terms make many small objects, and each collection would walk the modules again
    gc.set_threshold(300_000)
    print("{}", flush=True)
    while True:
        request = json.loads(requests.get())
        if "problem" in request:  # an import is part of the start
            search.load(request["effort"])
        started = time.process_time()
        _set_alarm(request["seconds"])
        try:
            with watchdog.limit(request["seconds"]):
                reply = answer(request)
        except Overrun:
            reply = Undecided.out_of_time(request["seconds"]).reply
        _set_alarm(0)
        print(json.dumps(reply | {"cpu_seconds": time.process_time() - started}), flush=True)


def _set_alarm(seconds: float) -> None:
    """A library call can keep the other threads waiting; this ends the process if the caller has died."""
    if hasattr(signal, "setitimer"):
        signal.setitimer(signal.ITIMER_PROF, seconds + 5 if seconds else 0)
