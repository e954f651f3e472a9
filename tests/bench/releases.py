"""What `exec` adds to a command once the tools are stored, and what a silent mirror adds to a run."""

import os

from tests.bench.measure import Job, medians, row, seconds
from tests.support import native, runs, standin
from tests.support.mirror import Mirror

_VERSION = "4.19.3"


def run(python, shim, scratch):
    installer = standin.build("4.19", light=True)
    home = {"OI_SHIM_HOME": scratch / "tools-home", "OI_SHIM_PROBES": 0}
    with Mirror(scratch / "tools-mirror") as mirror:
        mirror.add(_VERSION, installer)
        mirror.add_tool(_VERSION, "openshift-client-linux", native.client())
        seconds(Job([shim, "releases", "install", _VERSION, "--tools", "oc"], home | mirror.env))
        mirror.on("release.txt", lambda handler: handler.owner.stopping.wait())
        waited = seconds(Job([shim, "releases", "install", "4.19"], home | mirror.env))
    row("a silent mirror, with the release stored", waited, 11, " s")

    directory = runs.assets(scratch / "tools-cluster")
    seconds(Job([shim, f"+{_VERSION}", "create", "manifests", "--dir", directory], home))
    (directory / "auth").mkdir(exist_ok=True)
    (directory / "auth" / "kubeconfig").write_text("users: []\n")
    on_path = home | {"PATH": f"{installer.parent}:{os.environ['PATH']}"}
    seconds(Job([shim, "exec", "--", "oc"], on_path))
    (oc,) = home["OI_SHIM_HOME"].glob("data/tools/*/*/bin/oc")
    # OI_SHIM_HOME spares the shim an import that most users pay for.
    text = shim.read_text().replace("import main\n", "import main\nimport platformdirs\n", 1)
    shim = scratch / "tools-oi-shim"
    shim.write_text(text)
    shim.chmod(0o755)
    jobs = {
        "exec, release named": Job([shim, f"+{_VERSION}", "exec", "--", "oc"], home),
        "exec, for a cluster's directory": Job([shim, "exec", "--dir", directory, "--", "oc"], home),
        "exec, by the installer on PATH": Job([shim, "exec", "--", "oc"], on_path),
    }
    start, alone, *through = medians(30, Job([python, "-c", "pass"]), Job([oc]), *jobs.values())
    for work, elapsed in zip(jobs, through, strict=True):
        detail = f"{(elapsed - alone) * 1e3:.0f} ms against {start * 1e3:.1f} ms"
        row(work, (elapsed - alone) / start, 5, detail=detail)
