"""`providers doctor` against what each real Terraform does with the same files."""

import json
import shlex
import struct

import pytest

FLAT, TREE = ["0.11", "0.12"], ["0.13", "newest", "tofu"]
USER = "~/.terraform.d/plugins"
RKE = "terraform-provider-rke"
PACKAGE = f"example.com/acme/rke/0.14.1/OS_ARCH/{RKE}"

# The file, and why it is passed over up to 0.12 and from 0.13. None: it is found.
PLACEMENTS = {
    "flat": (f"{USER}/{RKE}_v0.14.1", None, "directory"),
    "flat-by-platform": (f"{USER}/OS_ARCH/{RKE}_v0.14.1", None, "directory"),
    "flat-in-project": (f"terraform.d/plugins/OS_ARCH/{RKE}_v0.14.1", None, "directory"),
    "tree": (f"{USER}/{PACKAGE}", "directory", None),
    "tree-in-xdg": (f"~/data/terraform/plugins/{PACKAGE}", "directory", None),
    "no-version": (f"{USER}/{RKE}", "unversioned", "directory"),
    "no-v": (f"{USER}/{RKE}_0.14.1", "name", "directory"),
    "release-asset": (f"{USER}/{RKE}_linux-amd64", "name", "directory"),
    "no-prefix": (f"{USER}/rke", "name", "directory"),
    "no-dot": (f"~/terraform.d/plugins/{RKE}_v0.14.1", "directory", "directory"),
    "other-platform": (f"{USER}/freebsd_arm/{RKE}_v0.14.1", "directory", "directory"),
    "v-directory": (f"{USER}/example.com/acme/rke/v0.14.1/OS_ARCH/{RKE}", "directory", "directory"),
    "no-host": (f"{USER}/acme/rke/0.14.1/OS_ARCH/{RKE}", "directory", "directory"),
}


def filed(machine, version="0.14.1", top=USER):
    if machine.terraform.flat:
        return f"{top}/OS_ARCH/{RKE}_v{version}"
    return f"{top}/example.com/acme/rke/{version}/OS_ARCH/{RKE}"


@pytest.mark.parametrize("which", FLAT + TREE)
@pytest.mark.parametrize(
    "placement", [pytest.param(name, marks=[pytest.mark.linux] * ("xdg" in name)) for name in PLACEMENTS]
)
def test_doctor_agrees_with_init_and_link_makes_it_pass(machine, placement, monkeypatch):
    name, flat_cause, tree_cause = PLACEMENTS[placement]
    cause = flat_cause if machine.terraform.flat else tree_cause
    monkeypatch.setenv("XDG_DATA_HOME", str(machine.path("~/data")))
    machine.require()
    plugin = machine.put_real(name)
    assert machine.loads() == (cause is None)
    if cause:
        assert machine.causes()[0] == cause and machine.diagnose().blocked
        machine.link(plugin, "--version", "0.14.1")
        assert machine.loads()


@pytest.mark.parametrize("which", ["0.12", "newest"])
def test_the_original_eight_paths_get_an_answer_whose_command_works(machine, shim):
    machine.require()
    for top in (USER, "~/terraform.d/plugins"):
        for name in (RKE, "rke", f"OS_ARCH/{RKE}", "OS_ARCH/rke"):
            machine.put(f"{top}/{name}")
    result = shim("providers", "doctor", "--terraform", machine.terraform.path)
    assert result.returncode == 1 and result.stdout.count("passed over:") == 8
    assert all(word in result.stdout for word in ("0.0.0", "0.14.1", f"{RKE}_v0.14.1", "with a dot"))
    advice = next(line for line in result.stdout.splitlines() if "oi-shim providers link" in line)
    made = shim(*shlex.split(advice.partition("oi-shim ")[2])).stdout
    assert f"That makes {made}" in result.stdout
    assert machine.loads()


@pytest.mark.parametrize("which", FLAT + TREE)
def test_a_missing_execute_bit_passes_init_fails_later_and_is_mended(machine):
    machine.require()
    machine.write(
        "use.tf", 'resource "local_file" "a" {\n provider = "rke"\n filename = "a"\n content = "a"\n}\n'
    )
    plugin = machine.put(filed(machine), mode=0o644)
    assert machine.passes("init") and not machine.passes("validate")
    assert machine.causes() == ["execute-bit"]
    assert machine.link(plugin) == plugin
    assert machine.passes("validate") and machine.causes() == []


