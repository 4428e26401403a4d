"""The names that letters have in claims. Symbols that differ in any way never share one."""

import re
from collections.abc import Hashable
from functools import cache

from boundkit.kernel.language.operators import WORDS

_ENDINGS = {
    **dict.fromkeys(("bar", "overline"), "bar"),
    **dict.fromkeys(("hat", "widehat"), "hat"),
    **dict.fromkeys(("tilde", "widetilde"), "tilde"),
    **dict.fromkeys(("mathbf", "boldsymbol", "textbf"), "bold"),
    **{accent: accent for accent in ("check", "vec", "dot", "ddot")},
    **{f"math{font}": font for font in ("cal", "frak", "scr", "bb")},
    "underline": "under",
}
_DRESSED = re.compile(r"\\([A-Za-z]+)\{([^{}]*)\}")
_MARKS = re.compile(r"[_^]\{(?:\*|\\ast|\\star)\}")


@cache
def public_name(spelling: str) -> str:
    r"""As a user declares it: `thetahat` for `\hat{\theta}`, `Dprime` for `D'`, `x_max` for `x_{\max}`."""
    name, count = _MARKS.sub("star", spelling).replace("'", "prime"), 1
    while count:
        name, count = _DRESSED.subn(lambda found: found[2] + _ENDINGS.get(found[1], ""), name)
    name = re.sub(r"_\{\\?(\w+)\}", r"_\1", name).removeprefix("\\")
    return name if re.fullmatch(r"\w+", name) else spelling.replace("`", "'")


class Names:
    """One for each use of a letter: beside `epsilon` there may be `epsilon_[i]`."""

    def __init__(self) -> None:
        self._by_use: dict[Hashable, str] = {}
        self._taken: set[str] = set()

    def of(self, use: Hashable, wanted: str, *, applied: bool = False) -> str:
        if use not in self._by_use:
            name = wanted.replace("`", "'")
            while name in self._taken or (applied and name in WORDS):
                name += "_"
            self._taken.add(name)
            self._by_use[use] = name
        return self._by_use[use]
