"""From the prover's answers about a step to its verdict."""

from collections import ChainMap
from dataclasses import replace

from boundkit.errors import InputError
from boundkit.kernel.language.terms import Term
from boundkit.paper.doubts import cancel
from boundkit.paper.letter_ranges import smaller_first
from boundkit.paper.problems import Problem, beyond_the_prover
from boundkit.paper.questions import Question, Reading
from boundkit.paper.report import UNDEFINED, CheckedStep, relation_text
from boundkit.paper.suggestions import ImpliedRange, implied_range, most_plausible, suggest
from boundkit.prover import Verdict
from boundkit.status import Cause, Status


def judge(question: Question, timeout: float, suggestions: bool) -> CheckedStep:
    problem = question.firm.problem
    if beyond := beyond_the_prover(Term("And", problem.claim, *problem.assumptions)):
        return replace(question.step, reason=f"the prover does not know {beyond}")
    try:
        step = _judge(question, timeout, suggestions)
    except InputError as error:
        return replace(question.step, reason=str(error))
    return step if suggestions else replace(step, suggestion=())


def _judge(question: Question, timeout: float, suggestions: bool) -> CheckedStep:
    reading, loose = question.firm, question.loose
    verdict = reading.problem.solve(timeout)
    step = _with(question.step, reading, verdict)
    if verdict.status is Status.PROVED and (guess := _contested_guess(reading.problem, question, timeout)):
        return replace(_withheld(step, "the text may allow more than was assumed"), suggestion=guess)
    if verdict.status is Status.PROVED or _is_vacuous(verdict):
        return step
    refuted = verdict.status is Status.REFUTED
    if loose.problem != reading.problem and (refuted or verdict.cause in UNDEFINED):
        second = loose.problem.solve(timeout)
        if second.status is Status.REFUTED:
            reading, verdict = (
                (loose, second) if second.counterexample_text or not refuted else (reading, verdict)
            )
            refuted = True
        elif not _is_vacuous(second):
            return _resting_on_the_text(step, _with(step, loose, second))
    if refuted and (doubt := question.doubt or _obscurity(reading, loose, timeout)):
        return _withheld(step, doubt)
    if refuted:
        ranged = frozenset[str]().union(*map(_ranged_by, reading.assumed))
        if implied := _far_range(reading.problem, question, ranged, timeout) or implied_range(
            reading.problem, verdict, timeout, ranged, any_base=question.base_is_open
        ):
            step = _withheld(_with(step, reading, verdict), implied.doubt)
            return replace(step, suggestion=implied.suggestion)
        step = _with(step, reading, most_plausible(reading.problem, verdict, timeout))
    if suggestions and not question.doubt:
        return replace(step, suggestion=tuple(suggest(reading.problem, verdict, timeout)))
    return step


def _ranged_by(assumption: Term) -> frozenset[str]:
    """b < x gives no range to b."""
    match smaller_first(assumption):
        case small, large if small.op == "variable" and large.free:
            return large.free
    return assumption.free


def _far_range(
    problem: Problem, question: Question, ranged: frozenset[str], timeout: float
) -> ImpliedRange | None:
    """A counterexample must also meet what is said last, and next, of the letters with no range here."""
    for said in (question.said_before, ChainMap(*question.said_after)):
        if limits := [
            limit for letter in sorted(problem.claim.free - ranged) for limit in said.get(letter, ())
        ]:
            verdict = problem.assuming(limits).solve(timeout / 2)
            if verdict.status is not Status.REFUTED and not _is_vacuous(verdict):
                texts = tuple(map(relation_text, limits))
                doubt = f"it may rest on {' and '.join(texts)}, which is said elsewhere"
                return ImpliedRange(doubt, texts * (verdict.status is Status.PROVED))
    return None


def _contested_guess(problem: Problem, question: Question, timeout: float) -> tuple[str, ...]:
    """What went without saying, though the text has given another range under which there is no proof."""
    letters = {name for guess in problem.guessed for name in guess.free}
    stated = (limit for letter in sorted(letters) for limit in question.said_before.get(letter, ()))
    ranges = [part for part in stated if not smaller_first(part)[0].free]
    if not ranges:
        return ()
    guesses = [guess for guess in problem.guessed if any(part.free <= guess.free for part in ranges)]
    wider = replace(problem, assumptions=(*(p for p in problem.assumptions if p not in guesses), *ranges))
    return () if wider.solve(timeout).status is Status.PROVED else tuple(map(relation_text, guesses))


def _is_vacuous(verdict: Verdict) -> bool:
    return verdict.cause is Cause.CONTRADICTORY


def _with(step: CheckedStep, reading: Reading, verdict: Verdict) -> CheckedStep:
    """The assumptions are the reading's, though a counterexample may have been sought under more."""
    return replace(
        step,
        verdict=verdict.status,
        reason="" if verdict.status is Status.PROVED else verdict.reason,
        counterexample=verdict.counterexample_text,
        assumptions=tuple(map(relation_text, reading.assumed)),
        integers=reading.problem.integers,
        definitions=reading.definitions,
        evidence=verdict,
    )


def _obscurity(reading: Reading, loose: Reading, timeout: float) -> str:
    """A name whose value is not free stands in the way, unless it cancels from the two sides."""
    reasons = {
        name: reason
        for name, reason in (reading.obscure | loose.obscure).items()
        if name in reading.problem.claim.free
    }
    claim = reading.problem.claim
    norms = [name for name in reasons if name.startswith("||") and all(name in x.free for x in claim.args)]
    if claim.op == "Eq" and len(norms) == 1:  # algebra that carries one norm along does not fix its value
        del reasons[norms[0]]
    return "" if not reasons or cancel(reasons, reading.problem, timeout) else next(iter(reasons.values()))


def _withheld(step: CheckedStep, doubt: str) -> CheckedStep:
    reason = f"not judged, since {doubt}" + f"; taken alone, {step.reason}" * bool(step.reason)
    return replace(step, verdict=Status.UNKNOWN, reason=reason, counterexample=None, evidence=None)


def _resting_on_the_text(step: CheckedStep, loosely: CheckedStep) -> CheckedStep:
    said = [
        part
        for part in (*loosely.definitions, *loosely.assumptions)
        if part not in (*step.definitions, *step.assumptions)
    ]
    said += [f"{name} is an integer" for name in loosely.integers if name not in step.integers]
    if loosely.verdict is Status.PROVED:
        return replace(_withheld(step, "it may rest on what is said elsewhere"), suggestion=tuple(said))
    return _withheld(step, f"it may rest on {' and '.join(said)}")
