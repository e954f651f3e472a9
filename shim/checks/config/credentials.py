"""Slips in `pullSecret` and `sshKey`. The installer's own complaint would print the value; these never do."""

import re
from collections.abc import Iterator

from shim.assets.config import credentials, references
from shim.assets.config.nodes import Scalar
from shim.base.findings import Finding, Severity
from shim.checks.facts import ConfigFile, Facts
from shim.checks.registry import config_check
from shim.installer.commands import INSTALL_CONFIG

_PULL_SECRET_FIX = "Paste it again between single quotes: pullSecret: '{\"auths\":{...}}'"
_SSH_KEY_FIX = "Paste the one line of the public key's file, such as ~/.ssh/id_ed25519.pub."


@config_check(
    "pull-secret",
    "the pull secret",
    {
        "pull-secret-missing": "There is no `pullSecret`",
        "pull-secret-malformed": "It is empty, unquoted, not JSON, a file's name, or names no registry",
    },
    configs=(INSTALL_CONFIG,),
)
def pull_secret(config: ConfigFile, facts: Facts) -> Iterator[Finding]:
    field = config.root.child("pullSecret")
    if field is None:
        fix = "Add it, or write pullSecret: keyring:pull-secret. Check that its line is not indented."
        yield config.warning("pull-secret-missing", "there is no pullSecret.", fix, None)
    elif not isinstance(field.value, Scalar):
        message = "pullSecret is not in quotes, so YAML reads it as a mapping or a list, not as text."
        yield config.error("pull-secret-malformed", message, _PULL_SECRET_FIX, field.line)
    elif field.text is not None and not references.named(field.text):
        fault = credentials.pull_secret_fault(field.text)
        if fault:
            yield config.error("pull-secret-malformed", f"pullSecret {fault}.", _PULL_SECRET_FIX, field.line)


@config_check(
    "ssh-key",
    "the SSH key",
    {"ssh-key-private": "`sshKey` holds a private key", "ssh-key-path": "`sshKey` is a file's name"},
    configs=(INSTALL_CONFIG,),
)
def ssh_key(config: ConfigFile, facts: Facts) -> Iterator[Finding]:
    for field in config.root.select("sshKey"):
        text = facts.text_of(field) or ""
        # The installer is content if any one line holds a public key, whose data opens with its type.
        public = re.search(r"[ \t]AAAA[B-K]\w(?:Nz|Nr|Vj)", text) is not None
        if re.search(r"BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY|PuTTY-User-Key-File", text):
            message = "sshKey holds a private key."
            if public:
                message = "sshKey holds a private key, which would be copied to every node."
            yield config.finding(
                "ssh-key-private", Severity.error_if(not public), message, _SSH_KEY_FIX, field.line
            )
        elif not public and credentials.is_path(text):
            message = "sshKey is a file's name, where the installer needs the key itself."
            yield config.error("ssh-key-path", message, _SSH_KEY_FIX, field.line)
