"""`shell-init SHELL`, in real shells."""

import os
import re
import shutil
import sys

import pytest

from tests.shell import shells
from tests.shell.shells import INIT, Shell
from tests.support import standin, tools

pytestmark = [pytest.mark.portable, pytest.mark.usefixtures("path")]

_HOOKS = tools.ROOT / "hooks"


@pytest.mark.linux
def test_the_alias_repairs_an_install_that_fails_without_it(name, tmp_path, monkeypatch):
    broken = standin.build("4.14", faults={"aws": "misfiled"})
    monkeypatch.setenv("PATH", f"{broken.parent}:{os.environ['PATH']}")
    for directory in ("bare", "my demo"):
        (tmp_path / directory).mkdir()
        shutil.copy(tools.ROOT / "tests/samples/aws.yaml", tmp_path / directory / "install-config.yaml")
    with Shell(name, tmp_path) as shell:
        assert "level=fatal" in shell.run("command openshift-install create cluster --dir bare")
        shown = shell.run("openshift-install create cluster --dir 'my demo'")
    assert "oi-shim: " in shown and "level=fatal" not in shown
    assert (tmp_path / "my demo/cluster-aws.made").exists()


def test_the_alias_has_the_installers_name_commands_and_status(name, tmp_path):
    status = "$status" if name == "fish" else "$?"
    with Shell(name, tmp_path) as shell:
        assert "oi-shim:" not in shell.greeting
        assert 'unknown command "doctor" for "openshift-install"' in shell.run("openshift-install doctor")
        assert "[7]" in shell.run(f'STANDIN_EXIT=7 openshift-install version; echo "[{status}]"')


@pytest.mark.usefixtures("stored")
def test_tab_completes_under_both_names(name, tmp_path):
    (tmp_path / "my assets").mkdir()
    (tmp_path / "my notes.txt").touch()
    (tmp_path / "keys $x.asc").touch()
    expected = {
        "openshift-install cre": "create",
        "openshift-install --dir=x create clu": "cluster",
        "openshift-install create cluster --log-level=de": "--log-level=debug",
        "openshift-install create cluster --shim-dry": "--shim-dry-run",
        "openshift-install +4.18": "+4.18.3",
        "openshift-install doct": "doct",
        "openshift-install create cluster --dir my": "my assets",
        "openshift-install create cluster --dir=my": "--dir=my assets",
        "oi-shim doct": "doctor",
        "oi-shim +4.19": "+4.19.0-rc.2",
        "oi-shim --dir '' --dir 'my assets' agent create px": "pxe-files",
        "oi-shim doctor --host darwin/ar": "darwin/arm64",
        "oi-shim releases import key": "keys $x.asc",
        "oi-shim --shim-trusted-keys=key": "--shim-trusted-keys=keys $x.asc",
        "A=b oi-shim releases pru": "prune",
    }
    if name == "bash" and sys.platform == "darwin":  # 3.2 cannot leave files out, or skip an assignment.
        expected = {typed: word for typed, word in expected.items() if not re.search("my$|^A=", typed)}
    with Shell(name, tmp_path) as shell:
        assert {typed: shell.tab(typed).rstrip("/") for typed in expected} == expected


def test_tab_lists_the_choices_when_there_are_several(name, tmp_path):
    with Shell(name, tmp_path) as shell:
        shell.press("openshift-install wait-for \t" + "\t" * (name == "bash"))
        assert shell.expect("bootstrap-complete.*install-complete")


def test_a_saved_script_starts_no_shim_until_it_is_used(name, tmp_path, run):
    """The shim is at a path that every shell could take for code."""
    spy = tmp_path / 'it\'s $(a) \\ "b"' / "oi-shim"
    spy.parent.mkdir()
    spy.write_text(
        f"#!{sys.executable}\nopen({str(tmp_path / 'started')!r}, 'w').close()\n"
        "from shim.main import main\nmain()\n"
    )
    spy.chmod(0o755)
    (tmp_path / "saved").write_text(run(spy, "shell-init", name).stdout)
    (tmp_path / "started").unlink()
    with Shell(name, tmp_path, rc="source ./saved") as shell:
        shell.run("true")
        assert not (tmp_path / "started").exists()
        assert shell.tab("openshift-install vers") == "version"
        assert "built from commit" in shell.run("openshift-install version")
    assert (tmp_path / "started").exists()


def test_the_alias_of_python_dash_m_ignores_a_package_in_the_working_directory(tmp_path, run):
    script = run(sys.executable, "-m", "shim", "shell-init", "bash").stdout
    (tmp_path / "shim").mkdir()
    (tmp_path / "shim/__init__.py").write_text("print('not the shim')")
    result = run(shells.program("bash"), "-c", f"{script}\nopenshift-install version")
    assert result.stdout.startswith("openshift-install ")


@pytest.mark.parametrize("rc", ["{compinit}\n{init}", "{init}\n{compinit}", "setopt nounset\n{init}\n{init}"])
def test_zsh_completes_wherever_compinit_stands(rc, tmp_path):
    rc = rc.format(init=INIT["zsh"], compinit="autoload -Uz compinit; compinit -i")
    with Shell("zsh", tmp_path, rc) as shell:
        assert shell.tab("openshift-install destroy boo") == "bootstrap"


@pytest.mark.linux
def test_bash_completion_does_not_get_in_the_way(tmp_path):
    library = tools.prefix("bash-completion") / "share/bash-completion/bash_completion"
    with Shell("bash", tmp_path, f"source '{library}'\n{INIT['bash']}\nCOMP_WORDBREAKS=' '") as shell:
        assert shell.tab("openshift-install --log-level=wa") == "--log-level=warn"


def test_the_completion_files_work_where_a_package_manager_puts_them(name, tmp_path):
    target, rc = {
        "bash": ("oi-shim", "source ./oi-shim"),
        "zsh": ("_oi-shim", "fpath=($PWD $fpath); autoload -Uz compinit; compinit -u"),
        "fish": ("oi-shim.fish", "set --prepend fish_complete_path $PWD"),
    }[name]
    shutil.copy(_HOOKS / f"completion/oi-shim.{name}", tmp_path / target)
    with Shell(name, tmp_path, rc) as shell:
        assert shell.tab("oi-shim config norm") == "normalize"


@pytest.mark.parametrize("name", ["bash", "zsh"])
def test_an_older_alias_that_would_bypass_the_shim_is_pointed_out(name, tmp_path):
    with Shell(name, tmp_path, f"alias openshift-install='echo old'\n{INIT[name]}") as shell:
        assert "your alias for openshift-install comes before the shim" in shell.greeting


def test_tab_stays_quiet_when_the_settings_are_broken(name, tmp_path, home):
    (tmp_path / "notes.txt").touch()
    with Shell(name, tmp_path) as shell:
        home.mkdir(exist_ok=True)
        (home / "config.toml").write_text("offline = = true")
        shell.press("oi-shim note\t\x01show \r")
        assert "oi-shim:" not in shell.expect("<notes.txt>SHOWN").string


@pytest.mark.linux
def test_the_shipped_scripts_pass_shellcheck(run):
    scripts = [*_HOOKS.glob("*/*.bash"), *_HOOKS.glob("examples/*/*")]
    result = run(tools.tool("shellcheck", "shellcheck"), *scripts)
    assert (len(scripts), result.stdout, result.returncode) == (4, "", 0)
