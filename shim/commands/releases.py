"""`oi-shim releases`: list, fetch, choose, import and remove installers."""

import os
from pathlib import Path
from typing import Any

from plumbum import cli

from shim import console, platforms
from shim.commands.base import Command
from shim.commands.rendering import print_json, print_lines, print_table
from shim.errors import NotFound, ShimError, UsageError
from shim.releases import catalog, disk, pins, removal, specs, staging, store, versions
from shim.releases.builds import COMMANDS, Build, Release
from shim.releases.specs import Pointer, PullSpec
from shim.releases.versions import Version
from shim.settings import Settings, is_path


class App(Command):
    """List, fetch, choose, import and remove installers."""


class _Choosing(Command):
    """A command that takes a release, and which build of it."""

    host = cli.SwitchAttr("--host", argname="OS/ARCH", help="The build for another machine than this")
    flavour = cli.SwitchAttr(
        "--flavour", cli.Set(*COMMANDS, case_sensitive=True), default="standard", help="Which build"
    )

    def build(self) -> Build:
        host = platforms.parse(self.host) if self.host else platforms.native()
        payload = self.settings.payload_arch
        return Build(host, payload and platforms.ARCH_ALIASES.get(payload, payload), str(self.flavour))

    def named(self, word: str) -> str:
        if (which := word or self.settings.installer) is None:
            raise UsageError(f"{self.PROGNAME} needs a release, such as 4.18 or stable-4.18.")
        if is_path(which) and os.path.exists(which):
            raise UsageError(
                f"{which} is a file. Add it with `oi-shim releases import`, then use its version."
            )
        return str(specs.parse(which))

    def install(self, which: str) -> Release | None:
        release = catalog.obtain(which, self.build(), self.settings, fetch=not self.settings.dry_run)
        if release is None:
            print_lines(f"would fetch {which} for {self.build()}")
        return release


@App.subcommand("list")
class List(_Choosing):
    """Show what is stored, or what can be fetched. Narrow it with a word like 4.18, okd or a stream."""

    remote = cli.Flag("--remote", help="Ask the mirror, OKD or the release controller")
    json = cli.Flag("--json", help="Print JSON")

    def main(self, which: str = "") -> int:  # type: ignore[override]
        spec = None if which in ("", "okd") else specs.parse(which)
        if isinstance(spec, Pointer) and spec.kind == "channel" and not self.remote:
            raise UsageError(f"only the mirror knows what {spec} means: add --remote.")
        stored = [
            each for each in store.releases(self.settings) if which != "okd" or each.version.product == "okd"
        ]
        if self.remote:
            self._published(which, spec, {each.version for each in stored if each.serves(self.build())})
        else:
            self._stored([each for each in stored if spec is None or _matches(each, spec)])
        return 0

    def _stored(self, releases: list[Release]) -> None:
        needed = _needed(self.settings)
        releases.sort(key=lambda each: (each.version.product, each.version))
        rows: list[dict[str, Any]] = [
            _fields(each) | {"kept_for": needed.get(_real(each.path))} for each in releases
        ]
        if self.json:
            print_json({"releases": rows})
        elif rows:
            columns = ("version", "host", "payload", "flavour", "origin", "digest", "size", "kept_for")
            shown = [
                row | {"digest": row["digest"][:12], "size": disk.size_text(row["size"])} for row in rows
            ]
            headings = [column.replace("_", " ").upper() for column in columns]
            print_table(headings, ([row[column] or "" for column in columns] for row in shown))
        else:
            console.note("no such installer is stored. Fetch one with `oi-shim releases install VERSION`.")

    def _published(self, which: str, spec: Version | Pointer | PullSpec | None, stored: set[Version]) -> None:
        from shim.releases import sources

        if isinstance(spec, PullSpec):
            raise UsageError(
                "a pull spec cannot be listed. Give a minor version, a channel, a stream or okd."
            )
        if self.settings.dry_run:
            print_lines(f"would ask which releases are published for {self.build()}")
            return
        found = sorted(set(sources.published("okd" if which == "okd" else spec, self.build(), self.settings)))
        if self.json:
            print_json({"releases": [{"version": each.text, "stored": each in stored} for each in found]})
        elif found:
            print_table(["VERSION", "STORED"], ([each.text, "yes" * (each in stored)] for each in found))
        else:
            console.note("no such release is published there")


@App.subcommand("install")
class Install(_Choosing):
    """Fetch and verify a version, channel, stream or pull spec, and print the installer's path."""

    def main(self, which: str = "") -> int:  # type: ignore[override]
        if release := self.install(self.named(which)):
            print_lines(str(release.path))
        return 0


@App.subcommand("use")
class Use(_Choosing):
    """Fetch a release if need be, and make it the default."""

    local = cli.Flag("--local", help=f"For this directory and those below it: write {pins.LOCAL}")

    def main(self, which: str = "") -> int:  # type: ignore[override]
        which = self.named(which)
        if self.local and specs.is_pull_spec(which):
            raise UsageError(
                f"{pins.LOCAL} holds a version or a channel, not a pull spec. Leave out --local."
            )
        self.install(which)
        path = Path.cwd() / pins.LOCAL if self.local else pins.config_path(self.settings)
        if self.settings.dry_run:
            print_lines(f"would write {which} to {path}")
            return 0
        if self.local:
            pins.set_local(which)
        else:
            pins.set_default(which, self.settings)
        print_lines(f"wrote {which} to {path}")
        return 0


