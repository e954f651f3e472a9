"""`keyring:NAME`, standing in a config for a secret."""

from collections.abc import Iterator
from typing import NamedTuple

from shim.assets.config import knowledge
from shim.assets.config.document import Document
from shim.assets.config.fields import Field, Steps
from shim.base.findings import Finding, Severity

PREFIX = "keyring:"


class Reference(NamedTuple):
    steps: Steps
    line: int
    name: str


def named(text: str) -> str | None:
    """The secret that a value refers to."""
    if not (text := text.strip()).startswith(PREFIX):
        return None
    from shim.base import secrets

    return secrets.canonical(text.removeprefix(PREFIX))


def is_pull_secret(steps: Steps) -> bool:
    return len(steps) == 2 and str(steps[1]).casefold() == "pullsecret"


def scan(document: Document) -> Iterator[Reference | Finding]:
    if PREFIX not in document.source.text:
        return
    for root in document.roots:
        for top in root.children():
            if knowledge.is_section(top.steps[-1]):
                fields = list(top.descendants())
            else:
                fields = [top] if str(top.steps[-1]).casefold() in ("pullsecret", "sshkey") else []
            for field in fields:
                if (field.text or "").strip().startswith(PREFIX):
                    yield _judged(field, str(document.path))


def _judged(field: Field, file: str) -> Reference | Finding:
    from shim.base import secrets

    name = named(field.text or "")
    if not (is_pull_secret(field.steps) or str(field.steps[-1]).casefold().endswith("password")):
        message = f"{field} is passed on as it is: {PREFIX}NAME works only in pullSecret and in passwords."
        return Finding(
            "secret-misplaced", Severity.WARNING, message, "Write the value itself.", file, field.line
        )
    if name is None:  # It may be a password that happens to start so.
        message = f"{field} starts with {PREFIX} but no name follows, so it is passed on as it is."
        return Finding("secret-name", Severity.WARNING, message, secrets.NAME_RULE, file, field.line)
    if name == secrets.MIRROR_PASSWORD:
        # A config from someone else could otherwise send it to a BMC address of their choosing.
        message = f"{field} refers to the mirror's password, which no config may use."
        fix = "Give this field a secret of its own."
        return Finding("secret-reserved", Severity.ERROR, message, fix, file, field.line)
    return Reference(field.steps, field.line, name)
