"""OKD's releases on GitHub."""

from shim.base import versions
from shim.base.settings import Settings
from shim.base.versions import Version
from shim.releases import addresses, sums
from shim.releases.builds import Build
from shim.releases.offers import Archive
from shim.releases.sources import records

DOWNLOADS = "https://github.com/okd-project/okd/releases/download"
INDEX = "https://api.github.com/repos/okd-project/okd/releases"

_PAGE = 100  # The most that GitHub gives at once.
_MOST_PAGES = 20


class Okd:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._downloads = addresses.base(settings.okd_downloads or DOWNLOADS, "okd-downloads", settings)

    def __str__(self) -> str:
        return str(self._downloads)

    def versions(self) -> list[Version]:
        index = addresses.base(self._settings.okd_index or INDEX, "okd-index", self._settings)
        names = []
        for number in range(1, _MOST_PAGES + 1):
            page = records.read(index if index.file else index.asking(f"per_page={_PAGE}&page={number}"))
            names += [str(record.get("tag_name")) for record in page]
            if len(page) < _PAGE or index.file:
                break
        return [version for name in names if (version := versions.parse(name))]

    def neighbours(self, version: Version, build: Build) -> list[Version]:
        return self.versions()

    def offer(self, version: Version, build: Build, image: str | None) -> Archive | None:
        if build.payload != "amd64" and image is None:
            return None  # Every archive there installs an amd64 cluster.
        listed = sums.read(self._downloads / version.text, "okd", f"{sums.NAME}.asc", self._settings)
        return listed.archive(version, build._replace(payload="amd64"), "amd64") if listed else None
