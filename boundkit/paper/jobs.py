"""Judging a paper's formulas: here if they are few, and otherwise in one process for each core."""

import gc
import multiprocessing
import os
import pickle
import tempfile
from collections.abc import Iterator, Sequence, Set
from contextlib import closing
from dataclasses import replace
from functools import lru_cache
from itertools import batched
from pathlib import Path

lazy from joblib import Parallel, delayed

from boundkit.errors import InputError
from boundkit.paper.asking import Asker
from boundkit.paper.cache import Cache
from boundkit.paper.document.formulas import Formula
from boundkit.paper.document.options import Options
from boundkit.paper.verdicts.judgement import Judgement, Label
from boundkit.progress import track
lazy from boundkit.paper.document.reading import Document
lazy from boundkit.paper.verdicts.judge import judge
lazy from boundkit.processes import ending_with_us

FEWEST_TO_SHARE = 40  # fewer formulas take less time than starting the processes does
_BATCH = 6

# A formula is known to other processes by its place in the document.
type _Task = tuple[int, frozenset[int]]  # with those that it may not use
type _Answer = tuple[Judgement, list[int | Formula]]  # with those that it used


def job_count(jobs: int | None) -> int:
    """None and -1 stand for every core that this process may use."""
    if jobs is None or jobs == -1:
        return os.process_cpu_count() or 1
    if isinstance(jobs, bool) or not isinstance(jobs, int) or jobs < 1:
        raise InputError(f"jobs must be a positive whole number, or -1 for every core, not {jobs!r}")
    return jobs


class Judges:
    def __init__(
        self, document: Document, options: Options, cache_folder: Path | None, jobs: int = 1
    ) -> None:
        self.document, self.options, self.cache_folder, self.jobs = document, options, cache_folder, jobs
        self._places = {formula: place for place, formula in enumerate(document.formulas)}

    def __call__(self, asked: Sequence[tuple[Formula, Set[Formula]]]) -> Iterator[Judgement]:
        """Each formula comes with those that it may not use."""
        places = self._places
        tasks = [(places[formula], frozenset(map(places.__getitem__, barred))) for formula, barred in asked]
        may_share = self.jobs > 1 and not multiprocessing.current_process().daemon
        answers = self._shared(tasks) if may_share and len(tasks) >= FEWEST_TO_SHARE else self._answers(tasks)
        for judgement, used in track(answers, "checking steps", len(tasks)):
            uses = (self.document.formulas[x] if isinstance(x, int) else x for x in used)
            yield replace(judgement, uses=tuple(uses))

    def _shared(self, tasks: list[_Task]) -> Iterator[_Answer]:
        with tempfile.TemporaryDirectory(prefix="boundkit-") as folder:
            path = Path(folder, "document")
            path.write_bytes(pickle.dumps(self))
            run = Parallel(self.jobs, "loky", return_as="generator", batch_size=1, **ending_with_us())
            for answers in run(
                delayed(_answers_of)(path, some) for some in batched(tasks, _BATCH, strict=False)
            ):
                yield from answers

    def _answers(self, tasks: Sequence[_Task]) -> Iterator[_Answer]:
        with closing(Cache(self.cache_folder)) as cache:
            asker = Asker(cache)
            for place, barred in tasks:
                judgement = self._judged(self.document.formulas[place], barred, asker)
                # The range of a count is not written, so it has no place.
                used = [self._places.get(formula, formula) for formula in judgement.uses]
                yield replace(judgement, uses=()), used

    def _judged(self, formula: Formula, barred: frozenset[int], asker: Asker) -> Judgement:
        left_out = {self.document.formulas[place] for place in barred}
        try:
            premises = [x for x in self.document.premises(formula) if left_out.isdisjoint(x.sources)]
            return judge(formula, premises, asker, self.options.timeout, self.options)
        except OSError, MemoryError:
            raise
        except RecursionError:
            return Judgement(Label.UNREAD, reason="the formula is too large to work with")
        except Exception as error:  # a fault of ours must cost one step, and say what it was
            why = f"the checker failed with {error!r:.200}; please report this step"
            return Judgement(Label.UNREAD, reason=why)


def _answers_of(path: Path, tasks: Sequence[_Task]) -> list[_Answer]:
    return list(_loaded(path)._answers(tasks))


@lru_cache(maxsize=1)
def _loaded(path: Path) -> Judges:
    gc.unfreeze()
    judges: Judges = pickle.loads(path.read_bytes())
    gc.freeze()  # the collector would walk the whole document again and again
    return judges
