import json
import shutil

import pytest

from tests.support import runs, standin
from tests.support.mirror import Mirror
from tests.support.runs import assets, said


def release(version):
    return standin.build("4.19", version=version)


@pytest.fixture
def mirror(tmp_path, home, monkeypatch):
    """4.19.1 to 4.19.4 are published, and 4.19.9 is on PATH."""
    with Mirror(tmp_path / "mirror") as mirror:
        for patch in (1, 2, 3, 4):
            mirror.add(f"4.19.{patch}", release(f"4.19.{patch}"))
        (tmp_path / "mirror/bin/openshift-install").symlink_to(release("4.19.9"))
        for name, value in mirror.env.items():
            monkeypatch.setenv(name, value)
        yield mirror


@pytest.fixture
def chosen(shim):
    def chosen(*arguments, **options):
        result = shim(*arguments, "version", **options)
        assert result.returncode == 0, result.stderr
        return result.stdout.split()[1]

    return chosen


def test_the_first_match_wins(mirror, chosen, shim, tmp_path, home):
    assert chosen() == "4.19.9"
    home.mkdir(exist_ok=True)
    (home / "config.toml").write_text('installer = "4.19.1"')
    assert chosen() == "4.19.1"
    (tmp_path / ".openshift-install-version").write_text("4.19.2\n")
    directory = assets(tmp_path / "team/d")
    assert chosen(cwd=directory) == "4.19.2"
    (tmp_path / "team/.openshift-install-version").write_text("4.19.4\n")
    assert (chosen(), chosen("--dir", directory)) == ("4.19.2", "4.19.4")
    assert shim("+4.19.3", "create", "manifests", "--dir", directory).returncode == 0
    assert chosen("--dir", directory) == "4.19.3"
    assert chosen("--dir", directory, env={"OI_SHIM_INSTALLER": "4.19.1"}) == "4.19.1"
    assert chosen("+4.19", "--dir", directory, env={"OI_SHIM_INSTALLER": "4.19.1"}) != "4.19.1"


def test_a_directory_keeps_its_release_when_renamed_and_when_the_channel_moves(
    mirror, chosen, shim, tmp_path, home
):
    mirror.channel("stable-4.19", "4.19.1")
    assert shim("+stable-4.19", "create", "cluster", "--dir", assets(tmp_path / "d")).returncode == 0
    (tmp_path / "d").rename(tmp_path / "moved")
    mirror.channel("stable-4.19", "4.19.2")
    assert shim("releases", "install", "stable-4.19").returncode == 0
    assert chosen("+stable-4.19", "--dir", "moved") == "4.19.1"

    result = shim("wait-for", "install-complete", "--dir", "moved")
    assert "using 4.19.1, which made moved, instead of" in said(result)
    other = shim("+4.19.2", "wait-for", "install-complete", "--dir", "moved")
    assert other.returncode == 0 and "moved was made by 4.19.1, and this installer is 4.19.2" in said(other)
    assert chosen("--dir", "moved") == "4.19.1"

    assert shim("releases", "prune").returncode == 0
    assert chosen("--dir", "moved", env={"OI_SHIM_OFFLINE": "1"}) == "4.19.1"
    assert shim("destroy", "cluster", "--dir", "moved").returncode == 0
    assert chosen("--dir", "moved") == "4.19.9"
    assert list((home / "state/records").iterdir()) == []


def test_an_emptied_directory_starts_afresh(mirror, chosen, shim, tmp_path):
    shim("+4.19.1", "create", "manifests", "--dir", assets(tmp_path / "d"))
    (tmp_path / "d/.openshift_install_state.json").unlink()
    assert chosen("--dir", "d") == "4.19.9"


