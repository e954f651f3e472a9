"""`oi-shim releases remove` and `prune`."""

import os
from pathlib import Path

from shim.assets import inventory
from shim.assets.inventory import RecordedCluster
from shim.base import console
from shim.base.errors import NotFound, UsageError
from shim.base.settings import Settings
from shim.commands.base import Command
from shim.commands.releases import keeping
from shim.commands.rendering import counted, print_lines
from shim.releases import disk, removal, specs, staging, store
from shim.releases.specs import Pointer


class Remove(Command):
    """Remove every build of a version, or one build by its digest or pull spec"""

    def main(self, which: str) -> int:  # type: ignore[override]
        stored = store.releases(self.settings)
        chosen = [each for each in stored if len(which) >= 8 and each.digest.startswith(which)]
        if not chosen:
            if isinstance(spec := specs.parse(which), Pointer):
                raise UsageError(
                    f"{spec} could mean several releases. Name one from `oi-shim releases list`."
                )
            chosen = [each for each in stored if specs.matches(each, spec)]
        if not chosen:
            raise NotFound(f"{which} is not stored. See `oi-shim releases list`.")
        holders = {} if self.settings.force else inventory.installers_in_use(self.settings)
        status = 0
        for release in chosen:
            label = f"{release.version} for {release.build}"
            if clusters := holders.get(os.path.realpath(release.path)):
                console.error(_still_needed(label, clusters))
                status = 1
            elif not _remove(release.path.parent, label, self.settings):
                console.error(f"a running command is using {label}. Try again when it has finished.")
                status = 1
        return status


class Prune(Command):
    """Remove all but the default and what a recorded cluster or a running command needs"""

    def main(self) -> int:  # type: ignore[override]
        needed = keeping.reasons(self.settings)
        for directory in store.places(self.settings):
            release = store.read(directory)
            label = f"{release.version} for {release.build}" if release else f"the damaged {directory.name}"
            reason = needed.get(os.path.realpath(directory / store.PROGRAM))
            if reason or not _remove(directory, label, self.settings):
                print_lines(f"kept {label}, for {reason or 'a running command'}")
        if freed := staging.abandon(self.settings):
            print_lines(f"{_removed(self.settings)} {disk.size_text(freed)} of unfinished downloads")
        return 0


def _still_needed(label: str, clusters: list[RecordedCluster]) -> str:
    lines = [f"{label} is still needed by {counted(len(clusters), 'recorded cluster')}:"]
    for cluster in clusters:
        verb = "destroy" if cluster.can_be_destroyed else "forget"
        lines.append(
            f"{cluster}, {cluster.state}. To {verb} it, run: oi-shim clusters {verb} {cluster.handle}"
        )
    lines.append("To remove the release anyway, add --shim-force.")
    return "\n".join(lines)


def _remove(directory: Path, label: str, settings: Settings) -> bool:
    if done := removal.remove(directory, settings):
        print_lines(f"{_removed(settings)} {label}")
    return done


def _removed(settings: Settings) -> str:
    return "would remove" if settings.dry_run else "removed"
