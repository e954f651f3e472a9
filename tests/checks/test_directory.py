import base64
import json
import os
import shlex
import time

import pytest

from shim.checks.directory import manifests_beside_config
from tests.support import runs, standin
from tests.support.assessing import facts_of
from tests.support.runs import assets, findings, report, said


@pytest.mark.parametrize(
    ("generation", "leftover", "id"),
    [
        ("4.14", "terraform/bin", "leftover-terraform"),
        ("4.19", ".clusterapi_output/envtest.kubeconfig", "leftover-envtest"),
    ],
)
def test_a_leftover_that_stops_the_installer_is_refused_and_never_deleted(
    run, shim, tmp_path, generation, leftover, id
):
    installer = standin.build(generation, light=True)
    for name in ("bare", "d"):
        path = assets(tmp_path / name) / leftover
        path.parent.mkdir()
        path.touch()
    assert run(installer, "create", "cluster", "--dir", "bare").returncode == 1
    before = runs.snapshot(tmp_path / "d")
    assert shim("--shim-installer", installer, "create", "cluster", "--dir", "d").returncode == 125
    assert runs.snapshot(tmp_path / "d") == before

    fix = findings(report(shim, "--shim-installer", installer, "--dir", "d"))[id]["fix"]
    assert run(*shlex.split(fix.rpartition(": ")[2])).returncode == 0
    assert shim("--shim-installer", installer, "create", "cluster", "--dir", "d").returncode == 0


def test_what_the_installer_would_not_mind_is_no_leftover(shim, tmp_path):
    for name in ("terraform", "cluster-api"):
        (assets(tmp_path / "d") / name).mkdir()
    assert report(shim, "--shim-installer", standin.build("4.16", light=True), "--dir", "d")["findings"] == []


def test_a_directory_that_made_a_cluster_is_a_warning(shim, tmp_path):
    create = ("--shim-installer", standin.build(light=True), "create", "cluster", "--dir", "d")
    for expected in (False, True):
        assets(tmp_path / "d")
        result = shim(*create)
        assert (result.returncode, "already been used for a cluster" in said(result)) == (0, expected)


@pytest.mark.parametrize(("hours", "stale"), [(23, False), (25, True)])
def test_ignition_files_go_stale_after_a_day(shim, tmp_path, hours, stale):
    (ignition := tmp_path / "bootstrap.ign").touch()
    os.utime(ignition, (time.time() - hours * 3600,) * 2)
    result = shim("--shim-installer", standin.build("4.19"), "wait-for", "bootstrap-complete")
    assert (result.returncode, "25 hours old" in result.stderr) == (0, stale)


@pytest.mark.parametrize(("hours", "stale"), [(1, False), (-1, True)])
def test_the_certificate_in_the_state_outranks_a_files_date(shim, tmp_path, hours, stale):
    pem = certificate(hours)
    state = {"*tls.KubeletCSRSignerCertKey": {"CertRaw": base64.b64encode(pem).decode()}}
    (tmp_path / ".openshift_install_state.json").write_text(json.dumps(state))
    (tmp_path / "bootstrap.ign").touch()
    assert (
        "stale-certificates" in findings(report(shim, "--shim-installer", standin.build("4.19")))
    ) == stale


def certificate(hours_left):
    from datetime import UTC, datetime, timedelta

    from cryptography import x509
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
    from cryptography.hazmat.primitives.serialization import Encoding

    key, name = Ed25519PrivateKey.generate(), x509.Name.from_rfc4514_string("CN=kubelet-signer")
    end = datetime.now(UTC) + timedelta(hours=hours_left)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, end - timedelta(days=1), end)
    return builder.sign(key, None).public_bytes(Encoding.PEM)


@pytest.mark.parametrize(
    "content",
    ["", "[]", "{", '{"*installconfig.InstallConfig": {"config": {"platform": 1}}}', "[" * 100_000],
    ids=len,
)
def test_an_unreadable_state_stops_nothing(shim, tmp_path, content):
    for name in (".openshift_install_state.json", "metadata.json"):
        (tmp_path / name).write_text(content)
    assert shim("--shim-installer", standin.build("4.19"), "wait-for", "install-complete").returncode == 0


@pytest.mark.parametrize(
    ("beside", "fix"),
    [
        ((), "First run: oi-shim create manifests"),
        ((".openshift_install_state.json",), "Move yours away"),
        ((".openshift_install_state.json", "manifests/cluster-config.yaml"), "install-config.yaml.old"),
    ],
)
def test_manifests_beside_a_config_draw_a_warning_and_after_it_none(tmp_path, beside, fix):
    def found():
        return list(manifests_beside_config(facts_of(tmp_path, command="create cluster")))

    assets(tmp_path)
    assert found() == []
    for name in ("openshift/99-chrony.yaml", *beside):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("{}")
    (finding,) = found()
    assert (finding.id, fix in finding.fix) == ("manifests-discarded", True)
    (tmp_path / "install-config.yaml").unlink()
    assert found() == []


def test_the_command_given_for_a_used_directory_puts_its_config_in_a_new_one(shim, tmp_path):
    arguments = ("create", "cluster", "--dir", "my d", "--shim-installer", standin.build("4.19"))
    text = (assets(tmp_path / "my d") / "install-config.yaml").read_text()
    shim(*arguments, check=True)
    shim(
        *shlex.split(said(shim(*arguments)).partition("new directory: oi-shim ")[2].splitlines()[0]),
        check=True,
    )
    assert (tmp_path / "my d-new/install-config.yaml").read_text() == text
