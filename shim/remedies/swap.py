"""Remedies 1 and 4: running another binary, for the payload that the user chose."""

from dataclasses import dataclass

from shim.installer.contents import Installer
from shim.launch.process import Launch
from shim.launch.workspace import Workspace
from shim.remedies.overrides import RELEASE_IMAGE
from shim.remedies.repair import Repair


@dataclass(frozen=True, kw_only=True)
class Swap(Repair):
    installer: Installer
    image: str | None  # To be named in the override, where it is not the new installer's own.

    def apply(self, launch: Launch, workspace: Workspace) -> Launch:
        launch = launch._replace(path=self.installer.path)
        return launch.setting(**{RELEASE_IMAGE: self.image}) if self.image else launch
