"""What the shim remembers about a run, and says about one that failed. Nothing here may fail the run."""

import importlib
import os
import shlex
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from shim.assets import record
from shim.assets.record import Record
from shim.base import console, versions
from shim.invocation import Invocation
from shim.run.assess import Assessment
from shim.run.selection import Choice

LOG = ".openshift_install.log"
_NEEDED_AFTERWARDS = (
    "shim.base.own_files",
    "shim.failures.explain",
    "shim.launch.keeper",
    "shim.releases.known_good",
    "hashlib",
    "resource",
    "shutil",
    "traceback",
)


def record_maker(invocation: Invocation, choice: Choice, assessment: Assessment) -> None:
    """Done before the installer starts, so that the record is there even if the shim is killed."""
    settings = assessment.facts.settings
    directory, made = invocation.directory, choice.record
    if invocation.command == "destroy cluster" and not made:
        with guarded("find the record of this directory"):
            record.reclaim(directory, settings)
    if not (made or invocation.traits.creates):
        return
    if any(finding.id == "other-installer" for finding in assessment.findings):
        return
    installer = assessment.facts.installer
    assert installer
    begun = os.path.exists(directory / record.STATE)
    sources = {str(repair.source) for repair in assessment.repairs if repair.source}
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
        substituted=any(each.action == "substitute" for each in assessment.repairs)
        or bool(made and made.substituted),
    )
    with guarded("record which installer made this directory"):
        if entry != made:
            record.save(entry, directory, settings)
        record.keep_metadata(directory, settings)


def remember(invocation: Invocation, assessment: Assessment, status: int) -> None:
    settings = assessment.facts.settings
    directory, installer = invocation.directory, assessment.running.installer
    with guarded("update the record of this directory"):
        record.keep_metadata(directory, settings)
        destroyed = invocation.command == "destroy cluster" and status == 0
        nothing_made = invocation.traits.creates and not (directory / record.METADATA).exists()
        if (destroyed or nothing_made) and not (directory / record.STATE).exists():
            record.forget(directory, settings)
    version = versions.parse(installer.stamps.version or "")
    if invocation.command == "create cluster" and status == 0 and version and not _was_mended(assessment):
        with guarded(f"remember that {version} works here"):
            from shim.releases import known_good

            known_good.completed(installer.path, version, assessment.running.host.platform, settings)


def load_what_follows() -> None:
    """The shim may be upgraded or removed during an install, so nothing is left to import later."""
    for name in _NEEDED_AFTERWARDS:
        with suppress(Exception):
            importlib.import_module(name)


def log_size(directory: Path) -> int:
    return os.path.getsize(directory / LOG) if os.path.isfile(directory / LOG) else 0


def explain_failure(invocation: Invocation, assessment: Assessment, start: int, backup: Path | None) -> None:
    """`start`: how long the installer's log was before this run."""
    directory, log = invocation.directory, invocation.directory / LOG
    where = shlex.quote(str(directory))
    with guarded("read the installer's log"):
        from shim.failures import explain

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


def _was_mended(assessment: Assessment) -> bool:
    """An installer that needed borrowed parts has not shown that its own are good."""
    return any(each.needed and each.faulty for each in assessment.running.components)


@contextmanager
def guarded(what: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        console.cannot(what, error)
