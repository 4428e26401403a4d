"""The letters that a paper declares not to be real numbers. The prover's laws do not hold of them."""

import math
import re
from collections.abc import Collection, Iterator
from enum import Enum
from itertools import groupby
from typing import NamedTuple

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term
from boundkit.notation.latex.quantities import is_quantity
from boundkit.notation.latex.statements import split_statements
from boundkit.notation.latex.tokens import LatexError, Token
from boundkit.notation.latex.vocabulary import is_letter
from boundkit.paper.cues import Cue
from boundkit.paper.remarks import without_layout
from boundkit.paper.source import Math

LONGEST_DESCRIPTION = 200


class Sort(Enum):
    MATRIX = "a matrix"
    COMPLEX = "a complex number"
    STRUCTURE = "a space, a group or a ring"
    VECTOR = "a vector"
    SET = "a set"
    OTHER = "no real number"
    ITERATE = "an iterate, whose superscript is no power"
    NUMBER = "a number"
    REAL = "a real number"
    RANGED = "compared with a number"


_NUMBERS = (Sort.NUMBER, Sort.REAL, Sort.RANGED)
_INDICES_OF_A_NUMBER = {Sort.VECTOR: 1, Sort.MATRIX: 2}
_NOUNS = {
    Sort.MATRIX: "matrix|matrices|operators?|tensors?|hessians?|jacobians?|(?:semi)?definite|hermitian"
    "|(?:orthogonal|linear) (?:projections?|maps?|transformations?)",
    Sort.COMPLEX: r"complex(?:-valued)?(?: numbers?| scalars?| roots?| variables?)?|imaginary(?: \w+)?",
    Sort.STRUCTURE: r"(?:vector|hilbert|banach|euclidean|normed|product) spaces?|groups?|rings?|algebras?",
    Sort.VECTOR: r"(?:eigen)?vectors?",
    Sort.SET: r"subsets?|sets|events?|(?<=\w )(?<!we )(?<!and )(?<!now )(?<!then )(?<!to )(?<!can )set",
    Sort.OTHER: "quaternions?|permutations?|strings?|(?:group|ring) elements?|ordinals?|residues?",
    Sort.ITERATE: "iterates?",
    Sort.NUMBER: r"integers?|natural numbers?|scalars?|constants?",
    Sort.REAL: r"reals?(?: numbers?)?",
}
_STOPS = r"(?:of|in|for|with|and|that|on|to|by|from|then|if|such|where|so|we|it|is|are|as|than)\b"
_ADJECTIVES = rf"(?:(?!{_STOPS})[\w$-]++,? ?){{0,6}}?"
_BEFORE = {sort: re.compile(rf"\b(?:{nouns}),? *$") for sort, nouns in _NOUNS.items()}
_AFTER = {
    sort: re.compile(
        rf"(?:,? ?(?:be|is|are|denotes?|denoting|as|for the|stands? for|to be) |, (?=an? )|(?=an? |the ))"
        rf"{_ADJECTIVES}"
        rf"(?:{nouns})\b(?! (?:norm|size|dimension|ind|entr|contains|has|is))"
    )
    for sort, nouns in _NOUNS.items()
}
_OF_ALL_LETTERS = re.compile(
    r"\b(?:for|over|among|of) (?:(?:all|any|the|two|square|real|symmetric) )*(matrices|complex numbers)\W*$"
    r"|(?:capital|upper-?case) (?:\w+ )?letters [\w ]{0,60}(matrices)"
    r"|(matrices) [\w ]{0,60}(?:capital|upper-?case)"
    r"|\b(matrix) (?:multiplication|product|algebra)[\w ]{0,60}\W*$"
)
_SETS = {
    Sort.REAL: r"\\?(?:R|Re|RR|[Rr]eals?)(?:\+|star|_\{[^{}]*\})?|[(\[][^()\[\]]*,[^()\[\]]*[)\]]",
    Sort.NUMBER: r"\\?[NZQ](?:\+|\^\{?\+\}?|_\{(?:0|>=?[01])\})?|\[[^,\[\]]*\]",
    Sort.MATRIX: r".*\^\{[^{}]*\*.*|(?:M|Mcal|Mat|GL|SL|SO|SU|O|U|Sym)[_(].*|S(?:\+|_\{\++\}|\^\{\w\}).*",
    Sort.COMPLEX: r"(?:\\C|\\CC|\\mathbb C)(?![A-Za-z]).*",
    Sort.OTHER: r"(?:\\mathbb [A-MO-PS-Y]|\\mathbb Z[_/]|GF\().*|2\^.*",
    Sort.VECTOR: r"[^^]*\^\{(?!\+\}).*|.*[R\])]\*.*|(?:Delta|ell)_.*",
}
_ENDINGS = re.compile(r"(?<=.)(?:prime|star|hat|bar|tilde)+$")
_INDICES = ("letter", "NAME", "NUMBER")
_ALL, _CAPITALS = "every letter", "every capital"


class Declaration(NamedTuple):
    sort: Sort
    indices: int
    position: int
    section: int


