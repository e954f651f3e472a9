"""The first look at a file that is offered as the installer. Every command takes it, so it is cheap."""

import os
import stat
from pathlib import Path

from shim.base.errors import CannotRun, NotFound
from shim.executables import headers
from shim.executables.program import Damaged, ProgramImage

_AGAIN = "Download or build it again."


def images(path: Path, *, linkage: bool) -> tuple[ProgramImage, ...]:
    """The programs in the file: none for a script. Raises for what is neither."""
    try:
        status = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        raise NotFound(f"the installer {path} does not exist") from None
    if stat.S_ISDIR(status.st_mode):
        raise CannotRun(f"the installer {path} is a directory. Name the openshift-install file itself.")
    if not stat.S_ISREG(status.st_mode):
        raise CannotRun(f"the installer {path} is not a regular file")
    if not status.st_size:
        raise CannotRun(f"the installer {path} is empty. {_AGAIN}")
    try:
        with path.open("rb", buffering=0) as file:
            start = file.read(512)
            found = headers.images(
                lambda at, n: os.pread(file.fileno(), n, at), status.st_size, linkage=linkage
            )
    except PermissionError:
        return ()  # Mode 0711: it can be run but not read.
    except Damaged as error:
        raise CannotRun(f"the installer {path} is damaged: {error}. {_AGAIN}") from None
    if start.startswith((b"\x1f\x8b", b"PK\x03\x04")) or start[257:262] == b"ustar":
        from shim.base.quoting import quoted

        raise CannotRun(
            f"the installer {path} is an archive, not a program.\n"
            f"Unpack it first, or run: oi-shim releases import {quoted(path)}"
        )
    if start.lstrip().startswith(b"<"):
        raise CannotRun(f"the installer {path} is a web page, not a program. {_AGAIN}")
    if not found and not start.startswith(b"#!") and b"\0" in start:
        raise CannotRun(f"the installer {path} is not a program for Linux or macOS. {_AGAIN}")
    return found


def require_executable(path: Path) -> None:
    if os.access(path, os.X_OK):
        return
    import shlex

    from shim import host

    if path.stat().st_mode & 0o111 and host.is_noexec(path):
        raise CannotRun(f"the installer {path} is on a file system mounted noexec. Move it elsewhere.")
    raise CannotRun(f"the installer {path} is not executable. Run: chmod +x {shlex.quote(str(path))}")
