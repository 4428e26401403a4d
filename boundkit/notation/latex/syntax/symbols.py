"""A letter with its marks, its scripts and the brackets that it may be applied to."""

import re
from dataclasses import replace

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term
from boundkit.notation import phrases
from boundkit.notation.latex.syntax import clauses, means
from boundkit.notation.latex.syntax.nodes import STARTS_OPERAND, Node, has, texts, typed
lazy from boundkit.notation.latex.syntax.reader import Reader, Run

_TRANSPOSES = (r"\top", r"\mathrm{T}", r"\mathsf{T}", r"\mathtt{T}", r"\mathbf{T}")
_COMPLEMENTS = (r"\complement", r"\mathrm{c}", r"\mathsf{c}")
_PRIMES = ("'", r"\prime")
_MARKS = {"*": "*", r"\star": r"\star", r"\dagger": r"\dagger", r"\circ": r"\circ", r"\perp": r"\perp"}
_MARKS |= {r"\bot": r"\perp", r"\sharp": r"\sharp", r"\natural": r"\natural", r"\flat": r"\flat"}
_FACTOR_LETTERS = {*"abcdijkmnstxyzKNT", "alpha", "beta", "delta", "epsilon", "varepsilon", "eta", "lambda"}
_LABEL = re.compile(r"(\\(?:math(?:rm|it|sf|tt)|textsc)\{.+\})|\w\w+")


def read_symbol(run: Run, node: Node) -> Term:
    if node.text in means.INDICATORS and (indicator := means.read_indicator(run, node)):
        return indicator
    if node.text in ("E", "P") and r"\sim" in texts(node.script("_")) and run.next.kind in STARTS_OPERAND:
        return means.read_mean(run, node)
    return read_letter(run, node)


def read_letter(run: Run, node: Node) -> Term:
    name, scripts = node.text, list[Node]()
    if " " in name:
        run.reader.presume(node, f"the text {name.partition('{')[2][:-1]!r} stands in the formula")
    if node.kind == "unknown" and not name[1:].isalpha():
        raise node.error(f"{name} is not expected here")
    if node.kind == "unknown":
        if run.next.kind == "group":  # its argument
            raise node.error(f"{name} is not known")
        run.reader.guess(node, f"{name} is not known")
    labels = {"_": "", "^": ""}
    for script in node.scripts:
        is_power = script.kind == "^" and name == "e" and script.parts[0][0].kind != "prime"
        label, rest = _label(script, run.reader) if script.kind in labels and not is_power else ("", [script])
        if label in _PRIMES or not label.strip("'"):
            name += label
        else:
            labels[script.kind] += f"{script.kind}{{{label}}}"
        if rest:
            scripts.append(replace(script, parts=[rest]) if label else script)
    name += labels["_"] + labels["^"]
    letter = run.reader.letter(name, is_family=has(scripts, "_"))
    if run.reader.strict:
        run.reader.places.setdefault(letter, node.start)
    return applied(run, _with_scripts(run.reader, letter, scripts) if scripts else letter, node)


def _label(script: Node, reader: Reader) -> tuple[str, list[Node]]:
    """The part of a script that belongs to the name, and the rest."""
    inside = script.parts[0]
    first, count = inside[0], 0
    if len(inside) == 1 and (first.kind == "number" or (first.kind == "name" and len(first.text) == 1)):
        return "", inside
    while count < len(inside) and inside[count].text in _PRIMES:
        count += 1
    if count:
        return "'" * count, inside[count:]
    if all(node.kind == "sign" for node in inside) or all(node.text == "*" for node in inside):
        if first.kind == "sign":
            reader.presume(script, "a sign as a script may be a label or a part of a number")
        return "".join(node.text for node in inside), []
    if first.text in _MARKS and not first.scripts and (script.kind == "^" or len(inside) == 1):
        return _MARKS[first.text], inside[1:]
    if reader.strict and script.kind == "^":  # a word there is a power
        return "", inside
    if len(inside) == 1 and first.opens("(") and not first.scripts and len(first.parts[0]) == 1:
        return (f"({text})", []) if (text := _word(first.parts[0][0], reader)) else ("", inside)
    is_alone = len(inside) == 1 or inside[1].kind == "comma"
    is_operation = script.kind == "^" and first.text in (*_TRANSPOSES, *_COMPLEMENTS)
    if is_alone and not is_operation and (text := _word(first, reader)):
        return text, inside[2:]
    return "", inside


