"""Going inside sums, means and integrals, all those of one range at a time."""

import itertools
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from boundkit.kernel import rules
from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.language import terms
from boundkit.kernel.language.elaboration import is_existence
from boundkit.kernel.language.probability import mean
from boundkit.kernel.language.spaces import difference
from boundkit.kernel.language.terms import ONE, ZERO, Term, relation
from boundkit.kernel.rational import Rational
from boundkit.prover.tactics import shapes
from boundkit.prover.tactics.draft import Draft, Proof, Tactic
from boundkit.prover.tactics.local.closing import closed
from boundkit.prover.tactics.local.matching import top_down
from boundkit.prover.tactics.probability.forms import is_at_outcome
from boundkit.prover.tactics.vectors import forms

type Multiples = list[tuple[Term, Term]]
type Range = tuple[str, *tuple[Term, ...]]
COMPARISONS = (*terms.INEQUALITIES, "Eq")
_MOST_CUT, _MOST_MEANS = 3, 8
_MANY_VECTORS = frozenset({"VectorSum", "VectorMean"})


def range_of(term: Term) -> Range | None:
    if term.op == "Sum" and term.args[3] is not terms.INFINITY:
        return term.op, *term.args[2:]
    return (term.op, *term.args[1:]) if term.op in ("MeanOf", "MeanGiven", "Integral") else None


def parted(term: Term, is_chosen: Callable[[Term], bool]) -> tuple[Multiples, Term]:
    """As written: multiples of the chosen parts, and the rest."""
    if is_chosen(term):
        return [(ONE, term)], ZERO
    match term.op, term.args:
        case "+", summands:
            each = [parted(summand, is_chosen) for summand in summands]
            return [pair for pairs, _ in each for pair in pairs], terms.add(*(rest for _, rest in each))
        case "neg", (part,):
            choices = [(-ONE, part)]
        case "/", (top, bottom):
            choices = [(ONE / bottom, top)]
        case "*", factors:
            choices = [(terms.multiply(*factors[:k], *factors[k + 1 :]), x) for k, x in enumerate(factors)]
        case "**", (base, power) if power.value == 2:
            choices = [(base, base)]
        case _:
            choices = []
    for scale, part in choices:
        pairs, rest = parted(part, is_chosen)
        if pairs:
            return [(scale * c, x) for c, x in pairs], rest if rest is ZERO else scale * rest
    return [], term


def _over(draft: Draft, statement: Term, chosen: Range) -> tuple[Multiples, Term]:
    """Without what cancels."""
    pairs, rest = parted(rules.gap(statement)[0], lambda part: range_of(part) == chosen)
    added: dict[Term, tuple[Term, Term]] = {}
    for c, part in pairs:
        before, first = added.get(key := draft.normal(part).term, (ZERO, part))
        added[key] = before + c, first
    normal = ((draft.normal(c).term, part) for c, part in added.values())
    return [(c, part) for c, part in normal if c is not ZERO], draft.normal(rest).term


def moves(draft: Draft) -> Iterator[Tactic]:
    for chosen in dict.fromkeys(filter(None, map(range_of, top_down(draft.goal.claim)))):
        pairs, rest = _over(draft, draft.goal.claim, chosen)
        if not pairs or chosen[0] == "MeanGiven" or (chosen[0] == "MeanOf" and is_at_outcome(rest)):
            continue
        is_alone = not any(range_of(part) for part in top_down(rest))
        facts = [
            fact
            for fact in draft.goal.context.facts
            if fact.op in (COMPARISONS if draft.op != "Eq" else ["Eq"]) and not is_existence(fact)
            if chosen in map(range_of, top_down(fact))
        ]
        yield from [partial(_inside, pairs, rest)] * is_alone
        yield from [partial(_with_facts, facts, chosen)] * bool(facts)
        yield from (partial(_with_facts, [fact], chosen, for_rest=True) for fact in facts if rest is not ZERO)
        if rest is not ZERO and (draft.op != "Eq" or not is_alone):
            yield partial(_inside, pairs, ZERO)


def _bodies(pairs: Multiples, x: Term) -> Multiples:
    return [(c, terms.instance(part if part.op == "Sum" else part.args[0], x)) for c, part in pairs]


def _added(pairs: Multiples) -> Term:
    return terms.add(*(c * part for c, part in pairs))


def _with_facts(facts: list[Term], chosen: Range, draft: Draft, for_rest: bool = False) -> Proof:
    """With the multiple of each that cancels one kind of term inside, or else the rest."""
    x, claim = draft.fresh("x"), draft.goal.claim

    def kinds(statement: Term) -> dict[Term, Rational]:
        pairs, rest = _over(draft, statement, chosen)
        if for_rest:
            return {} if rest is ZERO else {ONE: draft.normal(rest)}
        found = shapes.varying_parts(
            draft.normal(_added(_bodies(pairs, x))), lambda part: x.name in part.free
        )
        return {kind: c for kind, c in found.items() if kind is not ONE and c.scale}

    for fact in facts:
        wanted = kinds(claim)
        for weight in (wanted[kind] / c for kind, c in kinds(fact).items() if kind in wanted):
            if draft.knows(weight.denominator, "Ne") and (fact.op == "Eq" or draft.knows(weight, ">=")):
                claim = relation(rules.gap(claim)[0] - weight.term * rules.gap(fact)[0], "Eq", 0)
                break
    require(claim is not draft.goal.claim, "they cancel nothing")
    return _inside(*_over(draft, claim, chosen), draft)


