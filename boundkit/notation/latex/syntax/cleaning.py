"""From TeX's tokens to nodes: spacing and colour go, and each command takes its arguments.

What cannot be read becomes an `unread` node that holds the reason, so the rest of a display is still usable.
"""

import re
from collections.abc import Callable
from dataclasses import replace

from boundkit.notation.latex.syntax import fonts
from boundkit.notation.latex.syntax import vocabulary as words
from boundkit.notation.latex.syntax.brackets import nested
from boundkit.notation.latex.syntax.lexicon import Lexicon
from boundkit.notation.latex.syntax.nodes import END, LETTERS, Node, has, joined, split, typed
from boundkit.notation.latex.tokens import LatexError, Token

MAX_NESTING = 50

_DIGITS = frozenset("0123456789")
_LATIN = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")
_ABBREVIATION = re.compile(r"(s\.t|a\.s|a\.e|i\.e|i\.i\.d|w\.p|w\.h\.p|o\.w)\b\.?")
_NOTHING, _TAB = Token("", 0), Node("tab", "&", 0)
_BAR_SIDES = {r"\lvert": "open", r"\lVert": "open", r"\rvert": "close", r"\rVert": "close"}
_APART = ("relation", "arrow", "comma", "prose", "row", "tab", "unread", "given", "label", "tag", "colon")


def cleaned(tokens: list[Token], lexicon: Lexicon) -> list[Node]:
    return Cleaner(tokens, lexicon, 0).nested()


def written(tokens: list[Token]) -> str:
    return joined((token.text, token.spaced) for token in tokens)


def _at_outer_dollars(text: list[Token]) -> list[list[Token]]:
    """Its words and its formulas in turn. A formula may hold text with formulas of its own."""
    pieces: list[list[Token]] = [[]]
    depth = 0
    for token in text:
        if token.text in ("$", r"\(", r"\)") and not depth:
            pieces.append([])
        else:
            pieces[-1].append(token)
            depth += ((token.text == "{") - (token.text == "}")) * (len(pieces) % 2 == 0)
    return pieces


