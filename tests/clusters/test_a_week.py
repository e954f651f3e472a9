"""Three clusters from one template on two releases, and none left behind."""

import json
import shutil

from tests.support import runs, standin
from tests.support.mirror import Mirror


def test_three_clusters_are_removed_by_their_own_releases(
    shim, listed, kept, destroyed, tmp_path, monkeypatch
):
    template = runs.assets(tmp_path / "template") / "install-config.yaml"
    original = template.read_bytes()

    def create(name, version):
        return (f"+{version}", "create", "cluster", "--shim-template", template, "--shim-name", name)

    with Mirror(tmp_path / "mirror") as mirror:
        for version in ("4.19.1", "4.19.2"):
            mirror.add(version, standin.build("4.19", version=version))
        (tmp_path / "mirror/bin/openshift-install").symlink_to(standin.build("4.19", version="4.19.9"))
        for name, value in mirror.env.items():
            monkeypatch.setenv(name, value)

        assert shim(*create("whole", "4.19.1"), "--dir", "whole").returncode == 0
        assert shim(*create("deleted", "4.19.2"), "--dir", "deleted").returncode == 0
        shutil.rmtree(tmp_path / "deleted")
        with runs.paused(tmp_path / "killed", "provisioned", *create("killed", "4.19.1")) as (_, installer):
            runs.until(lambda: "killed" in kept())
        runs.until(lambda: not runs.is_alive(installer))

        rows = listed()
        assert {
            name: (row["version"], row["state"], row["directory_gone"]) for name, row in rows.items()
        } == {
            "whole": ("4.19.1", "installed", False),
            "deleted": ("4.19.2", "installed", True),
            "killed": ("4.19.1", "interrupted", False),
        }
        assert shim("releases", "remove", "4.19.2", "--shim-force").returncode == 0
        for name in rows:
            result = shim("clusters", "destroy", name, "--yes")
            assert result.returncode == 0 and "warning" not in result.stderr, result.stderr

    assert destroyed() == [(row["version"], row["infra_id"]) for row in rows.values()]
    assert listed() == {} and kept() == [] and template.read_bytes() == original
    shim("releases", "prune")
    assert json.loads(shim("releases", "list", "--json").stdout)["releases"] == []
