"""From TeX's tokens to nodes: spacing and colour go, and each command takes its arguments.

What cannot be read becomes an `unread` node that holds the reason, so the rest of a display is still usable.
"""

import re
from collections.abc import Callable
from dataclasses import replace

from boundkit.notation.latex.syntax import fonts, layout, numerals
from boundkit.notation.latex.syntax import vocabulary as words
from boundkit.notation.latex.syntax.brackets import MAX_NESTING, TOO_DEEP, nested
from boundkit.notation.latex.syntax.lexicon import Lexicon
from boundkit.notation.latex.syntax.nodes import END, Node, has, typed, written
from boundkit.notation.latex.tokens import LatexError, Token

_LATIN = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")
_ABBREVIATION = re.compile(r"(s\.t|a\.s|a\.e|i\.e|i\.i\.d|w\.p|w\.h\.p|o\.w)\b\.?")
_NOTHING = Token("", 0)

_APART = ("relation", "arrow", "comma", "prose", "row", "tab", "unread", "given", "label", "tag", "colon")


def cleaned(tokens: list[Token], lexicon: Lexicon) -> list[Node]:
    return Cleaner(tokens, lexicon, 0).nested()


class Cleaner:
    def __init__(self, tokens: list[Token], lexicon: Lexicon, depth: int, *, subscript: bool = False) -> None:
        if depth > MAX_NESTING and tokens:
            raise LatexError(TOO_DEEP, tokens[0].start)
        self.tokens, self.lexicon, self.depth, self.subscript = tokens, lexicon, depth, subscript
        self.place = self.first = 0  # `first` is where the command that is being read starts
        self.spaced, self.room = False, 0
        self.out: list[Node] = []

    def flat(self) -> list[Node]:
        tokens, count, plain = self.tokens, len(self.tokens), Cleaner._plain
        while self.place < count:
            self.first, token = self.place, tokens[self.place]
            self.place += 1
            self.spaced |= token.spaced
            _HANDLERS.get(token.text, plain)(self, token)
        for place, node in enumerate(self.out):
            if node.kind == "infix":
                parts = [nested(self.out[:place]), nested(self.out[place + 1 :])]
                return [replace(node, kind="pair", parts=parts, tex=f"{{{typed(self.out)}}}")]
        return self.out

    def nested(self) -> list[Node]:
        return nested(self.flat())

    def inner(self, tokens: list[Token], *, subscript: bool = False) -> Cleaner:
        return Cleaner(tokens, self.lexicon, self.depth + 1, subscript=subscript)

    def peek(self, ahead: int = 0) -> Token:
        return self.tokens[self.place + ahead] if self.place + ahead < len(self.tokens) else _NOTHING

    def skip(self, text: str) -> bool:
        found = self.peek().text == text
        self.place += found
        return found

    def argument(self, command: Token) -> list[Token]:
        r"""As TeX takes it, but a command brings its own arguments along, as in x^\frac12."""
        start, first = self.place, self.peek()
        if first.text in ("", "}"):
            raise LatexError(f"{command.text} lacks an argument", command.start)
        self.place += 1
        if first.text == "{":
            return self._until("}", first)
        for _ in range(words.ARGUMENT_COUNTS.get(first.text, 0)):
            self.argument(first)
        return self.tokens[start : self.place]

    def optional(self) -> list[Token] | None:
        return self._until("]", self.tokens[self.place - 1]) if self.skip("[") else None

    def _until(self, closing: str, opening: Token) -> list[Token]:
        start, depth = self.place, 0
        for place in range(start, len(self.tokens)):
            text = self.tokens[place].text
            if text == closing and depth == 0:
                self.place = place + 1
                return self.tokens[start:place]
            depth += (text == "{") - (text == "}")
        raise LatexError(f"this {opening.text} is never closed", opening.start)

    def emit(self, kind: str, text: str, *parts: list[Node]) -> Node:
        """A node for all that has been read of the present command."""
        first = self.tokens[self.first]
        tex = first.text if self.place == self.first + 1 else written(self.tokens[self.first : self.place])
        node = Node(kind, text, first.start, self.spaced, tex, parts)
        node.room = self.room
        self.spaced, self.room = False, 0
        self.out.append(node)
        return node

    def adopt(self, node: Node) -> Node:
        """The present command stands for this node."""
        made = self.emit(node.kind, node.text, *node.parts)
        made.scripts, made.side, made.references = node.scripts, node.side, node.references
        made.guess, made.slip = node.guess, node.slip
        return made

    def splice(self, nodes: list[Node]) -> None:
        if nodes:
            nodes[0].spaced, self.spaced = self.spaced, False
            nodes[0].room, self.room = nodes[0].room + self.room, 0
        self.out += nodes

    def _space(self, token: Token) -> None:
        self.spaced = True
        self.room += words.SPACES.get(token.text, 0)

    def _plain(self, token: Token) -> None:
        text, last = token.text, self.out[-1] if self.out else END
        kind, meaning = words.MEANINGS.get(text, ("unknown", text))
        if (joint := words.JOINED.get((last.text, meaning))) and not last.scripts:
            last.kind, last.text, last.tex = "relation", joint, last.tex + text
        elif kind == "big" and (last.kind, last.text) == ("function", "arg") and meaning in ("min", "max"):
            last.kind, last.text, last.tex = kind, f"arg{meaning}", last.tex + text
        elif kind == last.kind == "given":
            last.kind, last.tex = "versus", last.tex + text
        elif kind in ("unknown", "mean") and text[1:] in self.lexicon.names:
            self.emit("name", text)
        else:
            self.emit(kind, meaning).side = words.BAR_SIDES.get(text, "")

    def _letters(self, token: Token) -> None:
        while (following := self.peek()).text in _LATIN and not following.spaced:
            self.place += 1
        if following.text == "." and self._abbreviation():
            return
        if self.place == self.first + 1:
            self.emit("name", token.text)
            return
        run = "".join(letter.text for letter in self.tokens[self.first : self.place])
        is_script = self.subscript and len(run) == len(self.tokens)
        self.place = self.first
        for name, is_guess in self.lexicon.names_in(run, subscript=is_script):
            self.first, self.place = self.place, self.place + len(name)
            node = self.adopt(fonts.named(name, "")) if is_guess else self.emit("name", name)
            if is_guess:
                advice = "declare it, or space the letters" if node.kind == "name" else f"write \\{name}"
                node.guess = f"{name} may be one name or a product of letters; {advice}"

    def _abbreviation(self) -> bool:
        found = _ABBREVIATION.match("".join(token.text for token in self.tokens[self.first : self.first + 7]))
        if found:
            self.place = self.first + found.end()
            self.emit("prose", found[0])
        return bool(found)

    def _group(self, token: Token) -> None:
        self.grouped(self.inner(self._until("}", token), subscript=self.subscript).flat())

    def grouped(self, flat: list[Node]) -> None:
        """Braces do not show on the page. They are kept where the author may have meant them as brackets."""
        nodes, last = nested(flat) if len(flat) > 1 else flat, self.out[-1] if self.out else END
        if len(nodes) == 1 and (nodes[0].kind != "unread" or len(flat) == 1):
            self.adopt(nodes[0])
            return
        is_argument = last.kind in ("function", "mean", "del") or last.text in ("/", "max", "min")
        is_raised = self.peek().text in ("^", "_", "'")
        is_term = has(nodes[:1], "sign") and not (
            is_argument or is_raised or last.kind in ("times", "sign", "big")
        )
        is_open = not nodes or is_term or nodes[-1].kind in ("sign", "times", "big", "function")
        if is_open or (has(nodes, *_APART) and not (is_argument and not has(nodes, "unread"))):
            self.splice(flat)
        elif is_argument or is_raised or has(nodes[1:], "sign"):
            self.emit("group", "{", nodes)
        else:
            self.splice(nodes)

    def _script(self, token: Token) -> None:
        if token.text in ("^", "_"):
            is_bare_digit = self.peek().text in words.DIGITS
            inside = self.inner(self.argument(token), subscript=token.text == "_").nested()
            if is_bare_digit and numerals.is_digit(self.peek()):
                self.emit("unread", f"{token.text} takes one digit only; put the number in braces")
            elif inside:
                self.attach(token.text, inside)
        elif token.text in _RAISED:
            kind, text = _RAISED[token.text]
            self.attach("^", [Node(kind, text, token.start, tex=text)])
        else:
            self.attach(token.text[-1], [])

    def attach(self, kind: str, inside: list[Node]) -> None:
        script = self.emit(kind, kind, inside)
        self.out.pop()
        if self.out and self.out[-1].kind not in ("row", "tab", "gap", "label"):
            self.out[-1].scripts += (script,)
            self.out[-1].tex += script.tex
            self.out[-1].text += script.tex * (self.out[-1].kind == "prose")  # \exists!
        else:
            self.emit("unread", f"{kind} is not expected here")

    def _pair(self, token: Token) -> None:
        self.emit("pair", words.PAIRS[token.text], *(self.inner(self.argument(token)).nested() for _ in "12"))

    def _root(self, token: Token) -> None:
        degree = self.optional()
        parts = [self.argument(token), *([degree] if degree else [])]
        self.emit("root", "sqrt", *(self.inner(part).nested() for part in parts))

    def _reference(self, token: Token) -> None:
        self.optional()
        labels = written(self.argument(token)).split(",")
        self.emit("prose", "").references = tuple(map(str.strip, labels)) * (token.text in words.REFERENCES)

    def _negation(self, token: Token) -> None:
        kind, sign = words.MEANINGS.get(self.peek().text, ("", ""))
        if kind == "relation":
            self.place += 1
            self.emit(kind, words.NEGATED.get(sign, rf"\not{sign}"))
        else:
            self.emit("unread", r"\not is not expected here")

    def _modulus(self, token: Token) -> None:
        modulus = self.inner(self.argument(token)).nested()
        self.emit("join", r"\pmod")
        self.out.append(Node("group", "{", token.start, parts=[modulus]))


