"""Whether the asset directory agrees with the shim's record of it."""

import re
import time
from collections.abc import Iterator

from shim.assets import record
from shim.base.findings import Finding, Severity
from shim.base.quoting import quoted
from shim.checks.facts import Facts
from shim.checks.registry import Need, check
from shim.releases.builds import same_image


@check("metadata", "metadata.json", {"metadata-missing": "`destroy cluster` has no `metadata.json`"})
def metadata(facts: Facts) -> Iterator[Finding]:
    """The installer consumes nothing before it fails for this, so it is left to fail."""
    cluster, command, settings = facts.cluster, facts.command.name, facts.settings
    path = cluster.directory / record.METADATA
    destroying = command == "destroy cluster"
    if path.exists() or not (destroying or (record.id_in(cluster.directory) and not cluster.config)):
        return
    copies = record.metadata_copies(cluster.directory, settings)
    if not (copies or destroying):
        return
    fix = "The shim has no copy. Check --dir: it must name the directory that made the cluster."
    if copies:
        # The path may have served several clusters, so the user must be able to tell which this is.
        name = re.search(r'"infraID": *"([\w.-]{1,63})"', copies[0].read_text(errors="replace"))
        day = time.strftime("%Y-%m-%d", time.localtime(copies[0].stat().st_mtime))
        fix = f"The shim kept a copy for {name[1] if name else 'a cluster'}, made here on {day}.\n"
        fix += f"If that is the cluster you mean, restore it with: cp {quoted(copies[0])} {quoted(path)}"
    message = "this file is missing, and `destroy cluster` needs it"
    yield Finding("metadata-missing", Severity.WARNING, message, fix, str(path))


@check(
    "maker",
    "which release made the directory",
    {"other-installer": "Another release made the directory"},
    needs=(Need.INSTALLER,),
)
def maker(facts: Facts) -> Iterator[Finding]:
    cluster, made, installer, image = facts.cluster, facts.made, facts.installer, facts.image_override
    assert installer
    stamps, earlier = installer.stamps, None
    if made and made.version and stamps.version:
        earlier = made.version if made.version != stamps.version else None
    elif made and made.identity != record.identity(installer.path):
        earlier = made.version or made.installer
    elif not (made or image) and stamps.image and cluster.state.image:
        earlier = None if same_image(cluster.state.image, stamps.image) else cluster.state.image
    if earlier:
        message = f"{cluster.directory} was made by {earlier}, and this installer is {installer}"
        fix = "Another release may misread its state. Run the one that made it, or use a new directory."
        yield Finding("other-installer", Severity.WARNING, message, fix)