def test_a_replaced_binary_is_fetched_again_or_else_passed_over(mirror, chosen, shim, tmp_path):
    mine = shutil.copy(release("4.19.2"), tmp_path / "mine")
    shim("--shim-installer", mine, "create", "cluster", "--dir", assets(tmp_path / "d"))
    mine.touch()
    assert (chosen("--dir", "d"), mirror.downloads) == ("4.19.2", [])

    shutil.copy(release("4.19.4"), mine)
    offline = shim("version", "--dir", "d", "--shim-offline")
    assert "4.19.9" in offline.stdout and "gone or replaced" in offline.stderr
    assert (chosen("--dir", "d"), mirror.downloads) == ("4.19.2", ["4.19.2"])


def test_a_damaged_record_is_reported_and_not_trusted(mirror, shim, tmp_path, home):
    shim("+4.19.1", "create", "manifests", "--dir", assets(tmp_path / "d"))
    (record,) = (home / "state/records").iterdir()
    record.write_text(json.dumps(json.loads(record.read_text()) | {"installer": "./planted"}))
    result = shim("version", "--dir", "d")
    assert "4.19.9" in result.stdout and "is damaged and is ignored" in result.stderr


def test_a_directory_made_without_the_shim_is_known_by_its_payload(mirror, run, shim, tmp_path):
    run(release("4.19.1"), "create", "manifests", "--dir", assets(tmp_path / "d"))
    assert f"was made by {standin.image_of('4.19.1')}" in said(
        shim("create", "ignition-configs", "--dir", "d")
    )


@pytest.mark.parametrize("text", [b"\xef\xbb\xbf4.19.2\r\n", b"# ours\n\n v4.19.2  # pinned\n", b'"4.19.2"'])
def test_a_pin_may_be_saved_as_people_save_it(mirror, chosen, tmp_path, text):
    (tmp_path / ".openshift-install-version").write_bytes(text)
    assert chosen() == "4.19.2"


@pytest.mark.parametrize(
    "text", ["./planted", "planted", "evil.example/ocp/release:1", "", "4.19.1\n4.19.2", "4.x"]
)
def test_a_pin_can_name_only_a_release(shim, tmp_path, text):
    shutil.copy(release("4.19.1"), tmp_path / "planted")
    (tmp_path / ".openshift-install-version").write_text(text)
    result = shim("version")
    assert (result.returncode, result.stdout) == (125, "") and ".openshift-install-version" in result.stderr


@pytest.mark.parametrize(
    ("edit", "version", "build"),
    [
        (lambda text: text.replace("amd64", "aarch64"), "4.19.5", {"payload": "arm64"}),
        (lambda text: text.replace("amd64", "arm64", 1), "4.19.5", {"payload": "multi"}),
        (lambda text: text + "fips: true\n", "4.19.5", {"flavour": "fips"}),
        (lambda text: text.replace("aws:", "baremetal:"), "4.14.5", {"flavour": "baremetal"}),
        (
            lambda text: text.replace("aws:", "baremetal:") + "fips: true\n",
            "4.14.5",
            {"flavour": "baremetal"},
        ),
        (lambda text: text.replace("aws:", "baremetal:") + "fips: true\n", "4.19.5", {"flavour": "fips"}),
    ],
)
def test_the_config_picks_the_build_even_if_it_is_edited_later(mirror, shim, tmp_path, edit, version, build):
    mirror.add(version)
    image = "registry.example.com/wanted@sha256:" + "ab" * 32
    mirror.add(version, image=image, **build)
    config = assets(tmp_path / "d") / "install-config.yaml"
    assert shim(f"+{version}", "create", "install-config", "--dir", "d").returncode == 0
    config.write_text(edit(config.read_text()))
    result = shim("create", "cluster", "--dir", "d")
    assert result.returncode == 0, result.stderr
    assert image in (tmp_path / "d/.openshift_install_state.json").read_text()
    assert image in shim("version", "--dir", "d").stdout


def test_a_dry_run_and_the_doctor_fetch_nothing(mirror, shim, home):
    result = shim("+4.19.1", "create", "cluster", "--shim-dry-run")
    assert result.returncode == 0 and "would be fetched" in result.stderr
    assert runs.report(shim, "+4.19.1")["verdict"] == "unknown"
    assert mirror.asked("") == [] and not home.exists()
