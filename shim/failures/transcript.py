"""The records in an installer's log: the log file, a terminal's scrollback or a CI job's output."""

import re
import stat
from collections.abc import Iterator, Sequence
from enum import IntEnum
from pathlib import Path
from typing import BinaryIO, NamedTuple

from shim.base.errors import ShimError

_BLOCK = 1 << 20
_KEPT = 1 << 15  # Of each end of a longer line: Go wraps errors outermost first, so the cause is last.
_NARROWEST_TERMINAL = 72
_MOST_WRAPS = 20


class Level(IntEnum):
    NONE = 0  # Not from the installer's logger: a shell's prompt, or the loader.
    DEBUG = 1
    INFO = 2
    WARNING = 3
    ERROR = 4
    FATAL = 5


class LogEntry(NamedTuple):
    line: int
    level: Level
    message: str


# Terminals show the whole word, or its first four letters until the installer has set up its logger.
_LEVELS = {level.name[:4]: level for level in Level} | {"TRAC": Level.DEBUG, "PANI": Level.FATAL}
_LOUD = (b"level=i", b"level=e", b"level=f", b"INFO", b"ERRO", b"FATA")
_LOGFMT = re.compile(r'level=(?<!-level=)(trace|debug|info|warning|error|fatal|panic)\b(?: msg=\\*+"?)?')
_TERMINAL = re.compile(r"(?<![\w\[=/-])(DEBUG?|INFO|WARN(?:ING)?|ERROR?|FATAL?)(?:\[\d{4}\])?(?: |$)")
_COLOUR = re.compile(r"(?:\x1b|\\u001b|\\x1b|\^\[)\[[0-9;?]{0,32}[A-Za-z]|\x1b\][^\x07\x1b]{0,256}\x07")
_JSON_BREAK = re.compile(r'(?:\\n|", "|\[")(?=level=|time=)')
_ESCAPE = re.compile(r"\\++([nrt]?)")


def records(log: Path, start: int, phrases: Sequence[str]) -> Iterator[LogEntry]:
    """From byte `start`: every info, error and fatal record, and any other line that holds a phrase.

    Nearly all of a long log is debug chatter, which is passed over without being split into lines.
    """
    if not stat.S_ISREG((status := log.stat()).st_mode):
        raise ShimError(f"{log} is not a regular file. Name a saved log, such as DIR/.openshift_install.log.")
    needles = (*_LOUD, *(phrase.encode() for phrase in phrases))
    with log.open("rb") as file:
        if file.read(3) == b"\x1f\x8b\x08":
            raise ShimError(f"{log} is compressed. Unpack it, and name the installer's log.")
        file.seek(0)
        # A log that has shrunk was replaced, so all of it is new.
        number = 1 + _newlines(file, start if start <= status.st_size else 0)
        for block in _blocks(file):
            counted = 0
            for begin in sorted({begin for needle in needles for begin in _lines_with(needle, block)}):
                number += block.count(b"\n", counted, begin)
                counted = begin
                yield from _records_at(block, begin, number)
            number += block.count(b"\n", counted)


def _newlines(file: BinaryIO, size: int) -> int:
    count = 0
    while chunk := file.read(min(_BLOCK, size - file.tell())):
        count += chunk.count(b"\n")
    return count


def _blocks(file: BinaryIO) -> Iterator[bytes]:
    """Whole lines, each ending in a newline, about a megabyte at a time."""
    unfinished = b""
    while chunk := file.read(_BLOCK):
        lines, newline, rest = (unfinished + chunk.replace(b"\0", b"")).rpartition(b"\n")
        unfinished = _clipped(rest)
        yield lines + newline
    yield unfinished + b"\n"


def _clipped(line: bytes) -> bytes:
    return line if len(line) <= 2 * _KEPT else line[:_KEPT] + line[-_KEPT:]


def _lines_with(needle: bytes, block: bytes) -> Iterator[int]:
    found = block.find(needle)
    while found >= 0:
        yield block.rfind(b"\n", 0, found) + 1
        found = block.find(needle, block.index(b"\n", found))


def _records_at(block: bytes, begin: int, number: int) -> Iterator[LogEntry]:
    text, begin = _line_at(block, begin)
    # Ansible reports all that a command printed as one line of JSON.
    pieces = _JSON_BREAK.split(text) if '"stderr' in text else text.split("\r")
    for piece in pieces:
        level, message = _parse(piece)
        if level >= Level.ERROR and len(pieces) == 1:
            message += "".join(_wrapped_tail(text, block, begin))
        if 'msg="' in piece or 'msg=\\"' in piece:  # The closing quote would split a folded sentence.
            message = message.rstrip().removesuffix('"')
        # Each layer of quoting doubles the backslashes, and no signature needs one.
        yield LogEntry(number, level, _ESCAPE.sub(_unescaped, message) if "\\" in message else message)


def _unescaped(escape: re.Match[str]) -> str:
    return " " if escape[1] else ""


def _wrapped_tail(text: str, block: bytes, begin: int) -> Iterator[str]:
    """The rest of a record that a terminal or a mail program folded."""
    for _ in range(_MOST_WRAPS):
        if len(text) < _NARROWEST_TERMINAL or begin == len(block):
            return
        width = len(text)
        text, begin = _line_at(block, begin)
        if len(text) > width + 20 or text.startswith("oi-shim:") or _parse(text)[0]:
            return
        yield text


def _line_at(block: bytes, begin: int) -> tuple[str, int]:
    end = block.index(b"\n", begin)
    text = _clipped(block[begin:end]).decode(errors="replace")
    return (_COLOUR.sub("", text) if "[" in text or "]" in text else text).strip("\r"), end + 1


def _parse(text: str) -> tuple[Level, str]:
    # CI puts its own time and level before the installer's. The installer, in turn, relays other
    # programs' records inside its debug ones.
    mark = None if text.startswith("DEBUG ") else _LOGFMT.search(text)
    mark = mark or _TERMINAL.search(text)
    if not mark:
        return Level.NONE, text
    return _LEVELS[mark[1][:4].upper()], text[mark.end() :]
