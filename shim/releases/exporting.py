"""Copying a release, with all that vouches for it, into a directory that can serve as a mirror."""

import os
from pathlib import Path

from shim.base import atomic
from shim.base.errors import ShimError, describe
from shim.base.settings import Settings
from shim.base.versions import Version
from shim.releases import download, sources, staging, store, sums, transport
from shim.releases.builds import Build
from shim.releases.offers import Archive
from shim.releases.sources import mirror
from shim.releases.specs import Pointer


def copy(spec: Version | Pointer, build: Build, top: Path, settings: Settings) -> Path:
    """Gives the archive's path. A channel is copied too, so that it means the same on the other side."""
    version = sources.resolve(spec.of(build.payload), build, settings) if isinstance(spec, Pointer) else spec
    with staging.workspace(version.text, settings):
        archive = sources.offer(version, build, None, settings)
        if not isinstance(archive, Archive):
            raise ShimError(
                f"{version} for {build} is published only as an image, {archive.pull_spec}.\n"
                "Get it with `oi-shim releases install`, carry the binary over, and `import` it."
            )
        clients = top / mirror.upstream_arch(archive.build.payload) / "clients"
        directory = clients / mirror.shelves(version)[0] / version.text
        summary_path = str(Path(archive.path).with_name(mirror.SUMMARY))
        try:
            _copy_archive(archive, directory / archive.path)
            if summary := transport.read(archive.address.beside(mirror.SUMMARY)):
                _write(directory / summary_path, summary)
            for name, content in archive.keys.items():
                _write(top / "keys" / name, content)
            for path in sorted(archive.papers, key=lambda path: path == sums.NAME):
                _write(directory / path, archive.papers[path])  # The sums, which a reader goes by, come last.
            if isinstance(spec, Pointer) and spec.kind == "channel":
                _write(clients / "ocp" / spec.text / summary_path, summary or f"Name: {version}\n".encode())
        except OSError as error:
            raise ShimError(
                f"cannot write to {top}: {describe(error)}. Make room, or choose another."
            ) from None
    return directory / archive.path


def _copy_archive(archive: Archive, target: Path) -> None:
    if target.is_file() and store.digest_of(target) == archive.sha256:
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    part = target.with_name(f".{target.name}{staging.PART}")
    download.receive(archive, part, download.drain)
    with part.open("rb") as file:
        os.fsync(file.fileno())
    part.replace(target)


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    atomic.write(path, content, mode=0o666)
