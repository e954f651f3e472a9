"""Reading what a configuration requires."""

import os
import re
import subprocess

import pytest

from shim.base.errors import ShimError
from tests.support import unprivileged

HASHICORP = "registry.terraform.io/hashicorp/"


def required(machine):
    needs = (provider.requirement for provider in machine.diagnose().providers)
    return {
        str(need.address).removeprefix(HASHICORP): [each.written for each in need.constraints]
        for need in needs
    }


def test_every_way_of_needing_a_provider_is_read_as_terraform_reads_it(machine):
    machine.write(
        "main.tf",
        """
        terraform {
          required_providers {
            mine = { source = "Example.com/Acme/rke", version = "~> 0.14" }
            old  = "1.2"
          }
        }
        provider "mine" { version = ">= 0.14.1" }
        provider "block" {}
        resource "bare_thing" "a" {}
        resource "misleading_thing" "a" { provider = mine }
        data "terraform_remote_state" "a" {}
        ephemeral "fleeting_thing" "a" {}
        check "up" {
          data "http" "a" {}
          assert {
            condition     = data.http.a.ok
            error_message = "Down."
          }
        }
        # resource "commented_thing" "a" {}
        """,
    )
    machine.write(
        "more.tf.json", '{"//": "A remark.", "data": {"one_x": {"a": {}}}, "data": [{"two_x": {"a": {}}}]}'
    )
    machine.write(".hidden.tf", 'provider "hidden" {}')
    found = required(machine)
    assert found.pop("example.com/acme/rke") == ["~> 0.14", ">= 0.14.1"] and found["old"] == ["1.2"]
    listing = subprocess.check_output([machine.terraform.path, "providers"], text=True)
    assert set(found) == set(re.findall(rf"{HASHICORP}(\w+)", listing)) and len(found) == 7


def test_an_override_file_replaces_a_constraint(machine):
    machine.require("1.0.0", file="versions.tf")
    machine.require("0.14.1", file="a_override.tf")
    machine.put("terraform.d/plugins/example.com/acme/rke/0.14.1/OS_ARCH/terraform-provider-rke")
    assert machine.loads()


@pytest.mark.parametrize(("which", "name"), [("newest", "plain"), ("tofu", "own")])
def test_opentofu_prefers_its_own_files(machine, name):
    machine.write("main.tf", 'provider "plain" {}')
    machine.write("main.tofu", 'provider "own" {}')
    assert [provider.requirement.address.name for provider in machine.diagnose().providers] == [name]


@pytest.mark.parametrize("which", ["0.11", "0.12", "newest"])
def test_local_and_downloaded_modules_add_their_constraints(machine):
    machine.require(">= 0.14", file="~/remote/part/main.tf")
    machine.write("~/remote/part/calls.tf", 'module "inner" {\n source = "./inner"\n}\n')
    machine.require("< 2.0", file="~/remote/part/inner/main.tf")
    machine.require("!= 1.1.0", file="near/main.tf")
    machine.write(
        "near/calls.tf", f'module "far" {{\n source = "file::{machine.path("~/remote")}//part"\n}}\n'
    )
    machine.write("main.tf", 'module "near" {\n source = "./near"\n}\n')
    assert [finding.id for finding in machine.diagnose().findings] == ["module-not-downloaded"]
    assert machine.passes("get")
    assert list(required(machine).values()) == [["!= 1.1.0", ">= 0.14", "< 2.0"]]


def test_a_module_that_calls_itself_is_read_once_and_a_missing_one_is_an_error(machine):
    machine.write("main.tf", 'module "a" { source = "./" }\nmodule "b" { source = "./gone" }\n')
    status, out = machine.command("doctor")
    assert status == 1 and 'main.tf:2: the source of module "b"' in out


@pytest.mark.parametrize("which", ["0.11"])
def test_syntax_that_only_terraform_0_11_allows_is_read(machine):
    machine.write(
        "main.tf", 'provider "rke" {\n "version" = "0.14.1",\n tags {\n  "a.b/c" = "${var.x}"\n }\n}\n'
    )
    assert required(machine) == {"rke": ["0.14.1"]}


