"""What the shim remembers about a run, and says about one that failed. Nothing here may fail the run."""

import os
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from shim import console
from shim.assets import record
from shim.assets.record import Record
from shim.errors import describe
from shim.invocation import Invocation
from shim.preflight import Preflight
from shim.releases import versions
from shim.selection import Choice
from shim.settings import Settings

LOG = ".openshift_install.log"


def record_maker(invocation: Invocation, choice: Choice, preflight: Preflight, settings: Settings) -> None:
    """Done before the installer starts, so that the record is there even if the shim is killed."""
    directory, made = invocation.directory, choice.record
    if invocation.command == "destroy cluster" and not made:
        with _as_warning("find the record of this directory"):
            record.reclaim(directory, settings)
    if not (made or invocation.creates):
        return
    if any(finding.id == "other-installer" for finding in preflight.findings):
        return
    installer = preflight.chosen.installer
    begun = os.path.exists(directory / record.STATE)
    sources = {str(repair.source) for repair in preflight.repairs if repair.source}
    entry = Record(
        id=(begun and record.id_in(directory)) or os.urandom(16).hex(),
        directory=os.path.realpath(directory),
        # Not the link: that is what a package manager moves to the next release.
        installer=os.path.realpath(installer.path) if installer.programs else str(installer.path),
        identity=record.identity(installer.path) or "",
        version=installer.stamps.version,
        image=installer.stamps.image,
        stored=choice.stored,
        asked=settings.installer or (made.asked if made else None),
        borrowed=tuple(sorted(sources.union(made.borrowed if made else ()))),
        substituted=any(each.action == "substitute" for each in preflight.repairs)
        or bool(made and made.substituted),
    )
    with _as_warning("record which installer made this directory"):
        if entry != made:
            record.save(entry, directory, settings)
        record.keep_metadata(directory, settings)


def remember(invocation: Invocation, preflight: Preflight, status: int, settings: Settings) -> None:
    directory, installer = invocation.directory, preflight.running.installer
    with _as_warning("update the record of this directory"):
        record.keep_metadata(directory, settings)
        destroyed = invocation.command == "destroy cluster" and status == 0
        nothing_made = invocation.creates and not (directory / record.METADATA).exists()
        if (destroyed or nothing_made) and not (directory / record.STATE).exists():
            record.forget(directory, settings)
    version = versions.parse(installer.stamps.version or "")
    if invocation.command == "create cluster" and status == 0 and version and not _was_mended(preflight):
        from shim.releases import ledger

        ledger.completed(installer.path, version, preflight.running.host.platform, settings)


def log_size(directory: Path) -> int:
    return os.path.getsize(directory / LOG) if os.path.isfile(directory / LOG) else 0


def explain_failure(invocation: Invocation, start: int, backup: Path | None) -> None:
    """`start`: how long the installer's log was before this run."""
    from shim.launch import explain

    directory, log = invocation.directory, invocation.directory / LOG
    where = shlex.quote(str(directory))
    with _as_warning("read the installer's log"):
        if log_size(directory) != start:
            for cause in explain.causes(log, start):
                console.note(f"likely cause: {cause.message}\n{cause.fix}")
            if invocation.command == "create cluster" and explain.may_have_left_resources(log, start):
                console.note(
                    "cloud resources may have been left running, and may cost money.\n"
                    f"To remove them, run: oi-shim destroy cluster --dir {where}"
                )
    if backup and not os.path.lexists(directory / "install-config.yaml"):
        console.note(f"the install-config.yaml that the installer consumed is kept at {backup}")


def _was_mended(preflight: Preflight) -> bool:
    """An installer that needed borrowed parts has not shown that its own are good."""
    return any(each.needed and each.faulty for each in preflight.running.components)


@contextmanager
def _as_warning(what: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        console.warn(f"cannot {what}: {describe(error)}")
