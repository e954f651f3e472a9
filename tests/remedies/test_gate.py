"""The 4.10 fault: every provider is filed under another OS's name."""

import base64
import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support import runs, standin
from tests.support.runs import assets, said, until

pytestmark = pytest.mark.linux


def faulty(light=False):
    return standin.build("4.10", faults={"aws": "misfiled"}, light=light)


def leftovers():
    return os.listdir(os.environ["TMPDIR"]) + runs.processes_naming(os.environ["TMPDIR"])


def test_an_install_that_the_bare_installer_fails_is_finished_and_torn_down(run, shim, tmp_path):
    bare = run(faulty(), "create", "cluster", "--dir", assets(tmp_path / "bare"))
    assert bare.returncode == 1
    assert f"is not available for {standin.NATIVE.replace('/', '_')}" in bare.stderr

    directory = assets(tmp_path / "é dir")
    result = shim("--shim-installer", faulty(), "create", "cluster", "--dir=é dir", env={"TF_WORKSPACE": "w"})
    assert result.returncode == 0, result.stderr
    assert said(result).count("\n") == 0 and "files under darwin_" in said(result)
    assert shim("destroy", "bootstrap", cwd=directory).returncode == 0
    assert {path.name for path in directory.glob("*.made")} == {
        f"{stage}-aws.made" for stage in ("cluster", "bootstrap", "teardown")
    }
    assert leftovers() == []


def test_fifty_runs_of_fifty_pass_with_every_core_busy(shim, tmp_path):
    def teardown(number):
        directory = tmp_path / str(number)
        directory.mkdir()
        (directory / "metadata.json").write_text('{"aws": {}}')
        status = shim("--shim-installer", faulty(), "destroy", "bootstrap", "--dir", directory).returncode
        return status, (directory / "teardown-aws.made").exists()

    with ThreadPoolExecutor(2 * os.cpu_count()) as pool:
        assert list(pool.map(teardown, range(50))) == [(0, True)] * 50
    assert leftovers() == []


@pytest.mark.parametrize("victim", ["shim", "keeper"])
def test_the_install_goes_on_when_a_process_of_the_shims_is_killed(tmp_path, victim):
    directory = assets(tmp_path / "d")
    with runs.paused(directory, "consumed", "--shim-installer", faulty(), "create", "cluster") as (
        shim,
        installer,
    ):
        (keeper,) = runs.processes_naming(f"keeper.py {os.environ['TMPDIR']}")
        os.kill(shim.pid if victim == "shim" else keeper, signal.SIGKILL)
        runs.resume(directory)
        assert "Install complete!" in shim.stderr.read()
        until(lambda: not runs.is_alive(installer) and not leftovers())


def test_a_healthy_installer_gets_no_gate(shim, tmp_path):
    directory, report = assets(tmp_path / "d"), tmp_path / "report"
    healthy = standin.build("4.10", light=True)
    result = shim(
        "--shim-installer", healthy, "create", "cluster", "--dir", directory, env={"STANDIN_REPORT": report}
    )
    assert (result.returncode, said(result)) == (0, "")
    assert base64.b64decode(json.loads(report.read_text())["cwd"]) == bytes(tmp_path)


def test_what_was_relative_to_the_working_directory_still_works(tmp_path):
    directory, report = assets(tmp_path / "d"), tmp_path / "report"
    for name in ("clouds.yaml", "creds"):
        (tmp_path / name).write_text(name)
    given = {
        "AWS_CONFIG_FILE": "creds",
        "GOOGLE_CREDENTIALS": '{"a": "b"}',
        "TF_LOG_PATH": "new.log",
        "SSL_CERT_DIR": "d:/etc",
    }
    arguments = ("--shim-installer", faulty(light=True), "create", "cluster")
    with runs.paused(
        directory, "consumed", *arguments, env=given | {"STANDIN_REPORT": str(report)}, cwd=tmp_path
    ):
        seen = json.loads(report.read_text())
        environment = dict(base64.b64decode(entry).decode().split("=", 1) for entry in seen["env"])
        assert (Path(base64.b64decode(seen["cwd"]).decode()) / "clouds.yaml").read_text() == "clouds.yaml"
    assert {name: environment[name] for name in given} == given | {
        "AWS_CONFIG_FILE": f"{tmp_path}/creds",
        "TF_LOG_PATH": f"{tmp_path}/new.log",
        "SSL_CERT_DIR": f"{tmp_path}/d:/etc",
    }


def test_a_failed_run_keeps_its_unsaved_state_and_the_ignition_that_a_teardown_reads(tmp_path):
    directory = assets(tmp_path / "d")
    (directory / "errored.tfstate").write_text("earlier")
    arguments = ("--shim-installer", faulty(light=True), "create", "cluster")
    with runs.paused(directory, "consumed", *arguments, env={"STANDIN_EXIT": "4"}) as (shim, installer):
        working = Path(os.readlink(f"/proc/{installer}/cwd"))
        (working / "errored.tfstate").write_text("unsaved")
        (ignition := working.parent / "openshift-install-bootstrap-1.ign").write_text("{}")
        runs.resume(directory)
        assert shim.wait() == 4
        assert "moved errored.tfstate" in shim.stderr.read()
    assert sorted(path.read_text() for path in directory.glob("errored.tfstate*")) == ["earlier", "unsaved"]
    assert list(working.parent.iterdir()) == [ignition]


def test_a_tmpdir_that_is_only_just_short_enough_for_terraforms_sockets_still_works(shim, tmp_path):
    directory, long = assets(tmp_path / "d"), Path(f"{os.environ['TMPDIR']}/x".ljust(88, "x"))
    long.mkdir()
    result = shim("--shim-installer", faulty(), "create", "cluster", "--dir", directory, env={"TMPDIR": long})
    assert result.returncode == 0, result.stderr
