"""A search that goes down through what two sides share, and leaves the rest to algebra."""

import itertools
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial

from boundkit.kernel import congruence, rules, smt, suprema
from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.goals import Goal
from boundkit.kernel.language import terms
from boundkit.kernel.language.claims import read_claim
from boundkit.kernel.language.elaboration import is_existence
from boundkit.kernel.language.terms import Term, relation
from boundkit.prover.tactics import quantifiers, ranges, shapes, termwise
from boundkit.prover.tactics.draft import DEAD_ENDS, Clock, Draft, OutOfTime, Proof, Solver, Tactic
from boundkit.prover.tactics.local import linear
from boundkit.prover.tactics.local.linear import COMPARISONS
from boundkit.prover.tactics.local.matching import instantiate, visible
from boundkit.prover.tactics.local.names import Names
from boundkit.prover.tactics.local.trials import Impression, impression
from boundkit.prover.tactics.strategy import Search

_WORK, _MILLISECONDS = 20_000, 100
_MOST_PAIRS = 6
# What each needs beside u <= v.
_RISING = {"log": ["u > 0"], "exp": [], "sqrt": ["u >= 0"]}
_KEEP_ORDER = {"+", "*", "Max", "Min", "Sum", *_RISING}


@dataclass(frozen=True)
class Descent(Search):
    """`thorough` gets the goals that it fails on, the innermost first."""

    thorough: Solver | None = None
    random: frozenset[str] = frozenset()  # with the events
    events: frozenset[str] = frozenset()

    def _by_theories(self, goal: Goal) -> Proof:
        draft, claim = Draft(goal, self), goal.claim
        if claim.text in goal.context.texts:
            return draft.arithmetic(0)
        if claim.op in ("And", "ForAll", "ITE"):
            return draft.finish("split", self)
        if claim.op == "ForAllReal":
            return draft.step("introduce", variable=draft.fresh(claim.args[1].name)).close(self)
        if claim.op == "AlmostAll":
            return draft.step("outcome", variable=draft.fresh("ω")).close(self)
        seems = impression(Names(goal, self.random, self.events), 1)
        require(seems not in (Impression.FALSE, Impression.UNDEFINED), "it is false")
        quantifiers.obtain_all(draft)
        if seems is not Impression.ROUGHLY_FALSE:
            with suppress(*DEAD_ENDS):
                return self.directly(draft.copy())
        if self.thorough:
            with suppress(OutOfTime), Clock.share(0.6):
                return draft.close(self.thorough)
        raise Rejected("the sides do not differ in a plain way")

    def directly(self, draft: Draft) -> Proof:
        claim = draft.goal.claim
        if claim.op == "Eq" and is_existence(claim):  # showing it to be defined would ask for it again
            draft.goal.context.require_defined(claim)
        instantiate(draft).defined()
        if claim.op == "Implies":
            return draft.finish("split", self)
        if not draft.goal.context.entails(claim):
            for extreme in _extremes(draft):
                draft.step("supremum_bounds", term=extreme)
            instantiate(draft)
        with suppress(Rejected):
            return closed(draft)
        require(self.depth > 0 and claim.op in COMPARISONS, "it is no relation, or too deep")
        return draft.first(_moves(draft))


def closed(draft: Draft) -> Proof:
    """By algebra, or because equal arguments give equal values."""
    claim, context = draft.goal.claim, draft.goal.context
    if context.entails(claim):
        return draft.arithmetic(0)
    facts = [fact for fact in context.facts if fact.op not in terms.QUANTIFIERS]
    has_equation = any("Eq" in fact.ops and not is_existence(fact) for fact in facts)
    require(has_equation or "Sum" in claim.ops, "algebra has seen all there is")
    script = congruence.Script([*facts, claim], context.integers)
    for statement in (*facts, Term("Not", claim)):
        script.require(script.text(statement))
    answer = smt.run(f"{''.join(script.lines)}(check-sat-using smt)", _WORK, _MILLISECONDS)
    require(answer == "unsat", "it does not follow by congruence")
    return draft.finish("congruence")


def _extremes(draft: Draft) -> list[Term]:
    return [part for part in visible(draft.goal.claim) if part.op in terms.EXTREMES]


def _moves(draft: Draft) -> Iterator[Tactic]:
    claim = draft.goal.claim
    yield from linear.of_vectors(draft)
    rewritings = _rewritings(draft)
    yield from itertools.islice(rewritings, 1)
    yield from linear.moves(draft)
    for extreme in _extremes(draft) if draft.op != "Eq" else ():
        yield partial(_by_each_value, extreme)
    yield _by_parts
    yield from rewritings
    yield from linear.exchanges(draft)
    yield linear.means_of_sums
    if draft.op == "Eq" and _extremes(draft):
        yield lambda rest: rest.finish("split", rest.search.deeper)
    if any(part.op == "Piecewise" for part in visible(claim)):
        yield quantifiers.choices
    if sums := [part for part in visible(claim) if part.op in shapes.BIG]:
        yield from [ranges.overlaps] * (len({part.args[2:] for part in sums}) > 1)
        yield termwise.differences


