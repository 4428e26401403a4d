"""The facts that a step may use, each with the hypotheses that it stood under and that no longer hold."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import chain, islice
from typing import NamedTuple

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import TRUE, ZERO, Term
from boundkit.notation.phrases import BINDERS, MEANS, head_of
from boundkit.paper.document import carrying, shapes
from boundkit.paper.document.formulas import ASSERTED, Formula, Premise, Role
from boundkit.paper.document.scopes import Fact, Kind, Result, Standing, View

_MOST_STEPS = 30
_MOST_RESULTS = 10
_LAWS = (r"\sim", "independent")
_TOOLS = ("lemma", "fact", "proposition", "claim", "observation")  # these seldom rest on a theorem
_ARITHMETIC = terms.RELATIONS | {"+", "neg", "*", "/", "**", "number", "variable", "subscript", "AsFunction"}
_OF_NUMBERS = _ARITHMETIC | {"sqrt", "exp", "log", "Abs", "E", "pi", "dot", "decimal"}
_GENERIC = re.compile(r"\b(?:the|of|for|an?|and|with|inequality|lemma|theorem|bound)\b|['’]s\b")


class Place(NamedTuple):
    """Where a step stands, and what it refers to."""

    view: View
    clock: int  # the number of facts before it
    section: int
    labels: tuple[str, ...]
    reasons: tuple[Fact, ...]
    words: str
    counts: frozenset[str]
    aims: frozenset[Term] = frozenset()  # what was asserted first, and is being justified here


@dataclass
class Record:
    """All that was learnt in reading a paper."""

    places: dict[Formula, Place] = field(default_factory=dict)
    clock: int = 0  # the number of facts so far
    labels: dict[str, list[Fact]] = field(default_factory=lambda: defaultdict(list))
    named: dict[str, Result] = field(default_factory=dict)  # by label
    results: list[Result] = field(default_factory=list)
    hints: dict[str, list[Fact]] = field(default_factory=lambda: defaultdict(list))  # by letter
    forgotten: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))  # when, by letter
    _view: View | None = None
    _carried: dict[tuple[Fact, bool], Premise | None] = field(default_factory=dict)

    def carried(self, fact: Fact, view: View, *, cited: bool) -> Premise | None:
        """The links of a chain share their view, and so most of their premises."""
        if view is not self._view:
            self._view, self._carried = view, {}
        if (fact, cited) not in self._carried:
            self._carried[fact, cited] = carrying.carried(fact, view, cited=cited)
        return self._carried[fact, cited]

    def premises(self, formula: Formula) -> list[Premise]:
        place = self.places.get(formula)
        return _Gathering(self, formula, place).premises() if place and formula.phrase else []


def counts_in(phrases: Iterable[Term]) -> frozenset[str]:
    """The n of a sum from 1 to n, of x_1, ..., x_n, of [n] and of R^n."""
    return frozenset[str]().union(*map(_counts, phrases))


@lru_cache(maxsize=10_000)
def _counts(phrase: Term) -> frozenset[str]:
    found = set()
    for part in terms.subterms(phrase):
        is_space = part.op == "**" and part.args[0].name == r"\mathbb{R}"
        if (
            (part.op == "range" and part.args[1].value >= 1)
            or (part.op == "[,]" and len(part.args) == 1)
            or is_space
        ):
            found.add(part.args[-1].name)
    return phrase.free.intersection(found)


@lru_cache(maxsize=1000)
def _keywords(title: str) -> re.Pattern[str] | None:
    words = re.findall(r"[^\W\d]{3,}", _GENERIC.sub(" ", title.lower()))
    name = r"\W+(?:\w+\W+){0,2}".join(words)
    return (
        re.compile(
            rf"(?:\b(?:by|using|from|appl\w+|via)\W+(?:the )?|\( ?){name}|{name}(?:['’]s)? (?:ineq"
            rf"|lemma|theorem)"
        )
        if words
        else None
    )


class _Gathering:
    def __init__(self, record: Record, formula: Formula, place: Place) -> None:
        self.record, self.formula, self.phrase, self.place = record, formula, formula.phrase or TRUE, place
        self.view = place.view
        self.proving = {x for scope in self.view.scopes if scope.kind is Kind.PROOF for x in scope.results}
        self.stating = {x for scope in self.view.scopes if scope.kind is Kind.RESULT for x in scope.results}
        self.goals = {fact.phrase for result in self.proving for fact in result.statements}
        self.goals |= {phrase for result in self.proving for phrase in result.unusable}
        self.goals |= place.aims
        self.letters = set(shapes.telling(self.phrase.free))
        self.found: dict[Fact, Premise] = {}

    def premises(self) -> list[Premise]:
        for fact in self._cited():
            self._take(fact, cited=True)
        for premise in self.found.values():
            self.letters |= shapes.telling(premise.phrase.free - premise.general)
        self._take_live(rounds=3)
        self.found |= {x: x.premise for x in self._laws_of_drawn() if not self._is_forgotten(x)}
        proofs = [scope for result in self.stating for scope in result.proofs]
        steps = chain(*(reversed(scope.steps) for scope in proofs), self._earlier_steps())
        for fact in islice(filter(self._bears, steps), _MOST_STEPS):
            self._take(fact)
        for fact in islice(filter(self._bears, self._earlier_results()), _MOST_RESULTS):
            self._take(fact)
        for premise in self.found.values():
            self.letters |= shapes.telling(
                premise.phrase.free.union(*(x.free for x in premise.guards)) - premise.general
            )
        self._take_live(rounds=1)
        self._take_chains()
        nearest = sorted(self.found, key=lambda x: (not self.found[x].cited, -x.clock))
        hints = list(self._hints())
        doubtful = (fact.premise._replace(certain=False) for fact in hints)
        return [*(x for fact in nearest for x in self._readings(fact)), *self._counts(hints), *doubtful]

    def _laws_of_drawn(self) -> Iterator[Fact]:
        """A mean over a letter that has no other meaning is taken as the latest definition took it."""
        drawn = (x.args[2:] for x in terms.subterms(self.phrase) if x.op in ("mean", "chance"))
        for name in sorted({head_of(x).name for part in chain(*drawn) for x in shapes.subjects(part)}):
            said = [x for x in self.record.hints.get(name, ()) if self._is_earlier(x) and x.claim.op in _LAWS]
            formal = [x for x in said if x.is_formal]
            laws = [x for x in formal if x.sentence == formal[-1].sentence]
            others = (x for x in said if formal and x.clock > formal[-1].clock and x.claim.op == r"\sim")
            is_same = {x.claim for x in others} <= {x.claim for x in laws}
            yield from laws if is_same and not self.view.of(name).meaning else ()

    def _readings(self, fact: Fact) -> Iterator[Premise]:
        """After "suppose x_j > 0", j is one index, unless the step runs over indices and has no j."""
        premise = self.found[fact]
        one = fact.unsaid if BINDERS.isdisjoint(self.phrase.ops) else fact.unsaid & self.phrase.free
        if fact.standing is Standing.LASTING:  # only if the theorem's conclusion has j too, or else the step
            stated = [x for result in self.proving | self.stating for _, x in result.conclusions]
            is_own = any(scope.kind is Kind.RESULT for scope in fact.view.scopes)
            one &= frozenset[str]().union(*stated) if is_own else self.phrase.free
        if fact.listed and not one:
            yield premise._replace(guards=(*premise.guards, *fact.listed))
        one |= {x.args[0].name for x in fact.listed}
        if one:
            yield premise._replace(general=premise.general - one)
        yield premise._replace(certain=False) if one else premise

    def _is_earlier(self, fact: Fact) -> bool:
        return fact.clock <= self.place.clock

    def _is_forgotten(self, fact: Fact) -> bool:
        record = self.record
        times = (time for name in fact.fixed & record.forgotten.keys() for time in record.forgotten[name])
        return any(fact.clock <= time <= self.place.clock for time in times)

    def _is_goal(self, result: Result) -> bool:
        return result in self.proving or any(fact.phrase in self.goals for fact in result.statements)

    def _cited(self) -> Iterator[Fact]:
        yield from self.place.reasons
        results = [result for label in self.place.labels if (result := self.record.named.get(label))]
        results += [
            result
            for result in self.record.results
            if result.title
            and not self.stating
            and (words := _keywords(result.title))
            and words.search(self.place.words)
        ]
        for result in results:
            if self._may_use(result, cited=True):
                yield from result.statements
        for fact in (fact for label in self.place.labels for fact in self.record.labels.get(label, ())):
            stated_in = [x for scope in fact.view.scopes if scope.kind is Kind.RESULT for x in scope.results]
            if fact.standing is Standing.ASSERTED and stated_in:
                if self._may_use(stated_in[-1], cited=True):
                    yield fact
            elif self._is_earlier(fact):
                yield fact

    def _may_use(self, result: Result, *, cited: bool) -> bool:
        """Never the statement being proved, nor one that may rest on it."""
        if self._is_goal(result) or result in self.stating:
            return False
        own = self.proving | self.stating
        if not cited and not own.isdisjoint(map(self.record.named.get, result.leans_on)):
            return False
        start = self.formula.start
        is_tool = result.name in _TOOLS or result.borrowed
        if any(other.start < result.start for other in self.proving) and not is_tool:
            return cited and result.name != "corollary"
        if result.start > start:
            return cited and is_tool
        is_settled = result.borrowed or (result.proved_at is not None and result.proved_at < start)
        has_moved_on = bool(result.statements) and result.statements[0].section != self.place.section
        return cited or is_settled or (is_tool if self.proving else has_moved_on and not result.proofs)

    def _earlier_steps(self) -> Iterator[Fact]:
        """What stands between a statement and its proof may restate it, or rest on it."""
        aims: list[Result] = []
        for scope in reversed(self.view.scopes):
            stated = min((x.start for x in aims), default=None)
            for fact in filter(self._is_earlier, reversed(scope.steps)):
                if stated is None or all(x.start < stated for x in fact.sources):
                    yield fact
            aims += scope.results if scope.kind is Kind.PROOF else ()

    def _earlier_results(self) -> Iterator[Fact]:
        for result in reversed(self.record.results):
            if result.statements and result.start < self.formula.start:
                fitting = [fact for fact in result.statements if self._fits(fact)]
                yield from fitting if fitting and self._may_use(result, cited=False) else ()

    def _fits(self, fact: Fact) -> bool:
        """Whether a result is near, or is made of what the step is made of."""
        special = fact.claim.ops - _ARITHMETIC
        return fact.section == self.place.section or (bool(special) and special <= self.phrase.ops)

    def _bears(self, fact: Fact) -> bool:
        if fact in self.found or self.formula in fact.sources:
            return False
        return not self.letters.isdisjoint(fact.claim.free) or bool(fact.claim.free & fact.general)

    def _take_live(self, rounds: int) -> None:
        for _ in range(rounds):
            letters = self.letters | set(map(shapes.unmarked, self.letters))
            frames = shapes.frames(self.phrase).union(*(shapes.frames(x.claim) for x in self.found))
            for fact in [x for x in self.view.live if not letters.isdisjoint(x.keys) and x not in self.found]:
                is_far = fact.section != self.place.section and fact.named and fact.named.args
                if not (is_far and fact.named and shapes.frame(fact.named) not in frames):
                    self._take(fact)
                    self.letters |= shapes.telling(fact.fixed) if fact.phrase else set()
                    self.letters.update(*(x.free - fact.general for x in fact.listed))

    def _take_chains(self) -> None:
        """A run of definitions or comparisons of numbers is followed to its end, however long it is."""
        links = defaultdict[str, list[Fact]](list)
        for fact in filter(_is_link, self.view.live.difference(self.found)):
            for name in fact.keys if fact.section == self.place.section else ():
                links[name].append(fact)
        for name in (waiting := sorted(self.letters & links.keys())):
            for fact in links.pop(name, ()):
                self._take(fact)
                waiting += shapes.telling(fact.fixed)
                self.letters |= shapes.telling(fact.fixed)

    def _take(self, fact: Fact, *, cited: bool = False) -> None:
        if fact.phrase is None or fact.phrase is TRUE or self.formula in fact.sources:
            return
        if self._is_forgotten(fact):
            return
        if fact.standing is Standing.ASSERTED:
            premise = None if fact.phrase in self.goals else self.record.carried(fact, self.view, cited=cited)
        elif fact in self.view.live:
            premise = fact.premise
        else:  # it was supposed elsewhere, and the author says that it applies here
            premise = fact.premise._replace(sources=_unestablished(fact))
        if premise and (cited or fact.section == self.place.section or not _is_remote(fact, premise)):
            is_averaged = fact.chancy and not MEANS.isdisjoint(self.phrase.ops)
            self.found[fact] = premise._replace(cited=cited, certain=premise.certain and not is_averaged)

    def _hints(self) -> Iterator[Fact]:
        """For each letter, the nearest that was said of it before and after, if that is not in force."""
        taken = [fact.phrase for fact in self.found if fact.phrase and fact.standing is not Standing.ASSERTED]
        for name in sorted(self.letters):
            letter, said = self.view.of(name), self.record.hints.get(name, [])
            if letter.symbol.arbitrary or (letter.meaning and letter.particular and letter.symbol.made_of):
                continue
            now = bisect(said, self.place.clock, key=lambda x: x.clock)
            before = [] if letter.meaning else said[max(0, now - 4) : now]
            after = [x for x in said[now : now + 4] if x.phrase and x.phrase.op != "Eq"]
            near = [x for x in before if x.sentence == before[-1].sentence]
            near += [x for x in after if x.sentence == after[0].sentence and x.section == self.place.section]
            for fact in near:
                is_far = fact.section != self.place.section and not shapes.is_range(fact.claim)
                if (
                    fact in self.view.live
                    or self._is_forgotten(fact)
                    or fact.claim in taken
                    or (is_far and not fact.subject)
                ):
                    continue
                if not any(shapes.clashes(old, fact.claim) for old in taken if old.free & fact.claim.free):
                    yield fact
            taken += [x.phrase for x in near if x.phrase]

    def _counts(self, hints: list[Fact]) -> Iterator[Premise]:
        """A count is at least 1, unless the text gives it a range."""
        stated = [x for fact, premise in self.found.items() for x in (premise.phrase, *fact.listed)]
        ranges = [x.phrase for x in (*self.found, *hints) if x.phrase and x.standing is not Standing.ASSERTED]
        counts = (counts_in([self.phrase, *stated]) | self.place.counts) & self.letters
        starts = _starts_in(self.phrase)
        for name in sorted(counts | (starts.keys() & self.phrase.free)):
            letter, symbol = terms.variable(name), self.formula.context.of(name)
            is_open = symbol.integer is False or (symbol.arbitrary and symbol.integer and symbol.stated)
            if is_open:
                continue
            if not any(_admits_zero(x, letter) for x in ranges if name in x.free):
                is_limited = any(x is letter and below for y in ranges for x, below, _ in shapes.limits(y))
                least = max(int(name in counts), 0 if is_limited else starts.get(name, 0))
                phrase = Term(">=", letter, terms.number(least))
                yield Premise(phrase, (_taken_for_granted(phrase, self.formula),))


def _is_link(fact: Fact) -> bool:
    return fact.claim.op in terms.RELATIONS and not fact.general and fact.claim.ops <= _OF_NUMBERS


def _is_remote(fact: Fact, premise: Premise) -> bool:
    """Whether a formula of another section is about that section's own setting."""
    is_bound = not premise.certain or any(x.free.isdisjoint(premise.general) for x in premise.guards)
    return fact.standing is Standing.ASSERTED and is_bound


