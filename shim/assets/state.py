"""What the installer has left in an asset directory."""

import base64
import json
import re
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from shim.assets.record import METADATA, STATE

_LARGEST = 16 << 20


@dataclass(frozen=True)
class State:
    cloud: str | None = None
    feature_gates: bool = False
    fips: bool = False
    image: str | None = None  # The release image that the directory was made for.
    made_cluster: bool = False
    certificates_expire: datetime | None = None
    agent_based: bool = False
    bootstrap_in_place: bool = False
    config: dict[str, Any] | None = field(default=None, repr=False)  # It holds secrets.


def read(directory: Path) -> State:
    """Whatever cannot be read is left unknown."""
    state, metadata = _load(directory / STATE), _load(directory / METADATA)
    config = _at(state, "*installconfig.InstallConfig", "config")
    agent_config = _at(state, "*agent.OptionalInstallConfig", "config")
    config = config or agent_config
    image = _at(state, "*releaseimage.Image", "PullSpec")
    return State(
        cloud=_cloud(_at(config, "platform")) or _cloud(metadata),
        feature_gates=bool(_at(config, "featureSet") or _at(metadata, "featureSet")),
        fips=_at(config, "fips") is True,
        image=image if isinstance(image, str) and image else None,
        made_cluster=_at(state, "*cluster.Cluster") is not None or any(directory.glob("terraform*.tfstate")),
        certificates_expire=_expiry(_at(state, "*tls.KubeletCSRSignerCertKey", "CertRaw")),
        agent_based=agent_config is not None,
        bootstrap_in_place=_at(config, "bootstrapInPlace") is not None,
        config=config if isinstance(config, dict) else None,
    )


def _load(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes()) if path.is_file() and path.stat().st_size <= _LARGEST else None
    except (OSError, ValueError, RecursionError):
        return None


def _at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _cloud(mapping: Any) -> str | None:
    """The key that holds a mapping. In metadata.json it stands among plain values."""
    for name, value in mapping.items() if isinstance(mapping, dict) else ():
        if isinstance(value, dict) and name != "customFeatureSet":
            return "azurestack" if value.get("cloudName") == "AzureStackCloud" else str(name)
    return None


def _expiry(encoded: Any) -> datetime | None:
    """The notAfter of a PEM certificate: the second of the two UTCTime values in its DER."""
    try:
        pem = base64.b64decode(encoded)
        der = base64.b64decode(re.sub(rb"-----[^-]*-----", b"", pem))
        validity = re.search(rb"\x17\x0d\d{12}Z\x17\x0d(\d{6})(\d{6})Z", der)
        return datetime.fromisoformat((b"20%bT%bZ" % validity.groups()).decode()) if validity else None
    except (TypeError, ValueError):
        return None
