"""Wyoming events over one socket, with bounds on their size and on how long a client may keep us waiting."""

import asyncio
import time
from collections.abc import Awaitable
from contextlib import suppress
from typing import TypeVar, cast

from wyoming.error import Error
from wyoming.event import Event, Eventable, async_read_event, async_write_event

LONGEST_HEADER = 1 << 16  # bytes
LONGEST_PART = 1 << 22  # of an event's data, and of its payload
LONGEST_WAIT = 60.0  # seconds
TIME_TO_READ_ERROR = 2.0

T = TypeVar("T")


class Refusal(Exception):
    """Ends a connection. Its text goes to the client and to the log, so it never quotes the client."""

    def __init__(self, code: str, text: str) -> None:
        super().__init__(text)
        self.code = code


class Wire:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer
        self._waiting_since: float | None = None

    @property
    def seconds_stalled(self) -> float:
        return 0 if self._waiting_since is None else time.monotonic() - self._waiting_since

    async def read(self) -> Event | None:
        """None once the client has hung up."""
        await asyncio.sleep(0)  # reading what is buffered never yields, and others need their turn
        try:
            event = await self._waiting_for(async_read_event(cast(asyncio.StreamReader, _Bounded(self._reader))))
        except (KeyError, TypeError, AttributeError, RecursionError):  # JSON, but not an event
            event = None
        else:
            if event is None and self._reader.at_eof():
                return None
        if event is None or not isinstance(event.type, str) or not isinstance(event.data or {}, dict):
            raise Refusal("bad-event", f"expected a Wyoming event, with a header of at most {LONGEST_HEADER} bytes")
        return Event(event.type, event.data or {}, event.payload)

    async def write(self, reply: Eventable) -> None:
        await self._waiting_for(async_write_event(reply.event(), self._writer))

    async def refuse(self, refusal: Refusal) -> None:
        """Closing a socket with unread input resets it, and the client would lose the reason."""
        with suppress(OSError):
            async with asyncio.timeout(TIME_TO_READ_ERROR):
                await async_write_event(Error(str(refusal), refusal.code).event(), self._writer)
                self._writer.write_eof()
                while await self._reader.read(LONGEST_HEADER):
                    pass

    def close(self) -> None:
        self._writer.transport.abort()  # a gentle close would wait for ever on a client that doesn't read

    async def _waiting_for(self, client: Awaitable[T]) -> T:
        self._waiting_since = time.monotonic()
        try:
            async with asyncio.timeout(LONGEST_WAIT):
                return await client
        except TimeoutError:
            raise Refusal("timeout", f"the client stalled for {LONGEST_WAIT:g} s") from None
        finally:
            self._waiting_since = None


class _Bounded:
    """The library reads as many bytes as a header claims."""

    def __init__(self, reader: asyncio.StreamReader) -> None:
        self._reader = reader
        self.readline = reader.readline

    async def readexactly(self, count: int) -> bytes:
        if count > LONGEST_PART:
            raise Refusal("too-large", f"an event's data or payload passes the limit of {LONGEST_PART} bytes")
        return await self._reader.readexactly(count)
