"""Making the checks. One that breaks, or lacks what it needs, counts as not checked."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from shim.base.errors import describe
from shim.base.findings import Finding, Severity
from shim.checks.facts import Facts
from shim.checks.registry import Check, Need, NotChecked, Observation, Result

CHECK_FAILED = "check-failed"


class Outcome(NamedTuple):
    findings: tuple[Finding, ...] = ()
    not_checked: tuple[NotChecked, ...] = ()
    observations: tuple[Observation, ...] = ()


def run(checks: Iterable[Check], facts: Facts, lacking: Mapping[Need, str]) -> Outcome:
    """`lacking`: each need that cannot be met, and why not."""
    results: list[Result] = []
    for check in checks:
        if not check.applies(facts):
            continue
        reasons = [lacking[need] for need in check.needs if need in lacking]
        if reasons:
            results.append(NotChecked(check.subject, reasons[0]))
        else:
            results += _guarded(check, facts)
    # One written value that many hosts share is still one place.
    distinct = dict.fromkeys(results)
    return Outcome(
        tuple(each for each in distinct if isinstance(each, Finding)),
        tuple(each for each in distinct if isinstance(each, NotChecked)),
        tuple(each for each in distinct if isinstance(each, Observation)),
    )


def _guarded(check: Check, facts: Facts) -> Iterator[Result]:
    """What it found before it broke still counts."""
    try:
        yield from check.run(facts)
    except Exception as error:
        message = f"could not check {check.subject}: {describe(error)}"
        yield Finding(CHECK_FAILED, Severity.WARNING, message, "")
        yield NotChecked(check.subject, "the check failed")
