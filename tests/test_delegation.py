import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import runs, standin, unprivileged
from tests.support.mirror import Mirror
from tests.support.runs import assets, said


@pytest.fixture(autouse=True)
def installer(home, monkeypatch):
    monkeypatch.setenv("OI_SHIM_INSTALLER", str(standin.build("4.19")))


def test_a_healthy_install_hears_nothing_from_the_shim(shim, tmp_path):
    result = shim("create", "cluster", "--dir", assets(tmp_path / "d"))
    assert (result.returncode, result.stdout, said(result)) == (0, "", "")


def test_the_sample_reaches_the_installer_with_only_its_profiles_changed(shim, tmp_path):
    text = (runs.SAMPLES / "baremetal-default.yaml").read_text()
    (tmp_path / "install-config.yaml").write_text(text)
    assert shim("create", "cluster").returncode == 0
    expected = text.replace("Profile: default", "Profile: unknown").replace('"default"', '"unknown"')
    assert (tmp_path / "consumed-install-config.yaml").read_text() == expected
    assert expected.count("unknown") == 4 and "password: default" in expected


def test_two_writers_do_not_share_a_directory_but_readers_do(shim, tmp_path):
    directory = assets(tmp_path / "d")
    with runs.paused(directory, "provisioned", "create", "cluster") as (first, installer):
        for command in ("create manifests", "destroy cluster"):
            second = shim(*command.split(), "--dir", directory)
            assert second.returncode == 125 and "another command is at work" in second.stderr
        for command in ("wait-for bootstrap-complete", "gather bootstrap"):
            assert shim(*command.split(), "--dir", directory).returncode == 0

        first.send_signal(signal.SIGKILL)
        first.wait()
        assert shim("destroy", "cluster", "--dir", directory).returncode == 125, (
            "the installer is still at work"
        )
        runs.resume(directory)
        runs.until(lambda: not runs.is_alive(installer))
    assert shim("destroy", "cluster", "--dir", directory).returncode == 0


def test_a_pre_hook_may_run_the_shim_in_the_same_directory(shim, tmp_path, home):
    (hook := home / "hooks/pre-create-cluster.d/10-manifests").parent.mkdir(parents=True)
    hook.write_text(f'#!/bin/sh\nexec "{runs.SHIM}" create manifests --dir "$OI_SHIM_HOOK_DIR"\n')
    hook.chmod(0o755)
    result = shim("create", "cluster", "--dir", assets(tmp_path / "d"))
    assert (result.returncode, said(result)) == (0, "")


def test_a_new_directory_is_claimed_too(shim, tmp_path):
    with runs.paused(tmp_path / "new/d", "start", "create", "install-config"):
        assert shim("create", "manifests", "--dir", "new/d").returncode == 125


def test_twenty_installs_share_one_store(shim, tmp_path):
    with Mirror(tmp_path / "mirror") as mirror, ThreadPoolExecutor(20) as pool:
        mirror.add("4.19.1", standin.build("4.19", version="4.19.1"))
        mirror.add("4.19.3", standin.build("4.19", faults={"etcd": "foreign"}))

        def install(number):
            return shim(
                "+4.19.3", "create", "cluster", "--dir", assets(tmp_path / str(number)), env=mirror.env
            )

        results = list(pool.map(install, range(20)))
    assert [each.stderr for each in results if each.returncode or "warning" in each.stderr] == []
    assert mirror.downloads == ["4.19.3", "4.19.1"]


def test_a_healthy_installer_runs_with_an_unwritable_home(shim, tmp_path, home):
    home.mkdir(mode=0o500)
    result = shim("create", "cluster", "--dir", assets(tmp_path / "d"), preexec_fn=unprivileged.drop)
    assert result.returncode == 0 and "warning" in said(result) and "error" not in said(result)


def test_a_failure_is_explained_from_this_runs_log_alone(shim, tmp_path):
    directory = assets(tmp_path / "d")
    failure = "Provider openshift/local/aws v1.0.0 does not have a package available for your "
    failure += "current platform, darwin_amd64."
    first = shim("create", "manifests", "--dir", directory, env={"STANDIN_FAIL": failure})
    assert first.returncode == 1 and "likely cause" in said(first)
    backup = said(first).rpartition("is kept at ")[2]
    with open(backup) as file:
        assert "baseDomain" in file.read()

    second = shim(
        "create",
        "cluster",
        "--dir",
        directory,
        env={"STANDIN_FAIL": "failed to apply Terraform: something new"},
    )
    assert "likely cause" not in second.stderr and "oi-shim destroy cluster --dir" in said(second)


def test_a_failed_wait_is_explained_too(shim):
    failure = "failed to initialize the cluster: Some cluster operators are still updating: console"
    result = shim("wait-for", "install-complete", env={"STANDIN_FAIL": failure, "STANDIN_EXIT": 6})
    assert result.returncode == 6 and "likely cause" in said(result)


def test_repairs_go_to_a_private_log_that_rotates(shim, tmp_path, home):
    (home / "log").mkdir(parents=True)
    (home / "log/oi-shim.log").write_text("x" * 1_100_000)
    faulty = standin.build("4.10", faults={"aws": "misfiled"}, light=True)
    result = shim(
        "--shim-installer", faulty, "--shim-verbose", "create", "cluster", "--dir", assets(tmp_path / "d")
    )
    assert "oi-shim: debug: chose" in result.stderr
    assert "linking the installer's providers" in (home / "log/oi-shim.log").read_text()
    assert (home / "log/oi-shim.log").stat().st_mode & 0o777 == 0o600
    assert len(os.listdir(home / "log")) == 2


def test_a_closed_stderr_does_not_stop_a_repair(run, tmp_path):
    faulty = standin.build("4.10", faults={"aws": "misfiled"}, light=True)
    script = 'exec "$0" --shim-installer "$1" create cluster 2>&- <&-'
    assert run("sh", "-c", script, runs.SHIM, faulty, cwd=assets(tmp_path / "d")).returncode == 0
