"""What the shim remembers about a run. Nothing here may fail the run."""

import os

from shim.assets import record
from shim.assets.record import Record
from shim.base import versions
from shim.base.findings import Finding
from shim.invocation import Invocation
from shim.run.assess import Assessment
from shim.run.post_run import guarded
from shim.run.selection import Choice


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


def remember(
    invocation: Invocation, assessment: Assessment, status: int, causes: tuple[Finding, ...]
) -> None:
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


def keep_watch(invocation: Invocation, assessment: Assessment) -> bool:
    """Called each second beside the installer, until it answers False.

    A cancelled CI job is killed with no warning, so metadata.json is copied as soon as it is there.
    """
    if not invocation.traits.boots or invocation.traits.method:
        return False
    if not os.path.exists(invocation.directory / record.METADATA):
        return True
    with guarded("keep a copy of metadata.json"):
        record.keep_metadata(invocation.directory, assessment.facts.settings)
    return False


def _was_mended(assessment: Assessment) -> bool:
    """An installer that needed borrowed parts has not shown that its own are good."""
    return any(each.needed and each.faulty for each in assessment.running.components)
