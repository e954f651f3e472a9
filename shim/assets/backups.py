"""Copies of the configs that the installer consumes, kept outside the asset directory.

A backup is a folder named for when it was made and, by a checksum, for which directory. Pruning needs only
those names, so the cost of a run does not grow with what the backups hold.
"""

import os
import re
import time
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from shim.base import atomic, console, json_files, log
from shim.base.directories import Directories

KEPT_PER_DIRECTORY = 20
KEPT_DAYS = 365

_FORMAT = 1
_ABOUT = ".backup.json"
_UNFINISHED = ".part"
_DAY = 24 * 60 * 60


class Backup(NamedTuple):
    folder: Path
    directory: Path  # The asset directory that it came from.
    files: tuple[str, ...]

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def saved(self) -> str:
        return re.sub(r"(....)(..)(..)T(..)(..)(..).*", r"\1-\2-\3T\4:\5:\6Z", self.id)


def keep(directory: Path, paths: Sequence[Path], directories: Directories) -> Path:
    """Copy the files, and return the folder that holds them."""
    directory = Path(os.path.realpath(directory))
    contents = {path.name: path.read_bytes() for path in paths}
    try:
        return _keep_in(_root(directories), directory, contents)
    except OSError as error:
        import tempfile

        folder = Path(tempfile.mkdtemp(prefix="oi-shim-backup-"))
        _fill(folder, directory, contents)
        console.cannot("keep a backup in the shim's home", error)
        console.note(f"the backup is in {folder} instead, where `oi-shim config restore` does not look")
        return folder


def listed(directories: Directories, directory: Path | None = None) -> list[Backup]:
    """Newest first."""
    root = _root(directories)
    backups = (_read(root / name) for name in _names(root) if not name.endswith(_UNFINISHED))
    wanted = directory and Path(os.path.realpath(directory))
    return [backup for backup in backups if backup and wanted in (None, backup.directory)]


def _root(directories: Directories) -> Path:
    return directories.data / "backups"


def _keep_in(root: Path, directory: Path, contents: dict[str, bytes]) -> Path:
    root.mkdir(mode=0o700, parents=True, exist_ok=True)
    now, tag = time.time(), f"{zlib.crc32(os.fsencode(directory)):08x}"
    names = _names(root)
    same_place = [name for name in names if name.endswith(tag)]
    # A day of retries must not push the older configs out.
    if (
        same_place
        and same_place[0][:8] == _stamp(now)[:8]
        and _holds(root / same_place[0], directory, contents)
    ):
        return root / same_place[0]
    folder = root / f"{_stamp(now)}-{tag}"
    draft = folder.with_name(folder.name + _UNFINISHED)
    draft.mkdir(mode=0o700)
    _fill(draft, directory, contents)
    draft.rename(folder)
    oldest, abandoned = _stamp(now - KEPT_DAYS * _DAY), _stamp(now - _DAY)
    expired = [name for name in names if name < (abandoned if name.endswith(_UNFINISHED) else oldest)]
    for name in {*expired, *same_place[KEPT_PER_DIRECTORY - 1 :]}:
        _remove(root / name)
    log.debug(f"backed up {', '.join(contents)} in {folder}")
    return folder


def _fill(folder: Path, directory: Path, contents: dict[str, bytes]) -> None:
    try:
        for name, content in contents.items():
            atomic.write(folder / name, content)
        json_files.write(folder / _ABOUT, _FORMAT, {"directory": str(directory), "files": list(contents)})
    except BaseException:
        _remove(folder)
        raise


def _remove(folder: Path) -> None:
    import shutil

    shutil.rmtree(folder, ignore_errors=True)  # Another run may be pruning too.


def _stamp(moment: float) -> str:
    return time.strftime("%Y%m%dT%H%M%S", time.gmtime(moment)) + f".{int(moment % 1 * 1e6):06}"


def _names(root: Path) -> list[str]:
    try:
        names = os.listdir(root)
    except (FileNotFoundError, NotADirectoryError):
        return []
    return sorted(
        (name for name in names if re.fullmatch(r"\d{8}T\d{6}\.\d{6}-\w{8}(\.part)?", name)), reverse=True
    )


def _read(folder: Path) -> Backup | None:
    match json_files.read(folder / _ABOUT, _FORMAT):
        case {"directory": str(directory), "files": list(files)} if files:
            present = os.listdir(folder)
            if all(name in present for name in files):
                return Backup(folder, Path(directory), tuple(files))
    console.warn(f"{folder} is damaged or from another version of oi-shim. Its files can be copied by hand.")
    return None


def _holds(folder: Path, directory: Path, contents: dict[str, bytes]) -> bool:
    about = json_files.read(folder / _ABOUT, _FORMAT) or {}
    if (about.get("directory"), about.get("files")) != (str(directory), list(contents)):
        return False
    return all(
        (folder / name).is_file() and (folder / name).read_bytes() == contents[name] for name in contents
    )
