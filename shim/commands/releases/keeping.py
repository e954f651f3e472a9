"""Which stored installers are still wanted, by their real paths."""

import os

from shim.assets.record import installers_in_use
from shim.base import console, platforms
from shim.base.errors import UsageError
from shim.base.settings import Settings, is_path
from shim.commands.releases import pinning
from shim.releases import catalog
from shim.releases.builds import Build


def recorded(settings: Settings) -> set[str]:
    return {os.path.realpath(path) for path in installers_in_use(settings)}


def reasons(settings: Settings) -> dict[str, str]:
    """Each installer that is worth keeping, and what for."""
    default = _default(settings)
    wanted = {os.path.realpath(default): "the default"} if default else {}
    return wanted | dict.fromkeys(recorded(settings), "a recorded cluster")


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
