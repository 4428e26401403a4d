"""Pairs brackets and bars. A bar that has no partner stands between two things, as in p(x | y)."""

from dataclasses import replace
from itertools import pairwise

from boundkit.notation.latex.syntax.nodes import END, ENDS_OPERAND, LAYOUT, STARTS_OPERAND, Node, has, typed
from boundkit.notation.latex.syntax.vocabulary import PARTNERS

MAX_NESTING = 50
TOO_DEEP = f"the formula is nested more than {MAX_NESTING} deep"

_MAX_TRIES = 2000
_NEVER_IN_BARS = ("relation", "comma", "arrow", "semicolon")
type _Move = tuple[str, str, int]  # open, close or middle; the bar; and the number of nodes that spell it


def nested(nodes: list[Node]) -> list[Node]:
    if not has(nodes, "open", "close", "bar", "comma"):
        return nodes
    out: list[Node] = []
    waiting: list[int] = []
    for node, following in zip(nodes, [*nodes[1:], END], strict=True):
        if node.text == ")" and node.kind == "close" and _is_idle(out, waiting, node, following):
            out[-1] = replace(out[-1], slip="this ) closes nothing")
            continue
        if node.kind == "close" and waiting:
            opening, *inside = out[(place := waiting.pop()) :]
            out[place:] = [_bracket(opening, _with_bars(inside), node)]
            continue
        if node.kind == "relation" and waiting and out[-1].kind in ("row", "tab"):
            row = next((i for i in range(len(out) - 1, waiting[0], -1) if out[i].kind == "row"), 0)
            if row:  # brackets never hide the relation of a later row
                out[waiting[0] : row], waiting = [_unclosed(out[waiting[0] : row])], []
        if node.kind == "open":
            waiting.append(len(out))
            if len(waiting) > MAX_NESTING:
                raise node.error(TOO_DEEP)
        out.append(_unread(f"this {node.text} closes nothing", [node]) if node.kind == "close" else node)
    if waiting:
        out[waiting[0] :] = [_unclosed(out[waiting[0] :])]
    return _with_bars(out)


def _is_idle(out: list[Node], waiting: list[int], closing: Node, following: Node) -> bool:
    """Whether it is one too many, at the end of a product, where its partner could change nothing."""
    start = waiting[-1] + 1 if waiting else 0
    opening = out[start - 1].text if waiting else ""
    if opening == "(" or closing.scripts or following.text != PARTNERS.get(opening, "") or start == len(out):
        return False
    return len(out) - start == 1 and out[-1].kind in ENDS_OPERAND


def _unread(reason: str, nodes: list[Node]) -> Node:
    return Node("unread", reason, nodes[0].start, nodes[0].spaced, typed(nodes))


def _unclosed(nodes: list[Node]) -> Node:
    return _unread(f"this {nodes[0].text} is never closed", nodes)


def _bracket(opening: Node, inside: list[Node], closing: Node) -> Node:
    whole = [opening, *inside, closing]
    is_interval = opening.text + closing.text in ("(]", "[)") and any(x.kind == "comma" for x in inside)
    if PARTNERS.get(opening.text, opening.text) != closing.text and not is_interval:
        return _unread(f"this {opening.text} is closed by {closing.text}", whole)
    if opening.scripts:
        return _unread(f"this {opening.text} has a script", whole)
    return Node(
        "bracket", opening.text, opening.start, opening.spaced, typed(whole), [inside], closing.scripts,
        closing.text, room=opening.room, slip=opening.slip,
    )  # fmt: skip


def _with_bars(nodes: list[Node]) -> list[Node]:
    nodes = _with_angles(nodes)
    if not has(nodes, "bar"):
        return nodes
    out: list[Node] = []
    start = 0
    for place, node in enumerate([*nodes, END]):
        if node is END or node.kind in _NEVER_IN_BARS:
            out += [*_paired(nodes[start:place]), node]
            start = place + 1
    return out[:-1]


