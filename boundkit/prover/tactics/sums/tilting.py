"""Chernoff's method for binomial and Poisson tails: weight the terms, then add up the whole row."""

from dataclasses import dataclass
from functools import partial

from boundkit.kernel.faults import require
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term, relation
from boundkit.prover.tactics import logic, shapes
from boundkit.prover.tactics.draft import Draft, Proof, negation
from boundkit.prover.tactics.points.sampling import plausible
from boundkit.prover.tactics.sums import closed_forms, ranges


def tails(draft: Draft) -> Proof:
    require(draft.op != "Eq", "not an inequality")
    atoms = ranges.finite_sums(draft)
    return draft.first(partial(tactic, atom) for atom in atoms for tactic in (_binomial, _poisson))


def _unrounded(draft: Draft, limit: Term) -> Term:
    """The number of which a limit is the floor or the ceiling."""
    value = draft.normal(limit)
    return draft.normal(
        shapes.replaced(value.term, {a: a.args[0] for a in value.atoms if a.op == "floor"})
    ).term


def _scale(draft: Draft, atom: Term, k: Term, shape: Term) -> Term:
    algebra, _ = ranges.inside(draft, *atom.args[2:], atom)
    scale = (algebra.normal(terms.instance(atom, k)) / algebra.normal(shape)).term
    require(k.name not in scale.free, "not a tail of that row")
    return scale


def _binomial(atom: Term, draft: Draft) -> Proof:
    low, high = atom.args[2:]
    n, odds = closed_forms.binomial_shape(draft, atom)
    x, (_, k) = odds.term, ranges.inside(draft, low, high, atom)
    scale = _scale(draft, atom, k, Term("binomial", n, k) * x**k)
    require(draft.knows(x, ">"), "the terms may be negative")
    if not draft.knows(high, "<=", n):
        return draft.cases(relation(high, "<=", n), draft.search, draft.search.deeper)
    lower = high is not n
    edge = _unrounded(draft, high if lower else low)
    rough, best = x * edge / n if lower else x * n / (n - edge), edge / (n - edge)
    tail = _Tail(atom, n, scale, x, edge, lower)
    return draft.first(partial(tail.tilted, z) for z in (x, rough, best))


def _poisson(atom: Term, draft: Draft) -> Proof:
    low, high = atom.args[2:]
    algebra, k = ranges.inside(draft, low, high, atom)
    x = (algebra.normal((k + 1) * terms.instance(atom, k + 1)) / algebra.normal(terms.instance(atom, k))).term
    require(k.name not in x.free and draft.knows(x, ">"), "not a Poisson tail")
    scale, lower = _scale(draft, atom, k, x**k / Term("factorial", k)), low is terms.ZERO
    edge = _unrounded(draft, high if lower else low)
    tail = _Tail(atom, None, scale, x, edge, lower)
    return draft.first(partial(tail.tilted, z) for z in (x, edge))


@dataclass(frozen=True)
class _Tail:
    """A sum of scale * binomial(n, k) * x**k, or without n of scale * x**k/k!, on one side of `edge`."""

    atom: Term
    n: Term | None
    scale: Term
    x: Term
    edge: Term
    lower: bool

    def tilted(self, z: Term, draft: Draft) -> Proof:
        """On the tail x**k <= (x/z)**edge * z**k, with z below x for a lower tail and above for an upper."""
        weight = self.scale * (self.x / z) ** self.edge
        bound = weight * ((1 + z) ** self.n if self.n else Term("exp", z))
        enough = relation(shapes.replaced(draft.gap.term, {self.atom: bound}), ">=", 0)
        right_way, again = (
            relation(z, "<=" if self.lower else ">=", self.x),
            draft.by(partial(self.tilted, z)),
        )
        require(plausible(draft.goal, Term("Implies", right_way, enough)), "too weak")
        for part in shapes.factors(draft.normal(z / self.x)):
            if not draft.knows(part, "Ne"):
                return draft.cases(relation(part.term, "Ne", 0), again, draft.search.deeper)
        if not plausible(draft.goal, right_way):
            require(not plausible(draft.goal, negation(right_way)), "the tilt goes the wrong way")
            return draft.cases(right_way, again, draft.search.deeper)
        draft.have(relation(self.atom, "<=", bound), draft.by(partial(self.below_row, z, weight)))
        return logic.rewrite(draft, self.atom, draft.normal(bound)).close()

    def below_row(self, z: Term, weight: Term, draft: Draft) -> Proof:
        if self.n:
            theorem = draft.classical("the binomial theorem", n=self.n, x=z, y=1).latest
        else:
            theorem = draft.classical("the exponential series", x=z).latest
        row, k, (low, high) = theorem.args[0], draft.fresh("k", self.atom), self.atom.args[2:]
        pairs = [[weight, terms.instance(row, k)], [-1, terms.instance(self.atom, k)]]
        each = draft.search.afresh(4)
        draft.step("termwise", each, index=k, low=low, high=high, sums=pairs, compare=">=", potential=0)
        draft.use((1, draft.latest), (-draft.normal(weight), theorem))
        ranges.narrowed(draft, row, low, high)
        return draft.arithmetic()
