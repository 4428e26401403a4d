"""`latex`: whatever boundkit makes, as LaTeX for a paper or for a notebook."""

import math
import numbers
import textwrap
from collections.abc import Callable, Mapping
from functools import partial
from typing import TypeIs

import sympy

from boundkit.errors import InputError
from boundkit.formats.latex import layout, reports, sentences
from boundkit.formats.latex.statements import Formula, Names, Writer
from boundkit.prover.law_tables import remarks
from boundkit.prover.meaning import in_words
lazy from boundkit.bounds import Bound
lazy from boundkit.bounds.calculus import Enclosure
lazy from boundkit.bounds.classical import binomial_test_set
lazy from boundkit.notation.numbers import Given
lazy from boundkit.paper.derivation import Derivation
lazy from boundkit.paper.report import CheckReport
lazy from boundkit.prover import Verdict


def latex(
    thing: object,
    *,
    standalone: bool = False,
    names: Names | None = None,
    at: Mapping[str, Given] | None = None,
) -> str:
    r"""Write a formula, a bound, a proof or a report as LaTeX.

    The output is ASCII, with users' names and text escaped. It needs at most amsmath, amssymb, booktabs
    and graphicx. An upper bound is rounded up, and a lower one down.

    | given | written as |
    |---|---|
    | sympy, claim text, a number, a matrix | mathematics, without dollar signs; text keeps its order |
    | a `Bound` | its formula, conditions, assumptions and source |
    | a `Bound` with all its values; a risk bound | a sentence with its number, confidence and source |
    | an enclosure, a least size, crossings, a growth | a sentence |
    | a worst case | a sentence with its assumption, and a table of the classes |
    | a verdict | the claim with its proof or counterexample |
    | a `Derivation` | an `align*` with the reasons; a step that is not proved says so |
    | a report of `audit` or `compare` | booktabs tables |
    | a report of `verify` or `check_latex` | each claim or step with its verdict |

    A sentence's confidence is 1 − `delta`, and a bound made of others pays the `delta` of each part. In a
    bound of your own, `delta` counts as a chance if its legend calls it one or, with no legend, if it stands
    only in logarithms such as `log(2/delta)`. Another variable counts if its legend says "the failure
    probability" or "the chance that the bound fails". Otherwise the sentence states no confidence.

    Parameters
    ----------
    thing
        Any of the above, or a list of them. Calling a bound gives a bare number, which has no sentence.
    standalone
        Whether to give a whole document.
    names
        Your own LaTeX for symbols, such as `{"epsilon": r"\varepsilon"}`.
    at
        Values for a bound's variables, as an alternative to `substitute`.

    Examples
    --------
    >>> import boundkit as bk
    >>> print(bk.latex("(k - 1)*epsilon", names={"epsilon": r"\varepsilon"}))
    (k - 1) \varepsilon
    >>> print(bk.latex(bk.bounds.binomial_test_set, at={"mistakes": 52, "m": 1797, "delta": 0.05}))
    With 95\% confidence the true error is at most $0.03633$, or 3.64\%, assuming ...
    """
    writer = Writer(names)
    if at is not None:
        if not isinstance(thing, Bound) or not isinstance(at, Mapping):
            raise InputError("at gives values for a bound's variables, as in latex(bound, at={'m': 100})")
        sentence = sentences.at_values(writer, thing.enclose(sentences.FIGURES, **at))
        return layout.document(layout.ragged(sentence)) if standalone else sentence
    if standalone:
        return layout.document(_fragment(thing, writer))
    return writer.math(_formula(thing)) if _is_formula(thing) else _fragment(thing, writer)


def _is_test_set_bound(thing: object) -> TypeIs[sympy.Function]:
    """What `binomial_test_set` gives at exact values, for want of a closed form."""
    is_limit = isinstance(thing, sympy.Function) and type(thing).__name__ == "BinomialLimit"
    return is_limit and all(x.is_Rational for x in getattr(thing, "args", ()))


def _is_formula(thing: object) -> bool:
    nested = isinstance(thing, list) and thing and all(isinstance(row, list) for row in thing)
    array = hasattr(thing, "tolist") or hasattr(thing, "to_numpy")
    is_formula = bool(nested) or array or isinstance(thing, Formula.__value__ | numbers.Real)
    return is_formula and not _is_test_set_bound(thing)


def _formula(thing: object) -> Formula:
    if isinstance(thing, Formula.__value__):
        return thing
    thing = thing.to_numpy() if hasattr(thing, "to_numpy") else thing
    thing = thing.tolist() if hasattr(thing, "tolist") else thing
    try:
        if isinstance(thing, list):
            rows = [row if isinstance(row, list) else [row] for row in thing]
            return sympy.Matrix([list(map(_number, row)) for row in rows])
        return _number(thing)
    except ValueError:
        raise InputError(
            "an array must hold numbers or sympy expressions, in one or two dimensions"
        ) from None


def _number(value: object) -> sympy.Basic:
    """A float keeps every digit that it prints with. sympy's own 15 could round an upper limit down."""
    if isinstance(value, float) and math.isfinite(value):
        return sympy.Float(repr(float(value)), 17)
    return sympy.sympify(value, strict=True)


