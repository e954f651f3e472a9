"""Never worse than the bare installer, whatever is around the shim or is done to it."""

import os
import shutil
import signal
import subprocess
import sys

import pytest

from tests.support import lockless, runs, standin, tools, unprivileged
from tests.support.runs import SHIM, assets, said, until

PLANTED = "open('planted-ran', 'w').close()\nraise SystemExit(99)\n"


@pytest.fixture(autouse=True)
def installer(home, monkeypatch):
    monkeypatch.setenv("OI_SHIM_INSTALLER", str(standin.build("4.19")))


def hook(home, event, text):
    path = home / "hooks" / f"{event}.d" / "10-hook"
    path.parent.mkdir(parents=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


@pytest.mark.parametrize(
    ("program", "path"), [([SHIM], ":/nowhere"), ([SHIM], "."), ([sys.executable, "-m", "shim"], None)]
)
def test_no_module_is_imported_from_the_working_directory(run, tmp_path, program, path):
    for name in ("yaml", "json", "dataclasses"):
        (assets(tmp_path) / f"{name}.py").write_text(PLANTED)
    result = run(*program, "create", "manifests", env={"PYTHONPATH": path})
    assert result.returncode == 0 and not (tmp_path / "planted-ran").exists()


@pytest.fixture
def removable(tmp_path):
    """A copy of the shim and links to its libraries, which a test can take away in mid-run."""
    site = tmp_path / "site"
    shutil.copytree(tools.ROOT / "shim", site / "shim")
    for name in ("yaml", "plumbum", "loguru", "packaging", "platformdirs"):
        (site / name).symlink_to(os.path.dirname(__import__(name).__file__))
    program = tmp_path / "oi-shim"
    lines = ["import sys", f"sys.path.append({str(site)!r})", "from shim.main import main", "main()"]
    program.write_text("\n".join([f"#!{sys.executable} -S", *lines]))
    program.chmod(0o755)
    return program, site


@pytest.mark.parametrize("status", [0, 6])
def test_removing_the_shim_in_mid_install_changes_nothing(removable, tmp_path, home, status):
    program, site = removable
    hook(home, "post-create-cluster", f'echo "$OI_SHIM_HOOK_EXIT_STATUS" > "{tmp_path}/hook-saw"')
    failure = "failed to initialize the cluster: Some cluster operators are still updating: console"
    env = {"STANDIN_EXIT": str(status), "STANDIN_FAIL": failure if status else ""}
    directory = assets(tmp_path / "d")
    with runs.paused(directory, "provisioned", "create", "cluster", env=env, program=program) as (shim, _):
        until((home / "log/oi-shim.log").exists)  # It is written once the run has settled.
        shutil.rmtree(site)
        runs.resume(directory)
        stderr = shim.communicate()[1]
    assert (shim.returncode, (tmp_path / "hook-saw").read_text()) == (status, f"{status}\n")
    assert "warning" not in stderr and ("likely cause" in stderr) == bool(status), stderr


def test_the_status_stands_even_if_the_shim_goes_before_it_has_loaded_what_follows(removable, run, tmp_path):
    program, site = removable
    remover = tmp_path / "remover"
    remover.write_text(
        f'#!/bin/sh\nrm -r "{site}"\necho "level=fatal msg=no" > .openshift_install.log\nexit 6\n'
    )
    remover.chmod(0o755)
    result = run(program, "--shim-installer", remover, "create", "cluster", cwd=assets(tmp_path / "d"))
    assert result.returncode == 6 and "Traceback" not in result.stderr


@pytest.mark.linux
@pytest.mark.parametrize("options", [[], ["--close"]])
def test_the_user_may_lock_the_directory_themselves(run, tmp_path, options):
    directory = assets(tmp_path / "d")
    result = run("flock", *options, directory, SHIM, "create", "cluster", "--dir", directory)
    assert (result.returncode, said(result)) == (0, "")
    assert not (directory / ".oi-shim-lock").exists()


def test_a_refusal_names_who_holds_the_directory_and_the_way_past(shim, tmp_path):
    directory = assets(tmp_path / "d")
    with runs.paused(directory, "provisioned", "create", "cluster") as (_, installer):
        refusal = shim("destroy", "cluster", "--dir", directory).stderr
        assert f"`openshift-install create cluster` (process {installer})" in refusal
        assert "--shim-force" in refusal
        assert "directory-busy" in runs.findings(runs.report(shim, "--dir", directory))
        assert shim("destroy", "cluster", "--dir", directory, "--shim-force").returncode == 0


def test_what_a_killed_installer_leaves_running_does_not_hold_the_directory(shim, tmp_path):
    directory, parent = assets(tmp_path / "d"), tmp_path / "parent"
    parent.write_text("#!/bin/sh\nsleep 120 2>/dev/null &\necho $!\nkill -KILL $PPID $$\n")
    parent.chmod(0o755)
    command = [SHIM, "--shim-installer", parent, "create", "cluster", "--dir", directory]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stdin=subprocess.DEVNULL) as killed:
        orphan = int(killed.stdout.readline())
    try:
        until(lambda: not runs.processes_naming(parent))
        assert runs.is_alive(orphan) and (directory / ".oi-shim-lock").exists()
        assert shim("create", "manifests", "--dir", directory).returncode == 0
    finally:
        os.kill(orphan, signal.SIGKILL)


