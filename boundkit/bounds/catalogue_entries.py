"""The catalogue: every bound that this package exports."""

from difflib import get_close_matches

from boundkit import bounds
from boundkit.bounds.bound import Bound
from boundkit.errors import InputError


def catalogue() -> dict[str, Bound]:
    """Return every bound in `bk.bounds` by name, those of one source together.

    Examples
    --------
    >>> import boundkit as bk
    >>> bk.bounds.catalogue()["ddag"].title
    'DDAG'
    """
    exported = (getattr(bounds, name) for name in vars(bounds)["__all__"])
    found = [bound for bound in exported if isinstance(bound, Bound)]
    found.sort(key=lambda bound: (bound.cited or bool(bound.proved_in), bound.source))
    return {bound.name: bound for bound in found}


def named(name: str) -> Bound:
    """Return the catalogue's bound of that name.

    Parameters
    ----------
    name
        Letter case, and hyphens for underscores, do not matter.

    Examples
    --------
    >>> import boundkit as bk
    >>> bk.bounds.named("Max-Win") is bk.bounds.max_win
    True
    """
    known, key = catalogue(), name.strip().lower().replace("-", "_")
    if key not in known:
        close = get_close_matches(key, known, n=1)
        hint = f"did you mean {close[0]}?" if close else f"the names are {', '.join(known)}"
        raise InputError(f"no bound is named {name!r}; {hint}")
    return known[key]
