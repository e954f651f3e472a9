"""Just enough of an image registry, on a loopback server, for the real `oc` to extract an installer from."""

import gzip
import hashlib
import json

from tests.support.mirror import tarball

_MANIFEST = "application/vnd.docker.distribution.manifest.v2+json"
_LIST = "application/vnd.docker.distribution.manifest.list.v2+json"
_PLACES = {
    "linux/amd64": [("installer", "usr/bin/openshift-install")],
    "darwin/arm64": [("installer-artifacts", "usr/share/openshift/mac_arm64/openshift-install")],
}


def push_release(server, version, binary, host="linux/amd64", components=None, tools=None, listed=False):
    """A release image with one unstamped installer. Gives its pull specs, by tag and by digest.

    `tools` maps a component to the files of its image. `listed` makes it a manifest list, as OKD's are.
    """
    places = components or _PLACES[host]
    content = _push(server, "content", [(path, binary.read_bytes()) for _, path in places])
    images = dict.fromkeys({"installer", "installer-artifacts", *(name for name, _ in places)}, content)
    for name, files in (tools or {}).items():
        images[name] = _push(server, name, files.items())
    references = {
        "kind": "ImageStream",
        "apiVersion": "image.openshift.io/v1",
        "metadata": {"name": version},
        "spec": {
            "tags": [{"name": name, "from": {"kind": "DockerImage", "name": images[name]}} for name in images]
        },
    }
    files = {
        "image-references": references,
        "release-metadata": {"kind": "cincinnati-metadata-v0", "version": version},
    }
    manifests = [(f"release-manifests/{name}", json.dumps(value).encode()) for name, value in files.items()]
    return f"{server.host}/ocp/release:{version}", _push(server, version, manifests, listed)


def _push(server, tag, files, listed=False):
    def put(kind, content, media_type, name=None):
        digest = f"sha256:{hashlib.sha256(content).hexdigest()}"
        path = f"/v2/ocp/release/{kind}/{name or digest}"
        (server.root / path[1:]).parent.mkdir(parents=True, exist_ok=True)
        (server.root / path[1:]).write_bytes(content)
        server.headers[path] = {"Content-Type": media_type, "Docker-Content-Digest": digest}
        return {"mediaType": media_type, "size": len(content), "digest": digest}

    layer = tarball(*files, level=0)
    layers = {"type": "layers", "diff_ids": [f"sha256:{hashlib.sha256(gzip.decompress(layer)).hexdigest()}"]}
    platform = {"architecture": "amd64", "os": "linux"}
    config = platform | {"config": {}, "rootfs": layers}
    manifest = {
        "schemaVersion": 2,
        "mediaType": _MANIFEST,
        "config": put("blobs", json.dumps(config).encode(), "application/vnd.docker.container.image.v1+json"),
        "layers": [put("blobs", layer, "application/vnd.docker.image.rootfs.diff.tar.gzip")],
    }
    if listed:
        only = put("manifests", json.dumps(manifest).encode(), _MANIFEST) | {"platform": platform}
        manifest = {"schemaVersion": 2, "mediaType": _LIST, "manifests": [only]}
    text = json.dumps(manifest).encode()
    put("manifests", text, manifest["mediaType"], tag)
    return f"{server.host}/ocp/release@{put('manifests', text, manifest['mediaType'])['digest']}"
