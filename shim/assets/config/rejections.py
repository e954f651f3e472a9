"""The installer's refusal of a config, as findings at the file, field and line that it is about."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping

from shim.assets.config import complaints, nodes, secret_values
from shim.assets.config.complaints import Complaint
from shim.assets.config.document import Config, Document
from shim.assets.config.fields import Field, dotted, shown
from shim.assets.config.locating import Finder
from shim.base import masking
from shim.base.findings import Finding, Severity
from shim.installer.commands import (
    AGENT_CONFIG,
    CONFIGS,
    IMAGE_CONFIG,
    IMAGE_INSTALLATION_CONFIG,
    INSTALL_CONFIG,
)

REJECTED = "config-invalid"

# What the installer calls each file where it does not give its name.
_TITLES = {
    "Image-based Installation ISO Config": IMAGE_INSTALLATION_CONFIG,
    "Image-based Config ISO configuration": IMAGE_CONFIG,
    "invalid Image-based Config configuration": IMAGE_CONFIG,
    'asset "Agent Config"': AGENT_CONFIG,
    "invalid Agent Config configuration": AGENT_CONFIG,
    "invalid Hosts configuration": AGENT_CONFIG,
    'asset "Install Config"': INSTALL_CONFIG,
    "invalid install-config configuration": INSTALL_CONFIG,
    "invalid install config": INSTALL_CONFIG,
    "failed to create install config": INSTALL_CONFIG,
}
# How a path starts in a complaint that names no file. Any other is about a Kubernetes object.
_INSTALL_CONFIG_PATH = re.compile(
    r"(?i)(platform|networking|controlPlane|compute|arbiter|proxy|capabilities|pullSecret|sshKey|baseDomain"
    r"|publish|credentialsMode|fips|feature(Set|Gates)|additionalTrustBundle|image(Digest|Content)Sources)\b"
)
_NEVER_SHOWN = re.compile(r"(?i)pullSecret|sshKey|TrustBundle|password|https?Proxy|ignitionConfig")
_LONGEST_VALUE = 80
_LONGEST_EVIDENCE = 300
_MOST_READ = 100_000  # Of one complaint.
_MOST_FINDINGS = 100

_YAML_ERROR = re.compile(r"error converting YAML to JSON: (?:yaml: )?(?:line (\d{1,9}): )?(.*)")
_REPEATED_KEY = re.compile(r'line (\d{1,9}): key "?(.{1,200}?)"? already set in map')
_UNKNOWN_KEY = re.compile(r'unknown field "(.{1,200}?)"')
_WRONG_TYPE = re.compile(
    r"cannot unmarshal (\w+)(?: \S{1,40})? into Go (?:struct field \w*\.(\S+)|value) of type (\S+)"
)
_BAD_CIDR = re.compile(r"invalid CIDR address: (.*)")
_UNDECODED = re.compile(r"error unmarshaling JSON: (?:while decoding JSON: )?(.*)")
_TOO_MANY_HOSTS = re.compile(r"the number of (\w+) hosts defined \(\d+\) exceeds the configured (\w+) repl.*")
_NO_ZONE = re.compile(r"(?i)no public route53 zone found.*")
_GIVEN = {
    "array": "a list",
    "object": "a mapping",
    "string": "text",
    "number": "a number",
    "bool": "a boolean",
}
_POOLS = {"ControlPlane": "controlPlane", "Compute": "compute", "Arbiter": "arbiter"}

_ADVICE = {
    "Required value": ("{field} is missing or incomplete.", "Add what the installer asks for."),
    "Unsupported value": ("{field} is not a value that the installer takes.", "Use a supported value."),
    "Duplicate value": ("{field} repeats an earlier value.", "Give each one a value of its own."),
    "Forbidden": ("the installer does not allow {field} as it is.", "Change it, or remove it."),
    "Internal error": ("the installer could not check {field}.", "Remove the cause above, and try again."),
}
_ANY_ADVICE = ("the installer rejects {field}.", "Correct it, as the installer's words above say.")


def findings(
    message: str,
    configs: Mapping[str, Config],
    *,
    secrets: Iterable[str] = (),
    unless: Callable[[Complaint], bool] | None = None,
) -> list[Finding]:
    """Empty if the message is no rejection of a config.

    `configs` may lack the file: the findings then have its usual name and no line. `secrets` are any values
    to mask beyond those that the configs hold. `unless` picks the complaints to leave out.
    """
    listed = complaints.within(message)
    name = _file_named(message[: listed[0].start] if listed else message)
    if name is None and listed and _INSTALL_CONFIG_PATH.match(listed[0].path):
        name = INSTALL_CONFIG
    if name is None and _TOO_MANY_HOSTS.search(message):
        name = AGENT_CONFIG
    if name is None and (_NO_ZONE.search(message) or _is_crash_on_feature_set(message)):
        name = INSTALL_CONFIG
    if name is None:
        return []
    known = {*secrets, *secret_values.of(configs)}
    file = _RejectedFile(name, configs.get(name), known)
    if _is_about_hosts_of_install_config(message, configs):
        file = _RejectedFile(INSTALL_CONFIG, configs[INSTALL_CONFIG], known, ("platform", "baremetal"))
    kept = [each for each in listed if not (unless and unless(each))]
    found = _of_complaints(kept, file) if listed else _of_other(message, file)
    distinct: dict[tuple[str, int | None, str | None], Finding] = {}
    for finding in found:
        distinct.setdefault((finding.message, finding.line, finding.evidence), finding)
        if len(distinct) == _MOST_FINDINGS:
            break
    return list(distinct.values())


def evidence_of(message: str, configs: Mapping[str, Config], *, secrets: Iterable[str] = ()) -> str:
    """For a message that is no rejection: its first line, without the chain of assets that led there."""
    first = masking.masked(message.strip()[:_MOST_READ], {*secrets, *secret_values.of(configs)}).split("\n")[
        0
    ]
    return _shortened(re.sub(r'^.*failed to (?:load|generate) asset "[^"]*": ', "", first))


def _shortened(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _LONGEST_EVIDENCE else f"{text[:_LONGEST_EVIDENCE]}..."


class _RejectedFile:
    def __init__(self, name: str, config: Config | None, secrets: set[str], base: tuple[str, ...] = ()):
        self.base = base  # The steps that the installer's paths leave out.
        self._path = str(config.path) if config else name
        self._secrets = secrets
        root = _root(config)
        self.finder = Finder(root) if root else None

    def line_of(self, key: str) -> int | None:
        field = self.finder.nearest((*self.base, key))[0] if self.finder else None
        return field.key_line if field else None

    def finding(self, id: str, message: str, fix: str, line: int | None, evidence: str) -> Finding:
        evidence = _shortened(masking.masked(evidence[:_MOST_READ], self._secrets))
        return Finding(id, Severity.ERROR, message, fix, self._path, line, evidence)


def _root(config: Config | None) -> Field | None:
    if config and isinstance(config.content, Document):
        return next(iter(config.content.roots), None)
    return None


def _file_named(text: str) -> str | None:
    named = (name for name in CONFIGS if name in text)
    titled = (name for title, name in _TITLES.items() if title in text)
    return next(named, None) or next(titled, None)


def _is_about_hosts_of_install_config(message: str, configs: Mapping[str, Config]) -> bool:
    """An agent-based install takes its hosts from there if agent-config.yaml lists none."""
    if "invalid Hosts configuration" not in message and not _TOO_MANY_HOSTS.search(message):
        return False
    agent, install = _root(configs.get(AGENT_CONFIG)), _root(configs.get(INSTALL_CONFIG))
    if agent and agent.select("hosts[]"):
        return False
    return bool(install and install.select("platform.baremetal.hosts[]"))


def _of_complaints(listed: list[Complaint], file: _RejectedFile) -> Iterator[Finding]:
    private = any(each.path == "sshKey" and "PRIVATE KEY" in each.value for each in listed)
    said_of_key = False
    for complaint in listed:
        field, line = _place(complaint, file)
        if complaint.path == "sshKey":
            if said_of_key:  # Newer installers complain of each of its lines.
                continue
            said_of_key = True
        id, message, fix = _wording(complaint, field, private)
        yield file.finding(id, message, fix, line, _evidence(complaint))


def _place(complaint: Complaint, file: _RejectedFile) -> tuple[str, int | None]:
    """The field's name, as the file spells it if it is there, and its line."""
    steps = [*file.base, *complaint.steps]
    if steps[-1] == "Host" and "host role" in complaint.detail:  # How 4.18 and older name it.
        steps[-1] = "role"
    name = dotted((0, *steps))
    if file.finder is None:
        return name, None
    field, exact = file.finder.nearest(steps)
    if field is None:
        return name, None
    if holder := file.finder.holding(complaint.value.strip('"'), field):
        return str(holder) if exact else name, holder.line
    return str(field) if exact else name, field.key_line


