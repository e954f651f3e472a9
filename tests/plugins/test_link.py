"""Filing a plugin."""

import os
import re
from pathlib import Path

import pytest

from shim.base.errors import ShimError, UsageError
from shim.plugins import names
from shim.plugins.terraform import identify
from tests.support import unprivileged

RKE = "terraform-provider-rke"


@pytest.mark.parametrize(
    ("file", "name", "version"),
    [
        (f"{RKE}_v0.14.1_x4", "rke", "0.14.1"),
        (f"{RKE}_0.14.1_linux_amd64.zip", "rke", "0.14.1"),
        (f"{RKE}-v1.0.0-rc1-darwin-arm64", "rke", "1.0.0-rc1"),
        (f"{RKE}-0.6.3+git.16.Fedora_32", "rke", None),
        (f"{RKE}_linux-amd64", "rke", None),
        (f"{RKE}-linux-x86_64", "rke", None),
        (f"{RKE}_v1.2.3 (1)", "rke", None),
        ("terraform-provider-google-beta_v4.0.0", "google-beta", "4.0.0"),
        ("terraform-provider-auth0", "auth0", None),
        (f"rke/v0.14.1/linux_amd64/{RKE}", "rke", "0.14.1"),
    ],
)
def test_a_name_and_a_version_are_read_from_the_usual_spellings(file, name, version):
    label = names.label(Path(file))
    assert names.suggests(Path(file), name)
    assert (str(label.version) if label and label.version else None) == version


@pytest.mark.parametrize("which", ["0.11", "0.13", "tofu"])
@pytest.mark.parametrize(("member", "mode"), [(f"{RKE}_v0.14.1", 0o755), (f"../../{RKE}", 0o644)])
def test_a_release_zip_needs_no_options_and_filing_it_twice_changes_nothing(machine, member, mode):
    machine.require()
    archive = machine.put_zip(f"~/Downloads/{RKE}_0.14.1_OS_ARCH.zip", member, mode)
    made = machine.link(archive)
    before = machine.snapshot()
    assert machine.link(archive) == made and machine.snapshot() == before
    archive.unlink()
    assert made.is_relative_to(machine.path("~/.terraform.d/plugins")) and machine.loads()


def test_the_copy_is_executable_and_the_original_is_left_alone(machine):
    plugin = machine.put("download", mode=0o644)
    made = machine.link(plugin, "--source", "acme/rke", "--version", "v1.2")
    assert made == machine.path(
        f"~/.terraform.d/plugins/registry.terraform.io/acme/rke/1.2.0/OS_ARCH/{RKE}_v1.2.0"
    )
    assert os.access(made, os.X_OK) and not os.access(plugin, os.X_OK)
    assert made.read_bytes() == plugin.read_bytes()


@pytest.mark.parametrize(
    ("file", "options", "said"),
    [
        (RKE, [], "Give it with --version"),  # Though the configuration asks for exactly 0.14.1.
        ("download", ["--version", "1.0.0"], "Give --name or --source"),
        ("terraform-provider-other_v1.0.0", [], "--source HOST/NAMESPACE/other"),
        (RKE, ["--version", "../../1.0.0"], "is not a version"),
        (RKE, ["--version", "1.0.0", "--name", "../x"], "is not a provider's name"),
        (RKE, ["--version", "1.0.0", "--source", "../../rke"], "is not HOST/NAMESPACE/NAME"),
        (RKE, ["--version", "1.0.0", "--source", "a/b", "--name", "c"], "contradicts"),
    ],
)
def test_what_cannot_be_known_is_asked_for(machine, file, options, said):
    machine.require()
    plugin = machine.put(file)
    before = machine.snapshot()
    with pytest.raises(UsageError, match=re.escape(said)):
        machine.link(plugin, *options)
    assert machine.snapshot() == before


def test_help_describes_the_providers_version_and_not_the_shims(shim):
    text = shim("providers", "link", "--help").stdout
    assert "--version VERSION" in text and "program's version" not in text


def test_a_zip_that_contradicts_its_own_name_needs_a_version(machine):
    with pytest.raises(UsageError, match=r"both 0\.14\.1 and 0\.15\.0"):
        machine.link(machine.put_zip(f"{RKE}_0.15.0_OS_ARCH.zip"), "--source", "acme/rke")


@pytest.mark.parametrize("which", ["0.12"])
@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda real, _: real[:18] + b"\x15\0" + real[20:], "built for linux/ppc64le"),
        (lambda real, _: real[:40], "damaged program"),
        (lambda *_: b"MZ\x90", "for Windows"),
        (lambda *_: b"<html>Not Found</html>", "not a program"),
        (lambda _, archive: archive[:-30], "damaged or encrypted zip"),
        (lambda _, archive: archive.replace(b"exec", b"EXEC"), "damaged or encrypted zip"),
    ],
)
@pytest.mark.linux
def test_what_could_never_load_is_refused(machine, spoil, said):
    with machine.provider.open("rb") as real:
        file = machine.write(f"{RKE}_v0.14.1", spoil(real.read(), machine.put_zip("good.zip").read_bytes()))
    before = machine.snapshot()
    with pytest.raises(ShimError, match=said):
        machine.link(file)
    assert machine.snapshot() == before


