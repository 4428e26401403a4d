"""The judgement on one step, whatever is found of the others."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple

from boundkit.errors import InputError
from boundkit.kernel.language import terms
from boundkit.kernel.language.claims import MEANS
from boundkit.notation.meaning.question import Question
from boundkit.notation.phrases import head_of
from boundkit.paper.argument.constants import has_constants
from boundkit.paper.argument.search import Argument, argue
from boundkit.paper.asking import Asker
from boundkit.paper.document.doubts import SLIGHT
from boundkit.paper.document.formulas import GIVEN, Formula, Premise, Role
from boundkit.paper.document.options import Options
from boundkit.paper.report import relation_text
from boundkit.paper.verdicts.conditions import Condition, Conditions
from boundkit.paper.verdicts.grounds import Grounds, is_range
from boundkit.paper.verdicts.judgement import Judgement, Label
from boundkit.paper.verdicts.mends import Kind, Mend, is_far_off, mends
from boundkit.paper.verdicts.samples import Samples
from boundkit.paper.verdicts.setting import hides_a_limit, setting_of, unfolded, with_ranges
from boundkit.prover.effort import Effort
from boundkit.prover.verdict import Verdict
from boundkit.status import Status

_MOST_CONDITIONS = 3
_MOST_MENDS, _MOST_EDITS = 2, 12  # of one attempt: to be proved, and to be looked at
_MOST_QUESTIONS = 5  # about the mends of all the attempts
_FELT = (Kind.CONSTANT, Kind.SIGN, Kind.INDEX)  # even by an argmin, unless they scale all that is in it
_AVERAGING = terms.BINDERS.union(MEANS)


def judge(
    formula: Formula, premises: Sequence[Premise], asker: Asker, timeout: float, options: Options
) -> Judgement:
    """A step that has a proof is `proved` here. Whether it only follows depends on what it uses."""
    if formula.phrase is None:
        return Judgement(Label.UNREAD, reason=formula.note)
    try:
        argument = argue(formula, premises, asker, timeout, where_defined=options.where_defined)
    except InputError as error:
        return Judgement(Label.UNREAD, reason=str(error))
    if argument.verdict.status is Status.PROVED:
        return _resting_on(argument, Label.PROVED, argument.verdict)
    return Inquiry(formula, premises, asker, timeout, argument).judgement(options.suggestions)


def _resting_on(argument: Argument, label: Label, verdict: Verdict | None) -> Judgement:
    uses = dict.fromkeys(source for premise in argument.uses for source in premise.sources)
    return Judgement(label, argument.question, verdict, uses=tuple(uses), presupposed=argument.presupposed)


def _main_part(question: Question) -> Question:
    """A rewritten step comes with the conditions of its rewrites."""
    claim, *conditions = terms.conjuncts(question.claim)
    return replace(question, claim=claim, facts=(*question.facts, *conditions))


def _is_faithful(argument: Argument) -> bool:
    """Whether a condition on its question is one on the step."""
    return not (argument.misleads or has_constants(argument.question))


class Miss(NamedTuple):
    """A form of the step, which was proved once it was mended."""

    mend: Mend
    question: Question
    used: Sequence[str] | None  # the assumptions that the proof needed

    def is_empty(self, *, inline: bool) -> bool:
        """Whether the mended step says nothing of what the step is about, as P(A) <= 1 says nothing of A.

        Or it may only repeat a value that an earlier example had.
        """
        question, (left, right) = self.question, self.mend.claim.args
        if self.mend.claim.op == "Eq" and bool(left.free) != bool(right.free):
            return terms.ZERO not in (left, right)
        needed = [x.free for x in question.premises if x and (self.used is None or x.text in self.used)]
        about = {*question.random, *question.events}.difference(*() if inline else needed)
        return about.isdisjoint(left.free) != about.isdisjoint(right.free)

    def settings(self, plain: Question) -> Iterator[Question]:
        """With all that was offered to it, and then with no more than those and the step's hypotheses."""
        yield self.question
        if self.used is not None:
            kept = (x for x in self.question.assumptions if x.text in self.used or x in plain.assumptions)
            yield replace(self.question, premises=tuple(kept), facts=())


