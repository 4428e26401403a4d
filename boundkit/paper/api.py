"""`check_latex`: a label for each step of a paper."""

import gc
import os
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from boundkit.paper.cache import Cache, cache_folder, key_of
from boundkit.paper.document.options import Options
from boundkit.paper.jobs import YOUNG_OBJECTS, Judges, job_count
from boundkit.paper.records import from_record, to_record
from boundkit.paper.report import CheckReport
from boundkit.paper.tex.source import Source, read_text
from boundkit.progress import progress
from boundkit.prover.api import check_timeout
lazy from boundkit.paper.document.reading import read_document
lazy from boundkit.paper.entries import entries_of
lazy from boundkit.paper.verdicts.labels import label_all


def check_latex(
    paper: str | os.PathLike[str],
    assuming: object = (),
    integers: object = (),
    timeout: float = 10,
    *,
    functions: str | Iterable[str] = (),
    variables: str | Iterable[str] = (),
    random: str | Iterable[str] = (),
    events: str | Iterable[str] = (),
    vectors: str | Iterable[str] = (),
    sets: str | Iterable[str] = (),
    log_base: int | str | None = None,
    where_defined: bool = False,
    definitions: bool = True,
    prose: bool = True,
    suggestions: bool = True,
    jobs: int | None = None,
    cache: bool = True,
) -> CheckReport:
    """Check each step that a LaTeX file, or LaTeX text, asserts.

    `assuming`, `integers`, `random`, `events`, `vectors`, `sets` and `timeout` (for each question) are as for
    `prove`; `functions`, `variables` and `log_base` as for `parse_latex`. Comments such as
    `% boundkit: assume x > 0` add to them from there on.

    where_defined: assume in each step what its fractions, roots and logarithms need to have values.
    definitions: carry displayed definitions forward.
    prose: use the conditions and definitions of the sentences round the displays.
    suggestions: look for side conditions that would repair a step.
    jobs: how many steps to check at a time. The default is one for each core.
    cache: keep each step's judgement for later runs, in the user's cache folder or in $BOUNDKIT_CACHE.
    """
    options = Options(
        _kept(assuming),
        _kept(integers),
        timeout,
        functions=_kept(functions),
        variables=_kept(variables),
        random=_kept(random),
        events=_kept(events),
        vectors=_kept(vectors),
        sets=_kept(sets),
        log_base=log_base,
        where_defined=where_defined,
        definitions=definitions,
        prose=prose,
        suggestions=suggestions,
    )
    return check_source(read_source(paper), options, jobs, cache)


def _kept[T](given: T) -> T | tuple[str, ...]:
    """An iterator could be read only once."""
    return tuple(given) if isinstance(given, Iterator) else given


def read_source(paper: str | os.PathLike[str]) -> Source:
    if isinstance(paper, str) and (paper.endswith(".tex") or not any(mark in paper for mark in "\\$\n")):
        paper = Path(paper)
    with progress("reading the paper"), _few_collections():
        return Source(paper) if isinstance(paper, str) else Source(read_text(Path(paper)), Path(paper))


def check_source(
    source: Source, options: Options, jobs: int | None = None, cache: bool = True
) -> CheckReport:
    """If nothing has changed since an earlier run, that run's report."""
    check_timeout(options.timeout)
    jobs = job_count(jobs)
    key = key_of(source.contents, vars(options)) if _is_plain(tuple(vars(options).values())) else ""
    with closing(Cache(cache_folder() if cache else None)) as store, _few_collections():
        report: CheckReport | None = from_record(store.get(key))
        if report is None:
            with progress("reading the paper"):
                document = read_document(source, options)
            with Judges(document, options, store, jobs) as judges:
                judgements = label_all(document, judges)
            entries = entries_of(document.formulas, judgements, source)
            report = CheckReport(entries, tuple(source.notes), source.place(0).file)
            if key:
                store.put(key, to_record(report))
    return replace(report, folder=source.folder)


@contextmanager
def _few_collections() -> Iterator[None]:
    before = gc.get_threshold()
    gc.set_threshold(before[0] and max(before[0], YOUNG_OBJECTS))
    try:
        yield
    finally:
        gc.set_threshold(*before)


def _is_plain(value: object) -> bool:
    """The text of a sympy symbol leaves out what it declares, so it can be no key."""
    if isinstance(value, tuple | list):
        return all(map(_is_plain, value))
    return isinstance(value, str | int | float | None)
