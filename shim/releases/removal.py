"""Taking releases out of the store."""

from pathlib import Path

from shim.base.settings import Settings
from shim.releases import locks, staging, store


def remove(directory: Path, settings: Settings) -> bool:
    """Remove one of the store's directories, unless a running command holds it. A dry run only tells."""
    if settings.dry_run:
        return not held(directory)
    with staging.workspace("removal", settings) as work, staging.changing(settings):
        if not directory.is_dir():
            directory.unlink(missing_ok=True)
            return True
        with locks.if_free(directory / store.IN_USE) as free:
            if free:
                directory.rename(work / "removed")  # Out of sight at once, however long deleting takes.
            return free


def held(directory: Path) -> bool:
    if not (directory / store.IN_USE).exists():
        return False
    with locks.if_free(directory / store.IN_USE) as free:
        return not free
