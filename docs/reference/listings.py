"""A hook for mkdocs: fills each `<!-- name -->` in the reference with a listing taken from the code."""

import contextlib
import importlib
import inspect
import io
import itertools
import pkgutil
import re
import sys
from collections.abc import Iterator

import boundkit as bk
from boundkit.cli import commands as command_modules
from boundkit.cli.main import main
from boundkit.kernel.rules import CLASSICAL, RULES


def _printed(*arguments: str) -> str:
    with contextlib.redirect_stdout(io.StringIO()) as output:
        try:
            main(list(arguments))
        except SystemExit as stop:
            if stop.code:
                raise RuntimeError(f"boundkit {' '.join(arguments)} failed") from stop
    return f"```text\n{output.getvalue()}```"


def commands() -> Iterator[str]:
    for module in pkgutil.iter_modules(command_modules.__path__):
        yield f"## boundkit {module.name}"
        yield _printed(module.name, "--help")


def catalogue() -> Iterator[str]:
    for name, bound in bk.bounds.catalogue().items():
        yield f"## `{name}`"
        yield _printed("bound", name)
        if hasattr(bound, "uniform"):
            yield f"With unequal errors it is `{bound.definition}`."


def rules() -> Iterator[str]:
    by_theory = itertools.groupby(RULES.items(), lambda entry: entry[1].function.__module__)
    for module, entries in by_theory:
        yield f"## {module.rpartition('.')[2].capitalize()}"
        yield inspect.getdoc(sys.modules[module]) or ""
        for name, rule in entries:
            if not (statement := inspect.getdoc(rule.function)):
                raise ValueError(f"the rule {name} has no docstring")
            yield f"### `{name}({', '.join(rule.fields)})`"
            yield statement


def lemmas() -> Iterator[str]:
    for name, (claim, assuming, integers) in CLASSICAL.items():
        conditions = ", ".join([*(f"`{each}`" for each in assuming), *(f"integer `{n}`" for n in integers)])
        yield f"- **{name}:** `{claim}`" + (f", for {conditions}" if conditions else "")


def exports(module_name: str) -> Iterator[str]:
    """Its public names, which mkdocstrings cannot see, as they are loaded lazily.

    The catalogue's bounds, and the names that `boundkit` itself exports, are listed elsewhere.
    """
    module = importlib.import_module(module_name)
    yield inspect.getdoc(module) or ""
    for name in module.__all__:
        if not isinstance(getattr(module, name), bk.Bound) and name not in bk.__all__:
            yield f"::: {module_name}.{name}"


LISTINGS = {listing.__name__: listing for listing in (commands, catalogue, rules, lemmas, exports)}


def _listed(found: re.Match[str]) -> str:
    name, *arguments = found[1].split()
    return "\n\n".join(LISTINGS[name](*arguments))


def on_page_markdown(markdown: str, **_: object) -> str:
    return re.sub(r"^<!-- (.+) -->$", _listed, markdown, flags=re.MULTILINE)
