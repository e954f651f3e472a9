"""Generated, signed release sources on loopback: the mirror, OKD's releases and the release controller.

    with Mirror(tmp_path / "mirror") as mirror:
        mirror.add("4.14.1")                        # A light stand-in; or pass a binary of your own.
        mirror.add("4.14.3", standin.build(faults={"aws": "foreign"}))
        mirror.channel("stable-4.14", "4.14.1")
        shim("+stable-4.14", "version", env=mirror.env)
        assert mirror.downloads == ["4.14.1"]

`env` points every source at this server and trusts its key. `stop()` takes the server away.
"""

import functools
import hashlib
import io
import json
import os
import re
import shutil
import tarfile
from pathlib import Path

from tests.support import signing, standin, tools
from tests.support.server import Server

_ARCHES = {"amd64": "x86_64", "arm64": "aarch64"}
_MEMBERS = {"fips": "openshift-install-fips", "baremetal": "openshift-baremetal-install"}


class Mirror(Server):
    def __init__(self, directory, tls=False):
        directory = Path(directory)
        (directory / "www").mkdir(parents=True)
        super().__init__(directory / "www", tls=tls and directory)
        self.top = self.root / "mirror"
        self.key = signing.key()
        self.key_file = directory / "trusted.asc"
        self.key_file.write_bytes(self.key.armoured)
        (directory / "bin").mkdir()
        (directory / "bin" / "gpgv").symlink_to(tools.tool("gnupg", "gpgv"))
        self.env = {
            "OI_SHIM_OFFLINE": "0",
            "OI_SHIM_MIRROR": f"{self.url}/mirror",
            "OI_SHIM_RELEASE_CONTROLLER": f"{self.url}/controller",
            "OI_SHIM_OKD_DOWNLOADS": f"{self.url}/okd",
            "OI_SHIM_OKD_INDEX": f"{self.url}/okd.json",
            "OI_SHIM_KEYS_URL": f"{self.url}/published-keys",
            "OI_SHIM_TRUSTED_KEYS": str(self.key_file),
            "PATH": f"{directory / 'bin'}{os.pathsep}{os.environ['PATH']}",
        } | ({"SSL_CERT_FILE": str(self.certificate)} if tls else {})

    @property
    def downloads(self):
        """The version of each archive asked for so far, in order."""
        return [re.search(r"/(\d+\.\d+\.[^/]+)/", request.path)[1] for request in self.asked(".tar.gz")]

    def directory(self, name, payload="amd64"):
        shelf = "ocp-dev-preview" if re.search(r"-ec\.|-0\.", name) else "ocp"
        return self.top / _ARCHES.get(payload, payload) / "clients" / shelf / name

    def add(
        self, version, binary=None, *, host=standin.NATIVE, payload="amd64", flavour="standard", image=None
    ):
        """Publish one build, and give its archive's path. `image` is what release.txt says."""
        top = self.directory(version, payload)
        native = host.split("/")[1] if payload == "multi" else payload
        directory = top / native if payload == "multi" else top
        archive = _publish(directory, version, binary, host, payload, native, flavour, image)
        self.seal(top)
        return archive

    def add_tool(self, version, stem, program, payload="amd64"):
        """Publish a client tool beside the installers, in an archive such as `openshift-client-linux`."""
        top = self.directory(version, payload)
        archive = publish_tool(top / "amd64" if payload == "multi" else top, version, stem, program)
        self.seal(top)
        return archive

    def channel(self, name, version, payload="amd64"):
        target = self.directory(name, payload)
        shutil.rmtree(target, ignore_errors=True)
        shutil.copytree(self.directory(version, payload), target)

    def seal(self, directory, key=None, style="inline", name="sha256sum.txt.gpg"):
        """Sum and sign a release's directory again, as it now is. `style=None` leaves it unsigned."""
        for lower in filter(Path.is_dir, directory.iterdir()):
            _write_sums(lower)
        text = _write_sums(directory)
        (directory / name).unlink(missing_ok=True)
        if style:
            (directory / name).write_bytes((key or self.key).sign(text, style))

    def add_okd(self, version, binary=None, *, key=None, oc=None):
        directory = self.root / "okd" / version
        archive = _publish(directory, version, binary)
        if oc:
            publish_tool(directory, version, "openshift-client-linux", oc)
        self.seal(directory, key, "armoured", "sha256sum.txt.asc")
        tags = [{"tag_name": each.name} for each in directory.parent.iterdir()]
        (self.root / "okd.json").write_text(json.dumps(tags))
        return archive

    def add_nightly(self, version, binary=None, *, phase="Accepted", pull_spec=None, oc=None):
        """List a nightly or CI build at the release controller, with its artifacts already extracted."""
        directory = self.root / "artifacts" / version
        archive = _publish(directory, version, binary)
        if oc:
            publish_tool(directory, version, "openshift-client-linux", oc)
        _write_sums(directory)
        stream = re.sub(r"-\d{4}-\d\d-\d\d-\d{6}$", "", version)
        listing = self.root / "controller/api/v1/releasestream" / stream / "tags"
        listing.parent.mkdir(parents=True, exist_ok=True)
        tags = json.loads(listing.read_text())["tags"] if listing.exists() else []
        pull_spec = pull_spec or f"{self.host}/ocp/release:{version}"
        url = f"{self.url}/artifacts/{version}"
        tags.append({"name": version, "phase": phase, "pullSpec": pull_spec, "downloadURL": url})
        tags.sort(key=lambda tag: tag["name"], reverse=True)
        listing.write_text(json.dumps({"name": stream, "tags": tags}))
        return archive


