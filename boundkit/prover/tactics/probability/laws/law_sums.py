"""Values of sums against the weights of a binomial or a Poisson law.

A polynomial times z**k telescopes, but for a multiple of z**k, whose sum is a classical one.
"""

import math
from functools import partial
from typing import NamedTuple

from boundkit.kernel.algebra import MAX_UNROLLED
from boundkit.kernel.context import Context, is_simple
from boundkit.kernel.goals import Goal
from boundkit.kernel.language import terms
from boundkit.kernel.language.operators import domain
from boundkit.kernel.language.probability import exists
from boundkit.kernel.language.terms import INFINITY, ONE, ZERO, Term, relation, substitute
from boundkit.kernel.rational import Rational
from boundkit.kernel.rules.laws import weighted
from boundkit.prover.tactics.calculus import kinks
from boundkit.prover.tactics.draft import Draft, Proof
from boundkit.prover.tactics.probability.laws.equations import Equations, claiming, remainder
from boundkit.prover.tactics.probability.laws.polynomials import NoClosedForm, by_shape, reduced


class _Tilted(NamedTuple):
    """A weight times z**k. For G = boundary*f, G(k + 1) - G(k) is that times up*f(k + 1) - down*f(k)."""

    up: Term
    down: Term
    boundary: Term
    scale: Term  # the weight times z**k is this times a term of the classical sum
    lemma: str
    values: dict[str, Term]


def _tilted(law: Term, k: Term, z: Term) -> _Tilted:
    if law.op == "Poisson":
        scale, rate = Term("exp", -law.args[0]), law.args[0] * z
        boundary = scale * k * rate**k * Term("factorial", k) ** -1
        return _Tilted(rate, k, boundary, scale, "the exponential series", {"x": rate})
    n, p = law.args
    boundary = k * Term("binomial", n, k) * (p * z) ** k * (1 - p) ** (n - k + 1)
    values = {"n": n, "x": p * z, "y": 1 - p}
    return _Tilted((n - k) * p * z, k * (1 - p), boundary, ONE, "the binomial theorem", values)


def evaluate(draft: Draft, law: Term, k: Term, term: Term) -> Equations:
    """Add facts that give the value of the term's sum against the law. k must be new."""
    whole = weighted(law, k, term)
    if not any(atom.op == "Sum" for atom in draft.normal(whole).atoms):
        return []
    if kinks.first_kink(term, k):
        return _by_pieces(draft, law, k, term, ZERO, whole.args[3], kinks.MAX_CUTS)
    return _telescoped(draft, law, k, term)


def _inside(draft: Draft, k: Term, low: Term, high: Term) -> Context:
    return draft.goal.with_integer(k, low, high).context


def _by_pieces(draft: Draft, law: Term, k: Term, term: Term, low: Term, high: Term, cuts: int) -> Equations:
    """A short piece is written out, and the last is the whole sum of its formula without the first terms."""
    body, _, _, last = weighted(law, k, term).args
    piece, inside = Term("Sum", body, k, low, high), _inside(draft, k, low, high)
    if not any(atom.op == "Sum" for atom in draft.normal(piece).atoms):
        return []
    plain = kinks.straightened(inside, term, k)
    if kink := kinks.first_kink(plain, k):
        places = (at for op, root in kinks.crossings(inside, kink, k) for at in _cuts(draft, op, root))
        if not cuts or (after := next(filter(partial(_is_inside, draft, low, high), places), None)) is None:
            raise NoClosedForm(f"it is not known where {kink} turns")
        found = [(Rational(1), draft.step("cut_range", term=piece, after=after).latest)]
        for ends in ((low, after), (draft.normal(after + 1).term, high)):
            found += _by_pieces(draft, law, k, term, *ends, cuts - 1)
        return found
    if high is not last or low.op != "number":
        return []
    found = _telescoped(draft, law, k, plain)
    return [
        *found,
        (Rational(-1), draft.step("cut_range", term=weighted(law, k, plain), after=low - 1).latest),
    ]