_RAISED = {"'": ("prime", "'"), "’": ("prime", "'"), "²": ("number", "2"), "³": ("number", "3")}
_HANDLERS: dict[str, Callable[[Cleaner, Token], None]] = {
    **dict.fromkeys(_LATIN, Cleaner._letters),
    **dict.fromkeys(words.DIGITS, numerals.read_numeral),
    ".": numerals.read_point,
    **dict.fromkeys((*words.SPACES, *words.IGNORED), Cleaner._space),
    **dict.fromkeys((*words.IGNORED_WITH_ARGUMENT, *words.ASIDES), layout.read_aside),
    **dict.fromkeys(words.WRAPPERS, layout.read_wrapped),
    **dict.fromkeys(words.SIZES, layout.read_sized),
    **dict.fromkeys(words.PAIRS, Cleaner._pair),
    **dict.fromkeys(words.ACCENTS, fonts.read_accent),
    **dict.fromkeys((*words.MATH_FONTS, *words.FONT_SWITCHES), fonts.read_math_font),
    **dict.fromkeys(words.TEXT_FONTS, fonts.read_text_font),
    **dict.fromkeys((*words.REFERENCES, r"\cite", r"\citep", r"\citet"), Cleaner._reference),
    **dict.fromkeys(
        (r"\stackrel", r"\overset", r"\underset", r"\xrightarrow", r"\xleftarrow"), layout.read_stacked
    ),
    **dict.fromkeys(("^", "_", "!", r"\%", *_RAISED), Cleaner._script),
    **dict.fromkeys((r"\\", r"\cr", r"\newline"), layout.read_row),
    "{": Cleaner._group,
    r"\sqrt": Cleaner._root,
    r"\begin": layout.read_environment,
    r"\not": Cleaner._negation,
    r"\pmod": Cleaner._modulus,
    "$": Cleaner._space,
}