def _word(node: Node, reader: Reader) -> str:
    if node.scripts or node.text in reader.bound:
        return ""
    if node.kind in ("big", "function", "prose"):
        return rf"\mathrm{{{node.text}}}"
    found = _LABEL.fullmatch(node.text) if node.kind in ("name", "word", "mean") else None
    is_index = reader.strict and len(phrases.letter_of(node.text)) == 1
    return "" if is_index or not found else found[1] or rf"\mathrm{{{node.text}}}"


def enclosed(value: Term, node: Node) -> Term:
    """A product of one part keeps (n(k - 1))^2 apart from n(k - 1)^2 until it is settled."""
    inside = value
    while inside.op in ("**", "transpose", "factorial", "subscript", "superscript"):
        inside = inside.args[0]
    return Term("*", value) if node.scripts and inside.op in ("apply", "apply[]") else value


def scripted(reader: Reader, value: Term, node: Node) -> Term:
    return _with_scripts(reader, value, list(node.scripts)) if node.scripts else value


def _with_scripts(reader: Reader, value: Term, scripts: list[Node]) -> Term:
    for script in sorted(scripts, key=lambda script: script.kind != "_") if scripts[1:] else scripts:
        inside = script.parts[0]
        if script.kind == "!":
            if value.op == "factorial" and scripts[1:]:
                raise script.error("a double ! is ambiguous; use brackets")
            value = Term("factorial", value)
        elif script.kind == "%":
            value = Term("/", value, terms.number(100))
        elif len(inside) == 1 and inside[0].text == "+":
            if script.kind == "^":
                reader.guess(script, "a sign as a script may be a label or a part of a number")
            if value.op in ("apply", "apply[]"):  # a[b - c]_+ may be a product
                value = Term("positive part", value)
            else:
                value = Term("Max", value, terms.ZERO) if value.op != "number" else Term("^{+}", value)
        elif script.kind == "_":
            label, rest = _label(script, reader)
            value = Term(f"_{{{label}}}", value) if label else value
            value = Term("subscript", value, *indices(reader, rest, script)) if rest else value
        else:
            value = _raised(reader, value, script)
    return value


def indices(reader: Reader, nodes: list[Node], beside: Node) -> tuple[Term, ...]:
    if len(nodes) == 1 and nodes[0].opens("(") and not nodes[0].scripts:  # x_{(1)} is not x_1
        return (Term("(,)", *phrases.members(clauses.read_clause(reader, nodes[0].parts[0], beside))),)
    if all(node.kind == "name" and node.script("^") is None for node in nodes):
        return tuple(reader.expression([node], beside) for node in nodes)
    if [node.kind for node in nodes] == ["name", "number"]:  # a_{i1}
        return tuple(reader.expression([node], beside) for node in nodes)
    return phrases.members(clauses.read_clause(reader, nodes, beside))


