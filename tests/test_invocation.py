from pathlib import Path

import pytest

from shim.base.errors import UsageError
from shim.invocation import parse

pytestmark = pytest.mark.portable


def parsed(line, name="oi-shim"):
    return parse([name, *line.split()])


@pytest.mark.parametrize(
    ("line", "command", "directory"),
    [
        ("create cluster", "create cluster", "."),
        ("--dir a create --log-level debug cluster --dir=b", "create cluster", "b"),
        ("--dir create create manifests", "create manifests", "create"),
        ("agent create image --dir d", "agent create image", "d"),
        ("create cluster --help", "", "."),
        ("create cluster --dir", "", "."),
        ("gather bootstrap --master 192.0.2.1", "gather bootstrap", "."),
    ],
)
def test_the_command_and_directory_are_read_as_cobra_reads_them(line, command, directory):
    invocation = parsed(line)
    assert (invocation.command, invocation.directory) == (command, Path(directory))
    assert invocation.arguments == tuple(line.split())


def test_shim_options_are_taken_from_anywhere():
    invocation = parsed("+4.14.3 --shim-force create --shim-fallback ./old cluster --shim-mirror=file:///m=1")
    assert invocation.arguments == ("create", "cluster")
    assert invocation.options == {
        "installer": "4.14.3",
        "force": "true",
        "fallback": "./old",
        "mirror": "file:///m=1",
    }


def test_only_the_shims_own_name_has_commands():
    assert parsed("doctor +4.14").own
    assert parsed("doctor +4.14").options == {"installer": "4.14"}
    assert parsed("-- doctor")[:3] == (("doctor",), {}, False)
    assert not parsed("--help", "/usr/bin/openshift-install").own
    assert not parsed("--shim-as-installer doctor").own
    assert not parsed("help").own


def test_what_follows_the_installers_own_double_dash_is_left_alone():
    assert parsed("explain -- --shim-force +1").arguments == ("explain", "--", "--shim-force", "+1")


@pytest.mark.parametrize(
    ("line", "message", "status"),
    [
        ("create cluster --shim-dryrun", "Did you mean --shim-dry-run?", 125),
        ("create cluster --shim-fallback", "needs a value", 125),
        ("--shim-installer --dir d doctor", "needs a value", 125),
        ("doctor --shim-nope", "not an option", 2),
    ],
)
def test_a_bad_shim_option_is_named(line, message, status):
    with pytest.raises(UsageError, match=message) as raised:
        parsed(line)
    assert raised.value.status == status


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("create cluster", "--dir=/x create cluster"),
        ("--dir a create cluster --dir=b", "--dir a create cluster --dir=/x"),
        ("create cluster --dir --dir=odd", "create cluster --dir /x"),
    ],
)
def test_only_the_directory_that_counts_is_replaced(line, expected):
    assert parsed(line).with_directory(Path("/x")) == tuple(expected.split())
