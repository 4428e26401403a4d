"""Takes in one sentence: its conditions, then its reasons, and then what it says."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from boundkit.kernel.language.terms import TRUE, Term, variable
from boundkit.notation.latex.syntax.chains import Chain, Sign
from boundkit.notation.meaning.symbols import Sort
from boundkit.paper.document import chances, doubts, shapes
from boundkit.paper.document.clauses import Clause, clauses_of
from boundkit.paper.document.formulas import Role
from boundkit.paper.document.introductions import Said
from boundkit.paper.document.links import Citing, Links, Run, Setting
from boundkit.paper.document.moods import (
    CHOOSE,
    CLAIM,
    CONDITIONS,
    FOR,
    IF,
    LASTING,
    LET,
    PLAIN,
    SINCE,
    SOME,
    SUPPOSE,
    UNIVERSAL,
    WHERE,
    with_moods,
)
from boundkit.paper.document.scopes import Fact, Kind, Scope, Standing
from boundkit.paper.document.sentences import CITATION, Sentence, Slot, sentence_of
from boundkit.paper.document.signs import usual_signs
from boundkit.paper.document.stating import Link, Stater, Terms

_STANDING = re.compile(
    r"\b(?:we (?:\w+ )?assume|throughout|from now on|henceforth|in (?:this|the rest|what follows))\b"
)
_BEYOND = re.compile(r"throughout|from now on|henceforth|without loss of generality")  # the definition itself
_SETTLED = re.compile(r"\b(?:trivial\w*|obvious|immediate|is clear|are done|nothing to|vacuous)\b")
_IN_SPACE = frozenset({"norm", "inner", "transpose", "gradient", "dot", "trace", "det"})


class Arguer:
    def __init__(self, stater: Stater, *, carry_definitions: bool) -> None:
        self.stater, self.scopes, self.outline = stater, stater.scopes, stater.outline
        self.links = Links(stater, carry_definitions=carry_definitions)
        self.last = Run()  # the last displayed chain
        self.slots: list[Slot] = []
        self.words, self.citing = "", Citing()

    def read(self, sentence: Sentence) -> None:
        scopes, stater, outline = self.scopes, self.stater, self.outline

        self.words = words = sentence.words
        starts_case = outline.turn_to(words, sentence.start)
        self.slots, self.citing = (
            with_moods(sentence, outline.opening),
            Citing(words, list(sentence.references)),
        )
        stater.start_sentence(self.slots)
        outline.note_aims(sentence, stater.sentence)
        stater.end_changed_values(self.slots)
        doubts.open_argument(words, stater)
        doubts.note_chance_choices(self.slots)
        stater.introductions.note_matrices(words, sentence.slots)
        if (result := outline.stating) and words.startswith(CITATION):
            result.borrowed = True
        if is_conditional := any(slot.mood is IF and slot.joined for slot in self.slots):
            scopes.drop_passing(scopes.passage, keep=lambda x: bool(x.universal) or x.chancy or not x.lingers)
        scope, stated = scopes.push(Scope(Kind.SENTENCE)), len(result.conclusions) if result else 0
        chances.set_laws_aside(self.slots, stater, scope)
        for clause in clauses_of(self.slots):
            self._say(clause, scope)
        chances.end_own_laws(self.slots, stater)
        chances.note_random(self.slots, stater)
        if result and len(result.conclusions) == stated and is_conditional:  # its conclusion is in words
            result.conclusions.append((scopes.view, frozenset()))
        self._end_sentence(scope, all_last=starts_case or result is not None)
        doubts.close_argument(words, stater)
        outline.end_sentence(words, has_claim=bool(self.slots) and self.slots[-1].mood is CLAIM)

    def _end_sentence(self, scope: Scope, *, all_last: bool) -> None:
        """The sentences after "for any x > 0, ..." go on under that range, and those after an "if" may."""
        scopes, passage = self.scopes, self.scopes.passage
        is_settled = not self.outline.stating and bool(_SETTLED.search(self.words))
        conditions = [x for x in scopes.holding(scope) if x.standing is Standing.PASSING and not is_settled]
        is_general = scopes.block.kind is not Kind.SECTION or bool(UNIVERSAL.search(self.words))
        is_general |= any(slot.mood in LASTING and slot.joined for slot in self.slots)
        # A letter that hid another is that other again.
        hidden = scopes.replaced.union(*(fact.fixed & scope.shadowed.keys() for fact in scope.suspended))
        lasting = [
            x
            for x in conditions
            if all_last or (is_general and x.universal and hidden.isdisjoint(x.universal))
        ]
        names = scope.shadowed.keys() if all_last else {name for fact in lasting for name in fact.universal}
        letters = {name: scopes.of(name) for name in names if lasting}
        scopes.pop()
        for name, letter in letters.items():
            scopes.bind(name, letter, passage)
        for fact in conditions:
            if fact in lasting:
                fact.lingers = True
                scopes.add(fact, passage)
            elif fact.phrase and fact.phrase is not TRUE and scopes.block.kind is Kind.PROOF:
                unsure = {
                    "general": fact.general,
                    "guards": fact.guards,
                    "about": fact.fixed,
                    "certain": False,
                }
                scopes.add(
                    self.stater.fact(fact.phrase, fact.sources, fact.standing, lingers=True, **unsure),
                    passage,
                )

    @contextmanager
    def _aside(self) -> Iterator[Scope]:
        yield self.scopes.push(Scope(Kind.SENTENCE))
        self.scopes.pop()

    def _terms(self, slot: Slot, here: Scope) -> Terms:
        scopes, outline = self.scopes, self.outline
        is_running_text = scopes.block.kind is Kind.SECTION
        equations = (x for x in slot.links if x.op == "Eq" and x.args[0].op not in ("mean", "variance"))
        if slot.mood is WHERE and is_running_text and any(equations):
            return Terms(here, Standing.PASSING)  # unless it is a definition
        is_setting = self.slots[-1].mood is LET  # as in "for some c > 0, let ..."
        if slot.mood in (LET, WHERE) or (
            slot.mood is SOME and (slot.nested or is_setting or not outline.stating)
        ):
            is_global = slot.cue == "throughout" and is_running_text
            return Terms(scopes.open[0] if is_global else scopes.block, Standing.LASTING)
        if slot.mood in (SUPPOSE, CHOOSE):
            lasts = (
                outline.stating
                or outline.opening is SUPPOSE
                or (is_running_text and _STANDING.search(self.words))
            )
            if scopes.block.kind is Kind.DEFINITION and slot.mood is SUPPOSE and _BEYOND.match(self.words):
                return Terms(outline.section_home, Standing.LASTING)
            return Terms(outline.supposing, Standing.LASTING if lasts else Standing.PASSING)
        return Terms(here, Standing.PASSING)

    def _say(self, clause: Clause, here: Scope) -> list[Fact]:
        """Gives the hypotheses that it adds."""
        first, scopes = clause.slots[0], self.scopes
        if first.mood is IF and first.joined and scopes.concluded:  # "..., and if ..."
            scopes.drop_passing(here, keep=lambda x: bool(x.universal))
        terms = self._terms(first, here)
        is_supposed = first.mood in (*LASTING, *CONDITIONS, SOME)
        said = self.stater.introductions.read(
            clause.slots, self.slots, terms.scope if is_supposed else scopes.block
        )
        self._suppose_signs(clause, terms.scope)
        with self._aside() as inner:
            was_concluded = scopes.concluded
            scopes.concluded = self.stater.record.clock + 1 if first.mood is CLAIM else 0
            own = [x for condition in clause.conditions for x in self._say(condition, inner)]
            terms = terms._replace(own=tuple(x for x in own if x in inner.facts))
            scopes.concluded = was_concluded
            self._keep_from_proof(clause, terms.own)
            if first.mood is CLAIM and (result := self.outline.stating):
                result.unsupposed.update(x for x in own if x not in terms.own and _is_estimate(x))
            for reason in clause.reasons:
                self._say(reason, inner)
            for slot in clause.slots if first.mood is CLAIM else ():
                slot.doubt = slot.doubt or next(
                    filter(None, (x.slots[0].doubt for x in clause.conditions)), ""
                )
            found = [x for slot in clause.slots if slot.chain for x in self._take(slot, slot.chain, terms)]
            found += [x for part in said for x in self._describe(part, terms)]
        scopes.concluded = self.stater.record.clock + 1 if first.mood is CLAIM else was_concluded
        for part in said if first.mood is FOR or first.cue.startswith("fix") else ():
            self._quantify(part, found, terms)
        return found

    def _suppose_signs(self, clause: Clause, here: Scope) -> None:
        stater = self.stater
        for slot, sign in usual_signs(clause.slots, self.slots, self.scopes):
            is_local = here.kind is Kind.SENTENCE and not sign.free.isdisjoint(stater.introductions.new)
            terms = Terms(here, Standing.PASSING) if is_local else Terms(self.scopes.block, Standing.LASTING)
            for formula in stater.in_words([sign], Role.HYPOTHESIS, slot.start):
                fact = stater.fact(
                    formula.phrase, [formula], terms.standing, general=shapes.running(sign), about=sign.free
                )
                fact.about -= fact.general
                self.scopes.add(fact, terms.scope)

    def _keep_from_proof(self, clause: Clause, conditions: tuple[Fact, ...]) -> None:
        """What follows a theorem's conclusion may be another, and its proof must not assume that."""
        if result := self.outline.stating:
            letters = frozenset[str]().union(*(x.free for slot in clause.slots for x in slot.sides))
            for fact in conditions:
                is_claim = (
                    fact.universal
                    and fact.phrase
                    and fact.phrase is not TRUE
                    and not shapes.is_plain(fact.phrase)
                )
                if is_claim or letters.isdisjoint(fact.fixed):
                    result.unsupposed.add(fact)

    def _quantify(self, said: Said, found: list[Fact], terms: Terms) -> None:
        """Notes on the hypotheses that were `found` for which letters they speak of all values."""
        slot, names, words = said
        is_quantified = bool(UNIVERSAL.search(slot.noun)) or slot.cue.startswith("fix")
        is_one_value = words.definite or any(link.op == "Eq" for link in slot.links)
        if (
            is_one_value
            or not slot.opens
            or not (slot.is_relation or is_quantified or names & self.stater.introductions.new)
        ):
            return
        names = (
            frozenset(x.name for link in slot.phrases for x in shapes.subjects(link)) & names
            if slot.is_relation or any(x.args for x in slot.sides)
            else names
        )
        if slot.mood is FOR and words.fields.get("sort") is Sort.NUMBER and not words.unread:
            for name in names:
                self.scopes.amend(name, terms.scope, fully_stated=True)
        if names and (is_quantified or not any(x.fixed & names for x in found)):
            found.append(self.stater.fact(TRUE, [], terms.standing, about=names))
            self.scopes.add(found[-1], terms.scope)
        for fact in () if words.unread else found:
            fact.universal |= names & fact.fixed

    def _describe(self, said: Said, terms: Terms) -> list[Fact]:
        """The facts that are given in words."""
        slot, names, words = said
        stater, scopes, result = self.stater, self.scopes, self.outline.stating
        if slot.chain is None:
            return doubts.suppose_in_words(slot, stater, terms.scope, terms.standing)
        is_supposed = slot.mood in (*LASTING, *CONDITIONS) or (slot.mood is SOME and slot.nested)
        is_argued = slot.concluded or scopes.inside(Kind.PROOF) or (result and result.conclusions)
        if not is_supposed and (slot.mood is CLAIM or is_argued) and slot.mood in (PLAIN, SINCE, CLAIM):
            for formula in stater.in_words(words.phrases, Role.CITED, slot.start):
                fact = stater.assert_([formula], formula.phrase or TRUE)
                self.citing.reasons += [fact] * (slot.mood is SINCE)
            return []
        if not is_supposed and slot.mood not in (PLAIN, SINCE):
            return []
        terms = terms._replace(scope=scopes.block, standing=Standing.LASTING) if slot.mood is PLAIN else terms
        whole = sorted(names) if words.fields.get("integer") and slot.mood is IF else []
        phrases = [*words.phrases, *(Term("is integer", variable(name)) for name in whole)]
        found = [
            stater.suppose(x, slot, terms) for x in stater.in_words(phrases, Role.HYPOTHESIS, slot.start)
        ]
        is_unread = words.unread or (
            slot.mood is IF and not (slot.is_relation or words.phrases or words.fields)
        )
        is_limited = slot.mood in (IF, SUPPOSE) or (slot.mood is FOR and not words.definite)
        if is_unread and (is_limited or doubts.is_vague(slot.tail)):
            found.append(stater.fact(None, [], terms.standing, about=names, words=f"{slot.noun} {slot.tail}"))
            scopes.add(found[-1], terms.scope)
        return found

    def _take(self, slot: Slot, chain: Chain, terms: Terms) -> list[Fact]:
        first = chain.sides[0]
        if not chain.signs:
            stands_alone = not any(x.math == slot.math and x.is_relation for x in self.slots)
            if first and slot.displayed and (stands_alone or not slot.sides):
                self.links.lone(slot, first)
                self.last = Run(first) if stands_alone else self.last
            return []
        run = replace(self.last) if first is None and slot.displayed else Run()
        read = [x.phrase for x in (run.side, *chain.sides) if x and isinstance(x.phrase, Term)]
        is_telling = any(not x.ops.isdisjoint(_IN_SPACE) for x in read) or (
            slot.displayed and slot.mood is CLAIM
        )
        evidence = [*slot.evidence, *read[: first is None]] if is_telling else []
        found: list[Fact] = []
        with self._aside() as inner:
            beside = [self._beside(sign) for sign in chain.signs]
            ranges = [x for clauses, _ in beside for x in clauses if x.slots[0].mood in (FOR, WHERE)]
            terms = terms._replace(
                own=(*terms.own, *(x for clause in ranges for x in self._say(clause, inner)))
            )
            doubts.note_later_conditions(beside)
            run.general |= self.links.own_letters(slot, inner)
            outer, context = self.citing, None
            for left, sign, right, (clauses, citing) in zip(
                chain.sides, chain.signs, filter(None, chain.sides[1:]), beside, strict=False
            ):
                self.citing = citing
                for clause in (x for x in clauses if x not in ranges):
                    supposed = self._say(clause, inner)
                    terms = (
                        terms._replace(own=(*terms.own, *supposed)) if clause.slots[0].mood is IF else terms
                    )
                context = self.stater.contexts.at(evidence) if clauses or not context else context
                setting = Setting(slot, self.slots, terms, context, citing)
                facts = self.links.take(Link(left or run.side, sign, right), run, setting)
                outer.reasons += facts if slot.mood is SINCE else []
                found += [x for x in facts if x.standing is not Standing.ASSERTED]
                for label in sign.labels:
                    self.stater.record.labels[label] += facts
            self.citing = outer
        if not any(x.standing is Standing.DEFINITION for x in found):
            self.stater.definitions.note_uses(read)
        if slot.displayed and slot.mood not in CONDITIONS and (chain.starts_row or slot.mood is CLAIM):
            self.last = run
        return found

    def _beside(self, sign: Sign) -> tuple[list[Clause], Citing]:
        """What is said of one link alone, and what its sentence gives as its reasons."""
        outer = self.citing
        if not sign.reason:
            return [], replace(outer, reasons=list(outer.reasons))
        said = sentence_of(sign.reason, sign.start)
        slots = with_moods(said, SINCE)
        for slot in slots:  # "for odd k, ..." gives a reason
            is_clause = slot.lead.endswith(",") or any(x.op == "list" for x in slot.sides[:1])
            is_reason = slot.mood is FOR and is_clause and not all(map(shapes.is_plain, slot.links))
            slot.mood = SINCE if is_reason else slot.mood
        self.slots += slots
        doubt = doubts.of_reason(said.words, slots)
        return clauses_of(slots), Citing(
            f"{outer.words} {said.words}", [*said.references, *outer.labels], list(outer.reasons), doubt
        )


def _is_estimate(fact: Fact) -> bool:
    """As the "where |r| <= x^2" after a conclusion is, which is part of what is claimed."""
    phrase = fact.claim
    if fact.standing is not Standing.LASTING:
        return False
    if phrase.op == r"\in":
        group = phrase.args[1]
        return group.op[0] in "[(" and len(group.args) == 2 and bool(group.free)
    return phrase.op in shapes.ORDERS and not shapes.is_range(phrase)
