"""Tail bounds, by Chernoff's method and by the proved inequalities."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.goals import Goal
from boundkit.kernel.language import terms
from boundkit.kernel.language.elaboration import is_existence
from boundkit.kernel.language.probability import mean
from boundkit.kernel.language.terms import ONE, Lambda, Term, indicator, relation, substitute
from boundkit.prover.tactics import logic, shapes
from boundkit.prover.tactics.draft import Draft, Proof, Tactic, negation
from boundkit.prover.tactics.instantiation import with_instance
from boundkit.prover.tactics.points.sampling import confirmed, plausible, samples
from boundkit.prover.tactics.probability import forms
from boundkit.prover.tactics.probability.abstraction import limits_of
from boundkit.prover.tactics.probability.averaging import Scope
from boundkit.prover.tactics.probability.indices import instantiate
from boundkit.prover.tactics.probability.reduction import Reduction
from boundkit.prover.tactics.probability.tails import tail_theorems
from boundkit.prover.tactics.probability.tails.tail_events import Tail, averaged, by_inclusion
from boundkit.prover.tactics.probability.tails.tail_theorems import Instance, Method
from boundkit.prover.tactics.strategy import Search
from boundkit.prover.tactics.unknowns import Numbers

SCALAR_DEPTH = 6
type Bounded = Callable[[Term, Term, Draft], Proof]


def may_apply(goal: Goal) -> bool:
    """Whether the claim has one probability, and the facts have what some theorem needs.

    A bound with letters is worth the work only if there is an exponential or a logarithm about.
    """
    chances = [part for part in forms.means_in(goal.claim) if terms.is_indicator(part.args[0].args[0])]
    whole = terms.conjunction(goal.claim, *goal.assumed)
    if goal.claim.op not in terms.INEQUALITIES or len(chances) != 1:
        return False
    if not shapes.replaced(goal.claim, {chances[0]: ONE}).free and "IndependentEntries" in whole.ops:
        return True
    has_theorem = not whole.ops.isdisjoint(("IndependentEntries", "HasLaw", "ForAllReal"))
    return has_theorem and shapes.is_transcendental(whole)


def tail_bounds(draft: Draft) -> Proof:
    """The claim says that a tail, or a union of tails, is unlikely."""
    require(may_apply(draft.goal), "it is no tail bound")
    return _as_unlikely(_bounded, draft)


def by_shares(draft: Draft) -> Proof:
    """The union bound, where any tactic may show that each event has at most its share."""
    claim = draft.goal.claim
    is_one_union = (
        len(forms.means_in(claim)) == 1 and claim.ops & {"Exists", "ForAll"} and "Sum" not in claim.ops
    )
    require(claim.op in terms.INEQUALITIES and bool(is_one_union), "it is no union")

    def united(event: Term, bound: Term, rest: Draft) -> Proof:
        require(event.op == "Exists", "it is no union")
        shares = _shares(rest, event, bound)
        return rest.first(partial(_over_a_class, event, share, Draft.close) for share in shares)

    return _as_unlikely(united, draft)


def _as_unlikely(bounded: Bounded, draft: Draft) -> Proof:
    scope, gap = Scope(instantiate(draft).defined()), draft.gap
    chance = next(
        (atom for atom in gap.atoms if atom.op == "MeanOf" and terms.is_indicator(scope.body(atom))), ONE
    )
    if (line := shapes.linear_in(gap, chance)) is None:
        raise Rejected("it is not linear in a probability")
    event, bound = scope.body(chance).args[0], (-line[1] / line[0]).term
    if not draft.knows(line[0], "<"):
        require(draft.knows(line[0], ">"), "the probability's weight has no sign")
        parts = [(ONE, indicator(event)), (ONE, indicator(event := _denial(event)))]
        averaged(draft, parts, -ONE, "Eq")
        bound = draft.normal(1 - bound).term
    elif event.op == "Not":
        by_inclusion(draft, event, event := _denial(event.args[0]))
    op = "<" if draft.op == ">" else "<="
    claim = relation(_chance(draft, event), op, bound)
    return draft.have(claim, draft.by(partial(bounded, event, bound))).arithmetic()


def _denial(event: Term) -> Term:
    if event.op in ("ForAll", "Exists"):
        return Term("Exists" if event.op == "ForAll" else "ForAll", _denial(event.args[0]), *event.args[1:])
    return negation(event)


def _chance(draft: Draft, event: Term) -> Term:
    return mean(indicator(event), draft.fresh("ω"))


def _having(draft: Draft, event: Term, bound: Term, op: str) -> Draft:
    claim = relation(_chance(draft, event), op, bound)
    return draft.have(claim, draft.by(partial(_bounded, event, bound)))


def _bounded(event: Term, bound: Term, draft: Draft) -> Proof:
    """The claim is that the event's probability is below the bound."""
    if event.op == "Exists":
        return draft.first(
            partial(_over_a_class, event, share, None) for share in _shares(draft, event, bound)
        )
    if sides := _alternatives(draft, event):
        return draft.first(partial(_by_sides, event, sides, parts) for parts in _splits(bound, len(sides)))
    draft = _with_plain_sums(draft, event)
    return draft.first(
        partial(_by_method, m, event, bound) for m in tail_theorems.methods(Tail(draft, event))
    )