def _raised(reader: Reader, value: Term, script: Node) -> Term:
    inside = script.parts[0]
    first, last = inside[0], inside[-1]
    if last.text in _TRANSPOSES and not last.scripts:
        before = [*inside[:-1], *[replace(last, kind="number", text="1")] * (first.text == "-")]
        return Term("transpose", _raised(reader, value, replace(script, parts=[before])) if before else value)
    is_iterate = first.opens("(") and len(first.parts[0]) == 1 and value.op != "number" and value.name != "e"
    if is_iterate and (first.scripts or inside[1:]) and not has(inside, "comma"):  # x^{(i)^2} and x^{(i)2}
        value = _raised(reader, value, replace(script, parts=[[replace(first, scripts=())]]))
        value = scripted(reader, value, first)
        return _raised(reader, value, replace(script, parts=[inside[1:]])) if inside[1:] else value
    if len(inside) == 1 and first.text in _COMPLEMENTS:
        return Term("complement", value)
    label, rest = _label(script, reader)
    if label and not (
        first.kind in ("name", "word") and (value.op in ("number", "+", "/") or value.name == "e")
    ):
        value = Term(f"^{{{label}}}", value)
        return _raised(reader, value, replace(script, parts=[rest])) if rest else value
    if first.kind in ("times", "join") and inside[1:]:  # p^{\otimes n}
        return Term(f"^{first.text}", value, reader.expression(inside[1:], script))
    if len(inside) == 1 and first.opens("(", "[") and not first.scripts:
        parts = phrases.members(clauses.read_clause(reader, first.parts[0], script))
        is_sum = has(first.parts[0], "sign", "times", "pair")
        if parts[1:] or not (
            value.op == "number" or (is_sum and (value.op in ("+", "/") or value.name == "e"))
        ):
            if phrases.head_of(value).name not in ("e", r"\mathrm{e}", r"\mathrm{H}"):
                reader.presume(first, "a superscript in brackets may be a power, a label or a derivative")
            return Term("superscript", value, *(parts if first.text == "(" else [Term("[,]", *parts)]))
        return Term("**", value, parts[0])
    exponent = clauses.read_clause(reader, inside, script)
    if exponent.op in ("list", "given", ":") or exponent.op in phrases.STATEMENTS:
        return Term("superscript", value, *phrases.members(exponent))
    return Term("**", value, exponent)


def applied(run: Run, value: Term, node: Node) -> Term:
    """With the brackets that follow, if they may hold its arguments."""
    is_letter = node.kind in ("name", "word", "unknown", "accent", "mean") or (
        node.kind == "group" and phrases.head_of(value).op == "variable"
    )
    is_letter &= value.op != "factorial"
    while (bracket := run.next).kind == "bracket" and node.kind not in ("number", "dots", "constant"):
        inside = bracket.parts[0]
        is_listed = has(inside, "comma", "relation", "given", "versus", "semicolon")
        if is_letter:
            is_call = bracket.text in ("(", "[") or (
                bracket.text == r"\{" and (is_listed or not has(inside, "sign"))
            )
        else:
            is_needless = len(inside) == 1 and inside[0].kind == "name" and not bracket.scripts
            is_call = bracket.text == "(" and (is_listed or is_needless or value.op == r"\circ")
            is_call &= node.kind != "pair" or value.op != "/"
        if not is_call:
            break
        value, is_letter = scripted(run.reader, called(run, value, run.pop()), bracket), False
    return value


def may_be_product(value: Term) -> bool:
    """n(k - 1), which reaches less far as a product than as a call."""
    value = value.args[0] if value.op == "**" else value
    is_needed = value.op == "apply" and len(value.args) == 2 and value.args[1].op == "+"
    return is_needed and phrases.letter_of(phrases.head_of(value).name) in _FACTOR_LETTERS


def called(run: Run, function: Term, bracket: Node) -> Term:
    if not bracket.parts[0]:
        raise bracket.error(f"{typed([bracket])} holds nothing")
    if bracket.text == r"\{" and not clauses.is_event(bracket):
        return Term("apply", function, clauses.read_set(run.reader, bracket))
    arguments = phrases.members(clauses.read_clause(run.reader, bracket.parts[0], bracket))
    if bracket.text + bracket.side in ("(]", "[)"):
        return Term("apply", function, Term(f"{bracket.text},{bracket.side}", *arguments))
    return Term("apply[]" if bracket.text == "[" else "apply", function, *arguments)
