"""Reading the installer's log for the cause of a failure."""

from pathlib import Path

from shim.findings import Finding


def causes(log: Path, start: int = 0) -> tuple[Finding, ...]:
    """The likely causes of the last run's failure, most specific first. Reads from byte `start`."""
    raise NotImplementedError


def may_have_left_resources(log: Path, start: int = 0) -> bool:
    """Whether infrastructure was being made, and was not destroyed afterwards."""
    raise NotImplementedError
