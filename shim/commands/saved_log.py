"""`doctor --log`: the report on a failure that has already happened."""

from pathlib import Path

from shim.base.findings import Finding, Severity
from shim.commands.diagnosis import Report
from shim.failures import explain
from shim.host import Host


def report(log: Path, host: Host) -> Report:
    findings = explain.causes(log)
    verdict = "blocked" if findings else "unknown"
    if explain.may_have_left_resources(log):
        message = "cloud resources may have been left running"
        fix = "To remove them, run `oi-shim destroy cluster` in the asset directory."
        findings += (Finding("resources-left", Severity.WARNING, message, fix),)
    return Report(str(host.platform), verdict, findings=findings)