class Sorts:
    """What each letter was last said to be. That lasts until it is said to be something else."""

    def __init__(self, formulas: list[Math], cues: list[Cue]) -> None:
        self._formulas, self._cues = formulas, cues
        self._read = 0
        self._said: dict[str, Declaration] = {}
        self._now: dict[str, Declaration] = {}
        self._section = 0

    def reach(self, display: Math) -> None:
        """Takes in what is said up to a display, and what the text after it adds ("Here A is a matrix")."""
        while True:
            self._take(self._read, self._said)
            self._read += 1
            if self._formulas[self._read - 1] is display:
                break
        self._now, self._section = dict(self._said), self._cues[self._read - 1].place.section
        self._said.pop(_ALL, None)
        for later in range(self._read, len(self._formulas)):
            cue = self._cues[later]
            if self._formulas[later].displayed or cue.place.section > self._section:
                break
            if cue.trailing or cue.role in ("", "where"):
                self._take(later, self._now, numbers=cue.trailing)

    def forget(self, names: Collection[str] | None = None) -> None:
        self._said = {name: said for name, said in self._said.items() if names and name not in names}

    @property
    def reals(self) -> frozenset[str]:
        """The letters that this section calls real, and so are no integers."""
        here = (Sort.REAL, self._section)
        return frozenset(name for name, said in self._now.items() if (said.sort, said.section) == here)

    def misuse(self, statement: Term, numbers: Collection[str]) -> LatexError | None:
        """Why `statement` cannot be read as one of real numbers. A linear equation always can."""
        found = {
            part: said
            for part in terms.subterms(statement)
            if part.name in statement.free and part.name not in numbers and (said := self._of(part))
        }
        degrees: dict[Term, float] = {}
        for part in terms.subterms(statement):
            degrees[part] = _degree(part, [degrees[arg] for arg in part.args], found)
        if degrees[statement] <= (statement.op == "Eq"):
            return None
        part = next((part for part in found if degrees[part]), next(iter(found)))
        sort, position = found[part].sort, found[part].position
        return LatexError(
            f"{part.name.rstrip('_^')} is {sort.value}, and only real numbers are read", position
        )

    def _of(self, part: Term) -> Declaration | None:
        iterate = part.name.endswith("^")
        if is_quantity(part.name) or (part.op == "call" and not iterate):
            return None
        name = part.name.rstrip("^").partition("_")[0]
        said = self._now.get(name) or self._now.get(_ENDINGS.sub("", name))
        if said is None or said.sort is Sort.RANGED:
            said = self._now.get(_ALL) or (self._now.get(_CAPITALS) if name[:1].isupper() else None)
        if said is None or said.sort in _NUMBERS:
            return None
        indices = part.name.count("_") if iterate else len(part.args)
        return said if 0 <= indices - said.indices < _INDICES_OF_A_NUMBER.get(said.sort, math.inf) else None

    def _take(self, number: int, said: dict[str, Declaration], *, numbers: bool = True) -> None:
        formula, section = self._formulas[number], self._cues[number].place.section
        if found := _OF_ALL_LETTERS.search(formula.before.lower()):
            sort = Sort.COMPLEX if "complex" in found[0] else Sort.MATRIX
            if found[2] or found[3] or formula.displayed:
                said[_CAPITALS if found[2] or found[3] else _ALL] = Declaration(
                    sort, 0, formula.start, section
                )
        for name, indices, sort in self._declared(number, said):
            old = said.get(name)
            # A matrix or a vector may be compared with 0 too.
            kept = sort is Sort.RANGED and old and (old.section == section or old.sort is Sort.MATRIX)
            if not kept and (numbers or sort not in _NUMBERS):
                of_an_entry = old and old.sort not in _NUMBERS and sort in _NUMBERS and indices > old.indices
                said[name] = (
                    old if old and of_an_entry else Declaration(sort, indices, formula.start, section)
                )
            if sort is Sort.COMPLEX:
                said.setdefault("i", Declaration(sort, 0, formula.start, section))

    def _declared(self, number: int, said: dict[str, Declaration]) -> Iterator[tuple[str, int, Sort]]:
        formula = self._formulas[number]
        described = None if formula.displayed else self._described(number)
        sharing: list[tuple[str, int]] = []
        for statement in split_statements(formula.tokens):
            side = without_layout(statement.sides[0])
            sharing += [(_name(side), _count_indices(side))] if _is_symbol(side) else []
            if statement.relations:
                other = without_layout(statement.sides[1])
                sort = _by_relation(statement.relations[0].text, other, said)
                if described not in (None, Sort.ITERATE) and (
                    sort in (None, *_NUMBERS) or described not in _NUMBERS
                ):
                    sort = described
                if statement.relations[0].text == r"\in" and side[:1] and side[0].text == "(":
                    yield from _components(side, other, said)
                if sort is not Sort.RANGED or self._cues[number].role in ("let", "if", "suppose"):
                    yield from ((*symbol, sort) for symbol in sharing if sort)
                sharing = []
        raised = any(token.kind == "SUPER" for token in formula.tokens)
        if described and (described is not Sort.ITERATE or raised):
            yield from ((*symbol, described) for symbol in sharing)

    def _described(self, number: int) -> Sort | None:
        """By the words before or after it, or round the list of bare symbols that it is in."""
        first = last = number
        if not any(token.kind == "RELATION" for token in self._formulas[number].tokens):
            while self._cues[first].listed and number - first < 10:
                first -= 1
            while last + 1 < len(self._cues) and self._cues[last + 1].listed and last - number < 10:
                last += 1
        after = " $ ".join(cue.following[:LONGEST_DESCRIPTION] for cue in self._cues[last : last + 3])
        before = self._cues[first].lead[-LONGEST_DESCRIPTION:]
        shape = "".join(
            token.text for formula in self._formulas[last + 1 : last + 2] for token in formula.tokens
        )
        if self._cues[last].following in ("be", "is", "are") and re.fullmatch(r"\w+\*\w+", shape):
            return Sort.MATRIX
        return next((s for s in _NOUNS if _BEFORE[s].search(before) or _AFTER[s].match(after)), None)


