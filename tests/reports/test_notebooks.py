"""Results in a fresh Jupyter kernel, and as data frames."""

import base64
import sys

import nbformat
import pytest
from jupyter_client import KernelManager
from jupyter_client.kernelspec import KernelSpecManager
from nbclient import NotebookClient

import boundkit as bk

SETUP = """
import sys
import numpy as np
import boundkit as bk
y = np.arange(60) % 3
scores = np.random.default_rng(0).normal(size=(60, 3)) + 2 * np.eye(3)[y]
risk, report = bk.risk_bound(y, scores), bk.audit_outputs(scores, y, columns="classes")
"""
CELLS = {
    "bk.figures.bounds_against_k()": "image/png",
    "bk.figures.pairwise_errors(report)": "image/png",
    "bk.figures.class_limits(risk).figure": "image/png",
    "assert 'matplotlib.pyplot' not in sys.modules; risk": "text/html",
    "report": "text/html",
    "report.to_frame()": "text/html",
    "import matplotlib.pyplot as plt; plt.close(plt.figure()); bk.figures.scheme_errors(report)": "image/png",
}


def test_figures_and_reports_show_in_a_fresh_kernel(tmp_path, monkeypatch):
    monkeypatch.delenv("MPLBACKEND", raising=False)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    # With no folders of kernels, the one used is this interpreter's own.
    kernel = KernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    assert kernel.kernel_spec.argv[0] == sys.executable
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, [SETUP, *CELLS])))
    NotebookClient(notebook, km=kernel, timeout=300, startup_timeout=300).execute(cleanup_kc=True)
    for cell, kind in zip(notebook.cells[1:], CELLS.values(), strict=True):
        [shown] = [output.data for output in cell.outputs if "data" in output]
        assert kind in shown, cell.source
        assert kind != "image/png" or base64.b64decode(shown[kind]).startswith(b"\x89PNG")


def test_an_audit_as_frames(three_classes, faultless):
    schemes, classes, pairs = (three_classes.to_frame(by) for by in ("scheme", "class", "pair"))
    assert schemes["error"].tolist() == [scheme.error for scheme in three_classes.schemes.values()]
    assert classes["upper"].tolist() == three_classes.model_class_errors_upper
    assert classes["ddag_bound"].tolist() == three_classes.schemes["ddag"].class_bounds
    assert pairs["rows"].sum() == classes["mistakes"].sum() > 0
    assert faultless.to_frame("pair").shape == (0, 3)
    with pytest.raises(bk.InputError, match="choose from scheme"):
        faultless.to_frame("row")


def test_the_other_reports_as_frames(comparison):
    compared = comparison.to_frame()
    assert list(zip(compared["lower"], compared["upper"], strict=True)) == [
        row.interval for row in comparison.rows
    ]
    verified = bk.verify("fact-2")
    assert verified.to_frame()["verdict"].tolist() == [claim.verdict for claim in verified["fact-2"].claims]
    assert bk.check_latex(r"\[1 < 2\] \[1 = 2\]").to_frame()["label"].tolist() == ["proved", "refuted"]
    assert "verdict" in bk.check_latex(r"\section{No formulas}").to_frame()
