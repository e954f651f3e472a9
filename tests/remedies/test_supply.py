"""Remedies 2, 3 and 5 from 4.11, with real Terraform."""

import os
import shlex
import shutil

import pytest

from tests.support import runs, standin
from tests.support.runs import assets, said

pytestmark = pytest.mark.linux


def fallback(generation="4.14", light=False):
    return standin.build(generation, version=f"{generation}.1", light=light)


@pytest.fixture
def create(shim, tmp_path):
    def create(installer, *arguments, cloud="aws", **options):
        directory = assets(tmp_path / "d", cloud)
        return shim(
            "--shim-installer", installer, "create", "cluster", "--dir", directory, *arguments, **options
        )

    return create


@pytest.fixture
def bare(run, tmp_path):
    return lambda installer, cloud="aws": run(
        installer, "create", "cluster", "--dir", assets(tmp_path / "bare", cloud)
    )


def made(tmp_path):
    return {path.stem for path in (tmp_path / "d").glob("*.made")}


def test_a_misfiled_provider_is_relinked_beside_the_users_own_arguments(bare, create, shim, tmp_path):
    installer = standin.build(faults={"aws": "misfiled"})
    assert "Incompatible provider version" in bare(installer).stderr
    awkward = tmp_path / "it's é"
    awkward.mkdir()
    result = create(installer, env={"TF_CLI_ARGS_init": "-backend=false", "TMPDIR": awkward})
    assert result.returncode == 0, result.stderr
    assert "linking provider aws" in said(result)
    assert "Initializing the backend" not in (tmp_path / "d/.openshift_install.log").read_text()
    assert shim("destroy", "bootstrap", "--dir", "d").returncode == 0
    assert made(tmp_path) == {"cluster-aws", "bootstrap-aws", "teardown-aws"}
    assert os.listdir(os.environ["TMPDIR"]) == os.listdir(awkward) == []


@pytest.mark.parametrize("fault", ["foreign", "missing", "damaged"])
def test_a_bad_provider_is_borrowed(bare, create, tmp_path, fault):
    installer = standin.build(faults={"aws": fault})
    assert bare(installer).returncode == 1
    result = create(installer, "--shim-fallback", fallback())
    assert result.returncode == 0, result.stderr
    assert said(result).startswith("oi-shim: borrowing provider aws from 4.14.1") and "\n" not in said(result)
    assert (tmp_path / "d/bootstrap-aws.made").read_text() == "4.14.3"


def test_the_providers_that_unpacking_skips_after_a_missing_one_are_supplied_too(bare, create, tmp_path):
    installer = standin.build(faults={"google": "missing"})
    assert "openshift/local/ignition" in bare(installer, "gcp").stderr
    result = create(installer, "--shim-fallback", fallback(), cloud="gcp")
    assert result.returncode == 0, result.stderr
    assert "unpacking provider ignition" in said(result)
    assert made(tmp_path) >= {"bootstrap-google", "bootstrap-ignition"}


@pytest.mark.parametrize(
    ("part", "fault"), [("etcd", "foreign"), ("etcd", "truncated"), ("kube-apiserver", "missing")]
)
def test_the_control_plane_is_borrowed(bare, create, shim, tmp_path, part, fault):
    installer = standin.build("4.19", faults={part: fault})
    assert "failed to run local control plane" in bare(installer).stderr
    result = create(installer, "--shim-fallback", fallback("4.19"))
    assert result.returncode == 0, result.stderr
    assert shim("destroy", "bootstrap", "--dir", "d").returncode == 0, "the cluster remembers its lender"
    assert made(tmp_path) >= {f"cluster-{part}", f"teardown-{part}"}


@pytest.mark.parametrize(
    ("generation", "faults", "cause"),
    [
        ("4.15", {"aws": "missing"}, "dies unpacking"),
        ("4.19", {"etcd": "damaged"}, "dies unpacking"),
        ("4.19", {"cluster-api.zip": "damaged"}, "cluster-api.zip cannot be read"),
        ("4.19", {"cluster-api-provider-aws": "foreign"}, "built for darwin/"),
        ("4.14", {"terraform": "foreign", "aws": "misfiled"}, "built for darwin/"),
    ],
)
def test_what_no_override_can_mend_is_refused_with_nothing_touched(
    bare, create, tmp_path, generation, faults, cause
):
    installer = standin.build(generation, faults=faults, light=True)
    assert bare(installer).returncode == 1
    before = runs.snapshot(assets(tmp_path / "d"))
    result = create(installer, "--shim-fallback", fallback(generation, light=True))
    assert (result.returncode, runs.snapshot(tmp_path / "d")) == (125, before)
    assert cause in result.stderr and "--shim-allow-substitute" in result.stderr

    forced = create(installer, "--shim-fallback", fallback(generation, light=True), "--shim-force")
    assert forced.returncode == 1 and "warning:" in said(forced)
    assert "borrowing" not in forced.stderr and "linking" not in forced.stderr


