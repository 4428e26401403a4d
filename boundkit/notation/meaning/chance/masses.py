"""That p is a distribution, said of the values and the sums of it that a question has.

P_X, P_{XY} and P_{Y|X} are distributions by their notation, and each is a letter of its own.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import NamedTuple

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import ONE, TRUE, Term, relation
from boundkit.notation import phrases
from boundkit.notation.meaning.chance.spelling import places
from boundkit.notation.meaning.habits import is_variant
from boundkit.notation.meaning.ranges import integer_run
from boundkit.notation.phrases import DRESSINGS, Binder, font_of, head_of, letter_of, members

_VARIABLE = re.compile(r"(?:\\(?:wide)?(?:hat|tilde)\{[A-Z]\}|[A-Z])'*(?:\^\{[a-z]\})?")
_VARIABLES = f"((?:{_VARIABLE.pattern})+)"
_SPELLED = re.compile(rf"([Pp])_\{{(?:\\mathrm\{{)?{_VARIABLES}(?:\|{_VARIABLES})?\}}?\}}")
type Place = tuple[Term, tuple[Binder, ...]]


class Mass(NamedTuple):
    """P_{XY|Z}, with the spellings of X and Y, and of Z."""

    head: str
    variables: tuple[str, ...]
    given: tuple[str, ...] = ()

    @property
    def letter(self) -> Term:
        return terms.variable(f"{self.head}_{{{'|'.join(filter(None, map(''.join, self[1:])))}}}")

    def at(self, values: dict[str, Term]) -> Term:
        own, given = ([values[name] for name in names] for names in self[1:])
        inside = (
            [Term("given", *(Term("list", *x) if x[1:] else x[0] for x in (own, given)))] if given else own
        )
        return Term("apply", self.letter, *inside)


def with_masses(wholes: list[Term]) -> tuple[list[Term], list[Term]]:
    """The claim and its premises, and the facts that their notation gives."""
    masses = _masses(wholes) if any(x[0] in "Pp" for whole in wholes for x in whole.free) else {}
    if masses:
        wholes = [phrases.rewritten(x, lambda y: masses[y].letter if y in masses else y) for x in wholes]
    named = {mass.letter: mass for mass in masses.values()}
    facts = [x for letter in named for x in _said_of(letter, wholes)]
    facts += [x for place in _values(named, wholes) for x in _of_joint(place, named)]

    def spelled_out(premise: Term) -> Term:
        if premise.op == "And":
            return terms.rebuild(premise, spelled_out)
        if premise.op != "distribution":
            return premise
        laws, *domain = premise.args
        said = (x for law in members(laws) for x in _said_of(law, wholes, *domain))
        return terms.conjunction(*dict.fromkeys(said))

    premises = (spelled_out(x) if "distribution" in x.ops else x for x in wholes[1:])
    return [wholes[0], *premises], list(dict.fromkeys(facts))


def _masses(wholes: Sequence[Term]) -> dict[Term, Mass]:
    """None unless one is taken at its own small letters, and is summed or joint: P_C(x) may project."""
    found, is_shown = {}, False
    everywhere = [place for whole in wholes for place in places(whole)]
    ever_bound = {x.name for _, binders in everywhere for binder in binders for x in binder.letters}
    for part, binders in everywhere:
        bound = {x.name for binder in binders for x in binder.letters}
        if (
            part.op == "apply"
            and (mass := mass_of(part.args[0]))
            and ever_bound.isdisjoint(part.args[0].free)
        ):
            names, args = [*mass.variables, *mass.given], arguments(part)
            found[part.args[0]] = mass
            is_own = [letter_of(x).lower() for x in names] == [letter_of(x.name) for x in args]
            is_shown |= is_own and (len(names) > 1 or not bound.isdisjoint(args[0].free))
    return found if is_shown else {}


def mass_of(function: Term) -> Mass | None:
    if found := _SPELLED.fullmatch(function.name):
        return Mass(found[1], *(tuple(_VARIABLE.findall(x or "")) for x in found.group(2, 3)))
    if function.op != "subscript" or function.args[0].name not in ("P", "p"):
        return None
    script = Term("list", *function.args[1:])
    sides = script.args[0].args if script.args[0].op == "given" and not script.args[1:] else [script]
    groups = [[x for y in members(side) for x in (y.args if y.op == "*" else [y])] for side in sides]
    groups = [[*map(as_letter, group)] for group in groups]
    if not all(
        x.op == "variable" and letter_of(x.name).isupper() and not font_of(x.name) for y in groups for x in y
    ):
        return None
    return Mass(function.args[0].name, *(tuple(x.name for x in group) for group in groups))


def as_letter(variable: Term) -> Term:
    """X^n, the first n of a sequence, is one variable."""
    name = f"{variable.args[0].name}^{{{variable.args[1].name}}}" if variable.op == "**" else ""
    return terms.variable(name) if _VARIABLE.fullmatch(name) else variable


def arguments(value: Term) -> list[Term]:
    return [
        x
        for arg in value.args[1:]
        for side in (arg.args if arg.op == "given" else [arg])
        for x in members(side)
    ]


def _values(laws: Sequence[Term] | dict[Term, Mass], wholes: Sequence[Term]) -> list[Place]:
    return [
        (part, binders)
        for whole in wholes
        for part, binders in places(whole)
        if part.op in DRESSINGS and (part.args[0] in laws or _owner(part) in laws)
        if not any(head_of(part) in binder.letters for binder in binders)
    ]


def _owner(value: Term) -> Term | None:
    """The p_t of p_{t, i}."""
    return Term(value.op, *value.args[:-1]) if value.op == "subscript" and value.args[2:] else None


def _of_joint(place: Place, named: dict[Term, Mass]) -> Iterator[Term]:
    """How a joint mass gives the marginal and the conditional ones of the question."""
    value, binders = place
    joint, args = named[value.args[0]], arguments(value)
    if not len(args) == len({*joint.variables, *joint.given}) == len(joint.variables + joint.given):
        return
    values = dict(zip([*joint.variables, *joint.given], args, strict=True))
    others = [x for x in named.values() if x.head == joint.head and {*x.variables} < {*joint.variables}]
    for marginal in (x for x in others if x.given == joint.given):
        summed = [values[name] for name in joint.variables if name not in marginal.variables]
        kept = Term(
            "list", *(x for name, x in values.items() if x not in summed or name in marginal.variables)
        )
        if kept.free.isdisjoint(Term("list", *summed).free) and (parted := _parted(binders, summed)):
            yield _closed(Term("Eq", _summed(value, parted[0]), marginal.at(values)), parted[1])
    for first, second in permutations(others, 2):
        is_chain = first.given == joint.given and {*second.given} == {*first.variables, *joint.given}
        if is_chain and sorted([*first.variables, *second.variables]) == sorted(joint.variables):
            yield _closed(Term("Eq", value, first.at(values) * second.at(values)), binders)


def _said_of(law: Term, wholes: Sequence[Term], domain: Term = TRUE) -> Iterator[Term]:
    values = _values([law], wholes)
    totals = []
    for value, binders in values:
        own = value.args[1:] if value.args[0] is law else value.args[-1:]
        outcomes = [y for x in own for y in members(x.args[0] if x.op == "given" else x)]
        given = Term("list", *(x.args[1] for x in value.args[1:] if x.op == "given"))
        if given.free.isdisjoint(Term("list", *outcomes).free) and (parted := _parted(binders, outcomes)):
            totals.append((value, *parted))
    for value, binders in values:
        yield _closed(relation(value, ">=", 0), binders)
        if totals:
            yield _closed(relation(value, "<=", 1), binders)
    counts = (x for _, sums, _ in totals for binder in sums for x in terms.conjuncts(binder.condition))
    runs = {x.args[1:] if x.op == "range" else integer_run(x.args[-1]) for x in counts if x is not TRUE}
    if len({*runs, integer_run(domain)} - {None}) < 2:  # else one is a part
        yield from (_closed(Term("Eq", _summed(value, sums), ONE), outer) for value, sums, outer in totals)


def _parted(binders: Sequence[Binder], letters: Sequence[Term]) -> tuple[list[Binder], list[Binder]] | None:
    """The sums over these letters, and the other binders. None unless each runs over all its values."""
    sums, others = [], []
    for binder in binders:
        own = tuple(x for x in binder.letters if x in letters)
        conditions = terms.conjuncts(binder.condition)
        theirs = [x for x in conditions if not x.free.isdisjoint(Term("list", *own).free)]
        if own and not (binder.op == "sum" and all(map(is_whole, theirs))):
            return None
        sums += [Binder("sum", own, terms.conjunction(*theirs), ONE)] * bool(own)
        rest = terms.conjunction(*(x for x in conditions if x not in theirs))
        others.append(
            binder._replace(letters=tuple(x for x in binder.letters if x not in own), condition=rest)
        )
    is_exact = len([x for binder in sums for x in binder.letters]) == len(letters) == len({*letters})
    return (sums, others) if is_exact else None


def has_rival_ranges(claim: Term) -> bool:
    """Whether a range that looks whole may be a part: its letter has another, or one goes on from it."""
    sums = (phrases.binder_of(x) for x in terms.subterms(claim) if x.op == "sum")
    conditions = {x for binder in sums for x in terms.conjuncts(binder.condition)}
    letters = [x.args[0] for x in conditions if x.op == "range" or is_whole(x)]
    runs = [x.args[1:] for x in conditions if x.op == "range"]
    is_continued = any(low is high + 1 for low, _ in runs for _, high in runs)
    return is_continued or len({*letters}) < len(letters)


def is_whole(condition: Term) -> bool:
    if condition.op == "range":
        _, low, high = condition.args
        return low is ONE and high.op == "variable" and letter_of(high.name) not in ("i", "j", "t")
    if condition.op != r"\in":
        return False
    element, group = condition.args
    if element.op == "(,)" and group.op == r"\times" and len(element.args) == len(group.args):
        return all(is_whole(Term(r"\in", *pair)) for pair in zip(element.args, group.args, strict=True))
    group = group.args[0] if group.op == "**" and group.args[1].name else group
    is_own = letter_of(group.name).lower() == letter_of(element.name) and font_of(group.name) == "mathcal"
    is_own &= is_variant(group.name) <= is_variant(element.name)
    return is_own or group.name == r"\Omega" or (group.op == "[,]" and len(group.args) == 1)


def _summed(value: Term, sums: Sequence[Binder]) -> Term:
    return _summed(sums[-1]._replace(body=value).phrase, sums[:-1]) if sums else value


def _closed(statement: Term, binders: Sequence[Binder]) -> Term:
    for binder in reversed(binders):
        if not statement.free.isdisjoint(x.name for x in binder.letters):
            is_range = binder.op not in ("limit", "integral", "mean over", "chance over")
            statement = Binder(
                "for all", binder.letters, binder.condition if is_range else TRUE, statement
            ).phrase
    return statement
