"""Slips in `pullSecret` and `sshKey`. The installer's own complaint would print the value; these never do."""

import json
import re
from collections.abc import Iterator
from typing import NoReturn

from shim.assets.config import references
from shim.assets.config.fields import Field
from shim.assets.config.nodes import Scalar
from shim.assets.config.problems import Problem

_PULL_SECRET_FIX = "Paste it again between single quotes: pullSecret: '{\"auths\":{...}}'"
_SSH_KEY_FIX = "Paste the one line of the public key's file, such as ~/.ssh/id_ed25519.pub."


def problems(root: Field) -> Iterator[Problem]:
    yield from _pull_secret(root.child("pullSecret"))
    for field in root.select("sshKey"):
        yield from _ssh_key(field.text or "", field.line)


def pull_secret_fault(text: str) -> str | None:
    """Why the installer is sure to reject this pull secret."""
    if not text.strip():
        return "is empty"
    try:
        # Go merges repeated keys and takes numbers of any length, so objects stay pairs and numbers unread.
        secret = json.loads(text, object_pairs_hook=tuple, parse_int=len, parse_constant=_not_json)
    except RecursionError:
        return None
    except ValueError as error:
        if re.search("[\u2018\u2019\u201c\u201d]", text):
            return "has curly quotes, which are not JSON"
        if _is_path(text):
            return "is a file's name, where the installer needs its contents"
        where = (
            f" (at character {error.pos + 1} of {len(text)})"
            if isinstance(error, json.JSONDecodeError)
            else ""
        )
        return f"is not JSON{where}"
    members = secret if isinstance(secret, tuple) else ()
    if not any(key.casefold() == "auths" and isinstance(value, tuple) and value for key, value in members):
        return 'names no registry under "auths"'
    return None


def _not_json(constant: str) -> NoReturn:
    raise ValueError


def _pull_secret(field: Field | None) -> Iterator[Problem]:
    if field is None:
        fix = "Add it, or write pullSecret: keyring:pull-secret. Check that its line is not indented."
        yield Problem("pull-secret-missing", False, "there is no pullSecret.", fix, None)
    elif not isinstance(field.value, Scalar):
        message = "pullSecret is not in quotes, so YAML reads it as a mapping or a list, not as text."
        yield Problem("pull-secret-malformed", True, message, _PULL_SECRET_FIX, field.line)
    elif (
        (text := field.text) is not None and not references.named(text) and (fault := pull_secret_fault(text))
    ):
        yield Problem("pull-secret-malformed", True, f"pullSecret {fault}.", _PULL_SECRET_FIX, field.line)


def _ssh_key(text: str, line: int) -> Iterator[Problem]:
    # The installer is content if any one line holds a public key, whose data opens with its type.
    public = re.search(r"[ \t]AAAA[B-K]\w(?:Nz|Nr|Vj)", text) is not None
    if re.search(r"BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY|PuTTY-User-Key-File", text):
        message = "sshKey holds a private key" + (", which would be copied to every node." if public else ".")
        yield Problem("ssh-key-private", not public, message, _SSH_KEY_FIX, line)
    elif not public and _is_path(text):
        message = "sshKey is a file's name, where the installer needs the key itself."
        yield Problem("ssh-key-path", True, message, _SSH_KEY_FIX, line)


def _is_path(text: str) -> bool:
    text = text.strip()
    return text.startswith(("/", "~", "./", "../", "$HOME", "${HOME")) or text.endswith(
        (".pub", ".json", ".txt")
    )
