import ast
import subprocess
import sys
from pathlib import Path

import pytest

import boundkit

PACKAGE = Path(boundkit.__file__).parent
LAYERS = [
    ["errors", "status", "proofs", "rounding", "notebooks", "text_tables"],
    ["arguments", "arrays", "files", "processes", "progress"],
    ["kernel"],
    ["notation", "reductions"],
    ["prover"],
    ["bounds"],
    ["paper", "learn", "worstcase"],
    ["empirical", "theorems"],
    ["formats", "testing"],
    ["cli"],
    ["__init__", "__main__"],
]
LEVEL = {part: level for level, parts in enumerate(LAYERS) for part in parts}


def imported_parts(file):
    """Each part of the package that is imported, inside functions too."""
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            paths = [f"{prefix}{alias.name}".split(".") for alias in node.names]
            yield from (path[1] for path in paths if path[0] == "boundkit" and path[1:])


def test_imports_point_one_way():
    parts = {file: file.relative_to(PACKAGE).parts[0].removesuffix(".py") for file in PACKAGE.rglob("*.py")}
    assert not [
        f"{file.relative_to(PACKAGE)} imports {part}"
        for file, own in parts.items()
        for part in imported_parts(file)
        if own not in ("proofs", part) and LEVEL[part] >= LEVEL[own]
    ]


def test_the_kernel_needs_only_the_one_exception_from_outside_its_folder():
    assert {part for file in (PACKAGE / "kernel").rglob("*.py") for part in imported_parts(file)} == {
        "kernel",
        "errors",
    }


def modules_reached(module, found):
    """The modules of the same package that this one imports, directly or through others."""
    if module in found:
        return found
    found.add(module)
    source = (PACKAGE.parent / f"{module.replace('.', '/')}.py").read_text(encoding="utf-8")
    package = ".".join(module.split(".")[:2])
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom) and node.module.startswith(package):
            modules_reached(node.module, found)
    return found


@pytest.mark.parametrize(
    ("checker", "trusted"),
    [
        ("worstcase.code_checker", "output_laws inputs"),
        ("worstcase.scheme_checker", "code_checker output_laws inputs"),
    ],
)
def test_a_checker_imports_no_search(checker, trusted):
    reached = modules_reached(f"boundkit.{checker}", set()) - {f"boundkit.{checker}"}
    assert {module.rpartition(".")[2] for module in reached} == set(trusted.split())


@pytest.mark.parametrize("name", boundkit.__all__)
def test_every_public_name_loads(name):
    assert getattr(boundkit, name) is not None


def test_help_loads_no_heavy_library():
    script = "import sys, boundkit.cli.main as m\ntry: m.main(['--help'])\nfinally: print(*sys.modules)"
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert "Usage: boundkit" in output
    assert not {"numpy", "sympy", "sklearn", "z3", "flint", "pandas", "matplotlib"} & set(output.split())
