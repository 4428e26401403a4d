"""An audit in words and tables of plain text."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

lazy import pandas as pd

from boundkit.arguments import listed
from boundkit.empirical.numerals import at_most, between, closely, counted, fixed, in_full, percent
from boundkit.empirical.outlines import Outline, Section
from boundkit.rounding import Rounding, in_figures, spelled, to_float
lazy from boundkit.empirical.audits.report import (
    AuditReport,
    Label,
    MarginAudit,
    SchemeAudit,
    Violation,
    WorstCase,
)

SHORT_TABLE = 12  # a longer table is cut down to its worst rows
PAIRS_WIDTH = 56  # the pairs after the first are named as long as they fit
ASSUMPTIONS = (
    "the held-out rows are independent draws, like the new rows",
    "they were not used in training or choosing the model",
)


class Measured(NamedTuple):
    """A model's mistakes, and the two statements that lead a report, unless the rows give no limits."""

    classes: list[Label]
    rows: list[int]
    mistakes: list[int]
    confidence_level: float
    upper: float | None
    class_uppers: list[float] | None

    def worst_first(self) -> list[int]:
        """The classes' places, by their limits or else their errors. Those with no row come last."""
        ranks = self.class_uppers or shares(self.mistakes, self.rows)
        return sorted(range(len(self.classes)), key=lambda i: (not self.rows[i], -(ranks[i] or 0)))

    def to_frame(self) -> pd.DataFrame:
        table = {"class": self.classes, "rows": self.rows, "mistakes": self.mistakes}
        rates = {"error": shares(self.mistakes, self.rows), "upper": self.class_uppers}
        return pd.DataFrame(table | rates).astype(dict.fromkeys(rates, float))


def shares(counts: list[int], rows: list[int]) -> list[float | None]:
    return [count / size if size else None for count, size in zip(counts, rows, strict=True)]


def shown(label: Label) -> str:
    """A label on one line, in quotes if it could not be seen otherwise."""
    text = str(label)
    return text if text and text.isprintable() and text == text.strip() else repr(text)


def statements(measured: Measured, who: str, *, with_theory: bool = False) -> list[str]:
    """The overall limit, its assumption, the classes' limits, and which of them hold together."""
    classes, rows, mistakes, level, upper, class_uppers = measured
    error = f"{who} errs {closely(sum(mistakes) / sum(rows), Rounding.NEAREST)}"
    error += f" ({sum(mistakes):,} of {counted(sum(rows), 'row')})."
    if upper is None or class_uppers is None:
        return [f"{error} No limit is given beyond these rows."]
    worst = measured.worst_first()[0]
    each = f"no class{' with held-out rows' * (0 in rows)} errs more than {closely(class_uppers[worst])}"

    def together(count: int) -> str:
        left = 1 - count * (1 - spelled(level))
        return f"at least {in_full(to_float(left, Rounding.DOWN))}" if left > 0 else "no stated"

    joint = f"The two statements hold together with {together(2)} confidence."
    if with_theory:
        joint += f" The upper limits of the theory are a third; all three do with {together(3)}."
    confidence = f"{in_full(level)} confidence"
    return [
        f"{error} With {confidence} its error on new rows is at most {closely(upper)}.",
        f"The limits are exact binomial (Clopper-Pearson). They assume that "
        f"{', and that '.join(ASSUMPTIONS)}.",
        f"As a separate statement, with {confidence} the limits for all classes hold at once: {each}, the "
        f"limit for class {shown(classes[worst])}. {joint}",
    ]


def class_limits(measured: Measured, all_classes: bool) -> Section:
    classes, rows, mistakes, level, _, uppers = measured
    places = (
        range(len(classes))
        if all_classes or len(classes) <= SHORT_TABLE
        else measured.worst_first()[:SHORT_TABLE]
    )
    table = [
        [
            shown(classes[i]),
            f"{rows[i]:,}",
            f"{mistakes[i]:,}",
            closely(mistakes[i] / rows[i], Rounding.NEAREST) if rows[i] else "-",
            *([closely(uppers[i])] if uppers else []),
        ]
        for i in places
    ]
    text = f"With {in_full(level)} confidence these limits all hold at once." * bool(uppers)
    if uppers and 0 in rows:
        text += f" A class with no held-out row ({rows.count(0):,} here) has no limit below 100%."
    header = ["class", "rows", "mistakes", "error", *["upper limit"] * bool(uppers)]
    title = "Limits for each class" if uppers else "Errors of each class"
    return Section(title + _cut(table, classes, "worst"), text, header, table, range(1, len(header)))


