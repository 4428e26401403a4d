"""A step of a long proof looks at a few facts first, and at all of them only if those do not serve."""

import pytest

from benchmarks.theorems import SHAPES
from boundkit.kernel import congruence, context
from boundkit.kernel.certificate import check
from boundkit.kernel.context import Context
from boundkit.kernel.faults import Rejected
from boundkit.kernel.goals import Goal
from boundkit.kernel.language.claims import read_claim
from boundkit.kernel.neighbours import MANY
from boundkit.kernel.rules import apply

CHAIN = [read_claim(f"x{k} < x{k + 1}") for k in range(2 * MANY)]


@pytest.mark.parametrize("shape", SHAPES)
def test_no_step_works_on_many_facts(shape, monkeypatch):
    sizes, follows, entails = [], congruence.follows, context._entails

    def counted_entails(known, *rest):
        sizes.append(len(known.facts))
        return entails(known, *rest)

    def counted_follows(claims, facts, *rest):
        sizes.append(len(facts))
        return follows(claims, facts, *rest)

    monkeypatch.setattr(context, "_entails", counted_entails)
    monkeypatch.setattr(congruence, "follows", counted_follows)
    assert check(SHAPES[shape](4 * MANY)).verdict == "proved"
    assert 0 < max(sizes) <= MANY


@pytest.mark.parametrize("rule", ["arithmetic", "congruence"])
def test_a_step_may_still_need_every_fact(rule):
    last = f"x{len(CHAIN)}"
    assert apply(Goal(read_claim(f"x0 < {last}"), (), Context(tuple(CHAIN))), {"rule": rule}) == []
    for claim, facts in [(f"{last} < x0", CHAIN), (f"x0 < {last}", CHAIN[:MANY] + CHAIN[MANY + 1 :])]:
        with pytest.raises(Rejected):
            apply(Goal(read_claim(claim), (), Context(tuple(facts))), {"rule": rule})


def test_a_narrower_context_has_no_fact_and_no_integer_of_its_own():
    whole = Context(tuple(CHAIN), frozenset({"x3"}), frozenset({"k"}))
    [near] = whole.narrowed(read_claim("x3 < x5"))
    assert set(CHAIN[2:6]) <= set(near.facts) < set(CHAIN)
    assert (near.integers, near.reserved) == (whole.integers, whole.reserved)
