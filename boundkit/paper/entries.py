"""From the judgements on a paper's formulas to the entries of its report."""

from boundkit.errors import InputError
from boundkit.kernel.language import terms
from boundkit.kernel.language.claims import MEANS
from boundkit.kernel.language.terms import Term
from boundkit.notation.meaning.lowering import question_of
from boundkit.notation.meaning.question import Question
from boundkit.paper.document.formulas import ASSERTED, Formula, Role
from boundkit.paper.report import CheckedStep, Entry, Given, Use, relation_text
from boundkit.paper.tex.source import Source
from boundkit.paper.verdicts.judgement import Judgement, Label
from boundkit.status import Status


def entries_of(
    formulas: list[Formula], judgements: dict[Formula, Judgement], source: Source
) -> tuple[Entry, ...]:
    """Each display has one. An inline formula has one if it was judged, or if a step used it."""
    used = {formula for judgement in judgements.values() for formula in judgement.uses}
    listed = [
        formula
        for formula in formulas
        if formula in judgements or (formula.role not in ASSERTED and (formula in used or not formula.inline))
    ]
    uses = {
        formula: Use(*source.place(formula.start), str(_label(formula, judgements)), number)
        for number, formula in enumerate(listed)
    }
    return tuple(
        _step(formula, judgements[formula], uses) if formula in judgements else _given(formula, uses[formula])
        for formula in listed
    )


def _label(formula: Formula, judgements: dict[Formula, Judgement]) -> Label | Role:
    return judgements[formula].label if formula in judgements else formula.role


def _reading(formula: Formula) -> Term | None:
    try:
        return question_of(formula.phrase, [], formula.context).claim if formula.phrase else None
    except InputError, RecursionError:
        return None


def _given(formula: Formula, own: Use) -> Given:
    reading = _reading(formula) if formula.role is not Role.MENTION else None
    unread = formula.phrase is None and formula.role is not Role.MENTION and not formula.inline
    text = reading and relation_text(reading)
    return Given(own.file, own.line, own.label, text, formula.note, unread, formula.inline, formula.tex)


def _step(formula: Formula, judgement: Judgement, uses: dict[Formula, Use]) -> CheckedStep:
    own, verdict = uses[formula], judgement.verdict
    question = judgement.question or Question(terms.TRUE)
    # The question of a proof may be the step rewritten, or a part of it.
    claim = judgement.question and (_reading(formula) or question.claim)
    definitions = (_reading(used) for used in judgement.uses if used.role is Role.DEFINITION)
    defined = tuple(dict.fromkeys(map(relation_text, filter(None, definitions))))
    borrowed = {_reading(used) for used in judgement.uses if used.role is not Role.HYPOTHESIS}
    assumed = (*(part for part in question.premises if part and part not in borrowed), *judgement.presupposed)
    is_refuted = verdict is not None and verdict.status is Status.REFUTED
    return CheckedStep(
        own.file,
        own.line,
        claim,
        own.label,
        judgement.reason,
        verdict.counterexample_text if verdict is not None and is_refuted else None,
        tuple(dict.fromkeys(relation_text(part) for whole in assumed for part in terms.conjuncts(whole))),
        question.integers,
        defined,
        judgement.suggestion,
        verdict,
        question.random,
        question.events,
        _fixed_names(question),
        question.vectors,
        question.sets,
        role="statement" if formula.role is Role.STATEMENT else "step",
        inline=formula.inline,
        uses=tuple(uses[used] for used in judgement.uses if used in uses),
        mend=judgement.mend,
        tex=formula.tex,
    )


def _fixed_names(question: Question) -> tuple[str, ...]:
    whole = Term("And", question.claim, *question.assumptions)
    inside = frozenset[str]().union(*(part.free for part in terms.subterms(whole) if part.op in MEANS))
    return tuple(sorted((whole.free & inside).difference(question.random, question.events)))
