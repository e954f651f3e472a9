import os

import pytest

from tests.support import standin, tools


@pytest.fixture(params=["bash", "zsh", "fish"])
def name(request):
    return request.param


@pytest.fixture
def installer():
    """Unstamped, since stamping would break the signature that Apple silicon insists on."""
    return standin.build("4.19", version=None, light=True)


@pytest.fixture
def path(installer, monkeypatch):
    """A PATH with the shim and an installer on it."""
    monkeypatch.setenv("PATH", os.pathsep.join([str(tools.SHIM.parent), str(installer.parent), os.defpath]))


@pytest.fixture
def stored(shim, installer):
    for version in ("4.18.3", "4.19.0-rc.2"):
        assert shim("releases", "import", installer, "--as", version).returncode == 0
