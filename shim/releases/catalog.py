"""From the name of a release to an installer on disk: the store first, then the sources.

Every pinned run comes through here, so whatever only a download needs is imported when it does.
"""

from shim.base import console
from shim.base.errors import ShimError, UsageError
from shim.base.platforms import ARCH_ALIASES
from shim.base.settings import Settings
from shim.base.versions import Version
from shim.releases import answers, specs, store
from shim.releases.builds import Build, Release, same_image
from shim.releases.specs import Pointer, PullSpec
from shim.releases.store import hold

__all__ = ["hold", "obtain", "preference"]

_PUBLISHERS = (
    "quay.io/openshift-release-dev/",
    "quay.io/openshift/",
    "quay.io/okd/",
    "registry.ci.openshift.org/",
)


def obtain(
    which: str,
    build: Build,
    settings: Settings,
    *,
    fetch: bool = True,
    refresh: bool = True,
    image: str | None = None,
) -> Release | None:
    """The installer that `which` names. None only without `fetch`, which also means no writing.

    Without `refresh`, a name that moves keeps its last meaning however old that is. With `image`,
    only a build of that release image serves, whatever its payload architecture.
    """
    spec = specs.parse(which)
    if isinstance(spec, PullSpec):
        release = _pulled(spec, build, settings, fetch, image)
    elif isinstance(spec, Pointer):
        pointer = spec.of(build.payload and ARCH_ALIASES.get(build.payload, build.payload))
        release = _pointed_at(pointer, build, settings, fetch, refresh, image)
    else:
        release = _exact(spec, build, settings, fetch, image)
    if release and fetch:
        store.settle(release)
    return release


def preference(release: Release) -> tuple[bool, bool, bool]:
    """Among builds that all serve, the lowest is used."""
    return release.build.payload != "amd64", release.build.host.arch == "amd64", release.origin == "import"


def _exact(
    version: Version, build: Build, settings: Settings, fetch: bool, image: str | None
) -> Release | None:
    def look() -> Release | None:
        return _best(store.builds_of(version, settings), build, image)

    if (release := look()) or not fetch:
        return release
    from shim.releases import fetching

    return fetching.by_version(version, build, image, settings, look)


def _pulled(
    spec: PullSpec, build: Build, settings: Settings, fetch: bool, image: str | None
) -> Release | None:
    def look() -> Release | None:
        named = [each for each in store.releases(settings) if specs.matches(each, spec)]
        serving = (each for each in named if each.serves(build._replace(payload=None)))
        return next((each for each in serving if image is None or same_image(each.image, image)), None)

    if (release := look()) or not fetch:
        return release
    from shim.releases import fetching

    return fetching.by_pull_spec(spec, build, image, settings, look)


def _pointed_at(
    pointer: Pointer, build: Build, settings: Settings, fetch: bool, refresh: bool, image: str | None
) -> Release | None:
    answer = answers.last(pointer, settings)
    at_hand = answer and _exact(answer.version, build, settings, False, image)
    if answer and at_hand and answer.fresh:
        return at_hand
    at_hand = at_hand or _newest_stored(pointer, build, settings, image)
    if not fetch or (at_hand and not refresh):
        return at_hand
    if answer and not refresh:
        return _exact(answer.version, build, settings, True, image)
    from shim.releases import sources, transport

    try:
        version = sources.resolve(pointer, build, settings)
    except ShimError as error:
        if at_hand is None or isinstance(error, UsageError):
            raise
        if not isinstance(error, transport.Offline):
            console.warn(f"using {at_hand.version}, since {pointer} cannot be looked up:\n{error}")
        return at_hand
    release = _exact(version, build, settings, True, image)
    answers.remember(pointer, version, settings)  # Only now: the last answer must go on working offline.
    return release


def _newest_stored(pointer: Pointer, build: Build, settings: Settings, image: str | None) -> Release | None:
    """What a minor version or a stream means when nobody is asked. Only its publisher knows a channel."""
    if pointer.kind == "channel" or pointer.minor is None:
        return None
    stored = store.releases(settings, "{}.{}.".format(*pointer.minor))
    for version in sorted({each.version for each in stored if pointer.covers(each.version)}, reverse=True):
        if release := _best([each for each in stored if each.version == version], build, image):
            return release
    return None


def _best(stored: list[Release], build: Build, image: str | None) -> Release | None:
    if image is None:
        serving = [each for each in stored if each.serves(build) and not _private(each)]
    else:
        any_payload = build._replace(payload=None)
        serving = [each for each in stored if each.serves(any_payload) and same_image(each.image, image)]
    return min(serving, key=lambda each: (each.image != image, preference(each)), default=None)


def _private(release: Release) -> bool:
    """Such a build installs from somebody's own registry, which a bare version does not ask for."""
    return release.origin == "registry" and not (release.image or "").startswith(_PUBLISHERS)