class Cleaner:
    def __init__(self, tokens: list[Token], lexicon: Lexicon, depth: int, *, subscript: bool = False) -> None:
        if depth > MAX_NESTING and tokens:
            raise LatexError(f"the formula is nested more than {MAX_NESTING} deep", tokens[0].start)
        self.tokens, self.lexicon, self.depth, self.subscript = tokens, lexicon, depth, subscript
        self.place = self.first = 0  # `first` is where the command that is being read starts
        self.spaced, self.room = False, 0
        self.out: list[Node] = []

    def flat(self) -> list[Node]:
        while self.place < len(self.tokens):
            self.first, token = self.place, self.tokens[self.place]
            self.place += 1
            self.spaced |= token.spaced
            _HANDLERS.get(token.text, Cleaner._plain)(self, token)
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
        node = Node(kind, text, first.start, self.spaced, tex, parts, room=self.room)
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
        elif kind == "unknown" and text[1:] in self.lexicon.names:
            self.emit("name", text)
        else:
            self.emit(kind, meaning).side = _BAR_SIDES.get(text, "")

    def _letters(self, token: Token) -> None:
        while (following := self.peek()).text in _LATIN and not following.spaced:
            self.place += 1
        if self.peek().text == "." and self._abbreviation():
            return
        if self.place == self.first + 1:
            self.emit("name", token.text)
            return
        run = "".join(letter.text for letter in self.tokens[self.first : self.place])
        is_script = self.subscript and len(run) == len(self.tokens)
        is_divergence = run == "KL" and self.peek().text in ("(", r"\left")
        self.place = self.first
        for name, is_guess in (
            [(run, True)] if is_divergence else self.lexicon.names_in(run, subscript=is_script)
        ):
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

    def _number(self, token: Token) -> None:
        if token.text == "." == self.peek().text:
            while self.skip("."):
                pass
            self.emit("dots", r"\dots")
            return
        if token.text == "." and (self.peek().text not in _DIGITS or self.peek().spaced):
            self._plain(token)
            return
        text, ahead = token.text, self.peek
        while True:
            point = (
                ahead().text == "." and "." not in text and ahead(1).text in _DIGITS and not ahead(1).spaced
            )
            if (ahead().text in _DIGITS or point) and not ahead().spaced:
                text += ahead().text
                self.place += 1
            elif not self._skip_thousands_mark(text):
                break
        exponent = ahead(1).text in _DIGITS or (ahead(1).text in ("+", "-") and ahead(2).text in _DIGITS)
        if ahead().text in ("e", "E") and exponent and not (ahead().spaced or ahead(1).spaced):
            self.emit("unread", rf"{text}e... may be a power of ten or a product; write \cdot 10^{{...}}")
        elif re.match(r"0\d", text) and self.out and self.out[-1].kind == "comma" and not self.spaced:
            self.emit("unread", f"the number {text} starts with 0; write thousands as 1{{,}}000")
        elif re.match(r"0\d", text):  # a label, or a string of bits
            self.emit("name", text).guess = "" if self.subscript else f"the number {text} starts with 0"
        else:
            number = self.emit("number", text)
            if re.search("[0-9],", number.tex) and not re.search("[0-9],0", number.tex):
                number.guess = "this may be one number or a list; write thousands as 1{,}000"
            elif re.search("[0-9],", number.tex):
                number.slip = "this number has a bare comma; write thousands as 1{,}000"

    def _skip_thousands_mark(self, digits: str) -> bool:
        if self.peek().text not in (r"\,", "{", ","):
            return False
        found = re.match(r"(\\,|\{,\}|,)[0-9]{3}(?![0-9])", "".join(self.peek(i).text for i in range(7)))
        if found and found[1] == ",":  # in brackets it parts a list
            is_open = sum((node.kind == "open") - (node.kind == "close") for node in self.out) > 0
            is_listed = self.subscript or digits == "0" or self.peek(1).spaced or has(self.out[-1:], "comma")
            if is_listed or (is_open and self.peek(1).text != "0"):
                return False
        self.place += 0 if not found else 3 if found[1] == "{,}" else 1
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
            is_bare_digit = self.peek().text in _DIGITS
            inside = self.inner(self.argument(token), subscript=token.text == "_").nested()
            if is_bare_digit and self.peek().text in _DIGITS and not self.peek().spaced:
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
        else:
            self.emit("unread", f"{kind} is not expected here")

    def _pair(self, token: Token) -> None:
        self.emit("pair", words.PAIRS[token.text], *(self.inner(self.argument(token)).nested() for _ in "12"))

    def _root(self, token: Token) -> None:
        degree = self.optional()
        parts = [self.argument(token), *([degree] if degree else [])]
        self.emit("root", "sqrt", *(self.inner(part).nested() for part in parts))

    def _size(self, token: Token) -> None:
        sign = {"<": r"\langle", ">": r"\rangle"}.get(self.peek().text, self.peek().text)
        kind, text = words.MEANINGS.get(sign, ("", ""))
        if self.skip("."):
            if [node.text for node in self.out[-2:]] == [r"\{", "array"]:
                table, brace = self.out.pop(), self.out.pop()
                self.out.append(replace(table, text="cases", tex=rf"{brace.tex}{table.tex}\right."))
        elif kind in ("open", "close", "bar"):
            self.place += 1
            node = self.emit(kind, text)
            if kind == "bar" and token.text in words.MIDDLE_SIZES:
                node.kind, node.tex = "given" if text == "|" else "versus", sign
            elif kind == "bar":
                opens, closes = token.text in words.OPENING_SIZES, token.text in words.CLOSING_SIZES
                node.side = "open" if opens else "close" if closes else _BAR_SIDES.get(sign, "")

    def _stacked(self, token: Token) -> None:
        if token.text.endswith("arrow"):
            notes = [*(self.optional() or []), *self.argument(token)]
            base = [Node("relation", r"\to" if "right" in token.text else r"\gets", token.start)]
        else:
            notes, base = self.argument(token), self.inner(self.argument(token)).nested()
        note = self.inner(notes, subscript=True).nested()
        if has(base[1:], "relation"):
            self.splice([*note, Node("row", r"\\", token.start), *base])  # the two rows of a range
        elif len(base) != 1:
            self.emit("unread", f"{token.text} is read over one sign only")
        elif base[0].kind in ("relation", "arrow"):
            self.adopt(base[0]).parts = [*base[0].parts, note]
        else:
            script = Node("_" if "under" in token.text else "^", "", token.start, parts=[note])
            node = self.adopt(base[0])
            node.scripts += (script,)
            if node.kind in LETTERS and node.text == "E":
                node.kind = "mean"

    def _wrapper(self, token: Token) -> None:
        if token.text in (r"\smash", r"\smashoperator", r"\textcolor"):
            self.optional()
        for _ in range(words.WRAPPERS[token.text]):
            self.argument(token)
        inside = self.inner(self.argument(token), subscript=self.subscript).flat()
        if "brace" in token.text or "bracket" in token.text:
            while self.skip("_") or self.skip("^"):
                self.argument(token)
        if token.text in (r"\mathrel", r"\mathbin") and has(inside, *LETTERS):
            self.emit("unread", f"the sign that {token.text} makes is not known")
        elif token.text == r"\mathop" and len(inside) > 1 and all(x.kind == "name" for x in inside):
            self.adopt(fonts.named("".join(node.text for node in inside), ""))
        else:
            self.grouped(inside)

    def _environment(self, token: Token) -> None:
        name = written(self.argument(token)).rstrip("*")
        is_placed = self.peek(1).text in tuple("tbc") and self.peek(2).text == "]"
        if is_placed or (name in ("empheq", "dmath") and not self.peek().spaced):
            self.optional()
        for _ in range(words.ROW_ENVIRONMENTS.get(name, name in ("array", "tabular"))):
            self.argument(token)
        start, depth = self.place, 1
        while depth and self.place < len(self.tokens):
            depth += (self.peek().text == r"\begin") - (self.peek().text == r"\end")
            self.place += 1
        if depth:
            raise LatexError(f"this {name} environment is never closed", token.start)
        inside = self.inner(self.tokens[start : self.place - 1]).flat()
        self.argument(token)
        last = self.out[-1] if self.out else END
        is_braced = last.text == r"\{" and self.peek(1).text == "."
        is_whole = name == "array" and last.kind in ("end", "label") and self.depth < 2  # so it is no matrix
        if name in ("equation", "multline", "dmath"):  # they have one number for all their rows
            for node in inside:
                node.side = "all" if node.kind == "label" else node.side
        if (name in words.ROW_ENVIRONMENTS or is_whole) and not is_braced:
            self.splice(inside)
        else:
            rows = [row for row in split(inside, ("row",)) if row]
            cells = [[x for cell in split(row, ("tab",)) for x in (*nested(cell), _TAB)][:-1] for row in rows]
            self.emit("table", "array" if is_braced else name, *cells)

    def _row(self, token: Token) -> None:
        if not self.peek().spaced:
            self.skip("*")
            self.optional()
        self.emit("row", r"\\")

    def _layout(self, token: Token) -> None:
        self.skip("*")
        if token.text == r"\color":
            self.optional()
        inside, self.spaced = self.argument(token), True
        if token.text == r"\hspace" and not written(inside).startswith("-"):
            self.emit("gap", r"\quad")
        elif token.text == r"\label":
            self.emit("label", written(inside)).tex = ""
        elif token.text == r"\substack":
            self.splice(self.inner(inside).flat())
        elif token.text in (r"\tag", r"\footnote"):
            self.emit("tag", "", self.inner([]).prose(inside)).tex = ""
        elif token.text.endswith("intertext"):
            row = Node("row", r"\\", token.start)
            self.out += [row, *self.inner([]).prose(inside), row]

    def prose(self, tokens: list[Token]) -> list[Node]:
        """Text, with the mathematics that it holds between dollar signs."""
        out: list[Node] = []
        for number, piece in enumerate(_at_outer_dollars(tokens)):
            if number % 2:
                out += self.inner(piece).flat()
            elif said := fonts.text_of(piece):
                out += said
            elif piece:
                self.spaced = True
        return out

    def _reference(self, token: Token) -> None:
        self.optional()
        labels = written(self.argument(token)).split(",")
        self.emit("prose", "").references = tuple(map(str.strip, labels)) * (token.text in words.REFERENCES)

    def _negation(self, token: Token) -> None:
        kind, sign = words.MEANINGS.get(self.peek().text, ("", ""))
        self.place += kind == "relation"
        self.emit(
            *(kind, words.NEGATED.get(sign, rf"\not{sign}"))
            if kind == "relation"
            else ("unread", r"\not is not expected here")
        )

    def _modulus(self, token: Token) -> None:
        modulus = self.inner(self.argument(token)).nested()
        self.emit("join", r"\pmod")
        self.out.append(Node("group", "{", token.start, parts=[modulus]))


