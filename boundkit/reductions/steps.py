"""The single steps that the schemes are made of, free of loops and branches.

The schemes run these functions on numpy arrays. The proofs run the same functions on symbolic terms, so they
use nothing but arithmetic, comparisons and `np.where`. A *place* is a position among the classes that are
still alive, counted from 0.
"""

from typing import Any

import numpy as np

# An array, a number or a symbolic term.
Value = Any


def match_winner(first: Value, second: Value, first_wins: Value) -> Value:
    """Give the winner of one match.

    Parameters
    ----------
    first, second
        The two classes that play.
    first_wins
        Whether `first` wins.

    Examples
    --------
    >>> from boundkit.reductions import steps
    >>> int(steps.match_winner(2, 5, False))
    5
    """
    return np.where(first_wins, first, second)


def ddag_step(low: Value, high: Value, low_wins: Value) -> tuple[Value, Value]:
    """Play one match of a DDAG (decision directed acyclic graph): the loser's end moves inwards.

    Parameters
    ----------
    low, high
        The first and the last place that is alive. These two play.
    low_wins
        Whether the class at `low` wins.

    Returns
    -------
    tuple
        The new `low` and `high`.

    Examples
    --------
    >>> from boundkit.reductions import steps
    >>> steps.ddag_step(0, 4, True)
    (array(0), array(3))
    """
    return np.where(low_wins, low, low + 1), np.where(low_wins, high - 1, high)


def adag_partner(place: Value, alive: Value) -> Value:
    """Give the place that a place meets in a round of an ADAG (adaptive directed acyclic graph).

    First meets last, and second meets last but one. The middle place is its own partner: it has a bye. The
    winner takes the lower of the two places, which lists the winners in match order and the bye last.

    Parameters
    ----------
    place
        The place whose partner is wanted.
    alive
        How many classes start the round.

    Examples
    --------
    >>> from boundkit.reductions import steps
    >>> [steps.adag_partner(place, 5) for place in range(5)]
    [4, 3, 2, 1, 0]
    """
    return alive - 1 - place


def adag_survivors(alive: Value) -> Value:
    """Count the classes that a round of an ADAG leaves: half, rounded up.

    Parameters
    ----------
    alive
        How many classes start the round.

    Examples
    --------
    >>> from boundkit.reductions import steps
    >>> steps.adag_survivors(5)
    3
    """
    return (alive + 1) // 2


def knockout_step(first: Value, second: Value, last: Value, first_wins: Value) -> tuple[Value, Value]:
    """Play one match between any two places, as Randomized-DDAG does.

    The winner takes the lower place. The class at the last place fills the gap, and that place is dropped.

    Parameters
    ----------
    first, second
        The classes at the lower and at the higher of the two places.
    last
        The class at the last place.
    first_wins
        Whether `first` wins.

    Returns
    -------
    tuple
        The classes that then stand at the lower and at the higher place.

    Examples
    --------
    >>> from boundkit.reductions import steps
    >>> steps.knockout_step(1, 3, 7, False)
    (array(3), 7)
    """
    return match_winner(first, second, first_wins), last


def disagreement(bit: Value, other: Value) -> Value:
    """Give one column's part in a Hamming distance: 1 for opposite signs, and otherwise 0.

    Parameters
    ----------
    bit, other
        Entries of -1, 0 or +1.

    Examples
    --------
    >>> from boundkit.reductions import steps
    >>> [int(steps.disagreement(1, other)) for other in (-1, 0, 1)]
    [1, 0, 0]
    """
    return np.where(bit * other < 0, 1, 0)
