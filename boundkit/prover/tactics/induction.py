"""Induction on a difference or a ratio, from any base."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from flint import fmpq

from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term, relation, substitute
from boundkit.kernel.rational import Monomial, Rational
from boundkit.prover.tactics import analysis, families, generalisation, logic, quantifiers, shapes
from boundkit.prover.tactics.draft import Draft, Proof, negation
from boundkit.prover.tactics.points.sampling import (
    first_of_tail,
    plausible,
    rational,
    sign_at,
    signs_seen,
    value_at,
)
from boundkit.prover.tactics.shapes import BIG, DISCRETE, limits_of
from boundkit.prover.tactics.sums import closed_forms, ranges


def counters(draft: Draft) -> list[Term]:
    """The integers that stand in an exponent, a factorial or a limit, those that bound a range first."""
    ranks: dict[str, int] = {}
    for part in terms.subterms(draft.gap.term):
        places = (
            part.args[2:]
            if part.op in BIG
            else part.args
            if part.op in DISCRETE | {"exp", "entry", "call"}
            else ()
        )
        for name in (name for place in places or part.args[1:] * (part.op == "**") for name in place.free):
            ranks[name] = ranks.get(name, 0) + (10 if part.op in BIG else 1)
        if part.op in BIG:
            for name in part.args[0].free:
                ranks[name] = ranks.get(name, 0) - 8
    names = sorted(ranks.keys() & draft.goal.context.integers & draft.goal.claim.free)
    return [terms.variable(name) for name in sorted(names, key=lambda n: -ranks[n])]


def induction(draft: Draft) -> Proof:
    moves = [(n, side) for side in (-1, 1) for n in counters(draft) if limits_of(draft.goal.context, n, side)]
    return draft.first(partial(induct, n, side) for n, side in moves)


def on_products(draft: Draft) -> Proof:
    """No rule multiplies relations as `termwise` adds them, so products are compared one factor at a time."""
    require(any(atom.op == "Product" for atom in draft.gap.atoms), "no product")
    require(len(analysis.grouped_products(draft.gap)) == 2, "not two products")
    return induction(draft)


def on_recurrence(draft: Draft) -> Proof:
    """Without sums, an induction over entries needs an assumption that links two entries of a family."""
    universal = (fact for fact in draft.goal.assumed if fact.op in ("ForAll", "ForAllReal"))
    named = (
        [part.name for part in terms.subterms(fact) if part.op in ("entry", "call")] for fact in universal
    )
    require(any(len(set(names)) < len(names) for names in named), "no recurrence")
    return induction(draft)


def on_named_variable(draft: Draft) -> Proof:
    n = terms.variable(draft.search.induction or "")
    require(n.name in draft.goal.claim.free, "the claim does not depend on it")
    draft.search = replace(draft.search, induction=None)
    return draft.first(partial(induct, n, side) for side in (-1, 1) if limits_of(draft.goal.context, n, side))


def turning_points(draft: Draft) -> Proof:
    """Cut the range of an integer where the gap stops falling, or after its first values."""
    require(not draft.gap.term.ops & BIG, "it has sums or products")
    for n in counters(draft):
        change = draft.gap - draft.normal(substitute(draft.gap.term, {n.name: n - 1}))
        for factor in shapes.factors(change * change.denominator):
            root = shapes.root_in(factor, n)
            if root and shapes.is_algebraic(root) and len(signs_seen(draft.goal, factor.term)) == 2:
                cut = relation(n, "<=", draft.algebra.floor(root).term)
                return draft.cases(cut, draft.search.deeper, draft.search.deeper)
    raise Rejected("no turning point")


def later_starts(draft: Draft) -> Proof:
    """With a second parameter, the step may fail for the first value or two."""
    require(len(draft.gap.term.free) > 1 and draft.op != "Eq", "the start was chosen already")
    return draft.first(partial(_start_later, n, skip) for n in counters(draft)[:2] for skip in (1, 2))


def _start_later(n: Term, skip: int, draft: Draft) -> Proof:
    lows = limits_of(draft.goal.context, n, -1)
    require(len(lows) == 1 and lows[0].value.op == "number" and lows[0].value.value < 3, "no small start")
    late = relation(n, ">=", lows[0].value.value + skip)
    return draft.cases(late, draft.by(partial(induct, n, -1)), draft.search.deeper)


def induct(n: Term, side: int, draft: Draft) -> Proof:
    """Induction away from the lower (side -1) or upper limits of n."""
    ends = [limit.value for limit in limits_of(draft.goal.context, n, side)]
    ends = [
        e if draft.goal.context.is_integer(e) else Term("floor" if side > 0 else "ceiling", e) for e in ends
    ]
    when = terms.conjunction(*(relation(n, "<" if side > 0 else ">", end) for end in ends))
    if (start := _late_start(draft, n, side, when)) is not None:
        late = draft.by(partial(induct, n, side))
        return draft.cases(relation(n, ">=", start), late, draft.search.deeper)
    before = {n.name: n + side}
    fields = {"measure": draft.normal(side * (ends[0] - n)), "when": when, "otherwise": negation(when)}
    steps, (base, allowed, step) = draft.apply("induction", fields | {"smaller": [before]})
    by_hypothesis = partial(_step, step.latest, n)
    inductive = draft.by(
        lambda d: (
            d.first([quantifiers.by_instances, by_hypothesis])
            if "call" in step.claim.ops
            else by_hypothesis(d)
        )
    )(step)
    return draft.steps + steps + draft.search.deeper(base) + draft.search.aside(allowed) + inductive


def _late_start(draft: Draft, n: Term, side: int, when: Term) -> int | None:
    """In one variable: where to start, if the step only works from there on. Raises if it never does."""
    if draft.goal.claim.free != {n.name} or draft.op == "Eq" or side > 0 or len(when.free) > 1:
        return None
    first = int(rational(value_at(when.args[1], {})) or 0) if when.op == ">" else 0

    def works(rest: Term, base: int) -> bool:
        return sign_at(rest, {n.name: fmpq(base + 1)}) != -1

    starts = [first_of_tail(partial(works, rest), first) for rest in _sampled_steps(draft, n)]
    usable = [start for start in starts if start is not None]
    require(bool(usable) or not starts, "the step fails for large values")
    return min(usable) if usable and min(usable) > first else None


def _sampled_steps(draft: Draft, n: Term) -> Iterator[Term]:
    """What the step would leave, for each atom of n that it could cancel, judged without cutting ranges."""
    previous = {n.name: n - 1}
    for atom in (atom for atom in draft.gap.atoms if _is_recursive(atom, n)):
        line = shapes.linear_in(draft.gap, atom)
        same_terms = atom.op in BIG and n.name not in atom.args[0].free - atom.args[1].free
        if not line or (atom.op == "Sum" and not same_terms):
            continue
        rest, before = (line[1] / line[0]).term, substitute(atom, previous)
        last = terms.instance(atom, n) if same_terms and atom.args[3] is n else None
        if atom.op in ("Sum", "harmonic"):
            yield line[0].term * ((last or atom - before) + rest - substitute(rest, previous))
        else:
            yield line[0].term * (rest - (last or atom / before) * substitute(rest, previous))


def _is_recursive(atom: Term, n: Term) -> bool:
    return n.name in atom.free and (
        atom.op in DISCRETE | {"exp"} or (atom.op == "**" and n.name in atom.args[1].free)
    )


def _step(hypothesis: Term, n: Term, draft: Draft) -> Proof:
    if any(atom.op in BIG for atom in shapes.all_atoms(draft.goal.context, draft.gap)):
        return closed_forms.relate(draft, hypothesis, partial(_use_hypothesis, hypothesis, n))
    return _use_hypothesis(hypothesis, n, draft)


def _use_hypothesis(hypothesis: Term, n: Term, draft: Draft) -> Proof:
    families.instances(draft)
    now, before = draft.gap, draft.gap_of(hypothesis)
    ratios = []
    for ops in (DISCRETE, DISCRETE | {"exp", "**"}):
        new, old = (_recursive_parts(gap, n, ops) for gap in (now, before))
        ratios += [new[key] / old[key] for key in new if key and key in old]
    ratios = list(
        {ratio.term: ratio for ratio in [*ratios, *_side_ratios(draft, hypothesis), Rational(1)]}.values()
    )
    options = [partial(_subtract, ratio, hypothesis) for ratio in ratios]
    shared = [atom for atom in now.atoms if atom.op in BIG and atom in before.atoms]
    options += [partial(logic.cancel, hypothesis, atom) for atom in shared if not shapes.linear_in(now, atom)]
    return draft.first(
        [
            partial(Draft.arithmetic, effort=0),
            *options,
            Draft.arithmetic,
            *[generalisation.opaque_atoms] * bool(shared),
            _with_small_products,
        ]
    )


def _with_small_products(draft: Draft) -> Proof:
    """A product of chances is at most 1."""
    before = draft.goal
    for atom in ranges.big_atoms(draft, ops=frozenset({"Product"})):
        algebra, k = ranges.inside(draft, *atom.args[2:], atom)
        factor = algebra.normal(terms.instance(atom, k))
        if "entry" in atom.ops and algebra.has_sign(factor, ">=") and algebra.has_sign(factor - 1, "<="):
            draft.have(relation(atom, "<=", 1), draft.by(partial(generalisation.apart, induction)))
    require(draft.goal is not before, "no product is of chances")
    return draft.arithmetic()


def _recursive_parts(gap: Rational, n: Term, ops: frozenset[str]) -> dict[Monomial, Rational]:
    return shapes.grouped(gap, lambda atom: atom.op in ops and _is_recursive(atom, n))


def _side_ratios(draft: Draft, hypothesis: Term) -> Iterator[Rational]:
    """For a gap that is the difference of two products: how each changes from one case to the next."""
    groups = [
        analysis.grouped_products(draft.algebra.reduced(g)) for g in (draft.gap, draft.gap_of(hypothesis))
    ]
    units = [g / draft.algebra.reduced(g) for g in (draft.gap, draft.gap_of(hypothesis))]
    if len(groups[0]) == len(groups[1]) == 2:
        for now, before in itertools.product(*groups):
            ratio = now * units[0] / (before * units[1])
            if not ratio.term.ops & DISCRETE and plausible(draft.goal, relation(ratio.term, ">=", 0)):
                yield ratio


def _subtract(ratio: Rational, hypothesis: Term, draft: Draft) -> Proof:
    require(
        all(len(f.atoms) == 1 or shapes.is_algebraic(f) for f in shapes.factors(ratio.denominator)),
        "an odd ratio",
    )
    rest = draft.gap - ratio * draft.gap_of(hypothesis)
    require(
        _count_discrete(rest)
        < max(1, _count_discrete(draft.gap))
        + (not rest.term.ops & BIG and bool(draft.gap.term.ops & BIG)) * 9,
        "nothing cancels",
    )
    if draft.op != "Eq":
        require(
            plausible(draft.goal, relation(rest.term, ">=", 0))
            and plausible(draft.goal, relation(ratio.term, ">=", 0)),
            "too weak",
        )
    return draft.use((ratio, hypothesis)).close()


def _count_discrete(value: Rational) -> int:
    """How many discrete atoms the factors of more than one term hold."""
    return len(
        {atom for p in value.factors if len(p) > 1 for m, _ in p for atom, _ in m if atom.ops & DISCRETE}
    )
