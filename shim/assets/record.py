"""Which installer made an asset directory.

The directory holds only an opaque id, so that it may be renamed and yet can never name a program.
"""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from shim.base.settings import Settings

STATE = ".openshift_install_state.json"
METADATA = "metadata.json"
ID_FILE = ".oi-shim-id"
_FORMAT = 1


class Record(NamedTuple):
    id: str
    directory: str  # Where it was last seen.
    installer: str
    identity: str  # Of that file, to notice that it has been replaced.
    version: str | None
    image: str | None
    stored: bool  # Whether the installer came from the shim's store.
    asked: str | None = None  # The name by which an option or a variable chose it.
    borrowed: tuple[str, ...] = ()  # The other installers that its repairs drew on.
    substituted: bool = False  # Consent was given for this cluster, and is not asked again.


def identity(path: Path) -> str | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return f"{status.st_size} {status.st_mtime_ns}"


def id_in(directory: Path) -> str | None:
    if not os.path.isfile(directory / ID_FILE):
        return None
    try:
        with (directory / ID_FILE).open("rb") as file:
            text = file.read(64).strip()
    except OSError:
        return None
    return text.decode() if len(text) == 32 and not text.strip(b"0123456789abcdef") else None


def find(directory: Path, settings: Settings) -> Record | None:
    """The id counts only beside the installer's state, so an emptied directory starts afresh."""
    id = id_in(directory) if os.path.exists(directory / STATE) else None
    if id is None or not os.path.exists(path := _path(id, settings)):
        return None
    record = _read(path)
    if record is None:
        from shim.base import console

        console.warn(f"{path}, the record of which installer made {directory}, is damaged and is ignored")
    return record


def save(record: Record, directory: Path, settings: Settings) -> None:
    from shim.base import atomic, json_files

    json_files.write(_path(record.id, settings), _FORMAT, record._asdict())
    if id_in(directory) != record.id:
        for draft in atomic.drafts(directory / ID_FILE):
            draft.unlink()
        atomic.write(directory / ID_FILE, f"{record.id}\n".encode(), mode=0o644)


def forget(directory: Path, settings: Settings) -> None:
    """For a directory that no longer has, or never got, a cluster. A copy of its metadata goes too."""
    if id := id_in(directory):
        _path(id, settings).unlink(missing_ok=True)
        _metadata(id, settings).unlink(missing_ok=True)
        (directory / ID_FILE).unlink()


def keep_metadata(directory: Path, settings: Settings) -> None:
    """`destroy cluster` cannot do without metadata.json. Some clouds put a password in it."""
    from shim.base import atomic

    id, source = id_in(directory), directory / METADATA
    if id and _path(id, settings).exists() and source.is_file() and 0 < source.stat().st_size < 1 << 20:
        copy, content = _metadata(id, settings), source.read_bytes()
        if not copy.exists() or copy.read_bytes() != content:
            atomic.write(copy, content)


def metadata_copies(directory: Path, settings: Settings) -> list[Path]:
    """Copies of metadata.json from this directory, or else from any at this path, newest first."""
    if (id := id_in(directory)) and os.path.exists(_metadata(id, settings)):
        return [_metadata(id, settings)]
    here = (record for record in _all(settings) if record.directory == os.path.realpath(directory))
    copies = filter(os.path.exists, (_metadata(record.id, settings) for record in here))
    return sorted(copies, key=os.path.getmtime, reverse=True)


def reclaim(directory: Path, settings: Settings) -> None:
    """Where metadata.json was restored from a copy, restore the id too, so that `forget` finds both."""
    from shim.base import atomic

    if id_in(directory) is None and (directory / METADATA).is_file():
        for copy in metadata_copies(directory, settings):
            if copy.read_bytes() == (directory / METADATA).read_bytes():
                atomic.write(directory / ID_FILE, f"{copy.name[:32]}\n".encode(), mode=0o644)
                break


def installers_in_use(settings: Settings) -> set[Path]:
    """A directory that is not where it was may have been moved, so its record still counts."""
    return {
        Path(path)
        for record in _all(settings)
        if id_in(Path(record.directory)) != record.id or os.path.exists(Path(record.directory, STATE))
        for path in (record.installer, *record.borrowed)
    }


def _all(settings: Settings) -> Iterator[Record]:
    return filter(None, map(_read, (settings.directories.state / "records").glob("?" * 32 + ".json")))


def _read(path: Path) -> Record | None:
    from shim.base import json_files

    match json_files.read(path, _FORMAT):
        case {
            "directory": str(directory),
            "installer": str(installer),
            "identity": str(identity),
            "version": str() | None as version,
            "image": str() | None as image,
            "stored": bool(stored),
            "asked": str() | None as asked,
            "borrowed": list(borrowed),
            "substituted": bool(substituted),
        } if os.path.isabs(installer):
            paths = tuple(map(str, borrowed))
            return Record(
                path.stem, directory, installer, identity, version, image, stored, asked, paths, substituted
            )
    return None


def _path(id: str, settings: Settings) -> Path:
    return settings.directories.state / "records" / f"{id}.json"


def _metadata(id: str, settings: Settings) -> Path:
    return _path(id, settings).with_suffix(f".{METADATA}")