def _cuts(draft: Draft, op: str, root: Rational) -> list[Term]:
    """The integers after which `k op root` changes its truth."""
    if root.factors and not draft.algebra.is_integer(root):
        raise NoClosedForm(f"{root.term} may lie between any two integers")
    below = root - 1 if root.factors else Rational(math.ceil(root.scale) - 1)
    upto = root if root.factors else Rational(math.floor(root.scale))
    return [
        at.term for at in ([below] if op in ("<", ">=") else [upto] if op in (">", "<=") else [below, upto])
    ]


def _is_inside(draft: Draft, low: Term, high: Term, after: Term) -> bool:
    """One part may be empty, as long as it is not known to be."""
    context = draft.goal.context
    if any(
        kinks.follows(context, Term(">", *side.args))
        for side in terms.within(after, low, high if high is INFINITY else high - 1)
    ):
        return False
    return all(kinks.decide(context, side) for side in terms.within(after, low - 1, high))


def _for_any_count(draft: Draft, law: Term, k: Term, term: Term) -> Equations:
    """Normal forms do not relate (n - k)! to (n - k + 1)! if n is a large number, so let it be a variable."""
    n = draft.fresh("n", term, k)
    general = Term(law.op, n, *law.args[1:])
    whole = weighted(general, k, term)
    facts = [
        *domain(general),
        *(f for f in draft.goal.context.facts if is_simple(f) and f.free <= whole.free),
    ]
    integers = sorted(draft.goal.context.integers | n.free)
    lemma = Draft(Goal.start(exists(whole), facts, integers), draft.search)
    equations = _telescoped(lemma, general, k, term)
    claim = relation(whole, "Eq", remainder(lemma, whole, equations).term)

    def prove(goal: Goal) -> Proof:
        return claiming(lemma, goal.claim).use(*equations).arithmetic()

    fields = {"claim": claim, "assuming": facts, "integers": integers, "values": {n.name: law.args[0]}}
    draft.step("lemma", prove, draft.by(Draft.arithmetic), **fields)
    return [(Rational(1), draft.latest)]


def _telescoped(draft: Draft, law: Term, k: Term, term: Term) -> Equations:
    whole = weighted(law, k, term)
    if whole.args[3].value > MAX_UNROLLED - 2:
        return _for_any_count(draft, law, k, term)
    normal = _inside(draft, k, *whole.args[2:]).algebra.normal

    def shifted(part: Term) -> Term:
        return substitute(part, {k.name: k + 1})

    def difference(tilted: _Tilted, f: Term) -> Rational:
        return normal(tilted.up * shifted(f) - tilted.down * f)

    found: Equations = []
    potential: list[Term] = []
    sums: list[tuple[Term, Term]] = []
    for polynomial, shape in by_shape(normal(term), k):
        if k.name in (z := (normal(shifted(shape.term)) / shape).term).free:
            raise NoClosedForm(f"{shape.term} is no power")
        tilted, start = _tilted(law, k, z), normal(substitute(shape.term, {k.name: ZERO}))
        parts, rest = reduced(polynomial * start, k, partial(difference, tilted), rise=1)
        potential += [scale.term * power * tilted.boundary for scale, power in parts]
        classical = draft.classical(tilted.lemma, **tilted.values).latest
        found.append((scale := rest * normal(tilted.scale), classical))
        sums.append((scale.term, terms.instance(classical.args[0], k)))

    def compared(case: Draft, high: Term) -> Term:
        return case.step(
            "termwise", case.by(Draft.arithmetic), index=k, low=0, high=high, compare="Eq",
            sums=[(ONE, whole.args[0]), *((-c, f) for c, f in sums)], potential=terms.add(*potential),
        ).latest  # fmt: skip

    if whole.args[3] is not INFINITY:
        return [*found, (Rational(1), compared(draft, whole.args[3]))]
    m = draft.fresh("m", whole, k)
    closed = terms.add(*(c * Term("Sum", f, k, ZERO, m) for c, f in sums), *(
        substitute(part, {k.name: m + 1}) for part in potential))  # fmt: skip

    def partial_sums(case: Draft) -> Proof:
        return case.use((1, compared(case, m))).arithmetic()

    draft.step("series", draft.by(partial_sums), term=whole, index=m, partial=closed, compare="Eq")
    return [*found, (Rational(1), draft.latest)]
