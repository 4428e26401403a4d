"""Tells the words that are remarks on a formula from those that are names in it."""

import re
from dataclasses import replace

from boundkit.notation.latex.syntax.nodes import (
    END,
    ENDS_SIDE,
    LAYOUT,
    OPERATORS,
    PUNCTUATION,
    STARTS_OPERAND,
    TEXT,
    Node,
    has,
)
from boundkit.notation.latex.syntax.vocabulary import CONNECTIVES, UNITS

_TAG = re.compile(r"\(\s*([0-9.]+|[ivx]+|[a-eIV]+|\*+|\\(star|ast|dagger))\s*\)")


def with_text_marked(row: list[Node], *, continues: bool = False) -> list[Node]:
    """Each `word` becomes a name or prose, and the brackets round a remark become prose too."""
    if not has(row, "word", "prose", *LAYOUT):
        return row
    out: list[Node] = []
    last, is_apart, quantifier = END, False, -1
    for place, node in enumerate(row):
        if node.kind in LAYOUT:
            out.append(node)
            is_apart = True
            continue
        is_due = last.kind not in (*ENDS_SIDE, *TEXT, *PUNCTUATION, "end") or (continues and last is END)
        if node.kind == "word":
            after = next((x for x in row[place + 1 :] if x.kind not in LAYOUT), END)
            node = _as_name_or_prose(node, last, after, is_due=is_due, is_apart=is_apart)
        elif (
            node.kind == "prose"
            and last.kind in ("sign", "relation")
            and _is_placeholder(node, row[place + 1 :])
        ):
            node = replace(node, kind="name", text=rf"\text{{{node.text}}}", guess="text stands for a term")
        is_beside = not is_apart and last.kind in ENDS_SIDE and node.kind in STARTS_OPERAND
        if (
            quantifier >= 0
            and is_beside
            and (node.room or (place == quantifier + 2 and node.kind != "bracket"))
        ):
            out.append(Node("gap", "", node.start))  # \forall x \; f(x) > 0
            quantifier = -1
        if node.kind in (*TEXT, "colon") or is_apart:
            quantifier = place if node.tex in (r"\forall", r"\exists") else -1
        if (
            node.opens("(", "[")
            and not (is_due or node.scripts)
            and _is_remark(node, is_apart=is_apart or node.room > 3)
        ):
            marks = [Node("prose", text, node.start) for text in (node.text, node.side)]
            out += [marks[0], *with_text_marked(node.parts[0]), marks[1]]
        else:
            out.append(node)
        last, is_apart = out[-1], False
    return out


def _as_name_or_prose(word: Node, last: Node, after: Node, *, is_due: bool, is_apart: bool) -> Node:
    said, follows = word.text.partition("{")[2][:-1], last.kind in ENDS_SIDE
    is_applied = after.opens("(", "[", r"\{") and not (word.side or (after.spaced and " " in said))
    is_used = after.kind in OPERATORS and (not follows or after.text != "-")
    if is_due or word.scripts or is_applied or is_used:
        return replace(word, kind="name")
    if follows and not (word.side or is_apart or word.room > 1 or said in UNITS):
        return replace(word, kind="name", guess=f"{said} may be a factor or a remark")
    return replace(word, kind="prose", text=said)


def _is_placeholder(prose: Node, rest: list[Node]) -> bool:
    r"""As in a + \text{(small terms)}."""
    following = rest[0] if rest else END
    is_said = prose.text.lower().lstrip("(").partition(" ")[0] in ("", "there", *CONNECTIVES)
    return not is_said and following.kind in ("end", "sign", "relation", *PUNCTUATION)


def _is_remark(bracket: Node, *, is_apart: bool) -> bool:
    inside = bracket.parts[0]
    if is_apart:
        return has(with_text_marked(inside), "prose", "relation") or bool(_TAG.fullmatch(bracket.tex))
    is_said = has(inside[:1], "prose") and inside[0].text.partition(" ")[0].lower() in ("", *CONNECTIVES)
    return is_said and bracket.spaced and inside[0].tex != r"\forall"
