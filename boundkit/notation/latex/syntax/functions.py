"""Logarithms and the other named functions, and how far each reaches when it has no brackets."""

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term
from boundkit.notation.latex.syntax import clauses, symbols
from boundkit.notation.latex.syntax.nodes import STARTS_OPERAND, Node, texts
from boundkit.notation.latex.syntax.vocabulary import FUNCTIONS
from boundkit.notation.phrases import head_of
lazy from boundkit.notation.latex.syntax.reader import Run

_STOPPING = ("function", "big", "integral", "mean", "del", "dots")


def read_function(run: Run, node: Node) -> Term:
    reader, name, base, power = run.reader, node.text, node.script("_"), node.script("^")
    if base and name != "log":
        raise node.error(f"\\{name} has a subscript")
    if len(run.nodes) == 1 and not node.scripts:
        return terms.variable(f"\\{name}")
    first = run.next
    if first.kind not in STARTS_OPERAND and (first.text != "-" or name != "exp"):
        raise node.error(f"\\{name} must be followed by its argument")
    is_enclosed = first.opens("(", "[", r"\{") or (first.kind == "group" and not first.scripts)
    if is_enclosed:
        argument = clauses.read_part(reader, run.pop().parts[0], first)
        if first.scripts and name[0] == "l" and argument.op not in ("variable", "subscript"):
            doubt = f"what follows the bracket may apply inside or outside \\{name}"
            if texts(first.script("^")) == ["2"]:
                raise first.error(doubt)
            reader.guess(first, doubt)
            argument, is_enclosed = symbols.scripted(reader, argument, first), False
    else:
        argument = _bare_argument(run, name)
    value = (
        Term("log", argument, clauses.read_part(reader, base, node))
        if base
        else Term(FUNCTIONS[name], argument)
    )
    if is_enclosed:
        value = symbols.scripted(reader, value, first)
    if texts(power) == ["-", "1"]:
        raise node.error("^{-1} on a function may be its inverse or its reciprocal")
    return symbols.scripted(reader, value, node.without("_"))


def _bare_argument(run: Run, name: str) -> Term:
    first, doubt = run.next, f"this may be inside or outside \\{name}; put the argument in brackets"
    if first.kind == "sign":
        run.reader.guess(first, doubt)
        return run.product(run.factors(lambda node: node.kind in _STOPPING))
    value = run.operand()
    if symbols.may_be_product(value):
        raise run.nodes[run.place - 1].error(doubt)
    while (node := run.next).kind in STARTS_OPERAND and node.kind not in _STOPPING:
        is_small = node.kind in ("name", "root") or node.opens("|")
        is_tight = first.kind == "name" and not node.spaced
        goes_on = first.kind == "number" or is_tight or "apply" in value.ops or name.lower() in ("det", "tr")
        if node.room or not (is_small and goes_on):
            if not (node.room or node.opens("[")):
                raise node.error(doubt)
            run.reader.guess(node, doubt)
            return value
        if first.kind != "number" or name[0] not in "sct":  # \sin 2x is sure
            run.reader.guess(node, doubt)
        value = terms.multiply(value, run.operand())
    following = run.second
    if node.kind != "times":
        return value
    if node.text == "/" and value is terms.ONE and name[0] == "l":  # \log 1/\delta
        run.pop()
        return Term("/", value, run.operand())
    if following.kind in _STOPPING or (node.text == "/" and following.tex == first.tex):  # not log(n/n)
        return value
    if node.text == "/" or (value.op == "apply" and head_of(value).name == following.text):
        raise following.error(doubt)
    run.reader.guess(following, doubt)
    return value
