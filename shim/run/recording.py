"""What the shim remembers about a run. Nothing here may fail the run.

One record is one cluster. A copy of metadata.json is never replaced by another cluster's: that cluster
gets a record of its own, and the first one stays until it is destroyed or forgotten.
"""

import os
from pathlib import Path

from shim.assets import inventory, metadata, ownership, record, state
from shim.assets.history import Stage
from shim.assets.record import Record
from shim.base import console, versions
from shim.base.findings import Finding
from shim.checks.facts import Facts
from shim.invocation import Invocation
from shim.run import entries
from shim.run.assess import Assessment
from shim.run.post_run import guarded
from shim.run.selection import Choice


def record_maker(
    invocation: Invocation, choice: Choice, assessment: Assessment, backup: Path | None = None
) -> None:
    """Done before the installer starts, so that the record is there even if the shim is killed."""
    with guarded("record which installer made this directory"):
        if invocation.traits.creates:
            _begin_creating(assessment, backup)
        elif choice.record:
            _revisit(choice.record, assessment)


def keep_watch(invocation: Invocation, assessment: Assessment) -> bool:
    """Called each second beside the installer, until it answers False.

    A cancelled CI job is killed with no warning, so metadata.json is copied as soon as it is whole.
    """
    if not invocation.traits.boots or invocation.traits.method:
        return False
    with guarded("keep a copy of metadata.json"):
        return not _keep_new_metadata(assessment)
    return False


def remember(
    invocation: Invocation, assessment: Assessment, status: int, causes: tuple[Finding, ...]
) -> None:
    settings, installer = assessment.facts.settings, assessment.running.installer
    with guarded("update the record of this directory"):
        if invocation.command == ownership.DESTROY and status == 0:
            _end_of_destroying(assessment.facts)
        elif invocation.traits.creates:
            _end_of_creating(assessment, status, causes)
        elif made := _own_record(assessment.facts):
            _update(entries.with_outcome(made, invocation.command, status, causes), assessment.facts)
    version = versions.parse(installer.stamps.version or "")
    if invocation.command == entries.CREATE and status == 0 and version and not _was_mended(assessment):
        with guarded(f"remember that {version} works here"):
            from shim.releases import known_good

            known_good.completed(installer.path, version, assessment.running.host.platform, settings)


def _begin_creating(assessment: Assessment, backup: Path | None) -> None:
    facts = assessment.facts
    directory, settings = facts.directory, facts.settings
    made = facts.made
    if made and _continues(made, facts):
        made = _revisit(made, assessment)
        if metadata.kept(made.id, settings):
            return  # Only the metadata.json that this run writes will tell whether it is the same cluster.
        entry = entries.with_config(made, facts)
        if facts.cluster.config:
            entry = entries.with_installer(entry, assessment)
    else:
        _drop_if_spent(facts)
        entry = entries.new(assessment)
    if backup and facts.cluster.config:
        entry = entry._replace(backup=str(backup))
    if facts.command.name == entries.CREATE:
        entry = entry._replace(stage=Stage.INSTALLING)
    record.save(entry, directory, settings)


def _continues(made: Record, facts: Facts) -> bool:
    """Whether a `create` carries on with the recorded cluster, as far as can be told beforehand."""
    if not ownership.belongs(facts.directory, facts.cluster.state.infra_id, made, facts.settings):
        return False
    if facts.cluster.config is None:
        return True
    if metadata.kept(made.id, facts.settings):
        # `rm -r DIR/*` leaves the id and the state, which are hidden. With a config, that is a new cluster.
        return os.path.exists(facts.directory / record.METADATA)
    # An agent-based cluster has no metadata.json, and is known only by its name.
    return made.stage == Stage.PREPARED or made.name in (None, entries.with_config(made, facts).name)


