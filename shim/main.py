"""The entry point: the journey of a command, and the one place where a failure becomes a message.

The shim stands in front of every call of the installer, so each stage imports what only it needs.
"""

# ruff: noqa: E402
import gc

gc.set_threshold(100_000)  # At the default of 700, collecting during imports takes a tenth of a start.

import os
import sys
from typing import NoReturn

from shim import console, log, selection, settings
from shim.errors import CannotRun, Interrupted, NotFetched, ShimError, UsageError, describe
from shim.installer import file
from shim.invocation import Invocation, parse
from shim.launch import process
from shim.settings import Settings
from shim.wrappers import is_nested


def main() -> NoReturn:
    own = False
    try:
        invocation = parse(sys.argv)
        own = invocation.own
        chosen = settings.load(invocation.options, os.environ)
        log.configure(None if chosen.dry_run else chosen.directories.log, verbose=chosen.verbose)
        status = _own_command(invocation, chosen) if own else _installer_command(invocation, chosen)
    except ShimError as error:
        console.error(str(error))
        status = error.status if not own else 2 if isinstance(error, UsageError) else 1
    except OSError as error:
        console.error(describe(error))
        status = 1 if own else ShimError.status
    except KeyboardInterrupt:
        status = -2  # SIGINT
    except Interrupted as interruption:
        status = -interruption.signal
    except Exception as error:
        console.error(f"{describe(error)}\n--shim-off runs the installer without the shim's checks.")
        status = 1 if own else ShimError.status
    process.end(status)


def _installer_command(invocation: Invocation, settings: Settings) -> int:
    untouched = settings.off or is_nested()
    if not (untouched or settings.dry_run):
        _recover(invocation, settings)
    try:
        choice = selection.select(invocation, settings, fetch=not settings.dry_run)
    except NotFetched as error:
        if settings.offline:
            raise
        console.note(f"dry run: {error}; it would be fetched, inspected and run")
        return 0

    if untouched or not (invocation.uses_assets or settings.dry_run):
        file.images(choice.path, linkage=False)  # A truncated binary would start, and then crash.
        if settings.dry_run:
            console.note(f"dry run: would run {choice.path}")
            return 0
        try:
            process.become(process.Launch(choice.path, (choice.name, *invocation.arguments)))
        except CannotRun:
            if untouched:  # Otherwise a plan can say why, and perhaps mend it.
                file.require_executable(choice.path)
                raise

    from shim import delegation, host, preflight

    examiner = preflight.Examiner(invocation, settings, host.detect())
    return delegation.describe(examiner, choice) if settings.dry_run else delegation.run(examiner, choice)


def _own_command(invocation: Invocation, settings: Settings) -> int:
    from shim import commands

    return commands.run(invocation, settings)


def _recover(invocation: Invocation, settings: Settings) -> None:
    """Put back the user's config if a killed run left the shim's there, once that run's installer is gone."""
    if not (invocation.uses_assets or os.path.lexists(invocation.directory / "install-config.yaml")):
        return
    from shim.assets.config.pending import pending

    if pending(invocation.directory):
        from shim.assets import lock
        from shim.assets.config import staging

        with lock.try_lock(invocation.directory) as alone:
            if alone:
                staging.recover(invocation.directory, settings)
