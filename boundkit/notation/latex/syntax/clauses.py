"""What brackets hold: lists, conditions, statements with their connectives, and sets."""

import re
from dataclasses import replace
from itertools import pairwise

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term
from boundkit.notation import phrases
from boundkit.notation.latex.syntax import dots, ranges, symbols
from boundkit.notation.latex.syntax.bound import bind
from boundkit.notation.latex.syntax.commas import listing_commas
from boundkit.notation.latex.syntax.nodes import LAYOUT, Node, has, split, texts, without_layout
from boundkit.notation.latex.syntax.remarks import with_text_marked
lazy from boundkit.notation.latex.syntax.reader import Reader, Run

SECOND_FORMULA = "this may be a side condition, a second formula or part of a list"
SET_SIGNS = (r"\in", r"\notin", r"\subset", r"\subseteq", r"\subsetneq", r"\supset", r"\supseteq", r"\to")
_SEPARATORS = {"given": "given", "versus": "versus", "semicolon": "semicolon", "colon": ":"}
_CLAUSAL = frozenset({*_SEPARATORS, "comma", "relation", "arrow", "prose", "word", "stop", "label"})
_ARROWS = {r"\implies": "Implies", r"\iff": "Equivalent", r"\impliedby": "Implies"}
_CONNECTIVES = {"and": "And", r"\wedge": "And", "or": "Or", r"\vee": "Or", r"\implies": "Implies"}
_SUCH_THAT = re.compile(r",? ?(s\.? ?t\.?|such that|with|where|so that)")
_QUANTIFIERS = {
    "for all": re.compile(",? ?for (all|every|each|any)"),
    "exists": re.compile(",? ?(there (is|exists?)|for some|exists)"),
}
_ENCLOSING = {"|": "Abs", r"\lfloor": "floor", r"\lceil": "ceiling"}


def notes_on(sign: Node) -> list[list[Node]]:
    return [*sign.parts, *(script.parts[0] for script in sign.scripts)]


def sign_of(node: Node) -> str:
    """A note on a sign gives its reason, unless it makes it another relation."""
    if not (node.parts or node.scripts) or node.text in (r"\sim", r"\gets"):
        return node.text
    said = [part for note in notes_on(node) for part in note]
    note = re.sub(r"\\(text|math)[a-z]*|[{}\s.]", "", "".join(texts(said)))
    if node.text == "Eq" and re.fullmatch(r"(?i)def|\\(Delta|(var)?triangle)", note):
        return ":="
    is_marked = node.script("_") is not None and not has(said, "prose", "bracket")
    is_other = is_marked or node.text == r"\to" or re.fullmatch(r"[dDLPp?]|law|dist\w*|as|ae", note)
    return f"{node.text} {note}" if note and is_other else node.text


def as_choice(left: Term, right: Term) -> Term | None:
    r"""The set of `i = 1, \dots, n`."""
    subjects = phrases.members(left)
    if right.op in ("list", "sequence") and all(subject.op == "variable" for subject in subjects):
        values = phrases.members(right)
        is_counted = right.op == "sequence" and phrases.binder_of(right).body.op == "variable"
        if is_counted or (len(subjects) == 1 and not right.ops & {"subscript", "apply"}):
            return Term("{,}", *values)
    return None


def read_side(reader: Reader, nodes: list[Node], *, is_set: bool) -> Term:
    for comma, node in pairwise(nodes) if reader.strict else ():
        if comma.kind == "comma":
            raise node.error(SECOND_FORMULA)
    if has(nodes, "colon", "given", "versus"):
        return read_clause(reader, nodes, nodes[0])
    return _listed(reader, nodes, nodes[0], is_set=is_set)


def _listed(reader: Reader, nodes: list[Node], beside: Node, *, is_set: bool = False) -> Term:
    if not has(nodes, "comma"):
        value = reader.expression(nodes, beside, is_set=is_set)
        if value is dots.DOTS:
            raise nodes[0].error("dots leave terms to be guessed")
        return value
    parts = [reader.expression(item, beside) for item in _items(nodes)]
    return dots.filled(reader, "list", parts, beside)


def _items(nodes: list[Node]) -> list[list[Node]]:
    """Between commas, of which those beside dots are often left out."""
    items = []
    for item in split(nodes, ("comma",)):
        if len(item) > 1 and item[0].kind == "dots" and item[1].kind not in ("sign", "times", "relation"):
            items += [item[:1], item[1:]]
        elif len(item) > 1 and item[-1].kind == "dots" and item[-2].kind not in ("sign", "times", "relation"):
            items += [item[:-1], item[-1:]]
        else:
            items.append(item)
    return items


def read_part(reader: Reader, nodes: list[Node], beside: Node) -> Term:
    """Where a number should stand."""
    value = read_clause(reader, nodes, beside)
    if value.op == "list" or (value.op in phrases.STATEMENTS and beside.kind not in ("accent", "group")):
        raise nodes[0].error("a list or a relation stands where a number should")
    return value


