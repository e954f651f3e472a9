"""What a plugin's file name says: to a person, and to Terraform."""

import re
from pathlib import Path
from typing import NamedTuple

from shim.plugins import versions
from shim.plugins.addresses import PREFIX
from shim.plugins.versions import PluginVersion

_SYSTEMS = "linux|darwin|macos|windows|freebsd|openbsd|solaris"
OS_ARCH = re.compile(rf"(?:{_SYSTEMS})[_-]\w+")
_ARCHIVE = r"\.(?:zip|exe|tgz|tar\.gz|gz)"
_NAME = re.compile(
    rf"(?P<prefix>{PREFIX})?(?P<name>[^\W_]+(?:-[^\W_]+)*?)"
    r"(?:[_-]v?(?P<version>\d+\.\d+(?:\.\d+)?(?:-[a-z0-9.-]+?)??(?:\+[a-z0-9.-]+?)?))?"
    rf"(?:_x\d)?(?:[_.-](?:{_SYSTEMS})(?:[_.-](?:x86_64|[a-z0-9]+))??)?(?:{_ARCHIVE})?",
    re.IGNORECASE,
)
_PAPERWORK = re.compile(r"(?i)sha\d+sums?$|\.(?:sig|asc|json|md|txt|log|sha\d+|tf)$")


class Label(NamedTuple):
    name: str
    version: PluginVersion | None
    prefixed: bool


def label(path: Path) -> Label | None:
    """What whoever named the file meant, in any of the usual spellings."""
    match = _NAME.fullmatch(path.name)
    if not match:
        return None
    stated = match["version"] or ""
    if not stated and OS_ARCH.fullmatch(path.parent.name) and "." in path.parent.parent.name:
        stated = path.parent.parent.name.removeprefix("v")
    return Label(match["name"].lower(), versions.parse(stated), bool(match["prefix"]))


def stated_version(path: Path) -> PluginVersion | None:
    meant = label(path)
    return meant.version if meant else None


def is_paperwork(file: str) -> bool:
    return bool(_PAPERWORK.search(file))


def suggests(path: Path, name: str) -> bool:
    """Whether this file looks meant as that provider. google-beta is not a spelling of google."""
    if is_paperwork(path.name):
        return False
    meant = label(path)
    if meant:
        return meant.name == name
    return bool(re.match(rf"{PREFIX}{re.escape(name)}(?:[_. ]|-v?\d)", path.name.lower()))


def is_executable_of(file: str, name: str) -> bool:
    """The test that Terraform applies inside a package, from 0.13."""
    return file.startswith(PREFIX + name) and file.removeprefix(PREFIX + name)[:1] in ("", "_", ".")


def read_flat(file: str) -> tuple[str, str | None]:
    """The name and version that Terraform reads, up to 0.12, from a file that has the prefix."""
    name, mark, version = file.lower().removeprefix(PREFIX).removesuffix(".exe").partition("_v")
    return name, version.partition("_x")[0].removeprefix("v") if mark else None


def executable(name: str, version: object) -> str:
    return f"{PREFIX}{name}_v{version}"


def archive(name: str, version: object, os_arch: str) -> str:
    return f"{PREFIX}{name}_{version}_{os_arch}.zip"
