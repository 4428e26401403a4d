"""Keeps each batch of fits as soon as it is done, so that an interrupted run resumes."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

import joblib
import platformdirs

from boundkit.empirical.compare.networks import SETTINGS, Batch, Outputs, Task
from boundkit.empirical.compare.runners import Runner
from boundkit.errors import InputError

Fitted = dict[Batch, Outputs]


class Workshop:
    def __init__(self, folder: Path | None, run: Runner) -> None:
        # A cluster's workers cannot reach the folder, so what is cached is the handing in of a result.
        def kept(key: object, outputs: Outputs | None = None) -> Outputs | None:
            return outputs

        self.kept = joblib.Memory(folder, verbose=0).cache(kept, ignore=["outputs"])
        self.method = joblib.hash([SETTINGS, *map(version, ("boundkit", "scipy", "numpy"))])
        self.run, self.made, self.reused = run, 0, 0

    def fit_all(
        self, tasks: Sequence[Task], batches: Sequence[Batch], advance: Callable[[float], None]
    ) -> list[Fitted]:
        """For each task, the outputs of the batches. `advance` is told each share of the work done."""
        results: list[Fitted] = [{} for _ in tasks]
        share, missing = 1 / (len(tasks) * len(set(batches))), []
        for fitted, task in zip(results, tasks, strict=True):
            rows = joblib.hash(task)
            for batch in dict.fromkeys(batches):
                key = self.method, rows, repr(batch)
                if self.kept.check_call_in_cache(key) and (outputs := self.kept(key)):
                    fitted[batch] = outputs
                    self.reused += batch.networks
                    advance(share)
                else:
                    missing.append((task, batch, fitted, key))
        for number, outputs in self.run([job[:2] for job in missing]):
            _, batch, fitted, key = missing[number]
            self.kept.call(key, outputs)
            fitted[batch] = outputs
            self.made += batch.networks
            advance(share)
        return results


@contextmanager
def open_workshop(
    study: tuple[object, ...], checkpoint: str | Path | None, run: Runner
) -> Iterator[Workshop]:
    """Fits stay in `checkpoint`. Without one they wait in the user's cache until the `study` has finished."""
    own_folder = platformdirs.user_cache_path("boundkit") / "compare" / joblib.hash(study)
    # joblib puts a .gitignore in its folder, which must not hide the user's files.
    folder = own_folder if checkpoint is None else Path(checkpoint, "boundkit-fits")
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        workshop = Workshop(folder, run)
    except OSError as error:
        if checkpoint is not None:
            raise InputError(
                f"cannot keep fits in {checkpoint}: {error.strerror}; name another checkpoint"
            ) from error
        workshop = Workshop(None, run)  # a read-only home costs only the chance to resume
    yield workshop
    if checkpoint is None:
        shutil.rmtree(own_folder, ignore_errors=True)
