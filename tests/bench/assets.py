"""The cost of ten times the manifests to back up, and of ten times the other directories' backups."""

import base64
import json

from shim.assets import backups
from shim.base.directories import Directories
from tests.bench.measure import Job, medians, row
from tests.support import runs


def run(shim, scratch):
    def create(name):
        home = {"OI_SHIM_HOME": scratch / f"{name}-home", "OI_SHIM_INSTALLER": "/bin/true"}
        return Job([shim, "create", "manifests", "--dir", scratch / name], home)

    def manifests(count):
        """Half are as the installer generated them."""
        directory = scratch / f"manifests-{count}"
        (directory / "openshift").mkdir(parents=True)
        files = {f"openshift/{number}.yaml": b"number: %d\n" % number * 100 for number in range(count)}
        for name, content in files.items():
            (directory / name).write_bytes(content)
        generated = [{"Filename": name, "Data": base64.b64encode(files[name]).decode()} for name in files]
        (directory / ".openshift_install_state.json").write_text(json.dumps({"FileList": generated[::2]}))
        return create(directory.name)

    def other_backups(count):
        directory = runs.assets(scratch / f"backups-{count}")
        directories = Directories(f"{directory}-home")
        for number in range(count):
            backups.keep(scratch / str(number), {"install-config.yaml": b"a: b\n"}, directories)
        return create(directory.name)

    few, many = medians(5, manifests(200), manifests(2000))
    row("A run with 2,000 manifests against 200", many / few, detail=f"{few:.3f} s, then {many:.3f} s")
    few, many = medians(5, other_backups(100), other_backups(1000))
    row("A run beside 1,000 backups against 100", many / few, detail=f"{few:.3f} s, then {many:.3f} s")
