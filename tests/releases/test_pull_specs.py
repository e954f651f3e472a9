"""The real oc, against a registry on loopback. Only on Linux can Go be told to trust its certificate."""

import base64
import json
import os
import signal
import subprocess
import threading
from pathlib import Path

import pytest

from tests.releases.registry import push_release
from tests.support import native, runs, standin, tools
from tests.support.mirror import light
from tests.support.server import Server

pytestmark = pytest.mark.linux
LINUX = ("--host", "linux/amd64")


@pytest.fixture
def registry(mirror, tmp_path, monkeypatch):
    (tmp_path / "registry").mkdir()
    with Server(tmp_path / "registry", tls=tmp_path) as server:
        monkeypatch.setenv("SSL_CERT_FILE", str(server.certificate))
        monkeypatch.setenv("PATH", str(tools.tool("oc", "oc").parent), prepend=os.pathsep)
        yield server


@pytest.fixture
def unstamped():
    return light(None, "linux/amd64")


def test_a_pull_spec_is_extracted_once_and_keeps_its_registry(registry, unstamped, shim, listed, obtain):
    tag, digest = push_release(registry, "4.14.3", unstamped)
    result = shim("releases", "install", tag, *LINUX)
    assert result.returncode == 0, result.stderr
    assert [(each["version"], each["image"], each["origin"]) for each in listed()] == [
        ("4.14.3", digest, "registry")
    ]
    for which, image in ((tag, None), (digest, None), ("4.14.3", digest)):
        assert str(obtain(which, host="linux/amd64", image=image, fetch=False).path) == result.stdout.strip()
    assert obtain("4.14.3", host="linux/amd64", fetch=False) is None


def test_the_pull_secret_reaches_the_registry_and_nothing_else(registry, unstamped, shim, home):
    tag, _ = push_release(registry, "4.14.3", unstamped)
    registry.login = "me:hunter2"
    token = base64.b64encode(b"me:hunter2").decode()
    assert "secret set pull-secret" in shim("releases", "install", tag, *LINUX).stderr
    said = ""
    for secret, status in (
        (f'{{"auths": {token}', 1),
        (json.dumps({"auths": {registry.host: {"auth": token}}}), 0),
    ):
        env = {"OI_SHIM_SECRET_PULL_SECRET": secret, "OI_SHIM_VERBOSE": 1}
        result = shim("releases", "install", tag, *LINUX, env=env)
        assert result.returncode == status, result.stderr
        said += result.stderr
    assert token not in said
    assert not [
        path for path in home.parent.rglob("*") if path.is_file() and token.encode() in path.read_bytes()
    ]


def test_oc_gets_its_pull_secret_with_the_streams_closed(registry, unstamped, run, stored):
    tag, _ = push_release(registry, "4.14.3", unstamped)
    registry.login = "me:hunter2"
    secret = json.dumps({"auths": {registry.host: {"auth": base64.b64encode(b"me:hunter2").decode()}}})
    command = f'"$0" releases install {tag} <&- >&- 2>&-'
    assert run("sh", "-c", command, tools.SHIM, env={"OI_SHIM_SECRET_PULL_SECRET": secret}).returncode == 0
    assert stored() == ["4.14.3"]


def test_a_build_that_the_payload_lacks_is_an_error_though_oc_succeeds(registry, unstamped, shim, stored):
    tag, _ = push_release(registry, "4.14.3", unstamped)
    result = shim("releases", "install", tag, "--host", "darwin/arm64")
    assert result.returncode == 1 and "has no openshift-install for darwin/arm64" in result.stderr
    assert not stored()


def test_another_hosts_build_can_be_extracted(registry, shim, listed):
    tag, _ = push_release(registry, "4.14.3", light(None, "darwin/arm64"), "darwin/arm64")
    result = shim("releases", "install", tag, "--host", "darwin/arm64")
    assert [each["host"] for each in listed()] == ["darwin/arm64"], result.stderr


@pytest.mark.parametrize(("version", "flavour"), [("4.14.3", "baremetal"), ("4.16.3", "fips")])
def test_the_bare_metal_and_fips_builds_can_be_extracted(registry, unstamped, shim, listed, version, flavour):
    tag, _ = push_release(
        registry, version, unstamped, components=[("baremetal-installer", "usr/bin/openshift-install")]
    )
    result = shim("releases", "install", tag, *LINUX, "--flavour", flavour)
    assert [each["flavour"] for each in listed()] == [flavour], result.stderr