@App.subcommand("import")
class Import(Command):
    """Copy an installer, or the one in a .tar.gz, into the store, and print its path there."""

    name = cli.SwitchAttr("--as", argname="VERSION", help="The version of a build that has no stamp")
    flavour = cli.SwitchAttr(
        "--flavour", cli.Set(*COMMANDS, case_sensitive=True), help="If its name does not tell"
    )

    def main(self, path: str) -> int:  # type: ignore[override]
        from shim.releases import importing

        version = versions.parse(self.name or "")
        if self.name is not None and not (version and version.numbered):
            raise UsageError(f'--as needs a full version, such as 4.14.3, not "{self.name}".')
        if not os.path.isfile(path):
            raise ShimError(f"{path} is not a file. Name an installer, or a .tar.gz that holds one.")
        if self.settings.dry_run:
            print_lines(f"would import {path}")
        else:
            print_lines(
                str(
                    importing.add(
                        Path(path),
                        self.settings,
                        version=version,
                        flavour=str(self.flavour) if self.flavour else None,
                    ).path
                )
            )
        return 0


@App.subcommand("download")
class Download(_Choosing):
    """Add a release, with its sums, signature and key, to a directory that OI_SHIM_MIRROR can name."""

    to = cli.SwitchAttr("--to", argname="DIR", mandatory=True, help="The mirror's top directory")

    def main(self, which: str = "") -> int:  # type: ignore[override]
        from shim.releases import exporting

        spec = specs.parse(self.named(which))
        if isinstance(spec, PullSpec):
            raise UsageError("a mirror holds archives, not images. Give a version, a channel or a stream.")
        if not self.to:
            raise UsageError("--to needs a directory.")
        if self.settings.dry_run:
            print_lines(f"would copy {spec} for {self.build()} to {self.to}")
        else:
            print_lines(str(exporting.copy(spec, self.build(), Path(self.to).absolute(), self.settings)))
        return 0


@App.subcommand("remove")
class Remove(Command):
    """Remove every build of a version, or one build by its digest or pull spec."""

    def main(self, which: str) -> int:  # type: ignore[override]
        stored = store.releases(self.settings)
        chosen = [each for each in stored if len(which) >= 8 and each.digest.startswith(which)]
        if not chosen:
            if isinstance(spec := specs.parse(which), Pointer):
                raise UsageError(
                    f"{spec} could mean several releases. Name one from `oi-shim releases list`."
                )
            chosen = [each for each in stored if _matches(each, spec)]
        if not chosen:
            raise NotFound(f"{which} is not stored. See `oi-shim releases list`.")
        recorded = set() if self.settings.force else _recorded(self.settings)
        status = 0
        for release in chosen:
            label = f"{release.version} for {release.build}"
            if _real(release.path) in recorded:
                console.error(
                    f"{label} made a cluster that is still recorded. Destroy that, or add --shim-force."
                )
                status = 1
            elif not _remove(release.path.parent, label, self.settings):
                console.error(f"a running command is using {label}. Try again when it has finished.")
                status = 1
        return status


@App.subcommand("prune")
class Prune(Command):
    """Remove all but the default and what a recorded cluster or a running command needs."""

    def main(self) -> int:  # type: ignore[override]
        needed = _needed(self.settings)
        for directory in store.places(self.settings):
            release = store.read(directory)
            label = f"{release.version} for {release.build}" if release else f"the damaged {directory.name}"
            reason = needed.get(_real(directory / store.PROGRAM))
            if reason or not _remove(directory, label, self.settings):
                print_lines(f"kept {label}, for {reason or 'a running command'}")
        if freed := staging.abandon(self.settings):
            print_lines(f"{_removed(self.settings)} {disk.size_text(freed)} of unfinished downloads")
        return 0


def _matches(release: Release, spec: Version | Pointer | PullSpec) -> bool:
    if isinstance(spec, PullSpec):
        return spec.text in (release.image, *release.pulled_as)
    return spec.covers(release.version) if isinstance(spec, Pointer) else spec == release.version


def _fields(release: Release) -> dict[str, Any]:
    fields = {"version": release.version.text, **release.build._asdict(), "host": str(release.build.host)}
    fields |= {"image": release.image, "origin": release.origin, "digest": release.digest}
    return fields | {"size": release.path.stat().st_size, "path": str(release.path)}


def _real(path: Path | str) -> str:
    return os.path.realpath(path)


def _recorded(settings: Settings) -> set[str]:
    from shim.assets.record import installers_in_use

    return {_real(path) for path in installers_in_use(settings)}


def _needed(settings: Settings) -> dict[str, str]:
    """Installers that are worth keeping, and what for."""
    needed = {}
    if (default := settings.default_installer) and is_path(default):
        needed[_real(default)] = "the default"
    elif default and (release := catalog.obtain(default, Build(platforms.native()), settings, fetch=False)):
        needed[_real(release.path)] = "the default"
    return needed | dict.fromkeys(_recorded(settings), "a recorded cluster")


def _remove(directory: Path, label: str, settings: Settings) -> bool:
    if done := removal.remove(directory, settings):
        print_lines(f"{_removed(settings)} {label}")
    return done


def _removed(settings: Settings) -> str:
    return "would remove" if settings.dry_run else "removed"
