"""Prove a step from as few of its premises as will do."""

from collections.abc import Container, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from boundkit.errors import InputError
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term
from boundkit.notation.meaning.lowering import question_of
from boundkit.notation.meaning.question import Question
from boundkit.paper.argument import values
from boundkit.paper.argument.constants import has_constants
from boundkit.paper.argument.goals import Goal
from boundkit.paper.argument.places import Scope
from boundkit.paper.argument.plans import Plan, Planner
from boundkit.paper.argument.rules import Instance, Knowledge
from boundkit.paper.argument.selection import Offer
from boundkit.paper.asking import Asker
from boundkit.paper.document.formulas import ASSERTED, Formula, Premise, Role, earlier_links
from boundkit.paper.verdicts.samples import Samples
from boundkit.prover import catalogue
from boundkit.prover.effort import Effort
from boundkit.prover.verdict import Verdict
from boundkit.status import Cause, Status

_MOST_QUESTIONS = 6
# Of the time limit. Only a step that stands alone may need a long proof; others have a short one or none.
_SHARE_OF_GLANCES, _SHARE_WITH_PREMISES = 0.1, 0.3
_MOST_FOR_A_LONG_LOOK = 7  # assumptions, unless it stands alone
_HINDERED = (None, Cause.CONTRADICTORY, Cause.MAYBE_CONTRADICTORY, Cause.AMBIGUOUS)
_OPEN = (
    Cause.NOT_FOUND,
    Cause.SEEMS_FALSE,
    Cause.TIME_LIMIT,
    Cause.MAYBE_UNDEFINED,
    Cause.MAYBE_CONTRADICTORY,
)
_LAWS = frozenset({"Independent", "Distributed"})
_NOTHING = "it does not follow from the premises that were found for it"


@dataclass(frozen=True)
class Argument:
    """A proved question may be the step rewritten, or a part of it. Any other is the step as it stands."""

    question: Question
    verdict: Verdict
    uses: tuple[Premise, ...] = ()
    instances: tuple[Term, ...] = ()  # the phrases of `uses`, as they were used
    presupposed: tuple[Term, ...] = ()  # in the kernel's terms; they are among the question's assumptions
    tried: tuple[Argument, ...] = ()  # if it is not proved: each attempt, with all that was offered to it
    misleads: bool = False  # its question takes for a constant what depends on a bound letter


def argue(
    formula: Formula,
    premises: Sequence[Premise],
    asker: Asker,
    timeout: float,
    *,
    claim: Term | None = None,
    where_defined: bool = False,
    effort: Effort = Effort.PROOF,
) -> Argument:
    """Raises InputError if the claim cannot be read. With GLANCE, no question gets a longer look."""
    claim = claim or formula.phrase
    if claim is None:
        raise InputError(formula.note)
    # One slip in a chain spoils two links, and neither may follow from the other.
    links = {link for link in earlier_links(formula) if link.role is not Role.DEFINITION}
    usable = [x for x in premises if x.certain and links.isdisjoint(x.sources)]
    planner = Planner(Knowledge(usable, premises, claim, formula.context))
    search = _Search(formula, planner, asker, timeout, where_defined)
    return search.run(Goal(claim, Scope(formula.context)), effort)


