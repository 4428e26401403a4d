import io
import os
import subprocess
import sys
import time

import numpy as np
import pytest

from boundkit import progress
from boundkit.arrays import distinct_rows, first_place
from boundkit.cli.output import print_table
from boundkit.notation.numbers import as_numbers


def test_the_first_marked_place_goes_by_rows_in_any_layout():
    marked = np.array([[False, True], [True, False]])
    assert first_place(marked) == first_place(np.asfortranarray(marked)) == (0, 1)
    assert first_place([True]) == first_place(True) == (0,)
    assert first_place([False]) == first_place([]) == ()


def test_distinct_rows_rebuild_their_table():
    table = np.array([[1, 2, 1, 1], [3, 3, 3, 4]]).T
    first, group = distinct_rows(table)
    assert sorted(first) == [0, 1, 3]
    assert (table[first][group] == table).all()


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_closed_pipe_ends_the_program_quietly(unbuffered):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing) as pipe:
        command, environment = [sys.executable, "-m", "boundkit", "--version"], os.environ.copy()
        environment["PYTHONUNBUFFERED"] = unbuffered
        run = subprocess.run(command, stdout=pipe, stderr=subprocess.PIPE, env=environment)
    assert (run.returncode, run.stderr) == (141, b"")


@pytest.mark.parametrize("command", ["audit", "bound"])
def test_help_shows_no_python_types(cli, command):
    arguments = cli(command, "--help").out.partition("Arguments:")[2].partition("Options:")[0]
    assert ".csv" in arguments and "<" not in arguments


def test_labels_stay_text_in_the_terminal(capsys):
    print_table(["class"], [["[bold]x[/bold] :smile:"], ["\x1b[31mred"]])
    output = capsys.readouterr().out
    assert "[bold]x[/bold] :smile:" in output
    assert "\\x1b[31mred" in output


def test_long_work_shows_a_bar_on_a_terminal(monkeypatch):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr("sys.stderr", terminal)
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.setenv("TERM", "xterm")
    with progress.progress("Outer", 2) as advance, progress.progress("Inner"):
        advance()
        for _ in range(600):
            if "50%" in terminal.getvalue():
                break
            time.sleep(0.05)
    assert "Outer" in terminal.getvalue()
    assert "50%" in terminal.getvalue()
    assert "Inner" not in terminal.getvalue()


@pytest.mark.parametrize(
    ("values", "complaint"),
    [(np.ma.array([1.0, 2.0], mask=[0, 1]), r"x\[1\] is NaN"), ([10**400, 5.0], "too large")],
)
def test_numbers_that_floats_would_lose_are_refused(values, complaint):
    with pytest.raises(ValueError, match=complaint):
        as_numbers(values, "x")