def _with_angles(nodes: list[Node]) -> list[Node]:
    """<u, v> is an inner product where one of the two signs lacks a side."""
    signs = [place for place, node in enumerate(nodes) if node.kind == "relation"]
    for first, last in reversed(list(pairwise(signs))):
        inside = nodes[first + 1 : last]
        if (nodes[first].tex, nodes[last].tex[:1]) != ("<", ">") or not has(inside, "comma"):
            continue
        before, after = nodes[first - 1] if first else END, nodes[last + 1] if nodes[last + 1 :] else END
        is_ended = (
            after.kind in ("end", "relation", "stop", "comma") or after.text == "+" or nodes[last].scripts
        )
        if is_ended or before.kind in ("relation", "sign", "times", "big", "end"):
            opening, closing = replace(nodes[first], text=r"\langle"), replace(nodes[last], text=r"\rangle")
            nodes = [*nodes[:first], _bracket(opening, _with_bars(inside), closing), *nodes[last + 1 :]]
    return nodes


def _paired(nodes: list[Node]) -> list[Node]:
    moves = _search(nodes, middles=0)
    if moves is None and (moves := _search(nodes, middles=1)) is None:
        return [_unread(f"this {x.text} has no partner", [x]) if x.kind == "bar" else x for x in nodes]
    out: list[Node] = []
    waiting: list[int] = []
    place, could_have_opened = 0, False
    while place < len(nodes):
        node, (move, text, width) = nodes[place], moves.get(place, ("", "", 1))
        place += width
        if move:
            node = replace(
                nodes[place - 1], text=text, tex=typed(nodes[place - width : place]), start=node.start
            )
        if move == "close":
            opening, *inside = out[(first := waiting.pop()) :]
            out[first:] = [_bracket(opening, inside, node)]
            following = nodes[place] if place < len(nodes) else END
            could_have_opened = not (node.side or node.scripts) and following.kind in STARTS_OPERAND
            continue
        if move == "open":
            waiting.append(len(out))
            if could_have_opened and text == "|" and out[-1].kind in ENDS_OPERAND:
                node.slip = r"these bars pair up in two ways; use \left| and \right|"
        elif move:
            node.kind = "at" if node.scripts else "given" if text == "|" else "versus"
        out.append(node)
    return out


def _search(nodes: list[Node], middles: int) -> dict[int, _Move] | None:
    """The first way to pair them, closing each as early as can be."""
    bars = [place for place, node in enumerate(nodes) if node.kind == "bar"]
    todo: list[tuple[int, tuple[str, ...], int, dict[int, _Move], str]] = [(0, (), middles, {}, "")]
    for _ in range(_MAX_TRIES + len(bars)):
        if not todo:
            break
        count, waiting, spare, moves, last = todo.pop()
        if count == len(bars):
            if not waiting:
                return moves
            continue
        place = bars[count]
        before = next((nodes[i] for i in range(place - 1, -1, -1) if nodes[i].kind not in LAYOUT), END)
        is_blank = before.text == "dot" and (place == 1 or nodes[place - 2].kind == "bar")
        ends = last == "close" if before.kind == "bar" else before.kind in ENDS_OPERAND or is_blank
        for text, width in _spellings(nodes, place):
            node, after = nodes[place + width - 1], [*nodes[place + width : place + width + 1], END][0]
            options = []
            if (ends and spare and not waiting) or (ends and node.script("_") and text == "|" and spare):
                options.append(("middle", waiting, spare - 1))
            if node.side != "close" and not node.scripts and after is not END:
                options.append(("open", (*waiting, text), spare))
            if node.side != "open" and ends and waiting[-1:] == (text,):
                options.append(("close", waiting[:-1], spare))
            todo += [
                (count + width, stack, left, moves | {place: (move, text, width)}, move)
                for move, stack, left in options
                if width == 1 or move != "open" or waiting[-1:] != ("|",) or not ends
            ]
    return None


def _spellings(nodes: list[Node], place: int) -> list[tuple[str, int]]:
    """Two single bars may be a double one, which is tried first."""
    first, second = [*nodes[place : place + 2], END][:2]
    is_double = second.kind == "bar" and first.text == second.text == "|" and not first.scripts
    return [(first.text, 1), *[(r"\|", 2)] * (is_double and first.side == second.side)]