def _inside(pairs: Multiples, rest: Term, draft: Draft) -> Proof:
    """Show that the multiples and the rest add up to something of the claim's sign."""
    require(bool(pairs), "nothing is left")
    first, op, solver = pairs[0][1], draft.op, draft.search.deeper
    stem = first.args[1] if first.op == "Sum" else first.args[0].args[1]
    x = draft.fresh(stem.name)
    bodies = _bodies(pairs, x)
    if first.op == "Sum":
        low, high = first.args[2:]
        count = draft.normal(high - low + 1).term
        potential = ZERO if rest is ZERO else -x * rest / count
        draft.step(
            "termwise", solver, index=x, low=low, high=high, sums=bodies, compare=op, potential=potential
        )
    elif first.op == "Integral":
        require(rest is ZERO, "a constant has no integral")
        whole = Term(first.op, Term("AsFunction", _added(bodies), x), *first.args[1:])
        draft.step("pointwise", solver, term=whole, variable=x, compare="Eq", parts=bodies)
        draft.step("pointwise", solver, term=whole, variable=x, compare=op, parts=[])
    else:
        draft.step("average", solver, outcome=x, parts=bodies, constant=rest, compare=op, given=None)
    return draft.arithmetic(0)


def with_average(draft: Draft, statement: Term, outcome: Term) -> Draft:
    """With the fact that a relation between conditional means holds almost surely."""
    first = next((part for part in top_down(statement) if part.op == "MeanGiven"), None)
    if first is None:
        raise Rejected("it has no conditional mean")
    pairs, rest = _over(draft, statement, (first.op, *first.args[1:]))
    fields = {"parts": _bodies(pairs, outcome), "constant": rest, "compare": rules.gap(statement)[1]}
    return draft.step("average", draft.search.deeper, outcome=outcome, given=first.args[2], **fields)


def aligned(draft: Draft) -> Proof:
    """Where two ranges differ by a few terms at one end, cut those off the longer. It may be a fact's."""
    facts = (
        fact for fact in draft.goal.context.facts if fact.op in COMPARISONS and fact not in draft.search.spent
    )
    own, others = (
        [
            part
            for part in top_down(whole)
            if part.op in (*shapes.BIG, "VectorSum") and part.args[3] is not terms.INFINITY
        ]
        for whole in (draft.goal.claim, Term("And", *facts))
    )
    for long, short in itertools.chain(itertools.product(own, own + others), itertools.product(others, own)):
        below, above = (draft.normal(a - b) for a, b in zip(long.args[2:], short.args[2:], strict=True))
        ends = ((above, below, short.args[3]), (-below, above, short.args[2] - 1))
        for extra, other, after in ends if long.op == short.op and long not in draft.search.spent else ():
            if extra.is_whole_number and 0 < extra.scale <= _MOST_CUT and not other.scale:
                draft.step("cut_range", term=long, after=draft.normal(after)).spend(
                    long, fact := draft.latest
                )
                return (draft.step("rewrite", old=long, new=fact.args[1]) if long in own else draft).close()
    raise Rejected("no ranges nearly agree")


def exchanges(draft: Draft) -> Iterator[Tactic]:
    """Make a sum the inner one, where the claim has other sums or means of its inner range."""
    parts = [part for part in top_down(draft.goal.claim) if range_of(part)]
    for chosen in dict.fromkeys(filter(None, map(range_of, parts))):
        for part in (part for part in parts if part.op == "Sum"):
            k = draft.fresh(part.args[1].name, part)
            pairs, rest = parted(terms.instance(part, k), lambda x: range_of(x) == chosen)  # noqa: B023
            is_free = all(k.name not in x.free for x in chosen[1:])
            if pairs and is_free and chosen[0] in ("Sum", "MeanOf") and part not in draft.search.spent:
                yield partial(_exchanged, part, k, pairs, rest)


