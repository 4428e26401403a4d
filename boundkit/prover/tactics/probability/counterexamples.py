"""Points with a law for the random variables."""

import itertools
from collections.abc import Iterator, Set
from contextlib import suppress
from typing import Any

from boundkit.kernel import examples
from boundkit.kernel.faults import Rejected
from boundkit.kernel.finite_laws import Law
from boundkit.kernel.goals import Goal
from boundkit.kernel.language import terms
from boundkit.kernel.language.elaboration import is_existence
from boundkit.prover.tactics import quantifiers
from boundkit.prover.tactics.draft import Clock

_COLUMNS = [["0"], ["1"], ["-1", "1"], ["0", "1"], ["1/2"]]
_INFINITE = ("Poisson", "Uniform", "Exponential", "Normal")


def candidates(
    goal: Goal, random: Set[str], events: Set[str], thorough: bool
) -> Iterator[tuple[dict[str, str], list[dict[str, Any]]]]:
    """A certificate's `point` and `law`, at which the assumptions seem to hold and the claim to fail."""
    if goal.claim is not terms.FALSE:
        return
    whole = terms.conjunction(*goal.assumed)
    uses = {name: use for name, use in sorted(whole.symbols) if name in whole.free}
    fixed = [name + "[...]" * (use[0] == "entry") for name, use in uses.items() if name not in random]
    drawn = [name + "[...]" * (name in uses and uses[name][1] > 0) for name in sorted(random)]
    named = {
        part.args[0].args[0].name: part.args[1]
        for part in terms.subterms(whole)
        if part.op == "HasLaw" and part.args[1].op in _INFINITE
    }
    choices: list[list[Any]] = [[["0", "1", "1/2", "2"]] * len(fixed), [_COLUMNS] * len(drawn)]
    same = ((*[v] * len(fixed), *[c] * len(drawn)) for v in choices[0][0] for c in _COLUMNS) if fixed else ()
    for choice in itertools.chain(same, quantifiers.earliest([*choices[0], *choices[1]], 1500)):
        Clock.check()
        point = dict(zip(fixed, choice, strict=False))
        with suppress(Rejected):
            laws = {
                name: examples.closed_at(goal, law, point, drawn=random)[0].text
                for name, law in named.items()
            }
            tables = [
                {"of": key, "law": laws[name]}
                if (name := key.removesuffix("[...]")) in laws
                else {"chances": [f"1/{len(column)}"] * len(column), "values": {key: column}}
                for key, column in zip(drawn, choice[len(fixed) :], strict=True)
            ]
            law = Law.read(tables, goal.context.integers, events)
            closed, entries = examples.closed_at(goal, whole, point, drawn=law.names)
            parts = [
                part
                for part in terms.conjuncts(closed)
                if not is_existence(part) and (part.free.isdisjoint(named) or "HasLaw" in part.ops)
            ]
            if all(law.holds(part, entries, 20_000) for part in parts):
                yield point, tables
