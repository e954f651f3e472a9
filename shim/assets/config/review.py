"""Which files a command consumes, and what will be changed in them. This only reads."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from shim.assets.config import aliases, manifests, references, wholeness
from shim.assets.config.document import Config, Document
from shim.assets.config.edits import Edit, Step
from shim.assets.config.fields import Change
from shim.assets.config.target import Target
from shim.assets.record import STATE
from shim.base.findings import Finding, Severity
from shim.base.settings import Settings
from shim.installer.commands import INSTALL_CONFIG

_MISNAMED = ("install-config.yml", "install_config.yaml", "installconfig.yaml", "install-config.yaml.txt")


@dataclass(frozen=True)
class Review:
    directory: Path = Path()
    findings: tuple[Finding, ...] = ()
    edits: tuple[Edit, ...] = ()
    consumed: tuple[Path, ...] = ()  # The user's files that the command deletes or overwrites.

    @property
    def steps(self) -> tuple[Step, ...]:
        return tuple(step for edit in self.edits for step in edit.steps)


def review(
    directory: Path, configs: Mapping[str, Config], target: Target, settings: Settings, *, alone: bool = False
) -> Review:
    """`alone`: the configs were named by the user, and what lies beside them does not count."""
    command = target.command
    read = {name: configs[name] for name in command.reads if name in configs}
    found: list[Finding | Edit] = []
    if INSTALL_CONFIG in command.reads and not alone:
        found += _misnamed(directory, INSTALL_CONFIG in read)
    for name, config in read.items():
        found += _of_config(name, config, target, settings)
    if INSTALL_CONFIG in command.consumes and not (command.method or alone):
        for document in manifests.with_profiles(directory):
            found += _edit(document, manifests.changes(document, settings.profile_aliases), ())
    # One written value that many hosts share is still one place.
    findings = tuple(dict.fromkeys(item for item in found if isinstance(item, Finding)))
    edits = tuple(item for item in found if isinstance(item, Edit))
    return Review(directory, findings, edits, tuple(config.path for config in read.values()))


def _of_config(name: str, config: Config, target: Target, settings: Settings) -> Iterator[Finding | Edit]:
    document = config.content
    if isinstance(document, Finding):
        yield document
        return
    yield from wholeness.findings(name, document)
    changes = aliases.changes(name, document, target, settings.profile_aliases)
    yield from _edit(document, changes, references.scan(document))


def _edit(
    document: Document, changes: Iterable[Change], scanned: Iterable[references.Reference | Finding]
) -> Iterator[Finding | Edit]:
    secrets = []
    for item in scanned:
        if isinstance(item, Finding):
            yield item
        else:
            secrets.append(item)
    edit = Edit(document, tuple(sorted(changes, key=lambda change: change.line)), tuple(secrets))
    if not (edit.changes or edit.references):
        return
    if obstacle := edit.obstacle():
        yield obstacle
    else:
        yield from edit.notes()
        yield edit


def _misnamed(directory: Path, has_config: bool) -> Iterator[Finding]:
    path = directory / INSTALL_CONFIG
    if not has_config and os.path.islink(path):
        message = "this link leads nowhere, so the installer will act as if there were no config."
        yield Finding("config-ignored", Severity.WARNING, message, "Point it at the config.", str(path))
    if not has_config and os.path.exists(directory / STATE):
        return  # The config was consumed, and whatever is left is the user's own copy.
    names = _MISNAMED[:1] if has_config else _MISNAMED
    fix = f"Rename it to {INSTALL_CONFIG}."
    if has_config:
        fix = f"Rename it to {INSTALL_CONFIG}, or move it away if that one is right."
    for name in names:
        if os.path.exists(directory / name):
            message = f"the installer ignores this file: it reads only {INSTALL_CONFIG}."
            yield Finding("config-ignored", Severity.WARNING, message, fix, str(directory / name))
