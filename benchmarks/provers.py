"""sympy, z3 and boundkit side by side on a file of labelled claims. Prints a Markdown table.

python -m benchmarks.provers [CLAIMS.jsonl] [--tool NAME]... [--kind KIND]... [--timeout SECONDS] [--list]

Each line of the file has `id`, `kind`, `claim`, `assuming` and `true`.
It may have `integers`, `functions`, `random`, `events`, `vectors` and `sets`.
`python -m benchmarks.run provers` times `prove` and `recheck` instead.
"""

import argparse
import json
import multiprocessing
import re
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import count, product
from pathlib import Path
from random import Random
from typing import Any, Literal, NamedTuple

import boundkit as bk
from benchmarks import prover_peers, theory_peers
from benchmarks.harness import Case, Work, command
from benchmarks.prover_stats_peer import with_sympy_stats
from boundkit.errors import InputError

CLAIMS = Path(__file__).with_name("claims.jsonl")
DECLARATIONS = ("integers", "functions", "random", "events", "vectors", "sets")
CALCULUS = re.compile(
    r"\b(?:Integral|Derivative|Limit|Supremum|Infimum|Piecewise|a?tan|sin|cos|erf|gamma|kl)\("
)
LENGTHS: dict[int, Literal["small", "usual", "10x"]] = {10: "small", 100: "usual", 1000: "10x"}
Claim = dict[str, Any]


class Outcome(NamedTuple):
    claim: Claim
    answer: bool | None
    seconds: float


def with_boundkit(claim: Claim, seconds: float) -> bool | None:
    names = {key: claim.get(key, ()) for key in DECLARATIONS}
    try:
        verdict = bk.prove(claim["claim"], claim["assuming"], timeout=seconds, **names)
    except InputError:  # as for a peer
        return None
    return {"proved": True, "refuted": False}.get(verdict.status)


def in_child(peer: Callable[[Claim], bool | None], claim: Claim, seconds: float) -> bool | None:
    """No peer keeps a time limit by itself. One that raises has not decided the claim."""
    with multiprocessing.get_context("fork").Pool(1) as pool, suppress(Exception):
        return pool.apply_async(peer, (claim | {"seconds": seconds},)).get(seconds)
    return None


def is_random(claim: Claim) -> bool:
    return bool(claim.get("random") or claim.get("events"))


def with_peer(name: str, claim: Claim, seconds: float) -> bool | None:
    """Claims about numbers alone are asked as they stand."""
    if is_random(claim) != (name == "with_sympy_stats"):
        return None
    if is_random(claim):
        return in_child(with_sympy_stats, claim, seconds)
    has_theory = any(map(claim.get, ("functions", "vectors", "sets"))) or CALCULUS.search(
        " ".join([claim["claim"], *claim["assuming"]])
    )
    return in_child(getattr(theory_peers if has_theory else prover_peers, name), claim, seconds)


TOOLS: dict[str, Callable[[Claim, float], bool | None]] = {
    "sympy": partial(with_peer, "with_sympy"),
    "sympy.stats": partial(with_peer, "with_sympy_stats"),
    "z3": partial(with_peer, "with_z3"),
    "boundkit": with_boundkit,
}


def attempt(tool: str, claim: Claim, seconds: float) -> Outcome:
    start = time.perf_counter()
    return Outcome(claim, TOOLS[tool](claim, seconds), time.perf_counter() - start)


