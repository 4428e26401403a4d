"""`check` on whole documents, on labelled snippets, and on documents with slips planted in them.

python -m benchmarks.papers PAPER.tex... [--list LABEL]...    counts by label, as a Markdown table
python -m benchmarks.papers --cases CASES.jsonl               each line has `id`, `kind`, `tex` and `last`
python -m benchmarks.papers PAPER.tex... --slips ROUNDS       the same slips for the same --seed

`last` lists the labels that a snippet's last step may have, and `none` allows it to have no step.
A planted slip may leave its step true, so each one that is still proved or follows is listed to be read.
"""

import argparse
import json
import shutil
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import product
from pathlib import Path
from random import Random
from typing import NamedTuple

import boundkit as bk
from benchmarks.harness import Case, Work, command
from benchmarks.papers_slips import Slip, slip_in
from benchmarks.provers import LENGTHS
from boundkit.paper.api import read_source
from boundkit.paper.cache import Cache, cache_folder
from boundkit.paper.document.formulas import ASSERTED, Formula
from boundkit.paper.document.options import Options
from boundkit.paper.document.reading import read_document
from boundkit.paper.jobs import Judges, job_count
from boundkit.paper.tex.files import Place, read_text
from boundkit.paper.verdicts.judgement import Judgement, Label
from boundkit.paper.verdicts.labels import label_all

DECIDED = (Label.PROVED, Label.FOLLOWS)
MUST_PASS = ("false proof", "dropped", "false alarm")
SHARE_OF_THE_REST = 0.9
LINES_APART = 16  # so that no step has two slips, and few rest on another's
_SOURCES = (".tex", ".sty", ".cls")


def print_table(header: list[str], rows: list[list[object]]) -> None:
    lines: list[Sequence[object]] = [header, ["---", *["--:"] * (len(header) - 1)], *rows]
    for cells in lines:
        print(f"| {' | '.join(map(str, cells))} |")


def count_labels(papers: list[Path], timeout: float, jobs: int | None, listed: list[str]) -> None:
    rows: list[list[object]] = []
    totals = defaultdict[str, Counter[str]](Counter)
    for paper in papers:
        start = time.perf_counter()
        report = bk.check_latex(paper, timeout=timeout, jobs=jobs, cache=False)
        seconds = f"{time.perf_counter() - start:.0f}"
        for kind in sorted({step.kind for step in report}, key=lambda kind: (len(kind), kind)):
            counts = Counter(step.label for step in report if step.kind == kind)
            totals[kind] += counts
            rows.append([f"{paper.name}: {kind}s", counts.total(), *(counts[x] for x in Label), seconds])
            seconds = ""
        for step in (step for step in report if step.label in listed):
            print(f"{step.file}:{step.line}: {step.label}  {step.tex}", *step.details(), sep="\n    ")
    rows += [[f"all: {kind}s", n.total(), *(n[x] for x in Label), ""] for kind, n in totals.items()]
    print_table(["document", "count", *Label, "seconds"], rows)


def run_cases(path: Path, timeout: float) -> bool:
    passed, asked = Counter[str](), Counter[str]()
    for case in map(json.loads, filter(str.strip, path.read_text(encoding="utf-8").splitlines())):
        steps = bk.check_latex(case["tex"], timeout=timeout, jobs=1).steps
        label = steps[-1].label if steps else "none"
        asked[case["kind"]] += 1
        if label in case["last"]:
            passed[case["kind"]] += 1
        else:
            why = steps[-1].reason if steps else ""
            print(f"{case['id']} ({case['kind']}): {label}, not {' or '.join(case['last'])}. {why}")
    print_table(["kind", "cases", "passed"], [[kind, asked[kind], passed[kind]] for kind in asked])
    rest = [kind for kind in asked if kind not in MUST_PASS]
    is_enough = sum(passed[kind] for kind in rest) >= SHARE_OF_THE_REST * sum(asked[kind] for kind in rest)
    return is_enough and all(passed[kind] == asked[kind] for kind in MUST_PASS)


