"""The commands that bring in another file, and where that file is."""

import re
from pathlib import Path
from typing import NamedTuple

from boundkit.notation.latex.tokens import Stream, Token
from boundkit.paper.tex.expansion import Expander

MAX_NESTING = 20

_PACKAGES = {
    r"\usepackage": ".sty",
    r"\RequirePackage": ".sty",
    r"\documentclass": ".cls",
    r"\LoadClass": ".cls",
    r"\LoadClassWithOptions": ".cls",
}
_SUBFILES = frozenset({r"\subfile", r"\subfileinclude"})
_FROM_THE_ROOT = frozenset({r"\import", r"\inputfrom", r"\includefrom"})
_FROM_HERE = frozenset({r"\subimport", r"\subinputfrom", r"\subincludefrom"})
_PLAIN = frozenset({r"\input", r"\include", r"\InputIfFileExists", r"\includestandalone"})
INPUT_COMMANDS = frozenset(_PACKAGES) | _SUBFILES | _FROM_THE_ROOT | _FROM_HERE | _PLAIN

# Files of macros that come with TeX, and that papers bring in by \input.
LIBRARIES = frozenset({"xy", "xypic", "epsf", "psfig", "pstricks", "glyphtounicode", "amssym", "amssym.def"})

_LIKE_AN_INPUT = re.compile(r"input|import(?!an)|include|subfile|catchfile|executemetadata", re.IGNORECASE)
_NO_TEXT = re.compile(
    "graphic|svg|fig|image|movie|media|listing|minted|verbatim|encoding|only|comment|version",
    re.IGNORECASE,
)


class Input(NamedTuple):
    name: str
    folders: tuple[Path, ...]  # where TeX looks for it, and for what it inputs; the paper's own is the last
    is_package: bool = False


def may_input(command: str) -> bool:
    """Whether a command that is not known may bring in text, by its name."""
    return bool(_LIKE_AN_INPUT.search(command)) and not _NO_TEXT.search(command)


def read_inputs(command: Token, tex: Expander, folders: tuple[Path, ...]) -> list[Input]:
    """The files that one of the `INPUT_COMMANDS` names."""
    stream = tex.stream

    def argument() -> str:
        return "".join(
            " " * (t.spaced and t.text.isalnum()) + t.text for t in tex.expanded(stream.argument(command))
        ).strip()

    stream.skip("*")
    stream.optional()
    name = argument() if stream.peek().text == "{" else _bare_name(stream)
    if command.text in _PACKAGES:
        return [Input(part.strip() + _PACKAGES[command.text], folders, True) for part in name.split(",")]
    if command.text in _FROM_THE_ROOT | _FROM_HERE:
        start = folders[:1] if command.text in _FROM_HERE else folders[-1:]
        return [Input(argument(), (*(here / name for here in start), *folders))]
    if command.text in _SUBFILES:
        return [Input(Path(name).name, (*(here / Path(name).parent for here in folders), *folders))]
    return [Input(name.strip('"'), folders)]


def find(wanted: Input, opened: list[Path]) -> tuple[Path | None, str]:
    """The file, or else what stands in the way."""
    if not wanted.folders:
        return None, "text has no folder to look in"
    names = [wanted.name] if wanted.is_package else [f"{wanted.name}.tex", wanted.name]
    for candidate in (folder / name for folder in wanted.folders for name in names):
        try:
            path = candidate.resolve()
            found = path.is_file()
        except OSError, RuntimeError:  # a name that is too long, or a loop of links
            continue
        if not path.is_relative_to(wanted.folders[-1]):
            return None, "it is outside the paper's folder"
        if path in opened or len(opened) > MAX_NESTING:
            return None, "it inputs itself, or is nested too deep"
        if found:
            return path, ""
    return None, "there is no such file"


def _bare_name(stream: Stream) -> str:
    name = stream.pop().text if stream else ""
    while stream and not stream.peek().spaced and len(stream.peek().text) == 1:
        name += stream.pop().text
    return name
