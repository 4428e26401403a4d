"""A claim with its premises, in the kernel's terms."""

from dataclasses import dataclass

from boundkit.kernel.language.terms import Term


@dataclass(frozen=True)
class Question:
    claim: Term
    premises: tuple[Term | None, ...] = ()  # one for each phrase that was given; None if it was not read
    facts: tuple[Term, ...] = ()  # true by the notation alone, as that a norm is not negative
    integers: tuple[str, ...] = ()
    functions: tuple[str, ...] = ()
    random: tuple[str, ...] = ()
    events: tuple[str, ...] = ()
    vectors: tuple[str, ...] = ()
    sets: tuple[str, ...] = ()
    # These two bear on counterexamples alone. A proof holds on every reading that they leave open.
    unknown: frozenset[str] = frozenset()  # the names that stand for parts with no theory
    doubts: tuple[str, ...] = ()  # where the reading allows more than the author may mean
    orders: tuple[Term, ...] = ()  # that the limits of an integral are in order, which is not assumed
    spellings: tuple[tuple[str, str], ...] = ()  # each name with the letter that it comes from

    @property
    def assumptions(self) -> tuple[Term, ...]:
        return tuple(dict.fromkeys((*filter(None, self.premises), *self.facts)))
