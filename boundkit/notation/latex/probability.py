"""What stands inside expectations, probabilities, variances and indicators, as the kernel's terms."""

from collections.abc import Collection

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term
from boundkit.notation.latex.conventions import Notation
from boundkit.notation.latex.grammar import parse
from boundkit.notation.latex.meaning import Reader, relation
from boundkit.notation.latex.quantities import OPERATOR_OF, head_of
from boundkit.notation.latex.statements import units
from boundkit.notation.latex.tokens import LatexError, Token
from boundkit.notation.latex.vocabulary import PARTNERS, REASONS

MEANS = frozenset(OPERATOR_OF.values()) - {"Indicator"}
_CONNECTIVES = {
    "Or": (r"\cup", r"\vee", r"\lor", "or"),
    "And": (r"\cap", r"\wedge", r"\land", "and", ","),
}
_QUANTIFIERS = {r"\bigcup": "Exists", r"\bigvee": "Exists", r"\bigcap": "ForAll", r"\bigwedge": "ForAll"}
_COMPLEMENTS = (["^", "{", "c", "}"], ["^", "{", r"\complement", "}"])


def events_in(term: Term) -> set[str]:
    return {part.args[0].name for part in terms.subterms(term) if part.op == "Occurs"}


class Opener:
    r"""Puts their meanings in place of the names of quantities. One that is not read keeps its name.

    \mathbf{P} beside \mathbb{P} may be another measure, so only the first font of each is opened.
    """

    def __init__(self, notation: Notation, events: Collection[str] = ()) -> None:
        self.notation, self.events = notation, events
        self.refusals: list[LatexError] = []
        self._fonts: dict[str, str] = {}

    def opened(self, term: Term) -> Term:
        if term.op not in ("variable", "entry") or (token := self.notation.quantities.get(term.name)) is None:
            return terms.rebuild(term, self.opened)
        try:
            return self.opened(self._meaning(token, [index.name for index in term.args]))
        except LatexError as error:
            self.refusals.append(LatexError(str(error), error.position or token.start))
            return term

    def _meaning(self, token: Token, indices: list[str]) -> Term:
        head, font, inside = head_of(token.text), token.written.rpartition(" ")[2], list(token.inside)
        if head not in OPERATOR_OF:
            raise LatexError(REASONS[r"\|" if head == "||" else head])
        if self._fonts.setdefault(head, font) != font:
            raise LatexError(f"{head} is written in two ways, which may be two things")
        op = OPERATOR_OF[head]
        if op == "Indicator":
            return terms.indicator(self._event(inside[bool(inside) and inside[0].kind == "SUB" :], indices))
        if not _is_enclosed(inside):
            raise LatexError(f"{head} with a script may average over a part of the randomness only")
        body, *given = _cut(inside[1:-1], (r"\mid",))
        if not given and len(at_bars := _cut(body, ("|",))) == 2:
            body, *given = at_bars
        arguments = _cut(body, (",",)) if op == "Covariance" else [body]
        if given[1:] or len(arguments) != 1 + (op == "Covariance"):
            raise LatexError(f"the arguments of this {head} are not read")
        read = self._event if op == "Probability" else self._number
        return Term(op, *(read(x, indices) for x in arguments), *(self._given(x, indices) for x in given))

    def _number(self, tokens: list[Token], indices: list[str]) -> Term:
        reader = Reader(self.notation)
        reader.indices += indices
        return reader.expression(parse(tokens, self.notation))

    def _given(self, tokens: list[Token], indices: list[str]) -> Term:
        """One name is a random variable, unless it is known to be an event."""
        event = self._event(tokens, indices)
        if event.op == "Occurs":
            return event if event.args[0].name in self.events else event.args[0]
        if "," in (token.text for token in tokens) and not events_in(event) <= {*self.events}:
            raise LatexError("a list of conditions is read only if they are events")
        return event

    def _event(self, tokens: list[Token], indices: list[str]) -> Term:
        if not tokens:
            raise LatexError("an event is missing")
        if _is_enclosed(tokens):
            return self._event(tokens[1:-1], indices)
        joined = {op: parts for op, signs in _CONNECTIVES.items() if (parts := _cut(tokens, signs))[1:]}
        if len(joined) > 1 or (joined and any(unit[0].text in _QUANTIFIERS for unit in units(tokens))):
            raise LatexError("these unions and intersections group in two ways; use brackets")
        for op, parts in joined.items():
            events = [self._event(part, indices) for part in parts]
            if _cut(tokens, (",",))[1:] and not _are_alike(events):
                raise LatexError("this comma may join events, share a relation or bring in a range")
            return Term(op, *events)
        if tokens[0].text in _QUANTIFIERS:
            return self._quantified(tokens, indices)
        if tokens[0].text in (r"\neg", r"\lnot"):
            return Term("Not", self._event(tokens[1:], indices))
        if signs := [unit[0] for unit in units(tokens) if unit[0].kind == "RELATION"]:
            sides = [self._number(side, indices) for side in _cut(tokens, [sign.text for sign in signs])]
            return terms.conjunction(
                *(relation(sides[i], sign.text, sides[i + 1], sign.start) for i, sign in enumerate(signs))
            )
        if [token.text for token in tokens[-4:]] in _COMPLEMENTS:
            return Term("Not", self._event(tokens[:-4], indices))
        symbol = self._number(tokens, indices)
        named = symbol.name[:1].isupper() or symbol.name in self.events
        if symbol.op not in ("variable", "entry") or not named or symbol.name in self.notation.quantities:
            raise LatexError("this is not read as an event", tokens[0].start)
        return Term("Occurs", symbol)

    def _quantified(self, tokens: list[Token], indices: list[str]) -> Term:
        """A union has the ranges that a sum has."""
        end, (sign, *rest) = 1, units(tokens)
        while rest[1:] and rest[0][0].kind in ("SUB", "SUPER"):
            end, rest = end + 1 + len(rest[1]), rest[2:]
        total = self._number(
            [sign[0].retyped("sum", "BIG"), *tokens[1:end], Token("1", 0, kind="NUMBER")], indices
        )
        ranges = [part.args[1:] for part in terms.subterms(total) if part.op == "Sum"]
        event = self._event(tokens[end:], [*indices, *(limits[0].name for limits in ranges)])
        for limits in ranges:
            event = Term(_QUANTIFIERS[sign[0].text], event, *limits)
        return event


def _is_enclosed(tokens: list[Token]) -> bool:
    brackets = bool(tokens) and tokens[0].text in ("(", "[", "{", r"\{")
    return (
        brackets and PARTNERS[tokens[0].text] == tokens[-1].text and len(next(units(tokens))) == len(tokens)
    )


def _cut(tokens: list[Token], signs: Collection[str]) -> list[list[Token]]:
    """The parts between those `signs` that stand outside all brackets."""
    parts: list[list[Token]] = [[]]
    for unit in units(tokens):
        if len(unit) == 1 and unit[0].text in signs:
            parts.append([])
        else:
            parts[-1] += unit
    return parts


def _are_alike(events: list[Term]) -> bool:
    """Not so in `X, Y > 0` or in `X_i > 0, i <= n`."""
    return len({"Occurs" in event.ops for event in events}) == 1 and all(
        any(name[0].isupper() for name in event.free) and event.free.isdisjoint("ijk") for event in events
    )