def _exchanged(part: Term, k: Term, pairs: Multiples, rest: Term, draft: Draft) -> Proof:
    first, (low, high) = pairs[0][1], part.args[2:]
    j = draft.fresh("j" if first.op == "Sum" else "ω", k, part)
    body = _added(_bodies(pairs, j))
    inner = Term("Sum", body, j, *first.args[2:]) if first.op == "Sum" else mean(body, j)
    split = [(ONE, terms.instance(part, k)), (-ONE, inner), *[(-ONE, rest)] * (rest is not ZERO)]
    fields = {"index": k, "low": low, "high": high, "sums": split, "compare": "Eq", "potential": 0}
    draft.step("termwise", draft.search.deeper, **fields)
    if first.op == "Sum":
        new = draft.step("exchange", term=Term("Sum", inner, k, low, high)).latest.args[1]
    else:
        new = draft.step(
            "average_sum", outcome=j, term=Term("Sum", body, k, low, high), given=None
        ).latest.args[0]
    value = new if rest is ZERO else new + Term("Sum", rest, k, low, high)
    return draft.spend(new).step("rewrite", old=part, new=value).close()


def split_means(draft: Draft) -> Proof:
    """With the fact that each mean is a combination of the means of its unlike terms, where those exist."""
    x, before = draft.fresh("ω"), draft.goal
    pending = [part for part in top_down(draft.goal.claim) if part.op == "MeanOf"]
    for part in itertools.islice(pending, _MOST_MEANS):
        body = terms.instance(part.args[0], x)
        kinds = shapes.varying_parts(draft.normal(body), lambda term: x.name in term.free)
        if len(kinds) > 1 or any(c.term is not ONE for c in kinds.values()):
            constant = kinds.pop(ONE, Rational(0)).term
            fields = {
                "parts": [(-ONE, body), *((c, kind) for kind, c in kinds.items())],
                "constant": constant,
            }
            with suppress(Rejected):
                draft.goal.context.require_defined(*(mean(kind, x) for kind in kinds))
                draft.step("average", draft.search.aside, outcome=x, compare="Eq", given=None, **fields)
                pending += [new for new in top_down(body) if new.op == "MeanOf" and new not in pending]
    require(draft.goal is not before, "no mean splits")
    return closed(draft)


def means_of_sums(draft: Draft) -> Proof:
    """Something may be known of each term's mean."""
    facts = [fact for fact in draft.goal.assumed if fact.op == "ForAll" and not is_existence(fact)]
    require(any("MeanOf" in fact.ops for fact in facts), "nothing is known of each mean")
    x = draft.fresh("ω")
    for part in (part for part in top_down(draft.goal.claim) if part.op == "MeanOf"):
        pairs, rest = parted(terms.instance(part.args[0], x), lambda term: term.op == "Sum")
        if pairs and all(x.name not in c.free for c, _ in pairs):
            each = [
                (c, draft.step("average_sum", outcome=x, term=s, given=None).latest.args[1]) for c, s in pairs
            ]
            left = rest if x.name not in rest.free else mean(rest, x)
            draft.have(relation(part, "Eq", _added([(c, mean(s, x)) for c, s in pairs]) + left))
            return draft.step("rewrite", old=part, new=_added(each) + left).close()
    raise Rejected("there is no mean of a sum")


def of_vectors(draft: Draft) -> Iterator[Tactic]:
    """For their equations, sums and means, which only an inner product can go inside."""
    claim, facts = draft.goal.claim, draft.goal.context.facts
    names = forms.vector_names([claim, *facts]) if claim.op == "Eq" else set()
    known = [fact for fact in facts if forms.is_equation(fact, names) and not is_existence(fact)]
    if forms.is_equation(claim, names) and (known or claim.ops & _MANY_VECTORS):
        yield partial(_along_any_vector, known)
    elif claim.ops & _MANY_VECTORS and (
        products := [a for a in draft.gap.atoms if a.op == "Inner" and {x.op for x in a.args} & _MANY_VECTORS]
    ):
        yield partial(_opened, products)


def _along_any_vector(known: list[Term], draft: Draft) -> Proof:
    (x, y), z = draft.goal.claim.args, draft.fresh("z")

    def along(equation: Term) -> Term:
        return Term("Eq", *(Term("Inner", z, side) for side in equation.args))

    def with_known(rest: Draft) -> Proof:
        rest.step("introduce", variable=z)
        for fact in known:
            rest.have(along(fact), rest.by(lambda last: last.finish("congruence")))
        return rest.close()

    draft.have(Term("ForAllReal", along(draft.goal.claim), z), draft.by_undefined(with_known))
    draft.step("instance", fact=draft.latest, at=difference(x, y))
    return draft.classical("vectors at distance 0 are equal", x=x, y=y).arithmetic(0)


def _opened(products: list[Term], draft: Draft) -> Proof:
    values, x = {}, draft.fresh("ω")
    for atom in products:
        vector, many = sorted(atom.args, key=lambda side: side.op in _MANY_VECTORS)
        if many.op == "VectorSum":
            draft.step("inner_sum", vector=vector, term=many)
        else:
            draft.step(
                "inner_mean", outcome=x, vector=vector, term=terms.instance(many.args[0], x), given=None
            )
        values[atom] = draft.latest.args[1]
    return draft.have(relation(shapes.replaced(draft.gap.term, values), draft.op, 0)).arithmetic(0)
