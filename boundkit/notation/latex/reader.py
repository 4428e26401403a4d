"""`parse_latex`: mathematics as people type it, read rightly or refused with the cause and its place."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

lazy import sympy

from boundkit.errors import InputError
from boundkit.kernel.language import terms
from boundkit.kernel.language.declarations import Names
from boundkit.kernel.language.elaboration import Elaboration
from boundkit.kernel.language.terms import Term
from boundkit.kernel.language.vectors import Vectors
from boundkit.notation.latex import macros
from boundkit.notation.latex.declarations import Declarations
from boundkit.notation.latex.syntax.clauses import SECOND_FORMULA, sign_of
from boundkit.notation.latex.syntax.cleaning import cleaned
from boundkit.notation.latex.syntax.lexicon import Lexicon
from boundkit.notation.latex.syntax.nodes import Node, without_layout
from boundkit.notation.latex.syntax.reader import Reader
from boundkit.notation.latex.syntax.statements import Statement, statements_of
from boundkit.notation.latex.syntax.vocabulary import ARGUMENT_COUNTS
from boundkit.notation.latex.tokens import MAX_EXPANDED_TOKENS, LatexError, Stream, Token, tokenize
from boundkit.notation.latex.translation import Translation, events_in
lazy from boundkit.notation.latex import conversion

MAX_LENGTH = 100_000
_NOTHING_DECLARED = Declarations()
_DELIMITERS = {"$$": "$$", "$": "$", r"\[": r"\]", r"\(": r"\)"}


def parse_latex(
    text: str,
    functions: Iterable[str] = (),
    *,
    variables: Iterable[str] = (),
    log_base: int | str | None = None,
    evaluate: bool = True,
    random: Iterable[str] = (),
    events: Iterable[str] = (),
    vectors: Iterable[str] = (),
    sets: Iterable[str] = (),
) -> sympy.Basic:
    r"""Read a LaTeX formula as sympy.

    A symbol has the name of its letter or command: `\varepsilon`, `D'`, `\bar\epsilon`, `x_{\max}` and
    `\mathrm{err}` are `varepsilon`, `Dprime`, `epsilonbar`, `x_max` and `err`. `x_i` and `a_{ij}` are the
    entries `x[i]` and `a[i, j]` of an `IndexedBase`. `e` and `\pi` are the constants, and `\mathrm H_k` is
    `harmonic(k)`. Symbols that are written differently stay different; where two would share a name, the
    plain or the first keeps it.

    Parameters
    ----------
    text
        The formula, with or without dollar signs.
    functions
        Names that are applied to the brackets after them, as `w` is in `w(n-1)`.
    variables
        Names that are numbers: those of several letters, such as `UB`; `e` or `pi` where they are not the
        constants; and letters that multiply the brackets after them.
    log_base
        The base of `\log` and `\lg`. Without it, `\log` is natural.
    evaluate
        `False` keeps the formula as it is written, with nothing cancelled or reordered.
    random, events
        The random variables and the events. Expectations and probabilities need them.
    vectors
        The names that norms, inner products and gradients take.
    sets
        The names in `|S|` and `h \in S`.

    Returns
    -------
    sympy.Basic
        An expression, a relation, or the `And` of the links of a chain such as `a \le b = c`.

    Raises
    ------
    InputError
        If the formula has two readings, as `\log 2m`, `1/2x`, `\sum_{i=1}^n a_i + b_i` and an undeclared
        `UB` or `w(n-1)` have. The message gives the cause and its place.

    Examples
    --------
    >>> import boundkit as bk
    >>> bk.parse_latex(r"\frac{k(k-1)}{2} \log m")
    k*(k - 1)*log(m)/2
    >>> bk.parse_latex(r"w(n-1) \le 2", functions=["w"])
    w(n - 1) <= 2
    """
    declared = Declarations.of(
        log_base,
        functions=functions,
        variables=variables,
        random=random,
        events=events,
        vectors=vectors,
        sets=sets,
    )
    term = read_formula(text, declared)
    if vectors_used := sorted(declared.vectors & {name for name, _ in term.symbols}):
        statement = term if term.is_statement else Term("Eq", term, term)
        Vectors([term], Names([term], {"vectors": vectors_used}), None).plain(
            statement
        )  # refuses a wrong sort
    if undeclared := events_in(term) - declared.events:
        raise InputError(f"{min(undeclared)} stands for an event; declare it one")
    # It refuses a mean of nothing random.
    Elaboration([term], declared.random | declared.events, declared.events).explicit(term)
    return conversion.evaluated(term) if evaluate else conversion.as_written(term)


def read_formula(text: str, declared: Declarations = _NOTHING_DECLARED) -> Term:
    """One expression, or the conjunction of the relations in `text`, as written."""
    if not isinstance(text, str):
        raise InputError(f"expected LaTeX text, not {type(text).__name__}")
    if len(text) > MAX_LENGTH:
        raise InputError(f"a formula may have {MAX_LENGTH:,} characters, and this one has {len(text):,}")
    try:
        tokens = _expanded(Stream(tokenize(text, *_inside_delimiters(text))))
        nodes = cleaned(tokens, Lexicon(declared.names).having_seen([tokens]))
        return _read(_formulas(statements_of([node for node in nodes if node.kind != "tag"])), declared)
    except LatexError as error:
        place = error.position
        raise LatexError(f"{error} (at character {place + 1}: {_excerpt(text, place)})", place) from None
    except RecursionError:
        raise InputError("the formula is nested too deep") from None


def _expanded(stream: Stream) -> list[Token]:
    """With the macros that it defines written out."""
    defined: macros.Macros = {}
    out, budget = list[Token](), MAX_EXPANDED_TOKENS
    while stream:
        token = stream.pop()
        if token.text in macros.DEFINING_COMMANDS:
            macros.define(token, stream, defined)
        elif token.text in defined:
            body = defined[token.text].expand(token, stream)
            budget -= len(body) + 1
            if budget < 0:
                raise LatexError(f"macros expand to more than {MAX_EXPANDED_TOKENS:,} tokens", token.start)
            if any(x.text in ("^", "_", "}", *ARGUMENT_COUNTS) for x in out[-2:]):  # it may be one argument
                body = [token.retyped("{"), *body, token.retyped("}")]
            stream.push(macros.with_space([stream.pop()] if stream else [], spaced=True))
            stream.push(macros.with_space(body, spaced=True))
        else:
            out.append(token)
    return out


def _excerpt(source: str, place: int) -> str:
    """The source from `place` on, short enough for a message."""
    shown = source[place : place + 30].partition("\n")[0].rstrip()
    return shown + "..." * (len(source[place : place + 31].partition("\n")[0]) > 30)


def _inside_delimiters(text: str) -> tuple[int, int]:
    start, end = len(text) - len(text.lstrip("\ufeff \t\r\n")), len(text.rstrip(" \t\r\n.,;"))
    for opening, closing in _DELIMITERS.items():
        if (
            end - start >= 2 * len(opening)
            and text.startswith(opening, start)
            and text[:end].endswith(closing)
        ):
            return start + len(opening), end - len(closing)
    return start, len(text)


def _formulas(items: list[Statement | Node]) -> list[Statement]:
    """One expression, or relations that each start a row. Nothing else may stand beside them."""
    formulas = [item for item in items if isinstance(item, Statement)]
    remarks = [item for formula in formulas for step in formula.steps for item in step.reason]
    for item in (*items, *remarks):
        if isinstance(item, Node) and item.kind not in ("comma", "stop", "semicolon"):
            what = f"the text {item.text!r}" if item.kind == "prose" else item.tex
            raise LatexError(f"{what} stands beside the formula, and may change its meaning", item.start)
    if not formulas:
        raise InputError("there is no formula to read")
    for formula in (*formulas[1:], *(item for item in remarks if isinstance(item, Statement))):
        if not (formula.starts_row and formula.steps and formulas[0].steps) or formula in remarks:
            raise LatexError(SECOND_FORMULA, formula.start)
    return formulas


def _read(formulas: list[Statement], declared: Declarations) -> Term:
    reader = Reader(strict=True)
    chains = [list(_sides(formula, reader)) for formula in formulas]
    translation = Translation([side for sides in chains for side in sides], declared, reader)
    if not formulas[0].steps:
        return translation.side(chains[0][0])
    return terms.conjunction(
        *(
            Term(_relation(step.node), *pair)
            for formula, sides in zip(formulas, chains, strict=True)
            for step, pair in zip(formula.steps, pairwise(map(translation.side, sides)), strict=True)
        )
    )


def _sides(formula: Statement, reader: Reader) -> Iterator[Term]:
    for place, nodes in enumerate(formula.sides):
        if not without_layout(nodes):
            sign = formula.steps[max(0, place - 1)].node
            raise sign.error(f"{sign.tex} lacks one of its sides")
        yield reader.side(nodes, is_set=False)[0]


def _relation(sign: Node) -> str:
    op = "Eq" if sign_of(sign) in (":=", "=:") else sign_of(sign)
    if op not in terms.RELATIONS:
        raise sign.error(f"{sign.tex} is not an equation or an inequality between numbers")
    return op
