"""Results and their claims, the evidence for them, and `verify`. Proofs are written in `theorems.logic`."""

from boundkit.theorems.claim_verdicts import Evidence
from boundkit.theorems.contents import result_ids
from boundkit.theorems.evidence import (
    Cited,
    InProse,
    NotEstablished,
    Undecided,
    check,
    confirm,
    refute,
)
from boundkit.theorems.report import ClaimReport, Formula, ResultReport, Step, VerifyReport
from boundkit.theorems.result_files import load, verify
from boundkit.theorems.results import Claim, Result

__all__ = [
    "Cited",
    "Claim",
    "ClaimReport",
    "Evidence",
    "Formula",
    "InProse",
    "NotEstablished",
    "Result",
    "ResultReport",
    "Step",
    "Undecided",
    "VerifyReport",
    "check",
    "confirm",
    "load",
    "refute",
    "result_ids",
    "verify",
]
