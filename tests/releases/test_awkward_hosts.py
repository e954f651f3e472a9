"""Fetching on a file system without locks, and with no stdout or stderr."""

import os
import subprocess

import pytest

from tests.support import lockless, native
from tests.support.mirror import light
from tests.support.tools import SHIM

pytestmark = pytest.mark.linux
V = "4.14.3"


def test_first_runs_side_by_side_all_succeed_without_locks(mirror, obtain, stored_tools, home):
    mirror.add(V)
    mirror.add_tool(V, "openshift-client-linux", native.client())
    command, environment = (
        [SHIM, "releases", "install", V, "--tools", "oc"],
        os.environ | lockless.environment(),
    )
    processes = [subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) for _ in range(3)]
    assert [process.wait() for process in processes] == [0] * 3
    assert obtain(V, fetch=False).path.read_bytes() == light(V).read_bytes()
    assert stored_tools() == [f"{V}_oc"]
    assert not [path for path in home.glob("data/incoming/*") if path.is_dir()]


def test_without_locks_prune_says_so_and_spares_a_download_that_may_be_going_on(
    mirror, obtain, shim, stored, home
):
    mirror.add(V)
    obtain(V)
    recent, old = (home / "data" / "incoming" / f"{V}.{name}.unlocked" for name in ("recent", "old"))
    recent.mkdir()
    old.mkdir()
    os.utime(old, (0, 0))
    result = shim("releases", "prune", env=lockless.environment())
    assert result.returncode == 0 and result.stderr.count("has no locks") == 1
    assert not stored() and recent.exists() and not old.exists()


@pytest.mark.parametrize("closed", [">&- 2>&-", "<&- >&- 2>&-"])
def test_a_good_signature_is_good_with_the_streams_closed(mirror, run, stored, stored_tools, closed):
    mirror.add(V)
    mirror.add_tool(V, "openshift-client-linux", native.client())
    result = run("sh", "-c", f'"$0" releases install {V} --tools oc {closed}', SHIM)
    assert result.returncode == 0 and stored() == [V] and stored_tools() == [f"{V}_oc"]
