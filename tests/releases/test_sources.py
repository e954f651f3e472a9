import shutil

import pytest

from shim.base.errors import NotFound, ShimError
from shim.releases.sources import nightly
from tests.support import signing
from tests.support.server import answer

STREAM = "4.19.0-0.nightly"
OLD, NEW = f"{STREAM}-2025-01-02-030405", f"{STREAM}-2025-02-02-030405"
NIGHTLY = {"allow_unsigned": "nightly"}


@pytest.mark.parametrize("version", ["4.15.0-0.okd-2024-03-10-010116", "4.19.0-okd-scos.ec.3"])
def test_okd_is_fetched_with_its_key_trusted(mirror, obtain, version):
    mirror.add_okd(version)
    assert obtain(version).origin == "okd"


def test_okd_without_its_key_needs_consent(mirror, obtain):
    mirror.add_okd("4.18.0-okd-scos.10", key=signing.key("stranger"))
    with pytest.raises(ShimError, match="--shim-allow-unsigned okd"):
        obtain("4.18.0-okd-scos.10")
    assert obtain("4.18.0-okd-scos.10", options={"allow_unsigned": "okd"})


def test_a_stream_means_its_newest_accepted_build_and_needs_consent(mirror, obtain):
    mirror.add_nightly(OLD)
    mirror.add_nightly(NEW, phase="Rejected")
    with pytest.raises(ShimError, match="--shim-allow-unsigned nightly"):
        obtain(STREAM)
    assert obtain(STREAM, options=NIGHTLY).version.text == OLD
    assert obtain(NEW, options=NIGHTLY).origin == "nightly"


def test_each_architecture_has_its_own_controller_and_stream(mirror, obtain):
    with pytest.raises(NotFound):
        obtain(STREAM, payload="arm64", options={"release_controller": f"{mirror.url}/{{arch}}"})
    assert [each.path for each in mirror.requests] == [f"/arm64/api/v1/releasestream/{STREAM}-arm64/tags"]


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (b'{"tags": null}', "old builds are pruned"),
        (b'{"tags": [1, {}]}', "pruned"),
        (b"<html>", "list of releases"),
        (b"[]", "list of releases"),
    ],
)
def test_an_empty_or_odd_answer_from_the_controller_is_explained(mirror, obtain, body, words):
    mirror.on("/tags", answer(200, body))
    with pytest.raises(ShimError, match=words):
        obtain(OLD, options=NIGHTLY)


@pytest.fixture
def unextracted(mirror, tmp_path):
    """A nightly's directory on the artifacts server, and where its files are meanwhile."""
    directory = mirror.add_nightly(OLD).parent
    aside = directory.rename(tmp_path / "aside")
    directory.mkdir()
    return directory, aside


def test_the_artifacts_server_is_prompted_and_waited_for(mirror, obtain, unextracted):
    directory, aside = unextracted

    def extract(handler):
        shutil.copytree(aside, directory, dirs_exist_ok=True)
        answer(200, b"<html>Extracting tools</html>")(handler)

    mirror.on(f"{OLD}/", extract)
    assert obtain(OLD, options=NIGHTLY).version.text == OLD


def test_an_extraction_that_fails_or_never_ends_is_reported(obtain, unextracted, monkeypatch):
    monkeypatch.setattr(nightly, "PATIENCE_SECONDS", -1)
    with pytest.raises(ShimError, match="has still not extracted"):
        obtain(OLD, options=NIGHTLY)
    (unextracted[0] / "FAILED.md").write_text("Unable to get release tools")
    with pytest.raises(ShimError, match=r"Unable to get release tools\n.*releases install"):
        obtain(OLD, options=NIGHTLY)
