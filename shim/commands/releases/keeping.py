"""Which stored installers are still wanted, by their real paths, and which client tools."""

import os
from contextlib import suppress
from pathlib import Path

from shim import host
from shim.assets.record import installers_in_use
from shim.base import console, platforms, versions
from shim.base.errors import ShimError, UsageError
from shim.base.settings import Settings, is_path
from shim.base.versions import Version
from shim.commands.releases import pinning
from shim.installer.cache import Inspector
from shim.releases import catalog
from shim.releases.builds import Build
from shim.run import tool_selection


def recorded(settings: Settings) -> set[str]:
    return {os.path.realpath(path) for path in installers_in_use(settings)}


def reasons(settings: Settings) -> dict[str, str]:
    """Each installer that is worth keeping, and what for."""
    default = _default(settings)
    wanted = {os.path.realpath(default): "the default"} if default else {}
    return wanted | dict.fromkeys(recorded(settings), "a recorded cluster")


def recorded_versions(settings: Settings) -> set[Version]:
    """Of the installers that recorded clusters need, in the store or not."""
    inspector = Inspector(settings.directories.cache, platforms.native(), writes=False)
    found = set()
    for path in map(Path, recorded(settings)):
        name = path.parent.name.rpartition("_")[0]  # In the store, even if it has been removed.
        with suppress(ShimError, OSError):
            found.add(versions.parse(name) or versions.parse(inspector.inspect(path).stamps.version or ""))
    return set(filter(None, found))


def tool_reasons(settings: Settings) -> dict[Version, str]:
    """Each version whose client tools are worth keeping, and what for."""
    wanted = {}
    if settings.default_installer:
        # What `exec` would use outside any asset directory.
        by_default = settings._replace(installer=settings.default_installer, dry_run=True)
        with suppress(ShimError):
            if toolset := tool_selection.select(Path("/"), host.detect(), by_default):
                wanted[toolset.version] = "the default"
    return wanted | dict.fromkeys(recorded_versions(settings), "a recorded cluster")


def _default(settings: Settings) -> str | None:
    which = settings.default_installer
    if which is None or is_path(which):
        return which
    try:
        release = catalog.obtain(which, Build(platforms.native()), settings, fetch=False)
    except UsageError as error:
        console.warn(f"{pinning.config_path(settings)}: {error}")
        return None
    return str(release.path) if release else None