def _starts_in(phrase: Term) -> dict[str, int]:
    """The least value that is meant of the n of n! and of a sum from 2 to n."""
    parts = list(terms.subterms(phrase))
    found = [(0, x.args[0].name) for x in parts if x.op in ("factorial", "binomial")]
    ranges = (x.args[1:] for x in parts if x.op == "range" and x.args[1].op == "number")
    found += [(int(low.value), high.name) for low, *_, high in ranges if low.value >= 0]
    return {name: start for start, name in sorted(found)}


def _admits_zero(phrase: Term, letter: Term) -> bool:
    if phrase.op == r"\in" and phrase.args[0] is letter:
        return phrase.args[1].op != "[,]" or len(phrase.args[1].args) > 1
    if phrase.op == "Eq":
        return phrase.args[0] is letter and not phrase.args[1].free
    lowest = [low for x, below, low in shapes.limits(phrase) if x is letter and below and not low.free]
    return any(low.op != "number" or low.value < 0 or (low is ZERO and "=" in phrase.op) for low in lowest)


def _taken_for_granted(phrase: Term, step: Formula) -> Formula:
    return Formula(step.start, Role.HYPOTHESIS, phrase, step.context, inline=True)


def _unestablished(fact: Fact) -> tuple[Formula, ...]:
    """Copies that are never judged, so that what uses them follows at best."""
    return tuple(x if x.role in ASSERTED else replace(x, role=Role.CITED, original=x) for x in fact.sources)
