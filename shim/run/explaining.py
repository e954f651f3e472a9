"""What the shim says about a run that failed. Nothing here may change the exit status."""

import importlib
import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from shim.base import console
from shim.base.findings import Finding, Severity
from shim.base.quoting import quoted
from shim.invocation import Invocation
from shim.run.assess import Assessment
from shim.run.post_run import guarded

if TYPE_CHECKING:
    from shim.failures.explain import Explanation
    from shim.failures.surroundings import Surroundings

LOG = ".openshift_install.log"


def load(assessment: Assessment | None = None) -> None:
    """Import all that `explain_failure` needs: the shim may be upgraded or removed during an install.

    Given the run's assessment, the probes are left out unless they could be made again.
    """
    importlib.import_module("shim.failures.explain")
    from shim.run import related_checks

    if assessment is None or related_checks.may_probe(assessment.facts):
        related_checks.load_probes()


def log_size(directory: Path) -> int:
    return os.path.getsize(directory / LOG) if os.path.isfile(directory / LOG) else 0


def explain_failure(
    invocation: Invocation, assessment: Assessment, start: int, backup: Path | None
) -> tuple[Finding, ...]:
    """The likely causes. `start`: how long the installer's log was before this run."""
    causes: tuple[Finding, ...] = ()
    directory = invocation.directory
    with guarded("read the installer's log"):
        if log_size(directory) not in (0, start):
            from shim.failures import explain

            explanation = explain.of_log(directory / LOG, _surroundings(assessment, backup), start)
            causes = explanation.causes
            _tell(explanation, invocation, assessment)
    if backup and not os.path.lexists(directory / backup.name):
        console.note(f"the {backup.name} that the installer consumed is kept at {backup}")
    return causes


def _tell(explanation: "Explanation", invocation: Invocation, assessment: Assessment) -> None:
    log = invocation.directory / LOG
    for cause in explanation.causes:
        console.note(f"likely cause: {_worded(cause, log)}")
    for remark in explanation.remarks:
        say = console.warn if remark.severity is Severity.WARNING else console.note
        say(_worded(remark, log))
    with guarded("repeat the checks that bear on the failure"):
        _tell_related(explanation, assessment)
    if invocation.command == "create cluster" and explanation.resources_left:
        console.note(
            "resources that the installer made may have been left running, and may cost money.\n"
            f"To remove them, run: oi-shim destroy cluster --dir {quoted(invocation.directory)}"
        )


def _tell_related(explanation: "Explanation", assessment: Assessment) -> None:
    from shim.run import related_checks

    now = []
    if not explanation.interrupted:  # Whoever pressed Ctrl-C is not kept waiting.
        now = related_checks.probe_again(explanation.causes, assessment.facts)
    for finding in now:
        console.note(f"checked again just now: {finding}")
    repeated = {finding.id for finding in now}
    for finding in related_checks.earlier_warnings(explanation.causes, assessment.findings):
        if finding.id not in repeated:
            console.note(f"warned of before the install: {finding}")


def _worded(finding: Finding, log: Path) -> str:
    """The user has just seen the log go by, so a place in it is left out."""
    if finding.file == str(log):
        finding = replace(finding, file=None, line=None)
    return str(finding)


def _surroundings(assessment: Assessment, backup: Path | None) -> "Surroundings":
    from shim.assets.config import secret_values
    from shim.failures import surroundings

    facts = assessment.facts
    configs = dict(facts.cluster.configs)
    for name, config in configs.items():
        if backup and not os.path.lexists(config.path) and os.path.exists(backup.with_name(name)):
            configs[name] = config._replace(path=backup.with_name(name))
    filled: set[str] = set()
    for steps, value in facts.filled.items():
        if value:
            filled |= {value, *secret_values.in_field(steps, value)}
    return surroundings.gather(facts.directory, configs, facts.cluster.remembered_config, filled)
