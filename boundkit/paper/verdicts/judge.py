"""The judgement on one step, whatever is found of the others."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import chain, islice

from boundkit.errors import InputError
from boundkit.kernel.language import terms
from boundkit.kernel.language.claims import MEANS
from boundkit.notation.meaning.question import Question
from boundkit.notation.phrases import head_of
from boundkit.paper.argument.search import Argument, argue
from boundkit.paper.asking import Asker
from boundkit.paper.document.formulas import GIVEN, Formula, Premise, Role
from boundkit.paper.document.options import Options
from boundkit.paper.verdicts.conditions import Condition, Conditions
from boundkit.paper.verdicts.grounds import Grounds, compares_laws, is_range
from boundkit.paper.verdicts.judgement import Judgement, Label
from boundkit.paper.verdicts.mends import Kind, Mend, is_far_off, mends
from boundkit.paper.verdicts.samples import Samples
from boundkit.paper.verdicts.setting import hides_a_limit, narrowed, setting_of, unfolded, with_ranges
from boundkit.prover.effort import Effort
from boundkit.prover.verdict import Verdict
from boundkit.status import Status

_MOST_CONDITIONS = 3
_MOST_MENDS = 3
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
        if self.formula.doubts:
            return self._unknown(self.formula.doubts[0])
        claim = self.grounds.claim
        is_puzzle = claim.op == "Eq" and bool(claim.args[0].free) != bool(claim.args[1].free)
        if self.formula.inline and all(side.op == "number" for side in claim.args):
            return self._unknown("no slip gives this, so it is taken to be false on purpose")
        if self.formula.inline and (is_range(claim) or is_puzzle):
            return self._unknown("it may be a case, a condition or an equation to be solved")
        if self.gap and not self._near_miss:
            return self._unknown(self.gap)
        if (refutation := self._refutation()) is None:
            return self._unknown("")
        mend = self._near_miss or next(self._mends(), None)
        return replace(
            _resting_on(self.argument, Label.REFUTED, refutation),
            reason=refutation.reason,
            mend=mend.words if mend else "",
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
        richest = {x.question.claim: x for x in sorted(self.argument.tried, key=lambda x: len(x.uses))}
        others = [x for x in richest.values() if x.question != self.argument.question]
        # x**4 = x**2 does not need 4 = 2.
        others = [
            x for x in others if x.uses or any(side.args or side.name for side in x.question.claim.args)
        ]
        found = [(self.argument, self.samples), *((x, Samples(_main_part(x.question))) for x in others)]
        return [(x, samples) for x, samples in found if not is_far_off(samples.question)]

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
        if self.grounds.subject() or is_range(self.grounds.claim):  # the condition would be the step itself
            return None
        hopeful = (
            (argument, conditions, condition)
            for argument, samples in self._attempts
            for conditions in [Conditions(argument.question, self.defined)]
            for condition in islice(self._borne_out(conditions, samples), 1 if self.grounds.gap else 2)
        )
        for argument, conditions, condition in islice(hopeful, _MOST_CONDITIONS):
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

    def _mends(self, *, telling: bool = False) -> Iterator[Mend]:
        tries = 0
        for attempt, samples in self._attempts:
            if samples.question.claim.op == "And" != self.argument.question.claim.op:
                continue  # it was rewritten under a condition that is yet to be shown
            grounds, conditions = (
                Grounds(samples, self.formula.context),
                Conditions(samples.question, self.defined),
            )
            usual = Condition(tuple(conditions.domain)) if telling else conditions.usual
            is_part = not self._is_whole(samples.question)
            edits = (mend._replace(is_hidden=mend.is_hidden or is_part) for mend in mends(samples))
            if self._is_inside_unknown(attempt):
                edits = (mend._replace(is_idle=mend.kind is not Kind.INDEX) for mend in edits)
            found = (mend for mend in edits if not telling or grounds.is_telling(mend))
            for place, mend in enumerate(islice(found, _MOST_MENDS)):
                # Floats are seldom wrong about an equation.
                is_promising = not place and tries < _MOST_MENDS and (mend.claim.op == "Eq" or not self.gap)
                tries += is_promising
                mended = usual.added_to(replace(samples.question, claim=mend.claim))
                if effort := self._enough_effort(mended, is_promising=is_promising):
                    used = self.asker.ask(mended, self.timeout, effort).used
                    yield mend._replace(uses=attempt.uses, lean=self._lean(samples.question, used))

    def _lean(self, question: Question, used: Sequence[str] | None) -> Question | None:
        """None unless it is the step as it stands."""
        plain = self.argument.question
        if used is None or question.claim is not plain.claim:
            return None
        kept = (x for x in question.assumptions if x.text in used or x in plain.assumptions)
        return replace(question, premises=tuple(kept), facts=())

    @cached_property
    def _near_miss(self) -> Mend | None:
        return None if compares_laws(self.grounds.claim) else next(self._mends(telling=True), None)

    def _refutation(self) -> Verdict | None:
        """At a point that meets all that bears on the step, and any condition that may go without saying."""
        try:
            whole = setting_of(self.formula, self.premises)
        except InputError:
            return None
        given = terms.conjunction(*filter(None, whole.premises))
        doubts = set(whole.doubts).difference(self.argument.question.doubts)
        if whole.random and (doubts or given.free & whole.unknown) and not self._near_miss:
            return None  # a premise that has no theory may limit the law
        if whole.vectors and hides_a_limit(self.formula, self.premises) and not self._near_miss:
            return None
        found = self._counterexample_under(whole)
        if found is None and self._near_miss and not Samples(whole).bears_out(whole.claim):
            # The prover cannot meet every formula that shares a letter with it.
            lean = [with_ranges(self._near_miss.lean, whole)] if self._near_miss.lean else []
            settings = chain(narrowed(self.formula, self.premises, self._near_miss.uses), lean)
            found = next((x for x in map(self._counterexample_under, settings) if x is not None), None)
        return found

    def _counterexample_under(self, setting: Question) -> Verdict | None:
        whole = unfolded(setting)
        conditions = Conditions(whole, self.defined)
        # Where no sample fails, no narrower range has been tried.
        is_untried = bool(self.unproved) and not self.samples.failure(self.grounds.claim)
        for condition in dict.fromkeys((*self.unproved, *[conditions.small] * is_untried)):
            if self._counterexample(condition.added_to(whole)) is None:
                return None
        for condition in dict.fromkeys((conditions.plausible, conditions.fair)):
            if (found := self._counterexample(condition.added_to(whole))) is not None:
                return found
        return None

    def _counterexample(self, question: Question) -> Verdict | None:
        verdict = self.asker.ask(question, self.timeout, Effort.COUNTEREXAMPLE)
        return verdict if verdict.status is Status.REFUTED else None