def _by_each_value(extreme: Term, draft: Draft) -> Proof:
    line = shapes.linear_in(draft.gap, draft.normal(extreme).term)
    require(line is not None, "the claim is no bound on it")
    slope, rest = line  # type: ignore[misc]
    require(draft.knows(slope, "<" if suprema.side(extreme) == "<=" else ">"), "it is on the other side")
    gap = rules.gap(draft.goal.claim)[0]
    others = shapes.replaced(gap, {extreme: terms.ZERO})  # as written, so that each part is known to exist
    bound = others / (-slope).term if draft.normal(others).term is rest.term else (-rest / slope).term
    return draft.step("supremum_is_least", draft.search.deeper, term=extreme, bound=bound).arithmetic(0)


def _signed(term: Term, sign: int) -> Iterator[tuple[Term, int]]:
    """Its parts, each with whether the whole seems to rise or fall with it, or 0. Outer ones come first."""
    yield term, sign
    for place, arg in enumerate(terms.strict_arguments(term)):
        if term.op == "neg" or (term.op == "/" and place):
            yield from _signed(arg, -sign)
        elif term.op == "*":
            yield from _signed(
                arg, -sign if any(x.value < 0 or x.op == "neg" for x in term.args if x is not arg) else sign
            )
        elif arg.op not in terms.BINDERS or arg.op in (*shapes.BIG, *terms.EXTREMES):
            yield from _signed(arg, sign * (term.op in (*_KEEP_ORDER, "/", "**", "Abs")))


def _head(term: Term) -> object:
    if linear.range_of(term) or term.op in terms.EXTREMES:
        return linear.range_of(term) or (term.op, *term.args[2:])
    is_opaque = term.op in ("call", "entry", "Norm", "Inner", "Abs", "**", *_RISING)
    return is_opaque and (term.op, term.name, term.args[1:] if term.op == "**" else ())


def _pairs(draft: Draft) -> Iterator[tuple[Term, str, Term]]:
    """Like parts that do not cancel, in the claim or in an inequality, with how they should compare."""
    signed = dict.fromkeys(pair for pair in _signed(rules.gap(draft.goal.claim)[0], 1) if _head(pair[0]))
    own = [(part, sign) for part, sign in signed if not sign or (part, -sign) not in signed]
    known = [
        pair
        for fact in draft.goal.context.facts
        if fact.op in COMPARISONS and not is_existence(fact) and (draft.op != "Eq" or fact.op == "Eq")
        for pair in _signed(rules.gap(fact)[0], -(fact.op != "Eq"))
        if _head(pair[0])
    ]
    for (a, s), (b, t) in itertools.chain(itertools.combinations(own, 2), itertools.product(own, known)):
        if _head(a) == _head(b) and draft.normal(a).term is not draft.normal(b).term:
            is_order = draft.op != "Eq" and s and s != t and a.op not in ("call", "entry", "Norm", "Inner")
            yield (a, "Eq", b) if not is_order else (a, "<=", b) if s < 0 else (b, "<=", a)


def _by_parts(draft: Draft) -> Proof:
    """Compare like parts one pair after another, until the claim follows."""
    for pair in itertools.islice(dict.fromkeys(_pairs(draft)), _MOST_PAIRS):
        with suppress(*DEAD_ENDS):
            draft = _compared(draft.copy(), *pair)
            return closed(draft)
    raise Rejected("no like parts give the claim")


def _compared(draft: Draft, a: Term, op: str, b: Term) -> Draft:
    if linear.range_of(a) or a.op in terms.EXTREMES:
        require({a, b} != {*draft.goal.claim.args}, "that is the claim")
        return draft.have(relation(a, op, b))
    if op == "<=" and a.op in _RISING:
        draft.have(relation(a.args[0], op, b.args[0]))
        claim, assuming, proof = _rising(a.op)
        fields = {
            "claim": claim,
            "assuming": assuming,
            "integers": [],
            "values": {"u": a.args[0], "v": b.args[0]},
        }
        return draft.step("lemma", lambda _: list(proof), draft.search.aside, **fields)
    require(op == "Eq" or a.op not in ("**", "Abs"), "algebra sees into these")
    pairs = [(x, y) for x, y in zip(a.args, b.args, strict=True) if x is not y]
    require(not any(x.depth == y.depth == 1 for x, y in pairs), "they are different letters")
    for x, y in pairs:
        draft.have(relation(x, "Eq", y))
    return draft.have(relation(a, "Eq", b), draft.by(lambda rest: rest.finish("congruence")))


@cache
def _rising(op: str) -> tuple[Term, list[Term], Proof]:
    claim, *assuming = map(read_claim, [f"{op}(u) <= {op}(v)", "u <= v", *_RISING[op]])
    return claim, assuming, Search(5)(Goal.start(claim, assuming, []))


def _rewritings(draft: Draft) -> Iterator[Tactic]:
    """By the equations with a side in the claim: first all that define a name together, and then each."""
    parts = {draft.normal(part).term: part for part in visible(draft.goal.claim) if part.name or _head(part)}
    found = [
        (fact, parts[key], new)
        for fact in draft.goal.context.facts
        if fact.op == "Eq" and fact not in draft.search.spent and fact.args[0] is not fact.args[1]
        for old, new in (fact.args, fact.args[::-1])
        if (key := draft.normal(old).term) in parts
    ]
    defining = [(fact, old, new) for fact, old, new in found if old.name and new is fact.args[1]]
    yield partial(_rewritten, defining)
    yield from (partial(_rewritten, [one]) for one in found if [one] != defining)


def _rewritten(changes: list[tuple[Term, Term, Term]], draft: Draft) -> Proof:
    require(bool(changes), "no name is defined")
    for fact, old, new in changes:
        draft.spend(fact).step("rewrite", old=old, new=new)
    return draft.close()
