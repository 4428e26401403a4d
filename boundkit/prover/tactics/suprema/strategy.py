"""Suprema and infima. All is said of suprema, and holds of infima in reverse.

One on the small side of a claim is bounded value by value. One on the large side is at least its values:
those at the places that the goal mentions, or that at a chosen place.
"""

import itertools
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from boundkit.kernel import rules, suprema
from boundkit.kernel.calculus import derivative, smooth
from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.goals import Goal
from boundkit.kernel.language import terms
from boundkit.kernel.language.elaboration import is_existence
from boundkit.kernel.language.terms import Term, relation
from boundkit.prover.tactics import logic, quantifiers, shapes, unknowns
from boundkit.prover.tactics.draft import DEAD_ENDS, Draft, Proof, Solver, Tactic, negation
from boundkit.prover.tactics.points.roots import roots
from boundkit.prover.tactics.suprema.instances import extremes_in, is_finite, with_attained, with_instances
from boundkit.prover.tactics.suprema.places import MOST_TRIES, Parameter

_COMPARISONS = (*terms.INEQUALITIES, "Eq")
_MOST_PRUNED = 12  # leaving out the needless ones of more instances would take longer than the proof


def solve(draft: Draft) -> Proof:
    claim = draft.goal.claim
    if claim.text in draft.goal.context.texts:
        return draft.arithmetic(0)
    if claim.op in ("And", "ForAll", "ForAllReal", "ITE"):
        require(bool(claim.ops & terms.EXTREMES), "each part gets its turn")
        return _each(draft)
    if claim.op == "Not" and claim.args[0].op in terms.INEQUALITIES:
        return draft.have(negation(claim.args[0]), draft.search).arithmetic(0)
    require(draft.search.depth >= 0, "it is too deep")
    quantifiers.obtain_all(draft)
    draft = with_instances(draft, is_existence)[0]
    if claim.op.startswith("Exists"):
        require(claim.op == "ExistsReal", "the best index will do")
        return _by_denial(draft.defined())
    require(claim.op in (*_COMPARISONS, "Ne"), "it is no relation")
    for extreme in extremes_in(claim) if not draft.goal.defined else ():
        if not _is_defined(draft, extreme):
            draft = _with_existence(extreme, draft)
    if draft.defined().goal.context.entails(claim):
        return draft.arithmetic(0)
    if extremes_in(claim) and logic.substituted(draft):
        return draft.close(draft.search)
    return draft.first(_tactics(draft))


def _tactics(draft: Draft) -> Iterator[Tactic]:
    claim = draft.goal.claim
    extremes = extremes_in(claim) if claim.op in _COMPARISONS else []
    if extremes and claim.op == "Eq":
        yield lambda rest: rest.finish("split", rest.search)
        return
    if extremes and any(atom.op == "Abs" and atom.ops & terms.EXTREMES for atom in draft.gap.atoms):
        yield partial(unknowns.by_sizes, terms.EXTREMES)
    small = [extreme for extreme in extremes if _direction(draft, claim, extreme) < 0]
    general = [fact for fact in draft.goal.assumed if fact.op in terms.QUANTIFIERS and not is_existence(fact)]
    # One that bounds its own values, as at the fixed point of a contraction.
    recursive = [extreme for extreme in extremes if any(extreme in terms.subterms(fact) for fact in general)]
    if recursive:
        yield lambda rest: _with_known_bounds(rest, recursive).arithmetic()
    yield from (partial(_as_small, extreme) for extreme in small[:1])
    formulas = [extreme for extreme in extremes if extreme not in small and _is_free(extreme)]
    yield from (partial(_at_best_place, extreme) for extreme in formulas)
    if formulas and claim.ops.isdisjoint({"call", "entry"}):
        yield from (logic.edges, partial(_in_the_limit, formulas[0]))
    yield partial(_by_instances, [extreme for extreme in extremes if extreme not in small])


