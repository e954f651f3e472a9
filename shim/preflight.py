"""Everything up to the plan. `doctor`, a dry run and a real run all come through here."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from shim import cluster as clusters
from shim import console, log
from shim.assets.config.review import Review, Target, review
from shim.checks import directory, machine, storage
from shim.cluster import Cluster
from shim.errors import describe
from shim.findings import Finding, Severity
from shim.host import Host
from shim.installer import file, fitness, needs
from shim.installer.cache import Inspector
from shim.installer.contents import Generation
from shim.installer.needs import Needs
from shim.invocation import Invocation
from shim.releases.builds import Build
from shim.remedies import overrides, planner
from shim.remedies.case import Case, Plan
from shim.remedies.repair import Repair
from shim.remedies.swap import Swap
from shim.selection import Choice
from shim.settings import Settings


@dataclass(frozen=True)
class Preflight:
    cluster: Cluster
    chosen: Case
    running: Case  # The same, unless another binary is to run.
    repairs: tuple[Repair, ...]
    review: Review
    findings: tuple[Finding, ...]
    cannot_run: bool

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity is Severity.ERROR]


@dataclass(frozen=True)
class Examiner:
    invocation: Invocation
    settings: Settings
    host: Host
    doctor: bool = False
    cloud: str | None = None  # Instead of the asset directory's.

    @property
    def _effects(self) -> bool:
        return not (self.doctor or self.settings.dry_run)

    def plan(self, choice: Choice) -> Preflight:
        cluster = clusters.read(self.invocation.directory)
        inspector = Inspector(self.settings.directories.cache, self.host.platform, writes=self._effects)
        consented = self.settings.allow_substitute or bool(choice.record and choice.record.substituted)

        def examine(path: Path, parts: tuple[str, ...] = ()) -> Case:
            return self._case(inspector, cluster, path, parts, consented)

        chosen = case = examine(choice.path)
        if self.host.local and not self.host.obstacle_to(chosen.installer.programs):
            file.require_executable(choice.path)
        reviewed = self._review(cluster, chosen)
        others = (*reviewed.findings, *self._checks(cluster, chosen, choice))
        # Nothing is downloaded or asked for a run that is going to be refused anyway.
        doomed = not self.settings.force and any(each.severity is Severity.ERROR for each in others)

        plans: list[Plan] = []
        while True:
            while (plan := planner.decide(case)).wants:
                from shim.remedies.acquisition import Acquirer

                build = Build(self.host.platform, self.settings.payload_arch)
                build = cluster.build(build, self.invocation.command)
                earlier = choice.record.borrowed if choice.record else ()
                effects = self._effects and not doomed
                acquirer = Acquirer(self.settings, build, examine, effects, consented, earlier)
                case = replace(case, answers=case.answers | {plan.wants: acquirer.answer(plan, case)})
            plans.append(plan)
            swap = next((repair for repair in plan.repairs if isinstance(repair, Swap)), None)
            if swap is None or len(plans) > 2:  # This host's build, then a substitute for it.
                break
            # The newcomer is planned for like any installer, but keeps the payload.
            case = examine(swap.installer.path)
            if swap.image:
                stamps = replace(case.installer.stamps, image=swap.image)
                case = replace(case, installer=replace(case.installer, stamps=stamps))
        repairs = tuple(repair for each in plans for repair in each.repairs)
        findings = (*(finding for each in plans for finding in each.findings), *others)
        return Preflight(cluster, chosen, case, repairs, reviewed, findings, plan.cannot_run)

    def _case(
        self, inspector: Inspector, cluster: Cluster, path: Path, parts: tuple[str, ...], consented: bool
    ) -> Case:
        installer = inspector.inspect(path)
        wanted, cloud = Needs(), self.cloud or cluster.cloud
        if self.invocation.provisions:
            wanted = needs.of(installer, cloud, feature_gates=cluster.feature_gates)
        if self.doctor and cloud is None:
            wanted = replace(wanted, certain=True)
        names = tuple(dict.fromkeys((*wanted.names, *parts)))
        runs = not self.host.obstacle_to(installer.programs)
        # Inflating every cloud's parts would keep the installer's survey waiting for many seconds.
        installer = inspector.verify(installer, names if runs and (cloud or self.doctor) else parts)
        os_arch = fitness.terraform_platform(installer, self.host).os_arch
        components = fitness.judge(installer, self.host, names)
        may_consent = consented or console.can_ask()
        user = overrides.read(os.environ, os_arch)
        return Case(self.host, installer, wanted, components, os_arch, user, may_consent)

    def _review(self, cluster: Cluster, case: Case) -> Review:
        invocation, installer = self.invocation, case.installer
        if not (invocation.consumes_config or invocation.command == "create install-config"):
            return Review(cluster.directory)
        payload = None if case.overrides.image else installer.stamps.payload
        target = Target(installer.numbers, payload, invocation.command)
        return review(cluster.directory, cluster.config, target, self.settings)

    def _checks(self, cluster: Cluster, case: Case, choice: Choice) -> list[Finding]:
        found: list[Finding] = []
        for check in self._applicable(cluster, case, choice) if self.invocation.uses_assets else ():
            try:
                found += check
            except OSError as error:
                log.debug(f"a check was left out: {describe(error)}")
        return found

    def _applicable(self, cluster: Cluster, case: Case, choice: Choice) -> Iterator[Iterator[Finding]]:
        command, installer, wanted = self.invocation.command, case.installer, case.needs
        if not (self.cloud or cluster.cloud) and installer.generation is Generation.CLUSTER_API:
            wanted = replace(wanted, certain=False)  # There is no telling which way it will go.
        yield directory.leftovers(cluster, command, wanted)
        yield directory.certificates(cluster, command)
        yield directory.metadata(cluster, command, self.settings)
        yield directory.maker(cluster, choice.record, installer, case.overrides.image)
        if not self.host.local:
            return
        yield machine.quarantine(installer, self.host)
        yield machine.nmstatectl(cluster, "doctor" if self.doctor else command)
        if self.invocation.creates or self.invocation.provisions:
            yield storage.asset_directory(cluster.directory, installer, wanted)
        if self.invocation.provisions:
            yield storage.temporary_directory(wanted)
            yield machine.stray_providers(installer, wanted, case.os_arch)
            yield machine.libvirt(cluster, installer)
        if "etcd" in wanted.names:
            yield overrides.doubts(os.environ)
