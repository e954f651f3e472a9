"""Remedies that need another release: the known-good search, this host's build, and a substitute."""

import json

import pytest

from tests.support import native, runs, standin
from tests.support.mirror import Mirror
from tests.support.runs import assets, said

pytestmark = pytest.mark.linux
FOREIGN_ETCD, FOREIGN_CONTROLLER = {"etcd": "foreign"}, {"cluster-api": "foreign"}


@pytest.fixture
def mirror(tmp_path):
    with Mirror(tmp_path / "mirror") as mirror:
        yield mirror


@pytest.fixture
def create(shim, mirror, tmp_path):
    def create(name, *arguments, **variables):
        directory = assets(tmp_path / name)
        return shim(*arguments, "create", "cluster", "--dir", directory, env=mirror.env | variables)

    return create


def release(version, faults=None, **options):
    return standin.build("4.19", version=version, faults=faults, **options)


def payload(directory):
    return json.loads((directory / ".openshift_install_state.json").read_text())["*releaseimage.Image"][
        "PullSpec"
    ]


def test_the_known_good_release_is_found_unaided_and_needs_no_network_again(create, mirror, tmp_path):
    mirror.add("4.14.1", standin.build(version="4.14.1"))
    mirror.add("4.14.2", standin.build(version="4.14.2", faults={"aws": "foreign"}, light=True))
    mirror.add("4.14.3", standin.build(faults={"aws": "foreign"}))
    mirror.add("4.14.10")
    mirror.add("4.13.9")
    first = create("a", "+4.14.3")
    assert first.returncode == 0, first.stderr
    assert mirror.downloads == ["4.14.3", "4.14.2", "4.14.1"]
    assert "passing over 4.14.2" in first.stderr and "borrowing provider aws from 4.14.1" in first.stderr

    mirror.stop()
    second = create("b", "+4.14.3")
    assert second.returncode == 0 and "\n" not in said(second)
    assert (tmp_path / "b/bootstrap-aws.made").read_text() == "4.14.3"


def test_three_downloads_are_the_most_and_the_next_run_goes_on_from_there(create, mirror):
    mirror.add("4.19.1", release("4.19.1"))
    for patch in (2, 3, 4):
        mirror.add(f"4.19.{patch}", release(f"4.19.{patch}", FOREIGN_ETCD))
    chosen = ("--shim-installer", release("4.19.5", FOREIGN_ETCD))
    first = create("a", *chosen)
    assert first.returncode == 125 and "Tried 4.19.2: etcd is built for" in first.stderr
    assert mirror.downloads == ["4.19.4", "4.19.3", "4.19.2"]
    assert create("a", *chosen).returncode == 0
    assert mirror.downloads[3:] == ["4.19.1"]


def test_a_newer_release_lends_only_when_no_older_one_does(create, mirror):
    for version in ("4.18.9", "4.19.1", "4.19.2"):
        mirror.add(version, release(version))
    assert (
        "borrowing etcd from 4.19.1"
        in create("a", "--shim-installer", release("4.19.0", FOREIGN_ETCD)).stderr
    )


def test_a_release_that_completed_a_cluster_here_comes_first(create, mirror):
    mirror.add("4.19.2", release("4.19.2"))
    assert create("a", "--shim-installer", release("4.19.1")).returncode == 0
    assert (
        "borrowing etcd from 4.19.1"
        in create("b", "--shim-installer", release("4.19.3", FOREIGN_ETCD)).stderr
    )
    assert mirror.downloads == []


def test_crossing_a_minor_version_needs_the_fallback_named(create, mirror):
    mirror.add("4.18.9", release("4.18.9"))
    chosen = ("--shim-installer", release("4.19.3", FOREIGN_ETCD))
    assert create("a", *chosen).returncode == 125
    assert create("a", *chosen, "--shim-fallback", "4.18.9").returncode == 0


def test_nothing_is_downloaded_for_a_run_that_is_refused_anyway(shim, mirror, tmp_path):
    mirror.add("4.19.1", release("4.19.1"))
    directory = assets(tmp_path / "a", extra="baseDomain: twice.example.com\n")
    result = shim(
        "--shim-installer",
        release("4.19.3", FOREIGN_ETCD),
        "create",
        "cluster",
        "--dir",
        directory,
        env=mirror.env,
    )
    assert (result.returncode, mirror.downloads) == (125, [])