def _is_symbol(side: list[Token]) -> bool:
    depth, outside = 0, []
    for token in side:
        depth += (token.kind == "_BEGIN") - (token.kind == "_END")
        outside += [token.kind] * (not depth)
    return outside[:1] in (["letter"], ["NAME"]) and set(outside[1:]) <= {"MARK", "SUB", "SUPER", "_END"}


def _name(symbol: list[Token]) -> str:
    return symbol[0].text + "".join(token.text for token in symbol if token.kind == "MARK")


def _count_indices(symbol: list[Token]) -> int:
    start = next((place for place, token in enumerate(symbol) if token.kind == "SUB"), len(symbol))
    if not any(
        token.kind == "NUMBER" or is_letter(token.text) for token in symbol[start:] if token.kind in _INDICES
    ):
        return 0
    inside = symbol[start + 2 : next((p for p, t in enumerate(symbol) if p > start and t.kind == "_END"), 0)]
    if all(token.kind == "letter" for token in inside):
        return len(inside)
    return 1 + sum(token.kind == "_COMMA" for token in inside)


def _by_relation(sign: str, other: list[Token], said: dict[str, Declaration]) -> Sort | None:
    if sign in (r"\succ", r"\succeq", r"\prec", r"\preceq"):
        return Sort.MATRIX
    if sign in ("<", "<=", ">", ">="):
        return Sort.RANGED
    if sign in ("=", ":=") and other[:1] and other[0].kind == "set":
        sign = r"\subset"
    if sign in ("=", ":="):
        return next(
            (sort for sort, mark in _VALUES.items() if mark.match(" ".join(t.text for t in other))), None
        )
    of_elements = _of_elements(other, said)
    if re.match(r"\\su[bp]set", sign):
        return Sort.SET if of_elements in (None, *_NUMBERS) else Sort.STRUCTURE
    return of_elements if sign == r"\in" else None


_VALUES = {Sort.MATRIX: re.compile(r"\( the \w*matrix environment"), Sort.SET: re.compile(r"\\\{")}


def _components(
    members: list[Token], product: list[Token], said: dict[str, Declaration]
) -> Iterator[tuple[str, int, Sort]]:
    r"""Of (x, y) \in X \times Y."""
    factors = [list(run) for times, run in groupby(product, lambda token: token.kind == "TIMES") if not times]
    symbols = [statement.sides[0] for statement in split_statements(members[1:-1])]
    for symbol, factor in zip(symbols, factors, strict=False):
        if len(symbols) == len(factors) and _is_symbol(symbol) and (sort := _of_elements(factor, said)):
            yield _name(symbol), _count_indices(symbol), sort


def _of_elements(tokens: list[Token], said: dict[str, Declaration]) -> Sort | None:
    if _is_symbol(tokens) and (whole := said.get(_name(tokens))) and whole.sort is Sort.STRUCTURE:
        return Sort.OTHER
    plain = "".join(token.text for token in tokens)
    marked = rf"\mathbb {plain}" if tokens and tokens[0].kind == "set" else plain
    return next(
        (sort for sort, shape in _SETS.items() if re.fullmatch(shape, plain) or re.fullmatch(shape, marked)),
        None,
    )


def _degree(part: Term, degrees: list[float], found: dict[Term, Declaration]) -> float:
    """As a polynomial in what is no real number; infinite where it is none."""
    first = found.get(part.args[0]) if part.args else None
    if part in found:
        return {Sort.ITERATE: 0, Sort.SET: math.inf}.get(found[part].sort, 1)
    if part.op == "**" and first and first.sort is Sort.ITERATE:
        return math.inf
    if part.name or not any(degrees) or (part.op == "Abs" and first and first.sort is not Sort.MATRIX):
        return 0
    if part.op in ("*", "/", "Sum"):
        return sum(degrees) if part.op == "*" or not any(degrees[1:]) else math.inf
    return max(degrees) if part.op in ("+", "neg", "Eq") else math.inf
