"""The sets outside which a definition or a hypothesis says nothing."""

import re
from collections.abc import Sequence

from boundkit.kernel.language.terms import Term
from boundkit.notation.phrases import INTERVALS, binder_of, head_of, parts_of
from boundkit.paper.document import shapes
from boundkit.paper.document.scopes import Scopes
from boundkit.paper.document.sentences import Slot

_SPACES = (r"\mathbb{R}", r"\mathcal{X}", r"\mathcal{Y}", r"\mathcal{Z}", r"\Omega")
_ON = re.compile(r"(?:^|\bdefined? |\bgiven |\bfunction )on(?: the (?:\w+ )?(?:interval|set))?$")


def is_whole_space(group: Term) -> bool:
    """Whether it only says what kind of thing its members are."""
    if group.op == r"\times":
        return all(map(is_whole_space, group.args))
    return is_whole_space(group.args[0]) if group.op == "**" else group.name in _SPACES


def _has_ends(group: Term) -> bool:
    is_half_line = any(name.startswith(_SPACES[0]) for name in group.free) and not is_whole_space(group)
    return not group.ops.isdisjoint(INTERVALS) or (is_half_line and group.op != r"\times")


def _descriptions(group: Term, scopes: Scopes) -> list[Term]:
    """The formulas that tell which points a named set leaves out."""
    said = (x.claim for name in sorted(group.free) for x in scopes.facts_on(name))
    own = (x for x in said if x.op in ("Eq", r"\subset", r"\subseteq") and x.args[0].name in group.free)
    return [x for x in own if not is_whole_space(x.args[1])]


def _member(point: Term, group: Term, scopes: Scopes) -> Term:
    """By the set's name, or by the interval that it is."""
    values = (x.args[1] for x in _descriptions(group, scopes) if x.op == "Eq" and x.args[0] is group)
    ways = [Term(r"\in", point, x) for x in (group, *filter(_has_ends, values))]
    return Term("Or", *ways) if ways[1:] else ways[0]


class Domains:
    def __init__(self) -> None:
        self._declared: dict[str, Term] = {}  # by f: [0, 1] -> R
        self._said: list[Term] = []  # by the "on S" of this sentence
        self._lists: list[Term] = []  # its x_1, ..., x_n

    def enter_section(self) -> None:
        self._declared = {}

    def start_sentence(self, slots: Sequence[Slot]) -> None:
        lone = [x for x in slots if x.sides and not x.is_relation]
        self._said = [x.sides[0] for x in lone if _ON.search(x.lead.strip(" ,"))]
        self._lists = [x for x in parts_of(x.sides[0] for x in lone) if x.op == "sequence"]
        for phrase in (x for slot in slots for x in slot.phrases):
            if phrase.op == ":" and phrase.args[1].op == r"\to":
                for name in shapes.subjects(phrase):
                    self._declared[head_of(name).name] = phrase.args[1].args[0]

    def listed(self, hypothesis: Term, indices: frozenset[str]) -> tuple[Term, ...]:
        """In "x_1, ..., x_n with x_i > 0", i goes from 1 to n."""
        found = []
        for part in (x for x in parts_of([hypothesis]) if x.op == "subscript" and x.args[1].name in indices):
            for _, _, condition, body in map(binder_of, self._lists):
                if condition.op == "range" and body.args == (part.args[0], condition.args[0]):
                    found.append(Term("range", part.args[1], *condition.args[1:]))
        return tuple(dict.fromkeys(found))

    def of(self, subject: Term, general: frozenset[str], scopes: Scopes) -> list[Term]:
        """What the arguments of a function's definition must meet."""
        _, arguments = shapes.places_of(subject)
        if general.isdisjoint(x.name for x in arguments):
            return []
        declared = self._declared.get(head_of(subject).name)
        found = []
        is_limited = declared and (_has_ends(declared) or _descriptions(declared, scopes))
        for group in (*self._said, *([declared] if declared and is_limited else ())):
            is_product = group.op == r"\times" and len(group.args) == len(arguments)
            factors = group.args if is_product else [group] * len(arguments)
            if group.op == "**" and arguments[1:]:
                factors = [group.args[0]] * len(arguments)
            pairs = zip(arguments, factors, strict=True)
            found += [_member(x, factor, scopes) for x, factor in pairs if not is_whole_space(factor)]
        return found
