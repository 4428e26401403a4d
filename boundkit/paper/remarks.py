"""Tells a display's chains from what is said beside them: conditions, reasons, and text that we cannot use.

Text that may be a condition but cannot be read leaves a doubt, and a step in doubt is never refuted. What may
be part of the formula itself blocks the step altogether.
"""

import re
from dataclasses import dataclass, field

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term
from boundkit.notation.latex.conventions import Notation
from boundkit.notation.latex.meaning import read_expression
from boundkit.notation.latex.reader import read_chain
from boundkit.notation.latex.statements import Statement, is_symbol, split_statements, without_layout
from boundkit.notation.latex.tokens import LatexError, Token
from boundkit.notation.latex.vocabulary import REASONS

_CONDITIONAL = {"for", "if", "when", "whenever", "provided", "assuming", "given", "where", "with"}
_REASONING = {"since", "because", "as", "using"}
_FILLERS = {"all", "any", "every", "each", "that", "and", "real", "integer", "integers", "long"}
_LINKS = {
    "and", "so", "hence", "thus", "then", "therefore", "we", "have", "get", "but", "also", "while", "whereas",
    "moreover", "similarly", "likewise",
}  # fmt: skip
_CITING = {"by", "from", "see", "via"}
_MORE = "more mathematics stands beside it, and may be part of it"
_LISTED = "a list stands beside it"
_HEDGING = {"unless", "or", "otherwise", "wp", "whp", "ae", "st", "subject", "such", "probability"}
_PROPERTIES = {"positive", "negative", "nonnegative", "large", "small", "integer", "even", "odd", "bounded"}
_NUMBER_SETS = re.compile(
    r"[NZR](?:(?P<positive>\+|_\{>0\})|(?P<zero>_\{>=0\}|(?<=N)_\{0\}|(?<=N)\\cup\\\{0\\\}))?"
)
_QUALIFYING = _CONDITIONAL | _REASONING | _HEDGING


@dataclass
class Remark:
    """What side text says. With `after`, it concerns only the last step before that position."""

    conditions: list[Term] = field(default_factory=list)
    integers: list[str] = field(default_factory=list)
    doubt: str = ""
    block: str = ""
    frees: set[str] = field(default_factory=set)  # the letters of "for all x"
    voids: bool = False  # the conditions beside it may not mean what they seem to
    after: int | None = None
    start: int = 0
    loose: bool = False  # it is said of another step, and may or may not hold of this one

    def loosened(self) -> Remark:
        return Remark([] if self.voids else self.conditions, self.integers, loose=True)


@dataclass
class Chain:
    statement: Statement
    remarks: list[Remark] = field(default_factory=list)
    follows: bool = False  # from the formula before an arrow
    premise: bool = False  # it is supposed, and not claimed

    def remarks_on(self, step: int) -> list[Remark]:
        starts = [sign.start for sign in self.statement.relations]
        found = []
        for remark in self.remarks:
            own = max(0, sum(start <= (remark.after or remark.start) for start in starts) - 1)
            if remark.after is None:  # a condition at the end is of the whole chain
                bears = step >= own or own == len(starts) - 1 or not remark.conditions
            else:  # what may be part of a side is part of the next step too
                bears = 0 <= step - own <= bool(remark.block)
            found.append(remark if bears else remark.loosened())
        return found


def is_general(condition: Term) -> bool:
    """Whether a relation is a law such as 1 + x <= exp(x), not a limit on its variables such as x <= 1."""
    return not _unknowns(condition.args[0]).isdisjoint(_unknowns(condition.args[-1]))


def _unknowns(term: Term) -> set[Term]:
    """Its variables, and its entries and calls as wholes."""
    return {term} if term.name else set[Term]().union(*map(_unknowns, term.args))


def read_condition(statement: Statement, notation: Notation, sharing: list[Term] | None = None) -> Remark:
    """A side condition; `sharing` are the x and y of `x, y, z > 0`."""
    try:
        if [sign.text for sign in statement.relations] == [r"\in"]:
            subjects = [*(sharing or []), read_expression(statement.sides[0], notation)]
            return membership(subjects, without_layout(statement.sides[1]), notation)
        links = read_chain(statement, notation)
    except LatexError as error:
        return Remark(doubt=f"a condition beside it is not read: {error}")
    first = links[0]
    return Remark([*(Term(first.op, other, first.args[1]) for other in sharing or []), *links])


