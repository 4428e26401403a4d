"""What a caller wants the prover to look for, and how hard."""

from enum import StrEnum

# The reason of a quick verdict that more time would not change.
SEEMS_FALSE = "no proof was found, and it seems false at a point"


class Effort(StrEnum):
    GLANCE = "glance"  # a proof, if one is in plain sight
    PROOF = "proof"  # a proof, giving up as soon as the claim looks false
    COUNTEREXAMPLE = "counterexample"
    FULL = "full"  # either, by every means
