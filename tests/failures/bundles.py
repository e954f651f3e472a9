"""Archives laid out as installer-gather.sh and agent-gather lay them out."""

import io
import json
import tarfile

TOP = "log-bundle-20240102030405"
SERVER = "bootstrap/containers/machine-config-server-0a1b.log"
LAUNCHED = "I0102 03:04:05.000000       1 api.go:68] Launching server on :22623\n"
REQUESTED = 'I0102 03:09:05.000000       1 api.go:120] Pool "master" requested by address:"192.0.2.7:40000"\n'


def entry(phase, stage=None, error=None):
    fields = {"timestamp": "2024-01-02T03:04:05Z", "stage": stage, "phase": phase}
    if phase.endswith("end"):
        fields["result"] = "success" if error is None else "failure"
    return {name: value for name, value in (fields | {"errorMessage": error}).items() if value}


def stage(name, error=None):
    return [entry("stage start", name), entry("stage end", name, error)]


def attempt(*stages, error=None):
    """One run of a service, to its end."""
    return [
        entry("service start"),
        *(each for steps in stages for each in steps),
        entry("service end", None, error),
    ]


def records(service, entries):
    return {f"bootstrap/services/{service}.json": json.dumps(entries, indent=2)}


def journal(*messages):
    return "".join(f"Jan 02 03:04:05 bootstrap unit.sh[1234]: {message}\n" for message in messages)


def failing_pull(error):
    return records(
        "release-image", [entry("service start"), *stage("pull-release-image", f"Retrying...\n{error}") * 3]
    )


PULLED = records("release-image", attempt(stage("pull-release-image")))
TIMED_OUT = "Error: error while checking pod status: timed out waiting for the condition"
STILL_WAITING = PULLED | records("bootkube", attempt(stage("cb-bootstrap", TIMED_OUT), error=TIMED_OUT))


def archive(files, top=TOP, compression="gz", format=tarfile.GNU_FORMAT):
    """`files`: contents by name. A `TarInfo` is added as it is."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=f"w:{compression}", format=format) as tar:
        for name, content in files.items():
            if isinstance(content, tarfile.TarInfo):
                tar.addfile(content)
                continue
            data = content.encode() if isinstance(content, str) else content
            header = tarfile.TarInfo(f"{top}/{name}")
            header.size = len(data)
            tar.addfile(header, io.BytesIO(data))
    return buffer.getvalue()
