"""Checking a whole certificate. docs/certificates.md describes the format."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from flint import fmpq

from boundkit.errors import InputError
from boundkit.kernel import rules, solver
from boundkit.kernel.evaluation import Point, holds
from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.goals import Goal, as_expression, as_names, as_statement, of_type, one_of
from boundkit.kernel.language import terms
from boundkit.kernel.language.claims import index_counts
from boundkit.kernel.language.terms import Term

FORMAT, VERSION = "boundkit certificate", 1
MAX_STEPS = 20_000
_KEYS = {"format", "version", "claim", "assuming", "integers", "verdict", "point", "point_steps", "steps"}
_POLYNOMIAL = {"number", "variable", "+", "*", "neg", "**", *terms.RELATIONS}


@dataclass(frozen=True)
class Inference:
    """One checked step: `step` replaced `goal` by `subgoals`."""

    goal: Goal
    step: dict[str, Any]
    subgoals: list[Goal]


@dataclass(frozen=True)
class Checked:
    verdict: str
    at_point: list[Inference]
    proof: list[Inference]


def first_goal(claim: Any, assuming: Any, integers: Any) -> Goal:
    """The premise of a claim `Implies(premise, conclusion)` counts as one more assumption."""
    conclusion, assumptions = as_statement(claim), [as_statement(text) for text in of_type(assuming, list)]
    try:
        index_counts([conclusion, *assumptions])
    except InputError as error:
        raise Rejected(str(error)) from None
    while conclusion.op == "Implies":
        assumptions.append(conclusion.args[0])
        conclusion = conclusion.args[1]
    return Goal.start(conclusion, assumptions, as_names(integers))


def check(certificate: Any) -> Checked:
    """Return only if the certificate establishes its verdict; otherwise raise `Rejected`."""
    require(
        type(certificate) is dict and certificate.get("format") == FORMAT, "it is not a boundkit certificate"
    )
    version = certificate.get("version")
    require(type(version) is int and version == VERSION, f"this release reads only format version {VERSION}")
    require(certificate.keys() == _KEYS, f"its keys must be {', '.join(sorted(_KEYS))}")
    verdict = one_of(certificate["verdict"], ("proved", "refuted"))
    goal = first_goal(certificate["claim"], certificate["assuming"], certificate["integers"])
    point, point_steps, steps = certificate["point"], certificate["point_steps"], certificate["steps"]
    if verdict == "refuted":
        require(steps == [], "a refutation has no steps")
        wanted = terms.conjunction(*goal.assumed, Term("Not", goal.claim))
        return Checked(verdict, check_point(goal, wanted, point, point_steps), [])
    require_unguarded(goal)
    if point is None:
        require(point_steps == [] and satisfiable(goal), "the assumptions were not shown to be satisfiable")
        return Checked(verdict, [], run(goal, steps))
    example = check_point(goal, terms.conjunction(*goal.assumed), point, point_steps)
    return Checked(verdict, example, run(goal, steps))


def require_unguarded(goal: Goal) -> None:
    """Refuse an assumption such as `Or(Eq(x, 0), 1/x > 1)`, unless the others make it defined.

    A reader takes it to allow x = 0. The kernel would not, since a true statement has no undefined part.
    """
    plain = [fact for fact in goal.assumed if fact.ops.isdisjoint({"Or", "Not", "Implies"})]
    known = Goal.start(terms.TRUE, plain, goal.context.integers)
    for fact in (fact for fact in goal.assumed if fact not in plain):
        try:
            known.context.require_defined(fact)
        except Rejected as error:
            raise Rejected(f"a part of the assumption {fact} may be undefined: {error}") from None
        known = known.assuming(fact)


def run(goal: Goal, steps: Any) -> list[Inference]:
    """Each step works on the first open goal, and none may be left."""
    require(len(of_type(steps, list)) <= MAX_STEPS, f"a proof may have {MAX_STEPS:,} steps")
    pending, done = [goal], []
    for count, step in enumerate(steps, 1):
        try:
            require(bool(pending), "nothing is left to prove")
            current = pending.pop()
            subgoals = rules.apply(current, step)
        except Rejected as error:
            raise Rejected(f"step {count}: {error}") from None
        pending += reversed(subgoals)
        done.append(Inference(current, step, subgoals))
    if pending:
        raise Rejected(f"the steps end before {pending[-1].claim} is proved")
    return done


def read_point(goal: Goal, statement: Term, point: Any) -> tuple[Term, Point]:
    """The statement with the variables' values put in, and the values of the families' entries."""
    variables: dict[str, Term] = {}
    entries: dict[tuple[str, tuple[int, ...] | None], fmpq] = {}
    for key, text in of_type(point, dict).items():
        place, value = as_expression(of_type(key, str).replace("[...]", "[_]")), as_expression(text)
        require(place.op in ("variable", "entry") and not value.free, f"{key} = {value} is not a value")
        if place.name in goal.context.integers:
            require(holds(Term("Eq", Term("floor", value), value), {}), f"{key} must be an integer")
        else:
            holds(Term("<", value, value + 1), {})  # raises unless the value is defined
        if place.op == "variable":
            require(variables.setdefault(place.name, value) is value, f"{key} has two values")
            continue
        listed = all(index.op == "number" and index.value.denominator == 1 for index in place.args)
        require(
            value.op == "number" and (listed or key.endswith("[...]")), f"{key} = {value} is not an entry"
        )
        indices = tuple(int(index.value) for index in place.args) if listed else None
        require((place.name, indices) not in entries, f"{key} has two values")
        entries[place.name, indices] = fmpq(value.value.numerator, value.value.denominator)
    closed = terms.substitute(statement, variables)
    families = {part.name for part in terms.subterms(closed) if part.op == "entry"}
    require(
        closed.free <= families, f"the point gives no value to {', '.join(sorted(closed.free - families))}"
    )
    return closed, entries


def check_point(goal: Goal, statement: Term, point: Any, steps: Any) -> list[Inference]:
    """Require the statement at the point: by evaluating it, or by the steps if there are any."""
    closed, entries = read_point(goal, statement, point)
    if steps != []:
        return run(Goal.start(closed, [], []), steps)
    for part in terms.conjuncts(closed):
        require(holds(part, entries), f"at the given point, {part} is false")
    return []


def satisfiable(goal: Goal) -> bool:
    """Whether z3 finds a real point for assumptions that are polynomial as they stand."""
    whole = terms.conjunction(*goal.assumed)
    exponents = [part.args[1] for part in terms.subterms(whole) if part.op == "**"]
    natural = all(e.op == "number" and e.value.denominator == 1 and 0 <= e.value <= 100 for e in exponents)
    if not natural or not whole.ops - {"And"} <= _POLYNOMIAL or whole.free & goal.context.integers:
        return False
    formula = Goal.start(whole, [], []).context.algebra.formula(whole, reduced=False)
    return all(atom.op == "variable" for atom in solver.atoms_in(formula)) and solver.possible([formula])
