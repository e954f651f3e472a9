"""Failures of `gather bootstrap`.

Each is anchored to the first error, since a failed install also gathers, and says so after its real fault.
"""

from shim.failures.signatures.signature import Signature

_START = r"^(?:Failed to gather bootstrap logs:)?"

GATHERING = (
    Signature(
        "gather-address-missing",
        r"^(?:must provide (?:both)? bootstrap host address"
        r"| bootstrap host address and at least one control plane host address must be provided"
        r"| error getting infrastructure provider:"
        r'  (?:unsupported platform "(?:none|external)" | \S{0,40}? does not support automated))',
        "the installer does not know the bootstrap machine's address.",
        "Run `oi-shim gather bootstrap --dir {dir} --bootstrap ADDRESS --master ADDRESS`, with a --master "
        "for each control plane machine.",
        "cmd/openshift-install/gather.go",
    ),
    Signature(
        "gather-key-refused",
        _START + r"failed to create SSH client: \S{0,300}? unable to authenticate",
        "the bootstrap machine accepted none of the SSH keys.",
        "Give the private key of the config's sshKey with --key, or add it to your SSH agent. If that fails "
        "too, the machine was not booted from this directory's bootstrap.ign.",
        "cmd/openshift-install/gather.go; golang/crypto: ssh",
    ),
    Signature(
        "gather-host-unreachable",
        _START + r"(?:failed to connect to the bootstrap machine | failed to create SSH client): dial tcp",
        "this host cannot reach the bootstrap machine by SSH.",
        "Check on its console that it booted and has that address, and that this host reaches its port 22.",
        "cmd/openshift-install/gather.go",
    ),
)
