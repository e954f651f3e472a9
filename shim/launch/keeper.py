"""The process that looks after a run's private directory, and outlives the shim if it must.

It serves the 4.10 gate, and clears the directory away if the shim was killed before it could. It runs as
a script in a bare interpreter, so it imports nothing of the shim's.

    keeper.py ROOT ASSET_DIRECTORY [FILED_AS OS_ARCH]

Its stdin is a pipe that the shim and the installer hold open: the end of it means that both are gone.
"""

import os
import shutil
import sys
import threading
from contextlib import suppress
from pathlib import Path

WORKING = ".cwd"
GATE = "terraform.tfstate"
_BOOTSTRAP_IGNITION = "openshift-install-bootstrap-*.ign"


def serve_gate(root: Path, filed_as: str, os_arch: str) -> None:
    """`terraform init` opens the state after the links exist and before it scans them, once a stage."""
    gate, fresh = root / WORKING / GATE, root / WORKING / ".next"
    while True:
        descriptor = os.open(gate, os.O_WRONLY)  # Blocks until Terraform is there.
        try:
            for link in root.glob(f"openshift-install-*/plugins/openshift/local/*/*/{filed_as}/*"):
                with suppress(OSError):  # Made at an earlier opening, or gone with its stage.
                    (link.parent.parent / os_arch).mkdir(exist_ok=True)
                    (link.parent.parent / os_arch / link.name).symlink_to(os.readlink(link))
            # On the same FIFO, this reader would be taken for the next one.
            with suppress(OSError):
                fresh.unlink(missing_ok=True)
                os.mkfifo(fresh, 0o600)
                fresh.replace(gate)
        finally:
            os.close(descriptor)


def clear(root: Path, assets: Path, *, finished: bool) -> list[Path]:
    """Remove the directory, first moving what the installer saved in its working directory to `assets`.

    Returns those files. If one cannot be moved, this raises and nothing is removed.
    """
    rescued = []
    for file in (root / WORKING).glob("*"):
        if file.is_file() and not file.is_symlink():  # Above all errored.tfstate.
            target = assets / file.name
            target = assets / f"{file.name}.{root.name}" if os.path.lexists(target) else target
            rescued.append(Path(shutil.move(file, target)))
    # The installer's variables name this file, and `destroy bootstrap` on IBM Cloud reads it again.
    kept = [] if finished else list(root.glob(_BOOTSTRAP_IGNITION))
    for entry in root.glob("*"):
        if entry.is_dir() and not entry.is_symlink():
            shutil.rmtree(entry, ignore_errors=True)
        elif entry not in kept:
            entry.unlink()
    with suppress(OSError):
        root.rmdir()
    return rescued


if __name__ == "__main__":
    if sys.argv[3:]:
        threading.Thread(target=serve_gate, args=(Path(sys.argv[1]), *sys.argv[3:]), daemon=True).start()
    os.read(0, 1)
    clear(Path(sys.argv[1]), Path(sys.argv[2]), finished=False)
