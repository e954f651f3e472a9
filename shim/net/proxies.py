"""Which proxy a request goes through."""

import os
from typing import NamedTuple

from shim.net import no_proxy


class Proxies(NamedTuple):
    http: str = ""
    https: str = ""
    no_proxy: str = ""

    def __repr__(self) -> str:
        return "Proxies(...)"  # Their URLs can hold a login.

    def to(self, scheme: str, host: str, port: int) -> str | None:
        proxy = self.https if scheme == "https" else self.http
        if not proxy or no_proxy.bypasses(self.no_proxy, host, port):
            return None
        return proxy if "://" in proxy else f"http://{proxy}"


DIRECT = Proxies()


def of_environment() -> Proxies:
    """Those that a Go program on this host would use."""
    names = ("HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")
    return Proxies(*(os.environ.get(name) or os.environ.get(name.lower(), "") for name in names))
