"""Sums, products, extremes and limits, and how much of what follows each takes in."""

from collections.abc import Callable
from dataclasses import replace

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term
from boundkit.notation.latex.syntax import clauses, dots, ranges, symbols
from boundkit.notation.latex.syntax.bound import bind
from boundkit.notation.latex.syntax.nodes import STARTS_OPERAND, Node, everything_in, has, texts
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
        body = read_body(run, node, within, is_linear=op in ("sum", "limit"))
    if not within.things:
        ranges.name_index(reader, within, body, free)
    if not within.things:
        reader.guess(node, f"{node.tex} has no range in the formula")
    return bind(reader, op, within, body)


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


def read_body(
    run: Run, node: Node, within: Range, *, is_linear: bool, until: Callable[[Node], bool] = lambda _: False
) -> Term:
    """The product that follows, and the later terms up to the last that has a bound letter."""
    before, bracket = run.nodes[: run.place - 1], run.next
    if node.text in _OF_LISTS and (value := _of_list(run, node)):
        return value
    is_plain = bracket.opens("[", r"\{") and not has(bracket.parts[0], "comma", "colon", "given", "relation")
    if is_plain and not bracket.script("_") and node.text not in ("union", "intersection"):  # it only groups
        run.nodes = [
            *run.nodes[: run.place],
            replace(bracket, text="(", side=")"),
            *run.nodes[run.place + 1 :],
        ]
    factors = run.factors(until)
    first = run.product(factors)
    is_joined = (
        run.next.kind == "join" and node.text in ("union", "intersection") and run.second.kind != "big"
    )
    if is_joined and not within.names.isdisjoint(texts(everything_in([run.second]))):
        raise run.next.error("these unions and intersections group in two ways; use brackets")
    if later := _later_terms(run, node, within, first, before):
        return dots.filled(run.reader, "+", [first, *later], node)
    is_closed = bool(before) and (before[-1].kind == "function" or before[-1].text == "/")
    count = max((i + 1 for i, factor in enumerate(factors) if within.is_in(factor.value)), default=0)
    if count and not is_linear:
        _check_last_bracket(run, node, within, factors[count - 1])
    if (is_closed or not is_linear) and 0 < count < len(factors) and _is_outside(run, node, factors[count]):
        run.place = run.nodes.index(factors[count].node)
        while run.nodes[run.place - 1].kind in ("times", "sign"):
            run.place -= 1
        return run.product(factors[:count])
    return first


def _check_last_bracket(run: Run, node: Node, within: Range, factor: Factor) -> None:
    r"""In \prod_i a_i (b + c), the bracket is no argument, and so may be outside."""
    call = factor.value.args[0] if factor.value.op == "**" else factor.value
    if call.op != "apply" or within.is_in(Term("list", *call.args[1:])):
        return
    if call.args[0].op == "**" or symbols.may_be_product(call):
        _is_outside(run, node, factor._replace(op="", node=run.nodes[run.nodes.index(factor.node) + 1]))


def _later_terms(run: Run, node: Node, within: Range, first: Term, before: list[Node]) -> list[Term]:
    reader, parts, end, kept = run.reader, list[Term](), run.place, 0
    bound, free = reader.bound, set(reader.free)
    reader.bound = [name for name in bound if name not in within.names]
    takes_all = node.text.startswith("arg")
    while run.next.kind == "sign" and within.things:
        sign = run.next
        parts.append(run.term())
        if takes_all:
            end, kept = run.place, len(parts)
        elif within.is_in(parts[-1], beside=first) and parts[-1] is not Term("neg", first):
            doubt = f"this term has {min(within.names)} but may be outside its range; use brackets"
            is_taken = not within.names.isdisjoint(free)  # the letter has a value outside too
            if is_taken and has(before, "sign") and node.text != "sum":
                raise run.nodes[run.nodes.index(sign) + 1].error(doubt)
            is_plain = not is_taken and kept == len(parts) - 1 and texts(before[-1:]) in ([], ["+"])
            (reader.presume if is_plain else reader.guess)(run.nodes[run.nodes.index(sign) + 1], doubt)
            end, kept = run.place, len(parts)
    reader.bound, reader.free, run.place = bound, free | (reader.free - within.names), end
    return parts[:kept]


def _is_outside(run: Run, node: Node, factor: Factor) -> bool:
    """Of a factor that has no bound letter, where it matters."""
    if factor.node.kind in ("big", "integral", "mean"):
        return True
    doubt = f"this may be inside or outside {node.tex.partition('_')[0]}; use brackets"
    if node.text == "prod" and not factor.op:
        raise factor.node.error(doubt)
    run.reader.guess(factor.node, doubt)
    return factor.op not in ("", "/") and not node.text.startswith("arg")
