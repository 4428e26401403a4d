"""What the sentences round the displays say of the symbols: "let $q = 1 - p$", "for $x > 0$".

A fact is firm where it surely holds, and is then assumed. Further on it is loose: it proves nothing, but a
counterexample must respect it.
"""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from boundkit.derive.tex.cues import START, Cue, Place, Reach
from boundkit.derive.tex.definitions import NAMED, Definition, is_definition
from boundkit.derive.tex.indices import RUNNING_LETTERS, Sentence, indices_of
from boundkit.derive.tex.problems import replaced
from boundkit.derive.tex.remarks import Remark, enumeration, is_dots, is_general, read_condition
from boundkit.derive.tex.source import Math
from boundkit.notation import terms
from boundkit.notation.latex.conventions import Notation
from boundkit.notation.latex.meaning import read_expression
from boundkit.notation.latex.statements import Statement, split_statements
from boundkit.notation.latex.tokens import LatexError, Token
from boundkit.notation.terms import Term

MOST_FACTS = 100
LONGEST_LIST = 20
_POSITIVE = re.compile(r"(?<![\w-])(?<!necessarily )(?<!or )positive")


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
    sentence: Sentence = field(default_factory=Sentence, compare=False)

    @property
    def defines(self) -> bool:
        return any(map(is_definition, self.conditions))

    @property
    def subjects(self) -> frozenset[str]:
        """What it defines, or else all that it speaks of."""
        if len(self.conditions) == 1 and self.defines:
            return frozenset([self.conditions[0].args[0].name])
        return frozenset(self.vague).union(*(condition.free for condition in self.conditions))

    def definition(self, condition: Term) -> Definition:
        """After "let" or "where", f(x) = ... is of every x. After "suppose", only if the text says so."""
        subject, body = condition.args
        of_one = any(not arg.free <= self.sentence.universal for arg in subject.args)
        passing = of_one and subject.op == "call" and self.role in ("if", "since", "suppose")
        return Definition(subject, body, self.where, particular=passing).as_stated(self.sentence)

    def is_firm(self, place: Place) -> bool:
        return self.reach != Reach.NONE and place[: self.reach] == self.place[: self.reach]


class Prose:
    """The facts so far."""

    def __init__(self) -> None:
        self.facts: list[Fact] = []
        self._listed: list[Term] = []
        self._sentence, self._place = Sentence(), START

    def sentence(self, place: Place) -> Sentence:
        if place != self._place:
            last = self._sentence
            fixed = (last.inherited - last.universal) | last.fixed
            self._sentence = Sentence(fixed if place.section == self._place.section else frozenset())
            self._place = place
        return self._sentence

    def at(self, place: Place, position: int) -> tuple[list[Fact], list[Fact]]:
        """The firm facts and the loose ones. Only definitions outlast their section."""
        reached = [fact for fact in self.facts if fact.start <= position]
        loose = [fact for fact in reached if not (fact.is_firm(place) or fact.one_case)]
        return (
            [fact for fact in reached if fact.is_firm(place)],
            [fact for fact in loose if fact.defines or fact.place.section == place.section],
        )

    def read(self, math: Math, cue: Cue, where: str, notation: Notation) -> None:
        said = _contents(math, notation)
        subjects, conditions, integers, vague = said.subjects, said.conditions, said.integers, said.vague
        self._listed = (self._listed * cue.listed + subjects)[-LONGEST_LIST:]
        sentence = self.sentence(cue.place)
        _note_letters(sentence, said, cue)
        if cue.contrary:
            return
        if cue.role in ("since", "") or (cue.listed and "and" not in cue.lead):
            # A law given as a reason may be what is wrong; "if $x > 1$, $x^2 > x$" ends in its conclusion.
            conditions = [condition for condition in conditions if not is_general(condition)]
        if sign := ">=" if re.search("non-?negative", cue.kinds) else ">" * bool(_POSITIVE.search(cue.kinds)):
            conditions += [terms.relation(x, sign, 0) for x in self._listed]
        if re.search(r"(?<![\w-])(?:integer|natural)", cue.kinds):
            integers += [x.name for x in self._listed]
            natural = "natural" in cue.kinds and "N" in notation.with_zero
            conditions += [terms.relation(x, ">=", 0) for x in self._listed if natural]
        sentence.add_limits(conditions)
        conditions += [whole for part in conditions for whole in _for_each_listed(part, said.lists)]
        if cue.vague:
            if ranges := tuple(part for part in conditions if not is_definition(part)):
                self.add(Fact(where, ranges, place=cue.place, sentence=sentence))
            conditions, vague = [], vague + [x.name for x in subjects]
        if conditions or integers or vague:
            stated = Fact(where, tuple(conditions), tuple(integers), tuple(vague), cue.place, role=cue.role)
            self.add(self._scoped(replace(stated, start=math.start * math.aside, sentence=sentence), cue))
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


