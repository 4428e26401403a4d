"""TeX's mouth: it takes in definitions, follows conditionals, and writes macros out."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache

from boundkit.errors import InputError
from boundkit.notation.latex import macros as definitions
from boundkit.notation.latex.macros import Macro, Macros, Parameter, with_space
from boundkit.notation.latex.syntax.vocabulary import TEXT_FONTS
from boundkit.notation.latex.tokens import MAX_EXPANDED_TOKENS, LatexError, Stream, Token, spelled, tokenize
from boundkit.paper.tex.conditionals import BRANCHING_TESTS, PRIMITIVE_TESTS
from boundkit.paper.tex.packages import FIXED, PACKAGES
from boundkit.paper.tex.text_commands import SECTIONS

MAX_NESTING = 50

# A macro that draws, measures or scans is left as its name, which says more than its body does.
_LOW_LEVEL = re.compile(
    r"\\(?:\w*@.*|futurelet|afterassignment|aftergroup|catcode|uccode|lccode|loop|setbox|ifcase|ifdim|ifcat"
    r"|mathpalette|ooalign|vcenter|rotatebox|mathaccent|mathchar|tikz|write)"
)
DISPLAY = re.compile(r"\\\[|\\\]|\$\$|\\(?:begin|end)\{(?:equation|align|eqnarray|gather|multline)")
_NO_CONDITIONAL = re.compile(
    r"\\if(?:f|thenelse|toggle|bool\w*|str\w+|blank|def\w*(?<!defined)|cs\w*(?<!name))"
)
_RANGE = re.compile(r"([A-Za-z]),\.\.\.,([A-Za-z])")


class RunawayError(LatexError):
    """A macro that does not stop expanding."""


class UnclosedConditionalError(LatexError):
    """It hides the rest of its file."""


class Expander:
    """Gives the tokens of `stream` that are left to typeset. `\\begin{name}` is one token."""

    def __init__(self, macros: Macros | None = None) -> None:
        self.macros: Macros = dict(package_macros("") if macros is None else macros)
        self.stream = Stream([])
        self.in_math: bool = False
        self.kept: Callable[[str], bool] = lambda name: False  # which macros the caller expands itself
        self.before_defining: Callable[[int], None] = lambda position: None
        self.skipped: list[range] = []  # the positions that conditionals hid
        self.allowance = 10 * MAX_EXPANDED_TOKENS  # for all expansions together
        self._unread, self._produced = sys.maxsize, 0  # tokens of the stream's own; others since the last
        self._depth = 0
        self._both_branches: list[bool] = []  # for each conditional that is open
        self._groups: list[dict[str, Macro | None]] = []  # the meanings to restore
        self._global = False
        self._low_level: dict[str, bool] = {}

    @contextmanager
    def reading(self, tokens: list[Token]) -> Iterator[None]:
        if self._depth >= MAX_NESTING and tokens:
            raise RunawayError(f"macros are nested more than {MAX_NESTING} deep", tokens[0].start)
        outer = self.stream, self._unread, self.in_math
        self.stream, self._unread = Stream(tokens), len(tokens)
        self._depth += 1
        try:
            yield
        finally:
            self.stream, self._unread, self.in_math = outer
            self._depth -= 1

    def expanded(self, tokens: list[Token]) -> list[Token]:
        with self.reading(tokens):
            return list(iter(self.next, None))

    def take(self, command: Token, arguments: str) -> list[list[Token]]:
        """Its arguments, which xparse's letters specify. One that is left out is empty."""
        return [x._replace(default=()).take(command, self.stream) for x in definitions.specified(arguments)]

    def next(self) -> Token | None:
        stream = self.stream
        while stream:
            token = stream.pop()
            if token.text[0] != "\\":
                return token
            if token.text in (r"\begin", r"\end") and stream.peek().text == "{":
                name = spelled(self.expanded(stream.argument(token)))
                token = token.retyped(f"{token.text}{{{name}}}")
            if token.text in self.macros and not token.kind:
                if self.is_low_level(token.text) or self.kept(token.text):
                    return token
                self.expand(token)
            elif token.text == r"\noexpand" and stream:
                return stream.pop()
            elif handler := _PRIMITIVES.get(token.text):
                handler(self, token)
            else:
                if self._is_conditional(token.text):
                    self._both_branches.append(True)
                return token
        return None

    def expand(self, use: Token) -> None:
        expansion = self.macros[use.text].expand(use, self.stream)
        if self.in_math and self.stream:  # the letters of two macros make no word
            self.stream.push(with_space([self.stream.pop()], True))
        self.push(use, expansion)

    def push(self, use: Token, tokens: list[Token]) -> None:
        """Puts `tokens` in the place of `use`."""
        if len(self.stream) < self._unread:  # some of the source was read
            self._unread, self._produced = len(self.stream), 0
        made = 1 + sum(token.start == use.start for token in tokens)
        self._produced += made
        self.allowance -= len(tokens) + 1
        if self.allowance < 0:
            raise InputError(f"{use.text} expands without end")
        if self._produced > MAX_EXPANDED_TOKENS:
            self.stream.drop_to(self._unread)
            self._produced = 0
            raise RunawayError(f"macros expand to more than {MAX_EXPANDED_TOKENS:,} tokens", use.start)
        self.stream.push(with_space(tokens, use.spaced or self.in_math))

    def is_low_level(self, name: str) -> bool:
        if name not in self._low_level:
            seen, waiting, bodies = {name}, [name], list[str]()
            while waiting:
                body = [token.text for token in self.macros[waiting.pop()].body]
                bodies += body
                waiting += [text for text in set(body) - seen if text in self.macros]
                seen.update(body)
            strange = seen - self.macros.keys() - _PRIMITIVES.keys()
            self._low_level[name] = any(map(_LOW_LEVEL.fullmatch, strange)) and not DISPLAY.search(
                "".join(bodies)
            )
        return self._low_level[name]

    # Definitions

    def assign(self, meanings: Macros) -> None:
        for name in meanings.keys() - _fixed_names():
            if self._groups and not self._global:
                self._groups[-1].setdefault(name, self.macros.get(name))
            self.macros[name] = meanings[name]
        self._global = False
        self._low_level.clear()

    def open_group(self) -> int:
        self._groups.append({})
        return len(self._groups) - 1

    def close_group(self, level: int = -1) -> None:
        """Closes the innermost, or all from `level` on."""
        for group in reversed(self._groups[level:]):
            for name, macro in group.items():
                self.macros |= {name: macro} if macro else {}
                if not macro:
                    self.macros.pop(name, None)
                self._low_level.clear()
        del self._groups[level:]

    def _define(self, command: Token) -> None:
        self.before_defining(command.start)
        is_global = self._global or command.text in (r"\gdef", r"\xdef")
        meanings = definitions.definition(command, self.stream, self.macros)
        if command.text in (r"\edef", r"\xdef"):
            meanings = {
                name: replace(m, body=tuple(self.expanded([*m.body]))) for name, m in meanings.items()
            }
        self._global = is_global
        self.assign(meanings)

    def _define_environment(self, command: Token) -> None:
        stream = self.stream
        stream.skip("*")
        name = spelled(stream.argument(command))
        read = definitions.document_command if "Document" in command.text else definitions.latex_definition
        opening = read(command, stream)
        if command.text.endswith("Environ"):  # its body is an argument
            before, _, after = spelled(opening.body).partition(r"\BODY")
            whole = Parameter("delimited", closing=tuple(t.text for t in tokenize(rf"\end{{{name}}}")))
            body = f"{before}#{len(opening.parameters) + 1} {after}" if _ else before
            self.assign({rf"\begin{{{name}}}": Macro(tuple(tokenize(body)), (*opening.parameters, whole))})
        else:
            closing = Macro(tuple(stream.argument(command)))
            self.assign({rf"\begin{{{name}}}": opening, rf"\end{{{name}}}": closing})

    def _make_global(self, command: Token) -> None:
        self._global = self.stream.peek().text in (*definitions.DEFINING_COMMANDS, r"\expandafter", r"\long")

    def _new_switch(self, command: Token) -> None:
        switch = spelled(self.stream.argument(command))
        for value in ("true", "false"):
            setting = Macro((*tokenize(r"\let"), command.retyped(switch), *tokenize(rf"\if{value}")))
            self.assign({f"\\{switch[3:]}{value}": setting})
        self.push(command, [command.retyped(f"\\{switch[3:]}false")])

    # Expansion

    def _named(self, command: Token) -> None:
        name = "".join(t.text for t in self.expanded(self.stream.delimited(command, (r"\endcsname",))))
        self.push(command, [command.retyped(f"\\{name}")])

    def _expand_after(self, command: Token) -> None:
        waiting = [self.stream.pop()] if self.stream else []
        while self.stream.peek().text == r"\expandafter" and len(self.stream) > 1:
            self.stream.pop()
            waiting.append(self.stream.pop())
        text = self.stream.peek().text
        if text in self.macros:
            self.expand(self.stream.pop())
        elif text in (r"\csname", r"\else", r"\fi"):
            _PRIMITIVES[text](self, self.stream.pop())
        self.stream.push(waiting)

    def _for_each(self, command: Token) -> None:
        r"""The loops by which preambles define \cA to \cZ. Those of pictures are left alone."""
        stream = self.stream
        if command.text == r"\foreach" and [stream.peek(n).text for n in (1, 2, 3)] != ["i", "n", "{"]:
            return
        letter = stream.argument(command)
        stream.delimited(command, ("i", "n") if command.text == r"\foreach" else (":", "="))
        given = (
            stream.argument(command) if command.text == r"\foreach" else stream.delimited(command, (r"\do",))
        )
        if stream.peek().text != "{":
            return
        body, listed = stream.argument(command), "".join(token.text for token in given).strip("{}")
        if found := _RANGE.fullmatch(listed):
            listed = ",".join(map(chr, range(ord(found[1]), ord(found[2]) + 1)))
        if not any(token.text in definitions.DEFINING_COMMANDS for token in body):
            self.push(command, body)
            return
        items = listed if command.text == r"\@tfor" else listed.split(",")
        rounds = [t for item in items for t in (*tokenize(rf"\def{spelled(letter)}{{{item}}}"), *body)]
        self.push(command, [token._replace(start=command.start) for token in rounds])

    # Conditionals

    def _is_conditional(self, text: str) -> bool:
        if macro := self.macros.get(text):
            return len(macro.body) == 1 and macro.body[0].text in PRIMITIVE_TESTS
        return text.startswith(r"\if") and not _NO_CONDITIONAL.fullmatch(text)

    def _skip_branch(self, command: Token, ends: tuple[str, ...]) -> str:
        depth = 0
        while self.stream:
            token = self.stream.pop()
            if not depth and token.text in ends:
                self.skipped.append(range(command.start, token.start))
                return token.text
            if token.text == r"\newif" and self.stream:
                self.stream.pop()
            depth += self._is_conditional(token.text) - (token.text == r"\fi")
        self.skipped.append(range(command.start, sys.maxsize))
        raise UnclosedConditionalError(f"{command.text} is never closed", command.start)

    def _conditional(self, command: Token) -> None:
        outcome = PRIMITIVE_TESTS[command.text](self, command)
        if outcome is not False or self._skip_branch(command, (r"\else", r"\fi")) == r"\else":
            self._both_branches.append(outcome is None)
        self._unless_known(command, outcome)

    def _unless_known(self, command: Token, outcome: bool | None) -> None:
        """Both branches of an undecided test are read, which would make nonsense of a formula."""
        if outcome is None and self.in_math:
            self.push(command, [command.retyped(r"\undecided")])

    def _else(self, command: Token) -> None:
        if self._both_branches and not self._both_branches[-1]:
            self._both_branches.pop()
            self._skip_branch(command, (r"\fi",))

    def _fi(self, command: Token) -> None:
        del self._both_branches[-1:]

    def _branching(self, command: Token) -> None:
        outcome = BRANCHING_TESTS[command.text](self, command)
        yes, no = self.stream.argument(command), self.stream.argument(command)
        self.push(command, yes + no if outcome is None else yes if outcome else no)
        self._unless_known(command, outcome)

    def _look_ahead(self, command: Token) -> None:
        wanted = "*" if command.text == r"\@ifstar" else spelled(self.stream.argument(command))
        yes, no = self.stream.argument(command), self.stream.argument(command)
        found = self.stream.peek().text == {r"\bgroup": "{"}.get(wanted, wanted)
        if found and command.text == r"\@ifstar":
            self.stream.pop()
        self.push(command, yes if found else no)


