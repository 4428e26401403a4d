"""For which values of its indices a condition or a definition is stated. No range is ever dropped."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term
from boundkit.kernel.reading.indices import bound_names, quantified
from boundkit.notation.latex.quantities import letters_in

RUNNING_LETTERS = frozenset({"i", "j", "k", "t"})  # where nothing is said of them, they take every value


def indices_of(term: Term) -> frozenset[str]:
    """The free letters in its subscripts and arguments."""
    inside = (arg.free for part in terms.subterms(term) if part.name for arg in part.args)
    return term.free & frozenset[str]().union(*inside)


def bare_names(term: Term) -> frozenset[str]:
    """Its variables outside subscripts and arguments."""
    if term.name:
        return frozenset([term.name] * (not term.args))
    return frozenset[str]().union(*map(bare_names, term.args))


def _is_of_a_family(condition: Term) -> bool:
    """As E[w(k)] = k/n is too."""
    hidden = set[str]().union(*map(letters_in, condition.free)) & RUNNING_LETTERS - {"t"}
    return not (condition.ops.isdisjoint({"entry", "call"}) and hidden.isdisjoint(condition.free))


@dataclass(eq=False)
class Sentence:
    """What one sentence says of letters. Its facts share it, since a range often follows its condition."""

    inherited: frozenset[str] = frozenset()  # letters that earlier sentences have fixed
    limits: list[Term] = field(default_factory=list)
    universal: set[str] = field(default_factory=set)  # "for all i"
    fixed: set[str] = field(default_factory=set)  # "for some i", "let k be the best arm"
    unread: set[str] = field(default_factory=set)  # "for i in S"
    qualified: bool = False  # words limit it, as "for the first few rounds" do

    def add_limits(self, conditions: Iterable[Term]) -> None:
        self.limits += [part for part in conditions if not _is_of_a_family(part)]

    def guards(self, letters: Iterable[str]) -> list[Term]:
        return [limit for limit in dict.fromkeys(self.limits) if not limit.free.isdisjoint(letters)]

    def is_particular(self, letter: str) -> bool:
        unspoken = self.qualified or letter in self.inherited
        return letter in self.fixed | self.unread or (unspoken and letter not in self.universal)

    def closed(self, condition: Term, claim: Term, integers: Collection[str]) -> Term:
        """`condition` within its range, for every value of the indices that run and are not the claim's."""
        indices = indices_of(condition)
        guards = self.guards(indices & self.universal)
        ranging = {name for name in indices if not self.is_particular(name)}
        running = ranging & (self.universal | RUNNING_LETTERS) - claim.free
        if any((guard.free - running - claim.free) & bound_names([claim]) for guard in guards):
            running = set()  # the j of i < j would be taken for the claim's
        guarded = Term("Implies", terms.conjunction(*guards), condition) if guards else condition
        return for_every(running, guarded, integers)


def for_every(indices: Collection[str], condition: Term, integers: Collection[str]) -> Term:
    return terms.conjunction(*quantified([condition], indices, integers)[0])
