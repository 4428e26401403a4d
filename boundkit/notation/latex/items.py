"""One item of a product: an atom of the grammar with the scripts and marks that are attached to it."""

from dataclasses import dataclass, field
from typing import Any

import lark

from boundkit.notation.latex.spellings import is_named_as_written
from boundkit.notation.latex.tokens import LatexError

Node = Any  # a lark tree or token


def position(node: Node) -> int:
    while isinstance(node, lark.Tree):
        node = node.children[0]
    return int(node.start_pos)


def sole(node: Node, rule: str) -> Node | None:
    """The one `rule` that `node` consists of, if it is no more than that."""
    while isinstance(node, lark.Tree) and node.data != rule and len(node.children) == 1:
        node = node.children[0]
    return node if isinstance(node, lark.Tree) and node.data == rule else None


def sole_token(node: Node) -> lark.Token | None:
    while isinstance(node, lark.Tree) and len(node.children) == 1:
        node = node.children[0]
    return node if isinstance(node, lark.Token) else None


def is_several_terms(node: Node) -> bool:
    total = sole(node, "sum")
    return total is not None and len(total.children) > 1


def in_parentheses(node: Node) -> bool:
    bracket = sole(node, "bracket")
    return bracket is not None and bracket.children[0] == "("


@dataclass
class Item:
    atom: Node
    operator: str  # what joins it to the item before: "*", "/", or "" where they stand side by side
    negative: bool = False
    sub: Node | None = None
    power: Node | None = None
    ending: str = ""  # of its name: "prime", "star"
    suffixes: list[Node] = field(default_factory=list)  # exponents and the marks ! % +, in order

    @property
    def kind(self) -> str:
        return str(self.atom.data if isinstance(self.atom, lark.Tree) else self.atom.type)

    @property
    def opening(self) -> str:
        return str(self.atom.children[0]) if self.kind == "bracket" else ""

    @property
    def encloses_arguments(self) -> bool:
        return self.opening in ("(", "[", r"\{")

    def error(self, reason: str) -> LatexError:
        return LatexError(reason, position(self.atom))


def items_of(term: lark.Tree) -> list[Item]:
    items, operator, negative = [], "", False
    for child in term.children:
        if isinstance(child, lark.Tree):
            items.append(_item(child, operator, negative))
            operator, negative = "", False
        elif child in ("+", "-"):
            negative = child == "-"
        else:
            operator = str(child)
    return items


def _item(tree: Node, operator: str, negative: bool) -> Item:
    item = Item(tree.children[0], operator, negative)
    inner = sole(item.atom, "item") if item.kind == "group" else None
    if inner is not None:  # braces round one item, as in {x_i}^2
        braced = _item(inner, operator, negative)
        if len(tree.children) == 1 or not braced.suffixes:
            item = braced
    attached = iter(tree.children[1:])
    for mark in attached:
        if mark in ("prime", "star") or is_named_as_written(mark):
            item.ending += mark
        elif mark == "_" and item.sub is None:
            item.sub = next(attached)
        elif mark == "^" and item.power is None:
            item.power = next(attached)
            item.suffixes.append(item.power)
        elif mark in ("_", "^") or mark in item.suffixes:
            raise LatexError(f"a double {mark} is ambiguous; use brackets", position(mark))
        else:
            item.suffixes.append(mark)
    return item
