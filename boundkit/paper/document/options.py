"""What `check_latex` is given."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Options:
    assuming: object = ()
    integers: object = ()
    timeout: float = 10
    functions: str | Iterable[str] = ()
    variables: str | Iterable[str] = ()
    random: str | Iterable[str] = ()
    events: str | Iterable[str] = ()
    vectors: str | Iterable[str] = ()
    sets: str | Iterable[str] = ()
    log_base: int | str | None = None
    where_defined: bool = False
    definitions: bool = True
    prose: bool = True
    suggestions: bool = True
