"""What the limits on a model's error share: one sentence, for the terminal and a paper, and their data."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

lazy import pandas as pd

from boundkit.empirical.numerals import closely, in_full
from boundkit.empirical.records import Json, json_fields
from boundkit.notebooks import ShownAsLatex


class Grounds(NamedTuple):
    """What a limit rests on, in plain text. Each part continues a sentence."""

    evidence: str  # such as "the exact binomial limit for 52 mistakes on 1,797 held-out rows"
    assumptions: Sequence[str]
    source: str


@dataclass(frozen=True, kw_only=True, repr=False)
class ErrorLimit(ShownAsLatex, ABC):
    """With chance `confidence_level` over the rows, the error on new rows is at most `upper`."""

    upper: float  # rounded up
    confidence_level: float

    @property
    @abstractmethod
    def grounds(self) -> Grounds: ...

    @property
    def sentence(self) -> str:
        evidence, assumptions, source = self.grounds
        return (
            f"With {in_full(self.confidence_level)} confidence the error on new rows is at most "
            f"{closely(self.upper)} ({evidence}), assuming that {', and that '.join(assumptions)}. "
            f"Source: {source}."
        )

    def to_dict(self) -> dict[str, Json]:
        _, assumptions, source = self.grounds
        told: dict[str, Json] = {"assumptions": list(assumptions), "source": source}
        return {"sentence": self.sentence, **json_fields(self), **told}

    def to_frame(self) -> pd.DataFrame:
        """One row, of the fields that hold a single value."""
        fields = json_fields(self).items()
        return pd.DataFrame([{name: x for name, x in fields if not isinstance(x, list | dict)}])

    def __repr__(self) -> str:
        return self.sentence
