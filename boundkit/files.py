"""Writing a file whole or not at all, and never over what is not ours to replace."""

import os
import re
import shutil
import stat
import uuid
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from boundkit.errors import InputError

FilePath = str | os.PathLike[str]
_MOST_BYTES_READ = 1 << 25


class OutputKind(NamedTuple):
    """An existing file may be replaced if it is `ours`, or has one of the endings and is not `foreign`."""

    name: str
    endings: tuple[str, ...]
    ours: bytes
    foreign: bytes

    def may_replace(self, target: Path) -> bool:
        with target.open("rb") as file:
            start = file.read(_MOST_BYTES_READ)
        if not start.strip() or re.match(self.ours, start, re.DOTALL):
            return True
        return target.suffix.lower() in self.endings and not re.search(self.foreign, start)


_SOME_WORK = rb"(?s:.{200})"  # more than a placeholder
PAGE = OutputKind("a page", (".html", ".htm"), rb"<!DOCTYPE html>.{,500}<title>boundkit ", foreign=_SOME_WORK)
CERTIFICATE = OutputKind(
    "a certificate",
    (".json",),
    ours=rb'\{\s*"format": ?"boundkit certificate"(?!.*\n\{)',  # one, and not one on each line
    foreign=rb'["\[]',
)
LATEX = OutputKind(
    "boundkit's LaTeX",
    (".tex",),
    ours=rb"\\section\*\{\\raggedright "
    rb"|\\begin\{flushleft\}\s\\textbf\{.{,999}(?:\\\[|\\begin\{center\}).*\\par\\emph\{"
    rb"|\\documentclass\{article\}.{,200}\\Large Error bounds for multiclass classifiers",
    foreign=rb"[\\$]|" + _SOME_WORK,
)


def check_output(
    path: FilePath | None, kind: OutputKind | None = None, inputs: Iterable[FilePath | None] = ()
) -> None:
    """Refuse a place that cannot be written to, one of the `inputs`, or an existing file of another kind."""
    try:
        problem = "" if path is None else _obstacle(Path(path), kind, inputs)
    except (OSError, ValueError) as error:
        problem = getattr(error, "strerror", str(error))
    if problem:
        raise InputError(f"cannot write {path}: {problem}")


def check_folder(path: FilePath, kind: OutputKind, replaced: Iterable[FilePath]) -> None:
    """Refuse a folder that cannot be made or written in, or files there that are not ours to replace."""
    place = next(place for place in (Path(path), *Path(path).parents) if os.path.lexists(place))
    if not os.path.isdir(place):  # noqa: PTH112  which raises where this says no
        raise InputError(f"cannot write to {path}: {place} is not a folder")
    for file in (place / uuid.uuid4().hex, *replaced):
        check_output(file, kind)


def _obstacle(target: Path, kind: OutputKind | None, inputs: Iterable[FilePath | None]) -> str:
    if str(target).startswith("--"):
        return "that is an option, and the one before it needs the name of a file"
    try:
        mode = target.stat().st_mode
    except FileNotFoundError:
        mode = None
    if mode is not None and stat.S_ISDIR(mode):
        return "it is a folder"
    if mode is not None and not os.access(target, os.W_OK):
        return "permission denied"
    if _is_stream(target):
        return ""
    if not (folder := target.resolve().parent).is_dir():
        return f"there is no folder {folder if target.is_symlink() else target.parent}"
    if not os.access(folder, os.W_OK):  # a file is replaced, which takes leave to write in its folder
        return "permission denied"
    if mode is None:
        return ""
    if any(source.exists() and source.samefile(target) for source in map(Path, filter(None, inputs))):
        return "that would overwrite the data that this command reads; name another file"
    if kind and not kind.may_replace(target):
        return f"it exists and is not {kind.name}; name another file for the output, or remove this one"
    return ""


def write_whole(path: FilePath, content: str | bytes, kind: OutputKind | None = None) -> None:
    """Replace `path` in one step, so that a failed run leaves an existing file as it was."""
    check_output(path, kind)
    data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    try:
        if _is_stream(Path(path)):
            Path(path).write_bytes(data)
        else:
            _replace(Path(path).resolve(), data)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error


def _is_stream(target: Path) -> bool:
    """A pipe or a device must not be renamed over."""
    return target.exists() and not target.is_file()


def _replace(target: Path, data: bytes) -> None:
    draft = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        draft.write_bytes(data)
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
