"""A comparison in words and tables, the same in the terminal, on a page and in LaTeX."""

from boundkit.empirical.numerals import between, fixed, in_full, percent
from boundkit.empirical.outlines import Outline, Section
from boundkit.rounding import Rounding, in_figures
lazy from boundkit.empirical.compare.report import CompareReport, Row


def outline(report: CompareReport) -> Outline:
    return Outline(
        f"{report.examples:,} rows, {len(report.classes)} classes, {report.method}.",
        [report.headline, report.assumption, *report.notes],
        [_errors(report), _orderings(report), _bits(report)],
    )


def _errors(report: CompareReport) -> Section:
    smaller = [share for share in report.rows[0].by_training_share if share < 1]
    header = ["model", "code", "error", f"{in_full(report.confidence_level)} interval", "hidden"]
    header += [f"on {100 * share:g}%" for share in smaller]

    def cells(row: Row) -> list[str]:
        hidden = ", ".join(str(units or "none") for units in sorted(set(row.hidden_units)))
        on_less = [percent(row.by_training_share[share]) for share in smaller]
        return [row.model, row.code, percent(row.error), between(*row.interval), hidden, *on_less]

    text = "Hidden units were chosen in each split, without its test rows."
    if smaller:
        text += " The last columns train on that share of the training rows."
    rows = [cells(row) for row in sorted(report.rows, key=lambda row: row.error)]
    return Section("Test errors", text, header, rows, range(2, len(header)))


def _orderings(report: CompareReport) -> Section:
    return Section(
        "The paper's orderings",
        "A lead is in test error, and positive in the paper's direction. Each p is adjusted for the "
        "other tests of its claim.",
        ["the paper reports", "tested with", "lead", "p", "outcome"],
        [
            [o.claim, o.comparison, f"{o.lead:+.2%}", in_figures(o.p_value, 2, Rounding.UP), o.outcome]
            for o in report.orderings
        ],
        [2, 3],
    )


def _bits(report: CompareReport) -> Section:
    def cells(row: Row) -> list[str]:
        correlation = "-" if row.bit_correlation is None else f"{row.bit_correlation:.2f}"
        vapnik = "-" if row.vapnik_bound is None else fixed(row.vapnik_bound, 2, Rounding.UP)
        bias, variance = ("-" if x is None else percent(x) for x in (row.bias, row.variance))
        return [row.model, row.code, percent(row.bit_error), correlation, bias, variance, vapnik]

    some, splits = report.replicated_splits, len(report.rows[0].split_errors)
    where = f", on the first {some} of the {splits} splits" if 0 < some < splits else ""
    return Section(
        "Bits, bias and variance",
        f"Bias and variance are for the smallest training share{where}. Vapnik's bound counts a bit's "
        "weights as its VC dimension, which is exact only for PLD. It is vacuous above 1, and left out where "
        "there are more weights than rows.",
        ["model", "code", "bit error", "correlation", "bias", "variance", "Vapnik"],
        [cells(row) for row in report.rows],
        range(2, 7),
    )