class Edition:
    """A paper as it stands on disk, whose steps can be judged a few at a time."""

    def __init__(self, paper: Path, options: Options) -> None:
        source, self.options = read_source(paper), options
        self.document = read_document(source, options)
        self.lines = defaultdict[Place, list[Formula]](list)
        for formula in self.document.formulas:
            file, line = source.place(formula.start)
            path = (paper.parent / file).resolve()
            self.lines[Place(str(path.relative_to(paper.parent.resolve())), line)].append(formula)

    def near(self, place: Place) -> list[Formula]:
        reach = range(place.line - LINES_APART // 2 + 1, place.line + LINES_APART // 2)
        return [formula for line in reach for formula in self.lines.get(Place(place.file, line), ())]

    def judged(self, formulas: Collection[Formula], jobs: int) -> dict[Formula, Judgement]:
        with closing(Cache(cache_folder())) as store, Judges(self.document, self.options, store, jobs) as run:
            found = label_all(self.document, run, formulas.__contains__)
        return {formula: found.get(formula, Judgement(Label.UNKNOWN)) for formula in formulas}


class Change(NamedTuple):
    tex: str
    before: Judgement
    after: Judgement


class Planted(NamedTuple):
    place: Place
    slip: Slip
    changes: list[Change]  # a side between two signs belongs to two steps

    @property
    def was_decided(self) -> bool:
        return any(change.before.label in DECIDED for change in self.changes)

    @property
    def outcome(self) -> str:
        labels = {change.after.label for change in self.changes}
        if Label.REFUTED in labels:
            return Label.REFUTED
        if all(x.after.label in DECIDED for x in self.changes if x.before.label in DECIDED) and labels & {
            *DECIDED
        }:
            return "still decided"
        return Label.CONDITIONAL if Label.CONDITIONAL in labels else "undecided"


def plant(paper: Path, original: Edition, places: list[Place], dice: Random, jobs: int) -> list[Planted]:
    """A slip on as many of these lines as lie well apart. Only one that changes just steps counts."""
    with tempfile.TemporaryDirectory() as folder:
        for path in (path for path in paper.parent.rglob("*") if path.suffix in _SOURCES and path.is_file()):
            copy = folder / path.relative_to(paper.parent)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)
        slips = dict(_write_slips(Path(folder), dice.sample(places, len(places)), dice))
        edited = Edition(Path(folder, paper.name), original.options)
    changed: dict[Place, list[tuple[Formula, Formula]]] = {}
    for place in slips:
        old, new = original.near(place), edited.near(place)
        pairs = [(a, b) for a, b in zip(old, new, strict=False) if a.phrase is not b.phrase]
        if (
            len(old) == len(new)
            and pairs
            and all(x.role in ASSERTED and x.phrase for pair in pairs for x in pair)
        ):
            changed[place] = pairs
    before = original.judged({a for pairs in changed.values() for a, _ in pairs}, jobs)
    after = edited.judged({b for pairs in changed.values() for _, b in pairs}, jobs)
    return [
        Planted(place, slips[place], [Change(b.tex, before[a], after[b]) for a, b in pairs])
        for place, pairs in sorted(changed.items())
        if all(before[a].label is not Label.REFUTED for a, _ in pairs)
    ]


def _write_slips(folder: Path, places: list[Place], dice: Random) -> Iterator[tuple[Place, Slip]]:
    taken: list[Place] = []
    for place in places:
        if all(other.file != place.file or abs(other.line - place.line) >= LINES_APART for other in taken):
            lines = read_text(folder / place.file).split("\n")
            if slip := slip_in(lines[place.line - 1], dice):
                lines[place.line - 1] = slip.line
                (folder / place.file).write_text("\n".join(lines), encoding="utf-8")
                taken.append(place)
                yield place, slip


def print_slips(planted: list[Planted]) -> None:
    for found in planted:
        for change in (change for change in found.changes if change.after.label in DECIDED):
            file, line = found.place
            print(f"{file}:{line}: {found.slip.kind}, {change.after.label}  {change.tex}")
    outcomes = [Label.REFUTED, Label.CONDITIONAL, "undecided", "still decided"]
    groups = defaultdict[str, Counter[str]](Counter)
    for found in sorted(planted, key=lambda found: (not found.was_decided, found.slip.kind)):
        names = (
            ["decided steps", f"decided steps: {found.slip.kind}"] if found.was_decided else ["other steps"]
        )
        for name in names:
            groups[name][found.outcome] += 1
    rows: list[list[object]] = [[name, n.total(), *(n[x] for x in outcomes)] for name, n in groups.items()]
    print_table(["planted in", "slips", *outcomes], rows)


def run_slips(papers: list[Path], rounds: int, seed: int, timeout: float, jobs: int) -> None:
    planted = []
    for paper in papers:
        original, dice = Edition(paper, Options(timeout=timeout)), Random(f"{seed} {paper.name}")
        lines = original.lines.items()
        places = [place for place, found in lines if any(x.role in ASSERTED and not x.inline for x in found)]
        for _ in range(rounds):
            planted += plant(paper, original, places, dice, jobs)
    print_slips(planted)


def _definitions(count: int) -> str:
    defined = " ".join(f"Define $a_{{{i + 1}}} = a_{{{i}}} + 1$." for i in range(count))
    return rf"Let $x > 0$ and let $a_0 = x$. {defined} Then \[ a_{{{count}}} = x + {count}. \]"


def _links(count: int) -> str:
    rows = r" \\ ".join(rf"&\le {i + 2} x" for i in range(count))
    return rf"Let $x > 0$. Then \begin{{align}} x {rows} \end{{align}}"


def _checking(tex: str) -> Work:
    def run() -> None:
        if (report := bk.check_latex(tex, cache=False)).status != "proved":
            raise RuntimeError(report.summary)

    return run


def _check_command(tex: str) -> Work:
    Path("paper.tex").write_text(tex, encoding="utf-8")
    return command("check", "paper.tex", "--no-cache")


def cases() -> list[Case]:
    """For `python -m benchmarks.run papers`."""
    papers = {"chained definitions": _definitions, "links of one align": _links}
    ways = {"check_latex": _checking, "boundkit check": _check_command}
    return [
        Case(f"{way}, {count} {title}", size, partial(work, paper(count)), warm_up=False)
        for (title, paper), (count, size), (way, work) in product(
            papers.items(), LENGTHS.items(), ways.items()
        )
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("papers", nargs="*", type=Path)
    parser.add_argument("--cases", type=Path)
    parser.add_argument("--slips", type=int, metavar="ROUNDS")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--list", action="append", default=[], choices=list(map(str, Label)))
    parser.add_argument("--timeout", type=float, default=3)
    parser.add_argument("--jobs", type=int)
    given = parser.parse_args()
    if given.cases:
        return 0 if run_cases(given.cases, given.timeout) else 1
    if not given.papers:
        parser.error("give papers or --cases")
    if given.slips:
        run_slips(given.papers, given.slips, given.seed, given.timeout, job_count(given.jobs))
    else:
        count_labels(given.papers, given.timeout, given.jobs, given.list)
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
