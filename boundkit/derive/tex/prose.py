"""What the sentences round the displays say of the symbols: "let $q = 1 - p$", "for $x > 0$".

A fact is firm where it surely holds, and is then assumed. Further on it is loose: it proves nothing, but a
counterexample must respect it.
"""

import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace

from boundkit.derive.tex.cues import START, Cue, Place, Reach
from boundkit.derive.tex.definitions import NAMED, is_definition
from boundkit.derive.tex.remarks import is_general, read_condition
from boundkit.derive.tex.source import Math
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term
from boundkit.notation.latex.conventions import Notation
from boundkit.notation.latex.meaning import read_expression
from boundkit.notation.latex.statements import split_statements
from boundkit.notation.latex.tokens import LatexError

MOST_FACTS = 100
LONGEST_LIST = 20


@dataclass(frozen=True)
class Fact:
    """Conditions that the text states. Of the `vague` names it says something that is not read."""

    where: str
    conditions: tuple[Term, ...] = ()
    integers: tuple[str, ...] = ()
    vague: tuple[str, ...] = ()
    place: Place = START
    reach: Reach = Reach.NONE
    role: str = ""
    start: int = 0  # it bears on the steps from this position on
    one_case: bool = False  # as in "for $n = 1$", which has no bearing once it is not firm

    @property
    def defines(self) -> bool:
        return any(map(is_definition, self.conditions))

    @property
    def subjects(self) -> frozenset[str]:
        """What it defines, or else all that it speaks of."""
        if len(self.conditions) == 1 and self.defines:
            return frozenset([self.conditions[0].args[0].name])
        return frozenset(self.vague).union(*(condition.free for condition in self.conditions))

    def is_firm(self, place: Place) -> bool:
        return self.reach != Reach.NONE and place[: self.reach] == self.place[: self.reach]


class Prose:
    """The facts so far."""

    def __init__(self) -> None:
        self.facts: list[Fact] = []
        self._listed: list[Term] = []

    def at(self, place: Place, position: int) -> tuple[list[Fact], list[Fact]]:
        """The firm facts and the loose ones. Only definitions outlast their section."""
        reached = [fact for fact in self.facts if fact.start <= position]
        loose = [fact for fact in reached if not (fact.is_firm(place) or fact.one_case)]
        return (
            [fact for fact in reached if fact.is_firm(place)],
            [fact for fact in loose if fact.defines or fact.place.section == place.section],
        )

    def read(self, math: Math, cue: Cue, where: str, notation: Notation) -> None:
        subjects, conditions, integers, vague = _contents(math, notation)
        self._listed = (self._listed * cue.listed + subjects)[-LONGEST_LIST:]
        if cue.contrary:
            return
        if cue.role in ("since", "") or (cue.listed and "and" not in cue.lead):
            # A law given as a reason may be what is wrong; "if $x > 1$, $x^2 > x$" ends in its conclusion.
            conditions = [condition for condition in conditions if not is_general(condition)]
        if sign := ">" if "positive" in cue.kinds else ">=" if re.search("non-?negative", cue.kinds) else "":
            conditions += [terms.relation(x, sign, 0) for x in self._listed]
        integers += [x.name for x in self._listed if re.search("integer|natural", cue.kinds)]
        if cue.vague:
            conditions, vague = [], vague + [x.name for x in subjects]
        if conditions or integers or vague:
            stated = Fact(where, tuple(conditions), tuple(integers), tuple(vague), cue.place, role=cue.role)
            self.add(self._scoped(replace(stated, start=math.start * math.aside), cue))
        elif cue.role in ("let", "if"):  # "for all $x$" sets x free again
            free = [{x.name} for x in subjects]
            self.facts = [
                replace(old, reach=Reach.NONE)
                if old.subjects in free and old.place != cue.place and not old.defines
                else old
                for old in self.facts
            ]

    def _scoped(self, fact: Fact, cue: Cue) -> Fact:
        pins = any(is_definition(condition) and not condition.args[1].free for condition in fact.conditions)
        if cue.vague:
            return replace(
                fact, reach=cue.reach, one_case=not re.search("constant|choice|definition", cue.lead)
            )
        if not cue.role:
            return replace(fact, one_case=pins)
        # The hypotheses of a theorem hold in its proof, unless they are those of its second case.
        second_case = cue.role == "if" and any(
            old.subjects == fact.subjects
            and old.role == "if"
            and old.place != fact.place
            and old.is_firm(fact.place)
            for old in self.facts
        )
        reach = max(cue.reach, Reach.DISPLAY) if pins or second_case else cue.reach
        return replace(fact, reach=reach, one_case=fact.defines and cue.role == "if")

    def add(self, fact: Fact) -> None:
        """What an earlier sentence says of the same symbols gives way, unless it is a standing assumption."""

        def stays(old: Fact) -> bool:
            if old.subjects != fact.subjects or not old.subjects or old.place == fact.place:
                return True
            standing = old.reach < Reach.DISPLAY and fact.role not in ("let", old.role)
            return old.is_firm(fact.place) and (standing or fact.reach == Reach.NONE)

        self.facts = [*filter(stays, self.facts), fact][-MOST_FACTS:]

    def forget(self, names: Collection[str], *, definitions_only: bool = False) -> None:
        self.facts = [
            fact
            for fact in self.facts
            if fact.subjects.union(fact.integers).isdisjoint(names)
            or (definitions_only and not (fact.vague or fact.defines))
        ]


def _contents(math: Math, notation: Notation) -> tuple[list[Term], list[Term], list[str], list[str]]:
    """The symbols that a formula is about, its conditions, its integers, and what it defines unreadably."""
    subjects: list[Term] = []
    conditions: list[Term] = []
    integers: list[str] = []
    vague: list[str] = []
    sharing: list[Term] = []
    notation = notation.having_seen(math.tokens)
    for statement in split_statements(math.tokens):
        if any(token.kind != "_COMMA" and token.text not in (".", ";") for token in statement.before):
            break
        named = []
        for side in statement.sides:
            with suppress(LatexError):
                named += [x for x in [read_expression(side, notation)] if x.op in NAMED]
        subjects += named[:1]
        if not statement.relations:
            sharing += named
            continue
        remark = read_condition(statement, notation, sharing)
        conditions += remark.conditions
        integers += remark.integers
        if remark.doubt and statement.relations[0].text in ("=", ":="):
            vague += [x.name for x in named[:1]]
        sharing = []
    return subjects, conditions, integers, vague
