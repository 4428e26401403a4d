"""Takes in the links of one chain, each as a formula and as a fact for the steps after it."""

import re
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import ZERO, Term
from boundkit.notation.latex.syntax.chains import Side
from boundkit.notation.latex.tokens import LatexError
from boundkit.notation.meaning import habits
from boundkit.notation.meaning.symbols import Context, Sort, Symbol
from boundkit.notation.phrases import binder_of, head_of, letter_of
from boundkit.paper.document import doubts, shapes
from boundkit.paper.document.definitions import Reading
from boundkit.paper.document.formulas import ASSERTED, Formula, Role
from boundkit.paper.document.moods import CHOOSE, CLAIM, FOR, GOAL, MENTION, SINCE
from boundkit.paper.document.premises import Place
from boundkit.paper.document.roles import reading_of, role_of
from boundkit.paper.document.scopes import Fact, Scope, Standing
from boundkit.paper.document.sentences import Slot
from boundkit.paper.document.stating import Link, Stater, Terms

_LAW = re.compile(r"\b(?:inequality|fact|identity|bound|estimate)\b")


@dataclass
class Run:
    """A chain as far as it has been read. The next display may go on with it."""

    side: Side | None = None  # its last
    link: Formula | None = None
    summary: tuple[Term, tuple[Formula, ...]] | None = None  # from its first side to its last
    general: frozenset[str] = frozenset()


@dataclass
class Citing:
    """What is given as the reason for a step."""

    words: str = ""
    labels: list[str] = field(default_factory=list)
    reasons: list[Fact] = field(default_factory=list)
    doubt: str = ""


class Setting(NamedTuple):
    """Where a link stands."""

    slot: Slot
    sentence: list[Slot]
    terms: Terms
    context: Context
    citing: Citing


