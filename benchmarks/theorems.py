"""`verify` and `recheck`, through the command line and Python, and the logic's rules on users' proofs."""

import json
import tempfile
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path

from benchmarks.harness import Case, Work, command

EXAMPLE = Path(__file__).parent.parent / "examples" / "own_result.py"
ARITHMETIC = {"rule": "arithmetic"}
DEFINED = {"rule": "defined"}
type Certificate = dict[str, object]


def _own_result(claims: int) -> Work:
    """The papers' lemmas are kept once proved, so only fresh inductions can be timed again and again."""
    import boundkit as bk
    from boundkit.theorems import Result
    from boundkit.theorems.logic import Sum, induction, integers

    j, n = integers("j n")
    result = Result("sums")
    for offset in range(claims):
        goal = 2 * Sum(j, 0, n, j + offset) == n * (n - 1) + 2 * offset * n
        result.claim(f"the sum of j + {offset}")(lambda goal=goal: induction(n, goal))
    return lambda: bk.verify(result)


def _check(cases: int) -> Work:
    from boundkit.theorems import check

    return lambda: check("small n", range(cases), lambda n: n * n >= n)


def _certificate(claim: str, assuming: list[str], point: dict[str, str], steps: list[object]) -> Certificate:
    stated = {"claim": claim, "assuming": assuming, "integers": [], "verdict": "proved"}
    proof = {"point": point, "point_steps": [], "steps": [DEFINED, *steps]}
    return {"format": "boundkit certificate", "version": 1, **stated, **proof}


def _having(facts: list[str], by: object = ARITHMETIC) -> list[object]:
    return [*(step for fact in facts for step in ({"rule": "have", "fact": fact}, DEFINED, by)), by]


def flat(steps: int) -> Certificate:
    """Each fact follows from the one before it."""
    facts = [f"x + {k} > 0" for k in range(1, steps // 3)]
    return _certificate(facts[-1], ["x > 0"], {"x": "1"}, _having(facts))


def logarithms(steps: int) -> Certificate:
    """Each fact needs the first assumption, to be defined as well as true."""
    facts = [f"log(x + {k})/x > 0" for k in range(1, steps // 3)]
    return _certificate(facts[-1], ["x > 0"], {"x": "1"}, _having(facts))


def chained(steps: int, relation: str = "x{} <= x{}", by: object = ARITHMETIC) -> Certificate:
    """Each fact follows from the one before it and one more assumption."""
    count = steps // 3
    assuming = [relation.format(k, k + 1) for k in range(count)]
    facts = [relation.format(0, k + 1) for k in range(1, count)]
    return _certificate(facts[-1], assuming, {f"x{k}": "0" for k in range(count + 1)}, _having(facts, by))


def nested(steps: int) -> Certificate:
    """The second of each two cases gains a fact, and is split again."""
    proof: list[object] = []
    for k in range(steps // 5):
        split = {"rule": "cases", "condition": f"x < {k}", "otherwise": f"x >= {k}"}
        proof += [split, ARITHMETIC, {"rule": "have", "fact": f"x + 1 > {k}"}, DEFINED, ARITHMETIC]
    return _certificate("x**2 + 1 > 0", [], {"x": "0"}, [*proof, ARITHMETIC])


SHAPES: dict[str, Callable[[int], Certificate]] = {
    "a flat list": flat,
    "logarithms": logarithms,
    "many assumptions": chained,
    "equations by congruence": partial(chained, relation="Eq(x{}, x{})", by={"rule": "congruence"}),
    "nested cases": nested,
}


@cache
def _folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory()


def _recheck(shape: str, steps: int) -> Work:
    """In a new worker each time, since a worker remembers what it has worked out."""
    import boundkit as bk
    from boundkit.prover import pool

    certificate = SHAPES[shape](steps)
    return lambda: (pool.stop_workers(), bk.recheck(certificate))


def _recheck_command(shape: str, steps: int) -> Work:
    path = Path(_folder().name, "long.json")
    path.write_text(json.dumps(SHAPES[shape](steps)))
    return command("recheck", path)


def _recheck_all() -> Work:
    folder = Path(_folder().name, "all")
    command("verify", "--certificates", folder)()
    return command("recheck", *sorted(folder.iterdir()))


def _recheck_cases() -> Iterator[Case]:
    for shape in SHAPES:
        for size, steps in (("usual", 800), ("10x", 8000)):
            what = f"{shape}, {steps:,} steps"
            yield Case(f"recheck, {what}", size, partial(_recheck, shape, steps), warm_up=False)
            yield Case(
                f"boundkit recheck, {what}", size, partial(_recheck_command, shape, steps), warm_up=False
            )
    yield Case("boundkit recheck, all that verify writes", "10x", _recheck_all, warm_up=False)


def cases() -> list[Case]:
    return [
        *_recheck_cases(),
        Case("boundkit verify fact-5", "small", lambda: command("verify", "fact-5")),
        Case("boundkit verify randomized-ddag", "usual", lambda: command("verify", "randomized-ddag")),
        Case("boundkit verify own_result.py", "usual", lambda: command("verify", EXAMPLE)),
        Case("boundkit verify, all results", "10x", lambda: command("verify"), warm_up=False),
        Case("verify, 1 induction", "small", lambda: _own_result(1)),
        Case("verify, 20 inductions", "usual", lambda: _own_result(20)),
        Case("verify, 200 inductions", "10x", lambda: _own_result(200)),
        Case("check, 100,000 cases", "usual", lambda: _check(100_000)),
        Case("check, 1,000,000 cases", "10x", lambda: _check(1_000_000)),
    ]
