"""What is found of one formula."""

from dataclasses import dataclass
from enum import StrEnum

from boundkit.kernel.language.terms import Term
from boundkit.notation.meaning.question import Question
from boundkit.paper.document.formulas import Formula
from boundkit.prover.verdict import Verdict


class Label(StrEnum):
    PROVED = "proved"
    FOLLOWS = "follows"
    CONDITIONAL = "conditional"
    REFUTED = "refuted"
    UNKNOWN = "unknown"
    UNREAD = "unread"


@dataclass(frozen=True)
class Judgement:
    label: Label
    question: Question | None = None  # the step as it stands, under its hypotheses; None if it is unread
    verdict: Verdict | None = None  # with the proof or the counterexample
    reason: str = ""
    uses: tuple[Formula, ...] = ()  # the definitions, hypotheses and earlier formulas that it needed
    presupposed: tuple[Term, ...] = ()
    suggestion: tuple[str, ...] = ()  # with these conditions added, it is proved
    mend: str = ""  # such as "holds with 2 in place of 4"
    is_claim: bool = True  # if not, it says something of a name of which nothing else is known
