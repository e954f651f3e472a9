"""The least invasive remedy for each fault. A pure function of the case."""

import re
from collections.abc import Iterable, Iterator

from shim.findings import Severity
from shim.host import Lack, Obstacle
from shim.installer.contents import Generation, Installer, Kind
from shim.installer.fitness import Component, Status
from shim.remedies import faults
from shim.remedies.case import Answer, Case, Plan, Want
from shim.remedies.gate import gate
from shim.remedies.repair import Repair
from shim.remedies.supply import Supply
from shim.remedies.swap import Swap

_FATAL_UNPACKING_SINCE = (4, 15)
_DEAF_TO_INIT_ARGUMENTS = ("2022-02-24", "2022-05-19")  # 4.11 development builds.
_TERRAFORM_SIDE = (Kind.TERRAFORM, Kind.PROVIDER)


def decide(case: Case) -> Plan:
    if obstacle := case.host.obstacle_to(case.installer.programs):
        return _for_unrunnable(case, obstacle)
    broken = [each for each in case.components if each.needed and each.faulty]
    hopeless = [each for each in broken if _is_beyond_override(each, case)]
    if not hopeless:
        return _for_parts(case, broken)
    severity = Severity.ERROR if case.needs.certain else Severity.WARNING
    tried: tuple[str, ...] = ()
    if case.needs.certain:
        plan, tried = _substitution(case, str(hopeless[0]))
        if plan:
            notes = tuple(faults.of_part(each, case, Severity.NOTE) for each in hopeless)
            return Plan(plan.repairs, notes, plan.wants)
    # Under --shim-force, or when the cloud is not known yet, the other faults are still worth mending.
    defeated = {each.kind in _TERRAFORM_SIDE for each in hopeless if _defeats_its_side(each)}
    rest = _for_parts(
        case,
        [each for each in broken if each not in hopeless and (each.kind in _TERRAFORM_SIDE) not in defeated],
    )
    found = faults.beyond_override(hopeless, case, severity, tried)
    return Plan(rest.repairs, (*found, *rest.findings), rest.wants, rest.parts)


def _for_unrunnable(case: Case, obstacle: Obstacle) -> Plan:
    """Remedy 1 for another host's build; remedy 4 for this host's, which would only come again."""
    installer, note = case.installer, faults.of_installer(case, obstacle, Severity.NOTE)
    if obstacle.lack in (Lack.PLATFORM, Lack.ROSETTA, Lack.SIGNATURE):
        answer = case.answers.get(Want.HOST_BUILD)
        if answer is None:
            return Plan(wants=Want.HOST_BUILD)
        summary = f"running the {case.host.platform} build of {installer}, since {installer.path} {obstacle}"
        if answer.installer or answer.provisional:
            return Plan((_swap("host-build", summary, answer, case),), (note,))
        tried = answer.tried
    else:
        plan, tried = _substitution(case, f"it {obstacle}")
        if plan:
            return Plan(plan.repairs, (note,), plan.wants)
    return Plan(findings=(faults.of_installer(case, obstacle, Severity.ERROR, tried),), cannot_run=True)


def _substitution(case: Case, reason: str) -> tuple[Plan | None, tuple[str, ...]]:
    """Remedy 4, or why it cannot be had."""
    installer, image = case.installer, case.overrides.image or case.installer.stamps.image
    if not image:
        return None, ("No other installer can stand in for it: it names no release image.",)
    if not case.may_consent:
        return None, (faults.CONSENT,)
    answer = case.answers.get(Want.SUBSTITUTE)
    if answer is None:
        return Plan(wants=Want.SUBSTITUTE), ()
    if not (answer.installer or answer.provisional):
        return None, answer.tried
    consent = case.answers.get(Want.CONSENT)
    if consent is None:
        return Plan(wants=Want.CONSENT), ()
    if not (consent.granted or consent.provisional):
        return None, (faults.CONSENT,)
    other = answer.installer or "a known-good release"
    condition = "" if consent.granted else "with consent (--shim-allow-substitute), "
    summary = f"{condition}running {other} in place of {installer}, with the payload {image}, since {reason}"
    return Plan((_swap("substitute", summary, answer, case),)), ()