def row(tool: str, outcomes: list[Outcome], kinds: list[str]) -> str:
    right = [found.claim["kind"] for found in outcomes if found.answer is found.claim["true"]]
    wrong = sum(found.answer is (not found.claim["true"]) for found in outcomes)
    median = statistics.median(found.seconds for found in outcomes)
    cells = [tool, *map(right.count, kinds), len(right), wrong, f"{median:.2f} s"]
    return f"| {' | '.join(map(str, cells))} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("claims", nargs="?", type=Path, default=CLAIMS)
    parser.add_argument("--tool", choices=TOOLS, action="append", help="default: all that apply")
    parser.add_argument("--kind", action="append", help="default: all")
    parser.add_argument("--timeout", type=float, default=10)
    parser.add_argument("--list", action="store_true", help="name the claims that were not decided rightly")
    options = parser.parse_args()
    lines = filter(None, options.claims.read_text(encoding="utf-8").splitlines())
    claims = [{"integers": []} | json.loads(line) for line in lines]
    if unknown := {*(options.kind or ())} - {claim["kind"] for claim in claims}:
        parser.error(f"{options.claims} has no claim of the kind {min(unknown)}")
    claims = [claim for claim in claims if not options.kind or claim["kind"] in options.kind]
    are_random = set(map(is_random, claims))
    tools = [tool for tool in TOOLS if tool == "boundkit" or (tool == "sympy.stats") in are_random]
    each = [claim["kind"] for claim in claims]
    kinds = list(dict.fromkeys(each))
    header = [
        *(f"{kind} ({each.count(kind)})" for kind in kinds),
        f"right ({len(claims)})",
        "wrong",
        "median",
    ]
    print(f"| tool | {' | '.join(header)} |\n|---|{'--:|' * len(header)}")
    misses = []
    for tool in options.tool or tools:
        outcomes = [attempt(tool, claim, options.timeout) for claim in claims]
        print(row(tool, outcomes, kinds), flush=True)
        misses += [(tool, found) for found in outcomes if found.answer is not found.claim["true"]]
    for tool, found in misses if options.list else ():
        print(f"{tool}: {found.claim['id']} is {'undecided' if found.answer is None else 'decided WRONGLY'}")


def _proving(claim: str, *assuming: str, **declared: str) -> Work:
    """A worker remembers the terms that it has seen, so each run gives the variable `{x}` a new name."""
    names = (f"x{number}" for number in count())

    def run() -> bk.Verdict:
        name = next(names)
        text, *facts = (part.format(x=name) for part in (claim, *assuming))
        kinds: dict[str, Any] = {kind: listed.format(x=name) for kind, listed in declared.items()}
        verdict = bk.prove(text, facts, **kinds)
        if verdict.certificate is None:
            raise RuntimeError(verdict.reason)
        return verdict

    return run


def _variance_of(size: int) -> Work:
    names = [f"{{x}}_{number}" for number in range(size)]
    variances = " + ".join(f"Variance({name})" for name in names)
    claim = f"Eq(Variance({' + '.join(names)}), {variances})"
    return _proving(claim, f"Independent({', '.join(names)})", random=" ".join(names))


def _triangle_of(size: int) -> tuple[str, str]:
    """A claim about this many vectors, and their names."""
    names = [f"{{x}}_{number}" for number in range(size)]
    return f"Norm({' + '.join(names)}) <= {' + '.join(f'Norm({name})' for name in names)}", " ".join(names)


def _suprema_of(size: int) -> tuple[str, str]:
    """A claim about this many functions on a set, and their names."""
    names = [f"{{x}}_{number}" for number in range(size)]
    suprema = " + ".join(f"Supremum({name}(h), (h, S))" for name in names)
    return f"Supremum({' + '.join(f'{name}(h)' for name in names)}, (h, S)) <= {suprema}", " ".join(names)


def _integral_of(size: int) -> tuple[str, str]:
    """A claim about the integral of this many terms, and the name of its variable."""
    powers = " + ".join(f"{{x}}**{k}*exp(-{k + 1}*{{x}})" for k in range(size))
    values = " + ".join(f"factorial({k})/{k + 1}**{k + 1}" for k in range(size))
    return f"Eq(Integral({powers}, ({{x}}, 0, oo)), {values})", ""


def _theory_cases() -> Iterator[Case]:
    families = [
        ("the triangle inequality for {} vectors", _triangle_of, "vector", {}),
        ("the supremum of a sum of {} functions", _suprema_of, "function", {"set": "S"}),
        ("an improper integral of {} terms", _integral_of, "integer", {}),
    ]
    sizes: dict[int, Literal["small", "10x"]] = {2: "small", 11: "10x"}  # one addition, and ten
    for (title, stated, kind, more), (terms, size) in product(families, sizes.items()):
        claim, names = stated(terms)
        declared = {key: value for key, value in ({kind: names} | more).items() if value}
        in_python = partial(_proving, claim, **{f"{key}s": value for key, value in declared.items()})
        words = [claim, *(f"--{key}={value}" for key, value in declared.items())]
        yield Case(f"prove, {title.format(terms)}", size, in_python)
        typed = (word.format(x="x") for word in words)
        yield Case(f"boundkit prove, {title.format(terms)}", size, partial(command, "prove", *typed))


