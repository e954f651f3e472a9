"""The files in a compressed tar archive, read once as a stream and never unpacked.

It may be a stranger's. `tarfile.open` keeps every header, and reads a long name or a sparse map of any size
into memory, so only its parser of one header is used. A name is only ever text to match.
"""

import gzip
import re
import tarfile
import zlib
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

MOST_BYTES = 2 << 30
MOST_FILES = 100_000
GZIP = b"\x1f\x8b"
XZ = b"\xfd7zXZ\0"

_CHUNK = 1 << 18
_XZ_MEMORY = 20 << 20  # Enough for `xz -7`. agent-gather uses -6.
_LONGEST_HEADER = 1 << 14
_BLOCK = tarfile.BLOCKSIZE
_PAX_PATH = re.compile(rb"(?m)^\d+ path=(.*)$")


class Unreadable(Exception):
    """Why the rest cannot be read. Fits after the archive's name."""


class Stream:
    """Inflated bytes, in order."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
        self._chunk = memoryview(b"")
        self.position = 0

    def pieces(self, size: int) -> Iterator[memoryview]:
        if self.position + size > MOST_BYTES:
            raise Unreadable(f"inflates to more than the limit of {MOST_BYTES >> 30} GiB")
        while size > 0:
            if not self._chunk:
                self._chunk = memoryview(next(self._chunks, b""))
            if not self._chunk:
                raise Unreadable("is cut short")
            piece, self._chunk = self._chunk[:size], self._chunk[size:]
            size -= len(piece)
            self.position += len(piece)
            yield piece

    def read(self, size: int) -> bytes:
        return b"".join(self.pieces(size))

    def skip(self, size: int) -> None:
        for _ in self.pieces(size):
            pass


class Member(NamedTuple):
    """A regular file, which can be read only until the next is asked for."""

    name: str
    size: int
    stream: Stream

    def tail(self, size: int) -> bytes:
        """At most its last `size` bytes, from the start of a line."""
        if self.size <= size:
            return self.stream.read(self.size)
        self.stream.skip(self.size - size)
        return self.stream.read(size).partition(b"\n")[2]


def inflated(file: BinaryIO) -> Iterator[bytes]:
    magic = file.read(len(XZ))
    file.seek(0)
    try:
        yield from _from_xz(file) if magic == XZ else _from_gzip(file)
    except EOFError:
        raise Unreadable("is cut short") from None
    except (gzip.BadGzipFile, zlib.error):
        raise Unreadable("is damaged") from None


def members(stream: Stream) -> Iterator[Member]:
    """With those of an archive within it, such as agent-gather's bootstrap-gather.tar."""
    for count, member in enumerate(_entries(stream, nested=False)):
        if count == MOST_FILES:
            raise Unreadable(f"holds more than the limit of {MOST_FILES:,} files")
        if member:
            yield member


def _entries(stream: Stream, nested: bool) -> Iterator[Member | None]:
    """None stands for a link, a directory or any other entry that is passed over."""
    long_name = None
    while header := _next_header(stream):
        end = stream.position + header.size + -header.size % _BLOCK
        name, long_name = long_name or header.name, None
        member = None
        if header.type in (tarfile.GNUTYPE_LONGNAME, tarfile.XHDTYPE) and header.size <= _LONGEST_HEADER:
            long_name = _name_in(header.type, stream.read(header.size))
        elif header.isreg() and name.endswith("/bootstrap-gather.tar") and header.size and not nested:
            yield from _entries(stream, nested=True)
        elif header.isreg():
            member = Member(name, header.size, stream)
        yield member
        stream.skip(end - stream.position)


def _next_header(stream: Stream) -> tarfile.TarInfo | None:
    first = stream.position == 0
    block = stream.read(_BLOCK)
    if not block.strip(b"\0"):
        return None
    try:
        header = tarfile.TarInfo.frombuf(block, "utf-8", "replace")
    except tarfile.HeaderError:
        raise Unreadable("is not a tar archive" if first else "is damaged") from None
    if header.size < 0:
        raise Unreadable("is damaged")
    return header


def _name_in(kind: bytes, data: bytes) -> str | None:
    if kind == tarfile.GNUTYPE_LONGNAME:
        return data.rstrip(b"\0").decode(errors="replace")
    path = _PAX_PATH.search(data)
    return path[1].decode(errors="replace") if path else None


def _from_gzip(file: BinaryIO) -> Iterator[bytes]:
    with gzip.GzipFile(fileobj=file) as archive:
        while chunk := archive.read1(_CHUNK):
            yield chunk


def _from_xz(file: BinaryIO) -> Iterator[bytes]:
    """`lzma.open` cannot be given a limit on memory."""
    import lzma  # Some builds of Python lack it, and can still explain everything else.

    decoder = lzma.LZMADecompressor(memlimit=_XZ_MEMORY)
    while not decoder.eof:
        data = b""
        if decoder.needs_input and not (data := file.read(_CHUNK)):
            raise EOFError
        try:
            chunk = decoder.decompress(data, _CHUNK)
        except lzma.LZMAError:
            raise Unreadable(f"is damaged, or needs more than {_XZ_MEMORY >> 20} MiB to inflate") from None
        if chunk:
            yield chunk
