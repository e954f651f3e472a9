"""The user's lifecycle hooks: `hooks/pre-create-cluster.d/*` and the like, in the config directory."""

import os
import shlex
from dataclasses import dataclass
from pathlib import Path

from shim import console, log
from shim.errors import ShimError, describe
from shim.launch import process
from shim.settings import Settings

_RUNNING = "OI_SHIM_HOOK"
_NOT_HOOKS = ("~", ".sample", ".bak", ".orig", ".swp", ".disabled", ".md", ".rpmnew", ".rpmsave")


@dataclass(frozen=True)
class Hooks:
    command: str
    before: tuple[Path, ...]
    after: tuple[Path, ...]

    def run_before(self, facts: dict[str, str], *, force: bool) -> None:
        for hook in self.before:
            if failure := self._run(hook, "pre", facts):
                if not force:
                    raise ShimError(f"the hook {hook} {failure}\nThe installer was not started.")
                console.warn(f"the hook {hook} {failure}")

    def run_after(self, facts: dict[str, str], status: int) -> None:
        shell_status = str(128 - status if status < 0 else status)
        for hook in self.after:
            if failure := self._run(hook, "post", facts | {"EXIT_STATUS": shell_status}):
                console.warn(f"the hook {hook} {failure}")

    def _run(self, hook: Path, when: str, facts: dict[str, str]) -> str | None:
        """What went wrong, if anything did."""
        if not hook.is_file():
            return "is a broken link."
        if not os.access(hook, os.X_OK):
            return f"is not executable. Run `chmod +x {shlex.quote(str(hook))}`, or move it away."
        import subprocess

        from plumbum import local

        log.debug(f"running the hook {hook}")
        variables = {f"{_RUNNING}_{name}": value for name, value in facts.items()}
        variables[_RUNNING] = _event(when, self.command)
        # A hook may ask on a terminal, but input that is piped in is the installer's.
        stdin = None if os.isatty(0) else subprocess.DEVNULL
        try:
            with local.env():
                local.env.clear()
                local.env.update(process.environment() | variables)
                status = local[str(hook)].popen(stdin=stdin, stdout=2, stderr=None).wait()
        except OSError as error:
            return (
                f"cannot be started ({error.strerror}). Check its #! line, and that it has no CRLF endings."
            )
        if status < 0:
            return f"was killed by signal {-status}."
        return f"failed with status {status}." if status else None


def find(command: str, settings: Settings) -> Hooks:
    """A hook that runs the shim does not set off hooks again."""
    if not command or "/" in command or _RUNNING in os.environ:
        return Hooks(command, (), ())
    top = settings.directories.config / "hooks"
    before, after = (_listed(top / f"{_event(when, command)}.d") for when in ("pre", "post"))
    return Hooks(command, before, after)


def _event(when: str, command: str) -> str:
    return "-".join([when, *command.split()])


def _listed(folder: Path) -> tuple[Path, ...]:
    try:
        names = sorted(os.listdir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return ()
    except OSError as error:
        console.warn(f"cannot look for hooks: {describe(error)}")
        return ()
    hooks = (
        folder / name for name in names if not name.startswith((".", "#")) and not name.endswith(_NOT_HOOKS)
    )
    return tuple(hook for hook in hooks if not hook.is_dir())
