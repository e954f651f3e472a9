import json

import pytest

from tests.support import runs, standin
from tests.support.assessing import config_findings, facts_of

IN_PLACE = "bootstrapInPlace: {installationDisk: /dev/sda}\n"
ONE = "controlPlane: {name: master, replicas: 1}\n"
BARE = "apiVersion: v1\nmetadata: {name: demo}\nbaseDomain: example.com\nplatform: {%s: {}}\n"


def write(directory, platform="none", extra="", *others):
    (directory / "install-config.yaml").write_text(BARE % platform + extra)
    for name in others:
        (directory / name).write_text("metadata: {name: demo}\n")
    return directory


@pytest.mark.parametrize(
    ("contents", "expected"),
    [
        (("aws",), "create cluster"),
        (("none",), "create ignition-configs"),
        (("external",), "create ignition-configs"),
        (("none", IN_PLACE), "create single-node-ignition-config"),
        (("baremetal", "", "agent-config.yaml"), "agent create image"),
        (("none", "", "image-based-config.yaml"), "image-based create config-image"),
    ],
)
def test_the_next_command_is_inferred_from_the_directory(tmp_path, contents, expected):
    assert facts_of(write(tmp_path, *contents)).command.name == expected


@pytest.mark.parametrize(
    ("extra", "count"),
    [(ONE + IN_PLACE, 0), (ONE, 1), (IN_PLACE, 1), (ONE.replace("1", "3") + IN_PLACE, 1), ("", 2)],
)
def test_a_single_node_ignition_config_needs_one_replica_and_bootstrap_in_place(tmp_path, extra, count):
    facts = facts_of(write(tmp_path, "none", extra), command="create single-node-ignition-config")
    assert [each.id for each in config_findings(facts)].count("single-node-unsuited") == count


def test_a_config_that_was_consumed_still_shows_that_create_cluster_cannot_work(tmp_path):
    state = {"*installconfig.InstallConfig": {"config": {"platform": {"none": {}}}}}
    (tmp_path / ".openshift_install_state.json").write_text(json.dumps(state))
    facts = facts_of(tmp_path, command="create cluster")
    assert ("command-unsupported", None) in [(each.id, each.file) for each in config_findings(facts)]


def test_create_cluster_on_platform_none_is_refused_with_the_config_intact(shim, tmp_path):
    before = runs.snapshot(directory := runs.assets(tmp_path / "d", "none"))
    arguments = ("--shim-installer", standin.build("4.19"), "--dir", directory)
    result = shim("create", "cluster", *arguments)
    assert result.returncode == 125 and f"oi-shim create ignition-configs --dir {directory}" in result.stderr
    assert runs.snapshot(directory) == before

    inferred, named = (
        runs.report(shim, *arguments),
        runs.report(shim, *arguments, "--command", "create cluster"),
    )
    assert (inferred["command"], inferred["verdict"]) == ("create ignition-configs", "ok")
    assert (named["command"], named["verdict"]) == ("create cluster", "blocked")
    assert shim("doctor", *arguments, "--command", "create clutter").returncode == 2
