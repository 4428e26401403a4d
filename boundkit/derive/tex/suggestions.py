"""Looks for a simple side condition under which a step that was not proved is: a sign, a range, a least n."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import replace

from boundkit.derive.tex.problems import Problem, domain, replaced
from boundkit.derive.tex.report import relation_text
from boundkit.errors import InputError
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term
from boundkit.prover import Verdict
from boundkit.status import Status

TRIES_IN_THE_TIME_LIMIT = 5
MOST_VARIABLES_TRIED_ALONE = 4
LEAPS = (1, 4, 32, 4096)
COUNTING_LETTERS = ("k", "m", "n", "K", "N", "T", "ell")
_SMOOTH = frozenset({"Eq", "number", "variable", "E", "pi", "+", "*", "/", "**", "neg", "log", "exp"})
SMALL_LETTERS = ("delta", "epsilon", "varepsilon", "p")


def suggest(problem: Problem, verdict: Verdict, timeout: float) -> list[str]:
    """Conditions with which the prover proves the step, or none."""
    search = _Search(problem, timeout)
    undefined = "undefined" in verdict.reason
    for conditions in (search.signs(), domain(problem.claim) * undefined):
        if conditions and search.proves(conditions):
            return list(map(relation_text, search.weakest(conditions)))
    if verdict.status is not Status.REFUTED and not undefined:
        return []
    # An identity of smooth functions that fails somewhere holds on no range.
    hopeless = problem.claim.ops <= _SMOOTH and not undefined
    for conditions in () if hopeless else search.candidates():
        if search.proves(conditions):
            return list(map(relation_text, search.weakest(conditions)))
    for x in () if hopeless else search.variables:
        if x.name not in problem.integers and search.proves(search.signs(), [x.name]):
            return [f"{x.name} is an integer", *(part.text for part in search.signs())]
    logs = [part for part in terms.subterms(problem.claim) if part.op == "log" and len(part.args) == 1]
    binary = replaced(problem.claim, {log: Term("log", log.args[0], terms.number(2)) for log in logs})
    if logs and search.proves(search.signs(), claim=binary):
        return ["logarithms are to base 2", *(part.text for part in search.signs())]
    return []


def most_plausible(problem: Problem, refutation: Verdict, timeout: float) -> Verdict:
    """A refutation at values that the author may have meant, if there is one: k = 3 and not k = 0."""
    search = _Search(problem, timeout)
    counts = [x for x in search.scalars if x.name in COUNTING_LETTERS]
    small = [terms.relation(x, "<", 1) for x in search.scalars if x.name in SMALL_LETTERS]
    usual = [*search.signs(), *small, *(terms.relation(x, ">=", 2) for x in counts)]
    values = refutation.counterexample_text or {}
    if not small and all(value.isdigit() and int(value) >= 2 for value in values.values()):
        return refutation
    verdict = search.solve(problem.assuming(usual, [x.name for x in counts]))
    return verdict if verdict is not None and verdict.status is Status.REFUTED else refutation


class _Search:
    def __init__(self, problem: Problem, timeout: float) -> None:
        self.problem, self.timeout = problem, timeout
        self.deadline = time.monotonic() + timeout / 2
        named = [part for part in terms.subterms(problem.claim) if part.name in problem.claim.free]
        self.scalars = [part for part in named if part.op == "variable"]
        self.variables = self.scalars if len(self.scalars) <= MOST_VARIABLES_TRIED_ALONE else []
        self.entries = [part for part in named if part.op == "entry" and all(i.depth == 1 for i in part.args)]
        self.verdicts: dict[Problem, Verdict | None] = {}

    def solve(self, problem: Problem) -> Verdict | None:
        left = min(self.deadline - time.monotonic(), self.timeout / TRIES_IN_THE_TIME_LIMIT)
        if problem not in self.verdicts and left > 0:
            try:
                self.verdicts[problem] = problem.solve(left)
            except InputError:  # the text may use a letter in another way than the step does
                self.verdicts[problem] = None
        return self.verdicts.get(problem)

    def proves(self, conditions: list[Term], integers: Iterable[str] = (), claim: Term | None = None) -> bool:
        problem = replace(self.problem, claim=claim or self.problem.claim)
        verdict = self.solve(problem.assuming(conditions, integers))
        return verdict is not None and verdict.status is Status.PROVED and not self._pins(conditions)

    def _pins(self, conditions: list[Term]) -> bool:
        """x >= 1 is no repair where x <= 1 is assumed."""
        opposite = {"<=": ">=", ">=": "<="}
        return any(
            {Term(opposite[part.op], *part.args), Term(part.op, *part.args[::-1])}
            & set(self.problem.assumptions)
            for part in conditions
            if part.op in opposite
        )

    def positive(self, x: Term) -> Term:
        return terms.relation(x, ">=", 1) if x.name in self.problem.integers else terms.relation(x, ">", 0)

    def signs(self, but: Term | None = None) -> list[Term]:
        wanted = [self.positive(x) for x in (*self.scalars, *self.entries) if x is not but]
        return [part for part in wanted if part not in self.problem.assumptions]

    def candidates(self) -> Iterator[list[Term]]:
        for x in self.variables:
            if (least := self._least(x)) is not None:
                yield [*self.signs(but=x), terms.relation(x, ">=", least)]
        for x in self.variables:
            others = self.signs(but=x)
            yield [*others, terms.relation(x, ">", 0), terms.relation(x, "<", 1)]
            yield [*others, terms.relation(x, "<", 0)]

    def _least(self, x: Term) -> int | None:
        """The least whole number from which the step is proved: leap ahead, then halve."""
        failing = 0
        for trial in LEAPS:
            verdict = self.solve(self.problem.assuming([*self.signs(but=x), terms.relation(x, ">=", trial)]))
            if verdict is None or (verdict.status is Status.UNKNOWN and trial > 4):
                return None
            if verdict.status is Status.PROVED:
                break
            failing = trial
        else:
            return None
        while trial - failing > 1:
            middle = (trial + failing) // 2
            holds = self.proves([*self.signs(but=x), terms.relation(x, ">=", middle)])
            failing, trial = (failing, middle) if holds else (middle, trial)
        return trial

    def weakest(self, conditions: list[Term]) -> list[Term]:
        """Drop each condition that the proof can do without, and loosen each that it can."""
        kept = list(conditions)
        for condition in conditions:
            place = kept.index(condition)
            for weaker in _loosenings(condition):
                trial = [*kept[:place], *weaker, *kept[place + 1 :]]
                if trial and self.proves(trial):
                    kept = trial
                    break
        return kept


def _loosenings(condition: Term) -> Iterator[list[Term]]:
    yield []
    subject, limit = condition.args[0], condition.args[-1]
    if condition.op == ">" and limit is terms.ZERO:
        yield [terms.relation(subject, ">", -1)]
    if condition.op in ("<", ">"):
        yield [Term(condition.op + "=", subject, limit)]
    if condition.op == ">=" and limit is terms.ONE:
        yield [terms.relation(subject, ">=", 0)]
