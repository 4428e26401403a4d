"""What earlier runs found, as JSON in the user's cache folder. A cache that fails costs only time."""

import hashlib
import json
import os
import sqlite3
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

import platformdirs

PLACE_VARIABLE = "BOUNDKIT_CACHE"
MAX_BYTES = 200_000_000

_CODE = ("kernel", "prover", "notation", "paper")
_WAIT_SECONDS = 2  # for another run that is writing
_LIBRARIES = ("boundkit", "python-flint", "sympy", "z3-solver")
_TABLE = "CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, used REAL, size INTEGER, value BLOB)"
_EVICTION = """DELETE FROM entries WHERE key IN (SELECT key FROM
    (SELECT key, sum(size) OVER (ORDER BY used DESC, key) AS total FROM entries) WHERE total > ?)"""


def cache_folder() -> Path:
    return Path(os.environ.get(PLACE_VARIABLE) or platformdirs.user_cache_path("boundkit") / "check")


def key_of(*parts: object) -> str:
    """It changes with any of the `parts`, and with the checker's code."""
    return hashlib.sha256(json.dumps([_fingerprint(), *parts]).encode()).hexdigest()


@cache
def _fingerprint() -> str:
    digest, package = hashlib.sha256(), Path(__file__).parent.parent
    for library in _LIBRARIES:
        with suppress(PackageNotFoundError):
            digest.update(version(library).encode())
    for path in sorted(path for folder in _CODE for path in (package / folder).rglob("*.*")):
        if path.suffix in (".py", ".json"):
            with suppress(OSError):
                digest.update(path.read_bytes())
    return digest.hexdigest()


class Cache:
    """Without a `folder` it keeps nothing."""

    def __init__(self, folder: Path | None = None) -> None:
        self._path = folder and folder / "answers.sqlite"
        self._database: sqlite3.Connection | None = None
        self._used: list[str] = []
        self._has_grown = False
        if not self._open():
            self._open()  # a file that was no database is gone now

    def _open(self) -> bool:
        if self._path is None:
            return True
        with self._guarded():
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            os.close(os.open(self._path, os.O_CREAT | os.O_RDWR, 0o600))
            found = self._path.stat()
            if hasattr(os, "getuid") and (found.st_uid != os.getuid() or found.st_mode & 0o022):
                return True  # someone else could have put a verdict there
            self._database = sqlite3.connect(self._path, timeout=_WAIT_SECONDS, autocommit=True)
            for statement in ("PRAGMA auto_vacuum = FULL", "PRAGMA synchronous = OFF", _TABLE):
                self._database.execute(statement)
        return self._database is not None

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        """After a failure the run goes on without the cache."""
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            self._disconnect()
            if self._path and type(error) is sqlite3.DatabaseError:  # it is corrupt, and not just busy
                with suppress(OSError):
                    self._path.unlink()

    def _disconnect(self) -> None:
        if self._database:
            self._database.close()
        self._database = None

    def get(self, key: str) -> Any:
        """None if there is no such entry."""
        if self._database:
            with self._guarded(), suppress(zlib.error, ValueError, TypeError):
                for (value,) in self._database.execute(
                    "SELECT value FROM entries WHERE key = ?", (key,)
                ).fetchall():
                    own_key, data = json.loads(zlib.decompress(value))
                    self._used.append(key)
                    return data if own_key == key else None
        return None

    def put(self, key: str, data: object) -> None:
        if self._database:
            value, self._has_grown = zlib.compress(json.dumps([key, data]).encode(), 1), True
            with self._guarded():
                row = (key, time.time(), len(key) + len(value), value)
                self._database.execute("INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?)", row)

    def close(self) -> None:
        """Drops the entries that were used longest ago, if there is too much."""
        if self._database:
            with self._guarded():
                touch = "UPDATE entries SET used = ? WHERE key IN (SELECT value FROM json_each(?))"
                self._database.execute(touch, (time.time(), json.dumps(self._used)))
                if self._has_grown:
                    self._database.execute(_EVICTION, (MAX_BYTES,))
        self._disconnect()
