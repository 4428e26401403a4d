"""Integrals, derivatives and gradients."""

from dataclasses import replace

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term
from boundkit.notation import phrases
from boundkit.notation.latex.syntax import clauses, ranges, symbols
from boundkit.notation.latex.syntax.bound import bind
from boundkit.notation.latex.syntax.nodes import END, STARTS_OPERAND, Node, has
lazy from boundkit.notation.latex.syntax.reader import Run

_DS = ("d", r"\mathrm{d}", r"\mathsf{d}", r"\mathit{d}")


def _is_differential(nodes: list[Node], place: int) -> bool:
    letter = nodes[place + 1] if place + 1 < len(nodes) else END
    is_raised = has(letter.script("^") or (), "name", "number")
    return (
        nodes[place].text in _DS
        and not nodes[place].scripts
        and letter.kind in ("name", "mean")
        and not is_raised
    )


def _as_letters(nodes: list[Node]) -> list[Node]:
    r"""\mathrm{dx} is d x."""
    out = []
    for node in nodes:
        is_joined = len(node.text) == 11 and node.text.startswith(r"\mathrm{d")
        out += (
            [replace(node, text="d", scripts=()), replace(node, kind="name", text=node.text[9])]
            if is_joined
            else [node]
        )
    return out


def read_integral(run: Run, node: Node) -> Term:
    reader, below, above = run.reader, node.script("_"), node.script("^")
    run.nodes = [*run.nodes[: run.place], *_as_letters(run.nodes[run.place :])]
    inside, variables = _integrand(run, node)
    within, measures = ranges.Range(node), list[Term]()
    for variable in variables:
        if variable.op == "apply":
            measures.append(Term("measure", variable.args[0]))
        within.things += ranges.things_in(
            Term("list", *variable.args[1:]) if variable.op == "apply" else variable
        )
    with ranges.binding(reader, within):
        body = reader.expression(inside, node) if inside else terms.ONE
    if not above and not measures and not within.is_in(body) and (body.free or not below):  # \int f dP
        within.things, measures = [], [Term("measure", variable) for variable in variables]
    subject = within.things[0] if len(within.things) == 1 else Term("(,)", *within.things)
    if below and above:
        low = below[2:] if below[1:] and below[1].text == "Eq" else below
        ends = [clauses.read_part(reader, end, node) for end in (low, above)]
        within.conditions = [Term("between", subject, *ends)]
    elif below and has(below, "relation"):
        within.conditions = [clauses.read_statement(reader, below, node)]
    elif below and (domain := reader.expression(below, node, is_set=True)) is not subject:
        within.conditions = [Term(r"\in", subject, domain)]
    elif above:
        raise node.error("an integral needs both limits")
    within.conditions += measures
    return bind(reader, "integral", within, body)


def _integrand(run: Run, node: Node) -> tuple[list[Node], list[Term]]:
    """It reaches to its differential. If that comes first or there is none, it is one product."""
    nodes, start, inner = run.nodes, run.place, 0
    for place in range(start, len(nodes)):
        inner += nodes[place].kind == "integral"
        top, bottom = nodes[place].parts if nodes[place].text == "frac" and not inner else ([], [])
        if top[1:] and bottom and _is_differential(top, len(top) - 2) and not _is_differential(bottom, 0):
            rest = top[:-2] or [replace(top[0], kind="number", text="1")]
            run.place = place + 1
            fraction = replace(nodes[place], parts=[rest, bottom])
            return [*nodes[start:place], fraction], [run.reader.expression(top[-1:], node)]
        if not _is_differential(nodes, place):
            continue
        if inner:
            inner -= 1
            continue
        run.place, variables = place, []
        while run.place < len(nodes) and _is_differential(nodes, run.place):
            run.pop()
            is_measure = run.second.opens("(") and not has(run.second.parts[0], "sign")  # dP(x)
            letter = [replace(run.pop(), kind="name"), *([run.pop()] if is_measure else [])]
            variables.append(run.reader.expression(letter, node))
        if place > start or run.next.kind not in STARTS_OPERAND:
            return nodes[start : place - (nodes[place - 1].text == "dot")], variables
        start = run.place
        run.factors()
        return nodes[start : run.place], variables
    run.reader.guess(node, "this integral has no differential")
    run.factors()
    return nodes[start : run.place], []