def _by_instances(others: list[Term], draft: Draft) -> Proof:
    """The instances may also show on which side the other suprema are."""
    for extreme in dict.fromkeys(_lower_bounds(draft, finite=True).values()):
        with_attained(draft, extreme)
    claim, (full, hints) = draft.goal.claim, with_instances(draft)
    if not full.goal.context.entails(claim, 1):  # they may give the sign of a factor
        full, hints = with_instances(draft := _with_known_bounds(draft, extremes_in(claim)))
    if full.goal.context.entails(claim, 1):
        return quantifiers.with_fewest(hints, draft) if len(hints) <= _MOST_PRUNED else full.arithmetic()
    unspent = (extreme for extreme in others if extreme not in draft.search.spent)
    small = (e for e in unspent if _direction(full, claim, e) <= (0 if is_finite(e) else -1))
    tactics: list[Tactic] = [partial(_as_small, extreme) for extreme in small]
    for extreme in (extreme for extreme in others if extreme.args[0].ops & terms.EXTREMES):
        facts = (fact for fact in full.goal.context.facts[::-1] if fact.op == suprema.side(extreme))
        values = [fact.args[0] for fact in facts if fact.args[1].text == extreme.text]
        tactics += [partial(_through_value, extreme, value) for value in values[:2]]
    tactics += [partial(_less_assumption, fact) for fact in _lower_bounds(full)]
    if hints and claim.op in _COMPARISONS and not claim.ops & shapes.BIG:
        tactics += [unknowns.as_numbers] * (not shapes.is_algebraic(full.gap))
    return full.first(tactics + [lambda rest: rest.close(rest.search.plainly)] * bool(hints))


def _through_value(extreme: Term, value: Term, draft: Draft) -> Proof:
    """A value that is a supremum itself may have to be bounded in turn."""
    return _by_monotony(draft.have(_with_value(draft, extreme, value)))


def _each(draft: Draft, solver: Solver | None = None) -> Proof:
    """Go inside a claim about all values, with no trial of other tactics on the way."""
    claim = draft.goal.claim
    if claim.op == "ForAllReal":
        draft.step("introduce", variable=draft.fresh(claim.args[1].name))
    if draft.goal.claim.op in ("And", "ForAll", "ITE"):
        return draft.finish("split", solver or draft.search)
    return draft.close(solver or draft.search)


def _is_free(extreme: Term) -> bool:
    """Whether its variable stands in a formula, and not only as an argument."""

    def stands_out(term: Term) -> bool:
        return term is extreme.args[1] or (not term.name and any(map(stands_out, term.args)))

    return stands_out(extreme.args[0].args[1] if extreme.op in terms.REAL_EXTREMES else extreme.args[0])


def _is_defined(draft: Draft, extreme: Term) -> bool:
    with suppress(Rejected):
        draft.goal.context.require_defined(extreme)
        return True
    return is_finite(extreme)  # the kernel names what else that needs


def _gap_in(draft: Draft, statement: Term, extreme: Term) -> tuple[Term, Term]:
    """The gap of a relation with a new variable for the supremum, and that variable."""
    y, atom = draft.fresh("y", statement), draft.normal(extreme).term
    same = (other for other in extremes_in(statement) if draft.normal(other).term is atom)
    return shapes.replaced(rules.gap(statement)[0], dict.fromkeys(same, y)), y


def _direction(draft: Draft, statement: Term, extreme: Term) -> int:
    """-1 if the supremum is on the small side, 1 if it is on the large one, and 0 if that is not known."""
    with suppress(*DEAD_ENDS):
        gap, y = _gap_in(draft, statement, extreme)
        slope = terms.substitute(derivative(smooth(gap, y.name), y.name), {y.name: extreme})
        sign = 1 if suprema.side(extreme) == "<=" else -1
        return sign * next((side for side in (sign, -sign) if draft.knows(side * slope, ">=")), 0)
    return 0


def _levels(draft: Draft, extreme: Term) -> list[Term]:
    """The values of the supremum at which the claim would be tight."""
    claim = draft.goal.claim
    found = roots(draft.algebra, *_gap_in(draft, claim, extreme)) if claim.op in _COMPARISONS else []
    as_written = {draft.normal(other).term: other for other in extremes_in(claim)}
    return [shapes.replaced(level, as_written) for level in found]


def _with_value(draft: Draft, extreme: Term, value: Term) -> Term:
    return shapes.replaced(draft.goal.claim, {extreme: value})


def _apart(draft: Draft) -> Proof:
    """The tactics for formulas go by samples, which no fact about a supremum lets them draw."""
    goal = draft.goal
    if goal.claim.ops & terms.EXTREMES or not any(fact.ops & terms.EXTREMES for fact in goal.context.facts):
        return draft.close(draft.search)
    facts = [fact for fact in goal.assumed if fact.ops.isdisjoint(terms.EXTREMES)]
    fields = {"claim": goal.claim, "assuming": facts, "integers": sorted(goal.context.integers), "values": {}}
    return draft.step("lemma", draft.search, draft.search.aside, **fields).arithmetic(0)


