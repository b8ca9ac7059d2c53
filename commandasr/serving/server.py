"""Takes connections until it is told to stop."""

import asyncio
import logging
import os
import signal
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from urllib.parse import urlsplit

from commandasr.errors import InputError
from commandasr.serving.connection import Connection, Manner
from commandasr.serving.discovery import announced
from commandasr.serving.reloading import Reloader
from commandasr.serving.wire import LONGEST_HEADER, Refusal, Wire

log = logging.getLogger(__name__)

MOST_CONNECTIONS = 128
STALLED = 1.0  # seconds after which a silent client gives up its place to a new one, when there is no room
DECODERS = 2  # they take turns at the model, so a short clip waits only for one passage of a long one
CHECK_FILES_EVERY = 0.5


class Server:
    def __init__(self, files: Reloader, manner: Manner) -> None:
        self._files, self._manner = files, manner
        self._decoders = ThreadPoolExecutor(DECODERS)
        self._loader = ThreadPoolExecutor(1)  # each thread that loads keeps a heap of its own
        self._served: set[Wire] = set()
        self._refused: set[Wire] = set()
        self._tasks: set[asyncio.Task] = set()

    async def run(self, host: str, port: int, zeroconf: bool = False) -> None:
        """Serve until SIGTERM or Ctrl-C."""
        stopping = asyncio.Event()
        for number in (signal.SIGTERM, signal.SIGINT):
            with suppress(NotImplementedError):  # Windows
                asyncio.get_running_loop().add_signal_handler(number, stopping.set)
        async with AsyncExitStack() as stack:
            host, port = await stack.enter_async_context(self.listening(host, port))
            if zeroconf:
                await stack.enter_async_context(announced(host, port))
            log.info("listening on tcp://%s:%d", f"[{host}]" if ":" in host else host, port)
            await stopping.wait()

    @asynccontextmanager
    async def listening(self, host: str, port: int) -> AsyncIterator[tuple[str, int]]:
        """Gives the address that was bound: port 0 takes any free one."""
        try:
            listener = await asyncio.start_server(self._accept, host, port, limit=LONGEST_HEADER)
        except OSError as error:
            cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror or error
            raise InputError(f"can't listen on {host} port {port}: {cause}") from error
        self._tasks.add(asyncio.create_task(self._watch_files()))
        try:
            yield listener.sockets[0].getsockname()[:2]
        finally:
            listener.close()
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)
            self._decoders.shutdown(cancel_futures=True)
            self._loader.shutdown()

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        task = asyncio.create_task(self._serve(Wire(reader, writer)))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _serve(self, wire: Wire) -> None:
        try:
            self._admit(wire)
            await Connection(wire, lambda: self._files.service, self._manner, self._decoders).run()
        except Refusal as refusal:
            log.warning("refused a client: %s", refusal)
            await self._refuse(wire, refusal)
        except (OSError, EOFError):
            log.debug("a client hung up")
        except Exception:
            log.exception("a request failed")
            await self._refuse(wire, Refusal("failed", "the request failed; the server's log says why"))
        finally:
            self._served.discard(wire)
            wire.close()

    def _admit(self, wire: Wire) -> None:
        if len(self._served) >= MOST_CONNECTIONS:
            idlest = max(self._served, key=lambda each: each.seconds_stalled)
            if idlest.seconds_stalled < STALLED:
                raise Refusal("busy", f"all {MOST_CONNECTIONS} connections are in use")
            self._served.remove(idlest)
            idlest.close()
        self._served.add(wire)

    async def _refuse(self, wire: Wire, refusal: Refusal) -> None:
        self._served.discard(wire)
        if len(self._refused) < MOST_CONNECTIONS:  # telling a client why holds its socket for a moment
            self._refused.add(wire)
            await wire.refuse(refusal)
            self._refused.remove(wire)

    async def _watch_files(self) -> None:
        while True:
            await asyncio.sleep(CHECK_FILES_EVERY)
            await asyncio.get_running_loop().run_in_executor(self._loader, self._files.check)


def read_uri(uri: str) -> tuple[str, int]:
    with suppress(ValueError):
        parts = urlsplit(uri)
        if parts.scheme == "tcp" and parts.hostname and parts.port is not None:
            return parts.hostname, parts.port
    raise InputError(f"--uri {uri}: expected tcp://HOST:PORT, such as tcp://127.0.0.1:10300")
