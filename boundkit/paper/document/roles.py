"""The role of one link of a chain, by the mood of its slot and the place where it stands."""

import re
from contextlib import suppress

from boundkit.errors import InputError
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term
from boundkit.notation.meaning import habits
from boundkit.notation.meaning.settling import settled
from boundkit.notation.meaning.symbols import Context
from boundkit.notation.phrases import MEANS
from boundkit.paper.document import doubts, shapes
from boundkit.paper.document.definitions import Reading
from boundkit.paper.document.domains import is_whole_space
from boundkit.paper.document.formulas import Formula, Role
from boundkit.paper.document.moods import (
    ATTACHING,
    CHOOSE,
    CLAIM,
    CONDITIONS,
    GOAL,
    LASTING,
    LET,
    MENTION,
    PLAIN,
    SINCE,
    SOME,
    WHERE,
)
from boundkit.paper.document.scopes import Kind, Scopes
from boundkit.paper.document.sentences import CITATION, Slot
from boundkit.paper.document.stating import Link, Stater

_KNOWN = re.compile(r"\bit is (?:well[- ])?known that\b")
_JUSTIFIED = re.compile(
    r"(?:(?:holds|follows|is true) )?(?:by|from|because|since|due to)\b(?! assum| hypo| defin)"
)
_REMARKING = re.compile(
    r"\b(?:not(?:ic)?e|observe|clearly|have|holds?|see|check|particular|example|always)\b"
)
_IF = re.compile(r"\b(?:iff?|when(?:ever)?)\W*$")
_DENOTES = re.compile(r"(?:denotes?|means|stands for|is|be|for) (?:the|an?|that)\b")
_NOT_ARGUED = ("algorithm", "figure", "table", "bibliography")
# In a sentence, other relations describe things: "as $n \to \infty$".
_ASSERTIBLE = terms.RELATIONS | {r"\in", r"\approx", r"\subseteq", r"\subset", r"\preceq", r"\succeq"}


def reading_of(
    link: Link, slot: Slot, stater: Stater, context: Context, *, opens: bool
) -> tuple[Term | None, Reading]:
    """What it would define, and whether it does. It `opens` its chain if it is the first link."""
    op = link.sign.op
    subject, value = link.phrases[:: -1 if op == "=:" else 1]
    if op in (":=", "=:"):
        if value and subject and value.name and not shapes.is_name(subject):
            return None, Reading.OTHER  # the name is on the wrong side
        return subject, Reading.EXPLICIT
    is_choice = op == r"\in" and value and value.op in shapes.BEST and subject and shapes.is_name(subject)
    is_assigned = op == r"\gets" and stater.scopes.block.assigns
    if (op not in ("Eq", r"\equiv") and not (is_choice or is_assigned)) or not opens or subject is None:
        return None, Reading.OTHER
    if _names_an_event(link, slot) or (stater.scopes.block.kind is Kind.DEFINITION and _IF.search(slot.lead)):
        return None, Reading.OTHER
    is_said = slot.mood in (LET, WHERE, CHOOSE) or stater.definitions.is_presenting(slot)
    if subject.op == "**" and subject.args[1].free and value and is_said:  # x^{k+1} may be an iterate
        with suppress(InputError):
            if shapes.is_name(iterate := settled(subject, context)):
                subject, value = iterate, settled(value, context)
    if not shapes.is_name(subject):
        is_defined = "defin" in slot.cue and subject.op not in ("+", "*", "**", "/")
        return subject, Reading.EXPLICIT if is_defined else Reading.OTHER
    reading = stater.definitions.reading(
        slot, subject, value, stater.outline.section, stater.introductions.new
    )
    if is_assigned and (reading is not Reading.IMPLICIT or not shapes.running(subject)):
        return None, Reading.OTHER
    if reading is Reading.IMPLICIT and not _may_be_defined(subject, link, stater):
        return subject, Reading.OTHER
    return subject, reading


def _names_an_event(link: Link, slot: Slot) -> bool:
    """As in "where X = x denotes ...", which gives X no value."""
    left, right = (x.name if x else "" for x in link.phrases)
    is_outcome = len(left) == 1 and left != right == left.lower()
    is_explained = slot.mood in (LET, WHERE, PLAIN) and bool(_DENOTES.match(slot.tail))
    return link.sign.op == "Eq" and is_outcome and is_explained


