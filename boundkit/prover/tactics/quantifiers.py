"""Statements about all or some real numbers, functions known only through them, and Piecewise."""

import itertools
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial

from boundkit.kernel import rules
from boundkit.kernel.calculus import derivative
from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.goals import Goal
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term, relation
from boundkit.prover.tactics import generalisation, logic, shapes
from boundkit.prover.tactics.draft import Clock, Draft, Proof

MAX_INSTANCES = 130
HALF = terms.number(Fraction(1, 2))
# What is to be added to a goal: a universal fact with values for its variables, that two calls of a
# function are equal, or that a supremum bounds its values.
Hint = tuple[Term, tuple[Term, ...]]


def obtain_all(draft: Draft) -> None:
    """Give a name to each number that a fact says there is."""
    while facts := [
        f for f in draft.goal.context.facts if f.op[:6] == "Exists" and f not in draft.search.spent
    ]:
        draft.step("obtain", fact=facts[0], variable=draft.fresh(facts[0].args[1].name)).spend(facts[0])


def quantified_claim(draft: Draft) -> Proof:
    claim = draft.goal.claim
    if claim.op == "ForAllReal":
        return logic.in_parts(draft)
    if claim.op in ("Exists", "ExistsReal"):
        guesses = (partial(_with_witness, value) for value in itertools.islice(_witnesses(draft), 24))
        return draft.first(itertools.chain([_at_best_index], guesses))
    require(claim.op == "Not" and not claim.ops.isdisjoint(terms.QUANTIFIERS), "no quantifier is denied")
    absurd = draft.by(lambda d: d.have(terms.FALSE).arithmetic(0))
    return draft.cases(claim.args[0], absurd, draft.by(Draft.arithmetic), otherwise=claim)


def _with_witness(value: Term, draft: Draft) -> Proof:
    return draft.step("witness", value=value).close()


def _at_best_index(draft: Draft) -> Proof:
    """The probabilistic method: an average may show that the largest margin is enough."""
    claim, facts = draft.goal.claim, Term("And", *draft.goal.context.facts)
    is_finite = claim.op == "Exists" and not any(map(terms.is_infinite, claim.args[2:]))
    is_averaged = bool((claim.ops | facts.ops) & {"Sum", *terms.EXTREMES})
    require(is_finite and "entry" in claim.ops and is_averaged, "nothing is averaged")
    gaps, ops = zip(*map(rules.gap, terms.conjuncts(claim.args[0])), strict=True)
    best = Term("Supremum", Term("Min", *gaps) if gaps[1:] else gaps[0], *claim.args[1:])
    draft.have(relation(best, min(ops), 0)).step("supremum_is_attained", term=best)
    draft.step("obtain", fact=draft.latest, variable=(index := draft.fresh("j")))
    return draft.step("witness", value=index).arithmetic()


def _witnesses(draft: Draft) -> Iterator[Term]:
    """Where a relation of the claim is tight, between and beside such places, and the goal's own terms."""
    claim = draft.goal.claim
    x = draft.fresh("x")
    parts = [p for p in terms.subterms(terms.instance(claim, x)) if p.free <= draft.goal.names | x.free]
    roots = [limit for limit in claim.args[2:] if not terms.is_infinite(limit)]
    for part in (part for part in parts if part.op in terms.RELATIONS and x.name in part.free):
        with suppress(Rejected):
            gap = draft.normal(part.args[0] - part.args[1])
            square = shapes.root_in(draft.normal(shapes.replaced(gap.term, {x**2: x})), x)
            if line := shapes.root_in(gap, x):
                roots.append(line.term)
            elif square:
                roots += [Term("sqrt", square.term), -Term("sqrt", square.term)]
    found = [*roots, *((a + b) / 2 for a, b in itertools.combinations(roots, 2))]
    found += [root + step for root in roots for step in (1, -1)]
    found += [*_arguments(draft.goal), *_simple_values(draft.goal)]
    if claim.op == "Exists":
        found = [u if draft.goal.context.is_integer(u) else Term("ceiling", u) for u in found]
    return iter(dict.fromkeys(found))


def _plain_statements(goal: Goal) -> list[Term]:
    return [s for s in (goal.claim, *goal.context.facts) if s.op not in terms.QUANTIFIERS]


