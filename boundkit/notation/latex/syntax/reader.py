"""Sums and products, and how far each function, slash and big operator reaches within them."""

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from boundkit.kernel.language import terms
from boundkit.kernel.language.claims import MAX_DEPTH, MAX_DIGITS
from boundkit.kernel.language.terms import Term
from boundkit.notation.latex.syntax import binders, calculus, clauses, dots, functions, means, symbols, tables
from boundkit.notation.latex.syntax.nodes import END, ENDS_OPERAND, LAYOUT, STARTS_OPERAND, Node, has
from boundkit.notation.latex.tokens import LatexError
from boundkit.notation.phrases import BLANK

_BREAKS = {
    "row": "the next row may continue this product or start another formula",
    "gap": "what follows the space may be a factor or a remark",
    "tab": "what follows the & may be a factor or another column",
}
_TOO_DEEP = f"the formula is more than {MAX_DEPTH} operations deep"
_SLASH = r"this may be above or below the slash; use brackets or \frac"
_integer = lru_cache(maxsize=256)(lambda digits: terms.number(int(digits)))
_OPERATOR_KINDS = ("function", "big", "integral", "mean", "del")


class Factor(NamedTuple):
    op: str  # what joins it to the one before; empty where they stand side by side
    value: Term
    node: Node


class Reader:
    """What is kept from one part of a formula to the next."""

    def __init__(self, *, strict: bool = False) -> None:
        self.strict = strict  # it refuses all that has two readings
        self.places: dict[Term, int] = {}  # where each operand first stands, if it is strict
        self.followed: set[Term] = set()  # and those that another follows with no sign between
        self.depth = 0
        self.bound: list[str] = []  # by the binders round the place that is being read
        self.free: set[str] = set()  # the letters that have stood outside any binder of theirs
        self.guessed: LatexError | None = None

    def side(self, nodes: list[Node], *, is_set: bool) -> tuple[Term, LatexError | None]:
        self.bound, self.guessed, self.depth = [], None, 0
        phrase = clauses.read_side(self, nodes, is_set=is_set)
        if phrase.depth > MAX_DEPTH:
            raise nodes[0].error(_TOO_DEEP)
        return phrase, self.guessed

    def guess(self, node: Node, why: str) -> None:
        """The reading that is taken is likely, but not certain."""
        self.presume(node, why)
        self.guessed = self.guessed or node.error(why)

    def presume(self, node: Node, why: str) -> None:
        """Authors all but always mean the reading that is taken, though the notation allows another."""
        if self.strict:
            raise node.error(why)

    def expression(self, nodes: list[Node], beside: Node, *, is_set: bool = False) -> Term:
        """It has no relation and no comma. `beside` is where to point if it is empty."""
        if len(nodes) == 1 and not self.strict and (plain := self._plain(nodes[0])):
            return plain
        if has(nodes, "row", "tab", "gap"):
            nodes = self._unbroken(nodes)
        if not nodes:
            raise beside.error("a term is missing")
        if len(nodes) == 1 and nodes[0].text in ("dot", "*"):
            return BLANK
        if is_set and _is_hyphenated(nodes):
            return Term("subscript", self.letter(nodes[2].text), self.letter(nodes[0].text))  # j-nodes
        is_joined = has(nodes, "join")
        run = Run(self, nodes, is_set=is_set or is_joined)
        value = run.joined() if is_joined else run.sum() if nodes[1:] else run.operand()
        if run.next is not END:
            raise run.unexpected()
        return value

    def _plain(self, node: Node) -> Term | None:
        """A letter or a numeral with nothing on it. Most scripts are one."""
        if node.scripts or node.guess or node.kind not in ("name", "number"):
            return None
        return _numeral(node) if node.kind == "number" else self.letter(node.text)

    def letter(self, name: str, *, is_family: bool = False) -> Term:
        if name not in self.bound and not is_family:  # w_t is not w
            self.free.add(name)
        return terms.variable(name)

    def _unbroken(self, nodes: list[Node]) -> list[Node]:
        kept: list[Node] = []
        layout = None
        for node in nodes:
            if node.kind in LAYOUT:
                layout = layout if layout and layout.kind == "row" else node
                continue
            if layout and kept and kept[-1].kind in ENDS_OPERAND and node.kind in STARTS_OPERAND:
                if layout.kind != "row" or node.kind not in ("bracket", "pair", *_OPERATOR_KINDS):
                    raise layout.error(_BREAKS[layout.kind])
                self.guess(layout, _BREAKS[layout.kind])
            # A sign at the end of a row is often repeated at the start of the next.
            if layout and kept and node.kind in ("sign", "times") and kept[-1].text == node.text:
                self.guess(node, f"{node.tex} stands on both sides of a break")
            else:
                kept.append(node)
            layout = None
        return kept


