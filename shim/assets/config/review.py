"""What is wrong with an asset directory's config, and what would be changed. This only reads."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from shim.assets.config import aliases, checks, manifests, references
from shim.assets.config.document import NAME, Config, Document, load_file
from shim.assets.config.edits import Edit, Step
from shim.assets.config.fields import Change
from shim.assets.config.problems import Problem
from shim.assets.config.target import Target
from shim.assets.record import STATE
from shim.findings import Finding
from shim.settings import Settings

__all__ = ["Review", "Step", "Target", "review", "review_file"]

AGENT_CONFIG = "agent-config.yaml"
# What else a family of commands consumes, by its first word.
COMPANIONS = {"agent": AGENT_CONFIG, "image-based": "image-based-config.yaml"}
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


def review(directory: Path, config: Config | None, target: Target, settings: Settings) -> Review:
    found: list[Finding | Edit] = [*_misnamed(directory, config)]
    consumed = [config.path] if config else []
    if config:
        found += _of_config(config, target, settings)
    companion = COMPANIONS.get(target.command.partition(" ")[0])
    if companion and os.path.exists(directory / companion):
        consumed.append(directory / companion)
        if companion == AGENT_CONFIG and isinstance(content := load_file(consumed[-1]).content, Document):
            found += _edit(content, (), references.scan(content))
    if not companion and target.command != "create install-config":
        for document in manifests.with_profiles(directory):
            found += _edit(document, manifests.changes(document, settings.profile_aliases), ())
    return _gathered(directory, found, consumed)


def review_file(config: Config, target: Target, settings: Settings) -> Review:
    """One config, under any name, without what lies beside it."""
    return _gathered(config.path.parent, list(_of_config(config, target, settings)), [config.path])


def _gathered(directory: Path, found: list[Finding | Edit], consumed: list[Path]) -> Review:
    # One written value that many hosts share is still one place.
    findings = tuple(dict.fromkeys(item for item in found if isinstance(item, Finding)))
    return Review(
        directory, findings, tuple(item for item in found if isinstance(item, Edit)), tuple(consumed)
    )


def _of_config(config: Config, target: Target, settings: Settings) -> Iterator[Finding | Edit]:
    document, user = config.content, settings.profile_aliases
    if isinstance(document, Finding):
        yield document
        return
    problems = sorted(checks.problems(document, target, user), key=lambda problem: problem.line or 0)
    yield from (problem.finding(config.path) for problem in problems)
    changes = (change for root in document.roots for change in aliases.changes(root, target, user))
    yield from _edit(document, changes, references.scan(document))


def _edit(
    document: Document, changes: Iterable[Change], scanned: Iterable[references.Reference | Problem]
) -> Iterator[Finding | Edit]:
    secrets = []
    for item in scanned:
        if isinstance(item, Problem):
            yield item.finding(document.path)
        else:
            secrets.append(item)
    edit = Edit(document, tuple(sorted(changes, key=lambda change: change.line)), tuple(secrets))
    if not (edit.changes or edit.references):
        return
    if obstacle := edit.obstacle():
        yield obstacle.finding(document.path)
    else:
        yield from edit.notes()
        yield edit


def _misnamed(directory: Path, config: Config | None) -> Iterator[Finding]:
    path = directory / NAME
    if config is None and os.path.islink(path):
        message = "this link leads nowhere, so the installer will act as if there were no config."
        yield Problem("config-ignored", False, message, "Point it at the config.", None).finding(path)
    if config is None and os.path.exists(directory / STATE):
        return  # The config was consumed, and whatever is left is the user's own copy.
    for name in _MISNAMED[:1] if config else _MISNAMED:
        if os.path.exists(directory / name):
            fix = f"Rename it to {NAME}" + (", or move it away if that one is right." if config else ".")
            message = f"the installer ignores this file: it reads only {NAME}."
            yield Problem("config-ignored", False, message, fix, None).finding(directory / name)