def _chain_cases() -> Iterator[Case]:
    """Each claim has `{n}` for the number of links, and each link `{i}` and `{j}` for its ends."""
    chains = [
        ("a chain of {n} inequalities", "{x}_0 < {x}_{n}", "{x}_{i} < {x}_{j}"),
        ("a false claim from a chain of {n}", "{x}_0 + 1 < {x}_{n}", "{x}_{i} < {x}_{j}"),
        ("a chain of {n} equations", "Eq({x}[{n}], {x}[0] + {n})", "Eq({x}[{j}], {x}[{i}] + 1)"),
        ("exp at the end of a chain of {n}", "exp({x}_0) <= exp({x}_{n})", "{x}_{i} <= {x}_{j}"),
        ("{n} idle assumptions", "exp({x}) >= 1 + {x}", "{x}_{i} > {i}"),
    ]
    for (title, claim, link), (n, size) in product(chains, LENGTHS.items()):
        links = [link.format(x="{x}", i=i, j=i + 1) for i in Random(0).sample(range(n), n)]
        texts = [claim.format(x="{x}", n=n), *links]
        yield Case(f"prove, {title.format(n=n)}", size, partial(_proving, *texts))
        words = [texts[0].format(x="x"), *(f"--assume={text.format(x='x')}" for text in links)]
        typed = partial(command, "prove", *words, status=(0, 1))
        yield Case(f"boundkit prove, {title.format(n=n)}", size, typed)


def _rechecking(proving: Work) -> Work:
    """The worker is stopped before each run, so the time includes starting one."""
    from boundkit.prover.pool import stop_workers

    certificate = proving().certificate  # type: ignore[attr-defined]
    return lambda: (stop_workers(), bk.recheck(certificate))


def _recheck_command(proving: Work) -> Work:
    Path("proof.json").write_text(json.dumps(proving().certificate))  # type: ignore[attr-defined]
    return command("recheck", "proof.json")


def cases() -> list[Case]:
    tangent = _proving("log(1 + {x}) <= {x}", "{x} > -1")
    pinsker = _proving(
        "{x}*log({x}/q) + (1 - {x})*log((1 - {x})/(1 - q)) >= 2*({x} - q)**2", "0 < {x} < 1", "0 < q < 1"
    )
    hoeffding = _proving(
        "Sum(binomial({x}, i), (i, 0, k))/2**{x} <= exp(-2*({x}/2 - k)**2/{x})",
        *("{x} >= 1", "0 <= 2*k <= {x}"),
        integers="{x} k",
    )
    long_sum = _proving("Sum(1/sqrt(t), (t, 1, {x})) >= 2*sqrt({x}) - 1.46", "{x} >= 1", integers="{x}")
    markov = _proving("Probability({x} >= t) <= Expectation({x})/t", "{x} >= 0", "t > 0", random="{x}")
    tail = _proving(
        "Probability(Sum({x}[i], (i, 1, n))/n - mu >= eps) <= exp(-2*n*eps**2)",
        *("n >= 1", "eps > 0", "Independent({x})", "0 <= {x}[i] <= 1", "Eq(Expectation({x}[i]), mu)"),
        integers="n",
        random="{x}",
    )
    square = ("prove", "Expectation(X)**2 <= Expectation(X**2)", "--random", "X")
    return [
        Case("prove, Markov's inequality", "small", lambda: markov),
        Case("prove, the variance of a sum of 3 named variables", "usual", lambda: _variance_of(3)),
        Case("prove, the variance of a sum of 10 named variables", "10x", lambda: _variance_of(10)),
        Case("prove, Hoeffding's inequality for a mean", "10x", lambda: tail),
        Case("boundkit prove, a mean square", "small", lambda: command(*square)),
        Case("prove, a tangent bound", "small", lambda: tangent),
        Case("prove, Pinsker's inequality", "usual", lambda: pinsker),
        Case("prove, Hoeffding's bound on a binomial tail", "10x", lambda: hoeffding),
        Case("prove, false only past 2,000,000 terms", "10x", lambda: long_sum),
        *_theory_cases(),
        *_chain_cases(),
        Case("recheck in a new worker, a tangent bound", "small", lambda: _rechecking(tangent)),
        Case("recheck in a new worker, Hoeffding's bound", "10x", lambda: _rechecking(hoeffding)),
        Case("boundkit prove, a tangent bound", "small", lambda: command("prove", "exp(x) >= 1 + x")),
        Case("boundkit recheck, Pinsker's inequality", "usual", lambda: _recheck_command(pinsker)),
    ]


if __name__ == "__main__":
    main()
