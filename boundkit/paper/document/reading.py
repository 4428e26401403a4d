"""`read_document`: a paper's formulas, each with its role, its context and its premises."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import repeat

from boundkit.errors import InputError
from boundkit.kernel.language.terms import TRUE, Term
from boundkit.notation.latex.declarations import names_in
from boundkit.notation.latex.syntax.chains import Chain, Side
from boundkit.notation.latex.syntax.lexicon import Lexicon
from boundkit.notation.meaning.habits import CONSTANTS
from boundkit.notation.meaning.symbols import Customs
from boundkit.paper.document import shapes
from boundkit.paper.document.arguing import Arguer
from boundkit.paper.document.contexts import Contexts
from boundkit.paper.document.customs import chapters, customs_in
from boundkit.paper.document.descriptions import declared_by, spread
from boundkit.paper.document.formulas import Formula, Premise, Role
from boundkit.paper.document.introductions import sequences_in
from boundkit.paper.document.links import Run
from boundkit.paper.document.options import Options
from boundkit.paper.document.outline import Outline
from boundkit.paper.document.premises import Record, counts_in
from boundkit.paper.document.scopes import Scopes, Standing
from boundkit.paper.document.sentences import Part, Sentence, Slot, parts_in
from boundkit.paper.document.settings import Settings, command_of, declared_names
from boundkit.paper.document.stating import Link, Stater, Terms
from boundkit.paper.tex.pieces import Directive, Mark, Marking, Math
from boundkit.paper.tex.source import Source

_SIZES = frozenset("nmdNT")  # if one of these counts anywhere in a section, it does in all of it


@dataclass(frozen=True)
class Document:
    formulas: list[Formula]
    _record: Record

    def premises(self, formula: Formula) -> list[Premise]:
        """Those in scope that bear on an asserted formula: the cited ones, and then the nearest."""
        return self._record.premises(formula)


def read_document(source: Source, options: Options) -> Document:
    reader = _Reader(source, options)
    customs = customs_in(source.pieces) if options.prose else repeat(Customs())
    for chapter, own in zip(chapters(reader.parts), customs, strict=False):
        reader.contexts.customs = own
        for section in _sections(chapter):
            reader.read(section)
    return Document(sorted(reader.stater.formulas, key=reader.order), reader.stater.record)


def _sections(parts: list[Part]) -> Iterator[list[Part]]:
    section: list[Part] = []
    for part in parts:
        if section and isinstance(part, Mark) and part.kind is Marking.SECTION and part.name != "paragraph":
            yield section
            section = []
        section.append(part)
    yield section


def _phrases_in(parts: Sequence[Part]) -> list[Term]:
    slots = (slot for part in parts if isinstance(part, Sentence) for slot in part.slots)
    return list(dict.fromkeys(x for slot in slots for x in slot.evidence))


class _Reader:
    def __init__(self, source: Source, options: Options) -> None:
        self.source, pieces = source, source.pieces
        names = declared_names(options, (x for x in pieces if isinstance(x, Directive)))
        lexicon = Lexicon(names).having_seen(x.tokens for x in pieces if isinstance(x, Math))
        self.parts = parts_in(pieces, lexicon, prose=options.prose)
        spellings = {name for phrase in _phrases_in(self.parts) for name, _ in phrase.symbols}
        self.settings = Settings(options, spellings, lexicon, source.macros)
        self.scopes = Scopes()
        self.contexts = Contexts(self.scopes, self.settings)
        self.outline = Outline(self.scopes, Record())
        self.stater = Stater(source, self.outline, self.contexts)
        self.arguer = Arguer(self.stater, carry_definitions=options.definitions)
        self.sentence_of: dict[Formula, int] = {}
        self.skipping = False
        self.spellings = spellings
        self.has_begun = False

    def order(self, formula: Formula) -> tuple[int, ...]:
        return self.sentence_of[formula], *self.source.order(formula.start)

    def read(self, section: list[Part]) -> None:
        match section:
            case [Mark(kind=Marking.SECTION) as title, *rest]:
                self.outline.mark(title)
                section = rest
        phrases = _phrases_in(section)
        counts = frozenset(name for name in counts_in(phrases) if name in _SIZES)
        self.contexts.enter_section([*phrases, *self.settings.assumptions], counts)
        self.stater.introductions.sequences = sequences_in(phrases)
        self.stater.definitions.enter_section()
        self.stater.domains.enter_section()
        if not self.has_begun:
            self.has_begun = True
            self._assume(self.settings.assumptions, -1)  # an option has no place in the paper
            self._number_formulas()
        for part in section:
            if isinstance(part, Mark):
                self.outline.mark(part)
            elif isinstance(part, Directive):
                try:
                    self._obey(part)
                except InputError as error:
                    raise InputError(f"{self.source.where(part.start)}: {error}") from None
            else:
                self.arguer.read(self._without_skipped(part))
            self._number_formulas()

    def _number_formulas(self) -> None:
        number = len(self.sentence_of)
        self.sentence_of |= dict.fromkeys(self.stater.formulas[number:], number)

    def _without_skipped(self, sentence: Sentence) -> Sentence:
        display = next((slot for slot in sentence.slots if slot.displayed), None)
        if self.skipping and display:
            self.skipping, self.arguer.last = False, Run()
            skipped = Formula(display.start, Role.MENTION, None, self.contexts.at(), note="a comment says so")
            self.stater.formulas.append(skipped)
            sentence.slots = [slot for slot in sentence.slots if slot.math != display.math]
        return sentence

    def _assume(self, phrases: Sequence[Term], start: int) -> None:
        scopes, paper = self.scopes, self.scopes.open[0]
        for phrase in phrases:
            for name, fields in declared_by(phrase, self.contexts.guessed):
                if fields.get("integer") and name.name:
                    self.settings.declare("integer", names_in(name.name))
            for name in shapes.subjects(phrase) if shapes.is_range(phrase) else ():
                self.settings.declare("variable", names_in(name.name) if name.name in CONSTANTS else ())
        letters = {name for phrase in phrases for name, _ in phrase.symbols}
        scopes.changed |= letters
        self.settings.assumed |= letters
        for formula in self.stater.in_words(
            [x for phrase in phrases for x in spread(phrase)], Role.HYPOTHESIS, start
        ):
            phrase = formula.phrase or TRUE
            fact = self.stater.fact(
                phrase, [formula], Standing.LASTING, general=shapes.running(phrase), of_user=True
            )
            scopes.add(fact, paper)

    def _obey(self, directive: Directive) -> None:
        word, rest = command_of(directive)
        settings, scopes = self.settings, self.scopes
        settings.macros = directive.macros
        if word == "skip":
            self.skipping = True
        elif word in ("assume", "assuming"):
            self._assume(settings.read(rest), directive.start)
        elif word == "define":
            self._define(rest, directive.start)
        else:
            settings.obey(word, rest)
            if word == "forget":
                self._forget([settings.spelling(name) for name in names_in(rest)])
            elif word == "reset":
                self._forget(self.spellings)
                self._assume(settings.assumptions, -1)
            scopes.changed |= self.spellings

    def _forget(self, spellings: Iterable[str]) -> None:
        self.scopes.forget(spellings)
        self.settings.assumed.difference_update(spellings)
        self.stater.definitions.enter_section()
        for name in spellings:
            self.stater.record.forgotten[name].append(self.stater.record.clock)

    def _define(self, text: str, start: int) -> None:
        chain = self.settings.chain_in(re.sub(":?=", ":=", text.strip("$"), count=1))
        slot, stater = Slot(chain, start), self.stater
        match chain:
            case Chain((left, Side() as right), (sign,)) if shapes.is_name(slot.sides[0]):
                link, context = Link(left, replace(sign, start=start), right), self.contexts.at(slot.links)
                (formula,) = stater.formulas_of(link, Role.DEFINITION, context, inline=False)
                everywhere = Terms(self.scopes.open[0], Standing.DEFINITION)
                stater.define(formula, slot.sides[0], slot, everywhere, explicit=True).of_user = True
            case _:
                raise InputError(f"cannot read the definition {text!r}; write it in LaTeX, as in l = 2k")
