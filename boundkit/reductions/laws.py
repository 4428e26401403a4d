"""Exact distributions of all the matches' outcomes on the examples of one class."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from numbers import Rational
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from boundkit.arrays import Booleans, Integers
from boundkit.errors import InputError
from boundkit.reductions.outcomes import Outcomes, pairs
from boundkit.reductions.schemes import Scheme, Seed


@dataclass(frozen=True, eq=False)
class Law:
    """An exact joint distribution of all the matches' outcomes, on the examples of one class.

    Make one with `Law.of` or `Law.empirical`. The witnesses of `worst_case` for a pairwise scheme are laws.

    Attributes
    ----------
    true_class
        The number of the class that the examples belong to.
    probabilities
        The probability of each row of `outcomes`. They are exact, and sum to 1.
    outcomes
        The tournaments that can happen.

    Examples
    --------
    >>> from fractions import Fraction
    >>> from boundkit.reductions import Law, make_scheme
    >>> zero_wins = [[0, 1, 1], [0, 0, 1], [0, 0, 0]]
    >>> one_wins = [[0, 0, 1], [1, 0, 1], [0, 0, 0]]
    >>> law = Law.of(0, [(Fraction(9, 10), zero_wins), (Fraction(1, 10), one_wins)])
    >>> law.errors()
    [Fraction(0, 1), Fraction(1, 10), Fraction(0, 1)]
    >>> law.error(make_scheme("ddag", 3))
    Fraction(1, 10)
    """

    true_class: int
    probabilities: tuple[Fraction, ...]
    outcomes: Outcomes

    def __post_init__(self) -> None:
        if not 0 <= self.true_class < self.k:
            raise InputError(f"the true class must be one of 0 to {self.k - 1}, but is {self.true_class}")
        if len(self.probabilities) != len(self.outcomes):
            raise InputError(f"{len(self.probabilities)} probabilities for {len(self.outcomes)} tournaments")
        for probability in self.probabilities:
            if not isinstance(probability, Rational) or probability < 0:
                raise InputError(f"a probability must be an exact number >= 0, but one is {probability!r}")
        exact = tuple(Fraction(int(p.numerator), int(p.denominator)) for p in self.probabilities)
        if sum(exact) != 1:
            raise InputError(f"the probabilities must sum to 1, but sum to {sum(exact)}")
        object.__setattr__(self, "probabilities", exact)

    @classmethod
    def of(cls, true_class: int, atoms: Iterable[tuple[Fraction | int, ArrayLike]]) -> Law:
        """Make a law from pairs of a probability and k × k wins. Those of probability 0 are left out."""
        kept = [(probability, wins) for probability, wins in atoms if probability != 0]
        probabilities = cast(
            tuple[Fraction, ...], tuple(p for p, _ in kept)
        )  # checked and converted when made
        return cls(true_class, probabilities, Outcomes.from_wins(cast(ArrayLike, [wins for _, wins in kept])))

    @classmethod
    def empirical(cls, true_class: int, outcomes: Outcomes) -> Law:
        """Make the law under which each row of `outcomes` is equally likely."""
        distinct, counts = np.unique(outcomes.first_wins, axis=0, return_counts=True)
        return cls(
            true_class, tuple(Fraction(int(count), len(outcomes)) for count in counts), Outcomes(distinct)
        )

    @property
    def k(self) -> int:
        """The number of classes."""
        return self.outcomes.k

    def errors(self) -> list[Fraction]:
        """The probability that the true class loses to each class, with 0 at its own place."""
        return self._means(self.outcomes.losses(self.true_class))

    def error(self, scheme: Scheme) -> Fraction:
        """The probability that the scheme chooses a wrong class, over its draws too."""
        counts, total = scheme.chances(self.outcomes)
        return 1 - self._means(counts[:, [self.true_class]])[0] / total

    def path_errors(self, scheme: Scheme) -> list[Fraction]:
        """Each opponent's error given that the true class, had it won so far, meets it; 0 if never met."""
        counts, _ = scheme.meeting_chances(self.outcomes, self.true_class)
        met, lost = self._means(counts), self._means(counts * self.outcomes.losses(self.true_class))
        return [wrong / meeting if meeting else Fraction(0) for wrong, meeting in zip(lost, met, strict=True)]

    def is_independent(self) -> bool:
        """Whether the matches between other classes are independent of the true class's own matches."""
        own, others = self._parts()
        own_law, others_law = self._law_of(own), self._law_of(others)
        joint = self._law_of(list(zip(own, others, strict=True)))
        # Both sides sum to 1, so agreeing on the support is enough.
        return all(chance == own_law[a] * others_law[b] for (a, b), chance in joint.items())

    def crossed(self) -> Law:
        """The law in which the true class's matches and the others are as before, but independent."""
        own_law, others_law = (self._law_of(part) for part in self._parts())
        own, others = (
            np.array([np.frombuffer(key, dtype=bool) for key in law]) for law in (own_law, others_law)
        )
        first_wins = (own[:, None] | others[None, :]).reshape(-1, own.shape[1])
        probabilities = tuple(p * q for p in own_law.values() for q in others_law.values())
        return Law(self.true_class, probabilities, Outcomes(first_wins))

    def sample(self, rows: int, random_state: Seed = None) -> Outcomes:
        """Draw that many tournaments from the law."""
        chances = [float(probability) for probability in self.probabilities]
        return self.outcomes[np.random.default_rng(random_state).choice(len(chances), size=rows, p=chances)]

    def to_dict(self) -> dict[str, object]:
        """Data for JSON: the `class`, and the `law` as a list of `probability`, `wins` and any `scores`."""
        atoms = zip(self.probabilities, self.outcomes.wins().astype(int).tolist(), strict=True)
        law = [{"probability": str(probability), "wins": wins} for probability, wins in atoms]
        if self.outcomes.scores is not None:  # they break Max-Win's ties
            for atom, scores in zip(law, self.outcomes.scores.tolist(), strict=True):
                atom["scores"] = scores
        return {"class": int(self.true_class), "law": law}

    def _means(self, table: Integers | Booleans) -> list[Fraction]:
        means = [Fraction(0)] * table.shape[1]
        for row, column in np.argwhere(table).tolist():
            means[column] += self.probabilities[row] * int(table[row, column])
        return means

    def _parts(self) -> tuple[list[bytes], list[bytes]]:
        """Each tournament with only the true class's matches kept, and with only the others."""
        first, second = pairs(self.k)
        own = (first == self.true_class) | (second == self.true_class)
        first_wins = self.outcomes.first_wins
        return [row.tobytes() for row in first_wins & own], [row.tobytes() for row in first_wins & ~own]

    def _law_of[Part: Hashable](self, values: Sequence[Part]) -> dict[Part, Fraction]:
        law: dict[Part, Fraction] = defaultdict(Fraction)
        for value, probability in zip(values, self.probabilities, strict=True):
            law[value] += probability
        return law

    def __repr__(self) -> str:
        return f"Law(class {self.true_class} of {self.k}, {len(self.outcomes)} tournaments)"
