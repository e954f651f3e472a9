"""`oi-shim releases list`."""

import os
from typing import Any

from plumbum import cli

from shim.base import console
from shim.base.errors import UsageError
from shim.base.versions import Version
from shim.commands.releases import keeping
from shim.commands.releases.choosing import Choosing
from shim.commands.rendering import print_json, print_lines, print_table
from shim.releases import disk, specs, store
from shim.releases.builds import Release
from shim.releases.specs import Pointer, PullSpec


class List(Choosing):
    """Show what is stored, or what can be fetched. Narrow it with a word like 4.18, okd or a stream"""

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
            self._stored([each for each in stored if spec is None or specs.matches(each, spec)])
        return 0

    def _stored(self, releases: list[Release]) -> None:
        needed = keeping.reasons(self.settings)
        releases.sort(key=lambda each: (each.version.product, each.version))
        rows: list[dict[str, Any]] = [
            _fields(each) | {"kept_for": needed.get(os.path.realpath(each.path))} for each in releases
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


def _fields(release: Release) -> dict[str, Any]:
    fields = {"version": release.version.text, **release.build._asdict(), "host": str(release.build.host)}
    fields |= {"image": release.image, "origin": release.origin, "digest": release.digest}
    return fields | {"size": release.path.stat().st_size, "path": str(release.path)}
