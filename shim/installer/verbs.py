"""The installer's commands and flags, as of 4.18 (cmd/openshift-install), without its hidden ones.

The installer could not be asked instead: that might mean a download, and old ones cannot answer.
"""

from shim.syntax import Switch, Verb

SWITCHES = (
    Switch("--dir", "The asset directory", "DIR"),
    Switch("--log-level", "How much to print", "LEVEL", ("debug", "info", "warn", "error")),
    Switch("--help", "Show the installer's help"),
)
_GRAPH = Verb(
    "graph", "Print the graph of assets", switches=(Switch("--output-file", "Write it here", "FILE"),)
)
_WAIT_FOR = Verb(
    "wait-for",
    "Wait for a stage of an install",
    (
        Verb("bootstrap-complete", "Until the bootstrap host is no longer needed"),
        Verb("install-complete", "Until the cluster is ready"),
    ),
)
_CREATE = (
    Verb("cluster", "Install a cluster", switches=(Switch("--skip-password-print", "Hide the password"),)),
    Verb("install-config", "Write install-config.yaml"),
    Verb("manifests", "Write the Kubernetes manifests"),
    Verb("ignition-configs", "Write the Ignition configs"),
    Verb("single-node-ignition-config", "Write the Ignition config of a single node"),
)
_DESTROY = (Verb("cluster", "Remove the whole cluster"), Verb("bootstrap", "Remove the bootstrap resources"))
_GATHER_BOOTSTRAP = Verb(
    "bootstrap",
    "Collect the logs of a failed bootstrap",
    switches=(
        Switch("--bootstrap", "The bootstrap host", "HOST"),
        Switch("--master", "A control plane host", "HOST"),
        Switch("--key", "A private SSH key", "FILE"),
        Switch("--skipAnalysis", "Only collect"),
    ),
)
_AGENT_CREATE = (
    Verb("agent-config-template", "Write a template of agent-config.yaml"),
    Verb("cluster-manifests", "Write the manifests that define the cluster"),
    Verb("image", "Write a bootable ISO"),
    Verb("config-image", "Write an ISO with the configuration alone"),
    Verb("pxe-files", "Write files for a network boot"),
)
_IMAGE_BASED_CREATE = (
    Verb("image-config-template", "Write a template of the installation ISO's config"),
    Verb("image", "Write a bootable ISO"),
    Verb("config-template", "Write a template of the configuration ISO's config"),
    Verb("config-image", "Write an ISO with the configuration alone"),
)
_AZURE_CLOUD = Switch("--cloud-name", "The Azure cloud", "NAME")
_MIGRATE = (
    Verb("azure-privatedns-eligible", "List the legacy zones that can move", switches=(_AZURE_CLOUD,)),
    Verb(
        "azure-privatedns",
        "Move a legacy zone to Azure Private DNS",
        switches=(
            _AZURE_CLOUD,
            Switch("--zone", "The zone", "NAME"),
            Switch("--resource-group", "Its resource group", "NAME"),
            Switch("--virtual-network", "The network for the new zone", "NAME"),
            Switch("--virtual-network-resource-group", "That network's resource group", "NAME"),
            Switch("--link", "Link the new zone to the network"),
        ),
    ),
)
VERBS = (
    Verb("create", "Create a cluster, or files for one", _CREATE),
    Verb("destroy", "Remove a cluster, or its bootstrap resources", _DESTROY),
    _WAIT_FOR,
    Verb("gather", "Collect data about a failure", (_GATHER_BOOTSTRAP,)),
    Verb("analyze", "Analyse collected data", switches=(Switch("--file", "The bundle of logs", "FILE"),)),
    Verb(
        "agent",
        "The agent-based installer",
        (Verb("create", "Write files", _AGENT_CREATE), _WAIT_FOR, _GRAPH),
    ),
    Verb("image-based", "The image-based installer", (Verb("create", "Write files", _IMAGE_BASED_CREATE),)),
    Verb("coreos", "About the boot images", (Verb("print-stream-json", "Print where they are"),)),
    Verb("explain", "Describe a field of install-config", operands=("FIELD",)),
    _GRAPH,
    Verb("migrate", "Migrate a cluster (before 4.15)", _MIGRATE),
    Verb("completion", "Print the installer's own completion", (Verb("bash", "For bash"),)),
    Verb("version", "Print the installer's version"),
    Verb("help", "Show the installer's help"),
)


def commands(verbs: tuple[Verb, ...] = VERBS) -> list[str]:
    """Each in full, such as "create cluster"."""
    return [f"{verb.name} {rest}".rstrip() for verb in verbs for rest in commands(verb.verbs) or [""]]
