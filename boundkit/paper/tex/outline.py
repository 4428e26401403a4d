"""Gathers a paper's pieces, so that each BEGIN has its END even where the author typed none."""

import unicodedata
from typing import NamedTuple

from boundkit.paper.tex.environments import RESULTS
from boundkit.paper.tex.pieces import Mark, Marking, Math, Piece, Text


class _Open(NamedTuple):
    typed: str  # the environment's name in the source; empty for a run-in heading
    name: str  # empty where it has no marks
    start: int = -1  # of an environment that the author defined


class Outline:
    def __init__(self) -> None:
        self.pieces: list[Piece] = []
        self.at_line_start = True
        self._words: list[str] = []
        self._start = 0
        self._open: list[_Open] = []

    def write(self, text: str, start: int, spaced: bool = False) -> None:
        if not self._words:
            self._start = start
        self._words.append(" " + text if spaced else text)
        self.at_line_start &= not text.strip()

    def add(self, piece: Piece) -> None:
        self.flush()
        self.pieces.append(piece)
        if isinstance(piece, Math):
            self.at_line_start = piece.displayed
        elif isinstance(piece, Mark) and piece.kind is not Marking.LABEL:
            self.at_line_start = piece.kind not in (Marking.REFERENCE, Marking.CITATION)

    def flush(self) -> None:
        text, self._words = "".join(self._words), []
        if words := text.split():
            padded = " " * text[0].isspace() + " ".join(words) + " " * text[-1].isspace()
            self.pieces.append(Text(self._start, unicodedata.normalize("NFC", padded)))

    def begin(self, typed: str, mark: Mark) -> None:
        if mark.name in (*RESULTS, "definition", "proof") or (mark.name and not typed):
            # A claim within a proof leaves the proof open.
            self._end_run_in(mark.start, proofs=mark.name not in ("claim", "fact", "observation", "remark"))
        self._open.append(_Open(typed, mark.name))
        if mark.name:
            self.add(mark)

    def begin_run_in(self, mark: Mark) -> None:
        inner = self._open[-1] if self._open else _Open("", "")
        if inner.typed and inner.name == mark.name:
            return
        if (
            inner.typed and not inner.name and inner.start == mark.start
        ):  # the heading of an author's environment
            self._open[-1] = inner._replace(name=mark.name)
            self.add(mark)
        else:
            self.begin("", mark)

    def begin_own(self, typed: str, start: int) -> None:
        """An author's environment, whose definition may begin with a heading."""
        self._open.append(_Open(typed, "", start))

    def end(self, typed: str, start: int) -> None:
        if any(frame.typed == typed for frame in self._open):
            while self._close(start).typed != typed:
                pass

    def end_proof(self, start: int) -> None:
        if _Open("", "proof") in self._open[-2:]:
            while self._close(start) != _Open("", "proof"):
                pass

    def paragraph(self, start: int) -> None:
        self.flush()
        last = self.pieces[-1] if self.pieces else None
        if isinstance(last, Mark) and last.kind in (Marking.PARAGRAPH, Marking.BEGIN, Marking.SECTION):
            return
        if not (isinstance(last, Text) and last.text.rstrip()[-1] not in ".?!"):  # its sentence goes on
            self._end_run_in(start, proofs=False)
        if last:
            self.add(Mark(start, Marking.PARAGRAPH))

    def section(self, mark: Mark) -> None:
        self._end_run_in(mark.start, proofs=mark.name != "paragraph")
        self.add(mark)

    def finish(self, start: int) -> list[Piece]:
        while self._open:
            self._close(start)
        self.flush()
        return self.pieces

    def _end_run_in(self, start: int, *, proofs: bool) -> None:
        while self._open and not self._open[-1].typed and (proofs or self._open[-1].name != "proof"):
            self._close(start)

    def _close(self, start: int) -> _Open:
        frame = self._open.pop()
        if frame.name:
            self.add(Mark(start, Marking.END, frame.name))
        return frame
