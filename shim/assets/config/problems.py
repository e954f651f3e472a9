"""What a check noticed, before it is tied to a file."""

from pathlib import Path
from typing import NamedTuple

from shim.findings import Finding, Severity


class Problem(NamedTuple):
    id: str
    sure: bool  # This installer will reject the file, or the install will hang.
    message: str
    fix: str
    line: int | None

    def finding(self, path: Path) -> Finding:
        severity = Severity.ERROR if self.sure else Severity.WARNING
        return Finding(self.id, severity, self.message, self.fix, str(path), self.line)
