"""`oi-shim releases install`, `use`, `import` and `download`."""

import os
from pathlib import Path

from plumbum import cli

from shim.base import versions
from shim.base.errors import ShimError, UsageError
from shim.commands.base import Command
from shim.commands.releases import pinning
from shim.commands.releases.choosing import Choosing
from shim.commands.rendering import print_lines
from shim.releases import pins, specs
from shim.releases.builds import COMMANDS
from shim.releases.specs import PullSpec


class Install(Choosing):
    """Fetch and verify a version, channel, stream or pull spec, and print the installer's path"""

    def main(self, which: str = "") -> int:  # type: ignore[override]
        if release := self.install(self.named(which)):
            print_lines(str(release.path))
        return 0


class Use(Choosing):
    """Fetch a release if need be, and make it the default"""

    local = cli.Flag("--local", help=f"For this directory and those below it: write {pins.NAME}")

    def main(self, which: str = "") -> int:  # type: ignore[override]
        which = self.named(which)
        if self.local and specs.is_pull_spec(which):
            raise UsageError(f"{pins.NAME} holds a version or a channel, not a pull spec. Leave out --local.")
        self.install(which)
        path = Path.cwd() / pins.NAME if self.local else pinning.config_path(self.settings)
        if self.settings.dry_run:
            print_lines(f"would write {which} to {path}")
            return 0
        if self.local:
            pinning.set_local(which)
        else:
            pinning.set_default(which, self.settings)
        print_lines(f"wrote {which} to {path}")
        return 0


class Import(Command):
    """Copy an installer, or the one in a .tar.gz, into the store, and print its path there"""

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


class Download(Choosing):
    """Add a release, with its sums, signature and key, to a directory that OI_SHIM_MIRROR can name"""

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
