"""Adding an installer that the user already has, as a binary or an archive."""

from pathlib import Path

from shim.base import console, versions
from shim.base.errors import CannotRun, ShimError, UsageError
from shim.base.quoting import quoted
from shim.base.settings import Settings
from shim.base.versions import Version
from shim.executables.program import Program
from shim.installer.inspection import inspect
from shim.releases import archives, disk, staging, transport
from shim.releases.builds import COMMANDS, Build, Release


def add(source: Path, settings: Settings, *, version: Version | None, flavour: str | None) -> Release:
    """Copy it into the store. The user vouches for it; it is read, and never run."""
    with source.open("rb") as file, staging.workspace("import", settings) as work:
        path = work / "imported"
        packed = file.peek(2).startswith(archives.GZIP)
        chunks = iter(lambda: file.read(transport.CHUNK), b"")
        if packed:
            name, digest = archives.unpack(chunks, COMMANDS.values(), path, source)
        else:
            disk.require_room(work, source.stat().st_size)
            name, digest = source.name, archives.save(chunks, path)
        try:
            installer = inspect(path)
        except CannotRun:
            raise ShimError(f"the installer in {source} is damaged or cut short. Get another copy.") from None
        if not installer.programs:
            raise ShimError(
                f"{source} is neither a Linux or macOS program nor a .tar.gz that holds one.\n"
                "To use a wrapper script, name it with --shim-installer."
            )
        program, stamps = installer.programs[0], installer.stamps
        version = _version(source, stamps.version, version, digest)
        flavour = flavour or _flavour(name, program)
        build = Build(program.platform, stamps.payload or settings.payload_arch, flavour).of(version)
        if build.payload is None:
            build = build._replace(payload=build.host.arch if build.host.os == "linux" else "amd64")
            console.note(
                f"{source} does not say which architecture it installs; assuming {build.payload}.\n"
                "If that is wrong, import it again with the right one, as in: "
                f"oi-shim releases import {quoted(source)} --shim-payload-arch multi"
            )
        return staging.admit(Release(path, version, stamps.image, build, digest), work, settings)


def _flavour(name: str, program: Program) -> str:
    for flavour, command in COMMANDS.items():
        if flavour != "standard" and command in name:
            return flavour
    links_libvirt = any(library.startswith("libvirt") for library in program.libraries)
    return "baremetal" if links_libvirt else "standard"


def _version(source: Path, stamp: str | None, given: Version | None, digest: str) -> Version:
    stamped = versions.parse(stamp or "")
    if stamped and given and stamped != given:
        raise UsageError(f"{source} says that it is {stamped}, not {given}. Leave out --as.")
    if known := stamped or given:
        return known
    name = versions.for_unstamped(digest)
    console.note(
        f"{source} names no known version, so it is filed as {name}.\n"
        "Repairs can borrow from it only if it has a version: import it again with --as VERSION."
    )
    return name
