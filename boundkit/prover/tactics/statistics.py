"""The divergence kl, its standard bounds, and what is known of KlInverse and BinomialLimit."""

import itertools
from collections.abc import Iterator
from functools import partial

from boundkit.kernel.context import is_simple
from boundkit.kernel.faults import require
from boundkit.kernel.goals import Goal
from boundkit.kernel.language import terms
from boundkit.kernel.language.claims import read_claim, read_expression
from boundkit.kernel.language.operators import OPERATORS, domain
from boundkit.kernel.language.terms import Term, relation, substitute
from boundkit.prover.tactics import logic, shapes
from boundkit.prover.tactics.draft import Draft, Proof, Tactic
from boundkit.prover.tactics.lemmas import Lemma
from boundkit.prover.tactics.points.sampling import plausible, samples
lazy from boundkit.prover.tactics.special import strategy as special

_LETTERS = {"KlInverse": ("q", "c"), "BinomialLimit": ("c", "m", "delta")}
_WITHIN, _LARGEST, _ATTAINED, _CHERNOFF = range(4)  # the lemmas of an inverse
# Lower bounds on kl(q, p), with what they need. They are read at t = p, and proved by their slope in t.
_BELOW_KL = [
    ("2*(t - q)**2", ()),
    ("(t - q)**2/(2*p)", ("q < p",)),
    ("(t - q)**2/(2*q)", ("p < q",)),
    ("-log(1 - (t - q)**2)", ("0 < p", "p < 1")),
]


def tactics_for(ops: frozenset[str]) -> list[Tactic]:
    own: list[Tactic] = [*[inverses] * (not ops.isdisjoint(_LETTERS)), *[divergences] * ("kl" in ops)]
    return [*own, special.solve] if ops & {"sin", "cos", "tan", "atan", "erf", "gamma", "digamma"} else own


def _visible(draft: Draft) -> list[Term]:
    return shapes.visible(draft.goal.claim, *draft.goal.context.facts)


def divergences(draft: Draft) -> Proof:
    found = [part for part in _visible(draft) if part.op == "kl" and part not in draft.search.spent]
    if len(found) == 2:
        return draft.first([*(partial(_in_order, a, b) for a, b in (found, found[::-1])), _in_logs])
    if len(found) != 1 or draft.goal.claim.op == "Eq" or draft.search.depth <= 0:
        return _in_logs(draft)
    is_pinned = any(fact.op == "Eq" and found[0] in fact.args for fact in draft.goal.assumed)
    return draft.first([logic.edges if is_pinned else partial(_by_bounds, found[0]), _in_logs])


def _in_order(first: Term, second: Term, draft: Draft) -> Proof:
    """Compare two divergences with one argument in common, which needs no cases at 0 and 1."""
    (q, p), (r, s), t = first.args, second.args, draft.fresh("t")
    start, end, curve = (p, s, Term("kl", q, t)) if q is r else (q, r, Term("kl", t, p))
    require((q is r or p is s) and draft.knows(start, "<=", end), "they are not in order")
    rises, is_strict = plausible(draft.goal, relation(second, ">=", first)), draft.goal.claim.op in ("<", ">")
    slope = (">" if rises else "<") + "=" * (not (is_strict and draft.knows(start, "<", end)))
    return draft.step(
        "monotone", draft.search.deeper, function=curve, variable=t, start=start, end=end, slope=slope
    ).arithmetic()


def _in_logs(draft: Draft) -> Proof:
    """kl(q, p) is written in logs once it is known whether q is 0, or 1, or neither."""
    found = [part for part in _visible(draft) if part.op == "kl"]
    for q in (kl.args[0] for kl in found if is_simple(kl.args[0])):
        for end, inside in ((0, ">"), (1, "<")):
            if not (draft.knows(q, inside, end) or draft.knows(q, "Eq", end)):
                rest = draft.spend(*found).search
                return draft.cases(relation(q, inside, end), rest, rest, otherwise=relation(q, "Eq", end))
    ends = (relation(kl.args[1], *end) for kl in found for end in ((">", 0), ("<", 1)))
    for fact in (f for f in ends if draft.goal.context.entails(f) and is_simple(f)):
        draft.have(fact, draft.by(Draft.arithmetic))  # limits are read only from plain facts
    require("kl" in draft.goal.claim.ops and draft.goal.claim.op in terms.RELATIONS, "no divergence is left")
    require("kl" not in draft.gap.term.ops, "it stands within something else")
    return draft.restate(relation(draft.gap.term, draft.op, 0)).close(draft.search)


