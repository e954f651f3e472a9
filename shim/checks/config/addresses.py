"""VIPs and static addresses that are taken twice, or that do not fit their network."""

from collections.abc import Iterator

from shim.assets.config import machines, networks
from shim.assets.config.fields import Field
from shim.assets.config.machines import Machine, NetworkConfig
from shim.assets.config.networks import Address, Network, StatedAddress, Subnet
from shim.base.findings import Finding
from shim.checks.facts import ConfigFile, Facts
from shim.checks.install_methods import (
    INSTALLING,
    inventory,
    is_agent_based,
    refused_by_assisted_service,
)
from shim.checks.registry import CREATING, check, config_check
from shim.installer.commands import (
    AGENT_CONFIG,
    CONFIGS,
    IMAGE_CONFIG,
    IMAGE_INSTALLATION_CONFIG,
    INSTALL_CONFIG,
)

_VIPS_UNCHECKED = ("vsphere", "nutanix")  # On the others the installer keeps VIPs in the machine network.
_WITHOUT_VIPS = ("none", "external")


@config_check(
    "vips",
    "the VIPs",
    {
        "vip-reserved": "A VIP is its network's own or broadcast address",
        "vip-outside-network": "A VIP on vSphere or Nutanix is in no `machineNetwork`",
    },
    configs=(INSTALL_CONFIG,),
    commands=INSTALLING,
)
def vips(config: ConfigFile, facts: Facts) -> Iterator[Finding]:
    root = config.root
    subnets = networks.machine_networks(root)
    for address, field in networks.managed_vips(root):
        holders = [subnet.network for subnet in subnets if address in subnet.network]
        if holders and all(_reserved_as(address, network) for network in holders):
            message = (
                f"{field}, {address}, is the {_reserved_as(address, holders[0])} address of {holders[0]}."
            )
            yield config.warning(
                "vip-reserved", message, "Choose a free address in that network.", field.line
            )
        elif subnets and not holders and _must_hold_vips(subnets, root, facts):
            yield config.finding(
                "vip-outside-network",
                refused_by_assisted_service(facts),
                f"{field}, {address}, is outside the machine network, {networks.listed(subnets)}.",
                "Choose a free address in the nodes' subnet, or correct networking.machineNetwork.",
                field.line,
            )


@check(
    "host-addresses",
    "the hosts' addresses",
    {
        "address-repeated": "Two of the VIPs, BMCs, hosts and bootstrap machine have one address",
        "host-outside-network": "A host's static addresses are in no `machineNetwork`",
    },
    configs=(INSTALL_CONFIG, AGENT_CONFIG),
    commands=INSTALLING,
)
def host_addresses(facts: Facts) -> Iterator[Finding]:
    listed, install = inventory(facts), facts.config(INSTALL_CONFIG)
    if not (listed and listed.hosts and install):
        return
    subnets = networks.machine_networks(install.root)
    yield from _of_repeats(listed.hosts, subnets, listed.config, install)
    for host in listed.hosts if subnets else ():
        if _must_be_in_machine_network(host, install.root, facts):
            yield from _of_membership(host, subnets, listed.config, facts)


@check(
    "static-networks",
    "the hosts' static networks",
    {
        "address-reserved": "A static address is its subnet's own or broadcast address",
        "gateway-unreachable": "A gateway is in none of the host's subnets, or is the host itself",
    },
    configs=CONFIGS,
    commands=CREATING,
)
def static_networks(facts: Facts) -> Iterator[Finding]:
    if listed := inventory(facts):
        for host in listed.hosts:
            yield from _of_network_config(host.network, listed.config)
    for name in (IMAGE_CONFIG, IMAGE_INSTALLATION_CONFIG):
        if config := facts.config(name):
            yield from _of_network_config(machines.network_config(config.root.child("networkConfig")), config)


def _reserved_as(address: Address, network: Network) -> str | None:
    if network.version == 6 or network.num_addresses <= 2:
        return None
    if address == network.network_address:
        return "network"
    return "broadcast" if address == network.broadcast_address else None