def _swap(action: str, summary: str, answer: Answer, case: Case) -> Repair:
    other, image = answer.installer, case.installer.stamps.image
    if other is None:
        return Repair(action=action, summary=summary, provisional=True)
    # The original pull spec is kept even for the same digest: it may name a disconnected registry.
    image = None if case.overrides.image or image == other.stamps.image else image
    return Swap(action=action, summary=summary, source=other.path, installer=other, image=image)


def _for_parts(case: Case, broken: list[Component]) -> Plan:
    """Remedies 2 and 3."""
    ours = [each for each in broken if each.name not in case.overrides.parts]
    if case.installer.generation is Generation.FILED_PLUGINS:
        filed_as = next((each.part.filed_as for each in broken if each.part), None)
        notes = (faults.of_part(each, case, Severity.NOTE) for each in broken)
        return Plan((gate(filed_as, case.os_arch),), tuple(notes)) if filed_as else Plan()

    lacking = [each for each in ours if each.status is not Status.MISFILED]
    answer = case.answers.get(Want.LENDER)
    if lacking and answer is None:
        return Plan(wants=Want.LENDER, parts=tuple(each.name for each in lacking))
    answer = answer or Answer()
    repairs, findings = list(_stranded(case, broken)), []
    for each in ours:
        repair = _relink(case, each) if each.status is Status.MISFILED else _borrow(case, each, answer)
        if repair:
            repairs.append(repair)
            findings.append(faults.of_part(each, case, Severity.NOTE))
        else:
            findings.append(faults.unlent(each, case, answer.tried))
    return Plan(tuple(repairs), tuple(findings))


def _relink(case: Case, component: Component) -> Repair:
    summary = f"linking {component.title} as {case.os_arch}: the installer's copy {component.trouble}"
    return _supply("relink", summary, case.installer, component, case)


def _borrow(case: Case, component: Component, answer: Answer) -> Repair | None:
    lender = answer.installer or "a known-good release"
    summary = f"borrowing {component.title} from {lender}: the installer's copy {component.trouble}"
    for offered in answer.components:
        if answer.installer and offered.name == component.name and offered.runs:
            return _supply("borrow", summary, answer.installer, offered, case)
    return Repair(action="borrow", summary=summary, provisional=True) if answer.provisional else None


def _stranded(case: Case, broken: Iterable[Component]) -> Iterator[Repair]:
    """Up to 4.14, unpacking stops without a word at a missing provider, and those after it stay packed."""
    missing = {each.name for each in broken if each.kind is Kind.PROVIDER and each.status is Status.MISSING}
    blocker = None
    for each in case.components:
        blocker = blocker or (each.name if each.name in missing else None)
        wanted = each.needed and each.kind is Kind.PROVIDER and each.name not in case.overrides.parts
        if blocker and wanted and not each.faulty:
            summary = f"unpacking {each.title}, which the installer would skip after the missing {blocker}"
            yield _supply("unpack", summary, case.installer, each, case)


def _supply(action: str, summary: str, holder: Installer, component: Component, case: Case) -> Supply:
    assert component.part
    source = None if holder is case.installer else holder.path
    return Supply(
        action=action,
        summary=summary,
        source=source,
        holder=holder,
        part=component.part,
        os_arch=case.os_arch,
    )


def _is_beyond_override(component: Component, case: Case) -> bool:
    installer = case.installer
    if component.kind is Kind.CONTROL_PLANE:
        return bool(installer.cluster_api_damage) or (
            component.part is not None and not component.part.inflates
        )
    if component.kind is not Kind.PROVIDER:
        return True
    if installer.generation is Generation.FILED_PLUGINS:
        return False
    version, (first, last) = installer.numbers, _DEAF_TO_INIT_ARGUMENTS
    date = re.search(r"\d{4}-\d\d-\d\d", installer.stamps.version or "")
    if date and first <= date[0] <= last:
        return True
    fatal = installer.checks_unpacking or installer.generation is Generation.CLUSTER_API
    return component.status is Status.MISSING and (fatal or (version or ()) >= _FATAL_UNPACKING_SINCE)


def _defeats_its_side(component: Component) -> bool:
    """Whether every cloud that goes the same way, Terraform or Cluster API, fails with it."""
    return not component.name.startswith("cluster-api-provider-")