def _lower_bound(curve: str, needs: tuple[str, ...]) -> Goal:
    kl, bound = read_expression("kl(q, p)"), substitute(read_expression(curve), {"t": terms.variable("p")})
    return Goal.start(relation(kl, ">=", bound), [*domain(kl), *map(read_claim, needs)], [])


def _by_slope(curve: str, draft: Draft) -> Proof:
    q, p, t = map(terms.variable, "qpt")
    gap, algebraic = Term("kl", q, t) - read_expression(curve), draft.by(Draft.arithmetic)

    def rising(start: Term, end: Term, slope: str, case: Draft) -> Proof:
        if not case.knows(end, "<", start):
            case.step("monotone", algebraic, function=gap, variable=t, start=start, end=end, slope=slope)
        return case.arithmetic()

    above, below = (draft.by(partial(rising, *way)) for way in ((q, p, ">="), (p, q, "<=")))
    return draft.cases(relation(q, "<=", p), above, below)


def _by_bounds(kl: Term, draft: Draft) -> Proof:
    """Go on with a standard bound in place of a divergence, or in the claim with any number above it."""
    goal, values = draft.goal, dict(zip("qp", kl.args, strict=True))

    require(plausible(goal, shapes.replaced(goal.claim, {kl: kl + 1000})), "it needs an upper bound")

    def with_bound(curve: str, lemma: Goal, case: Draft) -> Proof:
        bound = substitute(lemma.claim.args[1], values)
        needs = [substitute(fact, values) for fact in lemma.assumed[len(domain(kl)) :]]
        given = [*dict.fromkeys([*goal.assumed, *filter(is_simple, goal.context.facts), *needs])]
        given = [fact for fact in given if fact.op != "Or" or not is_simple(fact) or fact in goal.assumed]
        claim, *facts = (shapes.replaced(part, {kl: bound}) for part in (goal.claim, *given))
        relaxed = Goal.start(claim, facts, goal.context.integers)
        require(bool(samples(relaxed)) and plausible(relaxed), "the bound is too weak")
        if missing := [fact for fact in needs if not case.goal.context.entails(fact)]:
            return case.cases(missing[0], case.by(partial(with_bound, curve, lemma)), case.search)
        names = {}
        if claim is not goal.claim:
            size = case.fresh("d")
            claim, *facts = (shapes.replaced(part, {kl: size}) for part in (goal.claim, *given))
            facts, names = [*facts, relation(size, ">=", bound)], {size.name: kl}
        proved = case.search.remembering(case.by(partial(_by_slope, curve)))
        premises = case.by(lambda side: Lemma(lemma, tuple(proved(lemma))).add(side, values).arithmetic())
        is_algebraic = not any(map(shapes.is_transcendental, (claim, *facts)))
        solver = case.by(Draft.arithmetic) if is_algebraic else case.search.aside
        return case.restart(claim, facts, names, solver, premises=premises)

    return draft.first(partial(with_bound, curve, _lower_bound(curve, needs)) for curve, needs in _BELOW_KL)


def inverses(draft: Draft) -> Proof:
    """An inverse is above each chance that meets its condition, and meets that condition itself."""
    found = [part for part in _visible(draft) if part.op in _LETTERS and part not in draft.search.spent]
    require(bool(found), "no inverse is left")
    if len(found) == 1 and draft.goal.claim.op == "Eq" and found[0] in draft.goal.claim.args:
        return draft.finish("split", draft.search)
    return draft.first(_uses(found, draft))


def _uses(found: list[Term], draft: Draft) -> Iterator[Tactic]:
    parts, claim = _visible(draft), draft.goal.claim
    for inverse in found:
        atom = draft.normal(inverse).term
        root = shapes.root_in(draft.gap, atom) if claim.op in (*terms.INEQUALITIES, "Eq") else None
        if root and inverse.op == "BinomialLimit" and inverse.args[0] is not terms.ZERO:
            yield partial(_by_chernoff, inverse, atom)
        beside = (part.args for part in parts if part.op in terms.RELATIONS and inverse in part.args)
        divergent = [part.args[1] for part in parts if part.op == "kl"]
        # A fact may state the condition itself, at a chance that is built from the inverse.
        yield from (partial(_by_definition, inverse, p) for p in divergent if inverse in terms.subterms(p))
        for p in dict.fromkeys([*itertools.chain(*beside), *divergent, *([root.term] if root else [])]):
            is_below = relation(p, "<=", inverse)
            is_new = {inverse, atom}.isdisjoint(terms.subterms(p)) and is_below not in draft.goal.assumed
            if is_new and plausible(draft.goal, is_below):
                yield partial(_as_largest, inverse, p)
            elif is_new:  # the goal may say what follows if p is above it
                yield partial(_by_definition, inverse, p)
    is_tight = claim.op in ("Eq", "<", ">", "Ne")
    yield from (partial(_as_numbers, found, attained) for attained in (is_tight, not is_tight))


