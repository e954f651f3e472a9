"""`oi-shim clusters forget`."""

import shutil
from pathlib import Path

from shim.assets import metadata, ownership, record
from shim.assets.history import Stage
from shim.assets.inventory import RecordedCluster
from shim.base import atomic, console, versions
from shim.base.quoting import quoted
from shim.base.settings import Settings
from shim.commands.base import Command
from shim.commands.clusters import naming
from shim.commands.rendering import print_lines


class Forget(Command):
    """Drop the record of a cluster, so that its release can be removed. Nothing is destroyed"""

    def main(self, cluster: str) -> int:  # type: ignore[override]
        settings = self.settings
        chosen = naming.one(cluster, "forget", settings)
        naming.refuse_if_busy(chosen, settings)
        if chosen.can_be_destroyed and chosen.state != Stage.DESTROYED:
            _warn_of_resources(chosen, _directory_with_metadata(chosen, settings))
        if settings.dry_run:
            print_lines(f"would forget {chosen}")
            return 0
        record.remove(chosen.id, chosen.home, settings)
        shutil.rmtree(ownership.substitute_directory(chosen.id, settings), ignore_errors=True)
        print_lines(f"forgot {chosen}")
        return 0


def _directory_with_metadata(cluster: RecordedCluster, settings: Settings) -> Path:
    """The last copy of metadata.json is set aside: without it, the cluster could never be destroyed."""
    assert cluster.metadata
    if cluster.home and metadata.of_directory(cluster.home) == cluster.metadata:
        return cluster.home
    directory = settings.directories.state / "forgotten" / cluster.id
    if not settings.dry_run:
        directory.mkdir(0o700, parents=True, exist_ok=True)
        atomic.write(directory / record.METADATA, cluster.metadata.content)
    return directory


def _warn_of_resources(cluster: RecordedCluster, directory: Path) -> None:
    version = versions.parse(cluster.version or "")
    release = f" +{version}" if version and version.numbered else ""
    console.warn(
        f"resources of {cluster} may still exist, and may cost money. Forgetting removes none.\n"
        f"To remove them, run: oi-shim{release} destroy cluster --dir {quoted(directory)}"
    )
