"""The theorems that may bound a tail, each with values for its letters."""

import itertools
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from typing import NamedTuple

from boundkit.kernel.calculus import derivative, smooth
from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import ONE, TRUE, ZERO, Term, relation, substitute
from boundkit.prover import catalogue
from boundkit.prover.tactics import shapes
from boundkit.prover.tactics.draft import DEAD_ENDS, Draft
from boundkit.prover.tactics.probability import forms
from boundkit.prover.tactics.probability.laws import named_laws
from boundkit.prover.tactics.probability.tails.tail_events import Tail
from boundkit.prover.tactics.results import Proved, Values


class Instance(NamedTuple):
    """`prepare` proves those of the theorem's assumptions that the search would not."""

    theorem: Proved
    values: Values
    prepare: Callable[[Draft], Draft] = Draft.copy
    needs: tuple[Term, ...] = ()  # beside the theorem's assumptions


type Method = Callable[[Tail, Term], Iterator[Instance]]  # also given the bound that is wanted


@cache
def theorem(name: str) -> Proved:
    if (certificate := catalogue.stored(name)) is None:
        raise Rejected(f"the catalogue has no {name}")
    return Proved(certificate)


def _instance(name: str, tail: Tail, **formulas: Term) -> Instance:
    """A letter that the theorem indexes gets a formula in the tail's index."""
    proved = theorem(name)
    uses = dict(use for part in (proved.goal.claim, *proved.goal.assumed) for use in part.symbols)
    keyed = {f"{x}[{tail.index}]" if uses[x][1] else x: formula for x, formula in formulas.items()}
    if tail.count is not None and "n" in uses:
        keyed["n"] = tail.count
    return Instance(proved, proved.values(keyed, tail.outcome))


def hoeffding(tail: Tail, _: Term) -> Iterator[Instance]:
    x, a, b = tail.entry, tail.limit(tail.entry, -1), tail.limit(tail.entry, 1)
    v, t = tail.total((b - a) ** 2, "<="), tail.threshold(x - tail.mean(x))
    yield _instance("hoeffding-inequality", tail, X=x, a=a, b=b, v=v, t=t)


def bernstein(centre: Callable[[Tail], Term], tail: Tail, _: Term) -> Iterator[Instance]:
    """The second moments may be known about 0, about the mean, or about a value that the mean has."""
    x = tail.normal(tail.entry - centre(tail)).term
    b = tail.estimated(tail.limit(x, 1), "<=")
    require(tail.index.name not in b.free, "the terms have no common limit")
    v, t = tail.total(tail.mean(x**2), "<="), tail.threshold(x - tail.mean(x))
    yield _instance("bernstein-inequality", tail, X=x, b=ZERO if tail.each.knows(b, "<=") else b, v=v, t=t)


def chernoff_in_kl(tail: Tail, _: Term) -> Iterator[Instance]:
    low, high = tail.limit(tail.entry, -1), tail.limit(tail.entry, 1)
    require(tail.normal(high - low).term is ONE, "the terms are not in a unit interval")
    x = tail.normal(tail.entry - low).term
    p, q = (
        tail.draft.normal(whole / (tail.count or ONE)).term
        for whole in (tail.total(tail.mean(x), "<="), tail.threshold(x))
    )
    yield _instance("chernoff-kl", tail, X=x, p=p, q=q)


class Transform(NamedTuple):
    """Under the guard, the mean of exp(s*summand) is at most exp(exponent). `show` makes that a fact."""

    summand: Term
    exponent: Term
    guard: Term
    show: Callable[[Draft, Term], object]  # takes a value for s