class Links:
    def __init__(self, stater: Stater, *, carry_definitions: bool) -> None:
        self.stater, self.scopes, self.carry_definitions = stater, stater.scopes, carry_definitions

    def lone(self, slot: Slot, side: Side) -> None:
        """Only an expression that is read to its end claims nothing."""
        formula = Formula(slot.start, Role.MENTION, None, self.stater.contexts.at(), tex=side.tex)
        if isinstance(side.phrase, LatexError):
            formula.role, formula.note = Role.STEP, self.stater.explained(side.phrase)
        elif len(letter_of(side.phrase.name)) > 1 and not habits.is_one_letter(side.phrase.name):
            formula.role, formula.note = Role.STEP, "no claim is found in it"
        else:
            formula.phrase, formula.note = side.phrase, "it has no relation"
        self.stater.formulas.append(formula)

    def own_letters(self, slot: Slot, scope: Scope) -> frozenset[str]:
        """Those of a reason such as 1 + x <= e^x, which are not the letters of the step."""
        scopes, links = self.scopes, [terms.substitute(link, habits.CONSTANTS) for link in slot.links]
        if slot.mood is not SINCE or not links or not all(map(shapes.is_law, links)):
            return frozenset()
        letters = frozenset[str]().union(*(link.free for link in links))
        own = letters - self.stater.universal(here=True)
        used = {name for name in own if scopes.facts_on(name) or scopes.of(name).meaning}
        if used and not _LAW.search(slot.noun):
            return frozenset()
        for name in sorted(own):
            scopes.bring_in(
                name, Symbol(Sort.NUMBER, stated=True, described=name in used), scope, particular=False
            )
        return letters

    def take(self, link: Link, run: Run, setting: Setting) -> list[Fact]:
        stater, slot, previous = self.stater, setting.slot, run.link
        link = _without_aim(link)
        subject, reading = reading_of(link, slot, stater, setting.context, opens=run.side is None)
        is_definition = reading in (Reading.IMPLICIT, Reading.EXPLICIT)
        role = (
            Role.DEFINITION
            if is_definition
            else role_of(link, slot, previous, self.scopes, restates=reading is Reading.UNSURE)
        )
        is_beside = slot.mood not in (CLAIM, GOAL, MENTION) and not (
            is_definition or slot.joined or (slot.chain and slot.chain.starts_row)
        )
        formulas = stater.formulas_of(
            link, role, setting.context, inline=not slot.displayed or is_beside or slot.mood is FOR
        )
        facts: list[Fact] = []
        for formula in formulas:
            formula.previous = previous
            if is_definition:
                facts.append(self._define(formula, subject, setting, explicit=reading is Reading.EXPLICIT))
                run.general |= facts[-1].general
            elif role is Role.HYPOTHESIS:
                facts.append(
                    stater.suppose(formula, slot, setting.terms, certain=not doubts.is_qualified(slot))
                )
                doubts.mark_outcomes(facts[-1], slot, stater, setting.terms.scope)
            elif role is Role.MENTION:
                facts += self._mention(formula, slot)
            else:
                formula.doubts += ("it may define its left side anew",) * (reading is Reading.UNSURE)
                facts += self._assert(formula, run.general, setting)
        if reading is Reading.UNSURE and subject:
            for old in stater.definitions.of(subject):
                old.doubted = True
                self.scopes.suspend([old], self.scopes.block)
        run.side, run.link = link.right, formulas[-1]
        is_held = bool(facts) and len(formulas) == 1 and (is_definition or role in ASSERTED)
        return facts + self._sum_up(run, formulas[-1], is_held=is_held)

    def _sum_up(self, run: Run, link: Formula, *, is_held: bool) -> list[Fact]:
        before, phrase, run.summary = run.summary, link.phrase, None
        if not (is_held and phrase and phrase.op in terms.RELATIONS):
            return []
        if not (before and (whole := shapes.summed_up(before[0], phrase))):
            run.summary = phrase, (link,)
            return []
        run.summary = whole, (*before[1], link)
        return [self.stater.assert_(run.summary[1], whole, run.general)] if link.role in ASSERTED else []

    def _define(self, formula: Formula, subject: Term | None, setting: Setting, *, explicit: bool) -> Fact:
        slot, stater = setting.slot, self.stater
        carried = (self.carry_definitions or not slot.displayed) and not doubts.is_qualified(slot)
        if (
            slot.mood is CHOOSE
            and subject
            and subject.args
            and formula.phrase
            and formula.phrase.args[1] is ZERO
        ):
            doubts.suppose_in_words(
                slot, stater, self.scopes.passage, Standing.PASSING
            )  # f'(x) = 0, to solve
        given = setting.terms._replace(scope=stater.home_of(slot, formula, explicit=explicit))
        return stater.define(formula, subject, slot, given, explicit=explicit, carried=carried)

    def _mention(self, formula: Formula, slot: Slot) -> list[Fact]:
        """It proves nothing, but it may be what the author has in mind."""
        phrase, stater = formula.phrase, self.stater
        formula.note = formula.note or "it is not asserted"
        if phrase is None or slot.mood is MENTION:
            return []
        names = (
            shapes.subjects(phrase.args[0]) if phrase.op in ("Eq", r"\gets") and slot.mood is not GOAL else []
        )
        for name in shapes.subjects(phrase) if shapes.is_range(phrase) and slot.noun and not names else names:
            self.scopes.amend(head_of(name).name, self.scopes.block, described=True)
        if shapes.is_range(phrase) and slot.mood is not GOAL:
            stater.replace_ranges(phrase, self.scopes.block)
        if shapes.is_range(phrase) or (names and phrase.op == "Eq"):
            stater.hint(stater.fact(phrase, [formula], Standing.PASSING))
        return []

    def _assert(self, formula: Formula, general: frozenset[str], setting: Setting) -> list[Fact]:
        stater, slot, citing, phrase = self.stater, setting.slot, setting.citing, formula.phrase
        result = stater.outline.stating
        denial = (
            doubts.denial(slot, setting.sentence, phrase) or slot.doubt or (result.denial if result else "")
        )
        reasons = (citing.doubt, doubts.of_citations(citing.labels, stater))
        found = (*formula.doubts, denial, *reasons, *doubts.about(formula, slot, citing.words, stater))
        formula.doubts = tuple(dict.fromkeys(filter(None, found)))
        view, record = self.scopes.view, stater.record
        record.places[formula] = Place(
            view,
            record.clock,
            stater.outline.section,
            tuple(citing.labels),
            tuple(citing.reasons),
            citing.words,
            stater.contexts.counts,
            stater.outline.aims,
        )
        if result:
            result.conclusions.append((view, phrase.free if phrase else frozenset()))
        if phrase and not denial and not shapes.hides_a_constant(phrase):
            return [stater.assert_([formula], phrase, general)]
        if result and phrase:
            result.unusable.add(phrase)
        return []


def _without_aim(link: Link) -> Link:
    """In `min_x g(x) := ...` it is g that is defined. So it is after `=`, if x stands free on the right."""
    aim, value = link.phrases
    if not (link.left and aim and aim.op in ("min", "max") and shapes.is_name(binder_of(aim).body)):
        return link
    _, letters, _, name = binder_of(aim)
    free = value.free if value else frozenset()
    is_function = name.args[1:] == letters and name.free & free == {x.name for x in letters}
    if link.sign.op == ":=" or (link.sign.op == "Eq" and is_function):
        return Link(replace(link.left, phrase=name), replace(link.sign, op=":="), link.right)
    return link