def read_clause(reader: Reader, nodes: list[Node], beside: Node) -> Term:
    kinds = {node.kind for node in nodes}
    if kinds.isdisjoint(_CLAUSAL):
        return reader.expression(nodes, beside)
    if "word" in kinds or "prose" in kinds or "label" in kinds:
        nodes = marked(nodes)
        kinds = {node.kind for node in nodes}
    if "prose" in kinds and "given" not in kinds and (quantified := _quantified(reader, nodes)):
        return quantified
    for kind, op in _SEPARATORS.items():
        if kind in kinds:
            return Term(op, *(read_clause(reader, part, beside) for part in split(nodes, (kind,))))
    if "arrow" in kinds:
        place, arrow = next(pair for pair in enumerate(nodes) if pair[1].kind == "arrow")
        sides = [read_statement(reader, part, arrow) for part in (nodes[:place], nodes[place + 1 :])]
        return Term(_ARROWS[arrow.text], *sides[:: -1 if arrow.text == r"\impliedby" else 1])
    if "comma" in kinds:
        if "dots" in kinds and [has(item, "relation") for item in split(nodes, ("comma",))].count(True) == 1:
            return _chained(reader, nodes, beside)  # X_1, ..., X_n > 0
        parts = [read_clause(reader, item, beside) for item in _items(nodes)]
        return dots.filled(reader, "list", parts, beside)
    return _connected(reader, nodes, beside)


def marked(nodes: list[Node]) -> list[Node]:
    """With its words told apart, and without the comma of ", and"."""
    items = map(without_layout, split(nodes, ("comma", "semicolon", "given")))
    alone = {item[0] for item in items if len(item) == 1 and item[0].kind == "word"}
    nodes = [replace(node, kind="name") if node in alone else node for node in nodes]
    out: list[Node] = []
    for node in with_text_marked([node for node in nodes if node.kind != "label"]):
        if node.kind == "prose" and node.text.lstrip(", ") == "and":
            out[-1:] = [*(x for x in out[-1:] if x.kind != "comma"), replace(node, text="and")]
        else:
            is_colon = node.kind == "prose" and _SUCH_THAT.fullmatch(node.text)
            out.append(replace(node, kind="colon") if is_colon else node)
    return out


def read_statement(reader: Reader, nodes: list[Node], beside: Node) -> Term:
    """Here a comma is `and`, unless it joins the members of a side."""
    nodes = marked(nodes)
    if has(nodes, "prose", "arrow", *_SEPARATORS) or not has(nodes, "relation"):
        return both(read_clause(reader, nodes, beside))
    return terms.conjunction(*(_connected(reader, item, beside) for item in conditions_in(nodes)))


def conditions_in(nodes: list[Node]) -> list[list[Node]]:
    listing, items = listing_commas(nodes), list[list[Node]]([[]])
    for node in nodes:
        items.append([]) if node.kind == "comma" and node not in listing else items[-1].append(node)
    return [item for item in items if without_layout(item)]


def both(phrase: Term) -> Term:
    """A list of events is the event that all of them happen."""
    if phrase.op == "sequence" and phrases.binder_of(phrase).body.op in phrases.STATEMENTS:
        return Term("for all", *phrase.args)
    if phrase.op == "list" and all(both(part).op in phrases.STATEMENTS for part in phrase.args):
        return terms.conjunction(*map(both, phrase.args))
    return phrase


def _quantified(reader: Reader, nodes: list[Node]) -> Term | None:
    for place, node in enumerate(nodes):
        op = next(
            (op for op, said in _QUANTIFIERS.items() if node.kind == "prose" and said.fullmatch(node.text)),
            "",
        )
        if not op:
            continue
        before, after = nodes[:place], nodes[place + 1 :]
        joint = without_layout(before)[-1:]
        if joint and (connective := _CONNECTIVES.get(joint[0].text)):
            parts = before[: before.index(joint[0])], nodes[place:]
            return Term(connective, *(read_statement(reader, part, node) for part in parts))
        if joint:
            body, scope = before[: before.index(joint[0])] if joint[0].kind == "comma" else before, after
            if has(body, "colon") or has(scope, "colon"):
                return None
        else:
            listing = listing_commas(after, introduced=True)
            ends = ("colon", "comma", "prose", "stop", "semicolon", *LAYOUT)
            end = next((i for i, x in enumerate(after) if i and x.kind in ends and x not in listing), None)
            if end is None:
                raise node.error("nothing shows where the range of this quantifier ends")
            scope, body = after[:end], after[end + (after[end].kind != "prose") :]
        within = ranges.read_range(reader, node, scope, None)
        with ranges.binding(reader, within):
            return bind(reader, op, within, read_statement(reader, body, node))
    return None


def _connected(reader: Reader, nodes: list[Node], beside: Node) -> Term:
    is_logic = sum(node.kind == "relation" for node in nodes) > 1
    for op, word, sign in (("Or", "or", r"\vee"), ("And", "and", r"\wedge")):
        cuts = [
            place
            for place, node in enumerate(nodes)
            if (node.kind == "prose" and node.text == word) or (is_logic and node.text == sign)
        ]
        if cuts:
            parts = (nodes[start + 1 : end] for start, end in pairwise([-1, *cuts, len(nodes)]))
            return Term(op, *(_connected(reader, part, beside) for part in parts))
    if has(nodes, "prose"):  # an unknown function of the formulas among the words
        said = " ".join(node.text if node.kind == "prose" else "·" for node in nodes)
        parts = (part for part in split(nodes, ("prose",)) if without_layout(part))
        return Term(rf"\text{{{re.sub('·( ·)+', '·', said)}}}", *(_chained(reader, x, beside) for x in parts))
    return _chained(reader, nodes, beside)


