"""Questions to particular DNS servers."""

from collections.abc import Sequence
from ipaddress import ip_address

import dns.exception
import dns.flags
import dns.message
import dns.rcode
import dns.rdataclass
import dns.resolver
import dns.reversename
from dns.rdatatype import RdataType

from shim.net import sockets
from shim.net.deadline import Deadline
from shim.net.sockets import Address
from shim.net.trouble import Cause, Trouble

_PORT = 53


class ServerFailure(Trouble):
    """SERVFAIL: the server is there, but could not find out."""


def system_servers() -> list[Address]:
    try:
        return [ip_address(str(server)) for server in dns.resolver.Resolver().nameservers]
    except (dns.exception.DNSException, ValueError):
        return []


def addresses(name: str, servers: Sequence[Address], deadline: Deadline) -> list[Address]:
    """Never empty."""
    found = _records(_ask(name, RdataType.A, servers, deadline), RdataType.A)
    try:
        found += _records(_ask(name, RdataType.AAAA, servers, deadline), RdataType.AAAA)
    except Trouble:
        if not found:  # A server that knows a name's IPv4 address may still fail to forward the rest.
            raise
    if not found:
        raise Trouble(Cause.UNKNOWN_NAME, "no such name")
    return [ip_address(text) for text in found]


def reverse_names(address: Address, servers: Sequence[Address], deadline: Deadline) -> list[str]:
    response = _ask(str(dns.reversename.from_address(str(address))), RdataType.PTR, servers, deadline)
    return [name.removesuffix(".").lower() for name in _records(response, RdataType.PTR)]


def is_zone(name: str, servers: Sequence[Address], deadline: Deadline) -> bool:
    """Whether the name has been delegated, rather than being absent or a plain name in its parent's zone."""
    response = _ask(name, RdataType.SOA, servers, deadline)
    if response.rcode() == dns.rcode.NXDOMAIN:
        return False
    zones = [each.name for each in (*response.answer, *response.authority) if each.rdtype == RdataType.SOA]
    if not zones:
        raise Trouble(Cause.UNCLEAR, "the DNS server did not name a zone")
    return response.question[0].name in zones


def require_listening(server: Address, name: str, deadline: Deadline) -> None:
    """Any reply will do: a server may well refuse to work for this host."""
    _exchange(name, RdataType.SOA, server, deadline)


def _ask(name: str, kind: RdataType, servers: Sequence[Address], deadline: Deadline) -> dns.message.Message:
    """The first reply that says yes or no."""
    trouble = Trouble(Cause.UNCLEAR, "this host has no DNS server")
    for number, server in enumerate(servers):
        try:
            response = _exchange(name, kind, server, deadline.share(1 / (len(servers) - number)))
        except Trouble as met:
            trouble = Trouble(Cause.UNCLEAR, f"the DNS server {server}: {met}")
            continue
        code = response.rcode()
        if code in (dns.rcode.NOERROR, dns.rcode.NXDOMAIN) and not _is_incomplete(response):
            return response
        kind_of_trouble = ServerFailure if code == dns.rcode.SERVFAIL else Trouble
        trouble = kind_of_trouble(Cause.UNCLEAR, f"the DNS server {server} gave no result ({code.name})")
    raise trouble


def _is_incomplete(response: dns.message.Message) -> bool:
    """It was cut short, or only refers the asker to other servers."""
    is_referral = not response.answer and not response.flags & (dns.flags.AA | dns.flags.RA)
    return is_referral or bool(response.flags & dns.flags.TC)


def _exchange(name: str, kind: RdataType, server: Address, deadline: Deadline) -> dns.message.Message:
    try:
        query = dns.message.make_query(name, kind)
    except (dns.exception.DNSException, UnicodeError):
        raise Trouble(Cause.UNCLEAR, "not a valid DNS name") from None
    reply = sockets.exchange(server, _PORT, query.to_wire(), deadline)
    try:
        response = dns.message.from_wire(reply)
    except dns.exception.DNSException:
        raise Trouble(Cause.UNCLEAR, "the reply is not DNS") from None
    if not query.is_response(response):
        raise Trouble(Cause.UNCLEAR, "the reply is to another question")
    return response


def _records(response: dns.message.Message, kind: RdataType) -> list[str]:
    matching = (each for each in response.answer if each.rdtype == kind and each.rdclass == dns.rdataclass.IN)
    return [record.to_text() for records in matching for record in records]
