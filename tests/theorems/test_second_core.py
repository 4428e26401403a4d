"""Sharing jobs with a second process."""

import multiprocessing
import os
import time
from functools import partial

import psutil
import pytest

from boundkit.theorems import second_core


@pytest.fixture
def cores(monkeypatch):
    return lambda count: monkeypatch.setattr(second_core, "cpu_count", lambda: count)


def shared(work, jobs):
    steps = []
    done = second_core.shared(work, jobs, lambda: steps.append(1))
    assert len(steps) == len(jobs)
    return done


def worker(elsewhere):
    """It is a closure, so that the other process need not import this file."""

    def work(job, folder, home):
        if os.getpid() != home:
            (folder / "begun").touch()
            elsewhere()
        while not (folder / "begun").exists():
            time.sleep(0.01)
        return job, os.getpid()

    return work


def test_each_process_begins_at_one_end_and_the_other_is_ended(cores, tmp_path):
    cores(2)
    done = shared(partial(worker(lambda: None), folder=tmp_path, home=os.getpid()), "abcde")
    assert [job for job, _ in done] == list("abcde")
    assert done[0][1] == os.getpid() != done[-1][1]
    assert not psutil.pid_exists(done[-1][1])


@pytest.mark.parametrize("mishap", [lambda: 1 / 0, lambda: os._exit(1)])
def test_what_fails_in_the_other_process_is_done_here(cores, tmp_path, mishap):
    cores(2)
    done = shared(partial(worker(mishap), folder=tmp_path, home=os.getpid()), "abc")
    assert done == [(job, os.getpid()) for job in "abc"]


def test_a_daemon_does_all_the_work_itself(cores, monkeypatch):
    cores(2)
    monkeypatch.setattr(multiprocessing.current_process(), "daemon", True)
    assert shared(lambda _: os.getpid(), "ab") == [os.getpid()] * 2


@pytest.mark.parametrize("count", [1, 2])
def test_a_fault_of_the_work_is_raised(cores, count):
    cores(count)
    assert shared(abs, [-1, 2]) == [1, 2]
    with pytest.raises(TypeError):
        shared(abs, [1, "two"])
