"""Reading formulas, checking papers, derivations and export, through Python and the command line."""

import itertools
import os
from pathlib import Path

from benchmarks.harness import Case, Work, command

EXAMPLE = Path(__file__).parent.parent / "examples" / "paper.tex"
PEER = "sympy's lark parser"


def _read(terms: int) -> tuple[Work, Work]:
    """A formula that both parsers accept."""
    from sympy.parsing.latex import parse_latex

    import boundkit as bk

    text = " + ".join(rf"\frac{{{i + 1} x^2}}{{m}} \cdot \sqrt{{y + {i}}}" for i in range(terms))
    return lambda: bk.parse_latex(text), lambda: parse_latex(text, backend="lark")


def _paper(steps: int) -> Path:
    """Chains of three steps, all different, in sections of ten. One step in thirty is false."""
    chains = [
        r"\section{More}" * (i % 10 == 1)
        + rf"""Let $x, y > 0$. Then
        \begin{{align}} (x + {i}y)^2 &= x^2 + {2 * i}xy + {i * i}y^2 \\
          &= (x - {i}y)^2 + {4 * i}xy && \text{{algebra}} \\
          &\{"ge" if i % 10 else "le"} {4 * i}xy. \end{{align}}"""
        for i in range(1, steps // 3 + 1)
    ]
    path = Path("paper.tex")
    path.write_text("\n".join(chains), encoding="utf-8")
    return path


def _check(steps: int) -> Work:
    return command("check", _paper(steps), "--no-cache", status=(1,))


def _check_one_step() -> Work:
    (path := Path("step.tex")).write_text(r"Let $x > 0$. Then \[ (x + 1)^2 \ge 4x. \]", encoding="utf-8")
    return command("check", path, "--no-cache")


def _check_again(steps: int, *, edited: bool) -> Work:
    """After a first run. An edit puts a new step before all the others."""
    os.environ["BOUNDKIT_CACHE"] = str(Path("cache").resolve())
    text, edits = (path := _paper(steps)).read_text(encoding="utf-8"), itertools.count(1)
    (run := command("check", path, status=(1,)))()

    def work() -> None:
        if edited:
            path.write_text(rf"First, \[ 0 < {next(edits)}. \]{text}", encoding="utf-8")
        run()

    return work


def _check_example() -> Work:
    return command("check", EXAMPLE, "--no-cache", status=(1,))


def _check_in_python() -> Work:
    import boundkit as bk

    return lambda: bk.check_latex(EXAMPLE, cache=False)


def _derive(steps: int) -> Work:
    import boundkit as bk

    def work() -> None:
        chain = bk.Derivation("x", assuming="x > 0")
        for i in range(1, steps + 1):
            chain.le(f"x + log({i} + x)")

    return work


def _write_formula(terms: int) -> tuple[Work, Work]:
    import sympy

    import boundkit as bk

    x, m = sympy.symbols("x m")
    formula = sympy.Add(*(i * x**i / m * sympy.log(m + i) for i in range(1, terms + 1)))
    return lambda: bk.latex(formula), lambda: sympy.latex(formula)


def _write_catalogue() -> Work:
    import boundkit as bk

    bounds = list(bk.bounds.catalogue().values())
    return lambda: bk.latex(bounds, standalone=True)


def cases() -> list[Case]:
    return [
        Case("parse_latex, 1 term", "small", lambda: _read(1), PEER),
        Case("parse_latex, 5 terms", "usual", lambda: _read(5), PEER),
        Case("parse_latex, 50 terms", "10x", lambda: _read(50), PEER),
        Case("boundkit check, 1 step", "small", _check_one_step),
        Case("boundkit check examples/paper.tex", "small", _check_example),
        Case("check_latex, examples/paper.tex", "small", _check_in_python),
        Case("boundkit check, 300 steps", "usual", lambda: _check(300), warm_up=False),
        Case("boundkit check, 3,000 steps", "10x", lambda: _check(3000), warm_up=False),
        Case("boundkit check, 300 steps, edited", "usual", lambda: _check_again(300, edited=True)),
        Case("boundkit check, 3,000 steps, edited", "10x", lambda: _check_again(3000, edited=True)),
        Case("boundkit check, 3,000 steps, unchanged", "10x", lambda: _check_again(3000, edited=False)),
        Case("Derivation, 1 step", "small", lambda: _derive(1)),
        Case("Derivation, 10 steps", "usual", lambda: _derive(10)),
        Case("Derivation, 100 steps", "10x", lambda: _derive(100), warm_up=False),
        Case("latex, 1 term", "small", lambda: _write_formula(1), "sympy.latex"),
        Case("latex, 10 terms", "usual", lambda: _write_formula(10), "sympy.latex"),
        Case("latex, 100 terms", "10x", lambda: _write_formula(100), "sympy.latex"),
        Case("latex, the catalogue", "usual", _write_catalogue),
        Case("boundkit latex hoeffding", "small", lambda: command("latex", "hoeffding")),
        Case("boundkit latex ddag", "usual", lambda: command("latex", "ddag")),
        Case("boundkit latex --standalone", "10x", lambda: command("latex", "--standalone"), warm_up=False),
    ]
