"""The questions that are worth asking about a step, the plainest first."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from boundkit.kernel.language.terms import Term
from boundkit.paper.argument import linking, rewriting
from boundkit.paper.argument.chance.restating import restated
from boundkit.paper.argument.constants import with_constants
from boundkit.paper.argument.goals import Goal
from boundkit.paper.argument.parts import inner_goals, ranking
from boundkit.paper.argument.rules import Instance, Knowledge, Rule
from boundkit.paper.argument.selection import Offer, chained, defining, limiting, touching
from boundkit.paper.argument.shapes import atoms, lonely_letters

_MOST_OFFERS = 4
_FEWEST_LINKS = 3


class Plan(NamedTuple):
    goal: Goal
    offers: tuple[Offer, ...]
    start: Term | None = None  # for an induction: that the last index is not before the first
    paid: tuple[Instance, ...] = ()  # what the debts of its outer goals were proved from


class Planner:
    def __init__(self, known: Knowledge) -> None:
        self.known = known
        self.equations = rewriting.equations_of(known.rules)
        self.definitions = [x for x in self.equations if not x.rule.is_asserted]

    def plain(self, goal: Goal) -> Plan:
        """With nothing but the hypotheses on its letters."""
        return Plan(goal, tuple(limiting(self.known.rules, [goal.phrase], goal.scope, self.known)))

    def hides_a_dependence(self, goal: Goal) -> bool:
        return rewriting.with_dependence_shown(goal, self.equations, self.known) is not goal

    def plans(self, goal: Goal) -> Iterator[Plan]:
        shown = rewriting.with_dependence_shown(goal, self.equations, self.known)
        return filter(self._is_hopeful, self._plans(shown)) if shown else iter(())

    def chain(self, goal: Goal) -> Plan | None:
        """With all the definitions and hypotheses that lead on from it, if the other plans lack the reach."""
        links = chained(self.known.rules, goal.claim, goal.scope, self.known)
        if sum(len(atoms(x.phrase)) > 1 for x in links) < _FEWEST_LINKS or self.hides_a_dependence(goal):
            return None
        plan = Plan(goal, tuple({x.phrase: x for x in (*links, *self.plain(goal).offers)}.values()))
        return plan if self._is_hopeful(plan) else None

    def _plans(self, goal: Goal) -> Iterator[Plan]:
        forms: dict[Term, Goal] = {}
        for form in self._forms(goal):
            parts = [x for x in (*list(inner_goals(form))[:-3:-1], form) if forms.setdefault(x.claim, x) is x]
            yield from map(self.plain, parts)
            if form is goal:
                yield from self._offering(parts, [rule for rule in self.known.rules if rule.premise.cited])
                yield from (Plan(*found) for found in restated(goal, self.known))
        for offer, start in islice(linking.recurrences(self.known.rules, goal, self.known), 1):
            yield self._with(goal, [offer])._replace(start=start)
        yield from self._offering(forms.values(), self.known.rules)
        if len(links := linking.linked(self.known.rules, goal, self.known)) > 1:
            yield self._with(goal, links)

    def _offering(self, goals: Iterable[Goal], rules: Sequence[Rule]) -> Iterator[Plan]:
        for goal in goals:
            if offers := touching(rules, goal.claim, goal.scope, self.known)[:_MOST_OFFERS]:
                yield self._with(goal, offers)

    def _forms(self, goal: Goal) -> Iterator[Goal]:
        yield goal
        if bounded := with_constants(goal):
            goal = bounded
            yield goal
        if ranked := ranking(goal):  # before any rewrite, which may hide the bound letter in a name
            yield ranked
            yield rewriting.unfolded(ranked, self.definitions, self.known)
        yield from rewriting.nearer(goal, self.definitions, self.known)[:1]
        if len(self.definitions) < len(self.equations):
            yield from rewriting.nearer(goal, self.equations, self.known)[:1]
        yield rewriting.unfolded([goal, *inner_goals(goal)][-1], self.definitions, self.known)

    def _with(self, goal: Goal, offers: Sequence[Offer]) -> Plan:
        targets = [goal.phrase, *(offer.phrase for offer in offers)]
        limits = limiting(self.known.rules, targets, goal.scope, self.known)
        guards = [*goal.debts, *(guard for offer in offers for guard in offer.instance.guards)]
        values = defining(self.known.rules, guards, goal.scope, self.known)
        limits += (
            limiting(self.known.rules, [x.phrase for x in values], goal.scope, self.known) if values else []
        )
        return Plan(goal, tuple({offer.phrase: offer for offer in (*offers, *values, *limits)}.values()))

    def _is_hopeful(self, plan: Plan) -> bool:
        given = (*(offer.phrase for offer in plan.offers), *plan.goal.scope.conditions)
        if any(x.phrase.op == "Eq" and x.phrase.args[1].text == "0" for x in plan.offers):
            return True  # a factor that vanishes takes the others with it
        return not lonely_letters(plan.goal.claim).difference(*(phrase.free for phrase in given))
