"""One writer at a time in an asset directory.

The lock is a record lock on a file of the shim's own, so that the user may `flock` the directory. Such a lock
survives `exec` and is not passed on by `fork`: the installer holds its share if the shim is killed, and
an `etcd` that the installer leaves behind holds nothing.
"""

import fcntl
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

NAME = ".oi-shim-lock"
_SHIM_BYTE, _INSTALLER_BYTE = 0, 1
_SAFELY = os.O_NOFOLLOW | os.O_NONBLOCK  # The directory may be a stranger's.
_MOST_ATTEMPTS = 5


class Claim(NamedTuple):
    holder: str | None = None  # Who has the directory, if the claim was refused.
    descriptor: int | None = None  # None also where nothing can be written.

    def share(self, command: str) -> None:
        """Called in the process that is about to become the installer."""
        if self.descriptor is not None:
            _sign(self.descriptor, f"openshift-install {command}")
            with suppress(OSError):
                fcntl.lockf(self.descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, _INSTALLER_BYTE)


@contextmanager
def claimed(directory: Path, command: str) -> Iterator[Claim]:
    path = directory / NAME
    claim = _claim(path, command)
    try:
        yield claim
    finally:
        if claim.descriptor is not None:
            with suppress(OSError):
                if _is_file_at(claim.descriptor, path):
                    path.unlink()
            os.close(claim.descriptor)


def holder(directory: Path) -> str | None:
    """Who is at work there. This only looks, and must not be called with the directory claimed."""
    try:
        descriptor = os.open(directory / NAME, os.O_RDONLY | _SAFELY)
    except OSError:
        return None
    try:
        os.lockf(descriptor, os.F_TEST, 2)
        return None
    except (BlockingIOError, PermissionError):
        return _living_signer(descriptor) or "another oi-shim"
    except OSError:
        return _living_signer(descriptor)
    finally:
        os.close(descriptor)


def _claim(path: Path, command: str) -> Claim:
    for _ in range(_MOST_ATTEMPTS):
        descriptor = _open(path)
        if descriptor is None:
            if other := holder(path.parent):
                return Claim(other)
            try:
                path.unlink()  # Another user's leftover, or no lock file at all.
            except OSError:
                break  # The installer will not be able to write there either, and will say so.
            continue
        if other := _lock(descriptor):
            os.close(descriptor)
            return Claim(other)
        if _is_file_at(descriptor, path):
            with suppress(OSError):
                os.ftruncate(descriptor, 0)
            _sign(descriptor, f"oi-shim {command}")
            return Claim(descriptor=descriptor)
        os.close(descriptor)  # Its last holder has just removed it.
    return Claim()


def _open(path: Path) -> int | None:
    try:
        opened = os.open(path, os.O_RDWR | os.O_CREAT | os.O_APPEND | _SAFELY, 0o644)
    except OSError:
        return None
    try:
        status = os.fstat(opened)
        if not stat.S_ISREG(status.st_mode) or status.st_nlink > 1:
            return None
        return fcntl.fcntl(opened, fcntl.F_DUPFD, 10)  # Inheritable, and clear of the user's own numbers.
    finally:
        os.close(opened)


def _lock(descriptor: int) -> str | None:
    """Take the shim's byte if both are free. Otherwise say who has one."""
    try:
        fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB, 2, _SHIM_BYTE)
        fcntl.lockf(descriptor, fcntl.LOCK_UN, 1, _INSTALLER_BYTE)
    except (BlockingIOError, PermissionError):
        return _living_signer(descriptor) or "another oi-shim"
    except OSError:  # A file system without locks. The signatures are all there is to go by.
        return _living_signer(descriptor)
    return None


def _is_file_at(descriptor: int, path: Path) -> bool:
    try:
        return os.path.samestat(os.fstat(descriptor), path.lstat())
    except FileNotFoundError:
        return False


def _sign(descriptor: int, command: str) -> None:
    with suppress(OSError):
        os.write(descriptor, os.fsencode(f"{os.getpid()} {os.uname().nodename} {command}\n"))


def _living_signer(descriptor: int) -> str | None:
    """The last process to sign that has not ended. One on another machine is taken to be running."""
    try:
        signatures = os.fsdecode(os.pread(descriptor, 1024, 0)).splitlines()
    except OSError:
        return None
    for signature in reversed(signatures):
        match signature.split(" ", 2):
            case [pid, machine, command] if pid.isascii() and pid.isdigit() and len(pid) < 10:
                if machine != os.uname().nodename:
                    return f"`{command}` (process {pid} on {machine})"
                if _is_running(int(pid)):
                    return f"`{command}` (process {pid})"
    return None


def _is_running(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    except PermissionError:
        pass
    try:  # In a container with no init, a killed orphan stays a zombie.
        return Path(f"/proc/{pid}/stat").read_bytes().rpartition(b") ")[2][:1] != b"Z"
    except OSError:
        return True
