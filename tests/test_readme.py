"""The README's commands, as written there, and the manual's links and lists."""

import os
import re

import pytest

from shim.base.settings import OPTIONS
from tests.support import standin, tools
from tests.support.mirror import Mirror
from tests.support.runs import assets
from tests.support.tools import ROOT, SHIM

README = (ROOT / "README.md").read_text()
BLOCKS = re.findall(r"```\w+\n(.*?)```", README, re.DOTALL)


def block(containing):
    (found,) = (text for text in BLOCKS if containing in text)
    return found


@pytest.fixture
def faulty_on_path(tmp_path):
    assets(tmp_path / "demo")
    installer = standin.build("4.10", faults={"aws": "misfiled"})
    return {"PATH": f"{installer.parent}:{SHIM.parent}:{os.environ['PATH']}"}


@pytest.mark.linux
def test_the_repair_shown_is_what_happens(run, faulty_on_path):
    command, _, shown = block("$ oi-shim").removeprefix("$ ").partition("\n")
    assert run(*command.split(), env=faulty_on_path).stderr == shown.replace(
        "amd64", standin.NATIVE.split("/")[1]
    )


@pytest.mark.linux
@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_each_shell_gets_from_the_readme_to_a_repaired_install(run, faulty_on_path, tmp_path, shell):
    (setup,) = (line for line in block("shell-init").splitlines() if shell in line)
    script = " || exit 1\n".join([setup, *block("doctor").splitlines()])
    result = run("bash" if shell == "bash" else tools.tool("shells", shell), "-c", script, env=faulty_on_path)
    assert result.returncode == 0, result.stderr
    assert (tmp_path / "demo/bootstrap-aws.made").exists()


def test_a_user_with_no_installer_is_one_command_from_a_cluster(run, tmp_path):
    assets(tmp_path / "demo")
    with Mirror(tmp_path / "mirror") as mirror:
        mirror.add("4.18.3", standin.build("4.19", version="4.18.3"))
        mirror.channel("stable-4.18", "4.18.3")
        result = run(
            "sh", "-ec", block("+stable"), env=mirror.env | {"PATH": f"{SHIM.parent}:{mirror.env['PATH']}"}
        )
    assert result.returncode == 0 and "Install complete!" in result.stderr
    assert not (tmp_path / "demo/metadata.json").exists()


@pytest.mark.linux
def test_the_demo_shows_the_failure_and_then_the_repair(run):
    result = run(*block("make demo").splitlines()[0].split(), cwd=ROOT)
    assert result.returncode == 0, result.stdout + result.stderr
    assert result.stdout.index("Failed to install provider") < result.stdout.index("Install complete!")


def test_every_link_in_the_manual_leads_somewhere():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    for page in pages:
        for name, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
            headings = re.findall(r"(?m)^#+ (.*)", (page.parent / (name or page.name)).read_text())
            assert anchor in {
                "",
                *(re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings),
            }
    assert all(f"(docs/{page.name})" in README for page in pages[1:])


def test_the_manual_lists_every_setting():
    assert [name for name in OPTIONS if f"`{name}`" not in (ROOT / "docs/commands.md").read_text()] == []
