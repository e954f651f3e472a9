"""The scripts in `hooks/`, made to run this installation of the shim whatever PATH holds later."""

import os
import shlex
import sys
from pathlib import Path

from shim.base.errors import UsageError

SHELLS = ("bash", "zsh", "fish")
_PACKAGED = Path(__file__).with_name("hooks")
_HOOKS = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).parents[2] / "hooks"  # As in a checkout.
EXAMPLES = _HOOKS / "examples"


def integration(shell: str) -> bytes:
    """Completion, and then the alias that shares it."""
    if shell not in SHELLS:
        raise UsageError(
            f'there is no integration for the shell "{shell}". Choose from {", ".join(SHELLS)}.\n'
            "For any other shell, run: oi-shim shell-init --bin-dir ~/bin"
        )
    quote = _fish_quote if shell == "fish" else shlex.quote
    parts = ((_HOOKS / part / f"oi-shim.{shell}").read_text("utf-8") for part in ("completion", "alias"))
    command = " ".join(map(quote, own_command()))
    return os.fsencode("\n".join(parts).replace("command oi-shim ", f"command {command} "))


def own_command() -> list[str]:
    """How this shim was started. Links stay unresolved: Homebrew's and pipx's outlast an upgrade."""
    if os.path.basename(sys.argv[0]) == "__main__.py":
        return [sys.executable, "-P", "-m", "shim"]  # Without -P, a ./shim/ would be run instead.
    return [os.path.abspath(sys.argv[0])]


def _fish_quote(word: str) -> str:
    """Unlike other shells, fish reads backslashes between single quotes."""
    return "'" + word.replace("\\", "\\\\").replace("'", "\\'") + "'"
