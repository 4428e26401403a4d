"""Whether `name = ...` defines the name, and for which values of its letters."""

import re
from collections.abc import Iterable
from enum import Enum, auto

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term
from boundkit.notation.meaning.chance.guesses import sources
from boundkit.notation.meaning.sorts import CALLS
from boundkit.notation.phrases import DRESSINGS, head_of, parts_of
from boundkit.paper.document import shapes
from boundkit.paper.document.moods import ATTACHING, CHOOSE, CLAIM, LET, PLAIN, SUPPOSE, WHERE
from boundkit.paper.document.scopes import UNSEEN, Fact, Kind, Scope, Scopes, Standing
from boundkit.paper.document.sentences import Slot

_VERB = re.compile(
    r"(?:is|are|be|has|denotes?)\b(?! (?:false|true|not|equiv|impos|immed|clear|obvi|triv|wrong|incorrect"
    r"|possible|satisfied|violated|solved))"
)
_REJECTED = re.compile(r"(?:would|fails?|is (?:wrong|incorrect|false))\b")
_DERIVED = re.compile(r"\b(?:expand|simplif|rewrit|rearrang|substitut|plug|equivalent|see\b|yield)")
_COPULA = re.compile(r"\b(?:is|are|as|be|to|at|that)$")
_NAMING = re.compile(
    r"\b(?:is|are|as|be|(?:the|an?|our)(?: [\w-]+){1,3}|(?:bet|play|predict|compute|output)s?)$"
)
# After these, an equation says what a function or a sequence is to be.
_PRESENTING = re.compile(
    r"\b(?:function|objective|loss|regulari[sz]er|potential|polynomial|model|update|rule|iteration|iterate"
    r"|recursion|action|repeat)s?(?: is| are)?\W*$|^in (?:this|the) [\w -]+,$"
)
_DISTANT = re.compile(
    r"\b(?:example|instance|say|typical\w*|e\.g|case|condition|equation|inequality|identity|bound"
    r"|event|not|never|naive)\b"
)


class Reading(Enum):
    OTHER = auto()  # it is no definition
    IMPLICIT = auto()  # it is the first that is said of the name
    EXPLICIT = auto()
    UNSURE = auto()  # a step, unless it is meant to replace the name's definition