@pytest.mark.parametrize("which", ["0.12", "newest"])
@pytest.mark.parametrize(
    ("version", "constraint"),
    [
        ("0.14.9", "~> 0.14.1"),
        ("0.15.0", "~> 0.14.1"),
        ("0.15.0", "~> 0.14"),
        ("1.0.0", "~> 0.14"),
        ("2.0.0", "~> 1"),
        ("1.0.1", "1.0"),
        ("1.10.0", ">= 1.9, < 2, != 1.9.5"),
        ("1.0.0-rc1", None),
        ("1.0.0-rc1", ">= 0.1"),
        ("1.0.0-rc1", "1.0.0-rc1"),
        ("1.0.0-dev.10", ">= 1.0.0-dev.9"),
        ("1.0.0+local", "1.0.0"),
        ("0.0.0", None),
    ],
)
def test_constraints_are_judged_as_terraform_judges_them(machine, version, constraint):
    machine.require(constraint)
    machine.put(filed(machine, version))
    assert machine.causes() == ([] if machine.loads() else ["constraint"])


@pytest.mark.parametrize(
    ("which", "name", "causes"),
    [
        ("0.12", f"{RKE}_v0.14.1_x4", []),
        ("0.12", f"{USER}/terraform-provider-RKE_v0.14.1.exe", []),
        ("0.12", f"{USER}/{RKE}_v0.14.1_linux_amd64", ["name"]),
        ("0.12", f"terraform.d/plugins/{RKE}_v0.14.1", ["directory"]),
        ("0.12", f"~/go/bin/{RKE}", ["directory", "unversioned"]),
        ("newest", f"terraform.d/plugins/{PACKAGE}_linux-amd64", []),
        ("newest", f"{USER}/{PACKAGE}-v0.14.1", ["name"]),
        ("newest", f"{USER}/example.com/acme/rke/0.14.1/OS_ARCH/rke", ["name"]),
        ("newest", f"{USER}/example.com/acme/rke/0.14.1/OS_ARCH/README.md", ["name"]),
        ("newest", f"{USER}/example.com/other/rke/0.14.1/OS_ARCH/{RKE}", ["source"]),
        ("newest", f"{USER}/example.com/acme/rke/0.14.1/freebsd_arm/{RKE}", ["directory"]),
        ("newest", f"~/terraform.d/plugins/{PACKAGE}", ["directory"]),
    ],
)
def test_other_names_and_places_are_judged_as_terraform_judges_them(machine, name, causes):
    machine.require()
    machine.put(name)
    assert (machine.loads(), machine.causes()) == (not causes, causes)


@pytest.mark.parametrize(
    ("name", "member", "causes"),
    [
        (f"{RKE}_0.14.1_OS_ARCH.zip", RKE, []),
        (f"{RKE}_v0.14.1_OS_ARCH.zip", RKE, ["name"]),
        (f"{RKE}_0.14.1_OS_ARCH.zip", f"bin/{RKE}", ["name"]),
    ],
)
def test_a_zip_in_a_mirror_needs_the_right_name_inside_and_out(machine, name, member, causes):
    machine.require()
    archive = machine.put_zip(f"{USER}/example.com/acme/rke/{name}", member)
    assert (machine.loads(), machine.causes()) == (not causes, causes)
    machine.link(archive)
    assert machine.loads()


def test_a_newer_version_for_another_platform_spoils_a_good_older_one(machine):
    machine.require(">= 0.14")
    machine.put(filed(machine))
    machine.put(f"{USER}/example.com/acme/rke/0.15.0/freebsd_arm/{RKE}")
    assert not machine.loads() and machine.causes() == ["directory", "outranked"]
    assert "0.15.0/freebsd_arm out of" in machine.command("doctor")[1]


@pytest.mark.parametrize(("level", "followed"), [("0.14.1", False), ("0.14.1/OS_ARCH", True)])
def test_only_a_link_at_the_platform_level_is_followed(machine, level, followed):
    machine.require()
    machine.put(f"~/elsewhere/0.14.1/OS_ARCH/{RKE}")
    machine.path(f"{USER}/example.com/acme/rke/{level}").symlink_to(machine.path(f"~/elsewhere/{level}"))
    assert machine.loads() == followed


@pytest.mark.parametrize("which", ["0.12", "newest"])
def test_a_broken_link_is_named(machine):
    machine.require()
    machine.path(filed(machine)).symlink_to("gone")
    assert not machine.loads()
    assert "broken link to gone" in machine.command("doctor")[1]


@pytest.mark.parametrize("which", ["0.12", "newest"])
def test_a_program_for_another_platform_is_named_by_its_header(machine):
    machine.require()
    header = struct.pack(">4sBB12xH12xQ14xHH62x", b"\x7fELF", 2, 2, 22, 64, 56, 1)
    machine.write(filed(machine), header, 0o755)
    status, out = machine.command("doctor")
    assert status == 1 and "[platform] it is built for linux/s390x" in out


@pytest.mark.parametrize(("which", "found"), [("newest", True), ("tofu", False)])
def test_without_a_source_each_product_assumes_its_own_registry(machine, found):
    machine.write("main.tf", 'provider "rke" {}\n')
    machine.put(f"{USER}/registry.terraform.io/hashicorp/rke/0.14.1/OS_ARCH/{RKE}")
    assert machine.loads() == found
    assert found or 'add source = "registry.terraform.io/hashicorp/rke"' in machine.command("doctor")[1]