def verdict(report: AuditReport) -> list[str]:
    in_use = report.schemes[report.in_use or "max_win"]
    who = "The model" if report.in_use else in_use.title
    sentences = statements(report.measured, who, with_theory=has_scheme_tables(report))
    sentences += filter(None, [report.why_no_limits, _guarantee(report), _schemes(report)])
    conditional = [scheme for scheme in report.schemes.values() if scheme.assumptions]
    return [*sentences, _independence(conditional, len(report.classes))] if conditional else sentences


def has_scheme_tables(report: AuditReport) -> bool:
    """For plain scores or labels they would only repeat the model's error, with a looser limit."""
    return len(report.schemes) > 1 or any(scheme.code for scheme in report.schemes.values())


def _guarantee(report: AuditReport) -> str:
    guarantee = report.guarantee
    if guarantee is None:
        return f"No guarantee from the theory: {report.schemes[str(report.in_use)].note}"
    covered = [report.schemes[name] for name in guarantee.covers]
    who = "every pairwise scheme" if len(covered) > 1 else _in_words(covered[0])
    sentence = (
        f"Guarantee, with no assumption ({guarantee.theorem}): on these rows {who} errs at most "
        f"{at_most(guarantee.overall_bound)} overall and {at_most(guarantee.bound)} on any class."
    )
    vacuous = sum(bound >= 1 for bound in guarantee.class_bounds)
    if vacuous:
        sentence += (
            f" At 100% or more it is vacuous, as it is for {vacuous} of {len(report.classes)} classes."
        )
    return sentence


def _schemes(report: AuditReport) -> str:
    schemes = [scheme for scheme in report.schemes.values() if scheme.code is None]
    if len(schemes) < 2:
        return ""
    sentence = f"On these rows the pairwise schemes err {_span([scheme.error for scheme in schemes])}."
    if (in_use := report.schemes.get(report.in_use or "")) and in_use.averaging:
        sentence += f" On average over its draws, {in_use.title} errs {percent(in_use.error)}."
    return sentence


def _in_words(scheme: SchemeAudit) -> str:
    return (
        f"the code, with {scheme.code.decoding} decoding,"
        if scheme.code
        else scheme.title.replace("The ", "the ")
    )


def _span(rates: Sequence[float]) -> str:
    return " to ".join(dict.fromkeys([percent(min(rates)), percent(max(rates))]))


def _independence(schemes: list[SchemeAudit], k: int) -> str:
    def tallied(some: list[SchemeAudit]) -> str:
        return listed([f"{scheme.title} ({len(scheme.violations)} of {k})" for scheme in some])

    above = [scheme for scheme in schemes if scheme.violations]
    if not above:
        return "No class is above a bound that needs independence. That does not show that it holds."
    if broken := [scheme for scheme in above if scheme.significant]:
        return (
            "Independence is broken: classes are above their bounds, beyond sampling noise, under "
            f"{tallied(broken)}. Do not rely on the bounds that need it here."
        )
    sentence = f"Classes are above bounds that need independence under {tallied(above)}."
    dependent = [
        scheme.title
        for scheme in above
        if any(pair.significant for violation in scheme.evidence for pair in violation.pairs)
    ]
    if dependent:
        return (
            f"{sentence} The excess could be sampling noise, but under {listed(dependent)} the dependence "
            "between matches is beyond noise. Do not rely on the bounds that need independence here."
        )
    if all(scheme.p_value is None for scheme in above):
        return f"{sentence} The excess could not be tested."
    return f"{sentence} The excess could be sampling noise."


def outline(report: AuditReport, all_classes: bool = False) -> Outline:
    trained = f"{report.training_rows:,} training rows, " if report.training_rows else ""
    kind = "audited" if report.why_no_limits else "held-out"
    most = None if all_classes else SHORT_TABLE
    limits = class_limits(report.measured, all_classes)
    found = (
        [limits, _confusions(report)]
        if report.in_use
        else [replace(limits, text=f"Under Max-Win. {limits.text}".strip())]
    )
    if has_scheme_tables(report):
        found += [_unconditional(report), _conditional(report), _violations(report, most)]
    if any(scheme.theorem for scheme in report.schemes.values()):
        found.append(_classes(report, most))
    found += [_margins(report.margins, most)] if report.margins else []
    return Outline(
        f"{report.subject}: {len(report.classes)} classes, {trained}{report.rows:,} {kind} rows",
        verdict(report),
        [section for section in found if section.rows or not section.header],
        report.notes
        + [f"{s.title}: {s.note}" for s in report.schemes.values() if s.note and s.name != "model"],
    )


