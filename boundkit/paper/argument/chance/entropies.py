"""Entropy and mutual information as sums of joint entropies, which obey Shannon's inequalities."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations, permutations, zip_longest
from typing import NamedTuple

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import ZERO, Term, relation
from boundkit.notation import phrases
from boundkit.notation.meaning.chance import measures
from boundkit.notation.meaning.chance.laws import named_law
from boundkit.notation.meaning.chance.masses import is_whole, mass_of
from boundkit.notation.meaning.sorts import CALLS
from boundkit.notation.meaning.symbols import Context
from boundkit.notation.phrases import Binder, binder_of, letter_of, members
from boundkit.paper.argument.chance.variables import Group, Piece, Runs, is_long, joined, pieces_in
from boundkit.paper.argument.rules import Rule

LOGS = frozenset({"log", r"\log", r"\lg"})
_HEAD = re.compile(r"(?:\\math(?:rm|bb|sf)\{)?[HI]\}?")
_AVERAGES = frozenset({"sum", "integral", "mean", "mean over"})
_CONTINUOUS = ("Normal", "Exponential", "Uniform")
_MOST_GROUPS = 14

type Cases = tuple[tuple[Piece, Term], ...]  # the values that are given, as in H(X | Y = y)


class Information(NamedTuple):
    """H(A | C) has one of the `subjects`, and I(A; B | C) has two."""

    subjects: tuple[Sequence[Piece], ...]
    given: Sequence[Piece] = ()
    cases: Cases = ()

    @property
    def signed_groups(self) -> list[tuple[int, list[Piece]]]:
        each = [(1, [*subject, *self.given]) for subject in self.subjects]
        both = [(-1, [*self.subjects[0], *each[1][1]])] if each[1:] else []
        return [*each, *both, (-1, [*self.given])]


def information_in(call: Term, context: Context) -> Information | None:
    if call.op not in CALLS or not call.args[1:] or not _HEAD.fullmatch(call.args[0].name):
        return None
    inside = Term("list", *call.args[1:]) if call.args[2:] else call.args[1]
    inside, *given = inside.args if inside.op == "given" else (inside,)
    is_mutual = letter_of(call.args[0].name) == "I"
    if is_mutual != (inside.op == "semicolon") or (is_mutual and len(inside.args) != 2):
        return None
    subjects = [pieces_in(x, context) or () for x in (inside.args if is_mutual else [inside])]
    known, cases = list[Piece](), list[tuple[Piece, Term]]()
    for part in (x for whole in given for x in members(whole)):
        found = pieces_in(part.args[0] if part.op == "Eq" else part, context)
        if not found or (part.op == "Eq" and (found[1:] or pieces_in(part.args[1], context))):
            return None
        known += found * (part.op != "Eq")
        cases += [(found[0], part.args[1])] if part.op == "Eq" else []
    return Information(tuple(subjects), known, tuple(cases)) if all(subjects) else None


def _averaged(phrase: Term, context: Context) -> Information | None:
    """The sum over y of P_Y(y) H(X | Y = y) is H(X | Y)."""
    _, letters, condition, body = binder_of(phrase)
    is_everything = all(x is terms.TRUE or is_whole(x) for x in terms.conjuncts(condition))
    for weight, call in permutations(body.args, 2) if body.op == "*" and len(body.args) == 2 else ():
        found, mass = information_in(call, context), weight.op == "apply" and mass_of(weight.args[0])
        if not (is_everything and found and mass) or mass.given or weight.args[1:] != letters:
            continue
        pieces = [*map(Piece, mass.variables)]
        indices = (x for _, group in found.signed_groups for piece in group for x in piece.indices)
        if found.cases == tuple(zip_longest(pieces, letters)) and Term("list", *indices).free <= phrase.free:
            return Information(found.subjects, [*found.given, *pieces])
    return None


def definitions_among(rules: Sequence[Rule]) -> list[Term]:
    """The values that the text gives H and I."""
    return [rule.phrase.args[1] for rule in rules if rule.is_definition and _HEAD.fullmatch(rule.subject)]


def logarithm_of(definitions: Sequence[Term], written: Term, context: Context) -> Term:
    """One in the base that information is measured in. Where the text names none, it is the `written` one."""
    base = context.customs.log_base
    usual = Term("log", ZERO, *[base] * (base.op != "E")) if base else written
    return next((x for x in phrases.parts_of(definitions) if x.op in LOGS), usual)


def _with_densities(rules: Sequence[Rule]) -> frozenset[str]:
    """The variables whose law is a named one that is not discrete."""
    draws = (x.phrase.args for x in rules if x.phrase.op == r"\sim")
    return measures.heads(Term("list", *(x for x, law in draws if (named_law(law) or law).op in _CONTINUOUS)))


def _is_shannons(value: Term) -> bool:
    """Renyi's has its logarithm outside the sum, and Tsallis's has none."""
    parts = list(terms.subterms(value))
    is_derived = any(_HEAD.fullmatch(x.name) or x.op == "versus" for x in parts)
    return is_derived or any(x.op in _AVERAGES and x.ops & LOGS for x in parts)


class Entropies:
    def __init__(self, claim: Term, rules: Sequence[Rule], context: Context) -> None:
        self.context, self.definitions = context, definitions_among(rules)
        parts = list(terms.subterms(claim))
        calls = {part: found for part in parts if (found := information_in(part, context))}
        self.pieces = [x for found in calls.values() for _, group in found.signed_groups for x in group]
        self.runs = Runs(self.pieces)
        self.groups: dict[tuple[Group, Cases], None] = {}
        nearby = [*parts, *phrases.parts_of(self.definitions)]
        # A differential entropy may be negative, and that of a pair XX is not that of X.
        masses, ops = [x for x in map(mass_of, nearby) if x], {x.op for x in nearby}
        self.is_discrete = "integral" not in ops and any("sum" in ops or x.head == "P" for x in masses)
        self.is_discrete &= _with_densities(rules).isdisjoint(x.letter for x in self.pieces)
        is_shown = bool(self.definitions) or self.is_discrete
        is_shown |= any(x.given or x.cases or x.subjects[1:] for x in calls.values())
        heads = {call.args[0].name for call in calls}
        # Beside H(X, Y) or H(X + Y), the XY is a product.
        insides = [x for x in parts if x.op in CALLS and x.args[0].name in heads]
        is_product = any(x.args[2:] or (x not in calls and "+" in x.ops) for x in insides)
        is_product = is_product and any(Term("list", *x.args[1:]).ops & {"*"} for x in calls)
        self.applies = (
            bool(calls) and is_shown and not is_product and all(map(_is_shannons, self.definitions))
        )
        self.applies &= len(heads) == len(set(map(letter_of, heads)))
        self.applies &= not any(context.of(head).unusual for head in heads)
        defined = (x.phrase.args[0] for x in rules if x.is_definition and x.subject in heads)
        if any(len(x.args) == 3 and not information_in(x, context) for x in defined):  # a cross-entropy
            self.applies &= not any(len(call.args) == 3 for call in calls)

    def read(self, phrase: Term, bound: frozenset[str] = frozenset()) -> Term:
        found = _averaged(phrase, self.context) if phrase.op == "sum" else None
        if (found := found or information_in(phrase, self.context)) and self._is_read(found, bound):
            signed = [(sign, self.runs.split(group)) for sign, group in found.signed_groups if group]
            for _, group in signed:
                if self.joint(group, found.cases).free.isdisjoint(bound):
                    self.groups[group, found.cases] = None
            values = ((sign, self.joint(group, found.cases)) for sign, group in signed)
            return terms.add(*(value if sign > 0 else -value for sign, value in values))
        inner = bound | phrase.args[1].free if phrase.op == "AsFunction" else bound
        return terms.rebuild(phrase, partial(self.read, bound=inner))

    def _is_read(self, found: Information, bound: frozenset[str]) -> bool:
        groups = [self.runs.split(group) for group in (*found.subjects, found.given)]
        pieces = [*(x for group in groups for x in group), *(piece for piece, _ in found.cases)]
        return bound.isdisjoint(x.letter for x in pieces) and (
            self.is_discrete or len(pieces) == len({*pieces})
        )

    def joint(self, group: Group, cases: Cases = ()) -> Term:
        """A letter of its own, which takes the indices and the given values."""
        pieces, given = joined(group), [piece for piece, _ in cases]
        if not pieces:
            return ZERO
        name = ",".join(x.spelling for x in pieces) + "".join(f"|{x.spelling}=·" for x in given)
        args = [*(x for piece in (*pieces, *given) for x in piece.indices), *(value for _, value in cases)]
        letter = terms.variable(f"H_{{{name}}}")
        return Term("apply", letter, *args) if args else letter

    def inequalities(self) -> Iterator[Term]:
        """Between the groups that have been read, and their unions and intersections."""
        for cases in dict.fromkeys(cases for _, cases in self.groups):
            joint = partial(self.joint, cases=cases)
            groups = dict.fromkeys(group for group, own in self.groups if own == cases)
            groups |= dict.fromkeys(x for a, b in combinations(groups, 2) for x in (a | b, a & b) if x)
            for a, b in combinations([frozenset[Piece](), *groups][:_MOST_GROUPS], 2):
                if not (a < b or b < a):
                    yield relation(joint(a | b) + joint(a & b), "<=", joint(a) + joint(b))
                elif self.is_discrete:
                    yield relation(joint(a & b), "<=", joint(a | b))

    def along_runs(self) -> Iterator[Term]:
        """The chain rule for X_1, ..., X_n, and their entropy against that of each."""
        for group, cases in self.groups:
            pieces = joined(group)
            for run in filter(is_long, pieces):
                if all(x.letter != run.letter for x in pieces if x != run):
                    whole, steps, alone = self._along(run, frozenset(pieces) - {run}, cases)
                    yield from (Term("Eq", whole, steps), Term("<=", whole, alone))

    def additivity(self, independent: Piece) -> Iterator[Term]:
        low, high = independent.indices
        for run, *rest in (joined(group) for group, cases in self.groups if not cases):
            is_within = run.indices[:1] == (low,) and high in (run.indices[-1], terms.INFINITY)
            if is_within and run.spelling == independent.spelling and not rest:
                whole, _, alone = self._along(run, frozenset(), ())
                yield Term("Eq", whole, alone)

    def _along(self, run: Piece, rest: Group, cases: Cases) -> tuple[Term, Term, Term]:
        """What the run adds to the rest, and the sums of what each member adds in turn, and alone."""

        def of(start: Term, end: Term) -> Term:
            return self.joint(rest | {run._replace(indices=(start, end))}, cases)

        (low, high), less = run.indices, -self.joint(rest, cases)
        index = terms.fresh_variable("i", of(low, high).free)
        bodies = of(low, index) - of(low, index + -1), of(index, index) + less
        steps, alone = (Binder("sum", (index,), Term("range", index, low, high), x).phrase for x in bodies)
        return of(low, high) + less, steps, alone

    def covers(self, statement: Term) -> bool:
        """Whether it speaks of entropies, and only of those of the claim's letters."""
        calls = (information_in(part, self.context) for part in terms.subterms(statement))
        letters = {x.letter for found in calls if found for _, group in found.signed_groups for x in group}
        return bool(letters) and letters <= {x.letter for x in self.pieces}

    def as_means(self, claim: Term) -> dict[str, tuple[list[str], Term]]:
        """Each joint entropy's variables, and a logarithm in its base, if the claim has those of masses."""
        logs = [x for x in terms.subterms(claim) if x.op in LOGS and any(map(mass_of, terms.subterms(x)))]
        if not logs:
            return {}
        log = logarithm_of(self.definitions, logs[0], self.context)
        plain = (group for group, cases in self.groups if not cases and not any(x.shape for x in group))
        return {self.joint(group).name: ([x.letter for x in group], log) for group in plain}

    def independence(self, one: Sequence[Piece], other: Sequence[Piece], given: Sequence[Piece]) -> Term:
        a, b, c = (self.runs.split(group) for group in (one, other, given))
        self.groups |= {(group, ()): None for group in (a | c, b | c)}
        return Term("Eq", self.joint(a | c) + self.joint(b | c), self.joint(a | b | c) + self.joint(c))
