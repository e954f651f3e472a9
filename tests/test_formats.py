"""Files of format 1, written out here, which every later release must still open."""

import hashlib
import json
import shutil

from tests.support import standin

ID = "0123456789abcdef0123456789abcdef"


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps({"format": 1, **content}))


def test_a_stored_release_and_the_record_that_names_it_still_open(shim, home, tmp_path):
    source, image = standin.build("4.19"), standin.image_of("4.19.3")
    folder = home / "data/releases/v1" / f"4.19.3_{hashlib.sha256(source.read_bytes()).hexdigest()}"
    release = {"host": standin.NATIVE.split("/"), "payload": "amd64", "flavour": "standard", "image": image}
    release |= {"origin": "mirror", "pulled_as": [], "size": source.stat().st_size, "modified": 0}
    write(folder / "release.json", release)
    installer = shutil.copy(source, folder / "openshift-install")
    assert "4.19.3" in shim("+4.19.3", "version").stdout

    record = {"directory": "/moved", "installer": str(installer), "identity": "0 0", "version": "4.19.3"}
    record |= {"image": image, "stored": True, "asked": "stable", "borrowed": [], "substituted": False}
    write(home / f"state/records/{ID}.json", record)
    write(home / f"state/records/{ID}.metadata.json", "{}")
    write(tmp_path / ".oi-shim-id", f"{ID}\n")
    write(tmp_path / ".openshift_install_state.json", "{}")
    assert "4.19.3" in shim("version").stdout
    assert f"{ID}.metadata.json" in shim("destroy", "cluster").stderr


def test_a_backup_still_opens(shim, home, tmp_path):
    folder = home / "data/backups/20261225T120000.000000-00000000"
    write(folder / ".backup.json", {"directory": str(tmp_path), "files": ["install-config.yaml"]})
    write(folder / "install-config.yaml", "apiVersion: v1\n")
    assert shim("config", "restore").returncode == 0
    assert (tmp_path / "install-config.yaml").read_text() == "apiVersion: v1\n"
