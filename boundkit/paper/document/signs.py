"""The signs that go without saying: a step size is positive, and so is the L of an L-smooth function."""

import re
from collections.abc import Iterator, Sequence

from boundkit.kernel.language.terms import ZERO, Term
from boundkit.notation.phrases import head_of
from boundkit.paper.document import shapes
from boundkit.paper.document.moods import GOAL, MENTION
from boundkit.paper.document.scopes import Scopes
from boundkit.paper.document.sentences import Slot

_NOUN = (
    r"(?:step[- ]?size|learning rate|tolerance|radius|diameter"
    r"|(?:lipschitz|smoothness|strong convexity) (?:constant|parameter))s?"
)
_POSITIVE = re.compile(
    rf"\b{_NOUN}(?: is| of)? §|§ (?:is|are|be|denotes?) (?:[\w-]+ ){{1,2}}{_NOUN}(?! ?[\w-])"
    r"|§ - ?(?:strongly[- ]con(?:vex|cave)|smooth|lipschitz)\b"
)
_OTHERWISE = re.compile(
    r"\b(?:negative|zero|signed|log\w*|any sign|possibly|matri\w+|chang\w+|differen\w+)\b"
)


def usual_signs(
    slots: Sequence[Slot], sentence: Sequence[Slot], scopes: Scopes
) -> Iterator[tuple[Slot, Term]]:
    """Of the letters that have no lower limit, in force or in this sentence."""
    for slot in slots:
        if (
            slot.displayed
            or slot.mood in (GOAL, MENTION)
            or not (slot.sides and shapes.is_name(slot.sides[0]))
        ):
            continue
        name, words = slot.sides[0], f"{slot.lead[-50:]} § {slot.tail[:50]}"
        if (
            not _POSITIVE.search(words)
            or _OTHERWISE.search(words)
            or (name.args and not shapes.running(name))
        ):
            continue
        letter = head_of(name).name
        said = (*(x.claim for x in scopes.facts_on(letter)), *(x for other in sentence for x in other.links))
        if not any(_limits_from_below(phrase, letter) for phrase in said):
            yield slot, Term(">", name, ZERO)


def _limits_from_below(phrase: Term, letter: str) -> bool:
    if phrase.op == "Eq":
        return head_of(phrase.args[0]).name == letter and not phrase.args[1].free
    return any(below and head_of(name).name == letter for name, below, _ in shapes.limits(phrase))
