"""Telling what kind of program a file is."""

import os
from pathlib import Path

from shim.executables import elf, macho
from shim.executables.program import Program, ProgramImage, Read


def images(read: Read, size: int, *, linkage: bool = True) -> tuple[ProgramImage, ...]:
    """The programs in a file: none if it is neither ELF nor Mach-O. Raises `Damaged`.

    Shared libraries are listed deep in the file; without `linkage` only its start is read.
    """
    magic = read(0, 4)
    if magic == elf.MAGIC:
        return (elf.parse(read, size, linkage=linkage),)
    if magic in macho.THIN:
        return (macho.parse(read, size),)
    if magic in macho.FAT:
        return macho.parse_fat(read, size)
    return ()


def programs(path: Path) -> tuple[Program, ...]:
    """The same for a regular file on disk."""
    with path.open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        found = images(lambda offset, length: os.pread(file.fileno(), length, offset), size)
    return tuple(image.program for image in found)
