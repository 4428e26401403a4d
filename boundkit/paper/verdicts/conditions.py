"""Plain conditions under which a step holds: a sign, a range, a least count, a domain, a base."""

import itertools
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

from boundkit.kernel.language import operators, terms
from boundkit.kernel.language.terms import Term
from boundkit.notation.meaning.question import Question
from boundkit.notation.phrases import rewritten
from boundkit.paper.report import relation_text
from boundkit.paper.verdicts.samples import Samples

COUNTING_LETTERS = frozenset({"d", "k", "m", "n", "K", "N", "T", "ell"})
_SMALL_LETTERS = ("delta", "epsilon", "varepsilon", "p")
_INDEX_LETTERS = ("i", "j")
_LEAPS = (2, 4, 32, 4096)
_MOST_TRIED_ALONE = 5
_MOST_LOGARITHMS_TOLD_APART = 4
# An identity with none of these that fails at a point holds on no range.
_KINKS = frozenset({"Abs", "Max", "Min", "Piecewise", "Probability", "floor", "ceiling", "sqrt", "**"})


class Condition(NamedTuple):
    limits: tuple[Term, ...] = ()
    integers: tuple[str, ...] = ()
    base: int = 0
    logarithms: frozenset[Term] = frozenset()  # those that are to that base

    def added_to(self, question: Question) -> Question:
        def rebased(term: Term) -> Term:
            if not self.base:
                return term
            return rewritten(term, lambda x: Term("log", *x.args, base) if x in self.logarithms else x)

        base = terms.number(self.base)
        return replace(
            question,
            claim=rebased(question.claim),
            premises=tuple(x and rebased(x) for x in question.premises),
            facts=(*question.facts, *(_wherever_written(x, question.claim) for x in self.limits)),
            integers=(*question.integers, *self.integers),
        )

    @property
    def is_range(self) -> bool:
        return not (self.base or self.integers)

    @property
    def words(self) -> tuple[str, ...]:
        return (
            *[f"logarithms are to base {self.base}"] * bool(self.base),
            *(f"{name} is an integer" for name in self.integers),
            *map(relation_text, self.limits),
        )


def _wherever_written(limit: Term, claim: Term) -> Term:
    """The sign of a[i] under a sum is that of each entry that is summed."""
    subject = limit.args[0]

    def seen_from(term: Term) -> Term | None:
        if term is subject:
            return limit
        found = next(filter(None, (seen_from(x) for x in term.args if subject.name in x.free)), None)
        if found is None or term.op not in terms.BINDERS or term.args[1].name not in found.free:
            return found
        return Term("ForAll" if term.args[2:] else "ForAllReal", found, *term.args[1:])

    return limit if subject.free <= claim.free or not subject.name else seen_from(claim) or limit


def ranged(question: Question) -> frozenset[str]:
    """The names that the paper limits or defines. b < x gives no range to b."""
    found = set[str]()
    for part in (x for premise in filter(None, question.premises) for x in asserted(premise)):
        if part.op in terms.INEQUALITIES:
            small, large = terms.ordered(part)
            found |= (
                {large.name} if small.free and large.free else (part.free if len(part.free) == 1 else set())
            )
            found |= {small.name, large.name} if not (small.free and large.free) else set()
        elif part.op in ("Eq", "Distributed"):
            found.add(part.args[0].name)
    return frozenset(found - {""})


def _sources(question: Question) -> Iterator[Term]:
    """The letters and listed entries that its defined names come down to, unless the paper limits them."""
    parts = [x for whole in filter(None, question.premises) for x in terms.conjuncts(whole)]
    values = {x.args[0]: x.args[1] for x in parts if x.op == "Eq" and x.args[0].name}
    limited = frozenset[str]().union(*(x.free for x in parts if x.op != "Eq" or x.args[0] not in values))
    others = limited.union(question.random, question.vectors, question.events, question.unknown)
    reached = [x for x in terms.subterms(question.claim) if x in values]
    seen = set(reached)
    for x in (x for x in reached if x.name not in others):
        if x in values:
            new = [y for y in terms.subterms(values[x], under_binders=False) if y.name and y not in seen]
            seen.update(new)
            reached += new
        elif x.op in ("variable", "entry") and all(index.op == "number" for index in x.args):
            yield x


def asserted(premise: Term) -> Iterator[Term]:
    """What it says, without its quantifiers and guards."""
    if premise.op in ("And", "Implies", "ForAll", "ForAllReal"):
        parts = {"And": premise.args, "Implies": premise.args[1:]}.get(premise.op, premise.args[:1])
        for part in parts:
            yield from asserted(part)
    else:
        yield premise


