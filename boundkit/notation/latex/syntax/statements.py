"""Splits a display into its statements, each a chain of sides and relations, and the text between them."""

from dataclasses import dataclass, field, replace
from itertools import takewhile

from boundkit.notation.latex.syntax.commas import inner_marks
from boundkit.notation.latex.syntax.nodes import (
    END,
    ENDS_SIDE,
    LAYOUT,
    LETTERS,
    OPERATORS,
    PUNCTUATION,
    STARTS_OPERAND,
    TEXT,
    Node,
    has,
    without_layout,
)
from boundkit.notation.latex.syntax.remarks import with_text_marked
from boundkit.notation.latex.syntax.vocabulary import INTRODUCING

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
    def start(self) -> int:
        return (self.sides[0][0] if self.sides[0] else self.steps[0].node).start

    @property
    def is_complete(self) -> bool:
        return next((x.kind for x in reversed(self.sides[-1]) if x.kind not in LAYOUT), "") in ENDS_SIDE


def statements_of(nodes: list[Node]) -> list[Statement | Node]:
    while len(nodes) == 1 and nodes[0].kind == "group" and not nodes[0].scripts:
        nodes = nodes[0].parts[0]
    if len(nodes) == 1 and nodes[0].kind in LETTERS:
        return [Statement(starts_row=True, sides=[nodes])]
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
        resumes = self.main is not None and self._continues(self.main, row, first, indented)
        if resumes and self.main:
            self._resume(self.main, first)
        else:
            self.current = None
        inner = inner_marks(row) if has(row, "comma", "colon") else ()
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
                if self.current is None and node.kind in OPERATORS and not is_first:
                    self._go_on_after_remark(node)
                if self.current is None:
                    self.current = Statement(starts_row=is_first)
                    self.items.append(self.current)
                is_signature |= node.kind == "colon"
                is_aligned = node.kind == "relation" and last.kind == "tab" and tabs == 1
                is_aside = first.kind == "prose" and indented and self.main is not None
                if (is_first and not is_aside) or is_aligned or (last.kind == "arrow" and not tabs):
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

    def _continues(self, main: Statement, row: Row, first: Node, indented: bool) -> bool:
        """Whether a row carries on the main statement. In doubt it does, and the reader refuses the join."""
        is_current, is_minus = self.current is main, first.text == "-"
        if first.kind in TEXT:
            return False
        if (first.kind in OPERATORS and not is_minus) or (is_current and not main.is_complete):
            return True
        kinds = [node.kind for node in takewhile(lambda node: node.kind not in TEXT + PUNCTUATION, row)]
        if "relation" not in kinds and "tab" in kinds and not indented and main.steps:
            return False
        if "relation" not in kinds or not main.steps:
            return is_current or is_minus
        if not (is_current or is_minus):
            return False
        if indented and not self.main_indented:
            return True
        if is_minus and (indented or "tab" not in kinds) and is_current:
            row.insert(
                1, Node("unread", "this row may continue the one before or start a formula", first.start)
            )
            return True
        return False

    def _go_on_after_remark(self, node: Node) -> None:
        """As in x = a (why) + b."""
        remarks = list(takewhile(lambda x: isinstance(x, Node) and x.kind == "prose", reversed(self.items)))
        earlier = self.items[-len(remarks) - 1 :][0] if remarks else None
        if not (isinstance(earlier, Statement) and earlier.steps and earlier.is_complete):
            return
        if node.text != "-" and _is_reason(remarks[-1]):
            earlier.steps[-1].reason += reversed(remarks)
            del self.items[-len(remarks) :]
            self.current = earlier

    def _resume(self, main: Statement, first: Node) -> None:
        self.current = main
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
    return item.text.lower().partition(" ")[0] not in (*INTRODUCING, "and", "or", "as", "s.t.", "subject")
