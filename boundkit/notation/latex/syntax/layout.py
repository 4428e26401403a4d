"""Commands that place or dress a formula: environments, rows, labels, sizes, colours and stacked signs."""

from dataclasses import replace

from boundkit.notation.latex.syntax import fonts
from boundkit.notation.latex.syntax import vocabulary as words
from boundkit.notation.latex.syntax.brackets import nested
from boundkit.notation.latex.syntax.nodes import END, LETTERS, Node, has, split, written
from boundkit.notation.latex.tokens import LatexError, Token
lazy from boundkit.notation.latex.syntax.cleaning import Cleaner

_TAB = Node("tab", "&", 0)


def read_environment(cleaner: Cleaner, token: Token) -> None:
    name = written(cleaner.argument(token)).rstrip("*")
    is_placed = cleaner.peek(1).text in tuple("tbc") and cleaner.peek(2).text == "]"
    if is_placed or (name in ("empheq", "dmath") and not cleaner.peek().spaced):
        cleaner.optional()
    for _ in range(words.ROW_ENVIRONMENTS.get(name, name in ("array", "tabular"))):
        cleaner.argument(token)
    start, depth = cleaner.place, 1
    while depth and cleaner.place < len(cleaner.tokens):
        depth += (cleaner.peek().text == r"\begin") - (cleaner.peek().text == r"\end")
        cleaner.place += 1
    if depth:
        raise LatexError(f"this {name} environment is never closed", token.start)
    inside = cleaner.inner(cleaner.tokens[start : cleaner.place - 1]).flat()
    cleaner.argument(token)
    last = cleaner.out[-1] if cleaner.out else END
    is_braced = last.text == r"\{" and cleaner.peek(1).text == "."
    is_whole = name == "array" and last.kind in ("end", "label") and cleaner.depth < 2  # so it is no matrix
    if name in ("equation", "multline", "dmath"):  # they have one number for all their rows
        for node in inside:
            node.side = "all" if node.kind == "label" else node.side
    if (name in words.ROW_ENVIRONMENTS or is_whole) and not is_braced:
        cleaner.splice(inside)
    else:
        rows = [row for row in split(inside, ("row",)) if row]
        cells = [[x for cell in split(row, ("tab",)) for x in (*nested(cell), _TAB)][:-1] for row in rows]
        cleaner.emit("table", "array" if is_braced else name, *cells)


def read_row(cleaner: Cleaner, token: Token) -> None:
    if not cleaner.peek().spaced:
        cleaner.skip("*")
        cleaner.optional()
    cleaner.emit("row", r"\\")


def read_aside(cleaner: Cleaner, token: Token) -> None:
    cleaner.skip("*")
    if token.text == r"\color":
        cleaner.optional()
    inside, cleaner.spaced = cleaner.argument(token), True
    if token.text == r"\hspace" and not written(inside).startswith("-"):
        cleaner.emit("gap", r"\quad")
    elif token.text == r"\label":
        cleaner.emit("label", written(inside)).tex = ""
    elif token.text == r"\substack":
        cleaner.splice(cleaner.inner(inside).flat())
    elif token.text in (r"\tag", r"\footnote"):
        cleaner.emit("tag", "", fonts.read_prose(cleaner, inside)).tex = ""
    elif token.text.endswith("intertext"):
        row = Node("row", r"\\", token.start)
        cleaner.out += [row, *fonts.read_prose(cleaner, inside), row]


def read_sized(cleaner: Cleaner, token: Token) -> None:
    sign = {"<": r"\langle", ">": r"\rangle"}.get(cleaner.peek().text, cleaner.peek().text)
    kind, text = words.MEANINGS.get(sign, ("", ""))
    if cleaner.skip("."):
        if [node.text for node in cleaner.out[-2:]] == [r"\{", "array"]:
            table, brace = cleaner.out.pop(), cleaner.out.pop()
            cleaner.out.append(replace(table, text="cases", tex=rf"{brace.tex}{table.tex}\right."))
    elif kind in ("open", "close", "bar"):
        cleaner.place += 1
        node = cleaner.emit(kind, text)
        if kind == "bar" and token.text in words.MIDDLE_SIZES:
            node.kind, node.tex = "given" if text == "|" else "versus", sign
        elif kind == "bar":
            opens, closes = token.text in words.OPENING_SIZES, token.text in words.CLOSING_SIZES
            node.side = "open" if opens else "close" if closes else words.BAR_SIDES.get(sign, "")


def read_stacked(cleaner: Cleaner, token: Token) -> None:
    if token.text.endswith("arrow"):
        notes = [*(cleaner.optional() or []), *cleaner.argument(token)]
        base = [Node("relation", r"\to" if "right" in token.text else r"\gets", token.start)]
    else:
        notes, base = cleaner.argument(token), cleaner.inner(cleaner.argument(token)).nested()
    note = cleaner.inner(notes, subscript=True).nested()
    if has(base[1:], "relation"):
        cleaner.splice([*note, Node("row", r"\\", token.start), *base])  # the two rows of a range
    elif len(base) != 1:
        cleaner.emit("unread", f"{token.text} is read over one sign only")
    elif base[0].kind in ("relation", "arrow"):
        cleaner.adopt(base[0]).parts = [*base[0].parts, note]
    else:
        script = Node("_" if "under" in token.text else "^", "", token.start, parts=[note])
        node = cleaner.adopt(base[0])
        node.scripts += (script,) * bool(note)
        if node.kind in LETTERS and node.text == "E":
            node.kind = "mean"


def read_wrapped(cleaner: Cleaner, token: Token) -> None:
    if token.text in (r"\smash", r"\smashoperator", r"\textcolor"):
        cleaner.optional()
    for _ in range(words.WRAPPERS[token.text]):
        cleaner.argument(token)
    inside = cleaner.inner(cleaner.argument(token), subscript=cleaner.subscript).flat()
    if "brace" in token.text or "bracket" in token.text:
        while cleaner.skip("_") or cleaner.skip("^"):
            cleaner.argument(token)
    if token.text in (r"\mathrel", r"\mathbin") and has(inside, *LETTERS):
        cleaner.emit("unread", f"the sign that {token.text} makes is not known")
    elif token.text == r"\mathop" and len(inside) > 1 and all(x.kind == "name" for x in inside):
        cleaner.adopt(fonts.named("".join(node.text for node in inside), ""))
    else:
        cleaner.grouped(inside)
