"""Carrying out a plan: refuse, or repair and delegate."""

import os
from contextlib import ExitStack, suppress
from dataclasses import replace

from shim import aftermath, cluster, console, log
from shim.assets import lock
from shim.assets.config import staging
from shim.errors import CannotRun, ShimError
from shim.findings import Severity
from shim.invocation import Invocation
from shim.launch import hooks, process, supervisor
from shim.launch.process import Launch
from shim.launch.workspace import Workspace
from shim.preflight import Examiner, Preflight
from shim.selection import Choice
from shim.settings import Settings


def describe(examiner: Examiner, choice: Choice) -> int:
    invocation, preflight = examiner.invocation, examiner.plan(choice)
    _refuse_if_blocked(preflight, examiner.settings)
    _warn(preflight)
    for repair in preflight.repairs:
        console.note(
            f"plan: {repair.summary}" + (" (provisional: needs a download)" if repair.provisional else "")
        )
    for step in preflight.review.steps:
        console.note(f"plan: {step.summary}")
    lifecycle = hooks.find(invocation.command, examiner.settings)
    for hook in (*lifecycle.before, *lifecycle.after):
        console.note(f"plan: running the hook {hook}")
    console.note(f"dry run: would run {preflight.running.installer.path} {invocation.command}".rstrip())
    return 0


def run(examiner: Examiner, choice: Choice) -> int:
    invocation, settings = examiner.invocation, examiner.settings
    lifecycle = hooks.find(invocation.command, settings)
    supervisor.unwind_on_signals()
    if lifecycle.before:
        # Hooks run with the directory unclaimed, and the plan is made again: one may write the config,
        # or run `create manifests` there.
        with ExitStack() as claim:
            _claim(invocation, settings, claim)
            preflight = replace(examiner, settings=settings._replace(dry_run=True)).plan(choice)
        _refuse_if_blocked(preflight, settings)
        lifecycle.run_before(_hook_facts(preflight), force=settings.force)
        cluster.read.cache_clear()
    with ExitStack() as claim:
        existed = _claim(invocation, settings, claim)
        preflight = examiner.plan(choice)
        _refuse_if_blocked(preflight, settings)
        _warn(preflight)
        if invocation.creates and not existed:
            with suppress(OSError):  # The installer will say why.
                invocation.directory.mkdir(0o755, parents=True)
            _claim(invocation, settings, claim)
        status = _delegate(invocation, choice, preflight, settings, stay=bool(lifecycle.after))
    lifecycle.run_after(_hook_facts(preflight), status)
    log.flush(only_if_open=status == 0 and not settings.verbose)
    return status


def _delegate(
    invocation: Invocation, choice: Choice, preflight: Preflight, settings: Settings, stay: bool
) -> int:
    launch = Launch(choice.path, (choice.name, *invocation.arguments))
    start = aftermath.log_size(invocation.directory)
    with Workspace(invocation.directory, settings) as workspace:
        for repair in preflight.repairs:
            launch = repair.apply(launch, workspace)
        with staging.staged(preflight.review, settings) as staged:
            for repair in preflight.repairs:
                console.note(repair.summary)
            aftermath.record_maker(invocation, choice, preflight, settings)
            log.debug(f"running {launch.path} {invocation.command}")
            if not (stay or invocation.writes_assets or invocation.waits):  # Else nothing is left to do.
                supervisor.stand_down()
                process.become(launch)
            status = supervisor.run(launch, workspace.tend)
            workspace.finished = status == 0
    log.debug(f"the installer ended with status {status}")
    aftermath.remember(invocation, preflight, status, settings)
    if status:
        aftermath.explain_failure(invocation, start, staged.backup)
    return status


def _claim(invocation: Invocation, settings: Settings, stack: ExitStack) -> bool:
    """Take the asset directory for a command that writes to it. False if there is none yet."""
    directory = invocation.directory
    if invocation.writes_assets and not stack.enter_context(lock.try_lock(directory)):
        message = f"another command is at work in {directory}, and two would corrupt its state."
        if not settings.force:
            raise ShimError(f"{message}\nLet it finish; `wait-for` and `gather` can run beside it.")
        console.warn(message)
    return os.path.isdir(directory)


def _refuse_if_blocked(preflight: Preflight, settings: Settings) -> None:
    if preflight.errors and not settings.force:
        for finding in preflight.errors:
            finding.say()
        if preflight.cannot_run:
            raise CannotRun("the installer cannot run on this host. Nothing was changed.")
        raise ShimError(
            "the installer was not started, and nothing was changed. --shim-force runs it anyway."
        )


def _warn(preflight: Preflight) -> None:
    for finding in preflight.findings:
        if finding.severity is not Severity.NOTE:
            console.warn(str(finding))


def _hook_facts(preflight: Preflight) -> dict[str, str]:
    installer = preflight.running.installer
    return {
        "DIR": os.path.abspath(preflight.cluster.directory),
        "INSTALLER": str(installer.path),
        "VERSION": installer.stamps.version or "",
        "CLOUD": preflight.cluster.cloud or "",
    }