def _alternatives(draft: Draft, event: Term) -> list[Term]:
    """Events of which one occurs, if it has an Or, an absolute value or a square."""
    if event.op == "Or":
        return list(event.args)
    scope = Scope(draft)
    require(event.op in terms.INEQUALITIES, "it is no tail")
    small, large = terms.ordered(event)
    if large.op == "**" and large.args[1].value == 2 and scope.varies(large) and not scope.varies(small):
        return [relation(sign * large.args[0], ">=", Term("sqrt", small)) for sign in (1, -1)]
    sizes = [part for part in forms.outside_binders(large) if part.op == "Abs" and scope.varies(part)]
    return [shapes.replaced(event, {size: sign * size.args[0]}) for size in sizes[:1] for sign in (1, -1)]


def _splits(bound: Term, count: int) -> Iterator[tuple[Term, ...]]:
    yield (bound / count,) * count
    if bound.op == "+" and len(bound.args) == count:
        yield from itertools.islice(itertools.permutations(bound.args), 6)


def _by_sides(event: Term, sides: list[Term], bounds: tuple[Term, ...], draft: Draft) -> Proof:
    for side, bound in zip(sides, bounds, strict=True):
        _having(draft, side, bound, draft.goal.claim.op)
    return by_inclusion(draft, event, *sides).arithmetic()


def _shares(draft: Draft, event: Term, bound: Term) -> Iterator[Term]:
    """What each member of a class may be allowed: a share weighted as in a sum, or an equal one."""
    _, h, low, high = event.args
    for whole in (
        part for fact in (draft.goal.claim, *draft.goal.assumed) for part in forms.outside_binders(fact)
    ):
        if whole.op == "Sum" and whole.args[2:] == (low, high) and not forms.is_at_outcome(whole):
            line = shapes.linear_in(draft.normal(bound), draft.normal(whole).term)
            yield (line[0].term if line else bound) * terms.instance(whole, h)
    yield bound / (high - low + 1)


def _over_a_class(event: Term, share: Term, tactic: Tactic | None, draft: Draft) -> Proof:
    """The union bound. Each event is a tail, unless there is a tactic for it."""
    _, index, low, high = event.args
    h = draft.fresh(index.name, event)
    each, share = terms.instance(event, h), substitute(share, {index.name: h})

    def for_one(rest: Draft) -> Proof:
        instantiate(rest.step("introduce", variable=h)).defined()
        return tactic(rest) if tactic else _bounded(each, share, rest)

    allowed = relation(_chance(draft, each), "<=", share)
    draft.have(Term("ForAll", allowed, h, low, high), draft.by_undefined(for_one))
    fields = {"index": h, "low": low, "high": high, "compare": "<="}
    parts, potential = ([[-1, share]], terms.ZERO) if h.name in share.free else ([], share * h)
    by_instance = draft.by(lambda rest: instantiate(rest).arithmetic())
    draft.step("termwise", by_instance, sums=[[1, allowed.args[0]], *parts], potential=potential, **fields)
    if parts:
        fixed = shapes.fixed_part(value := draft.normal(share), h)
        sums = [[1, share], [-fixed, value / fixed]]
        draft.step("termwise", by_instance, sums=sums, potential=0, **fields)
    return _with_union_bound(draft, Term("Exists", each, h, low, high)).arithmetic()


