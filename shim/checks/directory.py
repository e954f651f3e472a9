"""What earlier runs have left in the asset directory, and what it has lost."""

import os
import re
import shlex
import time
from collections.abc import Iterator
from pathlib import Path

from shim.assets import record
from shim.cluster import Cluster
from shim.findings import Finding, Severity
from shim.installer.contents import Installer
from shim.installer.needs import Needs
from shim.releases.builds import same_image
from shim.settings import Settings

_CERTIFICATE_LIFE = 24 * 3600
_USE_CERTIFICATES = ("create cluster", "create ignition-configs", "wait-for bootstrap-complete")
_AFRESH = "Use a new directory; `oi-shim config restore --dir NEW` puts a consumed config there."


def leftovers(cluster: Cluster, command: str, needs: Needs) -> Iterator[Finding]:
    directory = cluster.directory
    severity = Severity.ERROR if needs.certain else Severity.WARNING
    destroy = f"oi-shim destroy cluster --dir {_quoted(directory)}"
    if "terraform" in needs.names and os.path.lexists(path := directory / "terraform"):
        message = "this is left from an interrupted run, or is your own; the installer fails if it exists"
        fix = f"Move it away: mv {_quoted(path)} {_quoted(path)}.old"
        if (directory / record.METADATA).exists() and command == "create cluster":
            fix = f"If that run made cloud resources, first run: {destroy}\n{fix}"
        yield Finding("leftover-terraform", severity, message, fix, str(path))
    if command != "create cluster":
        return
    kubeconfig = directory / ".clusterapi_output" / "envtest.kubeconfig"
    reentrant = os.environ.get("OPENSHIFT_INSTALL_REENTRANT", "").lower() == "true"
    if "cluster-api" in needs.names and kubeconfig.exists() and not reentrant:
        message = "an earlier run left this, so a cluster may exist; the installer will not start another"
        fix = f"Run: {destroy}\nThen use a new directory, or run: rm -r {_quoted(kubeconfig.parent)}"
        yield Finding("leftover-envtest", severity, message, fix, str(kubeconfig))
    # `create ignition-configs` writes metadata.json too, beside bootstrap.ign, and builds nothing.
    started = (directory / record.METADATA).exists() and not (directory / "bootstrap.ign").exists()
    if cluster.state.made_cluster or started:
        message = (
            f"{directory} has already been used for a cluster, whose name, keys and certificates it keeps"
        )
        fix = f"To remove that cluster, run: {destroy}\nFor another one: {_AFRESH[0].lower()}{_AFRESH[1:]}"
        yield Finding("directory-reused", Severity.WARNING, message, fix)


def certificates(cluster: Cluster, command: str) -> Iterator[Finding]:
    if command not in _USE_CERTIFICATES:
        return
    ignition, stated = cluster.directory / "bootstrap.ign", cluster.state.certificates_expire
    if stated or ignition.exists():
        expiry = stated.timestamp() if stated else ignition.stat().st_mtime + _CERTIFICATE_LIFE
        if expiry < time.time():
            age = (time.time() - expiry + _CERTIFICATE_LIFE) / 3600
            message = (
                f"the ignition certificates in {cluster.directory} are {age:.0f} hours old and last 24; "
                "machines that boot from them now may never join"
            )
            yield Finding("stale-certificates", Severity.WARNING, message, _AFRESH)


def metadata(cluster: Cluster, command: str, settings: Settings) -> Iterator[Finding]:
    """The installer consumes nothing before it fails for this, so it is left to fail."""
    path = cluster.directory / record.METADATA
    destroying = command == "destroy cluster"
    if path.exists() or not (destroying or (record.id_in(cluster.directory) and not cluster.config)):
        return
    copies = record.metadata_copies(cluster.directory, settings)
    if not (copies or destroying):
        return
    fix = "The shim has no copy. Check --dir: it must name the directory that made the cluster."
    if copies:
        # The path may have served several clusters, so the user must be able to tell which this is.
        name = re.search(r'"infraID": *"([\w.-]{1,63})"', copies[0].read_text(errors="replace"))
        day = time.strftime("%Y-%m-%d", time.localtime(copies[0].stat().st_mtime))
        fix = f"The shim kept a copy for {name[1] if name else 'a cluster'}, made here on {day}.\n"
        fix += f"If that is the cluster you mean, restore it with: cp {_quoted(copies[0])} {_quoted(path)}"
    message = "this file is missing, and `destroy cluster` needs it"
    yield Finding("metadata-missing", Severity.WARNING, message, fix, str(path))


def maker(
    cluster: Cluster, made: record.Record | None, installer: Installer, image: str | None
) -> Iterator[Finding]:
    """`image`: the user's override of the payload, if any."""
    stamps, earlier = installer.stamps, None
    if made and made.version and stamps.version:
        earlier = made.version if made.version != stamps.version else None
    elif made and made.identity != record.identity(installer.path):
        earlier = made.version or made.installer
    elif not (made or image) and stamps.image and cluster.state.image:
        earlier = None if same_image(cluster.state.image, stamps.image) else cluster.state.image
    if earlier:
        message = f"{cluster.directory} was made by {earlier}, and this installer is {installer}"
        fix = "Another release may misread its state. Run the one that made it, or use a new directory."
        yield Finding("other-installer", Severity.WARNING, message, fix)


def _quoted(path: Path) -> str:
    return shlex.quote(f"./{path}" if str(path).startswith("-") else str(path))
