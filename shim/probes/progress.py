"""A bar for a probe that takes a while: on stderr, and only if that is a terminal."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def bar(task: str) -> Iterator[Callable[[int], None]]:
    """Yields a function to call after each step, with the number of steps in all."""
    if not os.isatty(2):
        yield lambda total: None
        return
    from rich import progress
    from rich.console import Console

    with progress.Progress(
        f"oi-shim: {task}",
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    ) as display:
        display.console.show_cursor()  # Or Ctrl-C would leave it hidden.
        steps = display.add_task("", total=None)
        yield lambda total: display.update(steps, total=total, advance=1)
