"""`make demo`: the bare stand-in installer fails with Terraform's own error, and the shim repairs it."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support import standin
from tests.support.runs import SHIM, assets


def main():
    print("Building a stand-in for the 4.10 installer whose providers are misfiled...", flush=True)
    installer = standin.build("4.10", version="4.10.0-0.ci-2021-12-20-064625", faults={"aws": "misfiled"})
    with tempfile.TemporaryDirectory() as scratch:
        path = os.pathsep.join([str(installer.parent), str(SHIM.parent), os.environ["PATH"]])
        environment = {name: value for name, value in os.environ.items() if not name.startswith("OI_SHIM_")}
        environment |= {"PATH": path, "OI_SHIM_HOME": f"{scratch}/home", "OI_SHIM_OFFLINE": "1"}

        def show(line):
            print(f"\n$ {line}", flush=True)
            return subprocess.run(line.split(), cwd=scratch, env=environment, stderr=sys.stdout).returncode

        for name in ("bare", "demo"):
            assets(Path(scratch, name))
        bare = show("openshift-install create cluster --dir bare")
        show("oi-shim doctor --dir demo")
        wrapped = show("oi-shim create cluster --dir demo")
        made = sorted(file.name for file in Path(scratch, "demo").glob("*.made"))
    print(f"\nThe bare installer exited {bare}. Through the shim: {wrapped}, and Terraform made {made}.")
    return 0 if bare and made and not wrapped else 1


if __name__ == "__main__":
    sys.exit(main())