def _wording(complaint: Complaint, field: str, private_key: bool) -> tuple[str, str, str]:
    if complaint.path == "pullSecret":
        fix = "Download it again, and paste it on one line between single quotes."
        return "pull-secret-invalid", "pullSecret is not a well-formed pull secret.", fix
    if complaint.path == "sshKey" and private_key:
        fix = "Use the contents of the .pub file. Replace the key if anyone else has seen an installer's log."
        return "ssh-key-private", "sshKey holds a private key, which the installer prints and logs.", fix
    if complaint.path == "sshKey":
        fix = "Paste the whole line from the .pub file, not its path. With fips: true, use RSA or ECDSA."
        return "ssh-key-invalid", "sshKey is not a public key that the installer accepts.", fix
    if removed := re.match(
        "networkType (OpenShiftSDN|Kuryr) is (not supported|deprecated)", complaint.detail
    ):
        message = f"this release cannot install with networkType {removed[1]}."
        return "network-type-removed", message, "Set networking.networkType to OVNKubernetes."
    message, fix = _ADVICE.get(complaint.kind, _ANY_ADVICE)
    return REJECTED, message.format(field=field), fix


def _evidence(complaint: Complaint) -> str:
    """The reason. The finding itself names the field."""
    value, detail = complaint.value, complaint.detail
    if _NEVER_SHOWN.search(complaint.path):
        if "@" in value and "://" in value:  # Go's URL parser quotes the pieces that it cannot read.
            detail = re.sub(r'"(?:[^"\\]|\\.)*+"', '"..."', detail)
        value = ""
    # A whole section may hold a password, and says nothing that the line does not.
    if len(value) > _LONGEST_VALUE or not re.fullmatch(r'".*"|[\w.+-]+', value):
        value = ""
    return ": ".join(filter(None, (complaint.kind, value, detail)))