def _may_be_defined(subject: Term, link: Link, stater: Stater) -> bool:
    """With no word to say so, AB, f(a + b), f(5) and a known function are not."""
    _, arguments = shapes.places_of(subject)
    if link.left and link.left.guess and len(subject.name) == 2:
        return False
    if arguments and not any(x.name or shapes.shifted_letter(x) or shapes.is_name(x) for x in arguments):
        return False
    with suppress(InputError):
        return shapes.is_name(settled(subject, stater.contexts.at()))
    return False


def role_of(link: Link, slot: Slot, previous: Formula | None, scopes: Scopes, *, restates: bool) -> Role:
    """Of a link that is no definition. It `restates` a name that has one already."""
    mood = CLAIM if restates or (previous and previous.role is Role.DEFINITION) else slot.mood
    phrase, is_proving = link.phrase, scopes.inside(Kind.PROOF) is not None
    if link.sign.op == r"\gets" or mood is PLAIN or doubts.is_problem(slot) or _names_an_event(link, slot):
        return Role.MENTION
    if (
        previous
        and phrase
        and phrase.op == r"\in"
        and phrase.args[1].op == "**"
        and is_whole_space(phrase.args[1])
    ):
        return Role.MENTION  # it only gives a size
    is_remark = previous or restates or slot.concluded or _REMARKING.search(slot.lead)
    if scopes.block.kind is Kind.DEFINITION and mood is CLAIM and not is_remark:
        return Role.MENTION  # it is what is being defined
    if not slot.displayed and (mood in (GOAL, MENTION) or scopes.block.name in _NOT_ARGUED):
        return Role.MENTION
    if not slot.displayed and mood in (CHOOSE, LET) and phrase and _is_substitution(phrase, slot):
        return Role.MENTION
    if phrase and mood is slot.mood and _is_supposed(phrase, slot, scopes, is_proving=is_proving):
        return Role.HYPOTHESIS
    if phrase is None and mood in (*LASTING, *CONDITIONS):
        return Role.HYPOTHESIS
    if not slot.displayed and link.sign.op not in _ASSERTIBLE:
        return Role.MENTION
    if scopes.block.kind is Kind.RESULT or (mood is GOAL and "claim" in slot.cue):
        return Role.STATEMENT
    is_cited = _KNOWN.search(slot.lead) or (CITATION in slot.lead and previous is None and not is_proving)
    return Role.CITED if is_cited else Role.STEP


def _is_substitution(phrase: Term, slot: Slot) -> bool:
    """As "taking x = 2x" is. An equation that is only considered is no hypothesis either."""
    return phrase.op == "Eq" and (phrase.args[0] in terms.subterms(phrase.args[1]) or slot.cue == "consider")


def _is_reason(phrase: Term, slot: Slot) -> bool:
    """As in "where 1 + x <= e^x by convexity": were it assumed, it would prove the step that it explains."""
    is_law = shapes.is_law(terms.substitute(phrase, habits.CONSTANTS))
    is_justified = _JUSTIFIED.match(slot.tail) or slot.noun.endswith(("inequality", "identity"))
    return phrase.op in terms.RELATIONS and (is_law or bool(is_justified))


def _is_supposed(phrase: Term, slot: Slot, scopes: Scopes, *, is_proving: bool) -> bool:
    is_plain = shapes.is_plain(phrase)
    if slot.mood is SINCE:  # outside a proof, "since x < 1" is the first that is said of x
        is_defined = any(scopes.of(name).symbol.made_of is not None for name in phrase.free)
        facts = (x for name in phrase.free for x in scopes.facts_on(name) if x.phrase not in slot.links)
        is_limited = any(shapes.is_range(x.claim) for x in facts)
        is_limited &= not (slot.displayed or slot.is_note)  # side text is a condition of its own chain
        return is_plain and not (is_proving or is_defined or (is_limited and shapes.is_range(phrase)))
    if slot.mood is WHERE and not is_plain and _is_reason(phrase, slot):
        return False
    if slot.mood is WHERE:
        return (
            is_plain
            or phrase.op in shapes.MEMBERSHIPS
            or not (is_proving or (slot.chain and slot.chain.starts_row and slot.displayed))
        )
    if slot.mood is SOME:
        is_promised = slot.cue in ATTACHING and not slot.nested
        return not slot.displayed and not is_promised and (is_plain or slot.nested)
    if slot.mood in (*LASTING, *CONDITIONS):
        return is_plain or not (slot.displayed and slot.cue == "consider")
    return bool(_KNOWN.search(slot.lead)) and not slot.displayed and not MEANS.isdisjoint(phrase.ops)
