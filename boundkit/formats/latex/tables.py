"""booktabs tables in parts that fit a page. Long cells wrap, and TeX shrinks what is still too wide."""

import math
from collections.abc import Collection, Sequence
from itertools import batched

from boundkit.formats.latex.layout import fitted, joined, length, text

LONGEST_CELL, LONGEST_ROW = 26, 112  # characters; a row with more would be shrunk too far
MOST_LINES = 40


def table(header: Sequence[str], rows: Sequence[Sequence[str]], right: Collection[int]) -> str:
    """Cells are plain text, and `right` lists the columns of numbers. Each part repeats the first column."""
    cells = [[cell.replace(" -> ", " → ") for cell in row] for row in rows]
    lengths = [[length(text(cell)) for cell in row] for row in cells]
    widths = [
        2 + max([*map(len, title.splitlines()), *(min(row[i], LONGEST_CELL) for row in lengths)], default=0)
        for i, title in enumerate(header)
    ]
    parts = [[0]]
    for column in range(1, len(header)):
        if sum(widths[i] for i in (*parts[-1], column)) > LONGEST_ROW:
            parts.append([0])
        parts[-1].append(column)
    pages = math.ceil(sum(1 + max(row) // LONGEST_CELL for row in lengths) / MOST_LINES)
    return joined(
        _tabular(part, header, some, right)
        for part in parts
        for some in batched(cells, math.ceil(len(cells) / pages), strict=False)
    )


def _tabular(
    columns: list[int], header: Sequence[str], rows: Sequence[Sequence[str]], right: Collection[int]
) -> str:
    sides = {i: "r" if i in right else "l" for i in columns}
    lines = [
        rf"\begin{{tabular}}{{@{{}}{''.join(sides.values())}@{{}}}}",
        r"\toprule",
        " & ".join(_title(header[i], side) for i, side in sides.items()) + r" \\",
        r"\midrule",
        *(" & ".join(_cell(row[i], side) for i, side in sides.items()) + r" \\" for row in rows),
        r"\bottomrule",
        r"\end{tabular}",
    ]
    body = fitted("%\n" + "\n".join(lines))
    return f"\\begin{{center}}\\footnotesize\\setlength{{\\tabcolsep}}{{4pt}}\n{body}\n\\end{{center}}"


def _title(title: str, side: str) -> str:
    stacked = r" \\ ".join(_cell(line, side) for line in title.splitlines())
    return rf"\begin{{tabular}}[b]{{@{{}}{side}@{{}}}}{stacked}\end{{tabular}}" if "\n" in title else stacked


def _cell(words: str, side: str) -> str:
    """A space after a number keeps it in line with those that have a star."""
    cell = text(words) + r"\phantom{*}" * (side == "r" and words.endswith(" "))
    if length(text(words)) <= LONGEST_CELL:
        return cell
    return rf"\parbox[t]{{13em}}{{\ragged{'left' if side == 'r' else 'right'} {cell}\strut}}"
