"""What a whole sentence shows of chance: that it speaks under another law, or that a letter is random."""

import re
from collections.abc import Sequence

from boundkit.notation.meaning.chance.laws import STATEMENTS
from boundkit.notation.meaning.chance.spelling import looks_random
from boundkit.notation.phrases import MEANS, head_of, letter_of, parts_of
from boundkit.paper.document import shapes
from boundkit.paper.document.scopes import Fact, Scope, Standing
from boundkit.paper.document.sentences import Slot
from boundkit.paper.document.stating import Stater

_CONDITIONED = re.compile(r"\bcondition(?:ed|al|ally) on $")
_GIVEN = re.compile(r"\b(?:given|once|under) $")
_DRAWN = re.compile(r"\b(?:we|and|then|now|first|randomly|it|learner|algorithm) (?:sample|draw)s? (?:an? )?$")
_IS_RANDOM = re.compile(
    r"(?:of \w+ )?(?:is|are) (?:also |itself )?random\b|(?:be|is) (?:an? )?constant,? (?:given|once)"
    r"|(?:is |are )?(?:\w+ )?(?:uniformly )?(?:at random|randomly)\b"
)


def _changes_the_law(slot: Slot) -> bool:
    lead, names = f"{slot.lead.rstrip()} ", [head_of(side).name for side in slot.sides]
    is_lone = not slot.is_relation and any(looks_random(x) or letter_of(x) in ("P", "Q") for x in names)
    return bool(_CONDITIONED.search(lead) or (is_lone and _GIVEN.search(lead)))


def _laws(stater: Stater) -> list[Fact]:
    facts = (x for x in stater.scopes.view.live if x.standing is not Standing.DEFINITION)
    return [x for x in facts if x.phrase and not x.phrase.ops.isdisjoint(MEANS | STATEMENTS)]


def set_laws_aside(slots: Sequence[Slot], stater: Stater, scope: Scope) -> None:
    """Before such a sentence is read: its means are not those of the laws in force."""
    if any(map(_changes_the_law, slots)):
        _withdraw(_laws(stater), stater, scope)


def end_own_laws(slots: Sequence[Slot], stater: Stater) -> None:
    """After it: "given Z, X and Y are independent" does not make them so in the next."""
    if any(map(_changes_the_law, slots)):
        _withdraw([x for x in _laws(stater) if x.sentence == stater.sentence], stater, stater.scopes.block)


def note_random(slots: Sequence[Slot], stater: Stater) -> None:
    """A letter that is drawn is random, and so is one that has a mean to itself."""
    scopes, names = stater.scopes, set()
    for slot in (x for x in slots if x.sides):
        if _DRAWN.search(f"{slot.lead.rstrip()} ") or _IS_RANDOM.match(slot.tail):
            names |= {
                head_of(x).name for x in shapes.subjects(slot.phrases[0] if slot.phrases else slot.sides[0])
            }
        means = (x.args[1] for x in parts_of(slot.sides) if x.op in ("mean", "variance") and len(x.args) == 2)
        alone = {name for body in means if len(body.free) == 1 for name in body.free}
        said = {name: scopes.of(name).symbol for name in alone}
        names |= {name for name, x in said.items() if x.random is None and x.made_of is None}
    for name in sorted(names - {""}):
        scopes.amend(name, scopes.block, random=True)


def _withdraw(laws: list[Fact], stater: Stater, scope: Scope) -> None:
    stater.scopes.suspend(laws, scope)
    for name in {name for fact in laws for name in fact.fixed if stater.scopes.of(name).symbol.random}:
        stater.scopes.amend(name, scope, described=True)
