"""Runs the examples, and each page's `python` and `sh` blocks, in an empty folder."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import boundkit as bk

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLES = sorted(file for file in ROOT.glob("examples/*.py") if not file.name.startswith("test_"))


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(encoding="utf-8"), re.M | re.S)


def run(command, folder):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-4000:]


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda file: file.name)
def test_example_runs(example, tmp_path):
    run([sys.executable, example], tmp_path)


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "(?:python|sh)")], ids=lambda file: file.name)
def test_page_runs(page, tmp_path):
    (tmp_path / "page.py").write_text("\n".join(blocks(page, "python")), encoding="utf-8")
    run([sys.executable, "page.py"], tmp_path)
    run(["bash", "-ec", "\n".join(blocks(page, "sh"))], tmp_path)


@pytest.mark.parametrize("name", ["README.md", "CHANGELOG.md"])  # mkdocs checks the other pages
def test_links_lead_somewhere(name):
    text = (ROOT / name).read_text(encoding="utf-8")
    targets = re.findall(r"(?<![\w\]])\[[^\]\n]+\]\((?!https?:|#)([^)#\s]+)", text)
    assert [target for target in targets if not (ROOT / target).exists()] == []


@pytest.mark.parametrize("name", [name for name in bk.__all__ if callable(getattr(bk, name))])
def test_a_public_name_is_in_the_reference_with_an_example(name):
    reference = "".join(page.read_text(encoding="utf-8") for page in ROOT.glob("docs/reference/*.md"))
    assert re.search(rf"^::: boundkit\.{name}$", reference, re.M)
    assert ">>> " in getattr(bk, name).__doc__
