"""The named codes. Each is classes × columns of +1, -1 and 0."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
lazy from flint import nmod_poly

from boundkit.arguments import check_choice
from boundkit.arrays import Booleans, distinct_rows
from boundkit.errors import InputError
from boundkit.reductions.codes import Code
from boundkit.reductions.outcomes import pairs
from boundkit.reductions.schemes import Seed

RandomState = Seed | np.random.RandomState

MOST_CLASSES = 2048
MOST_CLASSES_FOR_PAIRS = 500
MOST_CLASSES_FOR_EXHAUSTIVE = 13

_MOST_DRAWS, _FEWEST_DRAWS = 500, 4
# Multiplications spent on comparing the draws of a random code.
_SEARCH_BUDGET = 2**25
# Primitive polynomials over GF(2), by degree: the exponents of their terms.
_PRIMITIVE = {3: (3, 1, 0), 4: (4, 1, 0), 5: (5, 2, 0), 6: (6, 1, 0), 7: (7, 1, 0)}


def _signs(positive: ArrayLike) -> Code:
    return np.where(positive, np.int8(1), np.int8(-1))


def splits_classes(code: Code) -> Booleans:
    """For each column, whether it has a class on both sides. One that does not leaves nothing to learn."""
    return np.any(code > 0, axis=0) & np.any(code < 0, axis=0)


def _distinct_splits(code: Code) -> Code:
    """Drop each column that splits nothing, or that splits the classes as an earlier one does."""
    code = code[:, splits_classes(code)]
    leading = code[(code != 0).argmax(axis=0), np.arange(code.shape[1])]
    return code[:, np.sort(distinct_rows((code * leading).T)[0])]


def _refuse_above(most: int, k: int, name: str, columns: str) -> None:
    if k > most:
        raise InputError(
            f"the {name} code for {k} classes has {columns} columns, and is built for at most "
            f"{most} classes; use 'bch', 'hadamard', 'dense' or 'sparse' instead"
        )


def one_per_class(k: int) -> Code:
    return _distinct_splits(_signs(np.eye(k)))


def all_pairs(k: int) -> Code:
    """One column for each pair, in the order of `pairs(k)`, with +1 for its first class."""
    _refuse_above(MOST_CLASSES_FOR_PAIRS, k, "all-pairs", f"{math.comb(k, 2):,}")
    first, second = pairs(k)
    code = np.zeros((k, len(first)), dtype=np.int8)
    columns = np.arange(len(first))
    code[first, columns], code[second, columns] = 1, -1
    return code


def correcting_classifiers(k: int) -> Code:
    """The all-pairs columns, then for each pair a column of its two classes against the rest."""
    matches = all_pairs(k)
    return matches if k == 2 else np.hstack([matches, _signs(matches)])


def exhaustive(k: int) -> Code:
    """Every split into two groups. Any two rows differ in 2^(k-2) columns."""
    _refuse_above(MOST_CLASSES_FOR_EXHAUSTIVE, k, "exhaustive", f"2^{k - 1} - 1")
    splits = 2 ** (k - 1) + np.arange(2 ** (k - 1) - 1)
    return _signs((splits >> np.arange(k - 1, -1, -1)[:, None]) & 1)


def ordinal(k: int) -> Code:
    """Column s asks whether the class comes after class s."""
    return _signs(np.arange(k)[:, None] > np.arange(k - 1))


def hadamard(k: int) -> Code:
    """The first k rows of Sylvester's matrix of order n >= k, less its constant column: distance n/2."""
    order = 1 << (k - 1).bit_length()
    return _signs(np.bitwise_count(np.arange(k)[:, None] & np.arange(1, order)) % 2 == 0)


def _bch_generator(degree: int, dimension: int) -> list[int]:
    """Generates the smallest narrow-sense BCH code of length 2^degree - 1 and at least that dimension."""
    x, length = nmod_poly([0, 1], 2), 2**degree - 1
    primitive = nmod_poly([int(power in _PRIMITIVE[degree]) for power in range(degree + 1)], 2)
    unused = [factor for factor, _ in (x**length + 1).factor()[1]]
    generator = nmod_poly([1], 2)
    for power in range(1, length):
        # With α a root of `primitive`, this is the minimal polynomial of α^power, unless it is in already.
        for factor in [factor for factor in unused if factor.compose(x**power) % primitive == 0]:
            if length - generator.degree() - factor.degree() < dimension:
                return [int(coefficient) for coefficient in generator.coeffs()]
            generator *= factor
            unused.remove(factor)
    return [int(coefficient) for coefficient in generator.coeffs()]


def bch(k: int) -> Code:
    """k words of a BCH code whose length is the least of 7, 15, 31, 63 and 127 that reaches k - 1."""
    bits = (k - 1).bit_length()
    degree = min(max(bits, min(_PRIMITIVE)), max(_PRIMITIVE))
    generator = _bch_generator(degree, max(bits, 2))
    dimension = 2**degree - len(generator)
    # Light messages come first so that the words span the code, and no column is lost as a repeat.
    numbers = np.argsort(np.bitwise_count(np.arange(2**dimension)), kind="stable")[:k]
    messages = (numbers[:, None] >> np.arange(dimension)) & 1
    return _distinct_splits(_signs(np.array([np.convolve(message, generator) % 2 for message in messages])))