class Run:
    """The nodes of one expression, read from the left."""

    def __init__(self, reader: Reader, nodes: list[Node], *, is_set: bool = False) -> None:
        self.reader, self.nodes, self.is_set = reader, nodes, is_set
        self.place = 0
        self._terms: dict[int, tuple[Term, int]] = {}  # a binder looks ahead, which must not compound

    @property
    def next(self) -> Node:
        return self.nodes[self.place] if self.place < len(self.nodes) else END

    @property
    def second(self) -> Node:
        return self.nodes[self.place + 1] if self.place + 1 < len(self.nodes) else END

    def pop(self) -> Node:
        node = self.next
        self.place += 1
        if node.guess:
            self.reader.guess(node, node.guess)
        if node.slip:
            self.reader.presume(node, node.slip)
        return node

    def unexpected(self) -> LatexError:
        node = self.next
        if node is END:
            return self.nodes[-1].error("a term is missing")
        if node.kind == "prose":
            return node.error(f"the text {node.text!r} stands in the formula")
        return node.error(node.text if node.kind == "unread" else f"{node.tex} is not expected here")

    def joined(self) -> Term:
        """Unions and the like. Where two such signs meet, nothing says which binds first."""
        parts, signs = [self.sum()], list[Node]()
        while self.next.kind == "join" and not self.next.scripts:
            signs.append(self.pop())
            parts.append(self.sum())
        if len({sign.text for sign in signs}) == 1 and signs[0].text != r"\setminus":
            return dots.filled(self.reader, signs[0].text, parts, signs[0])
        value = parts[0]
        for sign, part in zip(signs, parts[1:], strict=True):
            if sign.text != signs[0].text:
                self.reader.guess(sign, f"{sign.tex} may bind before or after {signs[0].tex}; use brackets")
            value = Term(sign.text, value, part)
        return value

    def sum(self) -> Term:
        first, parts = self.next, [self.term()]
        while self.next.kind == "sign":
            parts.append(self.term())
        return dots.filled(self.reader, "+", parts, first) if parts[1:] else parts[0]

    def term(self) -> Term:
        """With its signs."""
        start = self.place
        if start not in self._terms:
            signs = []
            while self.next.kind == "sign" and not self.next.scripts:
                signs.append(self.pop().text)
            factors = self.factors()
            if signs or factors[1:]:
                self._check_braces(factors, negated="-" in signs)
            if signs == ["-"] and start == 0 and factors[0].value.op == "number":
                factors[0], signs = factors[0]._replace(value=-factors[0].value), []
            value = self.product(factors)
            for sign in reversed(signs):
                value = value if sign == "+" else negated(value) if sign == "-" else Term(sign, value)
            self._terms[start] = value, self.place
        value, self.place = self._terms[start]
        return value

    def _check_braces(self, factors: list[Factor], *, negated: bool) -> None:
        """Braces group for the author but not on the page, so 2{a+b} has two readings."""
        for op, value, node in factors if negated or factors[1:] else ():
            if node.kind == "group" and value.op == "+" and op != "/":
                raise node.parts[0][0].error(
                    "braces do not show on the page, so this has two readings; use brackets"
                )

    def factors(self, until: Callable[[Node], bool] = lambda _: False) -> list[Factor]:
        """Up to the next sign, or the next node at which `until` says to stop."""
        found = [Factor("", *self._signed_operand())]
        while True:
            node = self.next
            if node.kind == "at":
                found = [Factor("", calculus.evaluated(self, self.product(found), self.pop()), found[0].node)]
            elif node.kind == "times" and not node.scripts and not until(self.second):
                self.pop()
                found.append(Factor(node.text, *self._signed_operand()))
                if node.text == "/" and symbols.may_be_product(found[-1].value):
                    self.reader.guess(self.nodes[self.place - 1], _SLASH)
            elif node.kind in STARTS_OPERAND and not until(node):
                self._add_neighbour(found, node)
            else:
                return found

    def _signed_operand(self) -> tuple[Term, Node]:
        node = self.next
        if node.text != "-" or node.kind != "sign":
            return self.operand(), node
        self.pop()
        node = self.next
        return negated(self.operand()), node

    def _add_neighbour(self, found: list[Factor], node: Node) -> None:
        last = found[-1]
        if last.node.kind == "number" and not last.node.scripts:
            if node.kind == "number" and not node.scripts:
                raise node.error(r"two numbers stand side by side; write \cdot between them")
            if node.text == "frac" and all([x.kind for x in part] == ["number"] for part in node.parts):
                raise node.error(r"this may be a mixed number or a product; write + or \cdot")
        if node.kind == "unknown" and (self.second.kind in STARTS_OPERAND or self.second.text == "-"):
            raise node.error(f"{node.text} is not known, and may be a relation or an operator")
        value = self.operand()
        if self.reader.strict:
            self.reader.followed.add(last.value)
        if last.op != "/" or value is dots.DOTS:
            found.append(Factor("", value, node))
            return
        is_fraction = len(found) == 2 and found[0].value.op == last.value.op == "number"
        is_small = node.kind in ("name", "root") and last.node.kind in ("number", "name")
        is_tight = not node.spaced or last.node.tex[1:].isalpha()  # a command needs a space after it
        if is_small and (is_tight or (last.node.kind == "number" and not is_fraction)):
            found[-1] = last._replace(value=terms.multiply(last.value, value))
        elif node.kind in _OPERATOR_KINDS[1:] or (is_fraction and not node.opens("(") and not is_small):
            found.append(Factor("", value, node))
        else:
            raise node.error(_SLASH)
        self.reader.guess(node, _SLASH)

    def product(self, factors: list[Factor]) -> Term:
        if len(factors) == 1:
            return factors[0].value
        if dots.DOTS in [factor.value for factor in factors]:
            return dots.product(self.reader, factors)
        runs: list[tuple[str, list[Term]]] = []
        for op, value, _ in factors:
            if op == "/":
                runs[-1] = runs[-1][0], [Term("/", _side_by_side(runs[-1][1]), value)]
            elif op in ("", "*") and runs:
                runs[-1][1].append(value)
            else:
                runs.append((op, [value]))
        whole = _side_by_side(runs[0][1])
        for op, run in runs[1:]:
            is_longer = op == whole.op and op != "dot"
            whole = Term(op, *(whole.args if is_longer else [whole]), _side_by_side(run))
        return whole

    def operand(self) -> Term:
        """The next node, with those that it takes as arguments."""
        kind = self.next.kind
        if kind not in STARTS_OPERAND or kind in ("unread", "open"):
            raise self.unexpected()
        node, reader = self.pop(), self.reader
        reader.depth += 1
        if reader.depth > MAX_DEPTH:
            raise node.error(_TOO_DEEP)
        value = self._starting_with(node)
        reader.depth -= 1
        if reader.strict:
            reader.places.setdefault(value, node.start)
        return value

    def _starting_with(self, node: Node) -> Term:
        if node.text == "1" and (indicator := means.read_indicator(self, node)):
            return indicator
        if read := _WITH_ARGUMENTS.get(node.kind):
            return read(self, node)
        if node.kind == "pair" and (derivative := calculus.read_derivative(self, node)):
            return derivative
        if node.kind == "bracket":
            return symbols.applied(self, clauses.read_bracket(self, node), node)
        value = symbols.scripted(self.reader, self._atom(node), node)
        if value.op == "subscript" and value.args[0].op == "sqrt" and value.args[0].args[0].op == "variable":
            value = Term("sqrt", Term("subscript", *value.args[0].args, *value.args[1:]))  # \sqrt{d}_i
        return symbols.applied(self, value, node)

    def _atom(self, node: Node) -> Term:
        if node.kind == "number":
            return _numeral(node)
        if node.kind == "dots":
            self.reader.presume(node, "dots leave terms to be guessed")
        if node.kind == "table":
            return tables.read_table(self.reader, node)
        parts = [clauses.read_part(self.reader, part, node) for part in node.parts]
        if node.text == "frac":
            return Term("/", *parts)
        if node.kind == "root" and parts[1:]:
            return Term("**", parts[0], Term("/", terms.ONE, parts[1]))
        if (
            node.kind == "group"
            and node.scripts
            and parts[0].op in ("+", "*", "neg", "/")
            and node.parts[0][1:]
        ):
            self.reader.guess(node, "braces do not show on the page, so this has two readings; use brackets")
        return symbols.enclosed(parts[0], node) if node.kind == "group" else Term(node.text, *parts)


