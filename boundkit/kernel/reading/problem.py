"""From what a caller gives to the texts that a certificate states. Trusted."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import chain

from boundkit.errors import InputError
from boundkit.kernel.language import terms
from boundkit.kernel.language.claims import Vocabulary, read_claim
from boundkit.kernel.language.declarations import KINDS, check_kinds
from boundkit.kernel.language.elaboration import Elaboration
from boundkit.kernel.language.operators import WORDS
from boundkit.kernel.language.sorts import check_names
from boundkit.kernel.language.terms import Term
from boundkit.kernel.language.unfolding import Unfolding
from boundkit.kernel.language.writing import PLAIN_NAME
from boundkit.kernel.reading.doubts import (
    Doubt,
    conventions,
    euler_number,
    gamma_products,
    guards_in_turn,
    loose_arguments,
    loose_indices,
)
from boundkit.kernel.reading.indices import (
    bound_names,
    fixed_subscripts,
    opened,
    quantified,
    with_ranges,
)
from boundkit.kernel.reading.random_variables import (
    normal_variances,
    partner_indices,
    refuse_fixed_abbreviations,
    refuse_slips,
    self_independence,
    sure_premises,
    sure_sides,
    whole_families,
)
from boundkit.kernel.reading.ranges import loose_elements, over_sets, refuse_unclear_ranges
lazy from boundkit.kernel.language.sympy_losses import refuse_lost_means
lazy from boundkit.kernel.language.sympy_symbols import Symbols
lazy from boundkit.kernel.language.sympy_terms import name_of, sympy_to_term

MAX_ASSUMPTIONS = 2000


@dataclass(frozen=True)
class Problem:
    claim: str
    assuming: tuple[str, ...]
    integers: tuple[str, ...]
    functions: tuple[str, ...] = ()
    random: tuple[str, ...] = ()
    events: tuple[str, ...] = ()
    vectors: tuple[str, ...] = ()
    sets: tuple[str, ...] = ()
    conventions: tuple[Doubt, ...] = ()  # a verdict stands only where these are settled
    unsaid: tuple[Doubt, ...] = ()  # a proof does not need these; a counterexample must meet them
    beyond_doubt: tuple[str, ...] = ()  # the assumptions that no convention bears on

    @property
    def stated(self) -> dict[str, object]:
        """As the keys of a certificate."""
        return {key: getattr(self, key) for key in ("claim", "assuming", *KINDS)}

    def agreeing(self, doubts: Iterable[Doubt]) -> Problem:
        more = (doubt.agreement.text for doubt in doubts)
        return replace(self, assuming=tuple(dict.fromkeys((*self.assuming, *more))))


class Givens:
    """The assumptions and declarations that a caller has made, as text or as sympy."""

    def __init__(
        self,
        assuming: object = (),
        integers: object = (),
        functions: object = (),
        random: object = (),
        events: object = (),
        vectors: object = (),
        sets: object = (),
    ) -> None:
        self._stated: dict[str, Term] = {}
        self._integers: dict[str, None] = {}
        self._symbols: Symbols | None = None  # made late, so that text never loads sympy
        self._from_sympy: set[str] = set()
        self._has_folded = False
        self.functions, self._random, self.events, self.vectors, self.sets = (
            tuple(dict.fromkeys(name for given in listed(declared) for name in self.names(given)))
            for declared in (functions, random, events, vectors, sets)
        )
        check_kinds(self.declared)
        if taken := WORDS.intersection(self.functions):
            raise InputError(f"{min(taken)} already has a meaning, so it cannot be the name of your function")
        self.vocabulary = Vocabulary(
            frozenset(self.functions), events=frozenset(self.events), sets=frozenset(self.sets)
        )
        assumptions = listed(assuming)
        if len(assumptions) > MAX_ASSUMPTIONS:
            raise InputError(
                f"a claim may have {MAX_ASSUMPTIONS} assumptions, and this one has {len(assumptions)}"
            )
        for assumption in assumptions:
            self.assume(assumption)
        self.declare_integers(integers)

    @property
    def random(self) -> tuple[str, ...]:
        """Those declared, and sympy's own random variables."""
        return tuple(dict.fromkeys([*self._random, *(self._symbols.random if self._symbols else ())]))

    @property
    def declared(self) -> dict[str, tuple[str, ...]]:
        return {kind: tuple(getattr(self, kind)) for kind in KINDS}

    def declare_integers(self, integers: object) -> None:
        for variable in listed(integers):
            self._integers |= dict.fromkeys(self.names(variable))

    def text(self, given: object) -> str:
        """A claim or an expression as text. What its symbols declare is kept."""
        if isinstance(given, str):
            return given
        term = sympy_to_term(given, self.functions)
        refuse_lost_means(given, self._random, self.events)
        self._declare(given)
        check_kinds(self.declared)
        self._from_sympy |= term.ops
        return term.text

    def names(self, variable: object) -> list[str]:
        """The text "n, k" names two variables. What a symbol declares is kept."""
        if not isinstance(variable, str):
            name = name_of(variable)
            self._declare(variable)
            return [name]
        words = variable.replace(",", " ").split()
        if all(map(PLAIN_NAME.fullmatch, words)):
            return words
        if (name := variable.strip())[0] != "`" and (
            name.endswith("]") or any(sign in name for sign in ";<>")
        ):
            raise InputError(
                f"expected names, as in 'n, k', not {variable!r:.60}; a family is named without an index"
            )
        return [name.strip("`")]

    def assume(self, assumption: object) -> None:
        if isinstance(assumption, bool):
            raise InputError(
                f"an assumption arrived as {assumption}: Python decides == and != at once; "
                "write Eq(a, b) or Ne(a, b)"
            )
        if is_folded(assumption):
            self._has_folded = True
        else:
            text = self.text(assumption)
            self._stated[text] = read_claim(text, self.vocabulary)

    def _declare(self, expression: object) -> None:
        self._symbols = self._symbols or Symbols()
        self._symbols.add(expression)

    @property
    def integers(self) -> list[str]:
        return list(dict.fromkeys([*self._integers, *(self._symbols.integers if self._symbols else ())]))

    def assumptions(self, beside: Iterable[Term] = ()) -> dict[str, Term]:
        """Those stated and those declared, by their text, for a claim made of the terms `beside`."""
        wholes = [*beside, *self._stated.values()]
        check_names(wholes)
        signatures, symbols = dict(use for whole in wholes for use in whole.symbols), self._symbols
        # sympy folds x > 0 to True when x says so. That loses nothing if each name brings its own symbol.
        if self._has_folded and not (
            symbols
            and symbols.declare_something
            and all(whole.free <= symbols.owners.keys() for whole in wholes)
        ):
            raise InputError(
                "an assumption arrived as True: sympy had already decided it, and what it said is lost; "
                "give it as text, or build it with evaluate=False"
            )
        declared = symbols.statements(signatures, self.functions) if symbols else ()
        return self._stated | {part.text: part for part in declared}

    def problem(self, claim: str) -> Problem:
        statement = read_claim(claim, self.vocabulary)
        return self.pose(claim, self.assumptions([statement]), [statement])

    def pose(self, claim: str, assumptions: Mapping[str, Term], argument: list[Term]) -> Problem:
        """`argument` has the claim and any others that must read the assumptions in the same way."""
        written, integers = read_claim(claim, self.vocabulary), self.integers
        refuse_unclear_ranges(written, assumptions.values(), {*integers})
        stated = [with_ranges(assumption, integers) for assumption in assumptions.values()]
        statement, random = with_ranges(written, integers), {*self.random, *self.events}
        stated = over_sets(stated, terms.conjunction(statement, *argument))
        Unfolding([statement, *stated], self.declared)  # refuses a vector where a number should be
        refuse_slips(terms.conjunction(statement, *stated), random)
        # "For all x" within "almost surely" says more than it does outside.
        reading = Elaboration([statement, *stated], random, {*self.events})
        if not reading.depends_on_outcome():
            taken = {*integers, *self.functions, *self.sets, *random, *terms.conjunction(*stated).free}
            statement = opened(statement, taken, self.vectors)
        refuse_fixed_abbreviations(terms.conjunction(*stated), reading)
        whole = terms.conjunction(statement, *(with_ranges(other, integers) for other in argument))
        indices, read = bound_names([whole]) - whole.free, dict[str, Term]()
        indices |= partner_indices(stated, indices) - whole.free - random - {*integers}
        for (text, before), after in zip(
            assumptions.items(), quantified(stated, indices, integers), strict=True
        ):
            read |= {text: before} if after == [before] else {part.text: part for part in after}
        doubts = {
            text: [
                *conventions(part, True, self._from_sympy, {*integers}),
                *self_independence(part),
                *sure_sides(part, reading, ("Implies", "Equivalent")),
            ]
            for text, part in read.items()
        }
        every = chain(conventions(statement, False, self._from_sympy, {*integers}), *doubts.values())
        described = random.union(
            integers, self._symbols.owners if self._symbols else (), *(x.free for x in stated)
        )
        return Problem(
            claim if statement is written else statement.text,
            tuple(read),
            tuple(dict.fromkeys([*integers, *fixed_subscripts(read.values())])),
            self.functions,
            self.random,
            self.events,
            self.vectors,
            self.sets,
            tuple(dict.fromkeys(every)),
            (
                *loose_indices(whole, stated, indices, integers, random),
                *guards_in_turn(stated, indices, integers),
                *loose_arguments(whole, stated, {*indices, *integers}, random, {*self.vectors}),
                *loose_elements(whole, stated),
                *euler_number(statement, described),
                *gamma_products([statement, *stated], self._from_sympy),
                *sure_premises(statement, random),
                *sure_sides(statement, reading, ("Equivalent",)),
                *whole_families(statement, stated),
                *(
                    normal_variances(terms.conjunction(statement, *stated))
                    if not self._symbols or not self._symbols.laws()
                    else ()
                ),
                *self._unclear_independence(),
            ),
            tuple(text for text in read if not doubts[text]),
        )

    def _unclear_independence(self) -> list[Doubt]:
        if not self._symbols:
            return []
        why = "sympy may take a random variable that has no law to be independent of those that have one"
        wider = self._symbols.independence(of_all=True)
        return [Doubt(part, why) for part in wider if part not in self._symbols.independence()]


def is_folded(statement: object) -> bool:
    """Whether sympy has reduced it to its own True."""
    return type(statement).__name__ == "BooleanTrue"


def listed(items: object) -> list[object]:
    """One item stands for a list of one."""
    if isinstance(items, Iterable) and not isinstance(items, str | dict) and not hasattr(items, "is_Atom"):
        return sorted(items, key=str) if isinstance(items, set | frozenset) else list(items)
    return [] if items is None else [items]
