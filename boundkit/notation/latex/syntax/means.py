"""Expectations, probabilities, variances and indicators."""

import re
from dataclasses import replace

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term
from boundkit.notation import phrases
from boundkit.notation.latex.syntax import binders, clauses, ranges, symbols
from boundkit.notation.latex.syntax.bound import bind
from boundkit.notation.latex.syntax.nodes import STARTS_OPERAND, Node, has, texts
from boundkit.notation.latex.syntax.vocabulary import MEANS
lazy from boundkit.notation.latex.syntax.reader import Reader, Run

_OPERATORS = MEANS | {"E": "mean", "P": "chance", "V": "variance"}

_ONES = (r"\mathbb{1}", r"\mathbf{1}", r"\boldsymbol{1}", r"\mathbb{I}")
INDICATORS = (*_ONES, r"\mathbf{I}", r"\mathrm{I}", "I", r"\chi", "1")
_SIZE = re.compile("[a-zKMNT0-9]+")  # as in the vector \mathbf{1}_n
_BRACKETS = ("(", "[", r"\{")


def read_mean(run: Run, node: Node) -> Term:
    reader, op, below = run.reader, _OPERATORS[phrases.letter_of(node.text)], node.script("_")
    is_enclosed = run.next.opens(*_BRACKETS) or run.next.kind == "group"
    if run.next.kind not in STARTS_OPERAND or _is_letter(node, op, run.next if is_enclosed else None):
        return symbols.read_letter(run, replace(node, kind="name"))
    head, power = terms.variable(node.text), node.script("^")
    is_squared = texts(power) == ["2"]
    labels = [clauses.read_clause(reader, power, node)] if power and not is_squared else []
    within = ranges.Range(node)
    if below and not labels and op in ("mean", "chance") and (drawn := _drawn(reader, node, below)):
        within = drawn
    elif below:
        read = clauses.read_statement if has(below, "relation") else clauses.read_clause
        said = read(reader, _with_commas(below), node)
        labels = [Term("superscript", said, *labels) if labels else said]
    elif labels:
        labels = [Term("superscript", head, *labels)]
    with ranges.binding(reader, within):
        body, bracket = _argument(run, node, op, within)
    value = bind(reader, f"{op} over", within, body) if within.things else Term(op, head, body, *labels)
    value = symbols.scripted(reader, value, bracket) if bracket else value
    return Term("**", value, terms.number(2)) if is_squared else value


def _is_letter(node: Node, op: str, bracket: Node | None) -> bool:
    r"""\mathbb{P} alone is a law, and a bold P or E may be a matrix."""
    is_bold = (
        phrases.font_of(node.text) in ("mathbf", "boldsymbol") and len(phrases.letter_of(node.text)) == 1
    )
    if bracket is None:
        return (
            op == "chance"
            or (is_bold and not node.script("_"))
            or node.text in (r"\mathrm{E}", r"\mathsf{E}")
        )
    inside = bracket.parts[0]
    is_array = any(phrases.font_of(x.text) in ("mathbf", "boldsymbol") for x in inside if x.kind == "name")
    return is_bold and bracket.text == "(" and is_array and not has(inside, "relation", "given")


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
    within = ranges.Range(
        node, [x for each in things for x in each], list(map(_law, draws, things, strict=True))
    )
    reader.free = free | (reader.free - within.names)
    return within


def _law(draw: Term, things: list[Term]) -> Term:
    r"""In x \sim p(x), the second x only shows the place of the argument."""
    subject, law = draw.args
    blanks = {thing.name: phrases.BLANK for thing in things if law.op == "apply"}
    return Term(r"\sim", subject, terms.substitute(law, blanks))


