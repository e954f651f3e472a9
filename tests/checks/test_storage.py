"""Real noexec and full file systems, mounted in a namespace that ends with the command."""

import json

import pytest

from tests.support import standin
from tests.support.runs import SAMPLES, SHIM, assets, findings

pytestmark = pytest.mark.linux


@pytest.fixture
def mounted(run, tmp_path):
    def mounted(options, *argv, fill=False, **variables):
        (tmp_path / "m").mkdir(exist_ok=True)
        script = f'mount -t tmpfs -o {options} none m && cp "$0" m/install-config.yaml || exit 99; '
        script += "cat /dev/zero >m/ballast 2>/dev/null; " * fill + 'exec "$@"'
        return run("unshare", "-Urm", "sh", "-c", script, SAMPLES / "aws.yaml", *argv, env=variables)

    return mounted


def test_a_noexec_asset_directory_is_refused_only_where_programs_run_from_it(mounted):
    create = ("create", "cluster", "--dir", "m")
    assert "permission denied" in mounted("noexec", standin.build("4.19"), *create).stderr
    result = mounted("noexec", SHIM, "--shim-installer", standin.build("4.19"), *create)
    assert result.returncode == 125 and "mounted noexec" in result.stderr
    assert (
        mounted("noexec", SHIM, "--shim-installer", standin.build("4.10", light=True), *create).returncode
        == 0
    )


@pytest.mark.parametrize(("fill", "severity"), [(True, "error"), (False, "warning")])
def test_a_full_asset_directory_is_foreseen(mounted, fill, severity):
    result = mounted(
        "size=2m",
        SHIM,
        "doctor",
        "--json",
        "--shim-installer",
        standin.build("4.19"),
        "--dir",
        "m",
        fill=fill,
    )
    assert findings(json.loads(result.stdout))["full-directory"]["severity"] == severity


@pytest.mark.parametrize(
    ("options", "fill", "id"), [("noexec", False, "noexec-tmpdir"), ("size=1m", True, "full-tmpdir")]
)
def test_a_bad_tmpdir_is_foreseen(mounted, tmp_path, options, fill, id):
    arguments = ("doctor", "--json", "--shim-installer", standin.build(light=True), "--platform", "aws")
    assert id in findings(
        json.loads(mounted(options, SHIM, *arguments, fill=fill, TMPDIR=tmp_path / "m").stdout)
    )


def test_a_borrowed_etcd_is_not_put_where_it_cannot_run(mounted, tmp_path):
    chosen = (
        "--shim-installer",
        standin.build("4.19", faults={"etcd": "foreign"}),
        "--shim-fallback",
        standin.build("4.19"),
    )
    result = mounted(
        "noexec", SHIM, *chosen, "create", "cluster", "--dir", assets(tmp_path / "d"), TMPDIR=tmp_path / "m"
    )
    assert result.returncode == 0, result.stderr
