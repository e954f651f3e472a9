"""The manual's way onto a disconnected RHEL 9 host, run as written. The far side has no network."""

import os
import re
import shutil

import pytest

from tests.distribution import clients
from tests.support import native, standin, tools
from tests.support.mirror import Mirror

pytestmark = pytest.mark.linux
V = "4.19.3"


def test_the_shim_and_a_release_cross_an_air_gap_onto_a_host_whose_python_is_too_old(checkout, run, tmp_path):
    section = (tools.ROOT / "docs/installing.md").read_text().partition("## On a disconnected RHEL 9 host")[2]
    gather, install = re.findall(r"(?s)```sh\n(.*?)```", section)[:2]
    rhel, outside, inside = tmp_path / "usr-bin", tmp_path / "outside", tmp_path / "inside"
    rhel.mkdir()
    (rhel / "python3").symlink_to(clients.python("rhel9"))
    (rhel / "python3.11").symlink_to(clients.python("oldest"))
    (rhel / "gpgv").symlink_to(tools.tool("gnupg", "gpgv"))
    shutil.copytree(checkout, outside, symlinks=True)

    with Mirror(tmp_path / "sources") as mirror:
        mirror.add(V, standin.build("4.19", light=True))
        for stem in ("openshift-client-linux", "oc-mirror"):
            mirror.add_tool(V, stem, native.client(stem))
        mirror.channel("stable-4.19", V)
        connected = mirror.env | {name: os.environ[name] for name in ("OI_SHIM_HOME", "OI_SHIM_PROBES")}
        connected["PATH"] = f"{rhel}:{tools.SHIM.parent}:/usr/bin:/bin"
        clients.call("bash", "-ec", gather, cwd=outside, env=connected)
    kit = shutil.move(outside / "kit", inside / "kit")

    def disconnected(script):
        variables = {
            "HOME": inside,
            "OI_SHIM_HOME": inside / "shim",
            "PATH": f"{inside}/.local/bin:{rhel}:/usr/bin:/bin",
            "OI_SHIM_TRUSTED_KEYS": kit / "mirror/keys/trusted-keys.gpg",  # Stands for Red Hat's pinned key.
            "PIP_COMPILE": 0,
        }
        unshare = [tools.system("unshare"), "--map-root-user", "--net"]
        return run(*unshare, "bash", "-ec", script, cwd=inside, env=variables)

    refused = disconnected("python3 -m pip install --dry-run --no-index --no-deps kit/wheels/oi_shim-*.whl")
    assert "requires a different Python: 3.9" in refused.stderr
    result = disconnected(f"{install}oi-shim version\noi-shim exec -- oc-mirror\n")
    assert result.returncode == 0, result.stderr
    for line in ("[oc][version][--client]", f"openshift-install {V}", "[oc-mirror]"):
        assert line in result.stdout
