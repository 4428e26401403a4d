"""Expectations, probabilities, variances and indicators."""

from dataclasses import replace

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term
from boundkit.notation import phrases
from boundkit.notation.latex.syntax import binders, clauses, ranges, symbols
from boundkit.notation.latex.syntax.nodes import STARTS_OPERAND, Node, has
from boundkit.notation.latex.syntax.vocabulary import MEANS
lazy from boundkit.notation.latex.syntax.reader import Reader, Run

_OPERATORS = MEANS | {"E": "mean", "P": "chance", "V": "variance"}
USUAL_MACROS = {"e": r"\mathbb{E}", "var": r"\mathrm{Var}", "cov": r"\mathrm{Cov}"}
_ONES = (r"\mathbb{1}", r"\mathbf{1}", r"\boldsymbol{1}", r"\mathbb{I}")
_MAYBE_ONES = (r"\mathbf{I}", r"\mathrm{I}", "I", r"\chi")
_BRACKETS = ("(", "[", r"\{")


def read_unknown(run: Run, node: Node) -> Term:
    r"""A macro whose definition is not at hand: \E and its like, or one with arguments."""
    if head := USUAL_MACROS.get(node.text[1:].lower()):
        return read_mean(run, replace(node, kind="mean", text=head))
    raise node.error(f"{node.text} is not known")


def read_mean(run: Run, node: Node) -> Term:
    reader, op, below = run.reader, _OPERATORS[phrases.letter_of(node.text)], node.script("_")
    is_enclosed = run.next.opens(*_BRACKETS) or run.next.kind == "group"
    is_letter = "mathbf" in node.text and len(phrases.letter_of(node.text)) == 1
    if run.next.kind not in STARTS_OPERAND or (not is_enclosed and (op == "chance" or is_letter)):
        return symbols.read_symbol(run, replace(node, kind="name"))
    head, power = terms.variable(node.text), node.script("^")
    is_squared = power is not None and [x.text for x in power] == ["2"]
    labels = [clauses.read_clause(reader, power, node)] if power and not is_squared else []
    within = ranges.Range(node)
    if below and not labels and op in ("mean", "chance") and (drawn := _drawn(reader, node, below)):
        within = drawn
    elif below:
        said = clauses.read_clause(reader, _with_commas(below), node)
        labels = [Term("superscript", said, *labels) if labels else said]
    elif labels:
        labels = [Term("superscript", head, *labels)]
    with ranges.binding(reader, within):
        body, bracket = _argument(run, node, op, within)
    value = (
        ranges.bind(reader, f"{op} over", within, body) if within.things else Term(op, head, body, *labels)
    )
    value = symbols.scripted(reader, value, bracket) if bracket else value
    return Term("**", value, terms.number(2)) if is_squared else value


def _with_commas(nodes: list[Node]) -> list[Node]:
    kept = [x for place, x in enumerate(nodes) if x.kind != "row" or nodes[place - 1].kind != "comma"]
    return [replace(x, kind="comma", text=",") if x.kind == "row" else x for x in kept]


def _drawn(reader: Reader, node: Node, below: list[Node]) -> ranges.Range | None:
    r"""The range of x \sim P, if each thing that is drawn is a letter."""
    if {x.text for x in below if x.kind == "relation"} not in ({r"\sim"}, {r"\gets"}):
        return None
    free = set(reader.free)
    if has(below, "given"):  # x \sim P | y
        return None
    draws = terms.conjuncts(clauses.read_statement(reader, _with_commas(below), node))
    things = [ranges.things_in(draw.args[0]) if draw.op in (r"\sim", r"\gets") else [] for draw in draws]
    if not all(each and all(thing.name for thing in each) for each in things):
        return None
    within = ranges.Range(node, [x for each in things for x in each], [Term(r"\sim", *x.args) for x in draws])
    reader.free = free | (reader.free - within.names)
    return within


def _argument(run: Run, node: Node, op: str, within: ranges.Range) -> tuple[Term, Node | None]:
    """And the bracket whose scripts belong to the whole, if any do."""
    reader, first = run.reader, run.next
    doubt = f"this may be inside or outside {node.text}; use brackets"
    if first.opens(*_BRACKETS) or first.kind == "group":
        inside = first.parts[0]
        following = run.nodes[run.place + 1 : run.place + 2]
        is_needed = op == "mean" and has(inside[1:], "sign") and not has(inside, "given")
        goes_on = has(following, "name") or any(x.opens("(") for x in following)
        is_transposed = any(x.text in (r"\top", "T") for x in first.script("^") or [])
        if is_needed and first.text == "[" and first.scripts and not is_transposed:
            raise first.error(f"what follows the bracket may apply inside or outside {node.text}")
        if not (
            op == "mean"
            and first.text == "("
            and ((is_needed and (first.scripts or goes_on)) or (is_transposed and goes_on))
        ):
            if first.text == "(" and first.scripts:
                reader.guess(first, doubt)
            return _event(clauses.read_clause(reader, run.pop().parts[0], first), op), first
        if goes_on:
            reader.guess(first, doubt)
    start = run.place
    body = binders.read_body(run, node, within, is_linear=True, until=("mean",))
    if has(run.nodes[start : run.place], "times") and first.kind not in ("big", "mean"):
        reader.guess(first, doubt)
    return body, None


def _event(phrase: Term, op: str) -> Term:
    if phrase.op == "given":
        return Term("given", _event(phrase.args[0], op), *map(clauses.both, phrase.args[1:]))
    return clauses.both(phrase) if op == "chance" else phrase


def read_indicator(run: Run, node: Node) -> Term | None:
    r"""\mathbb{1}\{A\}, \mathbb{1}_A and \mathbb{1}_A(x). Without such a part, it is a letter."""
    is_sure = node.text in _ONES
    if not is_sure and node.text not in _MAYBE_ONES and node.kind != "number":
        return None
    reader, below, bracket = run.reader, node.script("_"), run.next
    if below and len(below) == 1 and below[0].opens(*_BRACKETS) and clauses.is_event(below[0]):
        below = below[0].parts[0]
    if below and has(below, "relation") and (is_sure or node.text != r"\chi"):
        value = Term("indicator", clauses.read_statement(reader, below, node))
        return symbols.scripted(
            reader, value, replace(node, scripts=tuple(x for x in node.scripts if x.kind != "_"))
        )
    is_hollow = node.text == r"\mathbb{1}"
    if (
        below
        and is_sure
        and len(node.scripts) == 1
        and not (len(below) == 1 and below[0].text.islower() and below[0].text.isalpha())
    ):
        event = reader.expression(below, node, is_set=True)
        if bracket.opens("(") and not has(bracket.parts[0], "sign") and not bracket.scripts:
            return Term("indicator", Term(r"\in", clauses.read_part(reader, run.pop().parts[0], node), event))
        return Term("indicator", event) if is_hollow or node.text == r"\mathbf{1}" else None
    if node.scripts or not (bracket.opens(*_BRACKETS) or bracket.kind == "group"):
        return None
    is_said = clauses.is_event(bracket) and not has(bracket.parts[0], "semicolon", "given")
    if is_said or (is_sure and (is_hollow or bracket.text != "(")):
        event = clauses.read_statement(reader, run.pop().parts[0], bracket)
        return symbols.scripted(reader, Term("indicator", event), bracket)
    return None