def light(version, host=standin.NATIVE, **options):
    return standin.build(version=version, platform=host, light=True, **options)


def tarball(*members, level=1):
    """A .tar.gz of (name, bytes) pairs and bare `TarInfo`s."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz", compresslevel=level) as archive:
        for member in members:
            if isinstance(member, tarfile.TarInfo):
                archive.addfile(member)
            else:
                info = tarfile.TarInfo(member[0])
                info.size, info.mode = len(member[1]), 0o755
                archive.addfile(info, io.BytesIO(member[1]))
    return buffer.getvalue()


def publish_tool(directory, version, stem, program):
    """An archive as the publishers make it: kubectl is a hard link, and oc-mirror's name has no version."""
    name = f"{stem}-{version}.tar.gz"
    if stem.startswith("openshift-client"):
        link = tarfile.TarInfo("kubectl")
        link.type, link.linkname = tarfile.LNKTYPE, "oc"
        members = [("README.md", b"# Clients\n"), ("oc", program), link]
    elif stem.startswith("ccoctl"):
        members = [("README.md", b"# ccoctl\n"), ("ccoctl", program)]
    else:
        name, members = f"{stem}.tar.gz", [("oc-mirror", program)]
    directory.mkdir(parents=True, exist_ok=True)
    (directory / name).write_bytes(tarball(*members))
    return directory / name


@functools.lru_cache(maxsize=12)
def _packed(binary, member):
    # Stored, not deflated: most of a stand-in is zips already, and tests pack a great many.
    return tarball(("README.md", b"# OpenShift Install\n"), (member, binary.read_bytes()), level=0)


def _publish(
    directory,
    version,
    binary,
    host=standin.NATIVE,
    payload="amd64",
    native="amd64",
    flavour="standard",
    image=None,
):
    system, arch = host.split("/")
    if flavour != "standard":
        name = f"openshift-install-{'rhel9' if flavour == 'fips' else 'rhel8'}-{arch}.tar.gz"
    else:
        plain = "amd64" if system == "darwin" else native
        label = system.replace("darwin", "mac") + ("" if arch == plain else f"-{arch}")
        name = f"openshift-install-{label}-{version}.tar.gz"
    image = image or standin.image_of(version, payload)
    binary = binary or light(version, host, image=image)
    directory.mkdir(parents=True, exist_ok=True)
    (directory / name).write_bytes(_packed(Path(binary), _MEMBERS.get(flavour, "openshift-install")))
    (directory / "release.txt").write_text(
        f"Client tools for OpenShift\n\n---\n\nName:      {version}\nDigest:    {image.partition('@')[2]}\n\n"
        f"Pull From: {image}\n"
    )
    return directory / name


def _write_sums(directory):
    files = [path for path in directory.iterdir() if path.is_file() and "sha256sum" not in path.name]
    text = "".join(
        f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.relative_to(directory)}\n"
        for path in sorted([*files, *directory.glob("*/sha256sum.txt")])
    ).encode()
    (directory / "sha256sum.txt").write_bytes(text)
    return text
