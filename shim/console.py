"""What the shim says to the user: only on stderr, every line prefixed, and copied to the log."""

import os

from shim import log


def note(message: str) -> None:
    _say("INFO", message)


def warn(message: str) -> None:
    _say("WARNING", f"warning: {message}")


def error(message: str) -> None:
    _say("ERROR", f"error: {message}")


def printable(text: str) -> str:
    """One line of text, with whatever a terminal would obey spelt out as an escape."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def write(message: str) -> None:
    """Print without logging."""
    lines = "\noi-shim:   ".join(printable(line) for line in message.split("\n"))
    try:  # noqa: SIM105 - contextlib is too dear for the pass-through path
        os.write(2, f"oi-shim: {lines}\n".encode())
    except OSError:
        pass  # A closed or hung-up stderr must not stop an install.


def can_ask() -> bool:
    return os.isatty(0) and os.isatty(2)


def confirm(question: str) -> bool:
    """Ask on the terminal. Without one the answer is no, and stdin is left for the installer."""
    if not can_ask():
        return False
    os.write(2, f"oi-shim: {printable(question)} [y/N] ".encode())
    return os.read(0, 1024).strip().lower() in (b"y", b"yes")


def _say(level: str, message: str) -> None:
    write(message)
    log.record(level, message)
