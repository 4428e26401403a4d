"""Turns each link of a chain into a Formula with its role, and into a fact for the steps after it."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from boundkit.errors import InputError
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term
from boundkit.notation import phrases
from boundkit.notation.latex.syntax.chains import Side, Sign
from boundkit.notation.latex.tokens import LatexError
from boundkit.notation.meaning import habits
from boundkit.notation.meaning.settling import settled
from boundkit.notation.meaning.symbols import Context
from boundkit.notation.phrases import MEANS, head_of
from boundkit.paper.document import shapes
from boundkit.paper.document.contexts import Contexts
from boundkit.paper.document.definitions import Definitions
from boundkit.paper.document.descriptions import spread
from boundkit.paper.document.domains import Domains, is_whole_space
from boundkit.paper.document.formulas import Formula, Role
from boundkit.paper.document.introductions import Introductions
from boundkit.paper.document.moods import CHOOSE, CLAIM, FOR, IF, LET, SINCE, SUPPOSE, UNIVERSAL, WHERE
from boundkit.paper.document.outline import Outline
from boundkit.paper.document.scopes import Fact, Kind, Scope, Standing
from boundkit.paper.document.sentences import Slot
from boundkit.paper.tex.source import Source

_KNOWN = phrases.STATEMENTS | {":=", "=:"}
_REPLACED = re.compile(r"\breplac(?:e|ing)$")
_EACH_ENTRY = re.compile(
    r"\b(?:each|every|all) (?:of the )?(?:component|entr(?:y|ie)|coordinate|element)s? of$"
)
_CHANGED = re.compile(r"\b(?:(?:in|de)creas|doubl|halv|rescal|updat)(?:e|ing)$|\b(?:in|de)crement(?:ing)?$")


class Link(NamedTuple):
    left: Side | None
    sign: Sign
    right: Side

    @property
    def phrases(self) -> list[Term | None]:
        return [x.phrase if x and isinstance(x.phrase, Term) else None for x in (self.left, self.right)]

    @property
    def phrase(self) -> Term | None:
        """Not yet settled."""
        left, right = self.phrases
        return Term(self.sign.op, left, right) if left and right else None


class Terms(NamedTuple):
    """On which a hypothesis holds."""

    scope: Scope
    standing: Standing
    own: tuple[Fact, ...] = ()  # the conditions of it alone


class Stater:
    def __init__(self, source: Source, outline: Outline, contexts: Contexts) -> None:
        self.source, self.outline, self.contexts = source, outline, contexts
        self.scopes, self.record = outline.scopes, outline.record
        self.definitions, self.introductions = Definitions(self.scopes), Introductions(self.scopes, contexts)
        self.domains = Domains()
        self.formulas: list[Formula] = []
        self.sentence = 0
        self.of_each = False  # this sentence speaks of each entry of something
        self.claimed: frozenset[str] = frozenset()  # the letters of the claims of this sentence

    def start_sentence(self, slots: Sequence[Slot]) -> None:
        self.sentence += 1
        self.domains.start_sentence(slots)
        self.of_each = any(_EACH_ENTRY.search(slot.lead) for slot in slots)
        self.claimed = frozenset[str]().union(
            *(x.free for slot in slots if slot.mood is CLAIM for x in slot.sides)
        )
        self.introductions.sorts = {}
        self.introductions.sentence = self.definitions.sentence = self.sentence
        self.introductions.new, self.scopes.replaced, self.scopes.concluded = set(), set(), 0

    def end_changed_values(self, slots: Sequence[Slot]) -> None:
        """After "double c", "replace c by 2c" or "c <- 2c", c is not what it was defined to be."""
        for slot, after in zip(slots, [*slots[1:], None], strict=False):
            name = slot.sides[0].name if slot.sides else ""
            if self.scopes.block.name == "algorithm" and slot.links and slot.links[0].op in ("Eq", r"\gets"):
                self._end_assignment(slot.sides[0])
            if not (name and slot.chain):
                continue
            values = after.sides if after and after.lead in ("by", "with") else []
            is_replaced = _REPLACED.search(slot.lead) and any(name in x.free for x in values)
            is_changed = not slot.is_relation and (is_replaced or _CHANGED.search(slot.lead))
            if is_changed or any(sign.op == r"\gets" for sign in slot.chain.signs):
                self.scopes.suspend(self.definitions.of(slot.sides[0]), self.scopes.block)

    def _end_assignment(self, name: Term) -> None:
        """What one algorithm assigns twice has no single value."""
        scopes = self.scopes
        with suppress(InputError):
            for fact in self.definitions.of(settled(name, self.contexts.at())):
                scopes.block.assigns &= scopes.block not in fact.view.scopes
                scopes.drop([fact] * fact.is_assigned)

    def formulas_of(self, link: Link, role: Role, context: Context, *, inline: bool) -> list[Formula]:
        """More than one where a side is a list."""
        left, sign, right = link
        tex = f"{left.tex if left else ''} {sign.tex} {right.tex}".strip()
        formula = Formula(sign.start, role, None, context, inline, tex)
        try:
            if left is None:
                raise LatexError(f"{sign.tex} lacks one of its sides", sign.start)
            sides = [_read(left), _read(right)][:: -1 if sign.op == "=:" else 1]
            if sign.op not in _KNOWN:
                raise LatexError(f"the relation {sign.tex} is not known", sign.start)
            is_equation = sign.op in (":=", "=:") or (sign.op == r"\gets" and role is Role.DEFINITION)
            statements = spread(Term("Eq" if is_equation else sign.op, *sides))
            doubts = tuple(side.guess for side in (left, right) if side.guess)
            found = [replace(formula, phrase=settled(x, context), doubts=doubts) for x in statements]
        except InputError as error:
            found = [replace(formula, note=self.explained(error))]
        self.formulas += found
        return found

    def explained(self, error: InputError) -> str:
        return self.source.explained(error) if isinstance(error, LatexError) else str(error)

    def in_words(self, statements: Iterable[Term], role: Role, start: int) -> list[Formula]:
        found: list[Formula] = []
        for statement in statements:
            context = self.contexts.at()
            with suppress(InputError):
                found.append(Formula(start, role, settled(statement, context), context, inline=True))
        self.formulas += found if role is Role.HYPOTHESIS else []
        return found

    def fact(
        self, phrase: Term | None, sources: Sequence[Formula], standing: Standing, **fields: Any
    ) -> Fact:
        self.record.clock += 1
        when = self.record.clock, self.sentence, self.outline.section
        return Fact(phrase, tuple(sources), standing, self.scopes.view, *when, **fields)

    def hint(self, fact: Fact) -> None:
        """Even where it is not in force, it may be what the author has in mind."""
        if fact.phrase and fact.phrase is not terms.TRUE:
            is_choice = (
                fact.phrase.op == "Eq"
                and not fact.subject
                and not all(x.free for x in fact.phrase.args)
                and shapes.is_name(fact.phrase.args[0])
            )
            for name in [fact.name] if fact.subject else () if is_choice else fact.fixed:
                self.record.hints[name].append(fact)

    def _running(self, phrase: Term) -> frozenset[str]:
        """The indices that nothing has fixed."""
        found = shapes.running(phrase)
        letters = {name: self.scopes.of(name) for name in found}
        return frozenset(
            name
            for name, letter in letters.items()
            if not (letter.meaning and (letter.particular or letter.symbol.described))
            and not any(
                x.name == name for x in self.scopes.facts_on(name) if x.standing is Standing.DEFINITION
            )
        )

    def universal(self, *, here: bool = False) -> frozenset[str]:
        """The letters of which all values are meant, or only those of which this sentence says so."""
        facts = (x for x in self.scopes.view.live if x.universal)
        facts = (
            x for x in facts if not here or (x.sentence == self.sentence and x.standing is Standing.PASSING)
        )
        return frozenset[str]().union(*(fact.universal for fact in facts))

    def _guards(self, general: frozenset[str], own: Sequence[Fact]) -> tuple[list[Fact], bool]:
        """The conditions of a hypothesis or a definition, and whether they were all read."""
        sentence = self.scopes.inside(Kind.SENTENCE)
        leading = self.scopes.holding(sentence) if sentence else []
        near = [x for name in sorted(general) for x in self.scopes.facts_on(name) if self._is_near(x)]
        found = [*own, *(x for x in leading if not x.universal and x.standing is Standing.PASSING), *near]
        found = [
            x
            for x in dict.fromkeys(found)
            if x.phrase is not terms.TRUE and x.standing is not Standing.DEFINITION
        ]
        return [x for x in found if x.phrase], all(x.phrase for x in found)

    def _is_near(self, fact: Fact) -> bool:
        home = self.scopes.home(fact)
        return fact.sentence == self.sentence or (
            home is self.scopes.block and home.kind is not Kind.SECTION and not fact.lingers
        )

    def suppose(self, formula: Formula, slot: Slot, given: Terms, *, certain: bool = True) -> Fact:
        phrase, scopes, (scope, standing, own) = formula.phrase, self.scopes, given
        if phrase is None or slot.doubt:
            about = frozenset[str]().union(*(side.free for side in slot.sides))
            named = {head_of(x).name for side in slot.sides[:1] for x in shapes.subjects(side)}
            for name in about if phrase else named:
                scopes.amend(name, scope, described=True)
            scopes.add(fact := self.fact(None, [formula], standing, about=about), scope)
            return fact
        general = self._general_in(phrase, slot, given)
        is_condition = scope.kind is Kind.SENTENCE and not own and not general
        guards, is_read = ([], True) if is_condition else self._guards(general, own)
        if not is_read:  # it holds at least where it is written
            general, guards = frozenset(), [x for x in guards if general.isdisjoint(x.fixed)]
            certain &= all(x.phrase or x.about for x in own)
        is_limit = shapes.is_range(phrase) or slot.mood is FOR or scope.kind is Kind.SECTION
        names = frozenset(head_of(x).name for x in shapes.subjects(phrase)) or phrase.free
        about = names - general if is_limit or slot.mood in (LET, WHERE) else frozenset()
        closed = tuple(x.closed for x in guards)
        fact = self.fact(
            phrase, [formula], standing, general=general, guards=closed, certain=certain, about=about
        )
        unsaid = general.difference(self.universal(here=True), *(x.fixed for x in own))
        fact.listed = self.domains.listed(phrase, unsaid)
        if slot.mood is SUPPOSE and not (UNIVERSAL.search(slot.noun) or self.of_each):
            lasting = unsaid - {"t"} if shapes.is_range(phrase) else frozenset()  # t is still any round
            fact.unsaid = unsaid if standing is Standing.PASSING else lasting
        if slot.mood is not SINCE:  # a reason takes nothing back
            self.replace_ranges(phrase, scope, every=slot.mood is FOR)
        scopes.add(fact, scope)
        self.hint(fact)
        return fact

    def _general_in(self, hypothesis: Term, slot: Slot, given: Terms) -> frozenset[str]:
        """The e of "for e > 0, suppose that n > 1/e" is not general in it, and the x of f(x) > 0 would be."""
        passed = shapes.indices(hypothesis) | shapes.arguments(hypothesis)
        said = {name for x in given.own for name in x.universal if name in passed or x.phrase is terms.TRUE}
        if slot.mood is not FOR:
            running = {x for x in self._running(hypothesis) if not self.scopes.of(x).meaning}
            if self.scopes.block.inductive or (slot.mood is SUPPOSE and self.scopes.block.kind is Kind.PROOF):
                running = set()  # it may be a case, or the hypothesis of an induction
            said |= running - self.claimed - self.universal() if slot.mood is IF else running
            said |= passed & self.universal(here=True) if given.scope.kind is not Kind.SENTENCE else set()
        return hypothesis.free & said

    def replace_ranges(self, phrase: Term, scope: Scope, *, every: bool = False) -> None:
        """A new range is not joined to one that it is meant in place of, or with `every` to any other."""
        scopes, names = self.scopes, shapes.subjects(phrase) if shapes.is_range(phrase) else []
        is_stating = scopes.block.kind is Kind.RESULT
        for fact in dict.fromkeys(x for name in sorted(phrase.free) for x in scopes.facts_on(name)):
            old, home = fact.phrase, scopes.home(fact)
            if fact.standing is Standing.DEFINITION:
                scopes.suspend([fact] * ((every or is_stating) and fact.subject in names), scope)
                continue
            is_given = fact in home.given or (home.kind is Kind.RESULT and not fact.lingers)
            is_beside = fact.sentence == self.sentence and not (
                fact.clock < scopes.concluded and home.kind is Kind.SENTENCE
            )
            if old is None or old is phrase or is_given or is_beside:
                continue
            is_range = old.op in shapes.ORDERS and (shapes.is_range(old) or fact.lingers)
            if (
                (every or is_stating) and is_range and names and shapes.subjects(old) == names
            ) or shapes.clashes(old, phrase, may_narrow=not (every or is_stating)):
                scopes.replaced |= phrase.free
                is_inner = home in scopes.open[scopes.open.index(scopes.block) :]
                scopes.suspend([fact], scope if is_stating else home if is_inner else scopes.block)

    def home_of(self, slot: Slot, formula: Formula, *, explicit: bool) -> Scope:
        """A definition in running text or in its own environment outlasts its section."""
        scopes, block = self.scopes, self.scopes.block
        if slot.mood is CHOOSE or (slot.mood is SUPPOSE and self.outline.opening is not SUPPOSE):
            return scopes.passage
        if block.assigns and formula.phrase and shapes.running(formula.phrase.args[0]):
            return self.outline.section_home  # beyond it, nothing tells which algorithm is meant
        if block.kind is Kind.DEFINITION:
            block = next(x for x in reversed(scopes.open) if x.kind in (Kind.SECTION, Kind.PROOF))
        if block.kind is not Kind.SECTION or not (formula.phrase and formula.phrase.args[1].free):
            return block
        subject = formula.phrase.args[0]
        is_plain_letter = len(subject.name.lstrip("\\")) == 1
        explicit |= not habits.is_one_letter(head_of(subject).name)  # a word is seldom used for two things
        is_in_passing = not slot.displayed and scopes.block is block and (is_plain_letter or not explicit)
        return self.outline.steps_home if is_in_passing else scopes.open[0]

    def define(
        self,
        formula: Formula,
        subject: Term | None,
        slot: Slot,
        given: Terms,
        *,
        explicit: bool,
        carried: bool = True,
    ) -> Fact:
        """One that is not `carried` only tells that the name has a definition."""
        phrase, name = formula.phrase, head_of(subject).name if subject else ""
        general: frozenset[str] = frozenset()
        if phrase:
            left, value = phrase.args
            general = self.definitions.parameters(
                left, value, self.universal(here=True), explicit=explicit
            ) - {name}
        guards, is_read = self._guards(
            general, [x for x in given.own if not x.universal or x.universal & general]
        )
        guards = [x for x in guards if not (x.claim.op == r"\in" and x.claim.args[0] is subject)]
        if phrase and general <= phrase.args[1].free:
            guards = [x for x in guards if not _is_domain(x, phrase)]
            is_read |= (
                explicit
                and bool(general or not phrase.args[0].args)
                and all(x.phrase or x.about for x in given.own)
            )
        domain = self.domains.of(phrase.args[0], general, self.scopes) if phrase else []
        if subject and name:
            is_total = not subject.args or bool(general and not guards and self.definitions.of(subject))
            self._end_old_meaning(subject, phrase, given.scope, anew=is_total and slot.mood is not CHOOSE)
            self.definitions.note(
                subject, phrase, general, given.scope, known=is_read and carried and not (guards or domain)
            )
        is_constant = bool(phrase and not phrase.args[1].free)
        is_supposed = slot.mood is SUPPOSE and given.standing is Standing.PASSING
        fact = self.fact(
            phrase if carried else None,
            [formula],
            Standing.DEFINITION,
            general=general,
            guards=(*(x.closed for x in guards), *domain),
            certain=is_read and not slot.doubt and not (phrase and shapes.hides_a_constant(phrase)),
            about=frozenset([name] if name else ()),
            named=subject,
            chosen=slot.mood is CHOOSE or is_supposed or (slot.cue == "set" and is_constant),
            lingers=slot.mood is CHOOSE and is_constant,
            explicit=explicit,
        )
        self.scopes.add(fact, given.scope)
        self.hint(fact)
        return fact

    def _end_old_meaning(self, subject: Term, phrase: Term | None, scope: Scope, *, anew: bool) -> None:
        scopes, name, earlier = self.scopes, head_of(subject).name, self.definitions.of(subject)
        if self.definitions.ends_a_list(subject) or self.definitions.adds_a_case(subject, phrase):
            return
        scopes.suspend([*earlier, *self.definitions.rival_rules(subject, self.outline.section)], scope)
        if not anew or name in self.introductions.new or any(x.phrase is phrase for x in earlier):
            return
        if earlier:  # after x = 1, y = 2x and x = 3, y may be 2 or 6
            near = (x for x in scopes.facts_on(name) if x.section == self.outline.section)
            scopes.suspend((x for x in near if x.standing is Standing.DEFINITION and not x.general), scope)
        self.introductions.bring_in(subject, scope, particular=True)

    def assert_(self, links: Sequence[Formula], phrase: Term, general: frozenset[str] = frozenset()) -> Fact:
        is_one_value = phrase.op == "Eq" and MEANS.isdisjoint(phrase.ops)  # y = x + e_i is of one i
        is_one_value = is_one_value and any(side.op == "variable" for side in phrase.args)
        unsaid = self.universal() if is_one_value else self._running(phrase) | self.universal()
        if self.scopes.block.inductive:
            unsaid -= shapes.indices(phrase) - self.universal(here=True)
        general = (general | unsaid) & phrase.free
        chancy = MEANS.isdisjoint(phrase.ops) and any(x.chancy for x in self.scopes.view.live)
        fact = self.fact(phrase, links, Standing.ASSERTED, general=general, chancy=chancy)
        result = self.outline.stating
        (result.statements if result else self.outline.steps_home.steps).append(fact)
        return fact


def _read(side: Side) -> Term:
    if isinstance(side.phrase, LatexError):
        raise side.phrase
    return side.phrase


def _is_domain(guard: Fact, definition: Term | None) -> bool:
    """Whether it only says what kind of thing an argument is."""
    if guard.phrase is None or definition is None or guard.fixed & shapes.indices(definition):
        return False
    if guard.phrase.op == r"\in":
        return is_whole_space(guard.phrase.args[1])
    return guard.phrase.op not in terms.RELATIONS
