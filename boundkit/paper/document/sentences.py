"""A paper as sentences, in which each formula has a slot, and the marks between them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property

from boundkit.kernel.language.terms import Term
from boundkit.notation.latex.syntax.chains import Chain, Item, Side, Words
from boundkit.notation.latex.syntax.formula import read_math
from boundkit.notation.latex.syntax.lexicon import Lexicon
from boundkit.notation.latex.tokens import LatexError, spelled
from boundkit.paper.tex.pieces import Directive, Mark, Marking, Math, Piece, Text

REFERENCE, CITATION = "¶", "©"  # how they stand among the words
_STOP = re.compile(
    r"(?<!\.[a-zA-Z])(?<!\bcf)(?<!\b[eE]q)(?<!\bEqn)(?<!\bresp)(?<!\bvs)(?<!\bal)(?<!\bThm)(?<!\.)"
    r"[.?!](?![\w.])[)\"”']*|(?<=\.[a-z])\.(?= +[A-Z])"
)
_AIM = re.compile(r"\b(?:prov\w+|show\w*|establish\w*|proof of|verify|derive|impl\w+)(?: \w+){0,2}\W*$")
_STEP = r"(?:in)?equalit(?:y|ies)|steps?|lines?|identity|equations?|transition"
# A sentence that only comments on the display before it.
_COMMENT = re.compile(
    r"\W*(?:here\b(?! is| are)|we (?:have )?used\b"
    rf"|(?:in |for |note that )?(?:the )?(?:\w+ ){{1,3}}(?:{_STEP})\b[^§]{{0,40}}"
    rf"\b(?:because|since|follows?|use[ds]?|due|by|holds)\b|(?:this|which) (?:holds|is true|follows) "
    rf"(?:for|because|since|as|from|by)\b|(?:{_STEP})?\W*{REFERENCE}\W*(?:follows|holds|uses"
    rf"|is (?:by|because|due)))"
)
# These are laid out apart, but they are part of the text round them.
_SEAMLESS = ("center", "quote", "quotation", "minipage", "subequations", "small", "footnotesize", "document")


class Mood(Enum):
    PLAIN = auto()  # no cue governs it
    LET = auto()
    CHOOSE = auto()  # "taking", "setting"
    SUPPOSE = auto()
    WHERE = auto()
    IF = auto()
    FOR = auto()
    SOME = auto()  # "there is a"
    SINCE = auto()
    CLAIM = auto()
    GOAL = auto()
    MENTION = auto()


@dataclass(eq=False)
class Slot:
    """A chain with the words round it. A condition in words alone has no chain."""

    chain: Chain | None
    start: int
    math: int = -1  # the start of the formula that holds it
    displayed: bool = False
    lead: str = ""  # the words since the slot before, in lower case
    tail: str = ""  # those up to the next
    mood: Mood = Mood.PLAIN
    cue: str = ""  # the words that gave it its mood
    noun: str = ""  # the words between it and the cue, comma or "and" before it
    opens: bool = True  # it is what the cue is about, and no part of another slot's description
    joined: bool = False  # its cue starts a new clause, so it does not trail the slot before
    nested: bool = False  # a "for all" inside a hypothesis
    concluded: bool = False  # a word such as "hence" stands before it
    named: bool = False  # a word such as "defined" does
    is_note: bool = False  # it stands beside one link, or on its sign
    doubt: str = ""

    @cached_property
    def sides(self) -> list[Term]:
        sides = self.chain.sides if self.chain else ()
        return [side.phrase for side in sides if side and isinstance(side.phrase, Term)]

    @cached_property
    def links(self) -> list[Term]:
        """Those that were read, not yet settled."""
        if self.chain is None:
            return []
        sides = [side.phrase if side else None for side in self.chain.sides]
        return [
            Term("Eq" if sign.op in (":=", "=:") else sign.op, left, right)
            for left, sign, right in zip(sides, self.chain.signs, sides[1:], strict=False)
            if isinstance(left, Term) and isinstance(right, Term)
        ]

    @property
    def is_relation(self) -> bool:
        return bool(self.chain and self.chain.signs)

    @property
    def phrases(self) -> list[Term]:
        return self.links or self.sides

    @property
    def evidence(self) -> list[Term]:
        """All of it that was read."""
        return self.links if len(self.links) + 1 == len(self.sides) > 1 else [*self.links, *self.sides]


@dataclass(eq=False)
class Sentence:
    start: int
    slots: list[Slot] = field(default_factory=list)
    tail: str = ""
    references: list[str] = field(default_factory=list)
    aims: list[str] = field(default_factory=list)  # the labels of what it sets out to prove
    labels: list[str] = field(default_factory=list)

    @property
    def words(self) -> str:
        return " § ".join([*(slot.lead for slot in self.slots), self.tail])

    @property
    def has_display(self) -> bool:
        return any(slot.displayed for slot in self.slots)

    def add(self, item: Item, math: int, *, displayed: bool) -> None:
        if isinstance(item, Words):
            self.say(item.text)
            self.cite(item.references)
        else:
            self.slots.append(Slot(item, item.start, math, displayed, self.tail))
            self.tail = ""

    def say(self, words: str) -> None:
        self.tail = " ".join(f"{self.tail} {words.lower()}".split())

    def cite(self, labels: Iterable[str]) -> None:
        for label in labels:
            (self.aims if _AIM.search(self.tail[-60:]) else self.references).append(label)
            self.say(REFERENCE)

    def finished(self) -> Sentence:
        for slot, tail in zip(self.slots, [*(x.lead for x in self.slots[1:]), self.tail], strict=False):
            slot.tail = tail
        return self


type Part = Sentence | Mark | Directive


def sentence_of(items: Iterable[Item], start: int) -> Sentence:
    """What is said beside one step."""
    sentence = Sentence(start)
    for item in items:
        sentence.add(item, start, displayed=False)
    for slot in sentence.slots:
        slot.is_note = True
    return sentence.finished()


def parts_in(pieces: Iterable[Piece], lexicon: Lexicon, *, prose: bool) -> list[Part]:
    splitter = _Splitter(lexicon)
    for piece in pieces:
        if isinstance(piece, Math) and (prose or piece.displayed):
            splitter.math(piece)
        elif isinstance(piece, Text) and prose:
            splitter.text(piece)
        elif isinstance(piece, Mark | Directive):
            splitter.mark(piece)
        if not prose:
            splitter.stop()
    splitter.stop()
    return list(_with_comments(splitter.parts))


class _Splitter:
    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon, self.parts = lexicon, list[Part]()
        self.sentence: Sentence | None = None
        self.later: list[Part] = []  # the marks and footnotes that the sentence goes on past
        self.outer: list[tuple[list[Part], Sentence | None, list[Part]]] = []
        self.names: dict[str, Side] = {}
        self.may_end = False  # a capital would start a new sentence

    def current(self, start: int) -> Sentence:
        self.sentence = self.sentence or Sentence(start)
        return self.sentence

    def stop(self) -> None:
        if self.sentence and (self.sentence.slots or self.sentence.tail):
            self.parts.append(self.sentence.finished())
        self.parts += self.later
        self.sentence, self.later, self.may_end = None, [], False

    def text(self, piece: Text) -> None:
        if not piece.text.strip():
            return
        if self.may_end and piece.text.lstrip("( \n")[:1].isupper():
            self.stop()
        self.may_end = False
        for number, words in enumerate(_STOP.split(piece.text)):
            if number:
                self.stop()
            if words.strip():
                self.current(piece.start).say(words)

    def _items(self, piece: Math) -> list[Item]:
        """Most inline formulas are names that come again and again, and each is read once."""
        spelling = spelled(piece.tokens)
        if side := self.names.get(spelling):
            return [Chain((side,), (), piece.tokens[0].start)]
        items = read_math(piece.tokens, self.lexicon)
        match items:
            case [Chain((Side(Term(), guess="") as side,), ())]:
                self.names[spelling] = side
        return items

    def math(self, piece: Math) -> None:
        items = [] if piece.error else self._items(piece)
        if piece.displayed and not any(isinstance(item, Chain) for item in items):
            error = piece.error or LatexError("no claim is found in it", piece.start)
            items = [Chain((Side(error, spelled(piece.tokens)),), (), piece.start), *items]
        ends = False
        for item in items:
            if ends and isinstance(item, Chain) and item.sides[0]:
                self.stop()
            self.current(piece.start).add(item, piece.start, displayed=piece.displayed)
            ends = isinstance(item, Words) and bool(re.search(r"(?<![.\w])\.\W*$", item.text))
        self.may_end = piece.displayed
        if ends:
            self.stop()

    def mark(self, piece: Mark | Directive) -> None:
        if isinstance(piece, Directive):
            self.stop()
            self.parts.append(piece)
        elif piece.kind is Marking.REFERENCE:
            self.current(piece.start).cite([piece.name])
        elif piece.kind is Marking.CITATION:
            self.current(piece.start).say(CITATION)
        elif piece.name == "footnote" and piece.kind is Marking.BEGIN:
            self.outer.append((self.parts, self.sentence, self.later))
            self.parts, self.sentence, self.later = [piece], None, []
        elif piece.name == "footnote" and piece.kind is Marking.END and self.outer:
            self.stop()
            note = [*self.parts, piece]
            self.parts, self.sentence, self.later = self.outer.pop()
            (self.later if self.sentence else self.parts).extend(note)
        elif piece.kind in (Marking.LABEL, Marking.PARAGRAPH) and self.sentence:
            self.later.append(piece)
            self.may_end |= piece.kind is Marking.PARAGRAPH
        elif piece.name not in _SEAMLESS or piece.kind not in (Marking.BEGIN, Marking.END):
            self.stop()
            self.parts.append(piece)


def _with_comments(parts: list[Part]) -> Iterator[Part]:
    """With each sentence such as "The last step uses ..." joined to the display that it is about."""
    last: Sentence | None = None
    for part in parts:
        if isinstance(part, Sentence) and last and not part.has_display and _COMMENT.match(part.words):
            if part.slots:
                part.slots[0].lead = f"{last.tail} | {part.slots[0].lead}"
            last.tail = part.tail if part.slots else f"{last.tail} | {part.tail}"
            last.slots += part.slots
            last.references += part.references
            last.finished()
            continue
        if isinstance(part, Sentence):
            last = part if part.has_display else None
        elif isinstance(part, Directive) or part.kind not in (Marking.PARAGRAPH, Marking.LABEL):
            last = None
        yield part
