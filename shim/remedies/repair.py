"""What every remedy has in common."""

from dataclasses import dataclass
from pathlib import Path

from shim.launch.process import Launch
from shim.launch.workspace import Workspace


@dataclass(frozen=True, kw_only=True)
class Repair:
    """By itself, a repair that waits on a download: `doctor` and a dry run can only promise it."""

    action: str  # Stable: scripts match on it.
    summary: str
    source: Path | None = None  # The other installer that it draws on.
    provisional: bool = False

    def apply(self, launch: Launch, workspace: Workspace) -> Launch:
        return launch
