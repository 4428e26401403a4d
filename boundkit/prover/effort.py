"""What a caller wants the prover to look for, and how hard."""

from enum import StrEnum


class Effort(StrEnum):
    GLANCE = "glance"  # a proof, if one is in plain sight
    PROOF = "proof"  # a proof, giving up as soon as the claim looks false
    COUNTEREXAMPLE = "counterexample"
    FULL = "full"  # either, by every means