def _must_hold_vips(subnets: list[Subnet], root: Field, facts: Facts) -> bool:
    if networks.platform_name(root) not in _VIPS_UNCHECKED:
        return False
    # `create install-config` writes the default whatever the VIPs are, and such clusters do come up.
    is_default = [str(subnet.network) for subnet in subnets] == [networks.DEFAULT_MACHINE_NETWORK]
    return is_agent_based(facts) or not is_default


def _of_repeats(
    hosts: list[Machine], subnets: list[Subnet], config: ConfigFile, install: ConfigFile
) -> Iterator[Finding]:
    """Only in the machine network: hosts may well repeat an address on links of their own."""
    bootstrap = networks.stated_addresses(install.root.select("platform.baremetal.bootstrapExternalStaticIP"))
    claims = [(install, each) for each in (*networks.managed_vips(install.root), *bootstrap)]
    for host in hosts:
        own = {each.address: each.field for each in host.network.addresses}
        inside = [address for address in own if networks.holds(subnets, address)]
        claims += [(config, StatedAddress(address, own[address])) for address in inside]
    # One emulator may serve as the BMC of every host.
    owners: dict[Address | None, Field] = {}
    for host in reversed(hosts):
        if host.bmc:
            owners[networks.address_of(host.bmc.host)] = host.bmc.field
    for file, (address, field) in claims:
        first = owners.setdefault(address, field)
        if first is not field:
            message = f"{field}, {address}, is also the address in {first}."
            yield file.warning("address-repeated", message, "Give each an address of its own.", field.line)


def _must_be_in_machine_network(host: Machine, root: Field, facts: Facts) -> bool:
    """Without VIPs only the rendezvous host must, and elsewhere workers may be in subnets of their own."""
    if networks.has_user_managed_load_balancer(root):
        return False
    if is_agent_based(facts):
        return networks.platform_name(root) not in (None, *_WITHOUT_VIPS)
    return host.role == "master"


def _of_membership(
    host: Machine, subnets: list[Subnet], config: ConfigFile, facts: Facts
) -> Iterator[Finding]:
    if not host.network.is_wholly_static:
        return
    for version in sorted({subnet.network.version for subnet in subnets}):
        addresses = [each for each in host.network.addresses if each.address.version == version]
        if not addresses or any(networks.holds(subnets, each.address) for each in addresses):
            continue
        fix = "Correct the address, or networking.machineNetwork in install-config.yaml."
        if is_agent_based(facts):
            fix += " With VIPs, the agent-based installer needs every host there."
        message = f"{addresses[0].field}, {addresses[0].address}, is outside the machine network, "
        message += f"{networks.listed(subnets)}."
        yield config.warning("host-outside-network", message, fix, addresses[0].field.line)


def _of_network_config(network: NetworkConfig, config: ConfigFile) -> Iterator[Finding]:
    for address, subnet, _, field in network.addresses:
        if subnet and (kind := _reserved_as(address, subnet)):
            message = f"{field}, {address}, is the {kind} address of {subnet}."
            yield config.warning("address-reserved", message, "Correct it, or its prefix-length.", field.line)
    own = set(network.plain_addresses)
    for gateway in network.gateways:
        if gateway.default and gateway.address in own:
            fault = "is this host's own address"
        elif _is_off_link(gateway.address, network):
            fault = "is in none of this host's subnets"
        else:
            continue
        message = f"the gateway {gateway.address} {fault}."
        fix = "Correct next-hop-address, or the host's ip and prefix-length."
        yield config.warning("gateway-unreachable", message, fix, gateway.field.line)


def _is_off_link(gateway: Address, network: NetworkConfig) -> bool:
    if network.dynamic or gateway.is_link_local:
        return False
    subnets = [each.network for each in network.addresses if each.address.version == gateway.version]
    # Hosting providers hand out lone addresses, with a gateway that lies outside them.
    judged = [subnet for subnet in subnets if subnet and subnet.num_addresses > 1]
    if not judged or len(judged) < len(subnets):
        return False
    return not any(gateway in subnet for subnet in (*judged, *network.direct_routes))