def _assumed(tail: Tail, s: Term) -> Iterator[Transform]:
    """From a hypothesis on the means of exp(s*U), where U is a shifted multiple of the entry."""
    for fact in (fact for fact in tail.each.goal.context.facts if fact.op == "ForAllReal"):
        body = terms.instance(fact, s)
        guard, body = body.args[:2] if body.op in ("ITE", "Implies") else (TRUE, body)
        means = [mean for mean in forms.means_in(body) if s.name in mean.free]
        if body.op not in ("<=", ">=", "Eq") or len(means) != 1 or body.args[0] is body.args[1]:
            continue
        with suppress(*DEAD_ENDS):
            inner = tail.normal(Term("log", terms.instance(means[0].args[0], tail.outcome)) / s).term
            part, weight = next(iter(tail.monomials(tail.entry).items()))
            ratio = (weight / tail.monomials(inner)[part]).term
            small, large = body.args if means[0] in terms.subterms(body.args[0]) else body.args[::-1]
            exponent = large if small.op == "log" else Term("log", large)
            guard, exponent = (substitute(term, {s.name: s * ratio}) for term in (guard, exponent))
            show = partial(_by_instance, fact, ratio)
            yield Transform(tail.normal(ratio * inner).term, exponent, guard, show)


def _by_instance(fact: Term, ratio: Term, draft: Draft, s: Term) -> None:
    found = draft.step("instance", fact=fact, at=s * ratio).latest
    if found.op in ("ITE", "Implies"):
        draft.have(found.args[0])
    if found.op == "ITE":
        draft.step("branch", choice=found, taken=True)


def _by_law(tail: Tail, s: Term) -> Iterator[Transform]:
    weights = tail.monomials(tail.entry)
    laws = [fact.args for fact in tail.each.goal.context.facts if fact.op == "HasLaw"]
    rates = ((terms.instance(x, tail.outcome), law.args[0]) for x, law in laws if law.op == "Exponential")
    guard = terms.conjunction(
        *(relation(s * weights[x].term, "<", rate) for x, rate in rates if x in weights)
    )
    require(bool(laws), "no law is known")

    def show(draft: Draft, at: Term) -> Term:
        return named_laws.with_value(draft, tail.mean(Term("exp", at * tail.entry))).latest.args[1]

    inside = Draft(tail.each.goal.assuming(relation(s, ">", 0), guard), tail.each.search)
    yield Transform(tail.entry, inside.normal(Term("log", show(inside, s))).term, guard, show)


def _in_unit_interval(tail: Tail, s: Term) -> Iterator[Transform]:
    sign, x = (1, tail.entry) if tail.each.knows(tail.limit(tail.entry, -1), ">=") else (-1, -tail.entry)
    require(tail.each.knows(tail.limit(x, 1), "<=", 1), "the terms may exceed 1")

    yield _by_theorem("chernoff-poisson", tail, s, sign, X=x)


def _of_a_count(tail: Tail, s: Term) -> Iterator[Transform]:
    for fact in tail.each.goal.context.facts:
        if fact.op == "HasLaw" and fact.args[1].op == "Binomial":
            x, (m, p) = terms.instance(fact.args[0], tail.outcome), fact.args[1].args
            signs = (sign for sign in (1, -1) if not tail.normal(tail.entry - sign * x).scale)
            for sign, name in itertools.product(signs, ("chernoff-count", "hoeffding-count")):
                yield _by_theorem(name, tail, s, sign, K=x, m=m, p=p)


def _by_theorem(name: str, tail: Tail, s: Term, sign: int, **formulas: Term) -> Transform:
    """From a theorem on the mean of exp(s*X), where the entry is X times the sign."""

    def show(draft: Draft, at: Term) -> None:
        theorem(name).add(draft, _instance(name, tail, s=sign * at, **formulas).values)

    bound = substitute(theorem(name).goal.claim.args[1], _instance(name, tail, s=sign * s, **formulas).values)
    return Transform(tail.entry, bound.args[0], TRUE, show)


