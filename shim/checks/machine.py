"""What is on this machine, or is not, that the installer will trip over."""

import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from shim import programs
from shim.assets.config.review import COMPANIONS
from shim.cluster import Cluster
from shim.findings import Finding, Severity
from shim.host import Host
from shim.installer.contents import Generation, Installer
from shim.installer.needs import CLOUDS, Needs

_USER_APPROVED = 0x40  # In the flags that open a quarantine attribute.


def quarantine(installer: Installer, host: Host) -> Iterator[Finding]:
    xattr = programs.find("xattr") if host.platform.os == "darwin" else None
    if xattr is None:
        return
    from plumbum import local

    status, value, _ = local[xattr].run(["-p", "com.apple.quarantine", str(installer.path)], retcode=None)
    flags = re.match(r"[0-9a-f]+", value)
    if status == 0 and not (flags and int(flags[0], 16) & _USER_APPROVED):
        fix = f"If you trust it, run: xattr -d com.apple.quarantine {shlex.quote(str(installer.path))}"
        message = f"macOS has quarantined {installer.path}, and Gatekeeper may stop it"
        yield Finding("quarantined", Severity.WARNING, message, fix)


def stray_providers(installer: Installer, needs: Needs, os_arch: str) -> Iterator[Finding]:
    """Terraform 0.12 looks in these places too, and a versioned provider outranks the installer's own."""
    if installer.generation is not Generation.FLAT_PLUGINS:
        return
    places = {Path.cwd(), installer.path.resolve().parent, Path.cwd() / "terraform.d" / "plugins" / os_arch}
    for place in sorted(places):
        for name in needs.names:
            for path in place.glob(f"terraform-provider-{name}_v*"):
                message = f"this will be used instead of the installer's own {name} provider"
                yield Finding("stray-provider", Severity.WARNING, message, "Move it elsewhere.", str(path))


def nmstatectl(cluster: Cluster, command: str) -> Iterator[Finding]:
    """The agent-based and image-based installers check a host's networkConfig by running nmstatectl."""
    for family, name in COMPANIONS.items():
        path = cluster.directory / name
        if not (command.startswith(f"{family} create") or (command == "doctor" and path.is_file())):
            continue
        wanted = family == "agent" and cluster.config is not None and cluster.config.facts.needs_nmstate
        if path.is_file():
            with path.open("rb") as file:
                wanted |= bool(re.search(rb"(?im)^[^#\n]{0,200}\bnetworkConfig\b", file.read(10 << 20)))
        if wanted and not programs.find("nmstatectl"):
            message = "nmstatectl is not on PATH, and the installer runs it to check each networkConfig"
            yield Finding("no-nmstatectl", Severity.WARNING, message, "Install the nmstate package.")
            return


def libvirt(cluster: Cluster, installer: Installer) -> Iterator[Finding]:
    """Before 4.16 only the build that links libvirt can make a bare-metal cluster's bootstrap machine."""
    version, image = installer.numbers, installer.stamps.image
    if cluster.cloud != "baremetal" or not version or version >= CLOUDS["baremetal"].terraform_before:
        return
    linked = any("libvirt" in library for program in installer.programs for library in program.libraries)
    if not (linked or "baremetal" in installer.path.name):
        fix = "Run: oc adm release extract --command openshift-baremetal-install "
        fix += shlex.quote(image or "PULLSPEC")
        message = f"bare metal before 4.16 needs openshift-baremetal-install, and {installer.path} is not it"
        yield Finding("not-baremetal-installer", Severity.WARNING, message, fix)
