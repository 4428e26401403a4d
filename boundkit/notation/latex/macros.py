"""An author's simple macros: reading their definitions, and putting their bodies in place of their uses."""

from dataclasses import dataclass

from boundkit.notation.latex.tokens import LatexError, Stream, Token, spelled, tokenize

DEFINING_COMMANDS = frozenset(
    {
        r"\newcommand", r"\renewcommand", r"\providecommand", r"\DeclareRobustCommand", r"\def", r"\gdef",
        r"\let", r"\DeclareMathOperator", r"\DeclarePairedDelimiter",
    }
)  # fmt: skip


@dataclass(frozen=True)
class Macro:
    body: tuple[Token, ...]
    parameters: int = 0
    default: tuple[Token, ...] | None = None  # of the first parameter, where that is optional
    sized: bool = False  # takes a star or a size first, as mathtools' paired delimiters do

    def expand(self, use: Token, stream: Stream) -> list[Token]:
        """The body, with the arguments that follow in `stream`. Its tokens have the place of the use."""
        if self.sized and not stream.skip("*"):
            stream.optional()
        arguments = []
        if self.default is not None:
            given = stream.optional()
            arguments.append([t._replace(start=use.start) for t in self.default] if given is None else given)
        arguments += [stream.argument(use) for _ in range(self.parameters - len(arguments))]
        by_number = {str(number): argument for number, argument in enumerate(arguments, 1)}
        body, expansion = Stream(list(self.body)), []
        while body:
            token = body.pop()
            if token.text == "#" and body.peek().text in by_number:
                expansion += by_number[body.pop().text]
            else:
                expansion.append(token._replace(start=use.start))
        return expansion


Macros = dict[str, Macro]
_UNREADABLE = Macro((Token("a macro with delimited parameters is not expanded", 0, kind="unread"),))


def define(command: Token, stream: Stream, macros: Macros) -> None:
    """Read the definition that `command` starts into `macros`."""
    stream.skip("*")
    name = spelled(stream.argument(command))
    if command.text in (r"\def", r"\gdef"):
        macro = _tex_definition(command, stream)
    elif command.text == r"\let":
        stream.skip("=")
        meaning = stream.argument(command)
        # The kind keeps the old meaning when the old name is redefined, as in swapping \phi and \varphi.
        macro = macros.get(spelled(meaning)) or Macro(tuple(t._replace(kind="built-in") for t in meaning))
    elif command.text == r"\DeclareMathOperator":
        macro = Macro((*tokenize(r"\operatorname{"), *stream.argument(command), *tokenize("}")))
    elif command.text == r"\DeclarePairedDelimiter":
        opening, closing = stream.argument(command), stream.argument(command)
        macro = Macro((*tokenize(r"\left"), *opening, *tokenize(r"#1\right"), *closing), 1, sized=True)
    else:
        macro = latex_definition(command, stream)
    if name and not (command.text == r"\providecommand" and name in macros):
        macros[name] = macro


def latex_definition(command: Token, stream: Stream) -> Macro:
    count = spelled(stream.optional() or []) or "0"
    if count not in tuple("0123456789"):
        raise LatexError(f"a macro cannot have {count} parameters", command.start)
    default = stream.optional()
    return Macro(tuple(stream.argument(command)), int(count), None if default is None else tuple(default))


def _tex_definition(command: Token, stream: Stream) -> Macro:
    pattern = ""
    while stream.peek().text not in ("{", ""):
        pattern += stream.pop().text
    body, count = stream.argument(command), pattern.count("#")
    plain = pattern == "".join(f"#{number + 1}" for number in range(count))
    return Macro(tuple(body), count) if plain else _UNREADABLE
