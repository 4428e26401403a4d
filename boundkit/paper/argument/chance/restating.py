"""A step and its premises in the terms of one theory, with what that theory says of them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import ONE, TRUE, Term
from boundkit.notation import phrases
from boundkit.notation.meaning.chance.laws import named_law
from boundkit.notation.meaning.chance.masses import has_rival_ranges, mass_of
from boundkit.notation.meaning.chance.measures import heads
from boundkit.notation.meaning.chance.spelling import context_with, explicit
from boundkit.notation.meaning.ranges import listed_values
from boundkit.notation.meaning.symbols import Context, Symbol
from boundkit.notation.phrases import Binder, members
from boundkit.paper.argument import rewriting
from boundkit.paper.argument.chance.bayes import by_joints
from boundkit.paper.argument.chance.densities import as_totals, is_divergence
from boundkit.paper.argument.chance.draws import with_means_merged, without_signs
from boundkit.paper.argument.chance.entropies import Entropies, information_in
from boundkit.paper.argument.chance.unions import with_unions
from boundkit.paper.argument.chance.variables import Piece, is_long, pieces_in
from boundkit.paper.argument.chance.weights import (
    Averages,
    as_ratios,
    factorised,
    functions_in,
    with_chances_as_masses,
)
from boundkit.paper.argument.goals import Goal
from boundkit.paper.argument.parts import inner_goals
from boundkit.paper.argument.rules import Instance, Knowledge
from boundkit.paper.argument.selection import Offer, limiting

_MOST_OFFERS = 8

type Restated = tuple[Goal, tuple[Offer, ...]]
type Independence = tuple[Sequence[Piece], Sequence[Piece], Sequence[Piece]]  # of two groups, given a third


def restated(goal: Goal, known: Knowledge) -> Iterator[Restated]:
    """Goals that suffice for it, each with the premises that bear on it in the same terms."""
    if not goal.claim.ops.isdisjoint({"versus", *phrases.MEANS}):
        yield from _by_draws(goal, known)
    if has_rival_ranges(goal.claim):
        return
    if not goal.claim.ops.isdisjoint({"versus", *phrases.MEANS}):
        yield from _by_laws(goal, known)
    if (joints := by_joints(goal.claim, goal.scope.context)) is not goal.claim:
        yield from _with_limits(_innermost_and_whole(replace(goal, claim=joints)), known)
    claim = with_chances_as_masses(goal.claim) if {"sum", "chance"} <= goal.claim.ops else goal.claim
    if claim is not goal.claim:
        yield (goal := replace(goal, claim=claim)), ()
    parts = list(terms.subterms(claim))
    masses = [part for part in parts if mass_of(part)]
    bound = goal.scope.bound.union(*(x.args[1].free for x in parts if x.op == "AsFunction"))
    has_masses = bool(masses) and all(bound.isdisjoint(x.free) for x in masses)
    has_entropies = any(information_in(x, goal.scope.context) for x in parts)
    if has_masses and (found := _by_means(goal, known)):
        yield found
    for theory in [_by_entropies] * has_entropies + [_by_ratios] * has_masses:
        for form in _innermost_and_whole(goal):
            yield from theory(form, known)


def _innermost_and_whole(goal: Goal) -> list[Goal]:
    return [*list(inner_goals(goal))[-1:], goal]


def _with_limits(forms: Iterable[Goal], known: Knowledge) -> Iterator[Restated]:
    for form in forms:
        yield form, tuple(limiting(known.rules, [form.phrase], form.scope, known))


def _by_draws(goal: Goal, known: Knowledge) -> Iterator[Restated]:
    (written,), context = explicit([goal.claim], goal.scope.context)
    claim, signs = with_unions(with_means_merged(written)), dict[str, Instance]()
    goal = replace(goal, scope=goal.scope._replace(context=context))
    if "sum" in claim.ops:
        noise, signs = _signs(goal, known)
        claim = without_signs(claim, noise, signs.keys() - noise, context)
    if claim is not written:
        rewrites = [x for name, x in signs.items() if name in written.free]
        whole = replace(goal, claim=claim, rewrites=(*goal.rewrites, *rewrites))
        # A letter that a mean bound is free now, and what is said of the free one must not reach inside.
        was_bound = not goal.claim.ops.isdisjoint(phrases.MEANS & phrases.BINDERS)
        yield from _with_limits([whole] if was_bound else _innermost_and_whole(whole), known)


def _signs(goal: Goal, known: Knowledge) -> tuple[set[str], dict[str, Instance]]:
    """The letters for independent fair signs; and for each letter that is 1 or -1, what says so."""
    stated = [x for x in _as_they_are(goal, known) if not x.rule.is_asserted]
    draws = [(x, x.phrase.args[1]) for x in stated if x.phrase.op == r"\sim"]
    fair = [x for x, law in draws if (named_law(law) or law).op == "Rademacher"]
    memberships = (x for x in stated if x.phrase.op == r"\in")
    listed = (x for x in memberships if {*listed_values(x.phrase.args[1])} == {ONE, -ONE})
    whole = [x for x in (*fair, *listed) if x.phrase.args[0].op in ("variable", "sequence") or x.rule.general]
    apart = (y for x in stated if x.phrase.op == "independent" for y in x.phrase.args)
    independent = heads(Term("list", *apart))
    noise = {name for x in whole if x in fair for name in heads(x.phrase.args[0]) & independent}
    return noise, {name: x for x in whole for name in heads(x.phrase.args[0])}


def _by_laws(goal: Goal, known: Knowledge) -> Iterator[Restated]:
    own = {x.args[0].name for x in terms.subterms(goal.claim) if is_divergence(x)}
    defined = [rule for rule in known.rules if rule.subject in own]
    goal = rewriting.unfolded(goal, rewriting.equations_of(defined), known)
    if any(rule.subject in goal.claim.free for rule in defined):
        return
    claim, facts = as_totals(goal.claim, goal.scope.context)
    if claim is not goal.claim:
        claim, *facts = by_joints(Term("list", claim, *facts), goal.scope.context).args
        yield from _with_limits(_innermost_and_whole(_with_facts(replace(goal, claim=claim), facts)), known)


def _by_entropies(goal: Goal, known: Knowledge) -> Iterator[Restated]:
    context = goal.scope.context
    entropies = Entropies(goal.claim, known.rules, context)
    read = partial(entropies.read, bound=_variables_bound(goal))
    if not entropies.applies or (claim := read(goal.claim)) is goal.claim:
        return
    offers = [
        x._replace(phrase=read(x.phrase)) for x in limiting(known.rules, [goal.phrase], goal.scope, known)
    ]
    offers = [x for x in offers if not x.phrase.free.isdisjoint(claim.free)]
    for instance in _as_they_are(goal, known):
        stated, letters = instance.phrase, {x.letter for x in entropies.pieces}
        if groups := _independence(instance, context):
            if {x.letter for group in groups for x in group} <= letters:
                offers.append(Offer(instance, entropies.independence(*groups)))
        elif stated.op == "independent" and (family := _family(instance, context)):
            offers += [Offer(instance, x) for x in entropies.additivity(family)]
    facts = [*entropies.inequalities(), *entropies.along_runs()]
    yield _with_facts(replace(goal, claim=claim), facts), tuple(offers)
    earlier = [x for x in _as_they_are(goal, known) if x.rule.is_asserted and entropies.covers(x.phrase)]
    if more := [Offer(x, read(x.phrase)) for x in earlier[:_MOST_OFFERS]]:
        facts = [*entropies.inequalities(), *entropies.along_runs()]
        yield _with_facts(replace(goal, claim=claim), facts), (*offers, *more)


def _variables_bound(goal: Goal) -> frozenset[str]:
    return frozenset(name for name in goal.scope.bound if phrases.letter_of(name).isupper())


def _by_ratios(goal: Goal, known: Knowledge) -> Iterator[Restated]:
    claim, offers = as_ratios(goal.claim), list[Offer]()
    for instance in _as_they_are(goal, known):
        groups = _independence(instance, goal.scope.context)
        if groups and not any(x.shape for group in groups for x in group):
            if product := factorised(claim, *([x.letter for x in group] for group in groups)):
                offers.append(Offer(instance, product))
        elif instance.phrase.op == "Eq" and not instance.rule.is_definition and not instance.rule.is_asserted:
            ratios = as_ratios(instance.phrase)
            offers += [Offer(instance, ratios)] * (ratios is not instance.phrase)
    if claim is not goal.claim or offers:
        yield replace(goal, claim=claim), tuple(offers[:_MOST_OFFERS])


def _by_means(goal: Goal, known: Knowledge) -> Restated | None:
    context = goal.scope.context
    entropies, averages = Entropies(goal.claim, known.rules, context), Averages(context)
    claim = entropies.read(goal.claim) if entropies.applies else goal.claim
    claim = averages.read(claim)
    if entropies.applies and (surprises := entropies.as_means(goal.claim)):
        claim = terms.substitute(claim, {name: averages.surprise(*x) for name, x in surprises.items()})
    if not averages.variables:
        return None
    claim = averages.finished(claim)
    held = Term("list", *(x for x in terms.subterms(goal.claim) if x.op in phrases.MEANS)).free
    fixed = functions_in(claim, context).union(x for x in claim.free - held if not context.of(x).random)
    symbols = {name: replace(context.of(name), random=False) for name in fixed}
    symbols |= dict.fromkeys(averages.variables, Symbol(random=True))
    scope = goal.scope._replace(context=context_with(context, symbols))
    return _with_facts(replace(goal, claim=claim, scope=scope), averages.positive(claim)), ()


def _with_facts(goal: Goal, facts: Iterable[Term]) -> Goal:
    return goal.entering(Binder("for all", (), terms.conjunction(*dict.fromkeys(facts)), TRUE))


def _as_they_are(goal: Goal, known: Knowledge) -> Iterator[Instance]:
    """The premises that hold here with no condition, at their own letters."""
    for rule in known.rules:
        if not rule.phrase.free.isdisjoint(goal.claim.free) and not rule.is_definition:
            instance = known.instance(rule, {}, goal.scope)
            if instance and not instance.guards:
                yield instance


def _independence(instance: Instance, context: Context) -> Independence | None:
    r"""What "X and Y are independent" says, and the second link of X \to Y \to Z."""
    stated, sources = instance.phrase, instance.rule.premise.sources
    before = sources[0].previous.phrase if len(sources) == 1 and sources[0].previous else None
    if stated.op == r"\to" and before and before.op == r"\to" and before.args[1] is stated.args[0]:
        first, middle, last = (pieces_in(x, context) for x in (before.args[0], *stated.args))
        return (first, last, middle) if first and middle and last else None
    parts = [x for arg in stated.args for x in members(arg)] if stated.op in ("independent", r"\perp") else []
    if len(parts) == 2 and all(x.op == "variable" for x in parts):
        one, other = (pieces_in(x, context) for x in parts)
        return (one, other, ()) if one and other else None
    return None


def _family(instance: Instance, context: Context) -> Piece | None:
    """The run whose members it calls independent."""
    pieces = pieces_in(Term("list", *instance.phrase.args), context) or []
    return pieces[0] if len(pieces) == 1 and is_long(pieces[0]) else None
