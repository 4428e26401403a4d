"""A report of `verify` as text: a row for each result, or the whole story of one."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from boundkit.status import Status
from boundkit.theorems.contents import SUBJECTS
from boundkit.theorems.report import ClaimReport, Formula, ResultReport, VerifyReport, is_law

HEADER = ("result", "as printed", "repaired", "others", "subject")
_COLUMNS = (("printed",), ("repaired",), ("ours", "lemma"))
MOST_WIDTH = 110

_SHORT_BRACKET = re.compile(r"\([^()]{1,24}\)|\[[^][]{1,24}\]")
_NO_BREAK = "\N{NO-BREAK SPACE}"


class _Line(NamedTuple):
    text: str
    indent: int = 0
    hang: int = 0

    def wrapped(self, width: int) -> str:
        """What stands in a short bracket, such as (n - 1), stays on one line."""
        return textwrap.fill(
            _SHORT_BRACKET.sub(lambda found: found[0].replace(" ", _NO_BREAK), self.text),
            max(width, 40),
            initial_indent=" " * self.indent,
            subsequent_indent=" " * (self.indent + self.hang),
            break_on_hyphens=False,
        ).replace(_NO_BREAK, " ")


def table_rows(report: VerifyReport) -> Iterator[tuple[str, ...]]:
    for result in report:
        cells = (_tally([claim for claim in result.claims if claim.role in roles]) for roles in _COLUMNS)
        yield result.id, *cells, SUBJECTS.get(result.id, result.title)


def _tally(claims: list[ClaimReport]) -> str:
    """The verdict that all share. Otherwise how many printed claims are refuted, or how many are proved."""
    verdicts = [claim.verdict for claim in claims]
    if len(set(verdicts)) <= 1:
        return "".join(set(verdicts))
    is_faulty = claims[0].role == "printed" and Status.REFUTED in verdicts
    told = Status.REFUTED if is_faulty else Status.PROVED
    return f"{verdicts.count(told)}/{len(verdicts)} {told}"


def surprises(report: VerifyReport) -> Iterator[str]:
    for result, claim in report.surprises:
        yield f"{result.id}: {_verdict(claim)}: {claim.statement}" + f": {claim.reason}" * bool(claim.reason)


def _verdict(claim: ClaimReport) -> str:
    return claim.verdict if claim.as_expected else f"{claim.verdict} (EXPECTED {claim.expected})"


def story(result: ResultReport, columns: int = MOST_WIDTH) -> str:
    width = min(columns, MOST_WIDTH)
    heading = f"{result.id}: {result.title}" if result.title else result.id
    lines = [_Line(heading), _Line("=" * min(len(heading), width))]
    lines += [_Line(result.source)] if result.source else []
    for paragraph in filter(None, result.story.split("\n\n")):
        lines += [_Line(""), _Line(paragraph)]
    told: set[str] = set()
    for number, claim in enumerate(result.claims, 1):
        lines += [_Line(""), _Line(f"{number}. [{claim.role}, {_verdict(claim)}] {claim.statement}", 0, 3)]
        lines += _details(claim, told)
    trusted = dict.fromkeys(item for claim in result.claims for item in claim.trusted)
    lines += [_Line(""), *_section("These proofs trust", trusted, indent=0)]
    return "\n".join(line.wrapped(width) for line in lines).rstrip()


def _details(claim: ClaimReport, told: set[str]) -> Iterator[_Line]:
    """What an earlier claim of the result has shown is in `told`, and is not repeated."""

    def new(items: Iterable[str]) -> list[str]:
        fresh = [item for item in items if item not in told]
        told.update(fresh)
        return fresh

    fields = {
        "Assuming": "; ".join(claim.assumptions),
        "Source" if claim.verdict == Status.CITED else "Range": claim.scope,
        "Formally": claim.formula.text if claim.formula else "",
        "Why": claim.reason,
    }
    yield from (_Line(f"{label}: {text}", 3, 2) for label, text in fields.items() if text)
    yield from _section("Counterexample", _counterexample(claim.counterexample or {}))
    repeated = [item.name for item in claim.hypotheses if item.name and _labelled(item) in told]
    fresh = new(_labelled(item) for item in claim.hypotheses if item.name)
    unnamed = [item.text for item in claim.hypotheses if not item.name]
    yield from _section(
        "Hypotheses", [*fresh, *unnamed, *([f"as above: {'; '.join(repeated)}"] if repeated else [])]
    )
    yield from _section("Definitions", new(map(_labelled, claim.definitions)))
    yield from _section("Proof", new(f"{s.name} ({s.rule}): {s.formula.text}" for s in claim.outline))
    yield from _section("Checked", [scope for scope in claim.checks if claim.verdict != Status.CHECKED])


def _labelled(formula: Formula) -> str:
    return f"{formula.name}: {formula.text}" if formula.name else formula.text


def _counterexample(values: Mapping[str, Any]) -> Iterator[str]:
    for name, value in values.items():
        if is_law(name, value):
            yield "in each tournament, digit b of group a is 1 if class a beats class b"
            for atom in value:
                rows = " ".join("".join(map(str, row)) for row in atom["wins"])
                yield f"with probability {atom['probability']}, wins = {rows}"
        else:
            yield f"{name} = {value}".replace("'", "")


def _section(title: str, items: Iterable[str], indent: int = 3) -> list[_Line]:
    lines = [_Line(f"- {item}", indent + 2, 2) for item in items]
    return [_Line(f"{title}:", indent), *lines] if lines else []
