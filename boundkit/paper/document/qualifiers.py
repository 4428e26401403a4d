"""Words that keep a description from holding in full: "skew-symmetric", "not constant", "convex near 0"."""

import re
from collections.abc import Sequence

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term
from boundkit.notation.phrases import INTERVALS, head_of, members
from boundkit.paper.document.sentences import Slot

SLOT = r"§(\d+)"  # it stands for one of the later formulas of the sentence
_HARMLESS_ADVERBS = (
    "strictly|strongly|monotonically|jointly|mutually|statistically|stochastically|identically|globally"
    "|uniformly|surely|fully|completely|clearly|obviously|trivially|actually|additionally|only|respectively"
)
_PREFIXED = re.compile(r"(?:\w|\w ?- ?|\b(?:non|skew|anti|pseudo|half|schur|piecewise|not(?: an?)?) )$", re.I)
_AFTER_ADVERB = re.compile(rf"\b(?:first|(?!(?:{_HARMLESS_ADVERBS})\b)\w+ly) $")
_GRADED = re.compile(r"convex|concave|(?:in|de)creasing|positive|negative|symmetric|independent\b")
_OF_THE_SAME = re.compile(r"\b(?:to be|equal to|(?:sequence|set|family|collection) of)\b|^\W*to\b")
_LEADS_AWAY = re.compile(
    r"\b(?:of|in|on|over|from|with|to|by|at|under|whose|times|expected|average|effective)\b"
)
_CLAUSE_END = re.compile(r"[;:]|, |\bthen\b|\band (?=let|suppose|assume|§\d+ (?:be|is|are)\b)")
_IN_PART = re.compile(
    r" (?:near|around|outside|(?:in|on) (?:an?|some|the) (?:\w+ )?(?:neighbo|negative|positive)"
    r"|for (?:all )?(?:\w+ly )?(?:large|small))"
)
_BY_A_NORM = re.compile(r"\bw\.? ?r\.? ?t\b|\b(?:norm|metric|distance|relative)\b")
_OF_FUNCTIONS = ("convex", "concave", "increasing", "decreasing", "lipschitz", "smooth", "strongly convex")


def is_qualified(found: re.Match[str]) -> bool:
    """Whether a prefix, a denial, an adverb or an ending gives these words another meaning."""
    before, after = found.string[: found.start()], found.string[found.end() :]
    is_graded = _GRADED.match(found[0]) and (_AFTER_ADVERB.search(before) or after.startswith("ly"))
    return bool(found[0] and (is_graded or _PREFIXED.search(before)))


def is_of_subject(found: re.Match[str]) -> bool:
    """Not as in "the loss of a fixed hypothesis", "the expected number of rounds" and "dimension-free"."""
    before, after = found.string[: found.start()], found.string[found.end() :]
    return not (is_qualified(found) or _LEADS_AWAY.search(_OF_THE_SAME.sub("", before)) or after[:1] == "-")


def has_ends(domain: Term) -> bool:
    is_interval = any(x.op in INTERVALS and x.args[1:] for x in terms.subterms(domain))
    return is_interval or any("+" in name for name in domain.free)


def is_restricted(said: Term, subject: Term, slot: Slot, later: Sequence[Slot]) -> bool:
    """Whether a function has this property otherwise than the kernel's do.

    Those hold everywhere, in the function's argument, and for the Euclidean norm.
    """
    if said.op not in _OF_FUNCTIONS:
        return False
    words = " ".join([slot.tail, *(f"§{number} {x.tail}" for number, x in enumerate(later))])
    words = _CLAUSE_END.split(words)[0]

    def after(cue: str) -> list[Term]:
        return [x for number in re.findall(rf"\b(?:{cue}) {SLOT}", words) for x in later[int(number)].sides]

    calls = [x for x in members(subject) if x.op == "apply"]
    functions = [x.args[0] if x in calls else x for x in members(subject)]
    scripts = frozenset[str]().union(*(x.free - head_of(x).free for x in functions if x.op == "subscript"))
    is_composed = any(x.op in ("+", "neg", "*", "/", "**", "exp") for call in calls for x in call.args[1:])
    is_along = "sequence" in f"{slot.noun} {words}" and said.op.endswith("creasing")
    is_of_script = bool(scripts) and (is_along or any(x.name in scripts for x in after(r"in|w\.r\.t\.?")))
    cases = (later[int(number)] for number in re.findall(rf"\b(?:for|when(?:ever)?|if) {SLOT}", words))
    own = subject.free.difference(*(x.free for call in calls for x in call.args[1:])) | said.args[-1].free
    is_of_case = any(x.is_relation and all(own.isdisjoint(y.free) for y in x.sides) for x in cases)
    is_local = is_of_case or _IN_PART.search(words) or any(map(has_ends, after("on|over|in")))
    is_measured = said.op in ("lipschitz", "smooth") and _has_another_norm(words, after(r"the|in|t\.?"))
    return bool(is_composed or is_of_script or is_local or is_measured)


def _has_another_norm(words: str, named: list[Term]) -> bool:
    is_euclidean = "euclidean" in words.lower() or any(x.args and x.args[-1].value == 2 for x in named)
    return not is_euclidean and bool(_BY_A_NORM.search(words) or any(x.op == "norm" for x in named))
