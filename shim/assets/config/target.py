"""What a config is judged against."""

from dataclasses import dataclass

from shim.assets.config.knowledge import Version


@dataclass(frozen=True)
class Target:
    """What is known of the chosen installer, where None is unknown, and what it is asked to do."""

    version: tuple[int, int, int] | None
    payload: str | None  # An architecture, or "multi".
    command: str  # Such as "create cluster".

    def before(self, release: Version) -> bool:
        return self.version is not None and self.version < release

    def since(self, release: Version) -> bool:
        return self.version is not None and self.version >= release
