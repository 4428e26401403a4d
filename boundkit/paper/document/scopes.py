"""What is in force at each point of a paper: the meanings of letters, and the facts that hold."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property
from itertools import count
from typing import NamedTuple

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import TRUE, Term
from boundkit.notation.meaning.symbols import Sort, Symbol
from boundkit.notation.phrases import Binder, head_of
from boundkit.paper.document.formulas import Formula, Premise


class Kind(Enum):
    PAPER = auto()
    SECTION = auto()
    RESULT = auto()  # its statement
    PROOF = auto()
    DEFINITION = auto()
    ASIDE = auto()  # an example, a remark, a footnote, a figure
    CASE = auto()
    LIST = auto()
    ITEM = auto()
    SENTENCE = auto()  # or a clause of one


_SEE_THROUGH = (Kind.LIST, Kind.ITEM, Kind.SENTENCE)


class Letter(NamedTuple):
    """What a spelling stands for."""

    meaning: int = 0  # a new number each time that it is brought in; 0 if it never was
    symbol: Symbol = Symbol()
    particular: bool = False  # it is one thing, as "the best arm" is, and no other may be put for it


UNSEEN = Letter()


@dataclass(eq=False)
class Result:
    name: str
    title: str
    start: int
    references: tuple[str, ...] = ()  # the labels that its title cites
    statements: list[Fact] = field(default_factory=list)
    # Each place where it concludes something, with the letters of that conclusion.
    conclusions: list[tuple[View, frozenset[str]]] = field(default_factory=list)
    unusable: set[Term] = field(default_factory=set)  # statements that are no facts
    unsupposed: set[Fact] = field(default_factory=set)  # conditions that may be conclusions
    end: View | None = None
    proofs: list[Scope] = field(default_factory=list)
    leans_on: set[str] = field(default_factory=set)  # the labels that its proofs cite
    proved_at: int | None = None
    denial: str = ""  # why its formulas are not asserted
    borrowed: bool = False  # from another work


@dataclass(eq=False)
class Scope:
    kind: Kind
    name: str = ""
    results: tuple[Result, ...] = ()  # that it states or proves
    steps: list[Fact] = field(default_factory=list)
    facts: list[Fact] = field(default_factory=list)
    given: set[Fact] = field(default_factory=set)  # to a proof, by its statement
    suspended: list[Fact] = field(default_factory=list)  # outer facts that do not hold in here
    shadowed: dict[str, Letter] = field(default_factory=dict)
    assigns: bool = False  # it is pseudocode that has not branched, so what it assigns holds in each round
    inductive: bool = False  # what is said in it of one index may not be used at another


class View(NamedTuple):
    """It never changes."""

    letters: Mapping[str, Letter]
    live: frozenset[Fact]
    scopes: tuple[Scope, ...]

    def of(self, name: str) -> Letter:
        return self.letters.get(name, UNSEEN)


class Standing(Enum):
    LASTING = auto()  # a hypothesis that holds to the end of its scope
    PASSING = auto()  # one that also ends where the text turns to another case
    DEFINITION = auto()
    ASSERTED = auto()


@dataclass(eq=False)
class Fact:
    """A hypothesis in words that were not read has no phrase."""

    phrase: Term | None
    sources: tuple[Formula, ...]
    standing: Standing
    view: View = field(repr=False)
    clock: int  # facts, sentences and sections are numbered in order
    sentence: int
    section: int
    general: frozenset[str] = frozenset()
    guards: tuple[Term, ...] = ()
    certain: bool = True
    about: frozenset[str] = frozenset()  # if it only limits these letters, it bears on nothing without them
    universal: frozenset[str] = frozenset()  # what is shown under it holds for all values of these
    unsaid: frozenset[str] = frozenset()  # general letters of which one value may be meant
    listed: tuple[Term, ...] = ()  # the ranges that a list x_1, ..., x_n gives its general indices
    named: Term | None = None  # what a definition defines, even if the rest was not read
    words: str = ""  # of a hypothesis that has no phrase
    lingers: bool = False  # it is the condition of an earlier sentence
    explicit: bool = False  # of a definition: the text says that it is one
    chosen: bool = False  # of a definition: it is one value, as after "taking", and it passes too
    doubted: bool = False  # a step may have been meant to replace this definition
    absurd: bool = False  # it is supposed for a contradiction
    chancy: bool = False  # it holds for some outcomes only
    of_user: bool = False

    @cached_property
    def fixed(self) -> frozenset[str]:
        parts = (self.phrase, *self.guards) if self.phrase else ()
        return self.about.union(*(part.free for part in parts)) - self.general

    @property
    def claim(self) -> Term:
        return self.phrase or TRUE

    @property
    def is_formal(self) -> bool:
        """Whether it stands in a definition environment."""
        return any(scope.kind is Kind.DEFINITION for scope in self.view.scopes)

    @property
    def is_assigned(self) -> bool:
        """Whether it is a definition in pseudocode."""
        return bool(self.named) and any(scope.name == "algorithm" for scope in self.view.scopes)

    @property
    def subject(self) -> Term | None:
        return self.phrase.args[0] if self.phrase and self.standing is Standing.DEFINITION else None

    @cached_property
    def name(self) -> str:
        """The letter that it defines."""
        return head_of(self.subject).name if self.subject else min(self.about, default="")

    @cached_property
    def keys(self) -> frozenset[str]:
        """The letters of the steps on which it bears."""
        return frozenset([self.name]) if self.subject and self.name else self.fixed

    @cached_property
    def premise(self) -> Premise:
        return Premise(self.claim, self.sources, self.general, self.guards, certain=self.certain)

    @cached_property
    def closed(self) -> Term:
        """As one statement."""
        guard, phrase = terms.conjunction(*self.guards), self.claim
        if self.general:
            return Binder("for all", tuple(map(terms.variable, sorted(self.general))), guard, phrase).phrase
        return phrase if guard is TRUE else Term("Implies", guard, phrase)


class Scopes:
    def __init__(self) -> None:
        self.open = [Scope(Kind.PAPER)]
        self.letters: dict[str, Letter] = {}
        self.changed: set[str] = set()  # since someone last cleared it
        self.replaced: set[str] = set()  # the letters whose ranges this sentence has replaced
        self.concluded = 0  # the clock at this sentence's last claim
        self._live: dict[Fact, Scope] = {}
        self._by_letter: dict[str, dict[Fact, None]] = defaultdict(dict)
        self._meanings = count(1)
        self._view: View | None = None

    @property
    def view(self) -> View:
        self._view = self._view or View(dict(self.letters), frozenset(self._live), tuple(self.open))
        return self._view

    @property
    def block(self) -> Scope:
        """The scope in which a "let" here lasts."""
        return next(scope for scope in reversed(self.open) if scope.kind not in _SEE_THROUGH)

    @property
    def passage(self) -> Scope:
        """The one in which a "suppose" does."""
        return next(scope for scope in reversed(self.open) if scope.kind is not Kind.SENTENCE)

    def inside(self, *kinds: Kind) -> Scope | None:
        return next((scope for scope in reversed(self.open) if scope.kind in kinds), None)

    def of(self, name: str) -> Letter:
        return self.letters.get(name, UNSEEN)

    def facts_on(self, name: str) -> list[Fact]:
        """Those in force that have the letter, and not as a general one."""
        return list(self._by_letter[name])

    def home(self, fact: Fact) -> Scope:
        return self._live[fact]

    def holding(self, scope: Scope) -> list[Fact]:
        return [fact for fact in scope.facts if self._live.get(fact) is scope]

    def push(self, scope: Scope) -> Scope:
        self.open.append(scope)
        self._view = None
        return scope

    def pop(self) -> Scope:
        scope = self.open[-1]
        self.drop(self.holding(scope))
        for name, outer in scope.shadowed.items():
            self._set(
                name, outer if outer.meaning or outer.symbol.stated else _left_over(self.of(name), outer)
            )
        self.open.pop()
        for fact in scope.suspended:
            home = next((outer for outer in self.open if fact in outer.facts), None)
            if home:
                self._revive(fact, home)
        self._view = None
        return scope

    def add(self, fact: Fact, scope: Scope) -> None:
        if fact not in self._live:
            scope.facts.append(fact)
            self._revive(fact, scope)

    def drop(self, facts: Iterable[Fact]) -> None:
        for fact in facts:
            if self._live.pop(fact, None):
                for name in fact.fixed:
                    del self._by_letter[name][fact]
                self._view = None

    def suspend(self, facts: Iterable[Fact], scope: Scope) -> None:
        """Until the end of the scope. What a section takes back stays so."""
        for fact in dict.fromkeys([x for x in facts if not x.of_user and x in self._live]):
            if scope.kind is not Kind.SECTION and self.open.index(self._live[fact]) < self.open.index(scope):
                scope.suspended.append(fact)
            self.drop([fact])

    def drop_passing(self, scope: Scope, keep: Callable[[Fact], bool] = lambda _: False) -> None:
        self.drop(
            x for x in self.holding(scope) if (x.standing is Standing.PASSING or x.chosen) and not keep(x)
        )

    def bind(self, name: str, letter: Letter, scope: Scope) -> None:
        """With a new meaning, all that was said of the letter ends."""
        old, is_new = self.of(name), letter.meaning != self.of(name).meaning
        if is_new:
            self.suspend((x for x in self.facts_on(name) if _ends(x, name, letter)), scope)
        for inner in reversed(self.open[self.open.index(scope) + 1 :]):
            old = inner.shadowed.pop(name, old)
            inner.suspended = [x for x in inner.suspended if not (is_new and _ends(x, name, letter))]
        scope.shadowed.setdefault(name, old)
        self._set(name, letter)

    def bring_in(self, name: str, symbol: Symbol, scope: Scope, *, particular: bool) -> None:
        self.bind(name, Letter(next(self._meanings), symbol, particular), scope)

    def amend(self, name: str, scope: Scope, **fields: object) -> None:
        old = self.of(name)
        if any(getattr(old.symbol, key) != value for key, value in fields.items()):
            self.bind(name, old._replace(symbol=replace(old.symbol, **fields)), scope)  # type: ignore[arg-type]

    def forget(self, names: Iterable[str]) -> None:
        for name in list(names):
            self.drop(self.facts_on(name))
            self._set(name, Letter(next(self._meanings)) if self.of(name).meaning else UNSEEN)
            for scope in self.open:
                scope.shadowed.pop(name, None)
                scope.suspended = [fact for fact in scope.suspended if name not in fact.fixed]

    def _revive(self, fact: Fact, scope: Scope) -> None:
        self._live[fact] = scope
        for name in fact.fixed:
            self._by_letter[name][fact] = None
        self._view = None

    def _set(self, name: str, letter: Letter) -> None:
        if letter == UNSEEN:
            self.letters.pop(name, None)
        else:
            self.letters[name] = letter
        self.changed.add(name)
        self._view = None


def _ends(fact: Fact, name: str, letter: Letter) -> bool:
    (
        """A definition follows the letters of its value. A number R is not the R of R(h)."""
        ""
    )
    if fact.standing is not Standing.DEFINITION or not (fact.named and fact.name == name):
        return fact.standing is not Standing.DEFINITION and name in fact.fixed
    sort = letter.symbol.sort
    is_other = sort in (Sort.NUMBER, Sort.MATRIX) or (
        fact.is_formal and name.isupper() and sort is not Sort.FUNCTION
    )
    return not (fact.named.op == "apply" and (fact.named.args[0].args or is_other))


def _left_over(inner: Letter, outer: Letter) -> Letter:
    """After its scope a letter may still be a matrix, or random. That is a guess, and it proves nothing."""
    said = inner.symbol
    if not (inner.meaning or said.stated):
        return outer._replace(symbol=replace(outer.symbol, described=said.described))
    sort = said.sort if said.sort is not Sort.NUMBER else None
    symbol = Symbol(sort, said.indices, said.gives, random=said.random or None, made_of=said.made_of)
    return Letter(0, replace(symbol, described=said.described or inner.particular))