@pytest.mark.parametrize("plant", ["link", "pipe", "junk"])
def test_a_strangers_lock_file_is_neither_written_through_nor_obeyed(shim, tmp_path, plant):
    directory, victim = assets(tmp_path / "d"), tmp_path / "victim"
    victim.write_text("mine")
    if plant == "link":
        (directory / ".oi-shim-lock").symlink_to(victim)
    elif plant == "pipe":
        os.mkfifo(directory / ".oi-shim-lock")
    else:
        (directory / ".oi-shim-lock").write_text(f"1 {os.uname().nodename} oi-shim create cluster\n")
    result = shim("create", "manifests", "--dir", directory)
    assert (result.returncode, said(result), victim.read_text()) == (0, "", "mine")


@pytest.mark.parametrize("line", ["releases list", "doctor", "config check", "--version"])
def test_the_shims_own_commands_work_with_stdout_closed(run, tmp_path, line):
    result = run("sh", "-c", f'exec "$0" {line} >&-', SHIM, cwd=assets(tmp_path / "d"))
    assert result.returncode == 0 and "error" not in result.stderr


def test_with_stderr_closed_no_message_lands_in_a_file(run, tmp_path, home):
    (tmp_path / "install-config.yaml").write_bytes((runs.SAMPLES / "baremetal-default.yaml").read_bytes())
    assert run("sh", "-c", 'exec "$0" create cluster >&- 2>&-', SHIM).returncode == 0
    written = {**runs.snapshot(tmp_path), **runs.snapshot(home)}
    assert [path for path, content in written.items() if content and b"oi-shim: " in content] == []


@pytest.mark.linux
def test_the_installer_finds_closed_streams_closed(run, tmp_path):
    lister = tmp_path / "lister"
    lister.write_text(
        "#!/bin/sh\nfor n in 0 1 2; do [ -e /proc/$$/fd/$n ] && open=$open$n; done\necho $open > open\n"
    )
    lister.chmod(0o755)
    run("sh", "-c", 'exec "$0" --shim-installer "$1" create manifests <&- >&-', SHIM, lister)
    assert (tmp_path / "open").read_text() == "2\n"


@pytest.mark.linux
def test_a_home_that_root_has_written_to_gets_one_warning_with_the_fix(shim, tmp_path, home):
    """Root's files, as the user sees them: another's, and closed."""
    assert shim("create", "cluster", "--dir", assets(tmp_path / "first"), "--shim-verbose").returncode == 0
    if os.geteuid() == 0:
        subprocess.run(["chown", "-R", "4243:4243", home], check=True)
    else:
        subprocess.run(["sudo", "-n", "chown", "-R", "0:0", home], check=True)
    try:
        result = shim("create", "cluster", "--dir", assets(tmp_path / "d"), preexec_fn=unprivileged.drop)
    finally:
        if os.geteuid():
            subprocess.run(["sudo", "-n", "chown", "-R", str(os.geteuid()), home], check=True)
    assert result.returncode == 0 and said(result).count("warning:") == 1, result.stderr
    assert "Run: sudo chown -R " in said(result) and f" {home}\n" in result.stderr


@pytest.mark.linux
def test_without_locks_a_live_run_keeps_its_staging_and_a_dead_one_does_not(shim, tmp_path):
    directory, env = tmp_path / "d", lockless.environment()
    directory.mkdir()
    config, text = directory / "install-config.yaml", (runs.SAMPLES / "baremetal-default.yaml").read_text()
    config.write_text(text)
    with runs.paused(directory, "start", "create", "manifests", env=env) as (_, installer):
        mended = config.read_text()
        assert shim("wait-for", "bootstrap-complete", "--dir", directory, env=env).returncode == 0
        assert config.read_text() == mended != text
        assert shim("create", "manifests", "--dir", directory, env=env).returncode == 125
    until(lambda: not runs.is_alive(installer))
    assert shim("wait-for", "bootstrap-complete", "--dir", directory, env=env).returncode == 0
    assert config.read_text() == text
