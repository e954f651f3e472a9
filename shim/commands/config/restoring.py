"""`oi-shim config backups` and `oi-shim config restore`."""

import os
from pathlib import Path

from plumbum import cli

from shim.assets import backups
from shim.assets.record import STATE
from shim.base import atomic, console
from shim.base.errors import ShimError
from shim.commands import rendering
from shim.commands.base import Command
from shim.commands.config.subject import alone_in
from shim.installer.commands import CONFIGS


class Backups(Command):
    """List the kept copies of consumed configs, newest first."""

    dir = cli.SwitchAttr("--dir", str, argname="D", help="Only those of this asset directory")
    json = cli.Flag("--json", help="Print JSON")

    def main(self) -> int:  # type: ignore[override]
        kept = backups.listed(self.settings.directories, None if self.dir is None else Path(self.dir))
        if self.json:
            entries = [
                {
                    "id": backup.id,
                    "saved": backup.saved,
                    "directory": backup.directory,
                    "files": [backup.folder / name for name in backup.files],
                }
                for backup in kept
            ]
            rendering.print_json({"backups": entries})
        elif kept:
            rows = ((b.id, b.saved, str(b.directory), " ".join(b.files)) for b in kept)
            rendering.print_table(("ID", "SAVED", "DIRECTORY", "FILES"), rows)
            rendering.print_lines(f"Each is a folder in {kept[0].folder.parent}.")
        else:
            print("No backups.")
        return 0


class Restore(Command):
    """Bring back an asset directory's newest backup. Never overwrites a file."""

    dir = cli.SwitchAttr("--dir", str, argname="D", default=".", help="The asset directory")
    id = cli.SwitchAttr("--from", str, argname="ID", help="Another backup, from any directory")

    def main(self) -> int:  # type: ignore[override]
        directory = Path(self.dir)
        backup = self._chosen(directory)
        if self.settings.dry_run:
            _ensure_vacant(directory, backup)
            rendering.print_lines(f"would copy {', '.join(backup.files)} from {backup.folder} to {directory}")
            return 0
        directory.mkdir(parents=True, exist_ok=True)
        with alone_in(directory, "config restore", self.settings):
            _ensure_vacant(directory, backup)
            for name in backup.files:
                atomic.write(directory / name, (backup.folder / name).read_bytes())
                console.note(f"restored {directory / name} as it was at {backup.saved}")
        if (directory / STATE).exists():
            console.warn(
                f"{directory} holds an earlier run's state. If this config differs from the one in it, the\n"
                "next run discards edited manifests, and it reuses old certificates either way. For a new\n"
                f"cluster use a new directory: oi-shim config restore --from {backup.id} --dir NEW"
            )
        return 0

    def _chosen(self, directory: Path) -> backups.Backup:
        if self.id is None:
            # `normalize --write` also backs up templates of other names.
            consumed = set(CONFIGS)
            kept = backups.listed(self.settings.directories, directory)
            matches = [backup for backup in kept if consumed & set(backup.files)] or kept
        else:
            matches = [backup for backup in backups.listed(self.settings.directories) if backup.id == self.id]
        if not matches:
            which = f"of {os.path.abspath(directory)}" if self.id is None else f'"{self.id}"'
            raise ShimError(
                f"there is no backup {which}.\nPick one from `oi-shim config backups` with --from ID."
            )
        return matches[0]


def _ensure_vacant(directory: Path, backup: backups.Backup) -> None:
    for name in backup.files:
        if os.path.lexists(directory / name):
            raise ShimError(
                f"{directory / name} already exists, and nothing was restored.\n"
                f"Move it away first, or compare it with {backup.folder / name}."
            )