def _argument(run: Run, node: Node, op: str, within: ranges.Range) -> tuple[Term, Node | None]:
    """And the bracket whose scripts belong to the whole, if any do."""
    reader, first, start = run.reader, run.next, run.place
    doubt = f"this may be inside or outside {node.text}; use brackets"
    if (first.opens(*_BRACKETS) or first.kind == "group") and not (op == "mean" and _reaches_on(run, doubt)):
        inside = clauses.read_clause(reader, run.pop().parts[0], first)
        if any(map(_is_range, phrases.members(inside)[1:])):
            reader.guess(first, "this comma may join events, share a relation or bring in a range")
        return _event(inside, op), first

    reader.presume(node, "expectations are read only with brackets round all that they take")

    def is_next_mean(other: Node) -> bool:  # E X E Y is a product of two
        is_given = any(has(x.parts[0], "given") for x in run.nodes[run.place :][:3] if x.kind == "bracket")
        return other.tex == node.tex and first.kind not in ("number", "pair") and not is_given

    body = binders.read_body(run, node, within, is_linear=True, until=is_next_mean)
    if has(run.nodes[start : run.place], "times", "mean") and first.kind not in ("big", "mean"):
        reader.guess(first, doubt)
    return body, None


def _reaches_on(run: Run, doubt: str) -> bool:
    """Whether the bracket that follows a mean is only the start of its argument, as in E(X - m)^2."""
    bracket, inside = run.next, run.next.parts[0]
    is_sum = has(inside[1:], "sign") and not has(inside, "given")
    is_raised = bool(bracket.scripts) and {r"\top", "T"}.isdisjoint(texts(bracket.script("^")))
    goes_on = run.second.kind == "name" or run.second.opens("(")
    if bracket.text != "(":
        if is_sum and is_raised:
            raise bracket.scripts[0].error(doubt)
        return False
    if is_raised and not is_sum and inside[1:] and not has(inside, "given"):
        raise bracket.scripts[0].error(doubt)
    if (is_sum or (bracket.scripts and not is_raised)) and goes_on:
        run.reader.guess(run.second, doubt)
        return True
    if is_raised:
        (run.reader.presume if is_sum else run.reader.guess)(bracket, doubt)
    return is_sum and is_raised


def _is_range(said: Term) -> bool:
    r"""As the second part of \Pr[X_i > 0, i \le n] is."""
    return any(
        side.name in ("i", "j", "k")
        for link in terms.conjuncts(said)
        for side in link.args[:1]
        if link.op in phrases.STATEMENTS
    )


def _event(phrase: Term, op: str) -> Term:
    if phrase.op == "given":
        return Term("given", _event(phrase.args[0], op), *map(clauses.both, phrase.args[1:]))
    return clauses.both(phrase) if op == "chance" else phrase


def read_indicator(run: Run, node: Node) -> Term | None:
    r"""\mathbb{1}\{A\}, \mathbb{1}_A and \mathbb{1}_A(x). Without such a part, it is a letter."""
    is_sure, is_hollow = node.text in _ONES, node.text == r"\mathbb{1}"
    reader, below, bracket = run.reader, node.script("_"), run.next
    if below and len(below) == 1 and below[0].opens(*_BRACKETS) and clauses.is_event(below[0]):
        below = below[0].parts[0]
    if below and has(below[1:], "relation") and not has(below, "given", "semicolon"):
        event = clauses.read_statement(reader, below, node)
        return symbols.scripted(reader, Term("indicator", event), node.without("_"))
    if (
        below
        and (is_sure or node.text == "1")
        and len(node.scripts) == 1
        and not _SIZE.fullmatch(below[0].text)
    ):
        event = reader.expression(below, node, is_set=True)
        if bracket.opens("(") and not has(bracket.parts[0], "sign") and not bracket.scripts:
            return Term("indicator", Term(r"\in", clauses.read_part(reader, run.pop().parts[0], node), event))
        if not is_hollow:
            reader.guess(node, f"{node.tex} may be an indicator or a vector")
        return Term("indicator", event)
    if node.scripts or not (bracket.opens(*_BRACKETS) or bracket.kind == "group"):
        return None
    if has(bracket.parts[0], "semicolon", "given") or not (
        clauses.is_event(bracket) or is_hollow or (is_sure and bracket.text != "(")
    ):
        return None
    if node.text == "I" and bracket.text == "(":
        reader.guess(node, "I may be an indicator or a function")
    event = clauses.read_statement(reader, run.pop().parts[0], bracket)
    return symbols.scripted(reader, Term("indicator", event), bracket)
