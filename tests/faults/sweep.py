"""Inject one kind of fault before each write of a first install, and check what is left.

    unshare -Urm python -m tests.faults.sweep FAULT SCRATCH

The install fetches a 4.10 installer with the misfiled-provider fault, and its config holds a profile
alias and a secret's name. So it writes the store, the cache, the log, the gate, a backup, the config and
the record. Python's audit events show each write coming; the faults themselves are the kernel's.
"""

import collections
import importlib
import os
import pkgutil
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import shim
from shim.main import main
from tests.support import runs, standin, unprivileged
from tests.support.mirror import Mirror

FAULTS = ("sigkill", "sigterm", "full-disk", "read-only")
MARK = "MARKED-SECRET-7f3a"
CONFIG = (
    (runs.SAMPLES / "baremetal-default.yaml")
    .read_text()
    .replace("password: password", "password: keyring:bmc")
)
_WRITES = {
    "os.mkdir": 0,
    "os.rename": 1,
    "os.link": 1,
    "os.symlink": 1,
    "os.remove": 0,
    "os.rmdir": 0,
    "os.chmod": 0,
}
_PLACES = {
    "store": ("/releases", "/incoming"),
    "cache": ("/home/cache",),
    "backup": ("/backups",),
    "record": ("/home/state", ".oi-shim-id"),
    "config": ("/assets",),
    "gate": ("/.cwd",),
    "log": ("/home/log",),
}


class Trial:
    def __init__(self, scratch, environment):
        self.disk, self.trace, self.stderr = scratch / "disk", scratch / "trace", scratch / "stderr"
        self.assets, self.environment = self.disk / "assets", environment

    def reset(self):
        for entry in self.disk.iterdir():
            shutil.rmtree(entry)
        for name in ("assets", "tmp"):
            (self.disk / name).mkdir()
        (self.assets / "install-config.yaml").write_text(CONFIG)

    def run(self, *arguments, fault=None, step=None):
        """A fork of this process stands for a start of the shim, which saves importing it every time."""
        if not (pid := os.fork()):
            try:
                os.dup2(os.open(self.stderr, os.O_WRONLY | os.O_CREAT | os.O_TRUNC), 2)
                os.environ.update(self.environment)
                sys.argv = ["oi-shim", *arguments, "--dir", str(self.assets)]
                unprivileged.drop_capabilities()
                sys.addaudithook(self._saboteur(fault, step))
                main()
            except SystemExit as exit:
                os._exit(exit.code)
            finally:
                os._exit(99)
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        assert status != 99 and "a fault in oi-shim" not in self.stderr.read_text(), self.stderr.read_text()
        assert MARK not in self.stderr.read_text()
        return status

    def _saboteur(self, fault, step):
        trace, seen, owner = os.open(self.trace, os.O_WRONLY | os.O_CREAT | os.O_TRUNC), [], os.getpid()

        def watch(event, arguments):
            if event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR):
                path = str(arguments[0])
            elif event in _WRITES:
                path = str(arguments[_WRITES[event]])
            else:
                return
            if os.getpid() == owner and path.startswith(str(self.disk)):
                seen.append(path)
                os.write(trace, f"{path.removeprefix(str(self.disk))}\n".encode())
                if len(seen) == step:
                    self._inject(fault, Path(path))

        return watch

    def _inject(self, fault, path):
        if fault == "read-only":
            next(parent for parent in path.parents if parent.is_dir()).chmod(0o555)
        elif fault == "full-disk":
            status = os.statvfs(self.disk)
            with open(self.disk / "ballast", "wb") as ballast:
                os.posix_fallocate(ballast.fileno(), 0, status.f_bfree * status.f_frsize)
        else:
            os.kill(os.getpid(), signal.Signals[fault.upper()])

    def check(self):
        runs.until(lambda: not runs.processes_naming(self.assets), 30)  # Neither installer nor helper stays.
        (self.disk / "ballast").unlink(missing_ok=True)
        subprocess.run(["chmod", "-R", "u+w", self.disk], check=True)
        files = {
            path: path.read_bytes()
            for path in self.disk.rglob("*")
            if path.is_file() and path.stat().st_size < 1e6
        }
        assert CONFIG.encode() in files.values(), "the user's config is nowhere"
        for path, content in files.items():
            if MARK.encode() in content:
                assert path.is_relative_to(self.assets) and not path.stat().st_mode & 0o077, path

        config = self.assets / "install-config.yaml"
        assert self.run(f"--shim-installer={standin.build('4.19')}", "version") == 0, self.stderr.read_text()
        assert not config.exists() or config.read_text() == CONFIG, "the user's file was not put back"
        left = [path.name for path in self.assets.rglob("*") if path.is_file() and MARK in path.read_text()]
        assert left in ([], ["consumed-install-config.yaml"]), left
        config.write_text(CONFIG)
        assert self.run("+4.10.3", "create", "cluster") == 0, self.stderr.read_text()


def sweep(fault, scratch):
    (scratch / "disk").mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=48m", "none", scratch / "disk"], check=True)
    for module in pkgutil.walk_packages(shim.__path__, "shim."):
        if not module.name.startswith(("shim.__main__", "shim.plugins", "shim.commands")):
            importlib.import_module(module.name)
    for library in ("loguru", "plumbum"):
        importlib.import_module(library)
    with Mirror(scratch / "mirror") as mirror:
        mirror.add(
            "4.10.3", standin.build("4.10", faults={"aws": "misfiled"}, light=True), flavour="baremetal"
        )
    places = {
        "OI_SHIM_HOME": scratch / "disk/home",
        "TMPDIR": scratch / "disk/tmp",
        "OI_SHIM_MIRROR": mirror.top.as_uri(),
    }
    variables = {"OI_SHIM_SECRET_BMC": MARK, "OI_SHIM_OFFLINE": "1"}
    trial = Trial(scratch, mirror.env | variables | {name: str(value) for name, value in places.items()})

    trial.reset()
    assert trial.run("+4.10.3", "create", "cluster") == 0, trial.stderr.read_text()
    steps = trial.trace.read_text().splitlines()
    for step, path in enumerate(steps, 1):
        trial.reset()
        try:
            status = trial.run("+4.10.3", "create", "cluster", fault=fault, step=step)
            assert fault != "sigkill" or status == -signal.SIGKILL
            trial.check()
        except AssertionError as error:
            error.add_note(f"{fault} at step {step}, before writing {path}")
            raise
    return collections.Counter(map(_place, steps))


def _place(path):
    return next((name for name, marks in _PLACES.items() if any(mark in path for mark in marks)), "other")


if __name__ == "__main__":
    counts = sweep(sys.argv[1], Path(sys.argv[2]))
    print(
        f"{sys.argv[1]}: {counts.total()} points: "
        + ", ".join(f"{name} {count}" for name, count in counts.most_common())
    )