def test_another_hosts_binary_gives_way_to_this_hosts_and_keeps_its_registry(create, shim, mirror, tmp_path):
    mirror.add("4.19.3", release("4.19.3"))
    disconnected = "registry.internal.example:5000/ocp@" + standin.image_of("4.19.3").partition("@")[2]
    mac = release("4.19.3", platform="darwin/arm64", image=disconnected)
    result = create("a", "--shim-installer", mac)
    assert result.returncode == 0 and f"running the {standin.NATIVE} build of 4.19.3" in result.stderr
    assert payload(tmp_path / "a") == disconnected
    assert disconnected in shim("--shim-installer", mac, "version").stdout


def test_this_hosts_build_of_another_payload_is_not_the_same_release(create, mirror):
    mirror.add("4.19.3", release("4.19.3"))
    result = create(
        "a", "--shim-installer", release("4.19.3", platform="darwin/arm64", image=standin.image_of("x"))
    )
    assert result.returncode == 126 and "is built for darwin/arm64" in result.stderr


def test_a_substitute_needs_consent_once_and_installs_the_original_payload(create, shim, mirror, tmp_path):
    mirror.add("4.19.1", release("4.19.1"))
    chosen = ("--shim-installer", release("4.19.3", FOREIGN_CONTROLLER))
    assert (create("a", *chosen).returncode, mirror.downloads) == (125, [])
    result = create("a", *chosen, "--shim-allow-substitute")
    assert result.returncode == 0 and "running 4.19.1 in place of 4.19.3" in result.stderr
    assert payload(tmp_path / "a") == standin.image_of("4.19.3")
    assert shim("destroy", "bootstrap", "--dir", "a").returncode == 0

    mine = {"OPENSHIFT_INSTALL_RELEASE_IMAGE_OVERRIDE": "registry.example.com/mine:1"}
    assert create("b", *chosen, "--shim-allow-substitute", **mine).returncode == 0
    assert payload(tmp_path / "b") == "registry.example.com/mine:1"


@pytest.mark.parametrize(
    ("answer", "ending", "status"), [("y", "Install complete!", 0), ("", "was not started", 125)]
)
def test_consent_may_be_given_on_a_terminal(mirror, tmp_path, answer, ending, status):
    mirror.add("4.19.1", release("4.19.1"))
    argv = (runs.SHIM, "--shim-installer", release("4.19.3", FOREIGN_CONTROLLER), "create", "cluster")
    with runs.Terminal(*argv, cwd=assets(tmp_path / "a"), env=mirror.env) as terminal:
        terminal.expect("Run 4.19.1 instead, with the same release image? [y/N]")
        terminal.type(f"{answer}\n")
        terminal.expect(ending)
        assert terminal.process.wait() == status


@pytest.mark.parametrize(
    ("lack", "cause"), [("glibc", "needs glibc 2.99"), ("loader", "needs the loader /lib/ld-absent")]
)
def test_a_terraform_that_cannot_be_linked_here_leads_to_a_substitute(
    run, create, mirror, tmp_path, lack, cause
):
    installer = standin.build(faults={"terraform": native.needing(lack)}, light=True)
    assert run(installer, "create", "cluster", "--dir", assets(tmp_path / "bare")).returncode == 1
    mirror.add("4.14.1")
    result = create("a", "--shim-installer", installer, "--shim-allow-substitute")
    assert result.returncode == 0 and cause in result.stderr


def test_an_installer_that_cannot_be_linked_here_leads_to_a_substitute(create, mirror):
    installer = release("4.19.3", flags=("-ldflags=-s -w -I /lib/ld-absent.so.1", "-buildmode=pie"))
    mirror.add("4.19.1", release("4.19.1"))
    assert create("a", "--shim-installer", installer).returncode == 126
    assert create("a", "--shim-installer", installer, "--shim-allow-substitute").returncode == 0
