"""The table that `go:embed` leaves in a binary.

A 24-byte slice header points at the entries that follow it. Each entry is 48 bytes: the address and
length of a name, the address and length of the data, and a hash.
"""

import struct
from collections.abc import Iterator, Sequence
from itertools import islice

from shim.executables.program import ProgramImage
from shim.installer.binary import Binary

_HEADER, _ENTRY, _RELA = 24, 48, 24
_MOST_ENTRIES = 1024
_MOST_CANDIDATES = 16
_CHAINED_TARGET = (1 << 36) - 1


class Tables:
    def __init__(self, binary: Binary, image: ProgramImage, skip: Sequence[range]) -> None:
        self._binary, self._image, self._skip = binary, image, skip
        self._last_relocation = 0

    def naming(self, name: range) -> dict[str, range]:
        """Every file, with its place, of the table that lists the name lying at `name`."""
        for entry in islice(self._entries_for(name), _MOST_CANDIDATES):
            if files := self._table_around(entry):
                return files
        return {}

    def _entries_for(self, name: range) -> Iterator[int]:
        image, order = self._image, self._image.byte_order
        address = image.address_of(name.start)
        if address is None or address >= 1 << 64:
            return
        pointer = struct.pack(order + "Q", address)
        # In a position-independent ELF file the pointer may exist only as a relocation's addend.
        for _, at in self._binary.search([pointer], image.relocations):
            if (at - image.relocations.start) % _RELA == 16:
                entry = image.offset_of(self._word(at - 16))
                if entry is not None:
                    self._last_relocation = at
                    yield entry
        # Apple's linker keeps a chain of fix-ups in a pointer's upper bits.
        needle = pointer[:4] if image.program.platform.os == "darwin" else pointer
        # Go's linker puts tables after the data that they describe, so the end is the nearer side.
        for _, at in self._binary.search([needle], image.extent, backwards=True, skip=self._skip):
            if self._word(at + 8) == len(name):
                yield at

    def _table_around(self, entry: int) -> dict[str, range]:
        for index in range(_MOST_ENTRIES):
            first = entry - index * _ENTRY
            count = self._word(first - 16)
            is_header = index < count <= _MOST_ENTRIES and self._word(first - 8) == count
            if is_header and self._target(first - _HEADER) == first:
                return self._files(first, count)
        return {}

    def _files(self, first: int, count: int) -> dict[str, range]:
        files = {}
        for entry in range(first, first + count * _ENTRY, _ENTRY):
            name, data = self._string(entry), self._string(entry + 16)
            if name is None or data is None or len(name) > 4096:
                return {}
            files[self._binary.read(name.start, len(name)).decode(errors="replace")] = data
        return files

    def _string(self, at: int) -> range | None:
        length = self._word(at + 8)
        start = self._target(at) if length else 0
        return None if start is None or start + length > self._binary.size else range(start, start + length)

    def _target(self, at: int) -> int | None:
        """The offset in the file that the pointer at `at` leads to."""
        address = self._word(at) or self._relocated(at)
        if self._image.program.platform.os == "darwin":
            address, base = address & _CHAINED_TARGET, self._image.segments[0].address
            address += base if address < base else 0
        return self._image.offset_of(address)

    def _relocated(self, at: int) -> int:
        table, address = self._image.relocations, self._image.address_of(at)
        if not table or address is None or address >= 1 << 64:
            return 0
        # Linkers sort relocations, so a table's own lie together.
        reach = 3 * _MOST_ENTRIES * _RELA
        nearby = range(self._last_relocation - reach, self._last_relocation + reach)
        for _, found in self._binary.search([struct.pack(self._image.byte_order + "Q", address)], nearby):
            if found in table and (found - table.start) % _RELA == 0:
                return self._word(found + 16)
        return 0

    def _word(self, at: int) -> int:
        return int.from_bytes(self._binary.read(at, 8), "little" if self._image.byte_order == "<" else "big")
