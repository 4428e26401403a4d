"""From the judgements on a paper's formulas to the entries of its report."""

import re
from bisect import insort
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache

from boundkit.errors import InputError
from boundkit.kernel.language import terms
from boundkit.kernel.language.claims import MEANS
from boundkit.kernel.language.terms import Term
from boundkit.notation.meaning.lowering import question_of
from boundkit.notation.meaning.question import Question
from boundkit.paper.argument.values import is_evident
from boundkit.paper.document.formulas import ASSERTED, Formula, Role
from boundkit.paper.report import CheckedStep, Entry, Given, Use, relation_text
from boundkit.paper.tex.source import Source
from boundkit.paper.verdicts.judgement import Judgement, Label
from boundkit.prover.law_tables import falsity
from boundkit.prover.verdict import Verdict
from boundkit.status import Status

type _Read = Callable[[Formula], Term | None]
_WITH_A_PROOF = (Label.PROVED, Label.FOLLOWS, Label.CONDITIONAL)


def entries_of(
    formulas: list[Formula], judgements: dict[Formula, Judgement], source: Source
) -> tuple[Entry, ...]:
    """Each display has one. An inline formula has one if it was judged, or if a step used it."""
    used = {formula for judgement in judgements.values() for formula in judgement.uses if formula.start >= 0}
    originals = {formula: formula.original for formula in used if formula.original}
    used.update(originals.values())
    formulas = list(formulas)
    in_words = (x for x in used.difference(formulas) if x.role is Role.CITED and not x.original)
    for formula in sorted(in_words, key=lambda x: (x.start, str(x.phrase))):
        insort(formulas, formula, key=lambda x: x.start)
    listed = [
        formula
        for formula in formulas
        if formula in judgements or formula in used or not (formula.role in ASSERTED or formula.inline)
    ]
    uses = {
        formula: Use(*source.place(formula.start), str(_label(formula, judgements)), number)
        for number, formula in enumerate(listed)
    }
    uses |= {
        x: replace(uses[original], label=str(x.role)) for x, original in originals.items() if original in uses
    }
    read = cache(_reading)
    return tuple(
        _step(x, judgements[x], uses, read) if x in judgements else _given(x, uses[x], read(x))
        for x in listed
    )


def _label(formula: Formula, judgements: dict[Formula, Judgement]) -> Label | Role:
    return judgements[formula].label if formula in judgements else formula.role


def _reading(formula: Formula) -> Term | None:
    try:
        return question_of(formula.phrase, [], formula.context).claim if formula.phrase else None
    except InputError, RecursionError:
        return None


def _given(formula: Formula, own: Use, reading: Term | None) -> Given:
    unread = formula.phrase is None and formula.role is not Role.MENTION and not formula.inline
    text = relation_text(reading) if reading else None
    return Given(own.file, own.line, own.label, text, formula.note, unread, formula.inline, formula.tex)


def _step(formula: Formula, judgement: Judgement, uses: dict[Formula, Use], read: _Read) -> CheckedStep:
    own, verdict = uses[formula], judgement.verdict
    question = judgement.question or Question(terms.TRUE)
    claim = question.claim if judgement.question else None
    if claim and judgement.label in _WITH_A_PROOF:  # its question may be the step rewritten, or a part of it
        claim = read(formula) or claim
    assumptions = _assumptions(judgement, question, read)
    reason, counterexample = judgement.reason, None
    if verdict is not None and verdict.status is Status.REFUTED:
        reason, counterexample = _counterexample(
            verdict, reason, Term("And", question.claim, *question.assumptions)
        )
    return CheckedStep(
        own.file,
        own.line,
        claim,
        own.label,
        reason,
        counterexample,
        _texts(assumptions),
        question.integers,
        _texts(read(used) for used in judgement.uses if used.role is Role.DEFINITION),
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


def _texts(statements: Iterable[Term | None]) -> tuple[str, ...]:
    parts = (part for whole in statements if whole for part in terms.conjuncts(whole))
    return tuple(dict.fromkeys(relation_text(part) for part in parts if part is not terms.TRUE))


def _assumptions(judgement: Judgement, question: Question, read: _Read) -> list[Term | None]:
    """Hypotheses, the ranges of counts, and presupposed values. Definitions and steps are listed apart."""
    stated = list(question.premises)
    if any(used.role is not Role.HYPOTHESIS for used in judgement.uses):
        stated = [read(used) for used in judgement.uses if used.role is Role.HYPOTHESIS]
    ranges = (fact for fact in question.facts if all(not side.args for side in fact.args))
    given = [*filter(None, stated)]
    return [*given, *(x for x in (*ranges, *judgement.presupposed) if not is_evident(x, given))]


def _counterexample(verdict: Verdict, reason: str, step: Term) -> tuple[str, dict[str, str]]:
    """The point also has values for other formulas of the paper, which only the evidence keeps."""
    point = verdict.counterexample_text or {}
    own = {name: value for name, value in point.items() if _head(name) in step.free}
    if verdict.law or reason != verdict.reason or own == point or not step.free <= {*map(_head, point)}:
        return reason, point
    return falsity(own, dimension=verdict.dimension), own


def _head(written: str) -> str:
    """The name of f(u) or of e[1]."""
    return written[1:].partition("`")[0] if written.startswith("`") else re.split(r"[(\[]", written)[0]


def _fixed_names(question: Question) -> tuple[str, ...]:
    whole = Term("And", question.claim, *question.assumptions)
    inside = frozenset[str]().union(*(part.free for part in terms.subterms(whole) if part.op in MEANS))
    return tuple(sorted((whole.free & inside).difference(question.random, question.events, question.unknown)))
