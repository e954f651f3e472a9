"""The cost of ten times the input, start-up aside."""

from tests.bench.measure import Job, medians, row, seconds
from tests.support import runs, standin

_HOST = """      - name: worker-{0}
        role: worker
        bmc: {{address: "ipmi://192.0.2.1:{0}", username: admin, password: password}}
        hardwareProfile: default
"""
_RECORD = 'time="2024-05-01T10:00:00Z" level=debug msg="aws_vpc.new: Still creating... [10s elapsed]"\n'


def run(shim, scratch):
    def hosts(count):
        sample = (runs.SAMPLES / "baremetal-default.yaml").read_text()
        path = scratch / f"{count}.yaml"
        path.write_text(
            sample.replace("pullSecret:", "".join(map(_HOST.format, range(count))) + "pullSecret:")
        )
        return Job([shim, "config", "check", "--json", path])

    def log(megabytes):
        path = scratch / f"{megabytes}.log"
        ending = (runs.SAMPLES / "darwin-provider-failure.log").read_text()
        path.write_text(_RECORD * (megabytes * 10**6 // len(_RECORD)) + ending)
        return Job([shim, "doctor", "--json", "--log", path], status=1)

    def releases(count):
        home = {"OI_SHIM_HOME": scratch / f"store-{count}"}
        seconds(Job([shim, "releases", "import", standin.build("4.19")], home))
        (first,) = home["OI_SHIM_HOME"].glob("data/releases/*/4.19.3_*")
        for patch in range(count):
            (copy := first.with_name(first.name.replace("4.19.3", f"4.18.{patch}"))).mkdir()
            for file in first.iterdir():
                (copy / file.name).hardlink_to(file)
        return Job([shim, "releases", "list", "--json"], home)

    for work, job, size in (
        ("hosts", hosts, 500),
        ("MB of log", log, 30),
        ("stored releases", releases, 300),
    ):
        none, small, large = medians(7, job(0), job(size), job(10 * size))
        detail = f"{small - none:.3f} s, then {large - none:.3f} s"
        row(f"{10 * size:,} {work} against {size}", (large - none) / (small - none), detail=detail)