def _with_union_bound(draft: Draft, event: Term) -> Draft:
    """As a lemma with a name for each side of a relation, since sums and roots there would slow it down."""
    each, h, low, high = event.args
    outcome, values = draft.fresh("ω"), dict[str, Term | Lambda]()

    def named(part: Term) -> Term:
        if part.is_statement:
            return terms.rebuild(part, named)
        name = terms.fresh_variable("Side", draft.goal.names | values.keys()).name
        values[name] = Lambda(head := Term("call", h, outcome, name=name, indices=1), part)
        return head

    def by_counting(rest: Draft) -> Proof:
        rest.step("average_sum", outcome=outcome, term=count, given=None)
        return averaged(rest, [(ONE, indicator(union)), (-ONE, count)], terms.ZERO, "<=").arithmetic()

    union = Term("Exists", each := named(each), h, low, high)
    count = Term("Sum", indicator(each), h, low, high)
    claim = relation(_chance(draft, union), "<=", Term("Sum", _chance(draft, each), h, low, high))
    general = Goal.start(claim, [], draft.goal.context.integers & claim.free)
    return with_instance(draft, general, draft.by(by_counting), values)


def _with_plain_sums(draft: Draft, event: Term) -> Draft:
    """Relate the means of sums, and the fixed sums that the goal has, to those that a tail's totals have."""
    facts = [fact for fact in draft.goal.assumed if fact.op in terms.RELATIONS and not is_existence(fact)]
    wholes = [event, draft.goal.claim, *facts]
    means = [
        m for whole in wholes for m in forms.means_in(whole) if "Sum" in m.ops and "Piecewise" not in m.ops
    ]
    reduction = Reduction(Scope(draft)).reduce(means)
    tail = Tail(reduction.scope.draft, event)
    parts = (part for whole in (*wholes, *reduction.values.values()) for part in forms.outside_binders(whole))
    for whole in dict.fromkeys(part for part in parts if part.op == "Sum" and not forms.is_at_outcome(part)):
        if whole.args[2:] == (ONE, tail.count):
            with suppress(Rejected):
                tail.total(terms.instance(whole, tail.index), "Eq")
    return tail.draft


def _by_method(method: Method, event: Term, bound: Term, draft: Draft) -> Proof:
    """Nothing is proved until a trial has shown, at samples, that an instance would do."""

    def attempt(place: int, doubtful: list[Term], rest: Draft) -> Proof:
        tail = Tail(rest, event)
        instance = next(itertools.islice(method(tail, bound), place, None), None)
        if instance is None:
            raise Rejected("the trial went another way")
        return _by_instance(event, instance, doubtful, tail.draft)

    def promising() -> Iterator[Tactic]:
        for place, instance in enumerate(method(trial := Tail(draft.copy(), event, is_trial=True), bound)):
            enough, trivial, needs = _conditions(instance, draft.goal.claim)
            needs = [need for need in needs if not draft.goal.context.entails(need)]
            if _seems_true(trial.draft, enough, needs):
                doubtful = [need for need in needs if not _seems_true(trial.draft, need)]
                if all(_seems_true(trial.draft, trivial, [negation(need)]) for need in doubtful):
                    yield partial(attempt, place, doubtful)

    return draft.first(promising())


def _conditions(instance: Instance, claim: Term) -> tuple[Term, Term, list[Term]]:
    """That the theorem's bound is enough; that 1 is; and the theorem's assumptions about numbers."""
    general = instance.theorem.goal
    plain = (fact for fact in general.assumed if fact.ops.isdisjoint(terms.BINDERS))
    needs = [*(substitute(fact, instance.values) for fact in plain), *instance.needs]
    found = substitute(general.claim.args[1], instance.values)
    return relation(found, claim.op, claim.args[1]), relation(1, claim.op, claim.args[1]), needs


