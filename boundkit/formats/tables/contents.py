"""A file's bytes, unpacked. Its ending alone says how it is packed and what it holds."""

import bz2
import gzip
import io
import lzma
import math
import os
import re
import tokenize
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import IO

import numpy as np

from boundkit.arguments import listed
from boundkit.arrays import Array
from boundkit.errors import InputError

FilePath = str | os.PathLike[str]

MOST_BYTES = 1_000_000_000
MOST_CELLS = 200_000_000
WORKBOOKS = (".xlsx", ".xlsm")
ARRAYS = (".npy", ".npz")
PARQUET = (".parquet", ".pq")
SVMLIGHT = (".svm", ".svmlight", ".libsvm")

_DECOMPRESSORS: dict[str, Callable[[IO[bytes]], io.BufferedIOBase]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}
_UNREAD = {
    r"gz|bz2|xz|zip|tar|tgz|7z|rar|zst|z": "it is packed as {}; unpack it first",
    r"pkl|pickle|joblib|pt": "pickles can run code, and are never loaded; save it as CSV, Parquet or .npz",
    r"xlsb?|ods|arff|jsonl?|mat|h5|feather|rds|pdf": "{} files are not read; save it as CSV UTF-8 or .xlsx",
}
# zipfile raises RuntimeError for a password; openpyxl raises SyntaxError or TypeError for damaged XML.
_DAMAGE = (OSError, EOFError, ValueError, LookupError, OverflowError, RuntimeError, SyntaxError, TypeError)


@dataclass(frozen=True)
class Contents:
    name: str
    ending: str  # of the unpacked file, in lower case
    data: bytes

    @classmethod
    def read(cls, path: FilePath) -> Contents:
        file = Path(path)
        name = os.fsencode(file.name).decode(errors="replace")  # whatever the locale
        ending = file.suffix.lower()
        with reading(str(file)), file.open("rb") as stream:
            contents = cls(name, ending, _bounded(name, stream))
        if not contents.data:
            raise InputError(f"{name} is empty")
        if ending == ".zip":
            contents = contents._only_member()
        elif ending in _DECOMPRESSORS:
            with contents.reading(), _DECOMPRESSORS[ending](io.BytesIO(contents.data)) as unpacked:
                contents = cls(name, PurePath(file.stem).suffix.lower(), _bounded(name, unpacked))
        for endings, cause in _UNREAD.items():
            if re.fullmatch(endings, contents.ending[1:]):
                raise contents.fault(cause.format(contents.ending))
        return contents

    def fault(self, what: str) -> InputError:
        return InputError(f"{self.name}: {what}")

    def reading(self) -> AbstractContextManager[None]:
        return reading(f"{self.name} as a {self.ending} file")

    def text(self) -> str:
        not_text = InputError(
            f"{self.name} is not UTF-8 text; save it as CSV UTF-8 or as .xlsx. "
            "If it is packed or binary, give it the ending of its format"
        )
        try:
            text = io.TextIOWrapper(io.BytesIO(self.data), encoding="utf-8-sig").read()
        except UnicodeDecodeError as error:
            raise not_text from error
        if "\0" in text:
            raise not_text
        return composed(text)

    def archive(self) -> zipfile.ZipFile:
        with self.reading():
            archive = zipfile.ZipFile(io.BytesIO(self.data))
        _limit_bytes(self.name, sum(member.file_size for member in archive.infolist()))
        return archive

    def arrays(self) -> dict[str, Array]:
        """The arrays of a .npz file by name, or that of a .npy file under the name ""."""
        if self.ending == ".npy":
            return {"": self._array(io.BytesIO(self.data))}
        with self.archive() as archive, self.reading():
            return {name.removesuffix(".npy"): self._array(archive.open(name)) for name in archive.namelist()}

    def limit_cells(self, cells: int) -> None:
        if cells > MOST_CELLS:
            raise self.fault(f"it has {cells:,} cells, but the limit for a table is {MOST_CELLS:,}")

    def _array(self, stream: IO[bytes]) -> Array:
        with self.reading():
            first_version = np.lib.format.read_magic(stream) == (1, 0)
            header = (
                np.lib.format.read_array_header_1_0 if first_version else np.lib.format.read_array_header_2_0
            )
            shape, _, dtype = header(stream)
            if dtype.hasobject:
                raise self.fault(
                    "it holds Python objects, which only a pickle can load, and pickles are never loaded; "
                    "save numbers or text, as with .astype(float) or .astype(str)"
                )
            self.limit_cells(math.prod(shape))
            _limit_bytes(self.name, math.prod(shape) * dtype.itemsize)
            stream.seek(0)
            array: Array = np.load(stream, allow_pickle=False)
        return array.astype(array.dtype.newbyteorder("="), copy=False)

    def _only_member(self) -> Contents:
        with self.archive() as archive, self.reading():
            # macOS adds files of its own to every archive.
            names = [
                member.filename
                for member in archive.infolist()
                if not member.is_dir() and not PurePath(member.filename).name.startswith(("._", ".DS_Store"))
            ]
            if len(names) != 1:
                found = f"{len(names)} files ({listed(names)}); unpack the one to use" if names else "no file"
                raise self.fault(f"it holds {found}")
            return Contents(self.name, PurePath(names[0]).suffix.lower(), archive.read(names[0]))


@contextmanager
def reading(what: str) -> Iterator[None]:
    """Turn a library's complaint about a file into a refusal."""
    try:
        yield
    except InputError:
        raise
    except (*_DAMAGE, zipfile.BadZipFile, zlib.error, lzma.LZMAError, tokenize.TokenError) as error:
        raise InputError(f"cannot read {what}: {getattr(error, 'strerror', None) or error}") from error


def composed(text: str) -> str:
    """An accented letter has two spellings that look alike."""
    return unicodedata.normalize("NFC", text)


def _bounded(name: str, stream: io.BufferedIOBase) -> bytes:
    chunks: list[bytes] = []
    while chunk := stream.read(1 << 24):
        chunks.append(chunk)
        _limit_bytes(name, sum(map(len, chunks)))
    return b"".join(chunks)


def _limit_bytes(name: str, size: int) -> None:
    if size > MOST_BYTES:
        raise InputError(f"{name} holds more than {MOST_BYTES:,} bytes, which is the limit for a table")
