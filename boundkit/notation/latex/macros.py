"""An author's macros: reading their definitions, and putting their bodies in place of their uses."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Literal, NamedTuple

from boundkit.notation.latex.tokens import LatexError, Stream, Token, spelled, tokenize

NO_VALUE, TRUE, FALSE = r"\NoValue", r"\BooleanTrue", r"\BooleanFalse"

type Tokens = tuple[Token, ...]


class Parameter(NamedTuple):
    """One that has an `opening` may be left out. A `prefix` is no argument, and is only passed over."""

    kind: Literal["plain", "delimited", "flag", "prefix"] = "plain"
    opening: str = ""
    closing: tuple[str, ...] = ()
    default: Tokens = (Token(NO_VALUE, 0),)

    def take(self, use: Token, stream: Stream) -> list[Token]:
        if self.kind == "flag":
            return [Token(TRUE if stream.skip(self.opening) else FALSE, use.start)]
        if self.opening and stream.peek().text != self.opening:
            return [token._replace(start=use.start) for token in self.default]
        if self.opening not in ("", "{"):
            stream.pop()
        if self.kind == "plain":
            return stream.argument(use)
        # TeX ends an optional argument at the first ], and xparse matches other brackets.
        return _unbraced(stream.delimited(use, self.closing, self.opening * (self.opening != "[")))


@dataclass(frozen=True, eq=False)
class Macro:
    body: Tokens
    parameters: tuple[Parameter, ...] = ()

    def arguments(self, use: Token, stream: Stream) -> list[list[Token]]:
        taken: list[tuple[Parameter, list[Token]]] = []
        try:
            for parameter in self.parameters:
                taken.append((parameter, parameter.take(use, stream)))
        except LatexError:  # a reader that goes on must lose nothing
            stream.push([token for _, argument in taken for token in argument])
            raise
        return [argument for parameter, argument in taken if parameter.kind != "prefix"]

    def expand(self, use: Token, stream: Stream) -> list[Token]:
        """The body, with the arguments that follow in `stream`. Its tokens have the place of the use."""
        by_number = {str(number): argument for number, argument in enumerate(self.arguments(use, stream), 1)}
        expansion: list[Token] = []
        mark = None
        for token in self.body:
            if mark and token.text in by_number:
                expansion[-1:] = with_space(by_number[token.text], mark.spaced)
            elif not (mark and token.text == "#"):  # ## is the # of an inner definition
                expansion.append(Token(token.text, use.start, token.spaced, token.kind))
            mark = token if token.text == "#" and not mark else None
        return expansion


Macros = dict[str, Macro]


def with_space(tokens: list[Token], spaced: bool) -> list[Token]:
    return [tokens[0]._replace(spaced=True), *tokens[1:]] if spaced and tokens else tokens


def _unbraced(tokens: list[Token]) -> list[Token]:
    stream = Stream(tokens)
    inside = stream.argument(tokens[0]) if stream.peek().text == "{" else tokens
    return tokens if stream else inside


def definition(command: Token, stream: Stream, macros: Macros) -> Macros:
    """What the definition that `command` starts adds to `macros`."""
    stream.skip("*")
    name = spelled(stream.argument(command))
    macro = _READERS[command.text](command, stream, macros)
    return {} if not name or (name in macros and "provide" in command.text.lower()) else {name: macro}


def define(command: Token, stream: Stream, macros: Macros) -> None:
    macros |= definition(command, stream, macros)


def _counted(command: Token, stream: Stream) -> tuple[Parameter, ...]:
    count = spelled(stream.optional() or []) or "0"
    if count not in tuple("0123456789"):
        raise LatexError(f"a macro cannot have {count} parameters", command.start)
    default = stream.optional()
    first = [] if default is None else [Parameter("delimited", "[", ("]",), tuple(default))]
    return (*first, *[Parameter()] * (int(count) - len(first)))


def latex_definition(command: Token, stream: Stream, macros: Macros | None = None) -> Macro:
    parameters = _counted(command, stream)
    return Macro(tuple(stream.argument(command)), parameters)


def document_command(command: Token, stream: Stream, macros: Macros | None = None) -> Macro:
    """As xparse defines it."""
    parameters = tuple(_specified(command, Stream(stream.argument(command))))
    return Macro(tuple(stream.argument(command)), parameters)


@cache
def specified(letters: str) -> tuple[Parameter, ...]:
    """The parameters that xparse's letters stand for, as in "s o m"."""
    return tuple(_specified(Token("", 0), Stream(tokenize(letters))))