def test_a_nightly_too_old_for_the_artifacts_server_comes_from_its_image(
    mirror, registry, unstamped, shim, listed
):
    version = "4.10.0-0.nightly-2021-12-14-083101"
    mirror.add_nightly(version, pull_spec=push_release(registry, version, unstamped)[0])
    result = shim("releases", "install", version, *LINUX, "--shim-allow-unsigned=nightly")
    assert [each["version"] for each in listed()] == [version], result.stderr
    assert not mirror.downloads


def test_without_oc_the_error_says_to_install_it(mirror, shim, tmp_path):
    result = shim("releases", "install", f"{mirror.host}/ocp/release:4.14.3", env={"PATH": tmp_path})
    assert result.returncode == 1 and "oc, which is not on PATH" in result.stderr


def test_a_manifest_list_release_installs_and_runs_by_pull_spec_and_as_okd(
    mirror, registry, shim, listed, tmp_path
):
    version = "4.19.0-okd-scos.8"
    tag, _ = push_release(registry, version, standin.build("4.19", None, light=True), listed=True)
    result = shim(f"+{tag}", "create", "cluster", "--dir", runs.assets(tmp_path / "pulled"))
    assert result.returncode == 0, result.stderr
    assert "release architecture multi" in shim(f"+{tag}", "version").stdout

    mirror.add_okd(version, listed()[0]["path"])
    elsewhere = {"OI_SHIM_HOME": tmp_path / "another-user"}
    result = shim(f"+{version}", "create", "cluster", "--dir", runs.assets(tmp_path / "okd"), env=elsewhere)
    assert result.returncode == 0, result.stderr
    assert mirror.downloads == [version]


def test_client_tools_are_extracted_and_answer_only_to_their_pull_spec(mirror, registry, unstamped, shim):
    images = {
        "cli": {"usr/bin/oc": native.client("oc")},
        "cloud-credential-operator": {
            "usr/bin/ccoctl": native.needing("glibc").read_bytes(),
            "usr/bin/ccoctl.rhel8": native.client("ccoctl for RHEL 8"),
        },
        "oc-mirror": {"usr/bin/oc-mirror": native.client("oc-mirror")},
    }
    tag, _ = push_release(registry, "4.14.3", unstamped, tools=images, listed=True)
    result = shim("releases", "install", tag, "--tools", "oc,ccoctl,oc-mirror")
    assert result.returncode == 0, result.stderr
    labels = [Path(path).read_bytes()[len(native.client()) :] for path in result.stdout.splitlines()[1:]]
    assert labels == [b"oc", b"ccoctl for RHEL 8", b"oc-mirror"]
    assert shim(f"+{tag}", "exec", "--shim-offline", "--", "kubectl").stdout.startswith("[kubectl]")
    assert "is not stored" in shim("+4.14.3", "exec", "--shim-offline", "--", "oc").stderr


def test_exec_takes_oc_from_an_image_without_its_installer(registry, unstamped, shim, stored):
    tag, _ = push_release(registry, "4.14.3", unstamped, tools={"cli": {"usr/bin/oc": native.client()}})
    assert shim(f"+{tag}", "exec", "--", "oc").stdout.startswith("[oc]")
    assert not stored()
    result = shim(f"+{tag}", "exec", "--", "oc-mirror")
    assert result.returncode == 125 and 'no image tag "oc-mirror"' in result.stderr


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_the_pull_secret_is_never_left_on_disk_and_termination_takes_oc_along(
    registry, home, monkeypatch, number
):
    asked, hung_up = threading.Event(), threading.Event()

    def stall(handler):
        asked.set()
        try:
            handler.rfile.read(1)
        finally:
            hung_up.set()

    registry.on("/v2/", stall)
    monkeypatch.setenv("OI_SHIM_SECRET_PULL_SECRET", '{"auths": {"a.test": {"auth": "bWU6aHVudGVyMg=="}}}')
    command = [tools.SHIM, "releases", "install", f"{registry.host}/ocp/release:4.14.3"]
    with subprocess.Popen(command, start_new_session=True) as process:
        assert asked.wait(60)
        process.send_signal(number)
    assert process.returncode == -number
    assert not [path for path in home.rglob("*") if path.is_file() and b"bWU6aHVu" in path.read_bytes()]
    if number == signal.SIGKILL:
        os.killpg(process.pid, signal.SIGKILL)  # The orphaned oc.
    assert hung_up.wait(10)
