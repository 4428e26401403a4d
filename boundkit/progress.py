"""Progress bars for long work. They go to standard error, and only when that is a terminal or a notebook."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

lazy from rich.console import Console
lazy from rich.markup import escape
lazy from rich.progress import Progress

QUIET_SECONDS = 1.0
_display = threading.Lock()


@contextmanager
def progress(description: str, total: float | None = None) -> Iterator[Callable[..., None]]:
    """Yield `advance(steps=1)`. The bar appears after a second of work; inner bars stay silent."""
    if not _display.acquire(blocking=False):
        yield lambda steps=1: None
        return
    done = 0.0
    finished = threading.Event()

    def advance(steps: float = 1) -> None:
        nonlocal done
        done += steps

    def draw() -> None:
        if finished.wait(QUIET_SECONDS):
            return
        console = Console(stderr=True)
        if not (console.is_terminal or console.is_jupyter):
            return
        with Progress(console=console, transient=True, redirect_stdout=False, auto_refresh=False) as bar:
            task = bar.add_task(escape(description), total=total)
            while not finished.wait(0.1):
                bar.update(task, completed=done, refresh=True)

    painter = threading.Thread(target=draw, daemon=True)
    try:
        painter.start()
        yield advance
    finally:
        finished.set()
        _display.release()
        painter.join()


def track[T](items: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    """Iterate over `items` under a progress bar."""
    with progress(description, total) as advance:
        for item in items:
            yield item
            advance()
