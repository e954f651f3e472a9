"""Timing and weighing whole commands."""

import os
import statistics
import subprocess
import sys
import time
from typing import NamedTuple


class Job(NamedTuple):
    argv: list
    env: dict | None = None
    before: object = None  # Called, untimed, ahead of each run.
    status: int = 0


def seconds(job):
    if job.before:
        job.before()
    environment = os.environ | {name: str(value) for name, value in (job.env or {}).items()}
    start = time.perf_counter()
    result = subprocess.run(job.argv, env=environment, stdin=subprocess.DEVNULL, capture_output=True)
    elapsed = time.perf_counter() - start
    assert result.returncode == job.status, (job.argv, result.stderr)
    return elapsed


def medians(rounds, *jobs):
    """The jobs take turns, after one round that is not counted, so that drift falls on all alike."""
    times = [[seconds(job) for job in jobs] for _ in range(rounds + 1)][1:]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def peak_megabytes(job):
    """Measured by a small parent, since a child starts with its parent's high-water mark."""
    parent = (
        "import os, sys; pid = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ); "
        "_, status, usage = os.wait4(pid, 0); print(os.waitstatus_to_exitcode(status), usage.ru_maxrss)"
    )
    if job.before:
        job.before()
    environment = os.environ | {name: str(value) for name, value in (job.env or {}).items()}
    result = subprocess.run(
        [sys.executable, "-S", "-c", parent, *job.argv], env=environment, capture_output=True
    )
    status, kilobytes = map(int, result.stdout.split()[-2:])
    assert status == job.status, (job.argv, result.stderr)
    return kilobytes / 1024


def row(work, figure, target=None, unit="x", detail=""):
    verdict = "" if target is None else f"at most {target}{unit}: {'met' if figure <= target else 'MISSED'}"
    print(f"{work:<62} {figure:7.2f}{unit:<3} {verdict:<24} {detail}", flush=True)
