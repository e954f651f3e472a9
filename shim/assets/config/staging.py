"""Putting the mended files in place for the installer, and the user's own back afterwards."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from shim.assets import backups
from shim.assets.config.pending import ASIDE, pending
from shim.base import console, log
from shim.base.errors import ShimError, describe
from shim.base.settings import Settings

if TYPE_CHECKING:
    from shim.assets.config.edits import Edit
    from shim.assets.config.filling import Filling
    from shim.assets.config.review import Review


class Staged(NamedTuple):
    backup: Path | None  # The copy of install-config.yaml, or failing that of the other file consumed.


@contextmanager
def staged(review: "Review", filling: "Filling", settings: Settings) -> Iterator[Staged]:
    """Enter before the installer starts, and leave once it has exited, which matters only with steps."""
    if not review.edits:
        yield Staged(back_up(review, settings))
        return
    from shim.assets.config import originals

    secrets = {steps: value for steps, value in filling.values.items() if value is not None}
    if len(secrets) < len(filling.values):  # Not even --shim-force can go on without one.
        raise ShimError("the installer was not started, since the config refers to a secret that is missing.")
    replacements = [
        originals.Replacement(edit.document.path, edit.content(secrets), bool(edit.references))
        for edit in review.edits
    ]
    for edit in review.edits:
        ensure_unchanged(edit)
    if pending(review.directory):
        raise ShimError(
            f"{review.directory / ASIDE} belongs to another run.\nLet that run end, then try again."
        )
    backup = back_up(review, settings)
    try:
        try:
            originals.replace(review.directory, replacements)
        except OSError as error:
            raise ShimError(
                f"cannot put the mended config in {review.directory}: {error.strerror}.\n"
                "Nothing was changed. The directory must be writable and have room, for the installer too."
            ) from None
        for step in review.steps:
            console.note(step.summary)
        yield Staged(backup)
    finally:
        _put_back(review.directory, killed=False)


def recover(directory: Path, settings: Settings) -> None:
    """Undo what a killed run left. The caller holds the directory's lock, so that run is over."""
    if not settings.dry_run:
        _put_back(directory, killed=True)


def back_up(review: "Review", settings: Settings) -> Path | None:
    paths = [path for path in review.consumed if os.path.isfile(path) and os.access(path, os.R_OK)]
    if settings.no_backups or not paths:
        return None
    try:
        return backups.keep(review.directory, paths, settings.directories) / paths[0].name
    except OSError as error:
        problem = f"cannot back up {paths[0]} anywhere: {describe(error)}."
        if not settings.force:
            raise ShimError(f"{problem}\nFree some space, or go without a copy: --shim-no-backups.") from None
        console.warn(problem)
        return None


def ensure_unchanged(edit: "Edit") -> None:
    """A download, a question or a keyring's prompt may have come between reading a file and replacing it."""
    if edit.document.path.read_bytes() != edit.document.source.content:
        raise ShimError(f"{edit.document.path} changed while it was being checked.\nRun the command again.")


def _put_back(directory: Path, *, killed: bool) -> None:
    if not pending(directory):
        return
    from shim.assets.config import originals

    try:
        outcomes = originals.put_back(directory)
    except OSError as error:  # The installer's exit status matters more, and the next command tries again.
        console.warn(
            f"cannot put back the files in {directory / ASIDE}: {describe(error)}\n"
            "The config in their place may hold secrets. The next command there will try again."
        )
        return
    for path, restored, secret in outcomes:
        if restored and killed:
            console.note(f"{path}: put back your own file, which an interrupted run had replaced")
        elif restored:
            log.debug(f"put back {path}")
        elif secret:
            console.warn(
                f"{path} was rewritten after its secrets were filled in, so it is left as it is.\n"
                "It may hold them in plain text: keep it out of git. `oi-shim config backups` lists yours."
            )