def test_a_file_saved_on_windows_is_read(machine):
    machine.write("main.tf", '\ufeffprovider "rke" {\r\n version = "1.0"\r\n}\r\n')
    assert required(machine) == {"rke": ["1.0"]}


@pytest.mark.parametrize(
    "form", ["locals {{\n  a = <<-END\n{}\n  END\n}}", 'locals {{ a = "\\"$${{x}}{}" }}', "# {}", "/* {} */"]
)
def test_brackets_in_text_are_not_nesting(machine, form):
    machine.write("main.tf", form.format("(" * 600) + '\nprovider "rke" { version = "1.0" }\n')
    assert required(machine) == {"rke": ["1.0"]}


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("main.tf", 'provider "a" {\n token = = "hunter2"\n', "main.tf:2: this is not valid HCL"),
        ("main.tf", b"\xff\xfep\0", "not UTF-8"),
        ("main.tf", "a = " + "[" * 100_000, "nested too deeply"),
        ("main.tf", "a = " + "[" * 450 + "]" * 450, "nested too deeply"),
        ("main.tf", 'a = "${' + "[" * 100_000, "nested too deeply"),
        ("main.tf", "a = <<E\n${" + "(" * 100_000, "nested too deeply"),
        ("main.tf", "#" * (3 << 20), "limit of 2 MB"),
        ("main.tf", 'provider "a" { version = "latest" }', '"latest" is not a version constraint'),
        ("main.tf", 'provider "a" { version = ["1"] }', '"version" must be a string'),
        ("main.tf", 'resource "a_b" { x = 1 }', "lacks a label"),
        (
            "main.tf",
            'terraform {\n required_providers {\n a = { source = "../b" }\n}\n}',
            "not name a provider",
        ),
        ("main.tf.json", '{\n"provider": }', "main.tf.json:2: this is not valid JSON"),
        ("main.tf.json", "[" * 100_000, "nested too deeply"),
        ("main.tf.json", "7", "must hold a JSON object"),
        ("main.tf.json", '{"provider": "a"}', "lacks a label or a body"),
        ("notes.txt", "", "has no .tf"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_file_is_refused_with_its_place_and_without_its_secrets(machine, name, content, said):
    machine.write(name, content)
    with pytest.raises(ShimError, match=re.escape(said)) as refusal:
        machine.diagnose()
    assert "hunter2" not in str(refusal.value)


def test_a_broken_link_or_a_fifo_among_the_files_is_refused(machine):
    machine.path("a.tf").symlink_to("gone")
    with pytest.raises(ShimError, match=r"a\.tf: No such file.*Fix the link"):
        machine.diagnose()
    machine.path("a.tf").unlink()
    os.mkfifo("a.tf")
    with pytest.raises(ShimError, match="not a regular file"):
        machine.diagnose()


@pytest.mark.parametrize("closed", ["~/.terraform.d/plugins/private", "module"])
def test_an_unreadable_directory_is_named(machine, shim, run, closed):
    machine.require()
    machine.put("~/.terraform.d/plugins/example.com/acme/rke/0.14.1/OS_ARCH/terraform-provider-rke")
    machine.write("calls.tf", 'module "a" { source = "./module" }')
    machine.write("module/main.tf", "")
    machine.path(f"{closed}/x").parent.chmod(0)
    result = shim("providers", "doctor", "--terraform", machine.terraform.path, preexec_fn=unprivileged.drop)
    init = run(machine.terraform.path, "init", preexec_fn=unprivileged.drop)
    machine.path(closed).chmod(0o700)
    assert result.returncode == init.returncode == 1
    assert re.search(rf"{machine.path(closed)}: .*Permission denied", result.stdout + result.stderr)


def test_a_loop_of_links_ends_and_names_with_escapes_stay_text(machine):
    machine.require()
    plugin = machine.put("~/.terraform.d/plugins/\x1b[2J\nx/terraform-provider-rke")
    (plugin.parent / "loop").symlink_to(plugin.parent.parent)
    status, out = machine.command("doctor")
    assert status == 1 and out.count("passed over") == 1
    assert "\x1b" not in out and out.count("\\x1b[2J\\nx") == 2
