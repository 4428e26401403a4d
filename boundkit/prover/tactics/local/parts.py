"""Comparing like parts of a claim, wherever they stand."""

import itertools
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from boundkit.kernel import rules
from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.goals import Goal
from boundkit.kernel.language import terms
from boundkit.kernel.language.claims import read_claim
from boundkit.kernel.language.elaboration import is_existence
from boundkit.kernel.language.terms import Lambda, Term, relation
from boundkit.prover.tactics import shapes
from boundkit.prover.tactics.draft import DEAD_ENDS, Draft, Proof
from boundkit.prover.tactics.local.closing import closed
from boundkit.prover.tactics.local.linear import COMPARISONS, parted, range_of
from boundkit.prover.tactics.strategy import Search

_MOST_PAIRS = 6
_RISING = {"log": ["u > 0"], "exp": [], "sqrt": ["u >= 0"]}
_KEEP_ORDER = {"+", "*", "Max", "Min", "Sum", *_RISING}
_EACH = "(i, m, n)"
# For an operator and a relation: a claim and its assumptions.
_LEMMAS = {(f, "<="): [f"{f}(u) <= {f}(v)", "u <= v", *needs] for f, needs in _RISING.items()} | {
    ("Product", "<="): [
        f"Product(u[i], {_EACH}) <= Product(v[i], {_EACH})",
        f"ForAll(0 <= u[i] <= v[i], {_EACH})",
    ],
    ("Product", "Eq"): [
        f"Eq(Product(u[i], {_EACH}), Product(v[i], {_EACH}))",
        f"ForAll(Eq(u[i], v[i]), {_EACH})",
    ],
}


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


def head(term: Term) -> object:
    if range_of(term) or term.op in (*terms.EXTREMES, "Product"):
        return range_of(term) or (term.op, *term.args[2:])
    is_opaque = term.op in ("call", "entry", "Norm", "Inner", "Abs", "**", *_RISING)
    return is_opaque and (term.op, term.name, term.args[1:] if term.op == "**" else ())


def pairs(draft: Draft, claim: Term) -> Iterator[tuple[Term, str, Term]]:
    """Like parts that do not cancel, in the claim or in an inequality, with how they should compare."""
    gap, op = rules.gap(claim)
    signed = dict.fromkeys(pair for pair in _signed(gap, 1) if head(pair[0]))
    own = [(part, sign) for part, sign in signed if not sign or (part, -sign) not in signed]
    known = [
        pair
        for fact in draft.goal.context.facts
        if fact.op in COMPARISONS and not is_existence(fact) and (op != "Eq" or fact.op == "Eq")
        for pair in _signed(rules.gap(fact)[0], -(fact.op != "Eq"))
        if head(pair[0])
    ]
    # If these are all that the claim has, going inside them has been tried.
    outermost, rest = parted(gap, lambda part: bool(range_of(part)) or part.op in terms.EXTREMES)
    is_tried = len(outermost) == 2 and rest is terms.ZERO
    for (a, s), (b, t) in itertools.chain(
        itertools.combinations(() if is_tried else own, 2), itertools.product(own, known)
    ):
        if head(a) == head(b) and draft.normal(a).term is not draft.normal(b).term:
            is_order = op != "Eq" and s and s != t and a.op not in ("call", "entry", "Norm", "Inner")
            yield (a, "Eq", b) if not is_order else (a, "<=", b) if s < 0 else (b, "<=", a)


def by_parts(draft: Draft) -> Proof:
    """Compare like parts one pair after another, until the claim follows."""
    for pair in itertools.islice(dict.fromkeys(pairs(draft, draft.goal.claim)), _MOST_PAIRS):
        with suppress(*DEAD_ENDS):
            draft = _compared(draft.copy(), *pair)
            return closed(draft)
    raise Rejected("no like parts give the claim")


def _compared(draft: Draft, a: Term, op: str, b: Term) -> Draft:
    if range_of(a) or a.op in terms.EXTREMES:
        return draft.have(relation(a, op, b))
    if a.op == "Product":
        k = draft.fresh("i")
        values = {
            name: Lambda(Term("entry", k, name=name), terms.instance(x, k))
            for name, x in (("u", a), ("v", b))
        }
        return _by_lemma(draft, (a.op, op), values | {"m": a.args[2], "n": a.args[3]})
    if (a.op, op) in _LEMMAS:
        draft.have(relation(a.args[0], op, b.args[0]))
        return _by_lemma(draft, (a.op, op), {"u": a.args[0], "v": b.args[0]})
    require(op == "Eq", "algebra sees into these")
    differing = [(x, y) for x, y in zip(a.args, b.args, strict=True) if x is not y]
    require(not any(x.depth == y.depth == 1 for x, y in differing), "they are different letters")
    for x, y in differing:
        draft.have(relation(x, "Eq", y))
    return draft.have(relation(a, "Eq", b), draft.by(lambda rest: rest.finish("congruence")))


def _by_lemma(draft: Draft, key: tuple[str, str], values: terms.Values) -> Draft:
    general, proof = _lemma(key)
    stated = {
        "claim": general.claim,
        "assuming": general.assumed,
        "integers": sorted(general.context.integers),
    }
    return draft.step("lemma", lambda _: list(proof), draft.search.deeper, values=values, **stated)


@cache
def _lemma(key: tuple[str, str]) -> tuple[Goal, Proof]:
    claim, *assuming = map(read_claim, _LEMMAS[key])
    return (general := Goal.start(claim, assuming, claim.free & {"m", "n"})), Search(6)(general)
