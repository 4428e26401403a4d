"""Sums, products, extremes and limits, and how much of what follows each takes in."""

from dataclasses import replace

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term
from boundkit.notation import phrases
from boundkit.notation.latex.syntax import clauses, dots, ranges, symbols
from boundkit.notation.latex.syntax.nodes import STARTS_OPERAND, Node, has
from boundkit.notation.latex.syntax.ranges import Range
lazy from boundkit.notation.latex.syntax.reader import Factor, Run

_OF_LISTS = {"max": "Max", "min": "Min", "sup": "Max", "inf": "Min"}
_SIDES = {r"\downarrow": "+", r"\searrow": "+", r"\uparrow": "-", r"\nearrow": "-"}


def read_binder(run: Run, node: Node) -> Term:
    reader, op, below, above = run.reader, node.text, node.script("_"), node.script("^")
    if run.next.kind not in STARTS_OPERAND and run.next.text != "-":
        raise node.error(f"{node.tex} must be followed by its terms")
    if op in _OF_LISTS and not node.scripts and (value := _of_list(run, node)):
        return value
    free = set(reader.free)
    if op.startswith("lim") and below and has(below, "relation"):
        within = _approach(run, node, below)
    else:
        within = ranges.read_range(reader, node, below, above)
    with ranges.binding(reader, within):
        body = read_body(run, node, within, is_linear=op == "sum")
    if not within.things:
        ranges.name_index(reader, within, body, free)
    if not within.things:
        reader.guess(node, f"{node.tex} has no range in the formula")
    return ranges.bind(reader, op, within, body)


def _of_list(run: Run, node: Node) -> Term | None:
    r"""\max\{a, b\}, \max\{a_1, \dots, a_n\} and \max\{f(x) : x \in S\}."""
    bracket = run.next
    if not (bracket.opens("(", "[", r"\{") or bracket.kind == "group"):
        return None
    if not has(bracket.parts[0], "comma", "colon", "given"):
        return None
    found = clauses.read_set(run.reader, run.pop())
    if found.op not in ("set of", "{,}"):
        raise bracket.error("a list or a relation stands where a number should")
    parts = [found] if found.op == "set of" else found.args
    each = [Term(node.text, *x.args) if x.op in ("set of", "sequence") else x for x in parts]
    return symbols.scripted(run.reader, Term(_OF_LISTS[node.text], *each) if each[1:] else each[0], bracket)


def _approach(run: Run, node: Node, below: list[Node]) -> Range:
    """From one side, it is another condition than from both."""
    *rest, last = below
    marks = [script for script in last.scripts if [x.kind for x in script.parts[0]] == ["sign"]]
    side = marks[0].parts[0][0].text if marks else last.text * (last.kind == "sign")
    if last.kind != "sign":
        rest.append(replace(last, scripts=tuple(x for x in last.scripts if x not in marks)))
    said = clauses.read_statement(run.reader, rest, node)
    things = [x for part in terms.conjuncts(said) if part.args for x in ranges.things_in(part.args[0])]
    if not things:
        raise node.error(r"the variable of this \lim is not one letter")
    if side := _SIDES.get(said.op, side):
        said = Term(rf"\to^{side}", *said.args)
    return Range(node, things, [said])


def read_body(run: Run, node: Node, within: Range, *, is_linear: bool, until: tuple[str, ...] = ()) -> Term:
    """The product that follows, and the later terms up to the last that has a bound letter."""
    reader, before, bracket = run.reader, run.nodes[: run.place - 1], run.next
    doubt = f"this may be inside or outside {node.tex.partition('_')[0]}; use brackets"
    if node.text in _OF_LISTS and (value := _of_list(run, node)):
        return value
    if (
        bracket.opens("[", r"\{")
        and not bracket.script("_")
        and not has(bracket.parts[0], "comma", "colon", "given")
    ):
        is_set = node.text in ("union", "intersection") and not has(bracket.parts[0], "relation")
        if not is_set:
            run.nodes = [
                *run.nodes[: run.place],
                replace(bracket, text="(", side=")"),
                *run.nodes[run.place + 1 :],
            ]
    factors = run.factors(until)
    is_closed = bool(before) and (before[-1].kind == "function" or before[-1].text == "/")
    if within.things and (is_closed or not is_linear):
        count = max([1, *(i + 1 for i, factor in enumerate(factors) if within.is_in(factor.value))])
        if count < len(factors) and _is_outside(run, node, factors[count], factors[count - 1], doubt):
            place = run.nodes.index(factors[count].node)
            while run.nodes[place - 1].kind in ("times", "sign"):
                place -= 1
            run.place = place
            return run.product(factors[:count])
    parts, end, kept = [run.product(factors)], run.place, 1
    bound, reader.bound = reader.bound, [name for name in reader.bound if name not in within.names]
    free = set(reader.free)
    while run.next.kind == "sign" and within.things:
        sign = run.next
        parts.append(run.term())
        is_same = parts[-1].op == "neg" and parts[-1].args[0] is parts[0]
        if (within.is_in(parts[-1]) and not is_same) or node.text.startswith("arg"):
            if within.names & free and any(x.kind == "sign" for x in before):
                raise sign.error(
                    f"this term has {min(within.names)} but may be outside its range; use brackets"
                )
            if not node.text.startswith("arg") and (
                before or kept < len(parts) - 1 or is_linear or node.text == "prod"
            ):
                reader.guess(
                    sign, f"this term has {min(within.names)} but may be outside its range; use brackets"
                )
            end, kept = run.place, len(parts)
    reader.bound, reader.free, run.place = bound, free | (reader.free - within.names), end
    return dots.filled(reader, "+", parts[:kept], node) if kept > 1 else parts[0]


def _is_outside(run: Run, node: Node, factor: Factor, last: Factor, doubt: str) -> bool:
    """Of a factor that has no bound letter, where it matters."""
    if factor.value.op in phrases.BINDERS or factor.node.kind == "mean":
        return True
    if node.text == "prod" and not factor.op and not last.node.opens("("):
        raise factor.node.error(doubt)
    run.reader.guess(factor.node, doubt)
    return factor.op != "/" and not node.text.startswith("arg") and (node.text != "sum" or bool(factor.op))
