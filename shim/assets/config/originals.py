"""Where the user's files wait while edited ones stand in for them.

It is a private folder in the asset directory, so a file comes back by a rename, still the same link or
inode, and a killed run can be undone with no home to consult. Its journal is written before anything moves.
"""

import hashlib
import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from shim.assets.config.knowledge import MANIFEST_FOLDERS, SUFFIXES
from shim.assets.config.pending import ASIDE
from shim.base import atomic, console, json_files

_FORMAT = 1
_JOURNAL = "journal.json"


class Replacement(NamedTuple):
    path: Path
    content: bytes
    secret: bool


class Outcome(NamedTuple):
    path: Path
    restored: bool  # Otherwise it was changed since, and is left as it is.
    secret: bool


def replace(directory: Path, replacements: list[Replacement]) -> None:
    """After any failure here, `put_back` undoes as much as was done."""
    folder = directory / ASIDE
    folder.mkdir(mode=0o700)
    entries = []
    for number, (path, content, secret) in enumerate(replacements):
        atomic.write(folder / f"{number}.draft", content)
        name = str(path.relative_to(directory))
        entries.append({"name": name, "sha256": hashlib.sha256(content).hexdigest(), "secret": secret})
    json_files.write(folder / _JOURNAL, _FORMAT, {"files": entries})
    for number, (path, _, _) in enumerate(replacements):
        try:
            os.link(path, folder / f"{number}.original", follow_symlinks=False)
        except OSError:  # No hard links here, or not to another user's file. The name is vacant for a moment.
            path.rename(folder / f"{number}.original")
        (folder / f"{number}.draft").replace(path)


def put_back(directory: Path) -> list[Outcome]:
    """Undo `replace`, however far it got. A file that the installer consumed stays gone."""
    folder = directory / ASIDE
    if folder.is_symlink() or not folder.is_dir():
        folder.unlink(missing_ok=True)
        return []
    outcomes = []
    for number, path, digest, secret in _journal(directory):
        original, unused = folder / f"{number}.original", (folder / f"{number}.draft").exists()
        if not os.path.lexists(original):
            continue
        ours = (not os.path.lexists(path)) if unused else (_digest(path) == digest)
        if ours:
            original.replace(path)
            outcomes.append(Outcome(path, True, secret))
        else:
            if not unused and os.path.lexists(path):
                outcomes.append(Outcome(path, False, secret))
            original.unlink()
    if any(folder.glob("*.original")):
        _rescue(folder)
    else:
        shutil.rmtree(folder)
    return outcomes


def _journal(directory: Path) -> Iterator[tuple[int, Path, str, bool]]:
    """Its sound entries. It lies in the asset directory, so it is not trusted to name a file elsewhere."""
    files = (json_files.read(directory / ASIDE / _JOURNAL, _FORMAT) or {}).get("files")
    for number, entry in enumerate(files if isinstance(files, list) else []):
        match entry:
            case {"name": str(name), "sha256": str(digest), "secret": bool(secret)}:
                parent, base = os.path.split(name)
                if parent in ("", *MANIFEST_FOLDERS) and base.endswith(SUFFIXES) and "\0" not in base:
                    yield number, directory / name, digest, secret


def _digest(path: Path) -> str | None:
    if path.is_symlink() or not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _rescue(folder: Path) -> None:
    for draft in folder.glob("*.draft*"):
        draft.unlink()
    kept = folder.rename(folder.with_name(f"oi-shim-rescued-{os.urandom(4).hex()}"))
    console.warn(
        f"an earlier run set files aside, and its journal is damaged. They are the *.original in {kept}.\n"
        "Compare them with the files now in their place, which may have secrets filled in."
    )
