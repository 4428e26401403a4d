"""Where fits run: in processes here, or on a Dask cluster."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import partial

import joblib
lazy from distributed import Client, KilledWorker, as_completed

from boundkit.empirical.compare.networks import Batch, Outputs, Task, fit
from boundkit.errors import InputError
from boundkit.processes import ending_with_us

_CONNECT_SECONDS = 10

Jobs = Sequence[tuple[Task, Batch]]
# Yields each job's number and outputs, in the order in which they finish.
Runner = Callable[[Jobs], Iterator[tuple[int, Outputs]]]


@contextmanager
def open_runner(n_jobs: int | None, scheduler: str | None) -> Iterator[Runner]:
    if scheduler is None:
        yield partial(_run_here, n_jobs)
    else:
        with _connect(scheduler) as client:
            yield partial(_run_on_cluster, client)


def _numbered_fit(number: int, task: Task, batch: Batch) -> tuple[int, Outputs]:
    return number, fit(task, batch)


def _run_here(n_jobs: int | None, jobs: Jobs) -> Iterator[tuple[int, Outputs]]:
    calls = (joblib.delayed(_numbered_fit)(number, *job) for number, job in enumerate(jobs))
    yield from joblib.Parallel(n_jobs, return_as="generator_unordered", **ending_with_us())(calls)


def _connect(address: str) -> Client:
    try:
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except ImportError as error:
        raise InputError(
            "a scheduler needs Dask: install boundkit with its extra, as in '.[dask]'"
        ) from error
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from error


def _run_on_cluster(client: Client, jobs: Jobs) -> Iterator[tuple[int, Outputs]]:
    # joblib's Dask backend is not used: it scatters arrays, which are then lost with their worker, and on a
    # cluster of one thread it runs the jobs here. The scheduler can make a submitted task again.
    try:
        client.wait_for_workers(1, timeout=6 * _CONNECT_SECONDS)
        tasks = {id(task): task for task, _ in jobs}
        sent = {key: client.submit(Task, *task, pure=False) for key, task in tasks.items()}
        futures = [
            client.submit(partial(_numbered_fit, number, batch=batch), sent[id(task)], pure=False)
            for number, (task, batch) in enumerate(jobs)
        ]
        for future in as_completed(futures, loop=client.loop):
            yield future.result()
    except (OSError, CancelledError, KilledWorker, ImportError) as error:
        raise InputError(f"the Dask cluster cannot go on, and finished fits are kept: {error}") from error