def membership(subjects: list[Term], tokens: list[Token], notation: Notation) -> Remark:
    spelling, names = "".join(token.text for token in tokens), [subject.name for subject in subjects]
    letters = all(subject.op == "variable" for subject in subjects)
    if tokens and tokens[0].kind == "set" and letters and (known := _NUMBER_SETS.fullmatch(spelling)):
        # Authors differ on whether 0 is a natural number, and on whether it is in R+.
        zero, positive = known["zero"] or spelling in notation.with_zero, known["positive"] or spelling == "N"
        signs = [">="] if zero else [">"] if positive else []
        conditions = [terms.relation(subject, sign, 0) for subject in subjects for sign in signs]
        return Remark(conditions, names * (spelling[0] != "R"))
    if spelling.startswith(r"\{") and spelling.endswith(r"\}") and letters:
        return enumeration(subjects, [item.sides[0] for item in split_statements(tokens[1:-1])], notation)
    bracketed = len(tokens) > 2 and tokens[0].text in "([" and tokens[-1].text in ")]"
    parts = split_statements(tokens[1:-1]) if bracketed else []
    ends = [read_expression(end.sides[0], notation) for end in parts if not end.relations]
    if len(ends) == 1 and spelling[0] + spelling[-1] == "[]" and all(names):
        return Remark([c for subject in subjects for c in terms.within(subject, terms.ONE, ends[0])], names)
    if len(ends) != 2:
        raise LatexError("sets are not read")
    low, high = ("<" if bracket.text in "()" else "<=" for bracket in (tokens[0], tokens[-1]))
    found = [link for x in subjects for link in (Term(low, ends[0], x), Term(high, x, ends[1]))]
    return Remark([link for link in found if not any(map(terms.is_infinite, link.args))])


def is_dots(side: list[Token]) -> bool:
    return [token.text for token in without_layout(side)] == [REASONS[r"\dots"]]


def enumeration(subjects: list[Term], items: list[list[Token]], notation: Notation) -> Remark:
    """The integers 1, ..., n or 0, 1, 2, ..."""
    dots = [place for place, item in enumerate(items) if is_dots(item)]
    if len(dots) == 1 and dots[0] and len(items) - dots[0] <= 2:
        values = [read_expression(item, notation) for item in items if not is_dots(item)]
        first, last = values[0], values[dots[0]] if values[dots[0] :] else terms.INFINITY
        whole = first.op == "number" and first.value.denominator == 1
        if whole and all(values[step] is terms.number(first.value + step) for step in range(dots[0])):
            limits = [limit for subject in subjects for limit in terms.within(subject, first, last)]
            return Remark(limits, [subject.name for subject in subjects])
    raise LatexError("lists and sets are read only in the form 1, ..., n")


def _is_letter(side: list[Token]) -> bool:
    """Whether a side is x, x_i or |x|."""
    bare = [token for token in side if token.text != "|"]
    return is_symbol(bare) and not any(token.kind == "SUPER" for token in bare)


def _is_number(side: list[Token]) -> bool:
    return bool(side) and not any(token.kind in ("letter", "NAME") for token in side)


def _unbracketed(statement: Statement) -> list[Statement]:
    r"""The statements inside `\quad (x > 0)`, or else the statement itself."""
    tokens = without_layout(statement.sides[0])
    wrapped = len(tokens) > 2 and tokens[0].text + tokens[-1].text in ("()", "[]")
    aside = not (statement.relations or (statement.starts_row and not statement.before))
    if not (wrapped and aside and (inner := split_statements(tokens[1:-1]))):
        return [statement]
    inner[0].before[:0] = [*statement.before, tokens[0].retyped("(", "word")]
    inner[0].starts_row = False
    return inner


def chains_of(tokens: list[Token], notation: Notation) -> tuple[list[Chain], list[int]]:
    """The chains of one display, each with its remarks, and the places of what else may be a claim."""
    sorter = _Sorter(notation)
    for statement in split_statements(tokens):
        for part in _unbracketed(statement):
            sorter.add(part)
    if _is_being_solved(sorter.chains):
        for chain in sorter.chains[:-1]:
            chain.remarks.append(Remark(doubt="it may be an equation that is being solved"))
    return sorter.chains + sorter.converses, sorter.left_out


def _names(side: list[Token]) -> set[str]:
    return {token.text for token in side if token.kind in ("letter", "NAME")}


def _is_being_solved(chains: list[Chain]) -> bool:
    """Whether the rows are equations in x, and the last is x = ..."""
    rows = [chain.statement for chain in chains]
    if len(rows) < 2 or not all(
        row.starts_row and [sign.text for sign in row.relations] == ["="] for row in rows
    ):
        return False
    unknown, value = map(_names, rows[-1].sides)
    mentioned = all(unknown <= _names(row.sides[0] + row.sides[1]) for row in rows)
    return _is_letter(rows[-1].sides[0]) and mentioned and not unknown & value