def _with_existence(extreme: Term, draft: Draft) -> Draft:
    """Show that it has a value and a bound. The claim's own bound is best, where that has to hold anyway."""
    parameter, claim, levels = Parameter(draft, extreme), draft.goal.claim, _levels(draft, extreme)
    is_small = claim.op in ("<=", ">=", "Eq") and (claim.op == "Eq" or _direction(draft, claim, extreme) < 0)
    own = [level for level in levels if is_small and not extremes_in(level)]
    likely = filter(
        partial(parameter.seems_a_bound, parameter.value), itertools.chain(own, parameter.bounds(levels))
    )
    places = parameter.plain_places() or parameter.good_places([])
    require(bool(places), "no place in its range was found")

    def attempt(bound: Term, rest: Draft) -> Draft:
        solver = rest.by_undefined(_apart)
        return rest.step("supremum_exists", solver, solver, term=extreme, at=places[0], bound=bound)

    return draft.first(partial(attempt, bound) for bound in itertools.islice(likely, MOST_TRIES))


def _as_small(extreme: Term, draft: Draft) -> Proof:
    claim = draft.goal.claim
    if is_finite(extreme):
        require(extreme not in draft.search.spent, "it was attained before")
        is_small, value = _direction(draft, claim, extreme) < 0, with_attained(draft, extreme)
        return (draft.step("rewrite", old=extreme, new=value) if is_small else draft).close(draft.search)
    line = shapes.linear_in(draft.gap, draft.normal(extreme).term)
    if line and not draft.knows(line[0], "Ne"):
        factor = line[0].term
        cancelled = draft.by(lambda rest: rest.have(relation(line[1].term, rest.op, 0)).arithmetic())
        return draft.cases(relation(factor, "Ne", 0), draft.by(partial(_as_small, extreme)), cancelled)
    bounds: Iterator[Term] = iter(levels := _levels(draft, extreme))
    if len(claim.op) == 1:
        require(_is_free(extreme), "a strict bound on each value is not enough")
        parameter = Parameter(draft, extreme)
        bounds = (b for b in parameter.bounds(levels) if parameter.seems_true(_with_value(draft, extreme, b)))
    return draft.first(partial(_below, extreme, bound) for bound in itertools.islice(bounds, 2))


def _below(extreme: Term, bound: Term, draft: Draft) -> Proof:
    steps, (each, rest) = draft.apply("supremum_is_least", {"term": extreme, "bound": bound})
    ending = _by_monotony(Draft(rest, draft.search))
    solver = _apart if _is_free(extreme) else _each
    return draft.steps + steps + solver(Draft(each, draft.search)) + ending


def _by_monotony(draft: Draft) -> Proof:
    def with_signs(rest: Draft) -> Proof:
        return with_instances(rest)[0].first([Draft.arithmetic, unknowns.as_numbers])

    return draft.first([partial(Draft.arithmetic, effort=0), unknowns.as_numbers, with_signs])


def _with_place(extreme: Term, place: Term, draft: Draft) -> Draft:
    """The latest fact becomes that the value there is at most the supremum."""
    draft.have(suprema.value_at(extreme, place)[0], draft.by_undefined(_apart))
    fact = draft.step("supremum_bounds", term=extreme).latest
    fact = draft.step("instance", fact=fact, at=place).latest
    return quantifiers.open_guard(draft, fact) if fact.op == "ITE" else draft


def _at_best_place(extreme: Term, draft: Draft) -> Proof:
    parameter = Parameter(draft, extreme)
    levels = [level for level in _levels(draft, extreme) if not extremes_in(level)]

    def there(place: Term) -> Term:
        return _with_value(draft, extreme, parameter.at(parameter.value, place))

    def attempt(place: Term, rest: Draft) -> Proof:
        rest.have(parameter.at(parameter.condition, place), rest.by_undefined(_apart))
        rest.have(there(place), rest.by_undefined(_apart))
        return _by_monotony(_with_place(extreme, place, rest))

    places = parameter.that_suffice(partial(_with_value, draft, extreme), levels)
    return draft.first(partial(attempt, place) for place in places)


