"""Finding other programs on PATH."""

import os
from collections.abc import Iterator
from pathlib import Path

from shim.base.errors import NotFound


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


def named(text: str) -> Path:
    """The program that the user named. As in a shell, a bare name means PATH."""
    if "/" in text:
        return Path(text).absolute()
    if found := find(text):
        return Path(found)
    if os.path.lexists(text):
        raise NotFound(f"{text} is not on PATH.\nTo use the one in the working directory, write ./{text}")
    raise NotFound(f"{text} does not exist on PATH")
