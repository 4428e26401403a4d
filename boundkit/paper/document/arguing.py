"""Takes in one sentence: its conditions, then its reasons, and then what it says."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import TRUE, Term
from boundkit.notation.latex.syntax.chains import Side, Sign
from boundkit.notation.latex.tokens import LatexError
from boundkit.notation.meaning.symbols import Context, Sort
from boundkit.notation.phrases import MEANS
from boundkit.paper.document import chances, doubts, shapes
from boundkit.paper.document.clauses import Clause, clauses_of
from boundkit.paper.document.definitions import Reading
from boundkit.paper.document.formulas import ASSERTED, Formula, Role
from boundkit.paper.document.introductions import Said
from boundkit.paper.document.moods import (
    CHOOSE,
    CLAIM,
    CONDITIONS,
    FOR,
    GOAL,
    IF,
    LASTING,
    LET,
    MENTION,
    PLAIN,
    SINCE,
    SOME,
    SUPPOSE,
    UNIVERSAL,
    WHERE,
    with_moods,
)
from boundkit.paper.document.premises import Place
from boundkit.paper.document.scopes import Fact, Kind, Scope, Standing
from boundkit.paper.document.sentences import CITATION, Sentence, Slot, sentence_of
from boundkit.paper.document.stating import Link, Stater

_STANDING = re.compile(
    r"\b(?:we (?:\w+ )?assume|throughout|from now on|henceforth|in (?:this|the rest|what follows))\b"
)
_CLAIMING = re.compile("claim|show|prove")
_LAW = re.compile(r"\b(?:inequality|fact|identity|bound|estimate)\b")
_KNOWN = re.compile(r"\bit is (?:well[- ])?known that\b")
_IN_SPACE = frozenset({"norm", "inner", "transpose", "gradient", "dot", "trace", "det"})


@dataclass
class Tail:
    """The end of the last displayed chain, which the next display may go on from."""

    side: Side | None = None
    link: Formula | None = None
    summary: tuple[Term, tuple[Formula, ...]] | None = None


@dataclass
class _Citing:
    words: str
    labels: list[str]
    reasons: list[Fact] = field(default_factory=list)


class Arguer:
    def __init__(self, stater: Stater, *, carry_definitions: bool) -> None:
        self.stater, self.scopes, self.outline = stater, stater.scopes, stater.outline
        self.carry_definitions = carry_definitions
        self.tail = Tail()
        self.slots: list[Slot] = []
        self.words = ""
        self.citing = _Citing("", [])

    def read(self, sentence: Sentence) -> None:
        scopes, stater = self.scopes, self.stater
        stater.sentence += 1
        stater.introductions.new, scopes.replaced, scopes.concluded = set(), set(), False
        self.words = words = sentence.words
        starts_case = self.outline.turn_to(words, sentence.start) or (
            scopes.passage.kind is Kind.ITEM and not scopes.passage.facts
        )
        self.slots = with_moods(sentence, self.outline.opening)
        self.citing = _Citing(words, list(sentence.references))
        doubts.open_argument(words, stater)
        if (result := self.outline.stating) and words.startswith(CITATION):
            result.borrowed = True
        is_conditional = any(slot.mood is IF and slot.joined for slot in self.slots)
        if is_conditional:
            scopes.drop_passing(scopes.passage, keep=lambda x: not (x.lingers and not x.universal))
        scope = scopes.push(Scope(Kind.SENTENCE))
        stated = len(result.conclusions) if result else 0
        chances.set_laws_aside(self.slots, stater, scope)
        for clause in clauses_of(self.slots):
            self._say(clause, scope)
        chances.end_own_laws(self.slots, stater)
        chances.note_random(self.slots, stater)
        if result and len(result.conclusions) == stated and is_conditional:
            result.conclusions.append((scopes.view, frozenset()))
        self._linger(scope, is_sure=starts_case or result is not None)
        doubts.close_argument(words, stater)
        last = self.slots[-1].mood if self.slots else PLAIN
        self.outline.introduces_hypotheses = (
            doubts.introduces_hypotheses(words, scopes.block.kind) and last is not CLAIM
        )

    def _linger(self, scope: Scope, *, is_sure: bool) -> None:
        """The sentences after "for any x > 0, ..." go on under that range, and those after an "if" may."""
        scopes, passage = self.scopes, self.scopes.passage
        conditions = [x for x in scopes.holding(scope) if x.standing is Standing.PASSING]
        letters = {
            name: scopes.of(name) for name, outer in scope.shadowed.items() if is_sure or not outer.meaning
        }
        is_general = (
            scopes.block.kind is not Kind.SECTION
            or bool(UNIVERSAL.search(self.words))
            or any(x.mood in LASTING and x.joined for x in self.slots)
        )
        sure = [
            x
            for x in conditions
            if is_sure
            or (
                x.universal
                and is_general
                and x.universal.isdisjoint(scopes.replaced)
                and all(name in letters or name not in scope.shadowed for name in x.universal)
            )
        ]
        scopes.pop()
        for name, letter in letters.items() if sure else ():
            if is_sure or any(name in x.universal for x in sure):
                scopes.bind(name, letter, passage)
        for fact in conditions:
            if fact in sure:
                fact.lingers = True
                scopes.add(fact, passage)
            elif fact.phrase and fact.phrase is not TRUE and not fact.universal:
                copy = self.stater.fact(
                    fact.phrase,
                    fact.sources,
                    Standing.PASSING,
                    general=fact.general,
                    guards=fact.guards,
                    certain=False,
                    about=fact.fixed,
                    lingers=True,
                )
                if scopes.block.kind is Kind.PROOF:
                    scopes.add(copy, passage)

    @contextmanager
    def _aside(self) -> Iterator[Scope]:
        yield self.scopes.push(Scope(Kind.SENTENCE))
        self.scopes.pop()

    def _home(self, slot: Slot, here: Scope) -> tuple[Scope, Standing]:
        scopes = self.scopes
        if slot.mood in (LET, WHERE) or (slot.mood is SOME and (slot.nested or not self.outline.stating)):
            is_global = slot.cue == "throughout" and scopes.block.kind is Kind.SECTION
            return scopes.open[0] if is_global else scopes.block, Standing.LASTING
        if slot.mood in (SUPPOSE, CHOOSE):
            lasts = (
                self.outline.stating
                or self.outline.opening is SUPPOSE
                or (scopes.block.kind is Kind.SECTION and _STANDING.search(self.words))
            )
            return self.outline.supposing, Standing.LASTING if lasts else Standing.PASSING
        return here, Standing.PASSING

    def _say(self, clause: Clause, here: Scope) -> list[Fact]:
        """Gives the hypotheses that it adds."""
        first, scopes = clause.slots[0], self.scopes
        if first.mood in CONDITIONS and first.joined and scopes.concluded:
            scopes.drop_passing(here, keep=lambda x: bool(x.universal) or first.mood is FOR)
        home, standing = self._home(first, here)
        lasting = home if first.mood in (*LASTING, *CONDITIONS, SOME) else scopes.block
        said = self.stater.introductions.read(clause.slots, self.slots, lasting)
        found: list[Fact] = []
        with self._aside() as inner:
            was_concluded, scopes.concluded = scopes.concluded, first.mood is CLAIM
            own = [x for condition in clause.conditions for x in self._say(condition, inner)]
            own = [x for x in own if x in scopes.view.live and scopes.home(x) is inner]
            scopes.concluded = was_concluded
            self._unsuppose(clause, own)
            for reason in clause.reasons:
                self._say(reason, inner)
            for slot in clause.slots:
                slot.doubt = slot.doubt or doubts.of_conditions(clause, own)
                found += self._take(slot, home, standing, own, first=slot is first)
            found += [x for part in said for x in self._describe(part, home, standing, own)]
        scopes.concluded |= first.mood is CLAIM
        if first.mood is FOR or first.cue.startswith("fix"):
            found = self._quantify(said, found, home)
        return found

    def _unsuppose(self, clause: Clause, own: list[Fact]) -> None:
        """What follows a theorem's conclusion may be another, and its proof must not assume that."""
        if result := self.outline.stating:
            letters = frozenset[str]().union(*(x.free for slot in clause.slots for x in slot.sides))
            result.unsupposed |= {
                x
                for x in own
                if not (
                    x.fixed & letters
                    and (x.phrase is None or x.phrase is TRUE or shapes.is_plain(x.phrase) or not x.universal)
                )
            }

    def _quantify(self, said: list[Said], found: list[Fact], home: Scope) -> list[Fact]:
        for slot, names, words in said:
            is_one_value = any(link.op == "Eq" for link in slot.links)
            is_quantified = bool(UNIVERSAL.search(slot.noun)) or slot.cue.startswith("fix")
            if (
                not slot.opens
                or is_one_value
                or words.definite
                or not (slot.is_relation or is_quantified or names & self.stater.introductions.new)
            ):
                continue
            if not slot.is_relation and not all(
                x.op == "variable" for side in slot.sides for x in shapes.subjects(side)
            ):
                continue
            names = frozenset(
                x.name for link in slot.phrases for x in shapes.subjects(link) if x.name in names
            )
            if is_quantified or not any(x.fixed & names for x in found):
                found.append(self.stater.fact(TRUE, [], Standing.PASSING, about=names))
                self.scopes.add(found[-1], home)
            for fact in found:
                fact.universal |= names & fact.fixed if not words.unread else frozenset()
        return found

    def _describe(self, said: Said, home: Scope, standing: Standing, own: list[Fact]) -> list[Fact]:
        """The facts that are given in words."""
        slot, names, words = said
        stater, scopes, found = self.stater, self.scopes, list[Fact]()
        if slot.chain is None:
            return doubts.suppose_in_words(slot, stater, home, standing)
        is_supposed = slot.mood in (*LASTING, *CONDITIONS) or (slot.mood is SOME and slot.nested)
        is_declared = (
            slot.mood in (PLAIN, SINCE)
            and not slot.concluded
            and scopes.block.kind is not Kind.PROOF
            and not (self.outline.stating and self.outline.stating.conclusions)
        )
        if slot.mood in (PLAIN, SINCE) and is_declared:
            home, standing = (scopes.block, Standing.LASTING) if slot.mood is PLAIN else (home, standing)
        if is_supposed or is_declared:
            extra = [
                Term("is integer", x)
                for x in map(terms.variable, names)
                if words.fields.get("integer") and slot.mood is IF
            ]
            for formula in stater.in_words([*words.phrases, *extra], Role.HYPOTHESIS, slot.start):
                found.append(stater.suppose(formula, slot, home, standing, own))
        elif slot.mood in (PLAIN, SINCE, CLAIM):
            for formula in stater.in_words(words.phrases, Role.CITED, slot.start):
                assert formula.phrase
                self.citing.reasons += [stater.assert_([formula], formula.phrase)] * (slot.mood is SINCE)
        is_opaque = slot.mood is IF and not slot.is_relation and not words.phrases and not words.fields
        if (
            is_supposed
            and (words.unread or is_opaque)
            and slot.mood in (IF, FOR, SUPPOSE)
            and not (words.definite and slot.mood is FOR)
        ):
            found.append(stater.fact(None, [], standing, about=names))
            scopes.add(found[-1], home)
        return found

    def _take(
        self, slot: Slot, home: Scope, standing: Standing, own: list[Fact], *, first: bool
    ) -> list[Fact]:
        if slot.chain is None:
            return []
        if not slot.is_relation:
            self._lone(slot)
            return []
        sides, signs = list(slot.chain.sides), slot.chain.signs
        tail = replace(self.tail) if sides[0] is None and slot.displayed else Tail()
        sides[0] = sides[0] or tail.side
        read = [x.phrase for x in sides if x and isinstance(x.phrase, Term)]
        whole = slot.links if len(slot.links) == len(signs) else [*slot.links, *read]
        is_rich = any(not x.ops.isdisjoint(_IN_SPACE) for x in read) or (
            slot.displayed and slot.mood is CLAIM
        )
        found: list[Fact] = []
        with self._aside() as inner:
            beside = [self._beside(sign) for sign in signs]
            for clause in (x for clauses, _ in beside for x in clauses if x.slots[0].mood in (FOR, WHERE)):
                own = own + self._say(clause, inner)
            general = self._as_law(slot, inner) if slot.mood is SINCE else frozenset()
            for number, (sign, (clauses, sentence)) in enumerate(zip(signs, beside, strict=True)):
                outer = self.citing
                self.citing = _Citing(
                    f"{outer.words} {sentence.words}",
                    [*sentence.references, *outer.labels],
                    list(outer.reasons),
                )
                for clause in (x for x in clauses if x.slots[0].mood not in (FOR, WHERE)):
                    own = own + [x for x in self._say(clause, inner) if clause.slots[0].mood is IF]
                right = sides[number + 1]
                assert right
                context = (
                    self.stater.contexts.at(whole if is_rich else ()) if number == 0 or clauses else context
                )
                link = Link(sides[number], sign, right)
                opens = number == 0 and slot.chain.sides[0] is not None
                doubt = doubts.of_reason(sentence.words, [x.slots[0] for x in clauses])
                facts = self._link(
                    link, slot, context, tail, (home, standing, own), general, opens=opens, doubt=doubt
                )
                self.citing = outer
                outer.reasons += facts if slot.mood is SINCE else []
                found += [x for x in facts if x.standing is not Standing.ASSERTED]
                for label in sign.labels:
                    self.stater.record.labels[label] += facts
        for phrase in read:
            self.stater.definitions.note_use(phrase)
        if slot.displayed and slot.mood not in CONDITIONS and (slot.chain.starts_row or slot.mood is CLAIM):
            self.tail = replace(tail, side=sides[-1])
        return found

    def _beside(self, sign: Sign) -> tuple[list[Clause], Sentence]:
        sentence = sentence_of(sign.reason, sign.start)
        slots = with_moods(sentence, SINCE) if sign.reason else []
        self.slots += slots
        return clauses_of(slots), sentence

    def _lone(self, slot: Slot) -> None:
        """Only an expression that is read to its end claims nothing."""
        assert slot.chain
        side, stater = slot.chain.sides[0], self.stater
        if side is None:
            return
        is_read = isinstance(side.phrase, Term)
        has_others = any(x.math == slot.math and x.is_relation for x in self.slots)
        if not slot.displayed or (is_read and has_others):
            return
        formula = Formula(slot.start, Role.MENTION, None, stater.contexts.at(), tex=side.tex)
        if isinstance(side.phrase, LatexError):
            formula.role, formula.note = Role.STEP, stater.explained(side.phrase)
        else:
            formula.phrase, formula.note = side.phrase, "it has no relation"
        stater.formulas.append(formula)
        self.tail = self.tail if has_others else Tail(side)

    def _as_law(self, slot: Slot, scope: Scope) -> frozenset[str]:
        """The letters of a reason such as 1 + x <= e^x are its own, and not those of the step."""
        scopes = self.scopes
        letters = frozenset[str]().union(*(link.free for link in slot.links)) - {"e", r"\pi"}
        plain = [terms.substitute(link, {"e": Term("E"), r"\pi": Term("pi")}) for link in slot.links]
        if not plain or not all(map(shapes.is_law, plain)):
            return frozenset()
        quantified = frozenset(
            x
            for name in letters
            for fact in scopes.facts_on(name)
            if fact.sentence == self.stater.sentence
            for x in fact.universal
        )
        is_used = [x for x in letters - quantified if scopes.facts_on(x) or scopes.of(x).meaning]
        if is_used and not _LAW.search(slot.noun):
            return frozenset()
        for name in letters - quantified:
            scopes.bring_in(
                name,
                replace(scopes.of("").symbol, sort=Sort.NUMBER, stated=True, described=name in is_used),
                scope,
                particular=False,
            )
        return letters

    def _link(
        self,
        link: Link,
        slot: Slot,
        context: Context,
        tail: Tail,
        where: tuple[Scope, Standing, list[Fact]],
        general: frozenset[str],
        *,
        opens: bool,
        doubt: str,
    ) -> list[Fact]:
        stater, (home, standing, own) = self.stater, where
        subject, reading = self._reading(link, slot, opens=opens)
        role = (
            Role.DEFINITION
            if reading in (Reading.IMPLICIT, Reading.EXPLICIT)
            else self._role(link, slot, tail)
        )
        is_side = (
            slot.displayed
            and slot.mood is not CLAIM
            and not slot.joined
            and not (slot.chain and slot.chain.starts_row)
        )
        formulas = stater.formulas_of(
            link, role, context, inline=not slot.displayed or (is_side and role is not Role.DEFINITION)
        )
        facts: list[Fact] = []
        previous, summary = tail.link, tail.summary
        for formula in formulas:
            formula.previous = previous
            if role is Role.DEFINITION:
                carried = (self.carry_definitions or not slot.displayed) and not doubts.is_qualified(slot)
                facts.append(
                    stater.define(
                        formula, subject, slot, own, explicit=reading is Reading.EXPLICIT, carried=carried
                    )
                )
            elif role is Role.HYPOTHESIS:
                facts.append(
                    stater.suppose(formula, slot, home, standing, own, certain=not doubts.is_qualified(slot))
                )
                doubts.mark_outcomes(facts[-1], slot, stater, home)
            elif role is Role.MENTION:
                formula.note = formula.note or "it is not asserted"
                self._mention(formula, slot, link)
            else:
                unsure = "it may define its left side anew" if reading is Reading.UNSURE else ""
                facts += self._assert(formula, slot, general, (slot.doubt, doubt, unsure))
        tail.link, phrase = formulas[-1], formulas[-1].phrase
        if reading is Reading.UNSURE and subject:
            self.scopes.suspend(stater.definitions.of(subject), self.scopes.block)
        tail.summary = None
        if (
            phrase
            and phrase.op in terms.RELATIONS
            and len(formulas) == 1
            and facts
            and role is not Role.HYPOTHESIS
        ):
            whole = shapes.summed_up(summary[0], phrase) if summary else None
            tail.summary = (
                (whole, (*summary[1], formulas[0])) if whole and summary else (phrase, (formulas[0],))
            )
            if whole and role in ASSERTED:
                facts.append(stater.assert_(tail.summary[1], whole, general))
        return facts

    def _reading(self, link: Link, slot: Slot, *, opens: bool) -> tuple[Term | None, Reading]:
        left, sign, right = link
        sides = [x.phrase if x and isinstance(x.phrase, Term) else None for x in (left, right)]
        subject, value = sides[:: -1 if sign.op == "=:" else 1]
        if sign.op in (":=", "=:"):
            is_backward = bool(value and subject and value.name and not shapes.is_name(subject))
            return subject, Reading.OTHER if is_backward else Reading.EXPLICIT
        if sign.op not in ("Eq", r"\equiv") or not opens or subject is None:
            return None, Reading.OTHER
        stater = self.stater
        reading = stater.definitions.reading(
            slot, subject, value, self.outline.section, stater.introductions.new
        )
        is_stated = slot.named and (
            slot.cue.startswith(("defin", "is defin", "are defin")) or slot.mood is LET
        )
        if (
            reading is Reading.OTHER
            and is_stated
            and not shapes.is_name(subject)
            and slot.cue != "let"
            and subject.op not in ("+", "*", "**", "/")
        ):
            reading = Reading.EXPLICIT
        return subject, reading

    def _role(self, link: Link, slot: Slot, tail: Tail) -> Role:
        scopes, mood = self.scopes, slot.mood
        sides = [x.phrase for x in (link.left, link.right) if x and isinstance(x.phrase, Term)]
        phrase = Term(link.sign.op, *sides) if len(sides) == 2 else None
        is_plain = bool(phrase and shapes.is_plain(phrase))
        is_proving = scopes.inside(Kind.PROOF) is not None
        if link.sign.op == r"\gets" or (
            scopes.block.name in ("algorithm", "figure", "table", "bibliography") and not slot.displayed
        ):
            return Role.MENTION
        if tail.link and tail.link.role is Role.DEFINITION:
            mood = CLAIM
        if mood is PLAIN or (mood in (GOAL, MENTION) and not slot.displayed) or doubts.is_problem(slot):
            return Role.MENTION
        if (
            mood is SINCE
            and is_plain
            and not is_proving
            and not any(map(scopes.facts_on, phrase.free if phrase else ()))
        ):
            return Role.HYPOTHESIS
        if (
            mood in (CHOOSE, LET)
            and phrase
            and phrase.op == "Eq"
            and (sides[0] in terms.subterms(sides[1]) or slot.cue == "consider")
            and not slot.displayed
        ):
            return Role.MENTION
        if mood is WHERE and not (is_plain or (phrase and phrase.op in shapes.MEMBERSHIPS)) and is_proving:
            return Role.STEP
        is_open = (
            slot.displayed and slot.cue in ("consider", "choice", "taking", "take", "using") and not is_plain
        )
        if (mood in (*LASTING, *CONDITIONS) and not is_open) or (
            mood is SOME and is_plain and not slot.displayed and slot.opens and not slot.cue.startswith("s")
        ):
            return Role.HYPOTHESIS
        if _KNOWN.search(slot.lead) and not slot.displayed and phrase and not MEANS.isdisjoint(phrase.ops):
            return Role.HYPOTHESIS
        if self.outline.stating or (mood is GOAL and "claim" in slot.cue):
            return Role.STATEMENT
        return (
            Role.CITED
            if _KNOWN.search(slot.lead) or (CITATION in slot.lead and tail.link is None and not is_proving)
            else Role.STEP
        )

    def _mention(self, formula: Formula, slot: Slot, link: Link) -> None:
        phrase, stater = formula.phrase, self.stater
        if (
            phrase
            and slot.mood is PLAIN
            and (shapes.is_range(phrase) or (phrase.op == "Eq" and shapes.is_name(phrase.args[0])))
        ):
            if shapes.is_range(phrase):
                stater.replace_ranges(phrase, self.scopes.block)
            stater.hint(stater.fact(phrase, [formula], Standing.PASSING))
        if phrase and phrase.op in ("Eq", r"\gets") and slot.mood is not GOAL:
            for name in shapes.subjects(phrase.args[0]):
                self.scopes.amend(shapes.head_of(name).name, self.scopes.block, described=True)

    def _assert(
        self, formula: Formula, slot: Slot, general: frozenset[str], own_doubts: Sequence[str]
    ) -> list[Fact]:
        stater, citing, phrase = self.stater, self.citing, formula.phrase
        denial = doubts.denial(slot, self.slots, phrase)
        found = (*own_doubts, denial, *doubts.about(formula, slot, stater))
        formula.doubts = tuple(dict.fromkeys(filter(None, (*formula.doubts, *found))))
        view = self.scopes.view
        stater.record.places[formula] = Place(
            view,
            len(stater.record.clock),
            self.outline.section,
            tuple(citing.labels),
            tuple(citing.reasons),
            citing.words,
            stater.contexts.counts,
        )
        if result := self.outline.stating:
            result.conclusions.append((view, phrase.free if phrase else frozenset()))
        if phrase is None or denial or slot.doubt or shapes.hides_a_constant(phrase):
            if result and phrase:
                result.unusable.add(phrase)
            return []
        return [stater.assert_([formula], phrase, general)]
