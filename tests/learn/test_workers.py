"""Worker processes end with the process that started them."""

import os
import subprocess
import sys
from contextlib import suppress

import joblib
import psutil
import pytest

from boundkit.processes import ending_with_us

SCRIPT = """
import time
import numpy as np
import boundkit as bk
from sklearn.linear_model import LogisticRegression
from boundkit.empirical.compare.runners import open_runner

def stall(*arguments):
    print("working", flush=True)
    time.sleep(600)

class Slow(LogisticRegression):
    fit = stall

class Stalling:
    columns = networks = property(stall)
"""
CALLS = {
    "fit": "bk.PairwiseClassifier(Slow(), n_jobs=2).fit(np.eye(3), range(3))",
    "compare": "with open_runner(2, None) as run: list(run([(None, Stalling())]))",
}


@pytest.mark.parametrize(("call", "stop"), [("fit", "kill"), ("compare", "terminate")])
def test_busy_and_idle_workers_end_when_their_parent_is_killed(call, stop):
    command = [sys.executable, "-c", SCRIPT + CALLS[call]]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as parent:
        started = parent.stdout.readline()
        children = psutil.Process(parent.pid).children(recursive=True)
        getattr(parent, stop)()
        try:
            parent.communicate(timeout=60)  # the pipe closes when the last of its children has gone
        finally:
            for child in children:
                with suppress(psutil.NoSuchProcess):
                    child.kill()
    assert started.startswith("working") and len(children) >= 2


def test_the_callers_own_initializer_still_runs(tmp_path):
    with joblib.parallel_config("loky", initializer=os.chdir, initargs=(tmp_path,)):
        assert joblib.Parallel(2, **ending_with_us())([joblib.delayed(os.getcwd)()]) == [str(tmp_path)]
