"""Judging a paper's formulas: from the cache, here if they are few, or in one process for each core."""

import gc
import multiprocessing
import os
import warnings
from collections.abc import Iterable, Iterator, Sequence, Set
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import cache
from itertools import batched, chain, islice
from typing import Any

lazy from joblib.externals.loky import ProcessPoolExecutor

from boundkit.errors import InputError
from boundkit.paper.cache import Cache, key_of
from boundkit.paper.document.formulas import Formula, twins_of
from boundkit.paper.document.options import Options
from boundkit.paper.records import from_record, to_record
from boundkit.paper.verdicts.judgement import Judgement, Label
from boundkit.progress import progress
lazy from boundkit.paper.asking import Asker
lazy from boundkit.paper.cases import Case, Cases
lazy from boundkit.paper.document.reading import Document
lazy from boundkit.paper.verdicts.judge import judge
lazy from boundkit.processes import ending_with_us

FEWEST_TO_SHARE = 40  # fewer formulas take less time than starting the processes does
YOUNG_OBJECTS = 300_000  # between two garbage collections; terms make many, and few cycles
_BATCH = 6

# A judgement as plain data, with places in its case for the formulas that it uses, and whether to keep it.
type _Answer = tuple[Any, bool]
type _Task = tuple[str, Case]  # with its key


def job_count(jobs: int | None) -> int:
    """None and -1 stand for every core that this process may use."""
    if jobs is None or jobs == -1:
        return os.process_cpu_count() or 1
    if isinstance(jobs, bool) or not isinstance(jobs, int) or jobs < 1:
        raise InputError(f"jobs must be a positive whole number, or -1 for every core, not {jobs!r}")
    return jobs


class Judges(AbstractContextManager):
    """Its processes last until the `with` ends."""

    def __init__(self, document: Document, options: Options, store: Cache, jobs: int = 1) -> None:
        self.document, self.store = document, store
        self.jobs = 1 if multiprocessing.current_process().daemon else jobs
        # The other options have had their effect on the document.
        self.options = Options(
            timeout=float(options.timeout),
            where_defined=bool(options.where_defined),
            suggestions=bool(options.suggestions),
        )
        self._cases, self._asker = Cases(), Asker()
        self._processes: Any = None
        self.is_lasting = True  # no step has been lost to a fault, which another run may not have

    def __exit__(self, *_: object) -> None:
        if self._processes:
            self._processes.shutdown(kill_workers=True)

    def __call__(self, asked: Sequence[tuple[Formula, Set[Formula]]]) -> list[Judgement]:
        """Each formula comes with those that it may not use."""
        found: dict[Formula, Judgement] = {}
        waiting: dict[str, list[tuple[Formula, list[Formula]]]] = {}  # steps may be alike in all but place

        def take(formula: Formula, judgement: Judgement) -> None:
            found[formula] = judgement
            advance()

        def tasks() -> Iterator[_Task]:
            for formula, barred in asked:
                try:
                    useless = barred | twins_of(formula)
                    premises = [x for x in self.document.premises(formula) if useless.isdisjoint(x.sources)]
                    case, digest, originals = self._cases.of(formula, premises)
                except Exception as error:
                    self.is_lasting = False
                    take(formula, _failure(error))
                    continue
                if record := self.store.get(key := key_of(digest, vars(self.options))):
                    take(formula, _judgement(record, originals))
                    continue
                waiting.setdefault(key, []).append((formula, originals))
                if len(waiting[key]) == 1:
                    yield key, case

        with progress("checking steps", len(asked)) as advance, warnings.catch_warnings():
            # loky replaces a process that has grown, between two batches. No work is lost.
            warnings.filterwarnings("ignore", "A worker stopped while some jobs")
            for key, (record, is_lasting) in self._answers(tasks()):
                self.is_lasting &= is_lasting
                if is_lasting:
                    self.store.put(key, record)
                for formula, originals in waiting.pop(key):
                    take(formula, _judgement(record, originals))
        return [found[formula] for formula, _ in asked]

    def _answers(self, tasks: Iterator[_Task]) -> Iterable[tuple[str, _Answer]]:
        first = list(islice(tasks, FEWEST_TO_SHARE))
        if self.jobs > 1 and len(first) == FEWEST_TO_SHARE and not self._processes:
            self._processes = ProcessPoolExecutor(self.jobs, **ending_with_us())
        if not self._processes:
            return ((key, _answer(case, self.options, self._asker)) for key, case in chain(first, tasks))
        # The first batches are judged while the later ones are still being made.
        size = _BATCH if len(first) == FEWEST_TO_SHARE else 1
        batches = batched(chain(first, tasks), size, strict=False)
        promised = [self._processes.submit(_answers_apart, some, self.options) for some in batches]
        return (answer for answers in promised for answer in answers.result())


def _answer(case: Case, options: Options, asker: Asker) -> _Answer:
    lost = asker.lost
    try:
        judgement = judge(case.step, case.premises, asker, options.timeout, options)
        places = tuple(map(case.formulas.index, judgement.uses))
        return to_record((replace(judgement, uses=()), places)), asker.lost == lost
    except Exception as error:
        return to_record((_failure(error), ())), False


def _judgement(record: Any, formulas: list[Formula]) -> Judgement:
    judgement, places = from_record(record)
    return replace(judgement, uses=tuple(formulas[place] for place in places))


def _failure(error: Exception) -> Judgement:
    """A fault of ours must cost one step, and say what it was."""
    if isinstance(error, OSError | MemoryError):
        raise error
    if isinstance(error, RecursionError):
        return Judgement(Label.UNREAD, reason="the formula is too large to work with")
    return Judgement(Label.UNREAD, reason=f"the checker failed with {error!r:.200}; please report this step")


def _answers_apart(tasks: Sequence[_Task], options: Options) -> list[tuple[str, _Answer]]:
    return [(key, _answer(case, options, _asker_of_process())) for key, case in tasks]


@cache
def _asker_of_process() -> Asker:
    gc.set_threshold(YOUNG_OBJECTS)
    return Asker()
