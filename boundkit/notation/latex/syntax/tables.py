"""Cases and matrices."""

import re
from dataclasses import replace

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term
from boundkit.notation.latex.syntax import clauses
from boundkit.notation.latex.syntax.nodes import PUNCTUATION, Node, split, without_layout
from boundkit.notation.latex.syntax.remarks import with_text_marked
lazy from boundkit.notation.latex.syntax.reader import Reader

_OTHERWISE = re.compile(r"(?i)\W*(otherwise|else|o\.?/?w|o\.?t\.?w|elsewhere)\W*")
_RULES = ("-", "|", r"\vert", r"\lvert", r"\mid", r"\vrule")
_IF = re.compile(r"(?i)^\W*(if|for|when|whenever)\b ?")


def read_table(reader: Reader, node: Node) -> Term:
    rows = [row for row in node.parts if without_layout(row)]
    if not rows:
        raise node.error("a term is missing")
    reader.presume(node, f"the {node.text} environment is not read")
    if node.text.endswith("cases"):
        return Term("cases", *(part for row in rows for part in _case(reader, row, node)))
    if not node.text.endswith(("matrix", "array")):
        raise node.error(f"the {node.text} environment is not read")
    cells = [[_entry(reader, cell, node) for cell in split(row, ("tab",))] for row in rows]
    matrix = Term("matrix", *(Term("row", *row) for row in cells))
    return Term("det", matrix) if node.text == "vmatrix" else matrix


def _entry(reader: Reader, cell: list[Node], table: Node) -> Term:
    """A rule that shows the run of a row or a column is no entry."""
    cell = _trimmed(cell)
    is_rule = len(cell) == 1 and cell[0].tex.strip() in _RULES
    return Term("blank") if is_rule or not cell else clauses.read_clause(reader, cell, table)


def _trimmed(nodes: list[Node]) -> list[Node]:
    kept = [place for place, x in enumerate(nodes) if x.kind not in (*PUNCTUATION, "tab", "gap", "label")]
    return nodes[kept[0] : kept[-1] + 1] if kept else []


def _case(reader: Reader, row: list[Node], table: Node) -> tuple[Term, Term]:
    row = _trimmed(row)
    marked = with_text_marked(row, continues=True)
    cut = next((i for i, x in enumerate(marked) if x.kind in ("tab", "prose", "gap", "comma")), len(marked))
    value, condition = _trimmed(marked[:cut]), _trimmed(marked[cut:])
    if not condition:
        raise (row or [table])[0].error("this case has no condition")
    first = condition[0]
    if (
        len(condition) == 1
        and first.kind != "number"
        and _OTHERWISE.fullmatch(re.sub(r"\\\w+", "", first.text))
    ):
        return clauses.read_part(reader, value, table), terms.TRUE
    if first.kind == "prose" and _IF.match(first.text) and first.text != "for all":
        rest = _IF.sub("", first.text)
        condition = [replace(first, text=rest)] * bool(rest) + condition[1:]
    said = clauses.read_statement(reader, without_layout(condition), table)
    return clauses.read_part(reader, value, table), said
