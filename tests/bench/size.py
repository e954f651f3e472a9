"""An installer and an archive as large as the real ones."""

import shutil
import subprocess

from tests.bench.measure import Job, medians, peak_megabytes, row
from tests.support import runs, standin, tools
from tests.support.mirror import Mirror

# Megabytes before zipping, which about halves them.
PARTS_OF_700 = {
    "aws": 300,
    "google": 200,
    "ironic": 150,
    "cluster-api-provider-aws": 130,
    "kube-apiserver": 110,
}
PARTS_OF_400_PACKED = {"aws": 300, "google": 270}


def large_installer(sizes):
    """Shaped like a real one: 200 MB of its own, Terraform, and zips of real programs' bytes."""
    folder, program = tools.TOOLS / "bench", standin.real_provider().read_bytes()
    folder.mkdir(exist_ok=True)

    def filled(name, megabytes):
        if not (path := folder / f"{name}-{megabytes}").exists():
            path.write_bytes((program * (megabytes * 10**6 // len(program) + 1))[: megabytes * 10**6])
        return path

    parts = {name: filled(name, size) for name, size in sizes.items()} | {
        "terraform": tools.tool("terraform-1.3", "terraform")
    }
    return standin.build("4.16", version="4.15.3", faults=parts, light=True, ballast=filled("ballast", 200))


def run(python, shim, scratch, home):
    installer, small = large_installer(PARTS_OF_700), standin.build("4.16", version="4.15.3", light=True)
    megabytes = installer.stat().st_size / 1e6

    def forget_inspections():
        shutil.rmtree(home / "cache", ignore_errors=True)

    def doctor(path, *arguments):
        return Job(
            [shim, "doctor", "--json", "--shim-installer", path, *arguments], before=forget_inspections
        )

    kinds = {
        "none": "first inspection",
        "aws": "  and the needed provider (300 MB) inflated",
        "": "  and every part inflated",
    }
    for cloud, work in kinds.items():
        arguments = ("--platform", cloud) if cloud else ()
        summed, large, startup = medians(
            5,
            Job(["sha256sum", installer]),
            doctor(installer, *arguments),
            doctor(small, "--platform", "none"),
        )
        detail = f"{large - startup:.2f} s against sha256sum's {summed:.2f} s on {megabytes:.0f} MB"
        row(work, (large - startup) / summed, 0.25 if cloud == "none" else None, detail=detail)

    again = Job([shim, "doctor", "--shim-installer", installer, "--dir", runs.assets(scratch / "examined")])
    start, repeat = medians(20, Job([python, "-c", "pass"]), again)
    row("doctor, repeated", repeat / start, 20, detail=f"{repeat * 1e3:.0f} ms against {start * 1e3:.1f} ms")

    def fresh():
        for folder in (home, scratch / "assets", scratch / "out"):
            shutil.rmtree(folder, ignore_errors=True)
        runs.assets(scratch / "assets")
        (scratch / "out").mkdir()

    faulty = standin.build(faults={"aws": "foreign"}, light=True)
    commands = [
        doctor(installer).argv,
        [shim, "--shim-installer", installer, "create", "manifests", "--dir", scratch / "assets"],
        [
            shim,
            "--shim-installer",
            faulty,
            "--shim-fallback",
            installer,
            "create",
            "cluster",
            "--dir",
            scratch / "assets",
        ],
        [shim, "releases", "import", installer],
    ]
    with Mirror(scratch / "mirror") as mirror:
        archive, packed = mirror.add("4.15.3", small), large_installer(PARTS_OF_400_PACKED)
        subprocess.run(["tar", "-C", packed.parent, "-I", "gzip -1", "-cf", archive, packed.name], check=True)
        mirror.seal(archive.parent)
        fetch = Job([shim, "releases", "install", "4.15.3"], mirror.env, fresh)
        peak = max(map(peak_megabytes, [fetch, *(Job(argv, before=fresh) for argv in commands)]))
        row("peak memory: doctor, a first run, borrowing, import, fetch", peak, 100, " MB")

        url = f"{mirror.url}/{archive.relative_to(mirror.root)}"
        by_hand = 'cd "$0" && curl -sSfo a.tar.gz "$1" && sha256sum a.tar.gz && tar xzf a.tar.gz'
        theirs, ours = medians(3, Job(["sh", "-c", by_hand, scratch / "out", url], before=fresh), fetch)
        work = f"fetch, verify and unpack {archive.stat().st_size / 1e6:.0f} MB over loopback"
        row(work, ours / theirs, 1, detail=f"{ours:.1f} s against {theirs:.1f} s for curl, sha256sum and tar")
    fresh()
