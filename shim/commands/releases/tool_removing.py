"""What `releases remove` and `prune` do to client tools. A release's tools stay as long as it is wanted."""

from pathlib import Path

from shim.base import console, versions
from shim.base.settings import Settings
from shim.commands.releases import keeping
from shim.commands.rendering import print_lines
from shim.releases import removal
from shim.releases.tools import store
from shim.releases.tools.store import Tool


def named(which: str, settings: Settings) -> list[Tool]:
    """The tools of a version or a pull spec, or the one with that digest."""
    version = versions.parse(which)
    return [
        tool
        for tool in store.tools(settings)
        if tool.version == version or which in tool.pulled_as or _is_digest_of(tool, which)
    ]


def remove(tools: list[Tool], settings: Settings) -> int:
    """Gives the exit status."""
    recorded = set() if settings.force else keeping.recorded_versions(settings)
    status = 0
    for tool in tools:
        if tool.version in recorded:
            console.error(
                f"{tool} belongs to a cluster that is still recorded. Add --shim-force to remove it."
            )
            status = 1
        elif not _remove(tool.directory, str(tool), settings):
            console.error(f"a running command is using {tool}. Try again when it has finished.")
            status = 1
    return status


def prune(settings: Settings) -> None:
    places = store.places(settings)
    wanted = keeping.tool_reasons(settings) if places else {}
    for directory in places:
        tool = store.read(directory)
        label = str(tool) if tool else f"the damaged {directory.name}"
        reason = wanted.get(tool.version) if tool else None
        if reason or not _remove(directory, label, settings):
            print_lines(f"kept {label}, for {reason or 'a running command'}")


def _is_digest_of(tool: Tool, text: str) -> bool:
    return len(text) >= 8 and tool.digest.startswith(text)


def _remove(directory: Path, label: str, settings: Settings) -> bool:
    done = removal.remove(directory, settings)
    if done:
        print_lines(f"{'would remove' if settings.dry_run else 'removed'} {label}")
    return done