def chernoffs_method(
    transforms: Callable[[Tail, Term], Iterator[Transform]], tail: Tail, wanted: Term
) -> Iterator[Instance]:
    s = tail.draft.fresh("s", tail.index, tail.event)
    for transform in transforms(tail, s):
        t, guess = tail.threshold(transform.summand), _guessed_total(tail, transform, s)
        for rate in itertools.islice(
            dict.fromkeys(_rates(tail.draft, guess, t, s, wanted, transform.guard)), 6
        ):
            c, guard, whole = (substitute(part, {s.name: rate}) for part in (*transform[1:3], guess))
            letters = {"X": transform.summand, "s": rate, "t": t, "C": whole}
            name, more = ("chernoff-markov", {}) if tail.count is None else ("chernoff-method", {"c": c})
            needs = tuple(part for part in terms.conjuncts(guard) if tail.index.name not in part.free)
            prepare = partial(_prepare, tail.event, transform, rate, c)
            yield _instance(name, tail, **letters, **more)._replace(prepare=prepare, needs=needs)


def _guessed_total(tail: Tail, transform: Transform, s: Term) -> Term:
    """The exponents' sum, for an s that is only known to be allowed."""
    guards = [guard for guard in terms.conjuncts(transform.guard) if tail.index.name not in guard.free]
    allowed = Draft(tail.draft.goal.assuming(relation(s, ">", 0), *guards), tail.draft.search)
    return Tail(allowed, tail.event, is_trial=True).total(transform.exponent, "<=")


def _prepare(event: Term, transform: Transform, s: Term, exponent: Term, draft: Draft) -> Draft:
    tail = Tail(draft, event)
    moment = tail.mean(Term("exp", s * transform.summand))
    tail.for_each(relation(moment, "<=", Term("exp", exponent)), [lambda draft: transform.show(draft, s)])
    tail.total(exponent, "<=")
    return tail.draft


def _rates(draft: Draft, exponent: Term, t: Term, s: Term, wanted: Term, guard: Term) -> Iterator[Term]:
    """Choices of s, for the bound exp(exponent - s*t)."""

    def slope(term: Term, x: Term) -> Term:
        return derivative(smooth(term, x.name), x.name)

    def best() -> Iterator[Term]:
        level = draft.normal(slope(exponent, s) - t)
        for atom, inverse in ((s, lambda root: root), (Term("exp", s), partial(Term, "log"))):
            if (root := shapes.root_in(level, atom)) and s.name not in root.term.free:
                yield inverse(root.term)

    def by_envelope() -> Iterator[Term]:
        """If the wanted bound is the best that some larger exponent gives, its slope in t is that s."""
        for x in shapes.variables(t):
            if x.name not in exponent.free:
                yield -slope(Term("log", wanted), x) / slope(t, x)

    def as_for_a_parabola() -> Iterator[Term]:
        yield -2 * Term("log", wanted) / (t - substitute(slope(exponent, s), {s.name: ZERO}))

    def by_curvature() -> Iterator[Term]:
        curvature = substitute(slope(slope(exponent, s), s), {s.name: ZERO})
        yield (t - substitute(slope(exponent, s), {s.name: ZERO})) / curvature

    def the_largest_allowed() -> Iterator[Term]:
        for limit in (part for part in terms.conjuncts(guard) if part.op in ("<=", ">=")):
            root = shapes.root_in(draft.gap_of(shapes.replaced(limit, {Term("Abs", s): s})), s)
            yield from [root.term] if root and root.scale else []

    found: list[Term] = []
    for choices in (best, by_envelope, as_for_a_parabola, by_curvature, the_largest_allowed):
        with suppress(*DEAD_ENDS):
            found += [draft.normal(rate).term for rate in choices()]
    return iter(sorted(found, key=lambda rate: "log" in rate.ops))


def methods(tail: Tail) -> Iterator[Method]:
    centres: list[Callable[[Tail], Term]] = [
        lambda tail: ZERO,
        lambda tail: tail.by_linearity(tail.entry),
        lambda tail: tail.estimate(tail.mean(tail.entry), "Eq"),
    ]
    yield partial(chernoffs_method, _assumed)
    if tail.count is not None:
        yield hoeffding
        yield from (partial(bernstein, centre) for centre in centres)
        yield chernoff_in_kl
        yield partial(chernoffs_method, _in_unit_interval)
    yield from (partial(chernoffs_method, transforms) for transforms in (_of_a_count, _by_law))
