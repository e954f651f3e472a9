"""Where a release is put together, out of sight, and the rename that brings it into the store."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from shim.base.errors import ShimError, describe
from shim.base.settings import Settings
from shim.releases import locks, store
from shim.releases.builds import Release

PART = ".part"  # The ending of a download that can be resumed.


def root(settings: Settings) -> Path:
    """Beside the store, so that both are on one file system."""
    return settings.directories.data / "incoming"


@contextmanager
def workspace(name: str, settings: Settings) -> Iterator[Path]:
    """A new directory, under the lock for `name`. Its parent keeps partial downloads between runs."""
    home = root(settings) / name
    try:
        with locks.exclusive(
            home.with_name(f"{name}.lock"), f"waiting for another oi-shim to finish with {name}"
        ):
            _clear(home)
            home.mkdir(mode=0o700, exist_ok=True)
            try:
                # A name of its own: an oc that outlived a killed run may still be writing to the last.
                yield Path(tempfile.mkdtemp(dir=home))
            finally:
                _clear(home)
    except OSError as error:
        raise ShimError(
            f"cannot store {name} under {settings.directories.data}: {describe(error)}.\n"
            "Make room or mend the permissions there, or point OI_SHIM_HOME elsewhere."
        ) from None


def admit(draft: Release, work: Path, settings: Settings) -> Release:
    """Move a verified installer into the store. If its content is there already, only the record changes."""
    entry, place = work / "entry", store.place(draft.version, draft.digest, settings)
    entry.mkdir()
    staged = draft._replace(path=draft.path.replace(entry / store.PROGRAM))
    staged.path.chmod(0o555)
    with staged.path.open("rb") as file:
        os.fsync(file.fileno())
    (entry / store.IN_USE).touch()
    store.describe(staged)
    release = draft._replace(path=place / store.PROGRAM)
    with changing(settings):
        if known := store.read(place):
            origin = known.origin if draft.origin == "registry" else draft.origin
            pulled_as = tuple(dict.fromkeys((*known.pulled_as, *draft.pulled_as)))
            guessed = draft.origin == "import" and known.origin != "import"
            build = known.build if guessed else draft.build
            release = release._replace(build=build, origin=origin, pulled_as=pulled_as)
            store.describe(release)
        else:
            place.parent.mkdir(parents=True, exist_ok=True)
            if os.path.lexists(place):
                place.rename(work / "damaged")
            entry.rename(place)
    return release


@contextmanager
def changing(settings: Settings) -> Iterator[None]:
    """Held, briefly, by whoever adds to the store or takes from it."""
    with locks.exclusive(root(settings) / ".store"):
        yield


def abandon(settings: Settings) -> int:
    """Delete what interrupted runs left, partial downloads included. Gives the bytes freed."""
    freed = 0
    for lock in root(settings).glob("*.lock"):
        home = lock.with_suffix("")
        with locks.if_free(lock) as free:
            if free and home.is_dir():
                freed += sum(path.lstat().st_size for path in home.rglob("*") if path.is_file())
                if not settings.dry_run:
                    shutil.rmtree(home)
    return freed


def _clear(home: Path) -> None:
    """Delete all but partial downloads. What will not go does no harm, and `prune` tries again."""
    with suppress(OSError):
        for path in home.iterdir():
            if path.is_dir():
                shutil.rmtree(path, ignore_errors=True)
            elif path.suffix != PART or not path.stat().st_size:
                path.unlink()
        home.rmdir()
