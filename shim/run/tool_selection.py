"""Whose client tools a command gets: those of the installer that would run, which need not be on disk."""

from pathlib import Path

from shim.assets import record
from shim.base import versions
from shim.base.errors import NotFetched, NotFound
from shim.base.settings import Settings, is_path
from shim.host import Host
from shim.invocation import Invocation
from shim.releases import store
from shim.releases.tools import catalog
from shim.releases.tools.catalog import Toolset
from shim.run import selection


def select(directory: Path, host: Host, settings: Settings) -> Toolset | None:
    """None only in a dry run, where finding out would take a look-up."""
    made = record.find(directory, settings)
    if made and settings.installer in (None, made.asked):
        # The cluster is of that version, whatever has become of its installer.
        version = versions.parse(made.version or "")
        if version and version.numbered:
            pulled = made.asked and made.stored and not is_path(made.asked) and "/" in made.asked
            return Toolset(version, host, pull_specs=(str(made.asked),) if pulled else ())
    try:
        choice = selection.select(
            Invocation((), {}, directory=directory), settings, fetch=False, quietly=True
        )
    except NotFetched as error:
        return catalog.named(error.which, host, settings, fetch=not settings.dry_run)
    if choice.stored and (release := store.read(choice.path.parent)):
        return Toolset.of(release, host)
    return _by_stamp(choice.path, host, settings)


def _by_stamp(path: Path, host: Host, settings: Settings) -> Toolset:
    from shim.installer.cache import Inspector

    inspector = Inspector(settings.directories.cache, host.platform, writes=not settings.dry_run)
    stamps = inspector.inspect(path).stamps
    version = versions.parse(stamps.version or "")
    if version is None:
        raise NotFound(
            f"the installer {path} does not say which release it is, so its client tools cannot be found.\n"
            "Name a release, as in: oi-shim +stable exec -- oc version"
        )
    return Toolset(version, host, stamps.payload)
