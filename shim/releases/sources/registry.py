"""Extracting an installer from a release image, with `oc`."""

import json
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from plumbum import local

from shim.base import atomic, console, programs, secrets, versions
from shim.base.errors import Interrupted, NotFound, ShimError
from shim.base.settings import Settings
from shim.base.versions import Version
from shim.releases.builds import COMMANDS, Build
from shim.releases.transport import Offline

_PATIENCE_SECONDS = 3600


def identify(pull_spec: str, work: Path, settings: Settings) -> tuple[Version | None, str | None]:
    """The image's version and payload architecture, which installers before 4.17 do not both record."""
    said = _oc(["info", "--output=json"], pull_spec, work, settings)
    try:
        info = json.loads(said)
        metadata = info.get("metadata") or {}
        payload = (metadata.get("metadata") or {}).get("release.openshift.io/architecture")
        payload = payload or info["config"]["architecture"]
        name = metadata.get("version") or info["references"]["metadata"]["name"]
    except (ValueError, KeyError, TypeError, AttributeError):
        raise ShimError(f"oc did not describe {pull_spec} as a release. Check the pull spec.") from None
    return versions.parse(str(name)), payload if payload in versions.PAYLOADS else None


def extract(pull_spec: str, build: Build, work: Path, settings: Settings) -> Path:
    command, (system, arch) = COMMANDS[build.flavour], build.host
    target = work / "extracted"
    arguments = [f"--command={command}", f"--command-os={system.replace('darwin', 'mac')}/{arch}"]
    if build.payload == "multi" and system == "linux":
        arguments.append(f"--filter-by-os=linux/{arch}")
    console.note(f"extracting {command} for {build.host} from {pull_spec} (several hundred MB)")
    _oc(["extract", *arguments, f"--to={target}"], pull_spec, work, settings)
    if not (target / command).is_file():  # oc says nothing when an optional build is absent.
        raise NotFound(
            f"{pull_spec} has no {command} for {build.host}. Use another host, or a later release."
        )
    return target / command


@contextmanager
def _unwinding() -> Iterator[None]:
    """Dying of a signal on the spot would leave oc running, and the pull secret on disk."""

    def unwind(number: int, _: object) -> None:
        raise Interrupted(number)

    fatal = [each for each in (signal.SIGTERM, signal.SIGHUP) if signal.getsignal(each) is signal.SIG_DFL]
    for number in fatal:
        signal.signal(number, unwind)
    try:
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)


@_unwinding()
def _oc(arguments: list[str], pull_spec: str, work: Path, settings: Settings) -> bytes:
    if settings.offline:
        raise Offline(f"the shim is offline, so it cannot pull {pull_spec}")
    if (oc := programs.find("oc")) is None:
        raise NotFound(
            f"{pull_spec} can only be read with oc, which is not on PATH. Install the OpenShift client."
        )
    credentials = work / "pull-secret.json"
    secret = secrets.find(secrets.PULL_SECRET)
    try:
        if secret:
            atomic.write(credentials, _checked(secret))
            arguments = [*arguments, f"--registry-config={credentials}"]
        with local[oc].popen(  # type: ignore[attr-defined]
            ["adm", "release", *arguments, "--", pull_spec], stdin=subprocess.DEVNULL
        ) as process:
            try:
                output, complaint = process.communicate(timeout=_PATIENCE_SECONDS)
            finally:
                process.kill()
    except subprocess.TimeoutExpired:
        raise ShimError(
            f"oc took more than an hour over {pull_spec}. Check the network, and try again."
        ) from None
    finally:
        credentials.unlink(missing_ok=True)
    if process.returncode:
        said = "\n".join(complaint.decode(errors="replace").strip().splitlines()[-5:])[-1500:]
        raise ShimError(
            f"oc could not read {pull_spec}:\n{said}\n"
            "Check the pull spec. If the registry needs a login, run `oi-shim secret set pull-secret`."
        )
    return bytes(output)


def _checked(secret: str) -> bytes:
    """oc's complaint about a malformed one could quote it."""
    try:
        if isinstance(json.loads(secret)["auths"], dict):
            return secret.encode(errors="surrogateescape")
    except (ValueError, KeyError, TypeError, RecursionError):
        pass
    raise ShimError(
        f'the pull secret in {secrets.origin(secrets.PULL_SECRET)} is not JSON with an "auths" object.\n'
        "Store it again with `oi-shim secret set pull-secret`."
    )
