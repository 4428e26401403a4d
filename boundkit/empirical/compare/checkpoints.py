"""Keeps each fit as soon as it is done, so that an interrupted run resumes."""

import io
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import joblib
import numpy as np
import platformdirs

from boundkit.empirical.compare.networks import Network, Outputs, Task, settings
from boundkit.empirical.compare.runners import Runner
from boundkit.errors import InputError
from boundkit.files import write_whole

_SOFTWARE = ("boundkit", "scikit-learn", "scipy", "numpy")

Fitted = dict[Network, Outputs]


def _digest(*things: object) -> str:
    return str(joblib.hash(things, hash_name="sha1"))


@dataclass
class Workshop:
    folder: Path
    run: Runner
    made: int = 0
    reused: int = 0

    def fit_all(
        self, orders: Sequence[tuple[Task, Sequence[Network]]], advance: Callable[[float], None]
    ) -> list[Fitted]:
        """For each task, the outputs of its networks. `advance` is told each share of the work done."""
        software = [version(name) for name in _SOFTWARE]
        results: list[Fitted] = [{} for _ in orders]
        share, missing = 1 / sum(len(set(networks)) for _, networks in orders), []
        for fitted, (task, networks) in zip(results, orders, strict=True):
            # A file's name is a digest of all that the fit depends on, so it is never taken for another.
            stem = _digest(task, settings(), software)
            for network in dict.fromkeys(networks):
                file = self.folder / f"{_digest(stem, repr(network))}.npy"
                if (outputs := _load(file)) is None:
                    missing.append((task, network, fitted, file))
                else:
                    fitted[network] = outputs
                    self.reused += 1
                    advance(share)
        for number, outputs in self.run([job[:2] for job in missing]):
            _, network, fitted, file = missing[number]
            _save(file, outputs)
            fitted[network] = outputs
            self.made += 1
            advance(share)
        return results


def _save(file: Path, outputs: Outputs) -> None:
    content = io.BytesIO()
    np.save(content, np.vstack([outputs.training_errors, outputs.scores]))
    file.parent.mkdir(parents=True, exist_ok=True)  # an identical run that finished first removes it
    write_whole(file, content.getvalue())


def _load(file: Path) -> Outputs | None:
    try:
        table = np.load(file, allow_pickle=False)
    except OSError, ValueError, EOFError:
        return None  # not there, or damaged: it is fitted again
    return Outputs(table[1:], table[0])


@contextmanager
def open_workshop(
    study: tuple[object, ...], checkpoint: str | Path | None, run: Runner
) -> Iterator[Workshop]:
    """Fits stay in `checkpoint`. Without one they wait in the user's cache until the `study` has finished."""
    own_folder = platformdirs.user_cache_path("boundkit") / "compare" / _digest(*study)
    folder = own_folder if checkpoint is None else Path(checkpoint)
    with ExitStack() as cleanup:
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            if checkpoint is not None:
                raise InputError(
                    f"cannot keep fits in {folder}: {error.strerror}; name another checkpoint"
                ) from error
            # A read-only home costs only the chance to resume.
            folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        yield Workshop(folder, run)
    if checkpoint is None:
        shutil.rmtree(own_folder, ignore_errors=True)
