"""Finding other programs on PATH."""

import os
from collections.abc import Iterator


def on_path(name: str) -> Iterator[str]:
    """Every executable of that name, in order.

    Relative entries are passed over, as Go passes them over: they would let the working directory
    choose what runs.
    """
    for directory in os.get_exec_path():
        path = os.path.join(directory, name)
        if os.path.isabs(directory) and os.path.isfile(path) and os.access(path, os.X_OK):
            yield path


def find(name: str) -> str | None:
    return next(on_path(name), None)