class Conditions:
    """Those on the letters that have no range or, if `narrowing`, on any that is not `defined`."""

    def __init__(self, question: Question, defined: Collection[str], *, narrowing: bool = False) -> None:
        self.question, self.narrowing = question, narrowing
        taken = {
            *question.vectors,
            *question.sets,
            *question.events,
            *question.unknown,
            *(name for name, letter in question.spellings if letter in defined),
            *(() if narrowing else ranged(question)),
        }
        # What looks like a missing sign of a[i] may lie in a part that has no theory.
        kinds = ("variable",) if question.unknown & question.claim.free else ("variable", "entry", "call")
        named = (x for x in terms.subterms(question.claim) if x.name in question.claim.free - taken)
        self.subjects = [x for x in named if x.op in kinds]
        self.letters = [x for x in self.subjects if x.op == "variable"]

    @property
    def usual(self) -> Condition:
        """All is positive, and has a value."""
        signs = [self._positive(x) for x in self.subjects if x.name not in self.question.random]
        return Condition(tuple(dict.fromkeys((*signs, *self.domain))))

    @property
    def fair(self) -> Condition:
        """For a counterexample: a distance or a loss is not negative, whether or not that was read."""
        question = self.question
        others = question.claim.free.difference(question.random, question.vectors)
        calls = (x for x in terms.subterms(question.claim) if x.op == "call" and x.name in others)
        signs = (terms.relation(x, ">=", 0) for x in (*calls, *_sources(question)))
        return Condition((*self.usual.limits, *signs))

    @property
    def plausible(self) -> Condition:
        """k = 3 and not k = 0, and a set of indices holds positive integers."""
        counts = [x for x in self.letters if self._counts(x)]
        small = [x for x in self.letters if x.name in _SMALL_LETTERS]
        limits = [*(terms.relation(x, ">=", 2) for x in counts), *(terms.relation(x, "<", 1) for x in small)]
        sums = (x for x in terms.subterms(self.question.claim) if x.op in terms.BINDERS and terms.set_of(x))
        for index, *members in (x.args[1:] for x in sums if x.args[1].name.rstrip("'") in _INDEX_LETTERS):
            is_index = Term("And", terms.relation(index, ">=", 1), Term("Eq", Term("floor", index), index))
            limits.append(Term("ForAll", is_index, index, *members))
        names = tuple(x.name for x in counts if x.name not in self.question.integers)
        return Condition((*self.fair.limits, *limits), names)

    @property
    def small(self) -> Condition:
        """Each letter that is no count lies between 0 and 1."""
        below = (terms.relation(x, "<", 1) for x in self.letters if not self._counts(x))
        return Condition((*self.usual.limits, *below))

    def borne_out(self, samples: Samples, *, bases: bool, mixed: bool) -> Iterator[Condition]:
        """The conditions under which no sample fails, the plainest first."""
        failure = samples.failure(self.question.claim)
        failures = [failure] if failure else []
        if not failures and all(x.is_faithful for x in samples) and self._holds_for_any_sign():
            return
        for condition in itertools.chain(self._ranges(), self._bases(mixed) if bases else ()):
            question = condition.added_to(self.question)
            limits = question.facts[len(self.question.facts) :]
            is_range = condition.is_range
            if is_range and any(all(map(point.holds, limits)) for point in failures):
                continue
            if is_range and set(limits) <= set(self.question.assumptions):
                continue
            within = Samples(question, after=samples if is_range else None)
            if point := within.failure(question.claim):
                failures += [point] * is_range
            elif within.bears_out(question.claim):
                yield condition
                if not failures and is_range:  # a narrower range is not what it lacks
                    return

    def _holds_for_any_sign(self) -> bool:
        """Then it is true but hard, unless it turns on a value such as 0."""
        question, stated = self.question, self.question.assumptions
        has_values = all(x in stated for x in self.domain) and "**" not in question.claim.ops
        return has_values and all(point.holds(question.claim) for point in Samples(question, signed=True))

    def weakest(self, condition: Condition, proves: Callable[[Condition], bool]) -> Condition:
        """Drop each limit that the proof can do without, and loosen each that it can."""

        def holds(limits: tuple[Term, ...]) -> bool:
            trial = condition._replace(limits=limits)
            question = trial.added_to(self.question)
            fails = (
                x.holds(question.claim) is False and x.is_faithful for x in Samples(question, signed=True)
            )
            return not any(fails) and proves(trial)

        kept = condition.limits
        for limit in condition.limits:
            place = kept.index(limit)

            def with_(*weaker: Term, place: int = place, limits: tuple[Term, ...] = kept) -> tuple[Term, ...]:
                return (*limits[:place], *weaker, *limits[place + 1 :])

            if holds(with_()):
                kept = with_()
            elif limit.op == ">=" and limit.args[1].value > 1:
                failing, least = 0, int(limit.args[1].value)
                while least - failing > 1:
                    middle = (least + failing) // 2
                    is_enough = holds(with_(terms.relation(limit.args[0], ">=", middle)))
                    failing, least = (failing, middle) if is_enough else (middle, least)
                kept = with_(terms.relation(limit.args[0], ">=", least))
            else:
                kept = next(filter(holds, map(with_, self._loosened(limit))), kept)
        return condition._replace(limits=kept)

    def _loosened(self, limit: Term) -> Iterator[Term]:
        subject, end = limit.args
        if limit.op == ">" and end is terms.ZERO:
            if terms.relation(subject, "Ne", 0) in self.domain:
                yield terms.relation(subject, "Ne", 0)
            yield terms.relation(subject, ">", -1)
        if limit.op in ("<", ">"):
            yield Term(limit.op + "=", subject, end)
        if limit.op == ">=" and end is terms.ONE:
            yield terms.relation(subject, ">=", 0)

    @property
    def domain(self) -> list[Term]:
        parts = terms.subterms(self.question.claim, under_binders=False)
        plain = (part for part in parts if part.ops.isdisjoint(("Expectation", "Probability", "Size")))
        needs = (x for part in plain if part.op != "oo" for x in operators.domain(part) if x.free)
        return [x.args[0] if x.op == "Or" else x for x in needs]  # gamma is meant for positive numbers

    def _counts(self, x: Term) -> bool:
        return x.name in COUNTING_LETTERS or x.name in self.question.integers

    def _positive(self, x: Term) -> Term:
        return terms.relation(x, ">=", 1) if x.name in self.question.integers else terms.relation(x, ">", 0)

    def _ranges(self) -> Iterator[Condition]:
        def usual_and(*more: Term) -> Condition:
            lower = {x.args[0] for x in more if x.op[0] == ">"}
            return Condition((*(x for x in usual if x.args[0] not in lower), *more))

        usual, question = self.usual.limits, self.question
        if usual:
            yield Condition(usual)
        if random := [self._positive(x) for x in self.subjects if x.name in question.random]:
            yield usual_and(*random)
        if question.claim.op == "Eq" and not question.claim.ops & _KINKS:
            return
        # To bound an unknown quantity by making the bound large is to say nothing.
        is_plain = question.claim.free <= {
            x.name for x in terms.subterms(question.claim) if x.op == "variable"
        }
        is_plain &= question.claim.free.isdisjoint((*question.unknown, *question.random))
        fixed = [x for x in self.subjects if x.name not in question.random]
        shared = [x for x in fixed if is_plain or all(x.name in y.free for y in question.claim.args)]
        reals = [x for x in shared if x.name not in question.integers and x.op != "call"][:_MOST_TRIED_ALONE]
        below = [terms.relation(x, "<", 1) for x in reals if self.narrowing or not self._counts(x)]
        yield from map(usual_and, below)
        if len(below) > 1:
            yield usual_and(*below)
        for x in [x for x in shared if x in self.letters][:_MOST_TRIED_ALONE]:
            if x in reals and (self.narrowing or x.name not in _SMALL_LETTERS):
                yield usual_and(terms.relation(x, ">", 1))
            if self.narrowing or self._counts(x):  # only a count is tacitly large
                yield from (usual_and(terms.relation(x, ">=", least)) for least in _LEAPS)
        yield from (Condition(usual, (x.name,)) for x in reals if x in self.letters)

    def _bases(self, mixed: bool) -> Iterator[Condition]:
        r"""Beside \ln, any of the logarithms may be those that were written \log."""
        whole = terms.conjunction(self.question.claim, *self.question.assumptions)
        logs = [
            x
            for x in terms.subterms(self.question.claim if mixed else whole)
            if x.op == "log" and not x.args[1:]
        ]
        sizes = range(1, len(logs)) if mixed and len(logs) <= _MOST_LOGARITHMS_TOLD_APART else [len(logs)]
        for base, size in itertools.product((2, 10), filter(None, sizes)):
            for some in itertools.combinations(logs, size):
                yield Condition(self.usual.limits, base=base, logarithms=frozenset(some))
