"""The five things that boundkit can say about a claim, and why it may not know."""

from enum import StrEnum


class Status(StrEnum):
    PROVED = "proved"  # defined and true wherever the assumptions hold
    CHECKED = "checked"  # true, exactly, on a stated finite range
    REFUTED = "refuted"  # false, with an exact counterexample
    UNKNOWN = "unknown"  # not decided; all that a time-out or a float may give
    CITED = "cited"  # taken from a named source

    def __repr__(self) -> str:
        return repr(self.value)


class Cause(StrEnum):
    """Why a verdict is unknown. Programs ask this; a verdict's `reason` is for people."""

    NOT_FOUND = "not found"  # no method gave a proof or a counterexample
    TIME_LIMIT = "time limit"
    TOO_LARGE = "too large"
    UNDEFINED = "undefined"  # at a point that the assumptions allow
    MAYBE_UNDEFINED = "maybe undefined"
    CONTRADICTORY = "contradictory"  # no point satisfies the assumptions
    MAYBE_CONTRADICTORY = "maybe contradictory"
    AMBIGUOUS = "ambiguous"  # the verdict depends on how the input is read
    REJECTED = "rejected"  # the kernel did not accept a certificate, such as a lemma's
    FAULT = "fault"  # of the prover itself

    def __repr__(self) -> str:
        return repr(self.value)