@dataclass
class _Search:
    formula: Formula
    planner: Planner
    asker: Asker
    timeout: float
    where_defined: bool

    def run(self, goal: Goal, effort: Effort) -> Argument:
        first = self.planner.plain(goal)
        plain = self.posed(first)
        tried: dict[Question, Argument] = {}
        hopeful: list[tuple[Plan, Argument]] = []
        for plan in filter(None, map(self.with_debts_paid, self.planner.plans(goal))):
            with suppress(InputError):
                found = plain if plan.goal is goal and plan == first else self.posed(plan)
                if found.question in tried:
                    continue
                found = self.glanced(plan, found)
                has_law = any("Distributed" in x.ops for x in found.question.assumptions)  # no model fits it
                hopeful += [(plan, found)] * (found.verdict.cause is not Cause.SEEMS_FALSE or has_law)
                if found.verdict.status is Status.PROVED:
                    return found
                tried[found.question] = found
            spent = sum(x.verdict.cpu_seconds for x in tried.values())
            if len(tried) == _MOST_QUESTIONS or spent > _SHARE_OF_GLANCES * self.timeout:
                break
        with suppress(InputError):
            if chained := self.along_a_chain(goal, tried, effort):
                return chained
        # What is true of two means is seldom true at each outcome, if a glance did not show it.
        hopeful.sort(key=lambda pair: (not pair[0].start, pair[0].goal.scope.drawn is not None))
        deserving = (pair for pair in hopeful if pair[0].start or _deserves_time(pair[1]))
        for plan, found in islice(deserving, effort is not Effort.GLANCE):
            plan, found = self.without_idle_laws(plan, found)
            share = 1 if _stands_alone(found) else _SHARE_WITH_PREMISES
            longer = replace(self, timeout=share * self.timeout).settled(plan, found, Effort.PROOF)
            if longer.verdict.status is Status.PROVED:
                return longer
            tried[found.question] = longer
        plain = tried.setdefault(plain.question, plain)
        return replace(plain, tried=tuple(tried.values()), misleads=self.planner.hides_a_dependence(goal))

    def along_a_chain(self, goal: Goal, tried: Container[Question], effort: Effort) -> Argument | None:
        """Only a proof counts: the question may be too long to look for conditions or mends in."""
        if not (plan := self.planner.chain(goal)) or (posed := self.posed(plan)).question in tried:
            return None
        found = self.settled(plan, posed, Effort.GLANCE)
        is_open = found.verdict.cause is Cause.NOT_FOUND
        if (
            is_open
            and effort is Effort.PROOF
            and _is_about_numbers(posed.question, posed.question.assumptions)
        ):
            found = replace(self, timeout=_SHARE_WITH_PREMISES * self.timeout).settled(plan, posed, effort)
        return found if found.verdict.status is Status.PROVED else None

    def with_debts_paid(self, plan: Plan) -> Plan | None:
        """None if an outer goal's are not proved, since its own goal then says nothing of the step."""
        used: list[Instance] = []
        for owed in map(self.planner.plain, plan.goal.outer):
            try:
                posed = self.posed(owed)
            except InputError:
                return None
            verdict = self.asker.ask(posed.question, self.timeout, Effort.GLANCE)
            if verdict.status is not Status.PROVED:
                return None
            used += _needed(owed, replace(posed, verdict=verdict))
        return plan._replace(paid=tuple(used))

    def without_idle_laws(self, plan: Plan, posed: Argument) -> tuple[Plan, Argument]:
        """A named law leads the prover to work out means that Jensen's or Markov's inequality compares."""
        read = zip(plan.offers, posed.question.premises, strict=False)
        bare = plan._replace(offers=tuple(offer for offer, x in read if not (x and x.ops & _LAWS)))
        if bare != plan and posed.question.claim.op != "Eq":
            other = self.settled(bare, self.posed(bare), Effort.GLANCE)
            if other.verdict.cause is not Cause.SEEMS_FALSE:
                return bare, other
        return plan, posed

    def glanced(self, plan: Plan, posed: Argument) -> Argument:
        """One stale or odd premise may hinder a proof that needs only the ranges of its letters."""
        found = self.settled(plan, posed, Effort.GLANCE)
        if not plan.offers or found.verdict.status is Status.PROVED or found.verdict.cause not in _HINDERED:
            return found
        bare = plan._replace(offers=tuple(filter(_is_range, plan.offers)), start=None)
        other = self.settled(bare, self.posed(bare), Effort.GLANCE)
        return other if other.verdict.status is Status.PROVED else found

    def posed(self, plan: Plan) -> Argument:
        """With the values that are presupposed, and as yet no verdict."""
        goal = plan.goal
        given = [*(offer.phrase for offer in plan.offers), *goal.scope.conditions]
        question = question_of(goal.phrase, [*given, *filter(None, [plan.start])], goal.scope.context)
        read, start = question.premises[: len(given)], question.premises[len(given) :]
        question = replace(question, premises=tuple(x if x and _is_askable(x) else None for x in read))
        granted, others = values.presupposed(question, where_defined=self.where_defined)
        granted += [x for x in start if x and x is not terms.TRUE]
        if others:
            granted += self._needed_before(goal, given, question, others)
        granted = [x for x in dict.fromkeys(granted) if not _is_stated(x, question)]
        question = replace(question, facts=(*question.facts, *granted))
        texts = tuple(part.text for part in question.assumptions)
        verdict = Verdict(
            Status.UNKNOWN, question.claim.text, texts, question.integers, _NOTHING, cause=Cause.NOT_FOUND
        )
        offered = [(offer.instance, x) for offer, x in zip(plan.offers, question.premises, strict=False) if x]
        unsaid = [x for instance, x in offered if instance.rule.is_presupposed]
        posed = Argument(question, verdict, presupposed=(*unsaid, *granted))
        return _using(posed, [*goal.rewrites, *(instance for instance, _ in offered)])

    def _needed_before(
        self, goal: Goal, given: list[Term], question: Question, lacking: list[Term]
    ) -> list[Term]:
        """The conditions of the premises, of the rewrites and of the chain's earlier sides."""
        sides = [
            x.phrase
            for x in earlier_links(self.formula)
            if x.phrase and x.phrase.free.isdisjoint(goal.scope.bound)
        ]
        names = terms.conjunction(*lacking).free
        letters = {letter for name, letter in question.spellings if name in names}
        stated = [*(x.seen_from(goal.scope) for x in goal.rewrites), *sides]
        stated = [x for x in stated if x.ops & values.PARTIAL and x.free & letters]
        lowered = question_of(goal.phrase, [*given, *stated], goal.scope.context) if stated else question
        found = (x for part in lowered.premises if part for x in values.conditions(part))
        return [condition for condition in found if condition.free <= question.claim.free]

    def settled(self, plan: Plan, posed: Argument, effort: Effort) -> Argument:
        verdict = self.asker.ask(posed.question, self.timeout, effort)
        found = replace(posed, verdict=verdict)
        if verdict.status is not Status.PROVED:
            return found
        used = [*plan.goal.rewrites, *_needed(plan, found), *plan.paid]
        if theorems := catalogue.used_in(verdict.certificate or {}):
            found = replace(
                found, verdict=replace(verdict, reason=f"by the catalogue's {', '.join(theorems)}")
            )
        return _using(found, used)


