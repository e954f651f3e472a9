"""Which hosts are reached without the proxy, by the rules of Go's httpproxy package."""

from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

_Address = IPv4Address | IPv6Address


def bypasses(no_proxy: str, host: str, port: int) -> bool:
    """`host` is a name or an address, with or without brackets. As in Go, loopback always does."""
    host = host.removeprefix("[").removesuffix("]")
    address = _address(host)
    if host == "localhost" or (address is not None and address.is_loopback):
        return True
    entries = (entry.strip().lower() for entry in no_proxy.split(","))
    return any(_covers(entry, host.lower(), address, port) for entry in entries)


def _covers(entry: str, host: str, address: _Address | None, port: int) -> bool:
    if entry == "*":
        return True
    if "/" in entry:
        return address is not None and _in_range(address, entry)
    name, only_port = _split(entry)
    if not name or only_port not in ("", str(port)):
        return False
    if address is not None:
        return address == _address(name)
    if name.startswith((".", "*.")):  # Only what is below the domain.
        return host.endswith(name.removeprefix("*"))
    return host == name or host.endswith(f".{name}")


def _split(entry: str) -> tuple[str, str]:
    """Its host and its port. Brackets count only before a port."""
    if entry.startswith("[") and "]:" in entry:
        name, _, port = entry[1:].partition("]:")
        return name, port
    if entry.count(":") == 1:
        name, _, port = entry.partition(":")
        return name, port
    return entry, ""


def _address(text: str) -> _Address | None:
    try:
        address = ip_address(text)
    except ValueError:
        return None
    if isinstance(address, IPv6Address) and address.ipv4_mapped:
        return address.ipv4_mapped
    return address


def _in_range(address: _Address, entry: str) -> bool:
    if not entry.partition("/")[2].isdecimal():  # Python would take a netmask, which Go does not.
        return False
    try:
        return address in ip_network(entry, strict=False)
    except ValueError:
        return False
