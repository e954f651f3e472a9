"""The shim's lines on stderr: each prefixed, and none able to steer the terminal."""

import os


def printable(text: str) -> str:
    """One line of text, with whatever a terminal would obey spelt out as an escape."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def write(message: str) -> None:
    lines = "\noi-shim:   ".join(printable(line) for line in message.split("\n"))
    try:  # noqa: SIM105 - contextlib is too dear for the pass-through path
        os.write(2, f"oi-shim: {lines}\n".encode())
    except OSError:
        pass  # A closed or hung-up stderr must not stop an install.
