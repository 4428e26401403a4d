"""How things show in a notebook. `formats` registers the functions, which load only when a notebook asks."""

import pkgutil

_displays: dict[str, str] = {}


def register(kind: str, function: str) -> None:
    """`function` is "module:name"."""
    _displays[kind] = function


class ShownAsLatex:
    def _repr_latex_(self) -> str:
        return str(pkgutil.resolve_name(_displays["latex"])(self))


class ShownAsHtml:
    def _repr_html_(self) -> str:
        return str(pkgutil.resolve_name(_displays["html"])(self))
