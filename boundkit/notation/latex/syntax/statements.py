"""Splits a display into its statements, each a chain of sides and relations, and the text between them."""

import re
from dataclasses import dataclass, field, replace
from itertools import takewhile

from boundkit.notation.latex.syntax.nodes import (
    END,
    ENDS_OPERAND,
    LAYOUT,
    LETTERS,
    OPERATORS,
    STARTS_OPERAND,
    Node,
    everything_in,
    has,
    without_layout,
)

from boundkit.notation.latex.syntax.vocabulary import CONNECTIVES, UNITS

TEXT = ("prose", "arrow")
PUNCTUATION = ("comma", "stop", "semicolon", "colon")
_INTRODUCING = ("for", "there", "where", "if", "when", "with", "given", "all", "every", "any", "some", "each")
_TAG = re.compile(r"\(\s*([0-9.]+|[ivx]+|[a-eIV]+|\*+|\\(star|ast|dagger))\s*\)")
type Row = list[Node]


@dataclass(eq=False)
class Step:
    """A relation, and what its row says of it."""

    node: Node
    labels: list[str] = field(default_factory=list)
    reason: list[Statement | Node] = field(default_factory=list)


@dataclass(eq=False)
class Statement:
    """`sides[0] steps[0] sides[1] ...`; a first side that is empty continues an earlier chain."""

    starts_row: bool
    sides: list[list[Node]] = field(default_factory=lambda: [[]])
    steps: list[Step] = field(default_factory=list)

    @property
    def is_complete(self) -> bool:
        return next((x.kind for x in reversed(self.sides[-1]) if x.kind not in LAYOUT), "") in _ENDINGS


_ENDINGS = ENDS_OPERAND | {"at"}


def statements_of(nodes: list[Node]) -> list[Statement | Node]:
    while len(nodes) == 1 and nodes[0].kind == "group" and not nodes[0].scripts:
        nodes = nodes[0].parts[0]
    rows: list[Row] = [[]]
    for node in nodes:
        if node.kind == "row":
            rows.append([])
        rows[-1].append(node)
    splitter = _Splitter()
    for row in _by_columns(rows):
        splitter.add_row(row)
    for step in splitter.steps:
        step.labels += [node.text for node in nodes if node.kind == "label" and node.side == "all"]
    return splitter.items


def _by_columns(rows: list[Row]) -> list[Row]:
    """Where chains run down an align side by side, the rows of the first and then those of the others."""
    if len(rows) == 1:
        return rows
    cuts = [[place for place, node in enumerate(row) if node.kind == "tab"][1:3] for row in rows]
    seconds = [
        row[cut[0] + 1 : cut[1]]
        for row, cut in zip(rows, cuts, strict=True)
        if len(cut) == 2 and has(row[cut[1] + 1 : cut[1] + 2], "relation")
    ]
    if not (seconds and seconds[0] and not all(seconds)):
        return rows
    first = [row[: cut[0]] if cut else row for row, cut in zip(rows, cuts, strict=True)]
    return first + _by_columns([row[cut[0] + 1 :] for row, cut in zip(rows, cuts, strict=True) if cut])


def with_text_marked(row: Row, *, continues: bool = False) -> Row:
    """Each `word` becomes a name or prose, and the brackets round a remark become prose too."""
    if not has(row, "word", "prose", *LAYOUT):
        return row
    out: Row = []
    last, is_apart, quantifier = END, False, -1
    for place, node in enumerate(row):
        if node.kind in LAYOUT:
            out.append(node)
            is_apart = True
            continue
        is_due = last.kind not in (*_ENDINGS, *TEXT, *PUNCTUATION, "end") or (continues and last is END)
        if node.kind == "word":
            after = next((x for x in row[place + 1 :] if x.kind not in LAYOUT), END)
            node = _as_name_or_prose(node, last, after, is_due=is_due, is_apart=is_apart)
        elif (
            node.kind == "prose"
            and last.kind in ("sign", "relation")
            and _is_placeholder(node, row[place + 1 :])
        ):
            node = replace(node, kind="name", text=rf"\text{{{node.text}}}", guess="text stands for a term")
        if quantifier >= 0 and not is_apart and last.kind in _ENDINGS and node.kind in STARTS_OPERAND:
            if node.room or (place == quantifier + 2 and node.kind != "bracket"):  # \forall x \; f(x) > 0
                out.append(Node("gap", "", node.start))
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
    said, follows = word.text.partition("{")[2][:-1], last.kind in _ENDINGS
    is_applied = after.opens("(", "[", r"\{") and not (word.side or (after.spaced and " " in said))
    is_used = after.kind in OPERATORS and (not follows or after.text != "-")
    if is_due or word.scripts or is_applied or is_used:
        return replace(word, kind="name")
    if follows and not (word.side or is_apart or word.room > 1 or " " in said or said in UNITS):
        return replace(word, kind="name", guess=f"{said} may be a factor or a remark")
    return replace(word, kind="prose", text=said)


