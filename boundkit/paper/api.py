"""`check_latex`: a label for each step of a paper."""

import os
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from boundkit.paper.cache import Cache, cache_folder, key_of
from boundkit.paper.document.options import Options
from boundkit.paper.jobs import YOUNG_OBJECTS, Judges, job_count
from boundkit.paper.records import from_record, to_record
from boundkit.paper.report import CheckReport
from boundkit.paper.tex.source import Source, read_text
from boundkit.processes import seldom_collecting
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
    r"""Check each step that a LaTeX paper asserts, and give it a label.

    The declarations hold for the whole paper. A comment such as `% boundkit: assume x > 0` adds to them
    from its line on.

    Parameters
    ----------
    paper
        A path, or LaTeX text. A string is a path if it ends in `.tex`, or has no backslash, dollar sign or
        line break. The files that it inputs are read if they are inside its folder.
    assuming
        One assumption or a list of them, in claim text or LaTeX.
    integers
        The variables that are integers. Others are real, unless the paper says otherwise.
    timeout
        Seconds of CPU time for each question to the prover. Most are given up much sooner.
    functions
        Names that are applied to the brackets after them, as `w` is in `w(n-1)`.
    variables
        Names that are numbers: those of several letters, such as `UB`, and letters that are no constant,
        function or matrix, such as `e`.
    random, events, vectors
        Random variables, events and vectors, or families of them.
    sets
        Names that are sets.
    log_base
        The base of `\log` and `\lg`, whatever the text says.
    where_defined
        Whether to assume that all fractions, roots and logarithms have values. Without this, `x/x = 1` is
        conditional.
    definitions
        Whether displayed definitions are carried forward.
    prose
        Whether the sentences round the displays give conditions and definitions.
    suggestions
        Whether to look for a range in which a refuted step holds.
    jobs
        How many steps are checked at a time. `None` and -1 are one for each core. The labels do not depend
        on it, though another proof or counterexample may be found.
    cache
        Whether each step's judgement is kept, so that a run after an edit judges only what has changed.
        Judgements are in `$BOUNDKIT_CACHE`, or in `boundkit/check` in the user's cache folder. They take at
        most 200 MB, and are safe to delete.

    Returns
    -------
    CheckReport
        The steps with their labels, and the definitions and hypotheses that were read.

    Examples
    --------
    >>> import boundkit as bk
    >>> paper = r"Let $x > 0$. Then \[ (x + 1)^2 = x^2 + 2x + 1 = x^2 + 1. \]"
    >>> report = bk.check_latex(paper, cache=False)
    >>> [step.label for step in report]
    ['proved', 'refuted']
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
    with progress("reading the paper"), seldom_collecting(YOUNG_OBJECTS):
        return Source(paper) if isinstance(paper, str) else Source(read_text(Path(paper)), Path(paper))


def check_source(
    source: Source, options: Options, jobs: int | None = None, cache: bool = True
) -> CheckReport:
    """If nothing has changed since an earlier run, that run's report."""
    check_timeout(options.timeout)
    jobs = job_count(jobs)
    key = key_of(source.contents, vars(options)) if _is_plain(tuple(vars(options).values())) else ""
    with closing(Cache(cache_folder() if cache else None)) as store, seldom_collecting(YOUNG_OBJECTS):
        report: CheckReport | None = from_record(store.get(key))
        if report is None:
            with progress("reading the paper"):
                document = read_document(source, options)
            with Judges(document, options, store, jobs) as judges:
                judgements = label_all(document, judges)
            entries = entries_of(document.formulas, judgements, source)
            report = CheckReport(entries, tuple(source.notes), source.place(0).file)
            if key and judges.is_lasting:
                store.put(key, to_record(report))
    return replace(report, folder=source.folder)


def _is_plain(value: object) -> bool:
    """The text of a sympy symbol leaves out what it declares, so it can be no key."""
    if isinstance(value, tuple | list):
        return all(map(_is_plain, value))
    return isinstance(value, str | int | float | None)
