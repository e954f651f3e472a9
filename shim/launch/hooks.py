"""The user's lifecycle hooks: `hooks/pre-create-cluster.d/*` and the like, in the config directory."""

import os
import shlex
import signal
from dataclasses import dataclass
from pathlib import Path

from shim import console, log
from shim.errors import Interrupted, ShimError, describe
from shim.invocation import for_installer
from shim.launch import hook_process, supervisor
from shim.settings import Settings

_RUNNING = "OI_SHIM_HOOK"
_NOT_HOOKS = ("~", ".sample", ".bak", ".orig", ".swp", ".disabled", ".md", ".rpmnew", ".rpmsave")


@dataclass(frozen=True)
class Hooks:
    command: str
    before: tuple[Path, ...] = ()
    after: tuple[Path, ...] = ()

    def run_before(self, facts: dict[str, str], *, force: bool) -> None:
        for hook in self.before:
            if failure := self._run(hook, "pre", facts):
                _stop(hook, failure, force)

    def run_after(self, facts: dict[str, str], status: int) -> None:
        """Nothing that happens here, not even a signal, changes the installer's status."""
        if not self.after:
            return
        facts = facts | {"EXIT_STATUS": str(128 - status if status < 0 else status)}
        handlers = {each: signal.getsignal(each) for each in hook_process.ENDING}
        try:
            supervisor.unwind_on_signals()
            for hook in self.after:
                if failure := _fault(hook) or self._run(hook, "post", facts):
                    console.warn(f"the hook {hook} {failure}")
        except Interrupted:
            console.warn(f"interrupted: the {_event('post', self.command)} hooks did not finish")
        finally:
            for number, handler in handlers.items():
                signal.signal(number, handler)

    def _run(self, hook: Path, when: str, facts: dict[str, str]) -> str | None:
        """What went wrong, if anything did."""
        if _is_among_assets(hook, Path(facts["DIR"])):
            return "lies in the asset directory, and nothing is run from there. Keep the two apart."
        log.debug(f"running the hook {hook}")
        variables = {f"{_RUNNING}_{name}": value for name, value in facts.items()}
        try:
            status = hook_process.run(hook, variables | {_RUNNING: _event(when, self.command)})
        except OSError as error:
            return (
                f"cannot be started ({error.strerror}). Check its #! line, and that it has no CRLF endings."
            )
        if status < 0:
            return f"was killed by signal {-status}."
        return f"failed with status {status}." if status else None


def find(command: str, settings: Settings) -> Hooks:
    """Refuses a pre-hook that cannot run, before any has run and in a dry run too."""
    nested = _RUNNING in os.environ  # A hook that runs the shim does not set off hooks again.
    if nested or "/" in command or not for_installer(tuple(command.split())).uses_assets:
        return Hooks(command)
    top = settings.directories.config / "hooks"
    if not (names := _names(top)):
        return Hooks(command)
    folders = [f"{_event(when, command)}.d" for when in ("pre", "post")]
    _warn_of_misspellings(top, names, folders)
    before, after = (_hooks_in(top / folder) if folder in names else () for folder in folders)
    faults = {hook: fault for hook in before if (fault := _fault(hook))}
    for hook, fault in faults.items():
        _stop(hook, fault, settings.force)
    return Hooks(command, tuple(hook for hook in before if hook not in faults), after)


def _event(when: str, command: str) -> str:
    return "-".join([when, *command.split()])


def _names(folder: Path) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except OSError as error:
        if os.path.lexists(folder):
            console.warn(f"cannot look for hooks: {describe(error)}. Hooks go inside a readable directory.")
        return []


def _hooks_in(folder: Path) -> tuple[Path, ...]:
    names = (
        name for name in _names(folder) if not (name.startswith((".", "#")) or name.endswith(_NOT_HOOKS))
    )
    return tuple(folder / name for name in names if not os.path.isdir(folder / name))


def _warn_of_misspellings(top: Path, names: list[str], folders: list[str]) -> None:
    """A guard that never runs, for want of a `.d`, is worse than none."""
    import difflib

    from shim.installer import verbs

    known = {f"{_event(when, each)}.d" for each in verbs.commands() for when in ("pre", "post")}
    for name in names:
        if name in known or name in folders or name.endswith(_NOT_HOOKS):
            continue
        if (close := difflib.get_close_matches(name, {*known, *folders}, 1, 0.8)) and close[0] in folders:
            console.warn(f"{top / name} is not a folder of hooks, and is ignored. Did you mean {close[0]}?")


def _fault(hook: Path) -> str | None:
    if not os.path.isfile(hook):
        return "is a broken link, or no regular file. Mend it, or move it away."
    if not os.access(hook, os.X_OK):
        return f"is not executable. Run `chmod +x {shlex.quote(str(hook))}`, or move it away."
    return None


def _is_among_assets(hook: Path, directory: Path) -> bool:
    """The user's home holds their hooks, and is theirs even when it serves as an asset directory."""
    real, assets, home = (Path(os.path.realpath(each)) for each in (hook, directory, os.path.expanduser("~")))
    return real.is_relative_to(assets) and not home.is_relative_to(assets)


def _stop(hook: Path, failure: str, force: bool) -> None:
    if not force:
        raise ShimError(f"the hook {hook} {failure}\nThe installer was not started.")
    console.warn(f"the hook {hook} {failure}")
