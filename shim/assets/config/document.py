"""An install-config.yaml, and what the rest of the shim needs to know of it."""

from dataclasses import dataclass
from pathlib import Path

NAME = "install-config.yaml"


@dataclass(frozen=True)
class Facts:
    cloud: str | None = None
    architectures: frozenset[str] = frozenset()
    fips: bool = False
    feature_set: str | None = None
    feature_gates: tuple[str, ...] = ()
    needs_nmstate: bool = False


@dataclass(frozen=True)
class Config:
    path: Path
    facts: Facts


def load(directory: Path) -> Config | None:
    return Config(directory / NAME, Facts()) if (directory / NAME).exists() else None
