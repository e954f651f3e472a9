"""A small schema in the installer's own form, and installers that hold one."""

import gzip

import yaml

from tests.support import standin

_TEXT, _INTEGER = {"type": "string"}, {"type": "integer"}


def _mapping(**properties):
    return {"type": "object", "description": "Not needed.", "properties": properties}


def _list(items):
    return {"type": "array", "items": items}


def _one_of(*values):
    return {"type": "string", "enum": ["", *values]}


_AWS_POOL = _mapping(type=_TEXT, zones=_list(_TEXT))
_POOL = _mapping(
    name=_TEXT,
    replicas=_INTEGER,
    architecture=_one_of("amd64"),  # As incomplete as the real one.
    hyperthreading=_one_of("Enabled", "Disabled"),
    platform=_mapping(
        aws=_AWS_POOL,
        azure=_mapping(zones=_list(_TEXT), osDisk=_mapping(diskType=_one_of("Premium_LRS"))),
        baremetal={"type": "object"},
    ),
)
_HOST = _mapping(
    **dict.fromkeys(("name", "role", "bootMACAddress", "hardwareProfile"), _TEXT),
    bmc=_mapping(address=_TEXT, username=_TEXT, password=_TEXT),
    rootDeviceHints=_mapping(wwn=_TEXT, deviceName=_TEXT),
    networkConfig={"x-kubernetes-preserve-unknown-fields": True},
)
_ROOT = _mapping(
    **dict.fromkeys(("apiVersion", "baseDomain", "pullSecret", "sshKey"), _TEXT),
    metadata={"type": "object"},
    fips={"type": "boolean"},
    publish=_one_of("External", "Internal"),
    controlPlane=_POOL,
    compute=_list(_POOL),
    networking=_mapping(networkType=_TEXT, machineNetwork=_list(_mapping(cidr={"type": "Any"}))),
    imageDigestSources=_list(_mapping(source=_TEXT, mirrors=_list(_TEXT))),
    proxy=_mapping(httpProxy=_TEXT, httpsProxy=_TEXT, noProxy=_TEXT),
    platform=_mapping(
        none={"type": "object"},
        aws=_mapping(
            region=_TEXT,
            lbType={"type": "string", "allOf": [{"enum": ["Classic"]}, {"enum": ["NLB"]}]},
            userTags={"type": "object", "additionalProperties": _TEXT},
        ),
        baremetal=_mapping(apiVIPs=_list(_TEXT), provisioningNetwork=_TEXT, hosts=_list(_HOST)),
    ),
)


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data):
        return True


HEAD = b"kind: CustomResourceDefinition\nmetadata:\n  name: installconfigs.install.openshift.io\n"


def _definition(root):
    spec = {"spec": {"versions": [{"schema": {"openAPIV3Schema": root}}]}}
    return HEAD + yaml.dump(spec, Dumper=_Dumper, encoding="utf-8")


def of_real_size():
    """With about 1,400 fields."""
    return _definition(_mapping(**_ROOT["properties"], **{f"pool{number}": _POOL for number in range(95)}))


def stream(content=None):
    return gzip.compress(content or _definition(_ROOT), mtime=0)


def installer(path, version="4.19.3", held=None):
    """A stand-in with these bytes after its end, among other streams."""
    other = stream(b"name: another file\n")
    program = standin.build("4.19", version, light=True).read_bytes()
    path.write_bytes(program + other + (stream() if held is None else held) + other)
    path.chmod(0o755)
    return path
