"""The cluster that an asset directory describes: by its config, or else by the installer's state."""

import functools
from dataclasses import dataclass
from pathlib import Path

from shim.assets import state
from shim.assets.config import document
from shim.assets.config.document import Config
from shim.assets.state import State
from shim.releases.builds import Build

_NEED_LIBVIRT = ("create cluster", "destroy bootstrap", "destroy cluster")
_FLAVOURS = {
    (False, False): "standard",
    (True, False): "fips",
    (False, True): "baremetal",
    (True, True): "baremetal-fips",
}


@dataclass(frozen=True)
class Cluster:
    directory: Path
    config: Config | None
    state: State

    @property
    def cloud(self) -> str | None:
        return self.config.facts.cloud if self.config else self.state.cloud

    @property
    def feature_gates(self) -> bool:
        if self.config is None:
            return self.state.feature_gates
        return bool(self.config.facts.feature_set or self.config.facts.feature_gates)

    def build(self, wanted: Build, command: str) -> Build:
        """The build of a release that this cluster needs, where the user has not said."""
        facts = self.config.facts if self.config else None
        payload = wanted.payload
        if facts and not payload:
            payload = "multi" if len(facts.architectures) > 1 else min(facts.architectures, default="amd64")
        fips = facts.fips if facts else self.state.fips
        baremetal = self.cloud == "baremetal" and command in _NEED_LIBVIRT
        return Build(wanted.host, payload, _FLAVOURS[fips, baremetal])


@functools.cache
def read(directory: Path) -> Cluster:
    """Both choosing the installer and planning ask, and a large config is slow to parse."""
    return Cluster(directory, document.load(directory), state.read(directory))