def _chained(reader: Reader, nodes: list[Node], beside: Node) -> Term:
    signs = [node for node in nodes if node.kind == "relation"]
    if not signs:
        return _listed(reader, nodes, beside) if has(nodes, "comma") else reader.expression(nodes, beside)
    first, *others = split(nodes, ("relation",))
    sides = [_listed(reader, first, beside) if first else phrases.BLANK]  # x_{<t}
    sides += [
        _listed(reader, x, sign, is_set=sign.text in SET_SIGNS) for sign, x in zip(signs, others, strict=True)
    ]
    if [sign.text for sign in signs] == [r"\mapsto"]:
        return ranges.mapping(reader, sides[0], sides[1], signs[0])
    if [sign.text for sign in signs] == ["Eq"] and (values := as_choice(*sides)):
        return Term(r"\in", sides[0], values)
    ops = ("Eq" if op in (":=", "=:") else op for op in map(sign_of, signs))
    links = [Term(op, *pair) for op, pair in zip(ops, pairwise(sides), strict=True)]
    return Term("And", *links) if links[1:] else links[0]


def is_event(bracket: Node) -> bool:
    inside = bracket.parts[0]
    return has(inside, "relation", "prose") and _builder_bar(inside) is None


def _builder_bar(nodes: list[Node]) -> int | None:
    if has(nodes[:1], "prose"):
        return None
    return next(
        (place for place, node in enumerate(nodes) if node.kind in ("colon", "given", "semicolon")), None
    )


def read_set(reader: Reader, bracket: Node) -> Term:
    inside = marked(bracket.parts[0])
    if not inside:
        return Term("{,}")
    if (bar := _builder_bar(inside)) is not None:
        return ranges.read_builder(reader, inside[:bar], inside[bar + 1 :], inside[bar])
    value = read_clause(reader, inside, bracket)
    return both(value) if both(value).op in phrases.STATEMENTS else Term("{,}", *phrases.members(value))


def read_bracket(run: Run, node: Node) -> Term:
    reader, inside, below = run.reader, node.parts[0], node.script("_")
    if node.text == r"\|":
        order = [_norm_label(reader, below, node)] if below else []
        value = Term("norm", read_part(reader, inside, node), *order)
        return symbols.scripted(reader, value, node.without("_"))
    if below and has(below, "relation") and node.text in ("(", "[", r"\{"):
        return ranges.read_family(reader, node)
    if below and node.script("^") and node.text == "[" and has(inside, "sign", "pair", "function"):
        ends = (
            read_clause(reader, script.parts[0], node)
            for script in sorted(node.scripts, key=lambda x: x.kind)
        )
        return Term("between limits", read_part(reader, inside, node), *ends)
    return symbols.scripted(reader, symbols.enclosed(_enclosed(run, node), node), node)


def _norm_label(reader: Reader, nodes: list[Node], beside: Node) -> Term:
    if len(nodes) == 1 and nodes[0].kind in ("times", "big", "function", "prose"):
        return terms.variable("*" if nodes[0].kind == "times" else rf"\mathrm{{{nodes[0].text}}}")
    return read_clause(reader, nodes, beside)


def _enclosed(run: Run, node: Node) -> Term:
    reader, inside = run.reader, node.parts[0]
    if node.text in _ENCLOSING:
        is_set = node.text == "|" and len(inside) == 1 and inside[0].opens(r"\{")
        value = reader.expression(inside, node, is_set=True) if is_set else read_part(reader, inside, node)
        return Term(_ENCLOSING[node.text], value)
    if node.text == r"\{" and not _only_groups(run, node):
        return read_set(reader, node)
    value = read_clause(reader, inside, node)
    parts = phrases.members(value)
    if node.text == r"\langle":
        parts = value.args if value.op == "given" else parts
        return Term("inner" if len(parts) == 2 else r"\langle\rangle", *parts)
    if node.text != "(" and not run.is_set and both(value).op in phrases.STATEMENTS:  # Iverson's
        return Term("indicator", both(value))
    if node.text == r"\llbracket":
        return Term("[,]", *parts)
    is_count = (
        node.text == "[" and (run.is_set or value.op in ("variable", "number")) and not node.script("_")
    )
    if parts[1:] or value.op == "sequence" or is_count:
        return Term(f"{node.text},{node.side}", *parts)
    return value


def _only_groups(run: Run, braces: Node) -> bool:
    inside = braces.parts[0]
    is_formula = len(inside) > 1 + has(inside[:1], "sign") or has(inside, "pair", "bracket")
    return (
        is_formula
        and not (run.is_set or has(inside, *_CLAUSAL))
        and bool(run.nodes[1:] or braces.scripts or run.reader.strict)
    )
