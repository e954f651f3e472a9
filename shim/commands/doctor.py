"""`oi-shim doctor`: what the next command would meet, or what a saved log shows."""

from pathlib import Path

from plumbum import cli

from shim import cluster
from shim import host as hosts
from shim.assets import lock
from shim.base import log
from shim.base.errors import UsageError
from shim.commands import diagnosis, rendering
from shim.commands.base import Command
from shim.commands.diagnosis import Report
from shim.installer import commands
from shim.installer.needs import CLOUDS
from shim.invocation import Invocation
from shim.launch import hooks
from shim.run import means, selection
from shim.run.assess import Question, assess, not_checked_line
from shim.run.selection import Choice


class App(Command):
    """Check the installer, this host and an asset directory. Changes nothing; exits 1 only if blocked."""

    directory = cli.SwitchAttr("--dir", str, argname="DIR", default=".", help="The asset directory")
    command = cli.SwitchAttr(
        "--command", str, argname="COMMAND", help="Judge for this installer command, not the likely next one"
    )
    full = cli.Flag("--full", help="Also run the installer's own validation, and ask the cluster's servers")
    host = cli.SwitchAttr("--host", str, argname="OS/ARCH", help="Judge for another machine")
    platform = cli.SwitchAttr(
        "--platform", str, argname="CLOUD", help="Judge for this cloud, not the config's"
    )
    log_file = cli.SwitchAttr("--log", str, argname="FILE", help="Explain the failure in a saved log instead")
    json = cli.Flag("--json", help="Print the report as JSON")

    def main(self) -> int:  # type: ignore[override]
        log.configure(None, verbose=self.settings.verbose)
        host = hosts.named(self.host) if self.host else hosts.detect()
        if self.log_file:
            from shim.commands import saved_log

            report = saved_log.report(Path(self.log_file), host)
        else:
            report = self._examine(host)
        if self.json:
            rendering.print_json(diagnosis.as_json(report))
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
        here = cluster.read(directory)
        command = self._named_command() or here.next_command
        invocation = Invocation((), {}, command=command.name, directory=directory)
        installer = selection.on_disk(invocation, self.settings, host.platform)
        question = Question(
            command,
            here,
            host,
            self.settings,
            installer,
            hooks.find(command.name, self.settings) if host.local else None,
            lock.holder(directory),
            platform=cloud,
            every_platform=not self.command,
        )
        assessment = assess(question, means.of_report(self.settings, full=self.full))
        path = installer.path if isinstance(installer, Choice) else None
        return diagnosis.of_assessment(assessment, path, cloud)

    def _named_command(self) -> commands.InstallerCommand | None:
        if self.command is None:
            return None
        known = {name: each for name, each in commands.COMMANDS.items() if each.uses_assets}
        name = " ".join(self.command.split())
        if name not in known:
            listed = ", ".join(f'"{each.name}"' for each in known.values() if not each.hidden)
            raise UsageError(f'--command: "{self.command}" is not one of {listed}')
        return known[name]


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
    if line := not_checked_line(report.not_checked):
        rendering.print_lines(line)
    print("\n" * bool(report.findings or report.plan) + f"Verdict: {report.verdict}")
