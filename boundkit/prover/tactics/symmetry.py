"""Claims that a shift or a change of scale leaves as they are: one variable may be taken to be 0 or 1."""

import itertools
from collections.abc import Iterator
from functools import partial

from boundkit.kernel.faults import require
from boundkit.kernel.goals import Goal
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term, substitute
from boundkit.prover.tactics import generalisation, shapes
from boundkit.prover.tactics.draft import Draft, Proof
from boundkit.prover.tactics.points.sampling import plausible

MAX_VARIABLES = 5
# The value that one variable gets, and what the others then stand for.
Change = tuple[dict[str, Term], dict[str, Term]]


def fewer_variables(draft: Draft) -> Proof:
    names = shapes.variables(draft.goal.claim)
    exponents = [atom.args[0] for atom in draft.gap.atoms if atom.op == "exp"]
    require(2 < len(names) <= MAX_VARIABLES and any(len(e.free) > 1 for e in exponents), "nothing to gain")
    reals = [x for x in names if x.name not in draft.goal.context.integers]
    changes = itertools.chain(_shifts(draft, reals), _scalings(draft, reals, exponents))
    # Each change leads to much the same claim, so only the first that fits is followed.
    return draft.first(partial(_reduction, *change) for change in changes)()


def _shifts(draft: Draft, reals: list[Term]) -> Iterator[Change]:
    """Move the lower end of an interval to 0."""
    for x in reals:
        lows, highs = (shapes.limits_of(draft.goal.context, x, side) for side in (-1, 1))
        for a, b in itertools.product((low.value for low in lows), (high.value for high in highs)):
            if a in reals and b in reals:
                yield {a.name: terms.ZERO}, {x.name: x - a, b.name: b - a}


def _scalings(draft: Draft, reals: list[Term], exponents: list[Term]) -> Iterator[Change]:
    """Make a unit equal to 1, in a way that keeps the arguments of exp."""
    for unit, powers in _units(draft, reals):
        solved = next(x for x in reals[::-1] if x.name in unit.free)
        if (root := shapes.root_in(draft.normal(unit - 1), solved)) is None:
            continue
        fixed, others = {solved.name: root.term}, [x for x in reals if x is not solved]
        for choice in itertools.product(powers, repeat=len(others)):
            values = {x.name: x * unit**power for x, power in zip(others, choice, strict=True) if power}
            moved = (substitute(substitute(e, fixed), values) - e for e in exponents)
            if values and not any(draft.normal(difference).scale for difference in moved):
                yield fixed, values


def _units(draft: Draft, reals: list[Term]) -> Iterator[tuple[Term, tuple[int, ...]]]:
    """Widths such as b - a that the claim divides by, then variables, each with the powers that it has."""
    divisors = (f for f in shapes.factors(draft.gap.denominator) if len(f.atoms) == 2)
    widths = [width.term for f in divisors if set(f.atoms) <= set(reals) for width in (f, -f)]
    yield from ((unit, (1, -1, 0)) for unit in (*widths, *reals) if draft.knows(unit, ">"))
    yield from ((x, (1, 0)) for x in reals if draft.knows(x, ">=") and not draft.knows(x, ">"))


def _reduction(fixed: dict[str, Term], values: dict[str, Term], draft: Draft) -> partial[Proof]:
    """What proves the claim from its special case, if that at the values is the claim but for a factor."""
    claim = substitute(draft.goal.claim, fixed, fold=True)
    general = substitute(claim, values)
    ratio = draft.gap / draft.gap_of(general)
    require(not draft.algebra.reduced(ratio).factors and draft.knows(ratio, ">"), "it is not the same")
    special = (
        substitute(fact, fixed) for fact in generalisation.essential_facts(draft, draft.goal.claim.free)
    )
    facts = [f for f in special if f.free and plausible(draft.goal, substitute(f, values))]
    require(plausible(Goal.start(claim, facts, draft.goal.context.integers)), "it needs more assumptions")
    return partial(draft.restate(general, ratio).restart, claim, facts, values, draft.search)
