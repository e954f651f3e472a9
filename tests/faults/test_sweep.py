import sys

import pytest

from tests.faults.sweep import FAULTS
from tests.support.tools import ROOT


@pytest.mark.linux
@pytest.mark.timeout(900)
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_at_any_write_loses_nothing_and_the_next_run_works(run, tmp_path_factory, fault):
    scratch = tmp_path_factory.mktemp("f")
    result = run(
        "unshare", "-Urm", sys.executable, "-m", "tests.faults.sweep", fault, scratch, cwd=ROOT, timeout=880
    )
    assert result.returncode == 0, result.stderr
    print(result.stdout)
    for place in ("config", "backup", "record", "cache", "store", "gate"):
        assert f" {place} " in result.stdout
