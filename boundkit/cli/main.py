"""The `boundkit` program: finds the commands, and turns bad input into a message."""

import importlib
import io
import os
import pkgutil
import re
import sys
from typing import Annotated, Any
lazy from importlib.metadata import version

import typer
from typer.core import TyperCommand

from boundkit.cli import commands
from boundkit.cli.output import Exit, plain
from boundkit.errors import InputError

_TYPE_OF_ARGUMENT = re.compile(r"^(  [A-Z\[].*?)( <[a-z\[\]]+>)", re.MULTILINE)


class _Command(TyperCommand):
    def get_help(self, ctx: Any) -> str:
        """Without the Python type that typer puts after an argument's name, and has no option to hide."""
        return _TYPE_OF_ARGUMENT.sub(lambda found: found[1].ljust(len(found[0])), super().get_help(ctx))


def _print_version(asked: bool) -> None:
    if asked:
        print(f"boundkit {version('boundkit')}")
        raise typer.Exit


def _program(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    """State a bound, prove it or break it, hold it against trained classifiers, and export it to LaTeX.

    Exit status: 0 as expected, 1 refuted or a check failed, 2 bad input, 3 undecided.
    """


def _build_app() -> typer.Typer:
    app = typer.Typer(
        callback=_program,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for found in pkgutil.iter_modules(commands.__path__):
        module = importlib.import_module(f"{commands.__name__}.{found.name}")
        settings = getattr(module, "CONTEXT_SETTINGS", None)
        app.command(found.name, cls=_Command, context_settings=settings)(module.command)
    return app


def _run(arguments: list[str] | None) -> None:
    try:
        _build_app()(arguments, prog_name="boundkit")
    except SystemExit as stop:
        if isinstance(stop.__context__, BrokenPipeError):
            raise stop.__context__ from None  # typer exits with 1, which would read as "refuted"
        sys.stdout.flush()
        raise


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every terminal has ε or a user's labels
    try:
        _run(arguments)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes once more at exit
        sys.exit(Exit.CLOSED_PIPE)
    except InputError as error:
        print(f"boundkit: {plain(str(error))}", file=sys.stderr)
        sys.exit(Exit.BAD_INPUT)
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        print(f"boundkit: {plain(where)}{error.strerror or error}", file=sys.stderr)
        sys.exit(Exit.BAD_INPUT)
    except MemoryError:
        print("boundkit: the input needs more memory than there is", file=sys.stderr)
        sys.exit(Exit.BAD_INPUT)
    except Exception:
        sys.excepthook(*sys.exc_info())
        print(
            "boundkit: this is a fault of the program; please report it with the lines above", file=sys.stderr
        )
        sys.exit(Exit.FAULT)
