"""Values that this release does not take, though its schema allows them."""

from collections.abc import Iterator

from shim.assets.config import aliases, knowledge
from shim.base.findings import Finding, Severity
from shim.base.versions import spelt
from shim.checks.facts import ConfigFile, Facts
from shim.checks.registry import config_check
from shim.installer.commands import INSTALL_CONFIG


@config_check(
    "removed-network-types",
    "the network type",
    {"network-type-removed": "`OpenShiftSDN` or `Kuryr`, which installers reject from 4.15"},
    configs=(INSTALL_CONFIG,),
)
def removed_network_type(config: ConfigFile, facts: Facts) -> Iterator[Finding]:
    # The old spelling, `type`, counts only where `networkType` says nothing.
    stated = (field for field in aliases.fields_of(config.root, knowledge.NETWORK_TYPE) if field.text)
    field = next(stated, None)
    for name, release in knowledge.REMOVED_NETWORK_TYPES.items():
        if field and str(field.text).lower() == name.lower() and not facts.target.before(release):
            yield config.finding(
                "network-type-removed",
                Severity.error_if(facts.target.since(release)),
                f"installers reject the network type {name} from {spelt(release)}.",
                "Use OVNKubernetes, which builds a different cluster, or an older installer.",
                field.line,
            )


@config_check(
    "architectures",
    "the machines' architectures",
    {"architecture-not-in-payload": "A machine pool's architecture is not the release image's"},
    configs=(INSTALL_CONFIG,),
)
def architectures(config: ConfigFile, facts: Facts) -> Iterator[Finding]:
    payload = aliases.meaning(facts.target.payload or "", knowledge.ARCHITECTURE)
    for field in aliases.fields_of(config.root, knowledge.ARCHITECTURE):
        stated = aliases.meaning(field.text or "", knowledge.ARCHITECTURE)
        if payload and stated and stated != payload:
            yield config.error(
                "architecture-not-in-payload",
                f"{field} is {stated}, but this installer's release runs only on {payload}.",
                f"Write {payload}, or fetch another installer with --shim-payload-arch {stated} (or multi).",
                field.line,
            )
