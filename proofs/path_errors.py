"""Theorems 2 to 4 hold with no assumption, once each error is measured where it matters.

The path error against j is the chance that the classifier of i against j is wrong, given that the class is
i and that i, had it won so far, meets j. It is 0 if they never meet. For Randomized-DDAG all chances
include the scheme's draws. Under independence the path errors are the directed errors.

These bounds can be far looser than the sum of the row. Their use is to show which pairs break independence:
those whose path error is well above their directed error.
"""

from collections.abc import Callable, Iterator
from fractions import Fraction

import boundkit as bk
from boundkit.proofs import adag, ddag, randomized_ddag
from boundkit.reductions import Law, make_scheme
from boundkit.theorems import Evidence, Result, check, refute
from boundkit.theorems.crosschecks import check_instance, each_alone, law_model, of_row, sample_laws
from boundkit.theorems.knockout import Knockout
from boundkit.theorems.logic import Theorem

result = Result("path-errors", "For path errors, Theorems 2 to 4 need no assumption", "Ours", __doc__)


def evidence(name: str, formal: Knockout, theorem: Callable[[Theorem], Theorem]) -> Iterator[Evidence]:
    def bounds_the_error(law: Law) -> bool:
        scheme = make_scheme(name, law.k)
        bound = of_row(getattr(bk.bounds, name), independent=True)
        return law.error(scheme) <= bound(law.path_errors(scheme), law.true_class)

    proof = theorem(formal.path_errors)
    yield proof
    law = each_alone(4, 1, {0: Fraction(1, 10), 2: Fraction(1, 5), 3: Fraction(1, 4)})
    model = law_model(law, errors=law.path_errors(make_scheme(name, law.k)))
    yield check_instance(proof, model, "a law of 4 classes without independence")
    yield check(
        "seeded laws of 3 to 5 classes",
        [law for k in (3, 4, 5) for law in sample_laws(k, k)],
        bounds_the_error,
    )


@result.claim("DDAG's bound holds of the path errors, with no assumption", scope="every k and every order")
def for_ddag() -> Iterator[Evidence]:
    return evidence("ddag", ddag.ddag, ddag.theorem_2)


@result.claim("ADAG's bound holds of the path errors, with no assumption", scope="every k and every order")
def for_adag() -> Iterator[Evidence]:
    return evidence("adag", adag.adag, adag.theorem_3)


@result.claim("Randomized-DDAG's bound holds of the path errors, with no assumption", scope="every k")
def for_randomized_ddag() -> Iterator[Evidence]:
    return evidence("randomized_ddag", randomized_ddag.scheme, randomized_ddag.theorem_4)


@result.claim("The bound from path errors is never above the sum of the row", expect="refuted")
def can_be_looser() -> Evidence:
    law = each_alone(3, 1, {0: Fraction(1, 100), 2: Fraction(1, 100)})
    path_errors = law.path_errors(make_scheme("ddag", 3))
    bound = of_row(bk.bounds.ddag, independent=True)(path_errors, 1)
    return refute(
        bound, exceeds=sum(law.errors()), what="DDAG's bound", **law.to_dict(), path_errors=path_errors
    )
