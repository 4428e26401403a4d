"""The exception for bad input, and messages that name an argument as its caller writes it."""

from collections.abc import Callable
from typing import NamedTuple


class InputError(ValueError):
    """What the caller gave cannot be used; the message names the cause.

    It is a `ValueError`. The command line prints its message on one line, and exits with status 2.

    Examples
    --------
    >>> import boundkit as bk
    >>> try:
    ...     bk.risk_bound(["cat", "dog"], ["cat"])
    ... except bk.InputError as error:
    ...     print(error)
    y_true has 2 rows, but y_pred has shape (1,)
    """


class Keyword(NamedTuple):
    """An argument that a message asks for, with the value or the list of values to suggest, if any."""

    name: str
    values: tuple[str, ...] = ()

    def in_python(self) -> str:
        values = ", ".join(self.values)
        return f"{self.name}=[{values}]" if self.values[1:] else f"{self.name}={values}"

    def as_option(self) -> str:
        return f"--{self.name.replace('_', '-')} {','.join(self.values)}".rstrip()


class ArgumentNeeded(InputError):
    """Input that one more argument would settle. Its message is given as pieces of text and `Keyword`s."""

    def worded(self, spell: Callable[[Keyword], str]) -> str:
        return "".join(spell(part) if isinstance(part, Keyword) else part for part in self.args)

    def __str__(self) -> str:
        return self.worded(Keyword.in_python)