@dataclass
class _Contents:
    """What one inline formula holds."""

    subjects: list[Term] = field(default_factory=list)  # the symbols that it is about
    conditions: list[Term] = field(default_factory=list)
    integers: list[str] = field(default_factory=list)
    vague: list[str] = field(default_factory=list)  # what it defines or limits unreadably
    quantified: list[str] = field(default_factory=list)  # after its own "for all", or after its condition
    lists: list[tuple[Term, Term]] = field(default_factory=list)  # the two ends of x_1, ..., x_n


def _contents(math: Math, notation: Notation) -> _Contents:
    said, sharing = _Contents(), list[Term]()
    notation = notation.having_seen(math.tokens)
    statements = split_statements(math.tokens)
    dots = quantifying = False
    while statements:
        statement = statements.pop(0)
        words = {token.text for token in statement.before} - set(",.;:")
        if not words <= {"for", "for all", "and"}:  # "or", an arrow: the rest may take back what came before
            names = [x.name for x in said.subjects] + [
                name for c in said.conditions for name in indices_of(c)
            ]
            return _Contents(said.subjects, vague=names)
        quantifying |= bool(words - {"and"}) or any(map(indices_of, said.conditions))
        sides = [_name_in(side, notation) for side in statement.sides]
        named = [x for x in sides if x]
        said.subjects += named[:1]
        said.quantified += [x.name for x in named[:1] if quantifying and x.op == "variable"]
        if dots and sharing and sides[0]:
            said.lists.append((sharing[0], sides[0]))
        dots = is_dots(statement.sides[0])
        if not statement.relations:
            sharing += named
            continue
        remark = _condition(statement, statements, notation, sharing)
        said.conditions += remark.conditions
        said.integers += remark.integers
        if remark.doubt:
            limited = statement.relations[0].text in ("=", ":=", r"\in", r"\notin")
            said.vague += [x.name for x in [*sharing, *named[:1]] if limited or x.name in RUNNING_LETTERS]
        sharing = []
    return said


def _name_in(side: list[Token], notation: Notation) -> Term | None:
    with suppress(LatexError):
        term = read_expression(side, notation)
        return term if term.op in NAMED else None
    return None


def _condition(
    statement: Statement, rest: list[Statement], notation: Notation, sharing: list[Term]
) -> Remark:
    """In i = 1, ..., n the values are taken off the `rest`."""
    count = next((place for place, item in enumerate(rest) if item.relations or item.is_empty), len(rest))
    listed = all(token.text == "," for item in rest[:count] for token in item.before)
    if (
        [sign.text for sign in statement.relations] != ["="]
        or not (count and listed)
        or (
            count < len(rest)
            and rest[count].relations
            and not any(is_dots(item.sides[0]) for item in rest[:count])
        )
    ):
        return read_condition(statement, notation, sharing)
    values = [statement.sides[1], *(rest.pop(0).sides[0] for _ in range(count))]
    subject = _name_in(statement.sides[0], notation)
    with suppress(LatexError):
        if subject and subject.op == "variable":
            return enumeration([*sharing, subject], values, notation)
    return Remark(doubt="a list of values is not read")


def _note_letters(sentence: Sentence, said: _Contents, cue: Cue) -> None:
    letters = {x.name for x in said.subjects if x.op == "variable"}
    # In 1 <= i < j <= n, j is introduced too.
    sides = [x.name for part in said.conditions for x in part.args if x.op == "variable"]
    letters |= {name for name in sides if sides.count(name) > 1}
    sentence.unread.update(said.vague, letters if cue.contrary else ())
    every = cue.universal and not cue.vague
    sentence.universal.update(letters if every else (), said.quantified)
    if not every and (cue.role != "since" or not said.conditions):
        sentence.fixed |= letters - set(said.quantified)
    if any(map(indices_of, said.conditions)):
        sentence.qualified |= bool(re.match(r"\W*(?:for|on|at|in)\b", cue.following))


def _for_each_listed(condition: Term, lists: list[tuple[Term, Term]]) -> Iterator[Term]:
    """What is said of x_n in "x_1, ..., x_n > 0" is said of each."""
    index = terms.fresh_variable("i", condition.free)
    for first, last in lists:
        alike = (first.op, first.name, len(first.args)) == ("entry", last.name, 1) and len(last.args) == 1
        if alike and condition.op != "Eq" and last in condition.args:
            each = replaced(condition, {last: Term("entry", index, name=last.name)})
            yield Term("ForAll", each, index, first.args[0], last.args[0])