@pytest.mark.parametrize(
    ("which", "occupant"),
    [
        ("0.12", f"OS_ARCH/{RKE}_v0.14.1"),
        ("0.12", f"{RKE}_v0.14.1_x4"),
        ("newest", f"example.com/acme/rke/0.14.1/OS_ARCH/{RKE}"),
    ],
)
def test_a_different_build_of_the_same_version_is_neither_overwritten_nor_hidden(machine, occupant):
    machine.require()
    there = machine.write(f"~/.terraform.d/plugins/{occupant}", "#!/bin/sh\n", 0o755)
    plugin = machine.put(f"~/{RKE}_v0.14.1")
    before = machine.snapshot()
    with pytest.raises(ShimError, match=re.escape(f"{there} is already there")):
        machine.link(plugin)
    assert machine.snapshot() == before


@pytest.mark.parametrize("which", ["0.12"])
def test_a_broken_link_in_the_way_is_not_written_through(machine):
    machine.path(f"~/.terraform.d/plugins/OS_ARCH/{RKE}_v0.14.1").symlink_to(machine.path("target"))
    with pytest.raises(ShimError, match="broken link"):
        machine.link(machine.put(f"~/{RKE}_v0.14.1"))
    assert not machine.path("target").exists()


def test_a_dry_run_names_the_path_and_makes_nothing(machine, monkeypatch):
    machine.require()
    plugin = machine.put(f"{RKE}_v0.14.1")
    before = machine.snapshot()
    monkeypatch.setenv("OI_SHIM_DRY_RUN", "1")
    _, planned = machine.command("link", plugin)
    assert machine.snapshot() == before
    monkeypatch.delenv("OI_SHIM_DRY_RUN")
    assert planned == f"would make {machine.link(plugin)}\n"


def test_a_version_that_the_configuration_will_not_take_is_filed_with_a_warning(machine, shim):
    machine.require()
    result = shim("providers", "link", machine.put(f"{RKE}_v0.13.0"), "--terraform", machine.terraform.path)
    assert result.returncode == 0 and Path(result.stdout.strip()).is_file()
    assert 'does not meet "0.14.1"' in result.stderr


def test_a_directory_that_cannot_be_written_is_named(machine, shim):
    machine.require()
    machine.path("~/.terraform.d/x").parent.chmod(0o500)
    plugin = machine.put(f"{RKE}_v0.14.1")
    result = shim(
        "providers", "link", plugin, "--terraform", machine.terraform.path, preexec_fn=unprivileged.drop
    )
    assert (result.returncode, result.stdout) == (1, "") and "plugins: Permission denied" in result.stderr


def test_an_installation_block_with_no_mirror_is_explained(machine):
    machine.require()
    machine.write("~/.terraformrc", "provider_installation {\n direct {}\n}\n")
    with pytest.raises(ShimError, match=r"Add a filesystem_mirror .*\.terraformrc:1"):
        machine.link(machine.put(f"{RKE}_v0.14.1"))


@pytest.mark.parametrize("which", ["tofu"])
def test_filing_for_opentofu_does_not_hide_its_xdg_settings(machine, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(machine.path("~/.config")))
    machine.require()
    machine.link(machine.put(f"~/{RKE}_v0.14.1"))
    assert not machine.path("~/.terraform.d").exists() and machine.loads()


@pytest.mark.parametrize("which", ["0.11", "0.13", "newest"])
def test_asking_for_the_version_does_not_start_the_update_check(machine, monkeypatch, run):
    monkeypatch.delenv("CHECKPOINT_DISABLE")
    monkeypatch.setenv("TF_CLI_ARGS", "-nonsense")
    signature = machine.path("~/.terraform.d/checkpoint_signature")  # Written just before the request.
    assert identify(str(machine.terraform.path)) == machine.terraform
    assert not signature.exists()
    run(machine.terraform.path, "version", env={"TF_CLI_ARGS": None})
    assert signature.exists()


@pytest.mark.parametrize("which", ["tofu"])
def test_opentofu_on_path_serves_when_there_is_no_terraform(machine, monkeypatch):
    monkeypatch.setenv("PATH", str(machine.terraform.path.parent))
    assert identify(None) == machine.terraform
    monkeypatch.setenv("PATH", ".")
    machine.put("terraform")
    with pytest.raises(ShimError, match="no terraform or tofu on PATH"):
        identify(None)


@pytest.mark.parametrize(
    ("content", "said"), [("#!/bin/sh\necho 1.0\n", "does not name"), ("?", "cannot run")]
)
def test_a_program_that_is_not_terraform_is_refused(machine, content, said):
    with pytest.raises(ShimError, match=said):
        identify(str(machine.write("tool", content, 0o755)))