def _specified(command: Token, letters: Stream) -> Iterator[Parameter]:
    def sign() -> str:
        return spelled(letters.argument(command))

    while letters:
        letter = letters.pop().text
        match letter.lower():
            case "m" | "v":
                found = [Parameter()]
            case "s" | "t":
                found = [Parameter("flag", "*" if letter == "s" else sign())]
            case "o" | "d" | "r":
                opening, closing = "[]" if letter in "oO" else (sign(), sign())
                found = [Parameter("delimited", opening, (closing,))]
            case "g":
                found = [Parameter("plain", "{")]
            case "u":
                found = [Parameter("delimited", closing=tuple(t.text for t in letters.argument(command)))]
            case "e":
                found = [Parameter("plain", token.text) for token in letters.argument(command)]
            case other:
                found = []
                if other in (">", "="):
                    sign()
        if letter.isupper() and found:
            given = letters.argument(command)
            defaults = Stream(
                given if letter == "E" else [command.retyped("{"), *given, command.retyped("}")]
            )
            found = [p._replace(default=tuple(defaults.argument(command))) if defaults else p for p in found]
        yield from found


def _tex_definition(command: Token, stream: Stream, macros: Macros) -> Macro:
    delimiters: list[list[str]] = [[]]
    while stream.peek().text not in ("{", ""):
        if (text := stream.pop().text) != "#":
            delimiters[-1].append(text)
        elif stream.peek().text.isdigit():
            stream.pop()
            delimiters.append([])
    prefix, *rest = map(tuple, delimiters)
    parameters = [Parameter("delimited" if closing else "plain", closing=closing) for closing in rest]
    passed = [Parameter("prefix", closing=prefix)] if prefix else []
    return Macro(tuple(stream.argument(command)), (*passed, *parameters))


def _alias(command: Token, stream: Stream, macros: Macros) -> Macro:
    stream.skip("=")
    meaning = [stream.pop()] if command.text == r"\let" and stream else stream.argument(command)
    # The kind keeps the old meaning when the old name is redefined, as in swapping \phi and \varphi.
    return macros.get(spelled(meaning)) or Macro(tuple(t._replace(kind="built-in") for t in meaning))


def _operator(command: Token, stream: Stream, macros: Macros) -> Macro:
    return Macro((*tokenize(r"\operatorname{"), *stream.argument(command), *tokenize("}")))


def _paired_delimiter(command: Token, stream: Stream, macros: Macros) -> Macro:
    """mathtools' three forms. Each takes a star or a size first."""
    form = command.text.removeprefix(r"\DeclarePairedDelimiter")
    parameters = _counted(command, stream) if form else (Parameter(),)
    before = stream.argument(command) if form == "XPP" else []
    opening, closing = (stream.argument(command) or tokenize(".") for _ in range(2))
    after = stream.argument(command) if form == "XPP" else []
    inside = stream.argument(command) if form else tokenize("#1")
    body = (*before, *tokenize(r"\left"), *opening, *inside, *tokenize(r"\right"), *closing, *after)
    return Macro(body, (Parameter("prefix", "*"), Parameter("prefix", "[", ("]",)), *parameters))


_READERS: dict[str, Callable[[Token, Stream, Macros], Macro]] = {
    f"\\{name}": reader
    for reader, names in {
        latex_definition: "newcommand renewcommand providecommand DeclareRobustCommand newrobustcmd "
        "renewrobustcmd providerobustcmd",
        document_command: " ".join(
            f"{verb}{kind}DocumentCommand"
            for verb in ("New", "Renew", "Provide", "Declare")
            for kind in ("", "Expandable")
        ),
        _tex_definition: "def gdef edef xdef",
        _alias: "let LetLtxMacro NewCommandCopy RenewCommandCopy DeclareCommandCopy",
        _operator: "DeclareMathOperator",
        _paired_delimiter: "DeclarePairedDelimiter DeclarePairedDelimiterX DeclarePairedDelimiterXPP",
    }.items()
    for name in names.split()
}
DEFINING_COMMANDS = frozenset(_READERS)