class _Sorter:
    def __init__(self, notation: Notation) -> None:
        self.notation = notation
        self.chains: list[Chain] = []
        self.converses: list[Chain] = []  # of equivalences
        self.left_out: list[int] = []
        self.leading: list[Remark] = []  # said before the first chain
        self.sharing: list[Term] = []
        self.previous: Statement | None = None
        self.in_conditions = False
        self.quantifying = False
        self.in_reason = False  # after words that are set apart from the formula, in the same row
        self.after: int | None = None
        self.start = 0  # of the statement that is being added

    def add(self, statement: Statement) -> None:
        prose = " ".join(token.text for token in statement.before if token.kind in ("prose", "word"))
        words = re.findall("[a-z]+", prose.lower().replace(".", ""))
        said, first = set(words), [word for word in words if word not in ("and", "valid", "true")][:1]
        self.in_reason &= not statement.starts_row
        signs = self.chains[-1].statement.relations if self.chains else []
        if prose and any(self.start < sign.start < statement.start for sign in signs):
            self.in_conditions = False  # they were those of an earlier row
        self.start = statement.start
        if prose:
            self.quantifying = "for" in said or (self.quantifying and said <= _FILLERS)
            limits = not self.in_reason and (not self.chains or not _CONDITIONAL.isdisjoint(first))
            apart = statement.apart or statement.before[0].kind not in ("prose", "word") or prose[0] in "(["
            # \text{($k!$ is ...)} starts with a bracket, and so has no words before its formula.
            worded = said or statement.before[-1].kind == "prose"
            self.in_reason |= bool(worded and self.chains) and apart and not limits and not self.in_conditions
            if not (self.in_conditions and said <= _FILLERS):
                self.after = None if limits and said & _CONDITIONAL else statement.before[0].start
            self.in_conditions = (self.in_conditions and said <= _FILLERS) or bool(said & _QUALIFYING)
            if said and not (apart or self.in_reason or said & (_QUALIFYING | _LINKS | _CITING)):
                self._remark(Remark(block=f"the text {prose!r} may be part of the formula", after=self.after))
        elif statement.starts_row:
            self.in_conditions, self.after = False, None
        # No word or bracket says that it is a condition or a reason, and no column sets it apart as one.
        unmarked = bool(said) and not (self.in_conditions or said & _CITING or prose[0] in "([")
        unmarked &= not (self.previous and any(token.kind == "tab" for token in self.previous.sides[-1][-2:]))
        conditional = not statement.relations or self._is_condition(statement, prose, said)
        if conditional and (self.quantifying or (prose == "(" and statement.relations)):
            self._remark(
                Remark(frees=set[str]().union(*map(_names, filter(_is_letter, statement.sides[:2]))))
            )
        if not statement.relations:
            hidden = any(token.kind == "unknown" for token in statement.sides[0])  # it may be a relation
            if hidden and (unmarked if self.in_reason else self.in_conditions):
                self.left_out.append(statement.start)
            self._fragment(statement, prose, said)
        elif conditional:
            self.left_out += [statement.start] * (unmarked or self._stands_alone(statement, said))
            self._condition(statement, prose, said)
        else:
            self._chain(statement, prose, said)
        self.previous = statement

    def _stands_alone(self, statement: Statement, said: set[str]) -> bool:
        """Whether what comes as a condition is a law in letters of its own, and so conditions nothing."""
        names = [_names(side) for side in statement.sides]
        used = (name for chain in self.chains for side in chain.statement.sides for name in _names(side))
        law = bool(names[0] & names[-1]) or not any(names)
        reason = self.in_reason or bool(said & (_REASONING | _CITING))
        return law and not reason and bool(self.chains) and set[str]().union(*names).isdisjoint(used)

    def _remark(self, remark: Remark) -> None:
        """Side text bears on its chain; a condition on the rest of its row too, and loosely above."""
        if remark.after is None and not remark.block:
            remark.after = self.after
        remark.start, in_row = self.start, True
        for chain in self.chains[::-1][: None if remark.after is None and not remark.block else 1]:
            if in_row or not remark.conditions:
                chain.remarks.append(remark)
            elif not any(own.conditions for own in chain.remarks):
                chain.remarks.append(remark.loosened())
            in_row &= not chain.statement.starts_row
        if not self.chains:
            remark.after = None
            self.leading.append(remark)

    def _fragment(self, statement: Statement, prose: str, said: set[str]) -> None:
        side = without_layout(statement.sides[0])
        listed = self.in_conditions and said <= _CONDITIONAL | _REASONING | _FILLERS
        if len(side) == 1 and side[0].kind in ("letter", "NAME") and (listed or not prose):
            self.sharing.append(terms.variable(side[0].text))
            if not self.in_conditions:
                self._remark(Remark(doubt=_LISTED, block=self._unexplained(statement)))
        elif self.in_reason and not said & (_HEDGING | _PROPERTIES):
            return
        elif said & _QUALIFYING or (self.in_conditions and (side or said)):
            doubt = f"the text {prose!r} may be a condition" if said else "a condition beside it is not read"
            self._remark(Remark(doubt=doubt, voids=True))
        elif side and not (said & _CITING or self.in_reason or (prose == "(" and len(side) == 1)):
            self._remark(Remark(block=_MORE, after=statement.start))

    def _unexplained(self, statement: Statement) -> str:
        side = self.previous.sides[-1] if self.previous else []
        marks = [token.text for token in statement.before]
        joined = marks in (["."], [":"]) or (not marks and bool(side))
        return _MORE if joined and not statement.starts_row else ""

    def _is_condition(self, statement: Statement, prose: str, said: set[str]) -> bool:
        if not statement.sides[0] or any(token.kind == "arrow" for token in statement.before):
            return False
        reasoned = (said & _CITING and self.chains) or (self.in_reason and not said <= _LINKS)
        if said & _QUALIFYING or prose == "(" or reasoned:
            return True
        if statement.starts_row or said - _FILLERS:
            return False
        left, right, *_ = map(_names, statement.sides)
        simple = any(map(_is_letter, statement.sides)) and left.isdisjoint(right)
        if not self.chains:
            return simple and self.in_conditions and ":" not in (token.text for token in statement.before)
        first = self.chains[-1].statement
        defines = statement.relations[0].text in ("=", ":=") and _is_letter(first.sides[0])
        if not self.in_conditions and not simple and self._is_margin_note(statement, first):
            self.in_reason, self.after = True, statement.start
        return self.in_conditions or self.in_reason or (simple and not defines)

    @staticmethod
    def _is_margin_note(statement: Statement, chain: Statement) -> bool:
        """Whether it stands beside a row of a longer chain, and is not aligned as a second column is."""
        rows = any(token.kind == "row" for side in chain.sides for token in side)
        return rows and statement.apart and statement.sides[0][-1].kind != "tab"

    def _condition(self, statement: Statement, prose: str, said: set[str]) -> None:
        remark = read_condition(statement, self.notation, self.sharing)
        reason = self.in_reason or (said & (_REASONING | _CITING) and not said & _CONDITIONAL)
        known = said <= _CONDITIONAL | _REASONING | _FILLERS | _CITING
        if not known and not (reason and not said & _HEDGING):
            remark = Remark(doubt=f"the text {prose!r} may be a condition", voids=True)
        elif reason and self.after is not None:  # a wrong law must not prove its step
            remark.conditions = [condition for condition in remark.conditions if not is_general(condition)]
        elif said & {"integer", "integers"}:
            remark.integers += [
                side.name for c in remark.conditions for side in c.args if side.op == "variable"
            ]
        before = self.previous.sides if self.previous and self.in_conditions and not prose else [[]]
        if len(before) == 2 and _is_number(before[0]) and _is_letter(statement.sides[0]):
            remark.doubt = "a condition such as 0 < x, y < 1 has two readings"
        for chain in self.chains if self.sharing else ():
            chain.remarks[:] = [old for old in chain.remarks if old.block or old.doubt != _LISTED]
        self._remark(remark)
        self.in_conditions, self.sharing = True, []

    def _chain(self, statement: Statement, prose: str, said: set[str]) -> None:
        chain = Chain(statement, list(self.leading))
        if prose and not (statement.sides[0] and (said <= _LINKS or prose.endswith(":"))):
            chain.remarks.append(
                Remark(block=f"the text {prose!r} stands in the formula", after=statement.start)
            )
        if any(token.kind == "arrow" for token in statement.before):
            self._follow(chain)
        elif self.chains and not statement.starts_row:
            joined = bool(statement.before) and self._unexplained(statement)
            bound = any(map(_is_number, statement.sides)) and not said
            if joined or bound:
                remark = Remark(doubt="the formula beside it may be a condition", block=joined or "")
                chain.remarks.append(remark)
                self.chains[-1].remarks.append(remark)
        self.chains.append(chain)
        self.quantifying = False
        self.in_conditions, self.in_reason, self.sharing, self.after = False, False, [], None

    def _follow(self, chain: Chain) -> None:
        """What stands at the tail of an arrow is assumed at its head."""
        chain.follows = True
        arrow = next(token.text for token in chain.statement.before if token.kind == "arrow")
        if not self.chains:
            chain.remarks.append(Remark(doubt="it follows from something before the display"))
            return
        if arrow != r"\implies":
            last, given = self.chains[-1], read_condition(chain.statement, self.notation)
            own = [remark for remark in last.remarks if remark.start or remark in self.leading]
            self.converses.append(Chain(last.statement, [*own, given], follows=True))
            if arrow == r"\impliedby":
                chain.follows, chain.premise, last.premise = False, True, True
                return
        premises = [self.chains[-1]] if self.chains[-1].follows or arrow == r"\iff" else self.chains[:]
        for premise in premises:
            chain.remarks += [*premise.remarks, read_condition(premise.statement, self.notation)]
            premise.premise = not premise.follows
