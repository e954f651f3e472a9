"""What the shim says about a run that failed. Nothing here may change the exit status."""

import os
import shlex
from pathlib import Path

from shim.base import console
from shim.base.findings import Finding
from shim.invocation import Invocation
from shim.run.assess import Assessment
from shim.run.post_run import guarded

LOG = ".openshift_install.log"


def log_size(directory: Path) -> int:
    return os.path.getsize(directory / LOG) if os.path.isfile(directory / LOG) else 0


def explain_failure(
    invocation: Invocation, assessment: Assessment, start: int, backup: Path | None
) -> tuple[Finding, ...]:
    """The likely causes. `start`: how long the installer's log was before this run."""
    causes: tuple[Finding, ...] = ()
    directory, log = invocation.directory, invocation.directory / LOG
    where = shlex.quote(str(directory))
    with guarded("read the installer's log"):
        from shim.failures import explain

        if log_size(directory) != start:
            causes = explain.causes(log, start)
            for cause in causes:
                console.note(f"likely cause: {cause.message}\n{cause.fix}")
            if invocation.command == "create cluster" and explain.may_have_left_resources(log, start):
                console.note(
                    "cloud resources may have been left running, and may cost money.\n"
                    f"To remove them, run: oi-shim destroy cluster --dir {where}"
                )
    if backup and not os.path.lexists(directory / "install-config.yaml"):
        console.note(f"the install-config.yaml that the installer consumed is kept at {backup}")
    return causes
