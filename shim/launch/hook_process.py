"""Running one lifecycle hook, so that it never outlives an interrupted shim."""

import os
import signal
from pathlib import Path
from typing import cast

from shim.base.errors import Interrupted
from shim.launch import process
from shim.launch.supervisor import ENDING

_OWN_ENDING = 1.0  # Seconds for a hook to act on a Ctrl-C that reached it too.
_LAST_WORDS = 10.0  # Seconds between SIGTERM and SIGKILL.


def load() -> None:
    import plumbum  # noqa: F401


def run(hook: Path, variables: dict[str, str]) -> int:
    """Its exit status, or minus its signal."""
    import subprocess

    from plumbum import LocalPath, local

    def let_signals_in() -> None:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    # A hook may ask on a terminal, but input that is piped in is the installer's.
    stdin = None if os.isatty(0) else subprocess.DEVNULL
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, ENDING)  # Until there is a child to pass them to.
    try:
        with local.env():
            local.env.clear()
            local.env.update(process.environment() | variables)
            # Given these paths, plumbum does not look up a working directory that a hook may have removed.
            started = local[LocalPath(str(hook))].popen(
                cwd=".", stdin=stdin, stdout=2, stderr=None, preexec_fn=let_signals_in
            )
    except OSError:
        let_signals_in()
        raise
    child = cast("subprocess.Popen[bytes]", started)
    try:
        let_signals_in()
        return child.wait()
    except Interrupted:
        for patience, end in ((_OWN_ENDING, child.terminate), (_LAST_WORDS, child.kill)):
            try:
                child.wait(patience)
            except subprocess.TimeoutExpired:
                end()
        raise