def _of_other(message: str, file: _RejectedFile) -> Iterator[Finding]:
    if repeated := list(_REPEATED_KEY.finditer(message)):
        fix = "Keep one of the two. A key that a `<<` merge brings in cannot be overridden."
        for each in repeated:
            text = f"{shown(each[2])} is set twice."
            yield file.finding("config-duplicate-key", text, fix, int(each[1]), each[0])
    elif found := _YAML_ERROR.search(message):
        yield _not_yaml(found, file)
    elif found := _UNKNOWN_KEY.search(message):
        yield _unknown_key(found, file)
    elif found := _WRONG_TYPE.search(message):
        yield _wrong_type(found, file)
    elif found := _BAD_CIDR.search(message):
        field = file.finder.holding(found[1].strip()) if file.finder else None
        text = f"{field or 'a network'} is not an address with a prefix length."
        fix = "Write it like 192.168.1.0/24."
        yield file.finding(REJECTED, text, fix, field.line if field else None, found[0])
    elif found := _UNDECODED.search(message):
        yield file.finding(REJECTED, "the installer cannot read a value.", _ANY_ADVICE[1], None, found[1])
    elif found := _TOO_MANY_HOSTS.search(message):
        pool = _POOLS.get(found[2], found[2])
        text = f"hosts lists more {found[1]} hosts than {pool}.replicas in {INSTALL_CONFIG} asks for."
        fix = "Change a host's role, remove a host, or raise the replicas."
        yield file.finding(REJECTED, text, fix, file.line_of("hosts"), found[0])
    elif found := _NO_ZONE.search(message):
        fix = "Create the zone and delegate the domain to it, correct baseDomain, or set publish: Internal."
        text = "the platform has no public DNS zone for baseDomain."
        yield file.finding(REJECTED, text, fix, file.line_of("baseDomain"), found[0])
    elif _is_crash_on_feature_set(message):
        text = "the installer crashes on a featureSet or a feature gate that it does not know."
        fix = "Correct featureSet, which is usually TechPreviewNoUpgrade or CustomNoUpgrade, or remove it."
        yield file.finding(REJECTED, text, fix, file.line_of("featureSet"), message.strip().split("\n")[0])