def _by_lemma(inverse: Term, which: int, draft: Draft, **chance: Term) -> Term:
    values = dict(zip(_LETTERS[inverse.op], inverse.args, strict=True))
    return draft.classical([*OPERATORS[inverse.op].lemmas][which], **values, **chance).latest


def _by_definition(inverse: Term, p: Term, draft: Draft) -> Proof:
    _by_lemma(inverse, _LARGEST, draft, p=p)
    return draft.arithmetic()


def _by_chernoff(inverse: Term, atom: Term, draft: Draft) -> Proof:
    fact = _by_lemma(inverse, _CHERNOFF, draft)
    require(plausible(draft.goal, shapes.replaced(draft.goal.claim, {inverse: fact.args[1]})), "too weak")
    logic.rewrite(draft, atom, draft.normal(fact.args[1]), fact).spend(inverse)
    return draft.restart(
        draft.goal.claim,
        [f for f in draft.goal.assumed if inverse not in terms.subterms(f)],
        {},
        draft.search,
    )


def _range(inverse: Term) -> list[Term]:
    return terms.within(inverse, inverse.args[0] if inverse.op == "KlInverse" else terms.ZERO, terms.ONE)


def _as_largest(inverse: Term, p: Term, draft: Draft) -> Proof:
    def against_own(case: Draft) -> Proof:
        """p is an inverse too, so compare the two conditions."""
        own = terms.conjuncts(_by_lemma(p, _WITHIN, case))[-1]
        (wanted, limit), (given, own_limit) = case.goal.claim.args, own.args
        require(case.knows(limit, "Eq", own_limit), "their limits differ")
        case.have(Term(own.op, wanted, given), case.by(partial(_generalised, [p], {own})))
        return case.arithmetic()

    def by_condition(case: Draft) -> Proof:
        for other in (part for part in terms.subterms(p, under_binders=False) if part.op in _LETTERS):
            _by_lemma(other, _WITHIN, case)
        case.spend(inverse)
        condition = _by_lemma(inverse, _LARGEST, case.copy(), p=p).args[0]
        ways: list[Tactic] = [Draft.arithmetic, against_own if p.op == inverse.op else Draft.close]
        case.have(condition, case.by(lambda side: side.first(ways)))
        _by_lemma(inverse, _LARGEST, case, p=p)
        return case.arithmetic()

    least = _range(inverse)[0].args[0]
    if draft.knows(p, ">=", least):
        return by_condition(draft)
    return draft.cases(relation(p, ">", least), draft.by(by_condition), draft.by(Draft.arithmetic))


def _as_numbers(found: list[Term], attained: bool, draft: Draft) -> Proof:
    """Go on with any numbers that meet the inverses' conditions."""
    for inverse in found:
        for which in (_WITHIN, _ATTAINED)[: 1 + attained]:
            _by_lemma(inverse, which, draft)
    return _generalised(found, set(), draft)


def _generalised(found: list[Term], dropped: set[Term], draft: Draft) -> Proof:
    names: dict[Term, Term] = {}
    for inverse in found:
        draft.have(terms.conjunction(*_range(inverse)), draft.by(Draft.arithmetic))
        names[inverse] = draft.fresh("p", *names.values())
    # Samples ignore a fact with a sum, so one with few terms is written out.
    context = draft.goal.context
    facts = (shapes.tidied(context, f) if "Sum" in f.ops else f for f in context.facts if f not in dropped)
    atoms = names | {draft.normal(inverse).term: x for inverse, x in names.items()}
    claim, *general = (shapes.replaced(part, atoms) for part in (draft.goal.claim, *facts))
    return draft.restart(claim, general, {x.name: part for part, x in names.items()}, draft.search.deeper)
