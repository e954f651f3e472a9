"""When the installer itself runs `oc`, to take files out of the release image."""

import os
from enum import Enum

from shim.assets.config import mirrors
from shim.assets.config.document import Document
from shim.assets.config.fields import Field
from shim.cluster import Cluster
from shim.installer.commands import InstallerCommand

AGENT_MEDIA = ("agent create image", "agent create pxe-files")

_OS_IMAGE = "OPENSHIFT_INSTALL_OS_IMAGE_OVERRIDE"
_CONSOLE_TOOL_SINCE = (4, 13)
_BARE_METAL_ISO_SINCE = (4, 22)


class OcNeed(Enum):
    """The value follows "needs oc" in a sentence."""

    BASE_ISO = "to take the base ISO from the mirrored release image"
    CONSOLE_TOOL = "to take agent-tui from the release image"


def of(command: InstallerCommand, cluster: Cluster, version: tuple[int, ...] | None) -> OcNeed | None:
    known = version or ()
    if command.name in AGENT_MEDIA:
        if _takes_mirrored_iso(cluster):
            return OcNeed.BASE_ISO
        if known >= _CONSOLE_TOOL_SINCE and not _is_on_oracle_cloud(cluster):
            return OcNeed.CONSOLE_TOOL
    boots_from_iso = cluster.cloud == "baremetal" and known >= _BARE_METAL_ISO_SINCE
    if command.name == "create cluster" and boots_from_iso and _takes_mirrored_iso(cluster):
        return OcNeed.BASE_ISO
    return None


def _takes_mirrored_iso(cluster: Cluster) -> bool:
    if os.environ.get(_OS_IMAGE):
        return False
    root = _install_config(cluster)
    if root is not None and mirrors.entries(root):
        return True
    # `agent create cluster-manifests` writes this file in any case, with only comments if there are none.
    registries = cluster.directory / "mirror" / "registries.conf"
    if not os.path.isfile(registries) or not os.access(registries, os.R_OK):
        return False
    with registries.open("rb") as file:
        lines = file.read(1024 * 1024).splitlines()
    return any(line.strip().startswith(b"[[registry.mirror]]") for line in lines)


def _is_on_oracle_cloud(cluster: Cluster) -> bool:
    root = _install_config(cluster)
    names = root.select("platform.external.platformName") if root is not None else ()
    return any(field.text == "oci" for field in names)


def _install_config(cluster: Cluster) -> Field | None:
    """The one in the directory, or else the one that an earlier command consumed."""
    document = cluster.config.content if cluster.config else cluster.remembered_config
    return document.roots[0] if isinstance(document, Document) and document.roots else None
