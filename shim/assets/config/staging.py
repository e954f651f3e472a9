"""Putting the mended files in place for the installer, and the user's own back afterwards."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from shim.assets.config.review import Review
from shim.settings import Settings


@dataclass(frozen=True)
class Staged:
    backup: Path | None


@contextmanager
def staged(review: Review, settings: Settings) -> Iterator[Staged]:
    yield Staged(None)


def recover(directory: Path, settings: Settings) -> None:
    """Undo what a killed run left. The caller holds the directory's lock."""
