"""Kernel locks, which end with their holder however it dies."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from shim.base import console


@contextmanager
def exclusive(path: Path, waiting: str | None = None) -> Iterator[None]:
    """Take the lock, saying `waiting` if that means a wait."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with path.open("ab") as file:
        if not _take(file.fileno()):
            if waiting:
                console.note(waiting)
            fcntl.flock(file, fcntl.LOCK_EX)
        yield


@contextmanager
def if_free(path: Path) -> Iterator[bool]:
    """Take the lock if nobody has it, and tell which."""
    with path.open("ab") as file:
        yield _take(file.fileno())


def _take(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
