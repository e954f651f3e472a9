"""A cluster's shape, where the installer takes one that cannot come up."""

import re
from collections.abc import Iterator

from shim.assets.config import knowledge, networks
from shim.assets.config.fields import Field
from shim.assets.config.nodes import Mapping
from shim.base.findings import Finding, Severity
from shim.checks import extra_manifests
from shim.checks.facts import ConfigFile, Facts
from shim.checks.install_methods import INSTALLING, is_installer_provisioned
from shim.checks.registry import config_check, only
from shim.installer.commands import INSTALL_CONFIG

# A platform, a place in its machine pools, the unit, the least that may work, and what the guide asks for.
_SIZES = (
    ("aws", "rootVolume.size", "GiB", 25, 100),
    ("azure", "osDisk.diskSizeGB", "GB", 25, 100),
    ("gcp", "osDisk.diskSizeGB", "GB", 25, 100),
    ("nutanix", "memoryMiB", "MiB", 4096, 16384),
    ("nutanix", "osDisk.diskSizeGiB", "GiB", 25, 100),
    ("vsphere", "memoryMB", "MB", 4096, 16384),
    ("vsphere", "osDisk.diskSizeGB", "GB", 25, 100),
)
_WITH_CREDENTIALS_REQUESTS = ("alibabacloud", "aws", "azure", "gcp", "ibmcloud", "nutanix", "powervs")
_ALWAYS_MANUAL = ("nutanix", "powervs")


@config_check(
    "platform-count",
    "the platform",
    {"platform-ambiguous": "`none` or `external` stands beside another platform"},
    configs=(INSTALL_CONFIG,),
)
def platform_count(config: ConfigFile, facts: Facts) -> Iterator[Finding]:
    """The installer notices any other pair."""
    for platform in config.root.select("platform"):
        sections = [each for each in platform.children() if isinstance(each.value, Mapping)]
        names = {str(section.steps[-1]).lower() for section in sections}
        if len(names) > 1 and names & {"none", "external"} and isinstance(platform.value, Mapping):
            message = f"there are both {sections[0]} and {sections[1]}, and the installer will use only one."
            fix = "Remove the one that you do not mean."
            yield config.warning("platform-ambiguous", message, fix, sections[1].key_line)


@config_check(
    "control-plane-count",
    "the size of the control plane",
    {"two-control-plane-nodes": "There are two control plane nodes, with no arbiter and no fencing"},
    configs=(INSTALL_CONFIG,),
    commands=INSTALLING,
    before=(4, 19),  # Later installers reject it.
)
def control_plane_count(config: ConfigFile, facts: Facts) -> Iterator[Finding]:
    replicas = networks.replicas(config.root)
    if replicas and replicas[:2] == (2, 0) and not config.root.select("controlPlane.fencing"):
        message = "the control plane has 2 replicas, and bootstrapping waits for etcd to have 3 members."
        line = config.root.select("controlPlane.replicas")[0].line
        yield config.warning("two-control-plane-nodes", message, "Use 3, or 1 for a single node.", line)


@config_check(
    "machine-sizes",
    "the machines' sizes",
    {"machine-too-small": "A machine pool has far too little memory or disk"},
    configs=(INSTALL_CONFIG,),
    when=is_installer_provisioned,
)
def machine_sizes(config: ConfigFile, facts: Facts) -> Iterator[Finding]:
    root = config.root
    in_use = networks.platform_name(root)
    for platform, place, unit, least, advised in _SIZES:
        if platform != in_use:
            continue
        pools = [pool for name in knowledge.POOLS for pool in root.select(name)]
        pools = [pool for pool in pools if pool.text_at("replicas") != "0"]
        own = [pool.select(f"platform.{platform}.{place}") for pool in pools]
        fields = [field for found in own for field in found]
        if len(own) < 2 or not all(own):
            fields += root.select(f"platform.{platform}.defaultMachinePlatform.{place}")
        for field in fields:
            size = networks.whole_number(field)
            if size and size < least:  # Zero stands for the default.
                message = f"{field} is {size} {unit}, far too little for a node."
                fix = f"Write at least {advised}, or remove it to get the default."
                yield config.warning("machine-too-small", message, fix, field.line)


@config_check(
    "private-cluster",
    "the network of a private cluster",
    {"private-without-subnets": "`publish: Internal` on AWS, with no subnets of yours"},
    configs=(INSTALL_CONFIG,),
    when=is_installer_provisioned,
)
def private_cluster(config: ConfigFile, facts: Facts) -> Iterator[Finding]:
    root = config.root
    if networks.platform_name(root) != "aws" or (root.text_at("publish") or "").lower() != "internal":
        return
    if not (root.select("platform.aws.subnets[]") or root.select("platform.aws.vpc.subnets[]")):
        yield config.warning(
            "private-without-subnets",
            "publish is Internal and no subnets are given, so the API will be in a new VPC that this host "
            "cannot reach.",
            "List the private subnets of a VPC that this host can reach under platform.aws.",
            root.select("publish")[0].line,
        )


@config_check(
    "cluster-domain",
    "the cluster's domain",
    {"domain-repeats-name": "`baseDomain` starts with the cluster's name (a note)"},
    configs=(INSTALL_CONFIG,),
)
def cluster_domain(config: ConfigFile, facts: Facts) -> Iterator[Finding]:
    name, base = config.root.text_at("metadata.name"), config.root.text_at("baseDomain") or ""
    if name and base.startswith(f"{name}.") and base.count(".") > 1 and re.fullmatch(r"[a-z0-9.-]+", base):
        message = f"baseDomain starts with the cluster's name, so the API will be api.{name}.{base}."
        fix = f"If you mean api.{base}, write baseDomain: {base.removeprefix(f'{name}.')}"
        line = config.root.select("baseDomain")[0].line
        yield config.finding("domain-repeats-name", Severity.NOTE, message, fix, line)


@config_check(
    "manual-credentials",
    "the operators' credentials",
    {"credentials-manifests-missing": "Credentials are `Manual`, and no manifest supplies any"},
    configs=(INSTALL_CONFIG,),
    or_remembered=True,
    commands=only("create cluster"),
)
def manual_credentials(config: ConfigFile, facts: Facts) -> Iterator[Finding]:
    """Not sure, since the secrets can also be applied while the cluster bootstraps."""
    if not _is_manual(config.root) or extra_manifests.are_consumed(config, facts):
        return
    if any(map(_holds_credentials, extra_manifests.texts(facts))):
        return
    fix = "Copy the manifests that ccoctl makes into manifests/."
    if not config.remembered:
        fix = "Run `create manifests` first, then copy the manifests that ccoctl makes into manifests/."
    field = config.root.child("credentialsMode")
    yield config.warning(
        "credentials-manifests-missing",
        "credentialsMode is Manual, and no manifest holds credentials for the cluster's operators.",
        fix,
        field.line if field else None,
    )


def _is_manual(root: Field) -> bool:
    platform = networks.platform_name(root)
    if platform in _ALWAYS_MANUAL or root.text_at("platform.azure.cloudName") == "AzureStackCloud":
        return True
    return (
        platform in _WITH_CREDENTIALS_REQUESTS and (root.text_at("credentialsMode") or "").lower() == "manual"
    )


def _holds_credentials(manifest: str) -> bool:
    """Every release asks for some secret named ...credentials, and the installer itself writes none."""
    is_secret = re.search(r"""\bkind["']?: *["']?Secret\b""", manifest)
    return bool(is_secret and re.search(r"""\bname["']?: *["']?[a-z-]{0,60}credentials\b""", manifest))
