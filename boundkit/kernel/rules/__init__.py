"""The rules of inference, one file for each theory. Each takes a goal and returns the goals that replace it.

Each rule's docstring states it. Certificates depend on them: add rules, and never change one.
"""

from boundkit.kernel.rules import (
    calculus,
    core,
    integrals,
    laws,
    lemmas,
    probability,
    quantifiers,
    sums,
    suprema,
    vectors,
)
from boundkit.kernel.rules.core import gap
from boundkit.kernel.rules.lemmas import CLASSICAL
from boundkit.kernel.rules.registry import RULES, apply

__all__ = [
    "CLASSICAL",
    "RULES",
    "apply",
    "calculus",
    "core",
    "gap",
    "integrals",
    "laws",
    "lemmas",
    "probability",
    "quantifiers",
    "sums",
    "suprema",
    "vectors",
]