@pytest.mark.parametrize(("which", "file"), [("0.13", "~/.terraform.d/a.tfrc"), ("tofu", "~/.tofurc")])
def test_provider_installation_replaces_the_usual_directories(machine, file):
    machine.require()
    mirrors = (
        f'filesystem_mirror {{\n path = "{machine.path("~/a")}"\n exclude = ["example.com/*/*"]\n}}\n'
        f'filesystem_mirror {{\n path = "{machine.path("~/b")}"\n include = ["example.com/acme/*"]\n}}\n'
    )
    machine.write(file, f"provider_installation {{\n{mirrors}}}\n")
    machine.put(filed(machine, top="~/a"))
    plugin = machine.put(filed(machine))
    assert not machine.loads() and machine.causes() == ["directory", "directory"]
    assert machine.link(plugin).is_relative_to(machine.path("~/b"))
    assert machine.loads()


def test_a_direct_method_that_still_covers_the_provider_is_warned_of(machine):
    machine.require()
    machine.put(filed(machine, top="~/a"))
    mirror = f'filesystem_mirror {{\n path = "{machine.path("~/a")}"\n}}\n'
    machine.write("~/.terraformrc", f"provider_installation {{\n{mirror}direct {{}}\n}}\n")
    assert not machine.passes("init")
    assert [finding.id for finding in machine.diagnose().findings] == ["registry-still-asked"]


def test_a_development_override_wins(machine):
    machine.require()
    plugin = machine.put(f"~/build/{RKE}")
    overrides = f'dev_overrides {{\n "example.com/acme/rke" = "{plugin.parent}"\n}}\n'
    machine.write("~/.terraformrc", f"provider_installation {{\n{overrides}}}\n")
    assert machine.loads() and machine.diagnose().providers[0].candidates[0].path == plugin


@pytest.mark.parametrize("which", ["0.12", "newest"])
def test_plugin_dir_in_the_environment_turns_off_every_other_place(machine, monkeypatch):
    machine.require()
    machine.path("~/my plugins/x")
    monkeypatch.setenv("TF_CLI_ARGS_init", f"-plugin-dir='{machine.path('~/my plugins')}'")
    plugin = machine.put(f"{USER}/{RKE}_v0.14.1" if machine.terraform.flat else filed(machine))
    assert not machine.loads() and "TF_CLI_ARGS_init" in machine.command("doctor")[1]
    machine.link(plugin)
    assert machine.loads()


@pytest.mark.parametrize("packed", [False, True])
def test_the_lock_file_holds_terraform_to_one_version_and_one_build(machine, packed):
    machine.require(">= 0.14")
    archive = f"{USER}/example.com/acme/rke/{RKE}_0.14.1_OS_ARCH.zip"
    machine.put_zip(archive) if packed else machine.put(filed(machine))
    assert machine.loads()
    machine.put(filed(machine, "0.15.0"))
    assert machine.loads() and machine.causes() == ["constraint"]
    machine.put_zip(archive, RKE) if packed else machine.write(filed(machine), "#!/bin/sh\n", 0o755)
    machine.root.joinpath(".terraform").rename("set-aside")
    assert not machine.loads() and machine.causes() == ["checksum", "constraint"]


def test_a_provider_with_no_candidates_is_left_to_the_registry(machine):
    machine.write("main.tf", 'resource "google_project" "a" {}\n')
    machine.put(f"{USER}/terraform-provider-google-beta_v4.0.0")
    machine.put(".terraform/plugins/OS_ARCH/terraform-provider-google_v2.0.0_x4")
    machine.put("google")
    status, out = machine.command("doctor", "--json")
    assert status == 0
    assert [(each["status"], each["candidates"]) for each in json.loads(out)["providers"]] == [("absent", [])]


@pytest.mark.parametrize("which", ["0.12"])
def test_the_json_report_gives_each_candidates_reasons_and_nothing_changes(machine):
    machine.require("~> 0.14.0")
    plugin = machine.put(f"{USER}/{RKE}_v0.13.0")
    before = machine.snapshot()
    status, out = machine.command("doctor", machine.root, "--json")
    report = json.loads(out)
    assert (status, report["schema"], report["verdict"]) == (1, 1, "blocked")
    assert report["terraform"]["version"] == "0.12.31"
    ((candidate,),) = (provider["candidates"] for provider in report["providers"])
    assert (candidate["path"], candidate["version"], candidate["loads"]) == (str(plugin), "0.13.0", False)
    assert [reason["id"] for reason in candidate["reasons"]] == ["constraint"]
    assert machine.snapshot() == before
