"""The wheel, the sdist and a git URL, installed outside the checkout."""

import json
import os
import shutil
import sys
import tarfile
import tomllib
import zipfile
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from tests.distribution import clients
from tests.support import standin, tools

pytestmark = pytest.mark.linux

_SAMPLES = tools.ROOT / "tests/samples"
_PROJECT = tomllib.loads((tools.ROOT / "pyproject.toml").read_text())["project"]


@pytest.fixture
def works(run):
    def works(*argv, **options):
        result = run(*argv, **options)
        assert result.returncode == 0, result.stdout + result.stderr
        return result

    return works


@pytest.fixture
def root(tmp_path_factory):
    return tmp_path_factory.mktemp("installed")


@pytest.fixture
def repairs(works, tmp_path):
    """The main job: an install that needs a misfiled provider mended."""

    def repairs(command, generation):
        (assets := tmp_path / generation).mkdir()
        shutil.copy(_SAMPLES / "aws.yaml", assets / "install-config.yaml")
        broken = standin.build(generation, faults={"aws": "misfiled"})
        result = works(command, "--shim-installer", broken, "create", "cluster", "--dir", assets)
        assert result.stderr.startswith("oi-shim: ") and (assets / "cluster-aws.made").exists()

    return repairs


@pytest.mark.parametrize("source", ["wheel", "sdist", "git"])
@pytest.mark.parametrize(("client", "python"), [("pip", "oldest"), ("pipx", "newest"), ("uv", "newest")])
def test_an_installed_shim_repairs_an_install_and_has_its_data(
    source, client, python, sources, root, works, repairs
):
    command = getattr(clients, client)(sources[source], root, clients.python(python))
    repairs(command, "4.14")
    examples = Path(works(command, "shell-init", "--examples").stdout.strip())
    assert examples.is_relative_to(root) and _files(examples.parent) == _files(tools.ROOT / "hooks")


@pytest.mark.parametrize(("python", "resolution"), [("oldest", "lowest-direct"), ("newest", "highest")])
def test_every_command_works_at_both_ends_of_what_is_declared(
    python, resolution, sources, root, works, repairs, tmp_path, home
):
    interpreter = root / "bin/python"
    clients.call(clients.UV, "venv", "--python", clients.python(python), root)
    # Only what is named here counts as direct.
    wanted = [sources["wheel"], *_PROJECT["dependencies"]]
    clients.call(clients.UV, "pip", "install", "--python", root, "--resolution", resolution, *wanted)
    if resolution == "lowest-direct":
        assert _floors().items() <= _installed(root).items()
    shim = root / "bin/oi-shim"

    repairs(shim, "4.10")
    assert " INFO " in (home / "log/oi-shim.log").read_text()
    assert works(interpreter, "-c", _IMPORT_EVERYTHING).stdout.endswith("/.config/oi-shim\n")

    works(interpreter, "-m", "shim", "releases", "import", standin.build("4.19", light=True))
    works(shim, "releases", "use", "4.19.3")
    assert "4.19.3" in works(shim, "releases", "list").stdout
    assert "kube-apiserver" in works(shim, "doctor", "--platform", "aws", "--all").stdout

    shutil.copy(_SAMPLES / "baremetal-default.yaml", tmp_path / "install-config.yaml")
    works(shim, "config", "normalize", "--write")
    assert "hardwareProfile: unknown" in (tmp_path / "install-config.yaml").read_text()

    listed = works(shim, "secret", "list", env={"OI_SHIM_SECRET_BMC": "x"})
    assert "OI_SHIM_SECRET_BMC" in listed.stdout and "keyring" in listed.stderr

    (tmp_path / "main.tf").write_text(
        'terraform {\n  required_providers {\n    rke = { source = "a/rke", version = "~> 1.4" }\n  }\n}\n'
    )
    report = works(
        shim, "providers", "doctor", "--json", "--terraform", tools.tool("terraform-1.3", "terraform")
    )
    assert [each["constraints"] for each in json.loads(report.stdout)["providers"]] == [["~> 1.4"]]

    assert "--shim-as-installer" in works(shim, "shell-init", "fish").stdout
    assert "baremetal" in works(shim, "shell-init", "--complete=oi-shim releases install --flavour ").stdout


def test_the_sdist_holds_the_projects_files_and_no_others(sources, checkout):
    with tarfile.open(sources["sdist"]) as archive:
        held = [name.partition("/")[2] for name in archive.getnames()]
    tracked = set(clients.call("git", "ls-files", "-z", cwd=checkout).split("\0"))
    assert set(held) - tracked == {"PKG-INFO"} and len(held) == len(set(held))
    assert {name for name in tracked if name.endswith(".py")} | {"LICENSE", "Makefile"} <= set(held)


def test_the_repository_holds_no_link_that_a_clone_could_turn_into_text(checkout):
    listing = clients.call("git", "ls-files", "--stage", cwd=checkout).splitlines()
    assert listing and [line for line in listing if line.startswith("120000")] == []


def test_the_wheel_adds_one_name_to_site_packages(sources):
    names = zipfile.ZipFile(sources["wheel"]).namelist()
    assert {name.partition("/")[0] for name in names if ".dist-info/" not in name} == {"shim"}
    assert "shim/py.typed" in names


def test_the_packaging_folder_does_not_shadow_the_library(works, checkout):
    found = works(sys.executable, "-c", "import packaging; print(packaging.__file__)", cwd=checkout).stdout
    assert "site-packages" in found


def test_the_oldest_python_tested_is_the_oldest_declared():
    assert tools.CONDA["python-oldest"][0] == f"python {_PROJECT['requires-python'].removeprefix('>=')}.*"


_IMPORT_EVERYTHING = """
import importlib, pkgutil, shim
for module in pkgutil.walk_packages(shim.__path__, "shim."):
    module.name == "shim.__main__" or importlib.import_module(module.name)
print(shim.base.directories.Directories(None).config)
"""


def _files(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): (path.read_bytes(), os.access(path, os.X_OK)) for path in paths}


def _floors():
    declared = map(Requirement, _PROJECT["dependencies"])
    return {
        canonicalize_name(each.name): Version(clause.version)
        for each in declared
        for clause in each.specifier
        if clause.operator == ">="
    }


def _installed(root):
    listed = json.loads(clients.call(clients.UV, "pip", "list", "--python", root, "--format=json"))
    return {canonicalize_name(each["name"]): Version(each["version"]) for each in listed}