_PRIMITIVES: dict[str, Callable[[Expander, Token], None]] = {
    **dict.fromkeys(definitions.DEFINING_COMMANDS, Expander._define),
    **dict.fromkeys(PRIMITIVE_TESTS, Expander._conditional),
    **dict.fromkeys(BRANCHING_TESTS, Expander._branching),
    **dict.fromkeys(
        (r"\newenvironment", r"\renewenvironment", r"\NewEnviron", r"\RenewEnviron",
         r"\NewDocumentEnvironment", r"\RenewDocumentEnvironment", r"\DeclareDocumentEnvironment"),
        Expander._define_environment,
    ),
    **dict.fromkeys((r"\@ifstar", r"\@ifnextchar"), Expander._look_ahead),
    **dict.fromkeys((r"\foreach", r"\@for", r"\@tfor"), Expander._for_each),
    r"\global": Expander._make_global,
    r"\newif": Expander._new_switch,
    r"\csname": Expander._named,
    r"\expandafter": Expander._expand_after,
    r"\else": Expander._else,
    r"\fi": Expander._fi,
}  # fmt: skip


@cache
def _defined_by(source: str) -> Macros:
    stream, macros = Stream(tokenize(source)), Macros()
    while stream:
        definitions.define(stream.pop(), stream, macros)
    return macros


def package_macros(name: str) -> Macros:
    """What a well-known package defines. LaTeX itself has the empty name."""
    return _defined_by(PACKAGES.get(name, "")) | ({} if name else _defined_by(FIXED))


@cache
def _fixed_names() -> frozenset[str]:
    """Commands that keep their meaning, however a style makes them look."""
    names = r"left right par item label ref eqref cite tag qed ensuremath input include begin end \ [ ] ( )"
    return frozenset(
        {*_defined_by(FIXED), *_PRIMITIVES, *SECTIONS, *TEXT_FONTS, *(f"\\{name}" for name in names.split())}
    )
