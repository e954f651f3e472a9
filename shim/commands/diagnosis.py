"""The doctor's report. These fields are its JSON, which scripts rely on: add, never rename."""

from dataclasses import dataclass, field
from pathlib import Path

from shim import cluster
from shim.assets.config.review import Target, review
from shim.errors import NotFetched, NotFound, ShimError
from shim.findings import Finding, Severity
from shim.host import Host
from shim.installer.fitness import Status
from shim.launch import explain
from shim.preflight import Examiner, Preflight


@dataclass(frozen=True)
class InstallerRow:
    path: str | None = None
    version: str | None = None
    platform: str | None = None
    generation: str | None = None
    image: str | None = None
    payload: str | None = None


@dataclass(frozen=True)
class ComponentRow:
    name: str
    kind: str
    needed: bool
    status: str
    platform: str | None
    loader: str | None


@dataclass(frozen=True)
class StepRow:
    action: str
    summary: str
    provisional: bool = False


@dataclass(frozen=True)
class Report:
    host: str
    verdict: str
    installer: InstallerRow = field(default_factory=InstallerRow)
    cloud: str | None = None
    components: tuple[ComponentRow, ...] = ()
    findings: tuple[Finding, ...] = ()
    plan: tuple[StepRow, ...] = ()
    provisional: bool = False  # The verdict counts on a download.


def of_preflight(preflight: Preflight, cloud: str | None) -> Report:
    case, installer = preflight.chosen, preflight.chosen.installer
    platform = str(case.host.choose(installer.programs).platform) if installer.programs else None
    stamps = installer.stamps
    components = tuple(
        ComponentRow(
            each.name,
            each.kind,
            each.needed and each.name not in case.overrides.parts,
            each.status,
            str(each.platform) if each.platform else None,
            case.host.choose(each.part.programs).loader if each.part and each.part.programs else None,
        )
        for each in case.components
    )
    plan = (
        *(StepRow(each.action, each.summary, each.provisional) for each in preflight.repairs),
        *(StepRow(each.action, each.summary) for each in preflight.review.steps),
    )
    doubtful = not case.needs.recognised or any(
        each.needed and each.status != Status.OK for each in components
    )
    verdict = "blocked" if preflight.errors else "repairable" if plan else "unknown" if doubtful else "ok"
    return Report(
        str(case.host.platform),
        verdict,
        InstallerRow(
            str(installer.path), stamps.version, platform, installer.generation, stamps.image, stamps.payload
        ),
        cloud or preflight.cluster.cloud,
        components,
        preflight.findings,
        () if preflight.errors else plan,
        verdict == "repairable" and any(step.provisional for step in plan),
    )


def without_installer(error: ShimError, path: Path | None, examiner: Examiner) -> Report:
    """There is no installer to look into, but the config can still be checked."""
    settings, here = examiner.settings, cluster.read(examiner.invocation.directory)
    message, _, fix = str(error).partition("\n")
    if isinstance(error, NotFetched) and not settings.offline:
        problem = Finding(
            "installer-not-fetched", Severity.NOTE, message, "`oi-shim releases install` gets it."
        )
    else:
        id = "installer-not-found" if isinstance(error, NotFound) else "installer-unusable"
        problem = Finding(id, Severity.ERROR, message, fix or "Choose another installer.")
    reviewed = review(here.directory, here.config, Target(None, None, "create cluster"), settings)
    findings = (problem, *reviewed.findings)
    verdict = "blocked" if any(each.severity is Severity.ERROR for each in findings) else "unknown"
    installer = InstallerRow(str(path) if path else None)
    return Report(str(examiner.host.platform), verdict, installer, here.cloud, findings=findings)


def of_log(log: Path, host: Host) -> Report:
    findings = explain.causes(log)
    verdict = "blocked" if findings else "unknown"
    if explain.may_have_left_resources(log):
        message = "cloud resources may have been left running"
        fix = "To remove them, run `oi-shim destroy cluster` in the asset directory."
        findings += (Finding("resources-left", Severity.WARNING, message, fix),)
    return Report(str(host.platform), verdict, findings=findings)