def _in_the_limit(extreme: Term, draft: Draft) -> Proof:
    """No place may be good enough. But if the claim failed, one could go half the way to the supremum."""
    parameter, levels = Parameter(draft, extreme), _levels(draft, extreme)
    places = [place for level in levels for place in parameter.roots(parameter.value - (level + extreme) / 2)]

    def absurd(place: Term, rest: Draft) -> Proof:
        for plain in parameter.plain_places()[:1]:
            _with_place(extreme, plain, rest)
        rest.have(parameter.at(parameter.condition, place), rest.by(_by_monotony))
        return _by_monotony(_with_place(extreme, place, rest))

    otherwise = draft.by(lambda rest: rest.first(partial(absurd, place) for place in places[:2]))
    return draft.cases(draft.goal.claim, draft.by(Draft.arithmetic), otherwise)


def _lower_bounds(draft: Draft, finite: bool = False) -> dict[Term, Term]:
    """The assumptions that say that a supremum is large, each with that."""
    facts = (f for f in draft.goal.assumed if f.op in terms.INEQUALITIES and f not in draft.search.spent)
    pairs = ((f, e) for f in facts for e in extremes_in(f) if is_finite(e) == finite)
    return {f: e for f, e in pairs if e not in draft.search.spent and _direction(draft, f, e) > 0}


def _less_assumption(fact: Term, draft: Draft) -> Proof:
    """Take a multiple of the assumption away, which puts its supremum on the small side of the claim."""
    given = draft.gap_of(fact)
    lines = ((shapes.linear_in(draft.gap, atom), shapes.linear_in(given, atom)) for atom in given.atoms)
    weights = [own[0] / other[0] for own, other in lines if own and other]
    weight = next((c for c in weights if draft.knows(c, ">=")), 1)
    return draft.use((weight, fact)).close(draft.search)


def _known_bounds(extreme: Term, draft: Draft) -> Iterator[Term]:
    """Those that a fact about all places puts on its values."""
    parameter = Parameter(draft, extreme)
    value = draft.normal(parameter.value)
    general = (fact for fact in draft.goal.context.facts if fact.op in ("ForAll", "ForAllReal"))
    for fact in (fact for fact in general if not is_existence(fact)):
        parts = terms.subterms(terms.instance(fact, parameter.x))
        for part in (part for part in parts if part.op in _COMPARISONS and parameter.x.name in part.free):
            for atom in (atom for atom in value.atoms if parameter.x.name in atom.free):
                if root := shapes.root_in(draft.gap_of(part), atom):
                    bound = draft.normal(shapes.replaced(value.term, {atom: root.term})).term
                    if bound.free <= draft.goal.names and bound is not draft.normal(extreme).term:
                        yield bound


def _with_known_bounds(draft: Draft, extremes: list[Term]) -> Draft:
    def plainly(rest: Draft) -> Proof:
        full, hints = with_instances(rest.defined())
        require(full.goal.context.entails(rest.goal.claim, 1), "it is no bound")
        return quantifiers.with_fewest(hints, rest)

    each = draft.by(lambda rest: _each(rest, rest.by(plainly)))
    for extreme in (extreme for extreme in extremes if not is_finite(extreme)):
        for bound in itertools.islice(dict.fromkeys(_known_bounds(extreme, draft)), MOST_TRIES):
            if relation(extreme, suprema.side(extreme), bound).text not in draft.goal.context.texts:
                with suppress(Rejected):
                    draft = draft.copy().step("supremum_is_least", each, term=extreme, bound=bound)
    return draft


def _by_denial(draft: Draft) -> Proof:
    """If no place met the claim, that would bound a supremum too well."""
    claim, denial = draft.goal.claim, Term("Not", draft.goal.claim)
    body, x, *ends = claim.args
    each = (
        Term("ITE", body.args[0], negation(body.args[1]), terms.TRUE) if body.op == "ITE" else negation(body)
    )

    def turned(goal: Goal) -> Proof:
        inside = Draft(goal, draft.search).defined()
        denied, place = inside.step("deny", fact=denial).latest, inside.fresh(x.name)
        return (
            inside.step("introduce", variable=place)
            .step("instance", fact=denied, at=place)
            .finish("congruence")
        )

    def absurd(rest: Draft) -> Proof:
        rest.have(Term(claim.op.replace("Exists", "ForAll"), each, x, *ends), turned)
        extremes = extremes_in(body, *draft.goal.assumed, *body.args[1:2])
        return _with_known_bounds(rest, extremes).arithmetic()

    return draft.cases(claim, draft.by(Draft.arithmetic), draft.by(absurd), otherwise=denial)