def test_a_build_that_ignores_terraforms_variable_is_promised_no_repair(create):
    installer = standin.build(
        version="4.11.0-0.nightly-2022-03-04-063157", faults={"aws": "misfiled"}, light=True
    )
    assert create(installer).returncode == 125


@pytest.mark.parametrize(
    ("lender", "cause"),
    [
        (
            lambda: standin.build(version="4.14.2", faults={"aws": "foreign"}, light=True),
            "Tried the fallback 4.14.2",
        ),
        (lambda: standin.build("4.10", light=True), "no provider aws that can be taken out"),
        (lambda: "/no/such/installer", "/no/such/installer does not exist"),
    ],
)
def test_a_fallback_is_inspected_first(create, lender, cause):
    result = create(standin.build(faults={"aws": "foreign"}, light=True), "--shim-fallback", lender())
    assert result.returncode == 125
    assert "provider aws is built for darwin/" in result.stderr and cause in result.stderr


def test_another_clouds_broken_provider_blocks_nothing(create):
    result = create(standin.build(faults={"aws": "foreign"}, light=True), cloud="gcp")
    assert (result.returncode, said(result)) == (0, "")


def test_the_cloud_comes_from_the_state_once_the_config_is_consumed(shim, tmp_path):
    installer = standin.build(faults={"aws": "foreign"}, light=True)
    assert (
        shim("--shim-installer", installer, "create", "manifests", "--dir", assets(tmp_path / "d")).returncode
        == 0
    )
    assert shim("create", "cluster", "--dir", "d").returncode == 125
    assets(tmp_path / "d", "gcp")
    assert shim("create", "cluster", "--dir", "d").returncode == 0


def test_the_users_own_etcd_wins(create):
    result = create(
        standin.build("4.19", faults={"etcd": "foreign"}), env={"TEST_ASSET_ETCD": standin.part()}
    )
    assert (result.returncode, said(result)) == (0, "")


def test_the_users_own_provider_wins(create, tmp_path):
    folder = tmp_path / "my plugins/openshift/local/aws/1.0.1" / standin.NATIVE.replace("/", "_")
    folder.mkdir(parents=True)
    shutil.copy(standin.real_provider(), folder / "terraform-provider-aws")
    arguments = shlex.quote(f"-plugin-dir={tmp_path}/my plugins")
    result = create(standin.build(faults={"aws": "foreign"}), env={"TF_CLI_ARGS_init": arguments})
    assert (result.returncode, said(result)) == (0, "")


def test_a_dry_run_prints_the_plan_and_changes_nothing(create, tmp_path, home):
    before = runs.snapshot(assets(tmp_path / "d"))
    result = create(
        standin.build(faults={"aws": "foreign"}, light=True),
        "--shim-fallback",
        fallback(light=True),
        "--shim-dry-run",
    )
    assert (result.returncode, result.stdout) == (0, "")
    assert "plan: borrowing provider aws from 4.14.1" in result.stderr
    assert runs.snapshot(tmp_path / "d") == before and not home.exists()


def test_off_repairs_nothing(create, home):
    result = create(
        standin.build("4.19", faults={"etcd": "foreign"}), "--shim-off", "--shim-fallback", fallback("4.19")
    )
    assert (result.returncode, said(result), home.exists()) == (1, "", False)


def test_before_the_survey_what_is_local_is_repaired_and_the_rest_is_a_warning(tmp_path):
    installer = standin.build(faults={"aws": "misfiled", "google": "foreign"})
    with runs.Terminal(
        runs.SHIM, "--shim-installer", installer, "create", "cluster", cwd=tmp_path
    ) as terminal:
        terminal.expect("? Platform")
        terminal.type("aws\n")
        terminal.expect("Install complete!")
        assert terminal.process.wait() == 0
    assert "warning: in installer 4.14.3, provider google is built for" in terminal.seen
