"""A directory's sha256sum.txt: what the directory holds, and whether to believe it."""

import hashlib
import re
from dataclasses import dataclass, replace

from shim.base import console
from shim.base.errors import ShimError
from shim.base.settings import Settings
from shim.base.versions import Version
from shim.releases import signatures, transport
from shim.releases.addresses import Address
from shim.releases.builds import Build
from shim.releases.offers import Archive

NAME = "sha256sum.txt"


@dataclass(frozen=True)
class Sums:
    """Sums that were signed by a trusted key, or that the user accepts unsigned."""

    directory: Address
    origin: str
    entries: dict[str, str]
    papers: dict[str, bytes]
    keys: dict[str, bytes]
    level: str = ""  # The subdirectory that the entries are in, with its slash.

    def below(self, level: str) -> "Sums | None":
        """A subdirectory's sums, which these vouch for."""
        path = f"{level}/{NAME}"
        if path not in self.entries or (text := transport.read(self.directory / path)) is None:
            return None
        if hashlib.sha256(text).hexdigest() != self.entries[path]:
            raise ShimError(
                f"{self.directory / path} does not match its sum in the directory above.\n"
                "The server's copy is damaged or has been tampered with: try again later, or use another."
            )
        entries = _parse(text, self.directory / path)
        return replace(self, entries=entries, papers=self.papers | {path: text}, level=f"{level}/")

    def archive(self, version: Version, build: Build, native: str | None) -> Archive | None:
        """The archive of that build. `native` is the architecture that a plain `linux` means here."""
        for name in _archive_names(version, build, native):
            if name in self.entries:
                path = self.level + name
                address, sha256 = self.directory / path, self.entries[name]
                return Archive(version, build, self.origin, address, sha256, path, self.papers, self.keys)
        return None


def read(directory: Address, origin: str, signature_name: str | None, settings: Settings) -> Sums | None:
    """None if the directory has no sums. Raises if they cannot be trusted."""
    if (text := transport.read(directory / NAME)) is None:
        return None
    if transport.is_web_page(text):
        raise _not_sums(directory / NAME, "a web page")
    papers: dict[str, bytes] = {}
    keys: dict[str, bytes] = {}
    try:
        signature = transport.read(directory / signature_name) if signature_name else None
        if signature_name is None or signature is None or transport.is_web_page(signature):
            raise signatures.Unchecked("there is none.\nUse a source that has one")
        papers[signature_name] = signature
        signed = signatures.verify(signature, text, directory / signature_name, settings)
        text, keys = signed.text, signed.keys
    except signatures.Unchecked as reason:
        if origin not in settings.allow_unsigned:
            raise ShimError(
                f"cannot check the signature on {directory / NAME}: {reason},\n"
                f"or rely on the sums alone with --shim-allow-unsigned {origin}."
            ) from None
        console.note(f"relying on {directory / NAME} without a checked signature, as allow-unsigned permits")
    return Sums(directory, origin, _parse(text, directory / NAME), papers | {NAME: text}, keys)


def _parse(text: bytes, where: Address) -> dict[str, str]:
    lines = re.findall(r"(?m)^([0-9a-fA-F]{64}) [ *](?:\./)?(\S+)\r?$", text.decode(errors="replace"))
    if not lines:
        raise _not_sums(where, "empty or damaged")
    return {name: digest.lower() for digest, name in lines}


def _not_sums(where: Address, what: str) -> ShimError:
    return ShimError(
        f"{where} is not a list of sums: it is {what}.\n"
        f"A proxy or a login page may be in the way. Check the {where.setting} setting."
    )


def _archive_names(version: Version, build: Build, native: str | None) -> list[str]:
    system, arch = build.host
    if build.flavour != "standard":
        rhel = "rhel9" if build.flavour == "fips" else "rhel8"
        return [f"openshift-install-{rhel}-{arch}.tar.gz"] if system == "linux" else []
    if system == "darwin":
        hosts = ["mac-arm64" if arch == "arm64" else "mac"]
    else:
        hosts = ["linux", f"linux-{arch}"] if arch == native else [f"linux-{arch}"]
    return [f"openshift-install-{host}{tail}.tar.gz" for tail in (f"-{version}", "") for host in hosts]
