"""`oi-shim doctor`: what `create cluster` would meet, or what a saved log shows. It changes nothing."""

from dataclasses import asdict
from pathlib import Path

from plumbum import cli

from shim import host as hosts
from shim import log, selection
from shim.commands import diagnosis, rendering
from shim.commands.base import Command
from shim.commands.diagnosis import Report
from shim.errors import CannotRun, NotFound, UsageError
from shim.installer.needs import CLOUDS
from shim.invocation import Invocation
from shim.preflight import Examiner


class App(Command):
    """Check the installer, this host and an asset directory. Changes nothing; exits 1 only if blocked."""

    directory = cli.SwitchAttr("--dir", str, argname="DIR", default=".", help="The asset directory")
    host = cli.SwitchAttr("--host", str, argname="OS/ARCH", help="Judge for another machine")
    platform = cli.SwitchAttr(
        "--platform", str, argname="CLOUD", help="Judge for this cloud, not the config's"
    )
    log_file = cli.SwitchAttr("--log", str, argname="FILE", help="Explain the failure in a saved log instead")
    json = cli.Flag("--json", help="Print the report as JSON")

    def main(self) -> int:  # type: ignore[override]
        log.configure(None, verbose=self.settings.verbose)
        host = hosts.named(self.host) if self.host else hosts.detect()
        report = diagnosis.of_log(Path(self.log_file), host) if self.log_file else self._examine(host)
        if self.json:
            rendering.print_json(asdict(report))
        else:
            _print(report, self.log_file)
        return int(report.verdict == "blocked")

    def _examine(self, host: hosts.Host) -> Report:
        cloud = self.platform.lower() if self.platform else None
        if cloud and cloud not in CLOUDS:
            raise UsageError(f'--platform: "{self.platform}" is not one of {", ".join(CLOUDS)}')
        directory = Path(self.directory)
        if directory.exists() and not directory.is_dir():
            raise UsageError(f"--dir: {directory} is not a directory")
        invocation = Invocation((), {}, command="create cluster", directory=directory)
        examiner = Examiner(invocation, self.settings, host, doctor=True, cloud=cloud)
        choice = None
        try:
            choice = selection.select(invocation, self.settings, fetch=False, host=host.platform)
            return diagnosis.of_preflight(examiner.plan(choice), cloud)
        except (NotFound, CannotRun) as error:
            return diagnosis.without_installer(error, choice.path if choice else None, examiner)


def _print(report: Report, log_file: str | None) -> None:
    if log_file:
        rendering.print_findings(report.findings)
        if not report.findings:
            rendering.print_lines(f"Nothing in {log_file} matches a failure that the shim knows.")
        return
    installer = report.installer
    about = ", ".join(filter(None, (installer.version, installer.platform, installer.generation)))
    rendering.print_lines(f"Host:       {report.host}")
    rendering.print_lines(f"Installer:  {installer.path or 'none'}" + (f" ({about})" if about else ""))
    rendering.print_lines(f"Cloud:      {report.cloud or 'not known, so every part is judged'}\n")
    if report.components:
        rows = (
            (each.name, each.kind, each.platform or "-", "yes" if each.needed else "no", each.status)
            for each in report.components
        )
        rendering.print_table(("Part", "Kind", "Built for", "Needed", "Status"), rows)
        print()
    rendering.print_findings(report.findings)
    for step in report.plan:
        rendering.print_lines(
            f"plan: {step.summary}" + (" (provisional: needs a download)" * step.provisional)
        )
    print("\n" * bool(report.findings or report.plan) + f"Verdict: {report.verdict}")
