"""How things show in a notebook. `formats` registers the functions, which load only when a notebook asks."""

from importlib import import_module

_displays: dict[str, tuple[str, str]] = {}


def register(kind: str, module: str, function: str) -> None:
    _displays[kind] = module, function


def _shown(kind: str, thing: object) -> str:
    module, function = _displays[kind]
    return str(getattr(import_module(module), function)(thing))


class ShownAsLatex:
    def _repr_latex_(self) -> str:
        return _shown("latex", self)


class ShownAsHtml:
    def _repr_html_(self) -> str:
        return _shown("html", self)
