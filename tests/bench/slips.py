"""The cost of checking ten times the hosts of an agent-based install, each with a static network."""

import yaml

from tests.bench.measure import Job, medians, row
from tests.support import slips

_NETWORKING = {
    "machineNetwork": [{"cidr": "10.1.0.0/16"}],
    "clusterNetwork": [{"cidr": "10.128.0.0/11", "hostPrefix": 23}],
}


def run(shim, scratch):
    def hosts(workers):
        changes = []
        for number in range(3 + workers):
            network = slips.static(f"10.1.{number // 200}.{20 + number % 200}", "10.1.0.1", 16)
            changes.append({"role": "master" if number < 3 else "worker", "networkConfig": network})
        configs = {
            "install-config.yaml": slips.install(workers=workers, networking=_NETWORKING),
            "agent-config.yaml": slips.agent(*changes, rendezvous="10.1.0.20"),
        }
        (directory := scratch / f"agent-{workers}").mkdir()
        for name, config in configs.items():
            (directory / name).write_text(yaml.safe_dump(config))
        return Job([shim, "config", "check", "--json", "--dir", directory])

    none, small, large = medians(5, hosts(0), hosts(200), hosts(2000))
    detail = f"{small - none:.3f} s, then {large - none:.3f} s"
    row("2,000 agent hosts against 200", (large - none) / (small - none), detail=detail)
