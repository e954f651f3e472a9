"""`make demo`: a slip found beforehand, a failure explained, and a faulty installer repaired."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.guides import story
from tests.support import standin
from tests.support.runs import SHIM, assets


class Stage:
    """A scratch directory and home, offline."""

    def __init__(self, directory):
        self.directory = directory
        story.furnish(directory / "home")
        self._environment = {
            name: value for name, value in os.environ.items() if not name.startswith("OI_SHIM_")
        }
        self._environment |= {
            "HOME": str(directory / "home"),
            "OI_SHIM_HOME": str(directory / "shim"),
            "OI_SHIM_OFFLINE": "1",
            "OI_SHIM_PROBES": "0",
        }

    def show(self, line, installer):
        print(f"\n$ {line}", flush=True)
        path = os.pathsep.join([str(installer.parent), str(SHIM.parent), os.environ["PATH"]])
        environment = self._environment | {"PATH": path}
        return subprocess.run(line.split(), cwd=self.directory, env=environment, stderr=sys.stdout).returncode


def heading(text):
    print(f"\n== {text}", flush=True)


def find_a_slip(stage, installer):
    heading("1. Before an install: two slips that the installer accepts")
    story.write_agent_configs(stage.directory)
    story.plant(stage.directory / "lab", story.RENDEZVOUS_IS_VIP, story.MISSPELT_NETWORK_TYPE)
    status = stage.show("oi-shim agent create image --dir lab", installer)
    return status == 125 and (stage.directory / "lab/install-config.yaml").exists()


def explain_a_failure(stage, installer):
    heading("2. After a failure: a sample log of an agent-based install that never began")
    (stage.directory / "stuck").mkdir()
    story.add_to_log(stage.directory / "stuck", story.HOST_TOO_SMALL)
    return stage.show("oi-shim doctor --log stuck/.openshift_install.log", installer) == 1


def repair_an_installer(stage, installer):
    heading("3. An installer whose Terraform providers are misfiled: bare, and then through the shim")
    for name in ("bare", "demo"):
        assets(stage.directory / name)
    bare = stage.show("openshift-install create cluster --dir bare", installer)
    wrapped = stage.show("oi-shim create cluster --dir demo", installer)
    made = sorted(file.name for file in (stage.directory / "demo").glob("*.made"))
    print(f"\nThe bare installer exited {bare}. Through the shim: {wrapped}, and Terraform made {made}.")
    return bare != 0 and wrapped == 0 and made != []


def main():
    print("Building two stand-ins for openshift-install. They make files, not clusters...", flush=True)
    sound = standin.build("4.19", light=True)
    faulty = standin.build("4.10", version="4.10.0-0.ci-2021-12-20-064625", faults={"aws": "misfiled"})
    with tempfile.TemporaryDirectory() as scratch:
        stage = Stage(Path(scratch))
        went_as_told = [
            find_a_slip(stage, sound),
            explain_a_failure(stage, sound),
            repair_an_installer(stage, faulty),
        ]
    return 0 if all(went_as_told) else 1


if __name__ == "__main__":
    sys.exit(main())
