"""Puts questions to the prover, and never the same one twice."""

from boundkit.errors import InputError
from boundkit.kernel.language.declarations import KINDS
from boundkit.kernel.language.writing import write_name
from boundkit.kernel.reading.problem import Givens
from boundkit.notation.meaning.question import Question
from boundkit.paper.hopeless import is_hopeless
from boundkit.prover.api import decide
from boundkit.prover.effort import Effort
from boundkit.prover.undecided import Undecided
from boundkit.prover.verdict import Verdict
from boundkit.status import Cause, Status


class Asker:
    def __init__(self) -> None:
        self.lost = 0  # questions on which the prover's process died or was starved, which may be by chance
        self._answers: dict[tuple[object, ...], Verdict] = {}

    def ask(self, question: Question, seconds: float, effort: Effort = Effort.FULL) -> Verdict:
        """A question that the prover refuses to read has the verdict unknown, with the reason."""
        claim, assuming = question.claim.text, tuple(part.text for part in question.assumptions)
        key = (claim, assuming, seconds, effort, *(getattr(question, kind) for kind in KINDS))
        if key in self._answers:
            return self._answers[key]
        if effort in (Effort.GLANCE, Effort.PROOF) and is_hopeless(question.claim, question.assumptions):
            doubt = Undecided.seems_false()
            return Verdict(Status.UNKNOWN, claim, assuming, reason=str(doubt), cause=doubt.cause)
        declared = {kind: list(map(write_name, getattr(question, kind))) for kind in KINDS}
        try:
            verdict = decide(Givens(assuming, **declared).problem(claim), seconds, effort=effort)
        except InputError as error:
            verdict = Verdict(Status.UNKNOWN, claim, assuming, reason=str(error))
        if verdict.cause in (Cause.FAULT, Cause.TIME_LIMIT) and not verdict.cpu_seconds:
            self.lost += 1
        else:
            self._answers[key] = verdict
        return verdict
