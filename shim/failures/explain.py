"""Reading the installer's log for the cause of a failure."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

from shim.base.findings import Finding, Severity
from shim.failures import ending, signatures, transcript
from shim.failures.transcript import Level, LogEntry

_MOST_CAUSES = 3
_SPACING = re.compile(r"[\s│╷╵]+")  # With the rule that Terraform draws beside a diagnostic.

_BUILDING = ("Creating infrastructure resources", "Creating cluster...")
_APPLYING = (": Creating...", "Creation complete after", "Apply complete!", "terraform apply")
_BUILT = re.compile(
    r"Waiting up to |(?i:bootstrap failed to complete|failed to (?:destroy cluster|initialize the cluster))"
    r"|failed to apply (?:using )?[Tt]erraform|There may already be a running cluster"
    r"|infrastructure was not ready|control-plane machines"
)
_NEVER_APPLIED = re.compile(
    "failed to initialize Terraform|failed doing terraform init|error unpacking terraform"
)


def causes(log: Path, start: int = 0) -> tuple[Finding, ...]:
    """The likely causes of the last run's failure, most specific first. Reads from byte `start`."""
    return _match(ending.evidence(transcript.records(log, start, ending.PHRASES)), str(log))


def may_have_left_resources(log: Path, start: int = 0) -> bool:
    """Whether infrastructure was being made, and was not destroyed afterwards."""
    built = building = at_debug_level = False
    for _, level, message in transcript.records(log, start, (ending.BANNER, *_APPLYING)):
        if level is Level.DEBUG and message.startswith(ending.BANNER):
            built, building, at_debug_level = built or building, False, True
        elif message.startswith(_BUILDING):
            built, building = built or building, True
        elif message.startswith("Uninstallation complete"):
            built = building = False
        elif level and (_BUILT.search(message) or any(phrase in message for phrase in _APPLYING)):
            built = True
        elif at_debug_level and level >= Level.ERROR and _NEVER_APPLIED.search(message):
            building = False  # Only debug records would show that an earlier stage had been applied.
    return built or building


def _match(evidence: Sequence[LogEntry], file: str) -> tuple[Finding, ...]:
    # Terraform folds messages between words and terminals fold them anywhere, so spacing is left out
    # of both the text and the signatures.
    pieces = [_SPACING.sub("", record.message) for record in evidence]
    text, ends = "".join(pieces), list(accumulate(map(len, pieces)))
    found: list[Finding] = []
    for signature in signatures.for_stage_of(text):
        if found and signature.last_resort:
            break
        if match := signature.search(text):
            line = evidence[bisect_right(ends, match.start())].line
            message = signature.message.format_map(match.groupdict())
            found.append(Finding(signature.id, Severity.ERROR, message, signature.fix, file, line))
    return tuple(found[:_MOST_CAUSES])