class Definitions:
    def __init__(self, scopes: Scopes) -> None:
        self.scopes = scopes
        self.sentence = 0  # its number
        self._used: set[Term] = set()  # the names in the relations of this section
        self._stale: set[Term] = set()  # those whose definitions have ended
        self._presenting: int | None = None  # the last formula whose words present definitions

    def enter_section(self) -> None:
        self._used = set()

    def note_uses(self, phrases: Iterable[Term]) -> None:
        self._used.update(x for x in parts_of(phrases) if x.name or x.op in DRESSINGS)

    def note(
        self, subject: Term, phrase: Term | None, parameters: frozenset[str], scope: Scope, *, known: bool
    ) -> None:
        """That it has a definition. It is `known` if that is read and holds without conditions."""
        scopes, name = self.scopes, head_of(subject).name
        self._stale.add(shapes.frame(subject) if parameters else subject)
        own = sources(phrase.args[1]) - parameters if phrase else frozenset()
        others = (*own, *([name] if subject.args else ()))
        made_of = own.union(*(scopes.of(x).symbol.made_of or () for x in others))
        # S_n = n(n + 1) is used at that n alone, but it may be meant of all.
        known = known and not (phrase and (subject.free - {name} - parameters) & phrase.args[1].free)
        described = not (known and phrase) or (bool(subject.args) and scopes.of(name).symbol.described)
        scopes.amend(name, scope, made_of=made_of, arbitrary=False, described=described)

    def of(self, subject: Term) -> list[Fact]:
        """Those in force that give it a value."""
        return [
            fact
            for fact in self.scopes.facts_on(head_of(subject).name)
            if fact.standing is Standing.DEFINITION
            and fact.named
            and (_covers(fact.named, fact.general, subject) if fact.general else fact.named is subject)
        ]

    def rival_rules(self, subject: Term, section: int) -> list[Fact]:
        """A rule for x_{t + 1} ends that for x_t in an earlier section."""
        facts = self.scopes.facts_on(head_of(subject).name) if shapes.running(subject) else ()
        far = (x for x in facts if x.general & shapes.RUNNING and x.section != section)
        return [x for x in far if x.named and shapes.frame(x.named) is shapes.frame(subject)]

    def reading(self, slot: Slot, subject: Term, value: Term | None, section: int, new: set[str]) -> Reading:
        """Of a chain's first link, which is an equation. The letters `new` are brought in by its sentence."""
        if value and subject in _names_in(value):
            return Reading.OTHER
        earlier, block = self.of(subject), self.scopes.block
        if slot.mood is not LET and any(self.scopes.of(x).particular for x in _arguments(subject) & new):
            return Reading.OTHER  # "there is a y with f(y) = 1" is about y
        if slot.cue in ATTACHING and (subject.op in CALLS or slot.cue != "with") and slot.mood is not CLAIM:
            return Reading.OTHER
        is_near = any(x.section == section for x in earlier)
        if slot.mood is PLAIN and _REJECTED.match(slot.tail):
            return Reading.OTHER
        is_rewritten = earlier and slot.mood is CLAIM and (slot.concluded or _DERIVED.search(slot.lead))
        if value and not is_rewritten and self._is_presented(slot, subject, value, is_near=is_near):
            return Reading.IMPLICIT
        is_defined = self.scopes.of(head_of(subject).name).symbol.made_of is not None
        if slot.cue == "consider" and slot.noun.endswith("equation"):
            return Reading.OTHER
        if slot.cue == "consider" and (is_defined or subject in self._used):
            return Reading.UNSURE
        if slot.mood in (LET, WHERE, CHOOSE):
            return Reading.EXPLICIT if slot.named or not earlier or slot.mood is CHOOSE else Reading.UNSURE
        is_listed = slot.mood is PLAIN or (slot.lead.endswith(":") and not slot.displayed)
        is_best = value and value.op in shapes.BEST and block.kind is Kind.SECTION and not slot.concluded
        if is_listed and is_best and not (earlier or subject in self._used or _DISTANT.search(slot.lead)):
            return Reading.EXPLICIT
        if slot.mood is PLAIN and value and value.free and not is_near and subject not in self._used:
            if value.op == "(,)" and head_of(subject).name in value.free:
                return Reading.OTHER  # it only names the entries
            is_argued = block.kind is Kind.RESULT or (slot.concluded and _COPULA.search(slot.lead))
            is_named = _VERB.match(slot.tail) or (_NAMING.search(slot.lead) and not is_argued)
            return Reading.IMPLICIT if is_named and not _DISTANT.search(slot.lead) else Reading.OTHER
        if slot.mood is not CLAIM:
            return Reading.OTHER
        if earlier:
            is_firm = earlier[-1].explicit and (earlier[-1].section == section or earlier[-1].is_formal)
            is_stale = earlier[-1].section != section and not subject.args
            is_step = is_firm or (
                not is_stale and (slot.concluded or block.kind in (Kind.PROOF, Kind.RESULT))
            )
            return Reading.OTHER if is_step and not (slot.named and not is_firm) else Reading.UNSURE
        name = head_of(subject).name
        is_derivative = subject.op in CALLS and name.endswith("'")
        if is_derivative and "derivative" in slot.lead:
            return Reading.OTHER
        if (slot.named and not slot.cue.startswith("writ")) or block.kind is Kind.DEFINITION:
            return Reading.EXPLICIT
        if slot.concluded or is_derivative or block.kind is Kind.RESULT or not (slot.displayed or slot.named):
            return Reading.OTHER
        is_known = subject in self._used or (
            not slot.named and not self._stale.isdisjoint((subject, shapes.frame(subject)))
        )
        if re.match(r"recall|note|observe", slot.lead) or (is_known and name not in new):
            return Reading.OTHER
        parts = (self.scopes.of(x).symbol.made_of or () for x in (value.free if value else ()))
        is_circular = any(subject.name in part for part in parts)
        return Reading.OTHER if is_circular or self._shifts_a_definition(subject) else Reading.IMPLICIT

    def is_presenting(self, slot: Slot) -> bool:
        """Whether it stands in pseudocode, or in a formula that words such as "the update rule" lead to."""
        block, lead = self.scopes.block, slot.lead.rpartition(" | ")[2]
        if _PRESENTING.search(lead) and not _DISTANT.search(lead) and "recall" not in lead:
            self._presenting = slot.math
        is_derived = slot.displayed and slot.mood is CLAIM and block.kind in (Kind.PROOF, Kind.RESULT)
        return (self._presenting == slot.math and not is_derived) or (
            block.assigns and block.name == "algorithm"
        )

    def _is_presented(self, slot: Slot, subject: Term, value: Term, *, is_near: bool) -> bool:
        """As a function or a sequence is, though it may have been used, or `is_near` another definition."""
        letters, name = self.parameters(subject, value, frozenset(), explicit=False), head_of(subject).name
        arguments = {x.name for x in shapes.places_of(subject)[1]}
        is_function = bool(letters & arguments) and not name.endswith("'")
        is_said = self.is_presenting(slot)
        if not letters or (arguments and not is_function) or slot.is_note:
            return False
        if self.scopes.block.assigns and slot.mood in (PLAIN, CLAIM):
            return is_said
        if slot.mood is SUPPOSE:
            return is_function and (
                is_said or slot.named or slot.lead.endswith(("written as", "expressed as"))
            )
        if is_function and _VERB.match(slot.tail) and not _DISTANT.search(slot.lead):  # f(x) = ... is convex
            is_apposed = slot.mood is CLAIM and slot.displayed and not slot.concluded and slot.lead == ","
            return slot.mood is PLAIN or is_apposed or (is_said and slot.mood in (CLAIM, LET))
        if slot.mood is PLAIN:
            return (
                is_said
                and (is_function or name in value.free)
                and not (is_near and _COPULA.search(slot.lead))
            )
        if slot.cue == "consider":
            return is_said and (is_function or not is_near)
        return is_said and slot.mood is CLAIM and not is_near

    def _shifts_a_definition(self, subject: Term) -> bool:
        """After S_n = ..., an equation for S_{n + 1} is a claim."""
        named = (x.named for x in self.scopes.facts_on(head_of(subject).name) if x.named and x.named.args)
        return any(
            shapes.frame(x) is shapes.frame(subject) and x.free == subject.free and x.args[-1].name
            for x in named
        )

    def parameters(
        self, subject: Term, value: Term, universal: frozenset[str], *, explicit: bool
    ) -> frozenset[str]:
        """One value never defines a function."""
        scripts, arguments = shapes.places_of(subject)
        if not shapes.is_name(subject):  # as in a definition of a norm or of an expectation
            arguments = [x for x in terms.subterms(subject) if x.name and x.name not in _heads(subject)]
        found = {x.name for x in arguments if x.name in value.free or x.name in universal}
        found |= {shapes.shifted_letter(x) for x in arguments} & shapes.RUNNING & value.free
        found |= value.free.intersection(name for x in arguments for name in shapes.running(x))
        found |= {
            name
            for name in map(shapes.shifted_letter, scripts)
            if name in shapes.RUNNING | universal
            or (explicit and name in value.free and not self.ends_a_list(subject))
        }
        return frozenset(
            name
            for name in found
            if name in universal
            or self._is_free(name, name in value.free and (explicit or name in shapes.RUNNING))
        )

    def ends_a_list(self, subject: Term) -> bool:
        """As the definition of Z_n does after that of Z_i, in one sentence."""
        is_last = subject.op == "subscript" and subject.args[-1].name in ("n", "m", "N", "T")
        return is_last and any(x.sentence == self.sentence for x in self.of(subject))

    def adds_a_case(self, subject: Term, phrase: Term | None) -> bool:
        """As "and f(x) = 0 for x = 0" does after "f(x) = 1/x for x > 0"."""
        is_constant = phrase is not None and not phrase.args[1].free
        return is_constant and any(x.guards and x.sentence == self.sentence for x in self.of(subject))

    def _is_free(self, name: str, explicit: bool) -> bool:
        letter = self.scopes.of(name)
        named = [x.named for x in self.scopes.facts_on(name) if x.named and x.name == name]
        if named and all(shapes.running(x) for x in named):
            letter = UNSEEN  # w is free beside the iterates w_t
        if letter.meaning and not explicit and (letter.symbol.made_of is not None or name in shapes.RUNNING):
            return False
        is_marked = bool(re.search(r"hat|bar|tilde|\*|star|overline", name))
        return not is_marked and (
            explicit or not (letter.particular or (letter.meaning and letter.symbol.described))
        )


def _names_in(value: Term) -> set[Term]:
    """But not the w of w_t, nor a letter that is bound."""
    return {
        arg
        for part in terms.subterms(Term("list", value))
        for arg in part.args[part.op in DRESSINGS :]
        if arg.free <= value.free
    }


def _arguments(subject: Term) -> frozenset[str]:
    return subject.free - head_of(subject).free


def _heads(phrase: Term) -> set[str]:
    return {
        x.args[0].name for x in terms.subterms(phrase) if x.op in ("mean", "chance", "variance", "covariance")
    }


def _covers(pattern: Term, general: frozenset[str], subject: Term) -> bool:
    if pattern.name in general or pattern is subject:
        return pattern is subject or subject.op not in shapes.GROUPS
    if (
        pattern.op == "subscript"
        and not pattern.args[1].free & shapes.RUNNING
        and pattern.args[1:] != subject.args[1:]
    ):
        return False  # R_n and R_S are two things
    is_alike = pattern.op == subject.op and len(pattern.args) == len(subject.args) > 0
    return is_alike and all(_covers(x, general, y) for x, y in zip(pattern.args, subject.args, strict=True))
