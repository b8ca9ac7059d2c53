"""Lets Home Assistant find the server by zeroconf."""

import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from ipaddress import ip_address

from commandasr.errors import InputError


@asynccontextmanager
async def announced(host: str, port: int) -> AsyncIterator[None]:
    address = ip_address(host)
    if address.is_loopback or address.version != 4:
        raise InputError("--zeroconf needs an IPv4 address that other machines reach, as in --uri tcp://0.0.0.0:10300")
    try:
        from wyoming.zeroconf import HomeAssistantZeroconf
        from zeroconf import Error as ZeroconfError
    except ImportError as error:
        raise InputError("--zeroconf needs zeroconf: install commandasr with its [zeroconf] extra") from error
    name = f"commandasr-{socket.gethostname().partition('.')[0][:40]}-{port}"
    try:
        announcement = HomeAssistantZeroconf(port, name, None if address.is_unspecified else host)
        await announcement.register_server()
    except (OSError, ZeroconfError) as error:
        raise InputError(f"--zeroconf: the server can't be announced: {error!r}") from error
    try:
        yield
    finally:
        await announcement._aiozc.async_close()  # the library has no way of its own to withdraw it
