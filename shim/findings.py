"""One thing that a check noticed."""

from dataclasses import dataclass
from enum import StrEnum

from shim import console


class Severity(StrEnum):
    ERROR = "error"  # The installer is sure to fail or hang: the shim refuses.
    WARNING = "warning"
    NOTE = "note"  # Something that the shim mends, or that only `doctor` need mention.


@dataclass(frozen=True)
class Finding:
    id: str  # Stable: scripts match on it.
    severity: Severity
    message: str
    fix: str
    file: str | None = None
    line: int | None = None

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line) if part)
        return (f"{place}: " if place else "") + self.message + (f"\n{self.fix}" if self.fix else "")

    def say(self) -> None:
        speak = {Severity.ERROR: console.error, Severity.WARNING: console.warn, Severity.NOTE: console.note}
        speak[self.severity](str(self))
