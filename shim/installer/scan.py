"""One pass over an installer for its stamps, its embedded files and the strings that date it."""

import re
from dataclasses import dataclass

from shim.executables.program import ProgramImage
from shim.installer import stamps
from shim.installer.binary import Binary
from shim.installer.embedded import Tables
from shim.installer.stamps import Stamps

PROVIDER_ZIP = r"mirror/openshift/local/([\w-]+)/terraform-provider-[\w-]+?_[0-9.]+_([a-z]+_[a-z0-9]+)\.zip"
TERRAFORM = "mirror/terraform/terraform"
CLUSTER_API_ZIP = "mirror/cluster-api.zip"

_MIRROR = b"mirror/"
_NAME = re.compile(f"{TERRAFORM}|{CLUSTER_API_ZIP}|{PROVIDER_ZIP}".encode())
_MOST_FALSE_NAMES = 8  # Each costs a search of the whole file.
_MOST_HITS = 100_000
_SYMLINKING = b"Symlinking plugin"
_NEIGHBOURHOOD = 16 << 20  # Go's linker sorts strings by length, so all the short ones lie this close.


@dataclass(frozen=True)
class Scan:
    stamps: Stamps
    files: dict[str, range]
    strings: range  # Where the program's short strings are. Empty unless this is a known kind of installer.


def scan(binary: Binary, image: ProgramImage) -> Scan:
    found: dict[str, str | None] = {}
    files: dict[str, range] = {}
    skip: list[range] = []  # Most of an installer is embedded data, which need not be searched.
    tables, anchor, tries = Tables(binary, image, skip), None, _MOST_FALSE_NAMES
    hits = binary.search([_MIRROR, stamps.END], image.extent, skip=skip)
    for _, (needle, at) in zip(range(_MOST_HITS), hits, strict=False):
        if any(at in known for known in skip):
            continue
        if needle == stamps.END:
            start = max(0, at + len(needle) - stamps.LONGEST)
            found = stamps.closing_at(binary.read(start, at + len(needle) - start)) | found
        elif tries and (name := _NAME.match(binary.read(at, 256))) and name[0].decode() not in files:
            table = tables.naming(range(at, at + name.end()))
            files |= table
            skip += filter(None, table.values())
            anchor, tries = (at, tries) if table else (anchor, tries - 1)
    if anchor is None:
        anchor = next((at for _, at in binary.search([_SYMLINKING], image.extent)), None)
    if anchor is None:
        return Scan(Stamps(**found), files, range(0))
    near = range(max(anchor - _NEIGHBOURHOOD, image.extent.start), anchor + _NEIGHBOURHOOD)
    return Scan(Stamps(**found), files, range(near.start, min(near.stop, image.extent.stop)))