def _confusions(report: AuditReport) -> Section:
    place, total = {label: i for i, label in enumerate(report.classes)}, sum(report.model_class_mistakes)
    errors = report.pairwise_errors
    rows = [
        [shown(pair.label), shown(pair.chosen), f"{pair.rows:,}", percent(pair.rows / total)]
        + ([percent(errors[place[pair.label]][place[pair.chosen]])] if errors else [])
        for pair in report.confusions[:SHORT_TABLE]
    ]
    header = ["class", "taken for", "rows", "share of\nmistakes", *["pairwise\nerror"] * bool(errors)]
    text = "The pairwise error is how often the class loses that match, whichever class is chosen." * bool(
        errors
    )
    title = "Pairs responsible for the errors" + _cut(rows, report.confusions, "largest")
    return Section(title, text, header, rows, range(2, len(header)))


_SCHEME_HEADER = [
    "scheme",
    "overall\nerror",
    "upper\nlimit",
    "overall\nbound",
    "worst class\nerror",
    "worst class\nbound",
    "worst\ncase",
    "bound by",
]


def _scheme_row(scheme: SchemeAudit) -> list[str]:
    bounded = scheme.theorem is not None
    worst = scheme.worst_case
    return [
        scheme.title,
        percent(scheme.error),
        "-" if scheme.error_upper is None else at_most(scheme.error_upper),
        at_most(scheme.overall_bound) if bounded else "-",
        percent(max(scheme.class_errors)),
        at_most(scheme.bound) if bounded else "-",
        _worst(worst) if worst else "-",
        scheme.theorem or "none",
    ]


def _worst(case: WorstCase) -> str:
    low, high = max(case.lower), max(case.upper)
    return at_most(high) if math.nextafter(low, math.inf) >= high else between(low, high)


def _unconditional(report: AuditReport) -> Section:
    text = (
        f"The upper limits of the schemes are for new rows. With {in_full(report.confidence_level)} "
        "confidence they all hold at once, so each is looser than a limit stated alone. "
    ) * (not report.why_no_limits)
    text += (
        "The worst case is the most that a class could err with these binary errors: exact, or else a range."
    )
    if report.floor is not None and report.ceiling is not None:
        text += (
            f" The six pairwise schemes err between the floor, {percent(report.floor, Rounding.DOWN)} (a "
            f"wrong class wins all its matches), and the ceiling, {at_most(report.ceiling)} (the true class "
            "loses one)."
        )
    rows = [_scheme_row(scheme) for scheme in report.schemes.values() if not scheme.assumptions]
    return Section("Bounds that need no assumption", text, _SCHEME_HEADER, rows, range(1, 7))


def _conditional(report: AuditReport) -> Section:
    def above(scheme: SchemeAudit) -> str:
        if not scheme.violations:
            return "none"
        return f"{len(scheme.violations)} of {len(report.classes)}" + " !" * scheme.significant

    schemes = [scheme for scheme in report.schemes.values() if scheme.assumptions]
    text = (
        "The bounds and worst cases here assume that the matches between other classes are independent of "
        "the true class's errors."
    )
    if any(scheme.significant for scheme in schemes):
        text += " A ! marks an excess that is beyond sampling noise."
    rows = [[*_scheme_row(scheme), above(scheme)] for scheme in schemes]
    header = [*_SCHEME_HEADER, "classes\nabove"]
    return Section("Bounds that need independence", text, header, rows, range(1, 7))


def _violations(report: AuditReport, most: int | None) -> Section:
    found = [(scheme, violation) for scheme in report.schemes.values() for violation in scheme.evidence]
    found.sort(key=lambda item: (not item[1].significant, item[1].bound - item[1].error))
    rows = [
        [scheme.title, shown(one.label), percent(one.error), at_most(one.bound), _noise(one), _pairs(one)]
        for scheme, one in found[:most]
    ]
    text = (
        "Each pair shows how often the class loses to that opponent: on all its rows, then on the rows where "
        "the scheme has them meet. Independence would make the two equal"
    )
    marked = any(pair.significant for _, one in found[:most] for pair in one.pairs)
    text += "; a ! marks a difference beyond sampling noise." if marked else "."
    header = ["scheme", "class", "error", "bound", "beyond noise", "pairs responsible"]
    return Section("Classes above their bounds" + _cut(rows, found, "largest"), text, header, rows, (2, 3))


