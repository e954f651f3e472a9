"""Sound configs to put one slip into, and what the checks then say."""

import copy
from pathlib import Path

import yaml

from shim.checks import registry, runner
from shim.checks.registry import Need
from shim.installer.contents import Installer
from shim.installer.stamps import Stamps
from tests.support import assessing

DIGEST = "@sha256:" + "ab" * 32
RELEASE = "quay.io/openshift-release-dev/ocp-release"
KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIKRRXCCTlzW5LhKzZ9wOG8N6LggbkAI0VPLVM+uoxbNB me@example"
NONE = {"none": {}}
AWS = {"aws": {"region": "us-east-1"}}


def secret(*registries, auth="dXNlcjpwYXNz"):
    return '{"auths":{' + ",".join(f'"{name}":{{"auth":"{auth}"}}' for name in registries) + "}}"


def with_vips(platform="baremetal", api="192.168.111.5", **more):
    return {platform: {"apiVIPs": [api], "ingressVIPs": ["192.168.111.4"], **more}}


def install(masters=3, workers=0, networking=None, **more):
    """A compact cluster on 192.168.111.0/24. A value of None removes its key."""
    config = {
        "apiVersion": "v1",
        "baseDomain": "example.com",
        "metadata": {"name": "lab"},
        "controlPlane": {"name": "master", "replicas": masters},
        "compute": [{"name": "worker", "replicas": workers}],
        "networking": {"machineNetwork": [{"cidr": "192.168.111.0/24"}], **(networking or {})},
        "platform": NONE,
        "pullSecret": secret("quay.io"),
        "sshKey": KEY,
    }
    return {key: copy.deepcopy(value) for key, value in (config | more).items() if value is not None}


def static(ip, gateway="192.168.111.1", length=24, name="eno1", dns="192.168.111.1"):
    """A `networkConfig`."""
    family, everywhere = ("ipv6", "::/0") if ":" in ip else ("ipv4", "0.0.0.0/0")
    addresses = {"enabled": True, "address": [{"ip": ip, "prefix-length": length}]}
    route = {"destination": everywhere, "next-hop-address": gateway, "next-hop-interface": name}
    return {
        "interfaces": [{"name": name, "type": "ethernet", "state": "up", family: addresses}],
        "dns-resolver": {"config": {"server": [dns] if dns else []}},
        "routes": {"config": [route] if gateway else []},
    }


def mac(number):
    return f"52:54:00:aa:{number >> 8:02x}:{number & 255:02x}"


def metal_host(number, **more):
    address = f"redfish-virtualmedia://192.168.111.1:8000/redfish/v1/Systems/{number}"
    bmc = {"address": address, "username": "admin", "password": "secret"}
    return {"name": f"h{number}", "role": "master", "bootMACAddress": mac(number), "bmc": bmc} | more


def metal(*changes, workers=0, **platform):
    """Three bare-metal masters, with these changes to the first ones; further changes add hosts."""
    padded = (*changes, *[{}] * (3 - len(changes)))
    hosts = [metal_host(number, **change) for number, change in enumerate(padded)]
    return install(workers=workers, platform=with_vips(hosts=hosts, **platform))


def agent_host(number, **more):
    interfaces = [{"name": "eno1", "macAddress": mac(number)}]
    host = {"hostname": f"h{number}", "role": "master", "interfaces": interfaces}
    host |= {"networkConfig": static(f"192.168.111.{20 + number}")} | more
    return {key: value for key, value in host.items() if value is not None}


def agent(*changes, count=3, rendezvous="192.168.111.20"):
    """An agent-config.yaml whose hosts have static addresses from 192.168.111.20 up."""
    padded = (*changes, *[{}] * (count - len(changes)))
    hosts = [agent_host(number, **change) for number, change in enumerate(padded)]
    config = {"apiVersion": "v1beta1", "kind": "AgentConfig", "metadata": {"name": "lab"}, "hosts": hosts}
    return config | ({"rendezvousIP": rendezvous} if rendezvous else {})


def stamped(version="4.18.3", repository=RELEASE):
    return Installer(Path("openshift-install"), stamps=Stamps(version, repository + DIGEST))


def findings(directory, install_config, agent_config=None, installer=None, **options):
    """Of the config checks that need neither the network nor the installer's schema or verdict."""
    for name, config in (("install-config.yaml", install_config), ("agent-config.yaml", agent_config)):
        if config is not None:
            (directory / name).write_text(yaml.safe_dump(config, sort_keys=False))
    installer = installer or stamped()
    facts = assessing.facts_of(directory, installer.numbers, installer=installer, **options)
    lacking = dict.fromkeys((Need.NETWORK, Need.INSTALLER_RUN), "not in this test")
    checks = [each for each in registry.every_check() if each.configs]
    return runner.run(checks, facts, lacking).findings


def verdict(*arguments, **options):
    """Such as ["error host-mac-repeated"], without notes or repeats."""
    found = (each for each in findings(*arguments, **options) if each.severity != "note")
    return sorted({f"{each.severity} {each.id}" for each in found})
