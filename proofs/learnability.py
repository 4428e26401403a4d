"""If every pair of classes can be learned, so can all classes together, and in polynomial time if the pairs
can.

The paper learns each pair to within ε/k² and applies Theorem 1. Already ε/(k - 1) is enough. For
learnability itself it cites the equivalence of several dimensions. Here a pair's dimension is the size of
the largest set on which every labelling by those two classes occurs.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, product

import numpy as np

import boundkit as bk
from boundkit.proofs import max_win
from boundkit.theorems import Cited, Evidence, InProse, Result, check
from boundkit.theorems.logic import And, Implies, Term, Theorem, algebra, assume, derive, pick, reals, summed
from boundkit.theorems.pairwise import as_uniform, e, i, is_opponent, j, k, over_opponents, true_class

result = Result(
    "learnability",
    "Small errors on the pairs give a small error on the classes",
    "Paper A, section 5",
    __doc__,
)

[target] = reals("target")


def within_target(allowed: Term) -> Theorem:
    small = assume("each pair is learned", Implies(is_opponent(j), e(j) <= allowed), [j])
    setting = derive(And(k >= 2, target >= 0), [true_class, assume("the target", target >= 0)])
    each = summed(j, 0, k, (j != i) * e(j) <= allowed - (j == i) * allowed, [small])
    row = derive(over_opponents(e(j)) <= (k - 1) * allowed, [each, pick(j, 0, k, i, allowed), true_class])
    enough = algebra((k - 1) * allowed <= target, [setting])
    theorem = max_win.theorem_1()
    return derive(theorem.conclusion.left <= target, [theorem, row, enough])


@result.claim(
    "If each pair errs at most ε/k² on each of its classes, Max-Win errs at most ε on each class",
    role="printed",
    scope="every k",
)
def as_printed() -> Evidence:
    return within_target(target / (k * k))


@result.claim("Such errors of at most ε/(k - 1) are enough", scope="every k")
def sharper() -> Evidence:
    return within_target(target / as_uniform(bk.bounds.max_win.uniform.subs(bk.symbols.epsilon, 1)))


def dimension(concepts: Sequence[Sequence[int]], label_pairs: list[tuple[int, int]]) -> int:
    """The most points on which, given one of `label_pairs` each, every choice of labels is some concept's."""
    points = range(len(concepts[0]))
    for size in range(len(points), 0, -1):
        for chosen in combinations(points, size):
            seen = {tuple(concept[point] for point in chosen) for concept in concepts}
            if any(seen.issuperset(product(*labels)) for labels in product(label_pairs, repeat=size)):
                return size
    return 0


@result.claim(
    "The Natarajan dimension lies between the largest of the pairs' VC dimensions and their sum",
    expect="checked",
)
def dimensions() -> Iterator[Evidence]:
    def holds(concepts: Sequence[Sequence[int]]) -> bool:
        pairs = list(combinations(range(3), 2))
        each = [dimension(concepts, [pair]) for pair in pairs]
        return max(each) <= dimension(concepts, pairs) <= sum(each)

    labellings, random = list(product(range(3), repeat=2)), np.random.default_rng(0)
    every = [concepts for size in range(1, 10) for concepts in combinations(labellings, size)]
    yield check("every concept class of 3 labels on 2 points", every, holds)
    yield check(
        "seeded classes on 4 points",
        [random.integers(3, size=(size, 4)).tolist() for size in range(4, 60, 2)],
        holds,
    )
    yield InProse(
        "split a shattered set by the pair of labels at each point; each part is shattered by its pair."
    )


@result.claim(
    "A multiclass concept class is learnable exactly when the class of each pair is",
    role="printed",
    expect="cited",
)
def equivalence() -> Evidence:
    return Cited("Ben-David, Cesa-Bianchi, Haussler and Long (1995), as used in paper A, section 5")
