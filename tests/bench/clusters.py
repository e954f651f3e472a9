"""The cost of listing ten times as many clusters."""

from tests.bench.measure import Job, medians, row
from tests.support import records

_LOG = 'time="2026-01-01T00:00:00Z" level=debug msg="Still waiting for the cluster to initialize"\n' * 1000


def run(shim, scratch):
    def home_with(count):
        """Half of them still have their directories."""
        home = {"OI_SHIM_HOME": str(scratch / f"clusters-{count}")}
        for number in range(count):
            name, directory = f"dev{number}", scratch / f"clusters-{count}/assets/{number}"
            made = records.write(directory, name, f"{name}-x7k2p", home)
            if number % 2:
                records.furnish(made, _LOG, home)
        return home

    few, many = home_with(100), home_with(1000)
    for work, switches in (("clusters list", []), ("clusters list --json", ["--json"])):
        command = [shim, "clusters", "list", *switches]
        small, large = medians(5, Job(command, few), Job(command, many))
        row(
            f"{work}, 1,000 records against 100",
            large / small,
            10,
            detail=f"{small:.3f} s, then {large:.3f} s",
        )
