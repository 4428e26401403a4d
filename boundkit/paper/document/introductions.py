"""Brings letters in, and notes what the text says that they are."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import ZERO, Term
from boundkit.notation.meaning.sorts import (
    ARRAYS,
    CALLS,
    EVENT,
    FUNCTION,
    MATRIX,
    NUMBER,
    OTHER,
    SCRIPTS,
    SET,
    key,
)
from boundkit.notation.meaning.symbols import Context, Symbol
from boundkit.notation.phrases import DRESSINGS, MEANS, head_of
from boundkit.paper.document import shapes
from boundkit.paper.document.contexts import Contexts
from boundkit.paper.document.descriptions import Description, declared_by, described
from boundkit.paper.document.moods import (
    ATTACHING,
    CHOOSE,
    CLAIM,
    FOR,
    GOAL,
    IF,
    LASTING,
    LET,
    MENTION,
    SOME,
    SUPPOSE,
    UNIVERSAL,
)
from boundkit.paper.document.scopes import Kind, Scope, Scopes, Standing
from boundkit.paper.document.sentences import Slot

_AS_BEFORE = re.compile(r"\b(?:above|before|earlier|previous\w*|as in|defined in|same|again)\b|¶")
_NARROWED = re.compile(
    r"\b(?:(?:mini|maxi|opti)m\w+|solution|root|best|largest|smallest|fixed point|indicator|choice of)\b"
)
_TIED = re.compile(r"[^.;]{0,40}?\b(?:depend(?!ent)|until|chosen|divides|when it first|after seeing)")
_CAPITALS = re.compile(
    r"(?:capital|upper-?case) (?:\w+ )?letters [\w ]{0,60}matrices|matrices [\w ]{0,60}(?:capital"
    r"|upper-?case)"
)
_OF_ALL_LETTERS = re.compile(
    r"\b(?:(?:for|over|among|of) (?:(?:all|any|the|two|square|real|symmetric) )*(?:matrices|complex numbers)"
    r"|matrix (?:multiplication|product|algebra)[\w ]{0,60})\W*$"
)
_ONE_ROUND = re.compile(r"\bthe (?:first|last|final|stopping|best|optimal) (?:time|round|step|index|arm)$")
_LISTING = (",", "and", ", and")
_PLURAL_NOUN = re.compile(r"\b(?:integers|numbers|reals|vectors|matrices)$")
_PLURAL_PREDICATE = re.compile(r"(?:be|are) (?!an? |the )(?:[\w-]+ )?\w+s\b")
_MAY_BE_ZERO = re.compile(r"[^.]{0,40}\b(?:possibly|(?:may|can|could) be) (?:zero|0)")


class Said(NamedTuple):
    """Of one slot, or of a list such as "$a$ and $b$"."""

    slot: Slot
    names: frozenset[str]
    description: Description


class Introductions:
    def __init__(self, scopes: Scopes, contexts: Contexts) -> None:
        self.scopes, self.contexts = scopes, contexts
        self.sentence = 0  # its number
        self.new: set[str] = set()  # the letters that this sentence has brought in
        self.sorts: dict[str, dict[str, Any]] = {}  # what it has said of letters
        self.last: frozenset[str] = frozenset()  # those that "it" or "they" would stand for
        self.sequences: frozenset[str] = frozenset()  # w, if the section has w_t, which is no part of w

    def note_matrices(self, words: str, slots: Sequence[Slot]) -> None:
        """As "for all square matrices" and "capital letters denote matrices" say of letters."""
        if "matri" not in words and "complex numbers" not in words:
            return
        self.contexts.capitals_are_matrices |= bool(_CAPITALS.search(words))
        for slot in slots:
            if slot.displayed and (found := _OF_ALL_LETTERS.search(slot.lead)):
                for name in frozenset[str]().union(*(side.free for side in slot.sides)):
                    if not self.scopes.of(name).symbol.stated and (
                        "complex" in found[0] or name[:1].isupper()
                    ):
                        self.scopes.amend(
                            name,
                            self.scopes.block,
                            sort=OTHER if "complex" in found[0] else MATRIX,
                            stated=True,
                        )

    def read(self, slots: Sequence[Slot], sentence: Sequence[Slot], scope: Scope) -> list[Said]:
        found = []
        for group in _lists(slots):
            names = [x for slot in group for x in _subjects(slot)]
            later = sentence[sentence.index(group[-1]) + 1 :] if group[-1] in sentence else ()
            group, later = _with_shared_predicate(group, later)
            group = [_with_shared_noun(group[0], sentence), *group[1:]]
            supposed = group[0].mood in (*LASTING, IF, FOR, SOME) and group[0].opens
            words = described(group, later, supposed=supposed) if names and group[0].opens else Description()
            if names and _MAY_BE_ZERO.match(group[-1].tail):
                words.phrases = [Term(">=", x, ZERO) for x in names]
            if group[0].mood not in (MENTION, GOAL):
                self._declare(group, names, words, scope, supposed=supposed)
            found.append(Said(group[-1], frozenset(head_of(x).name for x in names), words))
        return found

    def _declare(
        self, group: list[Slot], names: list[Term], words: Description, scope: Scope, *, supposed: bool
    ) -> None:
        slot = group[0]
        for name in names if supposed and self._is_anew(slot, words) else ():
            self._bring_in(name, slot, words, scope)
        is_picked = not slot.is_relation and (slot.mood is CHOOSE or bool(_ONE_ROUND.search(slot.lead)))
        for name in (x for x in names if is_picked and x.name in shapes.RUNNING - self.new):
            self.bring_in(name, scope, particular=True)
        if "complex" in f"{slot.noun} {group[-1].tail[:20]}" and words.fields.get("sort") is OTHER:
            self.scopes.amend("i", scope, sort=OTHER, stated=True)
        if supposed and names:
            self.last = frozenset(head_of(x).name for x in names)
        is_supposed = supposed or slot.mood in LASTING
        for name in names:
            self._amend(name, self._fields(name, slot, words, supposed=is_supposed), scope)
        is_plural = _PLURAL_PREDICATE.match(group[-1].tail) or _PLURAL_NOUN.search(slot.noun)
        if supposed and is_plural and len(names) == 1 and words.fields.get("integer"):
            for side in (x for x in slot.sides if x.name):  # the m of "integers 0 < k < m"
                self._amend(side, {"integer": True}, scope)
        for link in (link for x in group for link in x.phrases):
            for name, fields in declared_by(link, self._known(link)):
                self._amend(name, {x: y for x, y in fields.items() if is_supposed or x != "integer"}, scope)
            if supposed and link.op in shapes.ORDERS and shapes.is_range(link):
                self._as_numbers(shapes.subjects(link), scope)

    def _fields(self, name: Term, slot: Slot, words: Description, *, supposed: bool) -> dict[str, Any]:
        """In passing, as in "the vector $v$", words may only say what lets less be proved."""
        old, fields = self.scopes.of(head_of(name).name).symbol, dict(words.fields)
        is_said = supposed or (words.predicated and slot.mood is not CLAIM)
        if not is_said:
            kept = (
                ("random", "unusual", "integer" * words.counts)
                if old.stated or fields.get("sort") is NUMBER
                else fields
            )
            fields = {x: value for x, value in fields.items() if value and x in kept}
        if (is_said and words.unread) or (slot.mood is SOME and not slot.nested) or _is_narrowed(slot):
            return {"random": old.random or None, "described": True} | fields
        is_fixed = slot.cue.startswith("fix") and slot.opens and not (name.args or old.random)
        return {"random": False} | fields if is_fixed else fields

    def _known(self, link: Term) -> Context:
        said = {name: self.scopes.of(name).symbol for name in link.free}
        return Context({name: x if x.stated else self.contexts.guessed.of(name) for name, x in said.items()})

    def _is_anew(self, slot: Slot, words: Description) -> bool:
        links = slot.phrases
        if _AS_BEFORE.search(slot.tail[:60]) and not slot.is_relation:
            return False
        if slot.is_relation and not all(shapes.is_plain(x) or x.op in shapes.MEMBERSHIPS for x in links):
            return False
        if slot.cue in (*ATTACHING, "where") or slot.tail.startswith("-"):  # an $L$-smooth function
            return False
        is_recalled = slot.lead.endswith(",") and slot.tail.startswith(
            "is "
        )  # as in "let v be ..., L is the ..."
        if words.definite and (is_recalled or not (words.predicated and slot.mood is LET)):
            return False
        is_stating = self.scopes.block.kind in (Kind.RESULT, Kind.DEFINITION)
        if slot.mood is FOR:
            has_words = bool(words.fields or words.phrases) or (
                words.unread and not slot.is_relation and not slot.tail[:1].isalpha()
            )
            return (
                bool(UNIVERSAL.search(f"{slot.cue} {slot.noun}"))
                or has_words
                or (is_stating and slot.is_relation)
            )
        if slot.mood in (IF, SUPPOSE):
            is_declared = bool(re.match(r"an? ", slot.noun) or re.match(r"(?:is|are) any\b", slot.tail))
            return is_declared or any(x.op == r"\sim" for x in links)
        return slot.mood in (LET, SOME)

    def _bring_in(self, name: Term, slot: Slot, words: Description, scope: Scope) -> None:
        scopes, letter = self.scopes, head_of(name).name
        facts, old = scopes.facts_on(letter), scopes.of(letter).symbol
        scripts, _ = shapes.places_of(name)
        is_entry = bool(scripts) and (slot.mood is not LET or not all(x.name for x in scripts))
        is_repeated = slot.links and {x.phrase for x in facts}.issuperset(slot.links)
        is_repeated = is_repeated and not (
            slot.mood is FOR and old.described and not scopes.of(letter).meaning
        )
        is_given = any(fact in outer.given for fact in facts for outer in scopes.open)
        is_new = letter in self.new and not (slot.mood is FOR and old.made_of is not None)
        if is_new or is_entry or is_repeated or (name.op in CALLS and slot.mood is not LET):
            return
        since = self.sentence - (not scopes.of(letter).meaning)
        if slot.mood is LET and slot.is_relation and any(x.sentence >= since for x in facts):
            return  # as b is in "let a > b and b > 0"
        if slot.cue.startswith("fix") and (is_given or (old.arbitrary and not slot.is_relation)):
            return
        if slot.mood is FOR and is_given and not slot.is_relation and letter not in shapes.RUNNING:
            return
        is_compared = any(x.op in shapes.ORDERS and shapes.is_range(x) for x in slot.links)
        is_number = is_compared and old.sort is not MATRIX and not self.contexts.guessed.of(letter).sort
        is_mapping = any(x.op == ":" for x in slot.phrases)
        sort = words.fields.get("sort") or (FUNCTION if is_mapping else NUMBER if is_number else None)
        if sort and name.name:
            self.sorts[letter] = {"sort": sort}
        is_chosen = slot.mood is SOME and (not slot.nested or letter in shapes.RUNNING)
        self.bring_in(name, scope, particular=words.definite or is_chosen)

    def bring_in(self, name: Term, scope: Scope, *, particular: bool) -> None:
        """Its old sort stays as a guess."""
        scopes, letter = self.scopes, head_of(name).name
        old, facts = scopes.of(letter).symbol, scopes.facts_on(letter)
        self.new.add(letter)
        if letter in self.sequences and facts:
            own = (x for x in facts if x.standing is not Standing.DEFINITION or x.name == letter)
            scopes.suspend(
                (x for x in own if x.phrase and _stands_bare(letter, x.phrase) != bool(name.args)), scope
            )
            return
        is_kept = old.sort in ARRAYS or (old.sort is not NUMBER and scopes.block.kind is not Kind.SECTION)
        is_random = old.random and scope.kind is Kind.SENTENCE and letter[:1].isupper()
        symbol = Symbol(
            old.sort if is_kept else None, old.indices, random=is_random or None, arbitrary=not particular
        )
        scopes.bring_in(letter, replace(symbol, **self.sorts.get(letter, {})), scope, particular=particular)

    def _amend(self, name: Term, fields: dict[str, Any], scope: Scope) -> None:
        """What is said of one value or one entry is not said of the whole."""
        letter, indices, sort = head_of(name).name, _subscripts(name), fields.get("sort")
        old = self.scopes.of(letter).symbol
        is_one = bool(name.args) and not all(x.name for x in shapes.places_of(name)[0])
        unsaid = {"integer"} if name.op in CALLS or is_one else set()
        unsaid |= {"random"} if is_one and fields.get("random") is False else set()
        is_entry = old.stated and old.sort in ARRAYS and indices > old.indices and sort is NUMBER
        is_value = old.random and old.sort is not EVENT and sort is EVENT  # "X = x denotes the event ..."
        if is_entry or is_value or (name.op in CALLS and sort not in (FUNCTION, SET, EVENT)):
            unsaid |= {"sort", "gives", "size", "integer"}
        elif sort:
            fields = {"gives": None, "size": None} | fields | {"stated": True, "indices": indices}
        if fields := {x: value for x, value in fields.items() if x not in unsaid}:
            self.scopes.amend(letter, scope, **fields)
            self.sorts[letter] = self.sorts.get(letter, {}) | {
                x: y for x, y in fields.items() if x != "described"
            }

    def _as_numbers(self, names: list[Term], scope: Scope) -> None:
        """A matrix may be compared with 0 too, and so may a function."""
        for name in (x for x in names if x.op == "variable"):
            old, guess = self.scopes.of(name.name).symbol, self.contexts.guessed.of(name.name)
            if not (old.stated or guess.called or old.sort is MATRIX):
                self._amend(name, {"sort": NUMBER}, scope)


def _subjects(slot: Slot) -> list[Term]:
    found = [x for phrase in slot.phrases for x in shapes.subjects(phrase)]
    if slot.is_relation and not found and slot.sides:
        found = shapes.subjects(slot.sides[0])
    if len(slot.links) == 2 and slot.links[0].op in shapes.ORDERS:  # a < x < b
        found = shapes.subjects(slot.links[0].args[1]) or found
    return list(dict.fromkeys(found))


def _lists(slots: Sequence[Slot]) -> Iterator[list[Slot]]:
    group: list[Slot] = []
    for slot in slots:
        is_bare = not slot.is_relation and bool(_subjects(slot))
        if group and not (is_bare and not group[-1].is_relation and slot.lead.strip(" ,") in ("", "and")):
            yield group
            group = []
        group.append(slot)
    if group:
        yield group


def _with_shared_predicate(group: list[Slot], later: Sequence[Slot]) -> tuple[list[Slot], Sequence[Slot]]:
    """In "let $k > 1$ and $m > 0$ be integers" the last words are said of k too."""
    for place, (slot, other) in enumerate(pairwise([group[-1], *later])):
        is_listed = other.is_relation and slot.tail in _LISTING
        if not (is_listed and other.mood is slot.mood and len(_subjects(other)) == 1):
            break
        if _PLURAL_PREDICATE.match(other.tail):
            return [*group[:-1], replace(group[-1], tail=other.tail)], later[place + 1 :]
    return group, later


def _with_shared_noun(slot: Slot, sentence: Sequence[Slot]) -> Slot:
    """In "for integers $k > 1$ and $m > 0$" the noun is that of m too."""
    before = sentence[: sentence.index(slot)] if slot in sentence and slot.lead in _LISTING else ()
    for other in reversed(before):
        if not (other.is_relation and other.mood is slot.mood and len(_subjects(other)) == 1):
            break
        if other.lead != ",":
            return replace(slot, noun=other.noun) if _PLURAL_NOUN.search(other.noun) else slot
    return slot


def _is_narrowed(slot: Slot) -> bool:
    return not slot.displayed and bool(
        _NARROWED.search(slot.noun) or (not slot.is_relation and _TIED.match(slot.tail))
    )


def _subscripts(name: Term) -> int:
    while name.op in CALLS:
        name = name.args[0]
    spelled = key(name)
    return len(spelled) - len(spelled.rstrip("_"))


def _stands_bare(letter: str, phrase: Term) -> bool:
    bare = terms.variable(letter)
    return any(bare in part.args[part.op in (*DRESSINGS, *MEANS) :] for part in terms.subterms(phrase))


def sequences_in(phrases: Sequence[Term]) -> frozenset[str]:
    """The letters that have a round as their subscript, or any superscript that is no power."""
    return frozenset(
        head_of(part).name
        for phrase in phrases
        if not phrase.ops.isdisjoint(SCRIPTS)
        for part in terms.subterms(phrase)
        if part.op == "superscript" or (part.op == "subscript" and not part.args[1].free.isdisjoint("tT"))
    )
