"""Where the shim keeps its files. Asking creates nothing."""

import os
from pathlib import Path


class Directories:
    """The user's platform directories, or the parts of one directory named by OI_SHIM_HOME."""

    def __init__(self, home: str | None) -> None:
        self._home = Path(os.path.abspath(os.path.expanduser(home))) if home else None

    @property
    def config(self) -> Path:
        return self._home or self._of("config")

    @property
    def cache(self) -> Path:
        return self._of("cache")

    @property
    def data(self) -> Path:
        return self._of("data")

    @property
    def state(self) -> Path:
        return self._of("state")

    @property
    def log(self) -> Path:
        return self._of("log")

    @property
    def all(self) -> tuple[Path, ...]:
        return (self.config, self.cache, self.data, self.state, self.log)

    def _of(self, kind: str) -> Path:
        if self._home:
            return self._home / kind
        import platformdirs

        path = Path(getattr(platformdirs.PlatformDirs("oi-shim"), f"user_{kind}_dir"))
        # With no home directory `~` stays as it is, which would name the working directory.
        return path if path.is_absolute() else Path("/nonexistent", *path.parts[1:])