def _random_splits(k: int, count: int, entries: list[int], generator: np.random.Generator) -> Code:
    pool = np.zeros((k, 0), dtype=np.int8)
    while pool.shape[1] < count:
        fresh = generator.choice(np.array(entries, dtype=np.int8), size=(k, 2 * count))
        pool = _distinct_splits(np.hstack([pool, fresh]))
    return pool[:, :count]


def _best_random_code(k: int, length: int, splits: int, entries: list[int], seed: Seed) -> Code:
    """Of many draws of distinct splits, the one whose nearest rows are farthest apart, and fewest."""
    generator = np.random.default_rng(seed)
    length = min(length, splits)
    draws = (
        1 if length == splits else min(max(_SEARCH_BUDGET // (k * k * length), _FEWEST_DRAWS), _MOST_DRAWS)
    )
    while True:
        pool = _random_splits(k, min(4 * length, splits), entries, generator).T
        chosen = generator.random((draws, len(pool))).argpartition(length - 1, axis=1)[:, :length]
        plus, minus = ((pool == sign).astype(np.float32)[chosen] for sign in (1, -1))
        opposed = plus.transpose(0, 2, 1) @ minus
        first, second = pairs(k)
        distances = opposed[:, first, second] + opposed[:, second, first]
        least = distances.min(axis=1)
        best = np.lexsort(((distances == least[:, None]).sum(axis=1), -least))[0]
        if least[best] > 0:
            return np.ascontiguousarray(pool[np.sort(chosen[best])].T)


def dense(k: int, random_state: Seed = None) -> Code:
    """⌈10 log2 k⌉ columns of +1 and -1, or every split if there are fewer."""
    return _best_random_code(k, math.ceil(10 * math.log2(k)), 2 ** (k - 1) - 1, [1, -1], random_state)


def sparse(k: int, random_state: Seed = None) -> Code:
    """⌈15 log2 k⌉ columns whose entries are 0 half of the time, or every split if there are fewer."""
    splits = (3**k - 2 ** (k + 1) + 1) // 2
    return _best_random_code(k, math.ceil(15 * math.log2(k)), splits, [1, -1, 0, 0], random_state)


_FIXED: dict[str, Callable[[int], Code]] = {
    "one_per_class": one_per_class,
    "all_pairs": all_pairs,
    "exhaustive": exhaustive,
    "bch": bch,
    "hadamard": hadamard,
    "ordinal": ordinal,
    "cc": correcting_classifiers,
}
_RANDOM: dict[str, Callable[[int, Seed], Code]] = {"dense": dense, "sparse": sparse}
CODE_NAMES = (*_FIXED, *_RANDOM)
"""The names that `make_code` takes."""


def make_code(name: str, k: int, random_state: RandomState = None) -> Code:
    """Build a named code for k classes.

    A code's *distance* is the least number of columns in which two of its rows have opposite signs. Except in
    `cc`, no column is constant and no two split the classes in the same way. So codes for very few classes
    are shorter than is said below, and two classes need one column.

    Parameters
    ----------
    name
        Which code.

        - `one_per_class`: each class against the rest. It has k columns and distance 2.
        - `all_pairs`: a column for each pair, in the order of `pairs(k)`, with +1 for its first class, -1 for
          its second and 0 for the rest. It has distance 1, and is built for up to 500 classes.
        - `exhaustive`: every split into two groups. It has 2^(k-1) - 1 columns and distance 2^(k-2), and is
          built for up to 13 classes.
        - `bch`: words of a Bose-Chaudhuri-Hocquenghem code. For up to 8, 16, 32, 64 or more classes it has 7,
          15, 31, 63 or 127 columns, and distance 3, 7, 15, 31 or 63 (less past 256 classes).
        - `hadamard`: rows of the Hadamard matrix of order n, the least power of two that is at least k. It
          has n - 1 columns and distance n/2.
        - `ordinal`: column s asks whether the class comes after class s. It has k - 1 columns and distance 1.
        - `cc`, correcting classifiers: the columns of `all_pairs`, then each pair against the rest. It has
          distance 2k - 3, and is built for up to 500 classes.
        - `dense`: ⌈10 log₂ k⌉ random columns of +1 and -1. Of up to 500 draws, the one with the largest
          distance is taken.
        - `sparse`: the same with ⌈15 log₂ k⌉ columns, whose entries are drawn as 0 half of the time.
    k
        The number of classes, from 2 to 2,048.
    random_state
        Seeds `dense` and `sparse`: an integer, a numpy `Generator` or `RandomState`, or `None` for a fresh
        draw.

    Returns
    -------
    ndarray
        Classes × columns of +1, -1 and 0.

    Examples
    --------
    >>> from boundkit.reductions import make_code
    >>> make_code("all_pairs", 3).tolist()
    [[1, 1, 0], [-1, 0, 1], [0, -1, -1]]
    >>> make_code("bch", 10).shape
    (10, 15)
    """
    check_choice("code", name, CODE_NAMES)
    if not isinstance(k, int | np.integer) or not 2 <= k <= MOST_CLASSES:
        raise InputError(f"a code is built for 2 to {MOST_CLASSES} classes, but k is {k!r}")
    if name in _FIXED:
        return _FIXED[name](int(k))
    if isinstance(random_state, np.random.RandomState):
        random_state = random_state.randint(2**31 - 1)
    return _RANDOM[name](int(k), random_state)