def _is_hyphenated(nodes: list[Node]) -> bool:
    is_plain = len(nodes) == 3 and not any(node.scripts or node.spaced for node in nodes[1:])
    return is_plain and not nodes[0].scripts and nodes[1].text == "-" and nodes[2].tex.startswith(r"\text")


def negated(value: Term) -> Term:
    return -value if value.op == "number" else Term("neg", value)


def _side_by_side(values: list[Term]) -> Term:
    return Term("*", *values) if values[1:] else values[0]


def _numeral(node: Node) -> Term:
    if len(node.text) > MAX_DIGITS:
        raise node.error(f"a number may have {MAX_DIGITS} digits")
    if "." not in node.text:
        return _integer(node.text)
    return Term("decimal", terms.number(Fraction(node.text)), terms.number(len(node.text.partition(".")[2])))


def _prefixed(run: Run, node: Node) -> Term:
    run.is_set |= node.text == "Size"
    return Term(node.text, run.operand())


_WITH_ARGUMENTS = {
    **dict.fromkeys(("name", "word", "unknown"), symbols.read_symbol),
    "function": functions.read_function,
    "big": binders.read_binder,
    "integral": calculus.read_integral,
    "del": calculus.read_del,
    "mean": means.read_mean,
    "prefix": _prefixed,
}
