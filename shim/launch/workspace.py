"""A private directory for one run's repairs. It is made on first use and removed afterwards."""

import fcntl
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from shim import host
from shim.base import console
from shim.base.errors import ShimError, describe
from shim.base.settings import Settings

if TYPE_CHECKING:
    import subprocess

# Terraform's plugins listen on sockets in TMPDIR, and a socket's whole path must fit in 104 bytes.
_LONGEST_PARENT = 104 - len("/oi-shim-12345678/plugin1234567890") - 1
_MOST_REVIVALS = 20


class Workspace:
    def __init__(self, assets: Path, settings: Settings) -> None:
        self._assets, self._settings = assets, settings
        self._root: Path | None = None
        self._gate: tuple[str, ...] = ()
        self._keeper: subprocess.Popen[bytes] | None = None
        self._revivals = 0
        self.finished = False  # Whether the installer succeeded.

    @property
    def root(self) -> Path:
        if self._root is None:
            self._root = self._make()
            self._lifeline, end = os.pipe()
            fcntl.fcntl(end, fcntl.F_DUPFD, 10)  # For the installer to inherit.
            os.close(end)
            self._start_keeper()
        return self._root

    def serve_gate(self, filed_as: str, os_arch: str) -> None:
        self._gate = (filed_as, os_arch)
        self._start_keeper()

    def tend(self) -> None:
        """Without a keeper the installer would wait at the gate for ever."""
        if self._keeper is None or self._keeper.poll() is None:
            return
        self._revivals += 1
        try:
            if self._revivals > _MOST_REVIVALS:
                raise OSError("it keeps dying")
            self._start_keeper()
        except OSError as error:
            self._keeper = None
            warning = f"cannot restart the shim's helper process: {describe(error)}"
            if self._gate:
                warning += "\nIf the installer stalls in `terraform init`, kill it and run again."
            console.warn(warning)

    def __enter__(self) -> "Workspace":
        return self

    def __exit__(self, *_: object) -> None:
        if self._root is None:
            return
        from shim.launch import keeper

        self._stop_keeper()
        try:
            for file in keeper.clear(self._root, self._assets, finished=self.finished):
                console.note(
                    f"moved {file.name}, which the installer left in its working directory, to {file}"
                )
        except OSError as error:
            console.warn(f"{self._root} may hold Terraform's state, and is left in place: {describe(error)}")

    def _make(self) -> Path:
        import tempfile

        places = (
            os.environ.get("TMPDIR") or "/tmp",
            "/tmp",
            "/var/tmp",
            str(self._settings.directories.cache),
        )
        problem = "each is mounted noexec"
        for place in sorted(places, key=lambda place: len(os.fsencode(place)) > _LONGEST_PARENT):
            try:
                if not host.is_noexec(place):
                    return Path(tempfile.mkdtemp(prefix="oi-shim-", dir=os.path.abspath(place)))
            except OSError as error:
                problem = describe(error)
        raise ShimError(f"there is no temporary directory for the repairs ({problem}). Set TMPDIR to one.")

    def _start_keeper(self) -> None:
        import subprocess

        from shim.launch import keeper

        self._stop_keeper()
        self._keeper = subprocess.Popen(
            [sys.executable, "-I", "-S", keeper.__file__, self.root, self._assets.absolute(), *self._gate],
            stdin=self._lifeline,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd="/",
            start_new_session=True,  # Ctrl-C must not reach it: signals do not wake an installer at the gate.
        )

    def _stop_keeper(self) -> None:
        if self._keeper:
            self._keeper.kill()
            self._keeper.wait()
