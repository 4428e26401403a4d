"""The tests that macros make. Each gives None where it cannot tell."""

import operator
import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from boundkit.notation.latex.macros import NO_VALUE, TRUE
from boundkit.notation.latex.tokens import Stream, Token, spelled

if TYPE_CHECKING:
    from boundkit.paper.tex.expansion import Expander

type Test = Callable[[Expander, Token], bool | None]

_ORDERS = {"<": operator.lt, "=": operator.eq, ">": operator.gt}
_COMPARISON = re.compile(r"(-?\d{1,9}) ?([<=>]) ?(-?\d{1,9})")
_UNDEFINED = (r"\undefined", r"\@undefined")


def _argument(tex: Expander, command: Token) -> str:
    return spelled(tex.stream.argument(command))


def _expanded_argument(tex: Expander, command: Token) -> str:
    return spelled(tex.expanded(tex.stream.argument(command)))


def _meaning(tex: Expander, text: str) -> object:
    macro = tex.macros.get(text)
    if macro is None:
        return text
    if len(macro.body) == 1 and macro.body[0].kind == "built-in":
        return macro.body[0].text
    return [token.text for token in macro.body], len(macro.parameters)


def _same_meaning(tex: Expander, command: Token) -> bool:
    texts = [tex.stream.pop().text for _ in range(min(2, len(tex.stream)))]
    if any(text in _UNDEFINED for text in texts):
        return not any(text in tex.macros for text in texts)
    return len(texts) == 2 and _meaning(tex, texts[0]) == _meaning(tex, texts[1])


def _same_character(tex: Expander, command: Token) -> bool:
    first, second = (getattr(tex.next(), "text", "") for _ in range(2))
    return first == second


def _compared(text: str) -> bool | None:
    found = _COMPARISON.fullmatch(text)
    return found and _ORDERS[found[2]](int(found[1]), int(found[3]))


def _numbers(tex: Expander, command: Token) -> bool | None:
    def number() -> str:
        if tex.stream.peek().text in tex.macros:
            return _expanded_argument(tex, command)
        return tex.stream.word(tex.stream.pop()).text if tex.stream.peek().text.isdigit() else ""

    left = number()
    sign = tex.stream.pop().text if tex.stream.peek().text in _ORDERS else ""
    return _compared(left + sign + number())


def _switch(tex: Expander, name: str) -> bool | None:
    return {r"\iftrue": True, r"\iffalse": False}.get(str(_meaning(tex, rf"\if{name}")))


def _if_then(tex: Expander, command: Token) -> bool | None:
    test = Stream(tex.stream.argument(command))
    negated = test.skip(r"\NOT") or test.skip(r"\not")
    if not test:
        return None
    head, parts = test.pop(), list[list[Token]]()
    while test.peek().text == "{":
        parts.append(test.argument(head))
    outcome: bool | None
    match head.text, parts:
        case r"\equal", [left, right] if not test:
            outcome = spelled(tex.expanded(left)) == spelled(tex.expanded(right))
        case r"\isempty", [part] if not test:
            outcome = not part
        case r"\isundefined", [part] if not test:
            outcome = spelled(part) not in tex.macros
        case r"\boolean", [part] if not test:
            outcome = _switch(tex, spelled(part))
        case _:
            outcome = _compared(spelled(tex.expanded([head, *(test.pop() for _ in range(len(test)))])))
    return None if outcome is None else outcome != negated


def _is_defined(tex: Expander, command: Token) -> bool:
    return _argument(tex, command) in tex.macros


# These are followed by their branches, with \else and \fi.
PRIMITIVE_TESTS: dict[str, Test] = {
    r"\iftrue": lambda tex, command: True,
    r"\iffalse": lambda tex, command: False,
    r"\ifmmode": lambda tex, command: tex.in_math,
    r"\ifx": _same_meaning,
    r"\if": _same_character,
    r"\ifnum": _numbers,
    r"\ifdefined": _is_defined,
}
# These take their two branches as arguments. What \@ifnextchar looks at comes after them.
BRANCHING_TESTS: dict[str, Test] = {
    r"\ifthenelse": _if_then,
    r"\IfNoValueTF": lambda tex, command: _argument(tex, command) == NO_VALUE,
    r"\IfBooleanTF": lambda tex, command: _argument(tex, command) == TRUE,
    r"\ifstrempty": lambda tex, command: not _argument(tex, command),
    r"\ifdefempty": lambda tex, command: not _expanded_argument(tex, command),
    r"\ifstrequal": lambda tex, command: _argument(tex, command) == _argument(tex, command),
    r"\ifbool": lambda tex, command: _switch(tex, _argument(tex, command)),
    r"\ifdef": _is_defined,
    r"\@ifundefined": lambda tex, command: "\\" + _expanded_argument(tex, command) not in tex.macros,
}