def _by_class[T](thing: object, ways: Mapping[str, Callable[..., T]]) -> T:
    """Classes go by name, so that exporting a formula does not import the learners."""
    for kind in type(thing).__mro__:
        if kind.__module__.startswith("boundkit.") and kind.__name__ in ways:
            return ways[kind.__name__](thing)
    raise InputError(
        f"cannot write a {type(thing).__name__} as LaTeX; give an expression, a bound, a derivation, "
        "a verdict, an enclosure, a least size, a worst case, a risk bound or a report"
    )


def _fragment(thing: object, writer: Writer) -> str:
    if _is_formula(thing):
        return layout.display(writer.math(_formula(thing)))
    if _is_test_set_bound(thing):
        thing = binomial_test_set.substitute(**dict(zip(("c", "m", "delta"), thing.args, strict=True)))
    if isinstance(thing, list | tuple):
        return layout.joined(_fragment(part, writer) for part in thing)
    ways: dict[str, Callable[..., str]] = {
        "Bound": lambda bound: _bound(bound, writer),
        "Enclosure": partial(sentences.enclosure, writer),
        "Least": partial(sentences.least, writer),
        "Crossings": partial(sentences.crossings, writer),
        "Growth": partial(sentences.growth, writer),
        "WorstCase": sentences.worst_case,
        "Verdict": writer.verdict,
        "Derivation": writer.derivation,
        "CheckReport": writer.check_report,
        "VerifyReport": reports.verify_report,
        "ResultReport": reports.result_report,
        "ClaimReport": reports.claim_report,
        "ErrorLimit": lambda limit: layout.text(limit.sentence),
        "AuditReport": reports.study_report,
        "CompareReport": reports.study_report,
    }
    return _by_class(thing, ways)


def _enclosed(bound: Bound) -> Enclosure | None:
    """Its number, if `substitute` has left it nothing to ask for."""
    has_values = bound.values and bound.variables.keys() <= bound.defaults.keys()
    return bound.enclose(sentences.FIGURES) if has_values else None


def _bound(bound: Bound, writer: Writer) -> str:
    found = _enclosed(bound)
    return writer.bound(bound) if found is None else sentences.at_values(writer, found)


def notebook_latex(thing: object) -> str:
    """What `_repr_latex_` returns: mathematics alone, which is all that a notebook's renderer knows."""
    writer = Writer()

    def row(label: object, formulas: list[str]) -> list[str]:
        return [rf"&{layout.notebook_text(label)} \quad " + r",\ ".join(formulas)] * bool(formulas)

    def bound(bound: Bound) -> list[str]:
        found = _enclosed(bound)
        formula = writer.math(bound.definition) if found is None else sentences.as_mathematics(found)
        return [
            *row(f"{bound.title}:", [formula]),
            *row("where", writer.abbreviations(bound.where)),
            *row("for", writer.bound_conditions(bound)),
            *(line for words in bound.assumptions for line in row(f"assuming {words}", [""])),
        ]

    def verdict(verdict: Verdict) -> list[str]:
        point = writer.point(verdict.point or {})
        point += [part for table in verdict.law or () for part in writer.law(table)]
        space = f" in dimension {verdict.dimension}" * bool(verdict.dimension)
        return [
            *row(f"{verdict.status}:", [writer.math(verdict.claim)]),
            *row("for", writer.conditions(verdict.assumptions, verdict.integers)),
            *(line for words in verdict.meaning for line in row(words, [""])),
            *(row(f"false{space} at", point) or row(verdict.reason, [""] * bool(verdict.reason))),
            *(line for words in remarks(verdict.law or ()) for line in row(words, [""])),
        ]

    def derivation(chain: Derivation) -> list[str]:
        where, (start, steps) = writer.abbreviations(chain.where), writer.chain(chain)
        return [
            f"&{start}",
            *(rf"&{step} \qquad {layout.notebook_text(remark)}" for step, remark in steps),
            *row("where", where),
            *row(f"{chain.status}", [""]),
            *row("for", writer.conditions(chain.assumptions, chain.integers)),
            *(line for words in map(in_words, chain.meaning_parts) for line in row(words, [""])),
        ]

    def checked(report: CheckReport) -> list[str]:
        rows = []
        for step in report:
            spelled = [name for name in step.claim.free if not name.isidentifier()] if step.claim else []
            plain = Writer({name: layout.notebook_text(name) for name in spelled})
            rows += row(
                f"{report.where(step)}, {step.label}:", [plain.reading(step.claim) if step.claim else ""]
            )
            rows += [line for detail in step.details() for line in row(f"({detail})", [""])]
        return rows + row(report.summary, [""])

    ways: dict[str, Callable[..., list[str]]]
    ways = {"Bound": bound, "Verdict": verdict, "Derivation": derivation, "CheckReport": checked}
    ways["ErrorLimit"] = lambda limit: [row(line, [""])[0] for line in textwrap.wrap(limit.sentence, 90)]
    rows = _by_class(thing, ways)
    return f"$\\displaystyle {' '.join(layout.align(rows, 'aligned').split())}$"