def _by_instance(event: Term, instance: Instance, doubtful: list[Term], draft: Draft) -> Proof:
    """Where one of the theorem's conditions fails, the claim must be trivial."""
    enough, trivial, needs = _conditions(instance, draft.goal.claim)

    def by_theorem(needs: list[Term], rest: Draft) -> Proof:
        for count, need in enumerate(needs, 1):
            if not rest.goal.context.entails(need, 1):
                with suppress(Rejected):
                    require(need not in doubtful, "it may fail")
                    rest = _with_numeric(rest.copy(), need)
                    continue
                otherwise = rest.by(lambda other: _with_numeric(other, trivial).arithmetic())
                return rest.cases(need, rest.by(partial(by_theorem, needs[count:])), otherwise)
        rest = instance.theorem.add(instance.prepare(_with_numeric(rest, enough)), instance.values)
        likelier = Scope(rest).body(rest.latest.args[0]).args[0]
        return by_inclusion(rest, event, likelier).arithmetic()

    return by_theorem(needs, draft)


def _seems_true(draft: Draft, claim: Term, given: Sequence[Term] = ()) -> bool:
    """At the samples. If there are none, then perhaps."""
    plain = Draft(Numbers(draft.goal.context.given(*given), [claim]).goal, draft.search)
    while logic.substituted(plain):
        pass
    goal, side = plain.goal, plain.goal.claim.args[0]
    has_value = not samples(goal) or confirmed(goal, relation(side, "<", side + Term("Abs", side) + 1))
    return has_value and plausible(goal)


def _with_numeric(draft: Draft, fact: Term) -> Draft:
    """Prove a fact as one about any numbers."""
    numbers, outer = Numbers(draft.goal.context, [fact]), draft.search
    search = Search(SCALAR_DEPTH, outer.lemmas, takes_turns=True, proved=outer.proved, failed=outer.failed)

    def in_logs(rest: Draft) -> Proof:
        require("exp" in rest.goal.claim.ops, "no logs would help")
        return rest.step("logs").arithmetic()

    def solve(goal: Goal) -> Proof:
        rest = Draft(goal, search).defined()
        return rest.first([partial(Draft.arithmetic, effort=0), in_logs, lambda other: other.close(search)])

    general = numbers.goal
    fields = {"assuming": general.assumed, "integers": sorted(numbers.integers), "values": numbers.values}
    draft.step("lemma", solve, draft.by(Draft.arithmetic), claim=general.claim, **fields)
    return draft.have(fact, draft.by(Draft.arithmetic))


def by_hoeffdings_lemma(draft: Draft) -> Proof:
    """Bound the mean of exp(s*X + c), for a bounded X, where the claim's bound is an exponential too."""
    scope = Scope(draft)
    for atom in (atom for atom in draft.gap.atoms if atom.op == "MeanOf" and "exp" in atom.ops):
        parts = scope.monomials(scope.normal(Term("log", scope.body(atom))))
        rest = parts.pop(ONE).term if ONE in parts else terms.ZERO
        draws = [*parts] * (len(parts) == 1 and all(map(forms.is_draw, parts)))
        ends = [end for x in draws for side in (-1, 1) for end, _ in limits_of(scope.inside, x, side)[:1]]
        if len(ends) == 2 and "exp" in shapes.replaced(draft.gap.term, {atom: ONE}).ops:
            lemma, s = tail_theorems.theorem("hoeffding-lemma"), parts[draws[0]].term
            scale = Term("exp", s * scope.mean(draws[0]) + rest)
            bound = scale * Term("exp", s**2 * (ends[1] - ends[0]) ** 2 / 8)
            enough = shapes.replaced(relation(draft.gap.term, draft.op, 0), {atom: bound})
            draft.have(enough, draft.search.aside)
            values = lemma.values({"X": draws[0], "s": s, "a": ends[0], "b": ends[1]}, scope.outcome)
            centred = scope.body(lemma.add(draft, values).latest.args[0])
            averaged(draft, [(ONE, scope.body(atom)), (-scale, centred)], terms.ZERO, "Eq")
            return draft.have(relation(atom, "<=", bound), draft.by(Draft.arithmetic)).arithmetic()
    raise Rejected("no mean is of a bounded variable's exponential")
