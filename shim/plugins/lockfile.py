"""What .terraform.lock.hcl adds to a requirement: one version, and the packages that may stand for it."""

import base64
import hashlib
import os
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from shim.plugins import addresses, contents, hcl, versions
from shim.plugins.requirements import Requirement
from shim.plugins.terraform import Terraform

NAME = ".terraform.lock.hcl"


def applied(required: tuple[Requirement, ...], root: Path, terraform: Terraform) -> tuple[Requirement, ...]:
    if not (terraform.since("0.14") and os.path.exists(root / NAME)):
        return required
    by_address = {requirement.address: requirement for requirement in required}
    for lock in hcl.read(root / NAME).blocks("provider", 1):
        address = addresses.parse(lock.labels[0], terraform.registry)
        if address and (requirement := by_address.get(address)):
            origin = f"{lock.place}, which `init -upgrade` sets aside"
            pin = versions.constraints(lock.text("version"), origin, flat=False)
            hashes = lock.body.get("hashes")
            checksums = tuple(map(str, hashes)) if isinstance(hashes, list) else ()
            by_address[address] = replace(
                requirement, constraints=requirement.constraints + pin, checksums=checksums
            )
    return tuple(by_address.values())


def checksums(package: Path) -> Iterator[str]:
    """Those of a zip or an unpacked directory: `zh:` is of the archive, `h1:` Go's hash of a listing."""
    if package.is_dir():
        files = (path for path in package.rglob("*") if path.is_file())
        digests = {str(path.relative_to(package)): _sha256(path) for path in files}
    else:
        yield f"zh:{_sha256(package)}"
        with zipfile.ZipFile(package) as archive:
            digests = {
                name: _sha256(zipfile.Path(archive, name)) for name in archive.namelist() if name[-1] != "/"
            }
    listing = "".join(f"{digests[name]}  {name}\n" for name in sorted(digests))
    yield "h1:" + base64.b64encode(hashlib.sha256(os.fsencode(listing)).digest()).decode()


def _sha256(path: Path | zipfile.Path) -> str:
    with path.open("rb") as file:
        return contents.sha256(file)
