"""`shell-init --bin-dir`, and what the command does with bad input."""

import os
import shutil
import sys

import pytest

from tests.support import tools, unprivileged

pytestmark = [pytest.mark.portable, pytest.mark.usefixtures("path")]


@pytest.fixture
def launcher(tmp_path, path, monkeypatch):
    """Where the launcher will go: first on PATH."""
    directory = tmp_path / "my $bin's"
    monkeypatch.setenv("PATH", f"{directory}:{os.environ['PATH']}")
    return directory / "openshift-install"


def test_make_reaches_the_shim_through_the_launcher(shim, run, launcher, tmp_path):
    result = shim("shell-init", "--bin-dir", launcher.parent)
    assert (result.returncode, result.stdout) == (0, "")
    assert result.stderr == f"oi-shim: wrote {launcher}, which runs the shim\n"

    shutil.copy(tools.ROOT / "tests/samples/baremetal-default.yaml", tmp_path / "install-config.yaml")
    (tmp_path / "Makefile").write_text("all:\n\topenshift-install create manifests\n")
    assert run("make").returncode == 0
    assert "hardwareProfile: unknown" in (tmp_path / "consumed-install-config.yaml").read_text()


def test_the_launcher_is_the_installer_by_name_and_status(shim, run, launcher):
    shim("shell-init", "--bin-dir", launcher.parent)
    result = run(launcher, "version", env={"STANDIN_EXIT": 6})
    assert (result.returncode, result.stdout.split()[0], result.stderr) == (6, "openshift-install", "")


def test_the_launcher_never_takes_itself_for_the_installer(shim, run, launcher):
    shim("shell-init", "--bin-dir", launcher.parent)
    result = run(launcher, "version", env={"PATH": launcher.parent})
    assert result.returncode == 127 and "no openshift-install on PATH" in result.stderr


def test_an_rc_file_can_ask_for_the_launcher_on_every_start(shim, launcher):
    first, second = (shim("shell-init", "zsh", "--bin-dir", launcher.parent) for _ in range(2))
    assert first.stdout == second.stdout == shim("shell-init", "zsh").stdout
    assert second.stderr == ""


def test_the_launcher_of_another_installation_is_replaced(shim, run, launcher):
    run(sys.executable, "-m", "shim", "shell-init", "--bin-dir", launcher.parent)
    assert "built from commit" in run(launcher, "version").stdout
    assert "wrote" in shim("shell-init", "--bin-dir", launcher.parent).stderr
    assert str(tools.SHIM) in launcher.read_text()


def test_an_edited_launcher_is_kept(shim, launcher):
    shim("shell-init", "--bin-dir", launcher.parent)
    launcher.write_text(edited := launcher.read_text().replace(" --shim-as", " +4.18 --shim-as"))
    result = shim("shell-init", "--bin-dir", launcher.parent)
    assert (result.returncode, launcher.read_text()) == (0, edited)
    assert "left as it is" in result.stderr


@pytest.mark.parametrize("occupant", ["installer", "link", "broken link", "directory"])
def test_whatever_else_has_the_name_is_never_overwritten(shim, launcher, installer, occupant):
    launcher.parent.mkdir()
    {
        "installer": lambda: shutil.copy(installer, launcher),
        "link": lambda: launcher.symlink_to(installer),
        "broken link": lambda: launcher.symlink_to("gone"),
        "directory": launcher.mkdir,
    }[occupant]()
    before = launcher.lstat()
    result = shim("shell-init", "bash", "--bin-dir", launcher.parent, "--shim-force")
    assert (result.returncode, result.stdout) == (1, "")
    assert f"{launcher} already exists" in result.stderr
    assert (launcher.lstat().st_ino, launcher.lstat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)
    assert os.listdir(launcher.parent) == [launcher.name]


def test_a_launcher_that_scripts_would_not_find_is_pointed_out(shim, installer):
    result = shim("shell-init", "--bin-dir=~/bin")
    assert f"scripts will find {installer}. Put {os.environ['HOME']}/bin at the front" in result.stderr


def test_a_dry_run_writes_no_launcher(shim, launcher):
    assert "would write" in shim("shell-init", "--bin-dir", launcher.parent, "--shim-dry-run").stderr
    assert not launcher.parent.exists()


def test_a_file_is_no_bin_dir(shim, tmp_path):
    (tmp_path / "bin").write_text("mine")
    result = shim("shell-init", "--bin-dir", "bin")
    assert (result.returncode, (tmp_path / "bin").read_text()) == (1, "mine")
    assert "bin is not a directory" in result.stderr


@pytest.mark.linux
def test_a_bin_dir_that_cannot_be_written_is_named(shim, launcher):
    launcher.parent.mkdir(0o555)
    result = shim("shell-init", "--bin-dir", launcher.parent, preexec_fn=unprivileged.drop)
    assert result.returncode == 1 and f"{launcher}: Permission denied" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["tcsh", "--bin-dir", "bin"], 'the shell "tcsh". Choose from bash, zsh, fish'),
        (["../bash"], 'the shell "../bash"'),
        ([], "needs a shell (bash, zsh, fish) or --bin-dir"),
        (["--bin-dir", ""], "--bin-dir needs a directory"),
        (["bash", "zsh"], "shell-init --help"),
    ],
)
def test_wrong_usage_gives_the_shell_nothing_to_run(shim, tmp_path, arguments, message):
    result = shim("shell-init", *arguments)
    assert (result.returncode, result.stdout, os.listdir(tmp_path)) == (2, "", [])
    assert message in result.stderr


def test_settings_with_a_syntax_error_are_named_and_kept(shim, home):
    home.mkdir()
    (home / "config.toml").write_text(text := "offline = true\nmirror = https://example.com\n")
    result = shim("shell-init", "bash")
    assert (result.returncode, result.stdout, (home / "config.toml").read_text()) == (1, "", text)
    assert f"{home}/config.toml is not valid TOML" in result.stderr and "line 2" in result.stderr


def test_a_misspelt_setting_is_named_outside_the_script(shim, home):
    script = shim("shell-init", "bash").stdout
    home.mkdir()
    (home / "config.toml").write_text("ofline = true\n")
    result = shim("shell-init", "bash")
    assert (result.returncode, result.stdout) == (0, script)
    assert f'{home}/config.toml: "ofline"' in result.stderr and "Did you mean offline?" in result.stderr