class Inquiry:
    """Into a step that was not proved: does it lack a condition, or is it wrong?"""

    def __init__(
        self, formula: Formula, premises: Sequence[Premise], asker: Asker, timeout: float, argument: Argument
    ) -> None:
        self.formula, self.premises, self.asker, self.timeout = formula, premises, asker, timeout
        self.argument, self.samples = argument, Samples(argument.question)
        self.grounds = Grounds(self.samples, formula.context)
        equations = (x for x in premises if x.phrase.op == "Eq")
        self.defined = {
            head_of(x.phrase.args[0]).name
            for x in equations
            if any(y.role is Role.DEFINITION for y in x.sources)
        }

    def judgement(self, suggestions: bool) -> Judgement:
        if conditional := self._conditional():
            return conditional
        if self._is_rounded():
            return self._unknown("it is true to the digits shown, but not exactly")
        doubts = self.formula.doubts
        if doubts and (self.formula.inline or not SLIGHT.issuperset(doubts)):
            return self._unknown(doubts[0])
        claim = self.grounds.claim
        is_puzzle = claim.op == "Eq" and bool(claim.args[0].free) != bool(claim.args[1].free)
        if claim.op == "Eq" and claim.args[0].op in ("E", "pi") and claim.args[1].op == "number":
            return self._unknown("it may give that letter a value")
        if self.formula.inline and all(side.op == "number" for side in claim.args):
            return self._unknown("no slip gives this, so it is taken to be false on purpose")
        if self.formula.inline and (is_range(claim) or is_puzzle):
            return self._unknown("it may be a case, a condition or an equation to be solved")
        if (doubts or self.gap) and not self._near_miss:
            return self._unknown(doubts[0] if doubts else self.gap)
        if (found := self._refutation()) is None:
            return self._unknown(doubts[0] if doubts else "")
        refutation, reason = found
        miss = self._near_miss or next(self._mends(), None)
        return replace(
            _resting_on(self.argument, Label.REFUTED, refutation),
            reason=reason,
            mend=miss.mend.words if miss else "",
            suggestion=self._narrower_range() if suggestions else (),
        )

    def _is_rounded(self) -> bool:
        """As 1/3 = 0.333 is."""
        phrase = self.formula.phrase or terms.TRUE
        if phrase.op != "Eq" or "decimal" not in phrase.args[1].ops or phrase.args[1].free:
            return False
        rounded = terms.Term(r"\approx", *phrase.args)
        found = argue(
            self.formula, self.premises, self.asker, self.timeout, claim=rounded, effort=Effort.GLANCE
        )
        return found.verdict.status is Status.PROVED

    def _unknown(self, why: str) -> Judgement:
        why = why or self.argument.verdict.reason
        return Judgement(
            Label.UNKNOWN, self.argument.question, reason=why, is_claim=not self.grounds.subject()
        )

    @cached_property
    def _attempts(self) -> list[tuple[Argument, Samples]]:
        """The step as it stands and, for each form of it, the attempt that had the most to go on."""
        forms = defaultdict[terms.Term, list[Argument]](list)
        for attempt in sorted(self.argument.tried, key=lambda x: len(x.uses)):
            forms[attempt.question.claim].append(attempt)
        found = {self.argument.question: (self.argument, self.samples)}
        for poorest, *others in forms.values():
            for attempt in (*others[-1:], poorest):
                question = _main_part(attempt.question)
                # x**4 = x**2 does not need 4 = 2.
                is_idle = not (attempt.uses or any(side.args or side.name for side in question.claim.args))
                if attempt.question in found or is_idle or is_far_off(question):
                    break
                if any(samples := Samples(question)):
                    found[attempt.question] = attempt, samples
                    break
        return [(x, samples) for x, samples in found.values() if not is_far_off(samples.question)]

    @cached_property
    def gap(self) -> str:
        """Why it is not closed, as it stands or with its definitions put in."""
        gap = self.grounds.gap
        for argument in self.argument.tried if gap else ():
            roles = {source.role for premise in argument.uses for source in premise.sources}
            question = _main_part(argument.question)
            is_unfolded = Role.DEFINITION in roles and roles.issubset(GIVEN) and self._is_whole(question)
            if is_unfolded and not Grounds(Samples(question), self.formula.context).gap:
                return ""
        letters = {letter for _, letter in self.argument.question.spellings}
        others = letters - self.defined
        are_open = len(others) == 1 or all(self.formula.context.of(x).arbitrary for x in others)
        unfoldable = {name for name, letter in self.argument.question.spellings if letter in self.defined}
        if gap and others < letters and are_open and self.argument.question.unknown <= unfoldable:
            with suppress(InputError):
                return Grounds(Samples(setting_of(self.formula, self.premises)), self.formula.context).gap
        return gap

    def _is_whole(self, question: Question) -> bool:
        """-x = x would give f(-x) = f(x), but is not that step."""
        plain = self.argument.question
        inner = {x for side in plain.claim.args for part in side.args for x in terms.subterms(part)}
        if question.claim is not plain.claim and inner.issuperset(question.claim.args):
            return False
        kept = plain.claim.free - {name for name, letter in plain.spellings if letter in self.defined}
        return kept <= question.claim.free and plain.claim.ops & _AVERAGING <= question.claim.ops

    def _proof(self, question: Question, effort: Effort) -> Verdict | None:
        verdict = self.asker.ask(question, self.timeout, effort)
        return verdict if verdict.status is Status.PROVED else None

    def _enough_effort(self, question: Question, *, is_promising: bool) -> Effort | None:
        """The least with which it is proved. Only a promising question gets more than a glance."""
        efforts = (Effort.GLANCE, Effort.PROOF) if is_promising else (Effort.GLANCE,)
        return next((effort for effort in efforts if self._proof(question, effort) is not None), None)

    def _weakest(
        self, conditions: Conditions, condition: Condition
    ) -> tuple[Condition, Verdict | None] | None:
        """None if the step is not proved even under the condition as it is."""
        if (
            effort := self._enough_effort(condition.added_to(conditions.question), is_promising=not self.gap)
        ) is None:
            return None

        def proof(trial: Condition) -> Verdict | None:
            return self._proof(trial.added_to(conditions.question), effort)

        weakest = conditions.weakest(condition, lambda trial: proof(trial) is not None)
        return weakest, proof(weakest)

    def _conditional(self) -> Judgement | None:
        is_about_a_letter = self.grounds.subject() or is_range(self.grounds.claim)
        tried = (self.argument, *self.argument.tried)
        in_order = (
            (argument, Conditions(argument.question, self.defined), Condition(argument.question.orders))
            for argument in {x.question: x for x in tried if x.question.orders and _is_faithful(x)}.values()
        )
        hopeful = (
            (argument, conditions, condition)
            for argument, samples in (() if is_about_a_letter else self._attempts)  # it is its own condition
            if _is_faithful(argument)
            for conditions in [Conditions(argument.question, self.defined)]
            for condition in islice(self._borne_out(conditions, samples), 1 if self.grounds.gap else 2)
        )
        for argument, conditions, condition in chain(
            *(islice(x, _MOST_CONDITIONS) for x in (in_order, hopeful))
        ):
            if found := self._weakest(conditions, condition):
                weakest, verdict = found
                label = Label.CONDITIONAL if weakest.words else Label.PROVED
                return replace(_resting_on(argument, label, verdict), suggestion=weakest.words)
        return None

    @cached_property
    def unproved(self) -> list[Condition]:
        """Those that seem to mend it."""
        if self.grounds.subject() or is_range(self.grounds.claim):
            return []
        self.samples.renew()
        conditions = Conditions(self.argument.question, self.defined)
        return list(islice(self._borne_out(conditions, self.samples), _MOST_CONDITIONS))

    def _borne_out(self, conditions: Conditions, samples: Samples) -> Iterator[Condition]:
        tex, customs = self.formula.tex, self.formula.context.customs
        is_open = customs.log_base is None and any(x in tex for x in (r"\log", r"\lg"))
        return conditions.borne_out(samples, bases=is_open, mixed=r"\ln" in tex)

    def _narrower_range(self) -> tuple[str, ...]:
        conditions = Conditions(self.argument.question, self.defined, narrowing=True)
        for condition in islice(
            conditions.borne_out(self.samples, bases=False, mixed=False), _MOST_CONDITIONS
        ):
            if found := self._weakest(conditions, condition):
                return found[0].words
        return ()

    def _is_inside_unknown(self, attempt: Argument) -> bool:
        """Whether it compares the arguments of an unknown function that stands on both sides."""
        plain = self.argument.question
        rewritten = {head_of(x.phrase.args[0]).name for x in attempt.uses if x.phrase.op == "Eq"}
        kept = attempt.question.claim.free | {name for name, letter in plain.spellings if letter in rewritten}
        calls = ({x.name for x in terms.subterms(side) if x.op == "call"} for side in plain.claim.args)
        return all(names - kept for names in calls)

    def _mends(self, *, telling: bool = False) -> Iterator[Miss]:
        """At most one for each attempt."""
        left = _MOST_QUESTIONS
        for attempt, samples in self._attempts:
            question = samples.question
            conditions = Conditions(question, self.defined)
            for place, mend in enumerate(
                islice(self._edits(attempt, samples, telling), min(left, _MOST_MENDS))
            ):
                left -= 1
                # Floats are seldom wrong about an equation.
                is_likely = mend.claim.op == "Eq" or mend.kind is Kind.DIRECTION or not self.gap
                is_bare = telling and not mend.is_recalled  # or else x + y <= x would be refuted
                usual = Condition(tuple(conditions.domain)) if is_bare else conditions.usual
                _, *owed = terms.conjuncts(attempt.question.claim)  # a rewrite may have a condition
                mended = usual.added_to(replace(attempt.question, claim=terms.conjunction(mend.claim, *owed)))
                if effort := self._enough_effort(mended, is_promising=is_likely and not place):
                    miss = Miss(mend, question, self.asker.ask(mended, self.timeout, effort).used)
                    if not (telling and miss.is_empty(inline=self.formula.inline)):
                        yield miss
                    break

    def _edits(self, attempt: Argument, samples: Samples, telling: bool) -> Iterator[Mend]:
        grounds = Grounds(samples, self.formula.context, self.grounds.claim)
        is_part, is_inside = not self._is_whole(samples.question), self._is_inside_unknown(attempt)
        is_turn = (
            telling and grounds.claim.op != "Eq" and bool(grounds.is_about_a_sign or self.formula.doubts)
        )
        for edit in islice(mends(samples, edits=not is_turn), _MOST_EDITS):
            is_idle = edit.is_scale or edit.kind not in _FELT if is_inside else edit.is_idle
            mend = edit._replace(is_hidden=edit.is_hidden or is_part, is_idle=is_idle)
            if not telling or self._tells(mend, grounds):
                yield mend

    def _tells(self, mend: Mend, grounds: Grounds) -> bool:
        """Unread words, or a formula's own sentence, may give any bound and make a term vanish."""
        is_plain = mend.kind <= Kind.SQUARE and (mend.claim.op == "Eq" or mend.kind is Kind.DIRECTION)
        is_slight = self.formula.doubts or self.formula.inline
        return (is_plain or not is_slight) and grounds.is_telling(mend)

    @cached_property
    def _near_miss(self) -> Miss | None:
        if not self.grounds.has_near_misses or any(samples.seems_true for _, samples in self._attempts):
            return None
        return next(self._mends(telling=True), None)

    def _refutation(self) -> tuple[Verdict, str] | None:
        """At a point that meets all that bears on the step, and any condition that may go without saying."""
        try:
            whole = setting_of(self.formula, self.premises)
        except InputError:
            return None
        miss, given = self._near_miss, terms.conjunction(*filter(None, whole.premises))
        doubts = set(whole.doubts).difference(self.argument.question.doubts)
        if whole.random and (doubts or given.free & whole.unknown) and not miss:
            return None  # a premise that has no theory may limit the law
        if not miss and hides_a_limit(self.formula, self.premises):
            return None
        if (found := self._counterexample_under(whole)) is not None:
            return found, found.reason
        if not miss or Samples(whole).seems_true:
            return None
        # The prover cannot meet every formula that shares a letter with it.
        for question in (
            x for each in self._mends(telling=True) for x in each.settings(self.argument.question)
        ):
            if (found := self._counterexample_under(with_ranges(question, whole))) is not None:
                if question.claim is self.grounds.claim:
                    return found, found.reason
                return found, f"it comes down to {relation_text(question.claim)}, which is {found.reason}"
        return None

    def _counterexample_under(self, setting: Question) -> Verdict | None:
        whole = unfolded(setting)
        conditions = Conditions(whole, self.defined)
        ranges = [conditions.plausible, conditions.fair]
        if self._near_miss and whole.claim.op == "Eq" and all(x.is_range for x in self.unproved):
            ranges.append(conditions.usual)  # no range makes both it and its mend true
        else:
            # Where no sample fails, no narrower range has been tried.
            is_untried = bool(self.unproved) and not self.samples.failure(self.grounds.claim)
            for condition in dict.fromkeys((*self.unproved, *[conditions.small] * is_untried)):
                if self._counterexample(condition.added_to(whole)) is None:
                    return None
        found = (self._counterexample(x.added_to(whole)) for x in dict.fromkeys(ranges))
        return next((x for x in found if x is not None), None)

    def _counterexample(self, question: Question) -> Verdict | None:
        verdict = self.asker.ask(question, self.timeout, Effort.COUNTEREXAMPLE)
        return verdict if verdict.status is Status.REFUTED else None
