"""Reading and searching a file of several hundred MB in a few MB of memory."""

import io
import os
from collections.abc import Iterable, Iterator

_CHUNK = 1 << 18  # Small enough to stay in the processor's cache from one needle to the next.
_LARGEST_READ = 1 << 24


class Binary:
    """A stretch of an open file."""

    def __init__(self, descriptor: int, size: int, start: int = 0) -> None:
        self._descriptor, self.size, self._start = descriptor, size, start

    def read(self, offset: int, size: int) -> bytes:
        size = min(size, self.size - offset, _LARGEST_READ)
        return os.pread(self._descriptor, size, self._start + offset) if offset >= 0 and size > 0 else b""

    def within(self, offset: int, size: int) -> "Binary":
        return Binary(self._descriptor, size, self._start + offset)

    def open(self) -> io.RawIOBase:
        return _Stream(self)

    def search(
        self, needles: Iterable[bytes], span: range, *, backwards: bool = False, skip: Iterable[range] = ()
    ) -> Iterator[tuple[bytes, int]]:
        """Each needle found, with its offset. The caller may add to `skip` as it learns more."""
        overlap = max(map(len, needles)) - 1
        stop = min(span.stop, self.size)
        starts = range(max(span.start, 0), stop, _CHUNK)
        for start in reversed(starts) if backwards else starts:
            size = min(_CHUNK, stop - start)
            if any(start in known and start + size <= known.stop for known in skip):
                continue
            chunk = self.read(start, size + overlap)
            for needle in needles:
                at = chunk.find(needle)
                while 0 <= at < size:
                    yield needle, start + at
                    at = chunk.find(needle, at + 1)


class _Stream(io.RawIOBase):
    def __init__(self, binary: Binary) -> None:
        self._binary, self._position = binary, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0) -> int:
        self._position = max(0, offset + (0, self._position, self._binary.size)[whence])
        return self._position

    def read(self, size: int = -1) -> bytes:
        data = self._binary.read(self._position, self._binary.size if size < 0 else size)
        self._position += len(data)
        return data