def _noise(violation: Violation) -> str:
    if violation.p_value is None:
        return "not tested"
    if not violation.significant:
        return "no"
    return (
        "yes, p < 1e-9"
        if violation.p_value < 1e-9
        else f"yes, p = {in_figures(violation.p_value, 1, Rounding.UP)}"
    )


def _pairs(violation: Violation) -> str:
    named = [
        f"vs {shown(pair.opponent)} {percent(pair.error)} -> {percent(pair.path_error)}"
        + " !" * pair.significant
        for pair in violation.pairs
    ]
    count = max(1, sum(width <= PAIRS_WIDTH for width in accumulate(len(text) + 2 for text in named)))
    return ", ".join(named[:count] + ["..."] * (len(named) > count))


def _classes(report: AuditReport, most: int | None) -> Section:
    schemes, places = list(report.schemes.values()), list(range(len(report.classes)))
    if most and len(places) > most:
        lead = report.schemes[report.in_use] if report.in_use else schemes[0]
        places = sorted(places, key=lambda place: -lead.class_errors[place])[:most]

    def number(rate: float, rounding: Rounding) -> str:
        if not math.isfinite(rate):
            return str(rate)
        return fixed(100 * spelled(rate), 1 if 0 < rate < 0.9995 else 0, rounding)

    def cell(scheme: SchemeAudit, place: int) -> str:
        if not report.class_rows[place]:
            return "- "
        text = number(scheme.class_errors[place], Rounding.NEAREST)
        if scheme.theorem is not None:
            text += f"/{number(scheme.class_bounds[place], Rounding.UP)}"
        return text + ("*" if report.classes[place] in scheme.violations else " ")

    rows = [
        [shown(report.classes[place]), f"{report.class_rows[place]:,}", *(cell(s, place) for s in schemes)]
        for place in places
    ]
    header = ["class", "rows", *(_broken(scheme.title) for scheme in schemes)]
    text = "Error/bound, in percent." + " A * marks an error above its bound." * any(
        s.violations for s in schemes
    )
    return Section(
        "Bounds for each class" + _cut(rows, report.classes, "worst"),
        text,
        header,
        rows,
        range(1, len(header)),
    )


def _broken(title: str) -> str:
    """A scheme's title on two short lines."""
    if ", " in title:
        return title.replace(" ECOC", "").replace(", ", "\n")
    return title.replace("ed-", "ed\n").replace("ing-", "ing\n")


def _margins(margins: MarginAudit, most: int | None) -> Section:
    def bound(value: float | None) -> str:
        if value is None:
            return "-"
        return fixed(value, 0 if value > 100 else 3, Rounding.UP) + " (vacuous)" * (value > 1)

    title, entries = "Margin bounds", sorted(margins.classes, key=lambda entry: entry.perceptron_ddag)
    text = (
        f"The hyperplanes separate the training rows of {margins.separated_pairs:,} of {margins.pairs:,} "
        f"pairs. R = {in_figures(margins.radius, 3, Rounding.UP)}, the bias counted as a feature, and "
        f"delta = {in_figures(margins.delta, 3, Rounding.UP)}."
    )
    if not entries:
        return Section(title, f"{text} No class has all its pairs separated, so no margin bound applies.")
    text += " Margin bounds assume that the training rows are independent draws."
    if margins.platt_ddag is not None:
        text += f" Platt's bound on DDAG's error is {bound(margins.platt_ddag)}."
    if most and all(entry.vacuous for entry in entries):
        text += (
            f" The perceptron DDAG bound applies to {len(entries)} of {len(margins.margins)} classes, and "
            f"is at best {bound(entries[0].perceptron_ddag)}, for class {shown(entries[0].label)}."
        )
        return Section(title, text)
    rows = [
        [
            shown(one.label),
            f"{one.rows:,}",
            in_figures(one.least_margin, 3, Rounding.DOWN),
            bound(one.perceptron_ddag),
            bound(one.platt),
        ]
        for one in entries[:most]
    ]
    text += " These bound the chance that a row is of the class and DDAG is wrong on it."
    header = ["class", "m", "least margin", "perceptron DDAG", "Platt"]
    return Section(title + _cut(rows, entries, "best"), text, header, rows, range(1, 5))


def _cut(kept: Sequence[object], everything: Sequence[object], which: str) -> str:
    return f" (the {len(kept)} {which} of {len(everything):,})" if len(kept) < len(everything) else ""
