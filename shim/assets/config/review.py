"""What is wrong with an asset directory's config, and what would be changed."""

from dataclasses import dataclass
from pathlib import Path

from shim.assets.config.document import Config
from shim.findings import Finding
from shim.settings import Settings


@dataclass(frozen=True)
class Target:
    version: tuple[int, int, int] | None
    payload: str | None
    command: str


@dataclass(frozen=True)
class Step:
    action: str
    summary: str


@dataclass(frozen=True)
class Review:
    findings: tuple[Finding, ...] = ()
    steps: tuple[Step, ...] = ()


def review(directory: Path, config: Config | None, target: Target, settings: Settings) -> Review:
    return Review()
