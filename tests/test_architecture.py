import ast
import subprocess
import sys
from pathlib import Path

import pytest

import boundkit

PACKAGE = Path(boundkit.__file__).parent
LAYERS = [
    ["errors", "status", "proofs", "rounding"],
    ["arguments", "arrays", "files", "progress"],
    ["notation", "reductions"],
    ["prover"],
    ["bounds"],
    ["derive", "learn", "worstcase"],
    ["empirical", "theorems"],
    ["formats", "testing"],
    ["cli"],
    ["__init__", "__main__"],
]
LEVEL = {part: level for level, parts in enumerate(LAYERS) for part in parts}


def imported_parts(node, place=()):
    """Each part of the package that is imported, with the classes and functions that enclose the import."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.Import | ast.ImportFrom):
            prefix = f"{child.module}." if isinstance(child, ast.ImportFrom) else ""
            paths = [f"{prefix}{alias.name}".split(".") for alias in child.names]
            yield from ((path[1], place) for path in paths if path[0] == "boundkit" and path[1:])
        named = isinstance(child, ast.ClassDef | ast.FunctionDef)
        yield from imported_parts(child, (*place, child.name) if named else place)


def is_notebook_display(place):
    """A `_repr_html_` method and its like may import from above, when called."""
    return len(place) == 2 and place[1].startswith("_repr_")


def test_imports_point_one_way():
    faults = []
    for file in PACKAGE.rglob("*.py"):
        own = file.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for part, place in imported_parts(ast.parse(file.read_text(encoding="utf-8"))):
            if (
                own != "proofs"
                and part != own
                and LEVEL[part] >= LEVEL[own]
                and not is_notebook_display(place)
            ):
                faults.append(f"{file.relative_to(PACKAGE)} imports {part}")
    assert not faults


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
        ("worstcase.pairwise_checker", "code_checker output_laws inputs"),
        ("theorems.logic.rules", "evidence terms solver printing"),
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
