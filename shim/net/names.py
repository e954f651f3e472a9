"""Looking names up as this host's programs do."""

import socket
from ipaddress import ip_address

from shim.net.deadline import Deadline
from shim.net.sockets import Address
from shim.net.trouble import Cause, Trouble


def resolve(name: str, deadline: Deadline) -> list[Address]:
    """Never empty. The system's resolver takes no time limit, so ask through `side_by_side`."""
    try:
        found = socket.getaddrinfo(name, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise why_unresolved(name, deadline) from None
    return list(dict.fromkeys(ip_address(entry[4][0]) for entry in found))


def why_unresolved(name: str, deadline: Deadline) -> Trouble:
    """Some systems say "no such name" when no server answered at all, so the servers are asked directly."""
    from shim.net import dns_queries

    try:
        dns_queries.addresses(name, dns_queries.system_servers(), deadline)
    except Trouble as trouble:
        if trouble.cause is Cause.UNKNOWN_NAME:
            return trouble
    return Trouble(Cause.UNCLEAR, "this host's resolver gave no clear answer")
