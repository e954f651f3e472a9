"""What the guides, the README and the demo suppose: the reader's own files, slips and failures."""

from tests.failures.logs import log_file
from tests.guides import reader
from tests.support.network.sites import pull_secret

PULL_SECRET = pull_secret("quay.io", "registry.example.com")
SSH_KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIKRRXCCTlzW5LhKzZ9wOG8N6LggbkAI0VPLVM+uoxbNB me@example"

# In the agent-based guide's configs: the file, what it should say, and what it says instead.
RENDEZVOUS_IS_VIP = ("agent-config.yaml", "rendezvousIP: 192.168.111.20", "rendezvousIP: 192.168.111.5")
CAPITAL_IN_HOSTNAME = ("agent-config.yaml", "master-1", "Master-1")
MISSPELT_NETWORK_TYPE = ("install-config.yaml", "OVNKubernetes", "OVNKubernets")

# As a 5.0 installer logs them.
HOST_TOO_SMALL = [
    ("info", "Cluster is not ready for install. Check validations"),
    (
        "warning",
        "Host master-2 validation: Require at least 16.00 GiB RAM for role master, found only 8.00 GiB",
    ),
    ("warning", "Received interrupt signal"),
]
ROLE_DENIED = (
    'failed to fetch Cluster: failed to generate asset "Cluster": failed to create cluster: failed during '
    "pre-provisioning: failed to create IAM roles: failed to create IAM master role: failed to create master "
    "role: operation error IAM: CreateRole, https response error StatusCode: 403, RequestID: 1, api error "
    "AccessDenied: User: arn:aws:iam::123456789012:user/me is not authorized to perform: iam:CreateRole"
)


def furnish(home):
    (home / ".ssh").mkdir(parents=True)
    (home / ".ssh/id_ed25519.pub").write_text(f"{SSH_KEY}\n")
    (home / "pull-secret.txt").write_text(PULL_SECRET)


def write_agent_configs(directory):
    """Into `directory`/lab, from the agent-based guide."""
    for block in reader.blocks(reader.GUIDES / "agent-based.md"):
        if block.text.startswith("# lab/"):
            reader.save(block, directory)


def plant(directory, *slips):
    for name, right, wrong in slips:
        text = (directory / name).read_text()
        assert right in text
        (directory / name).write_text(text.replace(right, wrong))


def mend(directory, *slips):
    plant(directory, *((name, wrong, right) for name, right, wrong in slips))


def add_to_log(directory, records):
    with open(directory / ".openshift_install.log", "a") as log:
        log.writelines(f"{log_file(*record)}\n" for record in records)