def _revisit(made: Record, assessment: Assessment) -> Record:
    """Follow the directory if it has moved, and the installer if that has. A copy changes nothing."""
    facts = assessment.facts
    directory, settings = facts.directory, facts.settings
    if ownership.is_substitute(directory, made, settings):
        return made
    if not ownership.belongs(directory, facts.cluster.state.infra_id, made, settings):
        if facts.command.name == ownership.DESTROY and _names_recorded_cluster(made, facts):
            console.note(f"{directory} names the same cluster as {made.directory}, so this destroys that one")
        return made
    created = inventory.creation_time(made.id, made, settings)
    entry = made._replace(directory=os.path.realpath(directory), created=inventory.spelt(created))
    if not any(finding.id == "other-installer" for finding in assessment.findings):
        entry = entries.with_installer(entry, assessment)
    _update(entry, facts)
    record.mark(directory, entry.id)
    found = metadata.of_directory(directory)
    is_linked = os.path.islink(directory / record.METADATA)  # To another directory's, perhaps.
    if found and not is_linked and ownership.describes(found, entry, settings):
        metadata.keep(found, entry.id, settings)
    return entry


def _keep_new_metadata(assessment: Assessment) -> bool:
    """Whether this run has written a whole metadata.json. One from an earlier run is not this cluster's."""
    facts = assessment.facts
    directory, settings = facts.directory, facts.settings
    if state.metadata_version(directory) == facts.cluster.state.metadata_version:
        return False
    found = metadata.of_directory(directory)
    if found is None:
        return False
    made = _own_record(facts)
    if made is None or ownership.names_another(found, made.id, settings):
        made = entries.new(assessment)
    made = inventory.with_metadata(made, found)._replace(inherited=None)
    if facts.command.name == entries.CREATE:
        made = made._replace(stage=Stage.INSTALLING)
    _update(made, facts)
    metadata.keep(found, made.id, settings)
    record.mark(directory, made.id)
    return True


def _end_of_creating(assessment: Assessment, status: int, causes: tuple[Finding, ...]) -> None:
    facts = assessment.facts
    directory, settings = facts.directory, facts.settings
    wrote_metadata = _keep_new_metadata(assessment)
    made = _own_record(facts)
    if made is None:
        return
    if not wrote_metadata:
        if metadata.kept(made.id, settings):
            return  # The run never reached the cluster that is recorded.
        if not os.path.exists(directory / record.STATE):
            record.remove(made.id, directory, settings)
            return
    lacks_infra_id = status == 0 and not made.infra_id
    if lacks_infra_id or not made.base_domain:  # The config may have come from the survey.
        made = inventory.with_state(made, state.read(directory))
    _update(entries.with_outcome(made, facts.command.name, status, causes), facts)


def _end_of_destroying(facts: Facts) -> None:
    """Without its state the installer leaves metadata.json behind, so only the state shows that it ran."""
    directory, settings = facts.directory, facts.settings
    made = record.read(facts.made.id, settings) if facts.made else None
    if made is None or os.path.exists(directory / record.STATE):
        return
    if _own_record(facts) == made:
        record.remove(made.id, directory, settings)
    elif _names_recorded_cluster(made, facts):
        # It was destroyed from a copy. The original still has its files, and may yet want its installer.
        record.write(made._replace(stage=Stage.DESTROYED), settings)


def _own_record(facts: Facts) -> Record | None:
    """The record as it is now, if this run may change it."""
    directory, settings = facts.directory, facts.settings
    id = record.id_in(directory)
    made = record.read(id, settings) if id else None
    if made is None:
        return None
    if not facts.command.creates and (facts.made is None or facts.made.id != id):
        return None
    if ownership.is_home(directory, made) or ownership.is_substitute(directory, made, settings):
        return made
    return None


def _names_recorded_cluster(made: Record, facts: Facts) -> bool:
    kept = metadata.kept(made.id, facts.settings)
    return kept is not None and kept.infra_id == facts.cluster.state.infra_id_in_metadata


def _update(made: Record, facts: Facts) -> None:
    if made != record.read(made.id, facts.settings):
        record.write(made, facts.settings)


def _drop_if_spent(facts: Facts) -> None:
    """Once the directory is used again, it can no longer show that its last cluster is gone."""
    made = _own_record(facts)
    if made and inventory.look_up(made.id, facts.settings, claimed=True) is None:
        record.remove(made.id, facts.directory, facts.settings)


def _was_mended(assessment: Assessment) -> bool:
    """An installer that needed borrowed parts has not shown that its own are good."""
    return any(each.needed and each.faulty for each in assessment.running.components)
