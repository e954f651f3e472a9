import json
import subprocess
from pathlib import Path

import pytest

from shim.executables import headers
from shim.executables.program import Damaged
from tests.support import native, standin

pytestmark = pytest.mark.portable
MACHINES = {
    "linux/amd64": "EM_X86_64",
    "linux/arm64": "EM_AARCH64",
    "linux/ppc64le": "EM_PPC64",
    "linux/s390x": "EM_S390",
    "darwin/amd64": "CpuAmd64",
    "darwin/arm64": "CpuArm64",
}


@pytest.fixture(scope="module")
def oracle(tmp_path_factory):
    program = tmp_path_factory.mktemp("oracle") / "oracle"
    standin.go_build("go", Path(__file__).parent / "oracle", standin.NATIVE, "-o", program, "main.go")
    return lambda path: json.loads(subprocess.check_output([program, path]))


@pytest.mark.parametrize("platform", MACHINES)
def test_the_platform_is_what_gos_own_readers_see(oracle, platform):
    (program,) = headers.programs(standin.part(platform))
    assert str(program.platform) == platform
    assert oracle(standin.part(platform))["machine"] == MACHINES[platform]


@pytest.mark.linux
def test_loaders_and_libraries_are_what_gos_own_readers_see(oracle):
    for path in (Path("/bin/ls"), standin.part(), *map(native.needing, ("loader", "library", "glibc"))):
        (program,), expected = headers.programs(path), oracle(path)
        assert (program.loader, list(program.libraries)) == (expected["loader"], expected["libraries"])
    assert program.glibc == (2, 99)


@pytest.mark.parametrize("platform", ["linux/s390x", "darwin/arm64"])
@pytest.mark.parametrize("length", [4, 40, 200, 100_000])
def test_a_program_cut_short_is_damaged(tmp_path, platform, length):
    (tmp_path / "cut").write_bytes(standin.part(platform).read_bytes()[:length])
    with pytest.raises(Damaged, match="cut short"):
        headers.programs(tmp_path / "cut")


def test_a_java_class_is_not_taken_for_a_fat_file(tmp_path):
    (tmp_path / "A.class").write_bytes(b"\xca\xfe\xba\xbe\0\0\0\x3d" + bytes(100))
    assert headers.programs(tmp_path / "A.class") == ()
