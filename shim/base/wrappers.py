"""Keeping the shim from running itself, under another name or by way of a script."""

import os
from pathlib import Path

_CHAIN = "OI_SHIM_WRAPPERS"  # The scripts that outer shims are running.
# Outside a comment: the console script's import, or a command line that passes its arguments on.
_CALLS_THE_SHIM = (
    rb"""(?m)^(?![ \t]*#).*?(from shim\.main import|--shim-as-installer|\boi-shim["']? .{0,200}\$[@*])"""
)


def leads_back(path: Path) -> bool:
    """Whether running this would only start the shim again."""
    if os.path.realpath(path) in os.environ.get(_CHAIN, "").split(":"):
        return True
    if not (text := script(path)):
        return False
    import re

    return bool(re.search(_CALLS_THE_SHIM, text))


def is_nested() -> bool:
    """Whether an outer shim has done the checking already."""
    return _CHAIN in os.environ


def guard(path: Path) -> dict[str, str]:
    """The variable to set for a script that might call the shim. Nothing else is given one."""
    text = script(path)
    if b"oi-shim" not in text and b"openshift-install" not in text:
        return {}
    return {_CHAIN: ":".join(filter(None, (os.environ.get(_CHAIN), os.path.realpath(path))))}


def script(path: Path) -> bytes:
    """The start of a file, if it is text."""
    if not os.path.isfile(path):
        return b""
    try:
        with path.open("rb") as file:
            start = file.read(65536)
    except OSError:
        return b""
    return b"" if b"\0" in start else start
