"""Deciding a claim without the assumptions that only link others, or that have nothing to do with it.

The small problem's proof becomes a lemma of the whole, and its point is extended to the other names.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

from flint import fmpq

from boundkit.kernel import certificate, examples
from boundkit.kernel.context import Context, clusters
from boundkit.kernel.faults import require
from boundkit.kernel.fields import as_any
from boundkit.kernel.finite_laws import Law, LawEvaluator
from boundkit.kernel.goals import Goal
from boundkit.kernel.language import terms
from boundkit.kernel.language.declarations import KINDS
from boundkit.kernel.language.terms import Term, relation
from boundkit.kernel.rational import Rational
from boundkit.kernel.values import as_fraction
from boundkit.prover.tactics.draft import DEAD_ENDS, Clock, OutOfTime, Proof
from boundkit.prover.tactics.elimination import Elimination
from boundkit.prover.tactics.points.finder import PointSearch
from boundkit.prover.tactics.points.sampling import default_key
from boundkit.prover.tactics.strategy import Search
from boundkit.prover.undecided import Undecided
from boundkit.prover.written_point import statements_of
from boundkit.status import Cause
lazy from boundkit.prover.tactics.local import attempt as local

type Found = dict[str, Any]
MOST_IGNORED = 3  # so few do no harm, and the proof is plainer with them in place
_ARITHMETIC = [{"rule": "defined"}, {"rule": "arithmetic"}]


def solve(problem: Found, decide: Callable[[Found], Found], *, drops_needless: bool = False) -> Found:
    """`decide` gives a problem with its verdict. With `drops_needless`, a proof has only what it uses."""
    if (parts := _worthwhile_parts(problem)) is None:
        return decide(problem)
    try:
        found = decide(parts.core)
    except Undecided as error:
        if parts.elimination.is_exact or error.cause in (Cause.CONTRADICTORY, Cause.TIME_LIMIT):
            raise
        return decide(problem)
    is_proved = found["verdict"] == "proved"
    if is_proved and drops_needless:
        if len(used := parts.behind(found["assuming"])) < len(problem["assuming"]):
            return solve(problem | {"assuming": used}, decide, drops_needless=True)
        if len(found["assuming"]) < len(parts.core["assuming"]):
            return decide(problem)
    with suppress(OutOfTime, *DEAD_ENDS):
        steps = parts.proof(found["steps"]) if is_proved else []
        whole = problem | {"verdict": found["verdict"], "steps": steps}
        with suppress(OutOfTime, *DEAD_ENDS):
            return whole | parts.point(found)
        if is_proved and examples.is_satisfiable(certificate.first_goal(problem, dimension=1)):
            return whole | {"point": None, "point_steps": []}
    return decide(problem)


def _worthwhile_parts(problem: Found) -> _Parts | None:
    claim, *assumptions = statements_of(problem)
    most = sum(len(terms.conjuncts(whole)) for whole in assumptions) - MOST_IGNORED
    with suppress(OutOfTime, *DEAD_ENDS), Clock.share(0.6):
        if most > 0 and (parts := _Parts(problem, claim, assumptions)).size < most:
            return parts
    return None


class _Parts:
    def __init__(self, problem: Found, claim: Term, assumptions: list[Term]) -> None:
        self.problem, self.claim = problem, claim
        self.texts = dict(zip(assumptions, problem["assuming"], strict=True))
        self.kinds = {kind: frozenset(problem[kind]) for kind in KINDS if kind in problem}
        self.elimination = Elimination(claim, assumptions, self.kinds)
        left = dict.fromkeys(self.elimination.rows.values())
        kept = [x for x in self.texts if all(row in left for row in self.elimination.given.get(x, ()))]
        intact = {row for whole in kept for row in self.elimination.given.get(whole, ())}
        self.rows = {row.statement: row for row in left if row not in intact}
        needed = claim.free.union(self.kinds.get("sets", ()))  # a set has facts that no assumption states
        self.idle = [facts for names, facts in clusters((*kept, *self.rows)) if names and not names & needed]
        aside = {fact for facts in self.idle for fact in facts}
        self.near = [fact for fact in (*kept, *self.rows) if fact not in aside]
        self.size = sum(len(terms.conjuncts(whole)) for whole in self.near)

    @cached_property
    def core(self) -> Found:
        # What is declared and never used stays with the claim, since each event needs a law.
        unused = frozenset[str]().union(*self.kinds.values()) - _names([self.claim, *self.texts])
        return self.part(self.claim, self.near, unused) | {"claim": self.problem["claim"]}

    def part(self, claim: Term, assumptions: Iterable[Term], unused: Iterable[str] = ()) -> Found:
        names = _names([claim, *assumptions]).union(unused)
        stated = {"claim": claim.text, "assuming": [self.texts.get(x) or x.text for x in assumptions]}
        return stated | {kind: sorted(names & declared) for kind, declared in self.kinds.items()}

    def behind(self, used: list[str]) -> list[str]:
        """The assumptions that these of the core's come from."""
        facts = {x for x, text in zip(self.near, self.core["assuming"], strict=True) if text in used}
        rows = [row for fact, row in self.rows.items() if fact in facts]
        facts.update(fact for _, premises in self.elimination.lemmas(rows) for fact in premises)
        return [text for x, text in self.texts.items() if not facts.isdisjoint([x, *terms.conjuncts(x)])]

    def proof(self, steps: Proof) -> Proof:
        """Each lemma is checked with its own few assumptions, and the others are only looked up."""
        rows = [self.rows[fact] for fact in self.near if fact in self.rows]
        found: Proof = []
        for fact, premises in self.elimination.lemmas(rows):
            Clock.check()
            link = certificate.first_goal(self.part(fact, premises))
            outcome = terms.fresh_variable("ω", link.names)
            own = [{"rule": "outcome", "variable": outcome.text}] * (
                link.claim.op == "AlmostAll"
            ) + _ARITHMETIC
            certificate.run(link, own)
            found += _as_lemma(link, own)
        return [*found, *_as_lemma(certificate.first_goal(self.core), steps), *_ARITHMETIC]

    def point(self, found: Found) -> Found:
        """Raises `Rejected` unless the kernel accepts it."""
        require(found["point"] is not None, "there is none to extend")
        point, law, dimension = dict(found["point"]), list(found.get("law", ())), found.get("dimension", 1)

        def meet(facts: Iterable[Term]) -> None:
            with Clock.share(0.5):
                example = local.example(self.part(terms.TRUE, facts), dimension)
            point.update(example["point"])
            law.extend(example.get("law", ()))

        for facts in self.idle:
            meet(facts)
        families = {x.name for x in self.elimination.eliminated if x.op == "entry"} - self.elimination.random
        entries = [x for x in terms.subterms(Term("And", self.claim, *self.texts)) if x.name in families]
        fixed = [x for x in (*self.elimination.fixed, *entries) if x not in self.elimination.eliminated]
        values = dict(self._values(list(dict.fromkeys(fixed)), point, law, dimension)) if fixed else {}
        point = {key: value for key, value in point.items() if _symbol(key).name not in families}
        point |= {x.text: value.term.text for x, value in values.items() if x.name in families}
        for x, value in self.elimination.extended(values).items():
            if x.name in self.elimination.random:
                law.append({"chances": ["1"], "values": {x.text: [value.term.text]}})
            elif x.name:
                point[x.text] = value.term.text
            else:
                meet([relation(x, "Eq", value.term)])
        whole = PointSearch(self.problem, Search, is_example=found["verdict"] == "proved")
        return whole.checked(dimension, (dict(sorted(point.items())), law))

    def _values(
        self, numbers: list[Term], point: Found, tables: list[Found], dimension: int
    ) -> Iterator[tuple[Term, Rational]]:
        """A letter or a family that no fact is left of gets the value 0, and a random variable its mean."""
        fixed = (Term("Expectation", x) if x.name in self.elimination.random else x for x in numbers)
        claim = terms.conjunction(*(relation(x, "<", 0) for x in fixed))
        by_formulas = {x.name for x in map(_symbol, point) if any(index.name for index in x.args)}
        plain = claim.free - by_formulas - self.elimination.declared
        for x in (x for x in terms.subterms(claim) if x.name in plain):
            point.setdefault(default_key(x) if x.args else x.text, "0")
        goal = certificate.first_goal(self.part(claim, ()), dimension=dimension)
        law = Law.read(tables, goal.context.integers, frozenset())
        closed, entries = examples.closed_at(goal, goal.claim, point, drawn=law.names)
        for x, statement in zip(numbers, terms.conjuncts(closed), strict=True):
            if type(value := LawEvaluator(law, entries)(statement.args[0])) is fmpq:
                yield x, Rational(as_fraction(value))
            else:
                yield x, Context().algebra.normal(statement.args[0])


def _symbol(key: str) -> Term:
    """What a key of a point gives a value."""
    return as_any(key.replace("[...]", "[0]"))


def _names(statements: Iterable[Term]) -> frozenset[str]:
    return frozenset(name for statement in statements for name, _ in statement.symbols)


def _as_lemma(goal: Goal, steps: Proof) -> Proof:
    lemma = {
        "rule": "lemma",
        "claim": goal.claim.source,
        "assuming": [fact.source for fact in goal.assumed],
        "integers": sorted(goal.context.integers),
        "values": {},
    }
    return [lemma, *steps, {"rule": "arithmetic"}]
