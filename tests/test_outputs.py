"""No command or call replaces a file that is not its own to replace."""

import json

import pytest

import boundkit as bk
from boundkit.files import LATEX, check_output, write_whole

OWN_RESULT = """
import boundkit as bk
from boundkit.theorems import Result
result = Result("squares", "Squares")
@result.claim("A square is not negative")
def squares():
    return bk.prove("x**2 >= 0")
"""
PROVE = ["prove", "x**2 >= 0", "--certificate"]
COMMANDS = [
    ["audit", "--html"],
    ["compare", "--html"],
    ["compare", "--synthetic", "--html"],
    ["verify", "max-win", "--html"],
    ["latex", "hoeffding", "-o"],
    PROVE,
]
FOREIGN = {
    "data.csv": b"a,label\n1,x\n",
    "data.csv.gz": b"\x1f\x8b\x08\x00",
    "own.py": OWN_RESULT.encode(),
    "notes": b"remember",
    "paper.tex": rb"\documentclass{article}\begin{document}$x$\end{document}",
    "chapter.tex": rb"\section{Proofs} Let $x > 0$.",
    "index.html": b"<!DOCTYPE html><title>Mine</title>" + b"<p>A page of my own.</p>" * 9,
    "letter.tex": b"\\begin{flushleft}\n\\textbf{Dear editor,}\n\\end{flushleft}",
    "prose.tex": b"A chapter in plain words. " * 9,
    "settings.json": b'{"format": "ours"}',
    "many.json": b'{"format": "boundkit certificate"}\n{"format": "boundkit certificate"}\n',
}


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("command", COMMANDS, ids=" ".join)
def test_a_file_of_another_kind_is_kept(cli, tmp_path, command):
    for name, content in FOREIGN.items():
        (tmp_path / name).write_bytes(content)
        run = cli(*command, name)
        assert (run.status, (tmp_path / name).read_bytes()) == (2, content)
        assert f"cannot write {name}: it exists and is not" in run.err


def test_a_page_from_python_keeps_a_table(tmp_path):
    (tmp_path / "data.csv").write_text("a,label")
    with pytest.raises(bk.InputError, match="is not a page"):
        bk.write_page(bk.verify("fact-2"), "data.csv")
    assert (tmp_path / "data.csv").read_text() == "a,label"


@pytest.mark.parametrize("link", [None, "symlink_to", "hardlink_to"])
@pytest.mark.parametrize(
    "command", [["verify", "{}", "--html"], ["latex", "{}", "-o"], [*PROVE[:2], "--lemma", "{}", PROVE[2]]]
)
def test_an_input_is_kept_under_any_name(cli, tmp_path, command, link):
    content = json.dumps(bk.prove("x**2 + 1 > 0").certificate) if "prove" in command else OWN_RESULT
    source = output = tmp_path / ("lemma.json" if "prove" in command else "own.py")
    source.write_text(content)
    if link:
        getattr(output := tmp_path / "other.html", link)(source)
    run = cli(*(word.format(source.name) for word in command), output)
    assert (run.status, source.read_text(), output.read_text()) == (2, content, content)
    assert "would overwrite the data" in run.err


@pytest.mark.parametrize(
    "command",
    [
        ["verify", "own.py", "--html"],
        ["latex", "own.py", "-o"],
        ["latex", "hoeffding", "-o"],
        ["latex", "hoeffding", "--standalone", "-o"],
        PROVE,
    ],
    ids=" ".join,
)
def test_earlier_output_is_replaced_whatever_its_name(cli, tmp_path, command):
    (tmp_path / "own.py").write_text(OWN_RESULT)
    (output := tmp_path / "output").touch()
    assert cli(*command, output).status == 0
    first = output.read_bytes()
    output.write_bytes(first + b"stale")
    assert (cli(*command, output).status, len(output.read_bytes())) == (0, len(first))


def test_the_latex_of_every_bound_is_known_as_ours():
    for bound in bk.bounds.catalogue().values():
        write_whole("bound.txt", bk.latex(bound), LATEX)
    check_output("bound.txt", LATEX)


@pytest.mark.parametrize("command", COMMANDS, ids=" ".join)
@pytest.mark.parametrize("name", ["loop", "loop/page.html", "n" * 300, "a\0b", "--json", "dangling"])
def test_an_impossible_output_gets_its_cause(cli, tmp_path, command, name):
    (tmp_path / "loop").symlink_to("loop")
    (tmp_path / "dangling").symlink_to("no/such/folder")
    run = cli(*command, name)
    assert run.status == 2 and "Traceback" not in run.err
    assert sorted(file.name for file in tmp_path.iterdir()) == ["dangling", "loop"]


@pytest.mark.parametrize(("error", "status"), [(MemoryError, 2), (KeyError, 70)])
def test_a_crash_does_not_exit_as_refuted(cli, monkeypatch, error, status):
    def fail(*arguments, **options):
        raise error

    monkeypatch.setattr("boundkit.prover.api.prove", fail)
    assert cli("prove", "x > 0").status == status


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path, monkeypatch):
    def disk_full(self, data):
        self.write_text("half")
        raise OSError(28, "No space left on device")

    (tmp_path / "page.html").write_text("old")
    monkeypatch.setattr("pathlib.Path.write_bytes", disk_full)
    with pytest.raises(ValueError, match="No space left"):
        write_whole(tmp_path / "page.html", "new")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("page.html", "old")]


def test_a_write_keeps_links_and_permissions(tmp_path):
    (tmp_path / "private").touch(mode=0o600)
    (tmp_path / "link").symlink_to("private")
    write_whole(tmp_path / "link", "ε")
    assert (tmp_path / "private").read_text(encoding="utf-8") == "ε"
    assert (tmp_path / "private").stat().st_mode & 0o777 == 0o600


def test_a_hopeless_output_path_is_refused_early(tmp_path):
    with pytest.raises(ValueError, match="there is no folder"):
        check_output(tmp_path / "missing" / "page.html")
    with pytest.raises(ValueError, match="it is a folder"):
        check_output(tmp_path)


def test_a_writable_file_in_a_read_only_folder_is_refused_early(tmp_path, monkeypatch):
    (tmp_path / "page.html").touch()
    monkeypatch.setattr("os.access", lambda path, mode: not path.is_dir())
    with pytest.raises(ValueError, match="permission denied"):
        check_output(tmp_path / "page.html")
