"""Looking into a container image without pulling it."""

import gzip
import posixpath
import tarfile
import zlib
from typing import IO, Any, NamedTuple, cast

from shim.net import registry, web
from shim.net.deadline import Deadline
from shim.net.registry import Image, Registries
from shim.net.trouble import Cause, Trouble

_LARGEST_LAYER = 128 * 1024 * 1024  # Once inflated.
_LARGEST_FILE = 8 * 1024 * 1024
_TOP_LAYERS = 3


class Contents(NamedTuple):
    image: Image
    architectures: tuple[str, ...]
    layers: tuple[str, ...]  # Their digests, from the bottom up.


def inspect(registries: Registries, image: Image, architecture: str | None, deadline: Deadline) -> Contents:
    """Of an image for several architectures, the layers are those of `architecture`, or else of the first."""
    manifest = registries.manifest(image, deadline)
    if "manifests" in manifest:
        variants = {
            str(_at(entry, "platform", "architecture")): _digest(entry)
            for entry in _list(manifest, "manifests")
        }
        chosen = variants.get(architecture or next(iter(variants), ""))
        if chosen is None:
            return Contents(image, tuple(variants), ())
        manifest = registries.manifest(image._replace(version=chosen), deadline)
        architectures = tuple(variants)
    else:
        configuration = registries.document(image, _digest(manifest.get("config")), deadline)
        architectures = (str(configuration.get("architecture")),)
    return Contents(image, architectures, tuple(_digest(layer) for layer in _list(manifest, "layers")))


def read_file(registries: Registries, contents: Contents, path: str, deadline: Deadline) -> bytes:
    """A file from one of the top layers."""
    for digest in reversed(contents.layers[-_TOP_LAYERS:]):
        with registries.blob(contents.image, digest, deadline) as response:
            try:
                content = _find(_Inflated(response), path)
            except (tarfile.TarError, OSError, EOFError, ValueError, RecursionError, zlib.error):
                raise Trouble(Cause.UNCLEAR, "a layer is not a gzipped tar archive") from None
        if content is not None:
            return content
    raise Trouble(Cause.UNCLEAR, f"its top layers have no {path}")


class _Inflated:
    def __init__(self, response: web.Response) -> None:
        self._file = gzip.GzipFile(fileobj=cast(IO[bytes], response), mode="rb")

    def read(self, size: int) -> bytes:
        if self._file.tell() > _LARGEST_LAYER:
            raise Trouble(Cause.UNCLEAR, f"a layer inflates to over {_LARGEST_LAYER >> 20} MiB")
        return self._file.read(size)


def _find(layer: _Inflated, path: str) -> bytes | None:
    with tarfile.open(fileobj=cast(IO[bytes], layer), mode="r|") as archive:
        for member in archive:
            if not member.isfile() or posixpath.normpath(member.name).lstrip("/") != path:
                continue
            if member.size > _LARGEST_FILE:
                raise Trouble(Cause.UNCLEAR, f"{path} is larger than {_LARGEST_FILE >> 20} MiB")
            return cast(IO[bytes], archive.extractfile(member)).read()
    return None


def _at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _list(manifest: dict[str, Any], key: str) -> list[Any]:
    value = manifest.get(key)
    if not isinstance(value, list):
        raise _unreadable()
    return value


def _digest(descriptor: Any) -> str:
    digest = _at(descriptor, "digest")
    if not registry.is_digest(digest):
        raise _unreadable()
    return str(digest)


def _unreadable() -> Trouble:
    return Trouble(Cause.UNCLEAR, "its manifest is of an unknown kind")