def _is_placeholder(prose: Node, rest: Row) -> bool:
    r"""As in a + \text{(small terms)}."""
    following = rest[0] if rest else END
    is_said = prose.text.lower().lstrip("(").partition(" ")[0] in ("", "there", *CONNECTIVES)
    return not is_said and following.kind in ("end", "sign", "relation", *PUNCTUATION)


def _is_remark(bracket: Node, *, is_apart: bool) -> bool:
    inside = bracket.parts[0]
    if is_apart:
        return has(with_text_marked(inside), "prose", "relation") or bool(_TAG.fullmatch(bracket.tex))
    return bool(inside) and inside[0].kind == "prose" and inside[0].text not in ("for all", "there is")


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


def _inner_marks(row: Row) -> set[Node]:
    r"""The punctuation that does not end a statement: of lists, and of `f : X \to Y`."""
    found: set[Node] = set()
    start, introduced = 0, False
    for place, node in enumerate([*row, END]):
        if node.kind == "colon" and _is_signature(row, start, place):
            found.add(node)
        elif node is END or (node.kind in (*TEXT, *PUNCTUATION) and node.kind != "comma"):
            found |= listing_commas(row[start:place], introduced=introduced)
            start, introduced = place + 1, not set(node.text.lower().split()).isdisjoint(_INTRODUCING)
    return found


def _is_signature(row: Row, start: int, colon: int) -> bool:
    rest = takewhile(lambda node: node.kind not in (*TEXT, *PUNCTUATION), row[colon + 1 :])
    signs = [node.text for node in rest if node.kind == "relation"]
    return signs in ([r"\to"], [r"\mapsto"]) and colon > start and row[colon - 1].kind in ENDS_OPERAND


