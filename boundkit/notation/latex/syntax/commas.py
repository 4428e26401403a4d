"""Tells the punctuation inside a side from that between two formulas."""

from itertools import takewhile

from boundkit.notation.latex.syntax.nodes import (
    END,
    ENDS_OPERAND,
    LAYOUT,
    LETTERS,
    PUNCTUATION,
    TEXT,
    Node,
    everything_in,
    has,
    without_layout,
)
from boundkit.notation.latex.syntax.vocabulary import INTRODUCING


def listing_commas(nodes: list[Node], *, introduced: bool = False) -> set[Node]:
    r"""Those that join the members of one side, as in `a, b > 0` and `i = 1, \dots, n`."""
    commas = [node for node in nodes if node.kind == "comma"]
    items: list[list[Node]] = [[]]
    for node in nodes:
        items.append([]) if node.kind == "comma" else items[-1].append(node)
    related = [has(item, "relation") for item in items]
    found: set[Node] = set()
    for place, comma in enumerate(commas):
        left, right = without_layout(items[place]), without_layout(items[place + 1])
        if not (left and right):
            continue
        is_near = items[place + 1][0].kind not in LAYOUT
        ahead = next((i for i in range(place + 1, len(items)) if related[i]), None)
        is_trailing = any(related[: place + 1]) and (related[place] or commas[place - 1] in found)
        dotted = [i for i in range(place, ahead or len(items)) if has(items[i][-1:], "dots")]
        if related[place] and related[place + 1]:
            joins = is_near and _is_double_range(left, right)
        elif is_trailing and (
            ahead is None or (dotted and dotted[-1] + 1 < ahead) or left[-1].kind == "number" == right[0].kind
        ):
            joins = not related[place + 1] and (is_near or bool(dotted))
        elif related[place] or is_trailing:
            joins = False
        elif ahead is not None and introduced:
            claim = without_layout(items[ahead])
            is_used = any(x.text == left[0].text for x in everything_in(claim)) and not left[0].scripts
            joins = is_near and not is_used and claim[0].kind in LETTERS and has(claim[1:2], "relation")
        else:
            joins = is_near or ahead is None
        if joins:
            found.add(comma)
    return found


def _is_double_range(left: list[Node], right: list[Node]) -> bool:
    r"""1 \le i, j \le n."""
    kinds = [node.kind for node in (*left, *right[:2])]
    signs = {node.text for node in (*left, *right) if node.kind == "relation"}
    return kinds == ["number", "relation", "name", "name", "relation"] and signs <= {"<", "<="}


def inner_marks(row: list[Node]) -> set[Node]:
    r"""The punctuation that does not end a statement: of lists, and of `f : X \to Y`."""
    found: set[Node] = set()
    start, introduced = 0, False
    for place, node in enumerate([*row, END]):
        if node.kind == "colon" and _is_signature(row, start, place):
            found.add(node)
        elif node is END or (node.kind in (*TEXT, *PUNCTUATION) and node.kind != "comma"):
            found |= listing_commas(row[start:place], introduced=introduced)
            start, introduced = place + 1, not set(node.text.lower().split()).isdisjoint(INTRODUCING)
    return found


def _is_signature(row: list[Node], start: int, colon: int) -> bool:
    rest = takewhile(lambda node: node.kind not in (*TEXT, *PUNCTUATION), row[colon + 1 :])
    signs = [node.text for node in rest if node.kind == "relation"]
    return signs in ([r"\to"], [r"\mapsto"]) and colon > start and row[colon - 1].kind in ENDS_OPERAND
