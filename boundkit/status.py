"""The five things that boundkit can say about a claim, and why it may not know."""

from enum import StrEnum


class Status(StrEnum):
    """What is known about a claim. Each member equals its name in lower case, such as `"proved"`.

    Attributes
    ----------
    PROVED
        The claim is defined and true wherever its assumptions hold.
    CHECKED
        It is true, in exact arithmetic, on a stated finite range.
    REFUTED
        It is false, with an exact counterexample.
    UNKNOWN
        It was not decided. This is all that a time-out or a floating-point result may give.
    CITED
        It is taken from a named source.

    Examples
    --------
    >>> import boundkit as bk
    >>> bk.Status.PROVED == "proved"
    True
    >>> list(bk.Status)
    ['proved', 'checked', 'refuted', 'unknown', 'cited']
    """

    PROVED = "proved"
    CHECKED = "checked"
    REFUTED = "refuted"
    UNKNOWN = "unknown"
    CITED = "cited"

    def __repr__(self) -> str:
        return repr(self.value)


class Cause(StrEnum):
    """Why a verdict is unknown. Programs ask a verdict's `cause`; its `reason` is for people.

    Each member equals its name in lower case, with spaces, such as `"time limit"`.

    Attributes
    ----------
    NOT_FOUND
        No method gave a proof or a counterexample.
    SEEMS_FALSE
        A quick question of `check` was given up, as its claim looked false in floats.
    TIME_LIMIT
        The time ran out.
    TOO_LARGE
        The claim is too large to work with, or needs more memory than the prover may use.
    UNDEFINED
        The claim is undefined at a point that the assumptions allow.
    MAYBE_UNDEFINED
        It could not be shown to be defined wherever the assumptions hold.
    CONTRADICTORY
        No point satisfies the assumptions.
    MAYBE_CONTRADICTORY
        No point that satisfies the assumptions was found, though there may be one.
    AMBIGUOUS
        The verdict depends on how the input is read.
    REJECTED
        The kernel did not accept a certificate, such as a lemma's.
    FAULT
        The prover itself failed.

    Examples
    --------
    >>> from boundkit.status import Cause
    >>> Cause("time limit") is Cause.TIME_LIMIT
    True
    """

    NOT_FOUND = "not found"
    SEEMS_FALSE = "seems false"
    TIME_LIMIT = "time limit"
    TOO_LARGE = "too large"
    UNDEFINED = "undefined"
    MAYBE_UNDEFINED = "maybe undefined"
    CONTRADICTORY = "contradictory"
    MAYBE_CONTRADICTORY = "maybe contradictory"
    AMBIGUOUS = "ambiguous"
    REJECTED = "rejected"
    FAULT = "fault"

    def __repr__(self) -> str:
        return repr(self.value)
