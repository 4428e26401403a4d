"""Puts questions to the prover, and never the same one twice."""

from boundkit.errors import InputError
from boundkit.kernel.language.declarations import KINDS
from boundkit.kernel.language.writing import write_name
from boundkit.kernel.reading.problem import Givens
from boundkit.notation.meaning.question import Question
from boundkit.paper.cache import PROVER_CODE, Cache, key_of
from boundkit.paper.records import from_record, to_record
from boundkit.prover.api import decide
from boundkit.prover.effort import Effort
from boundkit.prover.verdict import Verdict
from boundkit.status import Cause, Status


class Asker:
    def __init__(self, cache: Cache | None = None) -> None:
        self._cache = cache or Cache()
        self._answers: dict[str, Verdict] = {}

    def ask(self, question: Question, seconds: float, effort: Effort = Effort.FULL) -> Verdict:
        """A question that the prover refuses to read has the verdict unknown, with the reason."""
        claim, assuming = question.claim.text, tuple(part.text for part in question.assumptions)
        declared = {kind: list(map(write_name, getattr(question, kind))) for kind in KINDS}
        key = key_of(PROVER_CODE, claim, assuming, declared, float(seconds), effort)
        if key in self._answers:
            return self._answers[key]
        verdict: Verdict | None = from_record(self._cache.get(key))
        if verdict is None:
            try:
                verdict = decide(Givens(assuming, **declared).problem(claim), seconds, effort=effort)
            except InputError as error:
                verdict = Verdict(Status.UNKNOWN, claim, assuming, reason=str(error))
            if verdict.cause is not Cause.FAULT or verdict.cpu_seconds:  # a process may die by chance
                self._cache.put(key, to_record(verdict))
        self._answers[key] = verdict
        return verdict
