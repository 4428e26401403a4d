"""The entry points: what a formula's tokens say."""

import re
from dataclasses import replace
from itertools import pairwise

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term
from boundkit.notation.latex.syntax.chains import Chain, Item, Side, Sign, Words
from boundkit.notation.latex.syntax.clauses import SET_SIGNS, as_choice, notes_on, sign_of
from boundkit.notation.latex.syntax.cleaning import cleaned
from boundkit.notation.latex.syntax.lexicon import Lexicon
from boundkit.notation.latex.syntax.nodes import Node, everything_in, has, typed, without_layout, written
from boundkit.notation.latex.syntax.reader import Reader
from boundkit.notation.latex.syntax.statements import Statement, Step, statements_of
from boundkit.notation.latex.tokens import LatexError, Token, tokenize


def read_math(tokens: list[Token], lexicon: Lexicon) -> list[Item]:
    """It never raises: a side that cannot be read holds the reason."""
    try:
        return _items(statements_of(cleaned(tokens, lexicon)), Reader())
    except LatexError as error:
        failure = error
    except RecursionError:
        failure = LatexError("the formula is nested too deep", tokens[0].start)
    return [Chain((Side(failure, written(tokens)),), (), tokens[0].start)]


def phrase_of(latex: str, lexicon: Lexicon | None = None) -> Term:
    """One expression, or the conjunction of one chain's relations."""
    tokens = tokenize(latex)
    items = read_math(tokens, (lexicon or Lexicon()).having_seen([tokens]))
    found = [x for x in items if not (isinstance(x, Words) and x.text in (".", ","))]
    if len(found) != 1 or not isinstance(chain := found[0], Chain):
        raise LatexError("this is not one expression or one chain of relations")
    sides = []
    for side in chain.sides:
        if side is None:
            raise LatexError(f"{chain.signs[0].tex} lacks one of its sides", chain.start)
        if isinstance(side.phrase, LatexError):
            raise side.phrase
        sides.append(side.phrase)
    ops = ("Eq" if sign.op in (":=", "=:") else sign.op for sign in chain.signs)
    links = [Term(op, *pair) for op, pair in zip(ops, pairwise(sides), strict=True)]
    return terms.conjunction(*links) if links[1:] else (links or sides)[0]


def _items(found: list[Statement | Node], reader: Reader) -> list[Item]:
    return [
        _chain(item, reader) if isinstance(item, Statement) else Words(item.text, item.start, item.references)
        for item in found
    ]


def _chain(statement: Statement, reader: Reader) -> Chain:
    steps, first = statement.steps, statement.sides[0]
    ops = [sign_of(step.node) for step in steps]
    sides: list[Side | None] = [_side(first, reader, is_set=ops[:1] == [r"\subseteq"]) if first else None]
    for place, (step, op, nodes) in enumerate(zip(steps, ops, statement.sides[1:], strict=True)):
        if op == "Eq" and _is_cut_short(content := without_layout(nodes)):
            ops[place] = r"\approx"
            sides.append(replace(_side(content[:-1], reader, is_set=False), tex=typed(content)))
        elif without_layout(nodes):
            sides.append(_side(nodes, reader, is_set=op in SET_SIGNS))
        else:
            sides.append(Side(step.node.error(f"{step.node.tex} lacks one of its sides"), ""))
    match ops, sides:
        case ["Eq"], [Side(Term() as left), Side(Term() as right) as last] if values := as_choice(
            left, right
        ):
            ops, sides[1] = [r"\in"], replace(last, phrase=values)
    signs = tuple(_sign(step, op, reader) for step, op in zip(steps, ops, strict=True))
    return Chain(tuple(sides), signs, statement.start, statement.starts_row)


def _is_cut_short(nodes: list[Node]) -> bool:
    r"""2.718\dots"""
    return [x.kind for x in nodes if x.text != "-"] == ["number", "dots"] and "." in nodes[-2].text


def _side(nodes: list[Node], reader: Reader, *, is_set: bool) -> Side:
    while nodes[-1].kind in ("row", "tab", "gap"):
        nodes = nodes[:-1]
    try:
        phrase, guess = reader.side(nodes, is_set=is_set)
    except LatexError as error:
        return Side(error.with_traceback(None), typed(nodes))
    return Side(phrase, typed(nodes), str(guess or ""))


def _sign(step: Step, op: str, reader: Reader) -> Sign:
    node, said = step.node, list[Item]()
    for note in notes_on(node) if op == node.text else ():
        if has(note, "relation"):
            said += _items(statements_of(note), reader)
        else:
            references = tuple(label for part in everything_in(note) for label in part.references)
            said.append(
                Words(
                    re.sub(r"\\\w*ref\{.*?\}|\\[a-z]+(?=\{)|[{}]", "", typed(note)).strip(),
                    node.start,
                    references,
                )
            )
    return Sign(op, node.start, node.tex, tuple(step.labels), (*said, *_items(step.reason, reader)))