def _needed(plan: Plan, proved: Argument) -> list[Instance]:
    """The offers that the proof rests on."""
    question, verdict = proved.question, proved.verdict
    texts = {part.text for part in question.assumptions}
    is_known = verdict.used is not None and texts.issuperset(verdict.used)
    pairs = zip(plan.offers, question.premises, strict=False)
    return [offer.instance for offer, x in pairs if x and (not is_known or x.text in (verdict.used or ()))]


def _using(argument: Argument, instances: Sequence[Instance]) -> Argument:
    uses = {instance.rule.premise: instance.phrase for instance in instances}
    return replace(argument, uses=tuple(uses), instances=tuple(uses.values()))


def _is_range(offer: Offer) -> bool:
    is_plain = offer.phrase.op in terms.RELATIONS - {"Eq"} and len(offer.phrase.free) == 1
    return is_plain and not offer.instance.rule.is_asserted


def _is_askable(premise: Term) -> bool:
    """The prover refuses a whole question if a law or independence stands under a condition."""
    if premise is terms.TRUE:
        return False
    guarded = (part for part in terms.subterms(premise) if part.op in ("Implies", "ITE", "Or", "Not"))
    return all(part.ops.isdisjoint(_LAWS) for part in guarded)


def _is_stated(condition: Term, question: Question) -> bool:
    return any(values.implies(part, condition) for x in question.assumptions for part in terms.conjuncts(x))


def _is_about_numbers(question: Question, assumptions: Iterable[Term]) -> bool:
    others = {*question.unknown, *question.vectors, *question.random, *question.functions}
    return all(others.isdisjoint(part.free) for part in (question.claim, *assumptions))


def _stands_alone(found: Argument) -> bool:
    """Whether it is about plain numbers, or rests on no step and has one side's letters on the other too."""
    question, claim = found.question, found.question.claim
    if _is_about_numbers(question, ()):
        return True
    if claim.op not in terms.RELATIONS or any(x.role in ASSERTED for y in found.uses for x in y.sources):
        return False
    fewer, more = sorted((side.free for side in claim.args), key=len)
    return bool(fewer) and fewer <= more


def _deserves_time(found: Argument) -> bool:
    """Whether it is true in floating point. With unknown parts, only norms and conditions repay the time."""
    question = found.question
    if found.verdict.cause not in _OPEN or has_constants(question):
        return False
    if len(question.assumptions) > _MOST_FOR_A_LONG_LOOK and not _stands_alone(found):
        return False
    if not question.claim.free.isdisjoint(question.unknown.difference(question.sets)):
        claim = question.claim
        if "Expectation" not in claim.ops:
            return "Norm" in claim.ops and claim.op in terms.RELATIONS - {"Eq"}
        is_level = claim.op in terms.RELATIONS and claim.args[0].free == claim.args[1].free
        if is_level and (claim.op != "Eq" or any(x.ops & _LAWS for x in question.assumptions)):
            # As in Jensen's inequality, or a mean that is 0.
            return found.verdict.cause is not Cause.SEEMS_FALSE
        return claim.op == "Eq" and any(x.op == "Expectation" and x.args[1:] for x in terms.subterms(claim))
    has_law = any(part.ops & _LAWS for part in question.assumptions)
    has_calculus = not question.claim.ops.isdisjoint({"oo", *terms.OF_FUNCTIONS, *terms.REAL_EXTREMES})
    # Samples know nothing of convexity. Jensen's inequality has the same letters on both sides.
    is_convex = any(not part.ops.isdisjoint({"Convex", "Concave"}) for part in question.assumptions)
    is_convex = is_convex and question.claim.op != "Eq" and len({x.free for x in question.claim.args}) == 1
    return has_law or has_calculus or is_convex or Samples(question).failure(question.claim) is None
