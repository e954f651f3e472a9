from pathlib import Path

import pytest

from shim.installer import needs
from shim.installer.contents import Generation, Installer, Part, kind_of
from shim.installer.stamps import Stamps

pytestmark = pytest.mark.portable
PLANE = "cluster-api etcd kube-apiserver"
BOTH = f"terraform aws google ignition {PLANE} cluster-api-provider-aws cluster-api-provider-gcp"


def installer(version, names):
    generation = Generation.CLUSTER_API if "etcd" in names else Generation.EMBEDDED_TERRAFORM
    held = tuple(Part(name, kind_of(name)) for name in names.split())
    return Installer(Path("i"), (), Stamps(version), generation, held)


@pytest.mark.parametrize(
    ("version", "held", "cloud", "needed"),
    [
        ("4.14.3", "terraform aws google", "aws", "terraform aws"),
        ("4.14.3", "terraform aws", "gcp", "terraform google ignition"),
        ("4.11.9", "terraform", "azure", "terraform azurerm random ignition local azureprivatedns"),
        ("4.12.0", "terraform random", "azure", "terraform azurerm ignition local time"),
        ("4.12.0-ec.1", "terraform random", "azure", "terraform azurerm ignition local"),
        ("4.13.1", "terraform nutanix ignition", "nutanix", "terraform nutanix"),
        ("4.14.3", "terraform ironic libvirt", "baremetal", "terraform ironic libvirt"),
        ("4.16.3", BOTH, "aws", f"{PLANE} cluster-api-provider-aws"),
        ("4.16.3", BOTH, "gcp", "terraform google ignition"),
        ("4.16.3", BOTH, "baremetal", ""),
        ("4.16.3", BOTH, "none", ""),
        ("5.0.0", PLANE, "powervs", f"{PLANE} cluster-api-provider-ibmcloud"),
        ("4.21.0", PLANE, "powervc", f"{PLANE} cluster-api-provider-openstack"),
        (
            "5.0.0",
            f"{PLANE} cluster-api-provider-openstack cluster-api-provider-openstackorc",
            "powervc",
            f"{PLANE} cluster-api-provider-openstack cluster-api-provider-openstackorc",
        ),
        (None, f"{PLANE} cluster-api-provider-aws", "aws", f"{PLANE} cluster-api-provider-aws"),
    ],
)
def test_a_cloud_needs_the_parts_of_the_way_it_is_built(version, held, cloud, needed):
    assert needs.of(installer(version, held), cloud) == needs.Needs(tuple(needed.split()))


@pytest.mark.parametrize(
    ("version", "held", "cloud", "gates"),
    [
        ("4.16.3", BOTH, "gcp", True),
        (None, BOTH, "aws", False),
        ("4.16.3", f"terraform aws {PLANE}", "aws", False),
        ("4.22.0", "terraform", "aws", False),
        ("4.16.3", BOTH, "newcloud", False),
        ("4.14.3", "terraform openstack", "powervc", False),
        ("4.16.3", BOTH, None, False),
    ],
)
def test_nothing_is_certain_where_the_binary_may_have_another_way(version, held, cloud, gates):
    assert not needs.of(installer(version, held), cloud, feature_gates=gates).certain
