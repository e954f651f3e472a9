"""`oi-shim exec`, as help and completion know it. A run goes straight to `executing`, without plumbum."""

from plumbum import cli

from shim.commands import executing
from shim.commands.base import Command


class App(Command):
    """Run the command after -- with the release's oc on PATH, and the cluster's kubeconfig"""

    directory = cli.SwitchAttr(
        "--dir", argname="DIR", help="The asset directory whose release and kubeconfig to use"
    )

    def main(self, command: str, *arguments: str) -> int:  # type: ignore[override]
        return executing.run(executing.Request(self.directory, (command, *arguments)), self.settings)