def _is_crash_on_feature_set(message: str) -> bool:
    return "panic: " in message and "/featuregates." in message


def _not_yaml(found: re.Match[str], file: _RejectedFile) -> Finding:
    line = int(found[1]) if found[1] else None
    where = f", at or just before line {line}" if line else ""
    fix = "Check the indentation there, and that pullSecret and sshKey are each on one line."
    # What follows may quote the file: an unknown anchor is often a password that starts with `*`.
    problem = re.sub(r"(anchor|map key:|map key of type:|cannot decode) .*", r"\1 ...", found[2])
    return file.finding(
        "config-not-yaml", f"the installer cannot read it as YAML{where}.", fix, line, problem
    )


def _unknown_key(found: re.Match[str], file: _RejectedFile) -> Finding:
    fields = file.finder.with_key(found[1]) if file.finder else []
    places = {dotted(field.steps, numbered=False): field for field in reversed(fields)}
    message, line = f"the installer does not know the key {shown(found[1])}.", None
    if len(places) == 1:
        message, line = f"the installer does not know the key {fields[0]}.", fields[0].key_line
    elif places:  # It does not say which of them it means.
        lines = ", ".join(map(str, sorted(field.key_line for field in places.values())[:10]))
        message = f"the installer does not know the key {shown(found[1])} on one of the lines {lines}."
    fix = "Check its spelling and indentation. `oi-shim config check` suggests what was meant."
    return file.finding("config-unknown-field", message, fix, line, found[0])


def _wrong_type(found: re.Match[str], file: _RejectedFile) -> Finding:
    given, path, go_type = found[1], found[2] or "", found[3]
    # Newer Go names embedded structs too, and only those start with a capital.
    keys = [key for key in path.split(".") if key[:1].islower()]
    fields = file.finder.ending_in(keys) if file.finder and keys else ()
    field = next((each for each in fields if _may_be(each, given, go_type)), None)
    name = field or ".".join(keys) or "a value"
    message = f"{name} cannot be {_GIVEN.get(given, given)}."
    if needed := _in_yaml_terms(go_type):
        message = f"{name} must be {needed}."
    fix = "Look for a missing or stray `- `, and for missing or stray quotes."
    return file.finding("config-wrong-type", message, fix, field.key_line if field else None, found[0])


def _may_be(field: Field, json_type: str, go_type: str) -> bool:
    """Whether this can be the value that Go could not take."""
    value = field.value
    if isinstance(value, nodes.Mapping):
        return json_type == "object" and not (go_type.startswith("[]") and isinstance(field.steps[-1], int))
    if isinstance(value, nodes.Sequence):
        return json_type == "array"
    if json_type in ("object", "array") or value.null:
        return False
    if value.style:
        return json_type == "string"
    if "int" in go_type:
        return not value.text.isdecimal()
    return go_type != "bool" or value.text.lower() not in ("true", "false")


def _in_yaml_terms(go_type: str) -> str | None:
    if go_type.startswith("[]"):
        return "a list"
    if re.fullmatch(r"u?int\d*", go_type):
        return "a whole number"
    return {"string": "text", "bool": "true or false"}.get(go_type)
