"""One relation of a paper, and how a later one may use it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from boundkit.kernel.language.terms import Term
from boundkit.notation.meaning.symbols import Context


class Role(StrEnum):
    DEFINITION = "definition"
    HYPOTHESIS = "assumed"
    CITED = "cited"  # a fact that is taken from elsewhere; it is checked as a step is
    STATEMENT = "statement"  # what a theorem asserts
    STEP = "step"
    MENTION = "skipped"  # not asserted: a lone expression, an update rule, a problem to solve, a form


ASSERTED = (Role.STEP, Role.STATEMENT, Role.CITED)
GIVEN = (Role.DEFINITION, Role.HYPOTHESIS)


@dataclass(eq=False)
class Formula:
    """A definition has its subject on the left of Eq. The phrase is settled; see `meaning.settling`."""

    start: int
    role: Role
    phrase: Term | None  # None if it was not read
    context: Context = field(repr=False)
    inline: bool = False
    tex: str = ""  # with the author's macros written out; empty for what is said in words
    note: str = ""  # why it was not read, or why it is no claim
    doubts: tuple[str, ...] = ()  # why it may be false on purpose, or rest on words that were not read
    previous: Formula | None = field(default=None, repr=False)  # the link before it in its chain
    original: Formula | None = field(default=None, repr=False)  # the hypothesis that this copy cites


def earlier_links(formula: Formula) -> Iterator[Formula]:
    while formula.previous:
        formula = formula.previous
        yield formula


def twins_of(formula: Formula) -> set[Formula]:
    """One slip spoils two links of a chain, so neither may prove the other, or leave it no counterexample."""
    return {link for link in earlier_links(formula) if link.role not in GIVEN}


class Premise(NamedTuple):
    """For all values of the `general` letters that meet the `guards`, the `phrase` holds."""

    phrase: Term
    sources: tuple[Formula, ...]  # one, or the links of a chain that it sums up
    general: frozenset[str] = frozenset()
    guards: tuple[Term, ...] = ()  # the hypotheses that it was stated under, and that are not in force now
    cited: bool = False  # the step refers to it, or gives it as its reason
    certain: bool = True  # if not, no proof may use it, and a counterexample must still meet it
