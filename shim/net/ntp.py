"""Asking an NTP server for the time (RFC 5905)."""

import os
import time

from shim.net import names, sockets
from shim.net.deadline import Deadline
from shim.net.trouble import Cause, Trouble

_PORT = 123
_CLIENT_OF_VERSION_4 = b"\x23"
_UNSYNCHRONIZED = 3  # As a leap indicator.
_SECONDS_FROM_1900_TO_1970 = 2_208_988_800
_ERA = 2**32  # The count of seconds starts again in 2036.


def seconds_ahead(server: str, deadline: Deadline) -> float:
    """How far this host's clock is ahead of the server's."""
    address = names.resolve(server, deadline)[0]
    nonce = os.urandom(8)
    reply = sockets.exchange(address, _PORT, _CLIENT_OF_VERSION_4 + bytes(39) + nonce, deadline)
    if len(reply) < 48 or reply[24:32] != nonce:
        raise Trouble(Cause.UNCLEAR, "the reply is not NTP")
    if reply[1] == 0 and reply[12:16] in (b"DENY", b"RSTR", b"RATE"):
        raise Trouble(Cause.UNCLEAR, "it will not serve this host")
    if reply[0] >> 6 == _UNSYNCHRONIZED:
        raise Trouble(Cause.WRONG_ANSWER, "its own clock is not synchronized")
    ahead = time.time() + _SECONDS_FROM_1900_TO_1970 - int.from_bytes(reply[40:44])
    return (ahead + _ERA / 2) % _ERA - _ERA / 2