def read_derivative(run: Run, node: Node) -> Term | None:
    r"""\frac{d}{dx} t, \frac{\partial t}{\partial x}, and those of higher order."""
    if node.text != "frac" or not all(node.parts) or node.parts[0][0].text not in (*_DS, r"\partial"):
        return None
    (mark, *top), bottom, reader = node.parts[0], _as_letters(node.parts[1]), run.reader
    starts = [place for place, x in enumerate(bottom) if x.text in (*_DS, r"\partial")]
    if starts[:1] != [0] or len(bottom) < 2 or has(bottom, "sign", "times") or mark.script("_"):
        return None
    order, variables = mark.script("^"), list[Term]()
    for start, end in zip(starts, [*starts[1:], len(bottom)], strict=True):
        variable = reader.expression(bottom[start + 1 : end], node)
        if order and variable.op == "**":
            count = variable.args[1].value
            variables += [variable.args[0]] * (int(count) if count in (2, 3, 4) else 1)
        else:
            variables.append(variable)
    if mark.text == "d" and any(phrases.head_of(variable).op != "variable" for variable in variables):
        return None
    value = reader.expression(top, node) if top else _operated(run, node)
    op = "partial" if mark.text == r"\partial" else "derivative"
    if order and [x.text for x in order] != [str(len(variables))]:
        value = Term(op, value, *variables, reader.expression(order, node))
    else:
        for variable in reversed(variables):
            value = Term(op, value, variable)
    return symbols.applied(run, symbols.scripted(reader, value, node), node)


def _operated(run: Run, node: Node) -> Term:
    """What an operator of differentiation acts on."""
    first = run.next
    if first.opens("(", "[", r"\{") and not first.scripts and not has(first.parts[0], "comma"):
        value = clauses.read_part(run.reader, run.pop().parts[0], first)
        if run.next.opens("(") or run.next.kind in ("name", "function"):
            run.reader.guess(run.next, "this may be inside or outside the derivative; use brackets")
        return value
    value = run.operand() if first.kind != "sign" else run.term()
    is_call = value.op == "apply" or (value.op == "transpose" and value.args[0].op == "apply")
    rest = run.next
    if rest.kind in ("name", "bracket", "function", "root") or (rest.kind == "pair" and not is_call):
        run.reader.guess(rest, "this may be inside or outside the derivative; use brackets")
        if not is_call:
            return Term("*", value, run.product(run.factors(lambda other: other.kind == "del")))
    return value


def read_del(run: Run, node: Node) -> Term:
    reader, below, above = run.reader, node.script("_"), node.script("^")
    has_operand = run.next.kind in STARTS_OPERAND or bool(below and run.next.text == "-")
    if not has_operand or (above and above[0].text in (r"\top", "T")):
        return symbols.read_letter(run, replace(node, kind="name"))
    order = "".join(x.tex for x in above or [])
    op = {"": "gradient", "2": "hessian"}.get(order) if node.text == r"\nabla" else None
    extra = [] if op or not above else [reader.expression(above, node)]
    op = op or ("partial" if below and not above else node.text)
    if below:
        point, value = clauses.read_clause(reader, below, node), _operated(run, node)
        if value.op == "transpose":
            return Term("transpose", Term(op, value.args[0], point, *extra))
        return Term(op, value, point, *extra)
    first = run.next
    if first.kind == "name":
        return _on_function(run.operand(), op, extra)
    value = Term(op, _operated(run, node), *extra)
    return symbols.applied(run, value, replace(node, kind="bracket"))


def _on_function(value: Term, op: str, extra: list[Term]) -> Term:
    r"""\nabla f(x)^\top is the transpose of the value at x of \nabla f."""
    if value.op == "apply" and value.args[0].op != "apply":
        return Term("apply", Term(op, value.args[0], *extra), *value.args[1:])
    if value.op == "transpose" or (value.op in ("**", "subscript", "apply") and "apply" in value.args[0].ops):
        return Term(value.op, _on_function(value.args[0], op, extra), *value.args[1:])
    return Term(op, value, *extra)


def evaluated(run: Run, value: Term, bar: Node) -> Term:
    r"""t |_{x = a} and t |_a^b."""
    scripts = sorted(bar.scripts, key=lambda script: script.kind != "_")
    at, *ends = [clauses.read_clause(run.reader, script.parts[0], bar) for script in scripts]
    if at.op == "Eq" and at.args[0].op == "variable":
        function = phrases.Binder("mapsto", at.args[:1], terms.TRUE, value).phrase
        return Term("between limits" if ends else "at", function, at.args[1], *ends)
    return Term("between limits" if ends else "at", value, at, *ends)