def calls_in(goal: Goal) -> list[Term]:
    parts = terms.subterms(Term("And", *_plain_statements(goal)))
    return [part for part in parts if part.op == "call" and part.free <= goal.names]


def _arguments(goal: Goal) -> list[Term]:
    return list(dict.fromkeys(arg for call in calls_in(goal) for arg in call.args))


def _simple_values(goal: Goal) -> list[Term]:
    return [*shapes.variables(Term("And", *_plain_statements(goal))), terms.ZERO, terms.ONE, -terms.ONE]


def prefix(fact: Term) -> tuple[list[Term], Term]:
    """The variables of a fact about all reals, under new names, and what it says of them."""
    variables: list[Term] = []
    while fact.op == "ForAllReal":
        variables.append(terms.variable(f"bound {len(variables)}"))
        fact = terms.instance(fact, variables[-1])
    return variables, fact


def hints(goal: Goal, wide: bool) -> list[Hint]:
    """Instances in which a fact's calls become the goal's. With `wide`, at variables and constants too."""
    calls, found = calls_in(goal), list[Hint]()
    facts = [fact for fact in goal.context.facts if fact.op == "ForAllReal"]
    for fact in facts:
        variables, body = prefix(fact)
        choices = [_matching(goal, x, body, calls) for x in variables]
        others = [*_arguments(goal), *_simple_values(goal)]
        choices = [
            list(
                dict.fromkeys(
                    values + others * wide if values else [*_extremes(goal, x, body), HALF, *others]
                )
            )
            for x, values in zip(variables, choices, strict=True)
        ]
        found += ((fact, at) for at in earliest(choices, MAX_INSTANCES // len(facts)))
    return found


def earliest[Item](choices: Sequence[Sequence[Item]], count: int) -> list[tuple[Item, ...]]:
    """So many ways to take one from each list, those that stay near the fronts first."""
    ranked: list[tuple[int, tuple[Item, ...]]] = [(0, ())]
    for options in choices:
        longer = [
            (rank + place, (*chosen, item)) for rank, chosen in ranked for place, item in enumerate(options)
        ]
        ranked = sorted(longer, key=lambda pair: pair[0])[:count]
    return [chosen for _, chosen in ranked]


def _extremes(goal: Goal, x: Term, body: Term) -> list[Term]:
    """Where a relation of the body is tight or its gap is level, and midway between such places."""
    found = []
    for part in (part for part in terms.subterms(body) if part.op in terms.RELATIONS and x.name in part.free):
        gap = part.args[0] - part.args[1]
        for form in (lambda u: u, partial(derivative, x=x.name)):
            with suppress(Rejected):
                root = shapes.root_in(goal.context.algebra.normal(form(gap)), x)
                found += [root.term] if root and root.term.free <= goal.names else []
    return [*found, *((a + b) / 2 for a, b in itertools.combinations(found[:4], 2))]


def _matching(goal: Goal, x: Term, body: Term, calls: list[Term]) -> list[Term]:
    found = []
    for pattern, call in itertools.product((p for p in terms.subterms(body) if p.op == "call"), calls):
        for general, given in zip(pattern.args, call.args, strict=True) if pattern.name == call.name else ():
            with suppress(Rejected):
                root = shapes.root_in(goal.context.algebra.normal(general - given), x)
                found += (
                    [given if general is x else root.term] if root and root.term.free <= goal.names else []
                )
    return found


def congruences(goal: Goal) -> list[Hint]:
    """That equal arguments give equal values, for each two calls whose arguments may be equal."""
    pairs = ((a, b) for a, b in itertools.combinations(calls_in(goal)[:12], 2) if a.name == b.name)
    equal = (
        (a, b, terms.conjunction(*map(partial(Term, "Eq"), a.args, b.args, strict=False))) for a, b in pairs
    )
    return [(Term("Implies", same, relation(a, "Eq", b)), ()) for a, b, same in equal]


def _add(draft: Draft, hint: Hint) -> None:
    fact, values = hint
    if fact.op in terms.EXTREMES:
        draft.step("supremum_bounds", term=fact)
    elif not values:
        draft.have(fact, lambda goal: Draft(goal, draft.search).defined().finish("congruence"))
    for value in values:
        fact = draft.step("instance", fact=fact, at=value).latest
    if fact.op == "ITE" and draft.goal.context.entails(fact.args[0]):
        open_guard(draft, fact)


def open_guard(draft: Draft, fact: Term) -> Draft:
    """With a number put in, a fact's text may read back as another term, which `branch` would not find."""
    with suppress(Rejected):
        return draft.step("branch", choice=fact, taken=True)
    return draft.have(fact.args[0]).have(fact.args[1], draft.by(lambda rest: rest.finish("congruence")))


def with_hints(chosen: list[Hint], draft: Draft) -> tuple[Draft, list[Hint]]:
    draft, added = draft.copy(), list[Hint]()
    for hint in chosen:
        with suppress(Rejected):
            _add(trial := draft.copy(), hint)
            draft, added = trial, [*added, hint]
    return draft, added


def _is_closed_by(chosen: list[Hint], draft: Draft) -> bool:
    goal = with_hints(chosen, draft)[0].goal
    return goal.context.entails(goal.claim, 1)


def with_fewest(chosen: list[Hint], draft: Draft) -> Proof:
    """The hints give the claim. Leave out halves, quarters and so on, while it still follows."""
    size = len(chosen)
    while size:
        start = 0
        while start < len(chosen):
            Clock.check()
            rest = chosen[:start] + chosen[start + size :]
            chosen, start = (rest, start) if _is_closed_by(rest, draft) else (chosen, start + size)
        size //= 2
    return with_hints(chosen, draft)[0].arithmetic()


def by_instances(draft: Draft) -> Proof:
    """Use the facts about all reals at the places that the goal mentions, and then at further ones."""
    goal, first = draft.goal, hints(draft.goal, wide=False)

    def rounds() -> Iterator[list[Hint]]:
        yield first
        yield first + congruences(after := with_hints(first, draft)[0].goal)
        yield first + hints(after, wide=False)
        yield hints(goal, wide=True) + congruences(goal)

    for chosen in rounds():
        if chosen and _is_closed_by(chosen := list(dict.fromkeys(chosen)), draft):
            return with_fewest(chosen, draft)
    raise Rejected("no instances give the claim")


def with_proved_guards(draft: Draft) -> Proof:
    """An instance may need a premise that z3 cannot see, such as log(1 + x) <= x. Prove those first."""
    opened = with_hints(hints(draft.goal, wide=False)[:16], draft)[0].goal.context
    guards = dict.fromkeys(fact.args[0] for fact in opened.facts if fact.op in ("ITE", "Implies"))
    plain = [fact for fact in draft.goal.assumed if fact.ops.isdisjoint({"call", *terms.QUANTIFIERS})]
    before = draft.goal
    for guard in (guard for guard in guards if shapes.is_transcendental(guard) and "call" not in guard.ops):
        with suppress(Rejected):
            draft = draft.copy().have(
                guard, draft.by(lambda d: d.restart(d.goal.claim, plain, {}, d.search.deeper))
            )
    require(draft.goal is not before, "no premise was proved")
    return by_instances(draft)


def as_numbers(draft: Draft) -> Proof:
    """Use the facts at the places that the goal mentions, and go on with a variable for each call."""
    require(not draft.gap.term.ops & shapes.BIG, "a sum has calls of its own")
    draft = with_hints(hints(draft.goal, wide=False)[:16], draft)[0]
    draft.spend(*(fact for fact in draft.goal.context.facts if fact.op == "ITE"))
    atoms = shapes.all_atoms(draft.goal.context, draft.gap)
    known = (draft.normal(call).term for call in calls_in(draft.goal) if call not in atoms)
    return generalisation.generalise(
        draft, list(dict.fromkeys(a for a in (*atoms, *known) if a.op == "call"))
    )


def choices(draft: Draft) -> Proof:
    """Go by cases on the condition of a Piecewise, in the claim or in an assumption."""
    statements = Term("And", draft.goal.claim, *draft.goal.context.facts)
    found = (part for part in terms.subterms(statements, under_binders=False) if part.op == "Piecewise")
    choice = next((part for part in found if part not in draft.search.spent), None)
    if choice is None:
        raise Rejected("no choice is left")

    def take(taken: bool, case: Draft) -> Proof:
        case.step("branch", choice=choice, taken=taken).spend(choice)
        return case.step("rewrite", old=choice, new=choice.args[2 - taken]).close(case.search)

    return draft.cases(choice.args[0], draft.by(partial(take, True)), draft.by(partial(take, False)))
