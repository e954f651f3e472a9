"""One writer at a time in an asset directory."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def try_lock(directory: Path) -> Iterator[bool]:
    """Yields False if another run is at work there.

    The lock is on the directory itself, so nothing is written. The installer inherits it, and so
    keeps it if the shim is killed.
    """
    try:
        opened = os.open(directory, os.O_RDONLY | os.O_DIRECTORY)
    except OSError:
        opened = None
    if opened is None:
        yield True
        return
    descriptor = fcntl.fcntl(opened, fcntl.F_DUPFD, 10)  # Inheritable, and clear of the standard streams.
    os.close(opened)
    try:
        yield _acquire(descriptor)
    finally:
        # Closing alone would leave the lock with any daemon that the installer started.
        with suppress(OSError):
            fcntl.flock(descriptor, fcntl.LOCK_UN)
        os.close(descriptor)


def _acquire(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    except OSError:
        pass  # A file system without locks is no reason to stop an install.
    return True
