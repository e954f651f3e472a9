"""`oi-shim config`: check and normalise install-config.yaml, and bring back a consumed one."""

import dataclasses
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from plumbum import cli

from shim import atomic, console, selection
from shim.assets import backups
from shim.assets.config import diff, document, staging
from shim.assets.config.review import COMPANIONS, Review, Target, review, review_file
from shim.assets.lock import try_lock
from shim.assets.record import STATE
from shim.commands import rendering
from shim.commands.base import Command
from shim.errors import ShimError, UsageError
from shim.findings import Finding, Severity
from shim.releases import versions
from shim.remedies.overrides import RELEASE_IMAGE
from shim.settings import Settings


class App(Command):
    """Check and normalise install-config.yaml, and restore its backups."""


class _OnConfig(Command):
    dir = cli.SwitchAttr("--dir", str, argname="D", help="The asset directory (default: this one)")

    def _place(self, file: str) -> tuple[Path, Path | None]:
        """The asset directory, and the one file in it if a file was named."""
        if file and self.dir is not None:
            raise UsageError("give a FILE or --dir, not both")
        if not file or os.path.isdir(file):
            return Path(file or self.dir or "."), None
        return Path(file).parent, Path(file)

    def _review(self, directory: Path, file: Path | None) -> tuple[Review, Target, Finding | None]:
        """Also why the config cannot be read, if it cannot."""
        target = _target(directory, self.settings)
        config = document.load_file(file) if file else document.load(directory)
        if file and config:
            result = review_file(config, target, self.settings)
        else:
            result = review(directory, config, target, self.settings)
        if not (config or result.findings):
            raise ShimError(
                f"there is no {directory / document.NAME}.\n"
                "Name a FILE or a --dir. If the installer consumed it, see `oi-shim config backups`."
            )
        return result, target, config.content if config and isinstance(config.content, Finding) else None


@App.subcommand("check")
class Check(_OnConfig):
    """Find the slips that the installer would reject or hang on. Changes nothing."""

    json = cli.Flag("--json", help="Print JSON")
    strict = cli.Flag("--strict", help="Exit with 1 for warnings too")

    def main(self, file: str = "") -> int:  # type: ignore[override]
        result, target, unread = self._review(*self._place(file))
        count = {severity: sum(f.severity is severity for f in result.findings) for severity in Severity}
        version = ".".join(map(str, target.version)) if target.version else None
        if self.json:
            rendering.print_json(
                {
                    "version": version,
                    "findings": [dataclasses.asdict(finding) for finding in result.findings],
                    "plan": [step._asdict() for step in result.steps],
                }
            )
        else:
            rendering.print_findings(result.findings)
            totals = ", ".join(f"{n} {severity}{'s' * (n > 1)}" for severity, n in count.items() if n)
            against = f"installer {version}" if version else "no particular installer (+VERSION names one)"
            print(f"{totals or 'No problems found'}, checked for {against}.")
        unchecked = unread or (not result.consumed and not result.edits)
        return int(bool(count[Severity.ERROR] or unchecked or (self.strict and count[Severity.WARNING])))


@App.subcommand("normalize")
class Normalize(_OnConfig):
    """Show, as a diff with secrets masked, how aliases would be respelt."""

    write = cli.Flag("--write", help="Change the file, after backing it up")

    def main(self, file: str = "") -> int:  # type: ignore[override]
        directory, path = self._place(file)
        if not self.write or self.settings.dry_run:
            result = self._mendable(directory, path)
            for edit in result.edits:
                for line in diff.lines(edit):
                    rendering.print_lines(line)
            return 0
        with _alone_in(directory, self.settings):
            result = self._mendable(directory, path)
            backup = staging.back_up(result, self.settings) if result.edits else None
            for edit in result.edits:
                staging.ensure_unchanged(edit)
                atomic.write(edit.document.path, edit.content({}))
                for step in edit.steps:
                    console.note(step.summary)
        if backup:
            console.note(f"the file as it was is in {backup}")
        return 0

    def _mendable(self, directory: Path, path: Path | None) -> Review:
        """The review without its secrets, which stay references."""
        result, _, unread = self._review(directory, path)
        stuck = (finding for finding in result.findings if finding.id == "config-not-mended")
        if obstacle := unread or next(stuck, None):
            raise ShimError(str(obstacle))
        for finding in result.findings:
            if finding.severity is not Severity.NOTE:
                console.warn(str(finding))
        edits = tuple(dataclasses.replace(edit, references=()) for edit in result.edits if edit.changes)
        return dataclasses.replace(result, edits=edits)


@App.subcommand("backups")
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


@App.subcommand("restore")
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
        with _alone_in(directory, self.settings):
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
            consumed = {document.NAME, *COMPANIONS.values()}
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


@contextmanager
def _alone_in(directory: Path, settings: Settings) -> Iterator[None]:
    with try_lock(directory) as alone:
        if not alone:
            raise ShimError(f"another run is at work in {directory}.\nLet it end, then try again.")
        staging.recover(directory, settings)
        yield


def _target(directory: Path, settings: Settings) -> Target:
    """The installer that would run here. One that is not on disk is known only by the version asked for."""
    stamps = selection.known_stamps(directory, settings)
    asked = settings.installer or ""
    # A bare minor version means its newest release, which is past every patch that the rules name.
    version = (
        versions.parse(stamps.version or "")
        if stamps
        else versions.parse(asked) or versions.parse(f"{asked}.99")
    )
    overridden = os.environ.get(RELEASE_IMAGE)
    family = next((f"{word} " for word, name in COMPANIONS.items() if (directory / name).exists()), "")
    return Target(
        version.numbers if version and version.numbered else None,
        stamps.payload if stamps and not overridden else None,
        f"{family}create config-image" if family else "create cluster",
    )
