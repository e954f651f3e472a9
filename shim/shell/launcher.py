"""An `openshift-install` on PATH that runs the shim, for the scripts and tools that no alias reaches.

It is a script and not a link, because copying a real installer over a link would overwrite the shim.
"""

import os
import re
import shlex
from pathlib import Path

from shim.base import atomic, console, programs, wrappers
from shim.base.errors import ShimError
from shim.invocation import AS_INSTALLER, INSTALLER_NAME
from shim.shell import scripts

_START = b"#!/bin/sh\n# Written by `oi-shim shell-init --bin-dir`. Delete it to undo that.\nexec "
_END = f' {AS_INSTALLER} "$@"\n'.encode()
_UNEDITED = re.compile(re.escape(_START) + b".*(?:oi-shim'?|-m shim)" + re.escape(_END))


def install(directory: Path, *, dry_run: bool) -> None:
    """Replaces nothing but a launcher that runs another installation of the shim."""
    path = directory / INSTALLER_NAME
    wanted = _START + os.fsencode(shlex.join(scripts.own_command())) + _END
    present = wrappers.script(path)
    if os.path.lexists(directory) and not directory.is_dir():
        raise ShimError(f"--bin-dir: {directory} is not a directory. Name one that is on PATH.")
    if present == wanted and os.access(path, os.X_OK):
        pass  # As on every start of a shell whose rc file has this command.
    elif not os.path.lexists(path) or (_UNEDITED.fullmatch(present) and not path.is_symlink()):
        if dry_run:
            console.note(f"dry run: would write {path}")
            return
        directory.mkdir(parents=True, exist_ok=True)
        atomic.write(path, wanted, mode=0o755)
        console.note(f"wrote {path}, which runs the shim")
    elif wrappers.leads_back(path):
        console.note(f"{path} already runs the shim, and is left as it is")
    else:
        raise ShimError(
            f"{path} already exists and is not the shim's, so nothing was written.\n"
            f"Name a directory that comes before it on PATH, and the shim will find it there.\n"
            f"Or move it away, after storing it with: oi-shim releases import {shlex.quote(str(path))}"
        )
    _warn_if_unreached(path)


def _warn_if_unreached(path: Path) -> None:
    first = programs.find(INSTALLER_NAME)
    if not (first and wrappers.leads_back(Path(first))):
        found = first or f"no {INSTALLER_NAME}"
        console.warn(f"scripts will find {found}. Put {path.parent} at the front of PATH.")
