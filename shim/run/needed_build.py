"""Which build of a release a cluster needs, where the user has not said."""

from shim.cluster import Cluster
from shim.releases.builds import Build

_NEED_LIBVIRT = ("create cluster", "destroy bootstrap", "destroy cluster")
_FLAVOURS = {
    (False, False): "standard",
    (True, False): "fips",
    (False, True): "baremetal",
    (True, True): "baremetal-fips",
}


def needed(cluster: Cluster, wanted: Build, command: str) -> Build:
    facts = cluster.config.facts if cluster.config else None
    payload = wanted.payload
    if facts and not payload:
        payload = "multi" if len(facts.architectures) > 1 else min(facts.architectures, default="amd64")
    fips = facts.fips if facts else cluster.state.fips
    baremetal = cluster.cloud == "baremetal" and command in _NEED_LIBVIRT
    return Build(wanted.host, payload, _FLAVOURS[fips, baremetal])
