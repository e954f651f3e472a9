"""Whether the installer can unpack and run its parts where it will put them."""

import os
from collections.abc import Iterator
from pathlib import Path

from shim.findings import Finding, Severity
from shim.installer.contents import Installer, Kind
from shim.installer.needs import Needs

_NO_ROOM = 1 << 20  # Less than the state and the log take.


def asset_directory(directory: Path, installer: Installer, needs: Needs) -> Iterator[Finding]:
    parts = [part for part in installer.parts if part.name in needs.names and part.size]
    status = _file_system(directory)
    if parts and _is_noexec(status):
        message = f"{directory} is on a file system mounted noexec, and the installer runs programs from it"
        severity = Severity.ERROR if needs.certain else Severity.WARNING
        yield Finding("noexec-directory", severity, message, "Use a --dir on another file system.")
    # A provider lies there twice: as its zip, and unpacked by Terraform.
    unpacked = sum(part.unpacked_size + part.size * (part.kind is Kind.PROVIDER) for part in parts)
    needed = max(_NO_ROOM, unpacked if needs.certain else 0)
    if (free := _free(status)) < needed:
        # A compressing file system may hold more than it admits to, but not when it is quite full.
        severity = Severity.ERROR if free < _NO_ROOM // 16 else Severity.WARNING
        message = (
            f"{directory} has {free / 1e6:.1f} MB free, and the installer needs about {needed / 1e6:.0f} MB"
        )
        yield Finding("full-directory", severity, message, "Free some space, or use another --dir.")


def temporary_directory(needs: Needs) -> Iterator[Finding]:
    if not needs.names:
        return
    path = Path(os.environ.get("TMPDIR") or "/tmp")
    fix = "Set TMPDIR to another directory."
    if not os.path.isdir(path):
        yield Finding("missing-tmpdir", Severity.WARNING, f"TMPDIR, {path}, is not a directory", fix)
        return
    status = _file_system(path)
    if "terraform" in needs.names and _is_noexec(status):
        message = f"TMPDIR, {path}, is mounted noexec, and some releases run Terraform's providers from there"
        yield Finding("noexec-tmpdir", Severity.WARNING, message, fix)
    if (free := _free(status)) < _NO_ROOM:
        severity = Severity.ERROR if free == 0 and needs.certain else Severity.WARNING
        yield Finding("full-tmpdir", severity, f"TMPDIR, {path}, has {free / 1e6:.1f} MB free", fix)


def _file_system(path: Path) -> os.statvfs_result:
    path = path.absolute()
    return os.statvfs(next(place for place in (path, *path.parents) if os.path.exists(place)))


def _is_noexec(status: os.statvfs_result) -> bool:
    return bool(status.f_flag & getattr(os, "ST_NOEXEC", 0))  # macOS does not report it.


def _free(status: os.statvfs_result) -> float:
    if not status.f_blocks:
        return float("inf")  # Some FUSE and memory file systems keep no count.
    return (status.f_bavail if os.geteuid() else status.f_bfree) * status.f_frsize