_RAISED = {"'": ("prime", "'"), "’": ("prime", "'"), "²": ("number", "2"), "³": ("number", "3")}
_LAYOUT_COMMANDS = (
    r"\hspace",
    r"\label",
    r"\substack",
    r"\tag",
    r"\footnote",
    r"\intertext",
    r"\shortintertext",
)
_HANDLERS: dict[str, Callable[[Cleaner, Token], None]] = {
    **dict.fromkeys(_LATIN, Cleaner._letters),
    **dict.fromkeys((*_DIGITS, "."), Cleaner._number),
    **dict.fromkeys((*words.SPACES, *words.IGNORED), Cleaner._space),
    **dict.fromkeys((*words.IGNORED_WITH_ARGUMENT, *_LAYOUT_COMMANDS), Cleaner._layout),
    **dict.fromkeys(words.WRAPPERS, Cleaner._wrapper),
    **dict.fromkeys(words.SIZES, Cleaner._size),
    **dict.fromkeys(words.PAIRS, Cleaner._pair),
    **dict.fromkeys(words.ACCENTS, fonts.read_accent),
    **dict.fromkeys((*words.MATH_FONTS, *words.FONT_SWITCHES), fonts.read_math_font),
    **dict.fromkeys(words.TEXT_FONTS, fonts.read_text_font),
    **dict.fromkeys((*words.REFERENCES, r"\cite", r"\citep", r"\citet"), Cleaner._reference),
    **dict.fromkeys(
        (r"\stackrel", r"\overset", r"\underset", r"\xrightarrow", r"\xleftarrow"), Cleaner._stacked
    ),
    **dict.fromkeys(("^", "_", "!", r"\%", *_RAISED), Cleaner._script),
    **dict.fromkeys((r"\\", r"\cr", r"\newline"), Cleaner._row),
    "{": Cleaner._group,
    r"\sqrt": Cleaner._root,
    r"\begin": Cleaner._environment,
    r"\not": Cleaner._negation,
    r"\pmod": Cleaner._modulus,
    "$": Cleaner._space,
}
