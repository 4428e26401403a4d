"""Sequences that decrease: each stays above its limit, or above an estimate of all the decrease to come."""

import itertools
from collections.abc import Iterator
from functools import partial

from flint import fmpq

from boundkit.kernel import limits
from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.language.terms import Term, relation, substitute
from boundkit.kernel.rational import Rational
from boundkit.prover.tactics import analysis, shapes
from boundkit.prover.tactics.draft import Draft, Proof, Tactic
from boundkit.prover.tactics.induction import counters, induct
from boundkit.prover.tactics.points.sampling import (
    as_number,
    first_of_tail,
    plausible,
    rational,
    samples,
    sign_at,
    simplest_between,
    value_at,
)
from boundkit.prover.tactics.shapes import DISCRETE, limits_of
from boundkit.prover.tactics.sums import closed_forms


def _sequences(draft: Draft) -> Iterator[analysis.Form]:
    if any(atom.op in ("factorial", "Product") for atom in draft.gap.atoms):
        yield from itertools.islice(analysis.log_forms(draft), 1)
    for atom in draft.gap.atoms:
        line = (
            shapes.linear_in(draft.gap, atom)
            if atom.ops & DISCRETE and atom.op in ("harmonic", "log", "Sum")
            else None
        )
        if line and (signs := draft.algebra.sign(line[0])) in ({1}, {-1}):
            divisor = line[0] * Rational(min(signs))
            yield analysis.Form(draft.gap / divisor, divisor)
            return


def to_limit(draft: Draft) -> Proof:
    """A sequence that decreases is at least its limit."""
    require(draft.op != "Eq", "not an inequality")
    return draft.first(
        partial(_down_to_limit, form, n)
        for n in counters(draft)
        if not limits_of(draft.goal.context, n, 1)
        for form in _sequences(draft)
    )


def _down_to_limit(form: analysis.Form, n: Term, draft: Draft) -> Proof:
    u, k = draft.fresh("u"), draft.fresh("j")

    def at(index: Term) -> Term:
        return substitute(form.value.term, {n.name: index})

    require(
        plausible(draft.goal, relation(limits.limit(draft.goal.context, at(u), u.name), ">=", 0)), "too low"
    )
    rises = [int(point[n.name]) for point in samples(draft.goal) if sign_at(at(n) - at(n + 1), point) == -1]
    if rises:
        require(max(rises) < 20, "it does not decrease")
        return draft.cases(
            relation(n, ">", max(rises)), draft.by(partial(_down_to_limit, form, n)), draft.search.deeper
        )
    form.adopt(draft)
    start = n + 1 if draft.op == ">" else n
    if draft.op == ">":
        draft.have(relation(at(n), ">", at(start))).use((1, draft.latest))

    def each(case: Draft) -> Proof:
        case.step(
            "termwise",
            case.search.deeper,
            index=k,
            low=start,
            high=u - 1,
            sums=[],
            compare=">=",
            potential=at(k),
        )
        return case.use((1, case.latest)).arithmetic()

    draft.step("limit", draft.by(each), term=at(start) - at(u), index=u, start=start, compare=">=")
    return draft.use((1, draft.latest)).close()


def with_tail(draft: Draft) -> Proof:
    """Strengthen a claim whose gap shrinks for ever by an estimate of all the shrinking that is left."""
    require(
        draft.op != "Eq" and len(draft.gap.term.free) == 1 and len(counters(draft)) == 1, "not one integer"
    )
    (n,) = counters(draft)
    return draft.first(tactic for form in _sequences(draft) for tactic in _tails(draft, form, n))


def _tails(draft: Draft, form: analysis.Form, n: Term) -> Iterator[Tactic]:
    """The rest of a geometric series is like its last term, and of a slower one n or n*log(n) times that."""
    drop = closed_forms.increment(draft, form.value, n)
    # Balls lose sight of a very small drop far out.
    far = next((k for k in (3000, 100, 10) if sign_at(drop, {n.name: fmpq(k)}) == 1), 0)
    if not far:
        return
    for basis in (drop, drop * n, drop * n * Term("log", n)):
        need = drop / (substitute(basis, {n.name: n - 1}) - basis)
        early, late = (rational(value_at(need, {n.name: fmpq(k)})) for k in (far // 10 + 3, far))
        if early is not None and late is not None and 0 <= late <= early * fmpq(11, 10):
            for least in (max(early, late, fmpq(1, 10)) * spare for spare in (fmpq(2), fmpq(21, 20))):
                tail = as_number(simplest_between(least, least * fmpq(21, 20))) * basis
                yield partial(_strengthened, form, n, tail)
            return


def _strengthened(form: analysis.Form, n: Term, tail: Term, draft: Draft) -> Proof:
    stronger = relation(form.value.term - tail, draft.op, 0)
    step = substitute(tail, {n.name: n - 1}) - tail - closed_forms.increment(draft, form.value, n)

    def works(at: int) -> bool:
        point = {n.name: fmpq(at)}
        return bool(value_at(stronger, point)) and sign_at(step, point) in (0, 1)

    if (start := first_of_tail(works, 2)) is None:
        raise Rejected("the tail is too large")

    def late(case: Draft) -> Proof:
        form.adopt(case).have(stronger, case.by(partial(induct, n, -1)))
        return case.use((1, case.latest)).close()

    return draft.cases(relation(n, ">=", start), draft.by(late), draft.search.deeper)
