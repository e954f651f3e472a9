import os

import pytest

from shim import settings
from shim.assets.config.document import load
from shim.assets.config.review import Target, review
from shim.assets.config.staging import staged


@pytest.fixture
def assets(tmp_path):
    (tmp_path / "assets").mkdir()
    return tmp_path / "assets"


@pytest.fixture
def config(assets):
    """Where the config goes. It is not written yet."""
    return assets / "install-config.yaml"


@pytest.fixture
def chosen():
    """The settings as they are now, with any given as keywords."""
    return lambda **values: settings.load({}, os.environ)._replace(**values)


@pytest.fixture
def reviewed(config, chosen):
    """Review the asset directory, first writing the config if one is given."""

    def reviewed(content=None, version=(4, 14, 3), payload=None, command="create cluster", **values):
        if content is not None:
            config.write_bytes(content.encode() if isinstance(content, str) else content)
        return review(config.parent, load(config.parent), Target(version, payload, command), chosen(**values))

    return reviewed


@pytest.fixture
def mended(reviewed, config, chosen):
    """What the installer would be handed."""

    def mended(content, **options):
        with staged(reviewed(content, **options), chosen(no_backups=True)):
            handed = config.read_bytes()
        return handed.decode() if isinstance(content, str) else handed

    return mended
