"""Configs for clusters on the test network."""

import base64
import json

import yaml

from tests.support.network import images, plan

RELEASE = "quay.io/openshift-release-dev/ocp-release"
MIRROR = "mirror.lab.test:5000"
PROXY = f"http://{plan.PROXY_LOGIN}@proxy.lab.test:3128"


def write(network, directory, name="upi", agent=None, **fields):
    """A sound user-provisioned cluster, but for `fields`. `agent`: the fields of an agent-config.yaml."""
    config = {
        "apiVersion": "v1",
        "baseDomain": "lab.test",
        "metadata": {"name": name},
        "controlPlane": {"name": "master", "replicas": 3},
        "compute": [{"name": "worker", "replicas": 0}],
        "networking": machine_networks("192.0.2.0/24"),
        "platform": {"none": {}},
        "pullSecret": pull_secret("quay.io", "registry.lab.test", MIRROR),
        "additionalTrustBundle": network.pem("authority"),
    }
    directory.mkdir(exist_ok=True)
    stated = {key: value for key, value in (config | fields).items() if value is not None}
    (directory / "install-config.yaml").write_text(yaml.safe_dump(stated, sort_keys=False))
    (directory / "agent-config.yaml").unlink(missing_ok=True)
    if agent is not None:
        header = {"apiVersion": "v1beta1", "kind": "AgentConfig", "metadata": {"name": name}}
        agent = header | {"rendezvousIP": plan.NODES[0]} | agent
        (directory / "agent-config.yaml").write_text(yaml.safe_dump(agent, sort_keys=False))
    return directory


def pull_secret(*registries, login=plan.LOGIN):
    auth = base64.b64encode(login.encode()).decode()
    return json.dumps({"auths": {registry: {"auth": auth} for registry in registries}})


def mirrors(*places):
    """Each place holds `release` and `payload`."""
    return [
        {"source": RELEASE, "mirrors": [f"{place}/release" for place in places]},
        {"source": images.PAYLOAD, "mirrors": [f"{place}/payload" for place in places]},
    ]


def machine_networks(*ranges):
    return {"machineNetwork": [{"cidr": each} for each in ranges]}


def with_vips(platform="baremetal", api=(plan.API_VIP,), ingress=(plan.INGRESS_VIP,), **fields):
    return {platform: {"apiVIPs": list(api), "ingressVIPs": list(ingress), **fields}}


def static_host(address, hostname=None, dns=(plan.DNS,)):
    ipv4 = {"enabled": True, "address": [{"ip": address, "prefix-length": 24}]}
    network = {
        "interfaces": [{"name": "eno1", "ipv4": ipv4}],
        "dns-resolver": {"config": {"server": list(dns)}},
    }
    return {"networkConfig": network} | ({"hostname": hostname} if hostname else {})


def bmc_host(address, **fields):
    return {"bmc": {"address": address, "username": "admin", "password": "bmc-s3cret", **fields}}