class _Splitter:
    def __init__(self) -> None:
        self.items: list[Statement | Node] = []
        self.steps: list[Step] = []
        self.current: Statement | None = None
        self.main: Statement | None = None  # the one that a later row may carry on
        self.main_indented = False
        self.pending: list[Statement | Node] = []  # said between two rows of a chain
        self.has_skipped = False  # the last row was only dots
        self.row_end = 0  # how many items there were when the last row of `main` ended

    def add_row(self, whole: Row) -> None:
        notes = [node for node in whole if node.kind in ("label", "tag")]
        is_due = self.current is not None and not self.current.is_complete
        row = with_text_marked([node for node in whole if node not in notes], continues=is_due)
        count = len(self.steps)
        content = without_layout(row)
        if content and all(node.kind == "dots" for node in content) and not is_due:
            self.items.append(replace(content[0], kind="prose"))
            self.current, self.has_skipped = None, True
        elif content:
            self._add(row, content[0])
            self.has_skipped = False
        said = [x for note in notes if note.kind == "tag" for x in statements_of(note.parts[0])]
        for step in self.steps[count:] or self.steps[-1:]:
            step.labels += [note.text for note in notes if note.kind == "label" and not note.side]
        if said:
            own = self.main.steps if self.main else []
            (own[-1].reason if own else self.items).extend(said)

    def _add(self, row: Row, first: Node) -> None:
        indented = any(node.kind != "row" for node in takewhile(lambda node: node.kind in LAYOUT, row))
        resumes = self._continues(row, first, indented)
        if resumes:
            self._resume(first)
        else:
            self.current = None
        inner = _inner_marks(row) if has(row, "comma", "colon") else ()
        tabs, is_signature, is_first, last = 0, False, not resumes, END
        for place, node in enumerate(row):
            tabs += node.kind == "tab"
            if node.kind in TEXT or (node.kind in PUNCTUATION and node not in inner):
                self.items.append(node)
                self.current, is_signature = None, False
            elif node.kind not in LAYOUT or self.current is not None:
                if (
                    (last.kind in LAYOUT or node.room > 3)
                    and node is not first
                    and self._starts_anew(row, place)
                ):
                    self.current = None
                if self.current is None:
                    self.current = Statement(starts_row=is_first)
                    self.items.append(self.current)
                is_signature |= node.kind == "colon"
                is_aligned = node.kind == "relation" and last.kind == "tab" and tabs == 1
                is_aside = first.kind == "prose" and indented and self.main is not None
                if (is_first and not is_aside) or is_aligned:
                    self.main, self.main_indented = self.current, indented
                is_first = False
                self._extend(self.current, node, is_sign=node.kind == "relation" and not is_signature)
            last = node
        if resumes or first.kind not in TEXT or has(row, "tab"):
            self.row_end = len(self.items)
        if resumes and self.main and self.main.steps:
            after = self.items[self.items.index(self.main) + 1 :]
            if after and _is_reason(after[0]):
                self.main.steps[-1].reason += after
                del self.items[-len(after) :]

    def _extend(self, statement: Statement, node: Node, *, is_sign: bool) -> None:
        if is_sign:
            statement.steps.append(Step(node, reason=self.pending))
            statement.sides.append([])
            self.steps.append(statement.steps[-1])
            self.pending = []
        elif statement.sides[-1] or node.kind not in LAYOUT:
            if self.has_skipped and len(statement.steps) > 1:
                node.guess = "steps have been left out before this one"
            statement.sides[-1].append(node)

    def _starts_anew(self, row: Row, place: int) -> bool:
        """After a space. What has no relation stays in the side, whose reader then refuses the join."""
        node, current = row[place], self.current
        if (
            current is None
            or not current.is_complete
            or not (node.kind in STARTS_OPERAND or node.text == "-")
        ):
            return False
        rest = list(takewhile(lambda x: x.kind not in (*TEXT, "stop", "semicolon"), row[place:]))
        if row[place - 1].kind not in LAYOUT or node.text == "-":
            return bool(current.steps) and has(rest, "relation") and row[place - 1].kind != "tab"
        is_column = sum(x.kind == "tab" for x in row[:place]) > 1
        return has(rest, "relation") or is_column or not current.steps or len(rest) < len(row) - place - 1

    def _continues(self, row: Row, first: Node, indented: bool) -> bool:
        """Whether a row carries on the main statement. In doubt it does, and the reader refuses the join."""
        if self.main is None or first.kind in TEXT:
            return False
        if first.kind in OPERATORS and first.text != "-":
            return True
        is_current = self.current is self.main
        if is_current and not self.main.is_complete:
            return True
        kinds = [node.kind for node in takewhile(lambda node: node.kind not in TEXT + PUNCTUATION, row)]
        if "relation" not in kinds and "tab" in kinds and not indented and self.main.steps:
            return False
        if "relation" not in kinds or not self.main.steps:
            return is_current or first.text == "-"
        if not is_current and first.text != "-":
            return False
        if indented and not self.main_indented:
            return True
        if first.text == "-" and (indented or "tab" not in kinds) and is_current:
            row.insert(
                1, Node("unread", "this row may continue the one before or start a formula", first.start)
            )
            return True
        return False

    def _resume(self, first: Node) -> None:
        assert self.main is not None
        main = self.current = self.main
        if main.steps and not main.sides[-1] and first.text == main.steps[-1].node.text:  # a = b = \\ = c
            del main.steps[-1], main.sides[-1]
        place = self.items.index(main) + 1
        end = max(place, self.row_end) if first.kind == "relation" else len(self.items)
        if main.steps:
            main.steps[-1].reason += self.items[place:end]
        self.pending = self.items[end if main.steps else place :]
        if first.kind == "relation" or main.steps:
            del self.items[place:]
        else:
            self.pending = []


def _is_reason(item: Statement | Node) -> bool:
    """Beside the last row of a chain, a condition or a clause may bear on all of it."""
    if isinstance(item, Statement) or item.kind != "prose":
        return False
    return item.text.lower().partition(" ")[0] not in (*_INTRODUCING, "and", "or", "as", "s.t.", "subject")
