"""Getting what a plan asks for: another installer, or consent."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from shim import console
from shim.errors import NotFound, ShimError, describe
from shim.installer.fitness import Component
from shim.releases import catalog, fallback, ledger, versions
from shim.releases.builds import Build, Release, same_image
from shim.remedies.case import Answer, Case, Plan, Want
from shim.settings import Settings, is_path

_MOST_DOWNLOADS = 3


@dataclass(frozen=True)
class Acquirer:
    settings: Settings
    build: Build
    examine: Callable[[Path, tuple[str, ...]], Case]  # An installer, and parts to check beyond its needs.
    effects: bool  # False for `doctor` and a dry run, which fetch nothing and ask nothing.
    consented: bool
    earlier: tuple[str, ...]  # The installers that this cluster's repairs have drawn on before.

    def answer(self, plan: Plan, case: Case) -> Answer:
        if plan.wants is Want.CONSENT:
            return self._consent(case)
        try:
            if plan.wants is Want.HOST_BUILD:
                return self._host_build(case)
            if self.settings.fallback:
                return self._named(self.settings.fallback, case, plan.parts)
            return self._as_before(case, plan.parts) or self._search(case, plan.parts)
        except (ShimError, OSError) as error:
            return Answer(tried=(describe(error),))

    @property
    def _reachable(self) -> bool:
        return not self.settings.offline or (self.settings.mirror or "").startswith(("file:", "/"))

    def _consent(self, case: Case) -> Answer:
        if self.consented or not self.effects:
            return Answer(granted=self.consented, provisional=not self.consented)
        other = case.answers[Want.SUBSTITUTE].installer
        question = f"{case.installer} cannot install from here. Run {other} instead, with the same payload?"
        return Answer(granted=console.confirm(question))

    def _host_build(self, case: Case) -> Answer:
        stamps, named = case.installer.stamps, self.settings.fallback
        if not (stamps.version and stamps.image):
            return Answer(tried=("It is not stamped with a release, so no other build can be looked for.",))
        path: Path | None = None
        if named and is_path(named):
            offered = self.examine(Path(named).absolute(), ()).installer
            path = offered.path if same_image(offered.stamps.image, stamps.image) else None
        if path is None:
            build = self.build._replace(payload=stamps.payload)
            release = catalog.obtain(
                stamps.version, build, self.settings, fetch=self.effects, image=stamps.image
            )
            if release is None:
                return self._not_on_disk(f"The {case.host.platform} build of {stamps.version}")
            path = self._held(release)
        other = self.examine(path, ())
        trouble = _why_not_run(other)
        return Answer(tried=(f"Tried {path}: {trouble}.",)) if trouble else Answer(other.installer)

    def _named(self, which: str, case: Case, parts: tuple[str, ...]) -> Answer:
        """The user's own choice need only have what is asked of it, and may be of another minor version."""
        if is_path(which):
            path = Path(which).absolute()
        else:
            fetch = self.effects and case.needs.certain
            release = catalog.obtain(which, self._build_like(case), self.settings, fetch=fetch, refresh=False)
            if release is None:
                return self._not_on_disk(f"The fallback {which}", case.needs.certain)
            path = self._held(release)
        other = self.examine(path, parts)
        troubles = list(_shortcomings(other, parts, strictly=False))
        tried = tuple(f"Tried the fallback {other.installer}: {trouble}." for trouble in troubles)
        if troubles and not parts:
            return Answer(tried=tried)
        return Answer(other.installer, tuple(each for each in other.components if _lendable(each)), tried)

    def _as_before(self, case: Case, parts: tuple[str, ...]) -> Answer | None:
        """A teardown should use the provider that wrote the state, without being told again."""
        for path in filter(os.path.isfile, self.earlier):
            with suppress(ShimError):
                if not (answer := self._named(path, case, parts)).tried:
                    return answer
        return None

    def _search(self, case: Case, parts: tuple[str, ...]) -> Answer:
        version = versions.parse(case.installer.stamps.version or "")
        if version is None or not version.numbered:
            return Answer(tried=("It is not stamped with a version, so no older release can be looked for.",))
        network, build = self.effects and case.needs.certain, self._build_like(case)
        needed = case.needs.names or ("installer",)
        tried, downloads = [], 0
        for candidate in fallback.candidates(version, build, self.settings, network=network, parts=needed):
            if candidate.release is None and (downloads := downloads + 1) > _MOST_DOWNLOADS:
                tried.append(f"Stopped after {_MOST_DOWNLOADS} downloads; running again goes on from there.")
                break
            try:
                release = candidate.fetch()
                other = self.examine(self._held(release), parts)
            except ShimError as error:
                downloads -= candidate.release is None and isinstance(error, NotFound)  # No such build.
                tried.append(f"Tried {candidate.version}: {error}")
                continue
            trouble = next(_shortcomings(other, parts, strictly=True), None)
            if trouble is None:
                return Answer(other.installer, other.components)
            tried.append(f"Tried {candidate.version}: {trouble}.")
            if self.effects:
                if candidate.release is None:
                    console.note(f"passing over {candidate.version}: {trouble}")
                faulty = [each.name for each in other.components if each.needed and each.faulty]
                ledger.mark_faulty(release, case.host.platform, faulty or needed[:1], self.settings)
        minor = "{}.{}".format(*version.minor)
        if network and self._reachable:
            return Answer(tried=(*tried, f"Found no known-good {minor} release."))
        answer = self._not_on_disk(f"A known-good {minor} release", case.needs.certain)
        return replace(answer, tried=(*tried, *answer.tried))

    def _build_like(self, case: Case) -> Build:
        return self.build._replace(payload=self.build.payload or case.installer.stamps.payload)

    def _not_on_disk(self, what: str, worth_fetching: bool = True) -> Answer:
        reason = "" if self._reachable else ", and the shim is offline"
        provisional = worth_fetching and self._reachable and not self.effects
        return Answer(tried=(f"{what} is not on disk{reason}.",), provisional=provisional)

    def _held(self, release: Release) -> Path:
        if self.effects:
            catalog.hold(release)
        return release.path


def _shortcomings(other: Case, parts: tuple[str, ...], *, strictly: bool) -> Iterator[str]:
    """Why an installer cannot lend those parts or, with none, stand in. Known-good is the strict sense."""
    if (strictly or not parts) and (trouble := _why_not_run(other)):
        yield trouble
    if (strictly or not parts) and not other.needs.recognised:
        yield "the shim cannot tell what it holds"
    for each in other.components:
        if each.name in parts and not _lendable(each):
            yield str(each) if each.faulty else f"it has no {each.title} that can be taken out"
        elif each.needed and (each.faulty if strictly else not (parts or each.runs)):
            yield str(each)


def _lendable(component: Component) -> bool:
    """Up to 4.10 a provider is the installer itself, not a file in it."""
    return component.runs and component.part is not None and component.part.size > 0


def _why_not_run(other: Case) -> str | None:
    installer, host = other.installer, other.host
    if not installer.programs:
        return "it is a script, which the shim cannot inspect"
    if obstacle := host.obstacle_to(installer.programs):
        return f"it {obstacle}"
    return None if os.access(installer.path, os.X_OK) or not host.local else "it is not executable"
